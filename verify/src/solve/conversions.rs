//! Conversions between integers and floats, for engines that treat them as unknown values.
//!
//! Each is put in terms of two conversions of magnitudes, from and to 128 bits. Their laws then
//! speak of no width, so Z3 proves each once for each float type, in this crate's tests.

use ops::{Const, Op, Type};

use crate::term::{Kind, Term};

const WIDEST: u32 = 128;

pub fn to_float(number: Term<'_>, width: u32) -> Term<'_> {
    Term::apply(Kind::Float(Op::UiToFp), width, &[number])
}

/// The whole part of a float's magnitude, or 0 if that does not fit.
pub fn to_whole(float: Term<'_>) -> Term<'_> {
    Term::apply(Kind::Float(Op::FpToUi), WIDEST, &[float.magnitude().resize(float.width())])
}

/// A conversion, in terms of [`to_float`] or [`to_whole`].
pub fn through_magnitudes(term: Term<'_>) -> Option<Term<'_>> {
    let (Kind::Float(op), operand, width) = (term.kind(), term.arg(0), term.width()) else {
        return None;
    };
    if op == Op::SiToFp {
        let size = operand.sign().ite(-operand, operand);
        return Some(operand.sign().concat(to_float(size, width).magnitude()));
    }
    if !matches!(op, Op::FpToSi | Op::FpToUi) {
        return None;
    }
    let (size, is_negative) = (to_whole(operand), operand.sign());
    let fits = match op {
        Op::FpToSi => {
            is_negative.ite(size.below((1 << (width - 1)) + 1), size.below(1 << (width - 1)))
        }
        _ => !is_negative & !size.like(ops::mask(width)).ult(size),
    };
    let low = size.resize(width);
    Some(fits.ite(is_negative.ite(-low, low), low.like(0)))
}

/// The laws of the conversions among these terms, alone and in pairs.
pub fn laws<'t>(terms: &[Term<'t>]) -> Vec<Term<'t>> {
    let with = |op| terms.iter().copied().filter(move |term| term.kind() == Kind::Float(op));
    let wholes = with(Op::FpToUi).filter(|&whole| whole == to_whole(whole.arg(0)));
    let mut laws: Vec<_> = wholes.clone().map(of_whole).collect();
    for (place, float) in with(Op::UiToFp).enumerate() {
        let (number, width) = (float.arg(0), float.width());
        let top = number.least();
        let edges = [!top, top, top.like(u128::MAX)].map(|edge| (edge, to_float(edge, width)));
        let others = with(Op::UiToFp).take(place).filter(|it| it.width() == width);
        // A float that is converted back is compared with no constant, and the edges cost most.
        let edges = edges.into_iter().filter(|_| wholes.clone().next().is_none());
        let others = others.map(|other| (other.arg(0), other)).chain(edges);
        laws.push(of_float(number, float));
        laws.extend(others.map(|other| keeps_order((number, float), other)));
        let undone = wholes.clone().filter(|whole| whole.arg(0).width() == width);
        laws.extend(undone.map(|whole| round_trip(number, float, whole)));
    }
    laws
}

/// The least number from which a float type skips some, as an integer and as that float.
fn limit(float: Term<'_>) -> (u128, u128) {
    let limit = 1 << float.precision();
    (limit, bits(float, limit as f64))
}

/// A number in the format of `like`.
pub fn bits(like: Term<'_>, number: f64) -> u128 {
    Const::from_double(Type::float(like.width()), number.to_bits()).map_or(0, Const::bits)
}

/// Whether a conversion's integer is so small that its float holds it exactly.
pub fn is_exact(float: Term<'_>) -> Term<'_> {
    let number = float.arg(0);
    let size = match float.kind() {
        Kind::Float(Op::SiToFp) => number.sign().ite(-number, number),
        _ => number,
    };
    size.below(limit(float).0 + 1)
}

/// `float` is [`to_float`] of `number`.
pub fn of_float<'t>(number: Term<'t>, float: Term<'t>) -> Term<'t> {
    let ((limit, rounded), number) = (limit(float), number.resize(WIDEST));
    float.below(bits(float, f64::INFINITY) + 1)
        & number.is(0).ite(float.is(0), !float.below(bits(float, 1.0)))
        & number.below(limit).equals(float.below(rounded))
        & number.below(2048).equals(float.below(bits(float, 2048.0)))
}

/// `whole` is [`to_whole`] of some float.
pub fn of_whole(whole: Term<'_>) -> Term<'_> {
    let (limit, rounded) = limit(whole.arg(0));
    whole.arg(0).below(rounded).ite(whole.below(limit), whole.is(0) | !whole.below(limit))
}

/// Each is a number and its float.
pub fn keeps_order<'t>((m, f): (Term<'t>, Term<'t>), (n, g): (Term<'t>, Term<'t>)) -> Term<'t> {
    let [m, n] = [m, n].map(|number| number.resize(WIDEST));
    let is_exact = m.below(limit(f).0) | n.below(limit(f).0);
    f.ult(g).implies(m.ult(n))
        & g.ult(f).implies(n.ult(m))
        & (is_exact & f.equals(g)).implies(m.equals(n))
}

/// A number that a float holds exactly comes back.
pub fn round_trip<'t>(number: Term<'t>, float: Term<'t>, whole: Term<'t>) -> Term<'t> {
    let number = number.resize(WIDEST);
    (number.below(limit(float).0 + 1) & whole.arg(0).equals(float)).implies(whole.equals(number))
}
