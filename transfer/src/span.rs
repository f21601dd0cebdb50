//! Sets of consecutive integers, which may wrap.

use ops::{Const, Pred};

use crate::word::Bits;

/// The integers from `low` up to `high`, wrapping past the greatest. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<W = u128> {
    /// The first member.
    pub low: W,
    /// The last member.
    pub high: W,
    /// The members' width.
    pub width: u32,
}

impl Span {
    /// Every `x` with `x pred limit`, or `None` if there is none.
    #[inline]
    pub fn satisfying(pred: Pred, limit: Const) -> Option<Span> {
        Span::of_compare(pred, limit.width(), limit.bits())
    }
}

impl<W: Bits> Span<W> {
    /// From the low bits of `low` to those of `high`.
    #[inline]
    pub fn new(width: u32, low: W, high: W) -> Self {
        Span { low: low & W::mask(width), high: high & W::mask(width), width }
    }

    /// Every `x` with `x pred limit`, or `None` if there is none.
    #[inline]
    pub fn of_compare(pred: Pred, width: u32, limit: W) -> Option<Self> {
        let least = W::from(pred.is_signed()) << W::from(width - 1);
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

    /// How far `bits` is past the first member.
    #[inline]
    fn distance(self, bits: W) -> W {
        bits.wrapping_sub(self.low) & W::mask(self.width)
    }

    /// One less than the number of members.
    #[inline]
    pub fn extent(self) -> W {
        self.distance(self.high)
    }

    /// Whether every integer is a member.
    pub fn is_full(self) -> bool {
        self.extent() == W::mask(self.width)
    }

    /// Whether `bits` is a member.
    pub fn contains(self, bits: W) -> bool {
        self.distance(bits) <= self.extent()
    }

    /// Whether each member of `other` is a member.
    pub fn includes(self, other: Self) -> bool {
        let start = self.distance(other.low);
        self.is_full() || start <= self.extent() && other.extent() <= self.extent() - start
    }

    /// All the other integers, if there are any.
    pub fn complement(self) -> Option<Self> {
        let (low, high) = (self.high.wrapping_add(W::ONE), self.low.wrapping_sub(W::ONE));
        (!self.is_full()).then(|| Span::new(self.width, low, high))
    }

    /// The members of either, if they are consecutive.
    pub fn union(self, other: Self) -> Option<Self> {
        [(self, other), (other, self)].into_iter().find_map(|(a, b)| {
            let (all, start) = (W::mask(a.width), a.distance(b.low));
            let extent = start.saturating_add(b.extent()).min(all).max(a.extent());
            (start.saturating_sub(W::ONE) <= a.extent())
                .then(|| Span::new(a.width, a.low, a.low.wrapping_add(extent)))
        })
    }

    /// Whether the two share a member.
    pub fn meets(self, other: Self) -> bool {
        self.contains(other.low) || other.contains(self.low)
    }
}
