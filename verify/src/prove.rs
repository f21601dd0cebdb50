//! The proof of one member of a rule's family, at every typing of its domain.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rules_dsl::Diagnostic;
use rules_dsl::rule::{NodeId, Typing};

use crate::any_width::{self, Method};
use crate::encode::{Encoding, encode};
use crate::licences::check_licences;
use crate::reals::{self, Finding};
use crate::replay::{self, Case, Failure, Judgement};
use crate::roles::Roles;
use crate::solve::{self, Answer, Credits, Engines, Solver};
use crate::typings::{self, Gap};

/// One solver takes this many typings in turn, and learns which engine suits them. It is enough
/// for a rule with one type variable.
const BATCH: usize = 72;
/// Once a rule cannot be proved, about this many more typings are tested, in case that refutes it.
const TESTED: usize = 200;

/// Why a rule is not proved.
pub enum Stop {
    Refuted(Box<Case>, Box<Failure>),
    Invalid(Diagnostic),
    Unknown(Typing, Doubt),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Stalled,
    StalledOnUndef,
    ReadsTooOften,
    TooLarge,
    NotReplayed,
    OutOfRange,
    Gap(Gap),
}

/// How a rule is known to hold.
pub struct Proved {
    /// Its whole domain, or if that is too large to list, some of it.
    pub typings: Vec<Typing>,
    pub is_listed: bool,
    pub any_width: Option<Method>,
    /// The first typing at which it is known to apply.
    pub applies_at: Typing,
}

/// Typings at which the rule holds, as it does in its whole domain.
pub fn prove(roles: &Roles<'_>, engines: &Engines) -> Result<Vec<Typing>, Stop> {
    prove_widely(roles, engines, false).map(|proved| proved.typings)
}

/// As [`prove`]. The typings that a proof for every width leaves are proved one by one. If it
/// `asks_z3`, a proof for every width counts only if Z3 alone agrees at some.
pub fn prove_widely(roles: &Roles<'_>, engines: &Engines, asks_z3: bool) -> Result<Proved, Stop> {
    check_licences(roles).map_err(Stop::Invalid)?;
    let rule = roles.rule;
    if reals::is_inexact(rule) {
        return over_the_reals(roles, engines);
    }
    let proof = (!engines.z3_only).then(|| any_width::prove(roles)).flatten();
    let proof = proof.filter(|proof| !asks_z3 || z3_agrees(roles, proof));
    let any_width = proof.as_ref().map(|proof| proof.method());
    proof.iter().for_each(|proof| engines.credit(proof.credits()));
    let is_covered = |typing: &Typing| proof.as_ref().is_some_and(|proof| proof.covers(typing));
    if proof.is_some()
        && let Some(typings) = typings::some_of_many_integers(rule)
        && typings.iter().all(is_covered)
        && let Ok(applies_at) = applies_at_one(roles, engines, &typings)
    {
        return Ok(Proved { typings, is_listed: false, any_width, applies_at });
    }
    let (mut typings, gap) = typings::inside(rule);
    if let Some(gap) = gap {
        typings.truncate(TESTED);
        holds_at(roles, engines, &typings)?;
        let first =
            typings.into_iter().next().ok_or_else(|| Stop::Invalid(never_applies(roles)))?;
        return Err(Stop::Unknown(first, Doubt::Gap(gap)));
    }
    let others: Vec<_> = typings.iter().filter(|typing| !is_covered(typing)).cloned().collect();
    holds_at(roles, engines, &others)?;
    let applies_at = applies_at_one(roles, engines, &typings)?;
    Ok(Proved { typings, is_listed: true, any_width, applies_at })
}

fn over_the_reals(roles: &Roles<'_>, engines: &Engines) -> Result<Proved, Stop> {
    let typings = typings::inside(roles.rule).0;
    let widest = typings.last().ok_or_else(|| Stop::Invalid(never_applies(roles)))?.clone();
    engines.credit(Credits::Z3_REALS);
    engines.credit_refuter(Credits::Z3_REALS);
    Err(match reals::decide(roles, &widest) {
        Finding::Holds => {
            return Ok(Proved { typings, is_listed: true, any_width: None, applies_at: widest });
        }
        Finding::NeverApplies => Stop::Invalid(never_applies(roles)),
        Finding::Invalid(diagnostic) => Stop::Invalid(diagnostic),
        Finding::Refuted(case, failure) => Stop::Refuted(case, failure),
        Finding::OutOfRange => Stop::Unknown(widest, Doubt::OutOfRange),
        Finding::ReadsTwice => Stop::Unknown(widest, Doubt::ReadsTooOften),
        Finding::NotReplayed => Stop::Unknown(widest, Doubt::NotReplayed),
        Finding::Stalled => Stop::Unknown(widest, Doubt::Stalled),
    })
}

/// Whether Z3 alone proves the rule at some of the widths that a proof covers.
fn z3_agrees(roles: &Roles<'_>, proof: &any_width::Proof) -> bool {
    let examples = proof.examples(roles.rule);
    !examples.is_empty() && holds_at(roles, &Engines::z3_alone(), &examples).is_ok()
}

/// Fails at the first typing at which the rule is wrong, or else the first that is not settled.
pub fn holds_at(roles: &Roles<'_>, engines: &Engines, typings: &[Typing]) -> Result<(), Stop> {
    // A counterexample with no undef in it is the easier to read, so those are sought first.
    let undef = roles.read_twice();
    let passes = if undef.is_empty() { vec![&[][..]] } else { vec![&[][..], &undef] };
    let stop = passes.iter().find_map(|undef| first_stop(roles, engines, typings, undef));
    let Some(stop) = stop else { return Ok(()) };
    if matches!(stop, Stop::Unknown(..)) {
        let mut solver = Solver::new(engines);
        solver.only_tests = true;
        let some = typings.iter().rev().step_by(typings.len().div_ceil(TESTED)).rev();
        for (undef, typing) in passes.iter().flat_map(|it| some.clone().map(move |at| (it, at))) {
            if let Err(found @ Stop::Refuted(..)) = check(roles, typing, undef, &mut solver) {
                return Err(found);
            }
        }
    }
    Err(stop)
}

fn first_stop(
    roles: &Roles<'_>,
    engines: &Engines,
    typings: &[Typing],
    undef: &[NodeId],
) -> Option<Stop> {
    let first_failed = AtomicUsize::new(usize::MAX);
    let run = |(index, batch): (usize, &[Typing])| {
        let mut solver = Solver::new(engines);
        let mut wanted = batch.iter().take_while(|_| index < first_failed.load(Relaxed));
        let stop = wanted.find_map(|typing| check(roles, typing, undef, &mut solver).err())?;
        first_failed.fetch_min(index, Relaxed);
        Some((index, stop))
    };
    // Most wrong rules fail in the first batch, and would leave a second thread at a wide typing.
    let mut batches = typings.chunks(BATCH).enumerate();
    let first = batches.next().and_then(run);
    Some(first.or_else(|| batches.par_bridge().filter_map(run).min_by_key(|it| it.0))?.1)
}

fn check(
    roles: &Roles<'_>,
    typing: &Typing,
    undef: &[NodeId],
    solver: &mut Solver<'_>,
) -> Result<(), Stop> {
    let (terms, unknown) = (solver.terms(), |doubt| Stop::Unknown(typing.clone(), doubt));
    if solver.is_late() {
        return Err(unknown(Doubt::Stalled));
    }
    let encoding = encode(&terms, roles, typing, undef).ok_or_else(|| unknown(Doubt::TooLarge))?;
    let holds = || if encoding.is_whole { Ok(()) } else { Err(unknown(Doubt::ReadsTooOften)) };
    if !solver.only_tests && holds_by_parts(&encoding, solver) {
        return holds();
    }
    match solve::counterexample(encoding.applies, encoding.wrong, &encoding.own, solver) {
        Answer::Unsat => holds(),
        Answer::Unknown if undef.is_empty() => Err(unknown(Doubt::Stalled)),
        Answer::Unknown => Err(unknown(Doubt::StalledOnUndef)),
        Answer::Sat(model) => {
            let case = Case::of(roles.rule, typing, &encoding.unknowns, &model);
            match replay::judge(roles, &case) {
                Judgement::Broken(failure) => Err(Stop::Refuted(case.into(), failure)),
                _ => Err(unknown(Doubt::NotReplayed)),
            }
        }
    }
}

fn holds_by_parts(encoding: &Encoding<'_>, solver: &mut Solver<'_>) -> bool {
    let parts = encoding.parts();
    !parts.is_empty()
        && parts.iter().all(|part| {
            let answer = solve::counterexample(encoding.applies, part.wrong, &part.own, solver);
            matches!(answer, Answer::Unsat)
        })
}

/// The first typing at which some match is known to meet the precondition.
pub fn applies_at_one(
    roles: &Roles<'_>,
    engines: &Engines,
    typings: &[Typing],
) -> Result<Typing, Stop> {
    let (mut solver, mut doubt) = (Solver::new(engines), None);
    for typing in typings {
        let terms = solver.terms();
        match encode(&terms, roles, typing, &[]).map(|it| solver.decide(it.applies)) {
            Some(Answer::Sat(_)) => return Ok(typing.clone()),
            Some(Answer::Unsat) => {}
            _ => doubt = doubt.or(Some(Stop::Unknown(typing.clone(), Doubt::Stalled))),
        }
    }
    Err(doubt.unwrap_or_else(|| Stop::Invalid(never_applies(roles))))
}

fn never_applies(roles: &Roles<'_>) -> Diagnostic {
    let diagnostic = Diagnostic::new("never applies, so a proof would say nothing");
    match (roles.rule.pre.first(), roles.rule.pre.last()) {
        (Some(first), Some(last)) => {
            diagnostic.at(first.span.start..last.span.end, "false or undefined at every typing")
        }
        _ => diagnostic
            .note("help", "no typing of its domain fits it with all of its constants defined"),
    }
}
