//! Floats that change their format, for engines that treat each rounding as an unknown value.

use ops::Op;

use super::conversions::{bits, is_exact};
use crate::term::{Kind, Term};

/// Whether a term is an `fpext` or an `fptrunc`.
pub fn is_resize(term: Term<'_>) -> bool {
    matches!(term.kind(), Kind::Float(Op::FpExt | Op::FpTrunc))
}

/// The laws of the changes of format among these terms.
pub fn laws<'t>(terms: &[Term<'t>]) -> Vec<Term<'t>> {
    let with = |op| terms.iter().copied().filter(move |term| term.kind() == Kind::Float(op));
    let resizes = terms.iter().copied().filter(|&term| is_resize(term));
    let widenings: Vec<_> = with(Op::FpExt).collect();
    let mut laws: Vec<_> = resizes.clone().map(keeps_class).collect();
    for (place, &wide) in widenings.iter().enumerate() {
        let like = widenings[..place].iter().filter(|it| formats(**it) == formats(wide));
        laws.extend(like.map(|&other| keeps_order(wide, other)));
        let back = with(Op::FpTrunc).filter(|&it| (it.arg(0).width(), it.width()) == formats(wide));
        laws.extend(back.map(|narrow| round_trip(wide, narrow)));
    }
    for &first in terms {
        for &second in terms.iter().filter(|it| it.kind() == first.kind() && **it != first) {
            laws.extend(same_whole_part(first, second, &widenings));
            for resize in resizes.clone() {
                laws.extend(of_exact_conversion(first, resize, second));
                laws.extend(rounds_once(first, resize, second, &widenings));
            }
        }
    }
    laws
}

/// The widths of a term and of its operand.
fn formats(term: Term<'_>) -> (u32, u32) {
    (term.width(), term.arg(0).width())
}

/// Narrowing may also make a zero or an infinity.
fn keeps_class(resize: Term<'_>) -> Term<'_> {
    let (from, to) = (resize.arg(0), resize);
    let [was_small, is_small] = [from, to].map(|it| it.magnitude().below(bits(it, 1.0)));
    let kept = from.is_nan().equals(to.is_nan())
        & (from.is_nan() | from.sign().equals(to.sign()))
        & from.is_zero().implies(to.is_zero())
        & from.is_infinite().implies(to.is_infinite());
    match resize.kind() {
        Kind::Float(Op::FpExt) => {
            kept & to.is_zero().implies(from.is_zero())
                & to.is_infinite().implies(from.is_infinite())
                & was_small.equals(is_small)
        }
        _ => kept,
    }
}

/// Both are widenings.
fn keeps_order<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let [x, y, m, n] = [a.arg(0), b.arg(0), a, b].map(Term::magnitude);
    a.is_nan() | b.is_nan() | x.ult(y).equals(m.ult(n)) & y.ult(x).equals(n.ult(m))
}

/// What was widened comes back.
fn round_trip<'t>(wide: Term<'t>, narrow: Term<'t>) -> Term<'t> {
    (narrow.arg(0).equals(wide) & !wide.is_nan()).implies(narrow.equals(wide.arg(0)))
}

/// That one of the widenings shows `wide` to be the number `narrow`.
fn is_widened<'t>(wide: Term<'t>, narrow: Term<'t>, widenings: &[Term<'t>]) -> Term<'t> {
    let fitting = widenings.iter().filter(|it| formats(**it) == (wide.width(), narrow.width()));
    let shows = |it: &Term<'t>| {
        it.arg(0).magnitude().equals(narrow.magnitude()) & it.magnitude().equals(wide.magnitude())
    };
    wide.terms.any(fitting.map(shows)) & wide.sign().equals(narrow.sign()) & !narrow.is_nan()
}

/// A number gives the same integer in either format.
pub fn same_whole_part<'t>(
    wide: Term<'t>,
    narrow: Term<'t>,
    widenings: &[Term<'t>],
) -> Option<Term<'t>> {
    let applies = matches!(wide.kind(), Kind::Float(Op::FpToUi | Op::FpToSi))
        && wide.width() == narrow.width()
        && wide.arg(0).width() > narrow.arg(0).width();
    applies.then(|| is_widened(wide.arg(0), narrow.arg(0), widenings).implies(wide.equals(narrow)))
}

/// An integer that the first format holds exactly is rounded only by the second.
pub fn of_exact_conversion<'t>(
    first: Term<'t>,
    resize: Term<'t>,
    direct: Term<'t>,
) -> Option<Term<'t>> {
    let applies = matches!(first.kind(), Kind::Float(Op::UiToFp | Op::SiToFp))
        && first.arg(0) == direct.arg(0)
        && formats(resize) == (direct.width(), first.width());
    let kept = applies.then(|| {
        let is_operand = resize.arg(0).magnitude().equals(first.magnitude());
        !first.is_nan()
            & first.sign().equals(direct.sign())
            & is_operand.implies(resize.magnitude().equals(direct.magnitude()))
    })?;
    Some(is_exact(first).implies(kept))
}

/// A sum, a product, a quotient or a root that is taken in a wide format and then narrowed is what the
/// narrow format gives. Only a result that the first rounding puts halfway between two narrow numbers
/// could differ, and with over twice the digits, none comes so near without being there.
pub fn rounds_once<'t>(
    wide: Term<'t>,
    back: Term<'t>,
    narrow: Term<'t>,
    widenings: &[Term<'t>],
) -> Option<Term<'t>> {
    let Kind::Float(op @ (Op::FAdd | Op::FMul | Op::FDiv | Op::Sqrt)) = wide.kind() else {
        return None;
    };
    let greatest_exponent = |it: Term<'t>| (1u32 << (it.width() - it.precision() - 1)) - 1;
    // No result may be too large or too small for the wide format to give it all its digits.
    let applies = formats(back) == (narrow.width(), wide.width())
        && wide.precision() >= 2 * narrow.precision() + 2
        && greatest_exponent(wide) > 2 * (greatest_exponent(narrow) + narrow.precision());
    applies.then(|| {
        let are_widened = |operands: &[Term<'t>]| {
            wide.terms.all(wide.args().zip(operands).map(|(a, &b)| is_widened(a, b, widenings)))
        };
        let mut operands = Vec::from_iter(narrow.args());
        let mut is_alike = are_widened(&operands);
        if op.commutes() {
            operands.reverse();
            is_alike |= are_widened(&operands);
        }
        let is_operand = back.arg(0).magnitude().equals(wide.magnitude());
        let same = wide.sign().equals(narrow.sign())
            & is_operand.implies(back.magnitude().equals(narrow.magnitude()));
        let has_root = wide.terms.bool(op == Op::Sqrt) & !narrow.arg(0).sign();
        let nans = wide.is_nan().equals(narrow.is_nan()) & has_root.implies(!narrow.is_nan());
        is_alike.implies(nans & (narrow.is_nan() | same))
    })
}
