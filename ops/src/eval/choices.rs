//! The places where an operation may give one of several results.

use std::ops::RangeInclusive;

use crate::{Const, Type, Value};

/// A kind of choice. A lane makes them in the order of this list, each only if it arises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// Under `nsz`, a float operand that is zero is read as itself or with the other sign. Asked
    /// for each such operand from the left, but not by `select` or `fcmp`.
    OperandZero,
    /// `fmuladd` is rounded once, or after each step. Asked only if the results differ. A NaN among
    /// the candidates stands for any, and [`Choice::Nan`] follows.
    Fusing,
    /// `minnum` or `maxnum` of a signalling NaN and a number is a NaN, or the number.
    SignallingOperand,
    /// `minnum` or `maxnum` of `-0.0` and `+0.0` is the one that LangRef asks for, which puts `-0.0`
    /// below, or the other, which some back ends give.
    OpposedZeros,
    /// A fixed-point product that is not exact is rounded down, or up.
    Rounding,
    /// The bits of a NaN result of anything but `fneg`, `fabs`, `copysign`, `select` and `bitcast`.
    /// It has either sign, and is the quiet NaN with no payload, or a NaN operand made quiet, or a
    /// NaN operand unchanged. `fptrunc` and `fpext` keep the high bits of a payload, and cannot leave
    /// it unchanged if no set bit remains.
    Nan,
    /// Under `nsz`, a result that is zero stays as it is or takes the other sign. `select` asks too.
    ResultZero,
}

/// Settles whatever the operands leave open. The defaults are what LLVM's constant folder picks.
///
/// `nnan` and `ninf` make poison of a result or a float operand of that class; on `select`, only of
/// the result.
pub trait Choices {
    /// The index of one of two or more different `candidates`, which are the bits of results.
    fn pick(&mut self, _choice: Choice, _candidates: &[u128]) -> usize {
        0
    }

    /// What `freeze` makes of a poison lane of the scalar type `ty`: bits that fit it, with any
    /// provenance for a pointer.
    fn frozen(&mut self, _ty: Type) -> u128 {
        0
    }

    /// The provenance that `inttoptr` gives a pointer. It must depend on the address alone.
    fn provenance(&mut self, _address: Const) -> u64 {
        Value::WILDCARD
    }

    /// The addresses from the start of a provenance's object to one past its end, if it has one.
    ///
    /// Address 0 and provenance 0 lie in no object, whatever this says. `gep inbounds` is poison
    /// unless its whole offset is zero, or both its base and its result lie in these bounds.
    fn bounds(&mut self, _provenance: u64) -> Option<RangeInclusive<u64>> {
        Some(1..=u64::MAX)
    }
}

/// Picks what LLVM's constant folder picks.
#[derive(Clone, Copy, Debug, Default)]
pub struct LlvmChoices;

impl Choices for LlvmChoices {}

/// Picks as [`LlvmChoices`] does, and notes where some back end could not give that result.
pub(super) struct Contested(pub bool);

impl Choices for Contested {
    fn pick(&mut self, choice: Choice, _: &[u128]) -> usize {
        self.0 |= choice == Choice::SignallingOperand;
        0
    }
}

/// Notes whether there was a choice.
pub(super) struct Noticed(pub bool);

impl Choices for Noticed {
    fn pick(&mut self, _: Choice, _: &[u128]) -> usize {
        self.0 = true;
        0
    }
}
