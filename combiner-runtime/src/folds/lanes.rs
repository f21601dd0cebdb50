//! Following a lane back through the instructions that only move it.

use ops::{Kind, Lane, Op, Type, mask};
use smallvec::{SmallVec, smallvec};

use crate::inspect::Inspect;
use crate::{Cx, Host};

/// Longer vectors are left alone.
pub(super) const MAX_LANES: usize = 64;
/// How many moves are looked through.
pub(super) const MAX_MOVES: u32 = 2 * MAX_LANES as u32;

/// Where a lane comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin<V> {
    Constant(Lane),
    Scalar(V),
    Of(V, usize),
}

pub(super) type Origins<V> = SmallVec<[Origin<V>; 16]>;

/// The number of lanes of a vector that is short and not scalable.
pub(super) fn length(ty: Type) -> Option<usize> {
    let lanes = ty.lanes();
    (lanes.is_vector() && !lanes.is_scalable() && lanes.count() <= MAX_LANES).then(|| lanes.count())
}

/// A constant index: `Some(None)` if it makes the result poison.
pub(super) fn index<H: Host>(
    cx: &Cx<'_, H>,
    index: H::Value,
    vector: H::Value,
) -> Option<Option<usize>> {
    let (lanes, width) = (cx.lanes(vector), cx.ty(index).width());
    let at = match cx.host.only_lane(index)? {
        Lane::Bits(at) => at,
        Lane::Undef => mask(width),
        Lane::Poison => return Some(None),
    };
    let is_inside = at < lanes.count() as u128;
    (is_inside || !lanes.is_scalable()).then_some(is_inside.then_some(at as usize))
}

/// One move back, if what makes this lane is a move.
pub(super) fn moved_from<H: Host>(
    cx: &Cx<'_, H>,
    origin: Origin<H::Value>,
) -> Option<Origin<H::Value>> {
    let poison = Origin::Constant(Lane::Poison);
    let (value, lane) = match origin {
        Origin::Constant(_) => return None,
        Origin::Scalar(value) => (value, 0),
        Origin::Of(value, lane) => (value, lane),
    };
    Some(match cx.op(value) {
        Op::Const => Origin::Constant(cx.host.lane_of(value, lane)),
        Op::ExtractElement => {
            let [vector, at] = cx.host.operands(value);
            index(cx, at, vector)?.map_or(poison, |at| Origin::Of(vector, at))
        }
        Op::InsertElement => {
            let [vector, scalar, at] = cx.host.operands(value);
            index(cx, at, vector)?.map_or(poison, |at| {
                if at == lane { Origin::Scalar(scalar) } else { Origin::Of(vector, lane) }
            })
        }
        Op::ShuffleVector => {
            let [a, b, mask] = cx.host.operands(value);
            let count = cx.is_constant(mask).then(|| cx.lanes(a).count())?;
            let pick =
                |at: u128| Origin::Of(if at < count as u128 { a } else { b }, at as usize % count);
            cx.host.lane_of(mask, lane).bits().map_or(poison, pick)
        }
        Op::Reverse => Origin::Of(cx.host.operand(value, 0), length(cx.ty(value))? - 1 - lane),
        Op::Select if cx.lanes(cx.host.operand(value, 0)).is_vector() => match cx
            .lane(cx.host.operand(value, 0), lane)?
        {
            Lane::Poison => poison,
            truth => {
                Origin::Of(cx.host.operand(value, if truth == Lane::Bits(0) { 2 } else { 1 }), lane)
            }
        },
        _ => return None,
    })
}

/// At most `depth` moves back. Those passed are noted.
pub(super) fn trace<H: Host>(
    cx: &mut Cx<'_, H>,
    mut origin: Origin<H::Value>,
    depth: u32,
) -> Origin<H::Value> {
    let mut left = depth;
    while let Origin::Of(value, _) | Origin::Scalar(value) = origin {
        // Reading a constant or an extracted lane is no move of its own.
        if !matches!(cx.op(value), Op::Const | Op::ExtractElement) {
            let Some(fewer) = left.checked_sub(1) else { break };
            left = fewer;
        }
        let Some(earlier) = moved_from(cx, origin) else { break };
        if !cx.is_constant(value) {
            cx.note(value);
        }
        origin = earlier;
    }
    origin
}

/// [`trace`] of each lane of a vector, going down a chain of insertions once for all of them.
pub(super) fn trace_all<H: Host>(
    cx: &mut Cx<'_, H>,
    mut vector: H::Value,
    mut depth: u32,
) -> Origins<H::Value> {
    let count = cx.lanes(vector).count();
    let (mut found, mut left): (SmallVec<[_; 16]>, _) = (smallvec![None; count], count);
    while depth > 0
        && left > 0
        && cx.op(vector) == Op::InsertElement
        && let [rest, scalar, at] = cx.host.operands(vector)
        && let Some(Some(at)) = index(cx, at, rest)
    {
        cx.note(vector);
        (vector, depth) = (rest, depth - 1);
        if found[at].is_none() {
            (found[at], left) = (Some(trace(cx, Origin::Scalar(scalar), depth)), left - 1);
        }
    }
    (0..count)
        .map(|at| found[at].unwrap_or_else(|| trace(cx, Origin::Of(vector, at), depth)))
        .collect()
}

/// Whether an insertion only passes a plain scalar on to the next. The last one reads the whole chain.
pub(super) fn is_inner_insertion<H: Host>(cx: &Cx<'_, H>, insertion: H::Value) -> bool {
    let has_index = |value| cx.host.splat(cx.host.operand(value, 2)).is_some();
    let is_next = |user| cx.op(user) == Op::InsertElement && has_index(user);
    !matches!(cx.op(cx.host.operand(insertion, 1)), Op::Const | Op::ExtractElement)
        && has_index(insertion)
        && cx.host.use_count(insertion) == 1
        && cx.host.users(insertion).any(is_next)
}

/// Whether each lane of an instruction is computed from that lane of its operands, and from nothing else.
pub(super) fn is_lane_wise<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> bool {
    let op = cx.op(value);
    op < Op::ExtractElement
        && op != Op::Freeze
        && cx.ty(value).kind() < Kind::Pair
        && (op != Op::BitCast || cx.lanes(cx.host.operand(value, 0)) == cx.lanes(value))
}
