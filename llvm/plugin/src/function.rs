//! One function as flat nodes with lists of uses, in vectors that the next function reuses.

use std::cell::{Cell, OnceCell};
use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

use ops::{Block, Kind, Op, Operation, Type};

use crate::address::Gep;
use crate::boundary::{Handle, Shim};
use crate::constants::Constants;
use crate::vocabulary::Codes;

/// An instruction, an argument or a constant. One that the shim has read has its item's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(pub u32);

/// The end of a list.
pub const NIL: u32 = u32::MAX;

bitflags::bitflags! {
    /// The low eight are the shim's `mark`.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct State: u32 {
        const REMOVABLE = 1 << 0;
        /// A call that is no operation. The shim can say whether it has an effect.
        const CALL = 1 << 1;
        /// Nothing may be built before it.
        const PAD = 1 << 2;
        /// It may not take every constant for an operand.
        const FUSSY = 1 << 3;
        /// LLVM's verifier looks at its form, or at that of its operands.
        const RIGID = 1 << 4;
        /// The shim may know attributes or metadata of it.
        const DECLARES = 1 << 5;
        /// A `gep` whose constant indices and strides fit one sum.
        const SUMMABLE = 1 << 6;
        /// A `gep` of several steps, each of which its flags bind.
        const STEPPED = 1 << 7;
        /// An argument or an instruction: its uses are listed.
        const LOCAL = 1 << 8;
        /// A constant that lists one number, of up to 64 bits, which is in `near`.
        const WORD = 1 << 9;
        /// LLVM's function does not have it.
        const BUILT = 1 << 10;
        const ERASED = 1 << 11;
        const NEW_OPERANDS = 1 << 12;
        const NEW_FLAGS = 1 << 13;
        /// Its attributes and metadata may no longer hold.
        const STRIPPED = 1 << 14;
        /// A branch whose successors have traded places.
        const SWAPPED = 1 << 15;
        /// It is in `touched`, or the replay has put it in its block.
        const LISTED = 1 << 16;
    }
}

/// One line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Node {
    pub ty: Type,
    pub operation: Operation,
    pub state: State,
    /// Its operands in `uses`.
    pub first: u32,
    pub count: u32,
    /// The first two of those, which are asked for more than anything else.
    pub near: [u32; 2],
    pub first_use: u32,
    pub use_count: u32,
    pub block: u32,
    /// Its neighbours in its block. Erased instructions stay in this list.
    pub previous: u32,
    pub next: u32,
    /// For a phi, where its blocks start in `edges`; a `gep`, its place in `geps`; a constant that is
    /// no word, its place among the lists of lanes.
    pub detail: u32,
    /// None until the replay needs it, if it is not LLVM's own.
    pub handle: Handle,
}

impl Node {
    #[inline(always)]
    pub fn new(operation: Operation, ty: Type, state: State) -> Node {
        Node {
            ty,
            operation,
            state,
            first: 0,
            count: 0,
            near: [NIL; 2],
            first_use: NIL,
            use_count: 0,
            block: NIL,
            previous: NIL,
            next: NIL,
            detail: 0,
            handle: Handle::NONE,
        }
    }

    #[inline(always)]
    pub fn is(&self, state: State) -> bool {
        self.state.intersects(state)
    }

    #[inline]
    pub fn operands(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

/// An operand, and a link in its value's list of uses. The shim's operands keep their indices.
#[derive(Clone, Copy)]
pub struct Use {
    pub value: Value,
    pub user: Value,
    pub previous: u32,
    pub next: u32,
}

pub struct BlockData {
    pub first: u32,
    pub terminator: Value,
    /// In `edges`.
    pub successors: Range<u32>,
    pub is_reachable: bool,
    /// Nothing may be built up to and including this node, if it is one.
    pub head: Cell<u32>,
}

#[derive(Default)]
pub struct Nodes(pub Vec<Node>);

impl Nodes {
    #[inline(always)]
    pub fn add(&mut self, node: Node) -> Value {
        self.0.push(node);
        Value(self.0.len() as u32 - 1)
    }
}

impl Index<Value> for Nodes {
    type Output = Node;
    #[inline(always)]
    fn index(&self, value: Value) -> &Node {
        &self.0[value.0 as usize]
    }
}

impl IndexMut<Value> for Nodes {
    #[inline(always)]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.0[value.0 as usize]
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
    /// By the shim's index.
    pub types: Vec<Type>,
    pub geps: Vec<Gep>,
    pub constants: Constants,
    pub null_is_valid: bool,
    pub is_big_endian: bool,
    pub has_usual_floats: OnceCell<bool>,
    /// For each of the shim's items, whether it has been asked about and declares nothing.
    pub is_mute: Vec<Cell<bool>>,

    pub built: Vec<Value>,
    /// LLVM's instructions that have been edited or erased.
    pub touched: Vec<Value>,
    /// Each value whose uses went to another, with that other, in order.
    pub replaced: Vec<(Value, Value)>,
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
            nodes: Nodes::default(),
            uses: Vec::new(),
            blocks: Vec::new(),
            edges: Vec::new(),
            order: Vec::new(),
            types: Vec::new(),
            geps: Vec::new(),
            constants: Constants::new(),
            null_is_valid: true,
            is_big_endian: false,
            has_usual_floats: OnceCell::new(),
            is_mute: Vec::new(),
            built: Vec::new(),
            touched: Vec::new(),
            replaced: Vec::new(),
            root: Rc::default(),
            scratch: Vec::new(),
        }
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

/// Adds an operand of `user`, and puts it on its value's list.
#[inline(always)]
pub fn add_use(nodes: &mut Nodes, uses: &mut Vec<Use>, user: Value, value: Value) {
    let index = uses.len() as u32;
    let next = link(&mut nodes[value], uses, index);
    uses.push(Use { value, user, previous: NIL, next });
}

/// Puts the use `index` first on a value's list, and gives the one that is to follow it.
#[inline(always)]
fn link(node: &mut Node, uses: &mut [Use], index: u32) -> u32 {
    if !node.is(State::LOCAL) {
        return NIL;
    }
    node.use_count += 1;
    let next = std::mem::replace(&mut node.first_use, index);
    if let Some(next) = uses.get_mut(next as usize) {
        next.previous = index;
    }
    next
}
