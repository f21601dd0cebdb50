//! Questions about a function's control flow.

use llvm_text::Function;
use ops::{Block, Host};

/// The blocks that can be reached without entering `avoided`, each after all that dominate it.
fn reached(function: &Function, avoided: Option<Block>) -> Vec<Block> {
    let mut seen = vec![false; function.block_count()];
    let mut enter = |block: Block| {
        let is_new = !std::mem::replace(&mut seen[block.0 as usize], true);
        (is_new && Some(block) != avoided).then(|| (block, function.successors(block).iter().rev()))
    };
    let (mut stack, mut order) = (Vec::from_iter(enter(Block(0))), Vec::new());
    while let Some((block, successors)) = stack.last_mut() {
        match successors.next() {
            Some(&next) => stack.extend(enter(next)),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The blocks that can be reached, each after all that dominate it.
pub(crate) fn order(function: &Function) -> Vec<Block> {
    reached(function, None)
}

/// Whether every path to `lower` has left `upper` before.
pub(crate) fn is_above(function: &Function, upper: Block, lower: Block) -> bool {
    upper != lower && !reached(function, Some(upper)).contains(&lower)
}
