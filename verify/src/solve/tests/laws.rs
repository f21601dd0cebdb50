//! Z3 proves the laws that stand in for products, quotients and rounding, and the removal of variables.

use ops::Op::{self, FAdd, FDiv, FMul, FpToSi, FpToUi, SiToFp, UiToFp};

use crate::solve::{Answer, Engine, conversions, formats, lemmas, search, with_units};
use crate::term::tests::{differ, z3_rules_out};
use crate::term::{Kind, Term, Terms};

/// That the laws change a formula which gives each of these terms a name.
fn changes<'t>(costly: &[Term<'t>]) -> Term<'t> {
    let terms = costly[0].terms;
    let query = terms.all(costly.iter().map(|it| terms.var(it.width()).equals(*it)));
    differ(query, lemmas::strengthen(query))
}

/// Each by itself, and case by case, so that Z3 can put what it assumes to use.
fn z3_proves<'t>(laws: impl IntoIterator<Item = Term<'t>>) {
    for fault in laws.into_iter().flat_map(Term::conjuncts).map(|law| !law) {
        let cases = fault.conjuncts()[0].disjuncts();
        let cases = if cases.len() == 2 { cases } else { vec![fault] };
        for case in cases {
            let answer = with_units(case & fault, |left| {
                z3_rules_out([left]);
                Answer::Unsat
            });
            assert!(!answer.is_sat());
        }
    }
}

fn float<'t>(op: Op, width: u32, args: &[Term<'t>]) -> Term<'t> {
    Term::apply(Kind::Float(op), width, args)
}

fn prove_products_and_quotients(width: u32) {
    use Kind::*;
    let terms = Terms::default();
    let [x, y, z, w] = [(); 4].map(|()| terms.var(width));
    for kind in [Mul, UDiv, URem, SDiv, SRem, MulHigh { signed: true }] {
        let wide = x.resize(width + 2).binary(kind, y.resize(width + 2));
        z3_rules_out([changes(&[x.binary(kind, y)]), changes(&[wide])]);
    }
    for kind in [Mul, UDiv, URem, MulOverflows { signed: false }, MulOverflows { signed: true }] {
        let width = if matches!(kind, MulOverflows { .. }) { 1 } else { width };
        let [first, others @ ..] =
            [[x, z], [x, w], [z, w], [y, z], [y, w]].map(|args| Term::apply(kind, width, &args));
        let is_small = x.width() <= 4;
        let others = others.into_iter().take(if is_small { 4 } else { 3 });
        z3_proves(others.flat_map(|other| lemmas::laws(&[first, other])));
    }
}

#[test]
fn products_and_quotients() {
    (1..=4).for_each(prove_products_and_quotients);
}

#[test]
#[ignore = "it takes a minute"]
fn products_and_quotients_when_wider() {
    (5..=6).for_each(prove_products_and_quotients);
}

fn prove_rounding(width: u32) {
    let terms = Terms::default();
    let (x, y) = (terms.var(width), terms.var(width));
    for op in [FAdd, FMul, FDiv] {
        z3_proves(lemmas::laws(&[float(op, width, &[x, y])]));
    }
}

#[test]
fn results_that_need_no_rounding() {
    prove_rounding(16);
}

#[test]
#[ignore = "it takes minutes"]
fn results_that_need_no_rounding_when_wider() {
    prove_rounding(32);
}

#[test]
fn exact_reciprocals() {
    for width in [16, 32, 64] {
        let terms = Terms::default();
        let (x, y) = (terms.var(width), terms.var(width));
        let quotient = float(FDiv, width, &[x, y]);
        let reciprocal = y.like(2 * conversions::bits(y, 1.0)) - y;
        let product = float(FMul, width, &[x, reciprocal]);
        let law = lemmas::of_exact_reciprocal(quotient, product).unwrap();
        assert!(search::sample(!law, 20_000).is_none());
        if width == 16 {
            z3_rules_out([!law]);
        }
    }
}

#[test]
fn a_sum_with_zero() {
    for width in [16, 32, 64] {
        let terms = Terms::default();
        let sum = float(FAdd, width, &[terms.var(width), terms.var(width)]);
        z3_rules_out([differ(sum, lemmas::zeros_apart(sum).unwrap())]);
    }
}

#[test]
fn swapped_and_opposite_operands() {
    let terms = Terms::default();
    let [x, y, z, w] = [(); 4].map(|()| terms.var(16));
    for op in [FAdd, FMul] {
        let [first, swapped] =
            [[x, y], [y, x]].map(|it| terms.unsimplified(Kind::Float(op), 16, &it));
        z3_rules_out([differ(first, swapped)]);
        let pair = [float(op, 16, &[x, y]), float(op, 16, &[z, w])];
        z3_proves(lemmas::laws(&pair).pop());
    }
    let fused = |args: [_; 3]| terms.unsimplified(Kind::Float(Op::Fma), 16, &args);
    z3_rules_out([differ(fused([x, y, z]), fused([y, x, z]))]);
}

#[test]
fn sums_and_products_of_whole_numbers() {
    for (op, first) in [(FAdd, SiToFp), (FAdd, UiToFp), (FMul, SiToFp), (FMul, UiToFp)] {
        for from in [1, 6, if op == FAdd { 12 } else { 7 }] {
            let terms = Terms::default();
            let args = [first, UiToFp].map(|it| float(it, 16, &[terms.var(from)]));
            z3_proves(lemmas::laws(&[float(op, 16, &args)]).pop());
        }
    }
}

#[test]
fn sums_of_signed_whole_numbers() {
    for (first, from) in [(SiToFp, 1), (SiToFp, 6), (UiToFp, 6)] {
        let terms = Terms::default();
        let [a, b] = [first, SiToFp].map(|it| float(it, 16, &[terms.var(from)]));
        for args in [[a, b], [a, b.negated()], [a.negated(), b]] {
            z3_proves(lemmas::of_signed_sum(float(FAdd, 16, &args)).unwrap());
        }
    }
}

#[test]
fn changes_of_format() {
    for (narrow, wide) in [(16, 32), (16, 64), (32, 64)] {
        let terms = Terms::default();
        let [a, b] = [(); 2].map(|()| float(Op::FpExt, wide, &[terms.var(narrow)]));
        let back = float(Op::FpTrunc, narrow, &[terms.var(wide)]);
        formats::laws(&[a, b, back]).into_iter().for_each(|law| z3_rules_out([!law]));
    }
}

/// The law of narrowing the result of `op`, with the operands in order or swapped, if there is one.
fn narrowed(terms: &Terms, op: Op, [narrow, wide]: [u32; 2], swaps: bool) -> Option<Term<'_>> {
    let mut operands =
        Vec::from_iter((0..op.signature()?.operands.len()).map(|_| terms.var(narrow)));
    let widened = Vec::from_iter(operands.iter().map(|&it| float(Op::FpExt, wide, &[it])));
    let result = float(op, wide, &widened);
    operands.rotate_left(swaps.into());
    let back = float(Op::FpTrunc, narrow, &[result]);
    let direct = terms.unsimplified(Kind::Float(op), narrow, &operands);
    formats::rounds_once(result, back, direct, &widened)
}

#[test]
fn rounding_twice() {
    for op in [FAdd, FMul, FDiv, Op::Sqrt] {
        let terms = Terms::default();
        z3_rules_out([!narrowed(&terms, op, [8, 32], op.commutes()).unwrap()]);
        // Its range is too short.
        assert!(narrowed(&terms, op, [8, 16], false).is_none());
        for formats in [[16, 32], [16, 64], [32, 64]] {
            let law = narrowed(&terms, op, formats, false).unwrap();
            assert!(search::sample(!law, 20_000).is_none(), "{op:?} at {formats:?}");
        }
    }
}

#[test]
fn conversions_across_formats() {
    let terms = Terms::default();
    let (x, n) = (terms.var(16), terms.var(13));
    let wide = float(Op::FpExt, 32, &[x]);
    for op in [FpToSi, FpToUi] {
        let [first, second] = [wide, x].map(|it| float(op, 8, &[it]));
        z3_rules_out([!formats::same_whole_part(first, second, &[wide]).unwrap()]);
    }
    for (resize, from, to) in [(Op::FpExt, 16, 32), (Op::FpTrunc, 32, 16)] {
        for [first, direct] in [SiToFp, UiToFp].map(|op| [from, to].map(|it| float(op, it, &[n]))) {
            let resize = float(resize, to, &[first]);
            z3_rules_out([!formats::of_exact_conversion(first, resize, direct).unwrap()]);
        }
    }
}

#[test]
fn no_rounding_tells_nans_apart() {
    use Op::*;
    let terms = Terms::default();
    let [x, y, z] = [(); 3].map(|()| terms.var(16));
    let unary = [Sqrt, Floor, Ceil, FTrunc, Round, RoundEven, FpToSi, FpToUi, UiToFp, SiToFp];
    let unary = unary.map(|op| (op, 16, 1)).into_iter().chain([(FpExt, 32, 1)]);
    for (op, width, count) in unary.chain([FAdd, FMul, FDiv].map(|op| (op, 16, 2))) {
        let [first, second] =
            [[x, z], [y, z]].map(|it| terms.unsimplified(Kind::Float(op), width, &it[..count]));
        let alike = lemmas::rounds_alike(first, &[y, z][..count]);
        z3_rules_out([alike & differ(x, y) & differ(first, second)]);
    }
}

#[test]
fn conversions_of_magnitudes() {
    for width in [16, 32, 64] {
        let terms = Terms::default();
        let [m, n] =
            [terms.var(128), terms.var(128)].map(|it| (it, conversions::to_float(it, width)));
        let laws = [
            conversions::of_float(m.0, m.1),
            conversions::of_whole(conversions::to_whole(terms.var(width))),
            conversions::keeps_order(m, n),
            conversions::round_trip(m.0, m.1, conversions::to_whole(m.1)),
        ];
        laws.into_iter().for_each(|law| z3_rules_out([!law]));
    }
}

fn prove_conversions(width: u32, int: u32) {
    let terms = Terms::default();
    let (number, real) = (terms.var(int), terms.var(width));
    let all =
        [float(SiToFp, width, &[number]), float(FpToSi, int, &[real]), float(FpToUi, int, &[real])];
    for term in all {
        z3_rules_out([differ(term, conversions::through_magnitudes(term).unwrap())]);
    }
}

#[test]
fn conversions_through_magnitudes() {
    [1, 8, 32].into_iter().for_each(|int| prove_conversions(16, int));
    let terms = Terms::default();
    let [m, n] = [(); 2].map(|()| float(UiToFp, 16, &[terms.var(12)]));
    z3_proves(lemmas::laws(&[m, n]));
    z3_proves(lemmas::laws(&[m, conversions::to_whole(m)]));
}

#[test]
#[ignore = "it takes minutes"]
fn conversions_through_magnitudes_when_wider() {
    for width in [32, 64] {
        [1, 8, 32, 64, 128].into_iter().for_each(|int| prove_conversions(width, int));
    }
}

/// Each model of a query is one of what is left of it, for some value of the new variables.
#[test]
fn the_removal_of_variables() {
    for width in [2, 5, 64, 128] {
        let terms = Terms::default();
        let (p, x, y) = (terms.var(1), terms.var(width), terms.var(width));
        let (three, old) = (x.like(3), terms.variable_count());
        let sums = [x + y, x - y, !x + y, x + !y, !x - y, x - !y, x + (x ^ y)];
        let mut facts = sums.map(|sum| sum.equals(three)).to_vec();
        facts.extend([p, !p, p & !(p | x.is(1)), x.equals(y), x.equals(!y), x.equals(x & y)]);
        facts.extend([x.lshr(x.like(1)).is(0), x.equals(x.resize(1).resize_signed(width))]);
        for query in facts.into_iter().map(|fact| fact & p.ite(x, y).ult(x ^ three)) {
            let mut left = None;
            let answer = with_units(query, |it| {
                left = Some(it);
                Answer::Unknown
            });
            let left = left.unwrap_or(terms.bool(answer.is_sat()));
            let mut new = left.variables();
            new.retain(|var| var.variable() >= Some(old));
            let answer = Engine::Default.run(query & !left, &new, 10_000_000, 0);
            assert!(matches!(answer, Answer::Unsat), "at i{width}: {answer:x?}");
        }
    }
}
