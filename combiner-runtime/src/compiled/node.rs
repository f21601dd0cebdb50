//! A value as an automaton and a rule hold it, with what was read of it once and for all.

use std::ops::Deref;

use ops::{Flags, Kind, Lanes, Op, Operation, Pred, Type, TypeSet};

use crate::Host;

/// A value, with what defined it when it was read.
#[derive(Clone, Copy)]
pub struct Seen<V> {
    pub(super) value: V,
    /// The operation.
    pub op: Op,
    /// That of a compare, or the opposite if the select above it is read with its arms swapped.
    pub(super) pred: Pred,
    pub(super) flags: Flags,
}

/// A value that a rule has matched.
pub type Value<H> = Seen<<H as Host>::Value>;

impl<V> Seen<V> {
    /// Whether it has all of `flags`, before any edit.
    #[inline(always)]
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// Whether it is a constant whose lanes are known.
    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        matches!(self.op, Op::Const)
    }
}

/// The same with its type.
#[derive(Clone, Copy)]
pub struct Typed<V> {
    pub(super) seen: Seen<V>,
    /// The type.
    pub ty: Type,
}

/// A value that an automaton is testing. It goes by reference, so that a test is one load: in
/// registers, the fields would be packed and unpacked at every call.
pub type Node<H> = Typed<<H as Host>::Value>;

impl<V> Deref for Typed<V> {
    type Target = Seen<V>;

    #[inline(always)]
    fn deref(&self) -> &Seen<V> {
        &self.seen
    }
}

impl<V: Eq> PartialEq for Typed<V> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.seen.value == other.seen.value
    }
}

impl<V: Copy> Typed<V> {
    #[inline(always)]
    pub(super) fn read(host: &impl Host<Value = V>, value: V) -> Self {
        let Operation { op, pred, flags } = host.operation(value);
        Typed { seen: Seen { value, op, pred, flags }, ty: host.ty(value) }
    }

    /// The type of a lane.
    #[inline(always)]
    pub fn scalar(&self) -> Type {
        self.ty.scalar()
    }

    /// The type of a lane of the first field of a pair. Of anything else, a type that no rule has.
    #[inline(never)]
    pub fn field(&self) -> Type {
        if self.ty.kind() == Kind::Pair { self.ty.field(0).scalar() } else { Type::opaque(0) }
    }

    /// The bits in a lane.
    #[inline(always)]
    pub fn width(&self) -> u32 {
        self.ty.width()
    }

    /// The lanes.
    #[inline(always)]
    pub fn lanes(&self) -> Lanes {
        self.ty.lanes()
    }

    /// Whether the type of a lane is in `set`.
    #[inline(never)]
    pub fn is_in(&self, set: &TypeSet) -> bool {
        set.contains(self.ty)
    }

    /// The same for [`TypeSet::INT`], which most rules want.
    #[inline(always)]
    pub fn is_int(&self) -> bool {
        self.ty.is_int()
    }
}
