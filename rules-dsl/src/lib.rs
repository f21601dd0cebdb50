//! The rule language.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! ```
//! let source = rules_dsl::Source::new("mine.opt", "Name: add_zero\n%r = add %x, 0\n=>\n%r = %x\n");
//! let rules = rules_dsl::load(&source);
//! assert_eq!(rules[0].name, "add_zero");
//! assert!(rules[0].members.is_ok());
//! ```

#[cfg(feature = "codegen")]
mod automaton;
mod diagnostic;
mod domain;
#[cfg(feature = "codegen")]
mod emit;
mod evaluate;
pub mod files;
mod fingerprint;
mod format;
mod load;
mod lower;
pub mod outline;
pub mod reading;
pub mod rule;
mod source;
mod syntax;

pub use diagnostic::{Diagnostic, Repair};
pub use domain::Listing;
#[cfg(feature = "codegen")]
pub use emit::{emit, expand};
pub use evaluate::{Env, FactArg};
pub use fingerprint::digest;
pub use format::format;
pub use load::{Example, Written, faults, load, load_unbounded};
pub use source::Source;
