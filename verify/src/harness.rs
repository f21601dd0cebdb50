//! One `cargo test` test for each rule.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use rules_dsl::Written;

use crate::Prover;
use crate::files::{self, File};

/// Proves the rules in a file or folder, each as a test named `file::rule`, which Z3 alone must
/// pass too at its small widths. Call it from `main` in a test that has `harness = false`.
pub fn test_rules(path: impl AsRef<Path>) -> ExitCode {
    crate::start_threads(None);
    let mut prover = Prover::for_use();
    prover.waits_for_z3 = true;
    let prover = Arc::new(prover);
    let (mut files, mut errors) = files::read_all(&[path.as_ref().into()]);
    files.retain(|file| !file.rules.is_empty());
    errors.extend(
        (files.is_empty() && errors.is_empty())
            .then(|| format!("there is no rule in {}", path.as_ref().display())),
    );
    let unread = errors.into_iter().map(|error| Trial::test("read", || Err(error.into())));
    let mut trials: Vec<_> = unread.collect();
    for file in files.into_iter().map(Arc::new) {
        let stem = Path::new(&file.source.name).file_stem().unwrap_or_default().to_string_lossy();
        for (index, written) in file.rules.iter().enumerate() {
            let (prover, shared) = (prover.clone(), file.clone());
            trials.push(Trial::test(format!("{stem}::{}", written.name), move || {
                prove(&prover, &shared, &shared.rules[index])
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn prove(prover: &Prover, file: &File, written: &Written) -> Result<(), Failed> {
    let report = prover.check(written);
    match report.diagnostic {
        Some(fault) => Err(fault.render(&file.source).into()),
        None if report.z3_agrees => Ok(()),
        None => Err("it is proved, but Z3 alone stalls on it at its smallest types".into()),
    }
}
