//! Giving a regular file new contents, whole or not at all, and leaving nothing else behind.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::Errno;

use crate::signals::Hold;

type Fill<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// The new contents, and the file whose owner and mode they inherit.
struct Draft<'a> {
    old: Option<Metadata>,
    size: u64,
    fill: Fill<'a>,
    /// A file from [`begin`] that has all the contents.
    filled: Option<File>,
}

/// A file with no name, for about `size` bytes that may come to replace `path`.
pub fn begin(path: &Path, size: u64) -> Option<File> {
    #[cfg(target_os = "linux")]
    if !path.symlink_metadata().is_ok_and(|old| old.nlink() > 1) {
        return nameless::create(path.parent()?).inspect(|file| reserve(file, size));
    }
    None
}

/// Only a hint. Finding blocks in one go halves the time that a large file takes on ext4.
fn reserve(file: &File, size: u64) {
    let _ = fallocate(file, FallocateFlags::empty(), 0, size + size / 16);
}

/// `path` has no symbolic link, and `fill` writes about `size` bytes. `filled` is a file from
/// [`begin`] that has them already.
pub fn replace(path: &Path, size: u64, fill: Fill, filled: Option<File>) -> io::Result<()> {
    let draft = Draft { old: path.symlink_metadata().ok(), size, fill, filled };
    match draft.old.clone() {
        None => draft.put(path),
        Some(old) if !old.is_file() => Err(io::Error::other("it is no longer a regular file")),
        Some(old) if old.nlink() > 1 => overwrite(path, fill),
        Some(_) => draft.put(path).or_else(|error| match error.kind() {
            ErrorKind::PermissionDenied
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::ResourceBusy => overwrite(path, fill),
            _ => Err(error),
        }),
    }
}

impl Draft<'_> {
    fn put(mut self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        #[cfg(target_os = "linux")]
        if let is_filled = self.filled.is_some()
            && let Some(file) = self.filled.take().or_else(|| nameless::create(folder))
        {
            self.write(&file, is_filled)?;
            // No call gives a file a name that is taken, so it has another for an instant.
            if self.old.is_none() && nameless::link(&file, path).is_ok() {
                return Ok(());
            }
            let _hold = Hold::new()?;
            let named = tempfile::Builder::new().make_in(folder, |it| nameless::link(&file, it))?;
            return Ok(named.persist(path)?);
        }
        let _hold = Hold::new()?;
        let named = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        self.write(named.as_file(), false)?;
        named.persist(path)?;
        Ok(())
    }

    fn write(&self, mut file: &File, is_filled: bool) -> io::Result<()> {
        if let Some(old) = &self.old {
            let new = file.metadata()?;
            if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
                fchown(file, Some(old.uid()), Some(old.gid()))?;
            }
            file.set_permissions(old.permissions())?;
        }
        if !is_filled {
            reserve(file, self.size);
            (self.fill)(&mut file)?;
        }
        let length = file.stream_position()?;
        file.set_len(length)
    }
}

/// For a file whose place no new one can take: it has other names, or an owner or a folder that is
/// not ours to change, or it is mounted. What could fail is done before its first byte changes.
fn overwrite(path: &Path, fill: Fill) -> io::Result<()> {
    let mut bytes = Vec::new();
    fill(&mut bytes)?;
    let (mut file, length) = (File::options().write(true).open(path)?, bytes.len() as u64);
    let (_hold, before) = (Hold::new()?, file.metadata()?.len());
    if let Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) =
        fallocate(&file, FallocateFlags::empty(), 0, length)
    {
        file.set_len(before)?;
        return Err(error.into());
    }
    file.write_all(&bytes)?;
    file.set_len(length)
}

/// Files that vanish with the process, however it ends, unless they have been given a name.
#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    const DESCRIPTORS: &str = "/proc/self/fd";

    /// `None` where the system has no such files.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        Path::new(DESCRIPTORS).is_dir().then(|| file.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let own = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(linkat(CWD, own, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}
