//! What is done to bounds and spans themselves: tightening, joining, asking, and narrowing by a guard.

use ops::{Analysis, Flags, Op, Operation, Pred, PredSet};
use transfer::{Bounds, Span, given};
use verify::formulas::{PredTerm, fact};

use crate::claims::{Input, Subject, Symbolic, fits, has, is_sparse};
use crate::meaning::{self, with_each_flag};
use crate::narrow::{equal, low};
use crate::store::{Term, terms, var};
use crate::symbol::{Symbol, Unsigned};
use crate::widths::{proofs, widths};

proofs!(tightening, lattice, answers, spans, guards, guards_on_results);

type Step<const N: u32> = fn(Symbolic<N>) -> Symbolic<N>;

/// Whether the ends are in order and the known bits agree, as [`Input::is_ordered`] assumes.
fn is_ordered<const N: u32>(it: &Symbolic<N>) -> Term {
    equal((it.zero & it.one).term(), terms().constant(N, 0))
        & !it.uhi.below(it.ulo)
        & !it.shi.below(it.slo)
}

fn tightening<const N: u32>(width: u32) {
    let a = Input::new("x", width);
    let steps: [(&str, Step<N>); 5] = [
        ("ranges_from_bits", Bounds::ranges_from_bits),
        ("signed_from_unsigned", Bounds::signed_from_unsigned),
        ("unsigned_from_signed", Bounds::unsigned_from_signed),
        ("bits_from_range", Bounds::bits_from_range),
        ("settled", Bounds::settled),
    ];
    // With no member, ends may have crossed and left the width.
    let loose = || {
        let [ulo, slo, shi] = ["ulo", "slo", "shi"].map(|name| var(name, N));
        let (ulo, slo, shi) = (Symbol::Term(ulo), Symbol::Term(slo), Symbol::Term(shi));
        Bounds { ulo, slo, shi, ..a.bounds::<N>() }
    };
    for (name, step) in steps {
        Subject::new::<N>(name, &[a]).bounds(a.member, || step(a.bounds()));
        Subject::new::<N>(format!("{name} at i{width}, with no member,"), &[]).shows(|| {
            let after = step(loose());
            let ordered = if name == "settled" { is_ordered(&after) } else { terms().bool(true) };
            Some(fits(&loose()).implies(fits(&after) & ordered))
        });
    }
    if width <= 3 {
        Subject::new::<N>("tighten", &[a]).bounds(a.member, || a.bounds::<N>().tightened());
    }
}

fn lattice<const N: u32>(width: u32) {
    let (a, b) = (Input::new("x", width), Input::new("y", width));
    let (x, mut subject) = (a.member, Subject::new::<N>("the making of bounds", &[a, b]));
    let word = var("word", N);
    subject.bounds(x, || Symbolic::<N>::unknown(width));
    subject.bounds(low(word, width), || Bounds::exactly(width, Unsigned::<N>::Term(word)));
    subject.bounds(x, || a.bounds::<N>().resized::<Unsigned<128>>());
    if width <= 64 {
        subject.bounds(x, || a.bounds::<N>().resized::<Unsigned<64>>());
    }
    subject.shows(|| a.bounds::<N>().is_unknown().then(|| a.holds(var("z", width))));
    let joined = || a.bounds::<N>().join(&b.bounds());
    for input in [a, b] {
        let mut either = Subject::new::<N>("join", &[input]);
        either.bounds(input.member, joined);
        either.proof = subject.safety.clone();
        either.shows(|| Some(is_ordered(&joined())));
    }
    subject.proof.assume(b.holds(x));
    subject.bounds(x, || a.bounds::<N>().meet(&b.bounds()));
}

fn answers<const N: u32>(width: u32) {
    let a = Input::new("x", width);
    let (x, subject) = (a.member, Subject::new::<N>("an answer", &[a]));
    for (_, analysis) in Analysis::ALL {
        subject.shows(|| {
            let answer = low(a.bounds::<N>().bound(analysis).term(), width);
            Some(fact::allows(analysis, answer, x) & fact::is_possible(analysis, answer))
        });
    }
    subject.shows(|| Some(low(a.bounds::<N>().constant()?.term(), width).equals(x)));
    subject.shows(|| a.bounds::<N>().is_power_of_two().then(|| is_sparse(x) & !x.is(0)));
    subject.shows(|| Some((x & !low(a.bounds::<N>().possible().term(), width)).is(0)));
}

fn span<const N: u32>(name: &str, width: u32) -> Span<Unsigned<N>> {
    let [low, high] = ["low", "high"].map(|end| var(&format!("{name}.{end}"), width));
    Span::new(width, Symbol::holding(low), Symbol::holding(high))
}

fn has_any<const N: u32>(span: Option<Span<Unsigned<N>>>, x: Term) -> Term {
    span.map_or(terms().bool(false), |span| has(span, x))
}

fn spans<const N: u32>(width: u32) {
    let (a, p, q) = (Input::new("x", width), span::<N>("p", width), span::<N>("q", width));
    let (x, y) = (a.member, var("y", width));
    let subject = Subject::new::<N>(format!("spans of i{width}"), &[]);
    let (word, truth) = (Unsigned::holding, |truth| terms().bool(truth));
    subject.shows(|| Some(has(p, x).equals(truth(p.contains(word(x))))));
    subject.shows(|| Some(has(p.minus(word(y)), x).equals(has(p, x + y))));
    subject.shows(|| Some(has_any(p.complement(), x) ^ has(p, x)));
    subject.shows(|| Some(has(p.union(q)?, x).equals(has(p, x) | has(q, x))));
    subject.shows(|| p.is_full().then(|| has(p, x)));
    subject.shows(|| {
        let answer = truth(given::membership(p, q)?);
        Some(has(p, x).implies(has(q, x).equals(answer)))
    });
    for pred in PredSet::INT.iter() {
        let holds = PredTerm::fixed(terms(), pred).compare(x, y);
        subject.shows(|| Some(has_any(Span::of_compare(pred, width, word(y)), x).equals(holds)));
    }
    let mut subject = Subject::new::<N>("with_span", &[a]);
    subject.proof.assume(has(p, x));
    subject.bounds(x, || a.bounds().with_span(p));
}

fn compares() -> impl Iterator<Item = Operation> + Clone {
    let flagged =
        |pred: Pred| [Flags::NONE, Flags::SAMESIGN].map(|it| Operation::compare(pred, it));
    PredSet::INT.iter().flat_map(flagged)
}

fn guards<const N: u32>(width: u32) {
    let (a, b) = (Input::new("x", width), Input::new("y", width));
    let run = |operation| meaning::integer(operation, 1, &[a.member, b.member]);
    for known @ Operation { pred, flags, .. } in compares() {
        let (holds, defined) = run(known);
        let subject =
            Subject::new::<N>(format!("a guard {known}"), &[a, b]).defined(holds & defined);
        subject.bounds(a.member, || given::compare(a.bounds::<N>(), pred, flags, &b.bounds()));
        for asked in compares() {
            let Some(answer) = given::same_operands(known, asked) else { continue };
            let (result, defined) = run(asked);
            subject.proof.show(&[defined], result.is(answer.into()));
        }
    }
    for (trunc, truth) in with_each_flag(Op::Trunc).flat_map(|it| [(it, false), (it, true)]) {
        if width > 1 {
            let (bit, defined) = meaning::integer(trunc, 1, &[a.member]);
            Subject::new::<N>(format!("a guard {trunc}"), &[a])
                .defined(defined & bit.is(truth.into()))
                .bounds(a.member, || given::low_bit(a.bounds::<N>(), trunc.flags, truth));
        }
    }
}

fn guards_on_results<const N: u32>(width: u32) {
    let (a, seen, constant) = (Input::new("x", width), Input::new("y", width), var("z", width));
    let given_that = |op: Op, seen: Input, (result, defined): (Term, Term)| {
        let mut subject = Subject::new::<N>(format!("a guard on {}", op.name()), &[a]);
        subject.proof.members.push(constant);
        subject.proof.assume(seen.holds(result) & defined);
        subject
    };
    for &op in Op::ALL.iter().filter(|&&op| op <= Op::Xor) {
        let function = || {
            let (bounds, constant) = (a.bounds::<N>(), Symbol::holding(constant));
            given::result(bounds, op, constant, &seen.bounds()).unwrap_or(bounds)
        };
        let result = meaning::integer(op.into(), width, &[a.member, constant]);
        given_that(op, seen, result).bounds(a.member, function);
    }
    for to in widths().into_iter().filter(|&to| to > width) {
        let seen = Input::new("y", to);
        given_that(Op::ZExt, seen, meaning::integer(Op::ZExt.into(), to, &[a.member]))
            .bounds(a.member, || given::extension(a.bounds::<N>(), &seen.bounds()));
    }
}
