//! Input and output, where no path or `-` means the standard stream.
//!
//! A command names its outputs before it does any work, and holds each against every file that it
//! reads or writes, so that one which would lose data is refused while nothing has changed.

mod input;
mod output;
mod replace;

use std::path::Path;

pub use driver::report;
pub use input::{Bytes, Input};
pub use output::Output;

fn named(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// Writes a command's result on standard output.
pub fn print(text: &str) -> Result<(), String> {
    Output::new(None)?.write_text(text)
}
