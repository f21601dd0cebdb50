//! Vector constants whose lanes differ. A lane-wise rule is tried on each lane by itself, and the
//! plans are merged if they differ only in their constants. Each lane then has a proof of its own.

use ops::{Kind, Lane};

use crate::inspect::Inspect;
use crate::plan::{Draft, Term};
use crate::require::require;
use crate::{Cx, Host};

/// The bits that a rule sees in one lane of such a constant. The first lane that is a number
/// stands in for one that is poison or undef.
#[cold]
#[inline(never)]
pub(crate) fn lane_to_match<H: Host>(host: &H, constant: H::Value, lane: usize) -> Option<u128> {
    require(host.ty(constant).kind() != Kind::Pair && lane < host.lane_count(constant))?;
    host.lane(constant, lane).bits().or_else(|| host.lanes(constant).find_map(Lane::bits))
}

impl<H: Host> Cx<'_, H> {
    /// Given the plan for lane 0, makes the plan for all lanes. `plans_lane` tries the rule on one lane.
    #[cold]
    pub(crate) fn plan_other_lanes(
        &mut self,
        plans_lane: &mut dyn FnMut(&mut Self, usize) -> bool,
    ) -> bool {
        if self.now.moves_lanes {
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
