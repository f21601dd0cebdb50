//! How much of the graph one query looks at. Whatever it does not is an input, which is always sound.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::validate::graph::{Graph, Id, Shape};

/// How far a query looks.
#[derive(Clone, Copy)]
pub struct Reach {
    /// Into what only one side is computed from.
    pub apart: u32,
    /// Into what both are.
    pub shared: u32,
    /// How many facts it takes, and in how many rounds of following what those speak of.
    pub facts: usize,
    pub rounds: usize,
    /// Whether it takes the facts about objects and alignment, and the guesses about loops.
    pub takes_all: bool,
}

pub const REACHES: [Reach; 4] = [
    Reach { apart: 5, shared: 0, facts: 0, rounds: 0, takes_all: false },
    Reach { apart: 8, shared: 2, facts: 12, rounds: 1, takes_all: false },
    Reach { apart: 12, shared: 4, facts: 24, rounds: 2, takes_all: true },
    Reach { apart: 40, shared: 12, facts: 48, rounds: 2, takes_all: true },
];

/// The most nodes that are opened for the goal.
const MAX_OPEN: usize = 400;
/// How far below a fact the goal's nodes are looked for.
const FACT_DEPTH: u32 = 5;

#[derive(Default)]
pub struct Cone {
    pub open: FxHashSet<Id>,
    /// Those, and their operands.
    pub seen: FxHashSet<Id>,
    pub facts: Vec<Id>,
}

/// Whether a node only dresses its operands up, and so costs nothing to look through.
fn is_thin(shape: &Shape) -> bool {
    matches!(
        shape,
        Shape::Limit(_)
            | Shape::Licensed
            | Shape::Join
            | Shape::Settle
            | Shape::Defined
            | Shape::Unrefuted
    )
}

impl Cone {
    pub fn new(graph: &Graph<'_>, roots: [Id; 2], reach: Reach) -> Cone {
        // By node, how much further to look, and a bit for each root that is computed from it.
        let (mut cone, mut waiting) = (
            Cone::default(),
            BTreeMap::from([(roots[0], (reach.apart, 1)), (roots[1], (reach.apart, 2))]),
        );
        while let Some((id, (depth, sides))) = waiting.pop_last() {
            cone.seen.insert(id);
            let (node, depth) =
                (&graph[id], if sides == 3 { depth.min(reach.shared) } else { depth });
            let Some(depth) = depth.checked_sub(u32::from(!is_thin(&node.shape))) else { continue };
            if cone.open.len() < MAX_OPEN && !node.operands.is_empty() {
                cone.open.insert(id);
                for (at, &operand) in node.operands.iter().enumerate() {
                    let entry = waiting.entry(operand).or_insert((0, 0));
                    *entry = (entry.0.max(depth), entry.1 | sides);
                    // The ways into a block exclude each other.
                    if node.shape == Shape::Choose && at % 2 == 0 && at + 1 < node.operands.len() {
                        cone.open.insert(operand);
                    }
                }
            }
        }
        // An input that is computed from another would hide how the two are related.
        let (mut opened, mut inputs) =
            (Vec::new(), Vec::from_iter(cone.seen.difference(&cone.open).copied()));
        inputs.sort();
        for id in inputs.into_iter().filter(|&it| graph[it].operands.len() <= 3) {
            let leads = graph[id]
                .operands
                .iter()
                .filter(|&&it| cone.leads_here(graph, it, 1, &mut opened))
                .count()
                > 0;
            opened.extend(leads.then_some(id));
        }
        cone.add(graph, opened);
        cone
    }

    /// Adds those of the facts that speak of its nodes, up to a number in all.
    pub fn take(&mut self, graph: &Graph<'_>, facts: impl Iterator<Item = Id>, most: usize) {
        let mut opened = Vec::new();
        for fact in facts {
            if self.facts.len() >= most {
                break;
            }
            if !self.facts.contains(&fact) && self.leads_here(graph, fact, FACT_DEPTH, &mut opened)
            {
                self.facts.push(fact);
            }
        }
        self.add(graph, opened);
    }

    fn add(&mut self, graph: &Graph<'_>, opened: Vec<Id>) {
        for id in opened {
            self.open.insert(id);
            for mut operand in graph[id].operands.iter().copied() {
                while self.seen.insert(operand)
                    && is_thin(&graph[operand].shape)
                    && self.open.insert(operand)
                {
                    operand = graph[operand].operands.first().copied().unwrap_or(operand);
                }
            }
        }
    }

    /// Whether a node is computed from one of the cone. Lists the nodes on the ways there.
    fn leads_here(&self, graph: &Graph<'_>, id: Id, depth: u32, opened: &mut Vec<Id>) -> bool {
        let node = &graph[id];
        if self.seen.contains(&id) {
            return !matches!(node.shape, Shape::Const(_) | Shape::Join);
        }
        let Some(depth) = depth
            .checked_sub(u32::from(!is_thin(&node.shape)))
            .filter(|_| node.operands.len() <= 16)
        else {
            return false;
        };
        let leads =
            node.operands.iter().filter(|&&it| self.leads_here(graph, it, depth, opened)).count()
                > 0;
        opened.extend(leads.then_some(id));
        leads
    }
}
