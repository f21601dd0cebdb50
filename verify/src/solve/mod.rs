//! Deciding whether a formula has a model.

mod amounts;
mod cases;
mod conversions;
mod credits;
mod diagram;
mod engine;
mod engines;
mod formats;
mod forms;
mod ladder;
mod lemmas;
mod quantified;
pub mod search;
#[cfg(test)]
mod tests;
mod units;
mod z3;

pub use credits::Credits;
pub use diagram::{Bdd, Bit};
pub use engine::Engine;
pub use engines::{Engines, Known};
pub use ladder::Limits;
pub use quantified::counterexample;
use units::with_units;
pub use z3::is_unsat;

use crate::term::{Model, Term, Terms};
use cases::Cases;
use ladder::Ladder;

#[derive(Clone, Debug)]
pub enum Answer {
    Sat(Model),
    Unsat,
    Unknown,
}

impl Answer {
    pub fn is_sat(&self) -> bool {
        matches!(self, Answer::Sat(_))
    }
}

/// Decides the queries of one rule, at a batch of its typings.
pub struct Solver<'c> {
    engines: &'c Engines,
    /// Whether to look for models only by testing, and so never answer `Unsat` for want of one.
    pub only_tests: bool,
    ladder: Ladder<'c>,
    /// What `--z3-only` tries on a rule's query before the ladder.
    cases: Option<Cases>,
    /// The engines that gave the last answer.
    last: Credits,
}

impl<'c> Solver<'c> {
    pub fn new(engines: &'c Engines) -> Solver<'c> {
        let rungs = engines.rungs.unwrap_or(Limits::NONE.rungs);
        let limits = Limits { rungs, deadline: engines.deadline, ..Limits::NONE };
        let splits = engines.z3_only && !engines.as_written;
        Solver {
            cases: splits.then(|| Cases::until(limits.deadline)),
            ..Solver::within(engines, limits)
        }
    }

    pub fn is_late(&self) -> bool {
        self.ladder.limits.is_late()
    }

    pub fn within(engines: &'c Engines, limits: Limits) -> Solver<'c> {
        let ladder = Ladder::new(engines, limits);
        Solver { engines, only_tests: false, ladder, cases: None, last: Credits::empty() }
    }

    /// A store for the formulas that it is to decide.
    pub fn terms(&self) -> Terms {
        self.engines.terms()
    }

    /// As [`Solver::decide`], for a query that a verdict rests on.
    fn check(&mut self, query: Term<'_>) -> Answer {
        if self.only_tests {
            self.last = Credits::SAMPLING;
            let test = |query| search::sample(query, 4000).map_or(Answer::Unknown, Answer::Sat);
            return with_units(query, test);
        }
        let answer = self.decide(query);
        if matches!(answer, Answer::Unsat) {
            self.engines.credit(self.last);
        }
        answer
    }

    pub fn decide(&mut self, query: Term<'_>) -> Answer {
        if let Some(cases) = &mut self.cases
            && let (answer @ (Answer::Sat(_) | Answer::Unsat), credits) = cases.decide(query)
        {
            self.last = credits;
            return answer;
        }
        if self.engines.z3_only {
            return self.climb(query);
        }
        self.last = Credits::SIMPLIFIER;
        with_units(query, |query| match search::sample(query, 40) {
            Some(model) => {
                self.last = Credits::SAMPLING;
                Answer::Sat(model)
            }
            None => with_units(query.with_equal_polynomials_merged(), |it| self.climb(it)),
        })
    }

    fn climb(&mut self, query: Term<'_>) -> Answer {
        let answer;
        (answer, self.last) = self.ladder.climb(query);
        answer
    }

    /// Whether it is out to prove, and may do so by other means than Z3's.
    fn uses_laws(&self) -> bool {
        !self.only_tests && !self.engines.z3_only
    }

    /// Whether a short try with the diagrams, or with Z3 in their place, shows that `query` has no model.
    fn is_plainly_false(&mut self, query: Term<'_>) -> bool {
        if let Some(cases) = self.cases.as_mut().filter(|_| !self.only_tests)
            && let (Answer::Unsat, credits) = cases.decide_briefly(query)
        {
            self.engines.credit(credits);
            return true;
        }
        let mut credits = Credits::SIMPLIFIER;
        let short = |query| {
            credits = Credits::DIAGRAMS;
            search::sample(query, 40)
                .map_or_else(|| diagram::decide(query, 2_000_000, 12), Answer::Sat)
        };
        let is_false = self.uses_laws() && matches!(with_units(query, short), Answer::Unsat);
        if is_false {
            self.engines.credit(credits);
        }
        is_false
    }
}
