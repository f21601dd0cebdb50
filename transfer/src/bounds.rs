//! What is known of an integer or an address: its bits, and its range read both ways.

use ops::{Analysis, Const, Pred, Type};

use crate::span::Span;
use crate::word::{Bits, Integer, Word};

/// A set of integers that holds every lane of a value that is not poison.
///
/// The parts inform each other through [`Bounds::tightened`]. There is no empty set: what can only
/// be poison is taken to be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds<W: Bits = u128> {
    /// The bits that are known to be zero.
    pub zero: W,
    /// The bits that are known to be one.
    pub one: W,
    /// No member is below it, read as unsigned.
    pub ulo: W,
    /// No member is above it, read as unsigned.
    pub uhi: W,
    /// No member is below it, read as signed.
    pub slo: W::Signed,
    /// No member is above it, read as signed.
    pub shi: W::Signed,
    /// The members' width, which the word must hold.
    pub width: u32,
    /// At most one bit is set.
    pub sparse: bool,
}

impl<W: Bits> Bounds<W> {
    /// Every integer of this width.
    #[inline]
    pub fn unknown(width: u32) -> Self {
        let uhi = W::mask(width);
        let (none, shi) = (W::ZERO, (uhi >> W::ONE).signed());
        Bounds { zero: none, one: none, ulo: none, uhi, slo: !shi, shi, width, sparse: width == 1 }
    }

    /// The low bits of `bits` alone.
    #[inline]
    pub fn exactly(width: u32, bits: W) -> Self {
        let (one, signed) = (bits & W::mask(width), bits.extended(width));
        let (zero, sparse) = (one ^ W::mask(width), one.is_sparse());
        Bounds { zero, one, ulo: one, uhi: one, slo: signed, shi: signed, width, sparse }
    }

    /// The same in other words, which must hold its width. It must be tight.
    #[inline(always)]
    pub fn resized<To: Bits<Wide = W::Wide>>(&self) -> Bounds<To> {
        let bits = |bits: W| To::narrowed(bits.widened());
        let signed = |signed: W::Signed| {
            To::narrowed(Bits::of(W::of(signed).widened().extended(W::BITS))).signed()
        };
        let Bounds { zero, one, ulo, uhi, slo, shi, width, sparse } = *self;
        let [zero, one, ulo, uhi] = [bits(zero), bits(one), bits(ulo), bits(uhi)];
        Bounds { zero, one, ulo, uhi, slo: signed(slo), shi: signed(shi), width, sparse }
    }

    /// Whether it says nothing.
    #[inline]
    pub fn is_unknown(&self) -> bool {
        let all = W::mask(self.width);
        W::holds(
            #[inline(always)]
            || {
                self.zero | self.one | self.ulo == W::ZERO
                    && self.uhi == all
                    && W::of(self.shi.wrapping_sub(self.slo)) == all
                    && self.sparse == (self.width == 1)
            },
        )
    }

    /// The one member, if there is only one.
    #[inline]
    pub fn constant(&self) -> Option<W> {
        (self.ulo == self.uhi).then_some(self.ulo)
    }

    /// The bits that may be set.
    #[inline]
    pub fn possible(&self) -> W {
        self.zero ^ W::mask(self.width)
    }

    /// No member is above it, and none is below its complement.
    #[inline]
    pub(crate) fn spread(&self) -> W {
        W::of((!self.slo).max(self.shi))
    }

    /// Whether each member has exactly one bit set.
    pub fn is_power_of_two(&self) -> bool {
        self.sparse && self.ulo.is_set()
    }

    /// The answer to an analysis, in the low bits.
    #[inline]
    pub fn bound(&self, analysis: Analysis) -> W {
        match analysis {
            Analysis::KnownZero => self.zero,
            Analysis::KnownOne => self.one,
            Analysis::SignBits => W::from(self.width) - self.spread().length(),
            Analysis::UnsignedLow => self.ulo,
            Analysis::UnsignedHigh => self.uhi,
            Analysis::SignedLow => W::of(self.slo),
            Analysis::SignedHigh => W::of(self.shi),
        }
    }

    /// The members with these bits. Like each `with_`, it needs tightening.
    #[inline]
    pub fn with_bits(mut self, zero: W, one: W) -> Self {
        let all = W::mask(self.width);
        (self.zero, self.one) = (self.zero | zero & all, self.one | one & all);
        self
    }

    /// The members in this unsigned range.
    #[inline]
    pub fn with_unsigned(mut self, low: W, high: W) -> Self {
        (self.ulo, self.uhi) = (self.ulo.max(low), self.uhi.min(high));
        self
    }

    /// The members in this signed range.
    #[inline]
    pub fn with_signed(mut self, low: W::Signed, high: W::Signed) -> Self {
        (self.slo, self.shi) = (self.slo.max(low), self.shi.min(high));
        self
    }

    /// If `sparse`, the members with at most one bit set.
    #[inline]
    pub fn with_sparse(mut self, sparse: bool) -> Self {
        self.sparse |= sparse;
        self
    }

    /// If `non_zero`, the members other than zero.
    #[inline]
    pub fn with_non_zero(self, non_zero: bool) -> Self {
        self.with_unsigned(non_zero.into(), W::MAX)
    }

    /// The members in `span`.
    #[inline(always)]
    pub fn with_span(self, span: Span<W>) -> Self {
        let (ulo, uhi) = clip((self.ulo, self.uhi), span.low, span.high);
        let (low, high) = (span.low.extended(self.width), span.high.extended(self.width));
        let (slo, shi) = clip((self.slo, self.shi), low, high);
        Bounds { ulo, uhi, slo, shi, ..self }
    }

    /// What both say. It needs tightening.
    #[inline]
    pub fn meet(self, other: &Self) -> Self {
        self.with_bits(other.zero, other.one)
            .with_unsigned(other.ulo, other.uhi)
            .with_signed(other.slo, other.shi)
            .with_sparse(other.sparse)
    }

    /// What holds of a member of either.
    #[inline]
    pub fn join(&self, other: &Self) -> Self {
        Bounds {
            zero: self.zero & other.zero,
            one: self.one & other.one,
            ulo: self.ulo.min(other.ulo),
            uhi: self.uhi.max(other.uhi),
            slo: self.slo.min(other.slo),
            shi: self.shi.max(other.shi),
            width: self.width,
            sparse: self.sparse && other.sparse,
        }
    }

    /// The result of comparing any member with any member of `other`, if it is always the same.
    #[inline]
    pub fn compare(&self, pred: Pred, other: &Self) -> Option<bool> {
        let (a, b) = (self, other);
        let apart = (a.zero & b.one | a.one & b.zero).is_set()
            || a.uhi < b.ulo
            || b.uhi < a.ulo
            || a.shi < b.slo
            || b.shi < a.slo;
        let (below, above) = if pred.is_signed() {
            (a.slo < b.shi, a.shi > b.slo)
        } else {
            (a.ulo < b.uhi, a.uhi > b.ulo)
        };
        let outcomes = u8::from(!apart) | u8::from(above) << 1 | u8::from(below) << 2;
        let holding = outcomes & pred.code();
        (holding == 0 || holding == outcomes).then_some(holding != 0)
    }
}

impl<W: Word> Bounds<W> {
    /// How many leading bits equal the sign bit.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        self.bound(Analysis::SignBits).widened() as u32
    }

    /// [`Bounds::bound`], as a constant.
    #[inline]
    pub fn answer(&self, analysis: Analysis, ty: Type) -> Const {
        Const::new(ty, self.bound(analysis).widened())
    }
}

/// The part of a range that is in the span from `low` to `high`.
#[inline(always)]
pub(crate) fn clip<T: Integer>((least, most): (T, T), low: T, high: T) -> (T, T) {
    // A span that wraps leaves a hole, which helps only if it covers an end.
    let [least, most] = T::all_merged(|| match low <= high {
        true => [least.max(low), most.min(high)],
        false => [
            if least > high { least.max(low) } else { least },
            if most < low { most.min(high) } else { most },
        ],
    });
    (least, most)
}
