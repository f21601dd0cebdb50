//! Deciding whether a formula has a model.

mod diagram;
mod engine;
mod lemmas;
mod quantified;
pub mod search;
#[cfg(test)]
mod tests;
mod z3;

pub use engine::{Engine, version};
pub use quantified::counterexample;

use crate::term::smtlib::{self, Style};
use crate::term::{Kind, Model, Term};
use crate::{Prover, cache};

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

/// Decides the queries of one rule.
pub struct Solver<'c> {
    prover: &'c Prover,
    /// How many more tries may fail. It bounds the time that one rule can take.
    patience: usize,
    /// Whether to look for models only by testing, and so never answer `Unsat` for want of one.
    pub only_tests: bool,
    /// The rung that settled the last hard query, which is likely to settle the next.
    favourite: Option<usize>,
}

impl<'c> Solver<'c> {
    pub fn new(prover: &'c Prover) -> Solver<'c> {
        let patience = if prover.all_widths { 100 * PATIENCE } else { PATIENCE };
        Solver { prover, patience, only_tests: false, favourite: None }
    }

    pub fn check(&mut self, query: Term<'_>) -> Answer {
        if !self.only_tests {
            return self.decide(query);
        }
        with_units(query, |query| search::sample(query, 4000).map_or(Answer::Unknown, Answer::Sat))
    }

    pub fn decide(&mut self, query: Term<'_>) -> Answer {
        if self.prover.z3_only {
            return self.climb(query);
        }
        with_units(query, |query| {
            if let Some(model) = search::sample(query, 40) {
                return Answer::Sat(model);
            }
            let query = query.with_equal_polynomials_merged();
            let quick = diagram::decide(query, 400_000, 12);
            match quick {
                Answer::Unknown => {
                    self.cached(&smtlib::write(query, Style::default()), |it| it.climb(query))
                }
                answer => answer,
            }
        })
    }

    /// Whether a short try with the diagrams shows that `query` has no model.
    pub fn is_plainly_false(&self, query: Term<'_>) -> bool {
        let short = |query| {
            search::sample(query, 40)
                .map_or_else(|| diagram::decide(query, 2_000_000, 12), Answer::Sat)
        };
        !self.only_tests
            && !self.prover.z3_only
            && matches!(with_units(query, short), Answer::Unsat)
    }

    pub fn check_for_all(&mut self, query: Term<'_>, forall: &[Term<'_>]) -> Answer {
        let text = smtlib::write(query, Style { forall, opaque: false });
        self.cached(&text, |_| Engine::Default.run(query, forall, 1_000_000, 0))
    }

    fn cached(&mut self, text: &str, solve: impl FnOnce(&mut Self) -> Answer) -> Answer {
        let key = cache::key(text);
        match self.prover.cache.queries.get(key).as_deref() {
            Some("unsat") => return Answer::Unsat,
            // Another version of the prover may try harder.
            Some(cache::PROVER) => return Answer::Unknown,
            _ => {}
        }
        let answer = solve(self);
        match answer {
            Answer::Unsat => self.prover.cache.queries.put(key, "unsat"),
            Answer::Unknown if self.patience > 0 => {
                self.prover.cache.queries.put(key, cache::PROVER)
            }
            _ => {}
        }
        answer
    }

    fn climb(&mut self, query: Term<'_>) -> Answer {
        let rounds = if self.prover.z3_only { 0 } else { 600 };
        if let Some(model) = search::sample(query, rounds) {
            return Answer::Sat(model);
        }
        let parts = query.parts();
        let is_costly = parts.iter().any(|&part| smtlib::is_costly(part));
        let has_floats = parts.iter().any(|part| matches!(part.kind(), Kind::Float(_)));
        let z3_only = self.prover.z3_only;
        let suits = |&(engine, _): &(Engine, u32)| match engine {
            Engine::Diagrams | Engine::Lemmas | Engine::Functions | Engine::Opaque if z3_only => {
                false
            }
            Engine::Functions | Engine::Opaque | Engine::Lemmas => is_costly,
            Engine::Integers => is_costly && !has_floats,
            _ => true,
        };
        let mut ladder: Vec<_> = LADDER.into_iter().enumerate().filter(|it| suits(&it.1)).collect();
        ladder.sort_by_key(|&(rung, _)| Some(rung) != self.favourite);
        for (rung, (engine, effort)) in ladder.into_iter().take(self.patience) {
            let answer = engine.run(query, &[], effort, rung as u32);
            if !matches!(answer, Answer::Unknown) {
                self.favourite = Some(rung);
                return answer;
            }
            self.patience -= 1;
        }
        Answer::Unknown
    }
}

/// The tries that may fail in a quick run of one rule.
const PATIENCE: usize = 200;

/// The tries at a query that the diagrams leave open. Each has another random seed, since Z3's
/// luck with integers varies so much that several short tries beat one long one.
const LADDER: [(Engine, u32); 21] = [
    (Engine::Integers, 30_000),
    (Engine::Lemmas, 2_000_000),
    (Engine::Diagrams, 16_000_000),
    (Engine::Functions, 300_000),
    (Engine::Opaque, 300_000),
    (Engine::Integers, 100_000),
    (Engine::Integers, 100_000),
    (Engine::Functions, 3_000_000),
    (Engine::Opaque, 3_000_000),
    (Engine::Bits, 3_000_000),
    (Engine::Integers, 300_000),
    (Engine::Integers, 300_000),
    (Engine::Diagrams, 60_000_000),
    (Engine::Integers, 300_000),
    (Engine::Integers, 300_000),
    (Engine::Integers, 300_000),
    (Engine::Integers, 300_000),
    (Engine::Integers, 1_000_000),
    (Engine::Integers, 1_000_000),
    (Engine::Integers, 1_000_000),
    (Engine::Bits, 30_000_000),
];

/// Solves `query` after replacing the variables whose values it states outright.
fn with_units<'t>(mut query: Term<'t>, solve: impl FnOnce(Term<'t>) -> Answer) -> Answer {
    let mut replaced = Vec::new();
    loop {
        let conjuncts = query.conjuncts();
        let mut units: Vec<_> = conjuncts.iter().filter_map(|&it| flag_stated(it)).collect();
        if units.is_empty() {
            units.extend(conjuncts.iter().find_map(|&it| definition(it)));
        }
        if units.is_empty() {
            break;
        }
        query = query.replace(units.iter().copied());
        replaced.extend(units);
    }
    let mut answer = match query.value() {
        Some(0) => Answer::Unsat,
        Some(_) => Answer::Sat(Model::default()),
        None => solve(query),
    };
    if let Answer::Sat(model) = &mut answer {
        // Of two units for one variable, `replace` takes the last, but then the query is false.
        for &(var, value) in replaced.iter().rev() {
            model.set(var, model.eval(value));
        }
    }
    answer
}

fn flag_stated(conjunct: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    let (var, value) = if conjunct.kind() == Kind::Not { (!conjunct, 0) } else { (conjunct, 1) };
    var.variable().map(|_| (var, var.like(value)))
}

fn definition(conjunct: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    let sides = (conjunct.kind() == Kind::Eq).then(|| (conjunct.arg(0), conjunct.arg(1)))?;
    let defines = |&(var, value): &(Term<'_>, Term<'_>)| {
        var.variable().is_some() && !value.variables().contains(&var)
    };
    [sides, (sides.1, sides.0)].into_iter().find(defines)
}
