//! What two versions of a function share: where objects lie, and what unknown code gives.

use std::hash::{BuildHasher, Hash};
use std::ops::RangeInclusive;
use std::rc::Rc;

use fastrand::Rng;
use ops::{Const, Kind, Type, Value, mask};
use ops::{Declared, Object};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::datum::Datum;
use crate::pick::Pick;

/// The provenances below this belong to no known object.
const FIRST_OBJECT: u64 = 8;
/// The provenance of the unknown object in the upper half of memory.
const HIGH: u64 = 3;
/// So many random floats hold one of each class.
const DRAWS: usize = 4096;

#[derive(Clone, Copy)]
pub struct Placed {
    pub start: u64,
    /// 0 if it is not known.
    pub size: u64,
}

#[derive(Default)]
pub struct World {
    objects: Vec<Placed>,
    pointers: FxHashMap<String, u128>,
    /// Pointers to the globals, which any other pointer may equal.
    globals: Vec<(Type, u128)>,
    /// The constants that the functions mention.
    pub constants: Vec<Const>,
}

pub fn hash(value: impl Hash) -> u64 {
    Rng::with_seed(FxBuildHasher.hash_one(value)).u64(..)
}

impl World {
    /// The pointer to the object of this name, if there is room for it.
    pub fn place(&mut self, name: String, ty: Type, object: Object, global: bool) -> Option<u128> {
        if let Some(&pointer) = self.pointers.get(&name) {
            return Some(pointer);
        }
        // Each is aligned no better than it must be, and a gap keeps its end from the next one's start.
        let free = self.objects.last().map_or(1 << (ty.width() - 4), |last| last.start + last.size);
        let start = (free + 256).checked_next_multiple_of(object.align)? | object.align;
        if u128::from(start.checked_add(object.size)?) >= mask(ty.width() - 1) {
            return None;
        }
        let pointer =
            u128::from(FIRST_OBJECT + self.objects.len() as u64) << 64 | u128::from(start);
        self.objects.push(Placed { start, size: object.size });
        self.pointers.insert(name, pointer);
        self.globals.extend(global.then_some((ty, pointer)));
        Some(pointer)
    }

    pub fn object(&self, provenance: u64) -> Option<Placed> {
        self.objects.get(provenance.checked_sub(FIRST_OBJECT)? as usize).copied()
    }

    /// The provenance of a pointer made from an integer: that of an unknown object which holds it.
    pub fn provenance(address: Const) -> u64 {
        if address.signed() < 0 { HIGH } else { Value::WILDCARD }
    }

    /// The addresses of an object. None is larger than half of memory.
    pub fn bounds(&self, provenance: u64, width: u32) -> RangeInclusive<u64> {
        let half = 1 << (width - 1);
        match self.object(provenance).filter(|object| object.size > 0) {
            Some(object) => object.start..=object.start + object.size,
            None if provenance == HIGH => half..=half | (half - 1),
            None => 1..=half,
        }
    }

    /// A random value that is as declared, and neither poison nor undef.
    pub fn value(&self, ty: Type, declared: Declared, rng: &mut Rng) -> Datum {
        match ty.kind() {
            Kind::Opaque => Datum::Token(rng.u64(..)),
            Kind::Int | Kind::Float if !ty.lanes().is_vector() => {
                Datum::Scalar(Const::new(ty, self.lane(ty, declared, rng)))
            }
            _ => {
                let mut value = Value::splat(ty, None);
                for (place, lane) in value.lanes.iter_mut().enumerate() {
                    *lane = Some(self.lane(lane_type(ty, place), declared, rng));
                }
                Datum::Lanes(Rc::new(value))
            }
        }
    }

    fn lane(&self, ty: Type, declared: Declared, rng: &mut Rng) -> u128 {
        if ty.kind() == Kind::Ptr {
            return self.pointer(ty, declared.non_null, rng);
        }
        let mut lane = rng.constant(ty);
        if rng.one_in(3)
            && let Some(&near) =
                rng.choice(&self.constants).filter(|near| near.ty().kind() == ty.kind())
        {
            lane = Const::int(ty, near.signed().wrapping_add(rng.among(&[0, 0, 0, 1, -1])));
        }
        if ty.kind() == Kind::Float && lane.class() & declared.ruled_out != 0 {
            let mut allowed = (0..DRAWS).map(|_| rng.constant(ty));
            lane = allowed.find(|it| it.class() & declared.ruled_out == 0).unwrap_or(lane);
        }
        match declared.range {
            Some((low, high)) if !is_within(lane.bits(), ty, (low, high)) => {
                let span = high.wrapping_sub(low) & mask(ty.width());
                let inside = rng.u128(..=span);
                low.wrapping_add(rng.among(&[0, span, inside])) & mask(ty.width())
            }
            _ => lane.bits(),
        }
    }

    fn pointer(&self, ty: Type, non_null: bool, rng: &mut Rng) -> u128 {
        let address = match rng.u32(..12) {
            0 if !non_null => return 0,
            1 if let Some(&(_, global)) = rng.choice(&self.globals).filter(|(of, _)| *of == ty) => {
                return global;
            }
            2 | 3 => rng.constant(ty).bits().max(1),
            _ => 4096 + 4 * rng.u128(..8),
        };
        let provenance = if address >> (ty.width() - 1) == 1 { HIGH } else { rng.u64(1..HIGH) };
        u128::from(provenance) << 64 | address
    }
}

/// The type of one of the lanes that a [`Value`] lists.
pub fn lane_type(ty: Type, place: usize) -> Type {
    if ty.kind() == Kind::Pair { ty.field(place / ty.lanes().count()) } else { ty }.scalar()
}

pub fn is_within(bits: u128, ty: Type, (low, high): (u128, u128)) -> bool {
    bits.wrapping_sub(low) & mask(ty.width()) <= high.wrapping_sub(low) & mask(ty.width())
}
