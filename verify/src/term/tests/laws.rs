//! Z3 proves what the simplifier, the polynomials and the integer form make of each shape of term.

use std::collections::BTreeSet;

use ops::{Op, mask};

use super::{BINARY, differ, written, z3_rules_out};
use crate::solve::{Answer, Engine, Engines, Solver, is_unsat};
use crate::term::smtlib::{self, Style};
use crate::term::{Kind, Model, Term, Terms, numerals};

/// That the simplifier changes the value of an operation, unless it leaves that alone.
fn step<'t>(kind: Kind, width: u32, args: &[Term<'t>]) -> Option<Term<'t>> {
    let (old, new) =
        (args[0].terms.unsimplified(kind, width, args), Term::apply(kind, width, args));
    (old != new).then(|| differ(old, new))
}

fn binary_step<'t>(kind: Kind, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    step(kind, written(kind, a, b).width(), &[a, b])
}

/// Terms of each shape that the simplifier looks into, which only move bits.
fn shapes<'t>(p: Term<'t>, x: Term<'t>, y: Term<'t>) -> Vec<Term<'t>> {
    let (terms, width) = (x.terms, x.width());
    let (wide, three) = (terms.var((width + 2).min(128)), x.like(3));
    let mut shapes = vec![x, y, !x, -y, p.ite(x, y), p.ite(three, x.like(6)), wide.resize(width)];
    shapes.push(wide.extract(wide.width() - width, width));
    for narrow in BTreeSet::from([1, width - 1]).into_iter().filter(|it| (1..width).contains(it)) {
        let (m, n) = (terms.var(narrow), terms.var(narrow));
        let joined = terms.var(width - narrow).concat(n);
        shapes.extend([m.resize(width), n.resize(width), m.resize_signed(width), joined]);
        shapes.push(p.ite(joined, three));
    }
    shapes
}

/// The steps on choices, parts, joins and extensions of these.
fn steps_on_bits<'t>(p: Term<'t>, shapes: &[Term<'t>]) -> Vec<Term<'t>> {
    let (x, width, mut steps) = (shapes[0], shapes[0].width(), Vec::new());
    let places = BTreeSet::from([0, 1, 2, width / 2, width - 1, width]);
    let places = || places.iter().copied().filter(|&it| it <= width);
    for &a in shapes.iter().chain(&[x.like(0), x.like(u128::MAX)]) {
        steps.extend(step(Kind::Not, width, &[a]));
        for condition in [p, !p, p.like(0), p.like(1)] {
            let arms = [[a, x], [x, a]];
            steps.extend(
                arms.map(|[a, b]| step(Kind::Ite, width, &[condition, a, b])).iter().flatten(),
            );
        }
        for (low, end) in places().flat_map(|low| places().map(move |end| (low, end))) {
            steps.extend((low < end).then(|| step(Kind::Extract(low), end - low, &[a])).flatten());
            if 0 < low && low < end {
                let parts =
                    [[a.extract(low, end - low), a.resize(low)], [a.bit(low), a.resize(end - low)]];
                let joins = parts.map(|[a, b]| step(Kind::Concat, a.width() + b.width(), &[a, b]));
                steps.extend(joins.iter().flatten());
            }
        }
        if width < 128 {
            steps.extend(step(Kind::SignExtend, width + 1, &[a]));
            steps.extend(step(Kind::Concat, width + 1, &[p.like(1), a]));
        }
    }
    steps
}

fn prove_the_simplifier(width: u32) {
    let terms = Terms::default();
    let (p, x, y) = (terms.var(1), terms.var(width), terms.var(width));
    let mut shapes = shapes(p, x, y);
    let mut steps = steps_on_bits(p, &shapes);
    let (constants, few) = ((0..=mask(width)).map(|it| x.like(it)), [0, 3].map(|it| x.like(it)));
    shapes.push(x.binary(Kind::URem, few[1]));
    for kind in BINARY {
        let mut take = |a, b| steps.extend(binary_step(kind, a, b));
        for constant in constants.clone() {
            [[x, constant], [constant, x]].into_iter().for_each(|[a, b]| take(a, b));
            constants.clone().filter(|_| width <= 3).for_each(|other| take(constant, other));
        }
        for (place, &a) in shapes.iter().enumerate() {
            take(x, a);
            few.iter().chain(shapes[place..].iter().take(2)).for_each(|&b| take(a, b));
        }
    }
    z3_rules_out(steps);
}

#[test]
fn the_simplifier_with_every_constant() {
    (1..=4).for_each(prove_the_simplifier);
}

#[test]
fn the_simplifier_at_wide_types() {
    let engines = Engines::z3_alone();
    for width in [32, 64, 128] {
        let terms = Terms::default();
        let (p, x, y) = (terms.var(1), terms.var(width), terms.var(width));
        z3_rules_out(steps_on_bits(p, &shapes(p, x, y)));
        let least = 1 << (width - 1);
        let constants = [0, 1, 3, 8, width.into(), least - 1, least, !7, !2, !0];
        for (kind, bits) in BINARY.into_iter().flat_map(|kind| constants.map(|it| (kind, it))) {
            let Some(fault) = binary_step(kind, x, x.like(bits)) else { continue };
            let is_proved = matches!(Solver::new(&engines).decide(fault), Answer::Unsat);
            assert!(is_proved, "{}", smtlib::write(fault, Style::default()));
        }
    }
}

#[test]
fn conversions_of_extensions() {
    for (width, from, to) in [(16, 1, 2), (16, 12, 13), (32, 26, 32)] {
        let terms = Terms::default();
        let x = terms.var(from);
        let of =
            |op| [x.resize(to), x.resize_signed(to)].map(|it| step(Kind::Float(op), width, &[it]));
        z3_rules_out([Op::UiToFp, Op::SiToFp].into_iter().flat_map(of).flatten());
    }
}

#[test]
fn each_term_equals_its_polynomial() {
    use Kind::*;
    for width in 2..=4 {
        let terms = Terms::default();
        let (x, y) = (terms.var(width), terms.var(width));
        let operands = [x, y, x.like(3), x + y, x * y, !x];
        let mut faults = Vec::new();
        for kind in [Add, Sub, Mul, Shl, URem, SRem, And] {
            for (a, b) in operands.iter().flat_map(|&a| operands.map(|b| (a, b))) {
                let term = a.binary(kind, b);
                let expanded = |term| Term::by_polynomial(term, true, Term::sum);
                let forms = [term.with_equal_polynomials_merged(), term.with_products_expanded()];
                let forms = forms.into_iter().chain([expanded(term)]).filter(|&it| it != term);
                faults.extend(forms.map(|form| differ(term, form)));
                let low = term.resize(width - 1);
                faults.extend((width == 3).then(|| differ(low, expanded(low))));
            }
        }
        z3_rules_out(faults);
    }
}

/// Z3 finds that the integer form allows the true values of these terms, on each input.
fn admit_each_input(all: &[Term<'_>], at_once: usize) {
    let terms = all[0].terms;
    let vars: Vec<_> = Term::all_parts(all.iter().copied())
        .into_iter()
        .filter(|it| it.variable().is_some())
        .collect();
    let run = |mut input: u128| {
        let (mut model, mut copies) = (Model::default(), Vec::new());
        for &var in &vars {
            model.set(var, input);
            input >>= var.width();
            copies.push((var, terms.var(var.width())));
        }
        let is_true = |&it: &Term<'_>| model.eval(it);
        terms.all(vars.iter().chain(all).map(|it| it.replace(copies.clone()).is(is_true(it))))
    };
    let inputs: Vec<_> = (0..1 << vars.iter().map(|it| it.width()).sum::<u32>()).collect();
    for some in inputs.chunks(at_once) {
        let query = terms.all(some.iter().copied().map(run));
        for signed in [false, true] {
            let text = crate::term::integers::write(query, signed);
            assert_eq!(is_unsat(&text, 10_000_000, 0), Some(false), "{text}");
        }
    }
}

fn prove_the_integer_form(width: u32) {
    let terms = Terms::as_written();
    let (p, x, y) = (terms.var(1), terms.var(width), terms.var(width));
    let mut all = BINARY.map(|kind| written(kind, x, y)).to_vec();
    all.extend([!x, x.sign(), x.bit(0), x.resize_signed(width + 1), x.concat(p), p.ite(x, !x)]);
    all.extend([x & x.like(6), x << x.like(1), x.lshr(x.like(7)), x.binary(Kind::UDiv, x.like(3))]);
    all.push(x.concat(y).extract(1, width));
    all.extend([(x << y).lshr(y).equals(x), (x << y).ashr(y).equals(x)]);
    all.into_iter().for_each(|term| admit_each_input(&[term], 16));
    admit_each_input(&[x * y, x * !y, x.binary(Kind::SDiv, y)], 1);
}

#[test]
fn the_integer_form_admits_every_run() {
    [1, 3].into_iter().for_each(prove_the_integer_form);
}

#[test]
fn the_integer_form_spells_each_constant() {
    for width in [4, 9, 64, 128] {
        let terms = Terms::default();
        let (x, least) = (terms.var(width), 1u128 << (width - 1));
        for bits in [5, 255, 256, least - 2, least - 1, least, least + 1, !255, !0] {
            // The answer is a model only if the evaluator finds it to be one.
            assert!(
                Engine::Integers.run(x.is(bits), &[], 100_000, 0).is_sat(),
                "{bits} in i{width}"
            );
        }
    }
}

#[test]
fn what_is_said_of_unknown_widths_is_true_of_the_real_ones() {
    let some = [2, 3, 4, 5, 8, 9, 64, 127, 128];
    for widths in some.iter().flat_map(|&a| some.map(|b| BTreeSet::from([a, b]))) {
        let near = widths.iter().flat_map(|&width| [width - 1, width]).chain([6, 7]);
        let marks = near.flat_map(|it| [numerals::power(it), numerals::number(it.into())]);
        let pin = |mark: String| format!("(assert (= {mark} {}))", numerals::exact(&mark));
        let text = numerals::general(&marks.map(pin).collect::<String>(), &widths);
        assert_eq!(is_unsat(&text, 1_000_000, 0), Some(false), "{text}");
    }
}
