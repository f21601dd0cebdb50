//! Single constants that cross the boundary, after the load and before the replay.

use ops::{Lane, Op};
use smallvec::SmallVec;

use crate::boundary::{self, Handle, Slice};
use crate::function::Function;
use crate::node::{Node, State, Value};

impl Function {
    /// A constant that the shim has just named, if it named one.
    pub fn import(&mut self, constant: Handle) -> Option<Value> {
        let literal = self.shim.describe(constant.if_any()?);
        let lanes = self.shim.view().lanes.get();
        self.constants.of_literal(&mut self.nodes, &literal, lanes).or_else(|| {
            let fresh = self.nodes.0.len() as u32;
            let index = self.shim.index(literal.handle, fresh);
            if index == fresh {
                let state = State::from_bits_retain(literal.marks);
                let node = Node::new(Op::Opaque.into(), literal.ty, state);
                self.nodes.add(Node { handle: literal.handle, ..node });
            }
            Some(Value(index))
        })
    }

    /// LLVM's form of an [`Op::Const`].
    pub fn export(&self, constant: &Node) -> Handle {
        let lanes: SmallVec<[boundary::Lane; 4]> = match constant.word() {
            Some(word) => [Lane::Bits(word.into()).into()].into_iter().collect(),
            None => self.constants.list(constant).iter().map(|&lane| lane.into()).collect(),
        };
        self.shim.make_constant(constant.ty.into(), Slice::of(&lanes))
    }
}
