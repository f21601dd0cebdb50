//! An operation on constants and a select of constants is a select of two constants.

use ops::{Kind, Op};

use super::support::listed;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("into_select");

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, select: H::Value) -> bool {
    (1..3).all(|arm| cx.is_constant(cx.host.operand(select, arm)))
        && cx.is_alone(select)
        && cx.attempt(&INFO, root, &|cx, root| plan(cx, root, select))
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, select: H::Value) -> Option<()> {
    let (operation, ty, operands) = (cx.host.operation(root), cx.ty(root), cx.all_operands(root));
    let (op, condition) = (operation.op, cx.host.operand(select, 0));
    // A poison condition makes the whole result poison, so the operation must have done that too.
    require(!matches!(op, Op::Select | Op::Freeze | Op::InsertElement | Op::ShuffleVector))?;
    require(op != Op::InsertValue && ty.kind() != Kind::Pair && !cx.is_bool(select))?;
    if cx.lanes(condition).is_vector() {
        require(!op.crosses_lanes() && !op.may_trap() && ty.lanes() == cx.lanes(condition))?;
    }
    cx.note(select);
    let [yes, no] = [1, 2].map(|at| {
        let arm = cx.host.operand(select, at);
        let terms = listed(operands.iter().map(|&it| Old(if it == select { arm } else { it })));
        cx.folded(operation, ty, &terms)
    });
    let result = cx.build(Op::Select.into(), ty, &[Old(condition), yes?, no?])?;
    cx.replace_if_no_larger(result)
}
