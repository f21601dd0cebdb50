//! The rewrites made as a term is built. Each keeps its value for all values of the variables.

use ops::{Op, mask};

use super::eval::compute;
use super::{Kind, Term};

impl<'t> Term<'t> {
    /// The simplest term known for an operation with at least one operand.
    pub fn apply(kind: Kind, width: u32, args: &[Term<'t>]) -> Term<'t> {
        let terms = args[0].terms;
        let mut padded = [0, 1, 2].map(|index| args[index.min(args.len() - 1)]);
        if let [Some(a), Some(b), Some(c)] = padded.map(Term::value) {
            return terms.constant(width, compute(kind, width, args[0].width(), [a, b, c]));
        }
        let rank = |term: Term<'_>| (term.value().is_some(), term.id);
        if kind.commutes() && rank(padded[0]) > rank(padded[1]) {
            padded.swap(0, 1);
        }
        let [a, b, c] = padded;
        let simpler = match kind {
            _ if terms.is_as_written && !has_constant_condition(kind, padded) => None,
            Kind::Not => (a.kind() == Kind::Not).then(|| a.arg(0)),
            Kind::Ite => choice(a, b, c),
            Kind::Extract(low) => part(a, low, width),
            Kind::Concat => joined(a, b),
            Kind::SignExtend => (a.kind() == kind).then(|| a.arg(0).resize_signed(width)),
            Kind::Float(op @ (Op::UiToFp | Op::SiToFp)) => converted(op, a, width),
            Kind::Float(_) => None,
            _ if a == b => with_itself(kind, a),
            _ if a.width() == 1 && kind == Kind::Eq => Some(!(a ^ b)),
            _ => {
                b.value().and_then(|bits| with_constant(kind, a, bits)).or_else(|| two(kind, a, b))
            }
        };
        simpler.unwrap_or_else(|| terms.intern(kind, width, &padded[..args.len()]))
    }
}

/// Whether it is a choice or a gate, with a condition that is known.
fn has_constant_condition(kind: Kind, [a, b, _]: [Term<'_>; 3]) -> bool {
    match kind {
        Kind::Ite => a.value().is_some(),
        Kind::And | Kind::Or => b.width() == 1 && b.value().is_some(),
        _ => false,
    }
}

fn choice<'t>(condition: Term<'t>, yes: Term<'t>, no: Term<'t>) -> Option<Term<'t>> {
    let nested = |arm: Term<'t>| arm.kind() == Kind::Ite && arm.arg(0) == condition;
    Some(match (condition.value(), yes.value(), no.value()) {
        (Some(0), ..) => no,
        (Some(_), ..) => yes,
        _ if yes == no => yes,
        _ if condition.kind() == Kind::Not => condition.arg(0).ite(no, yes),
        _ if nested(yes) => condition.ite(yes.arg(1), no),
        _ if nested(no) => condition.ite(yes, no.arg(2)),
        _ if yes.width() > 1 => return None,
        (_, Some(0), _) => !condition & no,
        (_, Some(_), _) => condition | no,
        (_, _, Some(0)) => condition & yes,
        (_, _, Some(_)) => !condition | yes,
        _ => return None,
    })
}

fn part(whole: Term<'_>, low: u32, width: u32) -> Option<Term<'_>> {
    Some(match whole.kind() {
        _ if width == whole.width() => whole,
        Kind::Extract(start) => whole.arg(0).extract(start + low, width),
        Kind::Concat => {
            let (high, rest) = (whole.arg(0), whole.arg(1));
            let seam = rest.width();
            if low >= seam {
                high.extract(low - seam, width)
            } else if low + width <= seam {
                rest.extract(low, width)
            } else {
                high.extract(0, low + width - seam).concat(rest.extract(low, seam - low))
            }
        }
        Kind::SignExtend => {
            let inner = whole.arg(0);
            let low = low.min(inner.width() - 1);
            inner.extract(low, width.min(inner.width() - low)).resize_signed(width)
        }
        Kind::Ite if whole.args().skip(1).all(is_divisible) => {
            whole.arg(0).ite(whole.arg(1).extract(low, width), whole.arg(2).extract(low, width))
        }
        _ => return None,
    })
}

/// An extension keeps the number that is converted.
fn converted(op: Op, number: Term<'_>, width: u32) -> Option<Term<'_>> {
    let (op, narrow) = match number.kind() {
        Kind::SignExtend if op == Op::SiToFp => (op, number.arg(0)),
        _ => (Op::UiToFp, number.unextended()?),
    };
    Some(Term::apply(Kind::Float(op), width, &[narrow]))
}

fn is_divisible(term: Term<'_>) -> bool {
    matches!(term.kind(), Kind::Const(_) | Kind::Concat)
}

fn joined<'t>(high: Term<'t>, low: Term<'t>) -> Option<Term<'t>> {
    match (high.kind(), low.kind()) {
        (Kind::Extract(upper), Kind::Extract(lower))
            if high.arg(0) == low.arg(0) && upper == lower + low.width() =>
        {
            Some(low.arg(0).extract(lower, high.width() + low.width()))
        }
        (Kind::Const(_), Kind::Concat) if low.arg(0).value().is_some() => {
            Some(high.concat(low.arg(0)).concat(low.arg(1)))
        }
        _ => None,
    }
}

fn with_itself(kind: Kind, a: Term<'_>) -> Option<Term<'_>> {
    Some(match kind {
        Kind::And | Kind::Or => a,
        Kind::Xor | Kind::Sub | Kind::URem | Kind::SRem => a.like(0),
        Kind::Eq => a.terms.bool(true),
        Kind::Ult | Kind::Slt => a.terms.bool(false),
        _ => return None,
    })
}

fn with_constant(kind: Kind, a: Term<'_>, bits: u128) -> Option<Term<'_>> {
    use Kind::*;
    let (width, ones) = (a.width(), bits == mask(a.width()));
    let negative = bits >> (width - 1) != 0;
    let size = if negative { bits.wrapping_neg() & mask(width) } else { bits };
    Some(match kind {
        Or | Xor | Add | Sub | Shl | LShr | AShr if bits == 0 => a,
        And | Mul if bits == 0 => a.like(0),
        Mul | UDiv if bits == 1 => a,
        SDiv if bits == 1 && width > 1 => a,
        And if ones => a,
        Or if ones => a.like(bits),
        Xor if ones => !a,
        Mul | SDiv if ones => -a,
        URem if a.kind() == URem && a.arg(1).value() == Some(bits) => a,
        SRem if ones || bits == 1 => a.like(0),
        Sub => a + a.like(bits.wrapping_neg()),
        UDiv if bits.is_power_of_two() => a.lshr(a.like(bits.ilog2().into())),
        URem if bits.is_power_of_two() => a & a.like(bits - 1),
        Mul if bits.is_power_of_two() => a << a.like(bits.ilog2().into()),
        Mul if negative && size < bits => -(a * a.like(size)),
        SDiv | SRem if size.is_power_of_two() && width > 1 => {
            // Rounding toward zero is rounding down after a negative dividend is moved up.
            let biased = a + a.sign().ite(a.like(size - 1), a.like(0));
            let quotient = biased.ashr(a.like(size.ilog2().into()));
            match kind {
                SRem => a - (biased & !a.like(size - 1)),
                _ if negative => -quotient,
                _ => quotient,
            }
        }
        MulOverflows { signed: false } if bits != 0 => a.like(mask(width) / bits).ult(a),
        MulOverflows { signed: true } if ones => a.equals(a.least()),
        MulOverflows { signed: true } if bits != 0 => {
            let (up, down) = (mask(width - 1) / size, (1 << (width - 1)) / size);
            let (below, above) = if negative { (up, down) } else { (down, up) };
            a.slt(a.like(below.wrapping_neg())) | a.like(above).slt(a)
        }
        AShr if bits >= width.into() => a.sign().resize_signed(width),
        Shl | LShr if bits >= width.into() => a.like(0),
        Ult | MulOverflows { .. } if bits == 0 => a.terms.bool(false),
        Eq if a.kind() == Ite && a.args().skip(1).all(|arm| arm.value().is_some()) => {
            a.arg(0).ite(a.arg(1).is(bits), a.arg(2).is(bits))
        }
        _ => return None,
    })
}

fn two<'t>(kind: Kind, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let opposite = b.kind() == Kind::Not && b.arg(0) == a;
    Some(match kind {
        Kind::And if opposite => a.like(0),
        Kind::Or | Kind::Xor if opposite => a.like(u128::MAX),
        Kind::Shl | Kind::LShr | Kind::AShr if a.is_false() => a,
        Kind::SDiv | Kind::SRem if b.kind() == Kind::Sub && b.arg(0).is_false() => {
            let plain = a.binary(kind, b.arg(1));
            // 0 and the least number are their own negations.
            let keeps_sign = b.arg(1).is(0) | b.arg(1).equals(b.least());
            if kind == Kind::SRem { plain } else { keeps_sign.ite(plain, -plain) }
        }
        Kind::UDiv | Kind::URem => {
            let (x, y) = a.both_unextended(b)?;
            let narrow = x.binary(kind, y).resize(a.width());
            if kind == Kind::UDiv { y.is(0).ite(a.like(u128::MAX), narrow) } else { narrow }
        }
        _ => return None,
    })
}
