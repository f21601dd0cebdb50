//! Vectors whose lanes one undef decides together.
//!
//! A proof takes each lane of an input to be undef by itself, so a target may make its result of lanes
//! from two reads. `select undef, <0, 0>, <1, 1>` is no such input: two reads of it can give `<0, 1>`.

use ops::{Kind, Op, Type};
use smallvec::SmallVec;

use crate::inspect::Inspect;
use crate::plan::{MAX_WALK, Term};
use crate::{Cx, Host};

/// The most values that are looked at under one vector.
const MAX_SEEN: usize = 32;

fn has_lanes(ty: Type) -> bool {
    ty.lanes().is_vector() || ty.kind() == Kind::Pair
}

impl<H: Host> Cx<'_, H> {
    /// Whether `result` may read such a vector twice.
    #[inline(always)]
    pub(crate) fn rereads_tied_lanes(&mut self, result: Term<H::Value>) -> bool {
        let takes_lanes =
            |op: Op| op.crosses_lanes() || matches!(op, Op::BitCast | Op::ExtractValue);
        self.now.plan.steps.iter().any(|it| has_lanes(it.ty) || takes_lanes(it.operation.op))
            && self.finds_tied_lanes(result)
    }

    #[cold]
    fn finds_tied_lanes(&mut self, result: Term<H::Value>) -> bool {
        let mut pending = SmallVec::<[Term<H::Value>; 8]>::from_slice(&[result]);
        let mut read = SmallVec::<[H::Value; 8]>::new();
        for _ in 0..MAX_WALK {
            let value = match pending.pop() {
                None => return false,
                Some(Term::Old(value)) => value,
                Some(Term::New(step)) => {
                    pending.extend_from_slice(&self.now.plan.steps[step as usize].operands);
                    continue;
                }
            };
            // The proof knows how the lanes of a matched instruction come from its operands.
            if self.now.matched.contains(&value) && self.host.ty(value).kind() == Kind::Pair {
                pending.extend(self.matched_operands(value).map(Term::Old));
            } else if !read.contains(&value) {
                read.push(value);
                pending.extend(self.matched_operands(value).map(Term::Old));
            } else if self.has_tied_lanes(value) {
                return true;
            }
        }
        true
    }

    fn has_tied_lanes(&mut self, vector: H::Value) -> bool {
        let (mut seen, mut next) = (SmallVec::<[H::Value; 8]>::from_slice(&[vector]), 0);
        while let Some(&value) = seen.get(next) {
            next += 1;
            let (op, ty) = (self.op(value), self.host.ty(value));
            if !has_lanes(ty) || !(op.is_computed() || op == Op::Phi) || op == Op::Freeze {
                continue;
            }
            for index in 0..self.host.operand_count(value) {
                let operand = self.host.operand(value, index);
                if seen.len() > MAX_SEEN {
                    return !self.query().is_not_undef(vector);
                }
                if self.spreads(value, index) && !self.query().is_not_undef(operand) {
                    return true;
                }
                if !seen.contains(&operand) {
                    seen.push(operand);
                }
            }
        }
        false
    }

    /// Whether one lane of an operand has a say in several lanes of an instruction.
    fn spreads(&self, value: H::Value, index: usize) -> bool {
        let (ty, from) = (self.host.ty(value), self.host.ty(self.host.operand(value, index)));
        match self.op(value) {
            Op::InsertElement => index == 2,
            Op::InsertValue | Op::ExtractValue => false,
            Op::ShuffleVector => {
                let mask = self.host.operand(value, 2);
                let mut picks: SmallVec<[u128; 16]> =
                    self.host.lanes(mask).filter_map(ops::Lane::bits).collect();
                let is_splat = self.host.lane_count(mask) == 1;
                picks.sort_unstable();
                index < 2 && (is_splat || picks.windows(2).any(|pair| pair[0] == pair[1]))
            }
            Op::BitCast | Op::BitCastBig => !ty.width().is_multiple_of(from.width()),
            _ => (from.lanes(), from.kind() == Kind::Pair) != (ty.lanes(), ty.kind() == Kind::Pair),
        }
    }
}
