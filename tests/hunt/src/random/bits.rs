//! Shapes that move or test single bits.

use ops::{Const, Op, Pred, Type, mask};

use super::Author;
use eval::Pick;
use lint::draft::Val;

impl Author<'_> {
    /// The bits or the bytes of a value in reverse, by shifts and masks, now and then with a slip.
    pub(super) fn reversal(&mut self) -> Val {
        let (unit, count) = self.draft.rng.among(&[(1, 2), (1, 3), (1, 4), (8, 2), (8, 3), (8, 4)]);
        let ty = Type::int(unit * count).with_lanes(self.draft.lanes);
        let (subject, mut whole) = (self.variable(ty), Val::int(ty, 0));
        for from in 0..count {
            let rng = &mut self.draft.rng;
            let to = if rng.one_in(12) { rng.u32(..count) } else { count - 1 - from };
            let down = rng.among(&[Op::LShr, Op::LShr, Op::AShr]);
            let op = if to > from { Op::Shl } else { down };
            let (is_masked, is_kept) = (!rng.one_in(8), !rng.one_in(12));
            let amount = Val::int(ty, (from.abs_diff(to) * unit).into());
            let mut part = self.draft.binary(op, &subject, &amount);
            if is_masked {
                let wanted = Val::of(ty, Const::new(ty, mask(unit) << (to * unit)));
                part = self.draft.binary(Op::And, &part, &wanted);
            }
            if is_kept {
                whole = if from == 0 { part } else { self.draft.binary(Op::Or, &whole, &part) };
            }
        }
        whole
    }

    /// Two tests of some bits of one value, joined.
    pub(super) fn bit_tests(&mut self, ty: Type) -> Val {
        let subject = self.variable(ty);
        let [a, b] = [(); 2].map(|()| {
            let rng = &mut self.draft.rng;
            let (bits, some) = (rng.constant(ty), rng.constant(ty));
            let wanted = rng.among(&[Const::int(ty, 0), bits, bits & some, some]);
            let pred = rng.among(&[Pred::EQ, Pred::NE]);
            match rng.u32(..6) {
                0 => self.draft.instruction(
                    Op::ZExtOrTrunc,
                    Type::BOOL.with_lanes(ty.lanes()),
                    std::slice::from_ref(&subject),
                ),
                1 => self.relate(&subject, &Val::of(ty, bits)),
                _ => {
                    let masked = self.draft.binary(Op::And, &subject, &Val::of(ty, bits));
                    self.draft.compare(pred, &masked, &Val::of(ty, wanted))
                }
            }
        });
        self.join(a, b)
    }
}
