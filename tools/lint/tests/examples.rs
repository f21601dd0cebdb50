//! One test for each `Fires:` and `Keeps:` line of the library.

use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use patterns::Library;
use rules_dsl::Source;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for &(file, text) in Library::SOURCES {
        let source = Arc::new(Source::new(file, text));
        for written in rules_dsl::load(&source).into_iter().map(Arc::new) {
            for (index, example) in written.examples.iter().cloned().enumerate() {
                let kind = if example.fires { "fires" } else { "keeps" };
                let name = format!("{}::{kind}_{}", written.name, index + 1);
                let (source, written) = (source.clone(), written.clone());
                trials.push(Trial::test(name, move || {
                    let outcome = lint::run_example(&source, &written, &example);
                    outcome.map_err(|fault| fault.render(&source).into())
                }));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
