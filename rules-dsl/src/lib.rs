//! The rule language.
//!
//! ```
//! let source = rules_dsl::Source::new("mine.opt", "Name: add_zero\n%r = add %x, 0\n=>\n%r = %x\n");
//! let rules = rules_dsl::load(&source);
//! assert_eq!(rules[0].name, "add_zero");
//! assert!(rules[0].members.is_ok());
//! ```

mod diagnostic;
mod emit;
mod evaluate;
mod format;
#[doc(hidden)]
pub mod ledger;
mod load;
mod lower;
#[doc(hidden)]
pub mod reading;
pub mod rule;
mod source;
mod syntax;
mod tree;
mod typing;

pub use diagnostic::Diagnostic;
pub use emit::{emit, expand};
pub use evaluate::{Env, FactArg};
pub use format::format;
pub use load::{Example, Written, load};
pub use source::Source;
