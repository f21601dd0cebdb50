//! Reversals cancel or merge across a lane-wise operation. No lane is named, so the vector may be scalable.

use ops::Op;

use super::lanes::{is_lane_wise, repeats_one_lane};
use super::support::{Planned, all_listed};
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const SINK: RuleInfo<'static> = RuleInfo::fold("sink_shuffle");
const HOIST: RuleInfo<'static> = RuleInfo::fold("hoist_shuffle");

/// `rev(rev(x) op s)` is `x op s`, where `s` repeats one lane.
#[inline(never)]
pub(super) fn fold_sink<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&SINK, root, &|cx, root| {
        let inner = cx.host.operand(root, 0);
        require(cx.is_alone(inner))?;
        cx.note(inner);
        let result = reversed(cx, inner)?;
        cx.replace_if_smaller(result)
    })
}

/// `rev(x) op rev(y)` is `rev(x op y)`.
#[inline(never)]
pub(super) fn fold_hoist<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    (0..cx.host.operand_count(root)).any(|at| cx.op(cx.host.operand(root, at)) == Op::Reverse)
        && cx.attempt(&HOIST, root, &|cx, root| {
            let inner = reversed(cx, root)?;
            let result = cx.build(Op::Reverse.into(), cx.ty(root), &[inner])?;
            cx.replace_if_smaller(result)
        })
}

/// A lane-wise operation with its lanes in the other order, if no operand needs a new reversal.
fn reversed<H: Host>(cx: &mut Cx<'_, H>, value: H::Value) -> Planned<H> {
    require(is_lane_wise(cx, value))?;
    let operands = all_listed(cx.all_operands(value).into_iter().map(|operand| {
        if cx.op(operand) == Op::Reverse {
            cx.note(operand);
            return Some(Old(cx.host.operand(operand, 0)));
        }
        if cx.lanes(operand).is_vector() {
            require(repeats_one_lane(cx, operand))?;
            if !cx.is_constant(operand) {
                cx.note(operand);
            }
        }
        Some(Old(operand))
    }))?;
    cx.build(cx.host.operation(value), cx.ty(value), &operands)
}
