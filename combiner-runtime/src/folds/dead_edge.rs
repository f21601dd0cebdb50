//! Behind a branch on a constant, nothing runs and so no value is needed.
//!
//! The edges stay. What the dead code read becomes poison, and what made it is then unused.

use ops::Op;

use crate::inspect::Inspect;
use crate::require::require;
use crate::{Block, Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("dead_edge");
/// A longer phi is left alone, since each dead edge to it would mean reading it all again.
const MAX_INCOMING: usize = 256;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, end: H::Value) -> Option<()> {
    let (tested, block) = (cx.host.splat(cx.host.operand(end, 0))?, cx.host.block_of(end)?);
    let way = match cx.op(end) {
        Op::Branch => usize::from(!tested.is_true()),
        _ => (1..cx.host.operand_count(end))
            .find(|&at| cx.host.splat(cx.host.operand(end, at)) == Some(tested))
            .unwrap_or(0),
    };
    let taken = *cx.host.successors(block).get(way)?;
    let mut reads = Vec::new();
    for block in cx.query().take_only(block, taken) {
        find_reads(cx, block, &mut reads);
    }
    require(!reads.is_empty())?;
    require(cx.edit(&INFO, end, |cx| {
        let mut touched = None;
        for (user, index) in reads {
            if touched.replace(user) != Some(user) {
                cx.touch(user);
            }
            let ty = cx.ty(cx.host.operand(user, index));
            let poison = cx.poison(ty);
            cx.set_further_operand(user, index, poison);
        }
        end
    }))
}

/// The operands in a block that are never read, and are worth making poison.
fn find_reads<H: Host>(cx: &mut Cx<'_, H>, block: Block, reads: &mut Vec<(H::Value, usize)>) {
    let is_dead = cx.query().is_dead(block);
    let mut next =
        if is_dead { cx.host.terminator(block) } else { cx.host.first_insertion_point(block) };
    while let Some(user) = next {
        next = cx.host.previous(user);
        let (is_phi, count) = (cx.op(user) == Op::Phi, cx.host.operand_count(user));
        // A removable instruction goes when its users let go of it.
        if if is_phi { count > MAX_INCOMING } else { !is_dead || cx.host.is_removable(user) } {
            continue;
        }
        for index in 0..count {
            let operand = cx.host.operand(user, index);
            let is_idle = match cx.host.incoming_block(user, index) {
                Some(from) => {
                    !cx.host.is_poison(operand) && (is_dead || cx.query().is_dead_edge(from, block))
                }
                None => {
                    cx.op(operand).is_computed() || matches!(cx.op(operand), Op::Phi | Op::Load)
                }
            };
            if is_idle
                && let poison = cx.poison(cx.ty(operand))
                && cx.host.may_set_operand(user, index, poison)
            {
                reads.push((user, index));
            }
        }
    }
}
