//! Fingerprints all that a verdict depends on, so that a record is believed only by its own prover.

use std::{fs, io};

use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3;

/// The front end, the evaluator, the prover, and the versions of Z3 and of the crates that they use.
const SOURCES: [&str; 5] =
    ["../rules-dsl/src", "../ops/src", "../verify/src", "../.cargo/config.toml", "../Cargo.lock"];
/// The parts of those that no verdict depends on.
const BYSTANDERS: [&str; 8] =
    ["automaton", "emit", "infer", "host.rs", "conformance.rs", "tests", "tests.rs", "mutants.rs"];

fn main() -> io::Result<()> {
    let mut hash = Xxh3::new();
    let matters = |entry: &DirEntry| BYSTANDERS.iter().all(|&name| entry.file_name() != name);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        for entry in WalkDir::new(source).sort_by_file_name().into_iter().filter_entry(matters) {
            let entry = entry?;
            if entry.file_type().is_file() {
                hash.update(&fs::read(entry.path())?);
            }
        }
    }
    println!("cargo::rustc-env=PROVER_FINGERPRINT={:032x}", hash.digest128());
    Ok(())
}
