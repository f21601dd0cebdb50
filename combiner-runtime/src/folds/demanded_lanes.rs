//! Where only some lanes of a vector matter, whatever makes the other lanes can go.

use ops::{Flags, Lane, Op, mask};

use super::lanes::{MAX_LANES, Move, Origin, is_lane_wise};
use super::support::{Planned, listed};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("demanded_lanes");
const DEPTH: u32 = 10;
/// How many instructions before the root may stand in for another.
const NEAR: usize = 8;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&INFO, root, &|cx, root| {
        // Of a scalable vector, only what is read from its first lanes can be followed.
        require(cx.op(root) != Op::InsertElement || !cx.lanes(root).is_scalable())?;
        let result = rework(cx, root, mask(count(cx, root)? as u32), DEPTH)?;
        cx.replace_if_no_larger(result)
    })
}

fn count<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> Option<usize> {
    Some(cx.lanes(value).count()).filter(|&count| count <= MAX_LANES)
}

/// Something simpler that equals `value` in the `wanted` lanes.
fn simplify<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, wanted: u128, depth: u32) -> Planned<H> {
    let ty = cx.ty(value);
    require(wanted != mask(count(cx, value)? as u32))?;
    if wanted == 0 {
        return Some(cx.vector(ty, &[Lane::Poison]));
    }
    require(cx.op(value).is_computed() && depth > 0)?;
    cx.note(value);
    if let Some(moved) = Move::of(cx, value) {
        let passes_on = |source| {
            each(wanted).all(|lane| {
                let from = moved.origin(cx, lane);
                from == Origin::Of(source, lane) || from == Origin::Constant(Lane::Poison)
            })
        };
        let mut operands = cx.all_operands(value).into_iter();
        if let Some(source) = operands.find(|&it| cx.ty(it) == ty && passes_on(it)) {
            return Some(Old(source));
        }
    }
    require(cx.has_one_use(value))?;
    twin(cx, value, wanted).map(Old).or_else(|| rework(cx, value, wanted, depth - 1))
}

/// An instruction shortly before the root that computes the `wanted` lanes as `value` does, from
/// operands that are shuffled only in other lanes.
fn twin<H: Host>(cx: &Cx<'_, H>, value: H::Value, wanted: u128) -> Option<H::Value> {
    require(cx.is_alone(value) && is_lane_wise(cx, value) && cx.host.operand_count(value) == 2)?;
    let (ours, [a, b]) = (cx.host.operation(value), cx.host.operands(value));
    let agrees = |theirs, ours| {
        let keeps =
            |moved: Move<_>| each(wanted).all(|at| moved.origin(cx, at) == Origin::Of(ours, at));
        theirs == ours
            || cx.op(theirs) == Op::ShuffleVector && Move::of(cx, theirs).is_some_and(keeps)
    };
    let is_twin = |&other: &H::Value| {
        let theirs = cx.host.operation(other);
        (theirs.op, theirs.pred, cx.ty(other)) == (ours.op, ours.pred, cx.ty(value))
            && (ours.flags - Flags::RANGE).contains(theirs.flags)
            && cx.uses_in_match(other) == 0
            && {
                let [x, y] = cx.host.operands(other);
                let commutes = ours.op.commutes() && !ours.op.is_compare();
                agrees(x, a) && agrees(y, b) || commutes && agrees(x, b) && agrees(y, a)
            }
    };
    let before = |&later: &H::Value| cx.host.previous(later);
    std::iter::successors(before(&cx.root()), before).take(NEAR).find(is_twin)
}

/// `value` built again on a simpler operand.
fn rework<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, wanted: u128, depth: u32) -> Planned<H> {
    let operands = cx.all_operands(value);
    // A mask is no data.
    let count = if cx.op(value) == Op::ShuffleVector { 2 } else { operands.len() };
    (0..count).find_map(|at| {
        require(cx.lanes(operands[at]).is_vector() && !cx.host.is_poison(operands[at]))?;
        let needed = read(cx, value, wanted, operands[at])?;
        let simpler = simplify(cx, operands[at], needed, depth)?;
        let mut terms = listed(operands.iter().map(|&operand| Old(operand)));
        terms[at] = simpler;
        cx.build(cx.host.operation(value), cx.ty(value), &terms)
    })
}

/// The lanes of `operand` that the `wanted` lanes of `value` may be made from.
fn read<H: Host>(cx: &Cx<'_, H>, value: H::Value, wanted: u128, operand: H::Value) -> Option<u128> {
    let (op, from, to) = (cx.op(value), count(cx, operand)?, count(cx, value)?);
    if is_lane_wise(cx, value) {
        // Poison in any lane of a division may be undefined behaviour.
        return (!op.may_trap()).then_some(wanted);
    }
    if op == Op::BitCast {
        let under = |lane: usize| {
            mask(((lane + 1) * from).div_ceil(to) as u32) & !mask((lane * from / to) as u32)
        };
        return Some(each(wanted).fold(0, |all, lane| all | under(lane)));
    }
    let add = |all: u64, origin| match origin {
        Origin::Of(source, at) if source == operand => (at < from).then(|| all | 1 << at),
        _ => Some(all),
    };
    let all = match Move::of(cx, value) {
        None => return (op == Op::InsertElement).then_some(wanted),
        Some(Move::Insert(_, at)) => return Some(wanted & !1u128.unbounded_shl(at as u32)),
        Some(moved) => each(wanted).try_fold(0, |all, lane| add(all, moved.origin(cx, lane))),
    };
    all.map(u128::from)
}

/// The lanes in a set.
#[inline(always)]
fn each(lanes: u128) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(lanes as u64), |rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
