//! Finding and reading the files named on a command line.

use std::fs;
use std::path::{Path, PathBuf};

use rules_dsl::{Source, Written};

/// A file and its rules.
pub struct File {
    pub source: Source,
    pub rules: Vec<Written>,
    /// Whether its rule is a pair of whole functions.
    pub closed: bool,
}

/// The path itself, or the `.opt` files beneath a folder, in order.
pub fn find(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry =
            entry.map_err(|error| format!("error: cannot read {}: {error}", path.display()))?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "opt") {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        return Err(format!("error: there is no .opt file in {}", path.display()));
    }
    Ok(found)
}

pub fn read(path: &Path) -> Result<File, String> {
    let name = path.display().to_string();
    let text =
        fs::read_to_string(path).map_err(|error| format!("error: cannot read {name}: {error}"))?;
    let source = Source::new(name, text);
    if path.extension().is_some_and(|extension| extension == "ll") {
        return Ok(File { rules: vec![crate::pair::load(&source)], source, closed: true });
    }
    Ok(File { rules: rules_dsl::load(&source), source, closed: false })
}

/// The files at these paths, and a message for each that cannot be read.
pub fn read_all(paths: &[PathBuf]) -> (Vec<File>, Vec<String>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        for path in find(path).map_err(|error| errors.push(error)).unwrap_or_default() {
            files.extend(read(&path).map_err(|error| errors.push(error)));
        }
    }
    (files, errors)
}
