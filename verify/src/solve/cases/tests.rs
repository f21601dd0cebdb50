//! The splits and the tries, against trying every value.

use std::cell::RefCell;
use std::collections::HashSet;

use fastrand::Rng;

use super::{Cases, Split, TOGETHER, TRIES, WHOLE};
use crate::solve::tests::{check, random, values};
use crate::solve::{Answer, Credits};
use crate::term::{Kind, Term, Terms};

fn is_power(x: Term<'_>) -> Term<'_> {
    (x & (x - x.like(1))).is(0)
}

fn kind(split: Split<'_>) -> u8 {
    match split {
        Split::Condition(_) => 0,
        Split::Power(_) => 1,
        Split::Clause(_) => 2,
        Split::Picker(_) => 3,
        Split::Amount(_) => 4,
    }
}

#[test]
fn the_cases_of_a_split_have_the_models_of_its_query() {
    let mut kinds = HashSet::new();
    for seed in 0..300 {
        let (terms, mut rng) = (Terms::default(), Rng::with_seed(seed));
        let width = rng.u32(2..=4);
        let vars = [terms.var(width), terms.var(width)];
        let [a, b] = [(); 2].map(|()| random(&mut rng, &vars, 1, 3)[1]);
        let (query, mut made) = ((is_power(vars[0]) ^ a) & (vars[1].is(1) | b), Vec::new());
        while let Some(split) = Split::find(query, &made) {
            let any = terms.any(split.cases(query));
            assert!(values(any, vars) == values(query, vars), "seed {seed}");
            kinds.insert(kind(split));
            made.push(split);
        }
    }
    assert_eq!(kinds.len(), 5);
}

#[test]
fn no_try_proves_anything_false() {
    let mut seen = Vec::new();
    for attempt in TRIES.into_iter().chain([TOGETHER, WHOLE]) {
        let way = (attempt.recipe.engine, attempt.recipe.tactics, attempt.recipe.flips_signs);
        if !seen.contains(&way) {
            seen.push(way);
            let attempt = super::Try { effort: 100_000, ..attempt };
            let ask = |query: Term<'_>| Cases::default().ask(query, attempt, 0);
            let counts = check(40, |query| ask(query).unwrap_or(Answer::Unknown));
            assert!(counts[0].0 > counts[0].1 / 3, "{attempt:?}: {counts:?}");
        }
    }
}

#[test]
fn cases_settle_every_small_query() {
    let cases = RefCell::new(Cases::default());
    let counts = check(100, |query| cases.borrow_mut().decide(query).0);
    assert!(counts.iter().all(|&(settled, all)| settled == all && all > 20), "{counts:?}");
}

/// Z3 stalls on the whole, and each fault is in one case alone.
#[test]
fn a_remainder_by_a_power_is_a_mask_unless_one_case_is_wrong() {
    let terms = Terms::default();
    let (x, y) = (terms.var(64), terms.var(64));
    let differs = !x.binary(Kind::URem, y).equals(x & (y - y.like(1)));
    let (answer, credits) = Cases::default().decide(is_power(y) & differs);
    assert!(matches!(answer, Answer::Unsat) && credits.contains(Credits::Z3_BITS));
    for fault in [0, 1, 1 << 63, 3] {
        let is_wrong = y.is(fault) & x.is(12_344);
        let query = (is_power(y) | y.is(fault)) & (differs | is_wrong);
        let Answer::Sat(model) = Cases::default().decide(query).0 else { panic!("{fault}") };
        assert!(model.holds(query) && model.eval(y) == fault);
    }
}
