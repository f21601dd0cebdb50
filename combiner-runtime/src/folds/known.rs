//! An instruction that the analyses pin to one value is that constant.

use ops::Op;

use crate::analysis::Bounds;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::{Cx, Host, RuleInfo};

const KNOWN: RuleInfo<'static> = RuleInfo::fold("known_value");
const GUARDED: RuleInfo<'static> = RuleInfo::fold("dominating_condition");
/// How much of the logic of a condition is logged.
const LOGGED_DEPTH: u32 = 3;

/// `root` is an integer, and `first` its first operand.
#[inline(always)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, op: Op, first: H::Value) -> bool {
    let may_be_pinned = match op {
        // These are constant only if their operands are, unless a guard says what one is.
        Op::Add | Op::Sub | Op::Xor | Op::ZExt | Op::SExt | Op::PtrToInt => {
            cx.query().is_tested(first)
        }
        // These tell nothing that is not known of an operand, which would be a constant by now.
        Op::BitCast | Op::InsertElement | Op::ShuffleVector => false,
        _ => !op.is_compare(),
    };
    may_be_pinned && cx.query().is_pinned(root) && {
        let bounds = cx.query().bounds(root);
        replace(cx, root, &bounds)
    }
}

#[cold]
fn replace<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, bounds: &Bounds) -> bool {
    cx.attempt(&KNOWN, root, &|cx, root| {
        if cx.watch.logs {
            // Say what was known of the operands where that is enough, so that the step is checked.
            match cx.query().by_transfer(root).filter(|found| found == bounds) {
                Some(_) => {
                    cx.all_operands(root).into_iter().for_each(|operand| _ = cx.known(operand))
                }
                None => cx.rest_on(root, bounds),
            }
        }
        let constant = cx.number(cx.ty(root), bounds.one);
        cx.replace_if_no_larger(constant)
    })
}

/// A compare that the branches and assumptions before it have settled.
#[inline(always)]
pub(super) fn fold_compare<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let [a, b] = cx.host.operands(root);
    // No rule can ask for the bounds of an address.
    if cx.op(b) == Op::IntToPtr
        && let pred = cx.host.operation(root).pred
        && let Some(truth) = cx.query().compare_at(pred, [a, b], root)
    {
        return replace(cx, root, &Bounds::exactly(1, truth.into()));
    }
    (cx.query().is_tested(a) || matches!(cx.op(a), Op::Add | Op::Const)) && fold_guarded(cx, root)
}

#[inline(never)]
fn fold_guarded<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.query().decide(root, root).is_some_and(|(answer, (condition, truth))| {
        let constant = cx.number_value(cx.ty(root), answer.into());
        cx.edit(&GUARDED, root, |cx| {
            cx.claim(|cx| {
                let atoms = cx.query().atoms(condition, truth);
                for atom in atoms.into_iter().map(|(atom, _)| atom).chain([root]) {
                    rest_on(cx, atom, LOGGED_DEPTH);
                }
                Some([cx.suppose_only_if(Old(condition), truth, root), Old(constant)])
            });
            cx.replace_value(root, constant);
            constant
        })
    })
}

/// Puts in a claim what the analyses may have read of a condition, so that the step can be proved.
fn rest_on<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, depth: u32) {
    if cx.host.is_numeric(value) && !cx.is_bool(value) {
        cx.known(value);
    }
    let op = cx.op(value);
    if depth > 0 && op < Op::Perm && !op.may_trap() && !matches!(op, Op::Freeze | Op::BitCast) {
        cx.note(value);
        let depth = if cx.is_bool(value) { depth - 1 } else { 0 };
        cx.all_operands(value).into_iter().for_each(|operand| rest_on(cx, operand, depth));
    }
}
