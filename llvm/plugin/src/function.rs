//! One function as flat nodes, in vectors that the next function reuses.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use ops::{Block, Const, Flags, Kind, Op, Operation, Type};

use crate::boundary::Shim;
use crate::constants::Constants;
use crate::node::{NIL, Node, Nodes, State, Use, Value, add_use, link};
use crate::vocabulary::Codes;

/// The nodes and the uses that there is room for at first. To grow would copy them all, and memory
/// that is never touched costs nothing.
const ROOM: usize = 1 << 17;

pub struct BlockData {
    pub first: u32,
    pub terminator: Value,
    /// In `edges`.
    pub successors: Range<u32>,
    /// Its place in `order`, or [`NIL`] if it cannot be reached.
    pub rank: u32,
    /// Nothing may be built up to and including this node, if it is one.
    pub head: Cell<u32>,
}

/// What a `gep` of LLVM's has beyond its operands.
pub struct Gep {
    /// Where its constant offset, and then the stride of each index, are among the shim's distances.
    pub distances: u32,
    /// As the combiner was first told.
    pub flags: Flags,
    /// Once that has been worked out, and until an index is edited.
    pub sum: Option<Option<[Value; 4]>>,
}

impl Gep {
    /// Notes that an operand is now `value`.
    #[inline]
    pub fn follow(&mut self, place: usize, value: Value) {
        match (&mut self.sum, place) {
            (Some(Some([base, ..])), 0) => *base = value,
            (sum, _) => *sum = None,
        }
    }
}

pub struct Function {
    pub shim: Shim,
    pub codes: Codes,
    pub nodes: Nodes,
    pub uses: Vec<Use>,
    pub blocks: Vec<BlockData>,
    pub edges: Vec<Block>,
    /// The blocks that can be reached, in reverse postorder.
    pub order: Vec<Block>,
    pub geps: Vec<Gep>,
    pub constants: Constants,
    pub null_is_valid: bool,
    pub is_big_endian: bool,
    pub has_usual_floats: OnceCell<bool>,
    /// For each of the shim's nodes, whether it has been asked about and declares nothing.
    pub is_mute: Vec<Cell<bool>>,

    pub built: Vec<Value>,
    /// LLVM's instructions that have been edited or erased.
    pub touched: Vec<Value>,
    /// Each value whose uses went to another, with that other, in order.
    pub replaced: Vec<(Value, Value)>,
    /// During the replay, by value: the last of those others, or [`NIL`].
    pub heirs: Vec<u32>,
    /// The last instruction to be edited or replaced, for remarks.
    pub root: Rc<Cell<Option<Value>>>,
    /// Empty but while one step of the load or the replay needs it.
    pub scratch: Vec<u32>,
}

impl Function {
    pub fn new() -> Function {
        Function {
            shim: Shim::NONE,
            codes: Codes::new(),
            nodes: Nodes(Vec::with_capacity(ROOM)),
            uses: Vec::with_capacity(ROOM),
            blocks: Vec::new(),
            edges: Vec::new(),
            order: Vec::new(),
            geps: Vec::new(),
            constants: Constants::new(),
            null_is_valid: true,
            is_big_endian: false,
            has_usual_floats: OnceCell::new(),
            is_mute: Vec::new(),
            built: Vec::new(),
            touched: Vec::new(),
            replaced: Vec::new(),
            heirs: Vec::new(),
            root: Rc::default(),
            scratch: Vec::new(),
        }
    }

    /// A scalar constant or a splat.
    #[inline]
    pub fn number(&self, value: Value) -> Option<Const> {
        self.constants.number(&self.nodes[value])
    }

    /// Adds an instruction just before another.
    #[inline]
    pub fn insert(&mut self, before: Value, operation: Operation, ty: Type, of: &[Value]) -> Value {
        let Node { block, previous, .. } = self.nodes[before];
        let state = State::LOCAL | State::BUILT | State::REMOVABLE;
        let value = self.nodes.add(Node {
            block,
            previous,
            next: before.0,
            first: self.uses.len() as u32,
            count: of.len() as u32,
            near: [0, 1].map(|index| of.get(index).map_or(NIL, |operand| operand.0)),
            ..Node::new(operation, ty, state)
        });
        match self.nodes.0.get_mut(previous as usize) {
            Some(previous) => previous.next = value.0,
            None => self.blocks[block as usize].first = value.0,
        }
        self.nodes[before].previous = value.0;
        of.iter().for_each(|&operand| add_use(&mut self.nodes, &mut self.uses, value, operand));
        self.built.push(value);
        value
    }

    /// Takes an operand off its value's list.
    #[inline]
    pub fn unlink(&mut self, index: usize) {
        let Use { value, previous, next, .. } = self.uses[index];
        let node = &mut self.nodes[value];
        if !node.is(State::LOCAL) {
            return;
        }
        node.use_count -= 1;
        *self.uses.get_mut(previous as usize).map_or(&mut node.first_use, |it| &mut it.next) = next;
        if let Some(next) = self.uses.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    /// Makes an operand that is on no list a use of `value`.
    #[inline]
    pub fn redirect(&mut self, index: usize, value: Value) {
        let user = self.uses[index].user;
        let next = link(&mut self.nodes[value], &mut self.uses, index as u32);
        self.uses[index] = Use { value, user, previous: NIL, next };
        let node = &mut self.nodes[user];
        let place = index - node.first as usize;
        if let Some(near) = node.near.get_mut(place) {
            *near = value.0;
        }
        if node.operation.op == Op::Gep && !node.is(State::BUILT) {
            self.geps[node.detail as usize].follow(place, value);
        }
        self.mark(user, State::NEW_OPERANDS);
    }

    /// Records how an instruction now differs from LLVM's.
    #[inline]
    pub fn mark(&mut self, instruction: Value, change: State) {
        let node = &mut self.nodes[instruction];
        node.state |= change;
        if !node.is(State::BUILT | State::LISTED) {
            node.state |= State::LISTED;
            self.touched.push(instruction);
        }
    }

    /// Whether this function gives `op` on these types the meaning that [`ops`] does.
    #[inline]
    pub fn is_standard(&self, op: Op, result: Type, operand: Type) -> bool {
        let has = |kind| result.kind() == kind || operand.kind() == kind;
        match op {
            _ if result.is_int() && operand.is_int() && op != Op::BitCast => true,
            Op::Select | Op::Freeze | Op::ExtractValue | Op::InsertValue => true,
            _ if has(Kind::Opaque) => false,
            Op::BitCast => !self.is_big_endian || result.lanes() == operand.lanes(),
            Op::Gep => !result.lanes().is_vector(),
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::Reverse => true,
            _ if has(Kind::Float) => {
                *self.has_usual_floats.get_or_init(|| self.shim.has_usual_floats())
            }
            _ => true,
        }
    }

    #[inline]
    pub fn allows_null(&self, pointer: Type) -> bool {
        self.null_is_valid || pointer.kind() != Kind::Ptr || pointer.tag() != 0
    }
}
