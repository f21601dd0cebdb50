//! Putting a query to Z3.

use std::time::Instant;

use z3::ast::{BV, Bool, Int};
use z3::{Params, SatResult, Solver, StatisticsValue, Tactic};

use super::{Answer, Engine};
use crate::term::smtlib::{self, Style};
use crate::term::{Kind, Model, Term, integers};

/// A few of Z3's procedures do not count their work. This ends those, in milliseconds.
const TIMEOUT: u32 = 300_000;

const ON_INTEGERS: [&str; 3] = ["propagate-values", "solve-eqs", "smt"];

/// The first seed that is run in a new context.
const FRESH_FROM: u32 = 15;

/// A way to put a query to Z3.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// Whether it is written as bits, with unknown functions, or as integers.
    pub engine: Engine,
    /// Those after `simplify`, each with any settings, as in `smt relevancy=0`. With none, Z3 picks.
    pub tactics: &'static [&'static str],
    /// Whether integers are signed where they would be unsigned, and the other way round.
    pub flips_signs: bool,
    /// Whether it gets a new context. The luck of a search depends on all that its context has seen,
    /// but a new one takes longer than most first tries do.
    pub is_fresh: bool,
    /// Whether Z3 is asked how much of the effort it took.
    pub is_metered: bool,
}

/// The solver's answer. A model may be one of a weaker formula.
pub fn run(
    engine: Engine,
    query: Term<'_>,
    forall: &[Term<'_>],
    effort: u32,
    seed: u32,
    deadline: Option<Instant>,
) -> Answer {
    let has_floats = query.parts().iter().any(|part| matches!(part.kind(), Kind::Float(_)));
    let tactics: &[_] = match engine {
        Engine::Bits if has_floats => {
            &["fpa2bv", "simplify", "ackermannize_bv", "simplify", "bit-blast", "sat"]
        }
        Engine::Bits => &["solve-eqs", "simplify", "bit-blast", "sat"],
        Engine::Functions | Engine::Opaque => {
            &["solve-eqs", "ackermannize_bv", "simplify", "bit-blast", "sat"]
        }
        Engine::Integers => &ON_INTEGERS,
        _ => &[],
    };
    let recipe = Recipe {
        engine,
        tactics,
        flips_signs: false,
        is_fresh: seed >= FRESH_FROM,
        is_metered: false,
    };
    follow(recipe, query, forall, effort, seed, deadline).0
}

/// As [`run`], and with how much of the effort it took, which is all unless it is metered.
pub fn follow(
    Recipe { engine, tactics, flips_signs, is_fresh, is_metered }: Recipe,
    query: Term<'_>,
    forall: &[Term<'_>],
    effort: u32,
    seed: u32,
    deadline: Option<Instant>,
) -> (Answer, u64) {
    // The circuit for a remainder doubles with each bit of exponent, and is built before any limit binds.
    let most = if deadline.is_some() { 16 } else { 64 };
    let is_endless =
        |part: &Term<'_>| part.kind() == Kind::Float(ops::Op::FRem) && part.width() > most;
    if !matches!(engine, Engine::Functions | Engine::Opaque) && query.parts().iter().any(is_endless)
    {
        return (Answer::Unknown, 0);
    }
    let text = match engine {
        Engine::Integers => integers::write(query, integers::is_signed(query) ^ flips_signs),
        _ => smtlib::write(
            query,
            Style { forall, opaque: matches!(engine, Engine::Functions | Engine::Opaque) },
        ),
    };
    let vars = query.variables();
    let names: Vec<_> =
        vars.iter().map(|var| (format!("v{}", var.variable().unwrap_or(0)), var.width())).collect();
    let timeout = if forall.is_empty() { TIMEOUT } else { TIMEOUT / 30 };
    let left = deadline.map(|it| it.saturating_duration_since(Instant::now()).as_millis());
    let timeout = left.map_or(timeout, |left| left.clamp(1, timeout.into()) as u32);
    let solve = || {
        let solver = if tactics.is_empty() { Solver::new() } else { chain(tactics) };
        let before = is_metered.then(|| work_done(&solver));
        let result = check(&solver, &text, effort, timeout, seed);
        let spent = before.map_or(effort, |it| work_done(&solver).wrapping_sub(it).min(effort));
        let values =
            (result == SatResult::Sat).then(|| solver.get_model()).flatten().and_then(|model| {
                names
                    .iter()
                    .map(|(name, width)| read(&model, name, *width, engine))
                    .collect::<Option<Vec<_>>>()
            });
        (result, values, u64::from(spent))
    };
    let (result, values, spent) =
        if is_fresh { z3::with_z3_config(&z3::Config::new(), solve) } else { solve() };
    let Some(values) = values else {
        return (if result == SatResult::Unsat { Answer::Unsat } else { Answer::Unknown }, spent);
    };
    let mut model = Model::default();
    vars.into_iter().zip(values).for_each(|(var, bits)| model.set(var, bits));
    (Answer::Sat(model), spent)
}

/// Whether a formula over the integers is shown to have no model. Its context is new, so its luck
/// does not depend on earlier queries.
pub fn has_no_model(text: &str, effort: u32, seed: u32) -> bool {
    // Its work on large numerals is not counted. This is a hundred times what the effort takes.
    let timeout = effort / 10;
    let solve = || check(&chain(&ON_INTEGERS), text, effort, timeout, seed) == SatResult::Unsat;
    z3::with_z3_config(&z3::Config::new(), solve)
}

/// Whether a formula over integers and functions has no model, if that is settled.
pub fn is_unsat(text: &str, effort: u32, seed: u32) -> Option<bool> {
    match check(&chain(&ON_INTEGERS), text, effort, TIMEOUT / 30, seed) {
        SatResult::Unknown => None,
        result => Some(result == SatResult::Unsat),
    }
}

fn check(solver: &Solver, text: &str, effort: u32, timeout: u32, seed: u32) -> SatResult {
    let mut params = Params::new();
    params.set_u32("rlimit", effort);
    params.set_u32("timeout", timeout);
    params.set_u32("random_seed", seed);
    solver.set_params(&params);
    solver.from_string(text);
    solver.check()
}

/// The units of `rlimit` that the solver's context has used, wrapped.
fn work_done(solver: &Solver) -> u32 {
    match solver.get_statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(count)) => count,
        Some(StatisticsValue::Double(count)) => count as u64 as u32,
        None => 0,
    }
}

fn chain(steps: &[&str]) -> Solver {
    steps.iter().fold(Tactic::new("simplify"), |first, step| first.and_then(&tactic(step))).solver()
}

fn tactic(step: &str) -> Tactic {
    let Some((name, settings)) = step.split_once(' ') else { return Tactic::new(step) };
    let mut params = Params::new();
    for (key, value) in settings.split(' ').filter_map(|it| it.split_once('=')) {
        match value.parse() {
            Ok(number) => params.set_u32(key, number),
            Err(_) => params.set_bool(key, value == "true"),
        }
    }
    Tactic::new(name).with(&params)
}

fn read(model: &z3::Model, name: &str, width: u32, engine: Engine) -> Option<u128> {
    if width == 1 {
        return model.eval(&Bool::new_const(name), true)?.as_bool().map(Into::into);
    }
    let whole = match engine {
        Engine::Integers => BV::from_int(&Int::new_const(name), width),
        _ => BV::new_const(name, width),
    };
    let word = |low: u32| {
        let piece = model.eval(&whole.extract(width.min(low + 64) - 1, low), true)?;
        Some(u128::from(piece.as_u64()?) << low)
    };
    (0..width).step_by(64).map(word).sum()
}
