//! An instruction on constants is a constant.

use ops::Op;

use super::lanes::{MAX_LANES, index};
use super::support::listed;
use crate::inspect::Inspect;
use crate::plan::Term;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("constant_folding");
const EXPRESSION: RuleInfo<'static> = RuleInfo::fold("constant_expression");

#[inline(always)]
pub(super) fn fold_expression<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.host.as_constant(root).is_some_and(|constant| cx.substitute(&EXPRESSION, root, constant))
}

/// What no lane-wise rule can see: one lane of a divisor that may be 0, or poison among the
/// operands of a `gep`, which may differ in shape.
#[inline(never)]
pub(super) fn fold_undefined<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let operands = cx.lanes(root).is_vector().then(|| cx.all_operands(root))?;
    require(match cx.op(root) {
        Op::Gep => operands.iter().any(|&operand| cx.host.is_poison(operand)),
        op => {
            !op.is_fixed_point()
                && cx.is_constant(operands[1])
                && cx.host.lanes(operands[1]).any(|lane| lane.bits().unwrap_or(0) == 0)
        }
    })?;
    let poison = Term::Old(cx.poison(cx.ty(root)));
    require(cx.attempt(&INFO, root, &|cx, _| cx.replace_if_no_larger(poison)))
}

#[inline]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    (0..cx.host.operand_count(root)).all(|at| cx.is_constant(cx.host.operand(root, at)))
        && (cx.op(root) == Op::InsertElement && fold_insertions(cx, root).is_some()
            || cx.attempt(&INFO, root, &plan))
}

/// A chain that fills a long vector with constants gives one constant, and not one for each link.
#[cold]
fn fold_insertions<H: Host>(cx: &mut Cx<'_, H>, first: H::Value) -> Option<()> {
    let (host, ty) = (&*cx.host, cx.ty(first));
    require(ty.lanes().count() > MAX_LANES && !ty.lanes().is_scalable())?;
    let start = host.operand(first, 0);
    let mut lanes: Vec<_> = (0..ty.lanes().count()).map(|at| host.lane_of(start, at)).collect();
    let (mut last, mut next) = (first, Some(first));
    while let Some(link) = next.filter(|&link| host.op(link) == Op::InsertElement)
        && let Some(lane) = host.only_lane(host.operand(link, 1))
        && let Some(Some(at)) = index(cx, host.operand(link, 2), link)
    {
        (lanes[at], last) = (lane, link);
        next = host.users(link).next().filter(|_| host.use_count(link) == 1);
    }
    require(last != first && cx.worklist.contains(host, last))?;
    let Term::Old(constant) = cx.vector(ty, &lanes) else { return None };
    require(cx.substitute(&INFO, last, constant))
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let operands =
        listed((0..cx.host.operand_count(root)).map(|at| Term::Old(cx.host.operand(root, at))));
    let result = cx.folded(cx.host.operation(root), cx.ty(root), &operands)?;
    cx.replace_if_no_larger(result)
}
