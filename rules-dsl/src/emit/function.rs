//! One rule as one function without loops: structure, types, precondition, then the plan.
//!
//! Where operands may be read either way, the combiner runs the function again for the other way.

use ops::{Flags, Lanes, Op, PredSet, Relation, Slot, TypeSet};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::expr::{Variables, asks};
use super::names::Names;
use super::tokens;
use crate::reading::Reading;
use crate::rule::{Constraint, Expr, ExprKind, Inst, NodeId, NodeKind, PredExpr, Rule, Shape, Ty};

struct Function<'a> {
    vars: Variables<'a>,
    names: Names,
    code: TokenStream,
    /// Tests that wait until all symbols, types and predicates are bound.
    later: TokenStream,
    /// By source node: whether its value has been read.
    bound: Vec<bool>,
    /// By source node: whether its lane type, and its lanes, follow from those of a value that is tested.
    implied: Vec<(bool, bool)>,
    bound_preds: Vec<bool>,
    /// By source node: whether that compare is being read inverted.
    inverted: Vec<Option<Ident>>,
    /// By node: its term in the plan, once that has been made.
    terms: Vec<Option<TokenStream>>,
}

pub(super) fn body(rule: &Rule, readings: &[Reading], name: &Ident) -> TokenStream {
    let mut function = Function::new(rule, readings);
    for (id, _) in rule.source().rev().filter(|(id, _)| readings[id.0].is_value) {
        function.read(id);
    }
    function.types();
    function.code.extend(std::mem::take(&mut function.later));
    function.edits();
    for clause in &rule.pre {
        let condition = function.vars.condition(&clause.expr);
        function.require(condition);
    }
    function.plan();
    let (root, code) = (&function.vars.values[rule.root.0], &function.code);
    quote! {
        fn #name<H: Host>(cx: &mut Cx<'_, H>, #root: H::Value) -> Option<()> { #code }
    }
}

impl<'a> Function<'a> {
    fn new(rule: &'a Rule, readings: &'a [Reading]) -> Self {
        let mut names = Names::default();
        let symbols = (rule.nodes.iter())
            .map(|node| matches!(node.kind, NodeKind::Symbol).then(|| names.fresh(&node.name, "c")))
            .collect();
        let mut value = |id: usize| match (&rule.nodes[id].kind, rule.nodes[id].name.as_str()) {
            (NodeKind::Symbol, name) => names.fresh(&format!("{name} operand"), "v"),
            (_, name) if id > rule.root.0 && !name.is_empty() => {
                names.fresh(&format!("new {name}"), "v")
            }
            (NodeKind::Inst(inst), "") => names.fresh(inst.op.name(), "v"),
            (_, "") => names.fresh("literal", "v"),
            (_, name) => names.fresh(name, "v"),
        };
        let values = (0..rule.nodes.len()).map(&mut value).collect();
        let scalars =
            (0..rule.types.scalars.len()).map(|id| names.fresh(&format!("ty{id}"), "")).collect();
        let preds = rule.preds.iter().map(|pred| names.fresh(&pred.name, "p")).collect();
        Function {
            vars: Variables { rule, readings, values, symbols, scalars, preds },
            names,
            code: TokenStream::new(),
            later: TokenStream::new(),
            bound: vec![false; readings.len()],
            implied: vec![(false, false); readings.len()],
            bound_preds: vec![false; rule.preds.len()],
            inverted: vec![None; readings.len()],
            terms: vec![None; rule.nodes.len()],
        }
    }

    fn require(&mut self, condition: TokenStream) {
        self.code.extend(quote!(require(#condition)?;));
    }

    fn read(&mut self, id: NodeId) {
        let (value, rule) = (self.vars.values[id.0].clone(), self.vars.rule);
        let take = tokens::path("Take", self.vars.readings[id.0].take);
        match &rule[id].kind {
            NodeKind::Input => {}
            NodeKind::Inst(inst) => self.read_instruction(id, inst),
            NodeKind::Mask => self.require(quote!(cx.is_constant(#value))),
            NodeKind::Symbol => {
                let symbol = &self.vars.symbols[id.0];
                self.code.extend(quote!(let #symbol = cx.constant(#value, #take)?;));
            }
            NodeKind::Const(Expr { kind: ExprKind::Int(literal), .. }) => {
                let literal = tokens::int(*literal);
                self.code.extend(quote!(cx.expect(#value, #take, #literal)?;));
            }
            NodeKind::Const(expr) => {
                let wanted = self.vars.operand(expr);
                self.later.extend(quote!(require(cx.constant(#value, #take)? == #wanted)?;));
            }
            NodeKind::Poison | NodeKind::Undef => {
                let lane = self.lane(id);
                self.require(quote!(cx.uniform(#value)? == #lane));
            }
            NodeKind::Vector(lanes) => {
                for (index, &lane) in lanes.iter().enumerate() {
                    let (index, lane) = (tokens::int(index as u32), self.lane(lane));
                    self.later.extend(quote!(require(cx.lane(#value, #index)? == #lane)?;));
                }
            }
        }
    }

    /// A `Lane`, for a node that is a constant.
    fn lane(&self, id: NodeId) -> TokenStream {
        let constant = match &self.vars.rule[id].kind {
            NodeKind::Const(expr) => self.vars.operand(expr),
            NodeKind::Symbol => self.vars.symbols[id.0].to_token_stream(),
            NodeKind::Undef => return quote!(Lane::Undef),
            _ => return quote!(Lane::Poison),
        };
        quote!(Lane::Bits(#constant.bits()))
    }

    fn read_instruction(&mut self, id: NodeId, inst: &Inst) {
        let (value, reading) = (self.vars.values[id.0].clone(), self.vars.readings[id.0]);
        let (mut operands, mut repeats) = (Vec::new(), TokenStream::new());
        for (index, &operand) in inst.operands.iter().enumerate() {
            let name = self.vars.values[operand.0].clone();
            if std::mem::replace(&mut self.bound[operand.0], true) {
                let again = self.names.fresh(&format!("{name} again"), "v");
                repeats.extend(quote!(require(#again == #name)?;));
                operands.push(again);
            } else {
                self.implied[operand.0] = implied(self.vars.rule, id, inst, index);
                operands.push(name);
            }
        }
        let wanted = tokens::operation(inst.op, None, Some(tokens::flags(inst.flags)));
        let (order, operands) = (tokens::path("Order", reading.order), quote!([#(#operands),*]));
        let is_root = id == self.vars.rule.root;
        let has_flags = (inst.flags != Flags::NONE).then(|| {
            let flags = tokens::flags(inst.flags);
            quote!(require(cx.flags(#value).contains(#flags))?;)
        });
        let read = match (&inst.pred, inst.op) {
            (Some(pred), _) if is_root => {
                let pred = self.read_pred(pred, &mut repeats);
                quote!(#has_flags let (#pred, #operands) = cx.root_compare(#value, #order);)
            }
            (Some(pred), _) => {
                let inverted =
                    self.inverted[id.0].as_ref().map_or(quote!(false), |name| quote!(#name));
                let pred = self.read_pred(pred, &mut repeats);
                quote!(let (#pred, #operands) = cx.compare(#value, #wanted, #order, #inverted)?;)
            }
            (_, Op::Select) if reading.inverts => {
                let inverted = self.names.fresh("inverted", "");
                self.inverted[inst.operands[0].0] = Some(inverted.clone());
                quote!(let (#inverted, #operands) = cx.select(#value, #wanted)?;)
            }
            (_, Op::Gep) => quote!(let #operands = cx.address(#value, #wanted)?;),
            _ if is_root => quote!(#has_flags let #operands = cx.root_operands(#value, #order);),
            _ => quote!(let #operands = cx.operands(#value, #wanted, #order)?;),
        };
        self.code.extend([read, repeats]);
    }

    /// The name for a compare's predicate. What can be tested of it at once is added to `tests`.
    fn read_pred(&mut self, pred: &PredExpr, tests: &mut TokenStream) -> Ident {
        if let PredExpr::Var(variable) = *pred
            && !std::mem::replace(&mut self.bound_preds[variable], true)
        {
            let (name, set) = (&self.vars.preds[variable], self.vars.rule.preds[variable].set);
            if ![PredSet::INT, PredSet::FLOAT].contains(&set) {
                let set = tokens::pred_set(set);
                tests.extend(quote!(require((#set).contains(#name))?;));
            }
            return name.clone();
        }
        let (name, wanted) = (self.names.fresh("pred", ""), self.vars.pred(pred));
        let place = if matches!(pred, PredExpr::Apply(..)) { &mut self.later } else { tests };
        place.extend(quote!(require(#name == #wanted)?;));
        name
    }

    /// The guard that admits just the typings that the prover has in scope.
    fn types(&mut self) {
        let (rule, types) = (self.vars.rule, &self.vars.rule.types);
        let mut known: Vec<bool> = types.scalars.iter().map(|set| set.single().is_some()).collect();
        for (id, node) in rule.source().rev().filter(|(id, _)| self.vars.readings[id.0].is_value) {
            let (value, Ty { scalar, shape, pair }) = (self.vars.values[id.0].clone(), node.ty);
            let is_compare = matches!(&node.kind, NodeKind::Inst(inst) if inst.op.is_compare());
            let (name, set) = (self.vars.scalar(scalar), tokens::type_set(types.scalars[scalar.0]));
            if !std::mem::replace(&mut known[scalar.0], true) {
                self.code.extend(match types.scalars[scalar.0] {
                    _ if pair => quote!(let #name = cx.field(#value, &#set)?;),
                    TypeSet::INT => quote!(let #name = cx.integer(#value)?;),
                    _ => quote!(let #name = cx.scalar(#value, &#set)?;),
                });
            } else if !self.implied[id.0].0 && !is_compare {
                let pair = pair.then(|| quote!(.pair()));
                self.require(quote!(cx.ty(#value).scalar() == #name #pair));
            }
            let holds_shape = self.vars.holder(|ty| ty.shape == shape) == Some(id);
            let (found, wanted) = (quote!(cx.lanes(#value)), self.vars.lanes(shape));
            match types.shapes[shape.0] {
                _ if self.implied[id.0].1 => {}
                Shape::Any if holds_shape => {}
                Shape::Vector if holds_shape => self.require(quote!(#found.is_vector())),
                Shape::Sized if holds_shape => self.require(quote!(!#found.is_scalable())),
                Shape::Fixed if holds_shape => {
                    self.require(quote!(#found.is_vector() && !#found.is_scalable()));
                }
                Shape::Among { scalar, counts } if holds_shape => {
                    let is_vector = (!scalar).then(|| quote!(#found.is_vector() &&));
                    let counts = (1..=128).filter(|n| counts >> (n - 1) & 1 != 0).map(tokens::int);
                    let is_among = quote!([#(#counts),*].contains(&#found.count()));
                    self.require(quote!(#is_vector !#found.is_scalable() && #is_among));
                }
                _ => self.require(quote!(#found == #wanted)),
            }
        }
        // A computed type is known only once its constraint has been reached.
        let (widths, others): (Vec<_>, Vec<_>) = types
            .constraints
            .iter()
            .partition(|constraint| matches!(constraint, Constraint::Width(..)));
        for constraint in widths.into_iter().chain(others) {
            self.constraint(constraint, &mut known);
        }
    }

    fn constraint(&mut self, constraint: &Constraint, known: &mut [bool]) {
        match constraint {
            Constraint::Narrower(a, b) => {
                let (a, b) = (self.vars.scalar(*a), self.vars.scalar(*b));
                self.require(quote!(#a.width() < #b.width()));
            }
            Constraint::SameSize(a, b) => {
                let (a, b) = (self.vars.ty(*a), self.vars.ty(*b));
                self.require(quote!(same_size(#a, #b)));
            }
            Constraint::Width(subject, width) => {
                let (name, width) = (self.vars.scalar(*subject), self.vars.constant(width));
                let set = tokens::type_set(self.vars.rule.types.scalars[subject.0]);
                if std::mem::replace(&mut known[subject.0], true) {
                    self.require(quote!(int_type(#width, &#set)? == #name));
                } else {
                    self.code.extend(quote!(let #name = int_type(#width, &#set)?;));
                }
            }
        }
    }

    /// Comes before the precondition, which need not be asked of a root that has the flags already.
    fn edits(&mut self) {
        let rule = self.vars.rule;
        for edit in &rule.edits {
            let (value, [add, drop]) =
                (&self.vars.values[edit.node.0], [edit.add, edit.drop].map(tokens::flags));
            self.code.extend(quote!(cx.edit_flags(#value, #add, #drop)?;));
        }
    }

    fn plan(&mut self) {
        let rule = self.vars.rule;
        let result = self.term(rule.result);
        self.code.extend(quote!(cx.replace(#result)));
    }

    /// The code for a node's term, after any code that makes it. Matched constants are made anew,
    /// since they may have poison lanes.
    fn term(&mut self, id: NodeId) -> TokenStream {
        if let Some(term) = &self.terms[id.0] {
            return term.clone();
        }
        let (node, value) = (&self.vars.rule[id], self.vars.values[id.0].clone());
        let (ty, in_source) = (self.vars.ty(node.ty), id <= self.vars.rule.root);
        let made = match &node.kind {
            NodeKind::Inst(inst) if !in_source => self.build(inst, &ty),
            NodeKind::Input | NodeKind::Mask | NodeKind::Inst(_) => match &self.inverted[id.0] {
                Some(inverted) => quote!(cx.condition(#value, #inverted)?),
                None => return quote!(Old(#value)),
            },
            NodeKind::Symbol => {
                let symbol = &self.vars.symbols[id.0];
                quote!(cx.literal(#ty, #symbol))
            }
            NodeKind::Const(expr) => {
                let constant = self.vars.constant(expr);
                match asks(expr) {
                    true => quote!({ let args = #constant; cx.literal(#ty, args) }),
                    false => quote!(cx.literal(#ty, #constant)),
                }
            }
            NodeKind::Poison | NodeKind::Undef => {
                let lane = self.lane(id);
                quote!(cx.vector(#ty, &[#lane]))
            }
            NodeKind::Vector(lanes) => {
                let lanes = lanes.iter().map(|&lane| self.lane(lane));
                quote!({ let args = [#(#lanes),*]; cx.vector(#ty, &args) })
            }
        };
        let name =
            if in_source { self.names.fresh(&format!("new {}", node.name), "") } else { value };
        self.code.extend(quote!(let #name = #made;));
        self.terms[id.0].insert(name.into_token_stream()).clone()
    }

    fn build(&mut self, inst: &Inst, ty: &TokenStream) -> TokenStream {
        let operands: Vec<_> = inst.operands.iter().map(|&operand| self.term(operand)).collect();
        let kept = inst.kept.iter().map(|(flags, from)| {
            let (flags, from) =
                (tokens::flags(*flags), from.iter().map(|id| &self.vars.values[id.0]));
            quote!(((#flags) #(& cx.flags(#from))*))
        });
        let always = (inst.flags != Flags::NONE).then(|| tokens::flags(inst.flags));
        let flags = always.into_iter().chain(kept).reduce(|a, b| quote!(#a | #b));
        let pred = inst.pred.as_ref().map(|pred| self.vars.pred(pred));
        let operation = tokens::operation(inst.op, pred, flags);
        let method = format_ident!("{}", if inst.free { "build_free" } else { "build" });
        quote!(cx.#method(#operation, #ty, &[#(#operands),*])?)
    }
}

/// Whether valid IR gives an operand the lane type, and the lanes, that the rule wants, once its user
/// and the operands before it have theirs.
fn implied(rule: &Rule, user: NodeId, inst: &Inst, index: usize) -> (bool, bool) {
    let Some(signature) = inst.op.signature().filter(|_| inst.op != Op::Gep) else {
        return (false, false);
    };
    let (slot, ty) = (signature.operands[index], rule[inst.operands[index]].ty);
    let earlier = signature.operands.iter().zip(&inst.operands).take(index);
    let mut tested = earlier.chain([(&signature.result, &user)]);
    if tested.any(|(&other, &id)| other == slot && rule[id].ty == ty) {
        return (true, true);
    }
    let follows = |slot| match slot {
        Slot::T | Slot::Bool | Slot::Pair | Slot::Field => true,
        Slot::U => signature.relation != Relation::SameSize,
        _ => false,
    };
    match slot {
        Slot::Immediate(_) => {
            (true, rule.types.shapes[ty.shape.0] == Shape::Exactly(Lanes::SCALAR))
        }
        _ => (
            slot == Slot::Condition,
            follows(slot) && follows(signature.result) && ty.shape == rule[user].ty.shape,
        ),
    }
}
