//! What can be known about values that are not constants.

use std::marker::PhantomData;

use ops::{Analysis, Const, Fact};

use crate::Host;

/// What a fact is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<V> {
    /// A value of the function.
    Value(V),
    /// A constant that a rule computed, in every lane.
    Const(Const),
}

/// The analyses of one function at a time.
pub struct Analyses<V>(PhantomData<V>);

impl<V> Default for Analyses<V> {
    fn default() -> Self {
        Analyses(PhantomData)
    }
}

impl<V: Copy + Eq> Analyses<V> {
    /// Analyses that know nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves on to another function.
    pub fn reset(&mut self) {}

    /// Call before `value` is replaced, loses flags or has an operand changed.
    pub fn changed<H: Host<Value = V>>(&mut self, _host: &H, _value: V) {}

    /// Call when an edge of the control-flow graph changes.
    pub fn cfg_changed(&mut self) {}

    /// A bound on `value` that holds just before the instruction `at`.
    pub fn bound<H: Host<Value = V>>(
        &mut self,
        host: &mut H,
        analysis: Analysis,
        value: V,
        _at: V,
    ) -> Const {
        let ty = host.ty(value);
        match analysis {
            Analysis::SignBits => Const::new(ty, 1),
            Analysis::UnsignedHigh => Const::int(ty, -1),
            Analysis::SignedLow => Const::sign_bit(ty),
            Analysis::SignedHigh => !Const::sign_bit(ty),
            _ => Const::new(ty, 0),
        }
    }

    /// Whether `fact` is known to hold just before the instruction `at`.
    pub fn fact<H: Host<Value = V>>(
        &mut self,
        _host: &mut H,
        _fact: Fact,
        _operands: &[Operand<V>],
        _at: V,
    ) -> bool {
        false
    }
}
