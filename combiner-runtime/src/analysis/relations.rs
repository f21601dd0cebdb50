//! How two values stand to each other, beyond what their bounds say.

use ops::{Flags, Op, Operation, Pred};
use transfer::given::{membership, same_operands};
use transfer::{Span, forms};

use super::conditions::LOGIC_DEPTH;
use super::guards::Guard;
use super::{Query, Sight};
use crate::Host;
use crate::inspect::Inspect;

impl<H: Host> Query<'_, H> {
    /// The value that a guard of `at` gives a compare, if one settles it; and that guard's condition and truth.
    pub fn decide(&mut self, compare: H::Value, at: H::Value) -> Option<(bool, (H::Value, bool))> {
        let [left, right] = self.host.operands(compare);
        let (base, _) = self.offset_from(left);
        let subject = if self.host.op(left) == Op::Const { right } else { base };
        let mut guards = self.guards(subject, at);
        loop {
            if let Guard::Condition(condition, truth) = self.next_guard(&mut guards)?
                && let Some(answer) = self.implied(condition, truth, compare)
            {
                return Some((answer, (condition, truth)));
            }
        }
    }

    /// The value of `then` where `given` is `truth`, if both read the same from each undef.
    #[inline(never)]
    pub fn implied(&mut self, given: H::Value, truth: bool, then: H::Value) -> Option<bool> {
        if self.host.ty(given) != self.host.ty(then) {
            return None;
        }
        if self.host.op(given).is_compare() {
            self.note(given);
            return self.follows(&[(given, truth)], then, LOGIC_DEPTH);
        }
        let atoms = self.atoms(given, truth);
        self.follows(&atoms, then, LOGIC_DEPTH)
    }

    fn follows(&mut self, atoms: &[(H::Value, bool)], then: H::Value, depth: u32) -> Option<bool> {
        if let Some(&(_, truth)) = atoms.iter().find(|&&(atom, _)| atom == then) {
            return Some(truth);
        }
        if self.host.op(then).is_compare() {
            return atoms.iter().find_map(|&(atom, truth)| self.compare_follows(atom, truth, then));
        }
        let depth = depth.checked_sub(1)?;
        if let Some(inner) = self.host.inverted(then) {
            return self.follows(atoms, inner, depth).map(|truth| !truth);
        }
        let (is_and, a, b) = self.host.logic(then)?;
        let both = [self.follows(atoms, a, depth), self.follows(atoms, b, depth)];
        if both.contains(&Some(!is_and)) { Some(!is_and) } else { both[0].and(both[1]) }
    }

    fn compare_follows(&mut self, atom: H::Value, truth: bool, then: H::Value) -> Option<bool> {
        let (mut known, asked) = (self.host.operation(atom), self.host.operation(then));
        if known.op != asked.op {
            return None;
        }
        known.pred = if truth { known.pred } else { known.pred.inverse() };
        let ([a, b], [x, y]) = (self.host.operands(atom), self.host.operands(then));
        if (a, b) == (x, y) {
            return same_operands(known, asked);
        }
        if (a, b) == (y, x) {
            return same_operands(Operation { pred: known.pred.swapped(), ..known }, asked);
        }
        if known.op == Op::FCmp || !self.host.is_numeric(x) {
            return None;
        }
        let ((base, shift), (asked_base, asked_shift)) = (self.offset_from(a), self.offset_from(x));
        if base == asked_base
            && let (Some(limit), Some(asked_limit)) = (self.host.splat(b), self.host.splat(y))
        {
            let inside = Span::satisfying(known.pred, limit)?.minus(shift);
            let wanted = Span::satisfying(asked.pred, asked_limit)?.minus(asked_shift);
            if let Some(answer) = membership(inside, wanted) {
                return Some(answer);
            }
        }
        let is_about =
            |side| [a, b].iter().any(|&v| v == side || self.host.first_operand(v) == Some(side));
        let (pred, subject, other) = if self.host.op(x) != Op::Const && is_about(x) {
            (asked.pred, x, y)
        } else if self.host.op(y) != Op::Const && is_about(y) {
            (asked.pred.swapped(), y, x)
        } else {
            return None;
        };
        let (before, other) = (self.known(subject), self.known(other));
        let after = self.narrow_by_atom(subject, before, atom, truth);
        self.tables.store[after].compare(pred, &self.tables.store[other])
    }

    /// `value` as another plus a constant.
    pub fn offset_from(&self, value: H::Value) -> (H::Value, u128) {
        match self.host.with_constant(value, Op::Add) {
            Some((base, offset)) => (base, offset.bits()),
            None => (value, 0),
        }
    }

    /// Whether the guards of `at` compare the two, and so show that `a pred b`.
    #[inline]
    pub(super) fn is_guarded(
        &mut self,
        a: H::Value,
        pred: Pred,
        b: H::Value,
        at: H::Value,
    ) -> bool {
        self.is_tested(a) && self.guards_show(a, pred, b, at)
    }

    #[inline(never)]
    fn guards_show(&mut self, a: H::Value, pred: Pred, b: H::Value, at: H::Value) -> bool {
        self.tables.sight.add(Sight::MORE);
        let mut guards = self.guards(a, at);
        while let Some(guard) = self.next_guard(&mut guards) {
            let Guard::Condition(condition, truth) = guard else { continue };
            let shows = self.atoms(condition, truth).iter().any(|&(atom, truth)| {
                let mut known = self.host.operation(atom);
                known.pred = match known.op {
                    Op::ICmp if self.host.operands(atom) == [a, b] => known.pred,
                    Op::ICmp if self.host.operands(atom) == [b, a] => known.pred.swapped(),
                    _ => return false,
                };
                known.pred = if truth { known.pred } else { known.pred.inverse() };
                same_operands(known, Operation::compare(pred, Flags::NONE)) == Some(true)
            });
            if shows {
                return true;
            }
        }
        false
    }

    /// Whether the two differ, if both read the same from each undef.
    pub(super) fn differ(&mut self, a: H::Value, b: H::Value, at: H::Value, depth: u32) -> bool {
        a != b
            && (self.compare_at(Pred::NE, [a, b], at) == Some(true)
                || self.differ_in_form(a, b, at, depth))
    }

    /// The same, for two values whose bounds overlap.
    #[inline(never)]
    pub(super) fn differ_in_form(
        &mut self,
        a: H::Value,
        b: H::Value,
        at: H::Value,
        depth: u32,
    ) -> bool {
        if self.is_moved(a, b, at) || self.is_moved(b, a, at) {
            return true;
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        self.injected(a, b).is_some_and(|(x, y)| self.differ(x, y, at, depth))
    }

    /// Whether `moved` is `base` changed by something that is not zero.
    fn is_moved(&mut self, moved: H::Value, base: H::Value, at: H::Value) -> bool {
        let operation = self.host.operation(moved);
        if !forms::may_move(operation) {
            return false;
        }
        let by = match self.host.operands(moved) {
            [x, by] if x == base => by,
            [by, x] if x == base && operation.op.commutes() => by,
            _ => return false,
        };
        forms::moves(operation, &self.bounds_at(by, at), || self.bounds_at(base, at))
    }

    /// If one injective function gives both values, its two arguments.
    fn injected(&mut self, a: H::Value, b: H::Value) -> Option<(H::Value, H::Value)> {
        let (first, second) = (self.host.operation(a), self.host.operation(b));
        let (op, flags) = (first.op, first.flags & second.flags);
        if op != second.op {
            return None;
        }
        if forms::is_injective(op) {
            let (x, y) = (self.host.operand(a, 0), self.host.operand(b, 0));
            return (self.host.ty(x) == self.host.ty(y)).then_some((x, y));
        }
        if op > Op::Xor {
            return None;
        }
        let ([p, q], [r, s]) = (self.host.operands(a), self.host.operands(b));
        match () {
            () if q == s => {
                forms::is_injective_by(op.with(flags), || self.bounds(q)).then_some((p, r))
            }
            () if !forms::is_sum(op.with(flags)) => None,
            () if p == r => Some((q, s)),
            () if op.commutes() && p == s => Some((q, r)),
            () if op.commutes() && q == r => Some((p, s)),
            () => None,
        }
    }

    /// Whether one has only bits of a mask, and the other only bits of its inverse.
    #[inline]
    pub(super) fn are_masked_apart(&mut self, a: H::Value, b: H::Value) -> bool {
        let may_invert = |value| matches!(self.host.op(value), Op::And | Op::Xor);
        (may_invert(a) || may_invert(b)) && self.have_opposite_masks(a, b)
    }

    #[inline(never)]
    fn have_opposite_masks(&mut self, a: H::Value, b: H::Value) -> bool {
        let factors = |value| match self.host.op(value) {
            Op::And => [value, self.host.operand(value, 0), self.host.operand(value, 1)],
            _ => [value; 3],
        };
        let (of_a, of_b) = (factors(a), factors(b));
        [(of_a, of_b), (of_b, of_a)].into_iter().any(|(plain, inverted)| {
            inverted.into_iter().any(|factor| {
                let mask = self.host.inverted(factor);
                mask.is_some_and(|mask| plain.contains(&mask) && self.is_not_undef(mask))
            })
        })
    }

    /// Whether `small` is made from `large` in a way that cannot increase it, unsigned.
    #[inline(never)]
    pub(super) fn is_at_most(&mut self, small: H::Value, large: H::Value) -> bool {
        let limits = forms::shrinks(self.host.operation(small));
        (0..limits).any(|index| self.host.operand(small, index) == large)
            && self.is_not_undef(large)
            || forms::grows(self.host.operation(large))
                && self.host.operands::<2>(large).contains(&small)
                && self.is_not_undef(small)
    }
}
