//! Where an output's name leads, and whether writing there would lose anything.

use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, BorrowedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, OFlags, access, fcntl_getfl};
use rustix::io::Errno;

use super::{named, replace};

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// A place that may be written. Nothing is opened or changed until it is.
pub struct Output {
    pub name: String,
    place: Place,
    /// The regular file that is there now.
    existing: Option<Metadata>,
}

#[derive(PartialEq)]
enum Place {
    Stdout,
    /// One that the process was started with, named as `/dev/stdout` or `/dev/fd/3`.
    Descriptor(RawFd),
    /// A device or a pipe, or what another process has open. It must stay what it is.
    Stream(PathBuf),
    /// A regular file, or none yet. The path has no symbolic link.
    File(PathBuf),
}

impl Output {
    /// Fails if text could not, or should not, be written there.
    pub fn new(path: Option<&Path>) -> Result<Output, String> {
        let output = Output::for_module(path)?;
        if output.is_named_as_bitcode() {
            return Err(output.refusal("a `.bc` name stands for bitcode, and this is text"));
        }
        Ok(output)
    }

    /// The same, for what may be bitcode.
    pub fn for_module(path: Option<&Path>) -> Result<Output, String> {
        let Some(path) = named(path) else {
            let existing = opened_as(io::stdout()).filter(Metadata::is_file);
            return Ok(Output { name: "<stdout>".into(), place: Place::Stdout, existing });
        };
        let name = path.display().to_string();
        let place = Place::of(path).and_then(|place| place.check().map(|()| place));
        let place = place.map_err(|error| format!("cannot write {name}: {error}"))?;
        let output =
            Output { name, place, existing: path.metadata().ok().filter(Metadata::is_file) };
        if output.is_file() && output.is(opened_as(io::stderr()).as_ref()) {
            return Err(output.refusal("standard error goes there too"));
        }
        Ok(output)
    }

    /// Whether its name, or that of the file it leads to, ends in `.bc`.
    pub fn is_named_as_bitcode(&self) -> bool {
        let is_so = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("bc"));
        is_so(Path::new(&self.name)) || matches!(&self.place, Place::File(path) if is_so(path))
    }

    /// Whether each write takes the place of the last.
    pub fn is_file(&self) -> bool {
        matches!(self.place, Place::File(_))
    }

    /// Fails if this is, by any name, the file at `path`, which the command reads as `role`.
    pub fn spare(&self, role: &str, path: Option<&Path>) -> Result<(), String> {
        let metadata = named(path).map_or_else(|| opened_as(io::stdin()), |it| it.metadata().ok());
        if self.is(metadata.as_ref()) {
            let name = named(path).unwrap_or(Path::new("<stdin>")).display();
            return Err(self.refusal(format_args!("that would overwrite {role}, {name}")));
        }
        Ok(())
    }

    /// Fails if this is one of the rule files that these paths name or hold.
    pub fn spare_rules(&self, paths: &[PathBuf]) -> Result<(), String> {
        let found = driver::rule_files::find(paths)?;
        found.iter().try_for_each(|path| self.spare("a rule file", Some(path)))
    }

    /// Lets a result take the place of its input, if that is what was asked for. A hard link or a
    /// redirection does not say so.
    pub fn spare_unless_named(&self, input: Option<&Path>) -> Result<(), String> {
        match fs::canonicalize(named(input).unwrap_or(Path::new("/dev/stdin"))) {
            Ok(path) if matches!(&self.place, Place::File(own) if *own == path) => Ok(()),
            _ => self.spare("the input", input),
        }
    }

    /// Fails if writing one of the two would lose the other. On a stream one follows the other.
    pub fn keep_apart(&self, other: &Output) -> Result<(), String> {
        let is_same = self.place == other.place || self.is(other.existing.as_ref());
        if is_same && (self.is_file() || other.is_file()) {
            return Err(self.refusal(format_args!("another output, {}, goes there", other.name)));
        }
        Ok(())
    }

    pub fn write_text(&self, text: &str) -> Result<(), String> {
        self.write(text.len(), |out| out.write_all(text.as_bytes()))
    }

    /// Writes what `fill` gives, about `size` bytes. A file is replaced whole or not at all, and a
    /// reader that has gone is no error.
    pub fn write(
        &self,
        size: usize,
        fill: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), String> {
        self.complete(None, size, fill)
    }

    /// A file that may be written before the result is sure, since no one sees it until it is given
    /// to [`Output::complete`]. A stream has none.
    pub fn begin(&self, size: usize) -> Option<File> {
        let Place::File(path) = &self.place else { return None };
        replace::begin(path, size as u64)
    }

    /// As [`Output::write`], where a file from [`Output::begin`] may have all that `fill` gives.
    pub fn complete(
        &self,
        filled: Option<File>,
        size: usize,
        fill: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), String> {
        let written = match &self.place {
            Place::Stdout => fill(&mut io::stdout()).and_then(|()| io::stdout().flush()),
            // Opening its name afresh would not move the place at which the shell goes on writing.
            Place::Descriptor(number) => duplicate(*number).and_then(|mut file| {
                if self.existing.is_some() {
                    file.seek(SeekFrom::End(0))?;
                }
                fill(&mut file)
            }),
            Place::Stream(path) => {
                File::options().append(true).open(path).and_then(|mut file| fill(&mut file))
            }
            Place::File(path) => replace::replace(path, size as u64, &fill, filled),
        };
        match written {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(self.refusal(error)),
            _ => Ok(()),
        }
    }

    fn is(&self, other: Option<&Metadata>) -> bool {
        let both = self.existing.as_ref().zip(other);
        both.is_some_and(|(own, other)| (own.dev(), own.ino()) == (other.dev(), other.ino()))
    }

    fn refusal(&self, cause: impl Display) -> String {
        format!("cannot write {}: {cause}", self.name)
    }
}

impl Place {
    /// Follows links one at a time, since the last may dangle, or stand for an open descriptor.
    fn of(path: &Path) -> io::Result<Place> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..=MAX_LINKS {
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(Errno::ISDIR)?;
            if !path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()) {
                return Err(Errno::ISDIR.into());
            }
            let folder = fs::canonicalize(folder)?;
            path = folder.join(name);
            if fs::canonicalize("/dev/fd").is_ok_and(|own| own == folder) {
                path.symlink_metadata()?;
                let number = path.file_name().and_then(|name| name.to_str()?.parse().ok());
                return Ok(Place::Descriptor(number.ok_or(Errno::BADF)?));
            }
            if folder.starts_with("/proc") {
                return Ok(Place::Stream(path));
            }
            match path.symlink_metadata() {
                Ok(found) if found.is_symlink() => path = folder.join(path.read_link()?),
                Ok(found) if found.is_dir() => return Err(Errno::ISDIR.into()),
                Ok(found) if !found.is_file() => return Ok(Place::Stream(path)),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => return Ok(Place::File(path)),
            }
        }
        Err(Errno::LOOP.into())
    }

    /// Whether it may be written.
    fn check(&self) -> io::Result<()> {
        let is_read_only = match self {
            Place::Stdout => false,
            Place::Descriptor(number) => {
                !fcntl_getfl(duplicate(*number)?)?.intersects(OFlags::WRONLY | OFlags::RDWR)
            }
            Place::File(path) if !path.exists() => {
                return Ok(access(path.parent().unwrap_or(path), Access::WRITE_OK)?);
            }
            // Root may write anything, but the file's mode still says what its owner wants.
            Place::File(path) | Place::Stream(path) => {
                path.metadata()?.permissions().readonly()
                    || access(path, Access::WRITE_OK).map(|()| false)?
            }
        };
        if is_read_only { Err(io::Error::other("it is read-only")) } else { Ok(()) }
    }
}

fn opened_as(stream: impl AsFd) -> Option<Metadata> {
    File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()
}

fn duplicate(number: RawFd) -> io::Result<File> {
    // SAFETY: it was seen to be open before the command opened any file of its own, so the process
    // was started with it, and nothing here closes it. Safe Rust has no way to name such a descriptor.
    #[allow(unsafe_code)]
    let descriptor = unsafe { BorrowedFd::borrow_raw(number) };
    Ok(descriptor.try_clone_to_owned()?.into())
}
