//! Which operations make poison, and which pass it on.

use ops::{Flags, Op, Type};

/// When an operation with no flags may be poison, though no operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partial {
    /// It is total.
    Never,
    /// Only where the operand at this index is this number or more.
    From(usize, usize),
    /// On any operands.
    Anywhere,
}

/// When `op` is so, given the type of its first operand.
#[inline]
pub fn partial(op: Op, first: impl FnOnce() -> Type) -> Partial {
    match op {
        Op::Shl | Op::LShr | Op::AShr | Op::UShlSat | Op::SShlSat => {
            Partial::From(1, first().width() as usize)
        }
        Op::Abs | Op::Ctlz | Op::Cttz => Partial::From(1, 1),
        Op::ExtractElement => Partial::From(1, first().lanes().count()),
        Op::InsertElement => Partial::From(2, first().lanes().count()),
        Op::FpToUi | Op::FpToSi | Op::UMulFix | Op::SMulFix => Partial::Anywhere,
        _ => Partial::Never,
    }
}

/// The flags that make no poison.
pub const HARMLESS: Flags = Flags::LICENCES.union(Flags::NSZ);

/// Whether poison in a lane of the result comes only from that lane of the operands, given the
/// types of the first of them and of the result.
#[inline]
pub fn keeps_lanes(op: Op, types: impl FnOnce() -> [Type; 2]) -> bool {
    match op {
        Op::BitCast => {
            let [from, to] = types();
            from.lanes() == to.lanes()
        }
        Op::Gep => !types()[1].lanes().is_vector(),
        op => op < Op::Perm,
    }
}

/// For an operation that keeps lanes: how many of its first operands pass their poison on, at most.
#[inline]
pub fn passing(op: Op) -> usize {
    match op {
        Op::Freeze => 0,
        Op::Select => 1,
        _ => usize::MAX,
    }
}
