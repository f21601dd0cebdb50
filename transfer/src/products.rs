//! The bounds of products, quotients and remainders.

use ops::{Flags, Op};

use crate::bounds::Bounds;
use crate::word::{Bits, Integer};

fn corners<W: Bits>(a: &Bounds<W>, b: &Bounds<W>) -> [(W::Signed, W::Signed); 4] {
    [(a.slo, b.slo), (a.slo, b.shi), (a.shi, b.slo), (a.shi, b.shi)]
}

/// Whether no product of two members wraps in the sense of `flag`, which is `nuw` or `nsw`.
#[inline(always)]
pub fn product_fits<W: Bits>(flag: Flags, a: &Bounds<W>, b: &Bounds<W>) -> bool {
    let any = Bounds::<W>::unknown(a.width);
    let fits = |&(x, y): &(W::Signed, W::Signed)| {
        W::holds(|| x.checked_mul(y).is_some_and(|exact| any.slo <= exact && exact <= any.shi))
    };
    W::holds(|| match flag {
        Flags::NUW => a.uhi.checked_mul(b.uhi).is_some_and(|exact| exact <= any.uhi),
        _ => corners(a, b).iter().all(fits),
    })
}

#[inline(never)]
pub fn multiply<W: Bits>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let exact = |flag| flags.contains(flag) || product_fits(flag, a, b);
    let (unsigned, signed) = (exact(Flags::NUW), exact(Flags::NSW));
    // Each factor's known low bits count from above the other's trailing zeros.
    let low_bits = |x: &Bounds<W>, y: &Bounds<W>| {
        (!(x.zero | x.one)).lowest().wrapping_mul((!y.zero).lowest()).wrapping_sub(W::ONE)
    };
    let (known, low) = (low_bits(a, b) & low_bits(b, a), a.one.wrapping_mul(b.one));
    let injective = unsigned || signed || ((a.one | b.one) & W::ONE).is_set();
    let mut product = Bounds::<W>::unknown(a.width)
        .with_bits(!low & known, low & known)
        .with_sparse(a.sparse && b.sparse)
        .with_non_zero(injective && a.ulo.is_set() && b.ulo.is_set());
    if unsigned {
        product = product.with_unsigned(a.ulo.saturating_mul(b.ulo), a.uhi.saturating_mul(b.uhi));
    }
    if signed {
        let [p, q, r, s] = corners(a, b).map(|(x, y)| x.saturating_mul(y));
        product = product.with_signed(p.min(q).min(r).min(s), p.max(q).max(r).max(s));
    }
    product
}

#[inline(never)]
pub fn divide<W: Bits>(op: Op, flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let (any, zero) = (Bounds::<W>::unknown(a.width), W::Signed::ZERO);
    if b.uhi == W::ZERO {
        return any;
    }
    let is_exact = flags.contains(Flags::EXACT);
    let quotient = match is_exact {
        true => any.with_non_zero(a.ulo.is_set()).with_bits(W::ZERO, a.one & W::ONE),
        false => any,
    };
    let kept = b.zero.low_run();
    let remainder = any.with_bits(a.zero & kept, a.one & kept);
    let magnitude = |of: &Bounds<W>| W::magnitude(of.slo).max(W::magnitude(of.shi));
    let signed = |magnitude: W| magnitude.min(W::MAX >> W::ONE).signed();
    match op {
        Op::UDiv => quotient
            .with_unsigned(a.ulo / b.uhi, a.uhi / b.ulo.max(W::ONE))
            .with_sparse(a.sparse && (b.sparse || is_exact)),
        Op::URem => remainder.with_unsigned(W::ZERO, a.uhi.min(b.uhi - W::ONE)),
        Op::SDiv if b.slo >= zero => {
            let (low, high) = quotients(a, b.slo.max(Integer::ONE), b.shi.max(Integer::ONE));
            quotient.with_signed(low, high)
        }
        Op::SDiv if b.shi < zero => {
            let (high, low) = quotients(a, b.shi, b.slo);
            quotient.with_signed(low, high)
        }
        Op::SDiv => quotient.with_signed(!signed(magnitude(a)), signed(magnitude(a))),
        _ => {
            let limit = signed(magnitude(b).saturating_sub(W::ONE));
            remainder.with_signed(a.slo.min(zero).max(-limit), a.shi.max(zero).min(limit))
        }
    }
}

/// The extreme quotients of each end of `a`, by divisors of one sign from `near` zero to `far`.
#[inline(always)]
fn quotients<W: Bits>(a: &Bounds<W>, near: W::Signed, far: W::Signed) -> (W::Signed, W::Signed) {
    (
        a.slo.saturating_div(if a.slo < Integer::ZERO { near } else { far }),
        a.shi.saturating_div(if a.shi < Integer::ZERO { far } else { near }),
    )
}
