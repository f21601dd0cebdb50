//! Sets of consecutive integers, which may wrap.

use ops::{Const, Pred, mask};

use super::word::Word;

/// The integers from `low` up to `high`, wrapping past the greatest. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span<W = u128> {
    pub low: W,
    pub high: W,
    pub width: u32,
}

impl<W: Word> Span<W> {
    #[inline]
    pub fn new(width: u32, low: W, high: W) -> Self {
        Span { low: low & W::mask(width), high: high & W::mask(width), width }
    }

    #[inline]
    pub(super) fn of_compare(pred: Pred, width: u32, limit: W) -> Option<Self> {
        let least = W::from(pred.is_signed()) << (width - 1);
        let all = W::mask(width);
        let (greatest, limit) = (least.wrapping_sub(W::ONE) & all, limit & all);
        let (below, above) = (limit.wrapping_sub(W::ONE), limit.wrapping_add(W::ONE));
        let (low, high) = match pred {
            Pred::EQ => (limit, limit),
            Pred::NE => (above, below),
            Pred::ULE | Pred::SLE => (least, limit),
            Pred::UGE | Pred::SGE => (limit, greatest),
            Pred::ULT | Pred::SLT if limit != least => (least, below),
            Pred::UGT | Pred::SGT if limit != greatest => (above, greatest),
            _ => return None,
        };
        Some(Span::new(width, low, high))
    }

    /// Each member less `offset`.
    pub fn minus(self, offset: W) -> Self {
        Span::new(self.width, self.low.wrapping_sub(offset), self.high.wrapping_sub(offset))
    }
}

impl Span {
    /// Every `x` with `x pred limit`, or `None` if there is none.
    pub fn satisfying(pred: Pred, limit: Const) -> Option<Span> {
        Span::of_compare(pred, limit.width(), limit.bits())
    }

    /// One less than the number of members.
    #[inline]
    pub fn extent(self) -> u128 {
        self.high.wrapping_sub(self.low) & mask(self.width)
    }

    pub fn is_full(self) -> bool {
        self.extent() == mask(self.width)
    }

    pub fn contains(self, bits: u128) -> bool {
        bits.wrapping_sub(self.low) & mask(self.width) <= self.extent()
    }

    pub fn includes(self, other: Span) -> bool {
        let start = other.low.wrapping_sub(self.low) & mask(self.width);
        self.is_full() || start <= self.extent() && other.extent() <= self.extent() - start
    }

    /// All the other integers, if there are any.
    pub fn complement(self) -> Option<Span> {
        let (low, high) = (self.high.wrapping_add(1), self.low.wrapping_sub(1));
        (!self.is_full()).then(|| Span::new(self.width, low, high))
    }

    /// The members of either, if they are consecutive.
    pub fn union(self, other: Span) -> Option<Span> {
        [(self, other), (other, self)].into_iter().find_map(|(a, b)| {
            let (all, start) = (mask(a.width), b.low.wrapping_sub(a.low) & mask(a.width));
            let extent = start.saturating_add(b.extent()).min(all).max(a.extent());
            (start.saturating_sub(1) <= a.extent())
                .then(|| Span::new(a.width, a.low, a.low.wrapping_add(extent)))
        })
    }

    pub fn meets(self, other: Span) -> bool {
        self.contains(other.low) || other.contains(self.low)
    }
}
