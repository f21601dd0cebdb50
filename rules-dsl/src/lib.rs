//! The rule language.

mod diagnostic;
mod evaluate;
mod load;
mod lower;
pub mod rule;
mod source;
mod syntax;
mod typing;

pub use diagnostic::Diagnostic;
pub use evaluate::{Env, FactArg};
pub use load::{Example, Written, load};
pub use source::Source;
