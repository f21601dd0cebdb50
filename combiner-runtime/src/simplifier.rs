//! Simplifying each instruction as it is built, for a compiler that keeps no use lists.

use crate::observe::Watch;
use crate::{Combiner, Host, Rules};

/// The most rewrites that one instruction may lead to.
const FUEL: usize = 32;

/// Applies rules to one instruction at a time. It remembers what it has learnt of the values, so
/// make a new one for each function, and do not change an instruction once it has been seen.
pub struct Simplifier<V>(Combiner<V>);

impl<V: Copy + Eq + std::fmt::Debug> Default for Simplifier<V> {
    fn default() -> Self {
        Simplifier(Combiner::new())
    }
}

impl<V: Copy + Eq + std::fmt::Debug> Simplifier<V> {
    /// The value to use in place of `instruction`, which has just been built and has no uses.
    ///
    /// New instructions are built before it. If the result is another value, `instruction` and the
    /// steps in between go to [`Host::erase`]. Older instructions stay, since they may yet be used.
    pub fn simplify<H: Host<Value = V>>(
        &mut self,
        host: &mut H,
        rules: &dyn Rules<H>,
        instruction: V,
    ) -> V {
        let mut cx = self.0.lend(host, rules, instruction, Watch::new(None, FUEL));
        cx.building = true;
        if cx.host.block_count() > 0 {
            cx.analyses.reset();
        }
        let result = cx.settle(instruction);
        self.0.take_back(cx);
        result
    }
}
