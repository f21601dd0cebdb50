//! How a float's bits are laid out, and the operations that only rearrange or classify them.
//!
//! A term knows a float's format by its width. So that a `bfloat` is not taken for a `half`, it is
//! computed on with a zero bit appended.

use ops::{Type, mask};

use super::{address, leading_zeros};
use crate::term::{PADDED_BFLOAT, Term, float_type};

/// The bits of a lane as arithmetic takes them.
pub fn number(ty: Type, bits: Term<'_>) -> Term<'_> {
    match ty.scalar() {
        Type::BFLOAT => bits.concat(bits.terms.bool(false)),
        _ => address(ty, bits),
    }
}

/// The lane that holds a result of arithmetic.
pub(super) fn stored(ty: Type, bits: Term<'_>) -> Term<'_> {
    if ty.scalar() == Type::BFLOAT { bits.extract(1, 16) } else { bits }
}

/// The width of [`number`], for an integer or a float.
pub(super) fn working_width(ty: Type) -> u32 {
    if ty.scalar() == Type::BFLOAT { PADDED_BFLOAT } else { ty.width() }
}

pub(super) fn fraction_bits(width: u32) -> u32 {
    float_type(width).fraction_bits() + u32::from(width == PADDED_BFLOAT)
}

/// Whether a float is in one of the classes of `is.fpclass` that `set` has.
pub fn classes<'t>(float: Term<'t>, set: Term<'t>) -> Term<'t> {
    let fraction = fraction_bits(float.width());
    let has = |positive: u32| float.sign().ite(set.bit(11 - positive), set.bit(positive));
    let finite =
        float.magnitude().below(1 << fraction).ite(float.is_zero().ite(has(6), has(7)), has(8));
    let nan = float.bit(fraction - 1).ite(set.bit(1), set.bit(0));
    float.is_nan().ite(nan, float.is_infinite().ite(has(9), finite))
}

/// `ldexp` of a float that is no NaN.
pub(super) fn scaled_by_power<'t>(float: Term<'t>, power: Term<'t>) -> Term<'t> {
    let ty = float_type(float.width());
    let (bits, width, fraction) = (stored(ty, float), ty.width(), ty.fraction_bits());
    let (small, one) = (|number: u32| bits.like(number.into()), bits.like(1));
    let field = bits.extract(fraction, width - 1 - fraction);
    let significand = (!field.is(0)).concat(bits.extract(0, fraction));
    let gap = leading_zeros(significand).resize(width);
    let significand = significand.resize(width) << gap;
    // Wide enough that no exponent wraps.
    let exponent =
        field.is(0).ite(field.like(1), field).resize(34) - gap.resize(34) + power.resize_signed(34);
    let normal =
        exponent.resize(width) << small(fraction) | significand & bits.like(mask(fraction));
    let (lack, most) = (exponent.like(1) - exponent, fraction + 2);
    let shift = lack.below(most.into()).ite(lack.resize(width), small(most));
    let kept = significand.lshr(shift);
    let (lost, half) = (significand - (kept << shift), one << (shift - one));
    let subnormal = kept + (half.ult(lost) | lost.equals(half) & kept.bit(0)).resize(width);
    let top = mask(field.width());
    let finite = exponent.slt(exponent.like(1)).ite(subnormal, normal);
    let magnitude = exponent.slt(exponent.like(top)).ite(finite, bits.like(top << fraction));
    let scaled = number(ty, bits.sign().concat(magnitude.magnitude()));
    (float.is_zero() | float.is_infinite()).ite(float, scaled)
}
