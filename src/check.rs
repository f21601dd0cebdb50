//! `peep check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use combiner_runtime::Interpreter;
use lint::{Check, CheckedFile};
use patterns::Library;
use rules_dsl::{Diagnostic, Source};

use crate::rule_files::{self, RuleFile};
use crate::{Outcome, files};

#[derive(clap::Args)]
pub struct Options {
    /// Rule files, or folders of them, in the order in which they are tried [default: the library]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check them ahead of the built-in rules and folds, as `peep opt --rules` runs them
    #[arg(long)]
    builtin: bool,
}

pub fn run(options: &Options) -> Outcome {
    let given = rule_files::read(&options.paths)?;
    rule_files::warn_of_ruleless(&given);
    if !given.is_empty() && given.iter().all(|(_, rules)| rules.is_empty()) {
        return Err("there is no rule to check".into());
    }
    let invalid = rule_files::report_faults(&given);
    let folds = options.builtin
        || given.is_empty()
        || given.iter().any(|(source, _)| place_in_library(&source.name).is_some());
    let files = arrange(given, folds);
    let mut interpreter = Interpreter::default();
    let faults = if options.paths.is_empty() {
        Check { files: &files, rules: patterns::for_llvm(), folds }.run()
    } else {
        files.iter().for_each(|file| interpreter.add_all(&file.source.name, &file.rules));
        Check { files: &files, rules: &interpreter, folds }.run()
    };
    for (source, fault) in &faults {
        files::report(format_args!("{}\n", fault.render(source)));
    }
    let rules: usize =
        files.iter().filter(|file| file.is_checked).map(|file| file.rules.len()).sum();
    files::report(format_args!(
        "rules checked: {}; faults found: {}",
        rules - invalid,
        faults.len()
    ));
    Ok(ExitCode::from(if faults.is_empty() { 2 * u8::from(invalid > 0) } else { 1 }))
}

/// The faults of one file, as `--builtin` finds them.
pub fn beside_library(source: Source) -> Vec<Diagnostic> {
    let rules = rules_dsl::load(&source);
    let (files, mut interpreter) = (arrange(vec![(source, rules)], true), Interpreter::default());
    files.iter().for_each(|file| interpreter.add_all(&file.source.name, &file.rules));
    let faults = Check { files: &files, rules: &interpreter, folds: true }.run();
    faults.into_iter().map(|(_, fault)| fault).collect()
}

/// Where the file at this path stands in the library, if it is one of its files.
fn place_in_library(path: &str) -> Option<usize> {
    let path = std::path::absolute(path).ok()?;
    Library::SOURCES.iter().position(|(name, _)| path.ends_with(Path::new("patterns").join(name)))
}

/// The files in the order in which their rules are tried. A file of the library takes its own place.
fn arrange(given: Vec<RuleFile>, with_library: bool) -> Vec<CheckedFile> {
    let checked =
        |is_checked| move |(source, rules): RuleFile| CheckedFile { source, rules, is_checked };
    let library = if with_library { rule_files::library() } else { Vec::new() };
    let mut library: Vec<CheckedFile> =
        library.into_iter().map(checked(given.is_empty())).collect();
    let mut ahead = Vec::new();
    for file in given.into_iter().map(checked(true)) {
        match place_in_library(&file.source.name) {
            Some(place) => library[place] = file,
            None => ahead.push(file),
        }
    }
    ahead.into_iter().chain(library).collect()
}
