//! What no proof of one rule shows, found by running rules on functions that are made to suit them.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! - [`Instances`] and [`witness`] make functions that a rule applies to.
//! - [`Optimiser`] rewrites a module's text, and says what fired.
//! - [`Check`] finds cycles and hidden rules, and [`run_example`] runs a rule's examples.

mod check;
#[doc(hidden)]
pub mod draft;
mod example;
mod instance;
mod optimiser;
mod witness;

pub use check::{Check, CheckedFile, Fault};
pub use example::{example_module, run_example};
#[doc(hidden)]
pub use instance::{Dress, is_valid};
pub use instance::{Instances, Variety};
pub use optimiser::{AnyRules, Optimised, Optimiser};
pub use witness::{witness, witnesses};
