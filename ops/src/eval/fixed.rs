//! Fixed-point products.

use super::{Choice, Choices, UndefinedBehaviour};
use crate::{Const, Op, Type, mask};

/// `(a * b) >> scale`, through a product of 256 bits. `None` is poison, in a lane and in the result.
pub(super) fn product(
    op: Op,
    ty: Type,
    [a, b, scale]: [Option<u128>; 3],
    choices: &mut impl Choices,
) -> Result<Option<Const>, UndefinedBehaviour> {
    let signed = matches!(op, Op::SMulFix | Op::SMulFixSat);
    let Some(scale) = scale.filter(|&scale| scale <= (ty.width() - u32::from(signed)).into())
    else {
        return Ok(None);
    };
    let (scale, least, is_poison) = (scale as u32, Const::sign_bit(ty), a.is_none() || b.is_none());
    let extend = |value: Const| if signed { value.signed() as u128 } else { value.bits() };
    let fill = |bits: u128| if signed { (bits as i128 >> 127) as u128 } else { 0 };
    // Poison may become any value, and this one overflows if any does.
    let worst = if signed { least } else { Const::int(ty, -1) };
    let [x, y] = [a, b].map(|lane| extend(lane.map_or(worst, |bits| Const::new(ty, bits))));

    let (low, high) = x.carrying_mul(y, 0);
    let high = high.wrapping_sub(fill(x) & y).wrapping_sub(fill(y) & x);
    let is_inexact = low & mask(scale) != 0;
    let shift = |high: u128, low: u128| low.unbounded_shr(scale) | high.unbounded_shl(128 - scale);
    let (high, low) = (shift(fill(high), high), shift(high, low));
    let candidates = [low, low.wrapping_add(1)].map(|bits| bits & mask(ty.width()));
    let goes_up = is_inexact && choices.pick(Choice::Rounding, &candidates) == 1;
    let (low, carry) = low.overflowing_add(goes_up.into());
    let high = high.wrapping_add(carry.into());

    let wrapped = Const::new(ty, low);
    let result = match op {
        _ if extend(wrapped) == low && high == fill(low) => wrapped,
        Op::UMulFixSat => worst,
        Op::SMulFixSat if fill(high) != 0 => least,
        Op::SMulFixSat => !least,
        _ => return Err(UndefinedBehaviour),
    };
    Ok((!is_poison).then_some(result))
}
