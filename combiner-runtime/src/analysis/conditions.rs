//! What a condition being true or false says about the values that it is made of.

use ops::{Flags, Op, Pred};
use smallvec::SmallVec;
use transfer::{Bounds, Span, Word, given};

use super::Query;
use crate::Host;
use crate::inspect::Inspect;
use crate::require::require;

/// How many `and`, `or` and `not` are looked through.
pub(super) const LOGIC_DEPTH: u32 = 4;

impl<H: Host> Query<'_, H> {
    /// Narrows the bounds of `value` by `condition` being `truth` of the same read of it.
    #[inline]
    pub(super) fn narrow<W: Word>(
        &mut self,
        value: H::Value,
        bounds: &mut Bounds<W>,
        condition: H::Value,
        truth: bool,
    ) {
        if self.host.op(condition) != Op::ICmp {
            return self.narrow_by_atoms(value, bounds, condition, truth);
        }
        self.note(condition);
        self.narrow_by_atom(value, bounds, condition, truth);
    }

    #[inline(never)]
    fn narrow_by_atoms<W: Word>(
        &mut self,
        value: H::Value,
        bounds: &mut Bounds<W>,
        condition: H::Value,
        truth: bool,
    ) {
        for &(atom, truth) in &self.atoms(condition, truth) {
            self.narrow_by_atom(value, bounds, atom, truth);
        }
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
                atoms.push((a, truth));
                atoms.push((b, truth));
            }
        }
        atoms.iter().for_each(|&(atom, _)| self.note(atom));
        atoms
    }

    #[inline(never)]
    pub(super) fn narrow_by_atom<W: Word>(
        &mut self,
        value: H::Value,
        bounds: &mut Bounds<W>,
        atom: H::Value,
        truth: bool,
    ) {
        let operation = self.host.operation(atom);
        if atom == value {
            *bounds = Bounds::exactly(1, truth.into());
        } else if operation.op == Op::Trunc && self.host.operand(atom, 0) == value {
            *bounds = given::low_bit(*bounds, operation.flags, truth).tightened();
        } else if operation.op == Op::ICmp {
            let pred = if truth { operation.pred } else { operation.pred.inverse() };
            let [left, right] = self.host.operands(atom);
            let narrowed = self
                .given_side(value, bounds, [left, right], pred, operation.flags)
                .or_else(|| {
                    self.given_side(value, bounds, [right, left], pred.swapped(), operation.flags)
                });
            if let Some(narrowed) = narrowed.filter(|narrowed| narrowed != bounds) {
                *bounds = narrowed;
                bounds.tighten();
            }
        }
    }

    /// What `side pred other` says of `value`, if the side is made of it. It needs tightening.
    #[inline(always)]
    fn given_side<W: Word>(
        &mut self,
        value: H::Value,
        bounds: &Bounds<W>,
        [side, other]: [H::Value; 2],
        pred: Pred,
        flags: Flags,
    ) -> Option<Bounds<W>> {
        if side != value {
            require(is_part(self.host.op(side)) && self.host.operand(side, 0) == value)?;
            return self.given_part(*bounds, side, pred, other).inspect(|_| self.note(side));
        }
        Some(given::compare(*bounds, pred, flags, &self.sized(other)))
    }

    /// The same, where what is compared is `part`, made of the value and a constant.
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
            return Some(given::extension(bounds, &seen));
        }
        let constant = W::wrapped(self.host.splat(self.host.operand(part, 1))?.bits());
        let span = Span::of_compare(pred, limit.width(), W::wrapped(limit.bits()))?;
        if op == Op::Add {
            return Some(bounds.with_span(span.minus(constant)));
        }
        let seen = Bounds::unknown(limit.width()).with_span(span).tightened();
        given::result(bounds, op, constant, &seen)
    }
}

/// Whether comparing its result says something of its first operand.
#[inline]
pub(super) fn is_part(op: Op) -> bool {
    matches!(op, Op::Add | Op::And | Op::Or | Op::LShr | Op::ZExt)
}
