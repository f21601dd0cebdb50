//! Addresses, and the objects that they are in.

use ops::{Flags, Op, Type};

use super::operations::binds_sum;
use super::{Formula, Lanes};
use crate::meaning::{Lane, PROVENANCE_BITS, Value};
use crate::term::Term;
use crate::validate::graph::{Id, Object, Shape};
use crate::validate::ir::Ty;

/// Provenances must be enough to tell all the objects of a formula apart.
const MAX_OBJECTS: usize = 100;

/// A pointer's provenance and its address.
pub fn split(pointer: Term<'_>) -> (Term<'_>, Term<'_>) {
    let width = pointer.width() - PROVENANCE_BITS;
    (pointer.extract(width, PROVENANCE_BITS), pointer.extract(0, width))
}

fn apart<'t>((a, m): (Term<'t>, u64), (b, n): (Term<'t>, u64)) -> Term<'t> {
    !(b - a).below(m.into()) & !(a - b).below(n.into())
}

impl<'t> Formula<'_, 't> {
    /// Whether so many bytes from a pointer are inside its object.
    fn is_inside(&mut self, pointer: Term<'t>, size: u64) -> Option<Term<'t>> {
        let (provenance, address) = split(pointer);
        let (start, end) = self.objects.bounds(provenance, address.width());
        let is_within =
            !address.ult(start) & !end.ult(address) & !(end - address).below(size.into());
        (self.objects.extents.len() < MAX_OBJECTS)
            .then(|| !provenance.is(0) & !address.is(0) & is_within)
    }

    pub(super) fn place(&mut self, object: Object, pointer: Type, ty: &Ty) -> Lane<'t> {
        let bits = self.any_bits(pointer);
        let ((provenance, address), size) = (split(bits), u128::from(object.size));
        // An object that no address space could hold would make every case impossible.
        if !object.is_known || size.max(object.align.into()) > ops::mask(pointer.width()) / 256 {
            self.vagueness.get_or_insert("it uses a global whose place is not known".into());
            return Lane::defined(bits);
        }
        self.given &= (address & address.like((object.align - 1).into())).is(0);
        if self.view.graph.has_valid_null(ty) {
            self.vagueness
                .get_or_insert("objects are not modelled where null is an address".into());
        } else if let Some(is_inside) = self.is_inside(bits, object.size) {
            let (start, end) = self.objects.bounds(provenance, address.width());
            let is_whole = start.equals(address) & end.equals(address + address.like(size));
            self.given &= is_inside
                & self
                    .terms
                    .bool(object.is_whole && (object.is_distinct || object.is_global))
                    .implies(is_whole);
        }
        let may_merge = |other: &Object| {
            object.is_constant && other.is_constant && !(object.is_distinct && other.is_distinct)
        };
        if self.placed.iter().any(|it| may_merge(&it.0)) {
            self.vagueness.get_or_insert("it uses constants that may be merged".into());
        }
        let others = self
            .placed
            .iter()
            .filter(|it| it.0.is_distinct && object.is_distinct && it.1.width() == bits.width());
        for &(other, at) in others.take(MAX_OBJECTS).filter(|_| *ty == Ty::Ptr(0)) {
            self.given &= apart((address, object.size), (split(at).1, other.size))
                & !provenance.equals(split(at).0);
        }
        self.placed.extend((*ty == Ty::Ptr(0)).then_some((object, bits)));
        Lane::defined(bits)
    }

    pub(super) fn about_memory(&mut self, id: Id, operands: &[Lanes<'t>]) -> Option<Term<'t>> {
        let (graph, a, b) = (self.view.graph, operands[0][0], operands[operands.len() - 1][0]);
        let holds = match graph[id].shape {
            Shape::Valid(size)
                if size > 0 && !graph.has_valid_null(&graph[graph[id].operands[0]].ty) =>
            {
                self.is_inside(a.bits, size)?
            }
            Shape::SameObject => split(a.bits).0.equals(split(b.bits).0),
            Shape::Apart(m, n) => apart((split(a.bits).1, m), (split(b.bits).1, n)),
            Shape::EndsWithin(m, n) => {
                let [first, second] = [(a, m), (b, n)].map(|(pointer, size)| {
                    let address = split(pointer.bits).1.resize(65);
                    address + address.like(size.into())
                });
                !second.ult(first)
            }
            _ => self.terms.bool(true),
        };
        Some(holds & !a.poison & !b.poison)
    }

    pub(super) fn address(
        &mut self,
        id: Id,
        mut flags: Flags,
        scales: &[u64],
        operands: &[Lanes<'t>],
    ) -> Option<Lanes<'t>> {
        let (graph, terms) = (self.view.graph, self.terms);
        let (result, values) = (graph.simple_type(&graph[id].ty)?, self.typed(id, operands)?);
        let (word, count) = (Type::int(result.width()), result.lanes().count());
        let constant = |bits: u64| Value {
            ty: word,
            lanes: vec![Lane::defined(terms.constant(word.width(), bits.into()))],
        };
        // The meaning of `inbounds` has no object at null. Where there may be one, only `nusw` is known.
        let is_vague = flags.contains(Flags::INBOUNDS) && graph.has_valid_null(&graph[id].ty);
        flags.set(Flags::INBOUNDS, flags.contains(Flags::INBOUNDS) && !is_vague);
        let lane = |at: usize| {
            let one = |value: &Value<'t>| Value {
                ty: value.ty.scalar(),
                lanes: vec![value.lanes[at % value.lanes.len()]],
            };
            let (mut pointer, mut sum) = (one(&values[0]), terms.constant(word.width(), 0));
            for (index, &scale) in values[1..].iter().map(one).zip(scales) {
                let (before, operands) =
                    (pointer.lanes[0], vec![pointer, index, constant(scale), constant(0)]);
                pointer = self.run(id, Op::Gep.with(flags), result.scalar(), operands).0;
                let step = split(pointer.lanes[0].bits).1 - split(before.bits).1;
                if binds_sum(flags) && scales.len() > 1 {
                    pointer.lanes[0].poison |=
                        sum.sign().equals(step.sign()) & ((sum + step).sign() ^ sum.sign());
                    sum = sum + step;
                }
                if is_vague {
                    self.vagueness.get_or_insert(
                        "`inbounds` is not modelled where null is an address".into(),
                    );
                    let name = format!("inbounds {}", result.scalar());
                    let strays =
                        self.unknown(name, &Ty::BOOL, &[[before, pointer.lanes[0]].into()])?[0]
                            .bits;
                    pointer.lanes[0].poison |= strays & !step.is(0);
                }
            }
            (self.objects.extents.len() < MAX_OBJECTS).then_some(pointer.lanes[0])
        };
        (0..count).map(lane).collect()
    }

    /// Whether some pointer has its provenance from an integer.
    pub fn has_guessed_provenance(&self) -> bool {
        !self.objects.origins.is_empty()
    }
}
