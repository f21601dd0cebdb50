//! The order of two values, from the guards that compare them and from how one is made of the other.

use ops::{Op, Pred};
use transfer::forms;

use super::Query;
use crate::Host;
use crate::inspect::Inspect;

impl<H: Host> Query<'_, H> {
    /// Whether `a pred b` just before `at`, whatever each reads from undef. `pred` is no "greater".
    #[inline(never)]
    pub(super) fn is_ordered(
        &mut self,
        a: H::Value,
        pred: Pred,
        b: H::Value,
        at: H::Value,
    ) -> bool {
        let is_strict = matches!(pred, Pred::ULT | Pred::SLT);
        if a == b {
            return !is_strict && self.is_not_undef(a);
        }
        if self.is_guarded(a, pred, b, at) {
            return true;
        }
        let is_weakly_so = match pred {
            Pred::ULT | Pred::ULE => self.is_at_most(a, b),
            Pred::SLT | Pred::SLE => {
                self.steps_away(a, b, false, at) || self.steps_away(b, a, true, at)
            }
            _ => false,
        };
        let is_remainder = self.host.op(a) == Op::URem && self.host.operand(a, 1) == b;
        is_remainder && matches!(pred, Pred::ULT | Pred::ULE) && self.is_not_undef(b)
            || is_weakly_so
                && (!is_strict
                    || self.differ(a, b, at, 0) && self.is_not_undef(a) && self.is_not_undef(b))
    }

    /// Whether `made` is `base` or lies beyond it in the signed order: above it if `up`, or else below.
    fn steps_away(&mut self, made: H::Value, base: H::Value, up: bool, at: H::Value) -> bool {
        let operation = self.host.operation(made);
        let op = operation.op;
        if !matches!(op, Op::Add | Op::Sub | Op::SMin | Op::SMax) {
            return false;
        }
        let by = match self.host.operands(made) {
            [x, by] if x == base => by,
            [by, x] if x == base && op != Op::Sub => by,
            _ => return false,
        };
        forms::steps(operation, up, || self.bounds_at(by, at)) && self.is_not_undef(base)
    }
}
