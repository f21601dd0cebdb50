//! The log of a step that no plan describes, as rules that together say what it relies on.
//!
//! A claim is that one term refines another. Its terms are steps of a plan that is never carried out.

use ops::{Flags, Lane, Op, Operation, Pred, Type};

use crate::contract::Question;
use crate::plan::{Step, Term, Terms};
use crate::{Cx, Host};

/// A value as it was, and what takes its place.
pub(crate) type Claim<V> = Option<[Term<V>; 2]>;

impl<H: Host> Cx<'_, H> {
    /// Inside [`Cx::edit`], logs one rule, if rewrites are logged. `claim` notes the instructions
    /// and the facts that it rests on, as a plan does.
    #[inline]
    pub(crate) fn claim(&mut self, mut claim: impl FnMut(&mut Self) -> Claim<H::Value>) {
        if self.watch.logs {
            self.log_claim(&mut claim);
        }
    }

    #[cold]
    fn log_claim(&mut self, claim: &mut dyn FnMut(&mut Self) -> Claim<H::Value>) {
        self.now.matched.clear();
        self.now.premises.clear();
        self.now.plan.clear();
        let rule = claim(self).and_then(|[source, target]| {
            self.now.plan.choose(target);
            self.as_rule(source)
        });
        self.watch.log(rule);
    }

    /// Asks a question again, for the answer and all that it rests on.
    pub(crate) fn restate(&mut self, question: Question<H::Value>) -> Option<Term<H::Value>> {
        Some(self.ask(question, &|_| true)?.0)
    }

    /// An instruction as it is written, even if it is on constants.
    pub(crate) fn suppose(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[Term<H::Value>],
    ) -> Term<H::Value> {
        let steps = &mut self.now.plan.steps;
        steps.push(Step {
            operation,
            ty,
            operands: Terms::of(operands),
            opposite: None,
            needed: false,
            made: None,
        });
        Term::New(steps.len() as u32 - 1)
    }

    /// `instruction`, on other operands.
    pub(crate) fn suppose_on(
        &mut self,
        instruction: H::Value,
        operands: &[H::Value],
    ) -> Term<H::Value> {
        let operands: Vec<_> = operands.iter().map(|&operand| Term::Old(operand)).collect();
        self.suppose(self.host.operation(instruction), self.ty(instruction), &operands)
    }

    /// Whether the two are equal.
    pub(crate) fn suppose_equal(&mut self, a: H::Value, b: H::Value) -> Term<H::Value> {
        let equal = Operation::compare(Pred::EQ, Flags::NONE);
        self.suppose(equal, Type::BOOL, &[Term::Old(a), Term::Old(b)])
    }

    /// `value` where `condition` is `truth`. Elsewhere it is poison, which anything refines.
    pub(crate) fn suppose_only_if(
        &mut self,
        condition: Term<H::Value>,
        truth: bool,
        value: H::Value,
    ) -> Term<H::Value> {
        let ty = self.ty(value);
        let (value, poison) = (Term::Old(value), self.vector(ty, &[Lane::Poison]));
        let [yes, no] = if truth { [value, poison] } else { [poison, value] };
        self.suppose(Op::Select.into(), ty, &[condition, yes, no])
    }

    /// `value` where control has left the branch or switch `end` for its successor number `way`.
    pub(crate) fn suppose_beyond(
        &mut self,
        end: H::Value,
        way: usize,
        value: H::Value,
    ) -> Term<H::Value> {
        let tested = self.host.operand(end, 0);
        if self.op(end) == Op::Branch {
            return self.suppose_only_if(Term::Old(tested), way == 0, value);
        }
        let is_case = self.suppose_equal(tested, self.host.operand(end, way));
        self.suppose_only_if(is_case, true, value)
    }
}
