//! Deciding a formula in which the source has choices of its own.
//!
//! The solver is asked for a case that defeats each way of choosing found so far. If the source
//! has no way out of that case either, it is a counterexample. Otherwise the way out joins the
//! others, put in terms of the target's choices where it can be, so that it serves for many cases.

use super::{Answer, Solver, search};
use crate::encode::OwnChoice;
use crate::term::{Model, Program, Term};

const MAX_ROUNDS: usize = 100;
/// After this many rounds, the solver's own handling of quantifiers gets a try.
const PATIENCE: usize = 12;

/// A model in which the rule applies and is wrong, whatever the source chooses.
pub fn counterexample<'t>(
    applies: Term<'t>,
    wrong: Term<'t>,
    own: &[OwnChoice<'t>],
    solver: &mut Solver<'_>,
) -> Answer {
    let vars: Vec<_> = own.iter().map(|choice| choice.var).collect();
    // A source that does as the target does needs no reasoning about what their choices change.
    let twins = own.iter().map(|choice| (choice.var, choice.twin));
    if !own.is_empty() && solver.is_plainly_false(applies & wrong.replace(twins)) {
        return Answer::Unsat;
    }
    let mut way: Vec<_> = own.iter().map(|choice| choice.hints[0]).collect();
    let mut query = applies;
    for round in 0..MAX_ROUNDS {
        query &= wrong.replace(vars.iter().copied().zip(way));
        let mut model = match solver.check(query) {
            Answer::Sat(model) => model,
            other => return other,
        };
        search::tidy(query, &mut model);
        way = match way_out(wrong, own, &vars, &model, solver) {
            Ok(way) => way,
            Err(Answer::Unsat) => return Answer::Sat(model),
            Err(_) => return Answer::Unknown,
        };
        if round == PATIENCE && vars.iter().any(|var| var.width() > 3) {
            match solver.check_for_all(applies & wrong, &vars) {
                Answer::Unknown => {}
                answer => return answer,
            }
        }
    }
    Answer::Unknown
}

/// Choices with which the source allows what the target does in `model`.
fn way_out<'t>(
    wrong: Term<'t>,
    own: &[OwnChoice<'t>],
    vars: &[Term<'t>],
    model: &Model,
    solver: &mut Solver<'_>,
) -> Result<Vec<Term<'t>>, Answer> {
    if vars.is_empty() {
        return Err(Answer::Unsat);
    }
    let valued = |hints: &[Term<'t>]| hints.iter().map(|&it| (it, model.eval(it))).collect();
    let hints: Vec<Vec<_>> = own.iter().map(|choice| valued(&choice.hints)).collect();
    let (mut program, mut trial) = (Program::new(wrong), model.clone());
    let mut rng = fastrand::Rng::with_seed(0);
    for attempt in 0..300 {
        let mut way = Vec::new();
        for (&var, hints) in vars.iter().zip(&hints) {
            // Constants come last among the hints, and are tried last: they serve for few cases.
            let general = hints.iter().rposition(|(hint, _)| hint.value().is_none());
            let count = general.filter(|_| attempt < 150).map_or(hints.len(), |last| last + 1);
            let (hint, bits) = hints[rng.usize(..count)];
            trial.set(var, bits);
            way.push(hint);
        }
        if program.run(&trial) == 0 {
            return Ok(way);
        }
    }
    let others = wrong.variables().into_iter().filter(|var| !vars.contains(var));
    let allowed = !wrong.replace(others.map(|var| (var, var.like(model.eval(var)))));
    match solver.decide(allowed) {
        Answer::Sat(found) => {
            let general = |(&var, hints): (&Term<'t>, &Vec<(Term<'t>, u128)>)| {
                let bits = found.eval(var);
                hints.iter().find(|hint| hint.1 == bits).map_or(var.like(bits), |hint| hint.0)
            };
            Ok(vars.iter().zip(&hints).map(general).collect())
        }
        other => Err(other),
    }
}
