//! Pointers: an address, and a provenance that names the object which it may reach.

use ops::{Flags, Kind, Op, Type};

use super::integer::wraps;
use super::{Lane, Run};
use crate::term::Term;

/// Provenance 0 is null's.
pub const PROVENANCE_BITS: u32 = 8;

/// The bits of a lane, less any provenance.
pub fn address(ty: Type, bits: Term<'_>) -> Term<'_> {
    if ty.kind() == Kind::Ptr { bits.extract(0, ty.width()) } else { bits }
}

/// Where objects lie, as far as that has been asked.
#[derive(Default)]
pub struct Objects<'t> {
    /// A provenance, the first address of its object and the one past its end.
    pub extents: Vec<[Term<'t>; 3]>,
    /// An address, and the provenance that `inttoptr` gives it.
    pub origins: Vec<[Term<'t>; 2]>,
}

impl<'t> Objects<'t> {
    /// Any provenance, but the same one for the same address.
    pub(super) fn provenance(&mut self, address: Term<'t>) -> Term<'t> {
        if let Some(&[_, known]) = self.origins.iter().find(|it| it[0] == address) {
            return known;
        }
        let earlier = self.origins.iter().rev().filter(|it| it[0].width() == address.width());
        let provenance = earlier.fold(address.terms.var(PROVENANCE_BITS), |rest, &[at, known]| {
            at.equals(address).ite(known, rest)
        });
        self.origins.push([address, provenance]);
        provenance
    }

    pub fn bounds(&mut self, provenance: Term<'t>, width: u32) -> (Term<'t>, Term<'t>) {
        if let Some(&[_, start, end]) = self
            .extents
            .iter()
            .find(|[known, start, _]| *known == provenance && start.width() == width)
        {
            return (start, end);
        }
        // No object is larger than the greatest signed offset. One that wraps holds no address.
        let (start, size) = (provenance.terms.var(width), provenance.terms.var(width - 1));
        let earlier = self.extents.iter().rev().filter(|[_, start, _]| start.width() == width);
        let bounds = earlier.fold((start, start + size.resize(width)), |rest, &[known, a, b]| {
            let same = known.equals(provenance);
            (same.ite(a, rest.0), same.ite(b, rest.1))
        });
        self.extents.push([provenance, bounds.0, bounds.1]);
        bounds
    }
}

impl<'t> Run<'_, 't> {
    /// `gep`, given the whole base and the addresses and numbers that are its operands.
    pub(super) fn offset(&mut self, pointer: Term<'t>, args: &[Term<'t>]) -> Lane<'t> {
        let (base, written, scale, offset) = (args[0], args[1], args[2], args[3]);
        let width = base.width();
        let provenance = pointer.extract(width, PROVENANCE_BITS);
        let index = written.resize_signed(width);
        let total = index * scale + offset;
        let address = base + total;

        let steps_wrap =
            |flag| wraps(Op::Mul, flag, index, scale) | wraps(Op::Add, flag, index * scale, offset);
        let unsigned = !index.resize(written.width()).equals(written)
            | steps_wrap(Flags::NUW)
            | wraps(Op::Add, Flags::NUW, base, total);
        let signed = !index.resize_signed(written.width()).equals(written)
            | steps_wrap(Flags::NSW)
            | address.ult(base) ^ total.sign();
        let inbounds = self.has(Flags::INBOUNDS);
        let mut poison =
            self.has(Flags::NUW) & unsigned | (self.has(Flags::NUSW) | inbounds) & signed;
        if !inbounds.is_false() {
            let (start, end) = self.objects.bounds(provenance, width);
            let outside = |at: Term<'t>| at.is(0) | at.ult(start) | end.ult(at);
            let strays = provenance.is(0) | outside(base) | outside(address);
            poison |= inbounds & !total.is(0) & strays;
        }
        Lane { bits: provenance.concat(address), poison }
    }
}
