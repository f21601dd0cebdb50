//! An operation on a select is a select of two operations, where one of them falls away.

use ops::{Flags, Kind, Op, Operation};

use super::support::Values;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("into_select");

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, select: H::Value) -> bool {
    cx.attempt(&INFO, root, &|cx, root| plan(cx, root, select))
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, select: H::Value) -> Option<()> {
    let (operation, ty, operands) = (cx.host.operation(root), cx.ty(root), cx.all_operands(root));
    let (op, condition) = (operation.op, cx.host.operand(select, 0));
    // Selects of conditions are logic, which the rules know better.
    require(!matches!(op, Op::Select | Op::Freeze) && !cx.is_bool(select))?;
    // A poison condition makes the whole result poison, so the operation must have done that too.
    require(!matches!(op, Op::InsertElement | Op::ShuffleVector | Op::InsertValue))?;
    if cx.lanes(condition).is_vector() {
        require(!op.crosses_lanes() && !op.may_trap() && ty.lanes() == cx.lanes(condition))?;
    }
    require(ty.kind() != Kind::Pair && (op == Op::ICmp || cx.is_alone(select)))?;

    let is_split = |cx: &Cx<'_, H>, value| {
        cx.op(value) == Op::Select && cx.host.operand(value, 0) == condition
    };
    let arms = [1, 2].map(|arm| -> Values<_> {
        operands
            .iter()
            .map(|&value| if is_split(cx, value) { cx.host.operand(value, arm) } else { value })
            .collect()
    });
    for &operand in &operands {
        if is_split(cx, operand) {
            cx.note(operand);
        }
    }
    let reduced = [0, 1].map(|arm| cx.reduced(operation, ty, &arms[arm]));
    if reduced.contains(&None) {
        let is_constant =
            |value: Option<H::Value>| value.is_some_and(|value| cx.is_constant(value));
        let others_fixed =
            operands.iter().all(|&value| is_split(cx, value) || cx.is_constant(value));
        require(
            reduced.into_iter().any(is_constant)
                && cx.is_alone(select)
                && (others_fixed || op == Op::ICmp),
        )?;
        require(may_speculate(cx, op, &operands) && !is_tied_to_compare(cx, root, select))?;
        require(cx.is_shallow(select))?;
    }
    let operation = Operation { flags: operation.flags - Flags::RANGE, ..operation };
    let [yes, no] = [0, 1].map(|arm| {
        let terms: Values<_> = arms[arm].iter().map(|&value| Old(value)).collect();
        reduced[arm].map(Old).or_else(|| cx.build(operation, ty, &terms))
    });
    let result = cx.build(Op::Select.into(), ty, &[Old(condition), yes?, no?])?;
    cx.replace_if_no_larger(result)
}

/// Whether an instruction is defined whatever its first operand is.
pub(super) fn may_speculate<H: Host>(cx: &Cx<'_, H>, op: Op, operands: &[H::Value]) -> bool {
    let is_safe = |divisor: ops::Const| !matches!(divisor.signed(), 0 | -1);
    !op.may_trap() || !op.is_fixed_point() && cx.host.splat(operands[1]).is_some_and(is_safe)
}

/// A select stays in the type of what it compares, and a float minimum or maximum stays whole.
fn is_tied_to_compare<H: Host>(cx: &Cx<'_, H>, root: H::Value, select: H::Value) -> bool {
    let [condition, yes, no] = cx.host.operands(select);
    if !cx.op(condition).is_compare() {
        return false;
    }
    let ([a, b], from, to) = (cx.host.operands(condition), cx.ty(select), cx.ty(root));
    let is_cast = (Op::Trunc..=Op::BitCast).contains(&cx.op(root));
    is_cast && cx.ty(a) == from && !(cx.op(root) == Op::Trunc && cx.may_retype(from, to))
        || cx.op(condition) == Op::FCmp && ([a, b] == [yes, no] || [a, b] == [no, yes])
}
