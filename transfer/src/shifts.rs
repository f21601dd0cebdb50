//! The bounds of shifts and funnel shifts.

use ops::{Flags, Op};

use crate::bounds::Bounds;
use crate::word::{Bits, Integer};

/// More amounts than this are not tried one by one.
pub const FEW: u32 = 8;

/// The known zeros and ones of a shift by `by`, which is below the width. Every bit is both if the
/// flags rule that amount out.
#[inline(always)]
pub fn shifted_bits<W: Bits>(op: Op, flags: Flags, a: &Bounds<W>, by: W) -> [W; 2] {
    let all = W::mask(a.width);
    let (mut zero, mut one) = match op {
        Op::Shl => (!(a.possible() << by), a.one << by),
        Op::LShr => (!(a.possible() >> by), a.one >> by),
        _ => (W::of(a.zero.extended(a.width) >> by), W::of(a.one.extended(a.width) >> by)),
    };
    let mut lost = W::ZERO;
    if flags.contains(Flags::EXACT) {
        lost = a.one & !(all << by);
    }
    if flags.contains(Flags::NUW) {
        lost = a.one & !(all >> by);
    }
    if flags.contains(Flags::NSW) {
        // The sign of the result is that of each bit which passes through its place.
        let (sign, passing) = (all ^ all >> W::ONE, !(all >> W::ONE >> by));
        let is_plus = || (a.zero & passing).is_set() || flags.contains(Flags::NUW) && by.is_set();
        let (plus, minus) = (sign.only_if(is_plus), sign.only_if(|| (a.one & passing).is_set()));
        (zero, one, lost) = (zero | plus, one | minus, lost | plus & minus);
    }
    let barred = all.only_if(|| lost.is_set());
    [(zero | barred) & all, (one | barred) & all]
}

#[inline(never)]
pub(crate) fn shift<W: Bits>(op: Op, flags: Flags, a: &Bounds<W>, amount: &Bounds<W>) -> Bounds<W> {
    let (width, any) = (a.width, Bounds::<W>::unknown(a.width));
    if amount.ulo >= W::from(width) {
        return any;
    }
    let (least, most) = (amount.ulo, amount.uhi.min(W::from(width - 1)));
    let [zero, one] = if most == least {
        shifted_bits(op, flags, a, least)
    } else if most - least < W::from(FEW) {
        W::all_merged(|| common_bits(op, flags, a, amount, most))
    } else if op == Op::Shl {
        [((!a.zero).lowest() << least).wrapping_sub(W::ONE), W::ZERO]
    } else {
        [W::ZERO; 2]
    };
    let result = any.with_bits(zero, one);
    if op == Op::Shl {
        return left(result, flags, a, least, most);
    }
    let lossless = || flags.contains(Flags::EXACT) || !(a.possible() & !(any.uhi << most)).is_set();
    let result = result.with_non_zero(W::holds(|| a.ulo.is_set() && lossless()));
    if op == Op::LShr || a.slo >= Integer::ZERO {
        return result.with_unsigned(a.ulo >> most, a.uhi >> least).with_sparse(a.sparse);
    }
    result.with_signed(a.slo >> least, a.shi >> if a.shi < Integer::ZERO { most } else { least })
}

/// The bits that the shifts by each of a few amounts agree on.
#[inline(never)]
fn common_bits<W: Bits>(
    op: Op,
    flags: Flags,
    a: &Bounds<W>,
    amount: &Bounds<W>,
    most: W,
) -> [W; 2] {
    let all = W::mask(a.width);
    let amounts = (0..FEW).map(|step| amount.ulo + W::from(step)).take_while(|&by| by <= most);
    amounts.fold([all; 2], |common, by| {
        let barred = all.only_if(|| by & (amount.zero | amount.one) != amount.one);
        let [zero, one] = shifted_bits(op, flags, a, by);
        [common[0] & (zero | barred), common[1] & (one | barred)]
    })
}

/// Adds the ranges of `shl` by an amount from `least` to `most`.
#[inline(always)]
fn left<W: Bits>(
    mut result: Bounds<W>,
    flags: Flags,
    a: &Bounds<W>,
    least: W,
    most: W,
) -> Bounds<W> {
    let any = Bounds::<W>::unknown(a.width);
    // If the end that is nearer to zero wraps, so does every member.
    let lifted = |bits: W, by: W| bits << by & any.uhi;
    let scaled = |number: W::Signed, by: W| (W::of(number) << by).extended(a.width);
    if a.uhi <= any.uhi >> most {
        result = result.with_unsigned(lifted(a.ulo, least), lifted(a.uhi, most));
    } else if flags.contains(Flags::NUW) {
        result = result.with_unsigned(lifted(a.ulo, least), any.uhi);
    }
    let (floor, ceiling) = (any.slo >> most, any.shi >> most);
    let signed = flags.contains(Flags::NSW) || W::holds(|| floor <= a.slo && a.shi <= ceiling);
    if signed {
        let low = W::Signed::merged(|| match a.slo {
            slo if slo >= Integer::ZERO => scaled(slo, least),
            slo if slo >= floor => scaled(slo, most),
            _ => any.slo,
        });
        let high = W::Signed::merged(|| match a.shi {
            shi if shi < Integer::ZERO => scaled(shi, least),
            shi if shi <= ceiling => scaled(shi, most),
            _ => any.shi,
        });
        result = result.with_signed(low, high);
    }
    let survives = signed && a.ulo.is_set() || (a.one & any.uhi >> most).is_set();
    result.with_sparse(a.sparse).with_non_zero(survives)
}

/// `fshl` or `fshr`.
#[inline(never)]
pub fn funnel<W: Bits>(op: Op, high: &Bounds<W>, low: &Bounds<W>, amount: &Bounds<W>) -> Bounds<W> {
    let (width, any) = (W::from(high.width), Bounds::<W>::unknown(high.width));
    let Some(amount) = amount.constant() else { return any };
    let by = amount % width;
    let joined = |high: W, low: W| match op {
        Op::FShl if by.is_set() => high << by | low >> (width - by),
        Op::FShl => high,
        _ if by.is_set() => high << (width - by) | low >> by,
        _ => low,
    };
    any.with_bits(joined(high.zero, low.zero), joined(high.one, low.one))
}

/// What a funnel shift of one number with itself keeps of it.
#[inline]
pub fn rotated<W: Bits>(a: &Bounds<W>) -> Bounds<W> {
    Bounds::unknown(a.width).with_sparse(a.sparse).with_non_zero(a.ulo.is_set())
}
