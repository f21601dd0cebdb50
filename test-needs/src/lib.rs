//! What tests need from outside the repository.
//!
//! A test whose tool or data is missing is skipped, with a notice. If `CI` is set in the
//! environment it fails instead, so that a passing run has checked everything.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Whether a program can be run.
#[track_caller]
pub fn tool(program: impl AsRef<OsStr>) -> bool {
    let is_there = Command::new(&program).arg("--version").output().is_ok();
    if !is_there {
        skip(&format!("the program {}", program.as_ref().display()));
    }
    is_there
}

/// Whether a file of the system's is there, such as a header.
#[track_caller]
pub fn file(path: &str) -> bool {
    let is_there = Path::new(path).is_file();
    if !is_there {
        skip(&format!("the file {path}"));
    }
    is_there
}

/// A file, or a folder with something in it, at this path in the data beside the project.
#[track_caller]
pub fn data(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(path);
    let is_there = path.is_file() || path.read_dir().is_ok_and(|mut all| all.next().is_some());
    if !is_there {
        skip(&format!("the data in {}", path.display()));
    }
    is_there.then_some(path)
}

#[track_caller]
fn skip(missing: &str) {
    assert!(std::env::var_os("CI").is_none(), "{missing} is missing, and CI may skip no test");
    // The harness hides what `eprintln!` writes.
    let _ = writeln!(std::io::stderr(), "skipped: {missing} is missing");
}
