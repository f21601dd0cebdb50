//! Carrying out plans in a function that is still being built, where the root has no uses yet.

use super::Editor;
use crate::{Cx, Host};

impl<H: Host> Cx<'_, H> {
    /// Rewrites `root`, and each new instruction before anything uses it.
    pub(crate) fn settle(&mut self, root: H::Value) -> H::Value {
        if self.watch.steps >= self.watch.fuel
            || !self.op(root).is_computed()
            || !self.visit_seldom(root, true)
        {
            return root;
        }
        self.watch.steps += 1;
        let mut plan = std::mem::take(&mut self.now.plan);
        for &(value, flags) in &plan.edits {
            Editor(self).set_flags(value, flags);
        }
        for index in 0..plan.steps.len() {
            let step = &plan.steps[index];
            if step.needed {
                let operands = &plan.operands(step, root)[..step.operands.len()];
                let value = self.host.0.build(root, step.operation, step.ty, operands);
                plan.steps[index].made = Some(self.settle(value));
            }
        }
        match plan.result.and_then(|result| plan.value(result)).unwrap_or(root) {
            result if result == root => self.settle(root),
            result => {
                self.host.0.erase(root);
                result
            }
        }
    }
}
