//! A chain of shuffles and insertions is built again from where its lanes come from.

use std::cell::Cell;

use ops::{Lane, Lanes, Op, Type};
use smallvec::{SmallVec, smallvec};

use super::lanes::{
    MAX_MOVES, Origin, Origins, index, is_lane_wise, lanes_of, length, may_move, trace, trace_each,
};
use super::support::{Planned, listed};
use crate::inspect::Inspect;
use crate::plan::Term::{self, Old};
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("merge_shuffles");

type Mask = SmallVec<[Lane; 16]>;

/// It must save an instruction, except that a shuffle on its own loses the operands that it does
/// not read and reads its first operand first, and a select by a constant becomes a shuffle.
#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let (ty, longest) = (cx.ty(root), Cell::new(u32::MAX));
    let is_tidied = matches!(cx.op(root), Op::ShuffleVector | Op::Select);
    let plan = |cx: &mut Cx<'_, H>, depth| {
        let mut origins = lanes_of(cx, root)?;
        longest.set(trace_each(cx, &mut origins, depth));
        require(!origins.iter().any(|it| it.vector() == Some(root)))?;
        if is_tidied && longest.get() <= 1 {
            require(!is_beside_splat(cx, root, &origins))?;
            let result = gather(cx, ty, &origins)?;
            return cx.replace_if_no_larger(result);
        }
        let result = assemble(cx, ty, &origins)?;
        cx.replace_if_smaller(result)
    };
    // A depth that stops no lane short would only find the same again.
    let mut depths = [MAX_MOVES, 3, 2, 1].into_iter().filter(|&depth| depth < longest.get());
    if ty.lanes().is_scalable() {
        return cx.attempt(&INFO, root, &plan_scalable);
    }
    length(ty).is_some()
        && !is_tidy(cx, root)
        && depths.any(|depth| cx.attempt(&INFO, root, &|cx, _| plan(cx, depth)))
}

/// Whether it is a shuffle on its own that would only be built again, as most are.
fn is_tidy<H: Host>(cx: &Cx<'_, H>, root: H::Value) -> bool {
    let [first, second, picks] = [0, 1, 2].map(|at| cx.peek(root, at));
    if cx.op(root) != Op::ShuffleVector || may_move(cx.op(first)) || !cx.is_constant(picks) {
        return false;
    }
    let (count, picks) = (cx.lanes(first).count() as u128, || cx.host.lanes(picks).map(Lane::bits));
    let reads_second = picks().any(|at| at >= Some(count));
    picks().all(|at| at.is_some())
        && picks().next().flatten() < Some(count)
        && match cx.host.only_lane(second) {
            Some(Lane::Poison) => {
                !reads_second && picks().zip(0..).any(|(at, lane)| at != Some(lane))
            }
            Some(lane) => reads_second && lane != Lane::Undef,
            None => reads_second && first != second && !may_move(cx.op(second)),
        }
}

/// Of a scalable vector, a shuffle can only repeat the first lane.
fn plan_scalable<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let (op, ty, first) = (cx.op(root), cx.ty(root), cx.host.operand(root, 0));
    let result = match op {
        Op::ShuffleVector if let Origin::Constant(lane) = trace(cx, Origin::Of(root, 0)) => {
            cx.vector(ty, &[lane])
        }
        Op::InsertElement if index(cx, cx.host.operand(root, 2), root) == Some(None) => {
            cx.vector(ty, &[Lane::Poison])
        }
        Op::InsertElement => {
            let [_, scalar, at] = cx.host.operands(root);
            let is_own =
                cx.op(scalar) == Op::ExtractElement && cx.host.operands(scalar) == [first, at];
            (is_own || cx.host.is_poison(scalar)).then_some(Old(first))?
        }
        _ => (cx.op(first) == Op::ShuffleVector && cx.ty(first) == ty).then_some(Old(first))?,
    };
    cx.replace_if_no_larger(result)
}

/// A scalar and the vector that it goes into come from one unary operation, which then follows the insertion.
#[inline(never)]
pub(super) fn fold_alike<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let [vector, scalar, at] = cx.host.operands(root);
    cx.op(vector) == cx.op(scalar)
        && cx.attempt(&INFO, root, &|cx, root| {
            require(cx.is_alone(vector) && cx.is_alone(scalar))?;
            require(is_lane_wise(cx, vector) && cx.host.operand_count(vector) == 1)?;
            let [whole, part] = [vector, scalar].map(|value| cx.host.operand(value, 0));
            require(cx.ty(whole).scalar() == cx.ty(part))?;
            cx.note(vector);
            cx.note(scalar);
            let mut operation = cx.host.operation(vector);
            operation.flags &= cx.flags(scalar);
            let operands = [Old(whole), Old(part), Old(at)];
            let inserted = cx.build(Op::InsertElement.into(), cx.ty(whole), &operands)?;
            let result = cx.build(operation, cx.ty(root), &[inserted])?;
            cx.replace_if_smaller(result)
        })
}

/// Whether a shuffle reads its first operand and a second that is one number throughout. To spell
/// out the lanes of that would gain nothing.
fn is_beside_splat<H: Host>(cx: &Cx<'_, H>, root: H::Value, origins: &[Origin<H::Value>]) -> bool {
    let [first, second] = cx.host.operands(root);
    let Some(number) = cx.host.splat(second) else { return false };
    cx.op(root) == Op::ShuffleVector
        && origins.contains(&Origin::Constant(Lane::Bits(number.bits())))
        && origins.iter().any(|it| it.vector() == Some(first))
}

/// A vector of type `ty` with these lanes.
pub(super) fn assemble<H: Host>(
    cx: &mut Cx<'_, H>,
    ty: Type,
    origins: &[Origin<H::Value>],
) -> Planned<H> {
    let poison = Origin::Constant(Lane::Poison);
    let scalars =
        listed(origins.iter().enumerate().filter_map(|(lane, it)| Some((lane, it.scalar()?))));
    if scalars.is_empty() {
        return gather(cx, ty, origins);
    }
    let insert = |cx: &mut Cx<'_, H>, vector, (lane, value): (usize, H::Value)| {
        let at = cx.number(Type::int(64), lane as u128);
        cx.build(Op::InsertElement.into(), ty, &[vector, Old(value), at])
    };
    if let [(_, value), _, ..] = scalars[..]
        && origins.iter().all(|&origin| origin == poison || origin == Origin::Scalar(value))
    {
        let empty = cx.vector(ty, &[Lane::Poison]);
        let first = insert(cx, empty, (0, value))?;
        let pick = |&origin| if origin == poison { Lane::Poison } else { Lane::Bits(0) };
        let mask: Mask = origins.iter().map(pick).collect();
        return shuffle(cx, first, empty, &mask);
    }
    // Each insertion reads its scalar anew, where a shuffle may have read it once for all its copies.
    for (place, &(_, value)) in scalars.iter().enumerate() {
        let is_repeated = scalars[..place].iter().any(|earlier| earlier.1 == value);
        require(!is_repeated || cx.query().is_not_undef(value))?;
    }
    let mut rest = Origins::from(origins);
    scalars.iter().for_each(|&(lane, _)| rest[lane] = poison);
    let rest = gather(cx, ty, &rest)?;
    scalars.into_iter().try_fold(rest, |vector, entry| insert(cx, vector, entry))
}

/// The same, from at most two vectors.
fn gather<H: Host>(cx: &mut Cx<'_, H>, ty: Type, origins: &[Origin<H::Value>]) -> Planned<H> {
    let (mut first, mut second, mut has_constants) = (None, None, false);
    for &origin in origins {
        match origin {
            Origin::Of(source, _) if *first.get_or_insert(source) == source => {}
            Origin::Of(source, _) => require(*second.get_or_insert(source) == source)?,
            Origin::Constant(lane) => has_constants |= lane != Lane::Poison,
            Origin::Scalar(_) => return None,
        }
    }
    let Some(first) = first else {
        let lane =
            |it: &Origin<_>| if let Origin::Constant(lane) = *it { lane } else { Lane::Poison };
        return Some(cx.vector(ty, &origins.iter().map(lane).collect::<Mask>()));
    };
    let from = cx.ty(first);
    let count = length(from)?;
    require(second.is_none() || !has_constants)?;
    if let Some(second) = second.filter(|&second| cx.ty(second) != from) {
        // The lanes of the vector of another length are put in their places first.
        let kept = [first, second].into_iter().find(|&source| cx.ty(source) == ty)?;
        let (mut rest, mut mask) = (Origins::from(origins), Mask::new());
        for (lane, origin) in rest.iter_mut().enumerate() {
            mask.push(match *origin {
                Origin::Of(source, at) if source == kept => {
                    *origin = Origin::Constant(Lane::Poison);
                    Lane::Bits(at as u128)
                }
                _ => Lane::Bits((origins.len() + lane) as u128),
            });
        }
        let rest = gather(cx, ty, &rest)?;
        return shuffle(cx, Old(kept), rest, &mask);
    }
    let mut pool: Mask = smallvec![Lane::Poison; if has_constants { count } else { 1 }];
    let mut mask = Mask::new();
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
    let stays = |(lane, at): (usize, &Lane)| at.bits().is_none_or(|at| at == lane as u128);
    if from == ty && mask.iter().enumerate().all(stays) {
        return Some(Old(first));
    }
    let second = second.map_or_else(|| cx.vector(from, &pool), Old);
    shuffle(cx, Old(first), second, &mask)
}

fn shuffle<H: Host>(
    cx: &mut Cx<'_, H>,
    a: Term<H::Value>,
    b: Term<H::Value>,
    mask: &[Lane],
) -> Planned<H> {
    let lanes = Lanes::fixed(mask.len() as u16);
    let mask = cx.vector(Type::int(32).with_lanes(lanes), mask);
    cx.build(Op::ShuffleVector.into(), cx.type_of(a).with_lanes(lanes), &[a, b, mask])
}
