//! The classes that a float may be in.

use ops::{Const, Fact, Flags, Kind, Lane, Op, Operation};

use super::Query;
use crate::Host;
use crate::inspect::Inspect;

/// How many definitions deep a question goes.
const DEPTH: u32 = 4;

/// A set of classes. The low four bits are those with a clear sign, and the high four mirror them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Classes(pub(super) u8);

const ZERO: u8 = 0x11;
const FINITE: u8 = 0x22;
const INFINITE: u8 = 0x44;
const NAN: u8 = 0x88;
const PLUS: u8 = 0x0f;
const MINUS: u8 = 0xf0;

fn when(condition: bool, classes: u8) -> u8 {
    if condition { classes } else { 0 }
}

fn negated(classes: u8) -> u8 {
    classes.rotate_left(4)
}

impl Classes {
    const ALL: Classes = Classes(0xff);

    pub(super) fn of(value: Const) -> Classes {
        let is = |fact: Fact| !fact.holds(&[value]);
        let class = match () {
            () if is(Fact::NeverNan) => NAN,
            () if is(Fact::NeverInfinite) => INFINITE,
            () if is(Fact::NeverZero) => ZERO,
            () => FINITE,
        };
        Classes(class & if is(Fact::SignClear) { MINUS } else { PLUS })
    }

    pub(super) fn has_clear_sign(self) -> bool {
        self.0 & MINUS == 0
    }

    pub(super) fn show(self, fact: Fact) -> bool {
        let excluded = match fact {
            Fact::NeverNan => NAN,
            Fact::NeverInfinite => INFINITE,
            Fact::NeverNegativeZero => ZERO & MINUS,
            Fact::NeverZero => ZERO,
            Fact::SignClear => MINUS,
            Fact::NeverBelowZero => (FINITE | INFINITE) & MINUS,
            _ => return false,
        };
        self.0 & excluded == 0
    }

    /// As an instruction with these flags reads or gives them.
    fn flagged(self, flags: Flags) -> Classes {
        let poison =
            when(flags.contains(Flags::NNAN), NAN) | when(flags.contains(Flags::NINF), INFINITE);
        Classes(self.0 & !poison | when(flags.contains(Flags::NSZ) && self.0 & ZERO != 0, ZERO))
    }

    /// The result of an operation on one float or two.
    pub(super) fn after(Operation { op, flags, .. }: Operation, a: Classes, b: Classes) -> Classes {
        let (a, b) = (a.flagged(flags).0, b.flagged(flags).0);
        let has = |classes: u8, some: u8| classes & some != 0;
        let quieted = |classes: u8| classes | when(has(classes, NAN), NAN);
        let like = |a: u8, b: u8| {
            has(a & !NAN, PLUS) && has(b & !NAN, PLUS)
                || has(a & !NAN, MINUS) && has(b & !NAN, MINUS)
        };
        let product = (when(like(a, b), PLUS) | when(like(a, negated(b)), MINUS)) & !NAN;
        let nan = |invalid: bool| when(invalid || has(a | b, NAN), NAN);
        let result = match op {
            Op::FNeg => negated(a),
            Op::FAbs => (a | negated(a)) & PLUS,
            Op::CopySign => {
                (a | negated(a)) & (when(has(b, PLUS), PLUS) | when(has(b, MINUS), MINUS))
            }
            Op::FpExt => quieted(a),
            Op::FpTrunc => quieted(a) | (a & FINITE) >> 1 | (a & FINITE) << 1,
            Op::Floor | Op::Ceil | Op::FTrunc | Op::Round | Op::RoundEven => {
                quieted(a) | (a & FINITE) >> 1
            }
            Op::FAdd | Op::FSub => {
                let b = if op == Op::FSub { negated(b) } else { b };
                let opposed = a & negated(b);
                (a | b) & (FINITE | INFINITE)
                    | (a & b & FINITE) << 1
                    | a & b & ZERO
                    | when(has(opposed, ZERO | FINITE), ZERO & PLUS)
                    | nan(has(opposed, INFINITE))
            }
            Op::FMul => {
                product | nan(has(a, ZERO) && has(b, INFINITE) || has(a, INFINITE) && has(b, ZERO))
            }
            Op::FDiv => {
                product | nan([ZERO, INFINITE].iter().any(|&class| has(a, class) && has(b, class)))
            }
            Op::FRem => {
                a & (ZERO | FINITE) | (a & FINITE) >> 1 | nan(has(a, INFINITE) || has(b, ZERO))
            }
            Op::MinNum | Op::Minimum => quieted(a | b),
            Op::MaxNum | Op::Maximum => {
                let is_plus = |classes: u8| !has(classes, MINUS | NAN);
                // On some back ends, `maxnum` of two zeros is either.
                let may_tie = op == Op::MaxNum && has(a, ZERO) && has(b, ZERO);
                let beaten = MINUS & !NAN & !when(may_tie, ZERO);
                quieted(a | b) & !when(is_plus(a) || is_plus(b), beaten)
            }
            _ => !0,
        };
        Classes(result).flagged(flags)
    }
}

impl<H: Host> Query<'_, H> {
    pub(super) fn classes(&mut self, value: H::Value) -> Classes {
        self.classes_within(value, DEPTH)
    }

    fn classes_within(&mut self, value: H::Value, depth: u32) -> Classes {
        let (operation, ty) = (self.host.operation(value), self.host.ty(value));
        if ty.kind() != Kind::Float {
            return Classes::ALL;
        }
        if operation.op == Op::Const {
            return Classes(self.host.lanes(value).fold(0, |all, lane| match lane {
                Lane::Bits(bits) => all | Classes::of(Const::new(ty, bits)).0,
                Lane::Poison => all,
                Lane::Undef => !0,
            }));
        }
        self.note(value);
        let Some(depth) = depth.checked_sub(1) else {
            return Classes::ALL.flagged(operation.flags);
        };
        let mut any_of = |indices: std::ops::Range<usize>, depth| {
            let each =
                indices.map(|index| self.classes_within(self.host.operand(value, index), depth).0);
            Classes(each.fold(0, |all, next| all | next))
        };
        let classes = match operation.op {
            Op::Select => any_of(1..3, depth),
            Op::ExtractElement | Op::Reverse => any_of(0..1, depth),
            Op::InsertElement | Op::ShuffleVector => any_of(0..2, depth),
            Op::Phi => match self.host.operand_count(value) {
                count @ ..=4 => Classes((0..count).fold(0, |all, index| {
                    all | self.classes_within(self.host.operand(value, index), depth.min(1)).0
                })),
                _ => Classes::ALL,
            },
            Op::UiToFp | Op::SiToFp => self.of_conversion(value, operation.op == Op::SiToFp),
            Op::FpTrunc
            | Op::FpExt
            | Op::FNeg
            | Op::FAbs
            | Op::Floor
            | Op::Ceil
            | Op::FTrunc
            | Op::Round
            | Op::RoundEven => {
                let operand = any_of(0..1, depth);
                Classes::after(operation, operand, operand)
            }
            op if (Op::FAdd..=Op::Maximum).contains(&op) => {
                let result = Classes::after(operation, any_of(0..1, depth), any_of(1..2, depth));
                let [a, b] = self.host.operands(value);
                let is_square = op == Op::FMul && a == b && self.is_not_undef(a);
                Classes(result.0 & !when(is_square, MINUS & !NAN))
            }
            _ => Classes::ALL,
        };
        classes.flagged(operation.flags)
    }

    fn of_conversion(&mut self, cast: H::Value, signed: bool) -> Classes {
        let source = self.host.operand(cast, 0);
        if !self.host.is_numeric(source) {
            return Classes(!NAN);
        }
        let bounds = self.bounds_at(source, cast);
        let (below, above) = match signed {
            true => (bounds.slo.min(0).unsigned_abs(), bounds.shi.max(0).unsigned_abs()),
            false => (0, bounds.uhi),
        };
        let finite = match self.host.ty(cast).width() {
            16 => 65504,
            32 => 1 << 127,
            _ => u128::MAX,
        };
        let reach = |most: u128| when(most != 0, FINITE) | when(most > finite, INFINITE);
        Classes(reach(above) & PLUS | reach(below) & MINUS | when(bounds.ulo == 0, ZERO & PLUS))
    }
}
