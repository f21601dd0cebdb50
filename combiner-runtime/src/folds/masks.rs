//! Two tests of the bits of one value, joined by `and` or `or`, are often one.
//!
//! Such a test has many spellings: a mask, a sign, a bound that is a power of two, a truncation.
//! Rules would need one member for each pair of them.

use ops::{Const, Flags, Op, Operation, Pred, mask};

use super::support::Planned;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host};

/// Whether the bits under `mask` are `bits`, or if not `equal`, whether they are not.
#[derive(Clone, Copy, PartialEq)]
struct Test {
    mask: u128,
    bits: u128,
    equal: bool,
}

impl Test {
    /// One bit that is not this is that.
    fn normal(self) -> Test {
        if !self.equal && self.mask.is_power_of_two() {
            return Test { bits: self.bits ^ self.mask, equal: true, ..self };
        }
        self
    }

    fn of_compare(pred: Pred, limit: Const) -> Option<Test> {
        let (all, sign) = (mask(limit.width()), Const::sign_bit(limit.ty()).bits());
        let (limit, next) = (limit.bits(), limit.bits().wrapping_add(1) & all);
        let negated = |bits: u128| bits.wrapping_neg() & all;
        let (mask, bits, equal) = match pred {
            Pred::EQ | Pred::NE => (all, limit, pred == Pred::EQ),
            Pred::SLT if limit == 0 => (sign, 0, false),
            Pred::SGT if limit == all => (sign, 0, true),
            Pred::ULT if limit.is_power_of_two() => (negated(limit), 0, true),
            Pred::UGT if next.is_power_of_two() => (negated(next), 0, false),
            Pred::ULT if negated(limit).is_power_of_two() => (limit, limit, false),
            Pred::UGT if negated(next).is_power_of_two() => (next, next, true),
            _ => return None,
        };
        Some(Test { mask, bits, equal })
    }

    /// The test that holds where both do, if there is one; the inner `None` never holds.
    fn and(self, other: Test) -> Option<Option<Test>> {
        let (a, b) = if self.equal || !other.equal { (self, other) } else { (other, self) };
        let (differences, joined) = ((a.bits ^ b.bits) & a.mask & b.mask, a.mask | b.mask);
        if !a.equal {
            if a.mask == b.mask && differences.is_power_of_two() {
                return Some(Some(Test { mask: a.mask ^ differences, bits: a.bits & b.bits, ..a }));
            }
            let narrower = if joined == b.mask { a } else { b };
            return (differences == 0 && [a.mask, b.mask].contains(&joined))
                .then_some(Some(narrower));
        }
        if differences != 0 {
            return Some((!b.equal).then_some(a));
        }
        let further = Test { mask: b.mask & !a.mask, bits: b.bits & !a.mask, ..b }.normal();
        if further.equal {
            return Some(Some(Test { mask: joined, bits: a.bits | further.bits, ..a }));
        }
        (further.mask == 0).then_some(None)
    }
}

/// A condition as a test of a value.
struct Tested<V> {
    condition: V,
    value: V,
    test: Test,
    /// Whether the condition is poison only where the value is.
    is_plain: bool,
}

fn tested<H: Host>(
    cx: &mut Cx<'_, H>,
    condition: H::Value,
    truth: bool,
) -> Option<Tested<H::Value>> {
    let (mut value, mut test, mut is_plain) = match cx.op(condition) {
        Op::Trunc => (condition, Test { mask: 1, bits: 1, equal: true }, true),
        _ => {
            let (value, limit) = cx.host.with_constant(condition, Op::ICmp)?;
            let Operation { pred, flags, .. } = cx.host.operation(condition);
            require(limit.ty().is_int())?;
            cx.note(condition);
            (value, Test::of_compare(pred, limit)?, flags.is_empty())
        }
    };
    if let Some((inner, kept)) = cx.host.with_constant(value, Op::And) {
        cx.note(value);
        (value, test.mask) = (inner, test.mask & kept.bits());
    }
    if cx.op(value) == Op::Trunc {
        cx.note(value);
        is_plain &= cx.host.operation(value).flags.is_empty();
        value = cx.host.operand(value, 0);
    }
    require(test.bits & !test.mask == 0 && cx.host.is_numeric(value))?;
    test.equal ^= !truth;
    Some(Tested { condition, value, test: test.normal(), is_plain })
}

/// The `and` or the `or` of two conditions. It is poison only where the tested value is.
pub(super) fn merge<H: Host>(
    cx: &mut Cx<'_, H>,
    is_and: bool,
    first: H::Value,
    second: H::Value,
) -> Planned<H> {
    // An `or` is false where both its parts are.
    let (a, b) = (tested(cx, first, is_and)?, tested(cx, second, is_and)?);
    require(a.value == b.value)?;
    let Some(test) = a.test.and(b.test)? else {
        return Some(cx.number(cx.ty(first), (!is_and).into()));
    };
    if let Some(enough) = [&a, &b].into_iter().find(|part| part.test == test && part.is_plain) {
        return Some(Old(enough.condition));
    }
    let (ty, mut subject) = (cx.ty(a.value), Old(a.value));
    if test.mask != mask(ty.width()) {
        subject = cx.binary_with(Op::And, subject, test.mask)?;
    }
    let pred = if test.equal == is_and { Pred::EQ } else { Pred::NE };
    let bits = cx.number(ty, test.bits);
    cx.build(Operation::compare(pred, Flags::NONE), cx.ty(first), &[subject, bits])
}

#[cfg(test)]
mod tests {
    use super::Test;

    #[test]
    fn a_merged_test_holds_exactly_where_both_do() {
        let holds = |test: Test, x: u128| (x & test.mask == test.bits) == test.equal;
        let all: Vec<_> = (0..512)
            .map(|code| Test { mask: code & 15, bits: code >> 4 & 15, equal: code >= 256 })
            .filter(|test| test.bits & !test.mask == 0)
            .collect();
        let mut merged = 0;
        for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let Some(both) = a.normal().and(b.normal()) else { continue };
            merged += 1;
            for x in 0..16 {
                assert_eq!(both.is_some_and(|test| holds(test, x)), holds(a, x) && holds(b, x));
            }
        }
        assert!(merged > all.len() * all.len() / 2);
    }
}
