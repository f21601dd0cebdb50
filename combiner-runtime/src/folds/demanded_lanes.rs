//! Where only some lanes of a vector matter, whatever makes the other lanes can go.

use ops::{Lane, Op, mask};

use super::lanes::{MAX_LANES, Origin, is_lane_wise, moved_from};
use super::support::{Planned, listed};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("demanded_lanes");
const DEPTH: u32 = 10;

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
    require(!cx.host.is_poison(value))?;
    if wanted == 0 {
        return Some(cx.vector(ty, &[Lane::Poison]));
    }
    require(cx.op(value).is_computed() && depth > 0)?;
    cx.note(value);
    let passes_on = |source| {
        each(wanted).all(|lane| {
            moved_from(cx, Origin::Of(value, lane)).is_some_and(|from| {
                from == Origin::Of(source, lane) || from == Origin::Constant(Lane::Poison)
            })
        })
    };
    if let Some(source) =
        cx.all_operands(value).into_iter().find(|&source| cx.ty(source) == ty && passes_on(source))
    {
        return Some(Old(source));
    }
    require(cx.has_one_use(value))?;
    rework(cx, value, wanted, depth - 1)
}

/// `value` built again on a simpler operand.
fn rework<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, wanted: u128, depth: u32) -> Planned<H> {
    let operands = cx.all_operands(value);
    // A mask is no data.
    let count = if cx.op(value) == Op::ShuffleVector { 2 } else { operands.len() };
    (0..count).find_map(|at| {
        require(cx.lanes(operands[at]).is_vector())?;
        let add = |all, lane| Some(all | read(cx, value, lane, operands[at])?);
        let needed = each(wanted).try_fold(0, add)?;
        let simpler = simplify(cx, operands[at], needed, depth)?;
        let mut terms = listed(operands.iter().map(|&operand| Old(operand)));
        terms[at] = simpler;
        cx.build(cx.host.operation(value), cx.ty(value), &terms)
    })
}

/// The lanes of `operand` that one lane of `value` may be made from.
fn read<H: Host>(cx: &Cx<'_, H>, value: H::Value, lane: usize, operand: H::Value) -> Option<u128> {
    let (op, from, to) = (cx.op(value), count(cx, operand)?, count(cx, value)?);
    match moved_from(cx, Origin::Of(value, lane)) {
        _ if op == Op::BitCast => {
            Some(mask(((lane + 1) * from).div_ceil(to) as u32) & !mask((lane * from / to) as u32))
        }
        // Poison in any lane of a division may be undefined behaviour.
        _ if is_lane_wise(cx, value) => (!op.may_trap()).then_some(1 << lane),
        Some(Origin::Of(source, at)) if source == operand => (at < from).then(|| 1 << at),
        Some(_) => Some(0),
        None => (op == Op::InsertElement).then_some(1 << lane),
    }
}

/// The lanes in a set.
fn each(lanes: u128) -> impl Iterator<Item = usize> {
    (0..(u128::BITS - lanes.leading_zeros()) as usize).filter(move |lane| lanes >> lane & 1 != 0)
}
