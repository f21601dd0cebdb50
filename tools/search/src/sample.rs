//! Inputs on which to tell expressions apart.
//!
//! Random numbers almost never make an equality true or meet a flag, so a sample is also steered:
//! a value is chosen for an instruction, and is worked back to an input.

use fastrand::Rng;
use ops::{Analysis, Const, Op, Type, mask};
use smallvec::{SmallVec, smallvec};

use crate::expression::{Instruction, Lane, Nodes, apply, evaluate};
use crate::{Expression, Node};

/// The value of each node. The root is not poison.
pub(crate) type Sample = SmallVec<[Lane; 16]>;

pub(crate) struct Sampler<'a> {
    expression: &'a Expression,
    rng: Rng,
    /// The numbers that the expression and its bounds mention.
    numbers: SmallVec<[Const; 16]>,
    inputs: SmallVec<[usize; 4]>,
    instructions: SmallVec<[usize; 8]>,
}

impl<'a> Sampler<'a> {
    pub fn new(expression: &'a Expression) -> Self {
        let constants = expression.nodes.iter().filter_map(|node| match node {
            Node::Const(constant) => Some(*constant),
            _ => None,
        });
        Sampler {
            expression,
            rng: Rng::with_seed(1),
            numbers: constants.chain(expression.bounds.iter().map(|it| it.answer)).collect(),
            inputs: expression.inputs().collect(),
            instructions: expression.instructions().map(|(at, _)| at).collect(),
        }
    }

    /// As many as `count`, unless the expression is mostly poison.
    pub fn samples(&mut self, count: usize) -> impl Iterator<Item = Sample> {
        (0..4 * count).filter_map(|_| self.sample()).take(count)
    }

    /// The inputs that are seen to matter, when one sample takes an input from the next.
    pub fn needed(&self, samples: &[Sample]) -> Nodes {
        let matters = |&input: &usize| {
            samples.windows(2).any(|pair| {
                let mut mixed = pair[0].clone();
                mixed[input] = pair[1][input];
                evaluate(&self.expression.nodes, &mut mixed, input);
                let root = self.expression.root();
                mixed[root].is_some() && mixed[root] != pair[0][root]
            })
        };
        self.inputs.iter().copied().filter(matters).fold(0, |all, input| all | 1 << input)
    }

    fn sample(&mut self) -> Option<Sample> {
        let (nodes, root) = (&self.expression.nodes, self.expression.root());
        let mut values: Sample = smallvec![None; nodes.len()];
        for at in self.inputs.clone() {
            let drawn = self.draw(nodes[at].ty(), &values);
            values[at] = Some(self.within_bounds(at, drawn)?);
        }
        evaluate(nodes, &mut values, 0);
        for _ in 0..self.rng.u32(..4) {
            let at = self.instructions[self.rng.usize(..self.instructions.len())];
            self.steer(at, &mut values);
        }
        for _ in 0..4 {
            let Some(at) = values.iter().position(Option::is_none) else { break };
            if values[root].is_some() {
                break;
            }
            self.steer(at, &mut values);
        }
        values[root]?;
        // A select may hide poison, and then what takes its place must too.
        if self.rng.u32(..4) == 0 {
            let mut poisoned = values.clone();
            poisoned[self.inputs[self.rng.usize(..self.inputs.len())]] = None;
            evaluate(nodes, &mut poisoned, 0);
            values = if poisoned[root].is_some() { poisoned } else { values };
        }
        Some(values)
    }

    fn draw(&mut self, ty: Type, values: &[Lane]) -> Const {
        let (rng, width) = (&mut self.rng, ty.width());
        let (any, near) = (Const::new(ty, rng.u128(..)), Const::int(ty, rng.i128(-1..=1)));
        let plain = match rng.u32(..12) {
            _ if width == 1 => return any,
            0..3 => return any,
            3 => return Const::int(ty, rng.i128(-8..=16)),
            4 => return Const::new(ty, any.bits() >> rng.u32(..width)),
            5 => return Const::int(ty, any.signed() >> rng.u32(..width)),
            6 => Const::new(ty, 0),
            7 => Const::sign_bit(ty),
            8 => Const::int(ty, if rng.bool() { 1 } else { -1 } << rng.u32(..width)),
            9 => Const::int(ty, values[rng.usize(..values.len())].unwrap_or(any).signed()),
            _ => Const::int(ty, rng.choice(&self.numbers).unwrap_or(&any).signed()),
        };
        plain + near
    }

    /// `value`, or another that the bounds of the input allow.
    fn within_bounds(&mut self, input: usize, mut value: Const) -> Lane {
        let (expression, ty) = (self.expression, value.ty());
        let broken =
            |value| expression.bounds_of(input).find(|it| !it.analysis.allows(it.answer, value));
        for _ in 0..8 {
            let Some(bound) = broken(value) else { return Some(value) };
            let reach = 128 - bound.answer.signed().unsigned_abs().leading_zeros();
            let bits = if self.rng.bool() { reach } else { self.rng.u32(..=reach) };
            let step = Const::new(ty, value.bits() & mask(bits));
            value = match bound.analysis {
                Analysis::KnownZero => value & !bound.answer,
                Analysis::KnownOne => value | bound.answer,
                Analysis::UnsignedLow | Analysis::SignedLow => bound.answer + step,
                _ => bound.answer - step,
            };
        }
        None
    }

    /// Changes an input so that the node `at` is likely to take a value of interest.
    fn steer(&mut self, at: usize, values: &mut Sample) {
        let wanted = self.draw(self.expression.nodes[at].ty(), values);
        self.aim(at, wanted, values);
        evaluate(&self.expression.nodes, values, 0);
    }

    fn aim(&mut self, at: usize, wanted: Const, values: &mut Sample) {
        let nodes = &self.expression.nodes;
        match &nodes[at] {
            Node::Const(_) => {}
            Node::Input(_) => values[at] = self.within_bounds(at, wanted).or(values[at]),
            Node::Instruction(select) if select.operation.op == Op::Select => {
                let takes_first = self.rng.bool();
                self.aim(select.operand(0), Const::bool(takes_first), values);
                self.aim(select.operand(2 - usize::from(takes_first)), wanted, values);
            }
            Node::Instruction(instruction) => {
                let free = instruction.operands().enumerate();
                let free = free.filter(|&(_, at)| !matches!(nodes[at], Node::Const(_)));
                let free: SmallVec<[_; 3]> = free.collect();
                if let Some((index, operand)) = self.rng.choice(free) {
                    let wanted = self.operand_for(instruction, index, wanted, values);
                    self.aim(operand, wanted, values);
                }
            }
        }
    }

    /// A value of one operand with which an instruction may give `wanted`.
    fn operand_for(
        &mut self,
        instruction: &Instruction,
        index: usize,
        wanted: Const,
        values: &[Lane],
    ) -> Const {
        let (operation, at) = (instruction.operation, instruction.operand(index));
        let ty = self.expression.nodes[at].ty();
        let other = instruction.operands().find(|&other| other != at).and_then(|it| values[it]);
        let (other, one) = (other.unwrap_or(Const::new(ty, 0)), Const::new(ty, 1));
        // For the bits that the result does not fix.
        let spare = match self.rng.u32(..4) {
            0 | 1 => Const::new(ty, 0),
            2 => Const::int(ty, -1),
            _ => Const::new(ty, self.rng.u128(..)),
        };
        let (amount, width) = ((other.bits() % u128::from(ty.width())) as u32, ty.width());
        let low = |count: u32| Const::new(ty, mask(count));
        match (operation.op, index) {
            (Op::Add, _) => wanted - other,
            (Op::Sub, 0) => wanted + other,
            (Op::Sub, _) => other - wanted,
            (Op::Xor, _) => wanted ^ other,
            (Op::And, _) => wanted & other | spare & !other,
            (Op::Or, _) => wanted & !other | spare & other,
            (Op::Shl | Op::LShr | Op::AShr, 1) => Const::new(ty, self.rng.u32(..width).into()),
            (Op::Shl, _) => Const::new(ty, wanted.bits() >> amount) | spare & !low(width - amount),
            (Op::LShr | Op::AShr, _) => {
                Const::new(ty, wanted.bits() << amount) | spare & low(amount)
            }
            (Op::Mul, _) => {
                Const::int(ty, wanted.signed().checked_div(other.signed()).unwrap_or(0))
            }
            (Op::UDiv | Op::SDiv, 0) => wanted * other + (spare & (other - one)),
            (Op::Trunc, _) => Const::new(ty, wanted.bits()) | spare & !low(wanted.width()),
            (Op::ICmp, _) => {
                let start = self.rng.usize(..3);
                let near = (start..start + 3).map(|at| other + Const::int(ty, at as i128 % 3 - 1));
                let gives = |&value: &Const| {
                    let both = if index == 0 { [value, other] } else { [other, value] };
                    apply(operation, wanted.ty(), &both.map(Some)) == Some(wanted)
                };
                near.clone().find(gives).unwrap_or(other)
            }
            _ => Const::int(ty, wanted.signed()),
        }
    }
}
