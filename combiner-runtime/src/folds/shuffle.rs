//! Shuffles, insertions and extractions that only move lanes are followed to where the lanes come from.

use ops::{Lane, Lanes, Op, Type};
use smallvec::{SmallVec, smallvec};

use super::support::{Planned, Values};
use crate::inspect::Inspect;
use crate::matching::require;
use crate::plan::Term::{self, Old};
use crate::{Cx, Host, RuleInfo};

const MERGE: RuleInfo<'static> = RuleInfo::fold("merge_shuffles");
const EXTRACT: RuleInfo<'static> = RuleInfo::fold("extract_lane");
/// Longer vectors are left alone.
pub(super) const MAX_LANES: usize = 64;
/// How many moves are looked through.
const DEPTH: u32 = 2 * MAX_LANES as u32;

/// Where a lane comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin<V> {
    Constant(Lane),
    Scalar(V),
    Of(V, usize),
}

pub(super) type Origins<V> = SmallVec<[Origin<V>; 8]>;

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
    let (at, count) = (cx.host.splat(index)?.bits(), length(cx.ty(vector))?);
    Some((at < count as u128).then_some(at as usize))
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
            let count = length(cx.ty(a)).filter(|_| cx.is_constant(mask))?;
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

/// A vector of type `ty` with these lanes, in at most one shuffle.
pub(super) fn gather<H: Host>(
    cx: &mut Cx<'_, H>,
    ty: Type,
    origins: &[Origin<H::Value>],
) -> Planned<H> {
    let (mut sources, mut constants) = (Values::new(), SmallVec::<[Lane; 8]>::new());
    for &origin in origins {
        constants.push(if let Origin::Constant(lane) = origin { lane } else { Lane::Poison });
        match origin {
            Origin::Of(source, _) if !sources.contains(&source) => sources.push(source),
            Origin::Scalar(_) => return None,
            _ => {}
        }
    }
    let Some(&first) = sources.first() else { return Some(cx.vector(ty, &constants)) };
    let (from, has_constants) = (cx.ty(first), constants.iter().any(|&lane| lane != Lane::Poison));
    let count = length(from)?;
    require(
        sources.len() + usize::from(has_constants) <= 2
            && sources.iter().all(|&source| cx.ty(source) == from),
    )?;
    let mut pool: SmallVec<[Lane; 8]> = smallvec![Lane::Poison; count];
    let mut mask = SmallVec::<[Lane; 8]>::new();
    for (lane, &origin) in origins.iter().enumerate() {
        mask.push(match origin {
            Origin::Of(source, at) => {
                Lane::Bits((at + if source == first { 0 } else { count }) as u128)
            }
            Origin::Constant(constant) if constant != Lane::Poison => {
                // A constant keeps its lane if it can, so that a blend stays one.
                let mut places = (lane..=lane).filter(|_| from == ty).chain(0..count);
                let at = places.find(|&at| pool[at] == Lane::Poison || pool[at] == constant)?;
                pool[at] = constant;
                Lane::Bits((count + at) as u128)
            }
            _ => Lane::Poison,
        });
    }
    if from == ty
        && mask.iter().enumerate().all(|(lane, at)| at.bits().is_none_or(|at| at == lane as u128))
    {
        return Some(Old(first));
    }
    let second = sources.get(1).map_or_else(|| cx.vector(from, &pool), |&second| Old(second));
    shuffle(cx, Old(first), second, &mask)
}

pub(super) fn shuffle<H: Host>(
    cx: &mut Cx<'_, H>,
    a: Term<H::Value>,
    b: Term<H::Value>,
    mask: &[Lane],
) -> Planned<H> {
    let lanes = Lanes::fixed(mask.len() as u16);
    let mask = cx.vector(Type::int(32).with_lanes(lanes), mask);
    cx.build(Op::ShuffleVector.into(), cx.type_of(a).with_lanes(lanes), &[a, b, mask])
}

/// A chain of moves becomes one shuffle, where that is fewer instructions; a shuffle on its own
/// loses the operands that it does not read, and reads its first operand first.
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let ty = cx.ty(root);
    let Some(count) = length(ty) else { return false };
    [DEPTH, 3, 2, 1].into_iter().any(|depth| {
        cx.attempt(&MERGE, root, &|cx, root| {
            let origins: Origins<_> =
                (0..count).map(|lane| trace(cx, Origin::Of(root, lane), depth)).collect();
            require(
                !origins
                    .iter()
                    .any(|&origin| matches!(origin, Origin::Of(source, _) if source == root)),
            )?;
            let result = gather(cx, ty, &origins)?;
            if depth == 1 && cx.op(root) != Op::InsertElement && cx.op(root) != Op::Reverse {
                cx.replace_if_no_larger(result)
            } else {
                cx.replace_if_smaller(result)
            }
        })
    })
}

/// One lane is taken from where it comes from, or computed on its own.
pub(super) fn fold_extract<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&EXTRACT, root, &|cx, root| {
        let origin = moved_from(cx, Origin::Scalar(root))?;
        let (result, is_new) = scalar(cx, origin, cx.ty(root), 4)?;
        require(is_new)?;
        cx.replace_if_no_larger(result)
    })
}

/// The lane as a scalar, and whether that is anything but extracting it where it is.
fn scalar<H: Host>(
    cx: &mut Cx<'_, H>,
    start: Origin<H::Value>,
    ty: Type,
    depth: u32,
) -> Option<(Term<H::Value>, bool)> {
    let origin = trace(cx, start, DEPTH);
    let (vector, lane) = match origin {
        Origin::Constant(lane) => return Some((cx.vector(ty, &[lane]), true)),
        Origin::Scalar(value) => return Some((Old(value), true)),
        Origin::Of(vector, lane) => (vector, lane),
    };
    if depth > 0 && cx.is_alone(vector) && is_lane_wise(cx, vector) {
        let (mut operands, mut extracted) = (Values::new(), 0);
        for operand in cx.all_operands(vector) {
            let planned = cx.now.plan.steps.len();
            let term = match cx.lanes(operand).is_vector() {
                true => {
                    scalar(cx, Origin::Of(operand, lane), cx.ty(operand).scalar(), depth - 1)?.0
                }
                false => Old(operand),
            };
            let is_needed = |step: &crate::plan::Step<_>| step.operation.op == Op::ExtractElement;
            extracted += usize::from(
                matches!(term, Term::New(_)) && cx.now.plan.steps[planned..].iter().any(is_needed),
            );
            operands.push(term);
        }
        if extracted <= 1 {
            cx.note(vector);
            return Some((cx.build(cx.host.operation(vector), ty, &operands)?, true));
        }
    }
    let at = cx.number(Type::int(64), lane as u128);
    Some((cx.build(Op::ExtractElement.into(), ty, &[Old(vector), at])?, origin != start))
}

/// Whether each lane of an instruction is computed from that lane of its operands, and from nothing else.
pub(super) fn is_lane_wise<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> bool {
    let op = cx.op(value);
    op < Op::ExtractElement
        && op != Op::Freeze
        && cx.ty(value).kind() < ops::Kind::Pair
        && (op != Op::BitCast || cx.lanes(cx.host.operand(value, 0)) == cx.lanes(value))
}
