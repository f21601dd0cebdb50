//! A phi of like operations is one operation on a phi.

use ops::{Const, Flags, Op, Operation};

use super::into_phi::merges;
use super::support::{MAX_INCOMING, Values};
use crate::claim::Claim;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("out_of_phi");

/// The one operation, on the first incoming instruction's operands but for one, which is a phi.
struct Sunk<V> {
    operation: Operation,
    operands: Values<V>,
    varying: Option<(usize, Values<V>)>,
}

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, phi: H::Value) -> bool {
    let Some(Sunk { operation, mut operands, varying }) = plan(cx, phi) else { return false };
    let Some(before) = cx.insertion_point(phi) else { return false };
    let place = varying.as_ref().map(|&(index, _)| index);
    cx.edit(&INFO, phi, |cx| {
        if let Some((index, values)) = varying {
            let Some(merged) = cx.insert_phi(phi, cx.ty(values[0]), &values) else {
                return phi;
            };
            operands[index] = merged;
        }
        let result = cx.insert(before, operation, cx.ty(phi), &operands);
        for way in 0..cx.host.operand_count(phi) {
            cx.claim(|cx| claim_edge(cx, phi, way, result, place));
        }
        cx.replace_value(phi, result);
        result
    })
}

/// On one way into the block, `result` is what `phi` was. The new phi, if any, is its operand at `place`.
fn claim_edge<H: Host>(
    cx: &mut Cx<'_, H>,
    phi: H::Value,
    way: usize,
    result: H::Value,
    place: Option<usize>,
) -> Claim<H::Value> {
    let (incoming, mut operands) = (cx.host.operand(phi, way), cx.all_operands(result));
    if let Some(place) = place {
        operands[place] = cx.host.operand(operands[place], way);
    }
    let source = if cx.is_constant(incoming) {
        // A source is an instruction, and this one leaves a number as it is.
        cx.suppose(Op::Freeze.into(), cx.ty(phi), &[Old(incoming)])
    } else {
        cx.suppose_on(incoming, &cx.all_operands(incoming))
    };
    Some([source, cx.suppose_on(result, &operands)])
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, phi: H::Value) -> Option<Sunk<H::Value>> {
    let count = cx.host.operand_count(phi);
    require(count <= MAX_INCOMING)?;
    let model =
        (0..count).map(|at| cx.host.operand(phi, at)).find(|&value| !cx.is_constant(value))?;
    let mut operation = cx.host.operation(model);
    let op = operation.op;
    let is_cast = (Op::Trunc..=Op::BitCast).contains(&op);
    require(
        op <= Op::FCmp || is_cast || (Op::FNeg..=Op::FRem).contains(&op) || op == Op::ExtractValue,
    )?;
    let is_alike = |value| cx.op(value) == op || op == Op::ZExt && cx.is_constant(value);
    require((0..count).all(|at| is_alike(cx.host.operand(phi, at))))?;
    let (incoming, operands) = (cx.all_operands(phi), cx.all_operands(model));
    let (mut varying, mut instructions) = (None, 0);
    for (way, &value) in incoming.iter().enumerate() {
        if cx.is_constant(value) {
            varying = Some(0);
            continue;
        }
        let found = cx.host.operation(value);
        require(found.pred == operation.pred)?;
        require((1..=count).contains(&cx.host.use_count(value)))?;
        require(cx.host.users(value).all(|user| user == phi))?;
        // A choice that is made before a loop must not be made anew on each turn.
        require(
            !cx.may_choose(value) || cx.host.block_of(value) == cx.host.incoming_block(phi, way),
        )?;
        require(!merges(cx, value, cx.host.operand(value, 0)))?;
        operation.flags &= found.flags - Flags::RANGE;
        instructions += usize::from(value != model);
        for (index, &operand) in operands.iter().enumerate() {
            let theirs = cx.host.operand(value, index);
            require(cx.ty(theirs) == cx.ty(operand))?;
            require(theirs == operand || *varying.get_or_insert(index) == index)?;
        }
    }
    let narrow = cx.ty(operands[0]);
    // With one instruction, `into_phi` would undo this.
    require(instructions > 0 && cx.host.supports(op, cx.ty(phi), narrow))?;
    require(!is_cast || cx.may_retype(cx.ty(phi), narrow))?;
    let block = cx.host.block_of(phi)?;
    for (index, &operand) in operands.iter().enumerate() {
        require(varying == Some(index) || cx.is_defined_before(operand, block))?;
    }
    let Some(index) = varying else { return Some(Sunk { operation, operands, varying: None }) };
    // A constant field, divisor or amount is worth more than the instruction saved.
    let needs_constant = op == Op::ExtractValue || (Op::UDiv..=Op::AShr).contains(&op);
    require(!(index == 1 && needs_constant && cx.is_constant(operands[1])))?;
    let mut values = Values::new();
    for value in incoming {
        values.push(if cx.is_constant(value) {
            let wide = cx.host.splat(value).filter(|_| narrow.is_int())?.bits();
            require(Const::new(narrow, wide).bits() == wide)?;
            operation.flags = Flags::NONE;
            cx.number_value(narrow, wide)
        } else {
            cx.host.operand(value, index)
        });
    }
    Some(Sunk { operation, operands, varying: Some((index, values)) })
}
