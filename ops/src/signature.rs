//! How the operand and result types of an operation relate.

use crate::{Type, TypeSet};

/// The type of one operand or result, in terms of a signature's variables `T` and `U`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// `T`.
    T,
    /// `U`, with `T`'s lanes unless the relation is [`Relation::SameSize`].
    U,
    /// `i1`, with `T`'s lanes.
    Bool,
    /// `i1`, with `T`'s lanes or as a scalar.
    Condition,
    /// `{T, i1}`.
    Pair,
    /// The field of `{T, i1}` that the last operand names.
    Field,
    /// A scalar integer of this width that must be a constant.
    Immediate(u32),
    /// A constant integer as wide as the pointer `T`.
    Offset,
    /// One lane of `T`.
    Element,
    /// `U` as a scalar.
    Index,
    /// A constant vector of `i32`, whose lanes may be poison.
    Mask,
    /// `T`'s element, with the mask's lanes.
    Shuffled,
}

/// How `U` stands to `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Any way.
    Free,
    /// `U` is narrower.
    Narrower,
    /// `U` is wider.
    Wider,
    /// `U` is as wide.
    AsWide,
    /// All the lanes of each hold as many bits, and both or neither are pointers.
    SameSize,
}

/// The types that an operation takes and gives.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The operands.
    pub operands: &'static [Slot],
    /// The result.
    pub result: Slot,
    /// What `T` may be.
    pub t: TypeSet,
    /// What `U` may be.
    pub u: TypeSet,
    /// How `U` stands to `T`.
    pub relation: Relation,
}

pub(crate) const fn over(t: TypeSet, operands: &'static [Slot], result: Slot) -> Signature {
    Signature { operands, result, t, u: TypeSet::INT, relation: Relation::Free }
}

pub(crate) const fn cast(t: TypeSet, u: TypeSet, relation: Relation) -> Signature {
    Signature { operands: &[Slot::T], result: Slot::U, t, u, relation }
}

/// A `T` and a `U` give a `T`.
pub(crate) const fn with_second(t: TypeSet, u: TypeSet, relation: Relation) -> Signature {
    Signature { operands: &[Slot::T, Slot::U], result: Slot::T, t, u, relation }
}

const INT: TypeSet = TypeSet::INT;
const FLOAT: TypeSet = TypeSet::FLOAT;
const T: Slot = Slot::T;
const WHOLE_BYTE_PAIRS: TypeSet =
    TypeSet { ints: 0x8000_8000_8000_8000_8000_8000_8000_8000, ..TypeSet::NONE };

pub(crate) const INT1: Signature = over(INT, &[T], T);
pub(crate) const INT2: Signature = over(INT, &[T, T], T);
pub(crate) const INT3: Signature = over(INT, &[T, T, T], T);
pub(crate) const BYTES: Signature = over(WHOLE_BYTE_PAIRS, &[T], T);
pub(crate) const GUARDED: Signature = over(INT, &[T, Slot::Immediate(1)], T);
pub(crate) const SCALED: Signature = over(INT, &[T, T, Slot::Immediate(32)], T);
pub(crate) const OVERFLOW: Signature = over(INT, &[T, T], Slot::Pair);
pub(crate) const THREE_WAY: Signature =
    Signature { u: TypeSet::ints_from(2), ..over(INT, &[T, T], Slot::U) };
pub(crate) const FLOAT1: Signature = over(FLOAT, &[T], T);
pub(crate) const FLOAT2: Signature = over(FLOAT, &[T, T], T);
pub(crate) const FLOAT3: Signature = over(FLOAT, &[T, T, T], T);
pub(crate) const WORD3: Signature = over(TypeSet::only(Type::int(32)), &[T, T, T], T);
pub(crate) const SINGLE3: Signature = over(TypeSet::only(Type::float(32)), &[T, T, T], T);
