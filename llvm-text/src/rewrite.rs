//! Editing every function of a module, on several threads with one result.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::attributes::Traits;
use crate::error::Fault;
use crate::module::Definition;
use crate::write::Patch;
use crate::{Error, Function, Module};

/// As much stack as a main thread usually has.
const STACK: usize = 8 << 20;
/// Functions of fewer bytes than this are taken in the order of the text.
const LONG: usize = 1 << 16;

/// Where [`Module::rewrite`] spent its time, as the mean over its threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    /// Reading functions.
    pub read: Duration,
    /// In the caller's closure.
    pub edit: Duration,
    /// Spelling the changes.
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
    patches: Vec<Patch>,
    /// The `uselistorder` directives of the functions that it left alone.
    use_orders: Vec<Range<usize>>,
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
        let mut ordinals: Vec<usize> = (0..self.definitions.len()).collect();
        if jobs > 1 {
            // A long function that came last would keep one thread busy after the others.
            ordinals.sort_by_cached_key(|&ordinal| {
                let Definition { global, start, .. } = self.definitions[ordinal];
                Reverse((self.globals[global as usize].end - start) / LONG)
            });
        }
        let queue = Queue { ordinals, next: 0.into(), first_fault: usize::MAX.into() };
        let work = || self.share(&queue, make_state(), &edit);
        let mut shares = thread::scope(|scope| {
            // A thread that cannot be had only makes the others' shares larger.
            let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..jobs.min(self.definitions.len())).map_while(spawn).collect();
            let mut shares = vec![work()];
            for other in others {
                shares.push(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            shares
        });
        let faults = shares.iter_mut().filter_map(|share| share.fault.take());
        if let Some((_, fault)) = faults.min_by_key(|&(ordinal, _)| ordinal) {
            return Err(fault.locate(self.text));
        }

        let (threads, mut use_orders) = (shares.len() as u32, self.use_orders.clone());
        let (states, times, patches, misnamed) = Default::default();
        let mut output = Output { states, times, module: self, patches, misnamed };
        for share in shares {
            output.states.push(share.state);
            output.times.read += share.times.read / threads;
            output.times.edit += share.times.edit / threads;
            output.times.write += share.times.write / threads;
            output.patches.extend(share.patches);
            output.misnamed.extend(share.misnamed);
            use_orders.extend(share.use_orders);
        }
        // Any edit may change the uses of a global or a constant, wherever their order is stated.
        if !output.patches.is_empty() {
            for directive in use_orders {
                let mut patch = Patch::default();
                patch.remove(self.text, directive);
                output.patches.push(patch);
            }
        }
        output.patches.sort_unstable_by_key(Patch::start);
        Ok(output)
    }

    fn share<S>(
        &'m self,
        queue: &Queue,
        state: S,
        edit: impl Fn(&mut S, &mut Function<'m>),
    ) -> Share<S> {
        let (times, patches, use_orders, misnamed) = Default::default();
        let mut share = Share { state, times, patches, use_orders, misnamed, fault: None };
        let (mut function, mut clock) = (Function::new(self), Instant::now());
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
            match function.patch() {
                Some(patch) => share.patches.push(patch),
                None => share.use_orders.extend(function.use_orders.take()),
            }
            lap(&mut share.times.write);
        }
        Share { misnamed: function.misnamed, ..share }
    }
}

impl<S> Output<'_, S> {
    /// Writes the module. This buffers by itself.
    pub fn write_to(&self, out: impl Write) -> io::Result<()> {
        let Module { text, newline, .. } = *self.module;
        let (mut out, mut done) = (BufWriter::with_capacity(1 << 17, out), 0);
        for patch in &self.patches {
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
