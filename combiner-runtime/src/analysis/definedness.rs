//! Whether a value may be undef or poison, and whether its lanes agree.

use ops::{Kind, Lane, Op};
use transfer::poison::{self, Partial};

use super::Query;
use crate::Host;
use crate::inspect::Inspect;

/// How many values one question looks at.
const FUEL: u32 = 24;
/// How many definitions poison is followed through, however deep its source was found.
const SPREAD_DEPTH: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flaw {
    Undef,
    Poison,
}

impl<H: Host> Query<'_, H> {
    pub fn is_not_undef(&mut self, value: H::Value) -> bool {
        self.lacks(Flaw::Undef, value, &mut { FUEL })
    }

    pub fn is_not_poison(&mut self, value: H::Value) -> bool {
        self.lacks(Flaw::Poison, value, &mut { FUEL })
    }

    pub fn is_well_defined(&mut self, value: H::Value) -> bool {
        self.is_not_poison(value) && self.is_not_undef(value)
    }

    fn lacks(&mut self, flaw: Flaw, value: H::Value, fuel: &mut u32) -> bool {
        let op = self.host.op(value);
        if op == Op::Const {
            let flawed = if flaw == Flaw::Undef { Lane::Undef } else { Lane::Poison };
            return self.host.word(value).is_some()
                || self.host.lanes(value).all(|lane| lane != flawed);
        }
        self.note(value);
        if matches!(op, Op::Freeze | Op::Alloca) || self.host.declared(value).no_undef {
            return true;
        }
        if op == Op::Opaque {
            return self.host.ty(value).kind() == Kind::Ptr && self.host.object(value).is_some();
        }
        let count = self.host.operand_count(value);
        if !(op.is_computed() || op == Op::Phi) || count > *fuel as usize {
            return false;
        }
        *fuel -= count as u32;
        (flaw == Flaw::Undef || !self.may_make_poison(value))
            && (0..count).all(|index| {
                let operand = self.host.operand(value, index);
                operand == value || self.lacks(flaw, operand, fuel)
            })
    }

    /// Whether `then` is poison in each lane where `given` is.
    pub(super) fn implies_poison(&mut self, given: H::Value, then: H::Value, depth: u32) -> bool {
        if self.spreads_to(given, then, SPREAD_DEPTH) || self.is_not_poison(given) {
            return true;
        }
        depth > 0
            && self.keeps_lanes(given)
            && !self.may_make_poison(given)
            && (0..self.host.operand_count(given))
                .all(|index| self.implies_poison(self.host.operand(given, index), then, depth - 1))
    }

    fn keeps_lanes(&self, value: H::Value) -> bool {
        match self.host.op(value) {
            Op::ExtractValue => {
                self.host.op(self.host.operand(value, 0)).checked_arithmetic().is_some()
            }
            op => poison::keeps_lanes(op, || {
                [self.host.operand(value, 0), value].map(|it| self.host.ty(it))
            }),
        }
    }

    /// Whether `to` is computed from `from` by operations that pass poison on.
    fn spreads_to(&self, from: H::Value, to: H::Value, depth: u32) -> bool {
        from == to
            || depth > 0 && self.keeps_lanes(to) && {
                let count = self.host.operand_count(to).min(poison::passing(self.host.op(to)));
                (0..count)
                    .any(|index| self.spreads_to(from, self.host.operand(to, index), depth - 1))
            }
    }

    /// Whether a computed instruction or a phi may be poison though no operand is.
    pub fn may_make_poison(&mut self, value: H::Value) -> bool {
        let operation = self.host.operation(value);
        !(operation.flags - poison::HARMLESS).is_empty() || self.is_partial(value)
    }

    /// Whether it may be so even without its flags.
    pub fn is_partial(&self, value: H::Value) -> bool {
        let may_reach = |index, limit: usize| {
            let operand = self.host.operand(value, index);
            self.host.op(operand) != Op::Const
                || self
                    .host
                    .lanes(operand)
                    .any(|lane| lane.bits().is_none_or(|bits| bits >= limit as u128))
        };
        match poison::partial(self.host.op(value), || self.host.ty(self.host.operand(value, 0))) {
            Partial::Never => false,
            Partial::From(index, limit) => may_reach(index, limit),
            Partial::Anywhere => true,
        }
    }

    /// Whether all lanes are the same, in being poison too, and none is undef.
    pub(super) fn is_splat(&mut self, value: H::Value, depth: u32) -> bool {
        let (op, ty) = (self.host.op(value), self.host.ty(value));
        if !ty.lanes().is_vector() {
            return self.is_not_undef(value);
        }
        match op {
            Op::Const => {
                self.host.lane_count(value) == 1 && self.host.lane(value, 0) != Lane::Undef
            }
            Op::ShuffleVector => {
                let [source, _, mask] = self.host.operands(value);
                let Some(lane) = self.host.splat(mask) else { return false };
                match self.host.op(source) {
                    Op::InsertElement
                        if self
                            .host
                            .splat(self.host.operand(source, 2))
                            .is_some_and(|at| at.bits() == lane.bits()) =>
                    {
                        lane.bits() < self.host.ty(source).lanes().count() as u128
                            && self.is_not_undef(self.host.operand(source, 1))
                    }
                    _ => self.is_not_undef(value),
                }
            }
            // The lanes of a float result choose their NaN's bits apart.
            _ if depth > 0 && (op <= Op::ICmp || matches!(op, Op::Trunc | Op::ZExt | Op::SExt)) => {
                (0..self.host.operand_count(value))
                    .all(|index| self.is_splat(self.host.operand(value, index), depth - 1))
            }
            _ => false,
        }
    }
}
