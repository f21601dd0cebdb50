//! Making LLVM's function what the flat one has become. What was built and erased again never reaches LLVM.

use std::mem::take;

use ops::{Flags, Host, Op};
use smallvec::SmallVec;

use crate::boundary::{
    Handle, Shim, Slice, shim_drop_claims, shim_fetch_names, shim_insert, shim_reuse,
    shim_set_flags, shim_set_operand,
};
use crate::function::Function;
use crate::node::{NIL, Node, State, Value};

/// How many instructions have their names fetched together, before they are erased.
const FETCHED: usize = 32;

impl Function {
    /// Says whether anything has changed.
    #[inline(never)]
    pub fn replay(&mut self) -> bool {
        if self.touched.is_empty() {
            return false;
        }
        self.find_heirs();
        self.make_built();
        self.insert_built();
        let mut touched = take(&mut self.touched);
        self.edit(&touched);
        let is_dead = |node: &Node| node.is(State::ERASED) && !node.is(State::REUSED);
        touched.retain(|&value| is_dead(&self.nodes[value]));
        // Users go before their operands, so that debug values are salvaged step by step.
        let mut dead: Vec<_> = touched.iter().map(|&value| self.rank(value)).collect();
        dead.sort_unstable();
        touched.clear();
        touched.extend(dead.iter().rev().map(|&rank| Value(rank as u32)));
        self.erase_dead(&touched);
        self.touched = touched;
        true
    }

    /// Grows from each of LLVM's instructions to those that it dominates. Its low half is the value.
    fn rank(&self, instruction: Value) -> u64 {
        let block = &self.blocks[self.nodes[instruction].block as usize];
        u64::from(block.rank) << 32 | u64::from(instruction.0)
    }

    /// LLVM's instruction at whose place in the source this one is.
    pub fn place_of(&self, instruction: Value) -> Handle {
        self.nodes[self.anchor(instruction)].handle
    }

    /// The first instruction of LLVM's from this one on.
    fn anchor(&self, mut instruction: Value) -> Value {
        while self.nodes[instruction].is(State::BUILT) {
            instruction = Value(self.nodes[instruction].next);
        }
        instruction
    }

    /// LLVM's form of a constant, or of an instruction that has been made.
    #[inline]
    fn handle(&mut self, value: Value) -> Handle {
        if self.nodes[value].handle == Handle::NONE {
            assert_eq!(self.operation(value).op, Op::Const);
            self.nodes[value].handle = self.export(&self.nodes[value]);
        }
        self.nodes[value].handle
    }

    /// Makes each instruction after its operands. Only a phi can be in a cycle, so those start empty.
    fn make_built(&mut self) {
        let mut built = take(&mut self.built);
        built.retain(|&value| !self.nodes[value].is(State::ERASED));
        let mut phis = SmallVec::<[Value; 8]>::new();
        for &value in &built {
            let node = &mut self.nodes[value];
            if node.operation.op == Op::Phi {
                node.handle = self.shim.make_phi(node.ty.into(), node.count);
                phis.push(value);
            }
        }
        for &value in &built {
            self.scratch.push(value.0);
            self.make_waiting();
        }
        for phi in phis {
            let Node { handle, count, detail, .. } = self.nodes[phi];
            for index in 0..count as usize {
                let incoming = self.handle(self.operand(phi, index));
                self.shim.add_incoming(handle, incoming, self.edges[detail as usize + index].0);
            }
        }
        built.append(&mut self.built);
        self.built = built;
    }

    /// Makes those in `scratch`, which is a stack.
    fn make_waiting(&mut self) {
        while let Some(value) = self.scratch.last().copied().map(Value) {
            let is_unmade = |node: &Node| node.is(State::BUILT) && node.handle == Handle::NONE;
            let node = &self.nodes[value];
            let mut operands = self.uses[node.operands()].iter();
            if !is_unmade(node) {
                self.scratch.pop();
            } else if let Some(first) = operands.find(|it| is_unmade(&self.nodes[it.value])) {
                assert!(self.scratch.len() <= self.nodes.0.len(), "a value depends on itself");
                self.scratch.push(first.value.0);
            } else {
                self.make(value);
            }
        }
    }

    fn make(&mut self, value: Value) {
        let Node { operation, ty, count, .. } = self.nodes[value];
        self.nodes[value].handle = if operation.op == Op::Gep {
            let steps = self.built.len();
            let (index, stride) = self.lower(value);
            (steps..self.built.len()).for_each(|step| self.make(self.built[step]));
            let (base, index) = (self.handle(self.operand(value, 0)), self.handle(index));
            let flags = operation.flags.bits();
            self.reuse(value, |shim, old| shim.reuse_gep(old, base, index, stride, flags))
                .unwrap_or_else(|| self.shim.make_gep(base, index, stride, flags))
        } else {
            let operands: SmallVec<[Handle; 4]> =
                (0..count as usize).map(|index| self.handle(self.operand(value, index))).collect();
            let (what, operands) = (self.codes.encode(operation), Slice::of(&operands));
            self.reuse(value, |_, old| shim_reuse(old, what, operands))
                .unwrap_or_else(|| self.shim.make(what, ty.into(), operands))
        };
    }

    /// Its forerunner, if `turn` can make that into `built`.
    fn reuse(&mut self, built: Value, turn: impl Fn(&Shim, Handle) -> bool) -> Option<Handle> {
        let old = self.forerunner(built).filter(|&old| turn(&self.shim, self.nodes[old].handle))?;
        self.nodes[old].state |= State::REUSED;
        self.nodes[built].state |= State::REUSED;
        Some(self.nodes[old].handle)
    }

    /// The instruction of LLVM's with the same operation whose place and uses a built one has taken.
    /// To edit that costs a fraction of making one and erasing the other.
    fn forerunner(&self, built: Value) -> Option<Value> {
        let mut old = Value(self.nodes[built].next);
        while self.nodes[old].state.contains(State::BUILT | State::ERASED) {
            old = Value(self.nodes[old].next);
        }
        let node = &self.nodes[old];
        let is_alike = node.is(State::ERASED) && node.operation.op == self.operation(built).op;
        (is_alike && self.heirs[old.0 as usize] == built.0).then_some(old)
    }

    /// Puts each run of new instructions before the one of LLVM's that follows it.
    fn insert_built(&mut self) {
        for &value in &self.built {
            if self.nodes[value].is(State::LISTED) {
                continue;
            }
            let (anchor, mut first) = (self.anchor(value), value);
            let before = |value: Value| self.nodes.0.get(self.nodes[value].previous as usize);
            while before(first).is_some_and(|node| node.is(State::BUILT)) {
                first = Value(self.nodes[first].previous);
            }
            // It may take the place of a phi, whose debug records come next.
            let head = self.head_before(first);
            let (place, follows_phis) = (self.place_of(head.unwrap_or(anchor)), head.is_some());
            let model = self.nodes[anchor].handle;
            while first != anchor {
                let node = &mut self.nodes[first];
                if !node.is(State::ERASED | State::REUSED) {
                    shim_insert(node.handle, place, model, follows_phis);
                }
                (node.state, first) = (node.state | State::LISTED, Value(node.next));
            }
        }
    }

    /// What follows the phis of a block, if only erased instructions lie between them and `built`.
    fn head_before(&self, mut built: Value) -> Option<Value> {
        loop {
            let previous = Value(self.nodes[built].previous);
            match self.nodes.0.get(previous.0 as usize)? {
                node if node.operation.op == Op::Phi => return Some(built),
                node if node.is(State::ERASED) && !node.is(State::REUSED) => built = previous,
                _ => return None,
            }
        }
    }

    fn edit(&mut self, touched: &[Value]) {
        for &value in touched {
            let node = self.nodes[value];
            if node.is(State::ERASED) {
                continue;
            }
            if node.is(State::NEW_OPERANDS) {
                for index in node.operands() {
                    let (old, new) = (self.shim.operand(index as u32), self.uses[index].value);
                    if new.0 != old.value
                        && let new = self.handle(new)
                        && new != self.nodes[Value(old.value)].handle
                    {
                        shim_set_operand(node.handle, old.slot, new);
                    }
                }
            }
            if node.is(State::NEW_FLAGS) {
                let is_gep = node.operation.op == Op::Gep;
                let flags =
                    if is_gep { self.written_gep_flags(value) } else { node.operation.flags };
                shim_set_flags(node.handle, (flags - Flags::RANGE).bits());
            }
            if node.is(State::STRIPPED) {
                shim_drop_claims(node.handle);
            }
            if node.is(State::SWAPPED) {
                self.shim.swap_successors(node.handle);
            }
        }
    }

    /// Follows each value's uses to where they are now.
    fn find_heirs(&mut self) {
        self.heirs.clear();
        self.heirs.resize(self.nodes.0.len(), NIL);
        for &(old, new) in self.replaced.iter().rev() {
            let further = self.heirs[new.0 as usize];
            let is_gone = self.nodes[new].is(State::ERASED);
            self.heirs[old.0 as usize] = if is_gone && further != NIL { further } else { new.0 };
        }
    }

    /// `dead` is from the last to the first.
    fn erase_dead(&mut self, dead: &[Value]) {
        for some in dead.chunks(FETCHED) {
            let handles: SmallVec<[Handle; FETCHED]> =
                some.iter().map(|&it| self.nodes[it].handle).collect();
            shim_fetch_names(Slice::of(&handles));
            some.iter().for_each(|&value| self.erase_one(value));
        }
    }

    fn erase_one(&mut self, value: Value) {
        let heir = Value(self.heirs[value.0 as usize]);
        // One of LLVM's that is yet to be erased will pass its debug records on in turn.
        let is_there = |node: &&Node| {
            !node.is(State::ERASED) || !node.is(State::BUILT) && self.rank(heir) < self.rank(value)
        };
        let is_new =
            self.nodes.0.get(heir.0 as usize).filter(is_there).map(|it| it.is(State::BUILT));
        let heir = is_new.map_or(Handle::NONE, |_| self.handle(heir));
        self.shim.erase(self.nodes[value].handle, heir, is_new == Some(true));
    }
}
