//! Which rules are being proved.
//!
//! The rule that was edited last goes first. A proof that is slow gives way to those that wait, and
//! is started again with twice the time, so no proof holds another up.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::document::Read;
use crate::verdict::Verdict;
use crate::{Document, Job, Prover};

/// How long a rule must stay as it is, so that not every key starts a process.
const PAUSE: Duration = Duration::from_millis(40);
/// How long a first try may keep others waiting.
const SLICE: Duration = Duration::from_millis(500);
/// How many proofs run at once.
const SLOTS: usize = 2;

/// The proofs of the open documents' rules.
pub struct Proofs {
    /// Gone once it could not be started.
    prover: Option<Prover>,
    running: Vec<(Arc<Read>, Job, Instant)>,
    /// How often each unsettled rule has had to give way.
    tries: HashMap<*const Read, (Arc<Read>, u32)>,
    is_busy: bool,
}

impl Proofs {
    /// With nothing started yet.
    pub fn new(prover: Prover) -> Proofs {
        Proofs { prover: Some(prover), running: Vec::new(), tries: HashMap::new(), is_busy: false }
    }

    /// How soon to call [`Proofs::advance`] again, even if nothing wakes the caller.
    pub fn patience(&self) -> Option<Duration> {
        self.is_busy.then_some(PAUSE)
    }

    /// Gives the rules whose proofs have ended their verdicts.
    pub fn collect(&mut self) {
        self.running.retain(|(read, job, _)| {
            job.output().map(|it| read.verdict.get_or_init(|| Verdict::read(&it.text))).is_none()
        });
    }

    /// Stops the proofs of rules that are gone, and starts others. Fails once, if there is no prover.
    pub fn advance<'a>(&mut self, open: impl Iterator<Item = &'a Document>) -> io::Result<()> {
        let Some(prover) = &self.prover else { return Ok(()) };
        let is_unsettled =
            |it: &&Arc<Read>| it.written.members.is_ok() && it.verdict.get().is_none();
        let rules = open.flat_map(|document| &document.rules);
        let mut waiting: Vec<_> = rules.map(|rule| &rule.read).filter(is_unsettled).collect();
        let wanted: HashSet<_> = waiting.iter().copied().map(Arc::as_ptr).collect();
        self.running.retain(|(read, ..)| wanted.contains(&Arc::as_ptr(read)));
        self.tries.retain(|read, _| wanted.contains(read));
        self.is_busy = !waiting.is_empty();

        let tries = |all: &HashMap<_, (_, u32)>, read| all.get(&read).map_or(0, |it| it.1);
        waiting.retain(|read| read.born.elapsed() >= PAUSE);
        waiting.sort_by_key(|&read| (tries(&self.tries, Arc::as_ptr(read)), Reverse(read.born)));
        for read in waiting {
            if self.running.iter().any(|(running, ..)| Arc::ptr_eq(running, read)) {
                continue;
            }
            if self.running.len() == SLOTS {
                let theirs = tries(&self.tries, Arc::as_ptr(read));
                let gives_way = |(running, _, start): &(Arc<Read>, Job, Instant)| {
                    let own = tries(&self.tries, Arc::as_ptr(running));
                    theirs < own || theirs == own && start.elapsed() > SLICE * (1 << own.min(16))
                };
                let Some(slot) = self.running.iter().position(gives_way) else { break };
                let (slow, ..) = self.running.swap_remove(slot);
                let own = tries(&self.tries, Arc::as_ptr(&slow));
                // Only a proof that has had all its time is given more.
                self.tries.insert(Arc::as_ptr(&slow), (slow, own + u32::from(theirs == own)));
            }
            match prover.start(&["verify", "--json", "-j1", "-"], &read.source.text) {
                Ok(job) => self.running.push((Arc::clone(read), job, Instant::now())),
                Err(error) => {
                    (self.prover, self.is_busy) = (None, false);
                    self.running.clear();
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}
