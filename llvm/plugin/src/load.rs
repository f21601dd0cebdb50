//! Finishing the nodes that the shim has written.

use std::cell::Cell;

use ops::{Block, Flags, Kind, Op, Operation, Slot, Type, TypeSet};

use crate::address::usual_sum;
use crate::boundary::{Shim, View};
use crate::function::{BlockData, Function, Gep};
use crate::node::{NIL, Node, State, Value};

impl Function {
    /// Takes the shim's function in place of the last.
    #[inline(never)]
    pub fn load(&mut self, mut shim: Shim) {
        shim.read(&self.codes.for_shim(), &mut self.nodes.0, &mut self.uses);
        self.has_usual_floats.take();
        self.root.set(None);
        self.built.clear();
        self.touched.clear();
        self.replaced.clear();
        self.is_mute.clear();
        self.is_mute.resize(self.nodes.0.len(), Cell::new(false));
        self.shim = Shim::NONE;
        let view = shim.view();
        (self.null_is_valid, self.is_big_endian) = (view.null_is_valid, view.is_big_endian);
        if view.has_floats {
            self.has_usual_floats.get_or_init(|| shim.has_usual_floats());
        }
        self.load_constants(&view);
        self.load_operations(&view);
        self.load_blocks(&view);
        self.shim = shim;
        self.order_blocks();
    }

    fn load_constants(&mut self, view: &View) {
        let lanes = view.lanes.get();
        self.constants.reset(self.nodes.0.len(), lanes.len());
        for (literal, &index) in view.literals.get().iter().zip(view.constants.get()) {
            self.nodes[Value(index)] = self.constants.adopt(literal, lanes, Value(index));
        }
    }

    fn load_blocks(&mut self, view: &View) {
        self.edges.clear();
        self.edges.extend(view.edges.get().iter().map(|&block| Block(block)));
        self.blocks.clear();
        self.blocks.extend(view.blocks.get().iter().map(|block| BlockData {
            first: block.first,
            terminator: Value(block.terminator),
            successors: block.first_edge..block.end_edge,
            rank: NIL,
            head: Cell::new(NIL),
        }));
    }

    /// Hides the instructions that do not mean what their operations do.
    #[inline(never)]
    fn load_operations(&mut self, view: &View) {
        self.geps.clear();
        for gep in view.geps.get().iter().copied().map(Value) {
            match &mut self.nodes[gep] {
                node if node.operation.op == Op::Gep && node.ty.kind() == Kind::Ptr => {
                    self.load_gep(gep, view.distances.get());
                }
                node => node.operation = Op::Other.into(),
            }
        }
        view.intrinsics.get().iter().for_each(|&call| self.load_intrinsic(Value(call)));
        for value in view.operations.get().iter().copied().map(Value) {
            if !self.is_plain(value) {
                self.nodes[value].operation = Op::Other.into();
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
        let is_word = |ty: Type| matches!(ty.kind(), Kind::Int | Kind::Ptr);
        match op {
            _ if is_word(node.ty) & is_word(first) & (op < Op::BitCast) => true,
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
        blocks[0].rank = 0;
        stack.extend([0, blocks[0].successors.end]);
        while let [.., block, end] = &mut stack[..] {
            if *end == blocks[*block as usize].successors.start {
                self.order.push(Block(*block));
                stack.truncate(stack.len() - 2);
                continue;
            }
            *end -= 1;
            let Block(next) = self.edges[*end as usize];
            if std::mem::replace(&mut blocks[next as usize].rank, 0) == NIL {
                stack.extend([next, blocks[next as usize].successors.end]);
            }
        }
        self.order.reverse();
        (0..).zip(&self.order).for_each(|(rank, block)| blocks[block.0 as usize].rank = rank);
        for block in blocks.iter().filter(|block| block.rank == NIL) {
            let mut next = block.first;
            while let Some(node) = self.nodes.0.get_mut(next as usize) {
                (node.operation, next) = (Op::Other.into(), node.next);
            }
        }
    }
}
