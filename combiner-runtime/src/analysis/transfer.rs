//! The bounds of a result, from those of its operands.
//!
//! Operands are independent here, as the reads of an undef are. Results need tightening.

use ops::{Flags, Op, Operation, Pred};

use super::bounds::Bounds;
use super::span::Span;
use super::word::{Integer, Word};

/// Whether `add`, `sub`, `mul` or `shl` of any two members is exact in the sense of `flags`.
pub(crate) fn no_wrap<W: Word>(op: Op, flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> bool {
    let all = Bounds::<W>::unknown(a.width);
    if op == Op::Shl && b.uhi >= W::from(a.width) {
        return false;
    }
    let unsigned = || match op {
        Op::Add => a.uhi <= all.uhi - b.uhi,
        Op::Sub => a.ulo >= b.uhi,
        Op::Mul => a.uhi.checked_mul(b.uhi).is_some_and(|product| product <= all.uhi),
        _ => a.uhi <= all.uhi >> b.uhi.amount(),
    };
    let fits =
        |exact: Option<W::Signed>| exact.is_some_and(|exact| all.slo <= exact && exact <= all.shi);
    let signed = || match op {
        Op::Add => fits(a.slo.checked_add(b.slo)) && fits(a.shi.checked_add(b.shi)),
        Op::Sub => fits(a.slo.checked_sub(b.shi)) && fits(a.shi.checked_sub(b.slo)),
        Op::Mul => corners(a, b).iter().all(|&(x, y)| fits(x.checked_mul(y))),
        _ => a.sign_bits() > b.uhi.amount(),
    };
    (!flags.contains(Flags::NUW) || unsigned()) && (!flags.contains(Flags::NSW) || signed())
}

fn corners<W: Word>(a: &Bounds<W>, b: &Bounds<W>) -> [(W::Signed, W::Signed); 4] {
    [(a.slo, b.slo), (a.slo, b.shi), (a.shi, b.slo), (a.shi, b.shi)]
}

fn hull<W: Word>(base: Bounds<W>, [a, b, c, d]: [W::Signed; 4]) -> Bounds<W> {
    base.with_signed(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
}

fn magnitude<W: Word>(a: &Bounds<W>) -> W {
    W::magnitude(a.slo).max(W::magnitude(a.shi))
}

/// An operation of one operand, whose result has `width` bits.
pub(super) fn unary<W: Word>(
    Operation { op, flags, .. }: Operation,
    width: u32,
    a: &Bounds<W>,
) -> Bounds<W> {
    let any = Bounds::<W>::unknown(width);
    let unused = W::BITS - a.width;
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
            let most = if a.sparse { 1 } else { a.possible().count_ones() };
            any.with_unsigned(a.one.count_ones().into(), most.into()).with_non_zero(a.ulo.is_set())
        }
        Op::BSwap => permuted(W::swap_bytes),
        Op::BitReverse => permuted(W::reverse_bits),
        _ => any,
    }
}

fn truncate<W: Word>(flags: Flags, any: Bounds<W>, a: &Bounds<W>) -> Bounds<W> {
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
pub(super) fn binary<W: Word>(
    operation: Operation,
    width: u32,
    a: &Bounds<W>,
    b: &Bounds<W>,
) -> Bounds<W> {
    let Operation { op, pred, flags } = operation;
    let any = Bounds::<W>::unknown(width);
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
            let lowest_one = a.one & W::ONE.unbounded_shl(a.trailing_zeros());
            any.with_unsigned(least, magnitude(a))
                .with_signed(if b.one.is_set() { Integer::ZERO } else { any.slo }, any.shi)
                .with_bits(W::mask(a.trailing_zeros()), lowest_one)
                .with_sparse(a.sparse)
        }
        Op::Ctlz | Op::Cttz => {
            let least = a.ulo.max(b.one);
            let leading = |bits: W| bits.leading_zeros() - (W::BITS - width);
            let (low, high) = if op == Op::Ctlz {
                (leading(a.uhi), leading(least))
            } else {
                let top =
                    if least.is_set() { (width - leading(a.uhi)).saturating_sub(1) } else { width };
                (a.trailing_zeros(), a.one.trailing_zeros().min(top))
            };
            any.with_unsigned(low.into(), high.into())
        }
        Op::UAddSat => {
            let sum = |x: W, y| x.saturating_add(y).min(any.uhi);
            any.with_unsigned(sum(a.ulo, b.ulo), sum(a.uhi, b.uhi))
        }
        Op::USubSat => any.with_unsigned(a.ulo.saturating_sub(b.uhi), a.uhi.saturating_sub(b.ulo)),
        Op::SAddSat | Op::SSubSat => {
            let exact = if op == Op::SAddSat {
                W::Signed::saturating_add
            } else {
                W::Signed::saturating_sub
            };
            hull(any, corners(a, b).map(|(x, y)| exact(x, y).clamp(any.slo, any.shi)))
        }
        Op::UShlSat => any.with_unsigned(a.ulo, any.uhi),
        _ => any,
    }
}

fn invert<W: Word>(a: &Bounds<W>) -> Bounds<W> {
    let all = W::mask(a.width);
    let (ulo, uhi, slo, shi) = (all - a.uhi, all - a.ulo, !a.shi, !a.slo);
    Bounds { zero: a.one, one: a.zero, ulo, uhi, slo, shi, width: a.width, sparse: false }
}

/// `a + b + carry`, wrapping.
#[inline]
fn sum<W: Word>(a: &Bounds<W>, b: &Bounds<W>, carry: W) -> Bounds<W> {
    let mut sum = Bounds::<W>::unknown(a.width);
    let all = sum.uhi;
    let total = |x: W, y: W| x.wrapping_add(y).wrapping_add(carry);
    let (most, least) = (total(!a.zero, !b.zero), total(a.one, b.one));
    let carries_known = !(most ^ a.zero ^ b.zero) | least ^ a.one ^ b.one;
    let known = (a.zero | a.one) & (b.zero | b.one) & carries_known;
    sum = sum.with_bits(!least & known, least & known);
    if a.uhi - a.ulo < all - (b.uhi - b.ulo) {
        sum = sum.with_span(Span::new(a.width, total(a.ulo, b.ulo), total(a.uhi, b.uhi)));
    }
    if W::of(a.shi.wrapping_sub(a.slo)) < all - W::of(b.shi.wrapping_sub(b.slo)) {
        let (low, high) = (total(W::of(a.slo), W::of(b.slo)), total(W::of(a.shi), W::of(b.shi)));
        sum = sum.with_span(Span::new(a.width, low, high));
    }
    sum
}

fn add<W: Word>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let mut sum = sum(a, b, W::ZERO);
    if flags.contains(Flags::NUW) {
        sum = sum.with_unsigned(a.ulo.saturating_add(b.ulo), a.uhi.saturating_add(b.uhi));
    }
    if flags.contains(Flags::NSW) {
        sum = sum.with_signed(a.slo.saturating_add(b.slo), a.shi.saturating_add(b.shi));
    }
    sum
}

fn subtract<W: Word>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let mut rest = sum(a, &invert(b), W::ONE);
    if flags.contains(Flags::NUW) {
        rest = rest.with_unsigned(a.ulo.saturating_sub(b.uhi), a.uhi.saturating_sub(b.ulo));
    }
    if flags.contains(Flags::NSW) {
        rest = rest.with_signed(a.slo.saturating_sub(b.shi), a.shi.saturating_sub(b.slo));
    }
    rest
}

#[inline(never)]
fn multiply<W: Word>(flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let exact = |flag| flags.contains(flag) || no_wrap(Op::Mul, flag, a, b);
    let (unsigned, signed) = (exact(Flags::NUW), exact(Flags::NSW));
    // Each factor's known low bits count from above the other's trailing zeros.
    let low_bits =
        |x: &Bounds<W>, y: &Bounds<W>| (x.zero | x.one).trailing_ones() + y.trailing_zeros();
    let known = W::mask(low_bits(a, b).min(low_bits(b, a)).min(a.width));
    let low = a.one.wrapping_mul(b.one);
    let injective = unsigned || signed || ((a.one | b.one) & W::ONE).is_set();
    let mut product = Bounds::<W>::unknown(a.width)
        .with_bits(!low & known, low & known)
        .with_sparse(a.sparse && b.sparse)
        .with_non_zero(injective && a.ulo.is_set() && b.ulo.is_set());
    if unsigned {
        product = product.with_unsigned(a.ulo.saturating_mul(b.ulo), a.uhi.saturating_mul(b.uhi));
    }
    if signed { hull(product, corners(a, b).map(|(x, y)| x.saturating_mul(y))) } else { product }
}

#[inline(never)]
fn shift<W: Word>(op: Op, flags: Flags, a: &Bounds<W>, amount: &Bounds<W>) -> Bounds<W> {
    /// More amounts than this are not tried one by one.
    const FEW: u32 = 8;
    let (width, any) = (a.width, Bounds::<W>::unknown(a.width));
    if amount.ulo >= W::from(width) {
        return any;
    }
    let (least, most) = (amount.ulo.amount(), amount.uhi.min(W::from(width - 1)).amount());
    let bits_at = |by: u32| match op {
        Op::Shl => (a.zero << by | W::mask(by), a.one << by),
        Op::LShr => (a.zero >> by | !W::mask(width - by), a.one >> by),
        _ => (W::of(a.zero.extended(width) >> by), W::of(a.one.extended(width) >> by)),
    };
    let (zero, one) = if most == least {
        bits_at(least)
    } else if most - least < FEW {
        let allowed = |&by: &u32| W::from(by) & (amount.zero | amount.one) == amount.one;
        let each = (least..=most).filter(allowed).map(bits_at);
        each.fold((W::MAX, W::MAX), |all, (zero, one)| (all.0 & zero, all.1 & one))
    } else {
        let zeros = if op == Op::Shl { (a.trailing_zeros() + least).min(width) } else { 0 };
        (W::mask(zeros), W::ZERO)
    };
    let mut result = any.with_bits(zero, one);
    if op != Op::Shl {
        let lossless = flags.contains(Flags::EXACT) || a.trailing_zeros() >= most;
        result = result.with_non_zero(lossless && a.ulo.is_set());
        if op == Op::LShr || a.slo >= Integer::ZERO {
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
        let scale = |x: W::Signed, by: u32| match x {
            _ if x << by >> by == x => x << by,
            _ if x >= Integer::ZERO => W::Signed::MAX,
            _ => W::Signed::MIN,
        };
        let ends = [(a.slo, least), (a.slo, most), (a.shi, least), (a.shi, most)];
        result = hull(result, ends.map(|(x, by)| scale(x, by)));
    }
    let survives = signed && a.ulo.is_set() || (a.one << most & any.uhi).is_set();
    result.with_sparse(a.sparse).with_non_zero(survives)
}

#[inline(never)]
fn divide<W: Word>(op: Op, flags: Flags, a: &Bounds<W>, b: &Bounds<W>) -> Bounds<W> {
    let any = Bounds::<W>::unknown(a.width);
    if b.uhi == W::ZERO {
        return any;
    }
    let quotient = any.with_non_zero(flags.contains(Flags::EXACT) && a.ulo.is_set());
    let kept = W::mask(b.trailing_zeros());
    let remainder = any.with_bits(a.zero & kept, a.one & kept);
    let most = |magnitude: W| magnitude.min(W::MAX >> 1).signed();
    match op {
        Op::UDiv => quotient
            .with_unsigned(a.ulo / b.uhi, a.uhi / b.ulo.max(W::ONE))
            .with_sparse(a.sparse && (b.sparse || flags.contains(Flags::EXACT))),
        Op::URem => remainder.with_unsigned(W::ZERO, a.uhi.min(b.uhi - W::ONE)),
        Op::SDiv if b.slo >= Integer::ZERO || b.shi < Integer::ZERO => {
            let divide =
                |(x, y): (W::Signed, W::Signed)| x.saturating_div(y | (y == Integer::ZERO).into());
            hull(quotient, corners(a, b).map(divide))
        }
        Op::SDiv => quotient.with_signed(!most(magnitude(a)), most(magnitude(a))),
        _ => {
            let limit = most(magnitude(b).saturating_sub(W::ONE));
            let zero = W::Signed::ZERO;
            remainder.with_signed(a.slo.clamp(-limit, zero), a.shi.clamp(zero, limit))
        }
    }
}

/// `fshl` or `fshr`.
#[inline(never)]
pub(super) fn funnel<W: Word>(
    op: Op,
    high: &Bounds<W>,
    low: &Bounds<W>,
    amount: &Bounds<W>,
) -> Bounds<W> {
    let (width, any) = (high.width, Bounds::<W>::unknown(high.width));
    let Some(amount) = amount.constant() else { return any };
    let amount = (amount.into() % u128::from(width)) as u32;
    let left = if op == Op::FShl { amount } else { width - amount };
    let joined = |high: W, low: W| high.unbounded_shl(left) | low.unbounded_shr(width - left);
    any.with_bits(joined(high.zero, low.zero), joined(high.one, low.one))
}

/// What holds of `start` after any number of times `x = operation(x, step)`.
pub(super) fn recurrence<W: Word>(
    operation: Operation,
    start: &Bounds<W>,
    step: &Bounds<W>,
) -> Bounds<W> {
    let (any, flags) = (Bounds::<W>::unknown(start.width), operation.flags);
    let (nuw, nsw) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
    let aligned = |zeros| any.with_bits(W::mask(zeros), W::ZERO);
    let falling = any.with_unsigned(W::ZERO, start.uhi);
    match operation.op {
        Op::Add | Op::Sub => {
            let adds = operation.op == Op::Add;
            let (up, down) = (step.slo >= Integer::ZERO, step.shi <= Integer::ZERO);
            let (rises, falls) = if adds { (up, down) } else { (down, up) };
            let kept = W::mask(step.trailing_zeros());
            any.with_bits(start.zero & kept, start.one & kept)
                .with_bits(W::mask(start.trailing_zeros()) & kept, W::ZERO)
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
            aligned(start.trailing_zeros())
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
