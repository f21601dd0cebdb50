//! A value as an automaton and a rule hold it, with what was read of it once and for all.

use std::ops::Deref;

use ops::reading::{ALL_POISON, ALL_UNDEF, NO_INT, UNREAD, small};
use ops::{Const, Flags, Kind, Lane, Lanes, Op, Operation, Pred, Type, TypeSet};

use crate::inspect::Inspect;
use crate::{Cx, Host};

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
    /// As a rule takes it.
    pub seen: Seen<V>,
    /// The type.
    pub ty: Type,
    /// A constant's bits as a signed number, if that is small; or [`ALL_POISON`] or [`ALL_UNDEF`]. Of
    /// any other value it means nothing, so an automaton tests the operation first.
    pub int: i32,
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
    /// This makes no call, so that its callers need save no registers.
    #[inline(always)]
    pub(super) fn read(host: &impl Host<Value = V>, value: V) -> Self {
        Typed {
            int: host.small_int(value),
            ..Typed::of(value, host.operation(value), host.ty(value))
        }
    }

    /// Whether [`Typed::read`] has left a constant for [`Typed::in_lane`].
    #[inline(always)]
    pub(super) fn is_unread(&self) -> bool {
        self.int == UNREAD
    }

    /// The same, with the lane being matched read of any constant.
    pub(super) fn in_lane(self, cx: &Cx<'_, impl Host<Value = V>>) -> Self {
        let int = match cx.host.only_lane(self.value) {
            _ if !self.is_unread() || !self.is_constant() => self.int,
            Some(Lane::Poison) => ALL_POISON,
            Some(Lane::Undef) => ALL_UNDEF,
            _ => self.flipped(cx, 0),
        };
        Typed { int, ..self }
    }

    /// That lane of a constant, with some bits flipped, as a small signed number.
    #[cold]
    pub(super) fn flipped(&self, cx: &Cx<'_, impl Host<Value = V>>, flips: u128) -> i32 {
        let bits = match cx.host.only_lane(self.value) {
            Some(only) => only.bits(),
            None => cx.lane_to_match(self.value).map(|(bits, _)| bits),
        };
        bits.map_or(NO_INT, |bits| small(Const::new(self.ty, bits ^ flips).signed()))
    }

    /// One that is no constant.
    #[inline(always)]
    pub(super) fn of(value: V, Operation { op, pred, flags }: Operation, ty: Type) -> Self {
        Typed { seen: Seen { value, op, pred, flags }, ty, int: NO_INT }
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
