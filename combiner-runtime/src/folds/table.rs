//! A load from a constant global is a constant, and a compare of one is a test of its index.

use ops::{Const, Flags, Op, Operation, Pred, Type};

use super::objects::place;
use super::support::Planned;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const ENTRY: RuleInfo<'static> = RuleInfo::fold("constant_table_entry");
const COMPARE: RuleInfo<'static> = RuleInfo::fold("constant_table_compare");
const MAX_ENTRIES: i128 = 1024;

#[inline(always)]
pub(super) fn fold_load<H: Host>(cx: &mut Cx<'_, H>, load: H::Value) -> Option<()> {
    let pointer = cx.host.operand(load, 0);
    require(may_be_global(cx, pointer))?;
    fold_entry(cx, load, pointer)
}

#[inline(never)]
fn fold_entry<H: Host>(cx: &mut Cx<'_, H>, load: H::Value, pointer: H::Value) -> Option<()> {
    let place = place(cx, pointer);
    let entry = cx.host.load_constant(place.base, place.offset.bits() as u64, cx.ty(load))?;
    require(cx.host.use_count(load) > 0 && cx.substitute(&ENTRY, load, entry))
}

/// A cheap test that spares most addresses from being worked out.
#[inline(always)]
fn may_be_global<H: Host>(cx: &Cx<'_, H>, mut pointer: H::Value) -> bool {
    if cx.op(pointer) == Op::Gep {
        pointer = cx.host.operand(pointer, 0);
        if cx.op(pointer) == Op::Gep {
            pointer = cx.host.operand(pointer, 0);
        }
    }
    cx.op(pointer) == Op::Opaque
        && cx.host.users(pointer).next().is_none()
        && cx.host.is_numeric(pointer)
}

#[inline(always)]
pub(super) fn fold_compare<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let tested = cx.host.operand(root, 0);
    let load = if cx.op(tested) == Op::And { cx.host.operand(tested, 0) } else { tested };
    require(cx.op(load) == Op::Load && may_be_global(cx, cx.host.operand(load, 0)))?;
    fold_entries(cx, root, load)
}

#[inline(never)]
fn fold_entries<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, load: H::Value) -> Option<()> {
    let [tested, limit] = cx.host.operands(root);
    let mask = if tested == load { None } else { Some(cx.host.splat(cx.host.operand(tested, 1))?) };
    let limit = cx.host.splat(limit)?;
    let (operation, ty) = (cx.host.operation(root), cx.ty(load));
    require(!ty.lanes().is_vector())?;
    let gep = cx.host.operand(load, 0);
    let [base, index, scale, offset] = cx.host.address(gep)?;
    let (scale, offset) = (cx.host.splat(scale)?, cx.host.splat(offset)?);
    let (table, index_ty) = (place(cx, base), cx.ty(index));
    // An index that may wrap could reach an entry in more than one way.
    require(
        scale.signed() > 0 && cx.flags(gep).contains(Flags::NUSW)
            || scale.signed() == 1 && index_ty.width() <= scale.width(),
    )?;
    let (start, step) = ((table.offset + offset).signed(), scale.signed());
    let room = i128::from(cx.host.object(table.base)?.size) - i128::from(ty.width() / 8);
    // The distance from the base to each entry must fit a signed offset.
    require(room - start <= !Const::sign_bit(scale.ty()).signed())?;
    let least = Const::sign_bit(index_ty).signed();
    let (first, last) =
        ((-start.div_euclid(step)).max(least), (room - start).div_euclid(step).min(!least));
    require(
        (0..MAX_ENTRIES).contains(&(last - first))
            && start.abs() <= MAX_ENTRIES * step.min(1 << 16),
    )?;

    let (mut outcomes, mut changes) = (Vec::new(), 0);
    for entry in first..=last {
        let value = cx.host.load_constant(table.base, (start + entry * step) as u64, ty)?;
        let value = cx.host.splat(value)?;
        let value = mask.map_or(value, |mask| value & mask);
        let plain = Operation { flags: Flags::NONE, ..operation };
        let outcome = match plain.op {
            Op::ICmp => value.is(plain.pred, limit),
            _ => Const::fold(plain, Type::BOOL, &[value, limit])?.is_true(),
        };
        changes += usize::from(outcomes.last() == Some(&!outcome));
        // Past two runs, only a table that fits in a mask can be tested.
        require(changes <= 4 || last < index_ty.width().into())?;
        outcomes.push(outcome);
    }
    require(cx.attempt(&COMPARE, root, &|cx, _| {
        [tested, load, gep].into_iter().for_each(|part| cx.note(part));
        let result = test_index(cx, index, first, &outcomes)?;
        cx.replace_if_no_larger(result)
    }))
}

/// What gives `outcomes[index - first]`, for an index in range.
fn test_index<H: Host>(
    cx: &mut Cx<'_, H>,
    index: H::Value,
    first: i128,
    outcomes: &[bool],
) -> Planned<H> {
    let ty = cx.ty(index);
    let places = |truth| -> Vec<u128> {
        (first..)
            .zip(outcomes)
            .filter(|&(_, &outcome)| outcome == truth)
            .map(|(at, _)| at as u128)
            .collect()
    };
    let both = [true, false].map(|truth| (truth, places(truth)));
    if let Some((truth, _)) = both.iter().find(|(_, places)| places.is_empty()) {
        return Some(cx.number(Type::BOOL, (!truth).into()));
    }
    let compare = |cx: &mut Cx<'_, H>, pred, subject, limit| {
        let limit = cx.number(ty, limit);
        cx.build(Operation::compare(pred, Flags::NONE), Type::BOOL, &[subject, limit])
    };
    let is_run = |places: &[u128]| {
        places[places.len() - 1].wrapping_sub(places[0]) == places.len() as u128 - 1
    };
    let runs = both.iter().filter(|(_, places)| is_run(places));
    // A run that starts at 0 or is one entry long needs no sum.
    if let Some((truth, places)) = runs.min_by_key(|(_, places)| (places.len() > 1, places[0] != 0))
    {
        let (pred, subject, limit) = match (places[0], places.len() as u128) {
            (only, 1) => (Pred::EQ, Old(index), only),
            (0, count) => (Pred::ULT, Old(index), count),
            (low, count) => {
                (Pred::ULT, cx.binary_with(Op::Add, Old(index), low.wrapping_neg())?, count)
            }
        };
        return compare(cx, if *truth { pred } else { pred.inverse() }, subject, limit);
    }
    if let Some((truth, places)) = both.iter().find(|(_, places)| places.len() == 2) {
        let (pred, op) = if *truth { (Pred::EQ, Op::Or) } else { (Pred::NE, Op::And) };
        let [a, b] = [places[0], places[1]].map(|at| compare(cx, pred, Old(index), at));
        return cx.binary(op, a?, b?);
    }
    require(first == 0 && outcomes.len() <= ty.width() as usize)?;
    let bits = cx.number(ty, both[0].1.iter().map(|at| 1 << at).sum());
    let shifted = cx.binary(Op::LShr, bits, Old(index))?;
    cx.build(Op::Trunc.into(), Type::BOOL, &[shifted])
}
