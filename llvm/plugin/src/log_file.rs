//! The file of `--emit-rewrites`, which all the compilers of a build add to.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use driver::Log;

/// Fails if a log could not, or should not, be written there.
pub fn check(path: &Path) -> Result<(), String> {
    let check = || {
        let Some(file) = regular(path)? else { return Ok(()) };
        absorb(&file, &mut Log::default())?;
        tempfile::tempfile_in(folder(&file)).map(drop)
    };
    check().map_err(|error| refusal(path, &error))
}

/// Adds the rewrites that the file lacks. It is replaced whole or not at all.
pub fn add(path: &Path, own: Log) -> Result<(), String> {
    let add = || {
        let Some(file) = regular(path)? else {
            let stream = if path == Path::new("-") { Path::new("/dev/stdout") } else { path };
            return File::options()
                .append(true)
                .open(stream)?
                .write_all(own.to_string().as_bytes());
        };
        // The file itself is about to be replaced, and its lock would go with it.
        let turn = File::open(folder(&file))?;
        turn.lock()?;
        let mut log = Log::default();
        absorb(&file, &mut log)?;
        log.absorb(&own.to_string());
        let mut new = tempfile::Builder::new().make_in(folder(&file), |it| File::create_new(it))?;
        if let Ok(old) = file.metadata() {
            new.as_file().set_permissions(old.permissions())?;
        }
        new.write_all(log.to_string().as_bytes())?;
        new.persist(&file)?;
        Ok(())
    };
    add().map_err(|error| refusal(path, &error))
}

/// The regular file that `path` leads to or would make. `None` for a device or a pipe.
fn regular(path: &Path) -> io::Result<Option<PathBuf>> {
    // These stand for what the compiler has open, which must stay the file that it is.
    if ["-", "/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|it| path.starts_with(it)) {
        return Ok(None);
    }
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(None),
        Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Ok(_) => path.canonicalize().map(Some),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        Err(_) => match path.read_link() {
            Ok(target) => regular(&path.with_file_name(target)),
            Err(_) => std::path::absolute(path).map(Some),
        },
    }
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn absorb(file: &Path, log: &mut Log) -> io::Result<()> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(bytes) if bytes.is_empty() => Ok(()),
        Ok(bytes) => (str::from_utf8(&bytes).ok().and_then(|text| log.absorb(text)))
            .ok_or_else(|| io::Error::other("it holds something other than a log of rewrites")),
    }
}

fn refusal(path: &Path, cause: &io::Error) -> String {
    format!("--emit-rewrites: cannot write {}: {cause}", path.display())
}
