//! The order in which rules are sought, and the time that each search has.

use std::time::Instant;

use ops::Flags;
use rules_dsl::rule::Node;

use super::candidate::Candidate;
use super::classes::Openness;
use super::establish::{establish, with_few_drops};
use super::search::Search;
use super::template::Template;
use super::text::Widths;
use super::trim::trim;
use crate::infer::draft::{Draft, Proposal};
use crate::infer::fold::Fold;
use crate::infer::improve;
use crate::infer::judge::{Fault, Judge};

const GENERAL: &str = "Proved, with the given fold as an instance.";
const CONCRETE: &str = "Proved for these types and constants. No more general rule was.";
const FEWER_WIDTHS: &str = "It is kept to these widths because the proof of more did not finish.";
const FIXED_TYPES: &str = "No rule for other types was proved.";
const LITERAL: &str = "No rule for other constants was proved.";

/// How far a rule goes beyond its fold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Concrete,
    /// It is kept to some widths, or to the fold's constants.
    Partial,
    Whole,
}

/// Takes each rule as it is proved. A later one is better.
type Offer<'a> = &'a dyn Fn(Extent, Proposal);

/// Offers a fold as a rule with all its types and constants, if that is proved.
pub fn as_it_stands(fold: &Fold, judge: &Judge<'_>, offer: Offer<'_>) -> Result<(), Fault> {
    let draft = Template::new(fold, Openness::Closed).draft(Widths::Usual).ok_or(Fault::Invalid)?;
    judge.prove(&draft.members[0])?;
    offer(Extent::Concrete, Proposal { notes: vec![CONCRETE.into()], draft });
    Ok(())
}

/// Offers ever more general rules, of which a proved fold is an instance.
pub fn generalise(given: &Fold, judge: &Judge<'_>, offer: Offer<'_>) {
    let (start, fold) = (Instant::now(), trim(given.clone(), &judge.share(3)));
    let _ = as_it_stands(&fold, &judge.share(6), offer);
    let Some((extent, Proposal { notes, draft })) =
        general(&fold, judge).or_else(|| concrete(&fold, judge))
    else {
        return;
    };
    offer(extent, Proposal { notes: notes.clone(), draft: draft.clone() });
    // Flags are not worth much more time than the rule itself was.
    let judge = judge.at_most(start.elapsed() + judge.left() / 10);
    let may_keep = |flag, from: &Node, op| {
        let old = given.nodes[..=given.root]
            .iter()
            .find(|it| it.name == from.name)
            .and_then(|it| it.operation());
        old.is_some_and(|old| old.op == op || old.flags.contains(flag))
    };
    let (screen, mut flagged) = (judge.share(2), Vec::new());
    // Few want a rule to bring in fast-math flags, and their proofs are slow.
    let written: Flags = given.nodes.iter().filter_map(|it| Some(it.operation()?.flags)).collect();
    improve::flags(
        draft,
        (written | !Flags::FAST, &may_keep),
        &|it| screen.share(3).passes(it),
        &mut |step| flagged.push(step.1.clone()),
    ); // One flag may be all that makes the proof fail.
    let proved = flagged.into_iter().rev().take(2).find(|it| judge.but_for(3).holds(it));
    proved.into_iter().for_each(|draft| offer(extent, Proposal { notes: notes.clone(), draft }));
}

fn concrete(fold: &Fold, judge: &Judge<'_>) -> Option<(Extent, Proposal)> {
    let draft =
        with_few_drops(&Template::new(fold, Openness::Closed), Widths::Usual, &judge.share(2))?;
    judge
        .holds(&draft)
        .then(|| (Extent::Concrete, Proposal { notes: vec![CONCRETE.into()], draft }))
}

fn general(fold: &Fold, judge: &Judge<'_>) -> Option<(Extent, Proposal)> {
    let ladder = |opens_types| {
        let search = Search::new(fold, judge.share(2));
        search.map(|mut it| it.ladder(opens_types)).unwrap_or_default()
    };
    let literal = Template::new(fold, Openness::Tied);
    let (has_types, has_constants) =
        (literal.classes.free().next().is_some(), literal.constants().next().is_some());
    let found = |(draft, widths): (Draft, Widths), caveat: Option<&str>| {
        let fewer = matches!(widths, Widths::PowersOfTwo | Widths::NoWider).then_some(FEWER_WIDTHS);
        let notes = [Some(GENERAL), fewer, caveat].into_iter().flatten().map(Into::into);
        let extent = if fewer.or(caveat).is_some() { Extent::Partial } else { Extent::Whole };
        (extent, Proposal { notes: notes.collect(), draft })
    };
    let with_literals =
        || has_types.then(|| establish(Candidate::new(literal.clone()), &judge.share(2))).flatten();
    if let Some(best) = highest(ladder(true), judge) {
        return Some(found(best, None));
    }
    let with_types = || Some(found(highest(ladder(false), judge)?, Some(FIXED_TYPES)));
    let Some(literal) = with_literals() else { return with_types() };
    // Literals that need a condition on the widths are often right at hardly any others.
    let is_limited = literal.0.members[0].pre.len() > fold.facts.len();
    is_limited.then(with_types).flatten().or(Some(found(literal, has_constants.then_some(LITERAL))))
}

/// The most general of some candidates that is proved. Each may take most of the time that is left.
fn highest(ladder: Vec<Candidate<'_>>, judge: &Judge<'_>) -> Option<(Draft, Widths)> {
    ladder.into_iter().rev().find_map(|candidate| establish(candidate, &judge.but_for(3)))
}
