//! The bounds of sums and differences.

use ops::Flags;

use crate::bounds::Bounds;
use crate::span::Span;
use crate::word::{Bits, Integer};

/// `xor` with all ones.
#[inline(always)]
pub fn invert<W: Bits>(a: &Bounds<W>) -> Bounds<W> {
    let all = W::mask(a.width);
    let (ulo, uhi, slo, shi) = (all - a.uhi, all - a.ulo, !a.shi, !a.slo);
    Bounds { zero: a.one, one: a.zero, ulo, uhi, slo, shi, width: a.width, sparse: false }
}

/// Spans that hold `a + b + carry`, from the unsigned ranges and from the signed ones.
#[inline(always)]
pub fn spans<W: Bits>(a: &Bounds<W>, b: &Bounds<W>, carry: W) -> [Option<Span<W>>; 2] {
    let total = |x: W, y: W| x.wrapping_add(y).wrapping_add(carry);
    let span = |[p, q, r, s]: [W; 4]| {
        let is_short = q.wrapping_sub(p) < W::mask(a.width) - s.wrapping_sub(r);
        is_short.then(|| Span::new(a.width, total(p, r), total(q, s)))
    };
    // With no negative member, the two are one.
    let signed = [W::of(a.slo), W::of(a.shi), W::of(b.slo), W::of(b.shi)];
    [
        span([a.ulo, a.uhi, b.ulo, b.uhi]),
        if a.slo | b.slo < Integer::ZERO { span(signed) } else { None },
    ]
}

/// `a + b + carry`, wrapping.
#[inline(always)]
fn sum<W: Bits>(a: &Bounds<W>, b: &Bounds<W>, carry: W) -> Bounds<W> {
    let total = |x: W, y: W| x.wrapping_add(y).wrapping_add(carry);
    let (most, least) = (total(!a.zero, !b.zero), total(a.one, b.one));
    let carries_known = !(most ^ a.zero ^ b.zero) | least ^ a.one ^ b.one;
    let known = (a.zero | a.one) & (b.zero | b.one) & carries_known;
    let sum = Bounds::unknown(a.width).with_bits(!least & known, least & known);
    let [unsigned, signed] = spans(a, b, carry);
    let sum = unsigned.map_or(sum, |span| sum.with_span(span));
    signed.map_or(sum, |span| sum.with_span(span))
}

#[inline(never)]
pub(crate) fn add<W: Bits>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let mut sum = sum(a, b, W::ZERO);
    if flags.contains(Flags::NUW) {
        sum = sum.with_unsigned(a.ulo.saturating_add(b.ulo), a.uhi.saturating_add(b.uhi));
    }
    if flags.contains(Flags::NSW) {
        sum = sum.with_signed(a.slo.saturating_add(b.slo), a.shi.saturating_add(b.shi));
    }
    if flags.contains(Flags::WRAP) && a.slo | b.slo < Integer::ZERO {
        // Nothing carries into the sign bit, so what is below it only grows.
        let below = W::mask(a.width - 1);
        let least = (a.one & below) + (b.one & below);
        sum = sum.with_bits(W::ZERO, below & !(!least & below).smeared());
    }
    sum
}

#[inline(never)]
pub(crate) fn subtract<W: Bits>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let mut rest = sum(a, &invert(b), W::ONE);
    if flags.contains(Flags::NUW) {
        rest = rest.with_unsigned(a.ulo.saturating_sub(b.uhi), a.uhi.saturating_sub(b.ulo));
    }
    if flags.contains(Flags::NSW) {
        rest = rest.with_signed(a.slo.saturating_sub(b.shi), a.shi.saturating_sub(b.slo));
    }
    if flags.contains(Flags::WRAP) && a.slo < Integer::ZERO {
        // Nothing borrows from the sign bit, so what is below it only shrinks.
        let below = W::mask(a.width - 1);
        let most = (!a.zero & below).wrapping_sub(b.one & below) & below;
        rest = rest.with_bits(below & !most.smeared(), W::ZERO);
    }
    rest
}
