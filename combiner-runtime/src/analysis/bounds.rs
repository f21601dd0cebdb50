//! What is known of an integer or an address: its bits, and its range read both ways.

use ops::{Analysis, Const, Pred, Type};

use super::span::Span;
use super::word::{Integer, Word};

/// A set of integers that holds every lane of a value that is not poison.
///
/// The parts inform each other through [`Bounds::tightened`]. There is no empty set: what can only
/// be poison is taken to be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds<W: Word = u128> {
    pub zero: W,
    pub one: W,
    pub ulo: W,
    pub uhi: W,
    pub slo: W::Signed,
    pub shi: W::Signed,
    pub width: u32,
    /// At most one bit is set.
    pub sparse: bool,
}

impl<W: Word> Bounds<W> {
    #[inline]
    pub fn unknown(width: u32) -> Self {
        let uhi = W::mask(width);
        let (none, shi) = (W::ZERO, (uhi >> 1).signed());
        Bounds { zero: none, one: none, ulo: none, uhi, slo: !shi, shi, width, sparse: width == 1 }
    }

    #[inline]
    pub fn exactly(width: u32, bits: W) -> Self {
        let (one, signed) = (bits & W::mask(width), bits.extended(width));
        let (zero, sparse) = (one ^ W::mask(width), one.is_sparse());
        Bounds { zero, one, ulo: one, uhi: one, slo: signed, shi: signed, width, sparse }
    }

    /// The same in other words, which must hold its width. It must be tight.
    #[inline(always)]
    pub fn resized<To: Word>(&self) -> Bounds<To> {
        let bits = |bits: W| To::wrapped(bits.into());
        let signed = |signed: W::Signed| To::wrapped(signed.into().cast_unsigned()).signed();
        let Bounds { zero, one, ulo, uhi, slo, shi, width, sparse } = *self;
        let [zero, one, ulo, uhi] = [bits(zero), bits(one), bits(ulo), bits(uhi)];
        Bounds { zero, one, ulo, uhi, slo: signed(slo), shi: signed(shi), width, sparse }
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        let all = W::mask(self.width);
        self.zero | self.one | self.ulo == W::ZERO
            && self.uhi == all
            && W::of(self.shi.wrapping_sub(self.slo)) == all
            && self.sparse == (self.width == 1)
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

    /// How many low bits are zero.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        self.zero.trailing_ones()
    }

    /// How many leading bits equal the sign bit.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        (!self.slo).max(self.shi).leading_zeros() - (W::BITS - self.width)
    }

    pub fn is_power_of_two(&self) -> bool {
        self.sparse && self.ulo.is_set()
    }

    #[inline]
    pub fn answer(&self, analysis: Analysis, ty: Type) -> Const {
        let bits = match analysis {
            Analysis::KnownZero => self.zero,
            Analysis::KnownOne => self.one,
            Analysis::SignBits => self.sign_bits().into(),
            Analysis::UnsignedLow => self.ulo,
            Analysis::UnsignedHigh => self.uhi,
            Analysis::SignedLow => W::of(self.slo),
            Analysis::SignedHigh => W::of(self.shi),
        };
        Const::new(ty, bits.into())
    }

    #[inline]
    pub fn with_bits(mut self, zero: W, one: W) -> Self {
        let all = W::mask(self.width);
        (self.zero, self.one) = (self.zero | zero & all, self.one | one & all);
        self
    }

    #[inline]
    pub fn with_unsigned(mut self, low: W, high: W) -> Self {
        (self.ulo, self.uhi) = (self.ulo.max(low), self.uhi.min(high));
        self
    }

    #[inline]
    pub fn with_signed(mut self, low: W::Signed, high: W::Signed) -> Self {
        (self.slo, self.shi) = (self.slo.max(low), self.shi.min(high));
        self
    }

    #[inline]
    pub fn with_sign_bits(self, count: u32) -> Self {
        let high = W::mask(self.width - count).signed();
        self.with_signed(!high, high)
    }

    #[inline]
    pub fn with_sparse(mut self, sparse: bool) -> Self {
        self.sparse |= sparse;
        self
    }

    #[inline]
    pub fn with_non_zero(self, non_zero: bool) -> Self {
        self.with_unsigned(non_zero.into(), W::MAX)
    }

    #[inline]
    pub fn with_span(self, span: Span<W>) -> Self {
        fn clip<T: Ord + Copy>(old: (T, T), low: T, high: T) -> (T, T) {
            // A span that wraps leaves a hole, which helps only if it covers an end.
            let whole = low <= high;
            (
                if whole || old.0 > high { old.0.max(low) } else { old.0 },
                if whole || old.1 < low { old.1.min(high) } else { old.1 },
            )
        }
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

    /// The same set, with each part told what the others know.
    #[inline(always)]
    pub fn tightened(mut self) -> Self {
        self.tighten();
        self
    }

    #[inline(never)]
    pub fn tighten(&mut self) {
        // Ranges that hold something fit the width.
        if self.ulo > self.uhi || self.slo > self.shi || !self.share() {
            *self = Bounds::exactly(self.width, W::ZERO);
        }
    }

    /// Tells each part what the others know, and says whether any member is left.
    #[inline(always)]
    fn share(&mut self) -> bool {
        let unused = W::BITS - self.width;
        let extend = |bits: W| (bits << unused).signed() >> unused;
        let (all, Bounds { mut zero, mut one, .. }) = (W::MAX >> unused, *self);
        let (sign, possible) = (all ^ all >> 1, zero ^ all);
        let mut ulo = one.max(self.ulo);
        let mut uhi = possible.min(self.uhi).min(if self.sparse { sign } else { all });
        let mut slo = extend(one | sign & possible).max(self.slo);
        let mut shi = extend(possible & (!sign | one)).min(self.shi);

        let (low, high) = (extend(ulo), extend(uhi));
        if low <= high || slo > high {
            slo = slo.max(low);
        }
        if low <= high || shi < low {
            shi = shi.min(high);
        }
        if slo ^ shi >= W::Signed::ZERO {
            (ulo, uhi) = (ulo.max(W::of(slo) & all), uhi.min(W::of(shi) & all));
        }
        let settled = all & !W::MAX.unbounded_shr((ulo ^ uhi).leading_zeros());
        (zero, one) = (zero | !ulo & settled, one | ulo & settled);
        let is_empty = (zero & one).is_set() || ulo > uhi || slo > shi;
        if zero | one == all {
            (ulo, uhi, slo, shi) = (one, one, extend(one), extend(one));
        }
        let sparse = self.sparse || (zero ^ all).is_sparse();
        *self = Bounds { zero, one, ulo, uhi, slo, shi, width: self.width, sparse };
        !is_empty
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

    /// The members that stand in `pred` to some member of `other`. It needs tightening.
    #[inline]
    pub fn where_compares(self, pred: Pred, other: &Self) -> Self {
        let limit = match pred {
            Pred::EQ => return self.meet(other),
            Pred::NE if other.constant().is_none() => return self,
            Pred::ULT | Pred::ULE => other.uhi,
            Pred::SLT | Pred::SLE => W::of(other.shi),
            Pred::SGT | Pred::SGE => W::of(other.slo),
            _ => other.ulo,
        };
        Span::of_compare(pred, self.width, limit).map_or(self, |span| self.with_span(span))
    }
}
