//! The condition of a branch or a switch, and what it says where it leads.

use ops::{Const, Flags, Op, Type};

use super::support::{Values, listed};
use crate::edit::Editor;
use crate::inspect::Inspect;
use crate::plan::Term::{self, Old};
use crate::require::require;
use crate::{Block, Cx, Host, RuleInfo};

const BRANCH: RuleInfo<'static> = RuleInfo::fold("branch_condition");
const SWITCH: RuleInfo<'static> = RuleInfo::fold("switch_condition");
const GUARDED: RuleInfo<'static> = RuleInfo::fold("guarded_use");
const MAX_USES: usize = 32;
/// The longest chain of operations that is taken off a switch. Each one rewrites every case.
const MAX_PEELED: usize = 8;

#[inline(always)]
pub(super) fn fold_branch<H: Host>(cx: &mut Cx<'_, H>, branch: H::Value) -> Option<()> {
    let condition = cx.host.operand(branch, 0);
    // Most branches are the one use of a compare, and have two ways to go.
    let is_plain = cx.op(condition) == Op::ICmp
        && cx.host.use_count(condition) == 1
        && cx.op(cx.host.operand(condition, 0)) != Op::Select
        && matches!(cx.host.successors(cx.host.block_of(branch)?), [yes, no] if yes != no);
    if is_plain { None } else { fold_condition(cx, branch) }
}

#[inline(never)]
fn fold_condition<H: Host>(cx: &mut Cx<'_, H>, branch: H::Value) -> Option<()> {
    let (condition, block) = (cx.host.operand(branch, 0), cx.host.block_of(branch)?);
    require(!cx.is_constant(condition))?;
    let &[yes, no] = cx.host.successors(block) else { return None };
    if let Some(inner) = cx.host.inverted(condition) {
        return require(cx.edit(&BRANCH, branch, |cx| {
            turn(cx, branch, inner, |_| Old(inner));
            branch
        }));
    }
    if yes == no {
        let either = cx.number_value(cx.ty(condition), 0);
        return require(cx.edit(&BRANCH, branch, |cx| {
            cx.claim(|cx| Some([condition, either].map(|it| goes_to(cx, Old(it), [yes, no], yes))));
            cx.set_operand(branch, 0, either);
            branch
        }));
    }
    if cx.host.use_count(condition) == 1 {
        return fold_guarded_select(cx, branch, block, [yes, no]);
    }
    for (way, (to, truth)) in [(yes, true), (no, false)].into_iter().enumerate() {
        let uses = uses_beyond(cx, condition, block, to);
        if !uses.is_empty() {
            let known = cx.number_value(cx.ty(condition), truth.into());
            return redirect(cx, branch, way, &uses, known);
        }
    }
    fold_selects(cx, branch, block, [yes, no])
        .or_else(|| fold_guarded_select(cx, branch, block, [yes, no]))
}

/// Past a branch, a select on the same condition is the arm for the way taken.
#[inline(never)]
fn fold_selects<H: Host>(
    cx: &mut Cx<'_, H>,
    branch: H::Value,
    block: Block,
    ways: [Block; 2],
) -> Option<()> {
    let condition = cx.host.operand(branch, 0);
    // With `nsz` a select chooses the sign of a zero, and all its uses must see one choice.
    let is_echo = |&user: &H::Value| {
        cx.host.operation(user) == Op::Select.into() && cx.host.operand(user, 0) == condition
    };
    let selects: Values<_> = listed(cx.host.users(condition).take(MAX_USES).filter(is_echo));
    for select in selects {
        for (way, to) in ways.into_iter().enumerate() {
            let uses = uses_beyond(cx, select, block, to);
            if !uses.is_empty() {
                return redirect(cx, branch, way, &uses, cx.host.operand(select, 1 + way));
            }
        }
    }
    None
}

/// Makes a branch test `opposite` and go the other way. `spelt` gives `opposite` as the log shows it.
pub(super) fn turn<H: Host>(
    cx: &mut Editor<'_, '_, H>,
    branch: H::Value,
    opposite: H::Value,
    spelt: impl Fn(&mut Cx<'_, H>) -> Term<H::Value>,
) {
    let Some(block) = cx.host.block_of(branch) else { return };
    let &[yes, no] = cx.host.successors(block) else { return };
    if cx.swap_successors(branch) {
        cx.claim(|cx| {
            let (old, new) = (cx.host.operand(branch, 0), spelt(cx));
            cx.note(old);
            let now = cx.host.successors(block).try_into().ok()?;
            Some([goes_to(cx, Old(old), [yes, no], yes), goes_to(cx, new, now, yes)])
        });
        cx.set_operand(branch, 0, opposite);
    }
}

/// Whether a branch on `condition` with these successors goes to `goal`.
fn goes_to<H: Host>(
    cx: &mut Cx<'_, H>,
    condition: Term<H::Value>,
    successors: [Block; 2],
    goal: Block,
) -> Term<H::Value> {
    let [yes, no] = successors.map(|to| cx.number(Type::BOOL, (to == goal).into()));
    cx.suppose(Op::Select.into(), Type::BOOL, &[condition, yes, no])
}

/// Past a compare that one arm of a select would have failed, the select is its other arm.
#[inline(never)]
fn fold_guarded_select<H: Host>(
    cx: &mut Cx<'_, H>,
    branch: H::Value,
    block: Block,
    ways: [Block; 2],
) -> Option<()> {
    let compare = cx.host.operand(branch, 0);
    let (select, limit) = cx
        .host
        .with_constant(compare, Op::ICmp)
        .filter(|&(select, _)| cx.op(select) == Op::Select)?;
    let arms = [1, 2].map(|arm| cx.host.operand(select, arm));
    let (fixed, other) = [(arms[0], arms[1]), (arms[1], arms[0])]
        .into_iter()
        .find_map(|(one, other)| Some((cx.host.splat(one)?, other)))?;
    let truth = fixed.is(cx.host.operation(compare).pred, limit);
    let uses = uses_beyond(cx, select, block, ways[usize::from(truth)]);
    require(!uses.is_empty() && uses.len() + 1 == cx.host.use_count(select))?;
    redirect(cx, branch, usize::from(truth), &uses, other)
}

/// The uses of `value` that are reached only over one edge.
#[inline(never)]
fn uses_beyond<H: Host>(
    cx: &mut Cx<'_, H>,
    value: H::Value,
    from: Block,
    to: Block,
) -> Values<(H::Value, usize)> {
    let mut uses = Values::new();
    for &user in &listed(cx.host.users(value).take(MAX_USES)) {
        for index in 0..cx.host.operand_count(user).min(MAX_USES) {
            if cx.host.operand(user, index) != value || uses.contains(&(user, index)) {
                continue;
            }
            let home = cx.host.block_of(user);
            let place =
                if cx.op(user) == Op::Phi { cx.host.incoming_block(user, index) } else { home };
            let is_on_edge = cx.op(user) == Op::Phi && (place, home) == (Some(from), Some(to));
            if is_on_edge
                || place.is_some_and(|place| {
                    place != from && cx.query().dominators().edge_dominates(from, to, place)
                })
            {
                uses.push((user, index));
            }
        }
    }
    // The entries of a phi for one block must change together, and a long one was read only in part.
    uses.retain(|&mut (user, _)| cx.host.operand_count(user) <= MAX_USES);
    uses
}

/// Makes `uses` of one value, all beyond the successor number `way`, into uses of `value`.
#[inline(never)]
fn redirect<H: Host>(
    cx: &mut Cx<'_, H>,
    branch: H::Value,
    way: usize,
    uses: &[(H::Value, usize)],
    value: H::Value,
) -> Option<()> {
    require(uses.iter().all(|&(user, index)| cx.host.may_set_operand(user, index, value)))?;
    require(cx.edit(&GUARDED, branch, |cx| {
        cx.claim(|cx| {
            let (condition, old) =
                (cx.host.operand(branch, 0), cx.host.operand(uses[0].0, uses[0].1));
            if old != condition {
                if cx.host.first_operand(condition) == Some(old) {
                    cx.note(condition);
                }
                cx.note(old);
            }
            Some([cx.suppose_beyond(branch, way, old), Old(value)])
        });
        uses.iter().for_each(|&(user, index)| cx.set_operand(user, index, value));
        cx.queue(branch);
        value
    }))
}

/// The one operand that an injective operation varies with, and its constant if it has one.
fn injected<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> Option<(H::Value, Option<Const>)> {
    let (operation, first) = (cx.host.operation(value), cx.host.first_operand(value)?);
    let is_exact = operation.flags.intersects(Flags::WRAP);
    Some(match operation.op {
        Op::ZExt | Op::SExt => (first, None),
        Op::Trunc if is_exact => (first, None),
        Op::Add | Op::Xor => (first, Some(cx.host.splat(cx.host.operand(value, 1))?)),
        Op::Shl if is_exact => (first, Some(cx.host.splat(cx.host.operand(value, 1))?)),
        Op::Sub => (cx.host.operand(value, 1), Some(cx.host.splat(first)?)),
        _ => return None,
    })
}

/// A switch on an injective function of a value is a switch on the value.
#[inline(never)]
pub(super) fn fold_switch<H: Host>(cx: &mut Cx<'_, H>, switch: H::Value) -> Option<()> {
    let tested = cx.host.operand(switch, 0);
    let ((source, constant), operation) = (injected(cx, tested)?, cx.host.operation(tested));
    let op = operation.op;
    let mut chain = std::iter::successors(Some(source), |&value| Some(injected(cx, value)?.0));
    require(chain.nth(MAX_PEELED).is_none())?;
    let (ty, is_unsigned) = (cx.ty(source), operation.flags.contains(Flags::NUW));
    require(ty.is_int())?;
    let preimage = |case: Const| {
        let extended = if is_unsigned { case.bits() as i128 } else { case.signed() };
        let (guess, operands) = match constant {
            None => (Const::int(ty, extended), [Const::int(ty, extended); 2]),
            Some(c) if op == Op::Sub => (c - case, [c, c - case]),
            Some(c) => {
                let guess = match op {
                    Op::Add => case - c,
                    Op::Xor => case ^ c,
                    _ => Const::fold(
                        if is_unsigned { Op::LShr } else { Op::AShr }.into(),
                        ty,
                        &[case, c],
                    )?,
                };
                (guess, [guess, c])
            }
        };
        let image =
            Const::fold(op.into(), case.ty(), &operands[..1 + usize::from(constant.is_some())]);
        (image == Some(case)).then_some(guess)
    };
    let cases = (1..cx.host.operand_count(switch))
        .map(|at| preimage(cx.host.splat(cx.host.operand(switch, at))?));
    let cases: Vec<_> = cases.collect::<Option<_>>()?;
    require(cx.edit(&SWITCH, switch, |cx| {
        cx.set_operand(switch, 0, source);
        for (at, case) in cases.into_iter().enumerate() {
            let case = cx.number_value(ty, case.bits());
            cx.claim(|cx| {
                cx.note(tested);
                let was_taken = cx.suppose_equal(tested, cx.host.operand(switch, at + 1));
                Some([was_taken, cx.suppose_equal(source, case)])
            });
            cx.set_further_operand(switch, at + 1, case);
        }
        switch
    }))
}
