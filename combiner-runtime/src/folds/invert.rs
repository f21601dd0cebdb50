//! A `not` sinks into an expression that can take it at no cost.

use ops::{Op, Operation};

use super::branch;
use super::support::{Planned, Values};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const SINK: RuleInfo<'static> = RuleInfo::fold("sink_inversion");
const SHARED: RuleInfo<'static> = RuleInfo::fold("invert_shared_compare");
const DEPTH: u32 = 6;
const MAX_USES: usize = 8;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let Some(inner) = cx.host.inverted(root) else { return false };
    cx.attempt(&SINK, root, &|cx, _| {
        let result = free(cx, inner)?;
        cx.replace_if_no_larger(result)
    }) || cx.op(inner).is_compare() && fold_shared(cx, root, inner)
}

/// `~value`, in no more instructions than `value` frees.
pub(super) fn free<H: Host>(cx: &mut Cx<'_, H>, value: H::Value) -> Planned<H> {
    invert(cx, value, DEPTH)
}

fn invert<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, depth: u32) -> Planned<H> {
    let (operation, ty) = (cx.host.operation(value), cx.ty(value));
    let op = operation.op;
    require(ty.is_int())?;
    if op == Op::Const {
        return cx.binary_with(Op::Xor, Old(value), !0);
    }
    let first = cx.host.first_operand(value)?;
    cx.note(value);
    if let Some(inner) = cx.host.inverted(value) {
        return Some(Old(inner));
    }
    require(cx.is_alone(value) && depth > 0)?;
    let second = cx.peek(value, 1);
    let inner = |cx: &mut Cx<'_, H>, operand| invert(cx, operand, depth - 1);
    let either = |cx: &mut Cx<'_, H>| {
        [(second, first), (first, second)]
            .into_iter()
            .find_map(|(one, other)| Some((inner(cx, one)?, Old(other))))
    };
    match op {
        Op::ICmp | Op::FCmp => {
            let opposite = Operation { pred: operation.pred.inverse(), ..operation };
            cx.build(opposite, ty, &[Old(first), Old(second)])
        }
        Op::Add => either(cx).and_then(|(inverse, other)| cx.binary(Op::Sub, inverse, other)),
        Op::Xor => either(cx).and_then(|(inverse, other)| cx.binary(Op::Xor, other, inverse)),
        Op::Sub => inner(cx, first).and_then(|inverse| cx.binary(Op::Add, Old(second), inverse)),
        Op::AShr | Op::SExt | Op::Trunc | Op::BSwap | Op::BitReverse => {
            inner(cx, first).and_then(|inverse| cx.rebuild(value, 0, inverse))
        }
        Op::Select => match cx.host.logic(value).filter(|_| cx.is_bool(value)) {
            Some((is_and, a, b)) => {
                let (a, b, decided) = (inner(cx, a)?, inner(cx, b)?, cx.number(ty, is_and.into()));
                cx.build(op.into(), ty, &if is_and { [a, decided, b] } else { [a, b, decided] })
            }
            None => {
                let (yes, no) = (inner(cx, second)?, inner(cx, cx.peek(value, 2))?);
                cx.build(op.into(), ty, &[Old(first), yes, no])
            }
        },
        _ => {
            let duals = [(Op::And, Op::Or), (Op::SMin, Op::SMax), (Op::UMin, Op::UMax)];
            let mut each_way = duals.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
            let (_, dual) = each_way.find(|&(one, _)| one == op)?;
            let (a, b) = (inner(cx, first)?, inner(cx, second)?);
            cx.binary(dual, a, b)
        }
    }
}

/// Inverts a compare whose other users only choose by it, and so can choose the other way.
fn fold_shared<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, compare: H::Value) -> bool {
    if cx.host.use_count(compare) > MAX_USES {
        return false;
    }
    let users: Values<_> = cx.host.users(compare).collect();
    let can_turn = |&user: &H::Value| {
        cx.worklist.contains(&*cx.host, user)
            && match cx.op(user) {
                Op::Branch => true,
                Op::Select => {
                    let is_logic = cx.is_bool(user) && cx.host.logic(user).is_some();
                    !is_logic && !cx.all_operands(user)[1..].contains(&compare)
                }
                _ => cx.host.inverted(user) == Some(compare),
            }
    };
    users.iter().all(can_turn)
        && cx.edit(&SHARED, root, |cx| {
            let (operation, operands) = (cx.host.operation(compare), cx.all_operands(compare));
            let opposite = Operation { pred: operation.pred.inverse(), ..operation };
            let opposite = cx.insert(compare, opposite, cx.ty(compare), &operands);
            let spelt = |cx: &mut Cx<'_, H>| cx.suppose_on(opposite, &operands);
            for user in users {
                if cx.op(user) == Op::Branch {
                    branch::turn(cx, user, opposite, spelt);
                    continue;
                }
                let arms =
                    (cx.op(user) == Op::Select).then(|| [2, 1].map(|at| cx.host.operand(user, at)));
                let (operation, ty) = (cx.host.operation(user), cx.ty(user));
                cx.claim(|cx| {
                    cx.note(user);
                    cx.note(compare);
                    let opposite = spelt(cx);
                    let turned = arms
                        .map(|[yes, no]| cx.suppose(operation, ty, &[opposite, Old(yes), Old(no)]));
                    Some([Old(user), turned.unwrap_or(opposite)])
                });
                let turned =
                    arms.map(|[yes, no]| cx.insert(user, operation, ty, &[opposite, yes, no]));
                cx.replace_value(user, turned.unwrap_or(opposite));
            }
            opposite
        })
}
