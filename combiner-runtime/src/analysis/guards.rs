//! What the branches and assumptions on the way to an instruction say about a value.
//!
//! Each is filed under the values that it tests when the combiner visits it, which is before all that
//! it dominates. Branching on undef or poison is undefined behaviour, so what a guard says holds of
//! every read.

use ops::{Flags, Op, Pred};
use smallvec::SmallVec;

use super::Query;
use super::bounds::Bounds;
use super::dominators::Dominators;
use super::span::Span;
use super::values::{DEPTH, GLANCE};
use super::word::Word;
use crate::inspect::Inspect;
use crate::{Block, Host};

/// How many tests of one value are tried, from the latest, and how many cases of a switch.
const MAX_TESTS: usize = 32;
/// How far back in its block an assumption is looked for.
const MAX_DISTANCE: usize = 32;
/// How many `and`, `or` and `not` are looked through.
pub(super) const LOGIC_DEPTH: u32 = 4;

/// Something that has happened whenever a place is reached.
#[derive(Clone, Copy)]
pub(super) enum Guard<V> {
    /// The condition had this value.
    Condition(V, bool),
    /// The first was the second, a case of a switch.
    Case(V, V),
}

type Guards<V> = SmallVec<[Guard<V>; 4]>;

impl<H: Host> Query<'_, H> {
    #[inline]
    pub fn dominators(&mut self) -> &Dominators {
        #[inline(never)]
        fn build<H: Host>(host: &H) -> Dominators {
            Dominators::new(host.block_count(), |block| host.successors(block))
        }
        self.tables.dominators.get_or_insert_with(|| build(&*self.host))
    }

    /// Files a branch, a switch or an assumption under the values that it tells something of.
    /// Says whether it was filed before, with other parts.
    #[inline]
    pub fn file(&mut self, test: H::Value) -> bool {
        let Some(block) = self.host.block_of(test) else { return false };
        self.tables.recent = [None; 2];
        let (host, cache, mut digest) = (&*self.host, &mut self.tables.cache, 0u16);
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
        each_subject(&*self.host, test, &mut |value| all.push(value));
        all.retain(|&value| may_be_asked(&*self.host, value));
        all
    }

    /// Whether `test` may tell something of the operands of `user`.
    pub fn may_guard(&mut self, test: H::Value, user: H::Value) -> bool {
        let Some(block) = self.host.block_of(user) else { return false };
        self.dominators();
        self.host.op(user) == Op::Phi || self.guard_of(test, user, block).is_some()
    }

    /// The bounds of an integer or a pointer just before `at`.
    #[inline]
    pub fn bounds_at(&mut self, value: H::Value, at: H::Value) -> Bounds {
        self.sized_at(value, at)
    }

    /// The same, in any word that holds them.
    #[inline]
    pub(super) fn sized_at<W: Word>(&mut self, value: H::Value, at: H::Value) -> Bounds<W> {
        if self.is_tested(value) && self.depth > 0 {
            self.guarded(value, at)
        } else {
            self.sized(value)
        }
    }

    /// The result of comparing two integers or pointers just before `at`, if their bounds settle it.
    #[inline]
    pub fn compare_at(&mut self, pred: Pred, [a, b]: [H::Value; 2], at: H::Value) -> Option<bool> {
        match self.is_wide(a) {
            true => self.compare_in::<u128>(pred, [a, b], at),
            false => self.compare_in::<u64>(pred, [a, b], at),
        }
    }

    #[inline(never)]
    fn compare_in<W: Word>(
        &mut self,
        pred: Pred,
        [a, b]: [H::Value; 2],
        at: H::Value,
    ) -> Option<bool> {
        self.sized_at::<W>(a, at).compare(pred, &self.sized_at(b, at))
    }

    #[inline]
    pub fn is_tested(&self, value: H::Value) -> bool {
        self.tables.cache.is_tested(self.host.index(value))
    }

    #[inline(never)]
    fn guarded<W: Word>(&mut self, value: H::Value, at: H::Value) -> Bounds<W> {
        if W::IS_WIDE && !self.is_wide(value) {
            return self.guarded::<u64>(value, at).resized();
        }
        // Rule after rule asks of the same two operands.
        let is_asked = !W::IS_WIDE && self.depth == DEPTH;
        let mut recent = self.tables.recent.iter().flatten().filter(|_| is_asked);
        if let Some((_, bounds)) = recent.find(|(place, _)| *place == [value, at]) {
            return bounds.resized();
        }
        let mut bounds = self.sized(value);
        for &guard in &self.guards(value, at) {
            bounds = match guard {
                Guard::Condition(condition, truth) => self.given(value, bounds, condition, truth),
                Guard::Case(tested, case) if tested == value => self.sized(case),
                Guard::Case(..) => bounds,
            };
        }
        if is_asked {
            self.tables.recent = [Some(([value, at], bounds.resized())), self.tables.recent[0]];
        }
        bounds
    }

    /// The bounds of an incoming value of a phi, when it is the one taken.
    pub(super) fn bounds_on_edge<W: Word>(&mut self, phi: H::Value, index: usize) -> Bounds<W> {
        let value = self.host.operand(phi, index);
        let from = self.host.incoming_block(phi, index);
        let Some((from, end)) = from.and_then(|from| Some((from, self.host.terminator(from)?)))
        else {
            return self.sized(value);
        };
        let depth = self.depth;
        let is_plain = self.is_leaf(value) || self.tables.cache.has(self.host.index(value));
        if !is_plain
            && !self
                .host
                .block_of(phi)
                .is_some_and(|block| self.dominators().is_forward(from, block))
        {
            self.depth = depth.min(GLANCE);
        }
        let bounds = self.sized_at(value, end);
        self.depth = depth.min(GLANCE);
        let bounds = self.on_leaving(value, bounds, from, end, phi);
        self.depth = depth;
        bounds
    }

    fn on_leaving<W: Word>(
        &mut self,
        value: H::Value,
        bounds: Bounds<W>,
        from: Block,
        end: H::Value,
        phi: H::Value,
    ) -> Bounds<W> {
        match *self.host.successors(from) {
            [yes, no]
                if yes != no
                    && self.host.use_count(value) != 1
                    && bounds.constant().is_none()
                    && self.host.op(end) == Op::Branch =>
            {
                let truth = self.host.block_of(phi) == Some(yes);
                self.given(value, bounds, self.host.operand(end, 0), truth)
            }
            _ => bounds,
        }
    }

    /// The guards of `at` that may speak of `value`.
    #[inline(never)]
    pub(super) fn guards(&mut self, value: H::Value, at: H::Value) -> Guards<H::Value> {
        let mut guards = Guards::new();
        let Some(block) = self.host.block_of(at).filter(|_| self.is_tested(value)) else {
            return guards;
        };
        self.dominators();
        let Some(tree) = &self.tables.dominators else { return guards };
        for (test, from) in self.tables.cache.tests(self.host.index(value)).take(MAX_TESTS) {
            if tree.dominates(from, block)
                && let Some(guard) = self.guard_of(test, at, block)
            {
                guards.push(guard);
            }
        }
        guards
    }

    #[inline]
    fn guard_of(&self, test: H::Value, at: H::Value, block: Block) -> Option<Guard<H::Value>> {
        if !self.tables.cache.is_admitted(self.host.index(test)) {
            return None;
        }
        let (tree, from) = (self.tables.dominators.as_ref()?, self.host.block_of(test)?);
        if !tree.dominates(from, block) {
            return None;
        }
        let (op, tested) = (self.host.op(test), self.host.operand(test, 0));
        if op == Op::Assume {
            let earlier =
                std::iter::successors(self.host.previous(at), |&at| self.host.previous(at));
            let is_earlier =
                from != block || earlier.take(MAX_DISTANCE).any(|earlier| earlier == test);
            return is_earlier.then_some(Guard::Condition(tested, true));
        }
        let mut successors = self.host.successors(from).iter().take(MAX_TESTS);
        match successors.position(|&to| tree.edge_dominates(from, to, block))? {
            place if op == Op::Branch => Some(Guard::Condition(tested, place == 0)),
            0 => None,
            place => Some(Guard::Case(tested, self.host.operand(test, place))),
        }
    }

    /// Narrows the bounds of `value` by `condition` being `truth` of the same read of it.
    pub(super) fn given<W: Word>(
        &mut self,
        value: H::Value,
        mut bounds: Bounds<W>,
        condition: H::Value,
        truth: bool,
    ) -> Bounds<W> {
        if self.host.op(condition) == Op::ICmp {
            self.note(condition);
            return self.given_atom(value, bounds, condition, truth);
        }
        for (atom, truth) in self.atoms(condition, truth) {
            bounds = self.given_atom(value, bounds, atom, truth);
        }
        bounds
    }

    /// The conditions whose values follow from that of `condition`, itself included.
    #[inline(never)]
    pub fn atoms(&mut self, condition: H::Value, truth: bool) -> SmallVec<[(H::Value, bool); 8]> {
        let mut atoms = SmallVec::<[_; 8]>::new();
        atoms.push((condition, truth));
        let mut next = 0;
        while let Some(&(condition, truth)) =
            atoms.get(next).filter(|_| next < 2 * LOGIC_DEPTH as usize)
        {
            next += 1;
            if let Some(inner) = self.host.inverted(condition) {
                atoms.push((inner, !truth));
            } else if let Some((is_and, a, b)) = self.host.logic(condition)
                && is_and == truth
            {
                atoms.extend([(a, truth), (b, truth)]);
            }
        }
        atoms.iter().for_each(|&(atom, _)| self.note(atom));
        atoms
    }

    #[inline(never)]
    pub(super) fn given_atom<W: Word>(
        &mut self,
        value: H::Value,
        bounds: Bounds<W>,
        atom: H::Value,
        truth: bool,
    ) -> Bounds<W> {
        let operation = self.host.operation(atom);
        if atom == value {
            return Bounds::exactly(1, truth.into());
        }
        if operation.op == Op::Trunc && self.host.operand(atom, 0) == value {
            let known = if operation.flags.contains(Flags::NUW) { W::MAX } else { W::ONE };
            return bounds.with_bits(known ^ W::from(truth), truth.into()).tightened();
        }
        if operation.op != Op::ICmp {
            return bounds;
        }
        let pred = if truth { operation.pred } else { operation.pred.inverse() };
        let [left, right] = self.host.operands(atom);
        for (side, pred, other) in [(left, pred, right), (right, pred.swapped(), left)] {
            if side == value {
                let other = self.sized::<W>(other);
                let mut bounds = bounds.where_compares(pred, &other);
                if operation.flags.contains(Flags::SAMESIGN) {
                    let sign = W::ONE << (bounds.width - 1);
                    bounds = bounds.with_bits(other.zero & sign, other.one & sign);
                }
                return bounds.tightened();
            }
            if is_part(self.host.op(side))
                && self.host.operand(side, 0) == value
                && let Some(bounds) = self.given_part(bounds, side, pred, other)
            {
                self.note(side);
                return bounds.tightened();
            }
        }
        bounds
    }

    /// As `given_atom`, where what is compared is `part`, made of the value and a constant.
    #[inline(never)]
    fn given_part<W: Word>(
        &mut self,
        bounds: Bounds<W>,
        part: H::Value,
        pred: Pred,
        limit: H::Value,
    ) -> Option<Bounds<W>> {
        let (op, limit) = (self.host.op(part), self.host.splat(limit)?);
        if op == Op::ZExt {
            let span = Span::satisfying(pred, limit)?;
            let seen = Bounds::unknown(limit.width()).with_span(span).tightened();
            let [low, high] = [seen.ulo, seen.uhi].map(|end| W::wrapped(end.min(W::MAX.into())));
            return Some(bounds.with_unsigned(low, high));
        }
        let constant = W::wrapped(self.host.splat(self.host.operand(part, 1))?.bits());
        let span = Span::of_compare(pred, limit.width(), W::wrapped(limit.bits()))?;
        if op == Op::Add {
            return Some(bounds.with_span(span.minus(constant)));
        }
        let seen = Bounds::unknown(limit.width()).with_span(span).tightened();
        Some(match op {
            Op::And => {
                let only =
                    if constant.is_sparse() && seen.ulo.is_set() { constant } else { W::ZERO };
                let bits = bounds.with_bits(seen.zero & constant, seen.one | only);
                bits.with_unsigned(seen.ulo, W::MAX)
            }
            Op::Or => {
                bounds.with_bits(seen.zero, seen.one & !constant).with_unsigned(W::ZERO, seen.uhi)
            }
            _ if constant >= W::from(bounds.width) => return None,
            _ => bounds
                .with_bits(seen.zero << constant.amount(), seen.one << constant.amount())
                .with_non_zero(seen.ulo.is_set()),
        })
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
                found(side);
                if is_part(host.op(side)) {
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

fn is_part(op: Op) -> bool {
    matches!(op, Op::Add | Op::And | Op::Or | Op::LShr | Op::ZExt)
}
