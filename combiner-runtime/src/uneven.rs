//! Vector constants whose lanes differ. A lane-wise rule is tried on each lane by itself, and the
//! plans are merged if they differ only in their constants. Each lane then has a proof of its own.

use ops::{Kind, Lane, Op};
use transfer::poison::{keeps_lanes, passing};

use crate::inspect::Inspect;
use crate::log::Premise;
use crate::plan::{Draft, Term};
use crate::require::require;
use crate::{Cx, Host};

/// How many operations a poison lane is followed through, and in how long a vector.
const DEPTH: u32 = 4;
const MAX_LANES: usize = 64;

impl<H: Host> Cx<'_, H> {
    /// The bits that a rule sees in such a constant, and whether they are that lane's own. The
    /// first lane that is a number stands in for one that is poison or undef.
    #[cold]
    #[inline(never)]
    pub(crate) fn lane_to_match(&self, constant: H::Value) -> Option<(u128, bool)> {
        let (root, count, mut lane) = (self.root(), self.host.lane_count(constant), self.now.lane);
        require(self.ty(constant).kind() != Kind::Pair && lane < count)?;
        if self.is_free_lane(root, lane, count) {
            lane = (0..count).find(|&other| !self.is_free_lane(root, other, count)).unwrap_or(lane);
        }
        let own = self.host.lane(constant, lane).bits();
        Some((own.or_else(|| self.host.lanes(constant).find_map(Lane::bits))?, own.is_some()))
    }

    /// Whether the root is poison in one of `count` lanes. Any plan that cannot trap is right
    /// there, so the lane takes all the constants of another.
    fn is_free_lane(&self, root: H::Value, lane: usize, count: usize) -> bool {
        count <= MAX_LANES
            && self.lanes(root).count() == count
            && self.is_poison_in(root, lane, DEPTH, &mut |_| {})
    }

    /// `passed` is told of each instruction that the poison comes through.
    fn is_poison_in(
        &self,
        value: H::Value,
        lane: usize,
        depth: u32,
        passed: &mut dyn FnMut(H::Value),
    ) -> bool {
        let (op, ty) = (self.op(value), self.ty(value));
        let operand = |at| self.host.operand(value, at);
        let is_too_far = |amount: Lane| amount.bits().is_none_or(|by| by >= ty.width().into());
        let is_poison = match op {
            _ if ty.kind() >= Kind::Pair => false,
            Op::Const => return self.host.lane_of(value, lane) == Lane::Poison,
            Op::ShuffleVector => self.lane(operand(2), lane) == Some(Lane::Poison),
            Op::Shl | Op::LShr | Op::AShr
                if self.lane(operand(1), lane).is_some_and(is_too_far) =>
            {
                true
            }
            _ if depth == 0 || op >= Op::Perm => false,
            _ => {
                let mut spreading = 0..self.host.operand_count(value).min(passing(op));
                keeps_lanes(op, || [self.ty(operand(0)), ty])
                    && spreading.any(|at| self.is_poison_in(operand(at), lane, depth - 1, passed))
            }
        };
        if is_poison {
            passed(value);
        }
        is_poison
    }

    /// Given the plan for lane 0, makes the plan for all lanes. `plans_lane` tries the rule on one lane.
    #[cold]
    pub(crate) fn plan_other_lanes(
        &mut self,
        plans_lane: &mut dyn FnMut(&mut Self, usize) -> bool,
    ) -> bool {
        let (count, mut steps) = (self.now.uneven, self.now.plan.steps.iter());
        let may_trap = steps.any(|step| step.operation.op.may_trap());
        if self.now.moves_lanes
            || may_trap && (0..count).any(|at| self.is_free_lane(self.root(), at, count))
        {
            return false;
        }
        let mut plans = vec![self.now.plan.clone()];
        let mut premises = std::mem::take(&mut self.now.premises);
        let mut matched = self.now.matched.clone();
        for lane in 1..self.now.uneven {
            if !plans_lane(self, lane) || self.now.moves_lanes {
                return false;
            }
            plans.push(self.now.plan.clone());
            premises.append(&mut self.now.premises);
            matched.clone().into_iter().for_each(|value| self.note(value));
            matched.clone_from(&self.now.matched);
        }
        if self.watch.logs {
            let (root, passed) = (self.root(), &mut |it| premises.push(Premise::PoisonLane(it)));
            for lane in (0..count).filter(|&lane| self.is_free_lane(root, lane, count)) {
                self.is_poison_in(root, lane, DEPTH, passed);
            }
        }
        (self.now.premises, self.now.uneven) = (premises, 0);
        self.merge_plans(&plans).is_some()
    }

    fn merge_plans(&mut self, plans: &[Draft<H::Value>]) -> Option<()> {
        let mut merged = plans[0].clone();
        for plan in plans {
            require(plan.edits == merged.edits && plan.steps.len() == merged.steps.len())?;
            let mut steps = plan.steps.iter().zip(&merged.steps);
            require(steps.all(|(a, b)| (a.operation, a.ty) == (b.operation, b.ty)))?;
        }
        for (index, step) in merged.steps.iter_mut().enumerate() {
            for (at, operand) in step.operands.iter_mut().enumerate() {
                *operand = self.merge_terms(plans, |plan| Some(plan.steps[index].operands[at]))?;
            }
        }
        let result = self.merge_terms(plans, |plan| plan.result)?;
        self.now.plan = merged;
        self.accept(result).map(drop)
    }

    /// The term that is, in each lane, what `pick` finds in that lane's plan.
    fn merge_terms(
        &mut self,
        plans: &[Draft<H::Value>],
        pick: impl Fn(&Draft<H::Value>) -> Option<Term<H::Value>>,
    ) -> Option<Term<H::Value>> {
        let first = pick(&plans[0])?;
        if plans.iter().all(|plan| pick(plan) == Some(first)) {
            return Some(first);
        }
        let Term::Old(value) = first else { return None };
        let ty = self.host.ty(value);
        require(ty.kind() != Kind::Pair && ty.lanes().count() == plans.len())?;
        let lane = |(index, plan)| match pick(plan)? {
            Term::Old(value) if self.host.ty(value) == ty => self.lane(value, index),
            _ => None,
        };
        let lanes: Vec<Lane> = plans.iter().enumerate().map(lane).collect::<Option<_>>()?;
        Some(self.vector(ty, &lanes))
    }
}
