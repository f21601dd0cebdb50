//! From a rule that seems right to one that is proved.

use ops::Flags;

use super::candidate::{Candidate, LONG, SHORT};
use super::template::Template;
use super::text::Widths;
use crate::infer::conditions::Label;
use crate::infer::draft::Draft;
use crate::infer::judge::{Fault, Judge};

/// How many counterexamples a precondition is corrected by.
const ROUNDS: usize = 10;

/// The candidate's rule, with its precondition corrected and its widths cut down as far as a proof needs.
pub fn establish(mut candidate: Candidate<'_>, judge: &Judge<'_>) -> Option<(Draft, Widths)> {
    let usual = candidate.template.draft(Widths::Usual)?;
    let first =
        if candidate.template.is_within(&usual.members[0]) { Widths::Usual } else { Widths::Every };
    let mut all = vec![first, Widths::PowersOfTwo, Widths::NoWider];
    let has_widths = candidate.template.classes.free().next().is_some();
    all.dedup_by_key(|widths| {
        has_widths.then(|| candidate.template.draft(*widths).map(|it| it.text))
    });
    let mut domains = &all[..];
    let mut rounds = 0;
    while let Some(&widths) = domains.first() {
        let mut draft = candidate
            .template
            .draft(widths)
            .filter(|it| candidate.template.is_within(&it.members[0]))?;
        let outcome = judge.share(4).screen(&draft.members[0]).and_then(|()| {
            draft = with_few_drops(&candidate.template, widths, &judge.share(6))
                .unwrap_or(draft.clone());

            judge.share(domains.len() as u32).prove(&draft.members[0])
        });
        match outcome {
            Ok(()) => return Some((draft, widths)),
            Err(Fault::Unsettled) if !judge.is_late() => domains = &domains[1..],
            Err(Fault::Wrong(case)) if rounds < ROUNDS => {
                let example = candidate.template.example(&draft.members[0], &case)?;
                (!candidate.lessons.contains(&example)).then(|| candidate.lessons.push(example))?;
                correct(&mut candidate, judge)
                    .filter(|()| candidate.labelled.is_empty() || !candidate.is_contrived())?;
                rounds += 1;
            }
            Err(_) => return None,
        }
    }
    None
}

fn correct(candidate: &mut Candidate<'_>, judge: &Judge<'_>) -> Option<()> {
    for _ in (0..ROUNDS).take_while(|_| !judge.is_late()) {
        let mut ways = [(SHORT, false), (SHORT, true), (LONG, true)].into_iter();
        ways.find_map(|(most, limits_widths)| candidate.learn(most, limits_widths))?;
        let missed = candidate.admitted(Label::Wrong);
        if missed.is_empty() {
            return Some(());
        }
        candidate.lessons.extend(missed);
    }
    None
}

/// The rule, leaving on the instructions that it reuses all the flags that seem harmless.
pub fn with_few_drops(template: &Template<'_>, widths: Widths, judge: &Judge<'_>) -> Option<Draft> {
    let mut template = template.clone();
    let count = template.drops.len();
    let each = template
        .drops
        .iter()
        .enumerate()
        .flat_map(|(id, flags)| flags.iter().map(move |it| (id..id + 1, it)));
    let guesses: Vec<_> = [(0..count, Flags::all())].into_iter().chain(each).collect();
    for (ids, flags) in guesses {
        let mut fewer = template.clone();
        fewer.drops[ids].iter_mut().for_each(|it| *it -= flags);
        if fewer.drops != template.drops && fewer.draft(widths).is_some_and(|it| judge.passes(&it))
        {
            template = fewer;
        }
    }
    template.draft(widths)
}
