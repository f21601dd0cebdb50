//! Tests what runs, with no solver: generates functions, optimises them, and runs both versions.
//!
//! Only tests use this crate. [`Generator`] makes random functions, and [`Hunt`] looks for faults
//! with them.

mod calls;
mod hunt;
mod random;

pub use calls::{Call, calls};
pub use hunt::{Fault, Hunt, TRADES, Tally};
pub use random::Generator;
