//! `free(…)`: an instruction of a target that must simplify away.

use ops::{Operation, Type};

use crate::plan::Term;
use crate::require::require;
use crate::{Cx, Host, folds};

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
        let step = self.now.plan.steps.pop()?;
        let values = step.operands.existing()?;
        folds::free(self, step.operation, &values)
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
        self.now.premises.append(&mut inner.premises);
        inner.matched[1..].iter().for_each(|&matched| self.now.note(matched));
        Some(value)
    }
}
