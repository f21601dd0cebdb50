//! A function as the combiner sees it: LLVM's operations on `i1` to `i64`, with use lists.

use combiner_runtime::ops::{Lane, Op, Operation, Type};
use combiner_runtime::{Declared, Host, Simplifier};
use cranelift_codegen::ir::{Inst, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A value of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub(crate) usize);

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// An operation that is lowered anew.
    Computed,
    Constant(Lane),
    /// A block parameter, or the result of a kept instruction.
    Given(Value),
    /// An instruction that stays where it is. Only its operands may change.
    Kept(Inst),
}

pub(crate) struct Node {
    pub operation: Operation,
    pub ty: Type,
    pub origin: Origin,
    pub operands: SmallVec<[Id; 3]>,
    /// One for each use.
    pub users: SmallVec<[Id; 2]>,
    /// The instructions are a ring through [`Graph::END`].
    previous: Id,
    next: Id,
}

/// One Cranelift function, as a [`Host`].
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    constants: FxHashMap<(Type, Lane), Id>,
    /// The instructions that computed nodes stand for.
    pub(crate) lifted: Vec<Inst>,
    /// If there is one, each operation goes through it as it is lifted.
    pub(crate) simplifier: Option<Simplifier<Id>>,
}

impl Graph {
    pub(crate) const END: Id = Id(0);
    pub(crate) const UNKNOWN: Type = Type::opaque(0);

    pub(crate) fn new(simplifier: Option<Simplifier<Id>>) -> Graph {
        let (nodes, constants, lifted) = Default::default();
        let mut graph = Graph { nodes, constants, lifted, simplifier };
        graph.leaf(Op::Opaque, Graph::UNKNOWN, Origin::Computed);
        graph
    }

    pub(crate) fn leaf(&mut self, op: Op, ty: Type, origin: Origin) -> Id {
        let (id, (operands, users)) = (Id(self.nodes.len()), Default::default());
        self.nodes.push(Node {
            operation: op.into(),
            ty,
            origin,
            operands,
            users,
            previous: id,
            next: id,
        });
        id
    }

    /// The instructions, with each block's after those of the blocks that dominate it.
    pub(crate) fn order(&self) -> impl Iterator<Item = Id> {
        let after = |id: &Id| Some(self.nodes[id.0].next).filter(|&next| next != Graph::END);
        std::iter::successors(after(&Graph::END), after)
    }

    fn drop_use(&mut self, value: Id, user: Id) {
        let users = &mut self.nodes[value.0].users;
        if let Some(at) = users.iter().rposition(|&other| other == user) {
            users.swap_remove(at);
        }
    }
}

impl Host for Graph {
    type Value = Id;

    fn index(&self, value: Id) -> usize {
        value.0
    }

    fn operation(&self, value: Id) -> Operation {
        self.nodes[value.0].operation
    }

    fn ty(&self, value: Id) -> Type {
        self.nodes[value.0].ty
    }

    fn operand_count(&self, value: Id) -> usize {
        self.nodes[value.0].operands.len()
    }

    fn operand(&self, value: Id, index: usize) -> Id {
        self.nodes[value.0].operands[index]
    }

    fn lane(&self, constant: Id, _: usize) -> Lane {
        match self.nodes[constant.0].origin {
            Origin::Constant(lane) => lane,
            _ => unreachable!("only constants have lanes"),
        }
    }

    fn constant(&mut self, ty: Type, lanes: &[Lane]) -> Id {
        if let Some(&known) = self.constants.get(&(ty, lanes[0])) {
            return known;
        }
        let id = self.leaf(Op::Const, ty, Origin::Constant(lanes[0]));
        self.constants.insert((ty, lanes[0]), id);
        id
    }

    fn build(&mut self, before: Id, operation: Operation, ty: Type, operands: &[Id]) -> Id {
        let id = self.leaf(operation.op, ty, Origin::Computed);
        let previous = std::mem::replace(&mut self.nodes[before.0].previous, id);
        self.nodes[previous.0].next = id;
        let node = &mut self.nodes[id.0];
        (node.operation, node.operands) = (operation, operands.into());
        (node.previous, node.next) = (previous, before);
        operands.iter().for_each(|operand| self.nodes[operand.0].users.push(id));
        id
    }

    fn supports(&self, op: Op, result: Type, operand: Type) -> bool {
        use Op::*;
        let exists =
            |ty: Type| ty == Type::BOOL || ty == Type::int(ty.width()) && self.is_legal(ty.width());
        let lowered = match op {
            And | Or | Xor | ICmp | Select | Freeze | Trunc | ZExt | SExt => true,
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | FShl | FShr | Abs
            | SMin | SMax | UMin | UMax | Ctlz | Cttz | Ctpop | BSwap | BitReverse => {
                result != Type::BOOL
            }
            _ => false,
        };
        lowered && exists(result) && exists(operand)
    }

    fn set_operand(&mut self, instruction: Id, index: usize, value: Id) {
        let old = std::mem::replace(&mut self.nodes[instruction.0].operands[index], value);
        self.drop_use(old, instruction);
        self.nodes[value.0].users.push(instruction);
    }

    fn replace_uses(&mut self, old: Id, new: Id) {
        for user in std::mem::take(&mut self.nodes[old.0].users) {
            let operands = self.nodes[user.0].operands.iter_mut();
            operands.filter(|operand| **operand == old).for_each(|operand| *operand = new);
            self.nodes[new.0].users.push(user);
        }
    }

    fn erase(&mut self, instruction: Id) {
        for operand in std::mem::take(&mut self.nodes[instruction.0].operands) {
            self.drop_use(operand, instruction);
        }
        let Node { previous, next, .. } = self.nodes[instruction.0];
        (self.nodes[previous.0].next, self.nodes[next.0].previous) = (next, previous);
    }

    fn is_removable(&self, instruction: Id) -> bool {
        self.operation(instruction).op != Op::Other
    }

    fn use_count(&self, value: Id) -> usize {
        self.nodes[value.0].users.len()
    }

    fn users(&self, value: Id) -> impl Iterator<Item = Id> {
        self.nodes[value.0].users.iter().copied()
    }

    fn instructions(&mut self, out: &mut Vec<Id>) {
        out.extend(self.order());
    }

    fn declared(&self, value: Id) -> Declared {
        let mut declared = Declared::default();
        declared.no_undef = matches!(self.nodes[value.0].origin, Origin::Given(_));
        declared
    }

    fn is_legal(&self, width: u32) -> bool {
        matches!(width, 8 | 16 | 32 | 64)
    }
}
