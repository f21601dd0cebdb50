//! The order of a function's blocks, and which dominate which.

const NONE: usize = usize::MAX;

pub struct Flow {
    /// Each once, and only those that can be reached.
    pub predecessors: Vec<Vec<usize>>,
    /// The blocks that can be reached. Only an edge that closes a cycle goes to an earlier one.
    pub order: Vec<usize>,
    rank: Vec<usize>,
    /// The nearest dominator of each block but the first.
    pub parent: Vec<usize>,
    /// The places of a block and of the last that it dominates, in a walk of the tree of dominators.
    extent: Vec<(usize, usize)>,
}

impl Flow {
    pub fn new(successors: Vec<Vec<usize>>) -> Flow {
        let count = successors.len();
        let (mut order, mut seen, mut path) = (Vec::new(), vec![false; count], vec![(0, 0)]);
        seen[0] = true;
        while let Some((block, done)) = path.pop() {
            let Some(&next) = successors[block].iter().rev().nth(done) else {
                order.push(block);
                continue;
            };
            path.push((block, done + 1));
            if !std::mem::replace(&mut seen[next], true) {
                path.push((next, 0));
            }
        }
        order.reverse();
        let (mut rank, mut predecessors) = (vec![NONE; count], vec![Vec::new(); count]);
        for (place, &block) in order.iter().enumerate() {
            rank[block] = place;
            for &next in &successors[block] {
                if predecessors[next].last() != Some(&block) {
                    predecessors[next].push(block);
                }
            }
        }
        let mut flow = Flow {
            predecessors,
            order,
            rank,
            parent: vec![NONE; count],
            extent: vec![(NONE, 0); count],
        };
        flow.find_dominators();
        flow
    }

    fn find_dominators(&mut self) {
        self.parent[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let known =
                    self.predecessors[block].iter().copied().filter(|&it| self.parent[it] != NONE);
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        if self.rank[a] > self.rank[b] {
                            a = self.parent[a]
                        } else {
                            b = self.parent[b]
                        }
                    }
                    a
                });
                let common = common.unwrap_or(NONE);
                changed |= std::mem::replace(&mut self.parent[block], common) != common;
            }
        }
        let mut sizes = vec![1; self.rank.len()];
        self.order[1..].iter().rev().for_each(|&block| sizes[self.parent[block]] += sizes[block]);
        let mut free = vec![1; self.rank.len()];
        self.extent[0] = (0, sizes[0] - 1);
        for &block in &self.order[1..] {
            let start = free[self.parent[block]];
            free[self.parent[block]] += sizes[block];
            (self.extent[block], free[block]) = ((start, start + sizes[block] - 1), start + 1);
        }
    }

    pub fn dominates(&self, above: usize, below: usize) -> bool {
        (self.extent[above].0..=self.extent[above].1).contains(&self.extent[below].0)
    }

    pub fn goes_back(&self, from: usize, to: usize) -> bool {
        self.rank[to] <= self.rank[from]
    }

    /// Whether an edge that closes a cycle enters the block.
    pub fn is_header(&self, block: usize) -> bool {
        self.predecessors[block].iter().any(|&from| self.goes_back(from, block))
    }

    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&block| self.is_header(block))
    }
}
