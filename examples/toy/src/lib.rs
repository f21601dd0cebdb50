//! A toy IR of 32-bit arithmetic with no control flow, and all that peep needs to optimise it.
//!
//! ```
//! use combiner_runtime::{Combiner, Host, ops::Lane, ops::Op};
//! use toy::{Mine, Node, Program, WORD};
//!
//! let mut program = Program::default();
//! let operands = vec![program.push(Node::Argument(0)), program.constant(WORD, &[Lane::Bits(9)])];
//! let product = program.push(Node::Instruction(Op::Mul, operands));
//! program.push(Node::Instruction(Op::Other, vec![product]));
//! assert_eq!(Combiner::new().run(&mut program, &Mine).steps, 1);
//! assert_eq!(program.run(&[5]), [45]);
//! ```

use combiner_runtime::ops::{Lane, Op, Operation, Type};
use combiner_runtime::{Declared, Host};

rules_macro::rules! {
    /// This project's own rules.
    pub struct Mine = ["rules/mine.opt"];
}

/// The one type.
pub const WORD: Type = Type::int(32);

/// What defines a value. A value is its place in [`Program::nodes`].
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// The argument with this number.
    Argument(usize),
    /// A constant. Rules compute with constants of other types too, so each keeps its own.
    Constant(Type, Lane),
    /// An operation on two values; `Op::Other` prints its one operand.
    Instruction(Op, Vec<usize>),
}

/// A function.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Every value that was ever made.
    pub nodes: Vec<Node>,
    /// The instructions, in the order in which they run.
    pub code: Vec<usize>,
}

impl Program {
    /// Adds a value; an instruction goes at the end.
    pub fn push(&mut self, node: Node) -> usize {
        if matches!(node, Node::Instruction(..)) {
            self.code.push(self.nodes.len());
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// What the program prints. The toy promises nothing of a shift by 32 or more, so its shift is `shl`.
    pub fn run(&self, arguments: &[u32]) -> Vec<u32> {
        let leaf = |node: &Node| match *node {
            Node::Argument(number) => arguments[number],
            Node::Constant(_, Lane::Bits(bits)) => bits as u32,
            _ => 0,
        };
        let (mut values, mut printed): (Vec<u32>, _) =
            (self.nodes.iter().map(leaf).collect(), vec![]);
        for &at in &self.code {
            let read = |index| values[self.operand(at, index)];
            match self.operation(at).op {
                Op::Add => values[at] = read(0).wrapping_add(read(1)),
                Op::Sub => values[at] = read(0).wrapping_sub(read(1)),
                Op::Mul => values[at] = read(0).wrapping_mul(read(1)),
                Op::Shl => values[at] = read(0).wrapping_shl(read(1)),
                Op::Xor => values[at] = read(0) ^ read(1),
                _ => printed.push(read(0)),
            }
        }
        printed
    }

    fn operands(&self, value: usize) -> &[usize] {
        if let Node::Instruction(_, operands) = &self.nodes[value] { operands } else { &[] }
    }
}

impl Host for Program {
    type Value = usize;

    fn index(&self, value: usize) -> usize {
        value
    }

    fn operation(&self, value: usize) -> Operation {
        match self.nodes[value] {
            Node::Argument(_) => Op::Opaque.into(),
            Node::Constant(..) => Op::Const.into(),
            Node::Instruction(op, _) => op.into(),
        }
    }

    fn ty(&self, value: usize) -> Type {
        match self.nodes[value] {
            Node::Constant(ty, _) => ty,
            Node::Instruction(Op::Other, _) => Type::opaque(0),
            _ => WORD,
        }
    }

    fn operand_count(&self, value: usize) -> usize {
        self.operands(value).len()
    }

    fn operand(&self, value: usize, index: usize) -> usize {
        self.operands(value)[index]
    }

    fn lane(&self, constant: usize, _: usize) -> Lane {
        let Node::Constant(_, lane) = self.nodes[constant] else { unreachable!("not a constant") };
        lane
    }

    fn constant(&mut self, ty: Type, lanes: &[Lane]) -> usize {
        let node = Node::Constant(ty, lanes[0]);
        self.nodes.iter().position(|known| *known == node).unwrap_or_else(|| self.push(node))
    }

    fn build(&mut self, before: usize, operation: Operation, _: Type, operands: &[usize]) -> usize {
        let value = self.push(Node::Instruction(operation.op, operands.to_vec()));
        let place = self.code.iter().position(|&other| other == before).expect("an instruction");
        self.code[place..].rotate_right(1);
        value
    }

    fn supports(&self, op: Op, result: Type, _: Type) -> bool {
        result == WORD && matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Xor)
    }

    fn erase(&mut self, instruction: usize) {
        self.code.retain(|&other| other != instruction);
    }

    // A fact of our own: arguments are real numbers, never undef or poison.
    fn declared(&self, value: usize) -> Declared {
        let mut declared = Declared::default();
        declared.no_undef = matches!(self.nodes[value], Node::Argument(_));
        declared
    }

    // The rest keeps uses, by searching. A real IR would keep lists, and a JIT leaves these out.

    fn set_operand(&mut self, instruction: usize, index: usize, value: usize) {
        if let Node::Instruction(_, operands) = &mut self.nodes[instruction] {
            operands[index] = value;
        }
    }

    fn replace_uses(&mut self, old: usize, new: usize) {
        for node in &mut self.nodes {
            if let Node::Instruction(_, operands) = node {
                operands.iter_mut().filter(|used| **used == old).for_each(|used| *used = new);
            }
        }
    }

    fn is_removable(&self, instruction: usize) -> bool {
        self.operation(instruction).op != Op::Other
    }

    fn use_count(&self, value: usize) -> usize {
        self.users(value).count()
    }

    fn users(&self, value: usize) -> impl Iterator<Item = usize> {
        let uses = move |&user: &usize| {
            self.operands(user).iter().filter(move |&&used| used == value).map(move |_| user)
        };
        self.code.iter().flat_map(uses)
    }

    fn instructions(&mut self, out: &mut Vec<usize>) {
        out.extend(&self.code);
    }
}
