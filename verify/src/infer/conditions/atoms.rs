//! The short conditions over a rule's constants and widths, with the examples that each holds of.

use std::hash::BuildHasher;

use ops::{Fact, Op, Pred};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::formula::{Condition, Example, Formula, Leaf, Role, Test};
use super::grammar::{Expression, Grammar, measured};
use super::learn::{Atom, Set};

/// The most conditions to consider. The cheapest are made first.
const MAX_ATOMS: usize = 250_000;

/// The cost of a hint.
const HINT: u32 = 7;

/// What conditions may be made of.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    pub leaves: &'a [Leaf],
    /// Numbers to offer beside 0, 1 and -1.
    pub literals: &'a [i128],
    /// Conditions that are likely, however long they are.
    pub hints: &'a [Condition],
    /// The most that a condition on constants may cost. `C1 u< C2` costs 5, and `C1 & C2 == 0` costs 6.
    pub most: u32,
    /// Whether a width may be given an upper limit, which is seldom more than an accident of the examples.
    pub limits_widths: bool,
}

/// Conditions that differ on the examples, cheapest first.
pub fn atoms(vocabulary: Vocabulary<'_>, examples: &[Example]) -> Vec<Atom> {
    let Vocabulary { leaves, literals, most, .. } = vocabulary;
    let mut atoms = Atoms { all: vec![], seen: FxHashSet::default(), examples };
    atoms.on_widths(vocabulary);
    let mut classes: Vec<_> =
        (0..leaves.len()).filter(|&at| leaves[at].role == Role::Constant).collect();
    classes.sort_by_key(|&at| leaves[at].class);
    classes.dedup_by_key(|at| leaves[*at].class);
    let mut columns: Vec<(usize, Vec<Column>)> = Vec::new();
    for of in classes {
        let grammar = Grammar { leaves, of, examples, literals };
        match examples[0][of].ty().is_int() {
            true => {
                columns.push((of, grammar.all(most - 1).into_iter().map(Column::new).collect()))
            }
            false => atoms.on_floats(of, &grammar.simple()),
        }
    }
    for cost in 3..=most {
        for Condition { test, like, args } in vocabulary.hints.iter().filter(|_| cost == HINT) {
            atoms.evaluate(*test, *like, &Vec::from_iter(args), cost);
        }
        columns.iter().for_each(|(of, columns)| atoms.of_cost(cost, *of, columns));
    }
    atoms.all.sort_by_key(|atom| atom.cost);
    atoms.all
}

/// An expression, with its values laid out to be compared quickly.
struct Column {
    formula: Formula,
    cost: u32,
    is_typed: bool,
    defined: Set,
    /// Moved to the top of a word, so that both orders are the word's.
    words: Vec<u128>,
}

impl Column {
    fn new(Expression { formula, cost, values, is_typed }: Expression) -> Column {
        let words = values.iter().map(|it| it.map_or(0, |it| it.bits() << (128 - it.width())));
        let defined = Set::of(values.iter().map(Option::is_some));
        Column { formula, cost, is_typed, defined, words: words.collect() }
    }

    fn compare(&self, other: &Column, test: impl Fn(u128, u128) -> bool) -> Set {
        let chunk = |(a, b): (&[u128], &[u128])| {
            a.iter().zip(b).rev().fold(0, |word, (&a, &b)| word << 1 | u64::from(test(a, b)))
        };
        Set(self.words.chunks(64).zip(other.words.chunks(64)).map(chunk).collect())
    }
}

struct Atoms<'a> {
    all: Vec<Atom>,
    seen: FxHashSet<u64>,
    examples: &'a [Example],
}

impl Atoms<'_> {
    fn add(&mut self, condition: impl FnOnce() -> Condition, cost: u32, defined: &Set, holds: Set) {
        if holds.count() > 0 && self.seen.insert(FxBuildHasher.hash_one(&holds.0)) {
            let is_total = defined.count() == self.examples.len();
            self.all.push(Atom { condition: condition(), cost, holds, is_total });
        }
    }

    /// Adds a condition by evaluating it on each example.
    fn evaluate(&mut self, test: Test, like: Option<usize>, args: &[&Formula], cost: u32) {
        let condition = Condition { test, like, args: args.iter().copied().cloned().collect() };
        let truths: Vec<_> = self.examples.iter().map(|it| condition.eval(it)).collect();
        let defined = Set::of(truths.iter().map(Option::is_some));
        self.add(|| condition, cost, &defined, Set::of(truths.iter().map(|it| *it == Some(true))));
    }

    fn on_widths(&mut self, vocabulary: Vocabulary<'_>) {
        let widths: Vec<_> = measured(vocabulary.leaves).into_iter().map(Formula::Width).collect();
        let mut compare = |a: &Formula, pred, b: &Formula, cost| {
            self.evaluate(Test::Compare(pred), None, &[a, b], cost);
        };
        for width in &widths {
            for limit in [1, 2, 3, 4, 8, 16, 32].map(Formula::Int) {
                compare(width, Pred::UGT, &limit, 6);
            }
            for limit in [1, 2, 3, 4, 8, 16, 32, 64].map(Formula::Int) {
                vocabulary.limits_widths.then(|| compare(width, Pred::ULE, &limit, 7));
            }
            let twice = Formula::binary(Op::Mul, Formula::Int(2), width.clone());
            for other in widths.iter().filter(|&other| other != width) {
                for pred in [Pred::ULT, Pred::ULE, Pred::EQ] {
                    compare(width, pred, other, 6);
                }
                for pred in [Pred::ULE, Pred::ULT, Pred::UGE, Pred::UGT, Pred::EQ] {
                    compare(&twice, pred, other, 6);
                }
            }
        }
        for width in &widths {
            self.evaluate(Test::Fact(Fact::PowerOfTwo, true), None, &[width], 6);
        }
    }

    fn on_floats(&mut self, of: usize, simple: &[Expression]) {
        use Fact::{NeverInfinite, NeverNan, NeverNegativeZero, NeverZero, SignClear};
        for a in simple.iter().filter(|it| it.is_typed) {
            for fact in [NeverNan, NeverInfinite, NeverZero, NeverNegativeZero, SignClear] {
                self.evaluate(Test::Fact(fact, true), Some(of), &[&a.formula], a.cost + 2);
                self.evaluate(Test::Fact(fact, false), Some(of), &[&a.formula], a.cost + 3);
            }
            for b in simple {
                for pred in [Pred::EQ, Pred::FOLT, Pred::FOLE, Pred::FOGT, Pred::FOGE] {
                    let args = [&a.formula, &b.formula];
                    self.evaluate(Test::Compare(pred), Some(of), &args, a.cost + b.cost + 1);
                }
            }
        }
    }

    /// Adds a comparison and its opposite.
    fn compare(&mut self, [a, b]: [&Column; 2], pred: Pred, (of, cost): (usize, u32)) {
        let truth = match pred {
            Pred::EQ => a.compare(b, |a, b| a == b),
            Pred::ULT => a.compare(b, |a, b| a < b),
            Pred::UGT => a.compare(b, |a, b| a > b),
            Pred::SLT => a.compare(b, |a, b| (a as i128) < b as i128),
            _ => a.compare(b, |a, b| a as i128 > b as i128),
        };
        let defined = a.defined.and(&b.defined);
        for (pred, holds) in [(pred, defined.and(&truth)), (pred.inverse(), defined.less(&truth))] {
            let args = || vec![a.formula.clone(), b.formula.clone()];
            let condition =
                || Condition { test: Test::Compare(pred), like: Some(of), args: args() };
            self.add(condition, cost, &defined, holds);
        }
    }

    fn of_cost(&mut self, cost: u32, of: usize, columns: &[Column]) {
        let shapes = [Fact::PowerOfTwo, Fact::PowerOfTwoOrZero, Fact::LowMask, Fact::ShiftedMask];
        for a in columns.iter().filter(|it| it.is_typed) {
            for fact in shapes.into_iter().filter(|_| a.cost + 2 == cost && a.cost <= 6) {
                self.evaluate(Test::Fact(fact, true), Some(of), &[&a.formula], cost);
                self.evaluate(Test::Fact(fact, false), Some(of), &[&a.formula], cost);
            }
            for b in columns.iter().take_while(|it| a.cost + it.cost <= cost) {
                let preds: &[_] = match cost - a.cost - b.cost {
                    _ if b.cost > a.cost && b.is_typed || self.all.len() >= MAX_ATOMS => &[],
                    0 => &[Pred::EQ],
                    1 => &[Pred::ULT, Pred::UGT, Pred::SLT, Pred::SGT],
                    _ => &[],
                };
                preds.iter().for_each(|&pred| self.compare([a, b], pred, (of, cost)));
                let facts = Fact::ALL.iter().filter(|it| matches!(it.1, Fact::NoWrap(..)));
                for &(_, fact) in
                    facts.filter(|_| (cost, a.cost, b.cost) == (7, 2, 2) && b.is_typed)
                {
                    for wanted in [true, false] {
                        let args = [&a.formula, &b.formula];
                        self.evaluate(Test::Fact(fact, wanted), Some(of), &args, 6);
                    }
                }
            }
        }
    }
}
