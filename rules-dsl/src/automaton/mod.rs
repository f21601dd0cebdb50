//! The automaton of a root operation: the tests of all its rules' sources, each made once where
//! rules agree on it. This module chooses and orders the tests, and knows nothing of Rust.
//!
//! An automaton does not stop at a match: it finds them all, and the first in file order that makes a
//! plan wins. So tests may come in any order, but for one invariant. Each rule's loops over commuted
//! forms nest as the interpreter's choices do, so that its matches are found in the same order.

mod guard;
mod order;
mod source;
mod split;

use ops::{Flags, Op, PredSet, Type, TypeSet};

use crate::rule::Shape;
pub(crate) use guard::plain_width;
pub(crate) use source::Pattern;

/// The operand to take at each level from the root, once they have been put in order.
pub(crate) type Path = Vec<u8>;

/// How the first two operands are put in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    Written,
    Either,
    ConstantLast,
    ConstantFirst,
}

/// A step that binds operands of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opening {
    Operand(u8),
    Pair(Way),
    /// Binds the predicate too.
    Compare(Way),
    /// As written, and with the compare inverted and the arms swapped.
    Select,
    Address,
}

impl Opening {
    /// The operands that it binds.
    pub fn operands(self) -> std::ops::Range<u8> {
        match self {
            Opening::Operand(index) => index..index + 1,
            Opening::Pair(_) | Opening::Compare(_) => 0..2,
            Opening::Select => 0..3,
            Opening::Address => 0..4,
        }
    }

    /// Whether it goes on only if this operand is a constant.
    pub fn finds_constant(self, index: u8) -> bool {
        let (Opening::Pair(way) | Opening::Compare(way)) = self else { return false };
        matches!((way, index), (Way::ConstantLast, 1) | (Way::ConstantFirst, 0))
    }

    /// Whether it goes on in more than one way.
    pub fn loops(self) -> bool {
        matches!(self, Opening::Pair(Way::Either) | Opening::Compare(Way::Either) | Opening::Select)
    }
}

/// The type of a lane of a value, or of its first field if it is a pair.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    pub of: Path,
    pub pair: bool,
}

/// A test of types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Guard {
    In(Scalar, TypeSet),
    Is(Scalar, Type),
    SameType(Path, Path),
    SameScalar(Scalar, Scalar),
    Shape(Path, Shape),
    SameLanes(Path, Path),
    Narrower(Path, Path),
    SameWidth(Path, Path),
    SameSize(Path, Path),
}

/// One step of matching.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Op(Path),
    HasFlags(Path, Flags),
    /// Whether the root lacks one of these flags.
    MayGain(Flags),
    Same(Path, Path),
    IsVariable(Path),
    /// Whether it is an instruction that a rule could match, or else perhaps a constant.
    MayAnswer(Path, bool),
    Pred(Path),
    SamePred(Path, Path),
    /// The number that a constant is, or that it is all poison or all undef.
    Int(Path),
    AboveIntMin(Path),
    Open(Path, Opening),
    IsSplat(Path),
    /// Whether the lane being matched is not poison.
    IsDefined(Path),
    Guard(Guard),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    Op(Op),
    Preds(PredSet),
    Int(i32),
    Poison,
    Undef,
}

/// Steps that are all taken, whatever the others find.
pub(crate) type Block = Vec<Step>;

#[derive(Debug)]
pub(crate) enum Step {
    /// The pattern with this index matches.
    Accept(usize),
    /// At most one of the answers is given.
    Ask(Question, Vec<(Answer, Block)>),
    /// Goes on in one of [`Automaton::parts`].
    Call(usize),
}

#[derive(Debug)]
pub(crate) struct Automaton {
    pub start: Block,
    /// Blocks that are set apart, so that none is long. Each is called from one place.
    pub parts: Vec<Block>,
}

impl Automaton {
    /// For the sources of rules that have the same root operation.
    pub fn plan(patterns: &[Pattern]) -> Automaton {
        split::split(order::merge(patterns))
    }
}
