//! Faults of a set of rules that no proof of one rule shows.

mod cycles;
mod overlay;
mod sample;
mod shadows;

use combiner_runtime::RuleInfo;
use rules_dsl::rule::{Rule, Span};
use rules_dsl::{Diagnostic, Source, Written};

use crate::AnyRules;

/// A file of rules, and whether faults in it are wanted.
pub struct CheckedFile {
    /// The text.
    pub source: Source,
    /// Its rules.
    pub rules: Vec<Written>,
    /// If not, its rules only keep the others company.
    pub is_checked: bool,
}

/// A search for cycles, for hidden rules, and for examples that fail.
pub struct Check<'a> {
    /// In the order in which their rules are tried.
    pub files: &'a [CheckedFile],
    /// The same rules, ready to run.
    pub rules: &'a AnyRules<'a>,
    /// Whether the folds that are written in Rust run too.
    pub folds: bool,
}

/// What is wrong, and the file that it points at.
pub type Fault<'a> = (&'a Source, Diagnostic);

/// A rule as written, and its file.
#[derive(Clone, Copy)]
struct Entry<'a> {
    file: &'a CheckedFile,
    written: &'a Written,
}

impl<'a> Entry<'a> {
    fn info(self) -> RuleInfo<'a> {
        RuleInfo::of(&self.file.source.name, self.written)
    }

    fn members(self) -> &'a [Rule] {
        self.written.members.as_deref().unwrap_or_default()
    }

    fn first_line(self) -> Span {
        let span = &self.written.span;
        let line = self.file.source.text[span.clone()].lines().next().unwrap_or_default();
        span.start..span.start + line.len()
    }

    fn fault(self, diagnostic: Diagnostic) -> Fault<'a> {
        (&self.file.source, diagnostic.at(self.first_line(), ""))
    }
}

fn place(rule: &RuleInfo<'_>) -> String {
    match rule.file {
        "" => format!("`{}` (a fold)", rule.name),
        file => format!("`{}` ({file}:{})", rule.name, rule.line),
    }
}

/// `a`, `a and b`, or `a, b and c`.
fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

impl<'a> Check<'a> {
    /// The faults. They are the same on every run.
    pub fn run(&self) -> Vec<Fault<'a>> {
        let entries = self
            .files
            .iter()
            .flat_map(|file| file.rules.iter().map(move |written| Entry { file, written }));
        let entries: Vec<Entry> = entries.collect();
        let mut faults = cycles::find(self, &entries);
        faults.extend(shadows::find(&entries));
        for Entry { file, written } in entries.iter().filter(|entry| entry.file.is_checked) {
            let outcomes = written
                .examples
                .iter()
                .map(|example| crate::run_example(&file.source, written, example));
            faults.extend(outcomes.filter_map(Result::err).map(|fault| (&file.source, fault)));
        }
        faults
    }
}
