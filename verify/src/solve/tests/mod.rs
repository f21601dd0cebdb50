//! Each way of simplifying or deciding a formula, against trying every value.

mod laws;

use fastrand::Rng;

use super::forms::Forms;
use super::{Answer, Engine, conversions, diagram, formats, lemmas, with_units};
use crate::term::{Kind, Model, Program, Term, Terms};

/// A random term twice over: as written, and as the simplifier builds it.
pub(super) fn random<'t>(
    rng: &mut Rng,
    vars: &[Term<'t>],
    width: u32,
    depth: u32,
) -> [Term<'t>; 2] {
    use Kind::*;
    let (terms, wide) = (vars[0].terms, vars[0].width());
    let signed = rng.bool();
    let (kind, widths) = match rng.u8(..12) {
        _ if depth == 0 || rng.u8(..8) == 0 => {
            let constant = terms.constant(width, super::search::draw(rng, width, &[], &[]));
            let var = vars[rng.usize(..vars.len())];
            return [if rng.u8(..3) == 0 { constant } else { var.resize(width) }; 2];
        }
        0..6 if width == 1 => {
            ([Eq, Eq, Ult, Slt, MulOverflows { signed }][rng.usize(..5)], vec![wide; 2])
        }
        0 => (Not, vec![width]),
        1 => (Ite, vec![1, width, width]),
        2 => {
            let low = rng.u32(1..width);
            [(Concat, vec![width - low, low]), (SignExtend, vec![low])][rng.usize(..2)].clone()
        }
        3 | 11 if width < 128 => {
            let from = rng.u32(width + 1..=(width + 3).min(128));
            (Extract(rng.u32(..=from - width)), vec![from])
        }
        _ => {
            let kinds = [
                And,
                Or,
                Xor,
                Add,
                Sub,
                Mul,
                Mul,
                UDiv,
                URem,
                SDiv,
                SRem,
                Shl,
                LShr,
                AShr,
                MulHigh { signed },
            ];
            (kinds[rng.usize(..kinds.len())], vec![width; 2])
        }
    };
    let args = widths.into_iter().map(|width| random(rng, vars, width, depth - 1).into());
    let (written, simplified): (Vec<_>, Vec<_>) = args.collect::<Vec<(_, _)>>().into_iter().unzip();
    [terms.unsimplified(kind, width, &written), Term::apply(kind, width, &simplified)]
}

pub(super) fn values(term: Term<'_>, [x, y]: [Term<'_>; 2]) -> Vec<u128> {
    let (mut program, mut model, mut rng) =
        (Program::new(term), Model::default(), Rng::with_seed(0));
    let value = |number: u128| {
        let mut draw = |bits| {
            if x.width() <= 6 { bits } else { super::search::draw(&mut rng, x.width(), &[], &[]) }
        };
        model.set(x, draw(number));
        model.set(y, draw(number.unbounded_shr(x.width())));
        program.run(&model)
    };
    (0..1 << (2 * x.width()).min(12)).map(value).collect()
}

#[test]
fn rewriting_keeps_every_value() {
    for seed in 0..2000 {
        let (terms, mut rng) = (Terms::default(), Rng::with_seed(seed));
        let width = if seed % 20 == 0 { 128 } else { rng.u32(1..=4) };
        let vars = [terms.var(width), terms.var(width)];
        let [written, simplified] = random(&mut rng, &vars, width, 3);
        let forms = [
            simplified,
            simplified.with_equal_polynomials_merged(),
            simplified.with_products_expanded(),
        ];
        let expected = values(written, vars);
        for (form, term) in forms.into_iter().enumerate() {
            assert!(values(term, vars) == expected, "form {form}, seed {seed}");
        }
        let query = simplified.bit(0) | terms.var(1).equals(terms.bool(false)) & !simplified.is(0);
        assert!(
            values(lemmas::strengthen(query), vars) == values(query, vars),
            "lemmas, seed {seed}"
        );
    }
}

/// Asks for each term's rarest value, and for one that it never has. Gives how many of each kind
/// of query were settled, and how many there were.
pub(super) fn check(seeds: u64, decide: impl Fn(Term<'_>) -> Answer) -> [(usize, usize); 2] {
    let mut counts = [(0, 0); 2];
    for seed in 0..seeds {
        let (terms, mut rng) = (Terms::default(), Rng::with_seed(seed));
        let width = rng.u32(3..=6);
        let vars = [terms.var(width), terms.var(width)];
        let (guard, term) =
            (random(&mut rng, &vars, 1, 2)[1], random(&mut rng, &vars, width, 3)[1]);
        let mut times = vec![0; 1 << width];
        for (value, holds) in values(term, vars).into_iter().zip(values(guard, vars)) {
            times[value as usize] += holds;
        }
        let rarest =
            (0..times.len()).filter(|&value| times[value] > 0).min_by_key(|&value| times[value]);
        for value in rarest.into_iter().chain(times.iter().rposition(|&times| times == 0)) {
            let (query, has_model) = (guard & term.is(value as u128), times[value] > 0);
            let count = &mut counts[usize::from(has_model)];
            count.1 += 1;
            match with_units(query, &decide) {
                Answer::Sat(model) => assert!(model.holds(query), "a false model, seed {seed}"),
                Answer::Unsat => assert!(!has_model, "a false proof, seed {seed}"),
                Answer::Unknown => continue,
            }
            count.0 += 1;
        }
    }
    counts
}

#[test]
fn diagrams_settle_every_small_query() {
    let counts = check(1500, |query| diagram::decide(query, 10_000_000, 12));
    assert!(counts.iter().all(|&(settled, all)| settled == all && all > 500), "{counts:?}");
}

#[test]
fn engines_that_hide_operations_prove_nothing_false() {
    let hidden = check(800, |query| diagram::decide(lemmas::strengthen(query), 200_000, 0));
    assert!(hidden[0].0 > hidden[0].1 / 2, "{hidden:?}");
    for engine in [Engine::Integers, Engine::Functions, Engine::Opaque] {
        let counts = check(150, |query| engine.run(query, &[], 100_000, 0));
        assert!(counts[0].0 > counts[0].1 / 3, "{engine:?}: {counts:?}");
    }
}

#[test]
fn a_split_on_an_amount_loses_no_case() {
    let counts = check(60, |query| Engine::Amounts.run(query, &[], 3_000_000, 0));
    assert!(counts.iter().all(|&(settled, _)| settled > 5), "{counts:?}");
    let terms = Terms::default();
    let (x, y) = (terms.var(8), terms.var(8));
    for amount in [0, 7, 8, 200] {
        let query = (x << y).is(0) & (y ^ x.like(1)).is(amount ^ 1);
        assert!(Engine::Amounts.run(query, &[], 3_000_000, 0).is_sat(), "{amount}");
    }
}

/// The integer form must admit each true run, at the widest type too.
#[test]
fn integers_admit_the_true_value() {
    for seed in 0..400 {
        let (terms, mut rng) = (Terms::default(), Rng::with_seed(seed));
        let width = [2, 5, 64, 128][seed as usize % 4];
        let (vars, mut model) = ([terms.var(width), terms.var(width)], Model::default());
        vars.iter().for_each(|&var| model.set(var, super::search::draw(&mut rng, width, &[], &[])));
        let term = random(&mut rng, &vars, width, 2)[1];
        let query = terms.all([vars[0], vars[1], term].map(|it| it.is(model.eval(it))));
        assert!(
            !matches!(Engine::Integers.run(query, &[], 100_000, 0), Answer::Unsat),
            "seed {seed}"
        );
    }
}

/// One store serves all the queries, so a form that is wrongly shared shows too.
#[test]
fn the_form_for_any_width_admits_the_true_value() {
    let forms = Forms::default();
    for seed in 0..300 {
        let (terms, mut rng) = (Terms::default(), Rng::with_seed(seed));
        let width = [2, 3, 4, 5, 9, 33, 64, 128][seed as usize % 8];
        let (vars, mut model) = ([terms.var(width), terms.var(width)], Model::default());
        vars.iter().for_each(|&var| model.set(var, super::search::draw(&mut rng, width, &[], &[])));
        let term = random(&mut rng, &vars, width, 2)[1];
        let query = terms.all([vars[0], vars[1], term].map(|it| it.is(model.eval(it))));
        assert!(forms.rule_out(query, 30_000, seed as u32).is_err(), "seed {seed}");
    }
}

#[test]
fn a_form_is_shared_only_by_widths_at_which_it_holds() {
    let forms = Forms::default();
    // A number below the limit keeps its value in a signed type just if the type is wide enough.
    for limit in [5, 8, 100, 1000, 1 << 20] {
        for width in (1..=64).rev() {
            let terms = Terms::default();
            let x = terms.var(width);
            let is_ruled_out = forms.rule_out(x.below(limit) & x.sign(), 30_000, 0).is_ok();
            assert_eq!(is_ruled_out, limit <= 1 << (width - 1), "{limit} at i{width}");
        }
    }
}

#[test]
fn conversions_keep_their_values_through_magnitudes() {
    use ops::Op::{FpToSi, FpToUi, SiToFp, UiToFp};
    for (float, int) in
        [16, 32, 64].into_iter().flat_map(|it| [1, 2, 12, 25, 64, 128].map(|int| (it, int)))
    {
        for (to, back) in [(SiToFp, FpToSi), (SiToFp, FpToUi), (UiToFp, FpToSi), (UiToFp, FpToUi)] {
            let terms = Terms::default();
            let converted = Term::apply(Kind::Float(to), float, &[terms.var(int)]);
            let either = terms.var(1).ite(converted, terms.var(float));
            let whole = Term::apply(Kind::Float(back), int, &[either]);
            let plain = whole.rebuild(|it| conversions::through_magnitudes(it).unwrap_or(it));
            let query = terms.var(int).ult(whole);
            let differs = !plain.equals(whole) | query ^ lemmas::strengthen(query);
            let found = super::search::sample(differs, 1500);
            assert!(found.is_none(), "{to:?}, {back:?} at i{int} and {float} bits: {found:x?}");
        }
    }
}

#[test]
fn the_laws_of_rounding_are_true() {
    for width in [16, 32, 64] {
        for op in [ops::Op::FAdd, ops::Op::FMul, ops::Op::FDiv] {
            let terms = Terms::default();
            let (x, y) = (terms.var(width), terms.var(width));
            let results = [[x, y], [y.negated(), x.negated()], [x, x.negated()]]
                .map(|args| Term::apply(Kind::Float(op), width, &args));
            let query = terms.var(width).ult(results[0] | results[1] | results[2] | x.like(1));
            let found = super::search::sample(query & !lemmas::strengthen(query), 20_000);
            assert!(found.is_none(), "{op:?} at {width} bits: {found:x?}");
        }
    }
}

#[test]
fn the_laws_of_formats_are_true() {
    use ops::Op::*;
    for (narrow, wide) in [(16, 32), (16, 64), (32, 64)] {
        for (to_float, back, int) in
            [(SiToFp, FpToSi, 64), (UiToFp, FpToUi, 32), (SiToFp, FpToUi, 26)]
        {
            let terms = Terms::default();
            let (n, x) = (terms.var(int), terms.var(narrow));
            let of = |op, width, arg| Term::apply(Kind::Float(op), width, &[arg]);
            let (small, large, widened) =
                (of(to_float, narrow, n), of(to_float, wide, n), of(FpExt, wide, x));
            let resized = [of(FpExt, wide, small), of(FpTrunc, narrow, large), widened];
            let others = [small, large, of(back, int, x), of(back, int, widened)];
            let laws = terms.all(formats::laws(&[&resized[..], &others].concat()));
            let found = super::search::sample(!laws, 5000);
            assert!(found.is_none(), "i{int}, from {narrow} to {wide} bits: {found:x?}");
        }
    }
}

#[test]
fn a_conversion_of_an_extension_keeps_its_value() {
    for (width, from, to) in [(16, 1, 2), (16, 12, 13), (32, 26, 64), (64, 55, 128)] {
        for kind in [ops::Op::UiToFp, ops::Op::SiToFp].map(Kind::Float) {
            let terms = Terms::default();
            let (x, y) = (terms.var(from), terms.var(from));
            for wide in [x.resize(to), x.resize_signed(to), y.bit(0).concat(x)] {
                let written = values(terms.unsimplified(kind, width, &[wide]), [x, y]);
                assert!(values(Term::apply(kind, width, &[wide]), [x, y]) == written, "{kind:?}");
            }
        }
    }
}

#[test]
fn products_and_quotients_of_extensions_keep_their_values() {
    for (from, to) in [(1, 2), (3, 4), (4, 9), (64, 128)] {
        for kind in [Kind::Mul, Kind::UDiv, Kind::URem] {
            let terms = Terms::default();
            let vars = [terms.var(from), terms.var(from)];
            let wide = vars.map(|var| var.resize(to));
            let (written, built) =
                (terms.unsimplified(kind, to, &wide), wide[0].binary(kind, wide[1]));
            assert!(values(built, vars) == values(written, vars), "{kind:?} at i{to}");
            let query = built.bit(0);
            assert!(values(lemmas::strengthen(query), vars) == values(query, vars), "{kind:?}");
        }
    }
}

#[test]
fn the_law_of_whole_numbers_is_true() {
    use ops::Op::{FAdd, FMul, SiToFp, UiToFp};
    for (width, from) in [(16, 1), (16, 8), (16, 12), (16, 32), (32, 25), (32, 64), (64, 128)] {
        for (op, first) in [(FAdd, SiToFp), (FAdd, UiToFp), (FMul, SiToFp), (FMul, UiToFp)] {
            let terms = Terms::default();
            let args =
                [first, UiToFp].map(|it| Term::apply(Kind::Float(it), width, &[terms.var(from)]));
            let query =
                terms.var(width).ult(Term::apply(Kind::Float(op), width, &args) | args[0].like(1));
            let found = super::search::sample(query & !lemmas::strengthen(query), 5000);
            assert!(found.is_none(), "{op:?} of i{from} at {width} bits: {found:x?}");
            let other = Term::apply(Kind::Float(SiToFp), width, &[terms.var(from)]);
            let less = Term::apply(Kind::Float(FAdd), width, &[args[0], other.negated()]);
            let laws = terms.all(lemmas::of_signed_sum(less).unwrap());
            assert!(super::search::sample(!laws, 2000).is_none(), "i{from} at {width} bits");
        }
    }
}
