//! Contracts: questions that are answered by rules called cases, which may ask further ones.
//!
//! A case is proved on the assumption that the answers that it gets keep their contracts, so by
//! induction all do. An answer is a part of the plan of whoever asked.

use ops::{Const, Contract, Op, Operation, Type};
use smallvec::SmallVec;

use crate::plan::Term;
use crate::require::require;
use crate::rules::Keep;
use crate::{Cx, Host, RuleInfo};

/// How many questions may lead one to the next.
const MAX_DEPTH: u8 = 7;

/// What a case is to answer.
#[derive(Clone, Copy)]
pub(crate) struct Question<V> {
    pub contract: Contract,
    /// For [`Contract::Incoming`], the instruction's.
    pub operation: Operation,
    /// That of the instruction that the contract stands for.
    pub ty: Type,
    /// The values that it is about, and then the first again.
    pub given: [V; 3],
    /// The mask, the case of a switch, or the truth of a condition.
    pub number: Const,
    depth: u8,
}

impl<V: Copy> Question<V> {
    #[inline(always)]
    pub fn new(contract: Contract, ty: Type, values: &[V]) -> Self {
        let given = std::array::from_fn(|at| *values.get(at).unwrap_or(&values[0]));
        let (operation, number) = (Op::Opaque.into(), Const::bool(false));
        Question { contract, operation, ty, given, number, depth: 0 }
    }

    #[inline(always)]
    pub fn with(self, number: Const) -> Self {
        Question { number, ..self }
    }

    #[inline(always)]
    pub fn at(self, operation: Operation) -> Self {
        Question { operation, ..self }
    }
}

/// An answer that is no part of a plan.
#[derive(Clone)]
pub(crate) enum Answer<V> {
    Value(V),
    /// One instruction, which is yet to be built.
    Instruction(Operation, SmallVec<[V; 4]>),
}

/// How far a plan had come, to go back to if a case fails.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    lengths: [usize; 4],
    uneven: usize,
    moves_lanes: bool,
    /// Differs if any of those does, since a case only adds to them.
    extent: (usize, usize),
}

impl<'a, H: Host> Cx<'a, H> {
    #[inline(always)]
    pub(crate) fn mark(&self) -> Mark {
        let now = &self.now;
        let lengths =
            [now.matched.len(), now.plan.steps.len(), now.premises.len(), now.coupled.len()];
        let (uneven, moves_lanes) = (now.uneven, now.moves_lanes);
        let extent = (lengths.iter().sum::<usize>() + usize::from(moves_lanes), uneven);
        Mark { lengths, uneven, moves_lanes, extent }
    }

    #[inline(always)]
    pub(crate) fn go_back(&mut self, mark: &Mark) {
        // Most cases fail before they have changed anything.
        if self.mark().extent != mark.extent {
            self.undo(mark);
        }
    }

    #[inline(never)]
    fn undo(&mut self, mark: &Mark) {
        let (now, [matched, steps, premises, coupled]) = (&mut self.now, mark.lengths);
        now.matched.truncate(matched);
        now.plan.steps.truncate(steps);
        now.premises.truncate(premises);
        now.coupled.truncate(coupled);
        (now.uneven, now.moves_lanes) = (mark.uneven, mark.moves_lanes);
    }

    /// The type of what the rule or the case being tried is to give.
    #[inline(always)]
    pub(crate) fn planned_type(&self) -> Type {
        self.now.question.as_ref().map_or_else(|| self.ty(self.root()), |question| question.ty)
    }

    /// Whether `value` would die if a case made it anew.
    #[inline]
    pub(crate) fn may_remake(&self, value: H::Value) -> bool {
        self.host.use_count(value) == 1 && !self.building && self.speculating == 0
    }

    /// Plans the answer of the first case that has one, among those to `keep`, and names the case.
    #[inline(always)]
    pub(crate) fn ask(
        &mut self,
        mut question: Question<H::Value>,
        keep: Keep<'_>,
    ) -> Option<(Term<H::Value>, RuleInfo<'a>)> {
        question.depth = self.now.question.as_ref().map_or(0, |outer| outer.depth + 1);
        require(question.depth < MAX_DEPTH)?;
        let (rules, outer) = (self.rules, self.now.question.replace(question));
        let case = rules.answer(self, question.contract, keep);
        self.now.question = outer;
        let case = case?;
        if let Some(premise) = self.watch.premise(case) {
            self.now.premises.push(premise);
        }
        Some((self.now.plan.result.take()?, case))
    }

    /// The same for a target. A constant needs no case, since the instruction folds.
    #[inline(never)]
    pub(crate) fn ask_for_target(
        &mut self,
        question: Question<H::Value>,
    ) -> Option<Term<H::Value>> {
        let (value, ty) = (question.given[0], question.ty);
        let (op, old) = (self.op(value), Term::Old(value));
        // A case would see flags that the proof takes to have been dropped.
        require(op == Op::Const || self.now.plan.edits.is_empty())?;
        match question.contract {
            Contract::Demanded => require(op.is_computed() && (!question.number).is_true())?,
            contract if op == Op::Const => {
                let [zero, ones] = [0, -1].map(|number| Const::int(ty, number));
                let (op, operands) = match contract {
                    Contract::Negated => (Op::Sub, &[self.literal(ty, zero), old][..]),
                    Contract::Inverted => (Op::Xor, &[old, self.literal(ty, ones)][..]),
                    _ => (Op::SExtOrTrunc, &[old][..]),
                };
                return self.build(op.into(), ty, operands);
            }
            _ if !op.is_computed() => return None,
            Contract::Narrowed | Contract::Widened if self.now.question.is_none() => {
                require(self.may_retype(self.ty(value), ty))?;
            }
            _ => {}
        }
        self.effort = self.effort.checked_sub(1)?;
        Some(self.ask(question, &|_| true)?.0)
    }

    /// Asks on behalf of `root`, which no plan can replace.
    pub(crate) fn consult(
        &mut self,
        root: H::Value,
        question: Question<H::Value>,
    ) -> Option<(Answer<H::Value>, RuleInfo<'a>)> {
        self.now.begin(root);
        self.now.lane = 0;
        self.enquire(question)
    }

    /// Asks for an answer that the plan will rest on, but will not build.
    #[inline]
    pub(crate) fn enquire(
        &mut self,
        question: Question<H::Value>,
    ) -> Option<(Answer<H::Value>, RuleInfo<'a>)> {
        let (mark, planned) = (self.mark(), self.now.plan.steps.len());
        let (term, case) = self.ask(question, &|_| true)?;
        let answer = match term {
            _ if self.now.uneven != 0 || !self.now.coupled.is_empty() => None,
            Term::Old(value) => Some(Answer::Value(value)),
            Term::New(step) => {
                let step = &self.now.plan.steps[step as usize];
                step.operands.existing().map(|it| Answer::Instruction(step.operation, it))
            }
        };
        if answer.is_some() {
            self.now.plan.steps.truncate(planned)
        } else {
            self.go_back(&mark)
        }
        Some((answer?, case))
    }

    /// Whether arithmetic in `from` may as well be done in `to`: never away from the widths that
    /// machines are good at, so that two rewrites cannot trade a value back and forth.
    pub(crate) fn may_retype(&self, from: Type, to: Type) -> bool {
        let is_legal = |ty: Type| ty.width() == 1 || self.host.is_legal(ty.width());
        let is_common = |ty: Type| matches!(ty.width(), 8 | 16 | 32);
        let narrows = to.width() < from.width();
        !(from.is_int() && to.is_int())
            || from.lanes().is_vector()
            || is_legal(to)
            || narrows && (is_common(to) || !is_legal(from) && !is_common(from))
    }
}
