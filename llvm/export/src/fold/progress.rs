//! Keeps a fold from rebuilding its root, which would make it fire for ever.
//!
//! A rule that picks one of two equivalent forms also matches the other. The combiner sees that in
//! its plan. Here the target is matched against the root, unless the two can never be alike.

use ops::reading::Take;
use ops::{Op, Pred, PredFn};
use rules_dsl::rule::{NodeId, NodeKind, PredExpr, Rule};

use super::address::takes_two_steps;
use super::pattern::{matched_flag, matcher};
use super::predicate::possible;
use super::scope::{inst, literal};
use super::target::{Made, values};
use super::writer::Writer;
use crate::cpp::Cond;

/// How deep a target is compared with its source, before the two are taken to be perhaps alike.
const DEPTH: u32 = 3;
/// How deep it is matched against the root. What lies deeper is taken to be the same, and stops the fold.
const MATCHED_DEPTH: u32 = 6;

impl Writer<'_> {
    pub fn guard_progress(&mut self, made: &Made) {
        let rule = self.rule;
        let Some(new) = inst(rule, rule.result).filter(|_| rule.result > rule.root) else { return };
        if ways(rule, rule.result, rule.root, DEPTH).iter().any(|way| is_acyclic(rule, way)) {
            let is_same = Cond::call(format!(
                "match(&I, {})",
                self.rebuilt(rule.result, made, MATCHED_DEPTH)
            ));
            let has_the_rest = self
                .has_flags(rule.root, (new.flags - matched_flag(new)) & self.carried(rule.root));
            self.body.paragraph("It may be in this form already.");
            self.body.require(!Cond::all([is_same, has_the_rest]));
        }
    }

    /// A pattern that takes at least what a node of the target would be built as.
    fn rebuilt(&mut self, id: NodeId, made: &Made, depth: u32) -> String {
        let rule = self.rule;
        let new = match (&rule[id].kind, &made.constants[id.0]) {
            (NodeKind::Const(expr), Some(constant)) => {
                let literal = self.literal_matcher(expr, Take::Lane);
                return literal.unwrap_or_else(|| format!("m_Specific({constant})"));
            }
            (_, Some(constant)) => return format!("m_Specific({constant})"),
            (NodeKind::Inst(new), _) if id > rule.root => new,
            _ => return format!("m_Specific({})", self.value(id)),
        };
        let has_no_matcher = matches!(
            new.op,
            Op::ZExtOrTrunc | Op::SExtOrTrunc | Op::ExtractValue | Op::InsertValue
        );
        if depth == 0 || has_no_matcher {
            return "m_Value()".into();
        }
        let mut args: Vec<_> =
            values(new).iter().map(|&it| self.rebuilt(it, made, depth - 1)).collect();
        if new.op == Op::Gep {
            args.extend_from_slice(&made.distances[id.0]);
            return format!("m_CreatedAddress({})", args.join(", "));
        }
        let pred = new.pred.as_ref().map(|pred| (self.predicate(pred).to_string(), true));
        matcher(new, false, pred, &args)
    }
}

/// Pairs of nodes that would each have to be one value.
type Equalities = Vec<(NodeId, NodeId)>;

/// Each way in which the target's `new` could be, or be built just like, what `old` matched.
fn ways(rule: &Rule, new: NodeId, old: NodeId, depth: u32) -> Vec<Equalities> {
    let only_if = |is_possible: bool| if is_possible { vec![vec![(new, old)]] } else { vec![] };
    if let Some(gep) = inst(rule, new).filter(|it| it.op == Op::Gep && new > rule.root) {
        let steps = 1 + u32::from(takes_two_steps(rule, gep));
        return ways_below(rule, gep.operands[0], old, steps, depth);
    }
    let (a, b) = match (&rule[new].kind, &rule[old].kind) {
        (NodeKind::Input, _) | (_, NodeKind::Input) => return only_if(true),
        (NodeKind::Inst(a), NodeKind::Inst(b)) => (a, b),
        (NodeKind::Inst(_), _) | (_, NodeKind::Inst(_)) => return Vec::new(),
        _ => {
            let literals = literal(rule, new).zip(literal(rule, old));
            return only_if(literals.is_none_or(|(a, b)| (a == 0) == (b == 0)));
        }
    };
    let is_either = matches!(a.op, Op::ZExtOrTrunc | Op::SExtOrTrunc)
        && matches!(b.op, Op::ZExt | Op::SExt | Op::Trunc);
    if a.op != b.op && !is_either || depth == 0 || new == old {
        return only_if(a.op == b.op || is_either);
    }
    let preds_meet = |is_swapped: bool| {
        let (Some(p), Some(q)) = (&a.pred, &b.pred) else { return true };
        let turned = |pred: Pred| if is_swapped { pred.swapped() } else { pred };
        let is_inverse = matches!(p, PredExpr::Apply(PredFn::Inverse, of) if of[0] == *q);
        let meets = possible(rule, q).iter().any(|pred| possible(rule, p).contains(turned(pred)));
        // Below the root, a compare may have been read inverted.
        old != rule.root || meets && (is_swapped || !is_inverse)
    };
    let orders = [
        (preds_meet(false), [0, 1, 2]),
        (a.op.commutes() && preds_meet(true), [1, 0, 2]),
        (a.op == Op::Select, [0, 2, 1]),
    ];
    let in_order = |(_, order): (bool, [usize; 3])| {
        a.operands.iter().zip(order).fold(only_if(true), |earlier, (&new, at)| {
            let more = ways(rule, new, b.operands[at], depth - 1);
            earlier.iter().flat_map(|a| more.iter().map(move |b| [&a[..], b].concat())).collect()
        })
    };
    orders.into_iter().filter(|order| order.0).flat_map(in_order).collect()
}

/// Each way in which `base` could be `old`, or lie up to `steps` of `gep` below it. A new `gep` is
/// built as one instruction for each of its index and its offset that is not zero.
fn ways_below(rule: &Rule, base: NodeId, old: NodeId, steps: u32, depth: u32) -> Vec<Equalities> {
    let mut all = ways(rule, base, old, depth);
    match &rule[old].kind {
        _ if steps == 0 => {}
        NodeKind::Input => all.push(Vec::new()),
        NodeKind::Inst(gep) if gep.op == Op::Gep => {
            all.extend(ways_below(rule, base, gep.operands[0], steps - 1, depth));
        }
        _ => {}
    }
    all
}

/// Whether the equalities can hold with no value being computed from itself.
fn is_acyclic(rule: &Rule, equalities: &Equalities) -> bool {
    let mut classes: Vec<usize> = (0..rule.nodes.len()).collect();
    for (a, b) in equalities {
        let (kept, merged) = (classes[a.0], classes[b.0]);
        classes.iter_mut().filter(|class| **class == merged).for_each(|class| *class = kept);
    }
    let operands = |at: usize| rule.nodes[at].kind.operands().iter().map(move |id| (at, id.0));
    let uses = (0..rule.nodes.len()).flat_map(operands);
    let mut uses: Vec<_> = uses.map(|(user, used)| (classes[user], classes[used])).collect();
    while let Some(at) = uses.iter().position(|&(_, used)| uses.iter().all(|it| it.0 != used)) {
        uses.swap_remove(at);
    }
    uses.is_empty()
}
