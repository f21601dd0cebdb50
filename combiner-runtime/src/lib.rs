//! The combiner under the generated matchers.

mod analysis;
mod host;

pub use analysis::{Analyses, Operand};
pub use host::{Block, Declared, Host, Object};
