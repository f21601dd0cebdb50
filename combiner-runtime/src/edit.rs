//! Changing the function, with the worklist and the analyses kept in step.

use ops::{Flags, Op, Operation, Type};

use crate::plan::Term;
use crate::{Cx, Host, RuleInfo};

/// How many of the uses that one step adds are set against those that it ends.
const MAX_GAINED: usize = 16;

impl<H: Host> Cx<'_, H> {
    /// Carries out the accepted plan, unless the rule may not fire.
    #[inline(never)]
    pub(crate) fn commit(&mut self, info: &RuleInfo<'_>) -> bool {
        if self.speculating > 0 || self.building {
            return self.watch.allows(info);
        }
        let (root, Some(result)) = (self.root(), self.now.plan.result) else { return false };
        let before =
            if result == Term::Old(root) { Some(root) } else { self.insertion_point(root) };
        let is_possible = match result {
            Term::Old(value) => self.host.may_replace(root, value),
            Term::New(_) => before.is_some(),
        };
        if !is_possible || !self.watch.allows(info) {
            return false;
        }
        self.observe_before(true);
        while let Some((value, flags)) = self.now.plan.edits.pop() {
            self.set_flags(value, flags);
        }
        for index in 0..self.now.plan.steps.len() {
            let (plan, step) = (&self.now.plan, &self.now.plan.steps[index]);
            if let Some(before) = before.filter(|_| step.needed) {
                let (operands, count) = (plan.operands(step, root), step.operands.len());
                let value = self.insert(before, step.operation, step.ty, &operands[..count]);
                self.now.plan.steps[index].made = Some(value);
            }
        }
        let result = self.now.plan.value(result).unwrap_or(root);
        if result != root {
            self.replace_value(root, result);
        }
        self.finish(info, result);
        true
    }

    /// Runs a step that no plan can describe, if it may fire. `change` makes it with the methods
    /// below, logs it with [`Cx::claim`], and gives the instruction to show in a trace.
    #[inline(never)]
    pub(crate) fn edit(
        &mut self,
        info: &RuleInfo<'_>,
        root: H::Value,
        change: impl FnOnce(&mut Self) -> H::Value,
    ) -> bool {
        if self.speculating > 0 || self.building || !self.watch.allows(info) {
            return false;
        }
        self.now.matched.clear();
        self.now.matched.push(root);
        self.observe_before(false);
        let result = change(self);
        self.finish(info, result);
        true
    }

    fn finish(&mut self, info: &RuleInfo<'_>, result: H::Value) {
        self.observe_after(info, result);
        let unused = self.built.iter().filter(|&&value| self.host.use_count(value) == 0);
        unused.for_each(|&value| self.released.push(value));
        self.erase_unused();
        self.gained.clear();
        // The last queued is the first visited, and operands should be simplified before their users.
        while let Some(value) = self.built.pop() {
            self.worklist.push(self.host, value);
        }
    }

    /// The instruction to build before, for a value that is to replace `value`.
    #[inline]
    pub(crate) fn insertion_point(&self, value: H::Value) -> Option<H::Value> {
        match self.op(value) {
            Op::Phi => self.host.first_insertion_point(self.host.block_of(value)?),
            _ => Some(value),
        }
    }

    /// Builds an instruction at once. It is erased when the step ends, if nothing uses it then.
    pub(crate) fn insert(
        &mut self,
        before: H::Value,
        operation: Operation,
        ty: Type,
        operands: &[H::Value],
    ) -> H::Value {
        let value = self.host.build(before, operation, ty, operands);
        self.adopt(value);
        value
    }

    /// Takes in an instruction that the host has just built.
    pub(crate) fn adopt(&mut self, value: H::Value) {
        self.worklist.adopt(self.host, value);
        self.built.push(value);
        for index in 0..self.host.operand_count(value) {
            self.gain_use(self.host.operand(value, index));
        }
    }

    #[inline(always)]
    fn gain_use(&mut self, value: H::Value) {
        if !self.is_constant(value) {
            self.uses_changed(value);
            if self.gained.len() < MAX_GAINED {
                self.gained.push(value);
            }
        }
    }

    /// Queues what may match now that `value` is different, and drops what was known of it.
    pub(crate) fn touch(&mut self, value: H::Value) {
        self.worklist.charge(self.host.use_count(value));
        self.analyses.changed(self.host, value);
        self.revisit(value);
    }

    pub(crate) fn set_flags(&mut self, instruction: H::Value, flags: Flags) {
        self.touch(instruction);
        self.host.set_flags(instruction, flags);
    }

    pub(crate) fn set_operand(&mut self, instruction: H::Value, index: usize, value: H::Value) {
        self.touch(instruction);
        self.set_further_operand(instruction, index, value);
    }

    /// The same, for an instruction that this step has touched already.
    pub(crate) fn set_further_operand(
        &mut self,
        instruction: H::Value,
        index: usize,
        value: H::Value,
    ) {
        self.uses_changed(value);
        self.released.push(self.host.operand(instruction, index));
        self.host.set_operand(instruction, index, value);
    }

    /// Makes every use of `old` a use of `new`. `old` is erased when the step ends, if it may be.
    pub(crate) fn replace_value(&mut self, old: H::Value, new: H::Value) {
        self.touch(old);
        self.gain_use(new);
        self.host.replace_uses(old, new);
        self.released.push(old);
    }

    /// Erases an instruction that nothing uses.
    pub(crate) fn erase(&mut self, instruction: H::Value) {
        for index in 0..self.host.operand_count(instruction) {
            self.released.push(self.host.operand(instruction, index));
        }
        self.worklist.forget(self.host, instruction);
        self.host.erase(instruction);
    }

    /// Erases the released values that are now unused, and then theirs.
    pub(crate) fn erase_unused(&mut self) {
        while let Some(value) = self.released.pop() {
            if !self.worklist.contains(self.host, value) {
                continue;
            }
            match self.host.use_count(value) {
                0 if self.host.is_removable(value) => self.erase(value),
                left @ 1.. if self.built.iter().all(|&built| built != value) => {
                    let gain = self.gained.iter().position(|&gained| gained == value);
                    match gain.map(|at| self.gained.swap_remove(at)) {
                        Some(_) => self.traded_use(value, left),
                        None => self.lost_use(value, left),
                    }
                }
                _ => {}
            }
        }
    }
}
