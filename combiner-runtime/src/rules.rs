//! Sets of rules, as the combiner sees them.

use crate::{Cx, Host};

/// Names a rule, or a fold written in Rust, in traces and warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleInfo<'a> {
    /// The name as written.
    pub name: &'a str,
    /// The file that holds it; empty for a fold.
    pub file: &'a str,
    /// The line that it starts on, from 1; 0 for a fold.
    pub line: u32,
}

impl RuleInfo<'_> {
    pub(crate) const fn fold(name: &'static str) -> RuleInfo<'static> {
        RuleInfo { name, file: "", line: 0 }
    }
}

/// An ordered set of rules. A pair tries its first set and then its second; `()` has no rules.
pub trait Rules<H: Host> {
    /// Fires the first rule that applies at `root`, and says whether there was one.
    #[doc(hidden)]
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value) -> bool;
}

impl<H: Host> Rules<H> for () {
    fn apply(&self, _: &mut Cx<'_, H>, _: H::Value) -> bool {
        false
    }
}

impl<H: Host, R: Rules<H> + ?Sized> Rules<H> for &R {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value) -> bool {
        (**self).apply(cx, root)
    }
}

impl<H: Host, R: Rules<H>> Rules<H> for Option<R> {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value) -> bool {
        self.as_ref().is_some_and(|rules| rules.apply(cx, root))
    }
}

impl<H: Host, A: Rules<H>, B: Rules<H>> Rules<H> for (A, B) {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value) -> bool {
        self.0.apply(cx, root) || self.1.apply(cx, root)
    }
}

/// A compiled rule. It reads the IR from a root down, and gives `Some` once it has a plan.
pub type Matcher<H> = fn(&mut Cx<'_, H>, <H as Host>::Value) -> Option<()>;

/// The rules of one root operation that a match tree has not ruled out, as a set of their places.
pub struct Candidates<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Candidates<WORDS> {
    /// No rules.
    pub const NONE: Self = Candidates([0; WORDS]);

    /// Adds rules.
    #[inline(never)]
    pub fn add(&mut self, places: &[u32]) {
        for &place in places {
            self.0[place as usize / 64] |= 1 << (place % 64);
        }
    }

    /// Tries the rules in the order written, whatever order they were added in.
    #[inline]
    pub fn try_each<H: Host>(
        &self,
        cx: &mut Cx<'_, H>,
        root: H::Value,
        rules: &[(&RuleInfo<'_>, Matcher<H>)],
    ) -> bool {
        for (word, mut bits) in self.0.iter().copied().enumerate() {
            while bits != 0 {
                let (info, matcher) = &rules[word * 64 + bits.trailing_zeros() as usize];
                if cx.attempt(info, root, matcher) {
                    return true;
                }
                bits &= bits - 1;
            }
        }
        false
    }
}
