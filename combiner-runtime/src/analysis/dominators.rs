//! The dominator tree, by Lengauer and Tarjan's simple algorithm, without recursion.

use crate::Block;

const NONE: u32 = u32::MAX;

/// Where a block stands in the tree.
#[derive(Clone, Copy)]
struct Place {
    /// Where its subtree starts in a preorder of the tree.
    start: u32,
    size: u32,
    parent: u32,
    /// How many edges lead here from blocks that this one does not dominate.
    entries: u32,
}

/// It is above nothing, and below nothing.
const UNREACHED: Place = Place { start: NONE, size: 0, parent: NONE, entries: 0 };

impl Place {
    #[inline]
    fn is_above(self, lower: Place) -> bool {
        lower.start.wrapping_sub(self.start) < self.size
    }
}

/// Dominance among the blocks that can be reached.
pub(crate) struct Dominators {
    /// By block.
    places: Vec<Place>,
}

impl Dominators {
    pub fn new<'a>(count: usize, successors: impl Fn(Block) -> &'a [Block]) -> Dominators {
        // But for `numbers`, these tables are by depth-first number.
        let mut numbers = vec![NONE; count];
        let (mut blocks, mut parent) = (Vec::with_capacity(count), Vec::with_capacity(count));
        // The edges into a block are a list through `edges`, of the source and the next edge.
        let (mut first_edge, mut edges) =
            (Vec::with_capacity(count), Vec::with_capacity(2 * count));
        let mut stack = Vec::with_capacity(count);
        stack.extend((count > 0).then_some((Block(0), NONE)));
        while let Some((block, from)) = stack.pop() {
            let number = &mut numbers[block.0 as usize];
            if *number == NONE {
                *number = blocks.len() as u32;
                blocks.push(block.0 as usize);
                parent.push(from);
                first_edge.push(NONE);
                successors(block).iter().for_each(|&next| stack.push((next, *number)));
            }
            if from != NONE {
                let next = std::mem::replace(&mut first_edge[*number as usize], edges.len() as u32);
                edges.push((from, next));
            }
        }
        let sources = |block: usize| {
            let edge = |place: u32| edges.get(place as usize);
            std::iter::successors(edge(first_edge[block]), move |&&(_, next)| edge(next))
                .map(|&(from, _)| from)
        };
        let parent = immediate_dominators(&parent, sources);
        let mut places = vec![UNREACHED; count];
        for (number, &block) in blocks.iter().enumerate().rev() {
            let size = places[block].size + 1;
            places[block].size = size;
            if let Some(&above) = blocks.get(parent[number] as usize) {
                // For now, `start` is counted from that of the parent.
                let before = places[above].size;
                (places[block].start, places[block].parent) = (before + 1, above as u32);
                places[above].size = before + size;
            }
        }
        for &block in &blocks {
            let Place { start, parent, .. } = places[block];
            places[block].start =
                places.get(parent as usize).map_or(0, |above| above.start + start);
        }
        for (number, &block) in blocks.iter().enumerate() {
            let is_outside = |&from: &u32| !places[block].is_above(places[blocks[from as usize]]);
            places[block].entries = sources(number).filter(is_outside).count() as u32;
        }
        Dominators { places }
    }

    #[inline]
    fn place(&self, block: Block) -> Place {
        self.places.get(block.0 as usize).copied().unwrap_or(UNREACHED)
    }

    /// Whether an edge leads from a block that can be reached, and closes no loop.
    #[inline]
    pub fn is_forward(&self, from: Block, to: Block) -> bool {
        self.place(from).size > 0 && !self.dominates(to, from)
    }

    /// Whether `lower` can be reached, but only through `upper`.
    #[inline]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        self.place(upper).is_above(self.place(lower))
    }

    /// How many edges enter `block` other than from a loop that it heads.
    pub fn entries(&self, block: Block) -> u32 {
        self.place(block).entries
    }

    /// The nearest other block that dominates `block`.
    pub fn parent(&self, block: Block) -> Option<Block> {
        Some(Block(self.place(block).parent)).filter(|parent| parent.0 != NONE)
    }

    /// Whether `block` can be reached, but only over the one edge from `from` to `to`.
    #[inline]
    pub fn edge_dominates(&self, from: Block, to: Block, block: Block) -> bool {
        let head = self.place(to);
        head.is_above(self.place(block)) && head.entries == 1 && head.parent == from.0
    }
}

fn immediate_dominators<I: Iterator<Item = u32>>(
    parent: &[u32],
    sources: impl Fn(usize) -> I,
) -> Vec<u32> {
    let count = parent.len();
    let identity: Vec<u32> = (0..count as u32).collect();
    let mut forest = Forest {
        ancestor: vec![NONE; count],
        best: identity.clone(),
        semi: identity,
        path: vec![],
    };
    let (mut dominator, mut bucket, mut next) =
        (vec![NONE; count], vec![NONE; count], vec![NONE; count]);
    for block in (1..count).rev() {
        for from in sources(block) {
            let best = if from as usize <= block { from } else { forest.lowest(from) };
            forest.semi[block] = forest.semi[block].min(forest.semi[best as usize]);
        }
        if forest.semi[block] == parent[block] {
            dominator[block] = parent[block];
        } else {
            next[block] = std::mem::replace(&mut bucket[forest.semi[block] as usize], block as u32);
        }
        forest.ancestor[block] = parent[block];
        let mut waiting = std::mem::replace(&mut bucket[parent[block] as usize], NONE);
        while waiting != NONE {
            let best = forest.lowest(waiting);
            let is_lower = forest.semi[best as usize] < forest.semi[waiting as usize];
            dominator[waiting as usize] = if is_lower { best } else { parent[block] };
            waiting = next[waiting as usize];
        }
    }
    for block in 1..count {
        if dominator[block] != forest.semi[block] {
            dominator[block] = dominator[dominator[block] as usize];
        }
    }
    dominator
}

struct Forest {
    ancestor: Vec<u32>,
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The block with the least semidominator on the way to the root, which it shortens.
    fn lowest(&mut self, block: u32) -> u32 {
        let mut at = block as usize;
        while self.ancestor.get(self.ancestor[at] as usize).is_some_and(|&above| above != NONE) {
            self.path.push(at);
            at = self.ancestor[at] as usize;
        }
        while let Some(at) = self.path.pop() {
            let above = self.ancestor[at] as usize;
            if self.semi[self.best[above] as usize] < self.semi[self.best[at] as usize] {
                self.best[at] = self.best[above];
            }
            self.ancestor[at] = self.ancestor[above];
        }
        self.best[block as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `goal` can be reached by edges that `open` allows, given the source and its place.
    fn reaches(graph: &[Vec<Block>], goal: usize, open: impl Fn(usize, usize) -> bool) -> bool {
        let (mut seen, mut stack) = (vec![false; graph.len()], vec![0]);
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut seen[block], true) {
                let edges =
                    graph[block].iter().enumerate().filter(|&(place, _)| open(block, place));
                stack.extend(edges.map(|(_, to)| to.0 as usize));
            }
        }
        seen[goal]
    }

    #[test]
    fn agrees_with_cutting_the_graph() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let count = rng.usize(2..12);
            let mut edges =
                || (0..rng.usize(..4)).map(|_| Block(rng.u32(1..count as u32))).collect();
            let graph: Vec<Vec<Block>> = (0..count).map(|_| edges()).collect();
            let tree = Dominators::new(count, |block| &graph[block.0 as usize]);
            for (upper, lower) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let (a, b) = (Block(upper as u32), Block(lower as u32));
                let reachable = reaches(&graph, lower, |_, _| true);
                let cut = upper == lower || !reaches(&graph, lower, |from, _| from != upper);
                assert_eq!(tree.dominates(a, b), reachable && cut, "{graph:?}");
                for (place, &to) in graph[upper].iter().enumerate() {
                    let cut = !reaches(&graph, lower, |from, at| (from, at) != (upper, place));
                    assert_eq!(tree.edge_dominates(a, to, b), reachable && cut, "{graph:?}");
                }
            }
        }
    }

    #[test]
    fn a_deep_graph_needs_no_stack() {
        let last = 200_000;
        let graph: Vec<_> = (1..=last).map(|next| [Block(last), Block(next)]).collect();
        let successors = |block: Block| graph.get(block.0 as usize).map_or(&[][..], |both| both);
        let tree = Dominators::new(last as usize + 1, successors);
        assert!(tree.dominates(Block(1), Block(last - 1)));
        assert_eq!(tree.parent(Block(last)), Some(Block(0)));
    }
}
