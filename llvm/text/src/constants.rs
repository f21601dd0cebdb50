//! Constants that lanes cannot say: showing an expression's operation, and making new ones.

use ops::{Flags, Host, Kind, Lane, Op, Operation, Spelling, Type};
use smallvec::SmallVec;

use crate::function::{Expression, Function, Gep, MAX_SLIM_BYTES, Node, State, Value};
use crate::spell::put_number;
use crate::write::print::flags;

/// The most members of an aggregate that is made.
const MAX_MEMBERS: u64 = 64;

/// Whether LLVM has a constant expression for `op`, an address aside.
pub(crate) fn is_expression(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | BitCastBig)
        || matches!(op, ExtractElement | InsertElement | ShuffleVector)
}

impl Function<'_> {
    /// Gives the expressions their operands, which could not lie among those of an instruction.
    pub(crate) fn show_expressions(&mut self) {
        while let Some(Expression { value, op, operands }) = self.expressions.pop() {
            self.nodes[value].operation = op.into();
            self.attach(value, &operands);
        }
    }

    /// Whether undef may be anywhere in a constant, even in one that lists no lanes.
    pub(crate) fn may_hold_undef(&self, constant: Value) -> bool {
        let node = &self.nodes[constant];
        if node.operation.op == Op::Const {
            return self.lanes_of(constant).contains(&Lane::Undef);
        }
        let mut text = Vec::new();
        self.write_value(constant, &mut text);
        text.split(|byte| b" ,()<>[]{}".contains(byte)).any(|word| word == b"undef")
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn make_constant(&mut self, instruction: Value) -> Option<Value> {
        let (node, op) = (self.nodes[instruction], self.operation(instruction).op);
        let operands: SmallVec<[Value; 4]> =
            self.uses[node.operands()].iter().map(|operand| operand.value).collect();
        let is_short = |&it: &Value| !self.nodes[it].state.intersects(State::LOCAL | State::BULKY);
        operands.iter().all(is_short).then_some(())?;
        // LLVM may read an expression on undef as undef, which can be more values. An insertion only moves it.
        let has_undef = operands.iter().any(|&it| self.may_hold_undef(it));
        (!has_undef || matches!(op, Op::InsertValue | Op::InsertElement)).then_some(())?;
        match (op, op.spelling()) {
            (Op::Gep, _) => self.make_address(instruction, &operands),
            (Op::InsertValue, _) => {
                let path = self.path(operands[2]);
                self.with_member(operands[0], &path, operands[1])
            }
            // LLVM would read the constant as null, which has no provenance.
            (Op::IntToPtr, _) if self.lanes_of(operands[0]).contains(&Lane::Bits(0)) => None,
            (Op::IntToPtr, _)
                if node.ty.lanes().is_vector() && self.lanes_of(operands[0]).is_empty() =>
            {
                None
            }
            (_, Spelling::Instruction(keyword)) if is_expression(op) => {
                let mut text = format!("{keyword} (").into_bytes();
                self.write_list(&operands, &mut text);
                if operands.len() == 1 {
                    text.extend(b" to ");
                    self.write_type(node.ty, &mut text);
                }
                text.push(b')');
                self.spelt(op.into(), node.ty, text, |function, new| {
                    function.attach(new, &operands)
                })
            }
            _ => None,
        }
    }

    fn make_address(&mut self, gep: Value, operands: &[Value]) -> Option<Value> {
        let Node { operation, ty, state, detail, .. } = self.nodes[gep];
        let mut text = b"getelementptr".to_vec();
        flags(operation.flags - Flags::RANGE, &mut text);
        if state.contains(State::FLAT) {
            let (amount, stride) = self.one_step([operands[1], operands[2], operands[3]])?;
            put_number(&mut text, " ([", stride);
            text.extend(b" x i8], ");
            self.write_list(&[operands[0], amount], &mut text);
        } else {
            // No constant steps over a scalable type.
            let element = self.geps[detail as usize].element;
            self.types.get_mut().extent(element)?;
            text.extend(b" (");
            self.write_type(element, &mut text);
            text.extend(b", ");
            self.write_list(operands, &mut text);
        }
        text.push(b')');
        let sum = self.flat_address(gep).filter(|&[base, ..]| self.ty(base) == ty);
        self.spelt(Op::Opaque.with(operation.flags), ty, text, |function, new| {
            let node = &mut function.nodes[new];
            (node.state, node.detail) = (node.state | State::SUMMED, function.geps.len() as u32);
            function.geps.push(Gep { element: ty, sum: Some(sum) });
        })
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    pub(crate) fn path(&self, indices: Value) -> SmallVec<[u128; 2]> {
        let lanes = self.lanes_of(indices).iter().cycle().take(self.ty(indices).lanes().count());
        lanes.filter_map(|lane| lane.bits()).collect()
    }

    fn with_member(&mut self, whole: Value, path: &[u128], member: Value) -> Option<Value> {
        let Some((&place, rest)) = path.split_first() else { return Some(member) };
        let ty = Some(self.ty(whole)).filter(|ty| ty.kind() == Kind::Opaque)?;
        let mut members = Vec::new();
        while let Some(of) = self.types.get_mut().member(ty, members.len() as u64).ok()? {
            let is_plain = !self.types.get_mut().is_restricted(of);
            (is_plain && (members.len() as u64) < MAX_MEMBERS).then_some(())?;
            members.push(match *self.lanes_of(whole) {
                [lane] => self.intern(of, &[lane]),
                _ => self.written_field(whole, members.len())?,
            });
        }
        members[place as usize] = self.with_member(*members.get(place as usize)?, rest, member)?;
        let [open, close] = self.types.get_mut().brackets(ty)?;
        let mut text = open.as_bytes().to_vec();
        self.write_list(&members, &mut text);
        text.extend(close.as_bytes());
        self.spelt(Op::Opaque.into(), ty, text, |function, new| {
            function.members.insert(new, members);
        })
    }

    fn write_list(&self, values: &[Value], out: &mut Vec<u8>) {
        for (index, &value) in values.iter().enumerate() {
            out.extend(if index == 0 { "" } else { ", " }.as_bytes());
            self.write_typed(value, out);
        }
    }

    /// The constant with this text, unless that is long. `complete` is given one that is new.
    fn spelt(
        &mut self,
        operation: Operation,
        ty: Type,
        text: Vec<u8>,
        complete: impl FnOnce(&mut Self, Value),
    ) -> Option<Value> {
        (text.len() <= MAX_SLIM_BYTES).then_some(())?;
        let key = (ty, text);
        if let Some(&known) = self.symbols.get(&(ty, &key.1[..])).or(self.made.get(&key)) {
            return Some(known);
        }
        let start = self.spellings.len() as u32;
        self.spellings.extend(&key.1);
        let end = self.spellings.len() as u32;
        let value = self.nodes.add(Node { start, end, ..Node::new(operation, ty, State::SPELT) });
        self.made.insert(key, value);
        complete(self, value);
        Some(value)
    }
}
