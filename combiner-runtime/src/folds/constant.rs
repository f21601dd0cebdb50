//! An instruction on constants is a constant.

use smallvec::SmallVec;

use crate::plan::Term;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("constant_folding");

#[inline]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    (0..cx.host.operand_count(root)).all(|at| cx.is_constant(cx.host.operand(root, at)))
        && cx.attempt(&INFO, root, &plan)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let operands: SmallVec<[_; 4]> =
        (0..cx.host.operand_count(root)).map(|at| Term::Old(cx.host.operand(root, at))).collect();
    let result = cx.folded(cx.host.operation(root), cx.ty(root), &operands)?;
    cx.replace_if_no_larger(result)
}
