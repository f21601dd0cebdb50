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

/// A block that can be reached, while the tree is built. These are listed, and name each other, by
/// their depth-first numbers.
#[derive(Clone, Copy)]
struct Vertex {
    block: u32,
    /// Its parent in the search, and then an ancestor ever higher up.
    ancestor: u32,
    semi: u32,
    /// The least semidominator on the way up to `ancestor`, and the vertex that has it.
    best: (u32, u32),
    dominator: u32,
    /// The first of the vertices that wait for this, their semidominator, and the next after this.
    bucket: u32,
    next: u32,
    /// The first of the edges into it from itself or from later vertices.
    late_edge: u32,
    entries: u32,
    size: u32,
    start: u32,
}

/// Dominance among the blocks that can be reached.
#[derive(Default)]
pub(crate) struct Dominators {
    /// By block.
    places: Vec<Place>,
    // These are kept for their memory.
    vertices: Vec<Vertex>,
    /// Each has its source, its target and the next edge into that.
    late_edges: Vec<[u32; 3]>,
    stack: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn clear(&mut self) {
        self.places.clear();
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    #[inline]
    pub fn build<'a>(&mut self, count: usize, successors: impl Fn(Block) -> &'a [Block]) {
        self.places.clear();
        if count > 0 {
            self.places.resize(count, UNREACHED);
            self.search(successors);
            self.find_dominators();
            self.lay_out();
        }
    }

    /// Lists the vertices. For now, each place's `start` is its depth-first number.
    #[inline]
    fn search<'a>(&mut self, successors: impl Fn(Block) -> &'a [Block]) {
        let Dominators { places, vertices, late_edges, stack } = self;
        vertices.clear();
        late_edges.clear();
        let mut edge = Some((0, 0));
        while let Some((block, from)) = edge.take().or_else(|| stack.pop()) {
            let number = &mut places[block as usize].start;
            if let Some(vertex) = vertices.get_mut(*number as usize) {
                vertex.entries += 1;
                if from < *number {
                    vertex.semi = vertex.semi.min(from);
                } else {
                    let next = std::mem::replace(&mut vertex.late_edge, late_edges.len() as u32);
                    late_edges.push([from, *number, next]);
                }
                continue;
            }
            *number = vertices.len() as u32;
            vertices.push(Vertex {
                block,
                ancestor: from,
                semi: from,
                best: (from, *number),
                dominator: from,
                bucket: NONE,
                next: NONE,
                late_edge: NONE,
                entries: u32::from(*number != 0),
                size: 1,
                start: 0,
            });
            if let Some((last, others)) = successors(Block(block)).split_last() {
                others.iter().for_each(|next| stack.push((next.0, *number)));
                edge = Some((last.0, *number));
            }
        }
    }

    fn find_dominators(&mut self) {
        let Dominators { vertices, late_edges, stack, .. } = self;
        let vertices = &mut vertices[..];
        for number in (0..vertices.len() as u32).rev() {
            let Vertex { mut semi, mut late_edge, mut bucket, .. } = vertices[number as usize];
            while bucket != NONE {
                let (least, best) = lowest(vertices, stack, bucket, number);
                let waiting = &mut vertices[bucket as usize];
                waiting.dominator = if least < number { best } else { number };
                bucket = waiting.next;
            }
            while let Some(&[from, _, next]) = late_edges.get(late_edge as usize) {
                if from != number {
                    semi = semi.min(lowest(vertices, stack, from, number).0);
                }
                late_edge = next;
            }
            if semi != vertices[number as usize].ancestor {
                let next = std::mem::replace(&mut vertices[semi as usize].bucket, number);
                let vertex = &mut vertices[number as usize];
                (vertex.semi, vertex.best.0, vertex.next) = (semi, semi, next);
            }
        }
        for number in 1..vertices.len() {
            let Vertex { dominator, semi, .. } = vertices[number];
            if dominator != semi {
                vertices[number].dominator = vertices[dominator as usize].dominator;
            }
        }
    }

    fn lay_out(&mut self) {
        let (vertices, places) = (&mut self.vertices[..], &mut self.places[..]);
        for number in (1..vertices.len()).rev() {
            let Vertex { dominator, size, .. } = vertices[number];
            let above = &mut vertices[dominator as usize].size;
            // For now, `start` is counted from that of the parent.
            vertices[number].start = std::mem::replace(above, *above + size);
        }
        for number in 0..vertices.len() {
            let Vertex { block, dominator, start, size, entries, .. } = vertices[number];
            let above = &vertices[dominator as usize];
            let (start, parent) = (above.start + start, above.block);
            vertices[number].start = start;
            places[block as usize] = Place { start, size, parent, entries };
        }
        places[0].parent = NONE;
        for &[from, to, _] in &self.late_edges {
            let [from, to] = [from, to].map(|number| vertices[number as usize].block as usize);
            places[to].entries -= u32::from(places[to].is_above(places[from]));
        }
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

/// The least semidominator among `from` and its ancestors later than `limit`, and the vertex that
/// has it. This shortens the way up.
#[inline(always)]
fn lowest(
    vertices: &mut [Vertex],
    path: &mut Vec<(u32, u32)>,
    from: u32,
    limit: u32,
) -> (u32, u32) {
    let mut at = from;
    while let above = vertices[at as usize].ancestor
        && above > limit
    {
        path.push((at, above));
        at = above;
    }
    let Vertex { ancestor, mut best, .. } = vertices[at as usize];
    while let Some((below, _)) = path.pop() {
        let vertex = &mut vertices[below as usize];
        best = if best.0 < vertex.best.0 { best } else { vertex.best };
        (vertex.ancestor, vertex.best) = (ancestor, best);
    }
    best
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
        let (mut rng, mut tree) = (fastrand::Rng::with_seed(1), Dominators::default());
        for _ in 0..1000 {
            let count = rng.usize(2..12);
            let mut edges =
                || (0..rng.usize(..4)).map(|_| Block(rng.u32(1..count as u32))).collect();
            let graph: Vec<Vec<Block>> = (0..count).map(|_| edges()).collect();
            tree.build(count, |block| &graph[block.0 as usize]);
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
        let mut tree = Dominators::default();
        tree.build(last as usize + 1, successors);
        assert!(tree.dominates(Block(1), Block(last - 1)));
        assert_eq!(tree.parent(Block(last)), Some(Block(0)));
    }
}
