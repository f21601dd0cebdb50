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
        // No vector is so long, not even a scalable one.
        Lane::Undef if cx.ty(index).width() >= 64 => return Some(None),
        Lane::Undef => mask(cx.ty(index).width()),
        Lane::Poison => return Some(None),
    };
    (at < limit as u128 || !lanes.is_scalable())
        .then(|| (at < limit as u128).then_some(at as usize))
}

/// What a constant or an instruction does, if it only moves lanes.
#[derive(Clone, Copy)]
pub(super) enum Move<V> {
    Constant(V),
    /// All its lanes are this one.
    Pick(Origin<V>),
    Insert([V; 2], usize),
    /// With the number of lanes in an operand.
    Shuffle([V; 3], usize),
    Reverse(V, usize),
    Blend([V; 3]),
}

impl<V: Copy + Eq> Move<V> {
    #[inline(always)]
    pub fn of<H: Host<Value = V>>(cx: &Cx<'_, H>, value: V) -> Option<Self> {
        let (poison, operand) =
            (Move::Pick(Origin::Constant(Lane::Poison)), |at| cx.host.operand(value, at));
        Some(match cx.op(value) {
            Op::Const => Move::Constant(value),
            Op::ExtractElement => index(cx, operand(1), operand(0))?
                .map_or(poison, |at| Move::Pick(Origin::Of(operand(0), at))),
            Op::InsertElement => index(cx, operand(2), value)?
                .map_or(poison, |at| Move::Insert(cx.host.operands(value), at)),
            Op::ShuffleVector if cx.is_constant(operand(2)) => {
                Move::Shuffle(cx.host.operands(value), cx.lanes(operand(0)).count())
            }
            Op::Reverse => Move::Reverse(operand(0), length(cx.ty(value))?),
            Op::Select if value != cx.at && cx.may_flip_zero(value) => return None,
            Op::Select if cx.is_constant(operand(0)) && cx.lanes(operand(0)).is_vector() => {
                Move::Blend(cx.host.operands(value))
            }
            _ => return None,
        })
    }

    /// Where it takes a lane from.
    #[inline(always)]
    pub fn origin<H: Host<Value = V>>(&self, cx: &Cx<'_, H>, lane: usize) -> Origin<V> {
        let poison = Origin::Constant(Lane::Poison);
        match *self {
            Move::Constant(constant) => Origin::Constant(cx.host.lane_of(constant, lane)),
            Move::Pick(origin) => origin,
            Move::Insert([_, scalar], at) if at == lane => Origin::Scalar(scalar),
            Move::Insert([vector, _], _) => Origin::Of(vector, lane),
            Move::Shuffle([a, b, mask], count) => {
                match cx.host.lane_of(mask, lane).bits().map(|at| at as usize) {
                    None => poison,
                    Some(at) if at < count => Origin::Of(a, at),
                    Some(at) => Origin::Of(b, at % count),
                }
            }
            Move::Reverse(vector, count) => Origin::Of(vector, count - 1 - lane),
            Move::Blend([condition, yes, no]) => match cx.host.lane_of(condition, lane) {
                Lane::Poison => poison,
                truth => Origin::Of(if truth == Lane::Bits(0) { no } else { yes }, lane),
            },
        }
    }
}

/// Follows each of `origins` at most `depth` moves back, and says how many the longest way took.
/// Those passed are noted.
pub(super) fn trace_each<H: Host>(
    cx: &mut Cx<'_, H>,
    origins: &mut [Origin<H::Value>],
    depth: u32,
) -> u32 {
    // The way that the last lane went, with the moves so far. Most lanes start out on the same.
    let mut way = SmallVec::<[(H::Value, Move<H::Value>, u32); 20]>::new();
    let mut longest = 0;
    for origin in origins {
        let (mut at, mut step, mut moves) = (*origin, 0, 0);
        loop {
            let (source, lane) = match at {
                Origin::Constant(_) => break,
                Origin::Scalar(value) => (value, 0),
                Origin::Of(value, lane) => (value, lane),
            };
            if let Some((_, known, so_far)) = way.get(step).filter(|it| it.0 == source) {
                (at, moves, step) = (known.origin(cx, lane), *so_far, step + 1);
                continue;
            }
            let Some(next) = may_move(cx.op(source)).then(|| Move::of(cx, source)).flatten() else {
                break;
            };
            // Reading a constant or an extracted lane is no move of its own.
            moves += u32::from(!matches!(cx.op(source), Op::Const | Op::ExtractElement));
            if moves > depth {
                break;
            }
            if !cx.is_constant(source) {
                cx.note(source);
            }
            longest = longest.max(moves);
            way.truncate(step);
            way.push((source, next, moves));
        }
        *origin = at;
    }
    longest
}

/// Whether [`Move::of`] may find one.
#[inline(always)]
pub(super) fn may_move(op: Op) -> bool {
    matches!(op, Op::Const | Op::Select) || (Op::ExtractElement..=Op::Reverse).contains(&op)
}

/// The same for one lane, as far as it goes.
pub(super) fn trace<H: Host>(cx: &mut Cx<'_, H>, origin: Origin<H::Value>) -> Origin<H::Value> {
    let mut origins = [origin];
    trace_each(cx, &mut origins, MAX_MOVES);
    origins[0]
}

/// The lanes of a short vector, where they stand.
pub(super) fn lanes_of<H: Host>(cx: &Cx<'_, H>, vector: H::Value) -> Option<Origins<H::Value>> {
    let mut origins = Origins::new();
    (0..length(cx.ty(vector))?).for_each(|lane| origins.push(Origin::Of(vector, lane)));
    Some(origins)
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

/// Whether a vector is a constant or a shuffle that has one lane throughout.
pub(super) fn repeats_one_lane<H: Host>(cx: &Cx<'_, H>, vector: H::Value) -> bool {
    cx.op(vector) == Op::ShuffleVector && cx.host.splat(cx.host.operand(vector, 2)).is_some()
        || cx.host.only_lane(vector).is_some()
}

/// Whether each lane of an instruction is computed from that lane of its operands, and from nothing else.
pub(super) fn is_lane_wise<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> bool {
    let op = cx.op(value);
    op < Op::ExtractElement
        && op != Op::Freeze
        && cx.ty(value).kind() < Kind::Pair
        && (op != Op::BitCast || cx.lanes(cx.host.operand(value, 0)) == cx.lanes(value))
}
