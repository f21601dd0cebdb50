//! Reading `.opt` files, and the library's own.

use std::fs;
use std::path::{Path, PathBuf};

use patterns::Library;
use rules_dsl::{Source, Written, ledger};

use crate::files;

/// A file and its rules.
pub type RuleFile = (Source, Vec<Written>);

/// The files themselves, and the `.opt` files under the folders, by name.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut found = Vec::new();
    for path in paths {
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry =
                entry.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            let is_rules = entry.path().extension().is_some_and(|extension| extension == "opt");
            if !entry.file_type().is_dir() && (is_rules || entry.depth() == 0) {
                found.push(entry.into_path());
            }
        }
    }
    Ok(found)
}

/// One file, whether or not its rules are good.
pub fn read(path: &Path) -> Result<RuleFile, String> {
    let name = path.display().to_string();
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    Ok(parsed(Source::new(name, text)))
}

/// The rules in files and folders. Every bad rule is reported, and then is an error.
pub fn load(paths: &[PathBuf]) -> Result<Vec<RuleFile>, String> {
    let loaded: Vec<RuleFile> =
        find(paths)?.iter().map(|path| read(path)).collect::<Result<_, _>>()?;
    let mut bad = 0;
    for (source, rules) in &loaded {
        for fault in rules.iter().filter_map(|written| written.members.as_ref().err()) {
            files::report(fault.render(source));
            bad += 1;
        }
    }
    match bad {
        0 => Ok(loaded),
        1 => Err("1 rule is invalid".into()),
        _ => Err(format!("{bad} rules are invalid")),
    }
}

/// Names the rules that `peep verify` has not proved as they now stand.
pub fn warn_of_unproved(loaded: &[RuleFile]) {
    const SHOWN: usize = 5;
    let proved = std::cell::LazyCell::new(ledger::proved);
    for (source, rules) in loaded {
        let unproved = rules.iter().filter(|written| {
            written.members.iter().flatten().any(|it| !proved.contains(&ledger::fingerprint(it)))
        });
        let mut names: Vec<_> = unproved.map(|written| format!("`{}`", written.name)).collect();
        if names.len() > SHOWN {
            names[SHOWN] = format!("and {} more", names.len() - SHOWN);
            names.truncate(SHOWN + 1);
        }
        if !names.is_empty() {
            let (file, names) = (&source.name, names.join(", "));
            files::report(format_args!(
                "warning: not proved as written in {file}: {names}\n  help: run `peep verify {file}`"
            ));
        }
    }
}

/// The built-in rules, from their text.
pub fn library() -> Vec<RuleFile> {
    Library::SOURCES.iter().map(|&(name, text)| parsed(Source::new(name, text))).collect()
}

fn parsed(source: Source) -> RuleFile {
    let rules = rules_dsl::load(&source);
    (source, rules)
}
