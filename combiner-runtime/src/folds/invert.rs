//! A compare under a `not` is inverted for all its users, if they only choose by it.

use ops::{Op, Operation};

use super::branch;
use super::support::Values;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::{Cx, Host, RuleInfo};

const SHARED: RuleInfo<'static> = RuleInfo::fold("invert_shared_compare");
const MAX_USES: usize = 8;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let Some(compare) = cx.host.inverted(root).filter(|&it| cx.op(it).is_compare()) else {
        return false;
    };
    // A branch can take the `not` off for itself.
    if cx.host.use_count(compare) > MAX_USES
        || cx.host.users(root).take(MAX_USES).all(|user| cx.op(user) == Op::Branch)
    {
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
