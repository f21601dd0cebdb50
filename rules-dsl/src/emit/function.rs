//! One rule as one function, whose parameters are the names that it uses: what the automaton has
//! left of the source, then the precondition, then the target.

use std::collections::{BTreeMap, HashMap, HashSet};

use ops::Flags;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::names::Names;
use super::vocabulary::Vocabulary;
use super::{shared, tokens};
use crate::automaton::{Pattern, plain_width};
use crate::rule::{
    Constraint, Expr, ExprKind, Inst, Node, NodeId, NodeKind, Rule, ScalarId, Shape, ShapeId, Ty,
};

/// The runtime calls a function of up to this many parameters. More come in an array for each role.
pub(super) const MAX_PARAMS: usize = 12;

/// What a function takes of a source node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Pred,
    Value,
    Const,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Param {
    pub role: Role,
    pub node: NodeId,
}

/// A function that is being written.
pub(super) struct Function<'a> {
    pub rule: &'a Rule,
    pub pattern: &'a Pattern<'a>,
    pub words: &'a Vocabulary,
    pub names: Names,
    pub code: TokenStream,
    params: BTreeMap<Param, Ident>,
    /// In a case, the constant of the question, and its variable.
    number: Option<(NodeId, Ident)>,
    /// By scalar variable: the code for one that is computed.
    computed: Vec<Option<TokenStream>>,
    pub repeated: HashSet<&'a Expr>,
    /// Those of them that have been given a variable.
    pub shared: HashMap<&'a Expr, Ident>,
    /// By node: the variable that holds its term in the plan.
    pub terms: Vec<Option<Ident>>,
}

/// All of the function that follows its name, and its parameters after the plan.
pub(super) fn emit(pattern: &Pattern, words: &Vocabulary) -> (TokenStream, Vec<Param>) {
    let rule = pattern.rule;
    let mut function = Function {
        rule,
        pattern,
        words,
        names: Names::default(),
        code: TokenStream::new(),
        params: BTreeMap::new(),
        number: None,
        computed: vec![None; rule.types.scalars.len()],
        repeated: shared::repeated(rule),
        shared: HashMap::new(),
        terms: vec![None; rule.nodes.len()],
    };
    function.question();
    // A constant is taken even if it is not used, since that tests that it has bits.
    for (id, _) in rule.source().filter(|(_, node)| matches!(node.kind, NodeKind::Symbol)) {
        function.param(Role::Const, id);
    }
    function.types();
    pattern.computed.iter().for_each(|&id| function.check_computed(id));
    // A family may make a clause `true`.
    for clause in pattern.clauses.iter().filter(|it| !matches!(it.kind, ExprKind::Int(1 | -1))) {
        function.share(clause);
        let condition = function.condition(clause);
        function.require(condition);
    }
    for (_, node) in rule.target() {
        if let NodeKind::Const(expr) = &node.kind {
            function.share(expr);
        }
    }
    function.edits();
    let result = function.target();
    let (params, code) = (function.signature(), &function.code);
    let propose = match rule.contracts.case {
        Some(_) => quote!(answer),
        None if rule.is_trade() => quote!(trade),
        None => quote!(replace),
    };
    let item = quote! {
        <H: Host>(plan: &Plan<H>, #params) -> Option<()> { #code plan.#propose(#result) }
    };
    (item, function.params.into_keys().collect())
}

impl Function<'_> {
    /// What a case reads of its question, and what any rule with a contract must say first.
    fn question(&mut self) {
        let rule = self.rule;
        if let Some(remade) = rule.remade() {
            let value = self.value(remade);
            self.require(quote!(plan.may_remake(#value)));
        }
        if rule.moves_lanes_of_cases() {
            self.code.extend(quote!(plan.moves_lanes();));
        }
        let Some(case) = &rule.contracts.case else { return };
        self.computed[rule[rule.root].ty.scalar.0] = Some(quote!(plan.asked_scalar()));
        if let Some(number) = case.number {
            let written = &rule[number].name;
            let name = self.names.fresh(if written.is_empty() { "asked" } else { written }, "c");
            self.code.extend(quote!(let #name = plan.asked_number();));
            self.number = Some((number, name));
        }
    }

    fn signature(&self) -> TokenStream {
        let ty = |role| match role {
            Role::Pred => quote!(Pred),
            Role::Value => quote!(Value<H>),
            Role::Const => quote!(Const),
        };
        if self.params.len() <= MAX_PARAMS {
            let (names, types) = (self.params.values(), self.params.keys().map(|it| ty(it.role)));
            return quote!(#(#names: #types),*);
        }
        let arrays = [Role::Pred, Role::Value, Role::Const].map(|role| {
            let of_role = self.params.iter().filter(|(param, _)| param.role == role);
            let names: Vec<_> = of_role.map(|(_, name)| name).collect();
            let (ty, count) = (ty(role), tokens::int(names.len() as u32));
            quote!([#(#names),*]: [#ty; #count])
        });
        quote!(#(#arrays),*)
    }

    /// The name of a parameter, which the function takes from now on.
    pub fn param(&mut self, role: Role, node: NodeId) -> Ident {
        if let Some((_, name)) = self.number.as_ref().filter(|(number, _)| *number == node) {
            return name.clone();
        }
        let (rule, names) = (self.rule, &mut self.names);
        let variable = self.pattern.compares.iter().position(|&compare| compare == node);
        // `P` and `%p` would be one name, as would `C` and `%c`.
        let bearers = |name: &str| {
            let is_it = |it: &&Node| it.name.trim_start_matches('%').eq_ignore_ascii_case(name);
            rule.nodes.iter().filter(is_it).collect::<Vec<_>>()
        };
        let is_symbol = |name| bearers(name).iter().any(|it| matches!(it.kind, NodeKind::Symbol));
        let name = || match (role, &rule[node].kind, rule[node].name.as_str()) {
            (Role::Pred, ..) => {
                let own = variable.map(|at| rule.preds[at].name.as_str());
                names.fresh(own.filter(|it| bearers(it).is_empty()).unwrap_or("pred"), "p")
            }
            (Role::Value, NodeKind::Symbol, name) => names.fresh(&format!("{name} value"), "c"),
            (_, NodeKind::Inst(inst), "") => names.fresh(&format!("old {}", inst.op.name()), "v"),
            (Role::Const, _, "") => names.fresh("matched", "v"),
            (_, _, "") => names.fresh("operand", "v"),
            (Role::Value, kind, name) if name.strip_prefix('%').is_some_and(is_symbol) => {
                let kind = if let NodeKind::Inst(inst) = kind { inst.op.name() } else { "input" };
                names.fresh(&format!("{kind} {name}"), "v")
            }
            (_, _, name) => names.fresh(name, "v"),
        };
        self.params.entry(Param { role, node }).or_insert_with(name).clone()
    }

    pub fn value(&mut self, node: NodeId) -> Ident {
        self.param(Role::Value, node)
    }

    fn require(&mut self, condition: impl ToTokens) {
        self.code.extend(quote!(require(#condition)?;));
    }

    /// The source value that best stands for a type that passes `test`: one that the author named,
    /// an input if there is one, and no constant.
    pub fn holder(&self, test: impl Fn(Ty) -> bool) -> Option<NodeId> {
        let values = self.rule.source().filter(|(id, _)| self.pattern.readings[id.0].is_value);
        let best =
            values.filter(|(_, node)| test(node.ty)).min_by_key(|(_, node)| match node.kind {
                NodeKind::Input => 0,
                NodeKind::Inst(_) if !node.name.is_empty() => 1,
                NodeKind::Inst(_) | NodeKind::Mask => 2,
                NodeKind::Symbol => 3,
                _ => 4,
            });
        best.map(|(id, _)| id)
    }

    /// A `Type`.
    pub fn scalar(&mut self, id: ScalarId) -> TokenStream {
        if let Some(single) = self.rule.types.scalars[id.0].single() {
            return self.words.scalar(single).into_token_stream();
        }
        if let Some(symbol) = self.symbol_of(id) {
            return quote!(#symbol.ty());
        }
        match self.holder(|ty| ty.scalar == id) {
            Some(holder) => {
                let holder = self.value(holder);
                quote!(plan.scalar(#holder))
            }
            None => self.computed[id.0].clone().unwrap_or_else(|| self.trivial_type(id)),
        }
    }

    /// A constant of this type that the author named.
    pub fn symbol_of(&mut self, id: ScalarId) -> Option<Ident> {
        let mut symbols =
            self.rule.source().filter(|(_, node)| matches!(node.kind, NodeKind::Symbol));
        let (symbol, _) = symbols.find(|(_, node)| node.ty.scalar == id && !node.ty.pair)?;
        Some(self.param(Role::Const, symbol))
    }

    /// A `Lanes`.
    pub fn lanes(&mut self, id: ShapeId) -> TokenStream {
        if let Shape::Exactly(lanes) = self.rule.types.shapes[id.0] {
            return tokens::lanes(lanes);
        }
        let holder = self.value(self.holder(|ty| ty.shape == id).unwrap_or(self.rule.root));
        quote!(plan.lanes(#holder))
    }

    /// A `Type`, with its lanes.
    pub fn ty(&mut self, ty: Ty) -> TokenStream {
        if let Some(holder) = self.holder(|other| other == ty) {
            let holder = self.value(holder);
            return quote!(plan.ty(#holder));
        }
        let (scalar, pair) = (self.scalar(ty.scalar), ty.pair.then(|| quote!(.pair())));
        let lanes = (!self.is_scalar(ty)).then(|| self.lanes(ty.shape)).into_iter();
        quote!(#scalar #(.with_lanes(#lanes))* #pair)
    }

    pub fn is_scalar(&self, ty: Ty) -> bool {
        self.rule.types.shapes[ty.shape.0] == Shape::Exactly(ops::Lanes::SCALAR)
    }

    /// If a constraint gives `subject` the width of another type, and can never fail: that type.
    fn as_wide_as(&self, constraint: &Constraint) -> Option<(ScalarId, ScalarId)> {
        let Constraint::Width(subject, width) = constraint else { return None };
        let (of, sets) = (plain_width(self.rule, width)?, &self.rule.types.scalars);
        let gives =
            |it: &&Constraint| matches!(it, Constraint::Width(other, _) if other == subject);
        let is_open = self.holder(|ty| ty.scalar == *subject).is_none()
            && self.rule.types.constraints.iter().filter(gives).count() == 1;
        let fits = sets[of.0].iter().all(|ty| sets[subject.0].contains(ops::Type::int(ty.width())));
        (is_open && fits).then_some((*subject, of))
    }

    /// Names such a type when it is first needed.
    fn trivial_type(&mut self, id: ScalarId) -> TokenStream {
        let mut trivial = self.pattern.constraints.iter().filter_map(|it| self.as_wide_as(it));
        let of = trivial.find(|(subject, _)| *subject == id).map(|(_, of)| of);
        let of = self.scalar(of.unwrap_or(self.rule[self.rule.root].ty.scalar));
        let name = self.names.fresh("ty", "");
        self.code.extend(quote!(let #name = Type::int(#of.width());));
        self.computed[id.0].insert(name.into_token_stream()).clone()
    }

    /// The rest of the domain's guard. A computed type is known only once its constraint is reached.
    fn types(&mut self) {
        let all = self.pattern.constraints.iter().filter(|it| self.as_wide_as(it).is_none());
        let (widths, others): (Vec<&Constraint>, Vec<_>) =
            all.partition(|constraint| matches!(constraint, Constraint::Width(..)));
        for constraint in widths.into_iter().chain(others) {
            match constraint {
                Constraint::Narrower(a, b) => {
                    let (a, b) = (self.scalar(*a), self.scalar(*b));
                    self.require(quote!(#a.width() < #b.width()));
                }
                Constraint::SameSize(a, b) => {
                    let (a, b) = (self.ty(*a), self.ty(*b));
                    self.require(quote!(same_size(#a, #b)));
                }
                Constraint::Width(subject, width) => {
                    let set = self.rule.types.scalars[subject.0];
                    let is_known = set.single().is_some()
                        || self.computed[subject.0].is_some()
                        || self.holder(|ty| ty.scalar == *subject).is_some();
                    let (width, set) = (self.constant(width), self.words.set(set));
                    if is_known {
                        let known = self.scalar(*subject);
                        self.require(quote!(int_type(#width, #set)? == #known));
                    } else {
                        let name = self.names.fresh("ty", "");
                        self.code.extend(quote!(let #name = int_type(#width, #set)?;));
                        self.computed[subject.0] = Some(name.into_token_stream());
                    }
                }
            }
        }
    }

    fn check_computed(&mut self, id: NodeId) {
        let condition = match &self.rule[id].kind {
            NodeKind::Const(expr) => {
                self.share(expr);
                let (found, wanted) = (self.param(Role::Const, id), self.compared(expr));
                quote!(#found == #wanted)
            }
            NodeKind::Inst(Inst { pred: Some(pred), .. }) => {
                let (found, wanted) = (self.param(Role::Pred, id), self.pred(pred));
                quote!(#found == #wanted)
            }
            kind => {
                let found = self.value(id);
                let lanes = kind.operands().iter().map(|&lane| self.lane(lane));
                quote!(plan.is_vector(#found, &[#(#lanes),*]))
            }
        };
        self.require(condition);
    }

    fn edits(&mut self) {
        for edit in &self.rule.edits {
            let (value, [add, drop]) =
                (self.value(edit.node), [edit.add, edit.drop].map(tokens::flags));
            self.code.extend(match (edit.add, edit.drop) {
                (Flags::NONE, Flags::NONE) => continue,
                (_, Flags::NONE) => quote!(plan.add_flags(#value, #add)?;),
                (Flags::NONE, _) => quote!(plan.drop_flags(#value, #drop)?;),
                _ => quote!(plan.edit_flags(#value, #add, #drop)?;),
            });
        }
    }
}
