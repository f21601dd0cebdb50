//! Which of the prover's engines are tried on a query, and in what order.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use verify::formulas::Engine::{self, Bits, Diagrams, Integers};
use verify::formulas::{Answer, Engines, Kind, Limits, Solver, search};

use crate::store::{NOTES, Term};

/// An engine and its effort, which does not depend on the machine's load.
pub type Try = (Engine, u32);

/// With this effort, the diagrams multiply out anything of a few bits.
pub const BY_CASES: Try = (Diagrams, 60_000_000);
pub const BY_BITS: Try = (Bits, 30_000_000);

const FOR_BITS: &[Try] = &[(Diagrams, 9_000_000), (Integers, 100_000), BY_CASES, BY_BITS];
const FOR_ARITHMETIC: &[Try] = &[
    (Integers, 30_000),
    (Integers, 100_000),
    (Diagrams, 800_000),
    (Integers, 100_000),
    (Bits, 1_000_000),
    (Integers, 300_000),
    (Integers, 300_000),
    BY_CASES,
];

/// Up to this width, any query is cheap for the diagrams.
pub const CHEAP: u32 = 4;

thread_local! {
    /// By the shape of a goal, the try that last settled it.
    static FAVOURITES: RefCell<FxHashMap<u64, (Try, u32)>> = RefCell::default();
}

fn is_arithmetic(term: &Term) -> bool {
    use Kind::*;
    matches!(term.kind(), Mul | MulOverflows { .. } | UDiv | SDiv | URem | SRem | Shl | LShr | AShr)
        && term.arg(1).value().is_none()
}

/// Whether `query` has a model. It is about a goal of this `shape`.
pub fn decide(query: Term, shape: u64, first: Option<Try>) -> Answer {
    if let Some(answer) = NOTES.with_borrow(|notes| notes.answers.get(&query).cloned()) {
        return answer;
    }
    let answer = match query.value() {
        Some(0) => Answer::Unsat,
        _ => search::sample(query, 30).map_or_else(|| climb(query, shape, first), Answer::Sat),
    };
    NOTES.with_borrow_mut(|notes| notes.answers.insert(query, answer.clone()));
    answer
}

fn climb(query: Term, shape: u64, first: Option<Try>) -> Answer {
    let parts = query.parts();
    let (engines, limits) = (Engines::default(), Limits { rungs: 0, ..Limits::NONE });
    // With no rungs, the solver only multiplies out and takes a glance.
    if parts.iter().any(|it| it.kind() == Kind::Mul)
        && let Answer::Unsat = Solver::within(&engines, limits).decide(query)
    {
        return Answer::Unsat;
    }
    let is_cheap = query.variables().iter().all(|it| it.width() <= CHEAP);
    let first = Some(BY_CASES).filter(|_| is_cheap).or(first).map(|it| (it, 0));
    let usual = if parts.iter().any(is_arithmetic) { FOR_ARITHMETIC } else { FOR_BITS };
    let favourite = FAVOURITES.with_borrow(|it| it.get(&shape).copied());
    let others = usual.iter().copied().zip(0..).filter(|&it| Some(it) != favourite);
    for attempt @ ((engine, effort), seed) in first.into_iter().chain(favourite).chain(others) {
        let answer = engine.run(query, &[], effort, seed);
        if !matches!(answer, Answer::Unknown) {
            if !is_cheap && !answer.is_sat() {
                FAVOURITES.with_borrow_mut(|it| it.insert(shape, attempt));
            }
            return answer;
        }
    }
    Solver::new(&engines).decide(query)
}
