//! In the arm that a select takes where `x == C`, `x` is `C`.

use ops::{Flags, Kind, Op, Operation, Pred};

use super::support::Values;
use crate::inspect::Inspect;
use crate::plan::Term::{self, Old};
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("equal_arm");

/// How many instructions deep an arm is searched for `x`.
const DEPTH: u32 = 4;

/// The value that is tested, and the constant that it equals.
#[derive(Clone, Copy)]
struct Equality<V> {
    tested: V,
    constant: V,
}

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.op(cx.host.operand(root, 0)) == Op::ICmp && cx.attempt(&INFO, root, &plan)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let [condition, yes, no] = cx.host.operands(root);
    let [tested, constant] = cx.host.operands(condition);
    let pred = cx.host.operation(condition).pred;
    require(pred == Pred::EQ || pred == Pred::NE)?;
    require(cx.host.splat(constant).is_some() && !cx.is_constant(tested))?;
    let (equal, other) = if pred == Pred::EQ { (yes, no) } else { (no, yes) };
    let equality = Equality { tested, constant };
    cx.note(condition);

    let simpler = refined(cx, equal, equality, DEPTH);
    let mut flagged = Values::new();
    if exact(cx, other, equality, DEPTH, &mut flagged) == simpler {
        for instruction in flagged {
            cx.edit_flags(instruction, Flags::NONE, Flags::all())?;
        }
        return cx.replace_if_no_larger(Old(other));
    }
    require(simpler != equal)?;
    let [yes, no] = if pred == Pred::EQ { [simpler, other] } else { [other, simpler] };
    let result = cx.build(Op::Select.into(), cx.ty(root), &[condition, yes, no].map(Old))?;
    cx.replace_if_no_larger(result)
}

/// Whether the constant may stand for the tested value among the operands of `value`. An equal
/// pointer may have another provenance, which only a compare ignores.
fn is_transparent<H: Host>(cx: &Cx<'_, H>, value: H::Value, tested: H::Value) -> bool {
    let op = cx.op(value);
    op.is_computed()
        && !op.crosses_lanes()
        && op != Op::Freeze
        && !op.is_fixed_point()
        && cx.ty(value).is_int()
        && cx.lanes(value) == cx.lanes(tested)
        && (0..cx.host.operand_count(value)).all(|at| {
            let operand = cx.host.operand(value, at);
            let ty = cx.ty(operand);
            (ty.is_int() || op == Op::ICmp && ty.kind() == Kind::Ptr)
                && (op != Op::BitCast || ty == cx.ty(value))
        })
}

/// An existing value that may replace `value` under the equality; at worst, itself.
fn refined<H: Host>(
    cx: &mut Cx<'_, H>,
    value: H::Value,
    equality: Equality<H::Value>,
    depth: u32,
) -> H::Value {
    if value == equality.tested && (depth < DEPTH || cx.ty(value).is_int()) {
        return equality.constant;
    }
    if depth == 0 || !is_transparent(cx, value, equality.tested) {
        return value;
    }
    let old = cx.all_operands(value);
    let mut new: Values<_> = old.iter().map(|&at| refined(cx, at, equality, depth - 1)).collect();
    if new == old {
        return value;
    }
    cx.note(value);
    let mut operation = cx.host.operation(value);
    operation.flags -= Flags::RANGE;
    if operation.op.commutes() && cx.is_constant(new[0]) {
        new.swap(0, 1);
        operation.pred = operation.pred.swapped();
    }
    cx.reduced(operation, cx.ty(value), &new).unwrap_or(value)
}

/// What `value` is under the equality, and no more poisonous, once `flagged` lose their flags.
fn exact<H: Host>(
    cx: &mut Cx<'_, H>,
    value: H::Value,
    equality: Equality<H::Value>,
    depth: u32,
    flagged: &mut Values<H::Value>,
) -> H::Value {
    if value == equality.tested && (depth < DEPTH || cx.ty(value).is_int()) {
        return equality.constant;
    }
    if depth == 0 || !is_transparent(cx, value, equality.tested) {
        return value;
    }
    let (old, mark) = (cx.all_operands(value), flagged.len());
    let new = old.iter().map(|&at| exact(cx, at, equality, depth - 1, flagged));
    let new: Values<_> = new.collect();
    let result = if new == old { None } else { evaluate(cx, value, &new, flagged) };
    match result {
        Some(_) => cx.note(value),
        None => flagged.truncate(mark),
    }
    result.unwrap_or(value)
}

/// `value` on other operands, if they are all numbers or one is the operation's identity.
fn evaluate<H: Host>(
    cx: &mut Cx<'_, H>,
    value: H::Value,
    operands: &[H::Value],
    flagged: &mut Values<H::Value>,
) -> Option<H::Value> {
    let (operation, ty) = (cx.host.operation(value), cx.ty(value));
    let number = |cx: &Cx<'_, H>, value| cx.host.splat(value);
    if !operands.iter().all(|&operand| number(cx, operand).is_some()) {
        let identity = match operation.op {
            Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr => 0,
            Op::Mul => 1,
            Op::And => -1,
            _ => return None,
        };
        let is_identity =
            |at: usize| number(cx, operands[at]).map(|c| c.signed()) == Some(identity);
        let commuted = operation.op.commutes() && is_identity(0);
        return if is_identity(1) { Some(operands[0]) } else { commuted.then(|| operands[1]) };
    }
    let terms: Values<Term<_>> = operands.iter().map(|&operand| Old(operand)).collect();
    let mut under = |flags| match cx.folded(Operation { flags, ..operation }, ty, &terms)? {
        Old(result) => number(cx, result).map(|_| result),
        Term::New(_) => None,
    };
    let kept = if operation.flags.contains(Flags::RANGE) { None } else { under(operation.flags) };
    kept.or_else(|| under(Flags::NONE).inspect(|_| flagged.push(value)))
}
