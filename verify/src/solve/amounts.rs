//! Giving Z3 a query once for each amount of a shift, which it can then rewrite to wires.

use std::time::Instant;

use super::{Answer, Engine};
use crate::term::{Kind, Term, smtlib};

/// Z3's `rlimit` for a case as integers.
const ON_INTEGERS: u32 = 30_000;

/// The amount of a shift, unless it is a constant.
pub fn amount(term: Term<'_>) -> Option<Term<'_>> {
    let is_shift = matches!(term.kind(), Kind::Shl | Kind::LShr | Kind::AShr);
    is_shift.then(|| term.arg(1)).filter(|amount| amount.value().is_none())
}

/// The first amount to shift by that is not a constant.
pub fn first<'t>(parts: &[Term<'t>]) -> Option<Term<'t>> {
    parts.iter().copied().find_map(amount)
}

/// The query for each amount below the width, and then for all others.
pub fn cases<'t>(query: Term<'t>, amount: Term<'t>) -> impl Iterator<Item = Term<'t>> {
    let width = amount.width().into();
    let near = (0..width).map(move |it| query.replace([(amount, amount.like(it))]) & amount.is(it));
    near.chain([query & !amount.below(width)])
}

/// `effort` is for each case.
pub fn decide(query: Term<'_>, effort: u32, deadline: Option<Instant>) -> Answer {
    let Some(amount) = first(&query.parts()) else { return Answer::Unknown };
    let decide = |case: Term<'_>| {
        let is_costly = case.parts().into_iter().any(smtlib::is_costly);
        let by = |engine: Engine, effort| engine.run_until(case, &[], effort, 0, deadline);
        match is_costly.then(|| by(Engine::Integers, ON_INTEGERS)) {
            None | Some(Answer::Unknown) => by(Engine::Default, effort),
            Some(answer) => answer,
        }
    };
    let mut answers = cases(query, amount).map(decide);
    answers.find(|answer| !matches!(answer, Answer::Unsat)).unwrap_or(Answer::Unsat)
}
