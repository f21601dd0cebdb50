//! One function in memory: values, uses and blocks in flat vectors that the next function reuses.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};

use ops::Block;
use ops::reading::small_int;
use ops::{Lane, Lanes, Op, Operation, Type};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Module;
use crate::attributes::Traits;
use crate::contents::Contents;
use crate::familiar::Familiar;
use crate::kept::Kept;
use crate::lists::push;
use crate::module::Global;
use crate::names::{Name, Names, clear};
use crate::slots::Slots;
use crate::types::{LABEL, Met, Types, VOID};
use crate::write::Patch;

/// An instruction, an argument, a constant or a global, within one [`Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) u32);

/// The end of a list, or an index that is not there.
pub(crate) const NIL: u32 = u32::MAX;

/// A constant is [`State::BULKY`] if it has more lanes, or more bytes of text, than these.
pub(crate) const MAX_SLIM_LANES: usize = 64;
pub(crate) const MAX_SLIM_BYTES: usize = 1024;
/// To make a lane of one counts as this many reads, since it is kept.
const READS_A_LANE: usize = 8;
/// The numbers below this, at these widths, are found without hashing.
const SMALL: usize = 128;
const SMALL_WIDTHS: [usize; 5] = [1, 8, 16, 32, 64];

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct State: u32 {
        /// An argument, a label or an instruction: its uses are listed.
        const LOCAL = 1 << 0;
        /// It has been used, but not yet defined.
        const FORWARD = 1 << 1;
        /// The text gives it no name, so it has the next number.
        const IMPLICIT = 1 << 2;
        const GLOBAL = 1 << 3;
        const REMOVABLE = 1 << 4;
        const PAD = 1 << 5;
        const NON_NULL = 1 << 6;
        const NO_UNDEF = 1 << 7;
        /// `detail` says where its range is stated, or the classes that a float is not in.
        const RANGED = 1 << 8;
        /// A `gep` whose operands are those of its signature, not LLVM's.
        const FLAT = 1 << 9;
        /// It is not in the input.
        const BUILT = 1 << 10;
        const ERASED = 1 << 11;
        const NEW_OPERANDS = 1 << 12;
        const NEW_FLAGS = 1 << 13;
        /// Patching its text is not enough.
        const REPRINT = 1 << 14;
        /// A branch whose successors have traded places.
        const SWAPPED = 1 << 15;
        /// It is erased, and a built instruction has its name.
        const NAME_TAKEN = 1 << 16;
        /// A constant that lists one number, of up to 64 bits, which is in `near` too.
        const WORD = 1 << 17;
        /// A constant expression whose place in `geps` is `detail`.
        const SUMMED = 1 << 18;
        /// LLVM's verifier looks at the form of this value, so it is [`Op::Other`].
        const PINNED = 1 << 19;
        /// A call with operand bundles, or of an intrinsic that is not known.
        const FUSSY = 1 << 20;
        /// A constant or a global whose text is long.
        const BULKY = 1 << 21;
        /// A constant that has been made, whose text is in `spellings`.
        const SPELT = 1 << 22;
        /// A call of a target's intrinsic, shown as the instruction that it means.
        const DISGUISED = 1 << 23;
        /// It has been turned into another instruction, so its text gives only its name and `!dbg`.
        const REBUILT = 1 << 24;
        /// It is built in the place of a phi, so it goes ahead of the debug records after the phis.
        const FOR_PHI = 1 << 25;
    }
}

/// It fills one line of the cache.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Node {
    pub ty: Type,
    pub operation: Operation,
    pub state: State,
    /// Its first two operands again, which are asked for more than anything else.
    pub near: [Value; 2],
    /// The first of its operands in `uses`; for a constant, of its lanes in `lanes`.
    pub first: u32,
    pub count: u32,
    pub first_use: u32,
    pub use_count: u32,
    /// Of an instruction or a label.
    pub block: u32,
    /// Its text. For a built instruction, that of the one before which it is written.
    pub start: u32,
    pub end: u32,
    /// The neighbours in the order of the text. Erased instructions stay in this list. For a
    /// constant, the first is its [`small_int`].
    pub previous: u32,
    pub next: u32,
    /// For a constant, its lane count; a global, its index; a phi, the first of its blocks in
    /// `edges`; a `gep`, its place in `geps`; an `alloca`, in `slots`; a built load, the start of
    /// the rest of its text; and see [`State::RANGED`].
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
            near: [Value(NIL); 2],
            first_use: NIL,
            use_count: 0,
            block: NIL,
            start: 0,
            end: 0,
            previous: NIL,
            next: NIL,
            detail: 0,
        }
    }

    /// A value whose first use, at `start`, comes before its definition.
    #[inline(always)]
    pub fn forward(ty: Type, start: usize) -> Node {
        let node = Node::new(Op::Opaque.into(), ty, State::LOCAL | State::FORWARD);
        Node { start: start as u32, ..node }
    }

    #[inline(always)]
    pub fn label(start: usize) -> Node {
        Node { start: start as u32, ..Node::new(Op::Opaque.into(), LABEL, State::LOCAL) }
    }

    #[inline]
    pub fn operands(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }

    #[inline(always)]
    pub fn word(&self) -> Option<u64> {
        let [low, high] = self.near.map(|half| u64::from(half.0));
        self.state.contains(State::WORD).then_some(low | high << 32)
    }

    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An operand, and a link in its value's list of uses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub value: Value,
    pub user: Value,
    pub previous: u32,
    pub next: u32,
    /// What the text from `start` to `end` names.
    pub written: Value,
    pub start: u32,
    pub end: u32,
}

/// A constant expression that has been read, and does not show its operation yet.
#[derive(Clone)]
pub(crate) struct Expression {
    pub value: Value,
    pub op: Op,
    pub operands: SmallVec<[Value; 3]>,
}

/// What a `getelementptr` of the input has beyond its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gep {
    pub element: Type,
    /// Its address as one sum, once that has been worked out and until it is edited.
    pub sum: Option<Option<[Value; 4]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Value,
    Declare,
    Assign,
}

impl RecordKind {
    /// By what follows `#dbg_` or `llvm.dbg.`.
    pub fn named(name: &str) -> Option<RecordKind> {
        match name {
            "value" => Some(RecordKind::Value),
            "declare" => Some(RecordKind::Declare),
            "assign" => Some(RecordKind::Assign),
            _ => None,
        }
    }
}

/// A debug record, or a call that stands for one.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub kind: RecordKind,
    /// Where the bracket before its operands is.
    pub start: u32,
    /// Its part of `mentions`.
    pub mentions: Range<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockData {
    pub label: Value,
    pub terminator: Value,
    /// Its successors in `edges`.
    pub successors: Range<u32>,
    /// Its place in reverse postorder, or `NIL` if it cannot be reached.
    pub rank: u32,
    /// Nothing may be built up to and including this node.
    pub head: Cell<u32>,
}

#[derive(Clone, Default)]
pub(crate) struct Nodes(pub Vec<Node>);

impl Nodes {
    #[inline(always)]
    pub fn add(&mut self, node: Node) -> Value {
        push(&mut self.0, node);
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

/// A function that has been read, and may be edited through [`Host`](ops::Host).
///
/// Instructions that cannot be reached are all [`Op::Other`]. So is a call that is no known
/// intrinsic: its operands are the arguments, those of its bundles, and last the callee.
#[derive(Clone)]
pub struct Function<'m> {
    pub(crate) module: &'m Module<'m>,
    pub(crate) ordinal: usize,
    pub(crate) traits: Traits,
    pub(crate) result: Type,
    pub(crate) arguments: Vec<Value>,
    pub(crate) nodes: Nodes,
    pub(crate) uses: Vec<Use>,
    pub(crate) lanes: Vec<Lane>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) edges: Vec<Block>,
    /// The blocks that can be reached, in reverse postorder.
    pub(crate) order: Vec<Block>,
    /// The blocks of a value and of an instruction that uses it, where they differ. No phi is listed.
    pub(crate) crossings: Vec<(u32, u32)>,
    pub(crate) geps: Vec<Gep>,
    /// The type and the alignment that each `alloca` states.
    pub(crate) slots: Vec<(Type, u64)>,
    pub(crate) records: Vec<Record>,
    /// Where metadata names a local value, which is no use of it.
    pub(crate) mentions: Vec<(Range<usize>, Value)>,
    pub(crate) use_orders: Option<Range<usize>>,
    pub(crate) built: Vec<Value>,
    /// By value, for a built instruction, the one in the input that it replaces.
    origins: Vec<u32>,
    /// What the uses of a value went to, where debug records or long constants need to know.
    pub(crate) replacements: FxHashMap<Value, Value>,
    /// Whether any instruction of the input has been edited.
    pub(crate) edited: bool,
    pub(crate) has_lifetimes: bool,
    pub(crate) has_bulk: bool,
    /// Whether any instruction has a `!dbg`.
    pub(crate) has_locations: bool,
    /// How many more lanes of bulky constants may be read.
    pub(crate) spare_lanes: Cell<usize>,
    pub(crate) locals: Names<'m>,
    /// The numbers of implicitly named values, and the serial numbers of built ones.
    pub(crate) numbers: FxHashMap<Value, u32>,
    splats: FxHashMap<(Type, u128), Value>,
    /// The same for scalar integers that fit a word, which nearly all are.
    words: Slots,
    /// Most of those instead, at their [`small_place`].
    small: [Value; SMALL * SMALL_WIDTHS.len()],
    /// The other constants, by a hash of their type and lanes. One that clashes has the next free one.
    mixed: FxHashMap<u64, Value>,
    /// Globals and constant expressions, by their text.
    pub(crate) symbols: FxHashMap<(Type, &'m [u8]), Value>,
    pub(crate) globals: Slots,
    pub(crate) expressions: Vec<Expression>,
    /// The constants that have been made, by their text; and all that text.
    pub(crate) made: FxHashMap<(Type, Vec<u8>), Value>,
    pub(crate) spellings: Vec<u8>,
    /// The members of the constant aggregates that have been looked into.
    pub(crate) members: FxHashMap<Value, Vec<Value>>,
    pub(crate) types: RefCell<Types<'m>>,
    /// Kept from one function to the next, as `types` and the fields below are.
    pub(crate) contents: RefCell<Kept<Contents>>,
    /// Intrinsics with no declaration that are called by the name of another type's.
    pub(crate) misnamed: FxHashSet<Vec<u8>>,
    pub(crate) familiar: Familiar<'m>,
    /// An empty one, in which the next has room to grow.
    pub(crate) spare_patch: Patch,
}

impl<'m> Function<'m> {
    pub(crate) fn new(module: &'m Module<'m>) -> Function<'m> {
        Function::knowing(module, Kept::default(), Kept::default())
    }

    /// An empty function that starts from what others have worked out.
    pub(crate) fn knowing(
        module: &'m Module<'m>,
        types: Kept<Met>,
        contents: Kept<Contents>,
    ) -> Function<'m> {
        Function {
            module,
            ordinal: 0,
            traits: Traits::empty(),
            result: VOID,
            arguments: Vec::new(),
            nodes: Nodes::default(),
            uses: Vec::new(),
            lanes: Vec::new(),
            blocks: Vec::new(),
            edges: Vec::new(),
            order: Vec::new(),
            crossings: Vec::new(),
            geps: Vec::new(),
            slots: Vec::new(),
            records: Vec::new(),
            mentions: Vec::new(),
            use_orders: None,
            built: Vec::new(),
            origins: Vec::new(),
            replacements: FxHashMap::default(),
            edited: false,
            has_lifetimes: false,
            has_bulk: false,
            has_locations: false,
            spare_lanes: Cell::new(0),
            locals: Names::default(),
            numbers: FxHashMap::default(),
            splats: FxHashMap::default(),
            words: Slots::default(),
            small: [Value(NIL); _],
            mixed: FxHashMap::default(),
            symbols: FxHashMap::default(),
            globals: Slots::default(),
            expressions: Vec::new(),
            made: FxHashMap::default(),
            spellings: Vec::new(),
            members: FxHashMap::default(),
            types: RefCell::new(Types::new(module, types)),
            contents: RefCell::new(contents),
            misnamed: FxHashSet::default(),
            familiar: Familiar::default(),
            spare_patch: Patch::default(),
        }
    }

    /// Makes room for a function of `length` bytes, since growing by steps would copy, and leave
    /// the old memory behind. What is never used costs only addresses.
    pub(crate) fn reserve(&mut self, length: usize) {
        let _ = self.nodes.0.try_reserve(length / 24);
        let _ = self.uses.try_reserve(length / 16);
        let _ = self.geps.try_reserve(length / 128);
    }

    pub(crate) fn reset(&mut self, ordinal: usize) {
        self.ordinal = ordinal;
        self.traits = self.global().traits;
        (self.use_orders, self.edited, self.has_lifetimes) = (None, false, false);
        self.arguments.clear();
        self.nodes.0.clear();
        self.uses.clear();
        self.lanes.clear();
        self.blocks.clear();
        self.edges.clear();
        self.order.clear();
        self.crossings.clear();
        self.geps.clear();
        self.slots.clear();
        self.records.clear();
        self.mentions.clear();
        self.built.clear();
        self.origins.clear();
        clear(&mut self.replacements);
        let length = self.global().end - self.global().keywords;
        // In step with the text, and enough for a few steps on the longest vector.
        self.spare_lanes.set(READS_A_LANE * (length + 16 * Lanes::MAX));
        (self.has_bulk, self.has_locations) = (false, false);
        self.locals.reset(length);
        clear(&mut self.members);
        clear(&mut self.numbers);
        clear(&mut self.splats);
        clear(&mut self.mixed);
        clear(&mut self.symbols);
        clear(&mut self.made);
        self.expressions.clear();
        self.spellings.clear();
        self.small.fill(Value(NIL));
        self.words.reset(length / 1024);
        self.globals.reset(length / 1024);
    }

    pub(crate) fn global(&self) -> &'m Global {
        &self.module.globals[self.module.definitions[self.ordinal].global as usize]
    }

    /// Its name, without the `@`.
    pub fn name(&self) -> Cow<'m, str> {
        match self.module.cursor(self.global().name).name() {
            Ok(Name::Text(Cow::Borrowed(text))) => String::from_utf8_lossy(text),
            Ok(Name::Text(text)) => String::from_utf8_lossy(&text).into_owned().into(),
            Ok(Name::Number(number)) => number.to_string().into(),
            Err(_) => Cow::default(),
        }
    }

    /// How many functions with a body come before it in the module.
    #[doc(hidden)]
    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    /// Where an instruction of the input is in the module's text.
    #[doc(hidden)]
    pub fn whole_span(&self, instruction: Value) -> Range<usize> {
        self.nodes[instruction].span()
    }

    /// Its arguments.
    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }

    /// The keyword of an instruction of the input, such as `ret`, `store` or `call`. For any other
    /// value, its operation's name.
    pub fn opcode(&self, value: Value) -> &'m str {
        let node = &self.nodes[value];
        if !node.operation.op.is_instruction()
            || node.state & (State::LOCAL | State::BUILT | State::REBUILT) != State::LOCAL
        {
            return node.operation.op.name();
        }
        match self.after_name(value).word() {
            b"tail" | b"musttail" | b"notail" => "call",
            word => str::from_utf8(word).unwrap_or_default(),
        }
    }

    /// A cursor at the keyword of an instruction of the input.
    pub(crate) fn after_name(&self, value: Value) -> crate::cursor::Cursor<'m> {
        let mut cursor = self.module.cursor(self.nodes[value].start as usize);
        if cursor.byte == b'%' && cursor.skip_token().is_ok() {
            cursor.eat(b'=');
        }
        cursor
    }

    /// Every label and instruction from `first` on, in the order of the text.
    #[inline]
    pub(crate) fn listed_from(&self, first: u32) -> impl Iterator<Item = Value> {
        let link = |index| (index != NIL).then_some(Value(index));
        std::iter::successors(link(first), move |&value| link(self.nodes[value].next))
    }

    /// The constant whose every lane is `bits`.
    #[inline(always)]
    pub(crate) fn splat(&mut self, ty: Type, bits: u128) -> Value {
        match self.small.get(small_place(ty, bits)) {
            Some(&Value(NIL)) | None => self.find_splat(ty, bits),
            Some(&value) => value,
        }
    }

    #[inline(never)]
    fn find_splat(&mut self, ty: Type, bits: u128) -> Value {
        let slot = match (self.small.get_mut(small_place(ty, bits)), u64::try_from(bits)) {
            (Some(value), _) => &mut value.0,
            (_, Ok(word)) if ty == Type::int(ty.width()) => {
                self.words.entry([word, ty.width().into()])
            }
            _ => &mut self.splats.entry((ty, bits)).or_insert(Value(NIL)).0,
        };
        if *slot == NIL {
            *slot = add_constant(&mut self.nodes, &mut self.lanes, ty, &[Lane::Bits(bits)]).0;
        }
        Value(*slot)
    }

    #[inline]
    pub(crate) fn intern(&mut self, ty: Type, lanes: &[Lane]) -> Value {
        match lanes {
            &[Lane::Bits(bits)] => self.splat(ty, bits),
            _ => self.intern_lanes(ty, lanes),
        }
    }

    #[inline(never)]
    fn intern_lanes(&mut self, ty: Type, lanes: &[Lane]) -> Value {
        let is_splat = lanes[1..].iter().all(|&lane| lane == lanes[0]);
        if !is_splat && lanes.len() > MAX_SLIM_LANES {
            self.has_bulk = true;
            self.spend_lanes(READS_A_LANE * lanes.len());
        }
        match if is_splat { &lanes[..1] } else { lanes } {
            &[Lane::Bits(bits)] => self.splat(ty, bits),
            lanes => self.intern_mixed(ty, lanes),
        }
    }

    fn intern_mixed(&mut self, ty: Type, lanes: &[Lane]) -> Value {
        let mut hash = FxBuildHasher.hash_one((ty, lanes));
        while let Some(&known) = self.mixed.get(&hash) {
            if self.nodes[known].ty == ty && self.lanes_of(known) == lanes {
                return known;
            }
            hash = hash.wrapping_add(1);
        }
        let value = add_constant(&mut self.nodes, &mut self.lanes, ty, lanes);
        self.mixed.insert(hash, value);
        value
    }

    pub(crate) fn spend_lanes(&self, reads: usize) {
        self.spare_lanes.update(|spare| spare.saturating_sub(reads));
    }

    /// The lanes that a constant lists; none for any other value.
    #[inline]
    pub(crate) fn lanes_of(&self, value: Value) -> &[Lane] {
        let node = &self.nodes[value];
        if node.operation.op != Op::Const {
            return &[];
        }
        &self.lanes[node.first as usize..][..node.detail as usize]
    }

    /// The bits of a scalar constant or a splat.
    #[inline]
    pub(crate) fn bits(&self, value: Value) -> Option<u128> {
        match self.nodes[value].word() {
            Some(word) => Some(word.into()),
            None if let &[Lane::Bits(bits)] = self.lanes_of(value) => Some(bits),
            None => None,
        }
    }

    /// Adds an operand that has no user yet, and is not on its value's list.
    #[inline(always)]
    pub(crate) fn push_use(&mut self, value: Value, text: Range<usize>) {
        let (start, end) = (text.start as u32, text.end as u32);
        push(
            &mut self.uses,
            Use { value, user: Value(NIL), previous: NIL, next: NIL, written: value, start, end },
        );
    }

    /// Puts an operand on its value's list, and gives that value's node.
    #[inline(always)]
    pub(crate) fn link(&mut self, index: usize, user: Value) -> &Node {
        let operand = &mut self.uses[index];
        operand.user = user;
        let node = &mut self.nodes[operand.value];
        if node.state.contains(State::LOCAL) {
            let next = std::mem::replace(&mut node.first_use, index as u32);
            node.use_count += 1;
            (operand.previous, operand.next) = (NIL, next);
            if let Some(next) = self.uses.get_mut(next as usize) {
                next.previous = index as u32;
            }
        }
        node
    }

    #[inline]
    pub(crate) fn unlink(&mut self, index: usize) {
        let Use { value, previous, next, .. } = self.uses[index];
        let node = &mut self.nodes[value];
        if node.state.contains(State::LOCAL) {
            node.use_count -= 1;
            match self.uses.get_mut(previous as usize) {
                Some(previous) => previous.next = next,
                None => node.first_use = next,
            }
            if let Some(next) = self.uses.get_mut(next as usize) {
                next.previous = previous;
            }
        }
    }

    /// Makes an operand that is on no list a use of `value`.
    #[inline(always)]
    pub(crate) fn redirect(&mut self, index: usize, user: Value, value: Value) {
        self.uses[index].value = value;
        self.link(index, user);
        let node = &mut self.nodes[user];
        let place = index - node.first as usize;
        if let Some(near) = node.near.get_mut(place) {
            *near = value;
        }
        if node.operation.op == Op::Gep && !node.state.contains(State::FLAT) {
            match (&mut self.geps[node.detail as usize].sum, place) {
                (Some(Some([base, ..])), 0) => *base = value,
                (sum, _) => *sum = None,
            }
        }
    }

    /// Gives `user` a fresh list of operands.
    #[inline(always)]
    pub(crate) fn attach(&mut self, user: Value, operands: &[Value]) {
        let node = &mut self.nodes[user];
        (node.first, node.count) = (self.uses.len() as u32, operands.len() as u32);
        node.near = [0, 1].map(|index| operands.get(index).copied().unwrap_or(Value(NIL)));
        for &operand in operands {
            self.add_use(user, operand, 0..0);
        }
    }

    /// Adds an operand of `user` and puts it on its value's list. Gives that value's state and block.
    #[inline(always)]
    pub(crate) fn add_use(&mut self, user: Value, value: Value, text: Range<u32>) -> (State, u32) {
        let (index, node) = (self.uses.len() as u32, &mut self.nodes[value]);
        let (Node { state, block, .. }, mut next) = (*node, NIL);
        if state.contains(State::LOCAL) {
            next = std::mem::replace(&mut node.first_use, index);
            node.use_count += 1;
            if let Some(next) = self.uses.get_mut(next as usize) {
                next.previous = index;
            }
        }
        let Range { start, end } = text;
        push(&mut self.uses, Use { value, user, previous: NIL, next, written: value, start, end });
        (state, block)
    }

    /// The instruction of the input that a built one replaces.
    #[inline(always)]
    pub(crate) fn origin(&self, built: Value) -> Option<Value> {
        self.origins.get(built.0 as usize).filter(|&&origin| origin != NIL).map(|&it| Value(it))
    }

    pub(crate) fn set_origin(&mut self, built: Value, origin: Option<Value>) {
        if self.origins.len() <= built.0 as usize {
            self.origins.resize(built.0 as usize + 64, NIL);
        }
        self.origins[built.0 as usize] = origin.map_or(NIL, |origin| origin.0);
    }

    /// Records how an instruction now differs from its text.
    #[inline]
    pub(crate) fn mark(&mut self, instruction: Value, change: State) {
        let node = &mut self.nodes[instruction];
        node.state |= change;
        if !node.state.contains(State::BUILT) {
            self.edited = true;
        }
    }

    /// Whether this function gives `op` on these types the meaning that [`ops`] does.
    #[inline]
    pub(crate) fn is_standard(&self, op: Op, result: Type, operand: Type) -> bool {
        use ops::Kind::{Float, Opaque};
        let layout = &self.module.layout;
        match op {
            Op::Select | Op::Freeze | Op::ExtractValue | Op::InsertValue => true,
            _ if result.kind() == Opaque || operand.kind() == Opaque => false,
            Op::BitCast => result.lanes() == operand.lanes() || layout.known && !layout.big_endian,
            Op::BitCastBig => layout.known && layout.big_endian,
            // It reads only bits, and raises no exception.
            Op::IsFpClass => !self.traits.contains(Traits::OTHER_FLOATS),
            _ if result.kind() != Float && operand.kind() != Float => true,
            _ => {
                op.crosses_lanes() && op.reduced().is_none()
                    || !self.traits.intersects(Traits::STRICT_FP | Traits::OTHER_FLOATS)
            }
        }
    }

    #[inline]
    pub(crate) fn allows_null(&self, pointer: Type) -> bool {
        pointer.kind() != ops::Kind::Ptr
            || pointer.tag() != 0
            || self.traits.contains(Traits::NULL_IS_VALID)
    }
}

/// Where a constant is in `small`, or else a place beyond it.
#[inline(always)]
fn small_place(ty: Type, bits: u128) -> usize {
    const ROWS: [u8; 256] = {
        let (mut rows, mut row) = ([u8::MAX; 256], 0);
        while row < SMALL_WIDTHS.len() {
            (rows[SMALL_WIDTHS[row]], row) = (row as u8, row + 1);
        }
        rows
    };
    if bits >= SMALL as u128 || ty != Type::int(ty.width()) {
        return usize::MAX;
    }
    usize::from(ROWS[ty.width() as usize]) * SMALL + bits as usize
}

#[inline(always)]
fn add_constant(nodes: &mut Nodes, all: &mut Vec<Lane>, ty: Type, lanes: &[Lane]) -> Value {
    let (first, detail) = (all.len() as u32, lanes.len() as u32);
    all.extend_from_slice(lanes);
    let mut node = Node { first, detail, ..Node::new(Op::Const.into(), ty, State::empty()) };
    if let &[Lane::Bits(bits)] = lanes
        && let Ok(word) = u64::try_from(bits)
    {
        (node.state, node.near) = (State::WORD, [Value(word as u32), Value((word >> 32) as u32)]);
    }
    node.previous = small_int(ty, node.word()).cast_unsigned();
    node.state.set(State::BULKY, lanes.len() > MAX_SLIM_LANES);
    nodes.add(node)
}
