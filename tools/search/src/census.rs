//! Counts the small parts of expressions, and puts them in the order in which to search them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::expression::{Nodes, digest, members, outline};
use crate::{Expression, Node};

/// The most instructions in a part.
pub const MAX_INSTRUCTIONS: usize = 5;
const MAX_INPUTS: usize = 4;

/// How often each part has been seen.
#[derive(Default)]
pub struct Census(FxHashMap<Expression, u32>);

/// A part, and how often it was seen.
pub struct Counted {
    /// The part.
    pub expression: Expression,
    /// How often.
    pub count: u32,
    /// Its hash, which is the same on every run.
    pub id: u64,
    /// The same, of what is left without its constants, widths, flags and bounds.
    pub shape: u64,
}

impl Census {
    /// Counts each small part of `whole` that has its root.
    pub fn add(&mut self, whole: &Expression) {
        self.grow(whole, 0, 1 << whole.root(), 0);
    }

    /// Counts each part that has `kept`, some of `open`, and none of `closed`.
    fn grow(&mut self, whole: &Expression, kept: Nodes, open: Nodes, mut closed: Nodes) {
        for at in members(open) {
            let Node::Instruction(instruction) = &whole.nodes[at] else { continue };
            closed |= 1 << at;
            let kept = kept | 1 << at;
            let part = whole.part(whole.root(), kept);
            if (1..=MAX_INPUTS).contains(&part.inputs().count()) {
                *self.0.entry(part).or_default() += 1;
            }
            if (kept.count_ones() as usize) < MAX_INSTRUCTIONS {
                let open = instruction.operands().fold(open, |open, operand| open | 1 << operand);
                self.grow(whole, kept, open & !closed, closed);
            }
        }
    }

    /// Both counts together.
    pub fn join(self, other: Census) -> Census {
        let (mut large, small) =
            if self.0.len() < other.0.len() { (other, self) } else { (self, other) };
        for (part, count) in small.0 {
            *large.0.entry(part).or_default() += count;
        }
        large
    }

    /// The parts, with the most promising first: those that are common and small, and that few
    /// others of their shape come before.
    pub fn ranked(self) -> Vec<Counted> {
        let counted = |(expression, count): (Expression, u32)| {
            let (id, shape) = (digest(&expression), digest(outline(&expression.nodes)));
            Counted { expression, count, id, shape }
        };
        let mut all: Vec<Counted> = self.0.into_iter().map(counted).collect();
        all.sort_unstable_by_key(|part| (Reverse(part.count), part.id));
        let mut earlier = FxHashMap::<u64, u64>::default();
        let promise = |part: Counted| {
            let alike = earlier.entry(part.shape).or_default();
            *alike += 1;
            let size = part.expression.instructions().count();
            let promise = (u64::from(part.count) << 32 >> (2 * size)) / alike.isqrt();
            (Reverse(promise), part)
        };
        let mut all: Vec<_> = all.into_iter().map(promise).collect();
        all.sort_unstable_by_key(|(promise, part)| (*promise, part.id));
        all.into_iter().map(|(_, part)| part).collect()
    }
}
