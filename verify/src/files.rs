//! The rules in the files named on a command line.

use std::path::{Path, PathBuf};

use rules_dsl::files::{self, find};
use rules_dsl::{Source, Written};

/// A file and its rules.
pub struct File {
    pub source: Source,
    pub rules: Vec<Written>,
    /// Whether its rule is a pair of whole functions.
    pub closed: bool,
}

fn read(path: &Path) -> Result<File, String> {
    let (name, text) = files::read(path)?;
    let source = Source::new(name, text);
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll")) {
        return Ok(File { rules: vec![crate::pair::load(&source)], source, closed: true });
    }
    Ok(File { rules: rules_dsl::load(&source), source, closed: false })
}

/// The files at these paths, and a message for each that cannot be read.
pub fn read_all(paths: &[PathBuf]) -> (Vec<File>, Vec<String>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let mut fail = |error| errors.push(format!("error: {error}"));
    for path in paths {
        for path in find(path).map_err(&mut fail).unwrap_or_default() {
            files.extend(read(&path).map_err(&mut fail));
        }
    }
    (files, errors)
}
