//! Products, quotients and counts of a power of two, as shifts and masks.

use ops::Op;

use super::Kind::{self, *};
use super::Term;

impl<'t> Term<'t> {
    /// A condition and an amount, if this is 1 shifted by that amount where the condition holds, and
    /// 0 elsewhere. Where it holds, the amount is less than the width.
    pub fn as_power(self) -> Option<(Term<'t>, Term<'t>)> {
        Some(match self.kind() {
            Const(value) if value > 0 && value.count_ones() == 1 => {
                let amount = self.like(value.ilog2().into());
                amount.unsigned()?;
                (amount.is_near(), amount)
            }
            Least => (self.terms.bool(true), self.count().plus(-1)),
            Shl => {
                // Two amounts that are less than the width have a sum that does not wrap.
                let ((is_set, first), more) = (self.arg(0).as_power()?, self.arg(1));
                (is_set & more.is_near() & (first + more).is_near(), first + more)
            }
            LShr => {
                let ((is_set, first), back) = (self.arg(0).as_power()?, self.arg(1));
                (is_set & !first.less(false, back), first - back)
            }
            ZExt => {
                let (is_set, amount) = self.arg(0).as_power()?;
                (is_set, amount.resize(false, self.width())?)
            }
            _ => return None,
        })
    }
}

/// A simpler term for the operation, if an operand that matters is a power of two or 0.
pub fn simplify<'t>(kind: Kind, args: &[Term<'t>]) -> Option<Term<'t>> {
    match (kind, args) {
        (Mul | Wraps(Op::Mul, _) | And, &[a, b]) => by(kind, a, b).or_else(|| by(kind, b, a)),
        (UDiv | URem | SDiv | SRem, &[a, b]) => by(kind, a, b),
        (Eq, &[a, b]) if b.is_false() && a.kind() == Shl && a.arg(0).value() == Some(1) => {
            Some(!a.arg(1).is_near())
        }
        (Ctlz | Cttz | Ctpop, &[a]) => {
            let (is_set, amount) = a.as_power()?;
            Some(match kind {
                Ctlz => is_set.ite(a.count().plus(-1) - amount, a.count()),
                Cttz => is_set.ite(amount, a.count()),
                _ => is_set.ite(a.like(1), a.like(0)),
            })
        }
        _ => None,
    }
}

fn by<'t>(kind: Kind, a: Term<'t>, power: Term<'t>) -> Option<Term<'t>> {
    if kind == And && (a.kind() != Add || a.arg(0) != power || a.arg(1).value() != Some(-1)) {
        return None;
    }
    let ((is_set, amount), zero) = (power.as_power()?, a.like(0));
    let is_least = || amount.equals(a.count().plus(-1));
    let rounds_up = || a.sign() & !(a & amount.low_mask()).is(0);
    Some(match kind {
        And => zero,
        Mul if power.kind() == Shl => (a * power.arg(0)) << power.arg(1),
        Mul => is_set.ite(a << amount, zero),
        Wraps(_, false) => is_set & a.binary(Wraps(Op::Shl, false), amount),
        Wraps(_, true) => {
            let by_least = a.sign() | a.like(1).less(false, a);
            is_set & is_least().ite(by_least, a.binary(Wraps(Op::Shl, true), amount))
        }
        UDiv => is_set.ite(a.shr(false, amount), a.like(-1)),
        URem => is_set.ite(a & amount.low_mask(), a),
        SDiv => {
            let down = a.shr(true, amount);
            let by_least = a.equals(a.least()).ite(a.like(1), zero);
            let quotient = is_least().ite(by_least, rounds_up().ite(down.plus(1), down));
            is_set.ite(quotient, a.sign().ite(a.like(1), a.like(-1)))
        }
        SRem => is_set.ite(rounds_up().ite(a | !amount.low_mask(), a & amount.low_mask()), a),
        _ => return None,
    })
}
