//! The bounds of a result hold it, for any members of the bounds of the operands.

use ops::{Fact, Flags, Op, Operation, PredSet, Type};
use transfer::{Integer, Span, integers, sums};
use verify::formulas::{Kind, fact, lane_width};

use crate::binary::{Binary, at_once, binary, each_binary};
use crate::claims::{Claim, Input, Part, Subject, claims, has};
use crate::laws::{self, divides, lowest};
use crate::meaning::{self, with_each_flag};
use crate::narrow::low;
use crate::paths::{DUTIES, explore};
use crate::proof::{Proof, law};
use crate::store::{Term, terms, var};
use crate::symbol::{Unsigned, population};
use crate::widths::{proofs, widths};

proofs!(
    sums,
    gates,
    extremes,
    compares,
    counts,
    casts,
    products,
    quotients,
    addresses,
    recurrences,
    facts,
);

fn sums<const N: u32>(width: u32) {
    use Op::*;
    each_binary::<N>(&[Add, Sub, UAddSat, USubSat, SAddSat, SSubSat], width, of_sum::<N>);
}

/// The steps for the claims that rest on the spans of a sum: each span holds it.
fn of_sum<const N: u32>(
    &Binary { operation, a, b, result }: &Binary,
    proof: &mut Proof,
    claim: &mut Claim,
) {
    let spans = explore(|| match operation.op {
        Op::Sub => sums::spans(&a.bounds::<N>(), &sums::invert(&b.bounds()), Integer::ONE),
        _ => sums::spans(&a.bounds::<N>(), &b.bounds(), Integer::ZERO),
    });
    DUTIES.take();
    let (width, plain) = (result.width(), proof.clone());
    let parts = Term::all_parts(claim.conditions.iter().copied());
    for which in 0..2 {
        let ends = spans.map(|it| it[which].map(|it| [it.low.term(), it.high.term()]));
        let Some((path, &Some(ends))) = ends.paths().into_iter().find(|it| it.1.is_some()) else {
            continue;
        };
        let [low, high] = ends.map(|end| low(end, width));
        if parts.contains(&high.ult(low)) || parts.contains(&high.slt(low)) {
            let span = Span::new(width, Unsigned::<N>::holding(low), Unsigned::holding(high));
            let total = if operation.op == Op::Or { a.member + b.member } else { result };
            plain.show(&path, has(span, total));
            plain.show(&[], total.equals(result));
            proof.assume(terms().all(path.iter().copied()).implies(has(span, result)));
            proof.hidden.extend([low, high].into_iter().chain(path));
        }
    }
    if !proof.hidden.is_empty() {
        proof.hidden.push(result);
    }
}

fn gates<const N: u32>(width: u32) {
    each_binary::<N>(&[Op::And, Op::Or, Op::Xor], width, of_sum::<N>);
}

fn extremes<const N: u32>(width: u32) {
    each_binary::<N>(&[Op::UMin, Op::UMax, Op::SMin, Op::SMax], width, at_once);
    binary::<N>(Op::Abs.into(), [width, 1, width], at_once);
}

fn compares<const N: u32>(width: u32) {
    for (pred, flags) in
        PredSet::INT.iter().flat_map(|it| [(it, Flags::NONE), (it, Flags::SAMESIGN)])
    {
        binary::<N>(Operation::compare(pred, flags), [width, width, 1], at_once);
    }
    for to in widths().into_iter().filter(|to| (2..=N).contains(to)) {
        for op in [Op::SCmp, Op::UCmp] {
            binary::<N>(op.into(), [width, width, to], at_once);
        }
    }
}

fn counts<const N: u32>(width: u32) {
    for op in [Op::Ctlz, Op::Cttz] {
        binary::<N>(op.into(), [width, 1, width], at_once);
    }
    let a = Input::new("x", width);
    let ops = [Op::Ctpop, Op::BitReverse, Op::BSwap];
    for op in ops.into_iter().filter(|&op| op != Op::BSwap || width.is_multiple_of(16)) {
        let (x, (result, _)) = (a.member, meaning::integer(op.into(), width, &[a.member]));
        let steps = |proof: &mut Proof, claim: &mut Claim| {
            let parts = claim.goal.parts();
            for (known, some, all) in [(a.one, a.one, x), (a.zero, x, !a.zero)] {
                if op == Op::Ctpop && width > 8 && parts.contains(&known) {
                    proof.assume(laws::fewer_ones(some, all));
                    proof.hidden = [some, all].map(|it| population(it).arg(1)).into();
                }
            }
        };
        let function = || integers::unary(op.into(), width, &a.bounds::<N>());
        Subject::new::<N>(op.name(), &[a]).bounds_by_parts(result, function, steps);
    }
}

fn casts<const N: u32>(from: u32) {
    let a = Input::new("x", from);
    let pointer = |width| Some(Type::ptr(width, 0)).filter(|_| matches!(width, 16 | 32 | 64));
    for to in widths().into_iter().filter(|&to| to <= N) {
        let ints = (Some(Type::int(from)), Some(Type::int(to)));
        for (op, types) in [
            (Op::Trunc, Some(ints).filter(|_| to < from)),
            (Op::ZExt, Some(ints).filter(|_| to > from)),
            (Op::SExt, Some(ints).filter(|_| to > from)),
            (Op::PtrToInt, Some((pointer(from), ints.1))),
            (Op::IntToPtr, Some((ints.0, pointer(to)))),
        ] {
            let Some((Some(source), Some(target))) = types else { continue };
            for operation in with_each_flag(op) {
                let operand = (source, lane(source, a.member));
                let (result, defined) = meaning::scalar(operation, target, &[operand]);
                Subject::new::<N>(format!("{operation} to i{to}"), &[a])
                    .defined(defined)
                    .bounds(result.resize(to), || integers::unary(operation, to, &a.bounds::<N>()));
            }
        }
    }
}

/// An integer, or a pointer of any provenance with this address.
fn lane(ty: Type, bits: Term) -> Term {
    match lane_width(ty) - ty.width() {
        0 => bits,
        more => var("provenance", more).concat(bits),
    }
}

/// Adds that `p * q` divides `u * v`, and hides both.
fn multiple(proof: &mut Proof, [u, v]: [Term; 2], [p, q]: [Term; 2]) {
    let mut premises = Proof { hidden: vec![], ..proof.clone() };
    premises.derive(divides(p, u) & divides(q, v));
    premises.facts.retain(|it| !proof.facts.contains(it));
    premises.assume(laws::multiples(u, v, p, q));
    premises.hidden = vec![u * v, p * q];
    premises.members.extend((u * v + p * q).variables());
    premises.derive(divides(p * q, u * v));
    proof.assume(divides(p * q, u * v));
    proof.hidden.push(u * v);
    proof.hidden.extend((q.value() != Some(1)).then(|| p * q));
}

fn products<const N: u32>(width: u32) {
    each_binary::<N>(&[Op::Mul], width, |&Binary { a, b, result, .. }, proof, claim| {
        let (x, y) = (a.member, b.member);
        match claim.part {
            Part::Bits(..) => {
                let known = |it: Input| lowest(!(it.zero | it.one));
                proof.derive(a.is_ordered());
                multiple(proof, [x - a.one, y], [known(a), lowest(!b.zero)]);
                multiple(proof, [y - b.one, a.one], [known(b), lowest(!a.zero)]);
                proof.assume(law("expansion", [x, y, a.one, b.one], |_, [x, y, p, q]| {
                    (x * y).equals(p * q + (x - p) * y + (y - q) * p)
                }));
                proof.hidden.extend([result, a.one * b.one]);
                proof.facts.retain(|it| it.parts().iter().any(|it| proof.hidden.contains(it)));
            }
            Part::Sparse => {
                proof.assume(laws::powers(x, y));
                proof.hidden.push(result);
            }
            // That it is not zero may rest on either range, or on an odd factor.
            Part::Unsigned if claim.goal.variables().len() <= 2 => {
                proof.assume(laws::odd_factor(x, y) & laws::odd_factor(y, x));
                for flag in [Flags::NUW, Flags::NSW] {
                    of_ranges::<N>(proof, flag, a, b);
                }
            }
            Part::Unsigned => of_ranges::<N>(proof, Flags::NUW, a, b),
            Part::Signed => of_ranges::<N>(proof, Flags::NSW, a, b),
        }
    });
}

fn of_ranges<const N: u32>(proof: &mut Proof, flag: Flags, a: Input, b: Input) {
    if flag == Flags::NUW {
        let [x, y] = [a, b].map(|it| [it.member, it.ulo, it.uhi]);
        laws::order_products::<N, false>(proof, x, y);
    } else {
        let [x, y] = [a, b].map(|it| [it.member, it.slo, it.shi]);
        laws::order_products::<N, true>(proof, x, y);
    }
}

fn quotients<const N: u32>(width: u32) {
    let ops = [Op::UDiv, Op::SDiv, Op::URem, Op::SRem];
    each_binary::<N>(&ops, width, |&Binary { operation, a, b, result }, proof, claim| {
        let (x, y) = (a.member, b.member);
        let kinds = match operation.op {
            Op::UDiv | Op::URem => [Kind::UDiv, Kind::URem],
            _ => [Kind::SDiv, Kind::SRem],
        };
        proof.hint(!y.is(0));
        let [quotient, remainder] = kinds.map(|kind| x.binary(kind, y));
        let division = || {
            law(
                if kinds[0] == Kind::UDiv { "division" } else { "signed division" },
                [x, y],
                |_, [x, y]| x.binary(kinds[1], y).equals(x - x.binary(kinds[0], y) * y),
            )
        };
        match claim.part {
            Part::Bits(..) if matches!(operation.op, Op::UDiv | Op::SDiv) => {
                let is_odd = |_: &mut Proof, [u, v]: [Term; 2]| (u * v).bit(0).implies(u.bit(0));
                proof.assume(division() & law("odd numbers", [quotient, y], is_odd));
                proof.hidden = vec![quotient, remainder, quotient * y];
            }
            Part::Bits(..) => {
                multiple(proof, [y, quotient], [lowest(!b.zero), y.like(1)]);
                proof.assume(division());
                proof.hidden.push(result);
            }
            Part::Sparse => {
                let wraps = quotient.test(Kind::MulOverflows { signed: false }, y);
                proof.assume(division() & laws::factors_of_a_power(quotient, y));
                proof.assume(law("quotients", [x, y], |_, [x, y]| {
                    y.is(0) | !x.binary(Kind::UDiv, y).test(Kind::MulOverflows { signed: false }, y)
                }));
                proof.assume(laws::quotient_of_powers(x, y));
                proof.hidden = vec![quotient, remainder, quotient * y, wraps];
            }
            _ => {}
        }
    });
}

fn addresses<const N: u32>(width: u32) {
    if !matches!(width, 16 | 32 | 64) {
        return;
    }
    let (pointer, number) = (Type::ptr(width, 0), Type::int(width));
    let [x, align, index, scale, offset] = ["x", "align", "i", "j", "k"].map(|it| var(it, width));
    let mut subject = Subject::new::<N>("an aligned address", &[]);
    subject.proof.assume(align.is(0) | divides(align, x));
    subject.bounds(x, || integers::aligned(width, Unsigned::<N>::holding(align)));
    for gep in with_each_flag(Op::Gep).filter(|it| integers::stays_non_null(it.flags)) {
        let operands =
            [(pointer, lane(pointer, x)), (number, index), (number, scale), (number, offset)];
        let (result, defined) = meaning::scalar(gep, pointer, &operands);
        let mut proof = Proof::new(format!("{gep} of i{width}"));
        proof.hidden = vec![index * scale + offset];
        proof.show(&[defined, !x.is(0)], !result.resize(width).is(0));
    }
}

/// By induction: the bounds hold the start, and hold the next value if they hold one.
fn recurrences<const N: u32>(width: u32) {
    let (start, step, x) = (Input::new("x", width), Input::new("y", width), var("last", width));
    let ops = Op::ALL.iter().filter(|&&op| op <= Op::Or);
    for operation in ops.flat_map(|&op| with_each_flag(op)) {
        let function = || integers::recurrence(operation, &start.bounds::<N>(), &step.bounds());
        let mut subject = Subject::new::<N>(format!("a recurrence by {operation}"), &[start, step]);
        subject.bounds(start.member, function);
        let (next, defined) = meaning::integer(operation, width, &[x, step.member]);
        subject.proof.members = vec![x, step.member];
        let tree = subject.explore(function).map(|bounds| claims(bounds, x));
        for claim in tree.paths().into_iter().flat_map(|it| it.1) {
            let made = tree.fold(&|all| terms().bool(all.contains(claim)), &Term::ite);
            let applies = made & terms().all(claim.conditions.iter().copied());
            let fact = applies.implies(claim.goal);
            if !subject.proof.facts.contains(&fact) {
                subject.proof.facts.push(fact);
            }
        }
        subject.defined(defined).bounds_by_parts(next, function, |proof, claim| {
            match (operation.op, claim.part) {
                (Op::Mul, Part::Bits(..)) => {
                    multiple(proof, [x, step.member], [lowest(!start.zero), x.like(1)]);
                }
                (op, _) if op.may_trap() => proof.hint(!step.member.is(0)),
                (Op::Mul, Part::Sparse) => {
                    proof.assume(laws::powers(x, step.member));
                    proof.hidden.push(next);
                }
                _ => {}
            }
        });
    }
}

fn facts<const N: u32>(width: u32) {
    let (a, b) = (Input::new("x", width), Input::new("y", width));
    for (name, fact) in Fact::ALL {
        if matches!(fact, Fact::Implies(..)) && width > 1 {
            continue;
        }
        let mut subject = Subject::new::<N>(name, &[a, b]);
        let goal = || fact::holds(fact, &[a.member, b.member]);
        let proof = &mut subject.proof;
        match fact {
            Fact::NoWrap(Op::Mul, flag) => of_ranges::<N>(proof, flag, a, b),
            Fact::NoWrap(Op::Shl, Flags::NUW) => {
                laws::order_powers(proof, &[a.member << b.uhi, goal()], width);
            }
            Fact::NoWrap(Op::Shl, _) => {
                laws::order_shifts(proof, [a.member, a.slo, a.shi], [b.member, b.ulo, b.uhi]);
            }
            _ => {}
        }
        subject.shows(|| integers::follows(fact, &a.bounds::<N>(), &b.bounds()).then(goal));
    }
}
