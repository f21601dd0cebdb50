//! The function as the combiner sees it.

use std::cell::Cell;

use ops::{Block, Declared, Flags, Host, Kind, Lane, Object, Op, Operation, Type};

use crate::boundary::{shim_constant_field, shim_has_no_effect};
use crate::function::Function;
use crate::node::{NIL, Node, State, Use, Value};
use crate::vocabulary::has_shape;

/// How many erased instructions in a row [`Host::previous`] passes, so that it takes constant time.
const MAX_ERASED: usize = 64;

impl Function {
    /// The uses of an instruction or an argument, each with its index.
    #[inline]
    fn uses_of(&self, value: Value) -> impl Iterator<Item = (usize, &Use)> {
        let at = |index: u32| Some((index as usize, self.uses.get(index as usize)?));
        std::iter::successors(at(self.nodes[value].first_use), move |(_, it)| at(it.next))
    }

    /// Whether LLVM's verifier lets the operand that is `index` in `uses` be `value`.
    fn accepts(&self, index: usize, value: Value) -> bool {
        let (user, new) = (&self.nodes[self.uses[index].user], &self.nodes[value]);
        match new.operation.op {
            _ if user.is(State::RIGID) => false,
            _ if !user.is(State::CALL) || new.is(State::LOCAL) => true,
            Op::Const => !user.is(State::FUSSY) || self.number(value).is_some(),
            _ => {
                let slot = self.shim.operand(index as u32).slot;
                self.shim.call_accepts(user.handle, slot, new.handle)
            }
        }
    }

    #[inline(never)]
    fn ask_declared(&self, value: Value) -> Declared {
        let (node, is_mute) = (&self.nodes[value], self.is_mute.get(value.0 as usize));
        if is_mute.is_some_and(Cell::get) {
            return Declared::default();
        }
        let facts = self.shim.declared(node.handle, self.allows_null(node.ty));
        let mut declared = Declared::default();
        let range = (facts.least.bits(), facts.greatest.bits());
        declared.range = (facts.has_range && node.ty.is_int()).then_some(range);
        declared.ruled_out = facts.ruled_out;
        (declared.non_null, declared.no_undef) = (facts.non_null, facts.no_undef);
        is_mute.inspect(|is_mute| is_mute.set(declared == Declared::default()));
        declared
    }
}

impl Host for Function {
    type Value = Value;

    #[inline(always)]
    fn index(&self, value: Value) -> usize {
        value.0 as usize
    }

    #[inline(always)]
    fn operation(&self, value: Value) -> Operation {
        self.nodes[value].operation
    }

    #[inline(always)]
    fn ty(&self, value: Value) -> Type {
        self.nodes[value].ty
    }

    #[inline(always)]
    fn operand_count(&self, value: Value) -> usize {
        self.nodes[value].count as usize
    }

    #[inline(always)]
    fn operand(&self, value: Value, index: usize) -> Value {
        let node = &self.nodes[value];
        debug_assert!(index < node.count as usize);
        match node.near.get(index) {
            Some(&near) => Value(near),
            None => self.uses[node.first as usize + index].value,
        }
    }

    #[inline]
    fn lane_count(&self, constant: Value) -> usize {
        let node = &self.nodes[constant];
        if node.is(State::WORD) { 1 } else { self.constants.list(node).len() }
    }

    #[inline]
    fn lane(&self, constant: Value, index: usize) -> Lane {
        let node = &self.nodes[constant];
        node.word()
            .map_or_else(|| self.constants.listed_lane(node, index), |word| Lane::Bits(word.into()))
    }

    #[inline(always)]
    fn word(&self, value: Value) -> Option<u64> {
        self.nodes[value].word()
    }

    #[inline(always)]
    fn small_int(&self, value: Value) -> i32 {
        self.nodes[value].previous.cast_signed()
    }

    #[inline]
    fn constant(&mut self, ty: Type, lanes: &[Lane]) -> Value {
        self.constants.intern(&mut self.nodes, ty, lanes)
    }

    fn build(&mut self, before: Value, operation: Operation, ty: Type, of: &[Value]) -> Value {
        self.insert(before, operation, ty, of)
    }

    #[inline]
    fn supports(&self, op: Op, result: Type, operand: Type) -> bool {
        self.codes.has(op) && has_shape(result) && self.is_standard(op, result, operand)
    }

    #[inline]
    fn erase(&mut self, instruction: Value) {
        let node = &self.nodes[instruction];
        debug_assert_eq!(node.use_count, 0);
        if !node.is(State::ERASED) {
            node.operands().for_each(|index| self.unlink(index));
            self.mark(instruction, State::ERASED);
        }
    }

    #[inline]
    fn flags_kept(&self, _: Op) -> Flags {
        Flags::all()
    }

    fn set_flags(&mut self, instruction: Value, flags: Flags) {
        let node = &mut self.nodes[instruction];
        let old = std::mem::replace(&mut node.operation.flags, flags);
        if (old - flags).contains(Flags::RANGE) {
            node.state = (node.state - State::DECLARES) | State::STRIPPED;
        }
        if old != flags {
            self.root.set(Some(instruction));
            self.mark(instruction, State::NEW_FLAGS);
        }
    }

    fn set_operand(&mut self, instruction: Value, index: usize, value: Value) {
        let Node { first, operation: Operation { op, flags, .. }, .. } = self.nodes[instruction];
        let index = first as usize + index;
        if self.uses[index].value == value {
            return;
        }
        self.root.set(Some(instruction));
        self.unlink(index);
        self.redirect(index, value);
        // A phi's flags, and attributes and weights, may speak of the old operand.
        match op {
            Op::Phi => self.set_flags(instruction, Flags::NONE),
            Op::Gep => {}
            _ if op.is_computed() => {
                self.set_flags(instruction, flags - Flags::RANGE);
                self.mark(instruction, State::STRIPPED);
            }
            _ => {}
        }
    }

    fn replace_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        self.root.set(Some(old));
        self.replaced.push((old, new));
        self.nodes[old].use_count = 0;
        let mut index = std::mem::replace(&mut self.nodes[old].first_use, NIL) as usize;
        while let Some(&Use { next, .. }) = self.uses.get(index) {
            self.redirect(std::mem::replace(&mut index, next as usize), new);
        }
    }

    #[inline(always)]
    fn is_removable(&self, instruction: Value) -> bool {
        let node = &self.nodes[instruction];
        node.is(State::REMOVABLE)
            || node.is(State::CALL) && shim_has_no_effect(node.handle)
            || node.operation.op == Op::Assume && self.nodes[Value(node.near[0])].word() == Some(1)
    }

    #[inline(always)]
    fn use_count(&self, value: Value) -> usize {
        self.nodes[value].use_count as usize
    }

    #[inline]
    fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        self.uses_of(value).map(|(_, operand)| operand.user)
    }

    fn instructions(&mut self, out: &mut Vec<Value>) {
        for block in &self.order {
            let mut next = self.blocks[block.0 as usize].first;
            while let Some(node) = self.nodes.0.get(next as usize) {
                if !node.is(State::ERASED) {
                    out.push(Value(next));
                }
                next = node.next;
            }
        }
    }

    fn may_set_operand(&self, instruction: Value, index: usize, value: Value) -> bool {
        self.accepts(self.nodes[instruction].first as usize + index, value)
    }

    #[inline]
    fn may_replace(&self, old: Value, new: Value) -> bool {
        // A value that a number may not replace is no operation, so only a new callee is in doubt.
        let node = &self.nodes[new];
        node.operation.op != Op::Opaque
            || node.is(State::LOCAL)
            || self.uses_of(old).all(|(index, _)| self.accepts(index, new))
    }

    #[inline]
    fn has_room_for_long_vectors(&self) -> bool {
        self.constants.spare_lanes.get() > 0
    }

    #[inline]
    fn address(&mut self, gep: Value) -> Option<[Value; 4]> {
        self.sum(gep)
    }

    #[inline(always)]
    fn declared(&self, value: Value) -> Declared {
        let node = &self.nodes[value];
        if node.is(State::DECLARES) { self.ask_declared(value) } else { Declared::default() }
    }

    #[inline]
    fn object(&self, pointer: Value) -> Option<Object> {
        let node = &self.nodes[pointer];
        let is_global = node.state & (State::LOCAL | State::DECLARES) == State::DECLARES;
        let found = (is_global || node.operation.op == Op::Alloca)
            .then(|| self.shim.object(node.handle))?;
        found.exists.then_some(Object::new(found.size, found.align, found.is_distinct))
    }

    fn load_constant(&mut self, object: Value, offset: u64, ty: Type) -> Option<Value> {
        let is_scalar = ty.kind() < Kind::Pair && !ty.lanes().is_vector();
        let global = self.nodes[object].handle.if_any();
        let global = global.filter(|_| is_scalar && ty.width().is_multiple_of(8))?;
        let mut entry = 0;
        if ty.is_int() && self.shim.load_entry(global, offset, ty.width(), &mut entry) {
            return Some(self.constants.word(&mut self.nodes, ty, entry));
        }
        self.import(self.shim.load_constant(global, offset, ty.into()))
    }

    fn has_field(&self, aggregate: Type, index: usize) -> bool {
        self.shim.has_field(aggregate.into(), index as u64)
    }

    fn constant_field(&mut self, aggregate: Value, index: usize) -> Option<Value> {
        let node = Some(&self.nodes[aggregate]).filter(|node| node.operation.op == Op::Opaque)?;
        self.import(shim_constant_field(node.handle, index.try_into().ok()?))
    }

    #[inline]
    fn null_is_valid(&self, pointer: Type) -> bool {
        self.allows_null(pointer)
    }

    fn is_legal(&self, width: u32) -> bool {
        self.shim.is_legal(width)
    }

    #[inline]
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn block_of(&self, instruction: Value) -> Option<Block> {
        Some(Block(self.nodes[instruction].block)).filter(|block| block.0 != NIL)
    }

    #[inline]
    fn previous(&self, instruction: Value) -> Option<Value> {
        let before = |&it: &Value| Some(Value(self.nodes[it].previous)).filter(|it| it.0 != NIL);
        let mut earlier = std::iter::successors(before(&instruction), before).take(MAX_ERASED);
        earlier.find(|&value| !self.nodes[value].is(State::ERASED))
    }

    #[inline]
    fn terminator(&self, block: Block) -> Option<Value> {
        Some(self.blocks[block.0 as usize].terminator)
    }

    #[inline]
    fn successors(&self, block: Block) -> &[Block] {
        let range = self.blocks[block.0 as usize].successors.clone();
        &self.edges[range.start as usize..range.end as usize]
    }

    #[inline]
    fn incoming_block(&self, phi: Value, index: usize) -> Option<Block> {
        let node = Some(&self.nodes[phi]).filter(|node| node.operation.op == Op::Phi)?;
        (index < node.count as usize).then(|| self.edges[node.detail as usize + index])
    }

    fn build_phi(&mut self, like: Value, ty: Type, values: &[Value]) -> Option<Value> {
        let blocks = self.nodes[like].detail;
        let phi = self.insert(like, Op::Phi.into(), ty, values);
        self.nodes[phi].detail = blocks;
        Some(phi)
    }

    fn first_insertion_point(&self, block: Block) -> Option<Value> {
        let block = Some(&self.blocks[block.0 as usize]).filter(|block| block.rank != NIL)?;
        loop {
            let next =
                self.nodes.0.get(block.head.get() as usize).map_or(block.first, |it| it.next);
            let node = self.nodes.0.get(next as usize)?;
            if node.operation.op != Op::Phi && !node.is(State::ERASED | State::PAD) {
                return Some(Value(next));
            }
            block.head.set(next);
        }
    }

    fn swap_successors(&mut self, branch: Value) -> bool {
        let Node { operation, block, .. } = self.nodes[branch];
        if operation.op != Op::Branch {
            return false;
        }
        let first = self.blocks[block as usize].successors.start as usize;
        self.edges.swap(first, first + 1);
        self.nodes[branch].state.toggle(State::SWAPPED);
        self.mark(branch, State::empty());
        self.root.set(Some(branch));
        true
    }

    fn describe(&self, value: Value) -> String {
        self.spell(value)
    }
}
