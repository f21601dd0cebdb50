//! Reading `.opt` files, and the library's own.

use std::path::PathBuf;

use patterns::Library;
use rules_dsl::{Source, Written};

use crate::report;

/// A file and its rules.
pub type RuleFile = (Source, Vec<Written>);

/// The files themselves, and the `.opt` files under the folders, by name.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let found = paths.iter().map(|path| rules_dsl::files::find(path));
    Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The rules in files and folders, good or bad.
pub fn read(paths: &[PathBuf]) -> Result<Vec<RuleFile>, String> {
    let read = |path: &PathBuf| {
        rules_dsl::files::read(path).map(|(name, text)| parsed(Source::new(name, text)))
    };
    find(paths)?.iter().map(read).collect()
}

/// Reports each bad rule, and counts them.
pub fn report_faults(loaded: &[RuleFile]) -> usize {
    let faults = loaded.iter().flat_map(|(source, rules)| rules_dsl::faults(source, rules));
    faults.inspect(|fault| report(fault)).count()
}

/// The rules in files and folders. Every bad rule is reported, and then is an error.
pub fn load(paths: &[PathBuf]) -> Result<Vec<RuleFile>, String> {
    let loaded = read(paths)?;
    match report_faults(&loaded) {
        0 => Ok(loaded),
        1 => Err("1 rule is invalid".into()),
        bad => Err(format!("{bad} rules are invalid")),
    }
}

/// The file with only the rules that are `wanted`, each on the line that it had.
pub fn only((source, rules): &RuleFile, wanted: impl Fn(&Written) -> bool) -> RuleFile {
    let (mut text, mut from) = (String::new(), 0);
    for Written { span, .. } in rules.iter().filter(|&written| !wanted(written)) {
        text += &source.text[from..span.start];
        text.extend(source.text[span.start..span.end].matches('\n'));
        from = span.end;
    }
    parsed(Source::new(&source.name, text + &source.text[from..]))
}

/// The built-in rules, from their text.
pub fn library() -> Vec<RuleFile> {
    Library::SOURCES.iter().map(|&(name, text)| parsed(Source::new(name, text))).collect()
}

/// Warns if a file has no rule.
pub fn warn_if_ruleless(source: &Source) {
    if !source.has_rules() {
        report(format_args!("warning: there is no rule in {}", source.name));
    }
}

/// Warns of each file that has no rule.
pub fn warn_of_ruleless(loaded: &[RuleFile]) {
    loaded.iter().for_each(|(source, _)| warn_if_ruleless(source));
}

fn parsed(source: Source) -> RuleFile {
    let rules = rules_dsl::load(&source);
    (source, rules)
}
