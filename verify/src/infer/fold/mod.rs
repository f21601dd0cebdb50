//! One concrete rewrite, with every type and constant as it is: what is to be generalised.
//!
//! It is read from a `pair` of functions or from a `rule`. Neither reading is trusted, since all
//! that comes of a fold is written as a rule and proved.

mod facts;
mod graph;
mod pair;
mod rule;

pub use graph::{Claim, Fold, Id, Kind, Known, Node};
pub use pair::{Reading, readings};
pub use rule::{is_concrete, is_typed, of_rule};
