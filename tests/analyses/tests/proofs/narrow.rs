//! Operations on whole words, built on as few bits as their operands have.
//!
//! A narrow value then gives the same query in either size of word, in the terms of its own width.

use verify::formulas::Kind;

use crate::store::Term;

/// How many low bits `term` is known to be the extension of.
pub fn size(term: Term, signed: bool) -> u32 {
    let width = term.width();
    let bits = match (term.value(), term.unextended()) {
        (Some(bits), _) if signed && bits >> (width - 1) != 0 => return size(!term, true),
        (Some(bits), _) => u128::BITS - bits.leading_zeros(),
        (_, Some(inner)) => inner.width(),
        _ if signed && term.kind() == Kind::SignExtend => return term.arg(0).width(),
        _ => width,
    };
    (bits + u32::from(signed)).clamp(1, width)
}

fn extend(term: Term, width: u32, signed: bool) -> Term {
    if signed { term.resize_signed(width) } else { term.resize(width) }
}

/// The low `width` bits.
pub fn low(term: Term, width: u32) -> Term {
    let part = |index| low(term.arg(index), width);
    match term.kind() {
        _ if width == term.width() => term,
        Kind::And | Kind::Or | Kind::Xor | Kind::Add | Kind::Sub | Kind::Mul => {
            part(0).binary(term.kind(), part(1))
        }
        Kind::Not => !part(0),
        Kind::Ite => term.arg(0).ite(part(1), part(2)),
        Kind::Shl => part(0) << amount(term.arg(1), width),
        Kind::SignExtend if term.arg(0).width() >= width => part(0),
        Kind::Concat if term.arg(1).width() >= width => part(1),
        _ => term.resize(width),
    }
}

/// The amount that shifts `width` bits as `by` does.
fn amount(by: Term, width: u32) -> Term {
    let short = low(by, width);
    if size(by, false) <= width {
        return short;
    }
    less(by, by.like(width.into()), false).ite(short, short.like(width.into()))
}

/// The fewest bits that both extend alike, and whether they do so by their signs.
fn common(a: Term, b: Term) -> (u32, bool) {
    [false, true]
        .map(|signed| (size(a, signed).max(size(b, signed)), signed))
        .into_iter()
        .min()
        .unwrap()
}

/// `operation`, which must give the extension of its result on the bits that both extend.
fn alike(a: Term, b: Term, operation: impl Fn(Term, Term) -> Term) -> Term {
    let (bits, signed) = common(a, b);
    extend(operation(low(a, bits), low(b, bits)), a.width(), signed)
}

pub fn not(a: Term) -> Term {
    if a.kind() == Kind::SignExtend { (!a.arg(0)).resize_signed(a.width()) } else { !a }
}

pub fn gate(kind: Kind, a: Term, b: Term) -> Term {
    match size(a, false).min(size(b, false)) {
        bits if kind == Kind::And && bits < a.width() => {
            (low(a, bits) & low(b, bits)).resize(a.width())
        }
        _ => alike(a, b, |a, b| a.binary(kind, b)),
    }
}

pub fn choose(condition: Term, yes: Term, no: Term) -> Term {
    alike(yes, no, |yes, no| condition.ite(yes, no))
}

pub fn equal(a: Term, b: Term) -> Term {
    let (bits, _) = common(a, b);
    low(a, bits).equals(low(b, bits))
}

pub fn less(a: Term, b: Term, signed: bool) -> Term {
    let (bits, by_sign) = common(a, b);
    let signed = signed && (by_sign || bits == a.width());
    let (a, b) = (low(a, bits), low(b, bits));
    let least = if signed { a.least() } else { a.like(0) };
    match signed {
        _ if b == least || a == !least => a.terms.bool(false),
        true => a.slt(b),
        false => a.ult(b),
    }
}

/// A sum, a difference or a product, and whether it wraps.
pub fn arithmetic(kind: Kind, a: Term, b: Term, signed: bool) -> (Term, Term) {
    let by_sign = signed || kind == Kind::Sub;
    let (width, first, second) = (a.width(), size(a, by_sign), size(b, by_sign));
    let bits = if kind == Kind::Mul { first + second } else { first.max(second) + 1 };
    let narrow = || extend(low(a, bits).binary(kind, low(b, bits)), width, by_sign);
    let result = if bits < width { narrow() } else { a.binary(kind, b) };
    let wraps = match kind {
        Kind::Sub if !signed => less(a, b, false),
        _ if bits <= width => a.terms.bool(false),
        Kind::Add if signed => a.sign().equals(b.sign()) & (result.sign() ^ a.sign()),
        Kind::Sub => (a.sign() ^ b.sign()) & (result.sign() ^ a.sign()),
        Kind::Add => result.ult(a),
        _ => a.test(Kind::MulOverflows { signed }, b),
    };
    (result, wraps)
}

/// A quotient or a remainder, if the divisor is not zero.
pub fn division(kind: Kind, a: Term, b: Term) -> Term {
    let signed = kind == Kind::SDiv;
    let bits = (size(a, signed).max(size(b, signed)) + u32::from(signed)).min(a.width());
    extend(low(a, bits).binary(kind, low(b, bits)), a.width(), signed)
}

pub fn shift_right(a: Term, by: Term, signed: bool) -> Term {
    let (kind, bits) = (if signed { Kind::AShr } else { Kind::LShr }, size(a, signed));
    match by.value() {
        Some(by) if !signed && bits == a.width() && by < bits.into() => {
            a.extract(by as u32, bits - by as u32).resize(bits)
        }
        _ => extend(low(a, bits).binary(kind, amount(by, bits)), a.width(), signed),
    }
}
