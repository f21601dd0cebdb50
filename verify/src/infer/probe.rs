//! What only running the combiner shows. This crate does not know it, so `peep` is asked.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// The lines that `peep probe` prints of `input`. There are none if it cannot be run.
pub fn ask(peep: Option<&Path>, arguments: &[String], input: &str) -> Vec<String> {
    let run = || {
        let mut command = Command::new(peep?);
        command.arg("probe").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().ok()?;
        // It reads all before it writes, and if it does not, it has failed and prints nothing.
        let _ = child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes()));
        String::from_utf8(child.wait_with_output().ok()?.stdout).ok()
    };
    run().unwrap_or_default().lines().map(Into::into).collect()
}
