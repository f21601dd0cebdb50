//! A function as the combiner sees it.

use ops::{Block, Declared, Host, Object};
use ops::{Flags, Lane, Op, Operation, Spelling, Type};

use crate::function::{Function, NIL, Node, State, Value};

impl Function<'_> {
    #[inline(never)]
    fn insert(
        &mut self,
        before: Value,
        operation: Operation,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        let (value, next) = (Value(self.nodes.0.len() as u32), &mut self.nodes[before]);
        let Node { block, start, end, previous, .. } = *next;
        next.previous = value.0;
        self.nodes[Value(previous)].next = value.0;
        let mut state = State::LOCAL | State::BUILT | State::REMOVABLE;
        state.set(State::FLAT, operation.op == Op::Gep);
        self.nodes.add(Node {
            first: self.uses.len() as u32,
            count: operands.len() as u32,
            near: [0, 1].map(|index| operands.get(index).copied().unwrap_or(Value(NIL))),
            block,
            start,
            end,
            previous,
            next: before.0,
            ..Node::new(operation, ty, state)
        });
        self.built.push(value);
        operands.iter().for_each(|&operand| _ = self.add_use(value, operand, 0..0));
        value
    }

    #[inline(never)]
    fn may_build(&self, op: Op, result: Type, operand: Type) -> bool {
        op.is_computed()
            && self.is_standard(op, result, operand)
            && !(self.module.has_impostors && self.is_name_taken(op, result, operand))
    }

    /// LLVM's flags bind each index in turn, so they can be added to a `gep` with several only by
    /// writing it as the one sum that they were proved for.
    fn set_gep_flags(&mut self, gep: Value, mut flags: Flags) {
        let node = self.nodes[gep];
        let indices = self.uses[node.operands()][1..].iter();
        let steps = indices.filter(|index| self.bits(index.value) != Some(0)).count();
        let old = node.operation.flags;
        let only_drops = old.contains(flags) && (flags.is_empty() || flags.contains(Flags::RANGE));
        if steps > 1 && !only_drops && !node.state.contains(State::FLAT) {
            if let Some(operands) = self.address(gep).filter(|it| self.ty(it[0]) == node.ty) {
                node.operands().for_each(|index| self.unlink(index));
                self.attach(gep, &operands);
                self.mark(gep, State::FLAT | State::REPRINT);
            } else {
                flags = if flags.contains(Flags::RANGE) { flags & old } else { Flags::NONE };
            }
        }
        if !self.nodes[gep].state.contains(State::FLAT) {
            self.geps[node.detail as usize].sum = None;
        }
        self.nodes[gep].operation.flags = flags;
        self.mark(gep, State::NEW_FLAGS);
    }
}

impl Host for Function<'_> {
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
        debug_assert!(index < self.operand_count(value));
        let node = &self.nodes[value];
        node.near
            .get(index)
            .copied()
            .unwrap_or_else(|| self.uses[node.first as usize + index].value)
    }

    #[inline]
    fn lane_count(&self, constant: Value) -> usize {
        self.nodes[constant].detail as usize
    }

    #[inline]
    fn lane(&self, constant: Value, index: usize) -> Lane {
        debug_assert!(index < self.lanes_of(constant).len());
        let node = &self.nodes[constant];
        if let Some(word) = node.word() {
            return Lane::Bits(word.into());
        }
        self.spend_lanes(node.state.contains(State::BULKY).into());
        self.lanes[node.first as usize + index]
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
        self.intern(ty, lanes)
    }

    #[inline(always)]
    fn build(
        &mut self,
        before: Value,
        operation: Operation,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        self.insert(before, operation, ty, operands)
    }

    #[inline(always)]
    fn supports(&self, op: Op, result: Type, operand: Type) -> bool {
        op <= Op::ICmp && operand.is_int() && result.is_int() || self.may_build(op, result, operand)
    }

    #[inline]
    fn flags_kept(&self, _: Op) -> Flags {
        Flags::all()
    }

    fn set_flags(&mut self, instruction: Value, flags: Flags) {
        let node = &mut self.nodes[instruction];
        match node.operation {
            old if old.flags == flags => {}
            Operation { op: Op::Gep, .. } => self.set_gep_flags(instruction, flags),
            Operation { op, flags: old, .. } => {
                node.operation.flags = flags;
                let strips = old.contains(Flags::RANGE) && !flags.contains(Flags::RANGE);
                if strips {
                    node.state -= State::NON_NULL | State::NO_UNDEF | State::RANGED;
                }
                let is_call = matches!(op.spelling(), Spelling::Intrinsic(_))
                    || node.state.contains(State::DISGUISED);
                self.mark(instruction, if is_call { State::REPRINT } else { State::NEW_FLAGS });
            }
        }
    }

    fn set_operand(&mut self, instruction: Value, index: usize, value: Value) {
        let Node { first, operation, .. } = self.nodes[instruction];
        let index = first as usize + index;
        let old = self.uses[index].value;
        if old == value {
            return;
        }
        self.unlink(index);
        self.redirect(index, instruction, value);
        // Attributes, weights and types in the text may speak of the old operand.
        let change = match operation.op {
            Op::Phi if !operation.flags.is_empty() => {
                self.nodes[instruction].operation.flags = Flags::NONE;
                State::NEW_OPERANDS | State::NEW_FLAGS
            }
            Op::Switch if self.ty(old) != self.ty(value) => State::REPRINT,
            op if op.is_computed() && op != Op::Gep => State::REPRINT,
            _ => State::NEW_OPERANDS,
        };
        self.mark(instruction, change);
    }

    fn replace_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        let node = &mut self.nodes[old];
        let is_built = node.state.contains(State::BUILT);
        let mut next = std::mem::replace(&mut node.first_use, NIL);
        node.use_count = 0;
        while let Some(operand) = self.uses.get(next as usize) {
            let (index, user) = (next as usize, operand.user);
            next = operand.next;
            self.redirect(index, user, new);
            self.mark(user, State::NEW_OPERANDS);
        }
        let state = self.nodes[new].state;
        if state.contains(State::BUILT) && self.origin(new).is_none() {
            self.set_origin(new, if is_built { self.origin(old) } else { Some(old) });
        }
        if self.has_bulk || !self.mentions.is_empty() {
            self.replacements.insert(old, new);
            let old = &self.nodes[old];
            if state.contains(State::BUILT)
                && (old.operation.op == Op::Phi || old.state.contains(State::FOR_PHI))
            {
                self.nodes[new].state |= State::FOR_PHI;
            }
        }
    }

    #[inline]
    fn rebuild(&mut self, instruction: Value, operation: Operation, operands: &[Value]) -> bool {
        let node = &mut self.nodes[instruction];
        if !node.state.contains(State::REMOVABLE) {
            return false;
        }
        let places = node.operands();
        node.operation = operation;
        node.state -= State::NON_NULL | State::NO_UNDEF | State::RANGED;
        node.state.set(State::FLAT, operation.op == Op::Gep);
        self.mark(instruction, State::REBUILT | State::REPRINT);
        if places.len() != operands.len() {
            places.for_each(|index| self.unlink(index));
            self.attach(instruction, operands);
            return true;
        }
        for (index, &operand) in places.zip(operands) {
            if self.uses[index].value != operand {
                self.unlink(index);
                self.redirect(index, instruction, operand);
            }
        }
        true
    }

    #[inline]
    fn erase(&mut self, instruction: Value) {
        let node = &self.nodes[instruction];
        debug_assert_eq!(node.use_count, 0, "{} is still used", self.describe(instruction));
        if !node.state.contains(State::ERASED) {
            node.operands().for_each(|index| self.unlink(index));
            self.mark(instruction, State::ERASED);
        }
    }

    #[inline(always)]
    fn is_removable(&self, instruction: Value) -> bool {
        let node = &self.nodes[instruction];
        node.state.contains(State::REMOVABLE)
            || node.operation.op == Op::Assume && self.bits(self.operand(instruction, 0)) == Some(1)
    }

    #[inline(always)]
    fn use_count(&self, value: Value) -> usize {
        self.nodes[value].use_count as usize
    }

    #[inline]
    fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        let first = self.uses.get(self.nodes[value].first_use as usize);
        std::iter::successors(first, |operand| self.uses.get(operand.next as usize))
            .map(|operand| operand.user)
    }

    fn instructions(&mut self, out: &mut Vec<Value>) {
        for block in &self.order {
            let block = &self.blocks[block.0 as usize];
            let mut value = block.label;
            let mut next = self.nodes[value].next;
            while value != block.terminator {
                value = Value(next);
                let node = &self.nodes[value];
                next = node.next;
                if !node.state.contains(State::ERASED) {
                    out.push(value);
                }
            }
        }
    }

    fn may_set_operand(&self, instruction: Value, index: usize, value: Value) -> bool {
        self.accepts(self.nodes[instruction].first as usize + index, value)
    }

    #[inline]
    fn may_replace(&self, old: Value, new: Value) -> bool {
        // A value that a constant may not replace is pinned, so only a new callee is in doubt.
        let node = &self.nodes[new];
        let link = |index| (index != NIL).then_some(index as usize);
        node.state.contains(State::LOCAL)
            || node.operation.op == Op::Const
            || std::iter::successors(link(self.nodes[old].first_use), |&at| {
                link(self.uses[at].next)
            })
            .all(|index| self.accepts(index, new))
    }

    #[inline]
    fn has_room_for_long_vectors(&self) -> bool {
        self.spare_lanes.get() > 0
    }

    #[inline]
    fn address(&mut self, gep: Value) -> Option<[Value; 4]> {
        self.flat_address(gep)
    }

    #[inline(always)]
    fn declared(&self, value: Value) -> Declared {
        let node = &self.nodes[value];
        let is_global = node.state.contains(State::GLOBAL);
        let mut declared = Declared::default();
        if node.state.contains(State::RANGED) {
            match node.ty.is_int() {
                true => declared.range = self.stated_range(node),
                false => declared.ruled_out = self.stated_classes(node).unwrap_or(0),
            }
        }
        declared.non_null = node.state.contains(State::NON_NULL)
            || is_global && !self.allows_null(node.ty) && self.global_object(node.detail).is_some();
        declared.no_undef = node.state.contains(State::NO_UNDEF);
        declared
    }

    #[inline]
    fn object(&self, pointer: Value) -> Option<Object> {
        let node = &self.nodes[pointer];
        match node.operation.op {
            Op::Alloca => self.stack_object(pointer),
            _ if node.state.contains(State::GLOBAL) => self.global_object(node.detail),
            _ => None,
        }
    }

    fn load_constant(&mut self, object: Value, offset: u64, ty: Type) -> Option<Value> {
        self.table_entry(object, offset, ty)
    }

    fn build_load(&mut self, like: Value, ty: Type) -> Option<Value> {
        let tail = self.load_tail(like)?;
        let load = self.insert(like, Op::Load.into(), ty, &[self.operand(like, 0)]);
        self.nodes[load].detail = tail;
        Some(load)
    }

    fn may_build_load(&self, like: Value) -> bool {
        self.load_tail(like).is_some()
    }

    fn has_field(&self, aggregate: Type, index: usize) -> bool {
        !matches!(self.types.borrow_mut().member(aggregate, index as u64), Ok(None))
    }

    fn constant_field(&mut self, aggregate: Value, index: usize) -> Option<Value> {
        self.written_field(aggregate, index)
    }

    #[inline(always)]
    fn as_constant(&mut self, instruction: Value) -> Option<Value> {
        let is_variable = self.nodes[self.nodes[instruction].near[0]].state.contains(State::LOCAL);
        if is_variable { None } else { self.make_constant(instruction) }
    }

    #[inline]
    fn null_is_valid(&self, pointer: Type) -> bool {
        self.allows_null(pointer)
    }

    fn is_legal(&self, width: u32) -> bool {
        self.module.layout.legal_widths.contains(&width)
    }

    #[inline]
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn block_of(&self, instruction: Value) -> Option<Block> {
        let node = &self.nodes[instruction];
        (node.operation.op.is_instruction() && node.block != NIL).then_some(Block(node.block))
    }

    /// Gives up in a long run of erased instructions, so that it takes constant time.
    #[inline]
    fn previous(&self, instruction: Value) -> Option<Value> {
        let before =
            |&value: &Value| Some(Value(self.nodes[value].previous)).filter(|it| it.0 != NIL);
        let mut earlier = std::iter::successors(before(&instruction), before).take(64);
        let live = earlier.find(|&value| !self.nodes[value].state.contains(State::ERASED))?;
        self.nodes[live].operation.op.is_instruction().then_some(live)
    }

    #[inline]
    fn terminator(&self, block: Block) -> Option<Value> {
        Some(self.blocks[block.0 as usize].terminator)
    }

    #[inline]
    fn successors(&self, block: Block) -> &[Block] {
        let edges = &self.blocks[block.0 as usize].successors;
        &self.edges[edges.start as usize..edges.end as usize]
    }

    #[inline]
    fn incoming_block(&self, phi: Value, index: usize) -> Option<Block> {
        let node = &self.nodes[phi];
        let is_listed = node.operation.op == Op::Phi && index < node.count as usize;
        is_listed.then(|| self.edges[node.detail as usize + index])
    }

    fn build_phi(&mut self, like: Value, ty: Type, values: &[Value]) -> Option<Value> {
        let phi = self.insert(like, Op::Phi.into(), ty, values);
        self.nodes[phi].detail = self.nodes[like].detail;
        Some(phi)
    }

    fn first_insertion_point(&self, block: Block) -> Option<Value> {
        let block = &self.blocks[block.0 as usize];
        while block.rank != NIL && block.head.get() != block.terminator.0 {
            let value = Value(self.nodes[Value(block.head.get())].next);
            let node = &self.nodes[value];
            if node.operation.op != Op::Phi && !node.state.intersects(State::ERASED | State::PAD) {
                return Some(value);
            }
            block.head.set(value.0);
        }
        None
    }

    fn swap_successors(&mut self, branch: Value) -> bool {
        let node = &mut self.nodes[branch];
        let is_branch = node.operation.op == Op::Branch;
        if is_branch {
            node.state.toggle(State::SWAPPED);
            let first = self.blocks[node.block as usize].successors.start as usize;
            self.edges.swap(first, first + 1);
            self.mark(branch, State::REPRINT);
        }
        is_branch
    }

    fn describe(&self, value: Value) -> String {
        String::from_utf8_lossy(&self.description(value)).into_owned()
    }
}
