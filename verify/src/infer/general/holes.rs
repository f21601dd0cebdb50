//! Expressions for the constants of the target and of the facts.
//!
//! Each must give the fold's own constant. Of those that do, the best make the rule right for the
//! most other constants.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::run::Runner;
use super::template::Template;
use crate::infer::conditions::{Example, Formula, Label, equal_to};
use crate::infer::fold::Id;
use crate::infer::judge::Judge;

/// How many expressions are tried for one constant, and how many combinations to start with.
const MAX_WAYS: usize = 2_000;
const MAX_STARTS: usize = 200;
/// The inputs on which one guess is run for one example.
const EFFORT: usize = 128;

/// For each hole, a place among its ways.
type Guess = Vec<usize>;

/// The template with its holes filled: the best way, and then a plainer one if that is nearly as good.
pub fn fill<'a>(
    template: &Template<'a>,
    (examples, probes): (&[Example], &[Example]),
    runner: &mut Runner<'a>,
    judge: &Judge<'_>,
) -> Vec<Template<'a>> {
    let (holes, leaves) = (template.holes(), template.leaves());
    let ways_of = |&id: &Id| {
        let mut ways = equal_to(probes[0][id], (&leaves, id), probes, true);
        ways.truncate(MAX_WAYS);
        // A constant that the source has too is far more often that one than something long, or
        // than a function of it that happens to leave it as it is.
        if let Some((same, _)) = ways.iter().find(|it| matches!(it.0, Formula::Leaf(_))).cloned() {
            for (formula, cost) in &mut ways {
                let reads_another =
                    formula.any(&|it| matches!(it, Formula::Leaf(_)) && *it != same);
                *cost *= if *cost > if reads_another { 7 } else { 3 } { 5 } else { 1 };
            }
        }
        // What did for a less general template is a likely start.
        let last = template.spelling[id].as_ref();
        let place = ways.iter().position(|it| Some(&it.0) == last).unwrap_or(0);
        (ways, place)
    };
    let (ways, last): (Vec<_>, Guess) = holes.iter().map(ways_of).unzip();
    let mut race = Race {
        holes: &holes,
        ways: &ways,
        examples: examples.to_vec(),
        runner,
        worth: FxHashMap::default(),
        pace: vec![0.0; examples.len()],
        leaders: Vec::new(),
    };
    race.enter(last);
    for start in cheapest(&ways).into_iter().take_while(|_| !judge.is_late()) {
        race.enter(start);
    }
    for _ in 0..holes.len().min(2) {
        for (hole, ways) in ways.iter().enumerate().take_while(|_| !judge.is_late()) {
            let Some((best, _)) = race.leaders.last().cloned() else { return Vec::new() };
            for way in 0..ways.len() {
                race.enter([&best[..hole], &[way], &best[hole + 1..]].concat());
            }
        }
    }
    let Some((best, score)) = race.leaders.last().cloned() else { return Vec::new() };
    let plainer =
        race.leaders.iter().find(|it| it.1 > score / 2.0 && race.cost(&it.0) < race.cost(&best));
    let filled = |guess: &Guess| {
        let mut template = template.clone();
        for ((&id, ways), &way) in holes.iter().zip(&ways).zip(guess) {
            template.spelling[id] = Some(ways[way].0.clone());
        }
        template
    };
    [&best].into_iter().chain(plainer.map(|it| &it.0)).map(filled).collect()
}

fn cheapest(ways: &[Vec<(Formula, u32)>]) -> Vec<Guess> {
    let mut all = vec![(0, vec![])];
    for ways in ways {
        let longer = all.iter().flat_map(|(cost, guess): &(u32, Guess)| {
            let some = ways.iter().enumerate().take(MAX_STARTS);
            some.map(move |(way, it)| (cost + it.1, [&guess[..], &[way]].concat()))
        });
        all = longer.collect();
        all.sort_by_key(|it| it.0);
        all.truncate(MAX_STARTS);
    }
    all.into_iter().map(|it| it.1).collect()
}

/// Guesses go through the examples in turn, and drop out once they are well behind the best.
struct Race<'r, 'a> {
    holes: &'r [Id],
    ways: &'r [Vec<(Formula, u32)>],
    examples: Vec<Example>,
    runner: &'r mut Runner<'a>,
    /// By example, and a hash of the holes' values there.
    worth: FxHashMap<(usize, u64), f32>,
    /// What the best guess had scored after each example.
    pace: Vec<f32>,
    /// Each guess that has been the best, with its score.
    leaders: Vec<(Guess, f32)>,
}

impl Race<'_, '_> {
    fn cost(&self, guess: &Guess) -> u32 {
        self.ways.iter().zip(guess).map(|(ways, &way)| ways[way].1).sum()
    }

    /// Nothing where it is wrong, and the more where its facts ask less.
    fn worth(&mut self, guess: &Guess, at: usize) -> Option<f32> {
        let (example, mut hash) = (&mut self.examples[at], 0);
        for ((&id, ways), &way) in self.holes.iter().zip(self.ways).zip(guess) {
            example[id] = ways[way].0.eval(example, example[id].ty())?;
            hash = FxBuildHasher.hash_one((hash, example[id].bits()));
        }
        let run = || match self.runner.label(example, EFFORT) {
            (Label::Right, share) => share.sqrt(),
            _ => 0.0,
        };
        Some(*self.worth.entry((at, hash)).or_insert_with(run))
    }

    fn enter(&mut self, guess: Guess) {
        let (mut sum, mut pace) = (0.0, Vec::new());
        for at in 0..self.examples.len() {
            sum += self.worth(&guess, at).unwrap_or(0.0);
            if sum + 4.0 < 0.85 * self.pace[at] {
                return;
            }
            pace.push(sum);
        }
        // A longer expression must do more to be worth it.
        let score = sum / (2.0 + self.cost(&guess) as f32).sqrt();
        if score > self.leaders.last().map_or(0.0, |it| it.1) {
            self.pace = pace;
            self.leaders.push((guess, score));
        }
    }
}
