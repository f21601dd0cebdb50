//! Merges the checks of many rules into one tree, by asking first what most of them ask.

use std::cmp::Reverse;
use std::collections::HashMap;

use ops::TypeSet;

use super::source::Check;
use super::{Answer, Block, Guard, Pattern, Question, Step};

/// The most answers that one question leads on by. It is asked again for any others.
const MAX_ARMS: usize = 48;

/// A pattern that has passed the checks above some point of the tree.
struct Thread<'a> {
    pattern: usize,
    checks: &'a [Check],
    /// By check: a number that equal questions share.
    numbers: Vec<usize>,
    done: Vec<bool>,
}

impl Thread<'_> {
    fn is_finished(&self) -> bool {
        self.checks.iter().zip(&self.done).all(|(check, done)| *done || check.implied)
    }

    /// The checks that can be made next.
    fn ready(&self) -> impl Iterator<Item = usize> {
        let is_ready = |&at: &usize| {
            !self.done[at] && self.checks[at].after.iter().all(|&earlier| self.done[earlier])
        };
        (0..self.checks.len()).filter(is_ready)
    }
}

/// The threads that are ready to ask one question.
struct Tally<'a> {
    question: &'a Question,
    number: usize,
    /// Each answer, and how many need it.
    answers: Vec<(Answer, usize)>,
    /// Whether it is more than implied for any.
    is_needed: bool,
    is_usual: bool,
    last_thread: usize,
}

pub(super) fn merge(patterns: &[Pattern]) -> Block {
    let mut numbers = HashMap::new();
    let threads = patterns.iter().enumerate().map(|(pattern, Pattern { checks, .. })| {
        let numbers = checks.iter().map(|check| {
            let next = numbers.len();
            *numbers.entry(&check.question).or_insert(next)
        });
        Thread { pattern, checks, numbers: numbers.collect(), done: vec![false; checks.len()] }
    });
    block(threads.collect())
}

fn block(mut threads: Vec<Thread>) -> Block {
    let finished = threads.extract_if(.., |thread| thread.is_finished());
    let mut steps: Vec<_> = finished.map(|it| (it.pattern, Step::Accept(it.pattern))).collect();
    while let Some(Tally { question, number, answers, .. }) = choose(&threads) {
        let mut arms: Vec<Vec<Thread>> = answers.iter().map(|_| Vec::new()).collect();
        for mut thread in std::mem::take(&mut threads) {
            let arm_of = |at: usize| {
                let is_wanted = |(answer, _): &(Answer, usize)| *answer == thread.checks[at].answer;
                Some((at, answers.iter().position(is_wanted)?))
            };
            let taken = thread.ready().filter(|&at| thread.numbers[at] == number).find_map(arm_of);
            match taken {
                Some((at, arm)) => {
                    thread.done[at] = true;
                    arms[arm].push(thread);
                }
                None => threads.push(thread),
            }
        }
        let answers = answers.iter().map(|&(answer, _)| answer);
        let earliest = arms.iter().flatten().map(|thread| thread.pattern).min().unwrap_or(0);
        let arms = answers.zip(arms.into_iter().map(block)).collect();
        steps.push((earliest, Step::Ask(question.clone(), arms)));
    }
    // A plan is made in vain if an earlier rule makes one after it, and a rule that is known to have
    // lost is not tried. Most that fire have a constant, and so no loop at the root.
    let loops_at_root = |step: &Step| matches!(step, Step::Ask(Question::Open(path, opening), _) if path.is_empty() && opening.loops());
    steps.sort_by_key(|(earliest, step)| (loops_at_root(step), *earliest));
    steps.into_iter().map(|(_, step)| step).collect()
}

/// The question to ask next, with answers that exclude each other.
fn choose<'a>(threads: &[Thread<'a>]) -> Option<Tally<'a>> {
    let mut tallies = tally(threads);
    let reads_on = tallies.iter().any(|tally| matches!(tally.question, Question::Op(_)));
    tallies.iter_mut().for_each(|tally| keep_disjoint(&mut tally.answers));
    tallies.into_iter().filter(|tally| tally.is_needed).max_by_key(|tally| {
        let count: usize = tally.answers.iter().map(|(_, count)| count).sum();
        let is_shared = count == threads.len() && count > 1;
        // What rules out little goes last, unless that would repeat it in every branch.
        let weight = match tally.question {
            Question::Guard(Guard::In(_, TypeSet::INT | TypeSet::FLOAT)) if is_shared => count,
            _ if tally.is_usual && (reads_on || !is_shared) => 0,
            _ => count,
        };
        (weight, count, tally.answers.len() == 1, Reverse((cost(tally.question), tally.number)))
    })
}

fn tally<'a>(threads: &[Thread<'a>]) -> Vec<Tally<'a>> {
    let mut tallies: Vec<Tally> = Vec::new();
    for (index, thread) in threads.iter().enumerate() {
        for at in thread.ready() {
            let (check, number) = (&thread.checks[at], thread.numbers[at]);
            let place = tallies.binary_search_by_key(&number, |tally| tally.number);
            let place = place.unwrap_or_else(|place| {
                let (question, answers, last_thread) = (&check.question, Vec::new(), usize::MAX);
                tallies.insert(
                    place,
                    Tally {
                        question,
                        number,
                        answers,
                        is_needed: false,
                        is_usual: true,
                        last_thread,
                    },
                );
                place
            });
            let tally = &mut tallies[place];
            tally.is_needed |= !check.implied;
            tally.is_usual &= check.is_usual;
            if std::mem::replace(&mut tally.last_thread, index) != index {
                match tally.answers.iter_mut().find(|(answer, _)| *answer == check.answer) {
                    Some((_, count)) => *count += 1,
                    None => tally.answers.push((check.answer, 1)),
                }
            }
        }
    }
    tallies
}

/// Sets of predicates may overlap. Those that more rules want stay.
fn keep_disjoint(answers: &mut Vec<(Answer, usize)>) {
    answers.sort_by_key(|&(_, count)| Reverse(count));
    let mut taken = 0;
    answers.retain(|(answer, _)| match answer {
        Answer::Preds(set) if taken & set.0 != 0 => false,
        Answer::Preds(set) => {
            taken |= set.0;
            true
        }
        _ => true,
    });
    answers.truncate(MAX_ARMS);
}

/// Among questions that as many rules ask, the cheap and the telling come first.
fn cost(question: &Question) -> u8 {
    match question {
        Question::Op(_) => 0,
        Question::Same(..) | Question::HasFlags(..) | Question::MayGain(_) => 1,
        Question::Pred(_) | Question::SamePred(..) | Question::IsVariable(_) => 2,
        Question::MayAnswer(..) => 2,
        Question::Int(_) | Question::AboveIntMin(_) => 3,
        Question::Open(_, opening) if !opening.loops() => 4,
        Question::Open(..) => 5,
        Question::Guard(Guard::Is(..)) => 6,
        Question::Guard(_) => 7,
        Question::IsSplat(_) | Question::IsDefined(_) => 8,
    }
}
