//! Input and output, where no path or `-` means the standard stream.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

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

/// Faulting in small pages would take a tenth of a whole run, so a large file goes into huge ones.
fn read_file(path: &Path) -> io::Result<Bytes> {
    let mut file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
    if size < HUGE_PAGE {
        return read_all(file);
    }
    let mut pages = MmapMut::map_anon(size.next_multiple_of(HUGE_PAGE))?;
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    file.read_exact(&mut pages[..size])?;
    Ok(Box::new(Prefix(pages, size)))
}

struct Prefix(MmapMut, usize);

impl Deref for Prefix {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[..self.1]
    }
}

/// Writes what `fill` gives. A file is replaced whole or not at all, and a reader that has gone is
/// no error.
pub fn write(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    let written = match named(path) {
        Some(path) => replace(path, fill),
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

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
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
    fill(draft.as_file_mut())?;
    draft.persist(&path)?;
    Ok(())
}

/// Prints a line on standard error. If that is closed, there is no one left to tell.
pub fn report(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
