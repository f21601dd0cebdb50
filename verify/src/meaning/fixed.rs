//! Fixed-point products.

use ops::{Choice, Op};

use super::{Lane, Run};
use crate::term::Kind;

impl<'t> Run<'_, 't> {
    /// `(a * b) >> scale`, rounded either way.
    pub(super) fn fixed_product(&mut self, args: &[Lane<'t>]) -> Lane<'t> {
        let signed = matches!(self.op, Op::SMulFix | Op::SMulFixSat);
        let (model, terms) = (args[0].bits, self.traps.terms);
        let (width, ones, least) = (model.width(), model.like(u128::MAX), model.least());
        // Poison may become any value, and this one overflows if any does.
        let worst = if signed { least } else { ones };
        let [a, b] = [args[0], args[1]].map(|lane| lane.poison.ite(worst, lane.bits));
        let is_scaled = !args[2].poison & args[2].bits.below((width + u32::from(!signed)).into());
        let scale = args[2].bits.resize(width);

        let fraction = (model.like(1) << scale) - model.like(1);
        let either = [terms.bool(false), terms.bool(true)];
        let is_inexact = is_scaled & !((a * b) & fraction).is(0);
        let goes_up = is_inexact & self.chooser.choose(Choice::Rounding, is_inexact, &either);
        let low = goes_up.ite(a * b + fraction, a * b);
        let carry = goes_up & low.ult(fraction);
        let high = a.binary(Kind::MulHigh { signed }, b) + carry.resize(width);

        let wrapped = high << (model.like(width.into()) - scale) | low.lshr(scale);
        let (fits, limit) = if signed {
            let fits = high.ashr(scale).equals(wrapped.sign().resize_signed(width));
            (fits, high.sign().ite(least, !least))
        } else {
            (high.lshr(scale).is(0), ones)
        };
        let poison = args[0].poison | args[1].poison | !is_scaled;
        if self.op.may_trap() {
            self.traps |= is_scaled & !fits;
            return Lane { bits: wrapped, poison };
        }
        Lane { bits: fits.ite(wrapped, limit), poison }
    }
}
