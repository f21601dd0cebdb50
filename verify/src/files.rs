//! The rules and the pairs in the files named on a command line.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rules_dsl::{Source, Written, files};

use crate::{output, pair};

/// A file and its rules.
pub struct File {
    pub source: Source,
    pub rules: Vec<Written>,
    /// Whether its rules are pairs of whole functions.
    pub closed: bool,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// The path itself, or the `.opt` and `.ll` files beneath a folder, by name.
pub fn find(path: &Path) -> Result<Vec<PathBuf>, String> {
    if path == Path::new("-") || !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if entry.file_type().is_file()
            && ["opt", "ll"].iter().any(|it| has_extension(entry.path(), it))
        {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

fn read(path: &Path) -> Result<File, String> {
    // It is kept, since `--watch` reads every path again.
    static STANDARD_INPUT: OnceLock<Result<String, String>> = OnceLock::new();
    let (name, text) = if path == Path::new("-") {
        let text = STANDARD_INPUT.get_or_init(|| {
            std::io::read_to_string(std::io::stdin())
                .map_err(|it| format!("cannot read stdin: {it}"))
        });
        ("stdin".into(), text.clone()?)
    } else {
        files::read(path)?
    };
    let source = Source::new(name, text);
    let closed =
        has_extension(path, "ll") || !has_extension(path, "opt") && pair::is_module(&source.text);
    let rules = if closed { pair::load(&source) } else { rules_dsl::load(&source) };
    Ok(File { source, rules, closed })
}

/// The files at these paths, and a message for each path that cannot be read or has nothing to prove.
pub fn read_all(paths: &[PathBuf]) -> (Vec<File>, Vec<String>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for named in paths {
        let before = (files.len(), errors.len());
        let mut fail = |error| errors.push(format!("error: {error}"));
        for path in find(named).map_err(&mut fail).unwrap_or_default() {
            let Ok(file) = read(&path).map_err(&mut fail) else { continue };
            let wanted = if file.closed { "function `@src` or `@tgt`" } else { "rule" };
            let lack = format!("there is no {wanted} in {}", file.source.name);
            match file.rules[..] {
                [] if path == *named => fail(lack),
                // A folder of rules may hold modules to try them on.
                [] => output::report(format_args!("warning: {lack}")),
                _ => files.push(file),
            }
        }
        if before == (files.len(), errors.len()) {
            errors.push(format!("error: there is no rule or pair in {}", named.display()));
        }
    }
    (files, errors)
}
