//! Following a lane back through the instructions that only move it.

use ops::{Kind, Lane, Op, Type, mask};
use smallvec::SmallVec;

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

impl<V: Copy> Origin<V> {
    #[inline(always)]
    pub fn scalar(&self) -> Option<V> {
        if let Origin::Scalar(value) = *self { Some(value) } else { None }
    }

    #[inline(always)]
    pub fn vector(&self) -> Option<V> {
        if let Origin::Of(vector, _) = *self { Some(vector) } else { None }
    }
}

pub(super) type Origins<V> = SmallVec<[Origin<V>; 16]>;

/// The number of lanes of a vector that is short and not scalable.
pub(super) fn length(ty: Type) -> Option<usize> {
    let lanes = ty.lanes();
    (lanes.is_vector() && !lanes.is_scalable() && lanes.count() <= MAX_LANES).then(|| lanes.count())
}

/// A constant index: `Some(None)` if it makes the result poison. In a scalable vector, another may too.
pub(super) fn index<H: Host>(
    cx: &Cx<'_, H>,
    index: H::Value,
    vector: H::Value,
) -> Option<Option<usize>> {
    let lanes = cx.lanes(vector);
    let limit = if lanes.is_scalable() { u32::MAX as usize } else { lanes.count() };
    let at = match cx.host.only_lane(index)? {
        Lane::Bits(at) => at,
        Lane::Undef => mask(cx.ty(index).width()),
        Lane::Poison => return Some(None),
    };
    (at < limit as u128 || !lanes.is_scalable())
        .then(|| (at < limit as u128).then_some(at as usize))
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
            match cx.host.lane_of(mask, lane).bits().map(|at| at as usize) {
                None => poison,
                Some(at) if at < count => Origin::Of(a, at),
                Some(at) => Origin::Of(b, at % count),
            }
        }
        Op::Reverse => Origin::Of(cx.host.operand(value, 0), length(cx.ty(value))? - 1 - lane),
        Op::Select if cx.lanes(cx.host.operand(value, 0)).is_vector() => {
            let [condition, yes, no] = cx.host.operands(value);
            match cx.lane(condition, lane)? {
                Lane::Poison => poison,
                truth => Origin::Of(if truth == Lane::Bits(0) { no } else { yes }, lane),
            }
        }
        _ => return None,
    })
}

/// Follows each of `origins` at most `depth` moves back, and says how many the longest way took.
/// Those passed are noted.
pub(super) fn trace_each<H: Host>(
    cx: &mut Cx<'_, H>,
    origins: &mut [Origin<H::Value>],
    depth: u32,
) -> u32 {
    let mut longest = 0;
    for origin in origins {
        let mut moves = 0;
        while let Some(source) = origin.vector().or(origin.scalar())
            && let Some(earlier) = moved_from(cx, *origin)
        {
            // Reading a constant or an extracted lane is no move of its own.
            moves += u32::from(!matches!(cx.op(source), Op::Const | Op::ExtractElement));
            if moves > depth {
                break;
            }
            if !cx.is_constant(source) {
                cx.note(source);
            }
            (*origin, longest) = (earlier, longest.max(moves));
        }
    }
    longest
}

/// The same for one lane, as far as it goes.
pub(super) fn trace<H: Host>(cx: &mut Cx<'_, H>, origin: Origin<H::Value>) -> Origin<H::Value> {
    let mut origins = [origin];
    trace_each(cx, &mut origins, MAX_MOVES);
    origins[0]
}

/// The lanes of a short vector, where they stand.
pub(super) fn lanes_of<H: Host>(cx: &Cx<'_, H>, vector: H::Value) -> Option<Origins<H::Value>> {
    Some((0..length(cx.ty(vector))?).map(|lane| Origin::Of(vector, lane)).collect())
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
