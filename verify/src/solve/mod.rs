//! Deciding whether a formula has a model.

mod engine;
mod quantified;
pub mod search;

pub use engine::Engine;
pub use quantified::counterexample;

use crate::cache::{self, Cache};
use crate::term::smtlib::{self, Style};
use crate::term::{Kind, Model, Term};

#[derive(Clone, Debug)]
pub enum Answer {
    Sat(Model),
    Unsat,
    Unknown,
}

/// Decides the queries of one rule.
pub struct Solver<'c> {
    cache: &'c Cache,
    /// Whether to look for models only by testing, and so never answer `Unsat` for want of one.
    pub only_tests: bool,
    /// What settled the last hard query, which is likely to settle the next.
    favourite: Engine,
}

impl<'c> Solver<'c> {
    pub fn new(cache: &'c Cache) -> Solver<'c> {
        Solver { cache, only_tests: false, favourite: Engine::Bits }
    }

    pub fn check(&mut self, query: Term<'_>) -> Answer {
        if !self.only_tests {
            return self.decide(query);
        }
        with_units(query, |query| {
            search::sample(query, 4000, &Model::default(), &[]).map_or(Answer::Unknown, Answer::Sat)
        })
    }

    pub fn decide(&mut self, query: Term<'_>) -> Answer {
        with_units(query, |query| {
            if let Some(model) = search::sample(query, 40, &Model::default(), &[]) {
                return Answer::Sat(model);
            }
            self.cached(&smtlib::write(query, Style::default()), |solver| solver.climb(query))
        })
    }

    pub fn check_for_all(&mut self, query: Term<'_>, forall: &[Term<'_>]) -> Answer {
        let text = smtlib::write(query, Style { forall, opaque: false });
        self.cached(&text, |_| Engine::Default.run(query, forall, 10_000_000, 0))
    }

    fn cached(&mut self, text: &str, solve: impl FnOnce(&mut Self) -> Answer) -> Answer {
        let key = cache::key(text);
        match self.cache.queries.get(key).as_deref() {
            Some("unsat") => return Answer::Unsat,
            // Another version of the prover may try harder.
            Some(cache::PROVER) => return Answer::Unknown,
            _ => {}
        }
        let answer = solve(self);
        match answer {
            Answer::Unsat => self.cache.queries.put(key, "unsat"),
            Answer::Unknown => self.cache.queries.put(key, cache::PROVER),
            Answer::Sat(_) => {}
        }
        answer
    }

    fn climb(&mut self, query: Term<'_>) -> Answer {
        let parts = query.parts();
        let mut engines = vec![Engine::Bits];
        if parts.iter().any(|&part| smtlib::is_costly(part)) {
            engines.push(Engine::Opaque);
            if !parts.iter().any(|part| matches!(part.kind(), Kind::Float(_))) {
                engines.push(Engine::Integers);
            }
        }
        engines.sort_by_key(|&engine| engine != self.favourite);
        let t0 = std::time::Instant::now();
        for (seed, effort) in [300_000, 3_000_000].into_iter().enumerate() {
            for &engine in &engines {
                let t = std::time::Instant::now();
                let answer = engine.run(query, &[], effort, seed as u32);
                if std::env::var_os("TR").is_some() {
                    eprintln!(
                        "  {engine:?} {effort} w{} {:?} {:?}",
                        parts.iter().map(|p| p.width()).max().unwrap(),
                        t.elapsed(),
                        std::mem::discriminant(&answer)
                    );
                }
                if !matches!(answer, Answer::Unknown) {
                    self.favourite = engine;
                    return answer;
                }
            }
        }
        let _ = t0;
        Answer::Unknown
    }
}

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
