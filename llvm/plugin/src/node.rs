//! A value as a flat node, with the list of its uses.

use std::ops::{Index, IndexMut, Range};

use ops::{Operation, Type};

use crate::boundary::Handle;

/// An instruction, an argument or a constant.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(pub u32);

/// The end of a list.
pub const NIL: u32 = u32::MAX;

bitflags::bitflags! {
    /// The low nine are the shim's `mark`.
    #[repr(transparent)]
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
        /// A `gep` whose constant indices and strides fit one sum, or a symbol whose sum has been sought.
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
        /// An erased instruction of LLVM's that the replay has turned into its heir, or that heir.
        const REUSED = 1 << 17;
    }
}

/// One line of the cache. The shim writes those of LLVM's function.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Node {
    pub ty: Type,
    /// None until the replay needs it, if it is not LLVM's own.
    pub handle: Handle,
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
    /// Its neighbours in its block. Erased instructions stay in this list. A constant has its
    /// [`small_int`](ops::reading::small_int) for the first.
    pub previous: u32,
    pub next: u32,
    /// For a phi, where its blocks start in `edges`; a `gep` or a symbol, its place in `geps`; a constant that is
    /// no word, its place among the lists of lanes.
    pub detail: u32,
}

const _: () = assert!(size_of::<Node>() == 64);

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

    #[inline(always)]
    pub fn word(&self) -> Option<u64> {
        self.is(State::WORD).then_some(u64::from(self.near[1]) << 32 | u64::from(self.near[0]))
    }

    #[inline]
    pub fn operands(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

/// An operand, and a link in its value's list of uses. The shim's operands keep their indices.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Use {
    pub value: Value,
    pub user: Value,
    pub previous: u32,
    pub next: u32,
}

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

/// Adds an operand of `user`, and puts it on its value's list.
#[inline(always)]
pub fn add_use(nodes: &mut Nodes, uses: &mut Vec<Use>, user: Value, value: Value) {
    let index = uses.len() as u32;
    let next = link(&mut nodes[value], uses, index);
    uses.push(Use { value, user, previous: NIL, next });
}

/// Puts the use `index` first on a value's list, and gives the one that is to follow it.
#[inline(always)]
pub fn link(node: &mut Node, uses: &mut [Use], index: u32) -> u32 {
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
