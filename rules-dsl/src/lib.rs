//! The rule language.

mod diagnostic;
mod evaluate;
pub mod rule;
mod source;
mod typing;

pub use diagnostic::Diagnostic;
pub use evaluate::{Env, FactArg};
pub use source::Source;
