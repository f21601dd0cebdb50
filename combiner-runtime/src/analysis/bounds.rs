//! What is known of an integer or an address: its bits, and its range read both ways.

use ops::{Analysis, Const, Pred, Type, mask};

use super::span::Span;

/// A set of integers that holds every lane of a value that is not poison.
///
/// The parts inform each other through [`Bounds::tightened`]. There is no empty set: what can only
/// be poison is taken to be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub zero: u128,
    pub one: u128,
    pub ulo: u128,
    pub uhi: u128,
    pub slo: i128,
    pub shi: i128,
    pub width: u32,
    /// At most one bit is set.
    pub sparse: bool,
}

#[inline]
pub(super) fn extend(bits: u128, width: u32) -> i128 {
    Const::new(Type::int(width), bits).signed()
}

impl Bounds {
    #[inline]
    pub fn unknown(width: u32) -> Bounds {
        let uhi = mask(width);
        let shi = (uhi >> 1) as i128;
        Bounds { zero: 0, one: 0, ulo: 0, uhi, slo: !shi, shi, width, sparse: width == 1 }
    }

    #[inline]
    pub fn exactly(width: u32, bits: u128) -> Bounds {
        let (one, signed) = (bits & mask(width), extend(bits, width));
        let (zero, sparse) = (one ^ mask(width), one & one.wrapping_sub(1) == 0);
        Bounds { zero, one, ulo: one, uhi: one, slo: signed, shi: signed, width, sparse }
    }

    #[inline]
    pub fn is_unknown(&self) -> bool {
        let all = mask(self.width);
        self.zero | self.one | self.ulo == 0
            && self.uhi == all
            && self.shi.wrapping_sub(self.slo) as u128 == all
            && self.sparse == (self.width == 1)
    }

    /// The one member, if there is only one.
    #[inline]
    pub fn constant(&self) -> Option<u128> {
        (self.ulo == self.uhi).then_some(self.ulo)
    }

    /// The bits that may be set.
    #[inline]
    pub fn possible(&self) -> u128 {
        self.zero ^ mask(self.width)
    }

    /// How many low bits are zero.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        self.zero.trailing_ones()
    }

    /// How many leading bits equal the sign bit.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        (!self.slo).max(self.shi).leading_zeros() - (128 - self.width)
    }

    pub fn is_power_of_two(&self) -> bool {
        self.sparse && self.ulo != 0
    }

    pub fn answer(&self, analysis: Analysis, ty: Type) -> Const {
        let bits = match analysis {
            Analysis::KnownZero => self.zero,
            Analysis::KnownOne => self.one,
            Analysis::SignBits => self.sign_bits().into(),
            Analysis::UnsignedLow => self.ulo,
            Analysis::UnsignedHigh => self.uhi,
            Analysis::SignedLow => self.slo as u128,
            Analysis::SignedHigh => self.shi as u128,
        };
        Const::new(ty, bits)
    }

    #[inline]
    pub fn with_bits(mut self, zero: u128, one: u128) -> Bounds {
        self.zero |= zero & mask(self.width);
        self.one |= one & mask(self.width);
        self
    }

    #[inline]
    pub fn with_unsigned(mut self, low: u128, high: u128) -> Bounds {
        (self.ulo, self.uhi) = (self.ulo.max(low), self.uhi.min(high));
        self
    }

    #[inline]
    pub fn with_signed(mut self, low: i128, high: i128) -> Bounds {
        (self.slo, self.shi) = (self.slo.max(low), self.shi.min(high));
        self
    }

    #[inline]
    pub fn with_sign_bits(self, count: u32) -> Bounds {
        let high = mask(self.width - count) as i128;
        self.with_signed(!high, high)
    }

    #[inline]
    pub fn with_sparse(mut self, sparse: bool) -> Bounds {
        self.sparse |= sparse;
        self
    }

    #[inline]
    pub fn with_non_zero(self, non_zero: bool) -> Bounds {
        self.with_unsigned(non_zero.into(), u128::MAX)
    }

    #[inline]
    pub fn with_span(self, span: Span) -> Bounds {
        fn clip<T: Ord + Copy>(old: (T, T), low: T, high: T) -> (T, T) {
            // A span that wraps leaves a hole, which helps only if it covers an end.
            let whole = low <= high;
            (
                if whole || old.0 > high { old.0.max(low) } else { old.0 },
                if whole || old.1 < low { old.1.min(high) } else { old.1 },
            )
        }
        let (ulo, uhi) = clip((self.ulo, self.uhi), span.low, span.high);
        let (low, high) = (extend(span.low, self.width), extend(span.high, self.width));
        let (slo, shi) = clip((self.slo, self.shi), low, high);
        Bounds { ulo, uhi, slo, shi, ..self }
    }

    /// What both say. It needs tightening.
    #[inline]
    pub fn meet(self, other: &Bounds) -> Bounds {
        self.with_bits(other.zero, other.one)
            .with_unsigned(other.ulo, other.uhi)
            .with_signed(other.slo, other.shi)
            .with_sparse(other.sparse)
    }

    /// What holds of a member of either.
    #[inline]
    pub fn join(&self, other: &Bounds) -> Bounds {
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
    #[inline]
    pub fn tightened(mut self) -> Bounds {
        let is_empty = self.ulo > self.uhi || self.slo > self.shi;
        if is_empty || !if self.width <= 64 { self.tighten_word() } else { self.tighten_wide() } {
            return Bounds::exactly(self.width, 0);
        }
        self
    }

    /// The result of comparing any member with any member of `other`, if it is always the same.
    #[inline]
    pub fn compare(&self, pred: Pred, other: &Bounds) -> Option<bool> {
        let (a, b) = (self, other);
        let apart = a.zero & b.one | a.one & b.zero != 0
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
    pub fn where_compares(self, pred: Pred, other: &Bounds) -> Bounds {
        let limit = match pred {
            Pred::EQ => return self.meet(other),
            Pred::NE if other.constant().is_none() => return self,
            Pred::ULT | Pred::ULE => other.uhi,
            Pred::SLT | Pred::SLE => other.shi as u128,
            Pred::SGT | Pred::SGE => other.slo as u128,
            _ => other.ulo,
        };
        Span::of_compare(pred, self.width, limit).map_or(self, |span| self.with_span(span))
    }
}

/// Defines tightening in one size of integer. It says whether any member is left. Both ranges must
/// hold something beforehand, so that they fit the width.
macro_rules! tighten {
    ($name:ident, $unsigned:ty, $signed:ty) => {
        impl Bounds {
            fn $name(&mut self) -> bool {
                let unused = <$unsigned>::BITS - self.width;
                let extend = |bits: $unsigned| (bits << unused) as $signed >> unused;
                let (all, mut zero, mut one) =
                    (<$unsigned>::MAX >> unused, self.zero as $unsigned, self.one as $unsigned);
                let (sign, possible) = (all ^ all >> 1, zero ^ all);
                let mut ulo = one.max(self.ulo as $unsigned);
                let mut uhi =
                    possible.min(self.uhi as $unsigned).min(if self.sparse { sign } else { all });
                let mut slo = extend(one | sign & possible).max(self.slo as $signed);
                let mut shi = extend(possible & (!sign | one)).min(self.shi as $signed);

                let (low, high) = (extend(ulo), extend(uhi));
                if low <= high || slo > high {
                    slo = slo.max(low);
                }
                if low <= high || shi < low {
                    shi = shi.min(high);
                }
                if slo ^ shi >= 0 {
                    (ulo, uhi) = (ulo.max(slo as $unsigned & all), uhi.min(shi as $unsigned & all));
                }
                let settled = all & !<$unsigned>::MAX.unbounded_shr((ulo ^ uhi).leading_zeros());
                (zero, one) = (zero | !ulo & settled, one | ulo & settled);
                let is_empty = zero & one != 0 || ulo > uhi || slo > shi;
                if zero | one == all {
                    (ulo, uhi, slo, shi) = (one, one, extend(one), extend(one));
                }
                self.sparse |= (zero ^ all) & (zero ^ all).wrapping_sub(1) == 0;
                (self.zero, self.one, self.ulo, self.uhi) =
                    (zero.into(), one.into(), ulo.into(), uhi.into());
                (self.slo, self.shi) = (slo.into(), shi.into());
                !is_empty
            }
        }
    };
}

tighten!(tighten_word, u64, i64);
tighten!(tighten_wide, u128, i128);
