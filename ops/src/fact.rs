//! What a precondition may ask about values that are not constants.
//!
//! An answer describes only lanes that are not poison, and every value that an undef may take. A
//! fact that is not known says nothing.

use crate::{Const, Flags, Op, Pred, mask};

/// A property of one value or two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    /// Exactly one bit is set.
    PowerOfTwo,
    /// At most one bit is set.
    PowerOfTwoOrZero,
    /// The integer is not zero, or the pointer is not null.
    NonZero,
    /// The set bits are the low ones, and there is at least one.
    LowMask,
    /// The set bits, if any, are the low ones.
    LowMaskOrZero,
    /// The set bits are adjacent, and there is at least one.
    ShiftedMask,
    /// `add`, `sub`, `mul` or `shl` of the two is not poison, even with `nuw` or `nsw` as given.
    NoWrap(Op, Flags),
    /// The two have no set bit in common.
    NoCommonBits,
    /// The two differ.
    NotEqual,
    /// The two integers compare so: by `eq`, `ult`, `ule`, `slt` or `sle`.
    Compare(Pred),
    /// Where the first `i1` is `.0`, the second is `.1`.
    Implies(bool, bool),
    /// The float is not NaN.
    NeverNan,
    /// The float is not infinite.
    NeverInfinite,
    /// The float is not `-0.0`.
    NeverNegativeZero,
    /// The float is not `+0.0` or `-0.0`.
    NeverZero,
    /// The float's sign bit is clear.
    SignClear,
    /// The float is NaN, a zero, or above zero.
    NeverBelowZero,
    /// No lane is poison. Unlike the others, this speaks of poison too.
    NotPoison,
    /// In each lane where the first is poison, so is the second. Their element types may differ.
    ImpliesPoison,
    /// All reads of the value agree, though it may be poison.
    NotUndef,
    /// All lanes are the same, in being poison too, and none is undef.
    Splat,
    /// Each lane of the shuffle mask picks that same lane of one operand, none is poison, and the
    /// result is as long as the operands.
    Blend,
}

impl Fact {
    /// Every fact, beside its name in a rule.
    pub const ALL: [(&str, Fact); 36] = [
        ("isPowerOf2", Fact::PowerOfTwo),
        ("isPowerOf2OrZero", Fact::PowerOfTwoOrZero),
        ("isNonZero", Fact::NonZero),
        ("isMask", Fact::LowMask),
        ("isMaskOrZero", Fact::LowMaskOrZero),
        ("isShiftedMask", Fact::ShiftedMask),
        ("WillNotOverflowSignedAdd", Fact::NoWrap(Op::Add, Flags::NSW)),
        ("WillNotOverflowUnsignedAdd", Fact::NoWrap(Op::Add, Flags::NUW)),
        ("WillNotOverflowSignedSub", Fact::NoWrap(Op::Sub, Flags::NSW)),
        ("WillNotOverflowUnsignedSub", Fact::NoWrap(Op::Sub, Flags::NUW)),
        ("WillNotOverflowSignedMul", Fact::NoWrap(Op::Mul, Flags::NSW)),
        ("WillNotOverflowUnsignedMul", Fact::NoWrap(Op::Mul, Flags::NUW)),
        ("WillNotOverflowSignedShl", Fact::NoWrap(Op::Shl, Flags::NSW)),
        ("WillNotOverflowUnsignedShl", Fact::NoWrap(Op::Shl, Flags::NUW)),
        ("haveNoCommonBits", Fact::NoCommonBits),
        ("isNonEqual", Fact::NotEqual),
        ("isEqual", Fact::Compare(Pred::EQ)),
        ("isBelow", Fact::Compare(Pred::ULT)),
        ("isBelowOrEqual", Fact::Compare(Pred::ULE)),
        ("isLessThan", Fact::Compare(Pred::SLT)),
        ("isLessOrEqual", Fact::Compare(Pred::SLE)),
        ("trueImpliesTrue", Fact::Implies(true, true)),
        ("trueImpliesFalse", Fact::Implies(true, false)),
        ("falseImpliesTrue", Fact::Implies(false, true)),
        ("falseImpliesFalse", Fact::Implies(false, false)),
        ("isNeverNaN", Fact::NeverNan),
        ("isNeverInf", Fact::NeverInfinite),
        ("isNeverNegZero", Fact::NeverNegativeZero),
        ("isNeverZero", Fact::NeverZero),
        ("isSignClear", Fact::SignClear),
        ("isNeverBelowZero", Fact::NeverBelowZero),
        ("isNotPoison", Fact::NotPoison),
        ("impliesPoison", Fact::ImpliesPoison),
        ("isNotUndef", Fact::NotUndef),
        ("isSplat", Fact::Splat),
        ("isBlend", Fact::Blend),
    ];

    /// Its name in a rule.
    pub fn name(self) -> &'static str {
        Fact::ALL.iter().find(|(_, fact)| *fact == self).map_or("?", |(name, _)| name)
    }

    /// How many values it is about.
    pub fn arity(self) -> usize {
        match self {
            Fact::NoWrap(..) | Fact::NoCommonBits | Fact::NotEqual | Fact::Implies(..) => 2,
            Fact::ImpliesPoison | Fact::Compare(_) => 2,
            _ => 1,
        }
    }

    /// Whether it is true of these scalars, which must be as many as its arity.
    #[inline]
    pub fn holds(self, args: &[Const]) -> bool {
        match self {
            // Rules ask this far more often than the rest.
            Fact::PowerOfTwo => args[0].bits().is_power_of_two(),
            _ => self.holds_of(args[0], args[args.len() - 1]),
        }
    }

    fn holds_of(self, a: Const, b: Const) -> bool {
        let (bits, sign) = (a.bits(), Const::sign_bit(a.ty()).bits());
        let fraction = a.ty().fraction_bits();
        let (magnitude, infinity) = (bits & !sign, (sign - 1) & !mask(fraction));
        let is_low_mask = |bits: u128| bits & bits.wrapping_add(1) == 0;
        match self {
            Fact::PowerOfTwo => bits.is_power_of_two(),
            Fact::PowerOfTwoOrZero => bits.count_ones() <= 1,
            Fact::NonZero => bits != 0,
            Fact::LowMask => bits != 0 && is_low_mask(bits),
            Fact::LowMaskOrZero => is_low_mask(bits),
            Fact::ShiftedMask => bits != 0 && is_low_mask(bits | (bits - 1)),
            Fact::NoWrap(op, flags) => no_wrap(op, flags.contains(Flags::NSW), a, b),
            Fact::NoCommonBits => bits & b.bits() == 0,
            Fact::NotEqual => a.is(Pred::NE, b),
            Fact::Compare(pred) => a.is(pred, b),
            Fact::Implies(given, then) => a.is_true() != given || b.is_true() == then,
            Fact::NeverNan => magnitude <= infinity,
            Fact::NeverInfinite => magnitude != infinity,
            Fact::NeverNegativeZero => bits != sign,
            Fact::NeverZero => magnitude != 0,
            Fact::SignClear => bits & sign == 0,
            Fact::NeverBelowZero => bits <= sign || magnitude > infinity,
            Fact::NotPoison | Fact::ImpliesPoison | Fact::NotUndef | Fact::Splat => true,
            Fact::Blend => false,
        }
    }
}

#[inline]
pub(crate) fn no_wrap(op: Op, signed: bool, a: Const, b: Const) -> bool {
    macro_rules! exact {
        ($view:ident, $wrapped:expr) => {{
            let (x, y) = (a.$view(), b.$view());
            match op {
                Op::Add => x.checked_add(y) == Some((a + b).$view()),
                Op::Sub => x.checked_sub(y) == Some((a - b).$view()),
                Op::Mul => x.checked_mul(y) == Some((a * b).$view()),
                _ => b.bits() < a.width().into() && $wrapped().$view() >> y == x,
            }
        }};
    }
    let shifted = || Const::new(a.ty(), a.bits() << b.bits());
    if signed { exact!(signed, shifted) } else { exact!(bits, shifted) }
}

/// A constant, of a value's own integer type, that bounds the value. Any sound answer may come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Analysis {
    /// Bits that are zero.
    KnownZero,
    /// Bits that are one.
    KnownOne,
    /// A number of leading bits that all equal the sign bit: from 1 to the width, even for poison.
    SignBits,
    /// An unsigned lower bound.
    UnsignedLow,
    /// An unsigned upper bound.
    UnsignedHigh,
    /// A signed lower bound.
    SignedLow,
    /// A signed upper bound.
    SignedHigh,
}

impl Analysis {
    /// Every analysis, beside its name in a rule.
    pub const ALL: [(&str, Analysis); 7] = [
        ("computeKnownZeroBits", Analysis::KnownZero),
        ("computeKnownOneBits", Analysis::KnownOne),
        ("ComputeNumSignBits", Analysis::SignBits),
        ("ulo", Analysis::UnsignedLow),
        ("uhi", Analysis::UnsignedHigh),
        ("slo", Analysis::SignedLow),
        ("shi", Analysis::SignedHigh),
    ];

    /// Its name in a rule.
    pub fn name(self) -> &'static str {
        Analysis::ALL[self as usize].0
    }

    /// The best answer for a constant.
    pub fn of(self, value: Const) -> Const {
        match self {
            Analysis::KnownZero => !value,
            Analysis::SignBits => {
                let signed = value.signed();
                let leading = (signed ^ signed >> 127).leading_zeros() - (128 - value.width());
                Const::new(value.ty(), leading.into())
            }
            _ => value,
        }
    }

    /// Whether `answer` is sound for a value that may be `value`.
    pub fn allows(self, answer: Const, value: Const) -> bool {
        match self {
            Analysis::KnownZero | Analysis::KnownOne => answer & self.of(value) == answer,
            Analysis::SignBits => answer.is_true() && answer.is(Pred::ULE, self.of(value)),
            Analysis::UnsignedLow => answer.is(Pred::ULE, value),
            Analysis::UnsignedHigh => answer.is(Pred::UGE, value),
            Analysis::SignedLow => answer.is(Pred::SLE, value),
            Analysis::SignedHigh => answer.is(Pred::SGE, value),
        }
    }
}
