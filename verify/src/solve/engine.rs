//! The ways of deciding a query.

use std::time::Instant;

use super::{Answer, Credits, amounts, diagram, lemmas};
use crate::term::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Decision diagrams.
    Diagrams,
    /// The same, with products, quotients and rounding known only by a few laws.
    Lemmas,
    /// A circuit, for Z3's SAT solver.
    Bits,
    /// The same, with unknown functions in place of the costly circuits.
    Functions,
    /// The same, with the laws too. They multiply products out, which can hide that two are equal.
    Opaque,
    /// Z3's arithmetic on integers.
    Integers,
    /// Whatever Z3 thinks best.
    Default,
    /// The same, for each amount of a shift in turn.
    Amounts,
}

impl Engine {
    /// What a verdict calls it.
    pub fn credits(self) -> Credits {
        match self {
            Engine::Diagrams => Credits::DIAGRAMS,
            Engine::Lemmas => Credits::DIAGRAMS | Credits::LAWS,
            Engine::Bits | Engine::Functions | Engine::Default | Engine::Amounts => {
                Credits::Z3_BITS
            }
            Engine::Opaque => Credits::Z3_BITS | Credits::LAWS,
            Engine::Integers => Credits::Z3_INTEGERS,
        }
    }

    pub fn run(self, query: Term<'_>, forall: &[Term<'_>], effort: u32, seed: u32) -> Answer {
        self.run_until(query, forall, effort, seed, None)
    }

    /// `effort` is in steps, or in units of Z3's `rlimit`. Neither depends on the machine's load.
    /// The variables in `forall` are universally quantified.
    pub fn run_until(
        self,
        query: Term<'_>,
        forall: &[Term<'_>],
        effort: u32,
        seed: u32,
        deadline: Option<Instant>,
    ) -> Answer {
        let answer = match self {
            Engine::Diagrams => {
                let bits = match effort {
                    ..1_000_000 => 12,
                    1_000_000..10_000_000 => 17,
                    10_000_000..20_000_000 => 22,
                    _ => 28,
                };
                diagram::decide(query, effort.into(), bits)
            }
            Engine::Lemmas => diagram::decide(lemmas::strengthen(query), effort.into(), 0),
            Engine::Amounts => amounts::decide(query, effort / 3, deadline),
            Engine::Opaque => {
                super::z3::run(self, lemmas::strengthen(query), forall, effort, seed, deadline)
            }
            _ => super::z3::run(self, query, forall, effort, seed, deadline),
        };
        match answer {
            Answer::Sat(model) if forall.is_empty() && !model.holds(query) => Answer::Unknown,
            answer => answer,
        }
    }
}
