//! The parts of the proofs about products, quotients, shifts and counts. Each is proved at each
//! width where it is used.

use transfer::Integer;
use verify::formulas::Kind;

use crate::claims::is_sparse;
use crate::engines::{BY_BITS, BY_CASES};
use crate::narrow::equal;
use crate::proof::{Proof, law};
use crate::store::Term;
use crate::symbol::{Symbol, population};

pub fn lowest(bits: Term) -> Term {
    bits & -bits
}

/// Whether `power`, a power of two or else the 0 that one wraps to, divides `number`.
pub fn divides(power: Term, number: Term) -> Term {
    is_sparse(power) & (number & (power - power.like(1))).is(0)
}

fn by_cases(proof: &mut Proof) {
    proof.engine = Some(BY_CASES);
}

/// A product of powers of two is one.
pub fn powers(p: Term, q: Term) -> Term {
    law("powers", [p, q], |proof, [p, q]| {
        by_cases(proof);
        (is_sparse(p) & is_sparse(q)).implies(is_sparse(p * q))
    })
}

/// What is left of `number` without its factor `power`, and that it is so.
fn cofactor(power: Term, number: Term) -> (Term, Term) {
    let rest = |power, number: Term| number.binary(Kind::UDiv, power);
    let fact = law("cofactors", [power, number], |proof, [power, number]| {
        by_cases(proof);
        let is_odd = (number & power).is(0) | rest(power, number).bit(0);
        divides(power, number).implies(number.equals(rest(power, number) * power) & is_odd)
    });
    (rest(power, number), fact)
}

/// Adds that `u * v` is some `t` times `p * q`, if `p` divides `u` and `q` divides `v`. Gives `t`.
fn factor(proof: &mut Proof, [u, v]: [Term; 2], [p, q]: [Term; 2]) -> Term {
    let ((m, of_u), (n, of_v)) = (cofactor(p, u), cofactor(q, v));
    let regrouped = law("regrouping", [u, v, m, n, p, q], |_, [u, v, m, n, p, q]| {
        (u.equals(m * p) & v.equals(n * q)).implies((u * v).equals((m * n) * (p * q)))
    });
    let odd =
        law("odd products", [m, n], |_, [m, n]| (m.bit(0) & n.bit(0)).implies((m * n).bit(0)));
    proof.assume(of_u & of_v & regrouped & odd & powers(p, q));
    proof.hidden.extend([u * v, m, n, m * p, n * q, m * n, p * q, (m * n) * (p * q)]);
    m * n
}

/// Trailing zeros add up.
pub fn multiples(u: Term, v: Term, p: Term, q: Term) -> Term {
    law("multiples", [u, v, p, q], |proof, [u, v, p, q]| {
        let rest = factor(proof, [u, v], [p, q]);
        proof.assume(law("one multiple", [rest, p * q], |proof, [rest, power]| {
            by_cases(proof);
            is_sparse(power).implies(divides(power, rest * power))
        }));
        (divides(p, u) & divides(q, v)).implies(divides(p * q, u * v))
    })
}

/// A factor of a power of two is one.
pub fn factors_of_a_power(u: Term, v: Term) -> Term {
    let is_exact = |u: Term, v: Term| !u.test(Kind::MulOverflows { signed: false }, v) & !v.is(0);
    let split = |[u, v, p, q]: [Term; 4]| {
        let is_lowest = |p: Term, u: Term| divides(p, u) & !(u & p).is(0);
        is_lowest(p, u) & is_lowest(q, v) & is_sparse(u * v)
    };
    law("factors of a power", [u, v], |proof, [u, v]| {
        let all = [u, v, lowest(u), lowest(v)];
        proof.assume(law("lowest bits", all, |proof, all @ [u, v, p, q]| {
            let rest = factor(proof, [u, v], [p, q]);
            proof.assume(law("odd multiples", [rest, p * q], |proof, [rest, power]| {
                by_cases(proof);
                let is_one = is_sparse(power) & rest.bit(0) & is_sparse(rest * power);
                is_one.implies((rest * power).equals(power))
            }));
            proof.assume(law("equal powers", [u * v, rest * (p * q)], |_, [a, b]| {
                a.equals(b).implies(is_sparse(a).equals(is_sparse(b)))
            }));
            split(all).implies((u * v).equals(p * q))
        }));
        proof.assume(law("equal products", all, |_, [u, v, p, q]| {
            (is_exact(u, v) & !u.ult(p) & !v.ult(q) & (u * v).equals(p * q)).implies(u.equals(p))
        }));
        proof.hidden =
            vec![u * v, all[2] * all[3], u.test(Kind::MulOverflows { signed: false }, v)];
        (is_exact(u, v) & is_sparse(u * v)).implies(is_sparse(u))
    })
}

/// Adds how the powers of two of the shift amounts in `formulas` are ordered, if all are below `width`.
pub fn order_powers(proof: &mut Proof, formulas: &[Term], width: u32) {
    let shifts = Term::all_parts(formulas.iter().copied()).into_iter();
    let shifts = shifts.filter(|it| matches!(it.kind(), Kind::Shl | Kind::LShr | Kind::AShr));
    let mut amounts: Vec<Term> = vec![];
    for by in shifts.map(|it| it.arg(1)).filter(|it| it.value().is_none()) {
        if !amounts.contains(&by) {
            for &other in &amounts {
                proof.hints.push(law("ordered powers", [by, other], |proof, [m, n]| {
                    proof.engine = Some(BY_BITS);
                    let size = m.width().max(n.width());
                    let [p, q] = [m, n].map(|by| (by.like(1) << by).resize(size));
                    let is_short = |by: Term| by.below(width.min(by.width()).into());
                    let is_alike = |m: Term, n: Term, p: Term, q| {
                        m.resize(size).ult(n.resize(size)).equals(p.ult(q))
                    };
                    (is_short(m) & is_short(n)).implies(is_alike(m, n, p, q) & is_alike(n, m, q, p))
                }));
            }
            amounts.push(by);
        }
    }
}

/// A longer shift of all ones leaves fewer.
pub fn longer_masks(near: Term, far: Term) -> Term {
    law("longer masks", [near, far], |proof, [near, far]| {
        proof.engine = Some(BY_BITS);
        let ones = near.like(u128::MAX);
        far.ult(near) | (ones << far & !(ones << near)).is(0)
    })
}

/// A shift right that drops only zeros gives zero only from zero.
pub fn lossless(kind: Kind, number: Term, by: Term) -> Term {
    law(
        if kind == Kind::AShr { "lossless ashr" } else { "lossless lshr" },
        [number, by],
        |proof, [number, by]| {
            proof.engine = Some(BY_CASES);
            let dropped = number & !(by.like(u128::MAX) << by);
            (dropped.is(0) & number.binary(kind, by).is(0)).implies(number.is(0))
        },
    )
}

/// Whether `number << by` is exact, read as signed.
fn stays(number: Term, by: Term) -> Term {
    number.equals((number << by).ashr(by))
}

/// Adds how `x << y`, read as signed, stands to the shifts of the ends of its range by the least and
/// the most, and when those are exact. It hides all those shifts.
pub fn order_shifts(proof: &mut Proof, [x, low, high]: [Term; 3], [y, least, most]: [Term; 3]) {
    let is_short = |by: Term| by.below(by.width().into());
    let limits = |by: Term| [by.least(), !by.least()].map(|it| it.ashr(by));
    for number in [x, low, high] {
        proof.assume(law("exact shifts", [number, most], |proof, [number, by]| {
            proof.engine = Some(BY_CASES);
            let [floor, ceiling] = limits(by);
            let is_within = !number.slt(floor) & !ceiling.slt(number);
            is_short(by)
                .implies(stays(number, by).equals(is_within) & floor.sign() & !ceiling.sign())
        }));
        for [m, n] in [[least, y], [y, most]] {
            proof.assume(law("longer shifts", [number, m, n], |proof, [number, m, n]| {
                order_powers(proof, &[number << m, number << n], m.width());
                let (near, far) = (number << m, number << n);
                let is_ordered = number.sign().ite(!near.slt(far), !far.slt(near));
                let premise = !n.ult(m) & is_short(n) & stays(number, n);
                premise.implies(stays(number, m)) & (premise & stays(number, m)).implies(is_ordered)
            }));
        }
        proof
            .hidden
            .extend([least, y, most].into_iter().flat_map(|by| [stays(number, by), number << by]));
    }
    for [u, v] in [[low, x], [x, high]] {
        proof.assume(law("larger shifts", [u, v, y], |proof, [u, v, by]| {
            proof.engine = Some(BY_CASES);
            let (first, second) = (stays(u, by), stays(v, by));
            let spreads = (!u.sign() & second).implies(first) & (v.sign() & first).implies(second);
            let is_ordered = (first & second).implies(!(v << by).slt(u << by));
            (is_short(by) & !v.slt(u)).implies(spreads & is_ordered)
        }));
    }
    proof.hidden.extend(limits(most));
}

/// Some of a number's bits are no more than all.
pub fn fewer_ones(some: Term, all: Term) -> Term {
    law("fewer ones", [some, all], |proof, [some, all]| {
        let (width, half) = (all.width(), all.width() / 2);
        if width > 8 {
            for (low, length) in [(0, half), (half, width - half)] {
                let [some, all] = [some, all].map(|it| it.extract(low, length));
                proof.assume(fewer_ones(some, all));
                proof.hidden.extend([some, all].map(|it| population(it).arg(1)));
            }
        }
        let is_bounded = population(all).below(u128::from(width) + 1);
        is_bounded & (some & !all).is(0).implies(!population(all).ult(population(some)))
    })
}

/// So is a quotient of them.
pub fn quotient_of_powers(p: Term, q: Term) -> Term {
    law("quotients of powers", [p, q], |proof, [p, q]| {
        by_cases(proof);
        (is_sparse(p) & is_sparse(q) & !q.is(0)).implies(is_sparse(p.binary(Kind::UDiv, q)))
    })
}

/// The product of two numbers in a word, saturated, and whether it does not fit their own width.
fn product<const N: u32, const S: bool>(u: Term, v: Term) -> (Symbol<N, S>, Term) {
    let (x, y) = (Symbol::<N, S>::holding(u), Symbol::holding(v));
    let (result, wraps) = x.overflowing(Kind::Mul, y);
    let least = if S { u.least() } else { u.like(0) };
    let (least, most) = (Symbol::holding(least), Symbol::holding(!least));
    (x.saturating_mul(y), wraps | result.below(least) | most.below(result))
}

/// A product grows or shrinks steadily with each factor, and so does its wrapping.
fn steady<const N: u32, const S: bool>(k: Term, u: Term, v: Term) -> Term {
    law("steady products", [k, u, v], |_, [k, u, v]| {
        let [(p, p_wraps), (q, q_wraps)] = [u, v].map(|it| product::<N, S>(k, it));
        let is_negative = |it: Term| it.sign() & it.terms.bool(S);
        let is_ordered = is_negative(k).ite(!p.below(q), !q.below(p));
        let spreads = (!is_negative(u) & p_wraps).implies(q_wraps)
            & (is_negative(v) & q_wraps).implies(p_wraps);
        Symbol::<N, S>::holding(v).below(Symbol::holding(u)) | is_ordered & spreads
    })
}

/// The terms in which the products of these pairs are taken in a word.
fn products<const N: u32, const S: bool>(pairs: &[[Term; 2]]) -> Vec<Term> {
    let each = pairs.iter().flat_map(|&[u, v]| {
        let (result, wraps) = Symbol::<N, S>::holding(u).overflowing(Kind::Mul, Symbol::holding(v));
        result.term().parts().into_iter().filter(|it| it.kind() == Kind::Mul).chain([wraps])
    });
    each.collect()
}

/// Adds that `x * y`, read as signed if `S`, lies between the products of the ends of their ranges,
/// and wraps only if one of those does. It hides all those products.
pub fn order_products<const N: u32, const S: bool>(
    proof: &mut Proof,
    [x, a, b]: [Term; 3],
    [y, c, d]: [Term; 3],
) {
    let word = Symbol::<N, S>::holding;
    let wraps = |x: Term, y| x.test(Kind::MulOverflows { signed: S }, y);
    let corners = |[a, b, c, d]: [Term; 4]| match S {
        true => vec![[a, c], [a, d], [b, c], [b, d]],
        false => vec![[a, c], [b, d]],
    };
    let fact = law("corners", [x, y, a, b, c, d], |proof, [x, y, a, b, c, d]| {
        let (whole, is_outside) = product::<N, S>(x, y);
        let mut steps = vec![[x, c, y], [x, y, d], [c, a, x], [d, x, b]];
        steps.extend([[c, x, b], [d, a, x]].into_iter().filter(|_| S));
        steps.into_iter().for_each(|[k, u, v]| proof.assume(steady::<N, S>(k, u, v)));
        let corners = corners([a, b, c, d]);
        proof.hidden = products::<N, S>(&[&corners[..], &[[x, y], [x, c], [x, d]]].concat());
        let each = || corners.iter().map(|&[u, v]| product::<N, S>(u, v));
        let is_between =
            |[low, it, high]: [Term; 3]| !word(it).below(word(low)) & !word(high).below(word(it));
        let premise = is_between([a, x, b]) & is_between([c, y, d]);
        let any = |formula: &dyn Fn(Symbol<N, S>, Term) -> Term| {
            x.terms.any(each().map(|(product, is_outside)| formula(product, is_outside)))
        };
        let last = if S { any(&|_, it| it) } else { product::<N, S>(b, d).1 };
        let ends = match S {
            true => [any(&|it, _| !whole.below(it)), any(&|it, _| !it.below(whole))],
            false => [!whole.below(product::<N, S>(a, c).0), !product::<N, S>(b, d).0.below(whole)],
        };
        x.terms.all([ends[0], ends[1], is_outside.implies(last)].map(|it| premise.implies(it)))
    });
    proof.assume(fact);
    proof.assume(law("exact products", [x, y], |_, [x, y]| {
        let (whole, is_outside) = product::<N, S>(x, y);
        let is_exact = equal(whole.term(), word(x * y).term());
        let is_zero = (x * y).is(0).implies(x.is(0) | y.is(0));
        is_outside.equals(wraps(x, y)) & (wraps(x, y) | is_exact) & (wraps(x, y) | is_zero)
    }));
    proof.hidden.extend(products::<N, S>(&[corners([a, b, c, d]), vec![[x, y]]].concat()));
    proof.hidden.extend([x * y, wraps(x, y)]);
}

/// An odd factor loses nothing.
pub fn odd_factor(u: Term, v: Term) -> Term {
    law("odd factors", [u, v], |proof, [u, v]| {
        proof.assume(law("odd factors of a multiple", [u, v, lowest(v)], |proof, [u, v, q]| {
            let rest = factor(proof, [u, v], [u.like(1), q]);
            proof.assume(law("odd multiples of a power", [rest, q], |proof, [rest, power]| {
                proof.engine = Some(BY_CASES);
                (is_sparse(power) & rest.bit(0) & (rest * power).is(0)).implies(power.is(0))
            }));
            proof.hidden.retain(|&it| it != u && it != q);
            (u.bit(0) & divides(q, v) & !(v & q).is(0)).implies(!(u * v).is(0))
        }));
        proof.hidden.push(u * v);
        (u.bit(0) & (u * v).is(0)).implies(v.is(0))
    })
}
