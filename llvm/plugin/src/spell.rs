//! Values as text, for traces.

use ops::{Kind, Op, Slot, Type};

use crate::function::Function;
use crate::node::{State, Value};

impl Function {
    /// An operation or a phi as it now is, any other instruction as LLVM has it, and any other value
    /// with its type.
    pub fn spell(&self, value: Value) -> String {
        let node = &self.nodes[value];
        let op = node.operation.op;
        let is_new = node.is(State::BUILT)
            || node.is(State::LISTED) && (op.is_computed() && op != Op::Gep || op == Op::Phi);
        if !op.is_instruction() {
            return self.typed(value);
        } else if !is_new {
            return self.shim.spell(node.handle, true);
        }
        let operands: Vec<_> =
            self.uses[node.operands()].iter().map(|it| self.typed(it.value)).collect();
        let is_cast = op.signature().is_some_and(|signature| signature.result == Slot::U);
        let to = if is_cast { format!(" to {}", self.spell_type(node.ty)) } else { String::new() };
        format!("{} = {} {}{to}", self.name(value), node.operation, operands.join(", "))
    }

    fn name(&self, value: Value) -> String {
        match &self.nodes[value] {
            node if node.is(State::BUILT) => format!("%t.{}", value.0),
            node => {
                self.shim.spell(node.handle.if_any().unwrap_or_else(|| self.export(node)), false)
            }
        }
    }

    fn typed(&self, value: Value) -> String {
        format!("{} {}", self.spell_type(self.nodes[value].ty), self.name(value))
    }

    fn spell_type(&self, ty: Type) -> String {
        if ty.kind() == Kind::Opaque { self.shim.spell_type(ty.into()) } else { ty.to_string() }
    }
}
