//! The bounds of a result, from those of its operands.
//!
//! Operands are independent here, as the reads of an undef are. Results need tightening.

use ops::{Flags, Op, Operation, Pred, mask};

use super::bounds::{Bounds, extend};
use super::span::Span;

/// Whether `add`, `sub`, `mul` or `shl` of any two members is exact in the sense of `flags`.
pub(crate) fn no_wrap(op: Op, flags: Flags, a: &Bounds, b: &Bounds) -> bool {
    let all = Bounds::unknown(a.width);
    if op == Op::Shl && b.uhi >= a.width.into() {
        return false;
    }
    let unsigned = || match op {
        Op::Add => a.uhi <= all.uhi - b.uhi,
        Op::Sub => a.ulo >= b.uhi,
        Op::Mul => a.uhi.checked_mul(b.uhi).is_some_and(|product| product <= all.uhi),
        _ => a.uhi <= all.uhi >> b.uhi,
    };
    let fits =
        |exact: Option<i128>| exact.is_some_and(|exact| all.slo <= exact && exact <= all.shi);
    let signed = || match op {
        Op::Add => fits(a.slo.checked_add(b.slo)) && fits(a.shi.checked_add(b.shi)),
        Op::Sub => fits(a.slo.checked_sub(b.shi)) && fits(a.shi.checked_sub(b.slo)),
        Op::Mul => corners(a, b).iter().all(|&(x, y)| fits(x.checked_mul(y))),
        _ => u128::from(a.sign_bits()) > b.uhi,
    };
    (!flags.contains(Flags::NUW) || unsigned()) && (!flags.contains(Flags::NSW) || signed())
}

fn corners(a: &Bounds, b: &Bounds) -> [(i128, i128); 4] {
    [(a.slo, b.slo), (a.slo, b.shi), (a.shi, b.slo), (a.shi, b.shi)]
}

fn hull(base: Bounds, [a, b, c, d]: [i128; 4]) -> Bounds {
    base.with_signed(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
}

fn magnitude(a: &Bounds) -> u128 {
    a.slo.unsigned_abs().max(a.shi.unsigned_abs())
}

/// An operation of one operand, whose result has `width` bits.
pub(super) fn unary(Operation { op, flags, .. }: Operation, width: u32, a: &Bounds) -> Bounds {
    let any = Bounds::unknown(width);
    let unused = 128 - a.width;
    let permuted = |permute: fn(u128) -> u128| {
        any.with_bits(permute(a.zero) >> unused, permute(a.one) >> unused)
            .with_sparse(a.sparse)
            .with_non_zero(a.ulo != 0)
    };
    match op {
        Op::Trunc | Op::PtrToInt | Op::IntToPtr if width <= a.width => truncate(flags, any, a),
        Op::ZExt | Op::PtrToInt | Op::IntToPtr => {
            let high = mask(a.width - u32::from(flags.contains(Flags::NNEG)));
            any.with_bits(a.zero | !high, a.one).with_unsigned(a.ulo, a.uhi).with_sparse(a.sparse)
        }
        Op::SExt => any
            .with_bits(extend(a.zero, a.width) as u128, extend(a.one, a.width) as u128)
            .with_signed(a.slo, a.shi)
            .with_unsigned(a.ulo, extend(a.uhi, a.width) as u128)
            .with_sparse(a.sparse && a.slo >= 0),
        Op::Ctpop => {
            let most = if a.sparse { 1 } else { a.possible().count_ones() };
            any.with_unsigned(a.one.count_ones().into(), most.into()).with_non_zero(a.ulo != 0)
        }
        Op::BSwap => permuted(u128::swap_bytes),
        Op::BitReverse => permuted(u128::reverse_bits),
        _ => any,
    }
}

fn truncate(flags: Flags, any: Bounds, a: &Bounds) -> Bounds {
    let mut low = any.with_bits(a.zero, a.one).with_sparse(a.sparse);
    if flags.contains(Flags::NUW) {
        low = low.with_unsigned(a.ulo, a.uhi);
    }
    if flags.contains(Flags::NSW) {
        low = low.with_signed(a.slo, a.shi).with_non_zero(a.ulo != 0);
    }
    for (from, to) in [(a.ulo, a.uhi), (a.slo as u128, a.shi as u128)] {
        if to.wrapping_sub(from) < any.uhi {
            low = low.with_span(Span::new(any.width, from, to));
        }
    }
    low
}

/// An operation of two operands, whose result has `width` bits.
pub(super) fn binary(operation: Operation, width: u32, a: &Bounds, b: &Bounds) -> Bounds {
    let Operation { op, pred, flags } = operation;
    let any = Bounds::unknown(width);
    let signs = || any.with_sign_bits(a.sign_bits().min(b.sign_bits()));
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
            .with_unsigned(0, a.uhi.min(b.uhi))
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
        Op::UMin => a.join(b).with_unsigned(0, a.uhi.min(b.uhi)),
        Op::UMax => a.join(b).with_unsigned(a.ulo.max(b.ulo), any.uhi),
        Op::SMin => a.join(b).with_signed(any.slo, a.shi.min(b.shi)),
        Op::SMax => a.join(b).with_signed(a.slo.max(b.slo), any.shi),
        Op::SCmp | Op::UCmp => {
            let below = if op == Op::SCmp { Pred::SLT } else { Pred::ULT };
            let may = |pred| i128::from(a.compare(pred, b) != Some(false));
            any.with_signed(-may(below), may(below.swapped())).with_non_zero(may(Pred::EQ) == 0)
        }
        Op::Abs if a.slo >= 0 => *a,
        Op::Abs => {
            let least = if a.shi < 0 { a.shi.unsigned_abs() } else { (a.ulo != 0).into() };
            let lowest_one = a.one & 1 << a.trailing_zeros();
            any.with_unsigned(least, magnitude(a))
                .with_signed(if b.one != 0 { 0 } else { any.slo }, any.shi)
                .with_bits(mask(a.trailing_zeros()), lowest_one)
                .with_sparse(a.sparse)
        }
        Op::Ctlz | Op::Cttz => {
            let least = a.ulo.max(b.one);
            let leading = |bits: u128| bits.leading_zeros() - (128 - width);
            let (low, high) = if op == Op::Ctlz {
                (leading(a.uhi), leading(least))
            } else {
                let top =
                    if least != 0 { (width - leading(a.uhi)).saturating_sub(1) } else { width };
                (a.trailing_zeros(), a.one.trailing_zeros().min(top))
            };
            any.with_unsigned(low.into(), high.into())
        }
        Op::UAddSat => {
            let sum = |x: u128, y| x.saturating_add(y).min(any.uhi);
            any.with_unsigned(sum(a.ulo, b.ulo), sum(a.uhi, b.uhi))
        }
        Op::USubSat => any.with_unsigned(a.ulo.saturating_sub(b.uhi), a.uhi.saturating_sub(b.ulo)),
        Op::SAddSat | Op::SSubSat => {
            let exact = if op == Op::SAddSat { i128::saturating_add } else { i128::saturating_sub };
            hull(any, corners(a, b).map(|(x, y)| exact(x, y).clamp(any.slo, any.shi)))
        }
        Op::UShlSat => any.with_unsigned(a.ulo, any.uhi),
        _ => any,
    }
}

fn invert(a: &Bounds) -> Bounds {
    let all = mask(a.width);
    let (ulo, uhi, slo, shi) = (all - a.uhi, all - a.ulo, !a.shi, !a.slo);
    Bounds { zero: a.one, one: a.zero, ulo, uhi, slo, shi, width: a.width, sparse: false }
}

/// `a + b + carry`, wrapping.
#[inline]
fn sum(a: &Bounds, b: &Bounds, carry: u128) -> Bounds {
    let mut sum = Bounds::unknown(a.width);
    let all = sum.uhi;
    let total = |x: u128, y: u128| x.wrapping_add(y).wrapping_add(carry);
    let (most, least) = (total(!a.zero, !b.zero), total(a.one, b.one));
    let carries_known = !(most ^ a.zero ^ b.zero) | least ^ a.one ^ b.one;
    let known = (a.zero | a.one) & (b.zero | b.one) & carries_known;
    sum = sum.with_bits(!least & known, least & known);
    if a.uhi - a.ulo < all - (b.uhi - b.ulo) {
        sum = sum.with_span(Span::new(a.width, total(a.ulo, b.ulo), total(a.uhi, b.uhi)));
    }
    if a.shi.abs_diff(a.slo) < all - b.shi.abs_diff(b.slo) {
        let (low, high) =
            (total(a.slo as u128, b.slo as u128), total(a.shi as u128, b.shi as u128));
        sum = sum.with_span(Span::new(a.width, low, high));
    }
    sum
}

fn add(flags: Flags, a: &Bounds, b: &Bounds) -> Bounds {
    let mut sum = sum(a, b, 0);
    if flags.contains(Flags::NUW) {
        sum = sum.with_unsigned(a.ulo.saturating_add(b.ulo), a.uhi.saturating_add(b.uhi));
    }
    if flags.contains(Flags::NSW) {
        sum = sum.with_signed(a.slo.saturating_add(b.slo), a.shi.saturating_add(b.shi));
    }
    sum
}

fn subtract(flags: Flags, a: &Bounds, b: &Bounds) -> Bounds {
    let mut rest = sum(a, &invert(b), 1);
    if flags.contains(Flags::NUW) {
        rest = rest.with_unsigned(a.ulo.saturating_sub(b.uhi), a.uhi.saturating_sub(b.ulo));
    }
    if flags.contains(Flags::NSW) {
        rest = rest.with_signed(a.slo.saturating_sub(b.shi), a.shi.saturating_sub(b.slo));
    }
    rest
}

fn multiply(flags: Flags, a: &Bounds, b: &Bounds) -> Bounds {
    let exact = |flag| flags.contains(flag) || no_wrap(Op::Mul, flag, a, b);
    let (unsigned, signed) = (exact(Flags::NUW), exact(Flags::NSW));
    // Each factor's known low bits count from above the other's trailing zeros.
    let low_bits = |x: &Bounds, y: &Bounds| (x.zero | x.one).trailing_ones() + y.trailing_zeros();
    let known = mask(low_bits(a, b).min(low_bits(b, a)).min(a.width));
    let low = a.one.wrapping_mul(b.one);
    let injective = unsigned || signed || (a.one | b.one) & 1 != 0;
    let mut product = Bounds::unknown(a.width)
        .with_bits(!low & known, low & known)
        .with_sparse(a.sparse && b.sparse)
        .with_non_zero(injective && a.ulo != 0 && b.ulo != 0);
    if unsigned {
        product = product.with_unsigned(a.ulo.saturating_mul(b.ulo), a.uhi.saturating_mul(b.uhi));
    }
    if signed { hull(product, corners(a, b).map(|(x, y)| x.saturating_mul(y))) } else { product }
}

fn shift(op: Op, flags: Flags, a: &Bounds, amount: &Bounds) -> Bounds {
    /// More amounts than this are not tried one by one.
    const FEW: u32 = 8;
    let (width, any) = (a.width, Bounds::unknown(a.width));
    if amount.ulo >= width.into() {
        return any;
    }
    let (least, most) = (amount.ulo as u32, amount.uhi.min(u128::from(width - 1)) as u32);
    let bits_at = |by: u32| match op {
        Op::Shl => (a.zero << by | mask(by), a.one << by),
        Op::LShr => (a.zero >> by | !mask(width - by), a.one >> by),
        _ => ((extend(a.zero, width) >> by) as u128, (extend(a.one, width) >> by) as u128),
    };
    let (zero, one) = if most - least < FEW {
        let allowed = |&by: &u32| u128::from(by) & (amount.zero | amount.one) == amount.one;
        let each = (least..=most).filter(allowed).map(bits_at);
        each.fold((!0, !0), |all, (zero, one)| (all.0 & zero, all.1 & one))
    } else {
        (if op == Op::Shl { mask((a.trailing_zeros() + least).min(width)) } else { 0 }, 0)
    };
    let mut result = any.with_bits(zero, one);
    if op != Op::Shl {
        let lossless = flags.contains(Flags::EXACT) || a.trailing_zeros() >= most;
        result = result.with_non_zero(lossless && a.ulo != 0);
        if op == Op::LShr || a.slo >= 0 {
            return result.with_unsigned(a.ulo >> most, a.uhi >> least).with_sparse(a.sparse);
        }
        return hull(result, [a.slo >> least, a.slo >> most, a.shi >> least, a.shi >> most]);
    }
    let signed = flags.contains(Flags::NSW) || a.sign_bits() > most;
    if flags.contains(Flags::NUW) || a.uhi <= any.uhi >> most {
        let high = if a.uhi <= any.uhi >> most { a.uhi << most } else { any.uhi };
        result = result.with_unsigned(a.ulo << least, high);
    }
    if signed {
        let scale = |x: i128, by| match x {
            _ if x << by >> by == x => x << by,
            0.. => i128::MAX,
            _ => i128::MIN,
        };
        let ends = [(a.slo, least), (a.slo, most), (a.shi, least), (a.shi, most)];
        result = hull(result, ends.map(|(x, by)| scale(x, by)));
    }
    let survives = signed && a.ulo != 0 || a.one << most & any.uhi != 0;
    result.with_sparse(a.sparse).with_non_zero(survives)
}

fn divide(op: Op, flags: Flags, a: &Bounds, b: &Bounds) -> Bounds {
    let any = Bounds::unknown(a.width);
    if b.uhi == 0 {
        return any;
    }
    let quotient = any.with_non_zero(flags.contains(Flags::EXACT) && a.ulo != 0);
    let kept = mask(b.trailing_zeros());
    let remainder = any.with_bits(a.zero & kept, a.one & kept);
    let most = |magnitude: u128| i128::try_from(magnitude).unwrap_or(i128::MAX);
    match op {
        Op::UDiv => quotient
            .with_unsigned(a.ulo / b.uhi, a.uhi / b.ulo.max(1))
            .with_sparse(a.sparse && (b.sparse || flags.contains(Flags::EXACT))),
        Op::URem => remainder.with_unsigned(0, a.uhi.min(b.uhi - 1)),
        Op::SDiv if b.slo >= 0 || b.shi < 0 => {
            let divide = |(x, y): (i128, i128)| x.saturating_div(if y == 0 { 1 } else { y });
            hull(quotient, corners(a, b).map(divide))
        }
        Op::SDiv => quotient.with_signed(!most(magnitude(a)), most(magnitude(a))),
        _ => {
            let limit = most(magnitude(b).saturating_sub(1));
            remainder.with_signed(a.slo.clamp(-limit, 0), a.shi.clamp(0, limit))
        }
    }
}

/// `fshl` or `fshr`.
pub(super) fn funnel(op: Op, high: &Bounds, low: &Bounds, amount: &Bounds) -> Bounds {
    let (width, any) = (high.width, Bounds::unknown(high.width));
    let Some(amount) = amount.constant() else { return any };
    let amount = (amount % u128::from(width)) as u32;
    let left = if op == Op::FShl { amount } else { width - amount };
    let joined = |high: u128, low: u128| high.unbounded_shl(left) | low.unbounded_shr(width - left);
    any.with_bits(joined(high.zero, low.zero), joined(high.one, low.one))
}

/// What holds of `start` after any number of times `x = operation(x, step)`.
pub(super) fn recurrence(operation: Operation, start: &Bounds, step: &Bounds) -> Bounds {
    let (any, flags) = (Bounds::unknown(start.width), operation.flags);
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    let aligned = |zeros| any.with_bits(mask(zeros), 0);
    let falling = any.with_unsigned(0, start.uhi);
    match operation.op {
        Op::Add | Op::Sub => {
            let adds = operation.op == Op::Add;
            let (up, down) = (step.slo >= 0, step.shi <= 0);
            let (rises, falls) = if adds { (up, down) } else { (down, up) };
            let kept = mask(step.trailing_zeros());
            any.with_bits(start.zero & kept, start.one & kept)
                .with_bits(mask(start.trailing_zeros()) & kept, 0)
                .with_unsigned(
                    if nuw && adds { start.ulo } else { 0 },
                    if nuw && !adds { start.uhi } else { any.uhi },
                )
                .with_signed(
                    if nsw && rises { start.slo } else { any.slo },
                    if nsw && falls { start.shi } else { any.shi },
                )
        }
        Op::Mul | Op::Shl => {
            let shifts = operation.op == Op::Shl;
            let keeps_sign = nsw && start.slo >= 0 && (shifts || step.slo >= 0);
            aligned(start.trailing_zeros())
                .with_sparse(start.sparse && (shifts || step.sparse))
                .with_non_zero((nuw || nsw) && start.ulo != 0 && (shifts || step.ulo != 0))
                .with_signed(if keeps_sign { 0 } else { any.slo }, any.shi)
        }
        Op::LShr => falling.with_sparse(start.sparse),
        Op::UDiv | Op::URem => falling,
        Op::AShr => any.with_signed(start.slo.min(0), start.shi.max(-1)),
        Op::And => falling.with_bits(start.zero, start.one & step.one),
        Op::Or => any.with_bits(start.zero & step.zero, start.one),
        _ => any,
    }
}
