//! Finding and reading the rule files named on a command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The path itself, or the `.opt` files beneath a folder, of which there must be one, by name.
pub fn find(path: &Path) -> Result<Vec<PathBuf>, String> {
    find_any(path, &["opt"])
}

/// The same, for files with any of these extensions.
pub fn find_any(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, String> {
    let found = Some(walk(path, extensions)?).filter(|found| !found.is_empty());
    let kinds = extensions.join(" or .");
    found.ok_or_else(|| format!("there is no .{kinds} file in {}", path.display()))
}

/// The same, where a folder may have none.
pub fn walk(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let is_wanted = extensions.iter().any(|it| has_extension(entry.path(), it));
        if is_wanted && entry.file_type().is_file() {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// Whether a file's name has this extension, in either case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// The name of a file for messages, and its text.
pub fn read(path: &Path) -> Result<(String, String), String> {
    let name = path.display().to_string();
    let text = read_unchanged(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    Ok((name, text))
}

/// The text that a file had at one moment, and not parts of two.
fn read_unchanged(path: &Path) -> io::Result<String> {
    let stamp = |file: &File| {
        let metadata = file.metadata()?;
        io::Result::Ok(metadata.is_file().then_some((metadata.len(), metadata.modified()?)))
    };
    let (mut file, mut text) = (File::open(path)?, String::new());
    let before = stamp(&file)?;
    file.read_to_string(&mut text)?;
    if stamp(&file)? != before {
        return Err(io::Error::other("the input changed during the run"));
    }
    Ok(text)
}
