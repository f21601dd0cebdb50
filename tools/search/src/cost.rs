//! The cost model.

use ops::{Op, Type};

/// What some instructions cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    /// Roughly their latency on a common machine.
    pub weight: u32,
    /// How many they are.
    pub instructions: u32,
}

/// Whether expressions may have this operation, given that its types are integers.
pub fn is_searched(op: Op) -> bool {
    weight(op).is_some()
}

fn weight(op: Op) -> Option<u32> {
    use Op::*;
    Some(match op {
        Add | Sub | And | Or | Xor | Shl | LShr | AShr | ICmp | Trunc | ZExt | SExt => 1,
        Select | SMin | SMax | UMin | UMax | Abs | BSwap | FShl | FShr => 2,
        Mul | Ctlz | Cttz | Ctpop | UAddSat | USubSat | SCmp | UCmp => 3,
        SAddSat | SSubSat | BitReverse => 5,
        UDiv | SDiv | URem | SRem => 12,
        _ => return None,
    })
}

impl Cost {
    /// The cost of one instruction that gives `ty`. One that is not searched counts as the cheapest.
    pub fn of(op: Op, ty: Type) -> Cost {
        // A division is worth a cast or two to keep narrow.
        let words = if op.may_trap() { ty.width().div_ceil(32) } else { 1 };
        Cost { weight: weight(op).unwrap_or(1) * words, instructions: 1 }
    }

    /// Whether this weighs less, in no more instructions.
    pub fn beats(self, other: Cost) -> bool {
        self.weight < other.weight && self.instructions <= other.instructions
    }
}

impl std::ops::Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        let instructions = self.instructions + other.instructions;
        Cost { weight: self.weight + other.weight, instructions }
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), |sum, cost| sum + cost)
    }
}
