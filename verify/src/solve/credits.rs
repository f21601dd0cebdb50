//! Which engines a verdict is owed to.

use std::fmt;

bitflags::bitflags! {
    /// Some engines, as a verdict names them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Credits: u16 {
        /// For every width: rewriting, and the laws of a ring.
        const ALGEBRA = 1;
        /// For every width: a machine that reads the bits in turn.
        const AUTOMATON = 1 << 1;
        /// For every width: Z3, on the bits at a few unknown places.
        const PLACES = 1 << 2;
        /// For every width: Z3, on integers.
        const NUMBERS = 1 << 3;
        /// Rewriting left nothing to decide.
        const SIMPLIFIER = 1 << 4;
        /// Edge and random values, which can only refute.
        const SAMPLING = 1 << 5;
        /// Decision diagrams.
        const DIAGRAMS = 1 << 6;
        /// Products, quotients and rounding were known only by their laws.
        const LAWS = 1 << 7;
        /// Z3, on bit-vectors and floats.
        const Z3_BITS = 1 << 8;
        /// Z3, on integers.
        const Z3_INTEGERS = 1 << 9;
        /// Z3, on the reals.
        const Z3_REALS = 1 << 10;
    }
}

impl Credits {
    /// Their names in a verdict.
    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-")).collect()
    }
}

impl fmt::Display for Credits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().join(", "))
    }
}
