//! Shifts and masks that only reverse the bytes or the bits of one value are that reversal. Cases
//! say where each bit comes from, and the evaluator where a reversal would put it.

use ops::{Const, Contract, Op, Type, mask};

use super::support::listed;
use crate::contract::{Answer, Question};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("bit_permutation");
/// How many instructions a bit is followed through.
const DEPTH: usize = 80;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let moves_bits = |at| may_move_bits(cx.op(cx.host.operand(root, at)));
    // Asking is dear, so both sides must first seem to start from one value.
    let source = |at| {
        let first = Some(cx.host.operand(root, at));
        let down = std::iter::successors(first, |&value| cx.host.first_operand(value));
        down.take(DEPTH).find(|&value| !may_move_bits(cx.op(value)))
    };
    moves_bits(0) && moves_bits(1) && source(0) == source(1) && cx.attempt(&INFO, root, &plan)
}

fn may_move_bits(op: Op) -> bool {
    use Op::{And, BSwap, BitReverse, FShl, LShr, Or, Shl, Trunc, ZExt};
    matches!(op, Or | And | Shl | LShr | FShl | BSwap | BitReverse | ZExt | Trunc)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let (ty, possible) = (cx.ty(root), cx.known(root).possible());
    let top = possible.checked_ilog2().filter(|&top| top > 0)? + 1;
    let reversals = [(Op::BSwap, top.next_multiple_of(16)), (Op::BitReverse, top)];
    let mut reversals = listed(reversals.into_iter().filter(|&(_, width)| width <= ty.width()));
    let mut source = None;
    for bit in (0..top).map(|place| 1 << place).filter(|bit| possible & bit != 0) {
        let (value, from) = origin(cx, root, bit);
        require(value != root && *source.get_or_insert(value) == value && from.is_power_of_two())?;
        reversals.retain(|&mut (op, width)| {
            let [from, to] = [from, bit].map(|bits| Const::new(Type::int(width), bits));
            Const::fold(op.into(), to.ty(), &[from]) == Some(to)
        });
        reversals.first()?;
    }
    require(!cx.now.matched.iter().any(|&passed| may_choose(cx, passed)))?;
    let (op, width) = reversals[0];
    let narrow = Type::int(width).with_lanes(ty.lanes());
    let operand = cx.build(Op::ZExtOrTrunc.into(), narrow, &[Old(source?)])?;
    let mut reversed = cx.build(op.into(), narrow, &[operand])?;
    if possible != mask(width) {
        reversed = cx.binary_with(Op::And, reversed, possible)?;
    }
    let result = cx.build(Op::ZExtOrTrunc.into(), ty, &[reversed])?;
    cx.replace_if_smaller(result)
}

/// A case may rest on a choice that its source makes, and no one choice need suit all the bits.
fn may_choose<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> bool {
    let may_be_undef = |&it: &H::Value| cx.is_constant(it) && cx.host.splat(it).is_none();
    let op = cx.op(value);
    op == Op::Freeze
        || op.is_fixed_point()
        || !cx.ty(value).is_int()
        || cx.all_operands(value).iter().any(may_be_undef)
}

/// The earliest value, and its bits, of which one is set just where one of `bits` is in `value`.
fn origin<H: Host>(cx: &mut Cx<'_, H>, mut value: H::Value, mut bits: u128) -> (H::Value, u128) {
    for _ in 0..DEPTH {
        let ty = cx.ty(value);
        let question = Question::new(Contract::Tested, Type::BOOL.with_lanes(ty.lanes()), &[value]);
        let answer = cx.enquire(question.with(Const::new(ty, bits)));
        let Some((Answer::Instruction(_, operands), _)) = answer else { break };
        let Some(earlier) = cx.host.splat(operands[1]) else { break };
        (value, bits) = (operands[0], earlier.bits());
    }
    (value, bits)
}
