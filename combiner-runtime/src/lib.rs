//! The combiner under the generated matchers.

mod host;

pub use host::{Block, Declared, Host, Object};
