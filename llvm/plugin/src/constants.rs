//! Constants. Equal ones are one value.

use std::cell::Cell;
use std::rc::Rc;

use ops::reading::small_int;
use ops::{Const, Lane, Lanes, Op, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::boundary::{self, Literal, code};
use crate::node::{NIL, Node, Nodes, State, Value};

/// To read or make a constant of more lanes than this is charged for.
const MAX_SLIM_LANES: usize = 64;
/// To make a lane of one counts as this many reads, since it is kept.
const READS_A_LANE: usize = 8;
/// How many lanes may be read for each node, and for each lane that the function came with.
const READS_A_NODE: usize = 32 * READS_A_LANE;

/// The numbers below this, at the five usual widths, are found without hashing.
const SMALL: usize = 1024;

pub struct Constants {
    /// By [`small_place`]. It is never cleared: an entry counts only if its node is that constant.
    small: Box<[u32; 5 * SMALL]>,
    words: FxHashMap<(Type, u64), Value>,
    others: FxHashMap<(Type, Rc<[Lane]>), Value>,
    lists: Vec<Rc<[Lane]>>,
    /// How many more lanes of long constants may be read.
    pub spare_lanes: Cell<usize>,
}

impl Constants {
    pub fn new() -> Constants {
        let (words, others, lists, spare_lanes) = Default::default();
        Constants { small: Box::new([NIL; _]), words, others, lists, spare_lanes }
    }

    /// For a function of so many nodes, whose constants list so many lanes.
    pub fn reset(&mut self, nodes: usize, lanes: usize) {
        // Clearing takes time in step with the capacity, which one long function must not set for all.
        if self.words.capacity() > 64 * nodes + 4096 {
            self.words = FxHashMap::default();
        }
        self.words.clear();
        if !self.lists.is_empty() {
            (self.others, self.lists) = Default::default();
        }
        let base = 16 * Lanes::MAX + 8 * lanes;
        self.spare_lanes.set(READS_A_NODE * nodes + READS_A_LANE * base);
    }

    /// The node for one of the shim's constants, which is to be `value`.
    #[inline(always)]
    pub fn adopt(&mut self, literal: &Literal, lanes: &[boundary::Lane], value: Value) -> Node {
        let node = if literal.code == code::WORD {
            self.adopt_word(literal.ty, word_of(literal), value)
        } else {
            self.adopt_lanes(literal.ty, &lanes_of(literal, lanes), value)
        };
        Node { handle: literal.handle, ..node }
    }

    #[inline(always)]
    fn adopt_word(&mut self, ty: Type, word: u64, value: Value) -> Node {
        match small_place(ty, word) {
            Some(place) => self.small[place] = value.0,
            None => drop(self.words.insert((ty, word), value)),
        }
        word_node(ty, word)
    }

    fn adopt_lanes(&mut self, ty: Type, lanes: &[Lane], value: Value) -> Node {
        match *lanes {
            [Lane::Bits(bits)] if let Ok(word) = bits.try_into() => {
                self.adopt_word(ty, word, value)
            }
            _ => {
                let list = Rc::<[Lane]>::from(lanes);
                self.others.entry((ty, list.clone())).or_insert(value);
                self.list_node(ty, list)
            }
        }
    }

    fn list_node(&mut self, ty: Type, lanes: Rc<[Lane]>) -> Node {
        self.lists.push(lanes);
        let detail = self.lists.len() as u32 - 1;
        let previous = small_int(ty, None).cast_unsigned();
        Node { detail, previous, ..Node::new(Op::Const.into(), ty, State::empty()) }
    }

    #[inline(always)]
    pub fn word(&mut self, nodes: &mut Nodes, ty: Type, word: u64) -> Value {
        if let Some(place) = small_place(ty, word)
            && let Some(node) = nodes.0.get(self.small[place] as usize)
            && (node.ty, node.word()) == (ty, Some(word))
        {
            return Value(self.small[place]);
        }
        self.find_word(nodes, ty, word)
    }

    #[inline(never)]
    fn find_word(&mut self, nodes: &mut Nodes, ty: Type, word: u64) -> Value {
        let mut add = || nodes.add(word_node(ty, word));
        let Some(place) = small_place(ty, word) else {
            return *self.words.entry((ty, word)).or_insert_with(add);
        };
        self.small[place] = add().0;
        Value(self.small[place])
    }

    #[inline]
    pub fn intern(&mut self, nodes: &mut Nodes, ty: Type, lanes: &[Lane]) -> Value {
        match *lanes {
            [Lane::Bits(bits)] if let Ok(word) = bits.try_into() => self.word(nodes, ty, word),
            _ => self.intern_list(nodes, ty, lanes),
        }
    }

    #[inline(never)]
    fn intern_list(&mut self, nodes: &mut Nodes, ty: Type, lanes: &[Lane]) -> Value {
        if lanes.len() > 1 && lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.intern(nodes, ty, &lanes[..1]);
        }
        if lanes.len() > MAX_SLIM_LANES {
            self.spend(READS_A_LANE * lanes.len());
        }
        let key = (ty, Rc::from(lanes));
        if let Some(&known) = self.others.get(&key) {
            return known;
        }
        let value = nodes.add(self.list_node(ty, key.1.clone()));
        self.others.insert(key, value);
        value
    }

    /// The lanes of a constant that is no word.
    #[inline]
    pub fn list(&self, constant: &Node) -> &[Lane] {
        &self.lists[constant.detail as usize]
    }

    #[inline(never)]
    pub fn listed_lane(&self, constant: &Node, index: usize) -> Lane {
        let lanes = self.list(constant);
        self.spend((lanes.len() > MAX_SLIM_LANES).into());
        lanes[index]
    }

    /// A scalar constant or a splat.
    #[inline]
    pub fn number(&self, node: &Node) -> Option<Const> {
        let bits = match node.word() {
            Some(word) => word.into(),
            None if node.operation.op != Op::Const => return None,
            None if let &[Lane::Bits(bits)] = self.list(node) => bits,
            None => return None,
        };
        Some(Const::new(node.ty, bits))
    }

    /// The constant that a literal of the shim's is, unless that is a symbol.
    pub fn of_literal(
        &mut self,
        nodes: &mut Nodes,
        literal: &Literal,
        lanes: &[boundary::Lane],
    ) -> Option<Value> {
        match literal.code {
            code::WORD => Some(self.word(nodes, literal.ty, word_of(literal))),
            code::LANES => Some(self.intern(nodes, literal.ty, &lanes_of(literal, lanes))),
            _ => None,
        }
    }

    fn spend(&self, reads: usize) {
        self.spare_lanes.update(|spare| spare.saturating_sub(reads));
    }
}

#[inline(always)]
fn small_place(ty: Type, word: u64) -> Option<usize> {
    let row = [64, 32, 8, 1, 16].iter().position(|&width| ty == Type::int(width))?;
    (word < SMALL as u64).then(|| row * SMALL + word as usize)
}

#[inline(always)]
fn word_node(ty: Type, word: u64) -> Node {
    Node {
        near: [word as u32, (word >> 32) as u32],
        previous: small_int(ty, Some(word)).cast_unsigned(),
        ..Node::new(Op::Const.into(), ty, State::WORD)
    }
}

#[inline(always)]
fn word_of(literal: &Literal) -> u64 {
    u64::from(literal.count) << 32 | u64::from(literal.first)
}

/// What a literal lists, or its one lane if all are the same.
fn lanes_of(literal: &Literal, all: &[boundary::Lane]) -> SmallVec<[Lane; 4]> {
    let listed = &all[literal.first as usize..][..literal.count as usize];
    let mut lanes: SmallVec<_> = listed.iter().map(|&lane| Lane::from(lane)).collect();
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        lanes.truncate(1);
    }
    lanes
}
