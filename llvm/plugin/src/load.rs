//! From the shim's items to nodes.

use std::cell::Cell;

use ops::{Block, Flags, Kind, Op, Operation, Slot, Type, TypeSet};

use crate::address::usual_sum;
use crate::boundary::{Item, Shim, code};
use crate::function::{BlockData, Function, Gep};
use crate::node::{NIL, Node, State, Value, add_use};

impl Function {
    /// Takes the function that the shim has read in place of the last.
    #[inline(never)]
    pub fn load(&mut self, shim: Shim) {
        self.shim = Shim::NONE;
        self.load_values(&shim);
        self.load_uses(&shim);
        self.shim = shim;
        self.order_blocks();
    }

    #[inline(never)]
    fn load_values(&mut self, shim: &Shim) {
        let view = shim.view();
        let (items, lanes) = (view.items.get(), view.lanes.get());
        (self.null_is_valid, self.is_big_endian) = (view.null_is_valid, view.is_big_endian);
        self.root.set(None);
        self.constants.reset(items.len(), lanes.len());
        self.types.clear();
        self.types.extend(view.shapes.get().iter().map(|&shape| Type::from(shape)));
        self.edges.clear();
        self.edges.extend(view.edges.get().iter().map(|&block| Block(block)));
        self.is_mute.clear();
        self.is_mute.resize(items.len(), Cell::new(false));
        self.nodes.0.clear();
        // Growing would copy them all, and most functions gain a few.
        self.nodes.0.reserve(items.len() + items.len() / 2);
        self.blocks.clear();
        for block in view.blocks.get() {
            let (mut first, mut previous) = (NIL, NIL);
            for index in self.nodes.0.len() as u32..=block.terminator {
                let item = &items[index as usize];
                let ty = self.types[item.ty as usize];
                if item.code < code::SYMBOL {
                    self.nodes.add(self.constants.adopt(item, ty, lanes, Value(index)));
                    continue;
                }
                let mut node = self.node(item, ty);
                if node.operation.op.is_instruction() {
                    (node.block, node.previous) = (self.blocks.len() as u32, previous);
                    *self
                        .nodes
                        .0
                        .get_mut(previous as usize)
                        .map_or(&mut first, |it| &mut it.next) = index;
                    previous = index;
                }
                self.nodes.add(node);
            }
            self.blocks.push(BlockData {
                first,
                terminator: Value(block.terminator),
                successors: block.first_edge..block.end_edge,
                is_reachable: false,
                head: Cell::new(NIL),
            });
        }
    }

    #[inline(always)]
    fn node(&self, item: &Item, ty: Type) -> Node {
        let operation = Operation {
            op: self.codes.op(item.code),
            pred: self.codes.predicate(item.predicate),
            flags: Flags::from_bits_retain(item.flags),
        };
        let mut state = State::from_bits_retain(item.marks.into());
        state.set(State::LOCAL, item.code != code::SYMBOL);
        let &Item { first, count, detail, handle, .. } = item;
        Node { first, count, detail, handle, ..Node::new(operation, ty, state) }
    }

    /// Lists the operands, and hides the instructions that do not mean what their operations do.
    #[inline(never)]
    fn load_uses(&mut self, shim: &Shim) {
        let view = shim.view();
        let (operands, distances) = (view.operands.get(), view.distances.get());
        self.has_usual_floats.take();
        if self.types.iter().any(|ty| ty.kind() == Kind::Float) {
            self.has_usual_floats.get_or_init(|| shim.has_usual_floats());
        }
        self.uses.clear();
        self.uses.reserve(operands.len() + operands.len() / 2);
        self.geps.clear();
        self.built.clear();
        self.touched.clear();
        self.replaced.clear();
        for (index, item) in view.items.get().iter().enumerate() {
            if item.code <= code::SYMBOL || item.count == 0 && item.code < code::INTRINSIC {
                continue;
            }
            let (value, own) =
                (Value(index as u32), &operands[item.first as usize..][..item.count as usize]);
            for operand in own {
                add_use(&mut self.nodes, &mut self.uses, value, Value(operand.item));
            }
            let node = &mut self.nodes[value];
            node.near = [0, 1].map(|place| own.get(place).map_or(NIL, |operand| operand.item));
            let (op, ty) = (node.operation.op, node.ty);
            match op {
                Op::Gep if ty.kind() == Kind::Ptr => self.load_gep(value, distances),
                Op::Load | Op::Branch | Op::Phi | Op::Alloca | Op::Assume | Op::CmpXchg => {}
                _ if item.code >= code::INTRINSIC => self.load_intrinsic(value),
                Op::Other => {}
                _ if self.is_plain(value) => {}
                _ => self.nodes[value].operation = Op::Other.into(),
            }
        }
    }

    #[inline(always)]
    fn load_gep(&mut self, gep: Value, distances: &[i64]) {
        let allows_null = self.allows_null(self.nodes[gep].ty);
        let node = &mut self.nodes[gep];
        let mut flags = node.operation.flags;
        // The flags hold at every step, which one sum cannot say.
        if node.is(State::STEPPED) && !flags.is_empty() {
            flags |= Flags::RANGE;
        }
        if allows_null && flags.contains(Flags::INBOUNDS) {
            flags = (flags - Flags::INBOUNDS) | Flags::RANGE;
        }
        node.operation.flags = flags;
        let start = std::mem::replace(&mut node.detail, self.geps.len() as u32);
        let sum =
            usual_sum(&mut self.nodes, &mut self.constants, gep, &distances[start as usize..]);
        self.geps.push(Gep { distances: start, flags, sum: sum.map(Some) });
    }

    /// Whether `ops` can say the types of an instruction that is no call.
    #[inline(always)]
    fn is_plain(&self, value: Value) -> bool {
        let node = &self.nodes[value];
        let (op, first) = (node.operation.op, self.nodes[Value(node.near[0])].ty);
        let is_said = |ty: Type| ty.kind() != Kind::Opaque;
        match op {
            Op::Switch => first.is_int(),
            Op::Select => first == Type::BOOL || is_said(node.ty),
            Op::ExtractElement | Op::InsertElement => {
                self.uses[node.operands()].iter().all(|it| is_said(self.nodes[it.value].ty))
            }
            _ => self.is_standard(op, node.ty, first),
        }
    }

    #[inline(never)]
    fn load_intrinsic(&mut self, call: Value) {
        // Any call that gives floats may have their flags, though its operation has none.
        let Operation { op, flags, .. } = self.nodes[call].operation;
        let is_operation = op.flags().contains(flags - Flags::LICENCES)
            && self.fits_signature(&self.nodes[call]).unwrap_or(false);
        let node = &mut self.nodes[call];
        if is_operation {
            node.operation.flags &= node.operation.op.flags();
            node.state = (node.state - State::CALL - State::FUSSY) | State::REMOVABLE;
            node.state.set(State::DECLARES, node.operation.flags.contains(Flags::RANGE));
        } else {
            node.operation = Op::Other.into();
        }
    }

    /// LLVM may allow an intrinsic more types than its operation has.
    fn fits_signature(&self, call: &Node) -> Option<bool> {
        let (op, operands) = (call.operation.op, &self.uses[call.operands()]);
        let signature = op.signature().filter(|it| it.operands.len() == operands.len())?;
        let has_kind = |set: TypeSet, ty: Type| match ty.kind() {
            Kind::Int => set.ints != 0,
            Kind::Float => set.floats != 0,
            Kind::Ptr => set.ptrs != 0,
            _ => false,
        };
        let fits = |slot: &Slot, ty: Type| match *slot {
            Slot::T => has_kind(signature.t, ty),
            Slot::U if signature.result == Slot::U => has_kind(signature.u, ty),
            Slot::U => signature.u.contains(ty),
            Slot::Immediate(width) => ty == Type::int(width),
            _ => ty.kind() != Kind::Opaque,
        };
        let all_fit = signature.operands.iter().zip(operands).all(|(slot, operand)| {
            let ty = self.nodes[operand.value].ty;
            let is_known =
                !matches!(slot, Slot::Immediate(_)) || self.number(operand.value).is_some();
            is_known && fits(slot, ty) && self.is_standard(op, call.ty, ty)
        });
        Some(all_fit && fits(&signature.result, call.ty))
    }

    /// Orders the blocks, and hides what cannot be reached, since that may refer to itself.
    #[inline(never)]
    fn order_blocks(&mut self) {
        // The stack has each block, and the end of the edges that it has yet to follow. They are taken
        // last to first, so that the order tends to be LLVM's.
        let (stack, blocks) = (&mut self.scratch, &mut self.blocks);
        self.order.clear();
        blocks[0].is_reachable = true;
        stack.extend([0, blocks[0].successors.end]);
        while let [.., block, end] = &mut stack[..] {
            if *end == blocks[*block as usize].successors.start {
                self.order.push(Block(*block));
                stack.truncate(stack.len() - 2);
                continue;
            }
            *end -= 1;
            let Block(next) = self.edges[*end as usize];
            if !std::mem::replace(&mut blocks[next as usize].is_reachable, true) {
                stack.extend([next, blocks[next as usize].successors.end]);
            }
        }
        self.order.reverse();
        for block in blocks.iter().filter(|block| !block.is_reachable) {
            let mut next = block.first;
            while let Some(node) = self.nodes.0.get_mut(next as usize) {
                (node.operation, next) = (Op::Other.into(), node.next);
            }
        }
    }
}
