//! A precondition for a refuted rule: learnt from examples, then proved or corrected.

use std::time::{Duration, Instant};

use super::examples::{self, Example, Label};
use super::learn::{Alternative, Problem, Set, spell};
use super::{Draft, grammar};
use crate::prove::{Stop, holds_at};
use crate::roles::Roles;
use crate::{Prover, typings};

/// After this long, no new round of learning starts.
const PATIENCE: Duration = Duration::from_secs(12);
const MAX_ROUNDS: usize = 6;
/// A candidate is tried at so many of the smallest typings, and at so many spread over the others.
const SMALLEST: usize = 16;
const OTHERS: usize = 4;

pub struct Found {
    pub draft: Draft,
    /// Whether it admits every example for which the rule is right.
    pub is_weakest: bool,
}

/// The rule with a precondition that makes it right, and that admits `required`.
pub fn find(draft: &Draft, required: Option<&Example>, prover: &Prover) -> Option<Found> {
    let start = Instant::now();
    let member = draft.members.iter().position(|rule| !prover.holds(rule))?;
    let leaves = examples::leaves(&draft.members[member]);
    let mut labelled: Vec<_> = required.map(|it| (it.clone(), Label::Right)).into_iter().collect();
    let mut collected = examples::collect(&draft.members[member], 4096, prover);
    collected.sort_by_key(|(_, label)| *label as u8);
    labelled.extend(collected);
    labelled.extend(fault(draft, prover).ok().flatten().map(|it| (it, Label::Wrong)));

    let (mut banned, mut best) = (Vec::new(), None);
    for _ in (0..MAX_ROUNDS).take_while(|&round| round == 0 || start.elapsed() < PATIENCE) {
        let all: Vec<_> = labelled.iter().map(|(example, _)| example.clone()).collect();
        let with = |wanted| Set::of(labelled.iter().map(|(_, label)| *label == wanted));
        let atoms = grammar::atoms(&leaves, &all);
        let problem = Problem {
            atoms: atoms.iter().filter(|atom| !banned.contains(&atom.text)).collect(),
            right: with(Label::Right),
            wrong: with(Label::Wrong),
            idle: with(Label::Idle),
            required: Set::of((0..all.len()).map(|at| at == 0 && required.is_some())),
        };
        let (alternatives, is_weakest) = problem.solve();
        let (count, mut proved) = (alternatives.len(), Vec::<Alternative<'_>>::new());
        let mut is_first_proved = false;
        for (place, alternative) in alternatives.into_iter().enumerate() {
            let alone = draft.with_precondition(&spell(std::slice::from_ref(&alternative)));
            match alone.ok_or(()).and_then(|alone| fault(&alone, prover)) {
                Ok(None) => {
                    is_first_proved |= place == 0;
                    proved.push(alternative);
                }
                Ok(Some(example)) if !all.contains(&example) => {
                    labelled.push((example, Label::Wrong))
                }
                _ => banned
                    .extend(alternative.iter().max_by_key(|it| it.cost).map(|it| it.text.clone())),
            }
        }
        let is_whole = proved.len() == count;
        while !proved.is_empty() && (is_first_proved || best.is_none() && required.is_none()) {
            match draft.with_precondition(&spell(&proved)).filter(|whole| whole.holds(prover)) {
                Some(draft) => {
                    best = Some(Found { draft, is_weakest: is_weakest && proved.len() == count });
                    break;
                }
                None => drop(proved.pop()),
            }
        }
        if is_whole {
            break;
        }
    }
    best
}

/// Nothing if the rule holds at a sample of its typings, and the constants of a counterexample if it
/// is refuted. This only steers the search: what is proposed has been proved in full.
fn fault(draft: &Draft, prover: &Prover) -> Result<Option<Example>, ()> {
    for rule in &draft.members {
        let all = typings::inside(rule).0;
        let (smallest, rest) = all.split_at(all.len().min(SMALLEST));
        let others = rest.iter().rev().step_by(rest.len().div_ceil(OTHERS).max(1)).rev();
        let sample: Vec<_> = smallest.iter().chain(others).cloned().collect();
        match holds_at(&Roles::new(rule), prover, &sample) {
            Ok(()) => {}
            Err(Stop::Refuted(case, _)) => {
                return examples::from_case(rule, &case).map(Some).ok_or(());
            }
            Err(_) => return Err(()),
        }
    }
    Ok(None)
}
