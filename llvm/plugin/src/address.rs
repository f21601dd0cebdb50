//! A `getelementptr` as `base + index * scale + offset`, and back.
//!
//! One of LLVM's has its base and its variable indices for operands. One that is built has those four.

use std::cmp::Ordering;

use ops::{Const, Flags, Host, Kind, Op, Type};

use crate::constants::Constants;
use crate::function::{Function, Gep};
use crate::node::{Node, Nodes, State, Value};

/// The sum of a `gep` with no index or one plain variable, which nearly all are.
#[inline(always)]
pub fn usual_sum(
    nodes: &mut Nodes,
    constants: &mut Constants,
    gep: Value,
    distances: &[i64],
) -> Option<[Value; 4]> {
    let Node { ty, count, near, state, .. } = nodes[gep];
    let (word, [base, index]) = (Type::int(64), near.map(Value));
    let is_variable = || nodes[index].is(State::LOCAL) && nodes[index].ty.is_int();
    if ty.width() != 64
        || !state.contains(State::SUMMABLE)
        || count > 2
        || count == 2 && !is_variable()
    {
        return None;
    }
    let zero = constants.word(nodes, word, 0);
    let mut constant = |n: i64| constants.word(nodes, word, n as u64);
    let offset = constant(distances[0]);
    Some(if count == 1 {
        [base, zero, zero, offset]
    } else {
        [base, index, constant(distances[1]), offset]
    })
}

impl Function {
    #[inline]
    pub fn sum(&mut self, gep: Value) -> Option<[Value; 4]> {
        let node = &self.nodes[gep];
        match node.operation.op {
            Op::Gep if node.is(State::BUILT) => {
                Some(std::array::from_fn(|index| self.uses[node.first as usize + index].value))
            }
            Op::Gep => self.geps[node.detail as usize].sum.unwrap_or_else(|| self.find_sum(gep)),
            Op::Opaque if node.is(State::SUMMABLE) => self.geps[node.detail as usize].sum?,
            Op::Opaque if !node.is(State::LOCAL | State::DECLARES) => self.keep_constant_sum(gep),
            _ => None,
        }
    }

    #[inline(never)]
    fn find_sum(&mut self, gep: Value) -> Option<[Value; 4]> {
        let sum = self.add_up(gep);
        *self.geps[self.nodes[gep].detail as usize].sum.insert(sum)
    }

    /// Constants that overflow would make the sum's flags mean something else.
    fn add_up(&mut self, gep: Value) -> Option<[Value; 4]> {
        let node = Some(self.nodes[gep]).filter(|node| node.is(State::SUMMABLE))?;
        let (word, view) = (Type::int(node.ty.width()), self.shim.view());
        let fitted = |n: i128| (Const::int(word, n).signed() == n).then_some(n);
        let distances = &view.distances.get()[self.geps[node.detail as usize].distances as usize..];
        let (mut variable, mut offset) = (None, i128::from(distances[0]));
        for (operand, &stride) in self.uses[node.operands()].iter().zip(distances).skip(1) {
            self.ty(operand.value).is_int().then_some(())?;
            match self.number(operand.value).map(Const::signed) {
                Some(count) => {
                    let is_unsigned = node.operation.flags.contains(Flags::NUW);
                    (!is_unsigned || count >= 0 || stride <= 1).then_some(())?;
                    offset += fitted(fitted(count)? * i128::from(stride))?;
                }
                None if variable.is_none() => variable = Some((operand.value, stride)),
                None => return None,
            }
        }
        let (zero, offset) = (self.integer(word, 0), self.integer(word, fitted(offset)?));
        let (index, stride) = variable.unwrap_or((zero, 0));
        Some([Value(node.near[0]), index, self.integer(word, stride.into()), offset])
    }

    #[inline(never)]
    fn keep_constant_sum(&mut self, constant: Value) -> Option<[Value; 4]> {
        let sum = self.constant_sum(constant);
        let node = &mut self.nodes[constant];
        (node.state, node.detail) = (node.state | State::SUMMABLE, self.geps.len() as u32);
        self.geps.push(Gep { distances: 0, flags: Flags::NONE, sum: Some(sum) });
        sum
    }

    fn constant_sum(&mut self, constant: Value) -> Option<[Value; 4]> {
        let (Node { ty, handle, .. }, mut offset) = (self.nodes[constant], 0);
        (ty.kind() == Kind::Ptr).then_some(())?;
        let base = self.import(self.shim.constant_base(handle, &mut offset))?;
        let [zero, offset] = [0, offset].map(|n| self.integer(Type::int(ty.width()), n.into()));
        Some([base, zero, zero, offset])
    }

    fn integer(&mut self, word: Type, number: i128) -> Value {
        self.constants.word(&mut self.nodes, word, Const::int(word, number).bits() as u64)
    }

    /// The flags to give one of LLVM's. There they bind each index in turn, so what was proved of the
    /// sum may be written only if it is one step. To leave a flag out is always right.
    pub fn written_gep_flags(&mut self, gep: Value) -> Flags {
        let node = &self.nodes[gep];
        let (flags, old) = (node.operation.flags, self.geps[node.detail as usize].flags);
        if node.is(State::STEPPED) {
            return if flags.contains(Flags::RANGE) { flags & old } else { Flags::NONE };
        }
        let offset = self.sum(gep).and_then(|[.., offset]| self.number(offset));
        if offset.is_some_and(|offset| offset.signed() >= 0) {
            flags
        } else {
            flags & (old | !Flags::NUW)
        }
    }

    /// The index and the stride of the one `getelementptr` that a built `gep` is. What that cannot say
    /// is computed before it, by the very steps that define the operation.
    pub fn lower(&mut self, gep: Value) -> (Value, u64) {
        let [index, scale, offset] = [1, 2, 3].map(|place| self.operand(gep, place));
        let [count, stride, start] =
            [index, scale, offset].map(|it| self.number(it).map(Const::signed));
        match (count, stride, start) {
            (Some(0), ..) => return (offset, 1),
            (_, Some(stride @ 0..0x1_0000_0000), Some(0)) => return (index, stride as u64),
            _ => {}
        }
        let (word, flags) = (Type::int(self.ty(gep).width()), self.operation(gep).flags);
        let mut wrap = flags & Flags::NUW;
        wrap.set(Flags::NSW, flags.intersects(Flags::NUSW | Flags::INBOUNDS));
        let mut amount = match self.ty(index).width().cmp(&word.width()) {
            Ordering::Less => self.insert(gep, Op::SExt.into(), word, &[index]),
            Ordering::Greater => self.insert(gep, Op::Trunc.with(wrap), word, &[index]),
            Ordering::Equal => index,
        };
        for (op, operand, is_idle) in
            [(Op::Mul, scale, stride == Some(1)), (Op::Add, offset, start == Some(0))]
        {
            if !is_idle {
                amount = self.insert(gep, op.with(wrap), word, &[amount, operand]);
            }
        }
        (amount, 1)
    }
}
