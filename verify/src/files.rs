//! The files named on a command line.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rules_dsl::files::{self, has_extension, walk};
use rules_dsl::{Source, Written};

use crate::validate::jobs::is_module;

/// A file and its rules.
pub struct File {
    pub source: Source,
    pub rules: Vec<Written>,
    /// Whether it is LLVM IR, and so has no rules.
    pub is_module: bool,
    /// The place of the path on the command line that it was found by.
    pub named: usize,
}

/// The path itself, or the `.opt` and `.ll` files beneath a folder, by name.
pub fn find(path: &Path) -> Result<Vec<PathBuf>, String> {
    if path == Path::new("-") { Ok(vec![path.into()]) } else { walk(path, &["opt", "ll"]) }
}

fn read(path: &Path) -> Result<Source, String> {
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
    Ok(Source::new(name, text))
}

/// The files at these paths, and a message for each that cannot be read.
pub fn read_all(paths: &[PathBuf]) -> (Vec<File>, Vec<String>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for (named, path) in paths.iter().enumerate() {
        let mut fail = |error| errors.push(format!("error: {error}"));
        for path in find(path).map_err(&mut fail).unwrap_or_default() {
            let Ok(source) = read(&path).map_err(&mut fail) else { continue };
            let is_module = has_extension(&path, "ll")
                || !has_extension(&path, "opt") && is_module(&source.text);
            let rules = if is_module { vec![] } else { rules_dsl::load(&source) };
            files.push(File { source, rules, is_module, named });
        }
    }
    (files, errors)
}

/// Each module at the one path, followed by its later version: `after` itself, or the file of its
/// name beneath that folder.
pub fn read_versions(paths: &[PathBuf], after: &Path) -> (Vec<File>, Vec<String>) {
    let [before] = paths else {
        return (vec![], vec!["error: `--after` goes with one file or folder".into()]);
    };
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let mut fail = |error| errors.push(format!("error: {error}"));
    for path in find(before).map_err(&mut fail).unwrap_or_default() {
        let later = match path.strip_prefix(before) {
            Ok(inner) if before.is_dir() && has_extension(&path, "ll") => after.join(inner),
            _ if before.is_dir() => continue,
            _ => after.into(),
        };
        if let Ok(sources) = read(&path).and_then(|it| Ok([it, read(&later)?])).map_err(&mut fail) {
            files.extend(sources.map(|source| File {
                source,
                rules: vec![],
                is_module: true,
                named: 0,
            }));
        }
    }
    (files, errors)
}
