//! Deciding a formula in which the source has choices of its own.
//!
//! The solver is asked for a case that defeats each way of choosing found so far. If the source
//! has no way out of that case either, it is a counterexample. Otherwise the way out joins the
//! others, put in terms of the target's choices where it can be, so that it serves for many cases.

use super::{Answer, Credits, Engine, Solver, formats, lemmas, search};
use crate::encode::OwnChoice;
use crate::term::{Kind, Model, Program, Term};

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
    let is_first_way = own.iter().all(|choice| choice.twin == choice.hints[0]);
    if !is_first_way && solver.is_plainly_false(applies & wrong.replace(twins)) {
        return Answer::Unsat;
    }
    if holds_however_it_rounds(applies, wrong, own, solver) {
        solver.engines.credit(Credits::LAWS);
        return Answer::Unsat;
    }
    let mut way: Vec<_> = own.iter().map(|choice| choice.hints[0]).collect();
    let mut query = applies;
    for round in 0..MAX_ROUNDS {
        if round > 0 && solver.ladder.limits.is_late() {
            break;
        }
        query &= wrong.replace(vars.iter().copied().zip(way));
        let mut model = match solver.check(query) {
            Answer::Sat(model) => model,
            other => return other,
        };
        solver.engines.credit_refuter(solver.last);
        search::tidy(query, &mut model);
        way = match way_out(wrong, own, &vars, &model, solver) {
            Ok(way) => way,
            Err(Answer::Unsat) => return Answer::Sat(model),
            Err(_) => return Answer::Unknown,
        };
        if round == PATIENCE && vars.iter().any(|var| var.width() > 3) {
            match Engine::Default.run_until(
                applies & wrong,
                &vars,
                1_000_000,
                0,
                solver.ladder.limits.deadline,
            ) {
                Answer::Unknown => {}
                Answer::Unsat => {
                    solver.engines.credit(Engine::Default.credits());
                    return Answer::Unsat;
                }
                model => {
                    solver.engines.credit_refuter(Engine::Default.credits());
                    return model;
                }
            }
        }
    }
    Answer::Unknown
}

/// Whether the rule is right with each rounded result as an unknown that obeys the laws. The search
/// for ways out needs models, and those of real roundings are dear to find.
fn holds_however_it_rounds<'t>(
    applies: Term<'t>,
    wrong: Term<'t>,
    own: &[OwnChoice<'t>],
    solver: &mut Solver<'_>,
) -> bool {
    let rounds = |part: &Term<'t>| matches!(part.kind(), Kind::Float(_));
    if own.is_empty() || !solver.uses_laws() || !wrong.parts().iter().any(rounds) {
        return false;
    }
    if (applies & wrong).parts().into_iter().any(lemmas::is_rare_float) {
        return false;
    }
    let apart = |term: Term<'t>| term.rebuild(|it| lemmas::zeros_apart(it).unwrap_or(it));
    let (applies, mut wrong) = (apart(applies), apart(wrong));
    let resizes = wrong.parts().into_iter().any(formats::is_resize);
    if resizes {
        let (pinned, is_same) = pinned(wrong, own);
        wrong = pinned | !is_same;
    }
    let rounded: Vec<_> = (applies & wrong).parts().into_iter().filter(rounds).collect();
    let is_chosen = |var: &Term<'t>| own.iter().any(|choice| choice.var == *var);
    if rounded.iter().any(|term| term.variables().iter().any(is_chosen)) {
        return false;
    }
    let unknowns: Vec<_> = rounded.iter().map(|&it| (it, it.terms.var(it.width()))).collect();
    let hidden = |term: Term<'t>| term.replace(unknowns.iter().copied());
    // Whatever the source's choices are tried as is a sound guess, so any other rounding may be 0.
    let guess = |term: Term<'t>| {
        let term = if resizes { pinned(apart(term), own).0 } else { apart(term) };
        hidden(term).rebuild(|it| if rounds(&it) { it.like(0) } else { it })
    };
    let own = own.iter().map(|choice| OwnChoice {
        var: choice.var,
        hints: choice.hints.iter().copied().map(guess).collect(),
        twin: guess(choice.twin),
    });
    let laws = lemmas::laws(&rounded).into_iter().map(hidden);
    let laws = applies.terms.all(laws.filter(|law| !law.parts().iter().any(rounds)));
    let answer =
        counterexample(hidden(applies) & laws, hidden(wrong), &own.collect::<Vec<_>>(), solver);
    matches!(answer, Answer::Unsat)
}

/// A term in which no rounding depends on the source's choices, and a condition under which it is
/// `term`. That holds where the source chose only among NaNs, and to demand it only binds the source.
fn pinned<'t>(term: Term<'t>, own: &[OwnChoice<'t>]) -> (Term<'t>, Term<'t>) {
    let mut is_same = term.terms.bool(true);
    let pinned = term.rebuild(|part| {
        if !matches!(part.kind(), Kind::Float(_)) {
            return part;
        }
        let first = |arg: Term<'t>| arg.replace(own.iter().map(|it| (it.var, it.var.like(0))));
        let args: Vec<_> = part.args().map(first).collect();
        is_same &= lemmas::rounds_alike(part, &args);
        Term::apply(part.kind(), part.width(), &args)
    });
    (pinned, is_same)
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
