//! Where only some lanes of a vector matter, whatever makes the other lanes can go.

use ops::{Lane, Op, mask};
use smallvec::SmallVec;

use super::lanes::{MAX_LANES, Origin, each, index, is_lane_wise, moved_from};
use super::support::{Planned, Values};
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
    require(ty.lanes().is_vector() && wanted != mask(count(cx, value)? as u32))?;
    require(!cx.host.is_poison(value))?;
    if wanted == 0 {
        return Some(cx.vector(ty, &[Lane::Poison]));
    }
    require(cx.op(value).is_computed() && depth > 0)?;
    cx.note(value);
    let passes_on = |source| {
        each(wanted as u64).all(|lane| {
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
    let (op, operands) = (cx.op(value), cx.all_operands(value));
    let with = |cx: &mut Cx<'_, H>, at: usize, simpler| {
        let mut terms: Values<_> = operands.iter().map(|&operand| Old(operand)).collect();
        terms[at] = simpler;
        cx.build(cx.host.operation(value), cx.ty(value), &terms)
    };
    let operand = |cx: &mut Cx<'_, H>, at: usize, wanted| {
        let simpler = simplify(cx, operands[at], wanted, depth)?;
        with(cx, at, simpler)
    };
    let indexed = |cx: &Cx<'_, H>, at: usize| {
        let lane = index(cx, operands[at], operands[0])??;
        (lane < count(cx, operands[0])?).then(|| 1 << lane)
    };
    match op {
        Op::ExtractElement => operand(cx, 0, indexed(cx, 1)?),
        Op::InsertElement => operand(cx, 0, wanted & !indexed(cx, 2).unwrap_or(0)),
        Op::ShuffleVector => {
            let (count, lanes) = (count(cx, operands[0])?, count(cx, value)?);
            require(cx.is_constant(operands[2]))?;
            let mut picks = SmallVec::<[Lane; 16]>::from_elem(Lane::Poison, lanes);
            each(wanted as u64).for_each(|lane| picks[lane] = cx.host.lane_of(operands[2], lane));
            let read =
                picks.iter().filter_map(|pick| pick.bits()).fold(0u128, |all, at| all | 1 << at);
            let is_plain = cx.host.lane_count(operands[2]) == 1;
            if !is_plain && (0..lanes).any(|lane| picks[lane] != cx.host.lane_of(operands[2], lane))
            {
                let picks = cx.vector(cx.ty(operands[2]), &picks);
                return with(cx, 2, picks);
            }
            operand(cx, 0, read & mask(count as u32)).or_else(|| operand(cx, 1, read >> count))
        }
        Op::BitCast => {
            let (from, to) = (count(cx, operands[0])?, count(cx, value)?);
            let overlapped = |lane: usize| {
                mask(((lane + 1) * from).div_ceil(to) as u32) & !mask((lane * from / to) as u32)
            };
            operand(cx, 0, each(wanted as u64).fold(0, |all, lane| all | overlapped(lane)))
        }
        // Poison in any lane of a division may be undefined behaviour.
        _ if is_lane_wise(cx, value) && !op.may_trap() => {
            (0..operands.len()).find_map(|at| operand(cx, at, wanted))
        }
        _ => None,
    }
}
