//! Which identities a rule's flags give leave to use.
//!
//! `reassoc` allows all of algebra. `arcp` allows only `a / b = a * (1 / b)`, and `contract` only
//! `fma(a, b, c) = a * b + c`. No identity rests on `afn`.

use ops::{Flags, Op};
use rules_dsl::rule::{Expr, ExprKind, NodeId, NodeKind, Rule};

/// The flags, of those that allow an identity, that a rule requires of every instruction.
pub fn granted(rule: &Rule) -> Flags {
    let flags = rule.source().filter_map(|(_, node)| match &node.kind {
        NodeKind::Inst(inst) => Some(inst.flags),
        _ => None,
    });
    // Whoever asks a contract relies on an exact answer.
    let common = flags.reduce(|a, b| a & b).filter(|_| rule.contracts.is_empty());
    common.unwrap_or_default() & Flags::ALGEBRA
}

/// Whether the granted laws lead from the source to the target, if the two are equal at all.
pub fn suffice(rule: &Rule) -> bool {
    let laws = Laws(rule, granted(rule));
    laws.1.contains(Flags::REASSOC) || laws.node(rule.root) == laws.node(rule.result)
}

struct Laws<'r>(&'r Rule, Flags);

/// Each gives a text that is the same for expressions that the laws make equal.
impl Laws<'_> {
    fn node(&self, id: NodeId) -> String {
        match &self.0[id].kind {
            NodeKind::Inst(inst) => {
                self.apply(inst.op, inst.operands.iter().map(|&it| self.node(it)).collect())
            }
            NodeKind::Const(expr) => self.constant(expr),
            _ => format!("{id:?}"),
        }
    }

    fn constant(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Apply { op, args, .. } => {
                self.apply(*op, args.iter().map(|it| self.constant(it)).collect())
            }
            ExprKind::Symbol(id) => self.node(*id),
            ExprKind::Float(bits) => f64::from_bits(*bits).to_string(),
            other => format!("{other:?}"),
        }
    }

    fn apply(&self, op: Op, mut operands: Vec<String>) -> String {
        match (op, &operands[..]) {
            (Op::FDiv, [a, b]) if self.1.contains(Flags::ARCP) && a != "1" => {
                let reciprocal = self.apply(Op::FDiv, vec!["1".into(), b.clone()]);
                self.apply(Op::FMul, vec![a.clone(), reciprocal])
            }
            (Op::Fma | Op::FMulAdd, [a, b, c]) if self.1.contains(Flags::CONTRACT) => {
                let product = self.apply(Op::FMul, vec![a.clone(), b.clone()]);
                self.apply(Op::FAdd, vec![product, c.clone()])
            }
            _ => {
                if op.commutes() {
                    operands[..2].sort();
                }
                format!("{}({})", op.name(), operands.join(", "))
            }
        }
    }
}
