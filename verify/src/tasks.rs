//! What there is to check in some files: rules, and pairs of functions.

use std::path::PathBuf;
use std::time::Duration;

use rules_dsl::{Source, Written};

use crate::files::{self, File};
use crate::validate::jobs::{self, Job, Unit};
use crate::{Prover, Report, output};

pub enum Task<'a> {
    Rule(&'a Source, &'a Written),
    Pair(Job<'a>),
}

impl<'a> Task<'a> {
    pub fn name(&self) -> &str {
        match self {
            Task::Rule(_, rule) => &rule.name,
            Task::Pair(job) => &job.name,
        }
    }

    /// The file and the line at which it starts.
    pub fn place(&self) -> (&'a str, usize) {
        match self {
            Task::Rule(source, rule) => (&source.name, rule.line),
            Task::Pair(job) => (&job.units[0].source.name, job.line),
        }
    }

    /// The report, and the file that it points into. Only a pair is limited in time.
    pub fn report(&self, prover: &Prover, time: Duration) -> (Report, &'a Source) {
        match self {
            Task::Rule(source, rule) => (prover.check(rule), source),
            Task::Pair(job) => job.report(prover, time),
        }
    }
}

/// Gives `work` the tasks at these paths, and a message for each path that cannot be read or has none.
/// With `after`, each function at the one path is compared with its namesake there.
pub fn with_all<T>(
    paths: &[PathBuf],
    after: Option<&PathBuf>,
    work: impl FnOnce(Vec<Task<'_>>, Vec<String>) -> T,
) -> T {
    let (files, mut errors) = match after {
        Some(after) => files::read_versions(paths, after),
        None => files::read_all(paths),
    };
    let units: Vec<_> =
        files.iter().map(|file| file.is_module.then(|| Unit::new(&file.source))).collect();
    let mut tasks = Vec::new();
    if after.is_some() {
        for pair in units.chunks(2) {
            if let [Some(before), Some(after)] = pair {
                tasks.extend(jobs::versions([before, after]).into_iter().map(Task::Pair));
            }
        }
        errors.extend(
            (tasks.is_empty() && errors.is_empty())
                .then(|| format!("error: there is no function in {}", paths[0].display())),
        );
        return work(tasks, errors);
    }
    let mut is_empty = vec![true; paths.len()];
    for (file @ File { source, named, .. }, unit) in files.iter().zip(&units) {
        let before = tasks.len();
        tasks.extend(file.rules.iter().map(|rule| Task::Rule(source, rule)));
        tasks.extend(unit.iter().flat_map(jobs::pairs).map(Task::Pair));
        let wanted = if file.is_module { "function `@src` or `@tgt`" } else { "rule" };
        let lack = format!("there is no {wanted} in {}", source.name);
        match tasks.len() - before {
            // A folder of rules may hold modules to try them on.
            0 if paths[*named].is_dir() => output::report(format_args!("warning: {lack}")),
            0 => errors.push(format!("error: {lack}")),
            _ => is_empty[*named] = false,
        }
    }
    let empty = paths.iter().zip(is_empty).filter(|(path, is_empty)| *is_empty && path.is_dir());
    errors.extend(
        empty.map(|(path, _)| format!("error: there is no rule or pair in {}", path.display())),
    );
    work(tasks, errors)
}
