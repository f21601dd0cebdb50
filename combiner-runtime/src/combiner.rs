//! The driver: visits instructions until nothing fires or the fuel runs out.

use std::mem::take;

use ops::Op;

use crate::analysis::Analyses;
use crate::context::Attempt;
use crate::edit::View;
use crate::observe::Watch;
use crate::require::require;
use crate::worklist::Worklist;
use crate::{Cx, Host, Observer, Rules, folds};

/// How many rewrites there is fuel for, for each instruction.
const SHARE: usize = 16;
/// How many questions the targets may ask at one visit, and `free(…)` counts as one. Each may be
/// asked again for every way to read its asker, so without a limit they would multiply with depth.
const MAX_EFFORT: u32 = 256;

/// Applies rules to functions. It keeps its memory from one function to the next, so keep one for each thread.
pub struct Combiner<V> {
    folds: bool,
    fuel: Option<usize>,
    analyses: Analyses<V>,
    worklist: Worklist<V>,
    attempt: Attempt<V>,
    shelf: Vec<Attempt<V>>,
    /// Empty, and kept for their memory.
    lists: [Vec<V>; 3],
}

/// How a run went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// How many rewrites it made.
    pub steps: usize,
    /// If the run was stopped, the rules that fired last. The function is valid all the same.
    pub cycle: Option<Vec<String>>,
}

impl<V: Copy + Eq + std::fmt::Debug> Default for Combiner<V> {
    fn default() -> Self {
        Combiner::new()
    }
}

impl<V: Copy + Eq + std::fmt::Debug> Combiner<V> {
    /// A combiner with the folds that are written in Rust. It takes rules to cycle, and stops, when
    /// one instruction alone leads to 16 rewrites for each that the function has.
    pub fn new() -> Self {
        Combiner {
            folds: true,
            fuel: None,
            analyses: Analyses::new(),
            worklist: Worklist::default(),
            attempt: Attempt::default(),
            shelf: Vec::new(),
            lists: Default::default(),
        }
    }

    /// Whether to run the folds that are written in Rust, dead code removal included. Without them,
    /// only the rules change the function.
    pub fn with_folds(mut self, folds: bool) -> Self {
        self.folds = folds;
        self
    }

    /// Stops each run after this many rewrites.
    pub fn with_fuel(mut self, rewrites: usize) -> Self {
        self.fuel = Some(rewrites);
        self
    }

    /// Rewrites a function until no rule applies.
    pub fn run<H: Host<Value = V>>(&mut self, host: &mut H, rules: &dyn Rules<H>) -> Outcome {
        self.drive(host, rules, None)
    }

    /// The same, with an observer.
    pub fn run_observed<H: Host<Value = V>>(
        &mut self,
        host: &mut H,
        rules: &dyn Rules<H>,
        observer: &mut dyn Observer,
    ) -> Outcome {
        self.drive(host, rules, Some(observer))
    }

    #[inline(never)]
    fn drive<'a, H: Host<Value = V>>(
        &mut self,
        host: &'a mut H,
        rules: &'a dyn Rules<H>,
        observer: Option<&'a mut dyn Observer>,
    ) -> Outcome {
        self.analyses.reset();
        let mut dead = Vec::new();
        let count = self.worklist.fill(host, &mut dead);
        let Some(at) = self.worklist.first().or(dead.first().copied()) else {
            return Outcome::default();
        };
        let fuel = self.fuel.unwrap_or(SHARE * count + 256);
        let mut cx = self.lend(host, rules, at, Watch::new(observer, fuel));
        // Dead uses would hold back the rules that need an instruction to die.
        for &value in dead.iter().rev().filter(|_| self.folds) {
            cx.edit(&folds::DEAD_CODE, value, |cx| {
                cx.release(value);
                value
            });
        }
        let cycle = match self.fuel {
            Some(_) => cx.run_within_fuel(self.folds),
            None => cx.run_to_end(fuel, self.folds),
        };
        let steps = cx.watch.steps;
        self.take_back(cx);
        Outcome { steps, cycle }
    }

    pub(crate) fn lend<'a, H: Host<Value = V>>(
        &mut self,
        host: &'a mut H,
        rules: &'a dyn Rules<H>,
        at: V,
        watch: Watch<'a>,
    ) -> Cx<'a, H> {
        Cx {
            host: View::new(host),
            rules,
            analyses: take(&mut self.analyses),
            worklist: take(&mut self.worklist),
            now: take(&mut self.attempt),
            shelf: take(&mut self.shelf),
            shelved: 0,
            watch,
            at,
            speculating: 0,
            effort: MAX_EFFORT,
            building: false,
            built: take(&mut self.lists[0]),
            released: take(&mut self.lists[1]),
            gained: take(&mut self.lists[2]),
        }
    }

    pub(crate) fn take_back<H: Host<Value = V>>(&mut self, cx: Cx<'_, H>) {
        (self.analyses, self.worklist, self.attempt) = (cx.analyses, cx.worklist, cx.now);
        (self.shelf, self.lists) = (cx.shelf, [cx.built, cx.released, cx.gained]);
        self.lists.iter_mut().for_each(Vec::clear);
    }
}

impl<H: Host> Cx<'_, H> {
    /// Gives the rules that fired last, if the fuel runs out.
    fn run_within_fuel(&mut self, with_folds: bool) -> Option<Vec<String>> {
        while let Some(root) = self.next_root() {
            if self.watch.steps >= self.watch.fuel {
                return Some(take(&mut self.watch.blamed));
            }
            self.visit_seldom(root, with_folds);
        }
        None
    }

    /// Gives the rules of a cycle, if one instruction alone leads to `fuel` rewrites that get nowhere.
    ///
    /// Many instructions that each lead to many rewrites are no cycle, but would take quadratic
    /// time. Once they have used that much between them, each of the rest gets only its share.
    fn run_to_end(&mut self, fuel: usize, with_folds: bool) -> Option<Vec<String>> {
        // The fewest revisits that have waited, in each third of the fuel. A cycle never gets to them.
        let (mut place, mut start, mut waiting) = (0, 0, [usize::MAX; 3]);
        let mut has_ended = false;
        loop {
            let root = if self.worklist.waiting() == 0
                && let Some(root) = self.worklist.advance(&*self.host)
            {
                start = self.watch.steps;
                self.watch.fuel = start + fuel;
                root
            } else if let Some(root) = self.worklist.next_revisit(&*self.host) {
                if let taken @ SHARE.. = self.watch.steps - start {
                    if std::mem::replace(&mut place, self.worklist.place()) != place {
                        waiting = [usize::MAX; 3];
                    }
                    if taken >= fuel && waiting[2] >= waiting[1] {
                        return Some(take(&mut self.watch.blamed));
                    }
                    if taken.max(start) >= fuel || self.worklist.is_overworked() {
                        require(self.worklist.skip_ahead(&*self.host))?;
                        continue;
                    }
                    let fewest = &mut waiting[3 * taken / fuel];
                    *fewest = self.worklist.waiting().min(*fewest);
                }
                root
            } else {
                if self.worklist.is_swept() {
                    if !std::mem::replace(&mut has_ended, true) {
                        start = self.watch.steps;
                        self.watch.fuel = start + fuel;
                    }
                    self.revisit_stale();
                    require(self.worklist.waiting() > 0)?;
                }
                continue;
            };
            self.visit(root, with_folds);
        }
    }

    #[inline]
    fn next_root(&mut self) -> Option<H::Value> {
        let (worklist, host) = (&mut self.worklist, &*self.host);
        worklist.next_revisit(host).or_else(|| worklist.advance(host)).or_else(|| {
            self.revisit_stale();
            self.worklist.next_revisit(&*self.host)
        })
    }

    #[inline]
    fn is_too_long(&self, root: H::Value) -> bool {
        !self.host.has_room_for_long_vectors() && folds::is_on_long_vector(self, root)
    }

    /// As [`Cx::visit`], for the callers that are not worth a copy of it.
    #[inline(never)]
    pub(crate) fn visit_seldom(&mut self, root: H::Value, with_folds: bool) -> bool {
        self.visit(root, with_folds)
    }

    /// Tries the folds and the rules at `root`, and says whether one fired.
    #[inline(always)]
    fn visit(&mut self, root: H::Value, with_folds: bool) -> bool {
        (self.at, self.effort) = (root, MAX_EFFORT);
        match self.op(root) {
            Op::Gep => {
                self.rules.apply(self, root, &|_| true)
                    || with_folds && folds::at_address(self, root)
            }
            op if op.is_computed() && self.is_too_long(root) => {
                with_folds && folds::without_constants(self, root, op)
            }
            // The most frequent has a copy of its own, without the tests for the others.
            Op::ICmp => self.visit_computed(root, Op::ICmp, with_folds),
            op if op.is_computed() => self.visit_computed(root, op, with_folds),
            op @ (Op::Branch | Op::Switch | Op::Assume) => {
                self.file_test(root);
                with_folds && folds::without_rules(self, root, op)
            }
            op => with_folds && folds::without_rules(self, root, op),
        }
    }

    #[inline(always)]
    fn visit_computed(&mut self, root: H::Value, op: Op, with_folds: bool) -> bool {
        with_folds && folds::before_rules(self, root, op)
            || self.rules.apply(self, root, &|_| true)
            || with_folds && folds::after_rules(self, root, op)
    }
}
