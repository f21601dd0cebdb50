//! Reading one function: its arguments, its blocks, and the names that tie them together.

mod call;
mod disguised;
mod expression;
mod flow;
mod flushed;
mod instruction;
mod keyword;
mod quick;
mod typing;
mod value;

use std::cell::Cell;

use ops::Block;
use ops::{Op, Type};

use crate::attributes::{Attributes, Traits};
use crate::cursor::{Cursor, is_name_byte, starts_type};
use crate::error::{Parsed, fault};
use crate::function::{BlockData, Function, NIL, Node, Nodes, State, Value};
use crate::lists::push;
use crate::module::undefined;
use crate::names::Name;
use crate::types::{LABEL, VOID};

pub(crate) use keyword::flags;

pub(crate) struct Reader<'f, 'm> {
    pub function: &'f mut Function<'m>,
    pub cursor: Cursor<'m>,
    /// The number of the next value that has no name.
    next_number: u32,
    /// How many values are used but not yet defined.
    pending: usize,
    /// The last label or instruction.
    last: u32,
    block: u32,
    /// What has been learnt of the instruction being read, for its node.
    state: State,
    detail: u32,
    /// The values that an instruction other than a phi uses before they are defined, with its block.
    early_uses: Vec<(Value, u32)>,
    /// The values for [`Function::pin`].
    pinned: Vec<Value>,
    /// Whether the block has a `musttail` call, whose result must be returned just as it is.
    must_return: bool,
    /// The line that the shortcut is in.
    line: quick::Line,
}

impl Function<'_> {
    /// Replaces the contents by the module's definition number `ordinal`.
    pub(crate) fn read(&mut self, ordinal: usize) -> Parsed<()> {
        self.reset(ordinal);
        let (keywords, body) = (self.global().keywords, self.module.definitions[ordinal].body);
        let mut reader = Reader::new(self, keywords);
        reader.signature()?;
        reader.cursor.advance(body + 1);
        reader.body()?;
        let Reader { early_uses, pinned, .. } = reader;
        self.order_blocks(&early_uses)?;
        pinned.into_iter().for_each(|value| self.pin(value));
        self.show_expressions();
        if self.traits.contains(Traits::UNKNOWN) {
            self.hide_all();
        }
        Ok(())
    }
}

impl<'f, 'm> Reader<'f, 'm> {
    pub fn new(function: &'f mut Function<'m>, at: usize) -> Reader<'f, 'm> {
        let (cursor, state) = (function.module.cursor(at), State::empty());
        Reader {
            function,
            cursor,
            next_number: 0,
            pending: 0,
            last: NIL,
            block: 0,
            state,
            detail: 0,
            early_uses: Vec::new(),
            pinned: Vec::new(),
            must_return: false,
            line: Default::default(),
        }
    }

    #[inline(always)]
    pub fn ty(&mut self) -> Parsed<Type> {
        self.function.types.get_mut().parse(&mut self.cursor)
    }

    fn show(&self, ty: Type) -> String {
        self.function.types.borrow().show(ty)
    }

    fn signature(&mut self) -> Parsed<()> {
        Attributes::read(&mut self.cursor, starts_type)?;
        self.function.result = self.ty()?;
        self.cursor.skip_token()?;
        self.cursor.expect(b'(')?;
        while !self.cursor.eat(b')') {
            if !self.function.arguments.is_empty() {
                self.cursor.expect(b',')?;
            }
            if self.cursor.eat_word("...") {
                return self.cursor.expect(b')');
            }
            let ty = self.ty()?;
            let attributes = Attributes::read(&mut self.cursor, |_| false)?;
            let start = self.cursor.at;
            let name = (self.cursor.byte == b'%').then(|| self.cursor.name()).transpose()?;
            (self.state, self.detail) = (State::empty(), 0);
            self.declare(ty, attributes);
            self.function.traits |= attributes.traits & Traits::UNKNOWN;
            let node = Node::new(Op::Opaque.into(), ty, State::LOCAL | self.state);
            let mut node = Node { start: start as u32, detail: self.detail, ..node };
            let argument = self.define(name, &mut node)?;
            self.function.nodes.put(argument, node);
            self.function.arguments.push(argument);
        }
        Ok(())
    }

    /// Notes what attributes say of the value being read.
    #[inline(always)]
    fn declare(&mut self, ty: Type, Attributes { traits, range, .. }: Attributes) {
        if traits.is_empty() && range == 0 {
            return;
        }
        let is_dereferenceable = traits.contains(Traits::DEREFERENCEABLE);
        if traits.contains(Traits::NON_NULL) || is_dereferenceable && !self.function.allows_null(ty)
        {
            self.state |= State::NON_NULL;
        }
        if traits.contains(Traits::NO_UNDEF) {
            self.state |= State::NO_UNDEF;
        }
        if range != 0 && matches!(ty.kind(), ops::Kind::Int | ops::Kind::Float) {
            (self.state, self.detail) = (self.state | State::RANGED, range);
        }
    }

    fn body(&mut self) -> Parsed<()> {
        loop {
            self.blocks()?;
            let start = self.cursor.at;
            while self.cursor.byte == b'u' && self.cursor.eat_word("uselistorder") {
                self.cursor.skip_type()?;
                self.cursor.skip_constant(|_| Ok(()))?;
                self.cursor.expect(b',')?;
                self.cursor.skip_tree()?;
                self.function.use_orders = Some(start..self.cursor.end);
            }
            if self.cursor.byte == b'}' {
                break;
            }
        }
        if self.pending == 0 {
            return Ok(());
        }
        let missing = self.function.nodes.0.iter().find(|node| node.state.contains(State::FORWARD));
        undefined(&self.function.module.cursor(missing.map_or(0, |node| node.start as usize)))
    }

    /// Reads one block, and any more that the shortcut gets into.
    fn blocks(&mut self) -> Parsed<()> {
        let label = self.label()?;
        self.block = self.block_of(label).0;
        self.follow(label);
        while !self.quick_lines() {
            if self.cursor.byte == b'#' {
                self.debug_record()?;
            } else if self.instruction()? {
                break;
            }
        }
        Ok(())
    }

    /// Defines the label of the block that starts here, whether or not it is written.
    #[inline(never)]
    fn label(&mut self) -> Parsed<Value> {
        let (mut after, mut node) = (self.cursor, Node::label(self.cursor.at));
        let may_be_label = is_name_byte(after.byte) || after.byte == b'"';
        let name = may_be_label.then(|| after.name_from(after.at)).transpose()?;
        let name = name.filter(|_| after.byte == b':');
        if name.is_some() {
            self.cursor.advance(after.at + 1);
        }
        let label = self.define(name, &mut node)?;
        // A label has its block from the first edge to it.
        node.block = self.function.nodes.0.get(label.0 as usize).map_or(NIL, |node| node.block);
        self.function.nodes.put(label, node);
        Ok(label)
    }

    /// Whether the block has nothing but phis so far.
    #[inline(always)]
    fn allows_phi(&self) -> bool {
        matches!(self.function.nodes[Value(self.last)].operation.op, Op::Opaque | Op::Phi)
    }

    /// Ends the block with the last instruction, whose edges are those from `first` on.
    #[inline(always)]
    fn terminate(&mut self, first: usize) {
        let block = &mut self.function.blocks[self.block as usize];
        block.terminator = Value(self.last);
        block.successors = first as u32..self.function.edges.len() as u32;
    }

    /// Makes a label or an instruction the last.
    fn follow(&mut self, value: Value) {
        self.function.nodes[value].previous = self.last;
        if let Some(last) = self.function.nodes.0.get_mut(self.last as usize) {
            last.next = value.0;
        }
        self.last = value.0;
    }

    fn block_of(&mut self, label: Value) -> Block {
        block_of(label, &mut self.function.nodes[label], &mut self.function.blocks)
    }

    /// Notes what [`Function::order_blocks`] must check of a use, given the block and the state of its value.
    #[inline(always)]
    fn note_use(&mut self, value: Value, home: u32, state: State) {
        // The entry block comes before every other.
        if home == self.block || home == 0 {
            return;
        }
        match home {
            NIL if state.contains(State::FORWARD) => {
                push(&mut self.early_uses, (value, self.block))
            }
            NIL => {}
            _ => push(&mut self.function.crossings, (home, self.block)),
        }
    }

    /// The value that `node` is to be: the next, or the one that earlier uses of its name have.
    #[inline(never)]
    fn define(&mut self, name: Option<Name<'m>>, node: &mut Node) -> Parsed<Value> {
        let start = node.start as usize;
        node.state.set(State::IMPLICIT, name.is_none());
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            if number < self.next_number {
                return fault(start, format!("`%{number}` is defined twice, or out of order"));
            }
            self.next_number = number.saturating_add(1);
        }
        let value = match self.function.locals.get(&name) {
            Some(index) => self.resolve(Value(index), node)?,
            None => {
                let index = self.function.nodes.0.len() as u32;
                self.function.locals.insert(name, index);
                Value(index)
            }
        };
        if node.state.contains(State::IMPLICIT) {
            self.function.numbers.insert(value, self.next_number - 1);
        }
        Ok(value)
    }

    fn resolve(&mut self, value: Value, node: &Node) -> Parsed<Value> {
        let Node { state, ty, start, .. } = self.function.nodes[value];
        if !state.contains(State::FORWARD) {
            let name = self.function.module.cursor(node.start as usize).spelling();
            return fault(node.start as usize, format!("`{name}` is defined twice"));
        }
        if ty != node.ty {
            return self.clash(start as usize, node.ty, ty);
        }
        self.pending -= 1;
        Ok(value)
    }

    #[cold]
    fn clash<T>(&self, at: usize, actual: Type, wanted: Type) -> Parsed<T> {
        let name = self.function.module.cursor(at).spelling();
        let (actual, wanted) = (self.show(actual), self.show(wanted));
        fault(at, format!("`{name}` has type {actual}, but is used here as {wanted}"))
    }

    /// Reads `%name`.
    fn local(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.cursor.at;
        let name = self.cursor.name()?;
        let Some(index) = self.function.locals.get(&name) else {
            return self.forward(name, ty, start);
        };
        match self.function.nodes[Value(index)].ty {
            actual if actual == ty => Ok(Value(index)),
            actual => self.clash(start, actual, ty),
        }
    }

    #[inline(never)]
    fn forward(&mut self, name: Name<'m>, ty: Type, start: usize) -> Parsed<Value> {
        if ty == VOID {
            return fault(start, "no value has type void");
        }
        let value = self.function.nodes.add(Node::forward(ty, start));
        self.function.locals.insert(name, value.0);
        self.pending += 1;
        Ok(value)
    }

    /// Reads `%name` as the next entry of `edges`.
    #[inline]
    fn edge(&mut self) -> Parsed<()> {
        if self.cursor.byte != b'%' {
            return self.cursor.expected("the name of a block");
        }
        let label = self.local(LABEL)?;
        let block = self.block_of(label);
        self.function.edges.push(block);
        Ok(())
    }

    /// Reads `label %name`.
    #[inline]
    fn successor(&mut self) -> Parsed<()> {
        self.cursor.expect_word("label")?;
        self.edge()
    }
}

/// The block of a label, which is new if nothing has asked for it yet.
#[inline(always)]
fn block_of(label: Value, node: &mut Node, blocks: &mut Vec<BlockData>) -> Block {
    if node.block == NIL {
        node.block = blocks.len() as u32;
        let head = Cell::new(label.0);
        push(blocks, BlockData { label, terminator: label, successors: 0..0, rank: NIL, head });
    }
    Block(node.block)
}

impl Nodes {
    /// Gives a value that has just been defined its node, which keeps any earlier uses.
    #[inline(always)]
    fn put(&mut self, value: Value, node: Node) {
        match self.0.get_mut(value.0 as usize) {
            None => push(&mut self.0, node),
            Some(old) => *old = Node { first_use: old.first_use, use_count: old.use_count, ..node },
        }
    }
}
