//! The bounds of a result, from those of its operands.
//!
//! Operands are independent here, as the reads of an undef are. Results need tightening.

use ops::{Fact, Flags, Op, Operation, Pred};

use crate::bounds::Bounds;
use crate::products::{divide, multiply, product_fits};
use crate::shifts::shift;
use crate::span::Span;
use crate::sums::{add, invert, subtract};
use crate::word::{Bits, Integer};

/// Whether a fact holds of any two members.
#[inline(always)]
pub fn follows<W: Bits>(fact: Fact, x: &Bounds<W>, y: &Bounds<W>) -> bool {
    match fact {
        Fact::NoWrap(op, flags) => no_wrap(op, flags, x, y),
        Fact::NoCommonBits => x.possible() & y.possible() == W::ZERO,
        Fact::NotEqual => x.compare(Pred::NE, y) == Some(true),
        Fact::Compare(pred) => x.compare(pred, y) == Some(true),
        Fact::Implies(given, then) => {
            x.constant() == Some((!given).into()) || y.constant() == Some(then.into())
        }
        _ => false,
    }
}

/// Whether `add`, `sub`, `mul` or `shl` of any two members is exact in the sense of `flags`.
pub fn no_wrap<W: Bits>(op: Op, flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> bool {
    let all = Bounds::<W>::unknown(a.width);
    if op == Op::Shl && b.uhi >= W::from(a.width) {
        return false;
    }
    let unsigned = || match op {
        Op::Add => a.uhi <= all.uhi - b.uhi,
        Op::Sub => a.ulo >= b.uhi,
        Op::Mul => product_fits(Flags::NUW, a, b),
        _ => a.uhi <= all.uhi >> b.uhi,
    };
    let fits =
        |exact: Option<W::Signed>| exact.is_some_and(|exact| all.slo <= exact && exact <= all.shi);
    let signed = || match op {
        Op::Add => fits(a.slo.checked_add(b.slo)) && fits(a.shi.checked_add(b.shi)),
        Op::Sub => fits(a.slo.checked_sub(b.shi)) && fits(a.shi.checked_sub(b.slo)),
        Op::Mul => product_fits(Flags::NSW, a, b),
        _ => all.slo >> b.uhi <= a.slo && a.shi <= all.shi >> b.uhi,
    };
    (!flags.contains(Flags::NUW) || unsigned()) && (!flags.contains(Flags::NSW) || signed())
}

/// An operation of one operand, whose result has `width` bits.
pub fn unary<W: Bits>(
    Operation { op, flags, .. }: Operation,
    width: u32,
    a: &Bounds<W>,
) -> Bounds<W> {
    let any = Bounds::<W>::unknown(width);
    let unused = W::from(W::BITS - a.width);
    let permuted = |permute: fn(W) -> W| {
        any.with_bits(permute(a.zero) >> unused, permute(a.one) >> unused)
            .with_sparse(a.sparse)
            .with_non_zero(a.ulo.is_set())
    };
    match op {
        Op::Trunc | Op::PtrToInt | Op::IntToPtr if width <= a.width => truncate(flags, any, a),
        Op::ZExt | Op::PtrToInt | Op::IntToPtr => {
            let high = W::mask(a.width - u32::from(flags.contains(Flags::NNEG)));
            any.with_bits(a.zero | !high, a.one).with_unsigned(a.ulo, a.uhi).with_sparse(a.sparse)
        }
        Op::SExt => any
            .with_bits(W::of(a.zero.extended(a.width)), W::of(a.one.extended(a.width)))
            .with_signed(a.slo, a.shi)
            .with_unsigned(a.ulo, W::of(a.uhi.extended(a.width)))
            .with_sparse(a.sparse && a.slo >= Integer::ZERO),
        Op::Ctpop => {
            let most = if a.sparse { W::ONE } else { a.possible().ones() };
            any.with_unsigned(a.one.ones(), most).with_non_zero(a.ulo.is_set())
        }
        Op::BSwap => permuted(W::swap_bytes),
        Op::BitReverse => permuted(W::reverse_bits),
        _ => any,
    }
}

fn truncate<W: Bits>(flags: Flags, any: Bounds<W>, a: &Bounds<W>) -> Bounds<W> {
    let mut low = any.with_bits(a.zero, a.one).with_sparse(a.sparse);
    if flags.contains(Flags::NUW) {
        low = low.with_unsigned(a.ulo, a.uhi);
    }
    if flags.contains(Flags::NSW) {
        low = low.with_signed(a.slo, a.shi).with_non_zero(a.ulo.is_set());
    }
    for (from, to) in [(a.ulo, a.uhi), (W::of(a.slo), W::of(a.shi))] {
        if to.wrapping_sub(from) < any.uhi {
            low = low.with_span(Span::new(any.width, from, to));
        }
    }
    low
}

/// An operation of two operands, whose result has `width` bits.
pub fn binary<W: Bits>(
    operation: Operation,
    width: u32,
    a: &Bounds<W>,
    b: &Bounds<W>,
) -> Bounds<W> {
    let Operation { op, pred, flags } = operation;
    let any = Bounds::<W>::unknown(width);
    // A gate keeps the sign bits that both operands have.
    let signs = || {
        let high = (a.spread() | b.spread()).smeared().signed();
        any.with_signed(!high, high)
    };
    match op {
        Op::Add | Op::Sub | Op::Xor if flags.is_empty() && (a.is_unknown() || b.is_unknown()) => {
            any
        }
        Op::Add => add(flags, a, b),
        Op::Sub => subtract(flags, a, b),
        Op::Mul => multiply(flags, a, b),
        Op::Shl | Op::LShr | Op::AShr => shift(op, flags, a, b),
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem => divide(op, flags, a, b),
        Op::And => signs()
            .with_bits(a.zero | b.zero, a.one & b.one)
            .with_unsigned(W::ZERO, a.uhi.min(b.uhi))
            .with_sparse(a.sparse || b.sparse),
        Op::Or => {
            let sum = if flags.contains(Flags::DISJOINT) { add(Flags::WRAP, a, b) } else { any };
            let or = signs().meet(&sum).with_bits(a.zero & b.zero, a.one | b.one);
            or.with_unsigned(a.ulo.max(b.ulo), a.uhi.saturating_add(b.uhi))
        }
        Op::Xor if b.one == any.uhi => invert(a),
        Op::Xor => {
            signs().with_bits(a.zero & b.zero | a.one & b.one, a.zero & b.one | a.one & b.zero)
        }
        Op::ICmp => a.compare(pred, b).map_or(any, |holds| Bounds::exactly(1, holds.into())),
        Op::UMin => a.join(b).with_unsigned(W::ZERO, a.uhi.min(b.uhi)),
        Op::UMax => a.join(b).with_unsigned(a.ulo.max(b.ulo), any.uhi),
        Op::SMin => a.join(b).with_signed(any.slo, a.shi.min(b.shi)),
        Op::SMax => a.join(b).with_signed(a.slo.max(b.slo), any.shi),
        Op::SCmp | Op::UCmp => {
            let below = if op == Op::SCmp { Pred::SLT } else { Pred::ULT };
            let may = |pred| W::Signed::from(a.compare(pred, b) != Some(false));
            any.with_signed(-may(below), may(below.swapped()))
                .with_non_zero(may(Pred::EQ) == Integer::ZERO)
        }
        Op::Abs if a.slo >= Integer::ZERO => *a,
        Op::Abs => {
            let least =
                if a.shi < Integer::ZERO { W::magnitude(a.shi) } else { (a.ulo.is_set()).into() };
            let most = W::magnitude(a.slo).max(W::magnitude(a.shi));
            any.with_unsigned(least, most)
                .with_signed(if b.one.is_set() { Integer::ZERO } else { any.slo }, any.shi)
                .with_bits(a.zero.low_run(), a.one & (!a.zero).lowest())
                .with_sparse(a.sparse)
        }
        Op::Ctlz => {
            let leading = |bits: W| W::from(width) - bits.length();
            any.with_unsigned(leading(a.uhi), leading(a.ulo.max(b.one)))
        }
        Op::Cttz => {
            let top = match (a.ulo | b.one).is_set() {
                true => a.uhi.length().saturating_sub(W::ONE),
                false => W::from(width),
            };
            any.with_unsigned((!a.zero).low_zeros(), a.one.low_zeros().min(top))
        }
        Op::UAddSat => {
            let sum = |x: W, y| x.saturating_add(y).min(any.uhi);
            any.with_unsigned(sum(a.ulo, b.ulo), sum(a.uhi, b.uhi))
        }
        Op::USubSat => any.with_unsigned(a.ulo.saturating_sub(b.uhi), a.uhi.saturating_sub(b.ulo)),
        Op::SAddSat => saturated(any, a.slo.saturating_add(b.slo), a.shi.saturating_add(b.shi)),
        Op::SSubSat => saturated(any, a.slo.saturating_sub(b.shi), a.shi.saturating_sub(b.slo)),
        Op::UShlSat => any.with_unsigned(a.ulo, any.uhi),
        _ => any,
    }
}

#[inline]
fn saturated<W: Bits>(any: Bounds<W>, low: W::Signed, high: W::Signed) -> Bounds<W> {
    any.with_signed(low.min(any.shi), high.max(any.slo))
}

/// An address that is a multiple of `align`, a power of two or else 0.
#[inline]
pub fn aligned<W: Bits>(width: u32, align: W) -> Bounds<W> {
    Bounds::unknown(width).with_bits(align.saturating_sub(W::ONE), W::ZERO)
}

/// Whether a `gep` with these flags gives null only if its base is null.
#[inline]
pub fn stays_non_null(flags: Flags) -> bool {
    flags.intersects(Flags::INBOUNDS | Flags::NUW)
}

/// What holds of `start` after any number of times `x = operation(x, step)`.
pub fn recurrence<W: Bits>(operation: Operation, start: &Bounds<W>, step: &Bounds<W>) -> Bounds<W> {
    let (any, flags) = (Bounds::<W>::unknown(start.width), operation.flags);
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    let falling = any.with_unsigned(W::ZERO, start.uhi);
    match operation.op {
        Op::Add | Op::Sub => {
            let adds = operation.op == Op::Add;
            let (up, down) = (step.slo >= Integer::ZERO, step.shi <= Integer::ZERO);
            let (rises, falls) = if adds { (up, down) } else { (down, up) };
            let kept = step.zero.low_run();
            any.with_bits(start.zero & kept, start.one & kept)
                .with_unsigned(
                    if nuw && adds { start.ulo } else { W::ZERO },
                    if nuw && !adds { start.uhi } else { any.uhi },
                )
                .with_signed(
                    if nsw && rises { start.slo } else { any.slo },
                    if nsw && falls { start.shi } else { any.shi },
                )
        }
        Op::Mul | Op::Shl => {
            let shifts = operation.op == Op::Shl;
            let keeps_sign =
                nsw && start.slo >= Integer::ZERO && (shifts || step.slo >= Integer::ZERO);
            any.with_bits(start.zero.low_run(), W::ZERO)
                .with_sparse(start.sparse && (shifts || step.sparse))
                .with_non_zero((nuw || nsw) && start.ulo.is_set() && (shifts || step.ulo.is_set()))
                .with_signed(if keeps_sign { Integer::ZERO } else { any.slo }, any.shi)
        }
        Op::LShr => falling.with_sparse(start.sparse),
        Op::UDiv | Op::URem => falling,
        Op::AShr => any.with_signed(start.slo.min(Integer::ZERO), start.shi.max(!W::Signed::ZERO)),
        Op::And => falling.with_bits(start.zero, start.one & step.one),
        Op::Or => any.with_bits(start.zero & step.zero, start.one),
        _ => any,
    }
}
