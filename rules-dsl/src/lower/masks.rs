//! Arithmetic on shuffle masks. It is instructions on constants, which fold as a target is planned.

use std::collections::HashSet;

use super::Lowerer;
use super::operand::is_mask;
use crate::diagnostic::{Result, error};
use crate::rule::{NodeId, NodeKind};
use crate::syntax::{COMPARISONS, Call, OPERATORS, Term, TermKind, Word};

/// Whether an operator's operands have a mask among them, at any depth.
pub(super) fn mentions_mask(term: &Term) -> bool {
    match &term.kind {
        TermKind::Name(name) => is_mask(name),
        TermKind::Unary(_, operand) => mentions_mask(operand),
        TermKind::Binary(_, sides) => sides.iter().any(mentions_mask),
        TermKind::Call(call) => {
            ops::Op::from_name(&call.name.text).is_some() && call.args.iter().any(mentions_mask)
        }
        _ => false,
    }
}

/// The instruction that applies an operator to each lane.
pub(super) fn instruction(term: &Term) -> Result<Call> {
    let span = &term.span;
    let (name, args) = match &term.kind {
        TermKind::Unary('-', operand) => ("neg", vec![(**operand).clone()]),
        TermKind::Unary(_, operand) => ("not", vec![(**operand).clone()]),
        TermKind::Binary(sign, sides)
            if let Some(row) = OPERATORS.iter().find(|it| it.0 == sign) =>
        {
            (row.1.name(), sides.to_vec())
        }
        TermKind::Binary(sign, sides)
            if let Some(row) = COMPARISONS.iter().find(|it| it.0 == sign) =>
        {
            let pred = Term { kind: TermKind::Name(row.1.name().into()), span: span.clone() };
            ("icmp", [&[pred], &sides[..]].concat())
        }
        _ => return Err(error(span, "on the lanes of a mask, write `&` and `|`")),
    };
    let name = Word { text: name.into(), span: span.clone() };
    Ok(Call { name, flags: vec![], args, to: None, is_inst: true })
}

impl Lowerer {
    /// Whether a node is computed from a mask, and from nothing else but constants.
    pub(super) fn is_made_of_masks(&self, node: NodeId) -> bool {
        self.reaches(node, |kind| matches!(kind, NodeKind::Mask)) && !self.reads_input(node)
    }

    pub(super) fn reads_input(&self, node: NodeId) -> bool {
        self.reaches(node, |kind| matches!(kind, NodeKind::Input))
    }

    fn reaches(&self, node: NodeId, test: fn(&NodeKind) -> bool) -> bool {
        let (mut open, mut seen) = (vec![node], HashSet::new());
        while let Some(next) = open.pop() {
            let kind = &self.nodes[next.0].kind;
            if test(kind) {
                return true;
            }
            open.extend(kind.operands().iter().filter(|&&operand| seen.insert(operand)));
        }
        false
    }
}
