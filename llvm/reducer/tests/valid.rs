//! Whatever the test says, every candidate passes LLVM's verifier, and none comes twice.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use reducer::{Error, Reducer, pass_names};

/// What LLVM's verifier has against `text`.
fn objection(text: &str) -> Option<String> {
    let mut command = Command::new("llvm-as-22");
    let command = command.arg("--disable-output").stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let result = child.wait_with_output().unwrap();
    (!result.status.success()).then(|| String::from_utf8_lossy(&result.stderr).into_owned())
}

/// Reduces with a test that accepts some candidates by chance, for `budget` tests.
fn check(path: &Path, passes: &[&str], budget: usize) -> Option<String> {
    let text = fs::read_to_string(path).unwrap();
    let seen = Mutex::new(HashSet::new());
    let test = |candidate: &str| {
        let (mut seen, mut hasher) = (seen.lock().unwrap(), DefaultHasher::new());
        assert!(seen.insert(candidate.to_owned()), "tested twice:\n{candidate}");
        candidate.hash(&mut hasher);
        match seen.len() {
            1 => Ok(true),
            _ if candidate.is_empty() => Ok(false),
            _ if let Some(objection) = objection(candidate) => {
                Err(format!("{objection}\n{candidate}"))
            }
            count if count == 2 + usize::from(seen.contains("")) => Ok(true),
            count if count > budget => Err(String::new()),
            count => Ok(count > 4 && hasher.finish() % 3 == 0),
        }
    };
    match (Reducer { passes, jobs: 1, test: &test, progress: &mut |_| Ok(()) }).run(&text) {
        Err(Error::Stopped(cause)) if cause.is_empty() => None,
        result => result.err().map(|error| format!("{} {passes:?}: {error}", path.display())),
    }
}

/// Checks the files in `data`, or more lightly the files that `PEEP_REDUCE_FILES` lists.
#[test]
fn every_candidate_is_valid() {
    if !test_needs::tool("llvm-as-22") {
        return;
    }
    let (files, budget): (Vec<PathBuf>, _) = match env::var("PEEP_REDUCE_FILES") {
        Ok(list) => (list.split_whitespace().map(PathBuf::from).collect(), 4),
        Err(_) => (["tests/data/mixed.ll", "tests/data/calls.ll"].map(PathBuf::from).into(), 16),
    };
    let mut faults = Vec::new();
    for path in &files {
        faults.extend(pass_names().iter().filter_map(|pass| check(path, &[pass], budget)));
        faults.extend(check(path, &pass_names(), 3 * budget));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n=====\n"));
}
