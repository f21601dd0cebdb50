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
            picked([a, b], count, cx.host.lane_of(mask, lane))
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

/// At most `depth` moves back. Those passed are noted.
pub(super) fn trace<H: Host>(
    cx: &mut Cx<'_, H>,
    origin: Origin<H::Value>,
    depth: u32,
) -> Origin<H::Value> {
    let mut origins = [origin];
    trace_each(cx, &mut origins, depth);
    origins[0]
}

/// [`trace`] of each of `origins`. Says how many moves the longest way took.
///
/// A shuffle is read once for all the lanes that have come to it together.
pub(super) fn trace_each<H: Host>(
    cx: &mut Cx<'_, H>,
    origins: &mut [Origin<H::Value>],
    depth: u32,
) -> u32 {
    let all = u64::MAX.unbounded_shr(u64::BITS - origins.len() as u32);
    let mut groups = SmallVec::<[(u64, u32); 8]>::new();
    let (mut next, mut longest) = (Some((all, 0)), 0);
    while let Some((lanes, moves)) = next.take().or_else(|| groups.pop()) {
        let Some(&first) = origins.get(lanes.trailing_zeros() as usize) else { continue };
        let source_of = |origin: Origin<_>| origin.vector().or(origin.scalar());
        let source = source_of(first);
        let together = each(lanes).filter(|&lane| source_of(origins[lane]) == source);
        let together = together.fold(0, |all, lane| all | 1 << lane);
        if together != lanes {
            groups.push((lanes ^ together, moves));
        }
        let Some(source) = source else { continue };
        let op = cx.op(source);
        // Reading a constant or an extracted lane is no move of its own.
        let moves = moves + u32::from(!matches!(op, Op::Const | Op::ExtractElement));
        if moves > depth || !may_move(op) {
            continue;
        }
        let mut moved = 0;
        if op == Op::ShuffleVector
            && let [a, b, mask] = cx.host.operands(source)
            && cx.is_constant(mask)
        {
            let count = cx.lanes(a).count();
            for lane in each(together) {
                if let Origin::Of(_, at) = origins[lane] {
                    origins[lane] = picked([a, b], count, cx.host.lane_of(mask, at));
                    moved |= 1 << lane;
                }
            }
        } else {
            for lane in each(together) {
                if let Some(earlier) = moved_from(cx, origins[lane]) {
                    (origins[lane], moved) = (earlier, moved | 1 << lane);
                }
            }
        }
        if moved != 0 {
            if op != Op::Const {
                cx.note(source);
            }
            (next, longest) = (Some((moved, moves)), longest.max(moves));
        }
    }
    longest
}

/// The lanes in a set.
#[inline(always)]
pub(super) fn each(lanes: u64) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(lanes), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

#[inline(always)]
fn may_move(op: Op) -> bool {
    use Op::*;
    matches!(op, Const | ExtractElement | InsertElement | ShuffleVector | Reverse | Select)
}

/// What a lane of a mask takes from two vectors of `count` lanes.
#[inline(always)]
fn picked<V>([a, b]: [V; 2], count: usize, pick: Lane) -> Origin<V> {
    match pick.bits().map(|at| at as usize) {
        None => Origin::Constant(Lane::Poison),
        Some(at) if at < count => Origin::Of(a, at),
        Some(at) => Origin::Of(b, at % count),
    }
}

/// [`trace_each`] of the lanes of a short vector, going down a chain of insertions once for them all.
pub(super) fn trace_all<H: Host>(
    cx: &mut Cx<'_, H>,
    mut vector: H::Value,
    depth: u32,
    origins: &mut Origins<H::Value>,
) -> u32 {
    let count = cx.lanes(vector).count();
    let mut inserted = SmallVec::<[_; 16]>::new();
    let (mut open, mut moves, mut longest) = (mask(count as u32) as u64, 0, 0);
    while moves < depth
        && open != 0
        && cx.op(vector) == Op::InsertElement
        && let [rest, scalar, at] = cx.host.operands(vector)
        && let Some(Some(at)) = index(cx, at, rest)
    {
        cx.note(vector);
        (vector, moves) = (rest, moves + 1);
        if open >> at & 1 != 0 {
            let mut origin = [Origin::Scalar(scalar)];
            if may_move(cx.op(scalar)) {
                longest = longest.max(moves + trace_each(cx, &mut origin, depth - moves));
            }
            open ^= 1 << at;
            inserted.push((at, origin[0]));
        }
    }
    origins.clear();
    origins.resize(count, Origin::Constant(Lane::Poison));
    each(open).for_each(|lane| origins[lane] = Origin::Of(vector, lane));
    longest = longest.max(moves + trace_each(cx, origins, depth - moves));
    inserted.into_iter().for_each(|(at, origin)| origins[at] = origin);
    longest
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
