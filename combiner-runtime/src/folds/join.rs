//! Where the ways out of a branch or a switch meet again, the edge that was taken tells its condition.

use ops::{Op, Type};
use smallvec::SmallVec;

use super::into_phi::incoming_from;
use super::support::Values;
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
    let successors: SmallVec<[_; 4]> = cx.host.successors(fork).into();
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
    require(ty.is_int() && (0..count).all(|at| cx.host.splat(cx.host.operand(phi, at)).is_some()))?;
    let (end, ways) = fork_of(cx, phi, |host, tested| host.ty(tested) == ty)?;
    let tested = cx.host.operand(end, 0);
    let (mut same, mut opposite) = (true, ty == Type::BOOL);
    for (at, &way) in ways.iter().enumerate() {
        let known = match (cx.op(end), way) {
            (Op::Branch, _) => (way == 0).into(),
            (_, 0) => return None,
            _ => cx.host.splat(cx.host.operand(end, way))?.bits(),
        };
        let value = cx.host.splat(cx.host.operand(phi, at))?;
        same &= known == value.bits();
        opposite &= known != value.bits();
    }
    require(same || opposite && cx.host.supports(Op::Xor, ty, ty))?;
    let before = if same { None } else { Some(cx.insertion_point(phi)?) };
    require(cx.edit(&ECHO, phi, |cx| {
        let result = before.map_or(tested, |before| {
            let truth = cx.number_value(ty, 1);
            cx.insert(before, Op::Xor.into(), ty, &[tested, truth])
        });
        for (at, way) in ways.into_iter().enumerate() {
            cx.claim(|cx| {
                let source = cx.suppose_beyond(end, way, cx.host.operand(phi, at));
                let built = before.map(|_| cx.suppose_on(result, &cx.all_operands(result)));
                Some([source, built.unwrap_or(Old(result))])
            });
        }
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
    let value = |(at, &way): (usize, &usize)| match arms[way] {
        arm if cx.op(arm) == Op::Phi && cx.host.block_of(arm) == Some(block) => {
            incoming_from(cx, arm, cx.host.incoming_block(phi, at)?, at)
        }
        arm => cx.is_defined_before(arm, block).then_some(arm),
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
