//! What the branches and assumptions on the way to an instruction say about a value.
//!
//! They are found by following the value's uses, so no index can go stale. Branching on undef or
//! poison is undefined behaviour, so what a guard says holds of every read.

use ops::{Flags, Kind, Op, Pred};
use smallvec::SmallVec;

use super::Query;
use super::bounds::Bounds;
use super::dominators::Dominators;
use super::span::Span;
use crate::inspect::Inspect;
use crate::{Block, Host};

/// How many uses are followed in search of the guards of one value.
const MAX_USES: u32 = 48;
/// How far back in its block an assumption is looked for.
const MAX_DISTANCE: usize = 32;
/// How many `and`, `or` and `not` are looked through.
pub(super) const LOGIC_DEPTH: u32 = 4;

/// Something that has happened whenever a place is reached.
#[derive(Clone, Copy)]
pub(super) enum Guard<V> {
    /// The condition had this value.
    Condition(V, bool),
    /// The value was this case of a switch.
    Case(V),
    /// The pointer was loaded from.
    Loaded,
}

type Guards<V> = SmallVec<[Guard<V>; 4]>;

impl<H: Host> Query<'_, H> {
    pub fn dominators(&mut self) -> &Dominators {
        let host = &*self.host;
        let build = || Dominators::new(host.block_count(), |block| host.successors(block));
        self.tables.dominators.get_or_insert_with(build)
    }

    /// The bounds of an integer or a pointer just before `at`.
    #[inline]
    pub fn bounds_at(&mut self, value: H::Value, at: H::Value) -> Bounds {
        let bounds = self.bounds(value);
        if bounds.constant().is_some() || self.depth == 0 || !self.may_be_guarded(value) {
            return bounds;
        }
        self.guarded(value, bounds, at)
    }

    /// An instruction that is asked about has a use already, which guards nothing.
    #[inline]
    fn may_be_guarded(&self, value: H::Value) -> bool {
        match self.host.operation(value).op {
            Op::Const => false,
            Op::Opaque => true,
            _ => self.host.use_count(value) > 1,
        }
    }

    fn guarded(&mut self, value: H::Value, mut bounds: Bounds, at: H::Value) -> Bounds {
        for guard in self.guards(value, at) {
            bounds = match guard {
                Guard::Condition(condition, truth) => self.given(value, bounds, condition, truth),
                Guard::Case(case) => self.bounds(case),
                Guard::Loaded => bounds.with_non_zero(true).tightened(),
            };
        }
        bounds
    }

    /// The bounds of an incoming value of a phi, when it is the one taken.
    pub(super) fn bounds_on_edge(&mut self, phi: H::Value, index: usize) -> Bounds {
        let value = self.host.operand(phi, index);
        let from = self.host.incoming_block(phi, index);
        let Some((from, end)) = from.and_then(|from| Some((from, self.host.terminator(from)?)))
        else {
            return self.bounds(value);
        };
        let bounds = self.bounds_at(value, end);
        match *self.host.successors(from) {
            [yes, no]
                if yes != no && bounds.constant().is_none() && self.host.op(end) == Op::Branch =>
            {
                let truth = self.host.block_of(phi) == Some(yes);
                self.given(value, bounds, self.host.operand(end, 0), truth)
            }
            _ => bounds,
        }
    }

    /// The guards of `at` that may speak of `value`.
    pub(super) fn guards(&mut self, value: H::Value, at: H::Value) -> Guards<H::Value> {
        let (mut found, mut guards) = (SmallVec::new(), Guards::new());
        if !self.may_be_guarded(value) {
            return guards;
        }
        find_tests(self.host, value, Stage::Value, &mut { MAX_USES }, &mut found);
        let Some(block) = self.host.block_of(at) else { return guards };
        for test in found {
            guards.extend(self.guard_of(test, at, block));
        }
        guards
    }

    fn guard_of(&mut self, test: H::Value, at: H::Value, block: Block) -> Option<Guard<H::Value>> {
        let (op, from) = (self.host.op(test), self.host.block_of(test)?);
        let tested = self.host.operand(test, 0);
        if from == block {
            let earlier =
                std::iter::successors(self.host.previous(at), |&at| self.host.previous(at));
            let is_end = matches!(op, Op::Branch | Op::Switch);
            if is_end || !earlier.take(MAX_DISTANCE).any(|earlier| earlier == test) {
                return None;
            }
        } else if !self.dominators().dominates(from, block) {
            return None;
        }
        match op {
            Op::Assume => return Some(Guard::Condition(tested, true)),
            Op::Load => return Some(Guard::Loaded),
            _ => {}
        }
        let tree = self.tables.dominators.as_ref()?;
        let mut successors = self.host.successors(from).iter().take(MAX_USES as usize);
        match successors.position(|&to| tree.edge_dominates(from, to, block))? {
            place if op == Op::Branch => Some(Guard::Condition(tested, place == 0)),
            0 => None,
            place => Some(Guard::Case(self.host.operand(test, place))),
        }
    }

    /// Narrows the bounds of `value` by `condition` being `truth` of the same read of it.
    pub(super) fn given(
        &mut self,
        value: H::Value,
        mut bounds: Bounds,
        condition: H::Value,
        truth: bool,
    ) -> Bounds {
        for (atom, truth) in self.atoms(condition, truth) {
            bounds = self.given_atom(value, bounds, atom, truth);
        }
        bounds
    }

    /// The conditions whose values follow from that of `condition`, itself included.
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

    pub(super) fn given_atom(
        &mut self,
        value: H::Value,
        bounds: Bounds,
        atom: H::Value,
        truth: bool,
    ) -> Bounds {
        let operation = self.host.operation(atom);
        if atom == value {
            return Bounds::exactly(1, truth.into());
        }
        if operation.op == Op::Trunc && self.host.operand(atom, 0) == value {
            let known = if operation.flags.contains(Flags::NUW) { !0 } else { 1 };
            return bounds.with_bits(known ^ u128::from(truth), truth.into()).tightened();
        }
        if operation.op != Op::ICmp {
            return bounds;
        }
        let pred = if truth { operation.pred } else { operation.pred.inverse() };
        let [left, right] = self.host.operands(atom);
        for (side, pred, other) in [(left, pred, right), (right, pred.swapped(), left)] {
            if side == value {
                let other = self.bounds(other);
                let mut bounds = bounds.where_compares(pred, &other);
                if operation.flags.contains(Flags::SAMESIGN) {
                    let sign = 1 << (bounds.width - 1);
                    bounds = bounds.with_bits(other.zero & sign, other.one & sign);
                }
                return bounds.tightened();
            }
            if let Some(bounds) = self.given_part(value, bounds, side, pred, other) {
                self.note(side);
                return bounds.tightened();
            }
        }
        bounds
    }

    /// As `given_atom`, where what is compared is `part`, made of `value` and a constant.
    fn given_part(
        &mut self,
        value: H::Value,
        bounds: Bounds,
        part: H::Value,
        pred: Pred,
        limit: H::Value,
    ) -> Option<Bounds> {
        let op = self.host.op(part);
        if !is_part(op) || self.host.operand(part, 0) != value {
            return None;
        }
        let limit = self.host.splat(limit)?;
        let span = Span::satisfying(pred, limit)?;
        let seen = Bounds::unknown(limit.width()).with_span(span).tightened();
        if op == Op::ZExt {
            return Some(bounds.with_unsigned(seen.ulo, seen.uhi));
        }
        let constant = self.host.splat(self.host.operand(part, 1))?.bits();
        Some(match op {
            Op::Add => bounds.with_span(span.minus(constant)),
            Op::And => {
                let only = if constant.is_power_of_two() && seen.ulo != 0 { constant } else { 0 };
                bounds.with_bits(seen.zero & constant, seen.one | only).with_unsigned(seen.ulo, !0)
            }
            Op::Or => bounds.with_bits(seen.zero, seen.one & !constant).with_unsigned(0, seen.uhi),
            _ if constant >= bounds.width.into() => return None,
            _ => bounds
                .with_bits(seen.zero << constant, seen.one << constant)
                .with_non_zero(seen.ulo != 0),
        })
    }
}

fn is_part(op: Op) -> bool {
    matches!(op, Op::Add | Op::And | Op::Or | Op::LShr | Op::ZExt)
}

/// How far a walk from a value to a test of it has come.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Value,
    Part,
    Condition,
}

/// Finds the branches, switches, assumptions and loads that may tell something of a value.
fn find_tests<H: Host>(
    host: &H,
    value: H::Value,
    stage: Stage,
    fuel: &mut u32,
    found: &mut SmallVec<[H::Value; 8]>,
) {
    let ty = host.ty(value);
    for user in host.users(value) {
        let Some(left) = fuel.checked_sub(1) else { return };
        *fuel = left;
        let next = match host.op(user) {
            Op::Branch | Op::Assume if host.operand(user, 0) == value => None,
            Op::Switch if stage == Stage::Value => None,
            Op::Load if ty.kind() == Kind::Ptr && !host.null_is_valid(ty) => None,
            Op::And | Op::Or | Op::Xor | Op::Select if ty == ops::Type::BOOL => {
                if host.ty(user) != ty {
                    continue;
                }
                Some(Stage::Condition)
            }
            _ if stage == Stage::Condition => continue,
            Op::ICmp | Op::FCmp => Some(Stage::Condition),
            Op::Trunc if host.ty(user) == ops::Type::BOOL => Some(Stage::Condition),
            op if stage == Stage::Value && is_part(op) => Some(Stage::Part),
            _ => continue,
        };
        match next {
            Some(stage) => find_tests(host, user, stage, fuel, found),
            None => found.push(user),
        }
    }
}
