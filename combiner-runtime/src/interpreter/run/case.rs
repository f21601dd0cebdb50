//! One try of a case, and the questions that targets ask.

use ops::{Contract, Type};
use rules_dsl::rule::{Case, NodeKind, Use};
use smallvec::SmallVec;

use super::{Miss, Outcome, Run, ensure};
use crate::contract::Question;
use crate::interpreter::Loaded;
use crate::plan::Term;
use crate::{Cx, Host};

/// Whether a case answers the question in hand, in any of the ways that it may match.
pub(in crate::interpreter) fn answer<H: Host>(cx: &mut Cx<'_, H>, loaded: &Loaded) -> bool {
    let (Some(question), Some(case)) = (cx.now.question, &loaded.rule.contracts.case) else {
        return false;
    };
    let (mark, outer) = (cx.mark(), (cx.now.ways, cx.now.asked));
    let try_once = |cx: &mut Cx<'_, H>| {
        cx.now.asked = 0;
        let answer = Run::new(cx, loaded, question.given[0]).answer(case, &question).ok();
        cx.now.plan.result = answer.filter(|_| cx.watch.allows(&loaded.info()));
        if cx.now.plan.result.is_none() {
            cx.go_back(&mark);
        }
        cx.now.plan.result.is_some()
    };
    cx.now.ways = 0;
    let has_answer = try_once(cx) || cx.try_other_ways(&try_once);
    (cx.now.ways, cx.now.asked) = outer;
    has_answer
}

impl<H: Host> Run<'_, '_, H> {
    fn answer(&mut self, case: &Case, question: &Question<H::Value>) -> Outcome<Term<H::Value>> {
        let (rule, operation) = (&self.loaded.rule, question.operation);
        self.bindings[rule.root.0].value = None;
        if let (Contract::Incoming, NodeKind::Inst(inst)) = (case.contract, &rule[rule.root].kind) {
            let fits = inst.op == operation.op && operation.flags.contains(inst.flags);
            ensure(fits, Miss::Instruction(rule.root))?;
            self.bindings[rule.root.0].pred = operation.pred;
            self.bind_pred(rule.root, inst)?;
        }
        self.bind(&case.given, &question.given)?;
        case.number.iter().for_each(|id| self.bindings[id.0].symbol = Some(question.number));
        rule.source().rev().try_for_each(|(id, _)| self.read(id))?;
        ensure(self.infer_typing(Some(question.ty)), Miss::Types)?;
        let remade = rule.remade().and_then(|id| self.value(id));
        ensure(remade.is_none_or(|value| self.cx.may_remake(value)), Miss::Cost)?;
        if let Some(id) = case.number
            && let NodeKind::Const(expr) = &rule[id].kind
        {
            ensure(expr.eval(self) == Some(question.number), Miss::Constant(id))?;
        }
        if let (Contract::Incoming, NodeKind::Inst(inst)) = (case.contract, &rule[rule.root].kind)
            && let Some(pred) = &inst.pred
        {
            ensure(pred.eval(self) == Some(operation.pred), Miss::Pred(rule.root))?;
        }
        self.target()
    }

    pub(super) fn ask(&mut self, asked: &Use, ty: Type) -> Option<Term<H::Value>> {
        let mut question = Question::new(asked.contract, ty, &[self.value(asked.subject)?]);
        if let Some(NodeKind::Const(mask)) = asked.number.map(|id| &self.loaded.rule[id].kind) {
            question = question.with(mask.eval(self)?);
        }
        self.cx.ask_for_target(question)
    }

    /// The result of a case that has matched as it is proved, with the answer that is then given.
    pub(super) fn probe(&mut self) -> Outcome<Term<H::Value>> {
        let (loaded, root) = (self.loaded, self.cx.root());
        let (rule, miss) = (&loaded.rule, Miss::Target(loaded.rule.planned()));
        let case = rule.contracts.case.as_ref().ok_or(miss)?;
        let given: Option<SmallVec<[_; 3]>> = case.given.iter().map(|&id| self.value(id)).collect();
        let mut question = Question::new(case.contract, self.cx.ty(root), &given.ok_or(miss)?);
        if let Some(id) = case.number {
            let number =
                self.value(id).and_then(|it| self.cx.constant(it, ops::reading::Take::Splat));
            question = question.with(number.ok_or(miss)?);
        }
        if case.contract == Contract::Incoming {
            question = question.at(self.cx.host.operation(root));
        }
        let (answer, _) = self.cx.ask(question, &|case| case.name == loaded.name).ok_or(miss)?;
        let mut terms = vec![None; rule.nodes.len()];
        terms[case.answer.0] = Some(answer);
        match case.contract {
            Contract::Switched => Ok(answer),
            _ => self.term(rule.result, &mut terms),
        }
    }
}
