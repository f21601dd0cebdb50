//! Looking at each instruction of a function as a rule would, and changing nothing.

use std::cell::RefCell;

use ops::{Analysis, Const, Contract};

use crate::rules::Keep;
use crate::{Combiner, Cx, Host, RuleInfo, Rules};

/// An instruction at which rules would be tried, with what the analyses know there.
pub struct Site<'c, 'a, H: Host> {
    pub(crate) cx: &'c mut Cx<'a, H>,
    /// The instruction.
    pub root: H::Value,
}

type Visit<'v, H> = &'v mut dyn FnMut(&mut Site<'_, '_, H>);

/// Stands in for the rules, and never fires.
struct Visitor<'v, H: Host> {
    simplifying: &'v dyn Rules<H>,
    visit: RefCell<Visit<'v, H>>,
}

impl<H: Host> Rules<H> for Visitor<'_, H> {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool {
        if cx.speculating > 0 {
            return self.simplifying.apply(cx, root, keep);
        }
        (self.visit.borrow_mut())(&mut Site { cx, root });
        false
    }

    fn answer(
        &self,
        cx: &mut Cx<'_, H>,
        contract: Contract,
        keep: Keep<'_>,
    ) -> Option<RuleInfo<'_>> {
        self.simplifying.answer(cx, contract, keep)
    }
}

impl<H: Host> Site<'_, '_, H> {
    /// Shows `visit` each site of a function. `simplifying` are the rules that a `free(…)` or a
    /// contract may use. The combiner must have no folds.
    pub fn each(
        combiner: &mut Combiner<H::Value>,
        host: &mut H,
        simplifying: &dyn Rules<H>,
        visit: Visit<'_, H>,
    ) {
        combiner.run(host, &Visitor { simplifying, visit: RefCell::new(visit) });
    }

    /// The function.
    pub fn host(&self) -> &H {
        &self.cx.host
    }

    /// A bound on the integer `value` that holds here.
    pub fn bound(&mut self, analysis: Analysis, value: H::Value) -> Const {
        self.cx.bound(analysis, value)
    }
}
