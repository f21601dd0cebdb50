//! The bounds of sums and differences.

use ops::Flags;

use crate::bounds::Bounds;
use crate::span::Span;
use crate::word::{Bits, Integer};

pub fn invert<W: Bits>(a: &Bounds<W>) -> Bounds<W> {
    let all = W::mask(a.width);
    let (ulo, uhi, slo, shi) = (all - a.uhi, all - a.ulo, !a.shi, !a.slo);
    Bounds { zero: a.one, one: a.zero, ulo, uhi, slo, shi, width: a.width, sparse: false }
}

/// `a + b + carry`, wrapping.
#[inline]
fn sum<W: Bits>(a: &Bounds<W>, b: &Bounds<W>, carry: W) -> Bounds<W> {
    let mut sum = Bounds::<W>::unknown(a.width);
    let all = sum.uhi;
    let total = |x: W, y: W| x.wrapping_add(y).wrapping_add(carry);
    let (most, least) = (total(!a.zero, !b.zero), total(a.one, b.one));
    let carries_known = !(most ^ a.zero ^ b.zero) | least ^ a.one ^ b.one;
    let known = (a.zero | a.one) & (b.zero | b.one) & carries_known;
    sum = sum.with_bits(!least & known, least & known);
    if a.uhi - a.ulo < all - (b.uhi - b.ulo) {
        sum = sum.with_span(Span::new(a.width, total(a.ulo, b.ulo), total(a.uhi, b.uhi)));
    }
    if W::of(a.shi.wrapping_sub(a.slo)) < all - W::of(b.shi.wrapping_sub(b.slo)) {
        let (low, high) = (total(W::of(a.slo), W::of(b.slo)), total(W::of(a.shi), W::of(b.shi)));
        sum = sum.with_span(Span::new(a.width, low, high));
    }
    sum
}

pub fn add<W: Bits>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let mut sum = sum(a, b, W::ZERO);
    if flags.contains(Flags::NUW) {
        sum = sum.with_unsigned(a.ulo.saturating_add(b.ulo), a.uhi.saturating_add(b.uhi));
    }
    if flags.contains(Flags::NSW) {
        sum = sum.with_signed(a.slo.saturating_add(b.slo), a.shi.saturating_add(b.shi));
    }
    sum
}

pub fn subtract<W: Bits>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let mut rest = sum(a, &invert(b), W::ONE);
    if flags.contains(Flags::NUW) {
        rest = rest.with_unsigned(a.ulo.saturating_sub(b.uhi), a.uhi.saturating_sub(b.ulo));
    }
    if flags.contains(Flags::NSW) {
        rest = rest.with_signed(a.slo.saturating_sub(b.shi), a.shi.saturating_sub(b.slo));
    }
    rest
}
