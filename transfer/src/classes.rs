//! The classes that a float may be in.

use ops::{Const, Fact, Flags, Op, Operation};

use crate::bounds::Bounds;
use crate::word::{Bits, Integer};

/// A set of classes. The low four bits are those with a clear sign, and the high four mirror them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classes(pub u8);

const ZERO: u8 = 0x11;
const FINITE: u8 = 0x22;
const INFINITE: u8 = 0x44;
const NAN: u8 = 0x88;
const PLUS: u8 = 0x0f;
const MINUS: u8 = 0xf0;

#[inline]
fn when(condition: bool, classes: u8) -> u8 {
    if condition { classes } else { 0 }
}

#[inline]
fn negated(classes: u8) -> u8 {
    classes.rotate_left(4)
}

impl Classes {
    /// Any float.
    pub const ALL: Classes = Classes(0xff);
    /// Any float but a NaN.
    pub const NUMBERS: Classes = Classes(!NAN);

    /// The class of one float.
    pub fn of(value: Const) -> Classes {
        let is = |fact: Fact| !fact.holds(&[value]);
        let class = match () {
            () if is(Fact::NeverNan) => NAN,
            () if is(Fact::NeverInfinite) => INFINITE,
            () if is(Fact::NeverZero) => ZERO,
            () => FINITE,
        };
        Classes(class & if is(Fact::SignClear) { MINUS } else { PLUS })
    }

    /// Of a float that is in none of the classes of `mask`, as `is_fpclass` numbers them.
    pub fn outside(mask: u32) -> Classes {
        let parts = [
            (0x003, NAN),
            (0x004, INFINITE & MINUS),
            (0x018, FINITE & MINUS),
            (0x020, ZERO & MINUS),
            (0x040, ZERO & PLUS),
            (0x180, FINITE & PLUS),
            (0x200, INFINITE & PLUS),
        ];
        Classes(parts.iter().fold(0, |all, &(bits, part)| all | when(bits & !mask != 0, part)))
    }

    /// Of an integer within `bounds`, converted to a float of `width` bits.
    pub fn of_conversion<W: Bits<Wide = W>>(
        bounds: &Bounds<W>,
        signed: bool,
        width: u32,
    ) -> Classes {
        let zero = W::Signed::ZERO;
        let (below, above) = match signed {
            true => (W::magnitude(bounds.slo.min(zero)), W::of(bounds.shi.max(zero))),
            false => (W::ZERO, bounds.uhi),
        };
        let finite = W::wrapped(match width {
            16 => 65504,
            32 => 1 << 127,
            _ => u128::MAX,
        });
        let reach = |most: W| when(most.is_set(), FINITE) | when(most > finite, INFINITE);
        let zeros = when(bounds.ulo == W::ZERO, ZERO & PLUS);
        Classes(reach(above) & PLUS | reach(below) & MINUS | zeros)
    }

    /// Of a product, if its factors are one float.
    #[inline]
    pub fn squared(self) -> Classes {
        Classes(self.0 & (PLUS | NAN))
    }

    /// Whether `fact` holds of every float in these classes.
    #[inline]
    pub fn show(self, fact: Fact) -> bool {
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
    #[inline]
    pub fn flagged(self, flags: Flags) -> Classes {
        let poison =
            when(flags.contains(Flags::NNAN), NAN) | when(flags.contains(Flags::NINF), INFINITE);
        Classes(self.0 & !poison | when(flags.contains(Flags::NSZ) && self.0 & ZERO != 0, ZERO))
    }

    /// The result, of `width` bits, of an operation on one float or two.
    pub fn after(
        Operation { op, flags, .. }: Operation,
        width: u32,
        a: Classes,
        b: Classes,
    ) -> Classes {
        let (a, b) = (a.flagged(flags).0, b.flagged(flags).0);
        let has = |classes: u8, some: u8| classes & some != 0;
        let quieted = |classes: u8| classes | when(has(classes, NAN), NAN);
        let like = |a: u8, b: u8| {
            has(a & !NAN, PLUS) && has(b & !NAN, PLUS)
                || has(a & !NAN, MINUS) && has(b & !NAN, MINUS)
        };
        let product = (when(like(a, b), PLUS) | when(like(a, negated(b)), MINUS)) & !NAN;
        let nan = |invalid: bool| when(invalid || has(a | b, NAN), NAN);
        // The circuits for wider products and quotients are too large to prove anything of.
        let product = product | when(width > 64, NAN);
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
            // No more than its sign can be proved: the circuit for a remainder is too large.
            Op::FRem => when(has(a, PLUS), PLUS) | when(has(a, MINUS), MINUS) | NAN,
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
