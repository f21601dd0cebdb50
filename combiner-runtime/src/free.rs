//! `free(…)`: an instruction of a target that must simplify away.

use ops::{Contract, Op, Operation, Type};

use crate::contract::Question;
use crate::inspect::Inspect;
use crate::plan::Term;
use crate::require::require;
use crate::{Cx, Host};

/// How deep one `free(…)` may lead to others.
const MAX_DEPTH: u32 = 2;

impl<H: Host> Cx<'_, H> {
    /// What an instruction comes to, if that takes no more instructions than there are now.
    #[inline(never)]
    pub(crate) fn build_free(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[Term<H::Value>],
    ) -> Option<Term<H::Value>> {
        let planned = self.now.plan.steps.len();
        let term = self.build(operation, ty, operands)?;
        if self.now.plan.steps.len() == planned {
            return Some(term);
        }
        // The other rules would see flags that this one is to drop.
        require(self.now.plan.edits.is_empty())?;
        let step = self.now.plan.steps.pop()?;
        let values = step.operands.existing()?;
        let asked = match (step.operation.op, &values[..]) {
            (Op::Sub, &[zero, value]) if self.host.is_zero(zero) => {
                Some((Contract::Negated, value))
            }
            (Op::Xor, &[value, ones]) if self.host.is_all_ones(ones) => {
                Some((Contract::Inverted, value))
            }
            _ => None,
        };
        asked
            .and_then(|(contract, value)| {
                self.ask_for_target(Question::new(contract, ty, &[value]))
            })
            .or_else(|| self.simplified(step.operation, ty, &values).map(Term::Old))
    }

    /// The existing value or the constant that the rules turn an instruction into.
    pub(crate) fn simplified(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[H::Value],
    ) -> Option<H::Value> {
        require(self.speculating < MAX_DEPTH)?;
        self.effort = self.effort.checked_sub(1)?;
        let before = self.insertion_point(self.at)?;
        self.shelve();
        self.speculating += 1;
        let found = self.with_trial(before, (operation, ty, operands), |cx, trial| {
            cx.rules.apply(cx, trial, &|_| true)
        });
        self.speculating -= 1;
        self.take_up_again();
        require(found)?;
        let inner = &mut self.shelf[self.shelved];
        let Some(Term::Old(value)) = inner.plan.result else { return None };
        // One lane that traps makes all poison, and this may be a try with another's constants.
        self.now.moves_lanes |= inner.moves_lanes || operation.op.may_trap();
        self.now.premises.append(&mut inner.premises);
        inner.matched[1..].iter().for_each(|&matched| self.now.note(matched));
        Some(value)
    }
}
