//! Writing the start of a module while later functions are still being edited.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::OnceLock;

use crate::Module;
use crate::write::Patch;

/// How much is handed to the system at once.
pub(crate) const BUFFER: usize = 1 << 17;

/// What became of one function.
pub(crate) struct Finished {
    pub patch: Option<Patch>,
    /// Its `uselistorder` directives, if it was left alone.
    pub use_orders: Option<Range<usize>>,
}

/// How much of a module has been written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub patches: usize,
    /// Of the input.
    pub bytes: usize,
}

/// The start of the output.
pub(crate) struct Draft<'w> {
    out: BufWriter<&'w mut (dyn Write + Send)>,
    /// The first function that has not been written.
    next: usize,
    progress: io::Result<Progress>,
}

impl<'w> Draft<'w> {
    pub fn new(out: &'w mut (dyn Write + Send)) -> Draft<'w> {
        let out = BufWriter::with_capacity(BUFFER, out);
        Draft { out, next: 0, progress: Ok(Progress::default()) }
    }

    /// Writes as far as the text is final.
    pub fn extend(&mut self, module: &Module, functions: &[OnceLock<Finished>]) {
        // Whether a `uselistorder` directive stays depends on every function.
        while module.use_orders.is_empty()
            && let Ok(progress) = &mut self.progress
            && let Some(Finished { patch, use_orders: None }) =
                functions.get(self.next).and_then(OnceLock::get)
        {
            self.next += 1;
            let Some(patch) = patch else { continue };
            progress.patches += 1;
            if let Err(error) = patch.apply(module.text, &mut progress.bytes, &mut self.out) {
                self.progress = Err(error);
            }
        }
    }

    /// `None` if something could not be written.
    pub fn finish(mut self) -> Option<Progress> {
        self.out.flush().and(self.progress).ok()
    }
}
