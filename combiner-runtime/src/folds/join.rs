//! Where the ways out of a branch or a switch meet again, the edge that was taken tells its condition.

use ops::{Contract, Op, Type};
use smallvec::SmallVec;

use super::into_phi::incoming_from;
use super::support::{Values, listed};
use crate::contract::{Answer, Question};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const ECHO: RuleInfo<'static> = RuleInfo::fold("phi_of_condition");
const SELECT: RuleInfo<'static> = RuleInfo::fold("select_to_phi");

const MAX_INCOMING: usize = 16;
const MAX_SUCCESSORS: usize = 32;

type Ways = SmallVec<[usize; MAX_INCOMING]>;

/// The branch or switch that most nearly dominates a phi, if `suits` its condition. With it, for each
/// incoming value, the number of the successor by which control must have left it.
fn fork_of<H: Host>(
    cx: &mut Cx<'_, H>,
    phi: H::Value,
    suits: impl Fn(&H, H::Value) -> bool,
) -> Option<(H::Value, Ways)> {
    let (count, block) = (cx.host.operand_count(phi), cx.host.block_of(phi)?);
    let fork = cx.query().dominators().parent(block)?;
    let end =
        cx.host.terminator(fork).filter(|&end| matches!(cx.op(end), Op::Branch | Op::Switch))?;
    require(suits(&*cx.host, cx.host.operand(end, 0)))?;
    require(count <= MAX_INCOMING && cx.host.successors(fork).len() <= MAX_SUCCESSORS)?;
    let successors = listed(cx.host.successors(fork).iter().copied());
    let way = |at| {
        let from = cx.host.incoming_block(phi, at)?;
        let is_direct = |to| {
            from == fork && to == block && successors.iter().filter(|&&s| s == to).count() == 1
        };
        successors.iter().position(|&to| {
            is_direct(to) || to != block && cx.query().dominators().edge_dominates(fork, to, from)
        })
    };
    Some((end, (0..count).map(way).collect::<Option<_>>()?))
}

/// A phi of constants that only say which way control went.
#[inline(never)]
pub(super) fn fold_phi<H: Host>(cx: &mut Cx<'_, H>, phi: H::Value) -> Option<()> {
    let (count, ty) = (cx.host.operand_count(phi), cx.ty(phi));
    let is_number = |it| cx.is_constant(it) && cx.host.splat(it).is_some();
    require(ty.is_int() && (0..count).all(|at| is_number(cx.host.operand(phi, at))))?;
    let is_fit = |host: &H, tested| host.ty(tested) == ty || host.ty(tested) == Type::BOOL;
    let (end, ways) = fork_of(cx, phi, is_fit)?;
    let (tested, incoming) = (cx.host.operand(end, 0), cx.all_operands(phi));
    let mut question = None;
    let (answer, info) = if cx.op(end) == Op::Branch {
        let arm = |way| Some(incoming[ways.iter().position(|&it| it == way)?]);
        let arms = [arm(0)?, arm(1)?];
        require(ways.iter().zip(&incoming).all(|(&way, &value)| value == arms[way]))?;
        let asked = Question::new(Contract::Joined, ty, &[tested, arms[0], arms[1]]);
        cx.consult(phi, *question.insert(asked))?
    } else {
        let is_label = |(&way, &value)| way != 0 && cx.host.operand(end, way) == value;
        require(ways.iter().zip(&incoming).all(is_label))?;
        (Answer::Value(tested), ECHO)
    };
    let before = match answer {
        Answer::Value(_) => phi,
        Answer::Instruction(..) => cx.insertion_point(phi)?,
    };
    require(cx.edit(&info, phi, |cx| {
        for (way, value) in ways.into_iter().zip(incoming) {
            cx.claim(|cx| {
                let source = cx.suppose_beyond(end, way, value);
                Some([source, question.map_or(Some(Old(tested)), |it| cx.restate(it))?])
            });
        }
        let result = match answer {
            Answer::Value(value) => value,
            Answer::Instruction(operation, operands) => cx.insert(before, operation, ty, &operands),
        };
        cx.replace_value(phi, result);
        result
    }))
}

/// A select of a phi, on the condition of the branch that the phi joins, is a phi.
#[inline(never)]
pub(super) fn fold_select<H: Host>(
    cx: &mut Cx<'_, H>,
    root: H::Value,
    phi: H::Value,
) -> Option<()> {
    let [condition, yes, no] = cx.host.operands(root);
    let (end, ways) = fork_of(cx, phi, |_, tested| tested == condition)?;
    let (block, arms) = (cx.host.block_of(phi)?, [yes, no]);
    require(cx.op(end) == Op::Branch && cx.flags(root).is_empty())?;
    let value = |(at, &way): (usize, &usize)| match (arms[way], cx.host.incoming_block(phi, at)?) {
        (_, from) if cx.query().is_dead_edge(from, block) => Some(cx.poison(cx.ty(root))),
        (arm, from) if cx.op(arm) == Op::Phi && cx.host.block_of(arm) == Some(block) => {
            require(!cx.may_flip_zero(arm))?;
            incoming_from(cx, arm, from, at)
        }
        (arm, _) => cx.is_defined_before(arm, block).then_some(arm),
    };
    let values: Values<_> = ways.iter().enumerate().map(value).collect::<Option<_>>()?;
    require(cx.edit(&SELECT, root, |cx| {
        for (way, arm) in arms.into_iter().enumerate() {
            cx.claim(|cx| {
                cx.note(root);
                Some([cx.suppose_beyond(end, way, root), Old(arm)])
            });
        }
        let Some(merged) = cx.insert_phi(phi, cx.ty(root), &values) else { return root };
        cx.replace_value(root, merged);
        merged
    }))
}
