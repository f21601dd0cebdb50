//! One lane is taken from where it comes from, or computed on its own.

use ops::{Kind, Op, Type};

use super::lanes::{MAX_MOVES, Origin, is_lane_wise, moved_from, trace};
use super::support::{Planned, all_listed};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

pub(super) const INFO: RuleInfo<'static> = RuleInfo::fold("extract_lane");
const DEPTH: u32 = 3;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&INFO, root, &|cx, root| {
        let [vector, at] = cx.host.operands(root);
        // No rule takes a scalable vector apart.
        if cx.op(vector) == Op::InsertElement && cx.host.operand(vector, 2) == at {
            cx.note(vector);
            return cx.replace_if_no_larger(Old(cx.host.operand(vector, 1)));
        }
        let is_splat = cx.op(vector) == Op::ShuffleVector
            && cx.host.splat(cx.host.operand(vector, 2)).is_some()
            || cx.host.only_lane(vector).is_some();
        let start =
            if is_splat { Origin::Of(vector, 0) } else { moved_from(cx, Origin::Scalar(root))? };
        let (origin, ty) = (trace(cx, start, MAX_MOVES), cx.ty(root));
        let mut extractions = 0;
        let result = match computed(cx, origin, ty, DEPTH, &mut extractions) {
            Some(result) if extractions <= 1 && cx.require_unshared_floats().is_some() => result,
            _ if origin == start => return None,
            _ => scalar(cx, origin, ty, 0, &mut 0)?,
        };
        cx.replace_if_no_larger(result)
    })
}

fn scalar<H: Host>(
    cx: &mut Cx<'_, H>,
    origin: Origin<H::Value>,
    ty: Type,
    depth: u32,
    extractions: &mut u32,
) -> Planned<H> {
    let origin = trace(cx, origin, MAX_MOVES);
    let (vector, lane) = match origin {
        Origin::Constant(lane) => return Some(cx.vector(ty, &[lane])),
        Origin::Scalar(value) => return Some(Old(value)),
        Origin::Of(vector, lane) => (vector, lane),
    };
    let mut needed = 0;
    if let Some(result) = computed(cx, origin, ty, depth, &mut needed).filter(|_| needed <= 1) {
        *extractions += needed;
        return Some(result);
    }
    *extractions += 1;
    let at = cx.number(Type::int(64), lane as u128);
    cx.build(Op::ExtractElement.into(), ty, &[Old(vector), at])
}

/// The lane, by the scalar form of what computes it.
fn computed<H: Host>(
    cx: &mut Cx<'_, H>,
    origin: Origin<H::Value>,
    ty: Type,
    depth: u32,
    extractions: &mut u32,
) -> Planned<H> {
    let Origin::Of(vector, lane) = origin else { return None };
    require(depth > 0 && cx.is_alone(vector))?;
    cx.note(vector);
    let operation = cx.host.operation(vector);
    let operands = match operation.op {
        Op::Gep => cx.host.address(vector)?.into(),
        _ if is_lane_wise(cx, vector) => cx.all_operands(vector),
        _ => return piece(cx, vector, lane, ty),
    };
    // A lane that a scalable vector may lack is poison, which is no divisor.
    require(lane < cx.lanes(vector).count() || !operation.op.may_trap())?;
    let operands = all_listed(operands.into_iter().map(|operand| match cx.ty(operand) {
        of if !of.lanes().is_vector() => Some(Old(operand)),
        of => scalar(cx, Origin::Of(operand, lane), of.scalar(), depth - 1, extractions),
    }))?;
    cx.build(operation, ty, &operands)
}

/// A lane of a `bitcast` that is a part of one scalar. Lane 0 is the low part.
fn piece<H: Host>(cx: &mut Cx<'_, H>, cast: H::Value, lane: usize, ty: Type) -> Planned<H> {
    let source = cx.host.operand(cast, 0);
    let (wide, width) = (cx.ty(source).scalar(), ty.width() as usize);
    require(cx.op(cast) == Op::BitCast && wide.kind() < Kind::Ptr)?;
    require(wide.width().is_multiple_of(ty.width()))?;
    let parts = wide.width() as usize / width;
    let whole = match cx.lanes(source).is_vector() {
        true => trace(cx, Origin::Of(source, lane / parts), MAX_MOVES).scalar()?,
        false => source,
    };
    let mut result = Old(whole);
    if parts > 1 {
        result = cx.build(Op::BitCast.into(), Type::int(wide.width()), &[result])?;
        if !lane.is_multiple_of(parts) {
            result = cx.binary_with(Op::LShr, result, (lane % parts * width) as u128)?;
        }
        result = cx.build(Op::Trunc.into(), Type::int(ty.width()), &[result])?;
    }
    cx.build(Op::BitCast.into(), ty, &[result])
}
