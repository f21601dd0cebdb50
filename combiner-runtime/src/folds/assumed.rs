//! An arm of a select matters only where the condition picks it, and one side of an `and` or an
//! `or` only where the other does not decide. So it may be simplified as if that were known.

use ops::{Flags, Kind, Op, Operation, Pred};
use smallvec::SmallVec;

use super::support::{Planned, all_listed, listed};
use crate::inspect::Inspect;
use crate::plan::Term::{self, Old};
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("assumed_condition");
const DEPTH: u32 = 3;

struct Assumption<V> {
    condition: V,
    truth: bool,
    /// The conditions that it settles directly.
    atoms: SmallVec<[(V, bool); 8]>,
    /// A value, and what it is equal to.
    equality: Option<[V; 2]>,
    /// Whether the result may be poison where the assumption fails, though the original is not.
    needs_guard: bool,
}

/// `root` is a select, or an `and` or an `or` of conditions.
#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    [false, true].into_iter().any(|way| cx.attempt(&INFO, root, &|cx, _| plan(cx, root, way)))
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, second: bool) -> Option<()> {
    let (operation, ty) = (cx.host.operation(root), cx.ty(root));
    let result = if operation.op == Op::Select {
        let [condition, yes, no] = cx.host.operands(root);
        let (arm, _) = assuming(cx, condition, !second, if second { no } else { yes })?;
        let [yes, no] = if second { [Old(yes), arm] } else { [arm, Old(no)] };
        cx.build(operation, ty, &[Old(condition), yes, no])?
    } else {
        let ([a, b], is_and) = (cx.host.operands(root), operation.op == Op::And);
        let (given, rest) = if second { (b, a) } else { (a, b) };
        let (rest, needs_guard) = assuming(cx, given, is_and, rest)?;
        if needs_guard {
            let decided = cx.number(ty, (!is_and).into());
            let [yes, no] = if is_and { [rest, decided] } else { [decided, rest] };
            cx.build(Op::Select.into(), ty, &[Old(given), yes, no])?
        } else {
            cx.binary(operation.op, Old(given), rest)?
        }
    };
    cx.replace_if_no_larger(result)
}

/// Something simpler that `value` is where `condition` is `truth`, and whether it needs a guard.
fn assuming<H: Host>(
    cx: &mut Cx<'_, H>,
    condition: H::Value,
    truth: bool,
    value: H::Value,
) -> Option<(Term<H::Value>, bool)> {
    require(!cx.is_constant(value) && !cx.is_constant(condition))?;
    let atoms = cx.query().atoms(condition, truth);
    let equality = atoms.iter().find_map(|&(atom, truth)| {
        let Operation { op, pred, .. } = cx.host.operation(atom);
        require(op == Op::ICmp && pred == if truth { Pred::EQ } else { Pred::NE })?;
        let [a, b] = cx.host.operands(atom);
        (!cx.is_constant(a) && cx.host.splat(b).is_some()).then_some([a, b])
    });
    let mut assumption = Assumption { condition, truth, atoms, equality, needs_guard: false };
    let result = simplify(cx, &mut assumption, value, DEPTH)?;
    assumption.atoms.iter().for_each(|&(atom, _)| rest_on(cx, atom, DEPTH));
    Some((result, assumption.needs_guard))
}

/// Puts in a claim why `then` is settled where `condition` is `truth`.
pub(super) fn rest_on_implication<H: Host>(
    cx: &mut Cx<'_, H>,
    condition: H::Value,
    truth: bool,
    then: H::Value,
) {
    let atoms = cx.query().atoms(condition, truth);
    atoms.into_iter().for_each(|(atom, _)| rest_on(cx, atom, DEPTH));
    rest_on(cx, then, DEPTH);
}

/// Puts in the plan what the analyses may have read of a condition, so that the step can be proved.
fn rest_on<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, depth: u32) {
    if cx.watch.logs && cx.host.is_numeric(value) && !cx.is_bool(value) {
        cx.known(value);
    }
    if depth > 0 && is_transparent(cx, value) {
        cx.note(value);
        let depth = if cx.is_bool(value) { depth - 1 } else { 0 };
        cx.all_operands(value).into_iter().for_each(|operand| rest_on(cx, operand, depth));
    }
}

/// Whether it is an instruction that works lane by lane and may be run on other operands.
fn is_transparent<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> bool {
    let op = cx.op(value);
    op < Op::Perm && !op.may_trap() && !matches!(op, Op::Freeze | Op::BitCast)
}

fn simplify<H: Host>(
    cx: &mut Cx<'_, H>,
    given: &mut Assumption<H::Value>,
    value: H::Value,
    depth: u32,
) -> Planned<H> {
    let (operation, ty) = (cx.host.operation(value), cx.ty(value));
    require(operation.op != Op::Const)?;
    if let Some([_, constant]) = given.equality.filter(|&[equal, _]| equal == value && ty.is_int())
    {
        return Some(Old(constant));
    }
    if cx.is_bool(value)
        && let Some(truth) = cx.query().implied(given.condition, given.truth, value)
    {
        rest_on(cx, value, DEPTH);
        return Some(cx.number(ty, truth.into()));
    }
    require(depth > 0 && is_transparent(cx, value))?;
    let is_choice = operation.op == Op::Select || cx.is_bool(value) && !operation.op.is_compare();
    require(is_choice || given.equality.is_some())?;

    let before = cx.all_operands(value);
    // Equal pointers may differ in what they can reach, but not in what these read of them.
    let reads_address = matches!(operation.op, Op::ICmp | Op::PtrToInt);
    let mut after = listed(before.iter().map(|&operand| match given.equality {
        Some([equal, constant]) if equal == operand && reads_address => Old(constant),
        _ => simplify(cx, given, operand, depth - 1).unwrap_or(Old(operand)),
    }));
    require(before.iter().zip(&after).any(|(&old, &new)| Old(old) != new))?;
    cx.note(value);
    given.needs_guard |=
        operation.op == Op::Select || ty.kind() != Kind::Int || cx.query().may_make_poison(value);

    let mut operation = Operation { flags: operation.flags - Flags::RANGE, ..operation };
    if operation.op.commutes() && matches!(after[0], Old(first) if cx.is_constant(first)) {
        after.swap(0, 1);
        operation.pred =
            if operation.op.is_compare() { operation.pred.swapped() } else { operation.pred };
    }
    let existing = |&term| if let Old(value) = term { Some(value) } else { None };
    let values = all_listed(after.iter().map(existing));
    values.and_then(|values| cx.reduced(operation, ty, &values)).map(Old).or_else(|| {
        require(cx.is_alone(value))?;
        cx.build(operation, ty, &after)
    })
}
