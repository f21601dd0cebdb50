//! Reading a module as it was at one moment.
//!
//! The text is copied. A mapping would show whatever another program writes during the run.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Deref;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::SystemTime;

use memmap2::MmapMut;

use super::named;

/// In pages of the usual size, most of the time of a large copy would go to page faults.
const HUGE_PAGE: usize = 2 << 20;

/// The contents of a file, and its name for messages.
pub struct Input {
    pub name: String,
    pub bytes: Bytes,
    file: File,
    /// From before the file was read.
    stamp: Option<Stamp>,
}

pub enum Bytes {
    Heap(Vec<u8>),
    /// The start of some huge pages.
    Pages(MmapMut, usize),
}

/// A file's length, and when it was last written. A stream has none.
type Stamp = (u64, SystemTime);

fn stamp(file: &File) -> io::Result<Option<Stamp>> {
    let metadata = file.metadata()?;
    Ok(metadata.is_file().then_some((metadata.len(), metadata.modified()?)))
}

impl Input {
    pub fn read(path: Option<&Path>) -> Result<Input, String> {
        Input::read_on(path, |_| 1)
    }

    /// The same, on as many threads as `jobs` gives for the file's length.
    pub fn read_on(path: Option<&Path>, jobs: impl Fn(usize) -> usize) -> Result<Input, String> {
        let name = named(path).map_or("<stdin>".into(), |path| path.display().to_string());
        let read = || {
            let file = match named(path) {
                Some(path) => File::open(path)?,
                None => io::stdin().as_fd().try_clone_to_owned()?.into(),
            };
            let stamp = stamp(&file)?;
            let bytes = Bytes::read(&file, stamp.map_or(0, |(length, _)| length as usize), &jobs)?;
            io::Result::Ok(Input { name: name.clone(), bytes, file, stamp })
        };
        let input = read().map_err(|error| format!("cannot read {name}: {error}"))?;
        input.check_unchanged()?;
        Ok(input)
    }

    /// Fails if the file has been written since reading began. To ask again before a result goes
    /// out also catches a writer that had only paused.
    pub fn check_unchanged(&self) -> Result<(), String> {
        match stamp(&self.file) {
            Ok(stamp) if stamp == self.stamp => Ok(()),
            Ok(_) => Err(format!("{}: the input changed during the run", self.name)),
            Err(error) => Err(format!("cannot read {}: {error}", self.name)),
        }
    }

    /// The message for an error in this input.
    pub fn blame(&self, error: llvm_text::Error) -> String {
        self.check_unchanged().err().unwrap_or_else(|| format!("{}:{error}", self.name))
    }
}

impl Bytes {
    fn read(mut file: &File, length: usize, jobs: impl Fn(usize) -> usize) -> io::Result<Bytes> {
        if length < HUGE_PAGE / 2 || file.stream_position()? > 0 {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            return Ok(Bytes::Heap(bytes));
        }
        let mut pages = MmapMut::map_anon(length.next_multiple_of(HUGE_PAGE))?;
        #[cfg(target_os = "linux")]
        advise(&pages, length);
        copy(file, &mut pages[..length], jobs(length)).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other("the input changed during the run"),
            _ => error,
        })?;
        file.seek(SeekFrom::Start(length as u64))?;
        Ok(Bytes::Pages(pages, length))
    }
}

/// Asks for huge pages, but not for a last one that would stay mostly empty. These are only hints.
#[cfg(target_os = "linux")]
fn advise(pages: &MmapMut, length: usize) {
    let huge = (length + HUGE_PAGE / 4) / HUGE_PAGE * HUGE_PAGE;
    let _ = pages.advise_range(memmap2::Advice::HugePage, 0, huge);
    if length > huge {
        let _ = pages.advise_range(memmap2::Advice::PopulateWrite, huge, length - huge);
    }
}

/// Fills `bytes` from the start of a file. Each page is cleared and filled by one thread.
fn copy(file: &File, bytes: &mut [u8], jobs: usize) -> io::Result<()> {
    let threads = jobs.min(bytes.len().div_ceil(HUGE_PAGE));
    let pages = Mutex::new(bytes.chunks_mut(HUGE_PAGE).zip((0..).step_by(HUGE_PAGE)));
    let work = || {
        std::iter::from_fn(|| pages.lock().ok()?.next())
            .try_for_each(|(page, offset)| file.read_exact_at(page, offset))
    };
    thread::scope(|scope| {
        // A thread that cannot be had only makes the others' shares larger.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        work()?;
        (others.into_iter())
            .try_for_each(|other| other.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
    })
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Heap(bytes) => bytes,
            Bytes::Pages(pages, length) => &pages[..*length],
        }
    }
}
