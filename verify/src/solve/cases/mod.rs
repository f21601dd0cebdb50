//! How `--z3-only` decides a query: Z3 tries it, and where it stalls, each of some cases in turn.

mod split;
#[cfg(test)]
mod tests;
mod tries;

use std::ops::RangeBounds;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::{Answer, Credits, search, with_units, z3};
use crate::term::Term;
use split::Split;
use tries::{Shape, Stage, TOGETHER, TRIES, Try, WHOLE};

/// The units of Z3's `rlimit` after which a query is given up.
const BUDGET: u64 = 70_000_000;
/// What a call of Z3 costs beyond what it counts, in those units.
const OVERHEAD: u64 = 12_000;
/// Once the cases of a split have cost so many, a long try at the whole may be the cheaper way.
const DEAR: u64 = 8_000_000;
/// Once so many like cases have had to be split, the rest are split at once.
const GLANCES: usize = 4;

/// What has been learnt from the earlier cases at one place in the tree of splits.
#[derive(Clone, Copy, Default)]
struct Lesson {
    /// The try that settled the last.
    favourite: Option<usize>,
    /// How many had to be split into like cases.
    stalls: usize,
    /// Whether those could not be settled together.
    goes_apart: bool,
}

/// The way to a case. Like cases have the same place.
#[derive(Clone, Default)]
struct Path<'t> {
    splits: Vec<Split<'t>>,
    place: Vec<usize>,
}

impl<'t> Path<'t> {
    fn then(&self, split: Split<'t>, step: usize) -> Path<'t> {
        let splits = [&self.splits[..], &[split]].concat();
        Path { splits, place: [&self.place[..], &[step]].concat() }
    }
}

fn or_else(answer: Answer, next: impl FnOnce() -> Answer) -> Answer {
    if matches!(answer, Answer::Unknown) { next() } else { answer }
}

/// Decides the queries of one rule.
#[derive(Default)]
pub struct Cases {
    deadline: Option<Instant>,
    lessons: FxHashMap<(Vec<usize>, Shape), Lesson>,
    /// On the present query.
    spent: u64,
    credits: Credits,
}

impl Cases {
    pub fn until(deadline: Option<Instant>) -> Cases {
        Cases { deadline, ..Cases::default() }
    }

    /// The answer, and the engines that gave it.
    pub fn decide(&mut self, query: Term<'_>) -> (Answer, Credits) {
        self.begin(query, |this| this.solve(query, &Path::default(), Some(query)))
    }

    /// The same, with only short tries and no split.
    pub fn decide_briefly(&mut self, query: Term<'_>) -> (Answer, Credits) {
        self.begin(query, |this| this.tries(query, &[], Stage::Short..=Stage::Short))
    }

    /// Z3 glances at the query before any of its variables is replaced.
    fn begin(
        &mut self,
        query: Term<'_>,
        go_on: impl FnOnce(&mut Cases) -> Answer,
    ) -> (Answer, Credits) {
        (self.spent, self.credits) = (0, Credits::empty());
        // Real roundings are dear for Z3 to find a model of, and a model proves nothing.
        if Shape::of(query) == Shape::FLOATS
            && let Some(model) = search::sample(query, 2000)
        {
            return (Answer::Sat(model), Credits::SAMPLING);
        }
        let answer = or_else(self.tries(query, &[], ..=Stage::Glance), || go_on(self));
        (answer, self.credits)
    }

    /// Tries a case, and splits it if Z3 stalls. Z3 has already glanced at `seen` in vain.
    fn solve<'t>(&mut self, case: Term<'t>, path: &Path<'t>, seen: Option<Term<'t>>) -> Answer {
        let mut is_asked = false;
        let answer = with_units(case, |case| {
            is_asked = true;
            let first = if seen == Some(case) { Stage::Short } else { Stage::Glance };
            let Some(split) = Split::find(case, &path.splits) else {
                return self.tries(case, &path.place, first..);
            };
            // What has been in vain for the cases like this one is left out.
            let last = match (split, self.lesson(case, &path.place).stalls) {
                (_, GLANCES..) => None,
                (_, 1..) | (Split::Power(_), _) => Some(Stage::Glance),
                (Split::Condition(_) | Split::Clause(_), _) => Some(Stage::Short),
                (Split::Amount(_) | Split::Picker(_), _) => Some(Stage::Long),
            };
            let answer =
                last.map_or(Answer::Unknown, |it| self.tries(case, &path.place, first..=it));
            if self.is_over() { answer } else { or_else(answer, || self.split(case, split, path)) }
        });
        if !is_asked {
            self.credits |= Credits::SIMPLIFIER;
        }
        answer
    }

    /// It stops at the first case that has a model or is not settled.
    fn split<'t>(&mut self, query: Term<'t>, split: Split<'t>, path: &Path<'t>) -> Answer {
        let mut cases = split.cases(query);
        if !split.has_like_cases() {
            let cases = cases.into_iter().enumerate();
            let mut answers =
                cases.map(|(step, case)| self.solve(case, &path.then(split, step), None));
            return answers.find(|it| !matches!(it, Answer::Unsat)).unwrap_or(Answer::Unsat);
        }
        self.lesson(query, &path.place).stalls += 1;
        let others = cases.pop().expect("the last case is that of all other values");
        let is_outermost = !path.splits.iter().any(|it| it.has_like_cases());
        let mut may_turn_back = is_outermost && WHOLE.suits.contains(Shape::of(query));
        match self.together(query, &cases, &path.place) {
            Answer::Unsat => cases.clear(),
            Answer::Unknown => {}
            model => return model,
        }
        let (start, paths) = (self.spent, [0, 1].map(|step| path.then(split, step)));
        for (case, next) in cases.into_iter().map(|it| (it, &paths[0])).chain([(others, &paths[1])])
        {
            if self.spent - start > DEAR
                && std::mem::take(&mut may_turn_back)
                && let Some(answer @ (Answer::Sat(_) | Answer::Unsat)) = self.ask(query, WHOLE, 98)
            {
                return answer;
            }
            match self.solve(case, next, None) {
                Answer::Unsat => {}
                // A product with an unknown can be easier than one with a number.
                Answer::Unknown if is_outermost => {
                    return self.tries(query, &path.place, Stage::Last..);
                }
                answer => return answer,
            }
        }
        Answer::Unsat
    }

    /// One try at all of these cases of a query, unless that has failed at its place before.
    fn together<'t>(&mut self, query: Term<'t>, cases: &[Term<'t>], place: &[usize]) -> Answer {
        if self.lesson(query, place).goes_apart {
            return Answer::Unknown;
        }
        let Some(any) = cases.iter().copied().reduce(|a, b| a | b) else { return Answer::Unsat };
        if !TOGETHER.suits.contains(Shape::of(any)) {
            return Answer::Unknown;
        }
        let answer = self.ask(any, TOGETHER, 99).unwrap_or(Answer::Unknown);
        self.lesson(query, place).goes_apart = matches!(answer, Answer::Unknown);
        answer
    }

    /// Makes the tries of these stages that suit a case, until one settles it.
    fn tries(
        &mut self,
        case: Term<'_>,
        place: &[usize],
        stages: impl RangeBounds<Stage>,
    ) -> Answer {
        let (shape, favourite) = (Shape::of(case), self.lesson(case, place).favourite);
        let suits = |it: &(usize, Try)| it.1.suits.contains(shape) && stages.contains(&it.1.stage);
        let mut order: Vec<_> = TRIES.into_iter().enumerate().filter(suits).collect();
        order.sort_by_key(|it| Some(it.0) != favourite);
        let mut too_weak = Vec::new();
        for (index, attempt) in order {
            if too_weak.contains(&attempt.recipe.engine) {
                continue;
            }
            match self.ask(case, attempt, index as u32) {
                None => too_weak.push(attempt.recipe.engine),
                Some(Answer::Unknown) => {}
                Some(answer) => {
                    self.lesson(case, place).favourite = Some(index);
                    return answer;
                }
            }
        }
        Answer::Unknown
    }

    /// Z3's answer, unless that is a model of a weaker formula and not of the case.
    fn ask(&mut self, case: Term<'_>, attempt: Try, seed: u32) -> Option<Answer> {
        if self.is_over() {
            return Some(Answer::Unknown);
        }
        let (answer, spent) =
            z3::follow(attempt.recipe, case, &[], attempt.effort, seed, self.deadline);
        self.spent += spent + OVERHEAD;
        match answer {
            Answer::Sat(model) if !model.holds(case) => return None,
            Answer::Unknown => {}
            _ => self.credits |= attempt.recipe.engine.credits(),
        }
        Some(answer)
    }

    fn is_over(&self) -> bool {
        self.spent > BUDGET || self.deadline.is_some_and(|it| Instant::now() >= it)
    }

    fn lesson(&mut self, case: Term<'_>, place: &[usize]) -> &mut Lesson {
        self.lessons.entry((place.to_vec(), Shape::of(case))).or_default()
    }
}
