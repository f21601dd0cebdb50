//! A negation sinks into an expression that can take it at no cost.

use ops::{Flags, Op};

use super::support::Planned;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("sink_negation");
const DEPTH: u32 = 6;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.op(cx.host.operand(root, 1)).is_computed()
        && cx.ty(root).is_int()
        && cx.attempt(&INFO, root, &plan)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let [minuend, subtrahend] = cx.host.operands(root);
    let is_plain = cx.host.is_zero(minuend);
    let mut result = negate(cx, subtrahend, is_plain, DEPTH)?;
    if !is_plain {
        result = cx.binary(Op::Add, result, Old(minuend))?;
    }
    cx.replace_if_no_larger(result)
}

/// `-value`, in no more instructions than `value` frees.
pub(super) fn free<H: Host>(cx: &mut Cx<'_, H>, value: H::Value) -> Planned<H> {
    negate(cx, value, false, DEPTH)
}

/// `-value`. Where the negation itself `dies`, it may take one more instruction.
fn negate<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, dies: bool, depth: u32) -> Planned<H> {
    let (op, ty) = (cx.op(value), cx.ty(value));
    if op == Op::Const {
        let zero = cx.number(ty, 0);
        return cx.binary(Op::Sub, zero, Old(value));
    }
    let (first, is_alone) = (cx.host.first_operand(value)?, cx.is_alone(value));
    cx.note(value);
    if let Some(inner) = cx.host.negated(value) {
        return Some(Old(inner));
    }
    require((is_alone || dies) && depth > 0)?;
    let (second, last) = (cx.peek(value, 1), u128::from(ty.width() - 1));
    let constant = cx.host.splat(second);
    let is = |bits: u128| constant.is_some_and(|constant| constant.bits() == bits);
    let inner = |cx: &mut Cx<'_, H>, operand| negate(cx, operand, false, depth - 1);
    let is_sum = op == Op::Add || cx.flags(value).contains(Flags::DISJOINT);
    match op {
        _ if is_sum && is(1) => cx.binary_with(Op::Xor, Old(first), !0),
        Op::Xor if cx.host.is_all_ones(second) => cx.binary_with(Op::Add, Old(first), 1),
        Op::AShr if is(last) => cx.binary(Op::LShr, Old(first), Old(second)),
        Op::LShr if is(last) => cx.binary(Op::AShr, Old(first), Old(second)),
        Op::SExt if cx.is_bool(first) => cx.build(Op::ZExt.into(), ty, &[Old(first)]),
        Op::ZExt if cx.is_bool(first) => cx.build(Op::SExt.into(), ty, &[Old(first)]),
        Op::Sub if is_alone || cx.is_constant(first) => cx.binary(Op::Sub, Old(second), Old(first)),
        Op::Select if is_alone || cx.is_constant(second) && cx.is_constant(cx.peek(value, 2)) => {
            let (yes, no) = (inner(cx, second)?, inner(cx, cx.peek(value, 2))?);
            cx.build(op.into(), ty, &[Old(first), yes, no])
        }
        _ if !is_alone => None,
        _ if is_sum => match (inner(cx, first), inner(cx, second)) {
            (Some(a), Some(b)) => cx.binary(Op::Add, a, b),
            (Some(a), None) if dies => cx.binary(Op::Sub, a, Old(second)),
            (None, Some(b)) if dies => cx.binary(Op::Sub, b, Old(first)),
            _ => None,
        },
        Op::Mul => [1, 0].into_iter().find_map(|index| {
            let factor = inner(cx, cx.host.operand(value, index))?;
            cx.rebuild(value, index, factor)
        }),
        Op::Shl => match inner(cx, first) {
            Some(shifted) => cx.rebuild(value, 0, shifted),
            None => {
                let by = constant.filter(|by| dies && by.bits() <= last)?;
                cx.binary_with(Op::Mul, Old(first), u128::MAX << by.bits())
            }
        },
        Op::SDiv => {
            let divisor = constant.filter(|&divisor| divisor.bits() != 1 && divisor != -divisor)?;
            let opposite = cx.literal(ty, -divisor);
            cx.build(cx.host.operation(value), ty, &[Old(first), opposite])
        }
        Op::Trunc if cx.ty(first).is_int() => {
            let wide = negate(cx, first, dies, depth - 1)?;
            cx.rebuild(value, 0, wide)
        }
        Op::SCmp | Op::UCmp => cx.build(op.into(), ty, &[Old(second), Old(first)]),
        Op::InsertElement | Op::ShuffleVector => {
            let (a, b) = (inner(cx, first)?, inner(cx, second)?);
            cx.build(op.into(), ty, &[a, b, Old(cx.peek(value, 2))])
        }
        Op::ExtractElement if cx.ty(first).is_int() => {
            let vector = inner(cx, first)?;
            cx.rebuild(value, 0, vector)
        }
        _ => None,
    }
}
