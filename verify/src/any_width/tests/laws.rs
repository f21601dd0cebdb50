//! Z3 proves each rewrite, on bit-vectors of several widths, and finds no law of a script too strong.

use std::cmp::Ordering;

use ops::Op;
use rules_dsl::rule::ScalarId;
use rustc_hash::FxHashMap;
use z3::SatResult;

use super::bits;
use crate::any_width::cases;
use crate::any_width::script::{Reading, Script};
use crate::any_width::term::Kind::{self, *};
use crate::any_width::term::{Term, Terms};
use crate::any_width::widths::{Width, Widths};
use crate::solve::is_unsat;
use crate::term as fixed;

/// Z3 takes this many claims in one query.
const BATCH: usize = 200;

fn binary() -> impl Iterator<Item = Kind> {
    let wraps = [Op::Add, Op::Sub, Op::Mul, Op::Shl].map(|op| [Wraps(op, false), Wraps(op, true)]);
    let plain =
        [And, Or, Xor, Add, Sub, Mul, UDiv, URem, SDiv, SRem, Shl, LShr, AShr, Eq, Ult, Slt];
    plain.into_iter().chain(wraps.into_iter().flatten())
}

/// Where claims are made, and the numbers at which they are proved.
#[derive(Clone, Copy, Debug)]
struct Setting {
    /// All that is known of three widths is that they rise, from this.
    least: u32,
    /// The one that is put to the test.
    width: Width,
    /// For conditions, and for those three.
    numbers: [u32; 4],
}

impl Setting {
    const fn new(least: u32, width: usize, [a, b, c]: [u32; 3]) -> Setting {
        Setting { least, width: Width(width), numbers: [1, a, b, c] }
    }

    fn terms(self) -> Terms {
        let widths = Widths::new(&[Some(self.least), Some(1), Some(1)]);
        let rising =
            |widths: Widths, at| widths.given(ScalarId(at), Ordering::Less, ScalarId(at + 1));
        Terms::new((0..2).try_fold(widths, rising).unwrap())
    }

    fn number(self) -> u32 {
        self.numbers[self.width.0]
    }

    /// Whether its values have whole pairs of bytes. Those are too wide for Z3 to multiply.
    fn has_bytes(self) -> bool {
        self.number().is_multiple_of(16)
    }

    fn z3_rules_out(self, faults: &[Term<'_>]) {
        let is_ruled_out = |it| bits::solve(it, &self.numbers, 2_000_000_000) == SatResult::Unsat;
        for batch in faults.chunks(BATCH) {
            let any = batch.iter().copied().reduce(|a, b| condition(Or, &[a, b]));
            if !any.is_some_and(is_ruled_out) {
                let fault = batch.iter().find(|&&it| !is_ruled_out(it));
                panic!("{self:?}: Z3 does not rule out {fault:?}");
            }
        }
    }
}

const NARROW: [Setting; 4] = [
    Setting::new(1, 1, [1, 2, 3]),
    Setting::new(1, 1, [2, 4, 5]),
    Setting::new(1, 2, [2, 3, 9]),
    Setting::new(3, 2, [3, 4, 6]),
];
const WIDER: [Setting; 5] = [
    Setting::new(1, 2, [1, 2, 3]),
    Setting::new(1, 1, [5, 6, 7]),
    Setting::new(4, 2, [4, 5, 40]),
    Setting::new(2, 3, [2, 3, 6]),
    Setting::new(16, 2, [16, 32, 48]),
];

/// It is not built by the simplifier, which is on trial.
fn condition<'t>(kind: Kind, args: &[Term<'t>]) -> Term<'t> {
    args[0].terms.unsimplified(kind, Width::BOOL, args)
}

fn differ<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    (a != b).then(|| condition(Not, &[condition(Eq, &[a, b])]))
}

/// That the simplifier changes the value of an operation, unless it leaves that alone.
fn step<'t>(kind: Kind, width: Width, args: &[Term<'t>]) -> Option<Term<'t>> {
    differ(args[0].terms.unsimplified(kind, width, args), Term::apply(kind, width, args))
}

fn variables(terms: &Terms, width: Width) -> [Term<'_>; 2] {
    [0, 1].map(|it| terms.var(width, 2 * width.0 as u32 + it))
}

/// Terms of each shape that the simplifier looks into: those with no variables, and the others.
fn shapes(terms: &Terms, setting: Setting) -> [Vec<Term<'_>>; 2] {
    let (width, [p, _]) = (setting.width, variables(terms, Width::BOOL));
    let [x, y] = variables(terms, width);
    let (one, least) = (x.like(1), x.least());
    let mut closed = [0, 1, -1, 2, 3, -2, 255].map(|it| x.like(it)).to_vec();
    closed.push(least);
    let mut open = vec![x, y, !x, !y, y.negated(), x.plus(3), x - y, x ^ y, x & one];
    open.extend([x.shr(false, y), x.shr(true, y), p.ite(x, y), p.ite(one, x.like(2))]);
    open.extend([one << y, (one << y).plus(-1), x.like(2) << y, least.shr(false, y)]);
    let reversal = if setting.has_bytes() { BSwap } else { BitReverse };
    open.extend([x.unary(reversal), y.unary(reversal)]);
    for other in (1..4).map(Width) {
        let (count, [m, n]) = (terms.count(width, other).0, variables(terms, other));
        closed.extend([count, count.plus(-1)]);
        let casts = [(m, false), (n, false), (m, true), (m.like(1) << n, false)];
        let casts = casts.into_iter().filter(|_| other != width);
        open.extend(casts.filter_map(|(it, signed)| it.resize(signed, width)));
    }
    [closed, open]
}

fn prove_operations_on_two(setting: Setting, kind: Kind) {
    let terms = setting.terms();
    let ([closed, open], [x, y]) = (shapes(&terms, setting), variables(&terms, setting.width));
    let mut pairs: Vec<_> =
        closed.iter().flat_map(|&a| closed.iter().map(move |&b| [a, b])).collect();
    pairs.extend(closed.iter().flat_map(|&it| [[x, it], [it, y]]));
    for (place, &a) in open.iter().enumerate() {
        let next = open.get(place + 1).copied().unwrap_or(x);
        pairs.extend([[x, a], [a, y], [a, next], [a, x.like(0)], [a, x.like(-1)]]);
    }
    let width = x.binary(kind, y).width();
    let mut steps: Vec<_> = pairs.iter().filter_map(|args| step(kind, width, args)).collect();
    let as_written = terms.unsimplified(kind, width, &[x, y]);
    steps.extend(as_written.definition().and_then(|it| differ(as_written, it)));
    assert!(!steps.is_empty() && !terms.is_full());
    setting.z3_rules_out(&steps);
}

fn prove_other_operations(setting: Setting) {
    let (terms, width, mut steps) = (setting.terms(), setting.width, Vec::new());
    let ([x, _], [p, _]) = (variables(&terms, width), variables(&terms, Width::BOOL));
    for a in shapes(&terms, setting).concat() {
        let kinds =
            if setting.has_bytes() { &[BSwap][..] } else { &[Not, Ctlz, Cttz, Ctpop, BitReverse] };
        steps.extend(kinds.iter().filter_map(|&kind| step(kind, width, &[a])));
        for other in (0..4).map(Width) {
            let casts = match terms.widths.order(width, other) {
                Some(Ordering::Less) => &[ZExt, SExt][..],
                Some(Ordering::Greater) => &[Trunc],
                _ => &[],
            };
            steps.extend(casts.iter().filter_map(|&kind| step(kind, other, &[a])));
        }
        for condition in [p, !p, p.like(0), p.like(1)] {
            let choices = [[condition, a, x], [condition, x, a]];
            steps.extend(choices.iter().filter_map(|args| step(Ite, width, args)));
        }
    }
    assert!(!steps.is_empty() && !terms.is_full());
    setting.z3_rules_out(&steps);
}

fn prove_the_simplifier(setting: Setting) {
    let kinds = binary().filter(|kind| !setting.has_bytes() || !kind.is_product());
    kinds.for_each(|kind| prove_operations_on_two(setting, kind));
    prove_other_operations(setting);
}

#[test]
fn the_simplifier() {
    NARROW.into_iter().for_each(prove_the_simplifier);
    prove_the_simplifier(Setting::new(2, 0, [2, 3, 4]));
    let bytes = Setting::new(16, 1, [16, 32, 48]);
    prove_operations_on_two(bytes, Eq);
    prove_other_operations(bytes);
}

#[test]
#[ignore = "it takes a minute"]
fn the_simplifier_when_wider() {
    WIDER.into_iter().for_each(prove_the_simplifier);
}

#[test]
fn each_term_equals_its_polynomial() {
    for setting in [NARROW[0], NARROW[2]] {
        let (terms, mut faults) = (setting.terms(), Vec::new());
        let [x, y] = variables(&terms, setting.width);
        let operands = [x, y, x.like(3), x + y, x * y, !x];
        for kind in [Add, Sub, Mul, Shl, URem, SRem, Eq] {
            for (a, b) in operands.iter().flat_map(|&a| operands.map(|b| (a, b))) {
                let (term, other) = (a.binary(kind, b), a.plus(1).binary(kind, b.plus(1)));
                let low = term.resize(false, Width(1)).filter(|_| kind != Eq).unwrap_or(term);
                faults.extend(low.expansions().into_iter().filter_map(|[a, b]| differ(a, b)));
                for (term, merges) in [(term, false), (term ^ other, true)] {
                    let (new, equal) = term.by_ring_laws(merges);
                    let all = equal.into_iter().chain([[term, new]]);
                    faults.extend(all.filter_map(|[a, b]| differ(a, b)));
                }
            }
        }
        faults.sort_by_key(|it| it.id);
        faults.dedup();
        assert!(faults.len() > 100 && !terms.is_full());
        setting.z3_rules_out(&faults);
    }
}

/// Each model of a query is one of what it is tidied to, for some value of the new variables.
#[test]
fn tidying_loses_no_model() {
    for setting in NARROW {
        let (terms, mut faults) = (setting.terms(), Vec::new());
        let ([x, y], [p, q]) = (variables(&terms, setting.width), variables(&terms, Width::BOOL));
        let (count, bit) = (x.count(), x.like(1) << y);
        let has_one_bit = |it: Term<'_>| terms.get((it & it.plus(-1)).is(0).id);
        let mut facts = [!x, x ^ y, x + y, x - y, !x - y, x * y].map(|it| it.is(3)).to_vec();
        facts.extend([p, !p, p | x.sign(), p ^ q, q.ite(x, y).is(1), x.equals(y & x), x.sign()]);
        facts.push(!x.sign() & y.sign());
        facts.extend([has_one_bit(x), has_one_bit(x | y), has_one_bit(count), (x | y).equals(bit)]);
        facts.extend([!(x & bit).is(0), (x & bit).less(false, x * y), !(x * y).is(3)]);
        let remainders = [(x + y).binary(URem, count), (x - y) & count.plus(-1)];
        facts.extend(
            remainders.map(|it| it.less(false, (y.binary(URem, count) + x).binary(URem, count))),
        );
        for (place, &first) in facts.iter().enumerate() {
            for query in facts[..=place].iter().map(|&second| first & second) {
                let mut tidy = cases::tidy(query);
                let mut new = tidy.parts();
                new.retain(|it| it.is_var() && ![x, y, p, q].contains(it));
                for var in new {
                    let given = |it| tidy.replace(&mut FxHashMap::from_iter([(var, var.like(it))]));
                    tidy = terms.any((0..=setting.number().into()).map(given));
                }
                let fault = condition(And, &[query, condition(Not, &[tidy])]);
                faults.extend((tidy != query).then_some(fault));
            }
        }
        assert!(faults.len() > 100 && !terms.is_full());
        setting.z3_rules_out(&faults);
    }
}

/// Z3 finds that each reading allows the true values of these terms, on each input.
fn admit_each_input(setting: Setting, all: &[Term<'_>]) {
    let (terms, store, mut copies) = (all[0].terms, fixed::Terms::default(), FxHashMap::default());
    let mut vars: Vec<_> = all.iter().flat_map(|it| it.parts()).filter(|it| it.is_var()).collect();
    vars.sort_by_key(|it| it.id);
    vars.dedup();
    let mut copy =
        |it: &Term<'_>| it.with_variables(&setting.numbers, &store, &mut copies).unwrap();
    let count = terms.constant(setting.width, 0).count();
    let all: Vec<_> = vars.iter().chain(all).chain([&count]).map(|it| (*it, copy(it))).collect();
    let vars = &all[..vars.len()];
    for mut input in 0..1 << vars.iter().map(|it| it.1.width()).sum::<u32>() {
        let mut model = fixed::Model::default();
        for &(_, var) in vars {
            model.set(var, input);
            input >>= var.width();
        }
        let query = terms.all(all.iter().map(|&(it, copy)| it.is(model.eval(copy) as i128)));
        let numbers = [false, true].map(|signed| Reading::Numbers { signed });
        for reading in numbers.into_iter().chain([Reading::Places]) {
            let mut script = Script::new(query, reading);
            (0..2).for_each(|round| _ = script.deepen(round > 0));
            assert_eq!(
                is_unsat(script.text(), 5_000_000, 0),
                Some(false),
                "{reading:?}: {query:?}"
            );
        }
    }
}

fn prove_the_scripts(setting: Setting) {
    let terms = setting.terms();
    let [x, y] = variables(&terms, setting.width);
    let (one, wide) = (x.like(1), Width(setting.width.0 + 1));
    let (sum, quotient) = (x + y, x.binary(UDiv, y));
    let cast = |it: Term<'_>, signed, width| terms.get(it.resize(signed, width).unwrap().id);
    let groups = [
        binary()
            .filter(|it| !it.is_product() && !it.is_shift())
            .map(|it| x.binary(it, y))
            .collect(),
        binary().filter(|it| it.is_shift()).map(|it| x.binary(it, y)).collect(),
        binary().filter(|it| it.is_product()).map(|it| x.binary(it, y)).collect(),
        [Not, Ctlz, Cttz, Ctpop, BitReverse].map(|it| x.unary(it)).to_vec(),
        vec![x.plus(1), x.plus(-1), x.negated(), x * x.like(-3), x & x.like(6), x ^ x.least()],
        vec![x.sign().ite(x, y), x & y.low_mask(), x & (one << y).plus(-1), x & x.like(-1) << y],
        vec![x << one, x << x.count(), x * x.like(-2), terms.count(x.width(), wide).1],
        vec![x << sum, x << (x - y), x.like(3) << y],
        vec![quotient * x, x.shr(true, y) * y, quotient.binary(UDiv, x), x.binary(URem, quotient)],
        vec![cast(cast(x, true, wide) + cast(y, false, wide), false, setting.width)],
    ];
    for truth in [false, true] {
        let script = Script::new(terms.bool(truth), Reading::Places);
        assert_eq!(is_unsat(script.text(), 100_000, 0), Some(!truth));
    }
    groups.iter().for_each(|all| admit_each_input(setting, all));
}

#[test]
fn the_scripts_admit_every_run() {
    prove_the_scripts(Setting::new(2, 1, [2, 3, 4]));
}
