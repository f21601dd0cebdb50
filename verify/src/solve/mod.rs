//! Deciding whether a formula has a model.

mod conversions;
mod diagram;
mod engine;
mod forms;
mod ladder;
mod lemmas;
mod quantified;
pub mod search;
#[cfg(test)]
mod tests;
mod units;
mod z3;

pub use diagram::{Bdd, Bit};
pub use engine::Engine;
use forms::Forms;
pub use ladder::Limits;
pub use quantified::counterexample;
use units::with_units;
pub use z3::is_unsat;

use crate::term::{Model, Term};
use ladder::Ladder;

/// Which engines may be used, and what they remember from one rule to the next.
#[derive(Default)]
pub struct Engines {
    pub z3_only: bool,
    forms: std::sync::Arc<Forms>,
    deadline: Option<std::time::Instant>,
}

impl Engines {
    pub fn until(&self, deadline: std::time::Instant) -> Engines {
        Engines { z3_only: self.z3_only, forms: self.forms.clone(), deadline: Some(deadline) }
    }

    pub fn z3_alone() -> Engines {
        Engines { z3_only: true, ..Engines::default() }
    }
}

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
    z3_only: bool,
    /// Whether to look for models only by testing, and so never answer `Unsat` for want of one.
    pub only_tests: bool,
    ladder: Ladder<'c>,
}

impl<'c> Solver<'c> {
    pub fn new(engines: &'c Engines) -> Solver<'c> {
        Solver::within(engines, Limits { deadline: engines.deadline, ..Limits::NONE })
    }

    pub fn is_late(&self) -> bool {
        self.ladder.limits.is_late()
    }

    pub fn within(engines: &'c Engines, limits: Limits) -> Solver<'c> {
        Solver { z3_only: engines.z3_only, only_tests: false, ladder: Ladder::new(engines, limits) }
    }

    pub fn check(&mut self, query: Term<'_>) -> Answer {
        if !self.only_tests {
            return self.decide(query);
        }
        with_units(query, |query| search::sample(query, 4000).map_or(Answer::Unknown, Answer::Sat))
    }

    pub fn decide(&mut self, query: Term<'_>) -> Answer {
        if self.z3_only {
            return self.ladder.climb(query);
        }
        with_units(query, |query| match search::sample(query, 40) {
            Some(model) => Answer::Sat(model),
            None => with_units(query.with_equal_polynomials_merged(), |it| self.ladder.climb(it)),
        })
    }

    /// Whether it is out to prove, and may do so by other means than Z3's.
    fn uses_laws(&self) -> bool {
        !self.only_tests && !self.z3_only
    }

    /// Whether a short try with the diagrams shows that `query` has no model.
    pub fn is_plainly_false(&self, query: Term<'_>) -> bool {
        let short = |query| {
            search::sample(query, 40)
                .map_or_else(|| diagram::decide(query, 2_000_000, 12), Answer::Sat)
        };
        self.uses_laws() && matches!(with_units(query, short), Answer::Unsat)
    }
}
