//! Makes a fold's constants symbolic, by evaluation alone.
//!
//! It starts with a symbol for each number that is not special, as 0, -1 or the width are. It then
//! frees the others, and parts those that are equal, wherever that gives a broader rule.

use ops::{Const, Op};
use rustc_hash::FxHashSet;

use super::candidate::{Candidate, LONG, SHORT};
use super::classes::{Freedom, Openness};
use super::holes;
use super::run::Runner;
use super::sample::Sampler;
use super::template::Template;
use crate::infer::conditions::{Example, Formula, Label, Role, equal_to};
use crate::infer::fold::{Fold, Id};
use crate::infer::judge::Judge;

/// How many examples the holes are filled by, and how many are drawn at most to get them.
const EXAMPLES: usize = 320;
const DRAWS: usize = 3_000;
/// The inputs on which an example is labelled.
const EFFORT: usize = 512;
/// How often a precondition is corrected.
const ROUNDS: usize = 8;
/// Past so many symbols, few examples are right and the conditions are too many to list.
const MAX_SYMBOLS: usize = 6;

pub struct Search<'a> {
    fold: &'a Fold,
    runner: Runner<'a>,
    judge: Judge<'a>,
}

impl<'a> Search<'a> {
    /// `None` if the fold cannot be run.
    pub fn new(fold: &'a Fold, judge: Judge<'a>) -> Option<Search<'a>> {
        let runner = Runner::new(fold, &Template::new(fold, Openness::Closed).instance())?;
        Some(Search { fold, runner, judge })
    }

    /// Rules that seem right, each more general than the last.
    pub fn ladder(&mut self, opens_types: bool) -> Vec<Candidate<'a>> {
        let first = match opens_types {
            true => self.start_open(),
            false => Some(Candidate::new(Template::new(self.fold, Openness::Closed))),
        };
        let mut ladder = Vec::from_iter(first);
        let Some(template) = ladder.first().map(|it| it.template.clone()) else { return ladder };
        let pinned = groups(&template, |id| {
            template.spelling[id].as_ref().is_some_and(|it| !it.has_constant())
        });
        let mut together = pinned.clone();
        together.retain(|group| self.fold.constant(group[0]).is_some_and(Const::is_true));
        let alone = groups(&template, |_| true).into_iter().filter(|it| it.len() > 1).flatten();
        let moves = (together.len() > 1).then_some(together).into_iter();
        let moves =
            moves.chain(pinned.into_iter().chain(alone.map(|id| vec![id])).map(|it| vec![it]));
        for groups in moves {
            let freer = ladder.last().and_then(|last| self.free(last, &groups));
            ladder.extend(freer);
        }
        if let Some(last) =
            ladder.last().filter(|it| it.coverage() < 0.85 && !it.labelled.is_empty())
        {
            let mut longer = last.clone();
            let is_learnt =
                self.learn(&mut longer, &mut Sampler::new(&last.template), (LONG, false)).is_some();
            let old = Candidate { template: last.template.clone(), ..longer.clone() }.coverage();
            ladder.extend((is_learnt && longer.coverage() > old + 0.1).then_some(longer));
        }
        ladder.retain(|it| !it.labelled.is_empty());
        ladder
    }

    fn start_open(&mut self) -> Option<Candidate<'a>> {
        let [tied, apart] =
            [Openness::Tied, Openness::Apart].map(|it| Template::new(self.fold, it));
        let counts = [&tied, &apart].map(|it| it.classes.free().count());
        let tied = self.start(&tied);
        let apart = (counts[0] < counts[1] && counts[1] <= 3).then(|| self.start(&apart)).flatten();
        let is_as_plain = |apart: &Candidate<'_>, tied: &Candidate<'_>| {
            let casts = |it: &Candidate<'_>| {
                let formulas = it
                    .template
                    .spelling
                    .iter()
                    .flatten()
                    .chain(it.template.pre.iter().flat_map(|it| &it.args));
                formulas.filter(|it| it.any(&|it| matches!(it, Formula::Cast(..)))).count()
            };
            apart.template.pre.len() <= tied.template.pre.len() && casts(apart) <= casts(tied)
        };
        apart.filter(|apart| tied.as_ref().is_none_or(|tied| is_as_plain(apart, tied))).or(tied)
    }

    /// The first rule: with special numbers as they are, or if that comes to little, with only 0 so.
    fn start(&mut self, literal: &Template<'a>) -> Option<Candidate<'a>> {
        let (mut best, mut last): (Option<Candidate<'a>>, _) = (None, None);
        for pins_all in [true, false] {
            let mut template = literal.clone();
            for group in groups(literal, |_| true) {
                let special = special(literal, group[0])
                    .filter(|it| pins_all || matches!(it, Formula::Int(0) | Formula::Float(_)));
                let formula = special.unwrap_or(Formula::Leaf(group[0]));
                group.iter().for_each(|&id| template.spelling[id] = Some(formula.clone()));
            }
            if last.replace(template.symbols()) == Some(template.symbols()) {
                break;
            }
            let found = self.settle_and_pin(template);
            best =
                best.into_iter().chain(found).max_by(|a, b| a.coverage().total_cmp(&b.coverage()));
            if best.as_ref().is_some_and(|it| it.coverage() > 0.4) {
                break;
            }
        }
        best
    }

    /// The best rule with these symbols, but for any that turns out to follow from the others and the widths.
    fn settle_and_pin(&mut self, mut template: Template<'a>) -> Option<Candidate<'a>> {
        loop {
            let (mut sampler, guesses) = self.guesses(&template, &[], &[])?;
            let Some((id, formula)) = rigid(&guesses[0], &sampler.probes) else {
                return self.best_of(guesses, &mut sampler, true);
            };
            let uses = template.spelling[..self.fold.root].iter_mut();
            uses.filter(|it| **it == Some(Formula::Leaf(id)))
                .for_each(|it| *it = Some(formula.clone()));
        }
    }

    /// A rule in which each group is a symbol of its own, if that covers all that `old` does and much more.
    fn free(&mut self, old: &Candidate<'a>, groups: &[Vec<Id>]) -> Option<Candidate<'a>> {
        let (mut template, freed) =
            (old.template.clone(), Vec::from_iter(groups.iter().map(|it| it[0])));
        let is_pinned =
            |id: Id| !old.template.spelling[id].as_ref().is_some_and(Formula::has_constant);
        if freed.iter().any(|id| template.symbols().contains(id))
            || groups.iter().any(|it| it.len() > 1 && !is_pinned(it[0]))
        {
            return None;
        }
        for group in groups {
            group.iter().for_each(|&id| template.spelling[id] = Some(Formula::Leaf(group[0])));
        }
        let known = match old.labelled.is_empty() {
            true => vec![template.instance()],
            false => old.admitted(Label::Right),
        };
        let gains =
            |examples: &[Example]| freed.iter().all(|&id| departs(&old.template, id, examples));
        let (mut sampler, mut guesses) = self.guesses(&template, &known, &freed)?;
        guesses.retain(|it| gains(&Vec::from_iter(it.with_label(Label::Right).cloned())));
        let new = self.best_of(guesses, &mut sampler, false)?;
        let completed = known.iter().filter_map(|it| new.template.completed(it.clone()));
        let kept = completed.filter(|it| new.template.admits(it)).count();
        let is_short = new.template.pre.len() <= (old.template.pre.len() + 2).min(4);
        (is_short && kept * 10 >= known.len() * 9 && gains(&new.admitted(Label::Right)))
            .then_some(new)
    }

    /// The template with its holes filled in one or two ways, each with labelled examples. Many are
    /// like those `known` to be right, but for a symbol that has been `freed`.
    fn guesses(
        &mut self,
        template: &Template<'a>,
        known: &[Example],
        freed: &[Id],
    ) -> Option<(Sampler, Vec<Candidate<'a>>)> {
        if self.judge.is_late() || template.symbols().len() > MAX_SYMBOLS {
            return None;
        }
        let (mut sampler, mut seen, mut examples) =
            (Sampler::new(template), FxHashSet::default(), vec![]);
        for at in 0..DRAWS {
            let near = (at % 2 == 0).then(|| sampler.near(known, freed)).flatten();
            let mut example = near.unwrap_or_else(|| sampler.draw(false));
            let is_new = template.compute(&mut example, 0..self.fold.root).is_some()
                && seen.insert(example[..=self.fold.root].to_vec());
            if is_new && self.runner.is_lively(&example) {
                examples.push(example);
            }
            if examples.len() == EXAMPLES {
                break;
            }
        }
        let filled =
            holes::fill(template, (&examples, &sampler.probes), &mut self.runner, &self.judge);
        let mut candidates: Vec<_> = filled.into_iter().map(Candidate::new).collect();
        for candidate in &mut candidates {
            candidate.template.pre.clear();
            for example in examples.iter().chain(known.iter().take(64)) {
                self.try_on(candidate, example.clone(), &sampler);
            }
            self.explore(candidate, &mut sampler, 500);
        }
        candidates.retain(|it| it.with_label(Label::Right).next().is_some());
        (!candidates.is_empty()).then_some((sampler, candidates))
    }

    /// The guess whose precondition admits most. If it `insists`, long conditions and limits on widths are tried too.
    fn best_of(
        &mut self,
        guesses: Vec<Candidate<'a>>,
        sampler: &mut Sampler,
        insists: bool,
    ) -> Option<Candidate<'a>> {
        let mut best: Option<(usize, Candidate<'a>)> = None;
        let ways = [(SHORT, false), (LONG, false), (SHORT, true)];
        for way in ways.into_iter().take(if insists { ways.len() } else { 1 }) {
            for mut candidate in guesses.iter().cloned() {
                let count = candidate.with_label(Label::Right).count();
                if self.learn(&mut candidate, sampler, way).is_some() {
                    let (coverage, worth) =
                        (candidate.coverage(), |share: f32| (count as f32 * share) as usize);
                    best = best
                        .filter(|it| it.0 >= worth(coverage))
                        .or(Some((worth(coverage), candidate)));
                    if coverage > 0.85 {
                        break;
                    }
                }
            }
            if best.is_some() {
                break;
            }
        }
        best.map(|it| it.1)
    }

    /// Labels an example, unless it has been tried or the rule does not apply to it.
    fn try_on(
        &mut self,
        candidate: &mut Candidate<'a>,
        example: Example,
        sampler: &Sampler,
    ) -> bool {
        let template = &candidate.template;
        let example = template.completed(example).filter(|it| template.admits(it));
        let Some(example) = example.filter(|it| candidate.tried.insert(it.clone())) else {
            return false;
        };
        let label = match self.runner.label(&example, EFFORT).0 {
            Label::Right if !sampler.is_narrow(&example) => Label::Idle,
            label => label,
        };
        candidate.labelled.push((example, label));
        true
    }

    /// Labels about `count` more examples that the precondition admits: fresh ones, and neighbours of right ones.
    fn explore(&mut self, candidate: &mut Candidate<'a>, sampler: &mut Sampler, count: usize) {
        let (symbols, mut near) = (candidate.template.symbols(), candidate.admitted(Label::Right));
        let mut left = count;
        for at in 0..count * 10 {
            let example = match at % 5 {
                0 | 1 => sampler.near(&near, &symbols),
                2 => Some(sampler.draw(false)),
                3 => Some(sampler.draw(true)),
                _ => {
                    sampler.near(&[candidate.template.instance()], &symbols).filter(|_| at % 4 == 0)
                }
            };
            if example.is_some_and(|it| self.try_on(candidate, it, sampler)) {
                near.extend(
                    candidate
                        .labelled
                        .last()
                        .filter(|it| it.1 != Label::Wrong && at % 5 == 3)
                        .map(|it| it.0.clone()),
                );
                left -= 1;
            }
            if left == 0 || at % 64 == 0 && self.judge.is_late() {
                break;
            }
        }
    }

    /// Learns a precondition, and corrects it until no example is found that it should not admit.
    fn learn(
        &mut self,
        candidate: &mut Candidate<'a>,
        sampler: &mut Sampler,
        (most, limits_widths): (u32, bool),
    ) -> Option<()> {
        for _ in 0..ROUNDS {
            (!self.judge.is_late()).then_some(())?;
            candidate.learn(most, limits_widths).filter(|()| !candidate.is_contrived())?;
            if candidate.admitted(Label::Wrong).is_empty() {
                self.explore(candidate, sampler, 300);
            }
            let missed = candidate.admitted(Label::Wrong);
            if missed.is_empty() {
                return Some(());
            }
            candidate.lessons.extend(missed.into_iter().take(48));
        }
        None
    }
}

/// The source's constants that pass a test, with equal ones together.
fn groups(template: &Template<'_>, test: impl Fn(Id) -> bool) -> Vec<Vec<Id>> {
    let key = |id: Id| (template.fold.constant(id), template.classes.of[id]);
    let mut groups: Vec<Vec<Id>> = Vec::new();
    for id in template.constants().filter(|&id| test(id)) {
        match groups.iter_mut().find(|group| key(group[0]) == key(id)) {
            Some(group) => group.push(id),
            None => groups.push(vec![id]),
        }
    }
    groups
}

/// What a constant of the source stands for, if it is likely to be there for what it is.
fn special(template: &Template<'_>, id: Id) -> Option<Formula> {
    let (instance, class) = (template.instance(), &template.classes.all[template.classes.of[id]]);
    let value = instance[id];
    if !value.ty().is_int() {
        let is_everywhere = Const::from_double(ops::Type::float(16), value.to_double()).is_some();
        return is_everywhere.then(|| Formula::literal(value));
    }
    let mut all =
        vec![Formula::Int(0), Formula::Int(1), Formula::Int(-1), Formula::IntMin, Formula::IntMax];
    if let Some(width) = class.value.filter(|_| class.freedom == Freedom::Free).map(Formula::Width)
    {
        all.extend([Formula::binary(Op::Sub, width.clone(), Formula::Int(1)), width]);
    }
    all.into_iter().find(|it| it.eval(&instance, value.ty()) == Some(value))
}

/// A symbol, and an expression of the others and of widths that it equals in nearly all right examples.
fn rigid(candidate: &Candidate<'_>, probes: &[Example]) -> Option<(Id, Formula)> {
    let (template, right) =
        (&candidate.template, Vec::from_iter(candidate.with_label(Label::Right)));
    let is_read = |id: Id| {
        let mut formulas = template.spelling[..template.fold.root].iter().flatten();
        formulas.any(|it| *it != Formula::Leaf(id) && it.any(&|part| *part == Formula::Leaf(id)))
    };
    let each = template.symbols().into_iter().filter(|&id| !is_read(id)).filter_map(|id| {
        let mut leaves = template.leaves();
        leaves[id].role = Role::Nothing;
        let fits = |formula: &Formula| {
            let alike = right.iter().filter(|it| formula.eval(it, it[id].ty()) == Some(it[id]));
            alike.count() * 100 >= right.len() * 90
        };
        let ways = equal_to(probes[0][id], (&leaves, id), probes, false);
        let (formula, cost) = ways.into_iter().find(|it| fits(&it.0))?;
        Some((cost, id, formula))
    });
    each.rev().min_by_key(|it| it.0).map(|(_, id, formula)| (id, formula))
}

/// Whether in many of the examples a constant is not what `old` would have it be, and is not just one other thing.
fn departs(old: &Template<'_>, id: Id, examples: &[Example]) -> bool {
    let usual = |example: &Example| old.spelling[id].as_ref()?.eval(example, example[id].ty());
    let others: Vec<_> = examples.iter().filter(|it| usual(it) != Some(it[id])).collect();
    let varies = |example: &&Example| {
        let alike = others.iter().filter(|it| it[id].ty() == example[id].ty());
        let values: FxHashSet<_> = alike.clone().map(|it| it[id]).collect();
        let offsets: FxHashSet<_> = alike.map(|it| usual(it).map(|usual| it[id] - usual)).collect();
        values.len() >= 3 && offsets.len() >= 3
    };
    others.len() * 4 >= examples.len() && others.iter().take(32).any(varies)
}
