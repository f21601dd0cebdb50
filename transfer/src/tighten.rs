//! Telling each part of some bounds what the others know.

use crate::bounds::{Bounds, clip};
use crate::word::{Bits, Integer};

impl<W: Bits> Bounds<W> {
    /// The same set, with each part told what the others know.
    #[inline(always)]
    pub fn tightened(mut self) -> Self {
        self.tighten();
        self
    }

    /// The same, in place. Each step keeps every member, and is proved to on its own.
    #[inline(never)]
    pub fn tighten(&mut self) {
        let ranged = self.ranges_from_bits().signed_from_unsigned().unsigned_from_signed();
        *self = ranged.bits_from_range().settled();
    }

    /// The ranges, within what the known bits allow.
    #[inline(always)]
    pub fn ranges_from_bits(self) -> Self {
        let (all, possible, one) = (W::mask(self.width), self.possible(), self.one);
        let sign = all ^ all >> W::ONE;
        let (least, most) = (one | sign & possible, possible & (!sign | one));
        self.with_unsigned(one, possible.min(if self.sparse { sign } else { all }))
            .with_signed(least.extended(self.width), most.extended(self.width))
    }

    /// The signed range, within the unsigned one.
    #[inline(always)]
    pub fn signed_from_unsigned(self) -> Self {
        let (low, high) = (self.ulo.extended(self.width), self.uhi.extended(self.width));
        let (slo, shi) = clip((self.slo, self.shi), low, high);
        Bounds { slo, shi, ..self }
    }

    /// The unsigned range, within the signed one if that has one sign.
    #[inline(always)]
    pub fn unsigned_from_signed(self) -> Self {
        let all = W::mask(self.width);
        if self.slo ^ self.shi < W::Signed::ZERO {
            return self;
        }
        self.with_unsigned(W::of(self.slo) & all, W::of(self.shi) & all)
    }

    /// With the leading bits that both ends of the unsigned range share.
    #[inline(always)]
    pub fn bits_from_range(self) -> Self {
        let shared = !(self.ulo ^ self.uhi).smeared();
        self.with_bits(!self.ulo & shared, self.ulo & shared)
    }

    /// One number if all bits are known, and zero if the parts contradict each other.
    #[inline(always)]
    pub fn settled(self) -> Self {
        let Bounds { zero, one, ulo, uhi, slo, shi, width, .. } = self;
        if (zero & one).is_set() || ulo > uhi || slo > shi {
            Bounds::exactly(width, W::ZERO)
        } else if zero | one == W::mask(width) {
            Bounds::exactly(width, one)
        } else {
            self.with_sparse(self.possible().is_sparse())
        }
    }
}
