//! The points on which LangRef, Alive2 and the back ends disagree.
//!
//! A rule must hold under each reading, and both of its sides run under the same one. Leaving the
//! point to each instruction would not do: the source could then rely on a freedom that only one
//! reading gives it.

use ops::{Choice, Op};

/// A point that has several readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dispute {
    OpposedZeros,
    SignallingOperand,
    Rounding,
    /// Whether a shuffle reads a lane anew each time that its mask names it.
    RepeatedLane,
}

impl Dispute {
    /// The reading of [`Dispute::RepeatedLane`] under which a lane is read anew.
    pub const ANEW: usize = 1;

    /// The dispute over whether an instruction has this choice.
    pub fn over(choice: Choice) -> Option<Dispute> {
        match choice {
            Choice::OpposedZeros => Some(Dispute::OpposedZeros),
            Choice::SignallingOperand => Some(Dispute::SignallingOperand),
            Choice::Rounding => Some(Dispute::Rounding),
            Choice::OperandZero | Choice::Fusing | Choice::Nan | Choice::ResultZero => None,
        }
    }

    /// Those that bear on an operation.
    pub fn about(op: Op) -> &'static [Dispute] {
        match op.reduced().unwrap_or(op) {
            Op::MinNum | Op::MaxNum => &[Dispute::OpposedZeros, Dispute::SignallingOperand],
            Op::ShuffleVector => &[Dispute::RepeatedLane],
            _ if op.is_fixed_point() => &[Dispute::Rounding],
            _ => &[],
        }
    }

    /// Its readings, in words. For a choice, the last leaves it open, and each other insists on the
    /// candidate with its own index.
    pub fn readings(self) -> &'static [&'static str] {
        match self {
            Dispute::OpposedZeros => &[
                "`minnum` and `maxnum` put -0.0 below 0.0",
                "`minnum` and `maxnum` of two zeros give either",
            ],
            Dispute::SignallingOperand => &[
                "`minnum` and `maxnum` of a signalling NaN give a NaN",
                "`minnum` and `maxnum` ignore a signalling NaN",
                "`minnum` and `maxnum` may ignore a signalling NaN",
            ],
            Dispute::Rounding => &[
                "a fixed-point product is rounded down",
                "a fixed-point product is rounded either way",
            ],
            Dispute::RepeatedLane => {
                &["a shuffle reads a repeated lane once", "a shuffle reads a repeated lane anew"]
            }
        }
    }

    /// How many of its readings insist on a candidate.
    pub fn strict_readings(self) -> usize {
        self.readings().len() - 1
    }
}
