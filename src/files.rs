//! Input and output, where no path or `-` means the standard stream.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::ops::Deref;
use std::path::Path;

use rustix::fs::{FallocateFlags, fallocate};

/// From this many bytes on, a file is mapped. Copying it would take a tenth of a whole run.
const WORTH_MAPPING: u64 = 1 << 20;

type Bytes = Box<dyn Deref<Target = [u8]> + Sync>;

fn named(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// The contents of a file, and its name for messages.
pub struct Input {
    pub name: String,
    pub bytes: Bytes,
}

impl Input {
    pub fn read(path: Option<&Path>) -> Result<Input, String> {
        let name = named(path).map_or("<stdin>".into(), |path| path.display().to_string());
        let bytes = match named(path) {
            Some(path) => read_file(path),
            None => read_all(io::stdin()),
        };
        let bytes = bytes.map_err(|error| format!("cannot read {name}: {error}"))?;
        Ok(Input { name, bytes })
    }

    /// The message for an error in this input.
    pub fn blame(&self, error: llvm_text::Error) -> String {
        format!("{}:{error}", self.name)
    }
}

fn read_all(mut reader: impl Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(Box::new(bytes))
}

fn read_file(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    if file.metadata()?.len() < WORTH_MAPPING {
        return read_all(file);
    }
    // SAFETY: no other program may change the input during a run, as with `opt`, which maps it too.
    // Our own output never does: it goes to a new file that is then renamed.
    #[allow(unsafe_code)]
    Ok(Box::new(unsafe { memmap2::MmapOptions::new().populate().map(&file) }?))
}

/// Writes what `fill` gives. A file is replaced whole or not at all, and a reader that has gone is
/// no error.
pub fn write(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    write_about(0, path, fill)
}

/// The same, for about `size` bytes.
pub fn write_about(
    size: usize,
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    let written = match named(path) {
        Some(path) => replace(path, size as u64, fill),
        None => fill(&mut io::stdout().lock()),
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let name = named(path).unwrap_or(Path::new("<stdout>")).display();
            Err(format!("cannot write {name}: {error}"))
        }
        _ => Ok(()),
    }
}

fn replace(
    path: &Path,
    size: u64,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe must stay what it is.
        return fill(&mut File::create(path)?);
    }
    // Through a symbolic link, the file is replaced and the link stays.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let create = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    // Only a hint. Finding blocks in one go halves the time that a large file takes on ext4.
    let _ = fallocate(draft.as_file(), FallocateFlags::empty(), 0, size + size / 16);
    fill(draft.as_file_mut())?;
    let length = draft.stream_position()?;
    draft.as_file().set_len(length)?;
    draft.persist(&path)?;
    Ok(())
}

/// Prints a line on standard error. If that is closed, there is no one left to tell.
pub fn report(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
