//! Answers the facts that a precondition asks for.

use ops::{Const, Fact, Flags, Lane, Op, Pred};

use super::bounds::Bounds;
use super::{Operand, Query, transfer};
use crate::Host;
use crate::inspect::Inspect;

/// How many definitions deep the form of a value is looked at.
const DEPTH: u32 = 3;

impl<H: Host> Query<'_, H> {
    pub(super) fn fact(
        &mut self,
        fact: Fact,
        operands: &[Operand<H::Value>],
        at: H::Value,
    ) -> bool {
        let constant = |operand: &Operand<H::Value>| match *operand {
            Operand::Const(constant) => Some(constant),
            Operand::Value(value) => self.host.splat(value),
        };
        if fact != Fact::Blend
            && let Some(first) = operands.first().and_then(constant)
            && let Some(last) = operands.last().and_then(constant)
        {
            return fact.holds(&[first, last]);
        }
        match *operands {
            [Operand::Value(value)] => self.of_one(fact, value, at),
            [Operand::Const(_), _] if fact == Fact::ImpliesPoison => true,
            [Operand::Value(a), b] if fact == Fact::ImpliesPoison => match b {
                Operand::Value(b) => self.implies_poison(a, b, DEPTH),
                Operand::Const(_) => self.is_not_poison(a),
            },
            [a, b] => self.of_two(fact, a, b, at).unwrap_or(false),
            _ => false,
        }
    }

    /// Whether `fact` follows from the forms of the two, provided that both read the same from each
    /// undef. Each read of one then has a read of the other that it holds with.
    pub fn holds_of_like_reads(
        &mut self,
        fact: Fact,
        a: H::Value,
        b: H::Value,
        at: H::Value,
    ) -> bool {
        match fact {
            Fact::NotEqual => self.host.is_numeric(a) && self.differ(a, b, at, DEPTH),
            Fact::Implies(given, then) => self.implied(a, given, b) == Some(then),
            _ => false,
        }
    }

    fn of_one(&mut self, fact: Fact, value: H::Value, at: H::Value) -> bool {
        match fact {
            Fact::NotPoison => self.is_not_poison(value),
            Fact::NotUndef => self.is_not_undef(value),
            Fact::Splat => self.is_splat(value, DEPTH),
            Fact::Blend => self.is_blend(value),
            _ if !self.host.is_numeric(value) => self.classes(value).show(fact),
            _ if self.host.op(value) == Op::Const => {
                self.host.lanes(value).all(|lane| match lane {
                    Lane::Bits(bits) => fact.holds(&[Const::new(self.host.ty(value), bits)]),
                    _ => lane == Lane::Poison,
                })
            }
            Fact::PowerOfTwo => self.bounds_at(value, at).is_power_of_two(),
            Fact::PowerOfTwoOrZero => self.bounds_at(value, at).sparse,
            Fact::NonZero => self.is_non_zero(value, at),
            Fact::LowMaskOrZero => self.is_low_mask(value, DEPTH),
            Fact::LowMask => self.is_low_mask(value, DEPTH) && self.is_non_zero(value, at),
            Fact::ShiftedMask => {
                (self.is_low_mask(value, DEPTH) || self.bounds_at(value, at).sparse)
                    && self.is_non_zero(value, at)
            }
            _ => false,
        }
    }

    fn is_non_zero(&mut self, value: H::Value, at: H::Value) -> bool {
        if self.bounds_at(value, at).ulo != 0 {
            return true;
        }
        matches!(self.host.op(value), Op::Sub | Op::Xor) && {
            let [a, b] = self.host.operands(value);
            self.is_guarded(a, Pred::NE, b, at)
                || self.differ(a, b, at, DEPTH) && self.is_not_undef(value)
        }
    }

    /// Whether the set bits, if any, are the low ones.
    fn is_low_mask(&mut self, value: H::Value, depth: u32) -> bool {
        if let Some(constant) = self.host.splat(value) {
            return !constant.is_true() || Fact::LowMask.holds(&[constant]);
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        let op = self.host.op(value);
        let mut all = |indices: std::ops::Range<usize>| {
            indices
                .into_iter()
                .all(|index| self.is_low_mask(self.host.operand(value, index), depth))
        };
        match op {
            Op::LShr | Op::AShr | Op::ZExt | Op::SExt | Op::Trunc => all(0..1),
            Op::And | Op::Or | Op::UMin | Op::UMax | Op::SMin | Op::SMax => all(0..2),
            Op::Select => all(1..3),
            Op::Add => self
                .host
                .with_constant(value, Op::Add)
                .is_some_and(|(power, addend)| addend.signed() == -1 && self.bounds(power).sparse),
            Op::Xor => self.host.inverted(value).is_some_and(|high| {
                self.host.op(high) == Op::Shl && self.host.is_all_ones(self.host.operand(high, 0))
            }),
            _ => false,
        }
    }

    /// That the operands are as long as the mask is for the rule's types to say.
    fn is_blend(&self, mask: H::Value) -> bool {
        let count = self.host.ty(mask).lanes().count();
        self.host.op(mask) == Op::Const
            && !self.host.ty(mask).lanes().is_scalable()
            && (0..count).all(|lane| {
                let picked = self.host.lane_of(mask, lane).bits();
                picked == Some(lane as u128) || picked == Some((lane + count) as u128)
            })
    }

    fn of_operand_at(&mut self, operand: Operand<H::Value>, at: H::Value) -> Option<Bounds> {
        match operand {
            Operand::Const(constant) => Some(Bounds::exactly(constant.width(), constant.bits())),
            Operand::Value(value) => self.host.is_numeric(value).then(|| self.bounds_at(value, at)),
        }
    }

    fn of_two(
        &mut self,
        fact: Fact,
        a: Operand<H::Value>,
        b: Operand<H::Value>,
        at: H::Value,
    ) -> Option<bool> {
        let (x, y) = (self.of_operand_at(a, at)?, self.of_operand_at(b, at)?);
        let by_bounds = match fact {
            Fact::NoWrap(op, flags) => transfer::no_wrap(op, flags, &x, &y),
            Fact::NoCommonBits => x.possible() & y.possible() == 0,
            Fact::NotEqual => x.compare(Pred::NE, &y) == Some(true),
            Fact::Implies(given, then) => {
                x.constant() == Some((!given).into()) || y.constant() == Some(then.into())
            }
            _ => false,
        };
        let (false, Operand::Value(a), Operand::Value(b)) = (by_bounds, a, b) else {
            return Some(by_bounds);
        };
        Some(match fact {
            Fact::NoWrap(Op::Sub, Flags::NUW) => {
                self.is_at_most(b, a) || self.is_guarded(a, Pred::UGE, b, at)
            }
            Fact::NoCommonBits => self.are_masked_apart(a, b),
            Fact::NotEqual if self.is_guarded(a, Pred::NE, b, at) => true,
            Fact::NotEqual | Fact::Implies(..) => {
                self.holds_of_like_reads(fact, a, b, at)
                    && self.is_not_undef(a)
                    && self.is_not_undef(b)
            }
            _ => false,
        })
    }
}
