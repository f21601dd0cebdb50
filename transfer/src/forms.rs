//! How a result stands to its operands, whatever their bounds.
//!
//! The operands are a `base` and, second unless the operation commutes, what it is changed `by`.
//! Bounds are asked for only when they matter.

use ops::{Flags, Op, Operation};

use crate::bounds::Bounds;
use crate::word::{Bits, Integer};

/// How many of the first operands the result is never above, read as unsigned.
#[inline]
pub fn shrinks(Operation { op, flags, .. }: Operation) -> usize {
    match op {
        Op::And | Op::UMin => 2,
        Op::LShr | Op::UDiv | Op::URem | Op::USubSat => 1,
        Op::Sub => flags.contains(Flags::NUW).into(),
        _ => 0,
    }
}

/// Whether the result is below neither operand, read as unsigned.
#[inline]
pub fn grows(Operation { op, flags, .. }: Operation) -> bool {
    matches!(op, Op::Or | Op::UMax | Op::UAddSat) || op == Op::Add && flags.contains(Flags::NUW)
}

/// Whether the result is the base or lies beyond it in the signed order: above it if `up`, or else below.
#[inline]
pub fn steps<W: Bits>(
    Operation { op, flags, .. }: Operation,
    up: bool,
    by: impl FnOnce() -> Bounds<W>,
) -> bool {
    match op {
        Op::SMin | Op::SMax => up == (op == Op::SMax),
        Op::Add | Op::Sub if flags.contains(Flags::NSW) => match up == (op == Op::Add) {
            true => by().slo >= Integer::ZERO,
            false => by().shi <= Integer::ZERO,
        },
        _ => false,
    }
}

/// Whether two results differ if just one of the two operands does.
#[inline]
pub fn is_sum(Operation { op, flags, .. }: Operation) -> bool {
    matches!(op, Op::Add | Op::Sub | Op::Xor) || flags.contains(Flags::DISJOINT)
}

/// Whether [`moves`] may hold.
#[inline]
pub fn may_move(operation: Operation) -> bool {
    is_sum(operation)
        || operation.flags.intersects(Flags::WRAP) && matches!(operation.op, Op::Mul | Op::Shl)
}

/// Whether the result differs from the base.
#[inline]
pub fn moves<W: Bits>(
    operation: Operation,
    by: &Bounds<W>,
    base: impl FnOnce() -> Bounds<W>,
) -> bool {
    may_move(operation)
        && by.ulo > W::from(operation.op == Op::Mul)
        && (is_sum(operation) || base().ulo.is_set())
}

/// Whether different operands give different results, for an operation of one operand.
#[inline]
pub fn is_injective(op: Op) -> bool {
    matches!(op, Op::ZExt | Op::SExt | Op::BSwap | Op::BitReverse)
}

/// Whether different first operands give different results, with the same second.
#[inline]
pub fn is_injective_by<W: Bits>(operation: Operation, by: impl FnOnce() -> Bounds<W>) -> bool {
    let is_exact = operation.flags.intersects(Flags::WRAP | Flags::EXACT);
    match operation.op {
        Op::Shl | Op::LShr | Op::AShr => is_exact,
        Op::Mul => {
            let factor = by();
            (factor.one & W::ONE).is_set() || is_exact && factor.ulo.is_set()
        }
        _ => is_sum(operation),
    }
}

/// Operands such that, if the set bits of each are its low ones, so are the result's.
#[inline]
pub fn keeps_low_masks(op: Op) -> Option<std::ops::Range<usize>> {
    match op {
        Op::LShr | Op::AShr | Op::ZExt | Op::SExt | Op::Trunc => Some(0..1),
        Op::And | Op::Or | Op::UMin | Op::UMax | Op::SMin | Op::SMax => Some(0..2),
        Op::Select => Some(1..3),
        _ => None,
    }
}
