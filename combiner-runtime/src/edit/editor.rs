//! The changes that one step is made of, with the worklist and the analyses kept in step.

use std::ops::{Deref, DerefMut};

use ops::{Flags, Operation, Type};

use crate::{Cx, Host, RuleInfo};

/// How many of the uses that one step adds are set against those that it ends.
const MAX_GAINED: usize = 16;

/// The right to change the function, for one step that has been allowed.
pub(crate) struct Editor<'e, 'a, H: Host>(pub(super) &'e mut Cx<'a, H>);

impl<'a, H: Host> Deref for Editor<'_, 'a, H> {
    type Target = Cx<'a, H>;

    #[inline(always)]
    fn deref(&self) -> &Cx<'a, H> {
        self.0
    }
}

impl<'a, H: Host> DerefMut for Editor<'_, 'a, H> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Cx<'a, H> {
        self.0
    }
}

impl<H: Host> Editor<'_, '_, H> {
    /// Builds an instruction at once. It is erased when the step ends, if nothing uses it then.
    #[inline]
    pub fn insert(
        &mut self,
        before: H::Value,
        operation: Operation,
        ty: Type,
        operands: &[H::Value],
    ) -> H::Value {
        let value = self.0.host.0.build(before, operation, ty, operands);
        self.adopt(value, operands);
        value
    }

    /// Makes `instruction` a new one of its type, where the host can do that on the spot.
    #[inline]
    pub(super) fn rebuild(
        &mut self,
        instruction: H::Value,
        operation: Operation,
        operands: &[H::Value],
    ) -> bool {
        let count = self.host.operand_count(instruction);
        if count > 4 || !self.op(instruction).is_computed() {
            return false;
        }
        let released = self.released.len();
        for index in 0..count {
            let operand = self.host.operand(instruction, index);
            if self.op(operand).is_instruction() {
                self.release(operand);
            }
        }
        if !self.0.host.0.rebuild(instruction, operation, operands) {
            self.released.truncate(released);
            return false;
        }
        self.touch_users(instruction);
        self.adopt(instruction, operands);
        true
    }

    /// Builds a phi beside `like`, if the host can build one.
    pub fn insert_phi(
        &mut self,
        like: H::Value,
        ty: Type,
        values: &[H::Value],
    ) -> Option<H::Value> {
        let phi = self.0.host.0.build_phi(like, ty, values)?;
        self.adopt(phi, values);
        Some(phi)
    }

    /// The same for a load of what `like` loads.
    pub fn insert_load(&mut self, like: H::Value, ty: Type) -> Option<H::Value> {
        let load = self.0.host.0.build_load(like, ty)?;
        self.adopt(load, &[self.host.operand(load, 0)]);
        Some(load)
    }

    #[inline(always)]
    fn adopt(&mut self, value: H::Value, operands: &[H::Value]) {
        self.0.worklist.adopt(&*self.0.host, value);
        self.0.built.push(value);
        operands.iter().for_each(|&operand| self.gain_use(operand));
    }

    #[inline(always)]
    fn gain_use(&mut self, value: H::Value) {
        match self.is_constant(value) {
            true => {}
            false if self.gained.len() < MAX_GAINED => self.gained.push(value),
            false => self.gain_further_use(value),
        }
    }

    #[cold]
    fn gain_further_use(&mut self, value: H::Value) {
        self.uses_changed(value);
    }

    /// Queues what may match now that `value` is different, and drops what was known of it.
    #[inline(never)]
    pub fn touch(&mut self, value: H::Value) {
        self.touch_users(value);
        self.queue(value);
    }

    #[inline(always)]
    fn touch_users(&mut self, value: H::Value) {
        let cx = &mut *self.0;
        cx.worklist.charge(cx.host.use_count(value));
        cx.analyses.changed(&*cx.host, value);
        cx.revisit_users(value);
    }

    pub fn set_flags(&mut self, instruction: H::Value, flags: Flags) {
        self.touch(instruction);
        self.0.host.0.set_flags(instruction, flags);
    }

    pub fn set_operand(&mut self, instruction: H::Value, index: usize, value: H::Value) {
        self.touch(instruction);
        self.set_further_operand(instruction, index, value);
    }

    /// The same, for an instruction that this step has touched already.
    pub fn set_further_operand(&mut self, instruction: H::Value, index: usize, value: H::Value) {
        self.uses_changed(value);
        self.release(self.host.operand(instruction, index));
        self.0.host.0.set_operand(instruction, index, value);
    }

    /// See [`Host::swap_successors`]. The branch's condition must change with them.
    pub fn swap_successors(&mut self, branch: H::Value) -> bool {
        self.0.host.0.swap_successors(branch)
    }

    /// Makes every use of `old` a use of `new`. `old` is erased when the step ends, if it may be.
    #[inline(never)]
    pub fn replace_value(&mut self, old: H::Value, new: H::Value) {
        self.touch_users(old);
        if self.built.last() != Some(&new) {
            self.gain_use(new);
        }
        self.0.host.0.replace_uses(old, new);
        self.release(old);
    }

    /// Has an instruction that this step leaves as it is visited again.
    #[inline(always)]
    pub fn queue(&mut self, instruction: H::Value) {
        self.0.worklist.push(&*self.0.host, instruction);
    }

    /// Has `value` erased when the step ends, if it may be.
    #[inline(always)]
    pub fn release(&mut self, value: H::Value) {
        self.0.released.push(value);
    }

    /// Ends the step: erases what it has left unused, and queues what it has built.
    pub(super) fn finish(mut self, info: &RuleInfo<'_>, result: H::Value) {
        let cx = &mut *self.0;
        cx.observe_after(info, result);
        let unused = cx.built.iter().filter(|&&value| cx.host.use_count(value) == 0);
        unused.for_each(|&value| cx.released.push(value));
        self.erase_unused();
        let cx = self.0;
        while let Some(value) = cx.gained.pop() {
            if cx.worklist.contains(&*cx.host, value) || !cx.op(value).is_instruction() {
                cx.uses_changed(value);
            }
        }
        // The last queued is the first visited, and operands should be simplified before their users.
        while let Some(value) = cx.built.pop() {
            cx.worklist.push(&*cx.host, value);
        }
    }

    /// Erases the released values that are now unused, and then theirs.
    #[inline(always)]
    fn erase_unused(&mut self) {
        let cx = &mut *self.0;
        while let Some(value) = cx.released.pop() {
            if !cx.worklist.contains(&*cx.host, value) {
                continue;
            }
            match cx.host.use_count(value) {
                0 if cx.host.is_removable(value) => {
                    for index in 0..cx.host.operand_count(value) {
                        let operand = cx.host.operand(value, index);
                        if cx.op(operand).is_instruction() {
                            cx.released.push(operand);
                        }
                    }
                    cx.worklist.forget(&*cx.host, value);
                    cx.host.0.erase(value);
                }
                left @ 1.. if cx.built.iter().all(|&built| built != value) => {
                    let gain = cx.gained.iter().position(|&gained| gained == value);
                    match gain.map(|at| cx.gained.swap_remove(at)) {
                        Some(_) => cx.traded_use(value, left),
                        None => cx.lost_use(value, left),
                    }
                }
                _ => {}
            }
        }
    }
}
