//! Editing every function of a module, on several threads with one result.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::attributes::Traits;
use crate::draft::{BUFFER, Draft, Finished, Progress};
use crate::error::Fault;
use crate::module::Definition;
use crate::write::Patch;
use crate::{Error, Function, Module, threads};

/// A function is taken early if it is more than this part of a thread's share of the text.
const LONG: usize = 32;

/// Where [`Module::rewrite`] spent its time, as the mean over its threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    /// Reading functions.
    pub read: Duration,
    /// In the caller's closure.
    pub edit: Duration,
    /// Spelling the changes, and writing a draft.
    pub write: Duration,
}

/// A rewritten module.
pub struct Output<'m, S> {
    /// The state of each thread.
    pub states: Vec<S>,
    /// What the rewrite cost.
    #[doc(hidden)]
    pub times: Times,
    module: &'m Module<'m>,
    /// In the order of the text.
    patches: Vec<Patch>,
    /// The intrinsics that must stay undeclared.
    misnamed: FxHashSet<Vec<u8>>,
    /// How much is in the draft, if there is one and it took all that it was given.
    drafted: Option<Progress>,
}

/// The functions that no thread has taken yet.
struct Queue {
    ordinals: Vec<usize>,
    next: AtomicUsize,
    /// Those after this one need not be read.
    first_fault: AtomicUsize,
}

impl Queue {
    fn take(&self) -> Option<usize> {
        let mut rest = std::iter::from_fn(|| self.ordinals.get(self.next.fetch_add(1, Relaxed)));
        rest.find(|&&ordinal| ordinal < self.first_fault.load(Relaxed)).copied()
    }
}

/// What one thread did.
struct Share<S> {
    state: S,
    times: Times,
    misnamed: FxHashSet<Vec<u8>>,
    fault: Option<(usize, Fault)>,
}

impl<'m> Module<'m> {
    /// Reads each function, and lets `edit` change it unless it is `optnone` or has an attribute
    /// that is not understood.
    ///
    /// Each of at most `jobs` threads has a state of its own from `make_state`. With one job, the
    /// functions come in order, on this thread. The error is always the first in the text.
    pub fn rewrite<S: Send>(
        &'m self,
        jobs: usize,
        make_state: impl Fn() -> S + Sync,
        edit: impl Fn(&mut S, &mut Function<'m>) + Sync,
    ) -> Result<Output<'m, S>, Error> {
        self.rewrite_drafting(jobs, None, make_state, edit)
    }

    /// The same, and the start of the result goes to `draft` as soon as it is final, so that writing
    /// overlaps editing. [`Output::write_rest`] completes it. After an error it is to be discarded.
    #[doc(hidden)]
    pub fn rewrite_drafting<S: Send>(
        &'m self,
        jobs: usize,
        draft: Option<&mut (dyn Write + Send)>,
        make_state: impl Fn() -> S + Sync,
        edit: impl Fn(&mut S, &mut Function<'m>) + Sync,
    ) -> Result<Output<'m, S>, Error> {
        let mut ordinals: Vec<usize> = (0..self.definitions.len()).collect();
        if jobs > 1 {
            // A long function that came last would keep one thread busy after the others.
            let long = self.text.len() / jobs / LONG + 1;
            ordinals.sort_by_cached_key(|&ordinal| {
                Reverse(self.length(&self.definitions[ordinal]) / long)
            });
        }
        let finished: Vec<_> = ordinals.iter().map(|_| OnceLock::new()).collect();
        let queue = Queue { ordinals, next: 0.into(), first_fault: usize::MAX.into() };
        let draft = draft.map(|out| Mutex::new(Draft::new(out)));
        let hand_in = |ordinal: usize, function| {
            finished[ordinal].get_or_init(|| function);
            if let Some(Ok(mut draft)) = draft.as_ref().map(Mutex::try_lock) {
                draft.extend(self, &finished);
            }
        };
        let work = || self.share(&queue, make_state(), &edit, &hand_in);
        let mut shares = threads::run(jobs.min(self.definitions.len()), work);
        let faults = shares.iter_mut().filter_map(|share| share.fault.take());
        if let Some((_, fault)) = faults.min_by_key(|&(ordinal, _)| ordinal) {
            return Err(fault.locate(self.text));
        }

        let (threads, mut use_orders) = (shares.len() as u32, self.use_orders.clone());
        let (states, times, patches, misnamed) = Default::default();
        let drafted = draft.and_then(|draft| draft.into_inner().ok()?.finish());
        let mut output = Output { states, times, module: self, patches, misnamed, drafted };
        for share in shares {
            output.states.push(share.state);
            output.times.read += share.times.read / threads;
            output.times.edit += share.times.edit / threads;
            output.times.write += share.times.write / threads;
            output.misnamed.extend(share.misnamed);
        }
        for function in finished.into_iter().filter_map(OnceLock::into_inner) {
            output.patches.extend(function.patch);
            use_orders.extend(function.use_orders);
        }
        // Any edit may change the uses of a global or a constant, wherever their order is stated.
        if !output.patches.is_empty() {
            for directive in use_orders {
                let mut patch = Patch::default();
                patch.remove(self.text, directive);
                output.patches.push(patch);
            }
        }
        output.patches[drafted.map_or(0, |it| it.patches)..].sort_unstable_by_key(Patch::start);
        Ok(output)
    }

    fn length(&self, definition: &Definition) -> usize {
        self.globals[definition.global as usize].end - definition.start
    }

    fn share<S>(
        &'m self,
        queue: &Queue,
        state: S,
        edit: impl Fn(&mut S, &mut Function<'m>),
        hand_in: &dyn Fn(usize, Finished),
    ) -> Share<S> {
        let (times, misnamed) = Default::default();
        let mut share = Share { state, times, misnamed, fault: None };
        let (mut function, mut clock) = (Function::new(self), Instant::now());
        function.reserve(self.definitions.iter().map(|it| self.length(it)).max().unwrap_or(0));
        let mut lap = |total: &mut Duration| {
            let start = std::mem::replace(&mut clock, Instant::now());
            *total += clock - start;
        };
        while let Some(ordinal) = queue.take() {
            if let Err(fault) = function.read(ordinal) {
                queue.first_fault.fetch_min(ordinal, Relaxed);
                share.fault = Some((ordinal, fault));
                continue;
            }
            lap(&mut share.times.read);
            if !function.traits.intersects(Traits::OPTNONE | Traits::UNKNOWN) {
                edit(&mut share.state, &mut function);
            }
            lap(&mut share.times.edit);
            let patch = function.patch();
            let use_orders = function.use_orders.take().filter(|_| patch.is_none());
            hand_in(ordinal, Finished { patch, use_orders });
            lap(&mut share.times.write);
        }
        Share { misnamed: function.misnamed, ..share }
    }
}

impl<S> Output<'_, S> {
    /// Writes the module. This buffers by itself.
    pub fn write_to(&self, out: impl Write) -> io::Result<()> {
        self.write_from(Progress::default(), out)
    }

    /// Writes what the draft lacks. Fails if there is no whole draft.
    #[doc(hidden)]
    pub fn write_rest(&self, out: impl Write) -> io::Result<()> {
        self.write_from(self.drafted.ok_or(io::ErrorKind::WriteZero)?, out)
    }

    fn write_from(&self, progress: Progress, out: impl Write) -> io::Result<()> {
        let Module { text, newline, .. } = *self.module;
        let (mut out, mut done) = (BufWriter::with_capacity(BUFFER, out), progress.bytes);
        for patch in &self.patches[progress.patches..] {
            patch.apply(text, &mut done, &mut out)?;
        }
        out.write_all(&text[done..])?;
        let declarations: BTreeSet<_> = (self.patches.iter().flat_map(|patch| &patch.intrinsics))
            .filter(|(name, _)| !self.misnamed.contains(name.as_bytes()))
            .map(|(_, declaration)| declaration)
            .collect();
        if !declarations.is_empty() && !text.ends_with(b"\n") {
            out.write_all(newline.as_bytes())?;
        }
        for declaration in declarations {
            write!(out, "{newline}{declaration}{newline}")?;
        }
        out.flush()
    }

    /// The module's text.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.module.text.len());
        // Writing to memory cannot fail.
        let _ = self.write_to(&mut bytes);
        bytes
    }
}
