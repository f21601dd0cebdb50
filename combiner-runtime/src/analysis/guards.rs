//! What the branches and assumptions on the way to an instruction say about a value.
//!
//! Each is filed under the values that it tests when the combiner visits it, which is before all that
//! it dominates. Branching on undef or poison is undefined behaviour, so what a guard says holds of
//! every read.

use ops::{Op, Pred};
use transfer::Bounds;

use super::Query;
use super::cache::Place;
use super::conditions::{LOGIC_DEPTH, is_part};
use super::dominators::Dominators;
use super::store::Known;
use super::values::{DEPTH, GLANCE};
use crate::inspect::Inspect;
use crate::{Block, Host};

/// How many tests of one value are tried, from the latest, and how many cases of a switch.
const MAX_TESTS: usize = 32;
/// How far back in its block an assumption is looked for.
const MAX_DISTANCE: usize = 32;

/// Something that has happened whenever a place is reached.
#[derive(Clone, Copy)]
pub(super) enum Guard<V> {
    /// The condition had this value.
    Condition(V, bool),
    /// The first was the second, a case of a switch.
    Case(V, V),
}

/// The tests of one value that have yet to be tried as guards of one instruction.
pub(super) struct Guards<V> {
    next: Place,
    left: u32,
    at: V,
    block: Block,
}

impl<H: Host> Query<'_, H> {
    #[inline]
    pub fn dominators(&mut self) -> &Dominators {
        #[inline(never)]
        fn build<H: Host>(tree: &mut Dominators, host: &H) {
            tree.build(host.block_count(), |block| host.successors(block));
        }
        if self.tables.dominators.is_empty() {
            build(&mut self.tables.dominators, self.host);
        }
        &self.tables.dominators
    }

    /// Files a branch, a switch or an assumption under the values that it tells something of.
    /// Says whether it was filed before, with other parts.
    #[inline]
    pub fn file(&mut self, test: H::Value) -> bool {
        let Some(block) = self.host.block_of(test) else { return false };
        self.tables.cache.forget_recent();
        let (host, cache, mut digest) = (self.host, &mut self.tables.cache, 0u16);
        each_subject(host, test, &mut |value| {
            let (index, is_filed) = (host.index(value), may_be_asked(host, value));
            digest =
                digest.wrapping_mul(31).wrapping_add((2 * index + usize::from(is_filed)) as u16);
            if is_filed {
                cache.file(index, test, block);
            }
        });
        cache.admit(host.index(test), digest)
    }

    /// The values that a test is filed under.
    pub fn subjects(&self, test: H::Value) -> Vec<H::Value> {
        let mut all = Vec::new();
        each_subject(self.host, test, &mut |value| all.push(value));
        all.retain(|&value| may_be_asked(self.host, value));
        all
    }

    /// Whether `test` may tell something of the operands of `user`.
    pub fn may_guard(&mut self, test: H::Value, user: H::Value) -> bool {
        let Some((from, block)) = self.host.block_of(test).zip(self.host.block_of(user)) else {
            return false;
        };
        self.host.op(user) == Op::Phi
            || self.dominators().dominates(from, block)
                && self.guard_of(test, from, user, block).is_some()
    }

    /// The bounds of an integer or a pointer just before `at`.
    #[inline(never)]
    pub fn bounds_at(&mut self, value: H::Value, at: H::Value) -> Bounds {
        let known = self.known_at(value, at);
        self.tables.store[known]
    }

    /// Their name.
    #[inline(always)]
    pub(super) fn known_at(&mut self, value: H::Value, at: H::Value) -> Known {
        if self.is_tested(value) { self.known_if_tested(value, at) } else { self.known(value) }
    }

    /// Rule after rule asks of the same two operands, and then so do the bounds of their user.
    #[inline(never)]
    fn known_if_tested(&mut self, value: H::Value, at: H::Value) -> Known {
        let (asked, reader) = (self.host.indices(value, at), self.reader);
        let is_outermost = self.depth == DEPTH;
        if (is_outermost || reader == Some(at) && self.keeps_what_it_reads(at))
            && let Some(known) = self.tables.cache.recent(asked)
        {
            return known;
        }
        if is_outermost && self.keeps_what_it_reads(at) {
            self.reader = Some(at);
        }
        let (mut known, mut guards) = (self.known(value), self.guards(value, at));
        while let Some(guard) = self.next_guard(&mut guards) {
            known = match guard {
                Guard::Condition(condition, truth) => self.narrow(value, known, condition, truth),
                Guard::Case(tested, case) if tested == value => self.known(case),
                Guard::Case(..) => known,
            };
        }
        self.reader = reader;
        if is_outermost {
            self.tables.cache.keep_recent(asked, known);
        }
        known
    }

    /// Whether what is asked at an instruction counts as read by its own bounds. Those of a compare
    /// are seldom wanted.
    #[inline]
    fn keeps_what_it_reads(&self, at: H::Value) -> bool {
        self.host.op(at) < Op::ICmp
    }

    /// The result of comparing two integers or pointers just before `at`, if their bounds settle it.
    #[inline(never)]
    pub fn compare_at(&mut self, pred: Pred, [a, b]: [H::Value; 2], at: H::Value) -> Option<bool> {
        let (a, b) = (self.known_at(a, at), self.known_at(b, at));
        self.tables.store[a].compare(pred, &self.tables.store[b])
    }

    #[inline(always)]
    pub fn is_tested(&self, value: H::Value) -> bool {
        self.tables.cache.first_test(self.host.index(value)) != 0
    }

    /// The bounds of `value`, the incoming value of a phi at `index`, when it is the one taken.
    pub(super) fn known_on_edge(&mut self, phi: H::Value, index: usize, value: H::Value) -> Known {
        let from =
            self.host.incoming_block(phi, index).filter(|_| self.host.op(value) != Op::Const);
        let Some((from, end)) = from.and_then(|from| Some((from, self.host.terminator(from)?)))
        else {
            return self.known(value);
        };
        let (depth, block) = (self.depth, self.host.block_of(phi));
        let is_plain = self.is_leaf(value)
            || self.tables.cache.current(self.host.index(value), None).is_some();
        if !is_plain && !block.is_some_and(|block| self.dominators().is_forward(from, block)) {
            self.depth = depth.min(GLANCE);
        }
        let mut known = self.known_at(value, end);
        if self.host.op(end) == Op::Branch
            && self.host.use_count(value) != 1
            && let [yes, no] = *self.host.successors(from)
            && yes != no
            && !self.is_exact(known)
        {
            self.depth = depth.min(GLANCE);
            known = self.narrow(value, known, self.host.operand(end, 0), block == Some(yes));
        }
        self.depth = depth;
        known
    }

    /// The guards of `at` that may speak of `value`, for [`Query::next_guard`].
    #[inline(always)]
    pub(super) fn guards(&mut self, value: H::Value, at: H::Value) -> Guards<H::Value> {
        let next = self.tables.cache.first_test(self.host.index(value));
        match self.host.block_of(at) {
            Some(block) if next != 0 && self.depth > 0 => {
                self.dominators();
                Guards { next, left: MAX_TESTS as u32, at, block }
            }
            _ => Guards { next: 0, left: 0, at, block: Block(0) },
        }
    }

    #[inline(always)]
    pub(super) fn next_guard(&self, guards: &mut Guards<H::Value>) -> Option<Guard<H::Value>> {
        loop {
            let (test, from) = self.tables.cache.next_test(&mut guards.next)?;
            guards.left = guards.left.checked_sub(1)?;
            if self.tables.dominators.dominates(from, guards.block)
                && let Some(guard) = self.guard_of(test, from, guards.at, guards.block)
            {
                return Some(guard);
            }
        }
    }

    /// What a test in the block `from` says to `at`, whose block it dominates.
    #[inline(always)]
    fn guard_of(
        &self,
        test: H::Value,
        from: Block,
        at: H::Value,
        block: Block,
    ) -> Option<Guard<H::Value>> {
        if !self.tables.cache.is_admitted(self.host.index(test)) {
            return None;
        }
        let tree = &self.tables.dominators;
        if let (Op::Branch, &[yes, no]) = (self.host.op(test), self.host.successors(from)) {
            let truth = tree.edge_dominates(from, yes, block);
            let is_guard = truth || tree.edge_dominates(from, no, block);
            return is_guard.then(|| Guard::Condition(self.host.operand(test, 0), truth));
        }
        self.rare_guard_of(test, from, at, block)
    }

    #[inline(never)]
    fn rare_guard_of(
        &self,
        test: H::Value,
        from: Block,
        at: H::Value,
        block: Block,
    ) -> Option<Guard<H::Value>> {
        let (tree, tested) = (&self.tables.dominators, self.host.operand(test, 0));
        if self.host.op(test) == Op::Assume {
            let earlier =
                std::iter::successors(self.host.previous(at), |&at| self.host.previous(at));
            let is_earlier =
                from != block || earlier.take(MAX_DISTANCE).any(|earlier| earlier == test);
            return is_earlier.then_some(Guard::Condition(tested, true));
        }
        let mut successors = self.host.successors(from).iter().take(MAX_TESTS);
        match successors.position(|&to| tree.edge_dominates(from, to, block))? {
            place @ 1.. if self.host.op(test) == Op::Switch => {
                Some(Guard::Case(tested, self.host.operand(test, place)))
            }
            _ => None,
        }
    }
}

/// An instruction whose one use is a test of it will not be asked about.
#[inline]
fn may_be_asked<H: Host>(host: &H, value: H::Value) -> bool {
    let op = host.op(value);
    op != Op::Const && !(op.is_instruction() && host.use_count(value) == 1)
}

/// Calls `found` with each value that a test tells something of.
#[inline]
fn each_subject<H: Host>(host: &H, test: H::Value, found: &mut impl FnMut(H::Value)) {
    match host.op(test) {
        Op::Switch => found(host.operand(test, 0)),
        _ => each_part(host, host.operand(test, 0), LOGIC_DEPTH, found),
    }
}

#[inline(always)]
fn each_part<H: Host>(host: &H, tested: H::Value, depth: u32, found: &mut impl FnMut(H::Value)) {
    found(tested);
    match host.op(tested) {
        Op::ICmp | Op::FCmp => {
            for side in host.operands::<2>(tested) {
                let op = host.op(side);
                if op != Op::Const {
                    found(side);
                }
                if is_part(op) {
                    found(host.operand(side, 0));
                }
            }
        }
        Op::Trunc => found(host.operand(tested, 0)),
        Op::And | Op::Or | Op::Xor | Op::Select if depth > 0 => {
            each_part_under(host, tested, depth - 1, found);
        }
        _ => {}
    }
}

#[inline(never)]
fn each_part_under<H: Host>(
    host: &H,
    logic: H::Value,
    depth: u32,
    found: &mut impl FnMut(H::Value),
) {
    for index in 0..host.operand_count(logic) {
        each_part(host, host.operand(logic, index), depth, found);
    }
}
