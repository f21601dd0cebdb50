//! What a condition being true or false says about the values that it is made of.

use ops::{Op, Pred};
use smallvec::SmallVec;
use transfer::given;

use super::Query;
use super::store::{Known, Step};
use crate::Host;
use crate::inspect::Inspect;
use crate::require::require;

/// How many `and`, `or` and `not` are looked through.
pub(super) const LOGIC_DEPTH: u32 = 4;

impl<H: Host> Query<'_, H> {
    /// The bounds of `value`, narrowed by `condition` being `truth` of the same read of it.
    #[inline(always)]
    pub(super) fn narrow(
        &mut self,
        value: H::Value,
        known: Known,
        condition: H::Value,
        truth: bool,
    ) -> Known {
        if self.host.op(condition) != Op::ICmp {
            return self.narrow_by_atoms(value, known, condition, truth);
        }
        self.note(condition);
        self.narrow_by_atom(value, known, condition, truth)
    }

    #[inline(never)]
    fn narrow_by_atoms(
        &mut self,
        value: H::Value,
        known: Known,
        condition: H::Value,
        truth: bool,
    ) -> Known {
        let atoms = self.atoms(condition, truth);
        atoms
            .iter()
            .fold(known, |known, &(atom, truth)| self.narrow_by_atom(value, known, atom, truth))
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
    pub(super) fn narrow_by_atom(
        &mut self,
        value: H::Value,
        known: Known,
        atom: H::Value,
        truth: bool,
    ) -> Known {
        let operation = self.host.operation(atom);
        match operation.op {
            _ if atom == value => self.tables.store.exactly(1, truth.into()),
            Op::Trunc if self.host.operand(atom, 0) == value => {
                self.tables.store.refined(known, |it| given::low_bit(it, operation.flags, truth))
            }
            Op::ICmp => {
                let pred = if truth { operation.pred } else { operation.pred.inverse() };
                let (pred, other) = match self.host.operands(atom) {
                    [left, right] if left == value => (pred, right),
                    [left, right] if right == value => (pred.swapped(), left),
                    [left, right] => {
                        return (self.given_part(value, known, [left, right], pred))
                            .or_else(|| {
                                self.given_part(value, known, [right, left], pred.swapped())
                            })
                            .unwrap_or(known);
                    }
                };
                let operands = [known, self.known(other), Known::NONE];
                self.tables.store.after(Step::Compared(pred, operation.flags), operands)
            }
            _ => known,
        }
    }

    /// What `part pred limit` says of `value`, if the part is made of it and a constant.
    #[inline(always)]
    fn given_part(
        &mut self,
        value: H::Value,
        known: Known,
        [part, limit]: [H::Value; 2],
        pred: Pred,
    ) -> Option<Known> {
        let op = self.host.op(part);
        require(is_part(op) && self.host.operand(part, 0) == value)?;
        let constant = if op == Op::ZExt { limit } else { self.host.operand(part, 1) };
        self.host.splat(limit).and(self.host.splat(constant))?;
        self.note(part);
        let operands = [known, self.known(constant), self.known(limit)];
        Some(self.tables.store.after(Step::PartCompared(op, pred), operands))
    }
}

/// Whether comparing its result says something of its first operand.
#[inline]
pub(super) fn is_part(op: Op) -> bool {
    matches!(op, Op::Add | Op::And | Op::Or | Op::LShr | Op::ZExt)
}
