//! Two functions as one formula: whatever their blocks, with loops unrolled.
//!
//! This finds counterexamples. It is a proof only where no loop can run on past the unrolling.

mod events;
mod explain;
mod unroll;

use rules_dsl::rule::Span;
use rustc_hash::FxHashSet;

use super::formula::View;
use super::graph::{FALSE, Graph, Id, Shape, TRUE};
use super::ir::{Cause, Obstacle, Renaming, Result};
use super::query::{Finding, Goal, Query};
use super::{Outcome, Pair, interface, reasons};
use crate::roles::Side;
use unroll::Run;

/// How many times in all a run may go round loops, in each attempt.
const ROUNDS: [usize; 4] = [1, 4, 16, 80];

/// What a goal is about.
#[derive(Clone)]
enum About {
    /// A check of the target.
    Behaviour,
    Result,
    /// An operand of an event.
    Operand(usize),
    /// Both sides' having an event, or reaching their ends.
    Course(String),
}

/// Whether a goal that fails shows that the target is wrong.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Real,
    /// It does not, and nothing does unless this holds.
    Premise,
    Idle,
}

#[derive(Clone)]
struct Claim {
    goal: Goal,
    about: About,
    weight: Weight,
    side: Side,
    span: Span,
}

struct Both<'a> {
    pair: &'a Pair<'a>,
    graph: Graph<'a>,
    arguments: Vec<Id>,
    runs: [Run<'a>; 2],
    claims: Vec<Claim>,
    renaming: Renaming<'a>,
}

pub fn check(pair: &Pair<'_>, vscale: u32) -> Result<Outcome> {
    let unproved = |title: &str| {
        Obstacle::new(Cause::Unproved, pair.functions[1].name.clone(), title).on(Side::Target)
    };
    let mut doubt = unproved(reasons::LARGE);
    for rounds in
        if pair.functions.iter().any(|it| it.flow.has_cycle()) { &ROUNDS[..] } else { &[0] }
    {
        let Some(mut both) = Both::new(pair, vscale, *rounds)? else { break };
        match both.decide()? {
            Outcome::Proved if both.may_diverge() => {
                return Err(unproved("other threads may reach a `convergent` call differently"));
            }
            Outcome::Proved if both.needs_foresight() => {
                return Err(unproved(
                    "the source may have to choose before it knows what a call or memory does",
                ));
            }
            Outcome::Proved if both.is_exhaustive() => {
                // Every loop ends, so it does not matter which stands for which.
                let blocks = Vec::from_iter(0..pair.functions[1].blocks.len());
                interface::check_loops(pair.functions, &blocks, &mut both.renaming)?;
                return Ok(Outcome::Proved);
            }
            Outcome::Proved => {
                doubt = unproved(&format!(
                    "no run differs that goes round its loops at most {rounds} times, but nothing shows that of every run"
                ))
            }
            refuted => return Ok(refuted),
        }
    }
    Err(doubt)
}

impl<'a> Both<'a> {
    /// None, if that is too large.
    fn new(pair: &'a Pair<'a>, vscale: u32, rounds: usize) -> Result<Option<Both<'a>>> {
        let mut graph = pair.graph(vscale);
        let arguments = pair.arguments(&mut graph);
        let mut both = Both {
            pair,
            graph,
            arguments,
            runs: Default::default(),
            claims: vec![],
            renaming: Renaming::default(),
        };
        if !(both.unroll(Side::Source, rounds)? && both.unroll(Side::Target, rounds)?) {
            return Ok(None);
        }
        both.compare_ends();
        Ok(Some(both))
    }

    fn claim(&mut self, goal: Goal, about: About, weight: Weight, (side, span): (Side, &Span)) {
        if goal.old != goal.new && goal.guard != FALSE {
            self.claims.push(Claim { goal, about, weight, side, span: span.clone() });
        }
    }

    fn ask(
        &self,
        facts: &[Id],
        goals: &[Goal],
        wild: &[Id],
        shown: Option<&[(Id, Side)]>,
    ) -> Finding {
        let view = View { graph: &self.graph, open: None, sure: &FxHashSet::default(), wild };
        Query { view, facts, goals, limits: self.pair.limits, shown }.decide(self.pair.engines)
    }

    fn is_cut(&mut self) -> Id {
        self.graph.or(self.runs[0].is_cut, self.runs[1].is_cut)
    }

    /// Whether no run goes on past the unrolling, whatever the source chooses.
    fn is_exhaustive(&mut self) -> bool {
        self.graph.own.clear();
        let goal = Goal { guard: self.is_cut(), old: TRUE, new: FALSE };
        goal.guard == FALSE
            || matches!(self.ask(&self.runs[0].facts, &[goal], &[], None), Finding::Holds)
    }

    /// Whether the proof may rest on a choice that an event has shown, and that is made so as to have
    /// undefined behaviour afterwards. What the event does depends on the choice, and not the reverse.
    fn needs_foresight(&mut self) -> bool {
        let Run { facts, shown, .. } = &self.runs[0];
        let is_fair = |&(at, &fact): &(usize, &Id)| {
            let is_unseen = |choice| shown.get(choice).is_none_or(|&before| at < before);
            shown.is_empty() || self.graph.choices_under([fact]).iter().all(is_unseen)
        };
        let mut fair = Vec::from_iter(facts.iter().enumerate().filter(is_fair).map(|it| *it.1));
        fair.len() < facts.len() && {
            let (is_cut, goals) =
                (self.is_cut(), Vec::from_iter(self.claims.iter().map(|it| it.goal)));
            fair.push(self.graph.not(is_cut));
            !matches!(self.ask(&fair, &goals, &[], None), Finding::Holds)
        }
    }

    fn decide(&mut self) -> Result<Outcome> {
        let (mut facts, shown) = (self.runs[0].facts.clone(), self.shown());
        let is_cut = self.is_cut();
        facts.push(self.graph.not(is_cut));
        let goals: Vec<_> = self.claims.iter().map(|it| it.goal).collect();
        let name = &self.pair.functions[1].name;
        let unproved =
            |title: &str| Obstacle::new(Cause::Unproved, name.clone(), title).on(Side::Target);
        let mut case = match self.ask(&facts, &goals, &[], Some(&shown)) {
            Finding::Holds => return Ok(Outcome::Proved),
            Finding::Fails(Some(case)) => case,
            Finding::TooLarge => return Err(unproved(reasons::LARGE)),
            _ => {
                return Err(unproved(if self.pair.limits.is_late() {
                    reasons::LATE
                } else {
                    reasons::STALLED
                }));
            }
        };
        let mut claim = self.claims[case.goal].clone();
        let (premises, mut obstacle) = (self.premises(), self.unproved(&claim, &case));
        let real: Vec<_> =
            self.claims.iter().filter(|it| it.weight == Weight::Real).cloned().collect();
        let goals: Vec<_> = real.iter().map(|it| it.goal).collect();
        if !premises.is_empty() || claim.weight != Weight::Real {
            // That case may rest on memory that could not be, or on a call that is better known.
            facts.extend(premises);
            let Finding::Fails(Some(found)) = self.ask(&facts, &goals, &[], Some(&shown)) else {
                return Err(obstacle);
            };
            (claim, case) = (real[found.goal].clone(), found);
        }
        if !case.sets.is_empty() && case.doubt.is_none() {
            // Tools disagree on whether a value can be undef in part, so only a whole one counts against it.
            let tries = case.sets.chunks(1).filter(|_| case.sets.len() > 1).chain([&case.sets[..]]);
            let whole =
                tries.filter_map(|wild| match self.ask(&facts, &goals, wild, Some(&shown)) {
                    Finding::Fails(Some(found)) if found.sets.is_empty() => Some(found),
                    _ => None,
                });
            let Some(found) = { whole }.next() else {
                return Err(self.partly_undefined(&claim, &case));
            };
            (claim, case) = (real[found.goal].clone(), found);
        }
        match case.doubt.clone().or(self.pair.leeway.clone()) {
            Some(doubt) => {
                obstacle.title = format!("a difference was found that may not be real: {doubt}");
                Err(obstacle)
            }
            None => Ok(Outcome::Refuted(self.refutation(&claim, &case))),
        }
    }

    /// What makes a case one that can really happen.
    fn premises(&mut self) -> Vec<Id> {
        let mut premises = [self.memory_premises(), self.entry_premises()].concat();
        for (reach, _) in self.runs.iter().flat_map(|it| &it.vague) {
            premises.push(self.graph.not(*reach));
        }
        for Claim { goal, .. } in self.claims.iter().filter(|it| it.weight == Weight::Premise) {
            let same = self.graph.test(Shape::Same, &[goal.old, goal.new]);
            premises.push(self.graph.implies(goal.guard, same));
        }
        premises.retain(|&it| it != TRUE);
        premises
    }
}
