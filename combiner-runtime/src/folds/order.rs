//! A constant goes on the right of an operation that commutes.

use super::support::listed;
use crate::plan::Term;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("operand_order");

#[inline]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.op(root).commutes() && cx.has_constant_first(root) && cx.attempt(&INFO, root, &plan)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let mut operands =
        listed((0..cx.host.operand_count(root)).map(|at| Term::Old(cx.host.operand(root, at))));
    operands.swap(0, 1);
    let mut operation = cx.host.operation(root);
    operation.pred = operation.pred.swapped();
    let result = cx.build(operation, cx.ty(root), &operands)?;
    cx.replace_if_no_larger(result)
}
