//! What facts and analyses say of one lane that is not poison.

use ops::{Analysis, Fact};

use super::PredTerm;
use super::integer::wraps;
use crate::term::Term;

/// As [`Fact::holds`].
pub fn holds<'t>(fact: Fact, args: &[Term<'t>]) -> Term<'t> {
    let (a, b) = (args[0], args[args.len() - 1]);
    let one = a.like(1);
    let is_low_mask = |bits: Term<'t>| (bits & (bits + one)).is(0);
    match fact {
        Fact::PowerOfTwo => !a.is(0) & (a & (a - one)).is(0),
        Fact::PowerOfTwoOrZero => (a & (a - one)).is(0),
        Fact::NonZero => !a.is(0),
        Fact::LowMask => !a.is(0) & is_low_mask(a),
        Fact::LowMaskOrZero => is_low_mask(a),
        Fact::ShiftedMask => !a.is(0) & is_low_mask(a | (a - one)),
        Fact::NoWrap(op, flag) => !wraps(op, flag, a, b),
        Fact::NoCommonBits => (a & b).is(0),
        Fact::NotEqual => !a.equals(b),
        Fact::Compare(pred) => PredTerm::fixed(a.terms, pred).compare(a, b),
        Fact::Implies(given, then) => a.is(given.into()).implies(b.is(then.into())),
        Fact::NeverNan => !a.is_nan(),
        Fact::NeverInfinite => !a.is_infinite(),
        Fact::NeverNegativeZero => !a.equals(a.least()),
        Fact::NeverZero => !a.is_zero(),
        Fact::SignClear => !a.sign(),
        Fact::NeverBelowZero => !a.sign() | a.is_zero() | a.is_nan(),
        Fact::NotPoison | Fact::ImpliesPoison | Fact::NotUndef | Fact::Splat => a.terms.bool(true),
        Fact::Blend => a.terms.bool(false),
    }
}

/// As [`Analysis::allows`], for an answer that is possible at all.
pub fn allows<'t>(analysis: Analysis, answer: Term<'t>, value: Term<'t>) -> Term<'t> {
    match analysis {
        Analysis::KnownZero => (answer & value).is(0),
        Analysis::KnownOne => (answer & !value).is(0),
        Analysis::SignBits => {
            let differing = value ^ value.sign().resize_signed(value.width());
            (differing & !value.like(u128::MAX).lshr(answer)).is(0)
        }
        Analysis::UnsignedLow => !value.ult(answer),
        Analysis::UnsignedHigh => !answer.ult(value),
        Analysis::SignedLow => !value.slt(answer),
        Analysis::SignedHigh => !answer.slt(value),
    }
}

/// Whether the analysis can give this answer for any value, poison included.
pub fn is_possible(analysis: Analysis, answer: Term<'_>) -> Term<'_> {
    match analysis {
        Analysis::SignBits => !answer.is(0) & answer.below(u128::from(answer.width()) + 1),
        _ => answer.terms.bool(true),
    }
}
