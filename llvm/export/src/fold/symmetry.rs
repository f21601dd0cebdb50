//! The ways in which a source matches itself, as `or (and x, y), (xor x, y)` does with `x` for `y`.

use ops::reading::Order;
use rules_dsl::reading::Reading;
use rules_dsl::rule::{ExprKind, NodeId, NodeKind, PredExpr, Rule};

use super::scope::inst;

/// With more commutative instructions than this, no symmetry is looked for.
const MAX_COMMUTING: usize = 10;

pub struct Symmetry {
    /// By source node: the node that it stands for.
    pub image: Vec<Option<NodeId>>,
    /// The instructions that are read the other way round.
    pub swapped: Vec<NodeId>,
}

impl Symmetry {
    pub fn moves(&self, id: NodeId) -> bool {
        self.image[id.0] != Some(id)
    }

    fn maps(&mut self, rule: &Rule, from: NodeId, to: NodeId) -> bool {
        if let Some(known) = self.image[from.0] {
            return known == to;
        }
        if self.image.contains(&Some(to)) {
            return false;
        }
        self.image[from.0] = Some(to);
        let set = |id: NodeId| rule.types.scalars[rule[id].ty.scalar.0];
        let (a, b) = match (&rule[from].kind, &rule[to].kind) {
            _ if set(from) != set(to) => return false,
            (NodeKind::Inst(a), NodeKind::Inst(b)) => (a, b),
            (NodeKind::Const(a), NodeKind::Const(b)) => {
                return a == b || matches!(a.kind, ExprKind::Int(_)) && a.kind == b.kind;
            }
            (a, b) => return std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        let (is_swapped, mut operands) = (self.swapped.contains(&from), b.operands.clone());
        let preds_agree = match (&a.pred, &b.pred) {
            (Some(PredExpr::Fixed(p)), Some(PredExpr::Fixed(q))) => {
                *p == if is_swapped { q.swapped() } else { *q }
            }
            (Some(PredExpr::Fixed(_)), _) | (_, Some(PredExpr::Fixed(_))) => false,
            _ => true,
        };
        if (a.op, a.flags) != (b.op, b.flags) || !preds_agree {
            return false;
        }
        if is_swapped {
            operands.swap(0, 1);
        }
        a.operands.iter().zip(operands).all(|(&from, to)| self.maps(rule, from, to))
    }
}

/// The instructions that match both ways round, each before its operands.
pub fn commuting(rule: &Rule, readings: &[Reading]) -> Vec<NodeId> {
    let (mut order, mut stack) = (Vec::new(), vec![rule.root]);
    while let Some(id) = stack.pop() {
        if let Some(inst) = inst(rule, id).filter(|_| !order.contains(&id)) {
            order.push(id);
            stack.extend(inst.operands.iter().rev());
        }
    }
    order.retain(|id| matches!(readings[id.0].order, Order::Either | Order::ConstantFirst));
    order
}

/// Every symmetry but the one that changes nothing. Preconditions are not looked at.
pub fn symmetries(rule: &Rule, commuting: &[NodeId]) -> Vec<Symmetry> {
    let count = if commuting.len() > MAX_COMMUTING { 0 } else { commuting.len() };
    let found = (1..1usize << count).filter_map(|bits| {
        let swapped = (0..count).filter(|at| bits >> at & 1 != 0).map(|at| commuting[at]).collect();
        let mut symmetry = Symmetry { image: vec![None; rule.root.0 + 1], swapped };
        symmetry.maps(rule, rule.root, rule.root).then_some(symmetry)
    });
    found.collect()
}
