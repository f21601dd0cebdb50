//! Bisecting a pass's targets, with every verdict remembered.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::thread;

use llvm_text::Module;
use rustc_hash::FxHashMap;

use crate::passes::{Pass, Targets};
use crate::source::Source;
use crate::text::count_instructions;
use crate::{Best, Error, Reducer, graph};

/// Tests run in this process too, and so need what a main thread has.
const STACK: usize = 8 << 20;

pub(crate) struct Search<'a> {
    reducer: Reducer<'a>,
    pub best: Best,
    /// Whether a text is worth moving to. One that has been the best never is again.
    verdicts: FxHashMap<(usize, u64), bool>,
    /// For each pass, by its address, how many targets had to stay when it last ran.
    stayed: FxHashMap<usize, usize>,
    /// Whether the test lets comments and unused metadata go.
    tidies: bool,
}

fn key(text: &str) -> (usize, u64) {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    (text.len(), hasher.finish())
}

/// Queues the parts of a range that cannot go whole: its halves, or each target if most are expected
/// to stay, which then takes half as many tests. Later targets tend to use earlier ones, so they are
/// tried first. Large ranges go before small ones, since a test is quicker on less text.
fn split(queue: &mut VecDeque<Range<usize>>, range: Range<usize>, is_dense: bool) {
    match range.len() {
        1 => {}
        length if length <= 3 || is_dense => queue.extend(range.rev().map(|it| it..it + 1)),
        length => {
            let middle = range.start + length / 2;
            queue.extend([middle..range.end, range.start..middle]);
        }
    }
}

impl<'a> Search<'a> {
    pub fn start(reducer: Reducer<'a>, text: &str) -> Result<Search<'a>, Error> {
        count_instructions(text).map_err(Error::Input)?;
        let (best, verdicts, stayed) = Default::default();
        let mut search = Search { reducer, best, verdicts, stayed, tidies: true };
        search.best.pass = "start";
        search.test(&[text.to_owned()])?;
        if !search.verdicts[&key(text)] {
            return Err(Error::NotInteresting);
        }
        if search.reducer.passes.contains(&"functions") {
            if !text.is_empty() {
                search.test(&[String::new()])?;
            }
            if search.verdicts[&key("")] {
                return Err(Error::AcceptsAnything);
            }
        }
        search.consider(text.to_owned())?;
        let tidy =
            graph::without_stale(text).and_then(|text| graph::tidy(&text)).map_err(Error::Input)?;
        if tidy != text {
            if !search.verdicts.contains_key(&key(&tidy)) {
                search.test(std::slice::from_ref(&tidy))?;
            }
            search.tidies = search.consider(tidy)?;
        }
        Ok(search)
    }

    /// Runs each chosen pass once, and says whether any helped.
    pub fn round(&mut self, passes: &[(&'static str, Pass)]) -> Result<bool, Error> {
        let steps = self.best.steps;
        for &(name, pass) in passes.iter().filter(|(name, _)| self.reducer.passes.contains(name)) {
            self.best.pass = name;
            let text = if self.tidies {
                Ok(self.best.text.clone())
            } else {
                graph::without_stale(&self.best.text)
            };
            let text = text.map_err(Error::Input)?;
            let module = Module::parse(text.as_bytes()).map_err(Error::Input)?;
            let source = Source::new(&text, &module);
            let targets = pass(&source);
            let stayed = self.stayed.get(&(pass as usize));
            let stayed = self.bisect(&targets, stayed.is_some_and(|it| targets.count <= 2 * it))?;
            self.stayed.insert(pass as usize, stayed);
        }
        Ok(self.best.steps > steps)
    }

    /// Says how many targets stay.
    fn bisect(&mut self, targets: &Targets, is_dense: bool) -> Result<usize, Error> {
        let mut chosen = vec![false; targets.count];
        let mut queue = VecDeque::from_iter((targets.count > 0).then_some(0..targets.count));
        while let Some(range) = queue.pop_front() {
            let Some(candidate) = self.candidate(targets, &chosen, &range) else {
                split(&mut queue, range, is_dense);
                continue;
            };
            if candidate == self.best.text {
                chosen[range].fill(true);
                continue;
            }
            if !self.verdicts.contains_key(&key(&candidate)) {
                // Spare jobs test what would come next if this failed. The search itself stays
                // sequential, and only finds more verdicts remembered.
                let (mut batch, mut ahead) = (vec![candidate.clone()], queue.clone());
                split(&mut ahead, range.clone(), is_dense);
                while batch.len() < self.reducer.jobs
                    && let Some(next) = ahead.pop_front()
                {
                    let is_new =
                        |it: &String| !self.verdicts.contains_key(&key(it)) && !batch.contains(it);
                    let candidate = self.candidate(targets, &chosen, &next).filter(is_new);
                    batch.extend(candidate);
                    split(&mut ahead, next, is_dense);
                }
                self.test(&batch)?;
            }
            if self.consider(candidate)? {
                chosen[range].fill(true);
            } else {
                split(&mut queue, range, is_dense);
            }
        }
        Ok(chosen.iter().filter(|&&it| !it).count())
    }

    fn candidate(&self, targets: &Targets, chosen: &[bool], more: &Range<usize>) -> Option<String> {
        let mut chosen = chosen.to_vec();
        chosen[more.clone()].fill(true);
        let text = (targets.apply)(&chosen);
        let checked = count_instructions(&text)
            .and_then(|_| if self.tidies { graph::tidy(&text) } else { Ok(text.clone()) });
        debug_assert!(checked.is_ok(), "{} broke the module: {checked:?}\n{text}", self.best.pass);
        checked.ok()
    }

    fn test(&mut self, batch: &[String]) -> Result<(), Error> {
        let test = self.reducer.test;
        let verdicts: Vec<_> = thread::scope(|scope| {
            let spawn = |text| {
                thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || test(text))
            };
            let others: Vec<_> =
                batch[1..].iter().map(String::as_str).map_while(|text| spawn(text).ok()).collect();
            let join = |other: thread::ScopedJoinHandle<_>| {
                other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            std::iter::once(test(&batch[0])).chain(others.into_iter().map(join)).collect()
        });
        for (text, verdict) in batch.iter().zip(verdicts) {
            self.best.tests += 1;
            self.verdicts.insert(key(text), verdict.map_err(Error::Stopped)?);
        }
        Ok(())
    }

    /// Moves to a candidate that has been tested, if it is interesting.
    fn consider(&mut self, candidate: String) -> Result<bool, Error> {
        let accepted = self.verdicts.insert(key(&candidate), false) == Some(true);
        if accepted {
            self.best.instructions = count_instructions(&candidate).map_err(Error::Input)?;
            self.best.text = candidate;
            self.best.steps += 1;
        }
        (self.reducer.progress)(&self.best).map_err(Error::Stopped)?;
        Ok(accepted)
    }
}
