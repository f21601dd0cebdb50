//! One lane is taken from where it comes from, or computed on its own.

use ops::{Kind, Lanes, Op, Type};

use super::lanes::{Move, Origin, is_lane_wise, trace};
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
            if is_splat { Origin::Of(vector, 0) } else { Move::of(cx, root)?.origin(cx, 0) };
        let result = scalar(cx, start, cx.ty(root), DEPTH)?;
        // Reading the same lane of the same vector is no step.
        require(cx.now.matched.len() > 1 || matches!(result, Old(_)))?;
        cx.require_unshared_floats()?;
        cx.replace_if_no_larger(result)
    })
}

/// A lane: by the scalar form of what computes it, or else as it stands.
fn scalar<H: Host>(
    cx: &mut Cx<'_, H>,
    origin: Origin<H::Value>,
    ty: Type,
    depth: u32,
) -> Planned<H> {
    let (vector, lane) = match trace(cx, origin) {
        Origin::Constant(lane) => return Some(cx.vector(ty, &[lane])),
        Origin::Scalar(value) => return Some(Old(value)),
        Origin::Of(vector, lane) => (vector, lane),
    };
    if depth == 0 || !cx.is_alone(vector) || cx.either() {
        let at = cx.number(Type::int(64), lane as u128);
        return cx.build(Op::ExtractElement.into(), ty, &[Old(vector), at]);
    }
    cx.note(vector);
    let operation = cx.host.operation(vector);
    let operands = match operation.op {
        Op::Gep => cx.host.address(vector)?.into(),
        _ if is_lane_wise(cx, vector) => cx.all_operands(vector),
        _ => return part(cx, vector, lane, ty),
    };
    // A lane that a scalable vector may lack is poison, which is no divisor.
    require(lane < cx.lanes(vector).count() || !operation.op.may_trap())?;
    let operands = all_listed(operands.into_iter().map(|operand| match cx.ty(operand) {
        of if !of.lanes().is_vector() => Some(Old(operand)),
        of => scalar(cx, Origin::Of(operand, lane), of.scalar(), depth - 1),
    }))?;
    cx.build(operation, ty, &operands)
}

/// A lane of a `bitcast` that splits an inserted scalar is a lane of a `bitcast` of that alone.
fn part<H: Host>(cx: &mut Cx<'_, H>, cast: H::Value, lane: usize, ty: Type) -> Planned<H> {
    let source = cx.host.operand(cast, 0);
    let wide = cx.ty(source);
    require(cx.op(cast) == Op::BitCast && wide.lanes().is_vector() && wide.kind() < Kind::Ptr)?;
    require(wide.width().is_multiple_of(ty.width()))?;
    let parts = (wide.width() / ty.width()) as usize;
    let whole = Old(trace(cx, Origin::Of(source, lane / parts)).scalar()?);
    let split =
        cx.build(Op::BitCast.into(), ty.with_lanes(Lanes::fixed(parts as u16)), &[whole])?;
    let at = cx.number(Type::int(64), (lane % parts) as u128);
    cx.build(Op::ExtractElement.into(), ty, &[split, at])
}
