//! The driver: visits instructions until nothing fires or the fuel runs out.

use std::mem::take;

use ops::Op;

use crate::analysis::Analyses;
use crate::context::Attempt;
use crate::observe::Watch;
use crate::worklist::Worklist;
use crate::{Cx, Host, Observer, Rules, folds};

/// Applies rules to functions. It keeps its memory from one function to the next, so keep one for each thread.
pub struct Combiner<V> {
    folds: bool,
    fuel: Option<usize>,
    analyses: Analyses<V>,
    worklist: Worklist<V>,
    attempt: Attempt<V>,
    /// Empty, and kept for their memory.
    lists: [Vec<V>; 2],
}

/// How a run went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// How many rewrites it made.
    pub steps: usize,
    /// If the fuel ran out, the rules that fired last. The function is valid all the same.
    pub cycle: Option<Vec<String>>,
}

impl<V: Copy + Eq + std::fmt::Debug> Default for Combiner<V> {
    fn default() -> Self {
        Combiner::new()
    }
}

impl<V: Copy + Eq + std::fmt::Debug> Combiner<V> {
    /// A combiner with the folds that are written in Rust, and fuel for 16 rewrites an instruction.
    pub fn new() -> Self {
        Combiner {
            folds: true,
            fuel: None,
            analyses: Analyses::new(),
            worklist: Worklist::default(),
            attempt: Attempt::default(),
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
        let fuel = self.fuel.unwrap_or(16 * count + 256);
        let mut cx = self.lend(host, rules, at, Watch::new(observer, fuel));
        // Dead uses would hold back the rules that need an instruction to die.
        for &value in dead.iter().rev().filter(|_| self.folds) {
            cx.edit(&folds::DEAD_CODE, value, |cx| {
                cx.released.push(value);
                value
            });
        }
        let mut cycle = None;
        while let Some(root) = cx.next_root() {
            if cx.watch.steps >= fuel {
                cycle = Some(take(&mut cx.watch.blamed));
                break;
            }
            cx.at = root;
            cx.visit(root, self.folds);
        }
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
            host,
            rules,
            analyses: take(&mut self.analyses),
            worklist: take(&mut self.worklist),
            now: take(&mut self.attempt),
            spare: Vec::new(),
            watch,
            at,
            speculating: 0,
            building: false,
            built: take(&mut self.lists[0]),
            released: take(&mut self.lists[1]),
        }
    }

    pub(crate) fn take_back<H: Host<Value = V>>(&mut self, cx: Cx<'_, H>) {
        (self.analyses, self.worklist, self.attempt) = (cx.analyses, cx.worklist, cx.now);
        self.lists = [cx.built, cx.released];
        self.lists.iter_mut().for_each(Vec::clear);
    }
}

impl<H: Host> Cx<'_, H> {
    #[inline]
    fn next_root(&mut self) -> Option<H::Value> {
        self.worklist.pop(self.host).or_else(|| {
            self.revisit_stale();
            self.worklist.pop(self.host)
        })
    }

    #[inline]
    pub(crate) fn visit(&mut self, root: H::Value, with_folds: bool) -> bool {
        let (rules, op) = (self.rules, self.op(root));
        match op {
            Op::Gep => rules.apply(self, root, &|_| true),
            _ if op.is_computed() => {
                with_folds && folds::before_rules(self, root, op)
                    || rules.apply(self, root, &|_| true)
                    || with_folds && folds::after_rules(self, root, op)
            }
            _ => {
                if matches!(op, Op::Branch | Op::Switch | Op::Assume) {
                    self.file_test(root);
                }
                with_folds && folds::without_rules(self, root, op)
            }
        }
    }
}
