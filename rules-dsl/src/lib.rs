//! The rule language.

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
