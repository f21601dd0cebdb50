//! Constants. Equal ones are one value.

use std::cell::Cell;
use std::rc::Rc;

use ops::{Const, Lane, Lanes, Op, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::boundary::{self, Handle, Item, Slice, code};
use crate::function::{Function, NIL, Node, Nodes, State, Value};

/// To read or make a constant of more lanes than this is charged for.
const MAX_SLIM_LANES: usize = 64;
/// To make a lane of one counts as this many reads, since it is kept.
const READS_A_LANE: usize = 8;
/// How many lanes may be read for each item, and for each lane that the function came with.
const READS_AN_ITEM: usize = 32 * READS_A_LANE;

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

    /// For a function of so many items, whose constants list so many lanes.
    pub fn reset(&mut self, items: usize, lanes: usize) {
        // Clearing takes time in step with the capacity, which one long function must not set for all.
        if self.words.capacity() > 64 * items + 4096 {
            self.words = FxHashMap::default();
        }
        self.words.clear();
        if !self.lists.is_empty() {
            (self.others, self.lists) = Default::default();
        }
        let base = 16 * Lanes::MAX + 8 * lanes;
        self.spare_lanes.set(READS_AN_ITEM * items + READS_A_LANE * base);
    }

    /// The node for one of the shim's constants, which is to be `value`.
    #[inline(always)]
    pub fn adopt(&mut self, item: &Item, ty: Type, lanes: &[boundary::Lane], value: Value) -> Node {
        let node = if item.code == code::WORD {
            let word = word_of(item);
            match small_place(ty, word) {
                Some(place) => self.small[place] = value.0,
                None => drop(self.words.insert((ty, word), value)),
            }
            word_node(ty, word)
        } else {
            let lanes = lanes_of(item, lanes);
            let node = self.list_node(ty, lanes[..].into());
            if let Some(list) = self.lists.last() {
                self.others.entry((ty, list.clone())).or_insert(value);
            }
            node
        };
        Node { handle: item.handle, ..node }
    }

    fn list_node(&mut self, ty: Type, lanes: Rc<[Lane]>) -> Node {
        self.lists.push(lanes);
        let detail = self.lists.len() as u32 - 1;
        Node { detail, ..Node::new(Op::Const.into(), ty, State::empty()) }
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
        ..Node::new(Op::Const.into(), ty, State::WORD)
    }
}

#[inline(always)]
fn word_of(item: &Item) -> u64 {
    u64::from(item.count) << 32 | u64::from(item.first)
}

/// What an item lists, or its one lane if all are the same.
fn lanes_of(item: &Item, all: &[boundary::Lane]) -> SmallVec<[Lane; 4]> {
    let listed = &all[item.first as usize..][..item.count as usize];
    let mut lanes: SmallVec<_> = listed.iter().map(|&lane| Lane::from(lane)).collect();
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        lanes.truncate(1);
    }
    lanes
}

impl Node {
    #[inline(always)]
    pub fn word(&self) -> Option<u64> {
        self.is(State::WORD).then_some(u64::from(self.near[1]) << 32 | u64::from(self.near[0]))
    }
}

impl Function {
    #[inline]
    pub fn intern(&mut self, ty: Type, lanes: &[Lane]) -> Value {
        match *lanes {
            [Lane::Bits(bits)] if let Ok(word) = bits.try_into() => {
                self.constants.word(&mut self.nodes, ty, word)
            }
            _ => self.intern_list(ty, lanes),
        }
    }

    #[inline(never)]
    fn intern_list(&mut self, ty: Type, lanes: &[Lane]) -> Value {
        if lanes.len() > 1 && lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.intern(ty, &lanes[..1]);
        }
        if lanes.len() > MAX_SLIM_LANES {
            self.constants.spend(READS_A_LANE * lanes.len());
        }
        let key = (ty, Rc::from(lanes));
        if let Some(&known) = self.constants.others.get(&key) {
            return known;
        }
        let value = self.nodes.add(self.constants.list_node(ty, key.1.clone()));
        self.constants.others.insert(key, value);
        value
    }

    /// The lanes of a constant that is no word.
    #[inline]
    pub fn list(&self, constant: &Node) -> &[Lane] {
        &self.constants.lists[constant.detail as usize]
    }

    #[inline(never)]
    pub fn listed_lane(&self, constant: &Node, index: usize) -> Lane {
        let lanes = self.list(constant);
        self.constants.spend((lanes.len() > MAX_SLIM_LANES).into());
        lanes[index]
    }

    /// A scalar constant or a splat.
    #[inline]
    pub fn number(&self, value: Value) -> Option<Const> {
        let node = &self.nodes[value];
        let bits = match node.word() {
            Some(word) => word.into(),
            None if node.operation.op != Op::Const => return None,
            None if let &[Lane::Bits(bits)] = self.list(node) => bits,
            None => return None,
        };
        Some(Const::new(node.ty, bits))
    }

    /// A constant that the shim has just named, if it named one.
    pub fn import(&mut self, constant: Handle) -> Option<Value> {
        let item = self.shim.describe(constant.if_any()?);
        let view = self.shim.view();
        let shapes = view.shapes.get();
        self.types.extend(shapes[self.types.len()..].iter().map(|&shape| Type::from(shape)));
        let ty = self.types[item.ty as usize];
        Some(match item.code {
            code::WORD => self.constants.word(&mut self.nodes, ty, word_of(&item)),
            code::LANES => self.intern(ty, &lanes_of(&item, view.lanes.get())),
            _ => {
                let fresh = self.nodes.0.len() as u32;
                let index = self.shim.index(item.handle, fresh);
                if index == fresh {
                    let state = State::from_bits_retain(item.marks.into());
                    let node = Node::new(Op::Opaque.into(), ty, state);
                    self.nodes.add(Node { handle: item.handle, ..node });
                }
                Value(index)
            }
        })
    }

    /// LLVM's form of an [`Op::Const`].
    pub fn export(&self, constant: &Node) -> Handle {
        let lanes: SmallVec<[boundary::Lane; 4]> = match constant.word() {
            Some(word) => [Lane::Bits(word.into()).into()].into_iter().collect(),
            None => self.list(constant).iter().map(|&lane| lane.into()).collect(),
        };
        self.shim.make_constant(constant.ty.into(), Slice::of(&lanes))
    }
}
