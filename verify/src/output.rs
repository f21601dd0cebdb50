//! Writing to the standard streams.

use std::fmt::Display;
use std::io::{self, Write};

/// Writes a result. A reader that has gone does not change the verdicts, but output that is lost
/// in any other way ends the program, so that it cannot pass for complete.
pub fn print(text: impl Display) {
    let mut out = io::stdout().lock();
    if let Err(error) = write!(out, "{text}").and_then(|()| out.flush())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        report(format_args!("error: cannot write <stdout>: {error}"));
        std::process::exit(2);
    }
}

/// Prints a line on standard error. If that is closed, there is no one left to tell.
pub fn report(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
