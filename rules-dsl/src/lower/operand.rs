//! Operands: whatever becomes a node.

use ops::{Contract, Lanes, Op, Type, TypeSet};

use super::unify::{IMMEDIATE, NUMBER, PLAIN, Var};
use super::{Defined, Lowerer, Side, masks};
use crate::diagnostic::{Diagnostic, Result, error};
use crate::rule::{NodeId, NodeKind, Shape, Span};
use crate::syntax::{Call, Term, TermKind, matchers};

pub(super) fn is_mask(name: &str) -> bool {
    name.trim_end_matches(|c: char| c.is_ascii_digit()) == "M"
}

impl Lowerer {
    /// The node for `term`, which must have the type `var`.
    pub(super) fn operand(&mut self, term: &Term, var: Var) -> Result<NodeId> {
        let span = &term.span;
        match &term.kind {
            TermKind::Typed(ty, Some(inner)) => {
                let written = self.written_type(ty)?;
                self.types.same(var, written, &ty.span)?;
                self.operand(inner, var)
            }
            TermKind::Where(parts) => {
                let node = self.operand(&parts[0], var)?;
                self.pending.conditions.push((node, parts[1].clone()));
                Ok(node)
            }
            TermKind::Call(call) if call.name.text.starts_with("m_") => {
                if self.side != Side::Source {
                    return Err(error(&call.name.span, "a matcher can stand only in a source"));
                }
                self.fresh += 1;
                self.operand(&matchers::desugar(call, span, self.fresh)?, var)
            }
            TermKind::Binary(..) | TermKind::Unary(..) if masks::mentions_mask(term) => {
                self.inst(&masks::instruction(term)?, var, span)
            }
            TermKind::Symbol(name) => self.symbol(term, name, var),
            TermKind::Name(name) if name.starts_with('C') && !self.named.contains_key(name) => {
                self.symbol(term, name, var)
            }
            _ if self.is_constant(term) && !self.is_source_value(term, var) => {
                self.constant_node(term, var)
            }
            _ if var.shape == IMMEDIATE => Err(error(span, "this operand must be a constant")),
            TermKind::Value(name) => self.value(name, var, span),
            TermKind::Name(name) if name == "poison" => self.push("", var, NodeKind::Poison, span),
            TermKind::Name(name) if name == "undef" => self.push("", var, NodeKind::Undef, span),
            TermKind::Name(name) => self.mask(name, var, span),
            TermKind::Vector(lanes) => self.vector(lanes, var, span),
            TermKind::Call(call) if call.name.text == "free" => self.free(call, var, span),
            TermKind::Call(call) if let Some(contract) = Contract::from_name(&call.name.text) => {
                self.contract(contract, call, var, span)
            }
            TermKind::Call(call) => self.inst(call, var, span),
            _ => self.constant_node(term, var),
        }
    }

    /// Whether `term` is a constant expression, and not a value or an instruction.
    pub(super) fn is_constant(&self, term: &Term) -> bool {
        match &term.kind {
            TermKind::Value(name) => match self.lookup(name) {
                Some(Defined::Node(node)) => {
                    matches!(self.nodes[node.0].kind, NodeKind::Const(_) | NodeKind::Symbol)
                }
                other => other.is_some(),
            },
            TermKind::Name(name) => !is_mask(name) && name != "poison" && name != "undef",
            TermKind::Typed(_, Some(inner)) => self.is_constant(inner),
            TermKind::Vector(_) | TermKind::Where(_) | TermKind::Symbol(_) => false,
            TermKind::Binary(..) | TermKind::Unary(..) => !masks::mentions_mask(term),
            TermKind::Call(call) => match call.name.text.as_str() {
                name if call.is_inst || name == "free" || name.starts_with("m_") => false,
                name if Contract::from_name(name).is_some() => false,
                name if Op::from_name(name).is_some() || name == "not" || name == "neg" => {
                    call.args.iter().all(|arg| self.is_constant(arg))
                }
                _ => true,
            },
            _ => true,
        }
    }

    fn is_source_value(&self, term: &Term, var: Var) -> bool {
        self.side == Side::Source
            && matches!(term.kind, TermKind::Value(_))
            && var.shape != IMMEDIATE
    }

    /// What `%name` means here: in a target, its own definition hides the source's.
    pub(super) fn lookup(&self, name: &str) -> Option<Defined> {
        let matched = || self.matched.get(name).map(|&node| Defined::Node(node));
        self.defined.get(name).cloned().or_else(matched)
    }

    pub(super) fn unknown(&self, name: &str, span: &Span) -> Diagnostic {
        let known = self.matched.keys().chain(self.defined.keys()).chain(self.named.keys());
        let close = known.filter(|known| known.len() > 2 || known.eq_ignore_ascii_case(name));
        error(span, format!("the source does not bind `{name}`"))
            .suggest(name, close.map(String::as_str))
    }

    fn bind(&mut self, name: &str, var: Var, kind: NodeKind, span: &Span) -> Result<NodeId> {
        if let Some(Defined::Node(node)) = self.lookup(name) {
            self.types.same(var, self.nodes[node.0].var, span)?;
            return Ok(node);
        }
        if self.side != Side::Source {
            return Err(self.unknown(name, span));
        }
        let node = self.push(name, var, kind, span)?;
        self.matched.insert(name.into(), node);
        Ok(node)
    }

    fn value(&mut self, name: &str, var: Var, span: &Span) -> Result<NodeId> {
        if self.defined.contains_key(name) {
            self.used.insert(name.into());
        }
        self.bind(name, var, NodeKind::Input, span)
    }

    /// A target never reuses the matched constant, which may have poison lanes or other lanes.
    fn symbol(&mut self, term: &Term, name: &str, var: Var) -> Result<NodeId> {
        let differs =
            |node: &NodeId| (self.nodes[node.0].var.shape == IMMEDIATE) != (var.shape == IMMEDIATE);
        if self.side != Side::Source || self.matched.get(name).is_some_and(differs) {
            return self.constant_node(term, var);
        }
        self.types.same_pair(var.pair, PLAIN, &term.span)?;
        self.types.restrict(var.scalar, NUMBER, &term.span)?;
        self.bind(name, var, NodeKind::Symbol, &term.span)
    }

    fn mask(&mut self, name: &str, var: Var, span: &Span) -> Result<NodeId> {
        self.types.restrict(var.scalar, TypeSet::only(Type::int(32)), span)?;
        self.bind(name, var, NodeKind::Mask, span)
    }

    pub(super) fn constant_node(&mut self, term: &Term, var: Var) -> Result<NodeId> {
        self.types.same_pair(var.pair, PLAIN, &term.span)?;
        if self.side != Side::Source {
            let expr = self.constant(term, var.scalar)?;
            return self.push("", var, NodeKind::Const(expr), &term.span);
        }
        let placeholder = NodeKind::Const(super::constant::int(var.scalar, 0));
        let node = self.push("", var, placeholder, &term.span)?;
        self.pending.constants.push((node, term.clone()));
        Ok(node)
    }

    fn vector(&mut self, lanes: &[Term], var: Var, span: &Span) -> Result<NodeId> {
        self.crosses_lanes = true;
        self.types.same_pair(var.pair, PLAIN, span)?;
        let count = Lanes::fixed(lanes.len().min(Lanes::MAX) as u16);
        self.types.restrict_shape(var.shape, Shape::Exactly(count), span)?;
        let lane_var = Var::plain(var.scalar, self.types.shape(Shape::Exactly(Lanes::SCALAR)));
        let mut nodes = Vec::new();
        for lane in lanes {
            let bare = if let TermKind::Typed(_, Some(inner)) = &lane.kind { inner } else { lane };
            nodes.push(match &bare.kind {
                TermKind::Name(name) if name == "poison" || name == "undef" => {
                    self.operand(lane, lane_var)?
                }
                _ => self.constant_node(lane, lane_var)?,
            });
        }
        self.push("", var, NodeKind::Vector(nodes), span)
    }

    fn free(&mut self, call: &Call, var: Var, span: &Span) -> Result<NodeId> {
        if self.side != Side::Target {
            return Err(error(&call.name.span, "`free` can stand only in a target"));
        }
        let first_new = self.nodes.len();
        if let [inner] = call.args.as_slice() {
            let node = self.operand(inner, var)?;
            if let (true, NodeKind::Inst(inst)) =
                (node.0 >= first_new, &mut self.nodes[node.0].kind)
            {
                inst.free = true;
                return Ok(node);
            }
        }
        Err(error(span, "`free` takes one instruction").help("write it as in `free(neg %x)`"))
    }
}
