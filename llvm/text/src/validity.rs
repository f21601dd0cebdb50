//! What LLVM's verifier asks of an operand beyond its type, and keeping edits within that.

use ops::Host;
use ops::{Op, Type};

use crate::attributes::Traits;
use crate::function::{Function, State, Value};

impl Function<'_> {
    /// Makes an instruction one that is neither replaced nor looked into.
    fn hide(&mut self, value: Value) {
        let node = &mut self.nodes[value];
        if node.operation.op == Op::Phi {
            node.state |= State::PAD;
        }
        if node.operation.op.is_instruction() {
            node.operation = Op::Other.into();
        }
    }

    /// Keeps `value` in its form, and the addresses that the verifier would follow it back to.
    pub(crate) fn pin(&mut self, mut value: Value) {
        while self.nodes[value].operation.op.is_instruction()
            && !self.nodes[value].state.contains(State::PINNED)
        {
            self.nodes[value].state |= State::PINNED;
            self.hide(value);
            if matches!(self.opcode(value), "getelementptr" | "bitcast" | "addrspacecast") {
                value = self.operand(value, 0);
            }
        }
    }

    /// Leaves the combiner nothing to change.
    pub(crate) fn hide_all(&mut self) {
        for value in (0..self.nodes.0.len() as u32).map(Value) {
            self.hide(value);
            self.nodes[value].state -= State::REMOVABLE;
        }
    }

    /// Whether the name that a new call of `op` needs is that of something else.
    #[cold]
    pub(crate) fn is_name_taken(&self, op: Op, result: Type, operand: Type) -> bool {
        let global = |name: String| self.module.global_names.text(name.as_bytes());
        (op.intrinsic_name(result, operand).and_then(global))
            .is_some_and(|index| self.module.globals[index as usize].is_impostor)
    }

    /// Whether the operand that is `index` in `uses` may become `value`.
    pub(crate) fn accepts(&self, index: usize, value: Value) -> bool {
        let (user, new) = (&self.nodes[self.uses[index].user], &self.nodes[value]);
        if user.operation.op != Op::Other || new.state.contains(State::LOCAL) {
            return true;
        }
        if new.operation.op == Op::Const {
            return !user.state.contains(State::FUSSY) || self.bits(value).is_some();
        }
        let is_callee = index + 1 == user.operands().end
            && matches!(self.opcode(self.uses[index].user), "call" | "invoke");
        !is_callee || self.may_call_directly(self.uses[index].user, value)
    }

    /// A direct call may not have every bundle, must suit its callee's special parameters and
    /// its convergence, and needs a place in the source if it may be inlined.
    #[cold]
    fn may_call_directly(&self, call: Value, callee: Value) -> bool {
        let (call, callee) = (&self.nodes[call], &self.nodes[callee]);
        let is_plain = || {
            let signature = self.types.borrow_mut().signature(callee.detail);
            signature.is_none_or(|it| !it.traits.intersects(Traits::SLOT | Traits::UNKNOWN))
        };
        !call.state.contains(State::FUSSY)
            && callee.state.contains(State::GLOBAL)
            && !self.module.globals[callee.detail as usize].traits.contains(Traits::CONVERGENT)
            && is_plain()
            && (!self.traits.contains(Traits::DEBUG) || !self.location(call.span()).is_empty())
    }
}
