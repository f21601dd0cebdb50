//! Facts that relate two values only if both read the same from each undef.
//!
//! `x < 5` implies `x < 9`, but not if `x` is undef and the two read it differently. A rule may rest
//! on such a fact if its target reads the two values once in all: the source could then have read
//! that value throughout, and a fitting one of the other, and the proof for fixed values applies.

use ops::Op;
use smallvec::SmallVec;

use crate::analysis::Operand;
use crate::plan::{MAX_WALK, Term};
use crate::{Cx, Host};

impl<H: Host> Cx<'_, H> {
    /// Holds the plan to a fact that is true in this weaker sense.
    #[cold]
    pub(crate) fn couple(&mut self, args: &[Operand<H::Value>]) {
        if let &[Operand::Value(a), Operand::Value(b)] = args {
            self.now.coupled.extend([a, b]);
        }
    }

    /// Whether `result` reads the coupled values, and those matched under them, at most once in all.
    #[cold]
    pub(crate) fn respects_coupling(&self, result: Term<H::Value>) -> bool {
        let mut coupled: SmallVec<[H::Value; 8]> = self.now.coupled.as_slice().into();
        let mut next = 0;
        while let Some(&value) = coupled.get(next) {
            next += 1;
            for operand in self.matched_operands(value) {
                if !self.is_constant(operand) && !coupled.contains(&operand) {
                    coupled.push(operand);
                }
            }
        }
        // A `freeze` may have made its read already, for other users to see.
        self.now.plan.edits.is_empty()
            && self.now.matched.iter().all(|&matched| self.op(matched) != Op::Freeze)
            && self.reads(result, &coupled, &mut { MAX_WALK }).is_some_and(|reads| reads <= 1)
    }

    pub(crate) fn matched_operands(&self, value: H::Value) -> impl Iterator<Item = H::Value> {
        let count =
            if self.now.matched.contains(&value) { self.host.operand_count(value) } else { 0 };
        (0..count).map(move |index| self.host.operand(value, index))
    }

    /// How often `term` reads any of `values`. Reading one that is matched counts as once only if
    /// it reads those under it once.
    fn reads(&self, term: Term<H::Value>, values: &[H::Value], fuel: &mut u32) -> Option<usize> {
        *fuel = fuel.checked_sub(1)?;
        let mut reads = |operand| self.reads(operand, values, fuel);
        match term {
            Term::New(step) => {
                self.now.plan.steps[step as usize].operands.iter().copied().map(reads).sum()
            }
            Term::Old(value) => {
                let under = self.matched_operands(value).map(|operand| reads(Term::Old(operand)));
                Some(under.sum::<Option<usize>>()?.max(values.contains(&value).into()))
            }
        }
    }
}
