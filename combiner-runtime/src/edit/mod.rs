//! Changing the function. No code outside this folder can.
//!
//! All else has a [`View`] of the host, which only reads, and makes plans, which only propose. An
//! [`Editor`] exists only while a step that the observer has allowed is being carried out.

mod building;
mod editor;
mod view;

use ops::{Op, Operation, Type};

use crate::plan::Term;
use crate::{Cx, Host, RuleInfo};
pub(crate) use editor::Editor;
pub(crate) use view::View;

impl<'a, H: Host> Cx<'a, H> {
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
        let mut editor = Editor(self);
        while let Some((value, flags)) = editor.now.plan.edits.pop() {
            editor.set_flags(value, flags);
        }
        for index in 0..editor.now.plan.steps.len() {
            let (plan, step) = (&editor.now.plan, &editor.now.plan.steps[index]);
            if let Some(before) = before.filter(|_| step.needed) {
                let (operands, count) = (plan.operands(step, root), step.operands.len());
                let (operation, ty, operands) = (step.operation, step.ty, &operands[..count]);
                let is_result = result == Term::New(index as u32);
                let value = match is_result && editor.rebuild(root, operation, operands) {
                    true => root,
                    false => editor.insert(before, operation, ty, operands),
                };
                editor.now.plan.steps[index].made = Some(value);
            }
        }
        let result = editor.now.plan.value(result).unwrap_or(root);
        if result != root {
            editor.replace_value(root, result);
        }
        editor.finish(info, result);
        true
    }

    /// Runs a step that no plan can describe, if it may fire. `change` makes it, logs it with
    /// [`Cx::claim`], and gives the instruction to show in a trace.
    #[inline(never)]
    pub(crate) fn edit(
        &mut self,
        info: &RuleInfo<'_>,
        root: H::Value,
        change: impl FnOnce(&mut Editor<'_, 'a, H>) -> H::Value,
    ) -> bool {
        if self.speculating > 0 || self.building || !self.watch.allows(info) {
            return false;
        }
        self.now.matched.clear();
        self.now.matched.push(root);
        self.observe_before(false);
        let mut editor = Editor(self);
        let result = change(&mut editor);
        editor.finish(info, result);
        true
    }

    /// Shows `look` an instruction that exists for no longer than that, just before `before`.
    #[inline]
    pub(crate) fn with_trial<R>(
        &mut self,
        before: H::Value,
        (operation, ty, operands): (Operation, Type, &[H::Value]),
        look: impl FnOnce(&mut Self, H::Value) -> R,
    ) -> R {
        let trial = self.host.0.build(before, operation, ty, operands);
        let seen = look(self, trial);
        self.host.0.erase(trial);
        seen
    }

    /// The instruction to build before, for a value that is to replace `value`.
    #[inline]
    pub(crate) fn insertion_point(&self, value: H::Value) -> Option<H::Value> {
        match self.op(value) {
            Op::Phi => self.host.first_insertion_point(self.host.block_of(value)?),
            _ => Some(value),
        }
    }
}
