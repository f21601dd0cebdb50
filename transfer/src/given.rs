//! What a condition with a known value says of the numbers in it. Results need tightening.

use ops::{Flags, Op, Operation, Pred, PredFn};

use crate::bounds::Bounds;
use crate::span::Span;
use crate::word::Bits;

/// The members whose `trunc` to `i1`, with these flags, is `truth`.
#[inline]
pub fn low_bit<W: Bits>(bounds: Bounds<W>, flags: Flags, truth: bool) -> Bounds<W> {
    let known = if flags.contains(Flags::NUW) { W::MAX } else { W::ONE };
    bounds.with_bits(known ^ W::from(truth), truth.into())
}

/// The members that stand in `pred` to some member of `other`, by a compare with these flags.
#[inline]
pub fn compare<W: Bits>(
    mut bounds: Bounds<W>,
    pred: Pred,
    flags: Flags,
    other: &Bounds<W>,
) -> Bounds<W> {
    if flags.contains(Flags::SAMESIGN) {
        let sign = W::ONE << W::from(bounds.width - 1);
        bounds = bounds.with_bits(other.zero & sign, other.one & sign);
    }
    let limit = match pred {
        Pred::EQ => return bounds.meet(other),
        Pred::NE if other.constant().is_none() => return bounds,
        Pred::ULT | Pred::ULE => other.uhi,
        Pred::SLT | Pred::SLE => W::of(other.shi),
        Pred::SGT | Pred::SGE => W::of(other.slo),
        _ => other.ulo,
    };
    Span::of_compare(pred, bounds.width, limit).map_or(bounds, |span| bounds.with_span(span))
}

/// The members whose `zext` is in `seen`.
#[inline]
pub fn extension<W: Bits>(bounds: Bounds<W>, seen: &Bounds<W::Wide>) -> Bounds<W> {
    let [low, high] = [seen.ulo, seen.uhi].map(|end| W::narrowed(end.min(W::MAX.widened())));
    bounds.with_unsigned(low, high)
}

/// The members for which `op` with `constant` on the right is in `seen`, if that says anything.
#[inline]
pub fn result<W: Bits>(
    bounds: Bounds<W>,
    op: Op,
    constant: W,
    seen: &Bounds<W>,
) -> Option<Bounds<W>> {
    Some(match op {
        Op::And => {
            let only = constant.only_if(|| constant.is_sparse() && seen.ulo.is_set());
            bounds.with_bits(seen.zero & constant, seen.one | only).with_unsigned(seen.ulo, W::MAX)
        }
        Op::Or => {
            bounds.with_bits(seen.zero, seen.one & !constant).with_unsigned(W::ZERO, seen.uhi)
        }
        Op::LShr if constant < W::from(bounds.width) => bounds
            .with_bits(seen.zero << constant, seen.one << constant)
            .with_non_zero(seen.ulo.is_set()),
        _ => return None,
    })
}

/// The value of the compare `asked` where `known` holds of the same operands.
#[inline]
pub fn same_operands(known: Operation, asked: Operation) -> Option<bool> {
    let either_sign = (known.flags | asked.flags).contains(Flags::SAMESIGN);
    let [p, q] = [known.pred, asked.pred].map(|pred| match either_sign {
        true => PredFn::Unsigned.apply(&[pred]).unwrap_or(pred),
        false => pred,
    });
    let includes = |q| p == q || PredFn::Both.apply(&[p, q]) == Some(p);
    if includes(q) { Some(true) } else { includes(q.inverse()).then_some(false) }
}

/// Whether a number that is in `inside` is in `wanted`, if that is settled.
#[inline]
pub fn membership<W: Bits>(inside: Span<W>, wanted: Span<W>) -> Option<bool> {
    if wanted.meets(inside) { wanted.includes(inside).then_some(true) } else { Some(false) }
}
