//! True statements about products, quotients and rounding, for engines that treat them as unknown values.

use ops::{Const, Op, Type};

use super::{conversions, formats};
use crate::term::smtlib::is_costly;
use crate::term::{Kind, Term};

/// With more costly terms than this, their pairs are too many to relate.
const MAX_RELATED: usize = 8;

/// A formula with the same models, which says more when its costly terms are hidden.
pub fn strengthen(query: Term<'_>) -> Term<'_> {
    if query.parts().into_iter().any(is_rare_float) {
        return query;
    }
    let query = query.rebuild(|term| through_magnitudes(term).unwrap_or(term));
    // The law of whole numbers knows conversions as they are written.
    let rounds = |it: &Term<'_>| matches!(it.kind(), Kind::Float(Op::FAdd | Op::FMul));
    let query = match query.parts().iter().any(rounds) {
        true => query,
        false => query.rebuild(|term| conversions::through_magnitudes(term).unwrap_or(term)),
    };
    let query = query & query.terms.all(query.parts().into_iter().filter_map(of_division));
    let query = query.with_products_expanded();
    let costly: Vec<_> = query.parts().into_iter().filter(|&part| is_costly(part)).collect();
    query & query.terms.all(laws(&costly))
}

/// Whether a term rounds from or to a `bfloat` or an `fp128`, of which no law has been proved.
pub fn is_rare_float(term: Term<'_>) -> bool {
    let Kind::Float(op) = term.kind() else { return false };
    let is_rare = |float: Term<'_>| !matches!(float.width(), 16 | 32 | 64);
    !matches!(op, Op::FpToUi | Op::FpToSi) && is_rare(term)
        || !matches!(op, Op::UiToFp | Op::SiToFp) && is_rare(term.arg(0))
}

/// What is known of these costly terms.
pub fn laws<'t>(costly: &[Term<'t>]) -> Vec<Term<'t>> {
    let mut laws: Vec<_> =
        costly.iter().copied().filter_map(|it| of_product(it).or(of_rounding(it))).collect();
    laws.extend(formats::laws(&costly[..costly.len().min(MAX_RELATED)]));
    laws.extend(costly.iter().copied().filter_map(of_signed_sum).flatten());
    laws.extend(costly.iter().copied().filter_map(of_whole_numbers));
    laws.extend(conversions::laws(&costly[..costly.len().min(MAX_RELATED)]));
    for (place, &first) in costly.iter().enumerate().filter(|_| costly.len() <= MAX_RELATED) {
        laws.extend(costly[..place].iter().filter_map(|&second| of_pair(first, second)));
        laws.extend(costly.iter().filter_map(|&other| of_exact_reciprocal(first, other)));
    }
    laws
}

/// A float sum in which only operands that are not zero are rounded. The sign that `nsz` chooses
/// for a zero then has no bearing on the rounding.
pub fn zeros_apart<'t>(term: Term<'t>) -> Option<Term<'t>> {
    let (a, b) = (term.kind() == Kind::Float(Op::FAdd)).then(|| (term.arg(0), term.arg(1)))?;
    let not_zero = |it: Term<'t>| it.replace([(it.is_zero(), term.terms.bool(false))]);
    let rounded = Term::apply(term.kind(), term.width(), &[not_zero(a), not_zero(b)]);
    let nan = term.like(Const::nan(Type::float(term.width())).bits());
    let alone = |it: Term<'t>| it.is_nan().ite(nan, it);
    let with_zero = b.is_zero().ite(a.is_zero().ite(a & b, alone(a)), alone(b));
    Some((a.is_zero() | b.is_zero()).ite(with_zero, rounded))
}

/// That a rounding is the same with these operands. None tells one NaN from another.
pub fn rounds_alike<'t>(first: Term<'t>, operands: &[Term<'t>]) -> Term<'t> {
    let of_floats = !matches!(first.kind(), Kind::Float(Op::UiToFp | Op::SiToFp));
    let alike = |(a, b): (Term<'t>, Term<'t>)| match of_floats {
        true => a.equals(b) | a.is_nan() & b.is_nan(),
        false => a.equals(b),
    };
    first.terms.all(first.args().zip(operands.iter().copied()).map(alike))
}

fn through_magnitudes(term: Term<'_>) -> Option<Term<'_>> {
    let (a, b) = (term.arg(0), term.arg(1));
    let (kind, negative) = match term.kind() {
        Kind::SDiv => (Kind::UDiv, a.sign() ^ b.sign()),
        Kind::SRem => (Kind::URem, a.sign()),
        _ => return None,
    };
    let magnitude = a.sign().ite(-a, a).binary(kind, b.sign().ite(-b, b));
    Some(negative.ite(-magnitude, magnitude))
}

fn of_division(term: Term<'_>) -> Option<Term<'_>> {
    let (a, b) =
        matches!(term.kind(), Kind::UDiv | Kind::URem).then(|| (term.arg(0), term.arg(1)))?;
    let (quotient, remainder) = (a.binary(Kind::UDiv, b), a.binary(Kind::URem, b));
    let bounded =
        remainder.ult(b) & !a.ult(remainder) & !a.ult(quotient) & quotient.is(0).equals(a.ult(b));
    Some((b.is(0) | bounded) & (quotient * b + remainder).equals(a))
}

fn of_product(term: Term<'_>) -> Option<Term<'_>> {
    let (a, b) = (term.kind() == Kind::Mul).then(|| (term.arg(0), term.arg(1)))?;
    let by_factor = [(a, b), (b, a)].map(|(factor, other)| {
        factor.is(0).implies(term.is(0))
            & factor.is(1).implies(term.equals(other))
            & (factor.bit(0) & term.is(0)).implies(other.is(0))
    });
    let low_bits = match a.both_unextended(b) {
        Some((x, y)) => term.resize(x.width()).equals(x * y),
        None => term.bit(0).equals(a.bit(0) & b.bit(0)),
    };
    Some(by_factor[0] & by_factor[1] & low_bits)
}

/// The results that need no rounding.
fn of_rounding<'t>(term: Term<'t>) -> Option<Term<'t>> {
    let Kind::Float(op @ (Op::FAdd | Op::FMul | Op::FDiv)) = term.kind() else { return None };
    let (a, b) = (term.arg(0), term.arg(1));
    let one = Const::from_double(Type::float(a.width()), 1f64.to_bits())?.bits();
    let unit = |a: Term<'t>, b: Term<'t>| {
        b.magnitude().is(one).implies(term.magnitude().equals(a.magnitude()))
    };
    let opposite = a.equals(b.negated());
    let (invalid, exact) = match op {
        Op::FAdd => {
            let absorbs = [(a, b), (b, a)].map(|(a, b)| {
                (a.is_infinite() | b.is_zero() & !a.is_zero()).implies(term.equals(a))
            });
            let zeros = a.is_zero() & b.is_zero();
            let zero = term.is_zero().equals(opposite | zeros)
                & term.is_zero().implies(term.sign().equals(a.sign() & b.sign()));
            (a.is_infinite() & opposite, absorbs[0] & absorbs[1] & zero)
        }
        _ => {
            let (shrinks, grows) = if op == Op::FMul {
                (b.is_zero(), b.is_infinite())
            } else {
                (b.is_infinite(), b.is_zero())
            };
            let (zero, infinite) = (a.is_zero() | shrinks, a.is_infinite() | grows);
            let by_itself = a.equals(b).implies(term.is(one));
            let units = unit(a, b) & if op == Op::FMul { unit(b, a) } else { by_itself };
            (
                zero & infinite,
                zero.implies(term.is_zero()) & infinite.implies(term.is_infinite()) & units,
            )
        }
    };
    let nan = a.is_nan() | b.is_nan() | invalid;
    Some(term.is_nan().equals(nan) & (nan | exact))
}

/// A power of two has an exact reciprocal, so a product with that is the same number to round.
pub fn of_exact_reciprocal<'t>(quotient: Term<'t>, product: Term<'t>) -> Option<Term<'t>> {
    let applies = [quotient.kind(), product.kind()] == [Op::FDiv, Op::FMul].map(Kind::Float)
        && quotient.width() == product.width();
    applies.then(|| {
        let operands = |it: Term<'t>| [it.arg(0).magnitude(), it.arg(1).magnitude()];
        let ([a, b], [x, y]) = (operands(quotient), operands(product));
        // The two exponents, with their biases, add up to twice that of 1.
        let sum = 2 * conversions::bits(quotient, 1.0);
        let is_power = b.resize(quotient.precision() - 1).is(0) & !b.is(0) & b.below(sum);
        let are_factors = |x: Term<'t>, y: Term<'t>| x.equals(a) & y.equals(b.like(sum) - b);
        (is_power & !quotient.arg(0).is_nan() & (are_factors(x, y) | are_factors(y, x)))
            .implies(quotient.magnitude().equals(product.magnitude()))
    })
}

/// The conversions, from one type, that the two operands may be.
fn converted_operands<'t>(term: Term<'t>) -> Option<[Term<'t>; 2]> {
    let conversion = |operand: Term<'t>| {
        let converts =
            |part: &Term<'t>| matches!(part.kind(), Kind::Float(Op::UiToFp | Op::SiToFp));
        operand.parts().into_iter().rfind(converts).filter(|it| it.width() == term.width())
    };
    Some([conversion(term.arg(0))?, conversion(term.arg(1))?])
        .filter(|[a, b]| a.arg(0).width() == b.arg(0).width())
}

/// The sum or the difference of two whole numbers, of either sign, is that of the integers.
pub fn of_signed_sum<'t>(term: Term<'t>) -> Option<Vec<Term<'t>>> {
    let [a, b] = (term.kind() == Kind::Float(Op::FAdd)).then(|| converted_operands(term))??;
    let is_signed = |float: Term<'t>| {
        float.terms.bool(float.kind() == Kind::Float(Op::SiToFp)) | !float.arg(0).sign()
    };
    let (x, y) = (a.arg(0), b.arg(0));
    let less = |x: Term<'t>, y: Term<'t>| (x - y, ((x ^ y) & (x ^ (x - y))).sign());
    let cases = [
        ([a, b], (x + y, (!(x ^ y) & (x ^ (x + y))).sign())),
        ([a, b.negated()], less(x, y)),
        ([a.negated(), b], less(y, x)),
    ];
    let fits = |float| is_signed(float) & conversions::is_exact(float);
    let sums = cases.map(|([left, right], (whole, wraps))| {
        let rounded = Term::apply(Kind::Float(Op::SiToFp), term.width(), &[whole]);
        let operands = term.arg(0).equals(left) & term.arg(1).equals(right);
        (fits(a) & fits(b) & operands & !wraps).implies(term.equals(rounded))
    });
    let is_number = |float: Term<'t>| !float.is_nan() & !float.is_infinite();
    Some(sums.into_iter().chain([a, b].map(|it| fits(it).implies(is_number(it)))).collect())
}

/// A sum or a product is the exact one, rounded once. Of whole numbers, that is a conversion.
fn of_whole_numbers<'t>(term: Term<'t>) -> Option<Term<'t>> {
    let Kind::Float(op @ (Op::FAdd | Op::FMul)) = term.kind() else { return None };
    let [a, b] = converted_operands(term)?;
    let (x, y) = (a.arg(0), b.arg(0));
    let is_exact = |float: Term<'t>| {
        let is_negative =
            float.arg(0).sign() & term.terms.bool(float.kind() == Kind::Float(Op::SiToFp));
        !is_negative & float.arg(0).below(1 << term.precision())
    };
    let is_plain = |float: Term<'t>| !float.sign() & !float.is_nan() & !float.is_infinite();
    let (whole, wraps) = match op {
        Op::FAdd => (x + y, (x + y).ult(x)),
        _ => (x * y, x.test(Kind::MulOverflows { signed: false }, y)),
    };
    let rounded = Term::apply(Kind::Float(Op::UiToFp), term.width(), &[whole]);
    let applies = term.arg(0).equals(a) & term.arg(1).equals(b) & !wraps;
    let law = is_plain(a) & is_plain(b) & !rounded.sign() & applies.implies(term.equals(rounded));
    Some((is_exact(a) & is_exact(b)).implies(law))
}

/// Equal operands give equal results, opposite addends opposite sums, and an odd factor loses nothing.
fn of_pair<'t>(first: Term<'t>, second: Term<'t>) -> Option<Term<'t>> {
    let shape = |term: Term<'_>| (term.kind(), term.width(), term.arg(0).width());
    if shape(first) != shape(second) {
        return None;
    }
    let same = first.equals(second);
    let mut lemma =
        first.terms.all(first.args().zip(second.args()).map(|(a, b)| a.equals(b))).implies(same);
    let [a, b, c, d] = [first.arg(0), first.arg(1), second.arg(0), second.arg(1)];
    if matches!(
        first.kind(),
        Kind::Mul | Kind::MulOverflows { .. } | Kind::Float(Op::FAdd | Op::FMul)
    ) {
        lemma &= (a.equals(d) & b.equals(c)).implies(same);
    }
    if first.kind() == Kind::Float(Op::FAdd) {
        let (c, d) = (c.negated(), d.negated());
        let mirrored = a.equals(c) & b.equals(d) | a.equals(d) & b.equals(c);
        lemma &= mirrored.implies(
            (first.is_zero() | first.is_nan())
                .ite(same | first.is_zero() & second.is_zero(), first.equals(second.negated())),
        );
    }
    for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter(|_| first.kind() == Kind::Mul)
    {
        if first.arg(i) == second.arg(j) {
            let others_equal = first.arg(1 - i).equals(second.arg(1 - j));
            lemma &=
                (first.arg(i).bit(0) & same).implies(others_equal) & others_equal.implies(same);
        }
    }
    Some(lemma)
}
