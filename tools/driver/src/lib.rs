//! What the `peep` command and the plug-in share: the options of a run, the rules that they name
//! with the duty of proving them, and what can be shown of a run.
//!
//! This crate is internal to peep, and any release may change it.

mod inspector;
mod log;
mod options;
mod prover;
pub mod rule_files;
mod rulebook;

use std::fmt::Display;
use std::io::{self, Write};

pub use inspector::Inspector;
pub use log::Log;
pub use options::Options;
pub use prover::Prover;
pub use rulebook::{Rulebook, cycle_warning};

/// Why nothing may run.
#[derive(Debug)]
pub struct Refusal {
    /// What a command exits with.
    pub code: u8,
    /// The cause.
    pub message: String,
}

/// For bad input or usage.
impl From<String> for Refusal {
    fn from(message: String) -> Refusal {
        Refusal { code: 2, message }
    }
}

/// Prints a line on standard error. If that is closed, there is no one left to tell.
pub fn report(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}
