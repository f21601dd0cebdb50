//! A host with only the required methods, as a JIT that keeps no use lists would write.

use combiner_runtime::ops::{Lane, Op, Operation, Type};
use combiner_runtime::{Host, Simplifier, conformance};
use toy::{Node, Program};

struct Jit(Program);

impl Host for Jit {
    type Value = usize;

    fn index(&self, value: usize) -> usize {
        value
    }
    fn operation(&self, value: usize) -> Operation {
        self.0.operation(value)
    }
    fn ty(&self, value: usize) -> Type {
        self.0.ty(value)
    }
    fn operand_count(&self, value: usize) -> usize {
        self.0.operand_count(value)
    }
    fn operand(&self, value: usize, index: usize) -> usize {
        self.0.operand(value, index)
    }
    fn lane(&self, constant: usize, index: usize) -> Lane {
        self.0.lane(constant, index)
    }
    fn constant(&mut self, ty: Type, lanes: &[Lane]) -> usize {
        self.0.constant(ty, lanes)
    }
    fn build(&mut self, before: usize, operation: Operation, ty: Type, args: &[usize]) -> usize {
        self.0.build(before, operation, ty, args)
    }
    fn supports(&self, op: Op, result: Type, operand: Type) -> bool {
        self.0.supports(op, result, operand)
    }
    fn erase(&mut self, instruction: usize) {
        self.0.erase(instruction);
    }
}

rules_macro::rules! {
    struct Rules = ["tests/jit.opt"];
}

#[test]
fn the_required_methods_are_enough() {
    let mut jit = Jit(Program::default());
    let [x, y] = [0, 1].map(|number| jit.0.push(Node::Argument(number)));
    let sum = jit.0.push(Node::Instruction(Op::Add, vec![x, y]));
    conformance::check_building(&mut jit, sum).unwrap();

    let difference = jit.0.push(Node::Instruction(Op::Sub, vec![sum, y]));
    assert_eq!(Simplifier::default().simplify(&mut jit, &Rules, difference), x);
    assert_eq!(jit.0.code, [sum]);
}
