//! How a matcher reads an instruction or a constant. The rule compiler chooses, and the combiner obeys.

use crate::Type;

/// As a [`small_int`]: a number that is not small. No rule tests for one this low.
pub const NO_INT: i32 = i32::MIN;
/// As a [`small_int`]: a constant that is not just one word, whose lanes have yet to be read.
pub const UNREAD: i32 = NO_INT + 1;
/// Once they have been: every lane is poison.
pub const ALL_POISON: i32 = NO_INT + 2;
/// Once they have been: every lane is undef.
pub const ALL_UNDEF: i32 = NO_INT + 3;

/// A number, if it is small.
#[inline(always)]
pub fn small(number: impl TryInto<i32>) -> i32 {
    number.try_into().ok().filter(|&number| number > ALL_UNDEF).unwrap_or(NO_INT)
}

/// A constant as an automaton tests it, from its [`Host::word`](crate::Host::word): its bits as a
/// signed number, if that is small.
#[inline(always)]
pub fn small_int(ty: Type, word: Option<u64>) -> i32 {
    match (word, u64::BITS.wrapping_sub(ty.width())) {
        (Some(bits), unused @ ..64) => small((bits as i64) << unused >> unused),
        _ => UNREAD,
    }
}

/// How the first two operands of an instruction are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// As they stand.
    Written,
    /// As they stand, and then swapped.
    Either,
    /// With a constant second.
    ConstantLast,
    /// With a constant first.
    ConstantFirst,
}

/// Which vector constants match. A scalar always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Take {
    /// One whose lanes are all the same.
    Splat,
    /// Any, a lane at a time. A poison or undef lane reads as the first lane that is neither: that
    /// refines the source, and is sound so long as nothing computed from the real constant is reused,
    /// analysed or frozen.
    Lane,
    /// One without poison or undef, a lane at a time.
    DefinedLane,
}
