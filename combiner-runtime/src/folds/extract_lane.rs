//! One lane is taken from where it comes from, or computed on its own.

use ops::{Kind, Lane, Lanes, Op, Type};

use super::lanes::{MAX_LANES, Move, Origin, is_lane_wise, repeats_one_lane, trace};
use super::support::{Planned, all_listed};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

pub(super) const INFO: RuleInfo<'static> = RuleInfo::fold("extract_lane");
const DEPTH: u32 = 3;

/// With `must_save`, only where an instruction is saved: a step that saves none may stand in the
/// way of one that does.
#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, must_save: bool) -> bool {
    cx.attempt(&INFO, root, &|cx, root| {
        let result = plan(cx, root)?;
        if must_save { cx.replace_if_smaller(result) } else { cx.replace_if_no_larger(result) }
    })
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Planned<H> {
    let ([vector, at], ty) = (cx.host.operands(root), cx.ty(root));
    let is_plain = is_inserted_at(cx, vector, at) || repeats_one_lane(cx, vector);
    let result = match Move::of(cx, root) {
        Some(read) if !is_plain => scalar(cx, read.origin(cx, 0), ty, DEPTH)?,
        _ => at_any_index(cx, vector, at, ty, DEPTH)?,
    };
    // Reading the same lane of the same vector is no step.
    require(cx.now.matched.len() > 1 || matches!(result, Old(_)))?;
    cx.require_unshared_floats()?;
    Some(result)
}

fn is_inserted_at<H: Host>(cx: &Cx<'_, H>, vector: H::Value, at: H::Value) -> bool {
    cx.op(vector) == Op::InsertElement && cx.host.operand(vector, 2) == at
}

/// A lane of a constant or a shuffle that all the others repeat, unless they are poison.
fn typical_lane<H: Host>(cx: &Cx<'_, H>, vector: H::Value) -> Option<usize> {
    let is_shuffle = cx.op(vector) == Op::ShuffleVector;
    let picks = if is_shuffle { cx.host.operand(vector, 2) } else { vector };
    require(cx.op(picks) == Op::Const && cx.host.lane_count(picks) <= MAX_LANES)?;
    let lanes = (0..cx.host.lane_count(picks)).map(|at| (at, cx.host.lane(picks, at)));
    let mut defined = lanes.filter(|it| it.1 != Lane::Poison);
    let (at, first) = defined.next().unwrap_or((0, Lane::Poison));
    defined.all(|it| it.1 == first).then_some(at)
}

/// The lane at an index that need not be known, if it can be had without reading the index.
fn at_any_index<H: Host>(
    cx: &mut Cx<'_, H>,
    vector: H::Value,
    at: H::Value,
    ty: Type,
    depth: u32,
) -> Planned<H> {
    if is_inserted_at(cx, vector, at) {
        cx.note(vector);
        return Some(Old(cx.host.operand(vector, 1)));
    }
    if let Some(lane) = typical_lane(cx, vector) {
        return scalar(cx, Origin::Of(vector, lane), ty, depth);
    }
    require(depth > 0 && cx.is_alone(vector))?;
    let operands = cx.all_operands(vector);
    // Where all lanes divide alike, the one that is read traps no more than the others.
    let is_even = || operands.iter().all(|&operand| repeats_one_lane(cx, operand));
    require(is_lane_wise(cx, vector) && (!cx.op(vector).may_trap() || is_even()))?;
    cx.note(vector);
    let operands = all_listed(operands.into_iter().map(|operand| match cx.ty(operand) {
        of if !of.lanes().is_vector() => Some(Old(operand)),
        of => at_any_index(cx, operand, at, of.scalar(), depth - 1),
    }))?;
    cx.build(cx.host.operation(vector), ty, &operands)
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
