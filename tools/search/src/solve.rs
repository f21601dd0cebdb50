//! Works out the constant of a last instruction from the values that it must give.

use ops::{Const, Op, Pred, Type};

use crate::expression::Lane;

/// What the root gives on each sample.
pub(crate) struct Wanted {
    pub ty: Type,
    pub values: Vec<Const>,
    /// The operations whose constant the results alone fix.
    fixed: [(Op, Const); 6],
}

fn extreme(values: impl Iterator<Item = Const>, pred: Pred) -> Option<Const> {
    values.reduce(|best, value| if value.is(pred, best) { value } else { best })
}

impl Wanted {
    /// There must be a value.
    pub fn new(values: Vec<Const>) -> Wanted {
        let (all, first) = (|| values.iter().copied(), values[0]);
        let most = |pred| extreme(all(), pred).unwrap_or(first);
        let fixed = [
            (Op::And, all().fold(first, |a, b| a | b)),
            (Op::Or, all().fold(first, |a, b| a & b)),
            (Op::UMin, most(Pred::UGT)),
            (Op::UMax, most(Pred::ULT)),
            (Op::SMin, most(Pred::SGT)),
            (Op::SMax, most(Pred::SLT)),
        ];
        Wanted { ty: first.ty(), values, fixed }
    }

    /// The samples on which `operand` is not poison, as its value and the result.
    fn beside<'a>(&'a self, operand: &'a [Lane]) -> impl Iterator<Item = (Const, Const)> + 'a {
        operand.iter().zip(&self.values).filter_map(|(&given, &result)| Some((given?, result)))
    }

    /// For each operation, the one `C` for which `operand op C` may give the results. Of `sub`, it
    /// is `C - operand`.
    pub fn arithmetic(&self, operand: &[Lane], mut offer: impl FnMut(Op, Const)) {
        let Some((given, result)) = self.beside(operand).next() else { return };
        offer(Op::Add, result - given);
        offer(Op::Xor, result ^ given);
        offer(Op::Sub, result + given);
        self.fixed.iter().for_each(|&(op, constant)| offer(op, constant));
        let telling = |&(_, result): &(Const, Const)| !matches!(result.signed(), 0 | -1);
        let Some((given, result)) = self.beside(operand).find(telling) else {
            let top = Const::new(self.ty, (self.ty.width() - 1).into());
            return offer(Op::AShr, top);
        };
        let sign_bits = |it: Const| (it.signed() ^ it.signed() >> 127).leading_zeros();
        let (from, to) = (given.bits(), result.bits());
        let shifts = [
            (Op::Shl, to.trailing_zeros().checked_sub(from.trailing_zeros())),
            (Op::LShr, to.leading_zeros().checked_sub(from.leading_zeros())),
            (Op::AShr, sign_bits(result).checked_sub(sign_bits(given))),
        ];
        for (op, amount) in shifts {
            amount.into_iter().for_each(|amount| offer(op, Const::new(self.ty, amount.into())));
        }
        offer(Op::USubSat, given - result);
        // The least operand is the least likely to have wrapped.
        let factors = self.beside(operand).filter(|(given, _)| given.is_true());
        if let Some((given, result)) = factors.min_by_key(|it| it.0.signed().unsigned_abs()) {
            offer(Op::Mul, Const::int(self.ty, result.signed().wrapping_div(given.signed())));
        }
    }

    /// For each predicate, a `C` for which `operand pred C` may give the results.
    pub fn compare(&self, operand: &[Lane], mut offer: impl FnMut(Pred, Const)) {
        let those = |truth: bool| {
            self.beside(operand).filter(move |it| it.1.is_true() == truth).map(|it| it.0)
        };
        let (Some(yes), Some(no)) = (those(true).next(), those(false).next()) else { return };
        offer(Pred::EQ, yes);
        offer(Pred::NE, no);
        for (less, more) in [(Pred::ULT, Pred::UGT), (Pred::SLT, Pred::SGT)] {
            let pred = if yes.is(less, no) { less } else { more };
            offer(pred, extreme(those(false), pred).unwrap_or(no));
        }
    }
}
