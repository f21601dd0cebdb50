//! Whether a machine of a few bits can reach a state that it accepts.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::solve::{Bdd, Bit};

/// Parts of the transition relation are joined until they have this many nodes.
const PART_SIZE: usize = 200;

/// A bit that each step reads and writes. Its next value has the level below.
#[derive(Clone, Copy)]
pub struct Register {
    pub now: Bit,
    level: u32,
}

/// A machine under construction. A variable that is made earlier is nearer the diagrams' root.
pub struct Machine {
    pub bdd: Bdd,
    level: u32,
    /// The levels of inputs and registers. Any other is a parameter, which no step changes.
    changing: FxHashSet<u32>,
    nexts: FxHashSet<u32>,
    start: Bit,
    relation: Vec<Bit>,
}

impl Machine {
    pub fn new(fuel: u64) -> Machine {
        let (changing, nexts, relation) = Default::default();
        Machine {
            bdd: Bdd::new(fuel),
            level: u32::MAX,
            changing,
            nexts,
            start: Bit::TRUE,
            relation,
        }
    }

    /// A bit that is chosen before the first step.
    pub fn parameter(&mut self) -> Bit {
        self.level -= 1;
        self.bdd.var(self.level)
    }

    /// A bit that is chosen at each step.
    pub fn input(&mut self) -> Bit {
        let bit = self.parameter();
        self.changing.insert(self.level);
        bit
    }

    /// It must be given its next value, with [`Machine::set`].
    pub fn register(&mut self, first: Bit) -> Register {
        let register = Register { now: self.input(), level: self.level };
        self.level -= 1;
        self.nexts.insert(self.level);
        let differs = self.bdd.xor(register.now, first);
        self.start = self.bdd.and(self.start, !differs);
        register
    }

    pub fn set(&mut self, register: Register, value: Bit) {
        let next = self.bdd.var(register.level - 1);
        let differs = self.bdd.xor(next, value);
        self.relation.push(!differs);
    }

    /// Allows only the steps in which the first implies the second.
    pub fn require(&mut self, given: Bit, then: Bit) {
        let allowed = self.bdd.or(!given, then);
        self.relation.push(allowed);
    }

    /// Whether it is shown that no state that can be reached is accepted.
    pub fn never_reaches(mut self, accepted: Bit) -> bool {
        let mut parts = self.parts();
        let (mut reached, mut new, mut renamed) = (self.start, self.start, FxHashMap::default());
        while new != Bit::FALSE && self.bdd.fuel > 0 {
            if self.bdd.and(new, accepted) != Bit::FALSE {
                return false;
            }
            for part in &mut parts {
                new = part.apply(&mut self.bdd, new, part.relation);
            }
            new = self.rename(new, &mut renamed);
            (reached, new) = (self.bdd.or(reached, new), self.bdd.and(new, !reached));
            self.bdd.fuel = self.bdd.fuel.saturating_sub(1);
        }
        self.bdd.fuel > 0
    }

    fn parts(&mut self) -> Vec<Part> {
        let mut relations = vec![Bit::TRUE];
        for next in std::mem::take(&mut self.relation) {
            let last = relations.len() - 1;
            match self.nodes(relations[last]).len() < PART_SIZE {
                true => relations[last] = self.bdd.and(relations[last], next),
                false => relations.push(next),
            }
        }
        let mut left = self.changing.clone();
        let part = |(at, relation): (usize, Bit)| {
            let read = self.nodes(relation).into_iter().map(|node| self.bdd.level(node));
            let last_read = match at {
                0 => std::mem::take(&mut left),
                _ => read.filter(|level| left.remove(level)).collect(),
            };
            Part { relation, last_read, done: FxHashMap::default() }
        };
        let mut parts: Vec<_> = relations.into_iter().enumerate().rev().map(part).collect();
        parts.reverse();
        parts
    }

    fn nodes(&self, root: Bit) -> FxHashSet<Bit> {
        let (mut found, mut open) = (FxHashSet::default(), vec![root]);
        while let Some(node) = open.pop() {
            if found.insert(node.min(!node)) {
                open.extend(self.bdd.branches(node, self.bdd.level(node)));
            }
        }
        found
    }

    /// A function of the registers' next values, as one of their present values.
    fn rename(&mut self, f: Bit, done: &mut FxHashMap<Bit, Bit>) -> Bit {
        let level = self.bdd.level(f);
        if let Some(known) = done.get(&f).copied().or((level == 0).then_some(f)) {
            return known;
        }
        let [low, high] = self.bdd.branches(f, level).map(|branch| self.rename(branch, done));
        let var = self.bdd.var(level + u32::from(self.nexts.contains(&level)));
        let result = self.bdd.ite(var, high, low);
        done.insert(f, result);
        result
    }
}

/// A part of the transition relation.
struct Part {
    relation: Bit,
    /// The levels that no later part reads.
    last_read: FxHashSet<u32>,
    done: FxHashMap<[Bit; 2], Bit>,
}

impl Part {
    /// Whether some values at the levels that are last read make both true.
    fn apply(&mut self, bdd: &mut Bdd, f: Bit, g: Bit) -> Bit {
        let level = bdd.level(f).max(bdd.level(g));
        if f == Bit::FALSE || g == Bit::FALSE || bdd.fuel == 0 || level == 0 {
            return Bit::of(f == Bit::TRUE && g == Bit::TRUE);
        }
        if let Some(&known) = self.done.get(&[f, g]) {
            return known;
        }
        bdd.fuel -= 1;
        let ([f0, f1], [g0, g1]) = (bdd.branches(f, level), bdd.branches(g, level));
        let (low, high) = (self.apply(bdd, f0, g0), self.apply(bdd, f1, g1));
        let choice = if self.last_read.contains(&level) { high } else { bdd.var(level) };
        let result = bdd.ite(choice, high, low);
        self.done.insert([f, g], result);
        result
    }
}
