//! Random formulas that are made to be true of some values, which no step may then rule out.
//!
//! `PEEP_FORMULAS=N` takes N of them.

use std::cmp::Ordering;

use fastrand::Rng;
use ops::Op;
use rules_dsl::rule::ScalarId;
use rustc_hash::FxHashMap;

use crate::any_width::decide::{self, Work};
use crate::any_width::script::{Reading, Script};
use crate::any_width::term::Kind::{self, *};
use crate::any_width::term::{Term, Terms};
use crate::any_width::widths::{Width, Widths};
use crate::any_width::{automaton, cases};
use crate::solve::{is_unsat, search};
use crate::term as fixed;

const BINARY: [Kind; 13] = [And, Or, Xor, Add, Sub, Shl, LShr, AShr, Mul, UDiv, URem, SDiv, SRem];

/// Makes the same terms from the same seed, in any store.
struct Maker<'t> {
    terms: &'t Terms,
    rng: Rng,
    /// The values so far, by width.
    made: [Vec<Term<'t>>; 3],
    /// How many of the binary operations it uses.
    kinds: usize,
    has_bytes: bool,
}

impl<'t> Maker<'t> {
    fn value(&mut self, width: Width, depth: u32) -> Term<'t> {
        let (zero, made) = (self.terms.constant(width, 0), &self.made[width.0]);
        if !made.is_empty() && self.rng.u8(..3) == 0 {
            return made[self.rng.usize(..made.len())];
        }
        let next = |this: &mut Self| this.value(width, depth - 1);
        let term = match self.rng.u8(..if depth == 0 { 8 } else { 24 }) {
            0..=3 => self.terms.var(width, 2 * width.0 as u32 + self.rng.u32(..2)),
            4 | 5 => zero.like([0, 1, -1, 1, -1, 2, 3, -2, 4, 7, -8, 255][self.rng.usize(..12)]),
            6 => zero.least(),
            7 => self
                .terms
                .count(width, Width(self.rng.usize(1..=width.0.max(1))))
                .0
                .plus(-self.rng.i128(0..2)),
            8 => zero.like([1, -1][self.rng.usize(..2)]) << next(self),
            9 => next(self).plus([1, -1][self.rng.usize(..2)]),
            10 => !next(self),
            11 => next(self).negated(),
            12 => self.test(depth - 1).ite(next(self), next(self)),
            13 | 14 => {
                let (other, signed) = (Width(self.rng.usize(..3)), self.rng.bool());
                let value = self.value(other, depth - 1);
                value.resize(signed, width).unwrap_or(zero)
            }
            15 => {
                let count = 4 + usize::from(self.has_bytes && width != Width::BOOL);
                next(self).unary([Ctlz, Cttz, Ctpop, BitReverse, BSwap][self.rng.usize(..count)])
            }
            _ => next(self).binary(BINARY[self.rng.usize(..self.kinds)], next(self)),
        };
        self.made[width.0].push(term);
        term
    }

    fn test(&mut self, depth: u32) -> Term<'t> {
        let width = Width([0, 1, 1, 1, 1, 2, 2][self.rng.usize(..7)]);
        let (a, b) = (self.value(width, depth), self.value(width, depth));
        let op = [Op::Add, Op::Sub, Op::Shl, Op::Mul][self.rng.usize(..3 + self.kinds / 13)];
        match self.rng.u8(..12) {
            0..=2 => a.equals(b),
            3..=5 => a.less(self.rng.bool(), b),
            6 | 7 => a.binary(Wraps(op, self.rng.bool()), b),
            8 => a.is(0),
            9 => (a & a.plus(-1)).is(0),
            10 => a.is_near(),
            _ => a.sign(),
        }
    }
}

/// Some tests, and all the values in them.
fn make(terms: &Terms, seed: u64, has_bytes: bool) -> (Vec<Term<'_>>, Vec<Term<'_>>) {
    let kinds = [5, 8, 8, 13][seed as usize % 4];
    let mut maker =
        Maker { terms, rng: Rng::with_seed(seed), made: Default::default(), kinds, has_bytes };
    let tests = (0..2 + seed % 5).map(|_| maker.test(2)).collect();
    (tests, maker.made.concat())
}

fn try_one(seed: u64) {
    let mut rng = Rng::with_seed(!seed);
    let narrow = [1, 2, 3, 3, 4, 4, 5, 6, 8, 16, 33, 64][rng.usize(..12)];
    let numbers = [1, narrow, narrow + [1, 2, 16, 64][rng.usize(..4)]];
    let widths = Widths::new(&[Some(rng.u32(1..=narrow)), Some(1)]);
    let widths = widths.given(ScalarId(0), Ordering::Less, ScalarId(1)).unwrap();
    let (mut plain, terms) = (Terms::new(widths.clone()), Terms::new(widths));
    plain.simplifies = false;
    let has_bytes = numbers[1..].iter().all(|it| it % 16 == 0);
    let [(plain_tests, plain_values), (tests, values)] =
        [&plain, &terms].map(|it| make(it, seed, has_bytes));

    let (store, mut variables, mut model) =
        (fixed::Terms::default(), FxHashMap::default(), fixed::Model::default());
    let mut drawn = Vec::new();
    for number in 0..6 {
        let width = numbers[number as usize / 2];
        let (var, bits) = (store.var(width), search::draw(&mut rng, width, &drawn, &[1, 2]));
        drawn.push(bits & ops::mask(width));
        model.set(var, bits & ops::mask(width));
        variables.insert(Var(number), var);
    }
    let mut eval =
        |term: Term<'_>| model.eval(term.with_variables(&numbers, &store, &mut variables).unwrap());
    for (old, new) in plain_tests.iter().chain(&plain_values).zip(tests.iter().chain(&values)) {
        assert_eq!(eval(*old), eval(*new), "seed {seed}: {old:?} is not {new:?}");
    }

    // The more that is said of the values, the less room a false step has to hide in.
    let mut facts: Vec<_> = tests.iter().map(|&it| if eval(it) == 0 { !it } else { it }).collect();
    for _ in 0..rng.u8(..12) {
        let [a, b] = [(); 2].map(|()| values[rng.usize(..values.len())]);
        let (bits, signed) = (eval(a), rng.bool());
        let own = if signed {
            ops::Const::new(ops::Type::int(numbers[a.width().0]), bits).signed()
        } else {
            bits as i128
        };
        facts.extend((own.unsigned_abs() < 300).then(|| a.is(own)));
        if a.width() == b.width() {
            let test = if bits == eval(b) { a.equals(b) } else { a.less(signed, b) };
            facts.push(if eval(test) == 0 { !test } else { test });
        }
    }
    let zero = terms.constant(Width(1), 0);
    facts.extend(rng.bool().then(|| zero.count().is(narrow.into())));
    let query = terms.all(facts);
    let (merged, equal) = query.by_ring_laws(true);
    assert!(eval(query) == 1 && eval(merged) == 1, "seed {seed}: {query:?}");
    assert!(equal.iter().all(|&[a, b]| eval(a) == eval(b)), "seed {seed}: {equal:?}");

    assert!(!cases::tidy(query).is_false(), "seed {seed}: {query:?}");
    assert!(!automaton::rules_out(query, 100_000), "seed {seed}: {query:?}");
    for reading in [Reading::Places, Reading::Numbers { signed: rng.bool() }] {
        let mut script = Script::new(query, reading);
        (0..2).for_each(|round| _ = script.deepen(round > 0));
        assert_ne!(
            is_unsat(script.text(), 40_000, 0),
            Some(true),
            "seed {seed}, {reading:?}: {query:?}"
        );
    }
    let mut work = Work::new(false);
    if seed.is_multiple_of(7) && work.take(query, 0).is_some() {
        assert!(
            work.left.iter().any(|&id| decide::by_z3(terms.get(id)).is_none()),
            "seed {seed}: {query:?}"
        );
    }
}

#[test]
fn no_step_rules_out_a_formula_that_has_a_model() {
    let count = std::env::var("PEEP_FORMULAS").map_or(80, |it| it.parse().unwrap());
    (0..count).for_each(try_one);
}
