//! From operations back to Cranelift's instructions. An `i1` is an `i8` that holds 0 or 1, and
//! where an operation is poison its instruction gives any value.

use combiner_runtime::Host;
use combiner_runtime::ops::{Lane, Op, Operation, Pred, Type};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{self, Function, Inst, InstBuilder, Value};

use crate::graph::{Graph, Id, Origin};
use crate::lift::{PREDICATES, SAME};

struct Lowering<'a> {
    graph: &'a Graph,
    at: FuncCursor<'a>,
    /// By [`Id`].
    values: Vec<Option<Value>>,
}

fn machine_type(ty: Type) -> ir::Type {
    ir::Type::int(ty.width() as u16).unwrap_or(ir::types::I8)
}

impl Graph {
    /// Writes the graph back into the function that it was lifted from.
    pub fn lower(&self, function: &mut Function) {
        self.lifted.iter().for_each(|&inst| function.layout.remove_inst(inst));
        let first_new = function.dfg.num_insts();
        let mut lowering = Lowering {
            graph: self,
            at: FuncCursor::new(function),
            values: vec![None; self.nodes.len()],
        };
        let mut waiting = Vec::new();
        // Each block ends with a kept instruction, so what comes before one belongs in its block.
        for id in self.order() {
            let Origin::Kept(inst) = self.nodes[id.0].origin else {
                waiting.push(id);
                continue;
            };
            lowering.at.goto_inst(inst);
            for id in waiting.drain(..) {
                lowering.values[id.0] = Some(lowering.computed(id));
            }
            let operands: Vec<Value> =
                self.nodes[id.0].operands.iter().map(|&id| lowering.value(id)).collect();
            lowering.at.func.dfg.overwrite_inst_values(inst, operands.into_iter());
        }
        remove_unused(function, first_new);
    }
}

/// Removes the new instructions that others made needless, such as the mask of a shift amount.
fn remove_unused(function: &mut Function, first_new: usize) {
    let mut used = EntitySet::<Value>::new();
    let all = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
    let kept = all.filter(|inst| (inst.as_u32() as usize) < first_new);
    kept.flat_map(|inst| function.dfg.inst_values(inst)).for_each(|value| _ = used.insert(value));
    for inst in
        (first_new..function.dfg.num_insts()).rev().map(|index| Inst::from_u32(index as u32))
    {
        if used.contains(function.dfg.first_result(inst)) {
            function.dfg.inst_values(inst).for_each(|value| _ = used.insert(value));
        } else {
            function.layout.remove_inst(inst);
        }
    }
}

impl Lowering<'_> {
    /// A constant is made once, at the entry.
    fn value(&mut self, id: Id) -> Value {
        match (self.graph.nodes[id.0].origin, self.values[id.0]) {
            (Origin::Given(value), _) | (_, Some(value)) => value,
            (Origin::Constant(lane), None) => {
                let bits = if let Lane::Bits(bits) = lane { bits as i64 } else { 0 };
                let entry = self.at.func.layout.entry_block().expect("the function has a body");
                let mut top = FuncCursor::new(self.at.func).at_first_insertion_point(entry);
                *self.values[id.0].insert(top.ins().iconst(machine_type(self.graph.ty(id)), bits))
            }
            _ => unreachable!("operands come before their users"),
        }
    }

    fn is(&self, id: Id, value: i128) -> bool {
        self.graph.known(id).is_some_and(|known| known.signed() == value)
    }

    /// Cranelift takes any integer for a condition.
    fn condition(&mut self, id: Id) -> Value {
        let node = &self.graph.nodes[id.0];
        let is_test = node.operation.op == Op::ICmp
            && node.operation.pred == Pred::NE
            && self.is(node.operands[1], 0);
        self.value(if is_test { node.operands[0] } else { id })
    }

    /// Cranelift reads only the low bits of an amount, of any type.
    fn amount(&mut self, mut id: Id, width: u32) -> Value {
        let keeps_low_bits = |mask| {
            self.graph.known(mask).is_some_and(|mask| (!mask.bits()).is_multiple_of(width.into()))
        };
        loop {
            let node = &self.graph.nodes[id.0];
            match node.operation.op {
                Op::And if keeps_low_bits(node.operands[1]) => {}
                Op::ZExt | Op::Trunc if node.ty != Type::BOOL => {}
                _ => return self.value(id),
            }
            id = node.operands[0];
        }
    }

    fn resized(&mut self, value: Value, ty: ir::Type) -> Value {
        match self.at.func.dfg.value_type(value).bits() {
            from if from < ty.bits() => self.at.ins().uextend(ty, value),
            from if from > ty.bits() => self.at.ins().ireduce(ty, value),
            _ => value,
        }
    }

    fn computed(&mut self, id: Id) -> Value {
        let node = &self.graph.nodes[id.0];
        let (Operation { op, pred, .. }, operands, ty) =
            (node.operation, &node.operands, machine_type(node.ty));
        let (a, from_bool) = (self.value(operands[0]), self.graph.ty(operands[0]) == Type::BOOL);
        let b = operands.get(1).map_or(a, |&second| self.value(second));
        match op {
            Op::Freeze => a,
            Op::Trunc if node.ty == Type::BOOL => {
                let (low, one) = (self.resized(a, ty), self.at.ins().iconst(ty, 1));
                self.at.ins().band(low, one)
            }
            Op::Trunc | Op::ZExt => self.resized(a, ty),
            Op::SExt if from_bool => {
                let condition = self.condition(operands[0]);
                self.at.ins().bmask(ty, condition)
            }
            Op::SExt => self.at.ins().sextend(ty, a),
            Op::Xor if !from_bool && self.is(operands[1], -1) => self.at.ins().bnot(a),
            Op::Sub if self.is(operands[0], 0) => self.at.ins().ineg(b),
            Op::Select => {
                let (condition, no) = (self.condition(operands[0]), self.value(operands[2]));
                self.at.ins().select(condition, b, no)
            }
            Op::ICmp => {
                let found = PREDICATES.iter().find(|(_, same)| *same == pred);
                let code = found.expect("an integer predicate").0;
                // A true `i1` is -1 when signed, so its signed order is the reverse of its unsigned one.
                let reversed = from_bool && pred.is_signed();
                self.at.ins().icmp(if reversed { code.swap_args().unsigned() } else { code }, a, b)
            }
            Op::FShl | Op::FShr => {
                let amount = self.amount(operands[2], ty.bits());
                self.funnel(op == Op::FShl, a, b, amount)
            }
            _ => {
                let is_shift = matches!(op, Op::Shl | Op::LShr | Op::AShr);
                let b = if is_shift { self.amount(operands[1], ty.bits()) } else { b };
                let (opcode, _) =
                    *SAME.iter().find(|(_, same)| *same == op).expect("`supports` allows no other");
                let (inst, dfg) = match opcode.constraints().num_fixed_value_arguments() {
                    1 => self.at.ins().Unary(opcode, ty, a),
                    _ => self.at.ins().Binary(opcode, ty, a, b),
                };
                dfg.first_result(inst)
            }
        }
    }

    fn funnel(&mut self, left: bool, high: Value, low: Value, amount: Value) -> Value {
        if high == low {
            return if left {
                self.at.ins().rotl(high, amount)
            } else {
                self.at.ins().rotr(high, amount)
            };
        }
        // The other half moves by 1 and then by the rest, since a shift by the whole width does nothing.
        let (one, rest) = (self.at.ins().iconst(ir::types::I8, 1), self.at.ins().bnot(amount));
        let (high, low) = match left {
            true => (self.at.ins().ishl(high, amount), self.at.ins().ushr(low, one)),
            false => (self.at.ins().ishl(high, one), self.at.ins().ushr(low, amount)),
        };
        let (high, low) = match left {
            true => (high, self.at.ins().ushr(low, rest)),
            false => (self.at.ins().ishl(high, rest), low),
        };
        self.at.ins().bor(high, low)
    }
}
