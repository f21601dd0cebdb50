//! A precondition for a refuted rule: learnt from examples, then proved or corrected.

use std::time::{Duration, Instant};

use rules_dsl::rule::{NodeKind, Rule};

use super::conditions::{Alternative, Example, Label, Problem, Vocabulary, atoms, spell};
use super::draft::{Draft, Offer, Proposal};
use super::examples;
use super::judge::{Fault, Judge};
use crate::typings;

/// After this long, no new round of learning starts.
const PATIENCE: Duration = Duration::from_secs(12);
const MAX_ROUNDS: usize = 6;
/// A candidate is tried at so many of the smallest typings, and at so many spread over the others.
const SMALLEST: usize = 16;
const OTHERS: usize = 4;

const ADDED: &str = "Proved with the last `Pre:` line added.";

struct Found {
    proposal: Proposal,
    /// Whether the rule is right for some constants at more than the least widths.
    is_of_use: bool,
}

/// Offers the rule with a precondition that makes it right: over its constants, or else on its values.
pub fn find(draft: &Draft, judge: &Judge<'_>, offer: Offer<'_>) {
    let found = over_constants(draft, judge, offer);
    let Some((fact, other)) = on_values(draft, &judge.share(if found.is_some() { 10 } else { 1 }))
    else {
        return;
    };
    offer(match found.filter(|it| it.is_of_use) {
        Some(Found { mut proposal, .. }) => {
            proposal
                .notes
                .push(format!("With `{fact}` in its place, the rule is right for all constants."));
            proposal
        }
        None => Proposal { notes: vec![ADDED.into()], draft: other },
    });
}

fn over_constants(draft: &Draft, judge: &Judge<'_>, offer: Offer<'_>) -> Option<Found> {
    let start = Instant::now();
    let member = draft.members.iter().find(|rule| judge.prove(rule).is_err())?;
    let leaves = examples::leaves(member);
    let mut labelled = examples::collect(member, 4096, &judge.share(2));
    labelled.sort_by_key(|(_, label)| *label as u8);
    labelled.extend(fault(draft, &judge.share(4)).ok().flatten().map(|it| (it, Label::Wrong)));

    let is_of_use = labelled
        .iter()
        .any(|(example, label)| *label == Label::Right && example.iter().any(|it| it.width() > 2));
    let vocabulary =
        Vocabulary { leaves: &leaves, literals: &[], hints: &[], most: 10, limits_widths: true };
    let (mut banned, mut found) = (Vec::new(), None);
    let has_time = |round| !judge.is_late() && (round == 0 || start.elapsed() < PATIENCE);
    for _ in (0..MAX_ROUNDS).take_while(|&round| has_time(round)) {
        let (all, labels): (Vec<_>, Vec<_>) = labelled.iter().cloned().unzip();
        let like = all.first()?;
        let with = |some: &[Alternative<'_>]| draft.with_precondition(&spell(some, &leaves, like));
        let atoms = atoms(vocabulary, &all);
        let allowed = atoms.iter().filter(|atom| !banned.contains(&atom.condition));
        let (alternatives, is_weakest) = Problem::new(allowed, &labels).solve();
        let (count, mut proved) = (alternatives.len(), Vec::<Alternative<'_>>::new());
        let mut is_first_proved = false;
        for (place, alternative) in alternatives.into_iter().enumerate() {
            let alone = with(std::slice::from_ref(&alternative));
            match alone.ok_or(()).and_then(|alone| fault(&alone, &judge.share(3))) {
                Ok(None) => {
                    is_first_proved |= place == 0;
                    proved.push(alternative);
                }
                Ok(Some(example)) if !all.contains(&example) => {
                    labelled.push((example, Label::Wrong))
                }
                _ => banned.extend(
                    alternative.iter().max_by_key(|it| it.cost).map(|it| it.condition.clone()),
                ),
            }
        }
        let is_whole = proved.len() == count;
        while !proved.is_empty() && (is_first_proved || found.is_none()) {
            let judge = judge.share(proved.len().min(2) as u32);
            let Some(draft) = with(&proved).filter(|whole| judge.holds(whole)) else {
                proved.pop();
                continue;
            };
            let more = match is_weakest && proved.len() == count {
                true => {
                    "It admits every set of constants tried for which the rule is right and does something."
                }
                false => "The rule is right for some other constants too.",
            };
            let proposal = Proposal { notes: vec![format!("{ADDED} {more}")], draft };
            offer(proposal.clone());
            found = Some(Found { proposal, is_of_use });
            break;
        }
        if is_whole {
            break;
        }
    }
    found
}

/// Nothing if the rule holds at a sample of its typings, and the constants of a counterexample if it
/// is refuted. This only steers the search: what is proposed has been proved in full.
fn fault(draft: &Draft, judge: &Judge<'_>) -> Result<Option<Example>, ()> {
    for rule in &draft.members {
        let all = typings::inside(rule).0;
        let (smallest, rest) = all.split_at(all.len().min(SMALLEST));
        let others = rest.iter().rev().step_by(rest.len().div_ceil(OTHERS).max(1)).rev();
        let sample: Vec<_> = smallest.iter().chain(others).cloned().collect();
        match judge.try_at(rule, &sample) {
            Ok(()) => {}
            Err(Fault::Wrong(case)) => return Ok(Some(examples::from_case(rule, &case))),
            Err(_) => return Err(()),
        }
    }
    Ok(None)
}

/// One fact about its inputs that makes the rule right, and the rule with it.
fn on_values(draft: &Draft, judge: &Judge<'_>) -> Option<(String, Draft)> {
    let drafts = facts(&draft.members[0])
        .into_iter()
        .filter_map(|it| Some((it.clone(), draft.with_precondition(&it)?)));
    drafts
        .take_while(|_| !judge.is_late())
        .find(|(_, it)| judge.share(4).passes(it) && judge.holds(it))
}

/// What might be asked of a rule's inputs, with the commonest and weakest first.
fn facts(rule: &Rule) -> Vec<String> {
    const OF_ONE: [&str; 10] = [
        "isNotUndef(@)",
        "isNotPoison(@)",
        "isNotPoison(@) && isNotUndef(@)",
        "isNonZero(@)",
        "@ >= 0",
        "isNeverNaN(@)",
        "isNeverNegZero(@)",
        "isNeverInf(@)",
        "isPowerOf2OrZero(@)",
        "isPowerOf2(@)",
    ];
    const OF_TWO: [&str; 11] = [
        "@ != #",
        "WillNotOverflowSignedAdd(@, #)",
        "WillNotOverflowSignedSub(@, #)",
        "WillNotOverflowUnsignedAdd(@, #)",
        "@ u<= #",
        "@ <= #",
        "@ u< #",
        "@ < #",
        "@ >= 0 && # >= 0",
        "haveNoCommonBits(@, #)",
        "WillNotOverflowUnsignedMul(@, #)",
    ];
    let leaves = rule.nodes[..rule.root.0].iter().filter(|it| !it.name.is_empty());
    let inputs = leaves.clone().filter(|it| matches!(it.kind, NodeKind::Input));
    let others = leaves.filter(|it| matches!(it.kind, NodeKind::Input | NodeKind::Symbol));
    let mut all = Vec::new();
    for form in OF_ONE {
        all.extend(inputs.clone().map(|it| form.replace('@', &it.name)));
    }
    for form in OF_TWO {
        for a in inputs.clone() {
            let alike = others.clone().filter(|b| b.ty == a.ty && b.name != a.name);
            all.extend(alike.map(|b| form.replace('@', &a.name).replace('#', &b.name)));
        }
    }
    all
}
