//! A rule as functions `@src` and `@tgt`, which the prover writes and then proves.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{fs, io};

/// The pairs for a rule's text, or why there are none that the prover proves.
pub fn pairs(prover: &Path, rule: &str) -> io::Result<Result<String, &'static str>> {
    let folder = tempfile::tempdir()?;
    let run = |arguments: &[&str], file: &str, text: &[u8]| -> io::Result<Output> {
        let path = folder.path().join(file);
        fs::write(&path, text)?;
        Command::new(prover).arg("verify").args(arguments).arg(path).stdin(Stdio::null()).output()
    };
    let emitted = run(&["--emit", "ll"], "rule.opt", rule.as_bytes())?;
    if !emitted.status.success() {
        return Ok(Err("the prover could not write it as a pair of functions"));
    }
    Ok(match run(&["--timeout", "60"], "pair.ll", &emitted.stdout)?.status.success() {
        true => Ok(String::from_utf8_lossy(&emitted.stdout).into_owned()),
        false => Err("the prover did not prove it as a pair of functions"),
    })
}
