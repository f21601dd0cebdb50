//! Shares the time between searching and generalising.

use std::cmp::Reverse;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use combiner_runtime::Interpreter;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use search::{Counted, Finding};

use crate::mined::Mined;
use crate::specimen::Specimen;
use crate::{Library, Solver, State};

/// How many expressions each thread searches between two looks at the clock.
const BATCH: usize = 256;
/// Searching takes at most this part of the time that is left, and then generalising has its turn.
const SEARCH_SHARE: u32 = 3;
/// How many findings of one shape are generalised in a run, if none covers the rest.
const TRIES: u32 = 3;
const BETWEEN_SAVES: Duration = Duration::from_secs(20);

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The expressions that were not settled when it began.
    pub open: usize,
    /// How many of them have been searched.
    pub searched: usize,
    /// How many of those seem to have a cheaper form that the library lacks.
    pub found: usize,
    /// How many of those are neither refuted nor covered by a rule yet.
    pub waiting: usize,
    /// The rules so far.
    pub rules: usize,
}

/// Is told of a run.
pub trait Supervisor: Sync {
    /// Called often.
    fn show(&self, progress: Progress);

    /// Keeps the text of the [`State`].
    fn save(&self, state: &str) -> Result<(), String>;
}

/// A run.
pub struct Miner<'a> {
    /// What is not to be found again.
    pub library: &'a Library,
    /// The prover.
    pub solver: &'a Solver<'a>,
    /// Who is told.
    pub supervisor: &'a dyn Supervisor,
    /// How long it goes on starting work. A rule that is under way is finished.
    pub time: Duration,
    /// How long one proof or one generalisation may take.
    pub time_for_rule: Duration,
    /// It takes the `K`th of `N` parts of the expressions, from 1.
    pub shard: (usize, usize),
}

/// A finding, and the expression that it was found in.
struct Lead<'p> {
    part: &'p Counted,
    finding: Finding,
}

/// What the threads share.
struct Work {
    state: State,
    /// The state's rules.
    rules: Interpreter,
    /// By shape.
    tries: FxHashMap<u64, u32>,
    progress: Progress,
    start: Instant,
    saved: Instant,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl Miner<'_> {
    /// Goes on from `state`, until the time is up, the solver is stopped or all is settled.
    pub fn run(&self, state: State, parts: &[Counted]) -> Result<(State, Progress), String> {
        let (k, n) = (self.shard.0 as u64, self.shard.1 as u64);
        let is_open =
            |part: &&Counted| part.shape % n == k - 1 && !state.settled.contains(&part.id);
        let open: Vec<&Counted> = parts.iter().filter(is_open).collect();
        let mut rules = Interpreter::default();
        state.rules.iter().for_each(|rule| rule.add_to(&mut rules));
        let progress =
            Progress { open: open.len(), rules: state.rules.len(), ..Default::default() };
        let (start, tries) = (Instant::now(), FxHashMap::default());
        let work = Mutex::new(Work { state, rules, tries, progress, start, saved: start });

        let mut batches = open.chunks(BATCH * rayon::current_num_threads()).peekable();
        while let Some(left) = self.time_left(&work)
            && batches.peek().is_some()
        {
            let (turn, mut leads) = (Instant::now(), Vec::new());
            for batch in batches.by_ref() {
                leads.extend(self.search(batch, &work)?);
                if turn.elapsed() > left / SEARCH_SHARE || self.time_left(&work).is_none() {
                    break;
                }
            }
            ranked(leads).iter().par_bridge().try_for_each(|lead| self.follow(lead, &work))?;
        }
        let Work { state, progress, .. } = work.into_inner().unwrap_or_else(|it| it.into_inner());
        self.supervisor.save(&state.to_text(self.library))?;
        Ok((state, progress))
    }

    fn time_left(&self, work: &Mutex<Work>) -> Option<Duration> {
        let left = self.time.checked_sub(locked(work).start.elapsed());
        left.filter(|left| !left.is_zero() && !(self.solver.is_stopped)())
    }

    fn search<'p>(
        &self,
        batch: &[&'p Counted],
        work: &Mutex<Work>,
    ) -> Result<Vec<Lead<'p>>, String> {
        let improve = |part: &&Counted| {
            search::improve(&part.expression).filter(|finding| !self.library.does(finding))
        };
        let findings: Vec<_> = batch.par_iter().map(improve).collect();
        let (mut work, mut leads) = (locked(work), Vec::new());
        for (part, finding) in batch.iter().zip(findings) {
            match finding {
                Some(finding) => leads.push(Lead { part, finding }),
                None => _ = work.state.settled.insert(part.id),
            }
        }
        work.progress.searched += batch.len();
        work.progress.found += leads.len();
        work.progress.waiting += leads.len();
        self.tell(&mut work)?;
        Ok(leads)
    }

    /// Makes a rule of a lead, unless one covers it. Without a verdict it is left for another run.
    fn follow(&self, Lead { part, finding }: &Lead, work: &Mutex<Work>) -> Result<(), String> {
        if self.time_left(work).is_none() {
            return Ok(());
        }
        let mut rule = None;
        if !Specimen::of(&finding.source()).is_covered_by(&locked(work).rules) {
            if locked(work).tries.get(&finding.shape()).is_some_and(|&tries| tries >= TRIES) {
                return Ok(());
            }
            let concrete = finding.rule(&finding.name());
            let verdict = self.solver.proves(&concrete, self.time_for_rule)?;
            if verdict != Some(false) {
                *locked(work).tries.entry(finding.shape()).or_default() += 1;
            }
            let Some(is_proved) = verdict else { return Ok(()) };
            if is_proved {
                let general = self.solver.generalise(&concrete, self.time_for_rule)?;
                if (self.solver.is_stopped)() {
                    return Ok(());
                }
                let usable =
                    |text: String| Mined::first_in(&text)?.with_example(&finding.example());
                rule = general.and_then(usable).or_else(|| usable(concrete));
            }
        }
        let mut work = locked(work);
        work.state.settled.insert(part.id);
        work.progress.waiting -= 1;
        if let Some(rule) = rule {
            rule.add_to(&mut work.rules);
            work.state.rules.push(rule);
            work.progress.rules += 1;
        }
        self.tell(&mut work)
    }

    fn tell(&self, work: &mut Work) -> Result<(), String> {
        self.supervisor.show(work.progress);
        if work.saved.elapsed() > BETWEEN_SAVES {
            self.supervisor.save(&work.state.to_text(self.library))?;
            work.saved = Instant::now();
        }
        Ok(())
    }
}

/// A rule for the commonest lead of a shape may cover them all, so that one is worth their sum.
/// The others come later.
fn ranked(mut leads: Vec<Lead<'_>>) -> Vec<Lead<'_>> {
    let gain = |Lead { part, finding }: &Lead| {
        u64::from(part.count) * u64::from(finding.before.weight - finding.after.weight).min(3)
    };
    leads.sort_by_key(|lead| (Reverse(gain(lead)), lead.part.id));
    let mut shapes = FxHashMap::<u64, (u64, u64)>::default();
    leads.iter().for_each(|lead| shapes.entry(lead.finding.shape()).or_default().0 += gain(lead));
    let worth = |lead: &Lead| {
        let (rest, place) = shapes.entry(lead.finding.shape()).or_default();
        *place += 1;
        let worth = (*rest << 8) / (*place * *place);
        *rest -= gain(lead);
        worth
    };
    let worths: Vec<u64> = leads.iter().map(worth).collect();
    let mut leads: Vec<_> = worths.into_iter().zip(leads).collect();
    leads.sort_by_key(|&(worth, _)| Reverse(worth));
    leads.into_iter().map(|(_, lead)| lead).collect()
}
