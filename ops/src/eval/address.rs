//! `getelementptr`, as `base + index * scale + offset`.

use std::ops::RangeInclusive;

use super::integer::arithmetic;
use crate::{Const, Flags, Op, Type};

/// The address, or `None` for poison.
///
/// The index is sign-extended or truncated to the pointer's width. `nusw` puts `nsw` on that
/// truncation, on the product and on its sum with the offset, and forbids the unsigned base plus that
/// signed sum to wrap. `nuw` puts `nuw` on all four steps.
pub(super) fn offset(
    flags: Flags,
    args: &[Const],
    bounds: impl FnOnce() -> Option<RangeInclusive<u64>>,
) -> Option<Const> {
    let &[base, index, scale, offset] = args else { return None };
    let word = Type::int(base.width());
    let mut wrap = flags & Flags::NUW;
    wrap.set(Flags::NSW, flags.intersects(Flags::NUSW | Flags::INBOUNDS));

    let index = Const::fold(Op::SExtOrTrunc.with(wrap), word, &[index])?;
    let total = arithmetic(Op::Add, wrap, arithmetic(Op::Mul, wrap, index, scale)?, offset)?;
    let address = arithmetic(Op::Add, flags & Flags::NUW, base, total)?;
    if wrap.contains(Flags::NSW) && base.bits() as i128 + total.signed() != address.bits() as i128 {
        return None;
    }
    if flags.contains(Flags::INBOUNDS) && total.is_true() {
        let bounds = bounds()?;
        let inside = |end: Const| end.is_true() && bounds.contains(&(end.bits() as u64));
        return (inside(base) && inside(address)).then_some(address);
    }
    Some(address)
}
