//! The condition of a branch or a switch, and what it says where it leads. Cases give the new
//! values, and this finds the places where they may stand.

use ops::{Const, Contract, Op, Pred, Type};

use super::support::{Values, once};
use crate::contract::{Answer, Question};
use crate::edit::Editor;
use crate::inspect::Inspect;
use crate::plan::Term::{self, Old};
use crate::require::require;
use crate::{Block, Cx, Host, RuleInfo};

const BRANCH: RuleInfo<'static> = RuleInfo::fold("branch_condition");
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
    if cx.op(condition) == Op::Xor
        && let question = Question::new(Contract::Inverted, Type::BOOL, &[condition])
        && let Some((Answer::Value(opposite), case)) = cx.consult(branch, question)
    {
        return require(cx.edit(&case, branch, |cx| {
            turn(cx, branch, opposite, |cx| cx.restate(question).unwrap_or(Old(opposite)));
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
    let mut subjects = Values::new();
    if cx.host.use_count(condition) > 1 {
        subjects.push(condition);
        for user in cx.host.users(condition).take(MAX_USES) {
            if cx.op(user) == Op::Select {
                subjects.push(user);
            }
        }
    }
    let is_shared_select = |&it: &H::Value| cx.op(it) == Op::Select && cx.host.use_count(it) > 1;
    let compared = cx.host.first_operand(condition).filter(is_shared_select);
    compared.into_iter().for_each(|select| subjects.push(select));
    subjects.iter().find_map(|&value| {
        let uses = uses_beyond(cx, value, block, [yes, no]);
        (0..2)
            .find_map(|way| fold_uses(cx, branch, way, value, &uses[way], Some(value) == compared))
    })
}

/// Gives `uses` what `value` is known to be once the branch has gone one way.
#[inline]
fn fold_uses<H: Host>(
    cx: &mut Cx<'_, H>,
    branch: H::Value,
    way: usize,
    value: H::Value,
    uses: &[(H::Value, usize)],
    is_compared: bool,
) -> Option<()> {
    let condition = cx.host.operand(branch, 0);
    // A select that the branch compares is worth replacing only if that leaves it no other use.
    let is_worth_it = !is_compared || uses.len() + 1 == cx.host.use_count(value);
    require(!uses.is_empty() && is_worth_it)?;
    let question = Question::new(Contract::Guarded, cx.ty(value), &[value, condition]);
    let question = question.with(Const::bool(way == 0));
    let (Answer::Value(known), case) = cx.consult(branch, question)? else { return None };
    require(known != value)?;
    require(uses.iter().all(|&(user, index)| cx.host.may_set_operand(user, index, known)))?;
    require(cx.edit(&case, branch, |cx| {
        cx.claim(|cx| Some([cx.suppose_beyond(branch, way, value), cx.restate(question)?]));
        uses.iter().for_each(|&(user, index)| cx.set_operand(user, index, known));
        cx.queue(branch);
        known
    }))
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

/// For each of the two ways out of the block `from`, the uses of `value` that are reached only by it.
#[inline(never)]
fn uses_beyond<H: Host>(
    cx: &mut Cx<'_, H>,
    value: H::Value,
    from: Block,
    successors: [Block; 2],
) -> [Values<(H::Value, usize)>; 2] {
    let (host, mut uses) = (&*cx.host, [Values::new(), Values::new()]);
    for user in host.users(value).take(MAX_USES) {
        let (count, home) = (host.operand_count(user), host.block_of(user));
        let is_phi = host.op(user) == Op::Phi;
        // The entries of a phi for one block must change together, so a long one is left whole.
        if count > MAX_USES || !is_phi && home == Some(from) {
            continue;
        }
        for index in (0..count).filter(|&index| host.operand(user, index) == value) {
            let Some(place) = (if is_phi { host.incoming_block(user, index) } else { home }) else {
                continue;
            };
            let way = successors.iter().position(|&to| match place == from {
                true => home == Some(to),
                false => cx.analyses.query(host).dominators().edge_dominates(from, to, place),
            });
            way.into_iter().for_each(|way| once(&mut uses[way], (user, index)));
        }
    }
    uses
}

/// A value and a constant that are equal just where `tested` is `label`, and the case that says so.
fn preimage<'a, H: Host>(
    cx: &mut Cx<'a, H>,
    switch: H::Value,
    [tested, label]: [H::Value; 2],
) -> Option<([H::Value; 2], RuleInfo<'a>)> {
    let question = Question::new(Contract::Switched, Type::BOOL, &[tested]);
    let question = question.with(cx.host.splat(label).filter(|_| cx.op(tested).is_computed())?);
    let (Answer::Instruction(test, operands), case) = cx.consult(switch, question)? else {
        return None;
    };
    let &[value, label] = &operands[..] else { return None };
    let is_label = cx.host.splat(label).is_some_and(|label| label.ty().is_int());
    require(test.op == Op::ICmp && test.pred == Pred::EQ && is_label && value != tested)?;
    Some(([value, label], case))
}

/// Switches on another value, if each label has a counterpart in it.
#[inline(never)]
pub(super) fn fold_switch<H: Host>(cx: &mut Cx<'_, H>, switch: H::Value) -> Option<()> {
    let (tested, count) = (cx.host.operand(switch, 0), cx.host.operand_count(switch));
    require(count > 1)?;
    let (first @ [source, _], case) = preimage(cx, switch, [tested, cx.host.operand(switch, 1)])?;
    let mut chain = std::iter::successors(Some(first), |&it| Some(preimage(cx, switch, it)?.0));
    require(chain.nth(MAX_PEELED).is_none())?;
    let mut labels = vec![first[1]];
    for at in 2..count {
        let ([value, label], _) = preimage(cx, switch, [tested, cx.host.operand(switch, at)])?;
        labels.push(Some(label).filter(|_| value == source)?);
    }
    // Two labels may have one counterpart, where the old value would be poison.
    let mut numbers: Vec<_> = labels.iter().map(|&it| cx.host.splat(it).map(Const::bits)).collect();
    numbers.sort_unstable();
    require(numbers.windows(2).all(|pair| pair[0] != pair[1]))?;
    require(cx.edit(&case, switch, |cx| {
        cx.set_operand(switch, 0, source);
        for (at, label) in labels.into_iter().enumerate() {
            cx.claim(|cx| {
                let old = cx.host.operand(switch, at + 1);
                let question = Question::new(Contract::Switched, Type::BOOL, &[tested]);
                cx.restate(question.with(cx.host.splat(old)?))?;
                Some([cx.suppose_equal(tested, old), cx.suppose_equal(source, label)])
            });
            cx.set_further_operand(switch, at + 1, label);
        }
        switch
    }))
}
