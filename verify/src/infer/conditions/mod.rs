//! Expressions and conditions over a rule's constants: listing the short ones, and picking among
//! them by examples. Nothing here knows of rules or of the prover.

mod atoms;
mod formula;
mod grammar;
mod learn;

pub use atoms::{Vocabulary, atoms};
pub use formula::{Condition, Example, Formula, Leaf, Role, Test, Unary};
pub use grammar::equal_to;
pub use learn::{Alternative, Label, Problem, spell};
