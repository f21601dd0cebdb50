//! Compares of addresses at constant offsets in globals and stack allocations.

use ops::{Const, Flags, Kind, Op, Pred, PredFn, Type};

use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("object_compare");
const DEPTH: usize = 8;

/// `base + offset`.
pub(super) struct Place<V> {
    pub base: V,
    pub offset: Const,
    pub in_bounds: bool,
}

pub(super) fn place<H: Host>(cx: &mut Cx<'_, H>, pointer: H::Value) -> Place<H::Value> {
    let offset = Const::new(Type::int(cx.ty(pointer).width()), 0);
    let mut place = Place { base: pointer, offset, in_bounds: true };
    for _ in 0..DEPTH {
        if !matches!(cx.op(place.base), Op::Gep | Op::Opaque) {
            break;
        }
        let Some([base, _, scale, offset]) = cx.host.address(place.base) else { break };
        let Some(offset) = cx.host.splat(offset).filter(|_| cx.host.is_zero(scale)) else { break };
        let in_bounds = place.in_bounds && cx.flags(place.base).contains(Flags::INBOUNDS);
        place = Place { base, offset: place.offset + offset, in_bounds };
    }
    place
}

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let [a, b] = cx.host.operands(root);
    if let Some(truth) = decide(cx, root) {
        let constant = cx.number_value(Type::BOOL, truth.into());
        return cx.substitute(&INFO, root, constant);
    }
    // No address within an object is null. A rule says so of a `gep` with one index of its own shape.
    cx.host.is_zero(b)
        && cx.flags(a).contains(Flags::INBOUNDS)
        && matches!(cx.host.operation(root).pred, Pred::EQ | Pred::NE)
        && cx.attempt(&INFO, root, &|cx, root| {
            let base = cx.host.first_operand(a).filter(|&base| cx.ty(base) == cx.ty(a))?;
            cx.note(a);
            let result = cx.rebuild(root, 0, Old(base))?;
            cx.replace_if_no_larger(result)
        })
}

#[inline]
fn pointer<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> Option<H::Value> {
    let pointer = if cx.op(value) == Op::PtrToInt { cx.host.operand(value, 0) } else { value };
    let ty = cx.ty(pointer);
    let is_whole =
        ty.kind() == Kind::Ptr && !ty.lanes().is_vector() && ty.width() <= cx.ty(value).width();
    (is_whole && matches!(cx.op(pointer), Op::Gep | Op::Opaque | Op::Alloca)).then_some(pointer)
}

#[inline]
fn decide<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<bool> {
    let ([a, b], pred) = (cx.host.operands(root), cx.host.operation(root).pred);
    let a = pointer(cx, a)?;
    if cx.host.is_zero(b) {
        // The analyses know of instructions and of the objects themselves, but not of constant offsets.
        require(cx.op(a) == Op::Opaque && matches!(pred, Pred::EQ | Pred::NE))?;
        let place = place(cx, a);
        require(place.base != a && place.offset.bits() < cx.host.object(place.base)?.size.into())?;
        return cx.host.declared(place.base).non_null.then_some(pred == Pred::NE);
    }
    let b = pointer(cx, b)?;
    require(cx.ty(a) == cx.ty(b))?;
    let (a, b) = (place(cx, a), place(cx, b));
    let is_equality = matches!(pred, Pred::EQ | Pred::NE);
    let object = |place: &Place<_>, slack: u128| {
        let object = cx.host.object(place.base)?;
        // Offsets are compared as signed numbers.
        let is_inside = place.offset.bits() < u128::from(object.size) + slack;
        (object.size > 0 && is_inside && place.offset.signed() >= 0).then_some(object)
    };
    if a.base == b.base {
        // No object wraps around the end of the address space.
        let is_inside = a.in_bounds && b.in_bounds || object(&a, 1).and(object(&b, 1)).is_some();
        require(is_equality || is_inside && !pred.is_signed())?;
        return Some(a.offset.is(PredFn::Signed.apply(&[pred])?, b.offset));
    }
    (is_equality && object(&a, 0)?.distinct && object(&b, 0)?.distinct).then_some(pred == Pred::NE)
}
