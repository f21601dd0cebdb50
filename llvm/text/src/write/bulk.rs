//! A long constant that edits have spread over many operands is written once, and given a name.

use std::collections::BTreeMap;

use ops::Host;
use ops::{Lane, Op, Type};

use crate::function::{Function, State, Value};

/// How many new copies of a long constant are written out.
const MAX_COPIES: usize = 4;

impl Function<'_> {
    #[cold]
    pub(super) fn share_bulk(&mut self) {
        let is_bulky = |value: Value| self.nodes[value].state.contains(State::BULKY);
        // For each constant, the operands that would be new copies, and an instruction that it replaces.
        let mut copies = BTreeMap::<Value, (Vec<usize>, Option<Value>)>::new();
        for value in self.listed_from(self.blocks[0].label.0) {
            let node = &self.nodes[value];
            if node.state.contains(State::ERASED) {
                if let Some(&new) = self.replacements.get(&value)
                    && is_bulky(new)
                    && !node.state.contains(State::BUILT)
                {
                    copies.entry(new).or_default().1 = Some(value);
                }
                continue;
            }
            // A shuffle's mask must be written in place.
            let count = if node.operation.op == Op::ShuffleVector { 2 } else { usize::MAX };
            for index in node.operands().take(count) {
                let operand = &self.uses[index];
                let is_new = operand.value != operand.written
                    || node.state.intersects(State::BUILT | State::REBUILT);
                if is_new && is_bulky(operand.value) {
                    copies.entry(operand.value).or_default().0.push(index);
                }
            }
        }
        let Some(first) = self.first_insertion_point(self.order[0]) else { return };
        for (constant, (operands, origin)) in copies {
            if operands.len() <= MAX_COPIES {
                continue;
            }
            // Unlike a `bitcast` this takes any type, and unlike a `freeze` it changes no lane.
            let ty = self.ty(constant);
            let parts = [self.splat(Type::BOOL, 1), constant, self.intern(ty, &[Lane::Poison])];
            let named = self.build(first, Op::Select.into(), ty, &parts);
            self.set_origin(named, origin);
            for index in operands {
                self.redirect(index, self.uses[index].user, named);
            }
        }
    }
}
