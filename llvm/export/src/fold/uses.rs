//! The one-use checks that the combiner derives, written out.
//!
//! A rule fires if it builds no more instructions than die, or if all die that can.

use ops::Op;
use rules_dsl::rule::{ExprKind, NodeId, NodeKind, Rule};

use super::address::takes_two_steps;
use super::scope::inst;

/// More ways than this are left out, which only makes a fold fire less.
const MAX_WAYS: usize = 8;

/// Which source instructions must have no use outside the match.
pub struct Uses {
    /// All of these.
    pub all: Vec<NodeId>,
    /// And all of one of these lists, if there are any.
    pub ways: Vec<Vec<NodeId>>,
}

impl Uses {
    /// `counts` says how many operands of the source each node is.
    pub fn of(rule: &Rule, counts: &[usize]) -> Uses {
        let mut all: Vec<NodeId> = rule
            .pre
            .iter()
            .filter_map(|clause| match clause.expr.kind {
                ExprKind::OneUse(id) if counts[id.0] == 1 && inst(rule, id).is_some() => Some(id),
                _ => None,
            })
            .collect();
        let mut ways = enough(rule);
        ways.iter_mut().for_each(|way| way.retain(|id| !all.contains(id)));
        let is_common = |id: &&NodeId| ways.iter().all(|way| way.contains(id));
        all.extend(ways.iter().take(1).flatten().filter(is_common));
        ways.iter_mut().for_each(|way| way.retain(|id| !all.contains(id)));
        if ways.iter().any(Vec::is_empty) {
            ways.clear();
        }
        ways.truncate(MAX_WAYS);
        Uses { all, ways }
    }

    /// Whether the checks pass if this instruction alone has another use.
    pub fn allow_a_use_of(&self, id: NodeId) -> bool {
        let has_a_way = self.ways.is_empty() || self.ways.iter().any(|way| !way.contains(&id));
        has_a_way && !self.all.contains(&id)
    }
}

/// Each least set of instructions whose death, with the root's, pays for the target.
fn enough(rule: &Rule) -> Vec<Vec<NodeId>> {
    let mut lives = vec![false; rule.nodes.len()];
    lives[rule.result.0] = true;
    for (at, node) in rule.nodes.iter().enumerate().rev() {
        node.kind.operands().iter().for_each(|operand| lives[operand.0] |= lives[at]);
    }
    let ids = rule.source().rev().skip(1).map(|(id, _)| id);
    let mortal: Vec<NodeId> = ids.filter(|&id| inst(rule, id).is_some() && !lives[id.0]).collect();
    let wanted = built(rule).saturating_sub(1).min(mortal.len());
    // Users come first, so each set is made once.
    let mut sets = vec![Vec::new()];
    for &id in &mortal {
        let users =
            || rule.source().filter(|it| it.0 != rule.root && it.1.kind.operands().contains(&id));
        let can_grow =
            |set: &&Vec<NodeId>| set.len() < wanted && users().all(|it| set.contains(&it.0));
        let grown: Vec<_> =
            sets.iter().filter(can_grow).map(|set| [&[id], &set[..]].concat()).collect();
        sets.extend(grown);
    }
    sets.retain(|set| set.len() == wanted);
    sets.sort();
    sets
}

/// How many instructions the target builds at most.
fn built(rule: &Rule) -> usize {
    let (mut is_constant, mut count) = (Vec::new(), 0);
    for (at, node) in rule.nodes.iter().enumerate() {
        is_constant.push(match &node.kind {
            NodeKind::Inst(inst) if at > rule.root.0 => {
                let folds = inst.operands.iter().all(|id| is_constant[id.0]);
                let is_idle = matches!(inst.op, Op::ZExtOrTrunc | Op::SExtOrTrunc | Op::BitCast)
                    && rule[inst.operands[0]].ty == node.ty;
                count +=
                    usize::from(!folds && !is_idle) << usize::from(takes_two_steps(rule, inst));
                folds
            }
            NodeKind::Inst(_) | NodeKind::Input => false,
            _ => true,
        });
    }
    count
}
