//! How a matcher reads an instruction or a constant. The rule compiler chooses, and the combiner obeys.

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
