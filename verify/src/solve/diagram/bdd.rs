//! Reduced, ordered binary decision diagrams with complemented edges.
//!
//! Two functions are equal exactly if their `Bit`s are. Higher levels are nearer the root.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A Boolean function: twice a node's index, plus 1 for its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn of(value: bool) -> Bit {
        Bit(value.into())
    }

    fn flip(self, by: u32) -> Bit {
        Bit(self.0 ^ by)
    }
}

impl Not for Bit {
    type Output = Bit;
    fn not(self) -> Bit {
        self.flip(1)
    }
}

/// `low` is never complemented. Level 0 is the constant's.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    level: u32,
    low: Bit,
    high: Bit,
}

pub struct Bdd {
    nodes: Vec<Node>,
    /// Indices of nodes, by open addressing. 0 is an empty slot.
    unique: Vec<u32>,
    /// Recent operands and results of `ite`.
    recent: Vec<[Bit; 4]>,
    /// Steps left. At 0 all results are meaningless, which the caller must check before using one.
    pub fuel: u64,
}

fn slot(key: [u32; 3], size: usize) -> usize {
    let mix = |hash: u64, word: u32| {
        (hash ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    };
    mix(mix(mix(0, key[0]), key[1]), key[2]).rotate_right(29).swap_bytes() as usize & (size - 1)
}

impl Bdd {
    pub fn new(fuel: u64) -> Bdd {
        let constant = Node { level: 0, low: Bit::FALSE, high: Bit::FALSE };
        Bdd {
            nodes: vec![constant],
            unique: vec![0; 512],
            recent: vec![[Bit::FALSE; 4]; 256],
            fuel,
        }
    }

    /// Starts afresh if the tables have outgrown the processor's cache. No `Bit` may be in use.
    pub fn trim(&mut self) {
        if self.nodes.len() > 30_000 {
            *self = Bdd::new(self.fuel);
        }
    }

    /// The variable at a level from 1.
    pub fn var(&mut self, level: u32) -> Bit {
        self.node(level, Bit::FALSE, Bit::TRUE)
    }

    fn node(&mut self, level: u32, low: Bit, high: Bit) -> Bit {
        if low == high {
            return low;
        }
        let flip = low.0 & 1;
        let node = Node { level, low: low.flip(flip), high: high.flip(flip) };
        let at = self.find(node);
        let mut index = self.unique[at];
        if index == 0 {
            index = self.nodes.len() as u32;
            self.unique[at] = index;
            self.nodes.push(node);
            if 2 * self.nodes.len() > self.unique.len() {
                self.grow();
            }
        }
        Bit(index << 1 | flip)
    }

    fn find(&self, node: Node) -> usize {
        let mut at = slot([node.level, node.low.0, node.high.0], self.unique.len());
        while self.unique[at] != 0 && self.nodes[self.unique[at] as usize] != node {
            at = (at + 1) & (self.unique.len() - 1);
        }
        at
    }

    fn grow(&mut self) {
        self.unique = vec![0; 4 * self.unique.len()];
        self.recent = vec![[Bit::FALSE; 4]; self.unique.len() / 4];
        for index in 1..self.nodes.len() {
            let at = self.find(self.nodes[index]);
            self.unique[at] = index as u32;
        }
    }

    pub fn level(&self, f: Bit) -> u32 {
        self.nodes[f.0 as usize >> 1].level
    }

    /// `f` with the variable at `level`, which is not below its top, false and true.
    pub fn branches(&self, f: Bit, level: u32) -> [Bit; 2] {
        let node = self.nodes[f.0 as usize >> 1];
        if node.level == level { [node.low.flip(f.0 & 1), node.high.flip(f.0 & 1)] } else { [f, f] }
    }

    #[inline]
    pub fn ite(&mut self, f: Bit, g: Bit, h: Bit) -> Bit {
        let given = |arm: Bit, truth: u32| {
            if arm.0 >> 1 == f.0 >> 1 { Bit(arm.0 ^ f.0 ^ truth) } else { arm }
        };
        match (f, given(g, 1), given(h, 0)) {
            (Bit::TRUE, ..) => g,
            (Bit::FALSE, ..) => h,
            (_, g, h) if g == h => g,
            (_, Bit::TRUE, Bit::FALSE) => f,
            (_, Bit::FALSE, Bit::TRUE) => !f,
            (_, g, h) => self.expand(f, g, h),
        }
    }

    fn expand(&mut self, f: Bit, g: Bit, h: Bit) -> Bit {
        let (f, g, h) = if f.0 & 1 == 0 { (f, g, h) } else { (!f, h, g) };
        let flip = g.0 & 1;
        let (g, h) = (g.flip(flip), h.flip(flip));
        let key = [f.0, g.0, h.0];
        let [a, b, c, known] = self.recent[slot(key, self.recent.len())];
        if [a, b, c] == [f, g, h] {
            return known.flip(flip);
        }
        if self.fuel == 0 {
            return Bit::FALSE;
        }
        self.fuel -= 1;
        let level = self.level(f).max(self.level(g)).max(self.level(h));
        let ([f0, f1], [g0, g1], [h0, h1]) =
            (self.branches(f, level), self.branches(g, level), self.branches(h, level));
        let (low, high) = (self.ite(f0, g0, h0), self.ite(f1, g1, h1));
        let (result, at) = (self.node(level, low, high), slot(key, self.recent.len()));
        self.recent[at] = [f, g, h, result];
        result.flip(flip)
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.ite(a.min(b), a.max(b), Bit::FALSE)
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.ite(a.min(b), !a.max(b), a.max(b))
    }

    /// Whether some values of the variables at all other levels make `f` true.
    pub fn project(&mut self, f: Bit, levels: &[u32], done: &mut FxHashMap<Bit, Bit>) -> Bit {
        let level = self.level(f);
        if level == 0 {
            return f;
        }
        if let Some(&known) = done.get(&f) {
            return known;
        }
        let [low, high] = self.branches(f, level).map(|it| self.project(it, levels, done));
        let result =
            if levels.contains(&level) { self.node(level, low, high) } else { self.or(low, high) };
        done.insert(f, result);
        result
    }

    /// The levels whose variables are true in one model of `f`, which must have one.
    pub fn model(&self, mut f: Bit) -> Vec<u32> {
        let mut set = Vec::new();
        while let level @ 1.. = self.level(f) {
            let [low, high] = self.branches(f, level);
            set.extend((low == Bit::FALSE).then_some(level));
            f = if low == Bit::FALSE { high } else { low };
        }
        set
    }
}
