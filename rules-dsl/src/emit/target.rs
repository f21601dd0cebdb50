//! A rule's target as one Rust expression, after a `let` for each value that the author named.
//!
//! Instructions are planned in the interpreter's order, operands first and from left to right, since
//! that is the order in which they are built. A type is written only where it is not the one that
//! the runtime takes by default, so this module mirrors the header of the runtime's `target.rs`.

use ops::{Contract, Flags, Op, Slot};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::expr::literal;
use super::function::{Function, Role};
use super::tokens;
use crate::rule::{ExprKind, Inst, NodeId, NodeKind, Ty, Use};

impl Function<'_> {
    /// The code for the result, after any statements that it needs.
    pub fn target(&mut self) -> TokenStream {
        let (rule, mut order) = (self.rule, Vec::new());
        let mut users = vec![Vec::new(); rule.nodes.len()];
        let result = rule.planned();
        self.visit(result, &mut users, &mut order);
        let is_named = |id: NodeId| id > rule.root && !rule[id].name.is_empty();
        let needs_let = |id: NodeId| id != result && (users[id.0].len() > 1 || is_named(id));
        // Whatever is planned before a `let` must be part of one too.
        let early =
            &order[..order.iter().rposition(|&id| needs_let(id)).map_or(0, |last| last + 1)];
        for (at, &id) in early.iter().enumerate() {
            let next =
                early[at + 1..].iter().find(|&&later| needs_let(later) || later == users[id.0][0]);
            if needs_let(id) || next != Some(&users[id.0][0]) {
                let (code, name) = (self.operand(id, None), self.term_name(id));
                self.code.extend(quote!(let #name = plan.build(#code)?;));
                self.terms[id.0] = Some(name);
            }
        }
        self.operand(result, Some(rule[rule.root].ty))
    }

    /// Lists the nodes that take a step of the plan, and the users of each.
    fn visit(&self, id: NodeId, users: &mut [Vec<NodeId>], order: &mut Vec<NodeId>) {
        match &self.rule[id].kind {
            _ if self.rule.contracts.use_at(id).is_some() => order.push(id),
            NodeKind::Inst(inst) if id > self.rule.root => {
                for &operand in &inst.operands {
                    users[operand.0].push(id);
                    if users[operand.0].len() == 1 {
                        self.visit(operand, users, order);
                    }
                }
                order.push(id);
            }
            _ => order.extend(self.may_be_inverted(id).then_some(id)),
        }
    }

    fn may_be_inverted(&self, id: NodeId) -> bool {
        self.pattern.readings.get(id.0).is_some_and(|reading| reading.inverts)
            && matches!(&self.rule[id].kind, NodeKind::Inst(inst) if inst.op.is_compare())
    }

    fn term_name(&mut self, id: NodeId) -> proc_macro2::Ident {
        let node = &self.rule[id];
        let name = match &node.kind {
            NodeKind::Inst(inst) if node.name.is_empty() => format!("new {}", inst.op.name()),
            _ => node.name.clone(),
        };
        let is_old =
            self.rule.source().any(|(_, old)| old.name == name) || self.names.is_taken(&name, "v");
        self.names.fresh(&if is_old { format!("new {name}") } else { name }, "v")
    }

    /// A `Lane`, for a node that is a constant.
    pub fn lane(&mut self, id: NodeId) -> TokenStream {
        let constant = match &self.rule[id].kind {
            NodeKind::Const(expr) => self.constant(expr).receiver(),
            NodeKind::Symbol => self.param(Role::Const, id).into_token_stream(),
            NodeKind::Undef => return quote!(UNDEF),
            _ => return quote!(POISON),
        };
        quote!(#constant.lane())
    }

    /// Whether the code for a node leaves its whole type to its user.
    fn is_untyped(&self, id: NodeId) -> bool {
        match &self.rule[id].kind {
            NodeKind::Const(expr) => literal(expr).is_some() && !self.is_bool(expr.ty),
            NodeKind::Poison | NodeKind::Undef => true,
            _ => false,
        }
    }

    /// The code for a node. An untyped one would be given the type `given`.
    fn operand(&mut self, id: NodeId, given: Option<Ty>) -> TokenStream {
        if let Some(term) = &self.terms[id.0] {
            return term.into_token_stream();
        }
        let (node, root) = (&self.rule[id], self.rule[self.rule.root].ty);
        let is_given = given == Some(node.ty);
        // Matched constants are made anew, since they may have poison lanes.
        let constant = match &node.kind {
            _ if let Some(asked) = self.rule.contracts.use_at(id) => return self.asked(asked),
            NodeKind::Inst(inst) if id > self.rule.root => return self.instruction(inst, node.ty),
            NodeKind::Input | NodeKind::Mask | NodeKind::Inst(_) => {
                let value = self.value(id);
                return if self.may_be_inverted(id) {
                    quote!(condition(#value))
                } else {
                    quote!(#value)
                };
            }
            NodeKind::Poison | NodeKind::Undef if is_given => return self.lane(id),
            NodeKind::Poison | NodeKind::Undef => return self.vector(node.ty, &[id]),
            NodeKind::Vector(lanes) => return self.vector(node.ty, lanes),
            NodeKind::Symbol => self.param(Role::Const, id).into_token_stream(),
            NodeKind::Const(expr) => self.number(expr).into_token_stream(),
        };
        let has_usual_lanes = node.ty.shape == root.shape && !node.ty.pair;
        let is_usual = if self.is_untyped(id) { is_given } else { has_usual_lanes };
        if is_usual {
            return constant;
        }
        let ty = self.ty(node.ty);
        quote!(splat(#ty, #constant))
    }

    fn asked(&mut self, asked: &Use) -> TokenStream {
        let (name, subject) =
            (format_ident!("{}", asked.contract.name()), self.value(asked.subject));
        let further = match (asked.contract, asked.number.map(|id| &self.rule[id].kind)) {
            (_, Some(NodeKind::Const(mask))) => Some(self.constant(mask).into_token_stream()),
            (Contract::Narrowed | Contract::Widened, _) => Some(self.ty(self.rule[asked.node].ty)),
            _ => None,
        };
        let further = further.into_iter();
        quote!(#name(#subject #(, #further)*))
    }

    /// An immediate or an offset, which is a scalar of the type that its place needs.
    fn immediate(&mut self, id: NodeId) -> TokenStream {
        match &self.rule[id].kind {
            _ if !self.is_scalar(self.rule[id].ty) => self.operand(id, None),
            NodeKind::Symbol => self.param(Role::Const, id).into_token_stream(),
            NodeKind::Const(expr) => self.number(expr).into_token_stream(),
            _ => self.operand(id, None),
        }
    }

    fn vector(&mut self, ty: Ty, lanes: &[NodeId]) -> TokenStream {
        let ty = self.ty(ty);
        let lanes = lanes.iter().map(|&lane| self.lane(lane));
        quote!(vector(#ty, [#(#lanes),*]))
    }

    fn instruction(&mut self, inst: &Inst, ty: Ty) -> TokenStream {
        let (rule, root) = (self.rule, self.rule[self.rule.root].ty);
        let signature = inst.op.signature().expect("a rule has only computed operations");
        let slots = inst.operands.iter().copied().zip(signature.operands);
        let is_fixed = |slot: &Slot| matches!(slot, Slot::Immediate(_) | Slot::Offset);
        let mut models =
            slots.clone().filter(|(_, slot)| !is_fixed(slot) && **slot != Slot::Condition);
        // Unless the model has the type of every literal, all are written with their types.
        let typed = models.clone().find(|&(id, _)| !self.is_untyped(id)).map(|(id, _)| rule[id].ty);
        let agrees =
            |model| models.clone().all(|(id, _)| !self.is_untyped(id) || rule[id].ty == model);
        let given = Some(typed.unwrap_or(root)).filter(|&model| agrees(model));
        let model = given.or_else(|| models.next().map(|(id, _)| rule[id].ty));
        let mut operands = Vec::from_iter(inst.pred.as_ref().map(|pred| self.pred(pred)));
        for (id, slot) in slots {
            operands.push(if is_fixed(slot) {
                self.immediate(id)
            } else {
                self.operand(id, given)
            });
        }
        // The shorthands have a literal, which takes its type from the other operand.
        let is = |at: usize, number| {
            !self.is_untyped(inst.operands[1 - at])
                && matches!(&rule[inst.operands[at]].kind, NodeKind::Const(it) if it.kind == ExprKind::Int(number))
        };
        let mut code = match (inst.op, &operands[..]) {
            (Op::Xor, [operand, _]) if is(1, -1) => quote!(not(#operand)),
            (Op::Sub, [_, operand]) if is(0, 0) => quote!(neg(#operand)),
            (op, _) => {
                let name = self.words.op(op);
                quote!(#name(#(#operands),*))
            }
        };
        code.extend(self.flags(inst));
        let is_usual = match signature.result {
            Slot::T => model == Some(ty),
            Slot::Bool => model.is_some_and(|model| model.shape == ty.shape),
            Slot::Pair => model.map(|model| Ty { pair: true, ..model }) == Some(ty),
            _ => root == ty,
        };
        let to = (!is_usual).then(|| self.ty(ty)).into_iter();
        code.extend(quote!(#(.to(#to))*));
        if inst.free { quote!(free(#code)) } else { code }
    }

    fn flags(&mut self, inst: &Inst) -> TokenStream {
        let always = (!inst.flags.is_empty()).then(|| tokens::flags(inst.flags)).into_iter();
        let mut code = quote!(#(.with(#always))*);
        for kept in inst.kept.chunk_by(|a, b| a.1 == b.1) {
            let flags = kept.iter().fold(Flags::NONE, |all, (flags, _)| all | *flags);
            if flags.is_empty() {
                continue;
            }
            let from: Vec<_> = kept[0].1.iter().map(|&id| self.value(id)).collect();
            let flags = tokens::flags(flags);
            code.extend(match &from[..] {
                [only] => quote!(.keeping(#flags, #only)),
                _ => quote!(.keeping(#flags, [#(#from),*])),
            });
        }
        code
    }
}
