//! The edges and blocks that branches on constants cut off.

use super::Query;
use crate::{Block, Host};

/// Where control may leave a block for.
#[derive(Clone, Copy, Default, PartialEq)]
enum Exit {
    #[default]
    Any,
    Only(Block),
    /// Control never enters it.
    Never,
}

impl Exit {
    fn allows(self, to: Block) -> bool {
        self == Exit::Any || self == Exit::Only(to)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Liveness {
    exit: Exit,
    /// How many of the edges that enter it from outside its own loops are dead.
    dead_entries: u32,
}

impl<H: Host> Query<'_, H> {
    /// Learns that `block` only ever goes to `taken`. Gives the blocks that have lost an edge by it.
    pub fn take_only(&mut self, block: Block, taken: Block) -> Vec<Block> {
        self.dominators();
        let (mut reached, mut pending) = (Vec::new(), vec![(block, Exit::Only(taken))]);
        let (tree, live) = (&self.tables.dominators, &mut self.tables.liveness);
        live.resize(self.host.block_count(), Liveness::default());
        while let Some((from, exit)) = pending.pop() {
            let old = live[from.0 as usize].exit;
            if old != Exit::Any && exit != Exit::Never {
                continue;
            }
            live[from.0 as usize].exit = exit;
            for &to in
                self.host.successors(from).iter().filter(|&&to| old.allows(to) && !exit.allows(to))
            {
                reached.push(to);
                if tree.is_forward(from, to) {
                    live[to.0 as usize].dead_entries += 1;
                    if live[to.0 as usize].dead_entries == tree.entries(to) {
                        pending.push((to, Exit::Never));
                    }
                }
            }
        }
        reached.sort_unstable_by_key(|block| block.0);
        reached.dedup();
        reached
    }

    fn exit(&self, block: Block) -> Exit {
        self.tables.liveness.get(block.0 as usize).map_or(Exit::Any, |it| it.exit)
    }

    pub fn is_dead(&self, block: Block) -> bool {
        self.exit(block) == Exit::Never
    }

    pub fn is_dead_edge(&self, from: Block, to: Block) -> bool {
        !self.exit(from).allows(to)
    }
}
