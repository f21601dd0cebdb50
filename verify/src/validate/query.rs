//! Whether some nodes refine others, given what the source's checks say.

use std::ops::Range;

use ops::{Op, Operation};
use rustc_hash::FxHashSet;

use super::aim::aim;
use super::case::Case;
use super::formula::{Formula, Lanes, Reader, View};
use super::graph::{Id, Shape};
use crate::encode::OwnChoice;
use crate::meaning::Lane;
use crate::roles::Side;
use crate::solve::{self, Answer, Engines, Known, Limits, Solver};
use crate::term::{Term, Terms};

const SOURCE: Reader = Reader::By(Side::Source);
const TARGET: Reader = Reader::By(Side::Target);

/// Where a settled condition holds, `new` must refine `old`.
#[derive(Clone, Copy)]
pub struct Goal {
    pub guard: Id,
    pub old: Id,
    pub new: Id,
}

pub struct Query<'a> {
    pub view: View<'a>,
    /// The source's checks.
    pub facts: &'a [Id],
    pub goals: &'a [Goal],
    pub limits: Limits,
    /// If a counterexample is wanted, the nodes whose values it should have.
    pub shown: Option<&'a [(Id, Side)]>,
}

pub enum Finding {
    Holds,
    /// With a case, if one was wanted.
    Fails(Option<Box<Case>>),
    TooLarge,
    Stalled,
}

/// One goal, as it has been read.
pub struct Reading<'t> {
    pub goal: usize,
    pub old: Lanes<'t>,
    pub new: Lanes<'t>,
    pub faults: Vec<Term<'t>>,
}

impl Query<'_> {
    pub fn decide(&self, engines: &Engines) -> Finding {
        let (graph, all) = (self.view.graph, Vec::from_iter(0..self.goals.len()));
        let cone = |goals: &[Goal], facts: &[Id]| {
            let roots = goals.iter().flat_map(|it| [it.guard, it.old, it.new]);
            graph.below(roots.chain(facts.iter().copied()), |id| self.view.is_open(id))
        };
        let is_freeze = |&id: &Id| {
            self.view.is_open(id)
                && matches!(graph[id].shape, Shape::Op(Operation { op: Op::Freeze, .. }))
        };
        let nodes = cone(self.goals, self.facts);
        let has_freeze = nodes.iter().any(is_freeze);
        // What the source has chosen must serve for every read of the target, in every goal. Only a
        // choice that is made of undef is made anew.
        let is_own = |id: &&Id| graph.own.contains(id) && self.view.is_open(**id);
        let own: Vec<Id> = nodes.iter().filter(is_own).copied().collect();
        let is_joint = own.iter().any(|&id| !graph[id].varies);
        let mut runs = vec![(&all[..], false)];
        for goals in all.chunks(if is_joint { all.len().max(1) } else { 1 }) {
            let picked: Vec<_> = goals.iter().map(|&at| self.goals[at]).collect();
            // A check may tell of an input what does not hold of all that can be frozen from it.
            let read = cone(&picked, if has_freeze { self.facts } else { &[] });
            runs.extend(read.into_iter().any(|id| self.view.is_set(id)).then_some((goals, true)));
        }
        let mut doubt = None;
        for (goals, has_sets) in runs {
            for reads_anew in [false, true] {
                let terms = Terms::default();
                let mut formula = Formula::new(&terms, self.view, has_sets, reads_anew);
                let is_fixed = own.iter().any(|&id| !formula.varies(id));
                match self.run(&mut formula, goals, [has_sets && !has_freeze, is_fixed], engines) {
                    None => doubt = Some(Finding::TooLarge),
                    Some(Finding::Holds) => {}
                    Some(Finding::Stalled) => doubt = Some(Finding::Stalled),
                    Some(finding) => return finding,
                }
                if doubt.is_some() || !formula.has_repeats {
                    break;
                }
            }
            if doubt.is_some() {
                break;
            }
        }
        doubt.unwrap_or(Finding::Holds)
    }

    /// If it `may_skip`, the goals are known to hold where no input is undef.
    fn run<'t>(
        &self,
        formula: &mut Formula<'_, 't>,
        goals: &[usize],
        [may_skip, is_fixed]: [bool; 2],
        engines: &Engines,
    ) -> Option<Finding> {
        let (graph, terms, mut news) = (self.view.graph, formula.given.terms, Vec::new());
        for &at in goals {
            news.push((at, formula.read(self.goals[at].new, TARGET)?));
        }
        let first_late = terms.variable_count();
        for &at in goals {
            if is_fixed && formula.varies(self.goals[at].new) {
                news.push((at, formula.read(self.goals[at].new, TARGET)?));
            }
        }
        let late = first_late..terms.variable_count();
        if may_skip && !reads_twice(formula, &news) {
            return Some(Finding::Holds);
        }
        news.iter().for_each(|it| formula.choices.offer(it.1.iter().map(|lane| lane.bits)));
        if let [(at, new)] = &news[..] {
            formula.wish = Some((self.goals[*at].old, new.clone()));
        }
        let mut readings = Vec::new();
        for (goal, new) in news {
            let Goal { guard, old, .. } = self.goals[goal];
            let (guard, ty, old) = (
                formula.holds(guard, Reader::Settled)?,
                &graph[old].ty,
                formula.read(old, SOURCE)?,
            );
            let faults =
                formula.faults(ty, &old, &new)?.into_iter().map(|fault| guard & fault).collect();
            readings.push(Reading { goal, old, new, faults });
        }
        let runs = terms.all(
            self.facts
                .iter()
                .map(|&fact| formula.holds(fact, SOURCE))
                .collect::<Option<Vec<_>>>()?,
        );
        let mut own = [formula.choices.finish().0, formula.picks.clone()].concat();
        aim(
            &mut own,
            readings
                .iter()
                .flat_map(|it| it.old.iter().zip(&*it.new).map(|(old, new)| (old.bits, new.bits))),
        );
        // The checks hold whatever the source picks, so they hold if it always picks one element.
        let mut applies = formula.given;
        for element in 0..formula.picks.iter().map(|it| it.hints.len()).max().unwrap_or(0).min(4) {
            applies &= runs.replace(
                formula
                    .picks
                    .iter()
                    .map(|it| (it.var, it.var.like(element.min(it.hints.len() - 1) as u128))),
            );
        }
        let is_read_twice = readings.len() > goals.len();
        let blind = is_read_twice.then(|| blind_choices(formula, &own, &late));
        let mut finding = Finding::Holds;
        for fault in independent(readings.iter().flat_map(|it| it.faults.iter().copied()), &own) {
            if self.limits.is_late() {
                return Some(Finding::Stalled);
            }
            let wrong = runs & fault;
            let variables = wrong.variables();
            let own: Vec<_> =
                own.iter().filter(|it| variables.contains(&it.var)).cloned().collect();
            if let Some(Some(pairs)) = &blind {
                let is_free = |it: &&OwnChoice<'t>| pairs.iter().all(|pair| pair.0 != it.var);
                let free = own.iter().filter(is_free).map(|it| it.given(pairs.iter().copied()));
                let [applies, wrong] = [applies, wrong].map(|it| it.replace(pairs.iter().copied()));
                if let Answer::Unsat = self.solve(applies, wrong, &Vec::from_iter(free), engines) {
                    continue;
                }
            }
            match self.solve(applies, wrong, &own, engines) {
                Answer::Unsat if is_read_twice => finding = Finding::Stalled,
                Answer::Unsat => {}
                Answer::Unknown if self.shown.is_none() => return Some(Finding::Stalled),
                Answer::Unknown => finding = Finding::Stalled,
                Answer::Sat(model) => {
                    let case = self.shown.map(|shown| {
                        Case::new(formula, self, &readings, shown, (applies & wrong, &own), model)
                            .into()
                    });
                    return Some(Finding::Fails(case));
                }
            }
        }
        Some(finding)
    }

    fn solve<'t>(
        &self,
        applies: Term<'t>,
        wrong: Term<'t>,
        own: &[OwnChoice<'t>],
        engines: &Engines,
    ) -> Answer {
        let vars: Vec<_> = own.iter().map(|it| it.var).collect();
        let key = Term::fingerprint(&[&[applies, wrong], &vars[..]].concat());
        match engines.memo.lock().ok().and_then(|memo| memo.get(&key).copied()) {
            Some(Known::NoModel(credits)) => {
                engines.credit(credits);
                return Answer::Unsat;
            }
            Some(Known::HasModel) if self.shown.is_none() => {
                return Answer::Sat(Default::default());
            }
            Some(Known::Stalled(rungs)) if rungs >= self.limits.rungs => return Answer::Unknown,
            _ => {}
        }
        let apart = engines.apart();
        let answer =
            solve::counterexample(applies, wrong, own, &mut Solver::within(&apart, self.limits));
        let known = match answer {
            Answer::Unsat => {
                engines.credit(apart.provers());
                Known::NoModel(apart.provers())
            }
            Answer::Sat(_) => {
                engines.credit_refuter(apart.refuter());
                Known::HasModel
            }
            Answer::Unknown => Known::Stalled(self.limits.rungs),
        };
        if let Ok(mut memo) = engines.memo.lock()
            && (!matches!(known, Known::Stalled(_)) || !self.limits.is_late())
        {
            memo.insert(key, known);
        }
        answer
    }
}

/// Values for the choices that the source makes once, which owe nothing to the `late` variables of the
/// target's second read. That read then stands for every other. A source that could see both might
/// match any two reads, and yet not three.
fn blind_choices<'t>(
    formula: &Formula<'_, 't>,
    own: &[OwnChoice<'t>],
    late: &Range<usize>,
) -> Option<Vec<(Term<'t>, Term<'t>)>> {
    let is_late = |term: &Term<'t>| term.variable().is_some_and(|it| late.contains(&it));
    let is_blind = |hint: &Term<'t>| {
        hint.variables().iter().all(|var| !is_late(var) && own.iter().all(|it| it.var != *var))
    };
    let fixed: FxHashSet<_> = Term::all_parts(formula.fixed()).into_iter().collect();
    let pin = |it: &OwnChoice<'t>| {
        Some((it.var, std::iter::once(it.twin).chain(it.hints.iter().copied()).find(is_blind)?))
    };
    let pairs: Vec<_> =
        own.iter().filter(|it| fixed.contains(&it.var)).map(pin).collect::<Option<_>>()?;
    let pinned = Term::all_parts(formula.fixed().map(|it| it.replace(pairs.iter().copied())));
    (!pinned.iter().any(is_late)).then_some(pairs)
}

/// Whether the target's lanes depend on two reads of one lane of an input. If not, the source can
/// read what the target did throughout, and undef makes no difference.
fn reads_twice<'t>(formula: &Formula<'_, 't>, news: &[(usize, Lanes<'t>)]) -> bool {
    let lanes = news.iter().flat_map(|it| it.1.iter());
    let used: FxHashSet<_> =
        Term::all_parts(lanes.flat_map(|it| [it.bits, it.poison])).into_iter().collect();
    formula.elements.iter().any(|(&id, elements)| {
        let is_used = |term: Term<'t>| term.variables().iter().any(|var| used.contains(var));
        let is_read = |it: Lane<'t>| is_used(it.bits) || formula.is_joint(id) && is_used(it.poison);
        let count = |lanes: &[usize]| {
            elements.iter().filter(|it| lanes.iter().any(|&at| is_read(it[at]))).count()
        };
        formula.numbers(id).iter().any(|lanes| count(lanes) > 1)
    })
}

/// The faults, joined where they share a choice of the source. Each can then be ruled out alone.
fn independent<'t>(faults: impl Iterator<Item = Term<'t>>, own: &[OwnChoice<'t>]) -> Vec<Term<'t>> {
    let mut groups: Vec<(Term<'t>, Vec<Term<'t>>)> = Vec::new();
    for mut fault in faults.filter(|it| !it.is_false()) {
        let mut vars = if own.is_empty() { vec![] } else { fault.variables() };
        vars.retain(|var| own.iter().any(|it| it.var == *var));
        let touches =
            |group: &mut (Term<'t>, Vec<Term<'t>>)| group.1.iter().any(|it| vars.contains(it));
        for (other, more) in groups.extract_if(.., touches).collect::<Vec<_>>() {
            fault |= other;
            vars.extend(more);
        }
        groups.push((fault, vars));
    }
    groups.into_iter().map(|it| it.0).collect()
}
