//! From Cranelift's instructions to operations that give the same value, and are never poison.

use combiner_runtime::ops::{Const, Flags, Lane, Op, Operation, Pred, Type};
use combiner_runtime::{Host, Simplifier};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{DataFlowGraph, Function, Inst, InstructionData, Opcode, Value};
use smallvec::SmallVec;

use crate::graph::{Graph, Id, Origin};

/// The instructions that mean the same in both IRs, wherever the operation is defined.
pub(crate) const SAME: [(Opcode, Op); 23] = [
    (Opcode::Iadd, Op::Add),
    (Opcode::Isub, Op::Sub),
    (Opcode::Imul, Op::Mul),
    (Opcode::Udiv, Op::UDiv),
    (Opcode::Sdiv, Op::SDiv),
    (Opcode::Urem, Op::URem),
    (Opcode::Srem, Op::SRem),
    (Opcode::Band, Op::And),
    (Opcode::Bor, Op::Or),
    (Opcode::Bxor, Op::Xor),
    (Opcode::Ishl, Op::Shl),
    (Opcode::Ushr, Op::LShr),
    (Opcode::Sshr, Op::AShr),
    (Opcode::Smin, Op::SMin),
    (Opcode::Smax, Op::SMax),
    (Opcode::Umin, Op::UMin),
    (Opcode::Umax, Op::UMax),
    (Opcode::Iabs, Op::Abs),
    (Opcode::Clz, Op::Ctlz),
    (Opcode::Ctz, Op::Cttz),
    (Opcode::Popcnt, Op::Ctpop),
    (Opcode::Bswap, Op::BSwap),
    (Opcode::Bitrev, Op::BitReverse),
];

pub(crate) const PREDICATES: [(IntCC, Pred); 10] = [
    (IntCC::Equal, Pred::EQ),
    (IntCC::NotEqual, Pred::NE),
    (IntCC::UnsignedLessThan, Pred::ULT),
    (IntCC::UnsignedLessThanOrEqual, Pred::ULE),
    (IntCC::UnsignedGreaterThan, Pred::UGT),
    (IntCC::UnsignedGreaterThanOrEqual, Pred::UGE),
    (IntCC::SignedLessThan, Pred::SLT),
    (IntCC::SignedLessThanOrEqual, Pred::SLE),
    (IntCC::SignedGreaterThan, Pred::SGT),
    (IntCC::SignedGreaterThanOrEqual, Pred::SGE),
];

fn type_of(dfg: &DataFlowGraph, value: Value) -> Type {
    let ty = dfg.value_type(value);
    if ty.is_int() && ty.bits() <= 64 { Type::int(ty.bits()) } else { Graph::UNKNOWN }
}

impl Graph {
    /// Reads a function. Blocks that cannot be reached are removed from it.
    pub fn lift(function: &mut Function) -> Graph {
        Graph::lift_with(function, None)
    }

    pub(crate) fn lift_with(function: &mut Function, simplifier: Option<Simplifier<Id>>) -> Graph {
        function.dfg.resolve_all_aliases();
        let tree =
            DominatorTree::with_function(function, &ControlFlowGraph::with_function(function));
        let unreachable = function.layout.blocks().filter(|&block| !tree.is_reachable(block));
        for block in unreachable.collect::<Vec<_>>() {
            while let Some(inst) = function.layout.first_inst(block) {
                function.layout.remove_inst(inst);
            }
            function.layout.remove_block(block);
        }

        let (mut graph, dfg) = (Graph::new(simplifier), &function.dfg);
        let mut ids = SecondaryMap::<Value, Id>::with_default(Graph::END);
        let given = |graph: &mut Graph, value| {
            graph.leaf(Op::Opaque, type_of(dfg, value), Origin::Given(value))
        };
        for &block in tree.cfg_rpo() {
            dfg.block_params(block).iter().for_each(|&value| ids[value] = given(&mut graph, value));
            for inst in function.layout.block_insts(block) {
                let args: SmallVec<[Id; 4]> =
                    dfg.inst_values(inst).map(|value| ids[value]).collect();
                if let Some(id) = graph.lift_instruction(dfg, inst, &args) {
                    ids[dfg.first_result(inst)] = id;
                    graph.lifted.push(inst);
                } else {
                    let kept = graph.build(Graph::END, Op::Other.into(), Graph::UNKNOWN, &args);
                    graph.nodes[kept.0].origin = Origin::Kept(inst);
                    dfg.inst_results(inst)
                        .iter()
                        .for_each(|&value| ids[value] = given(&mut graph, value));
                }
            }
        }
        graph
    }

    fn append(&mut self, operation: impl Into<Operation>, ty: Type, operands: &[Id]) -> Id {
        let id = self.build(Graph::END, operation.into(), ty, operands);
        let Some(mut simplifier) = self.simplifier.take() else { return id };
        let id = simplifier.simplify(self, &patterns::Library, id);
        self.simplifier = Some(simplifier);
        id
    }

    fn int(&mut self, ty: Type, value: i128) -> Id {
        self.constant(ty, &[Lane::Bits(Const::int(ty, value).bits())])
    }

    pub(crate) fn known(&self, value: Id) -> Option<Const> {
        match self.nodes[value.0].origin {
            Origin::Constant(lane) => Some(Const::new(self.ty(value), lane.bits()?)),
            _ => None,
        }
    }

    fn is_not_zero(&mut self, value: Id) -> Id {
        let zero = self.int(self.ty(value), 0);
        self.append(Operation::compare(Pred::NE, Flags::NONE), Type::BOOL, &[value, zero])
    }

    fn resized(&mut self, value: Id, ty: Type) -> Id {
        match self.ty(value).width() {
            from if from < ty.width() => self.append(Op::ZExt, ty, &[value]),
            from if from > ty.width() => self.append(Op::Trunc, ty, &[value]),
            _ => value,
        }
    }

    /// `None` for an instruction that is kept as it is.
    fn lift_instruction(&mut self, dfg: &DataFlowGraph, inst: Inst, args: &[Id]) -> Option<Id> {
        let &[result] = dfg.inst_results(inst) else { return None };
        let (ty, data) = (type_of(dfg, result), dfg.insts[inst]);
        if !ty.is_int() || args.iter().any(|&arg| !self.ty(arg).is_int()) {
            return None;
        }
        let mut with_constant = |op: Op, value: i128| {
            let constant = self.int(ty, value);
            self.append(op, ty, &[constant, args[0]])
        };
        Some(match (data.opcode(), data) {
            (Opcode::Iconst, InstructionData::UnaryImm { imm, .. }) => {
                self.int(ty, imm.bits().into())
            }
            (Opcode::Icmp, InstructionData::IntCompare { cond, .. }) => {
                let &(_, pred) = PREDICATES.iter().find(|(code, _)| *code == cond)?;
                let holds = self.append(Operation::compare(pred, Flags::NONE), Type::BOOL, args);
                self.append(Op::ZExt, ty, &[holds])
            }
            (Opcode::Select, _) => {
                let condition = self.is_not_zero(args[0]);
                self.append(Op::Select, ty, &[condition, args[1], args[2]])
            }
            (Opcode::Bmask, _) => {
                let condition = self.is_not_zero(args[0]);
                self.append(Op::SExt, ty, &[condition])
            }
            (Opcode::Bnot, _) => with_constant(Op::Xor, -1),
            (Opcode::Ineg, _) => with_constant(Op::Sub, 0),
            (Opcode::Uextend | Opcode::Ireduce, _) => self.resized(args[0], ty),
            (Opcode::Sextend, _) => self.append(Op::SExt, ty, args),
            (opcode @ (Opcode::Rotl | Opcode::Rotr), _) => {
                let amount = self.resized(args[1], ty);
                let op = if opcode == Opcode::Rotl { Op::FShl } else { Op::FShr };
                self.append(op, ty, &[args[0], args[0], amount])
            }
            (opcode, _) => {
                self.lift_same(SAME.iter().find(|(same, _)| *same == opcode)?.1, ty, args)?
            }
        })
    }

    fn lift_same(&mut self, op: Op, ty: Type, args: &[Id]) -> Option<Id> {
        let second = match op {
            Op::Shl | Op::LShr | Op::AShr => {
                let (amount, mask) =
                    (self.resized(args[1], ty), self.int(ty, i128::from(ty.width()) - 1));
                self.append(Op::And, ty, &[amount, mask])
            }
            Op::Abs | Op::Ctlz | Op::Cttz => self.int(Type::BOOL, 0),
            // A trap must stay, but undefined behaviour need not.
            _ if op.may_trap() => {
                let divisor = self.known(args[1])?.signed();
                (divisor != 0 && divisor != -1).then_some(args[1])?
            }
            _ => return Some(self.append(op, ty, args)),
        };
        Some(self.append(op, ty, &[args[0], second]))
    }
}
