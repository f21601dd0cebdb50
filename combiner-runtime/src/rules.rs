//! Sets of rules, as the combiner sees them.

use ops::Contract;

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

impl<'a> RuleInfo<'a> {
    /// Whether this is its name, or the topic of the library's file that holds it.
    #[doc(hidden)]
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.file.starts_with("rules/") && self.topic() == name
    }

    /// The name of its file, without folder or extension: `sub` for `rules/sub.opt`.
    pub fn topic(&self) -> &'a str {
        let name = self.file.rsplit(['/', '\\']).next().unwrap_or_default();
        name.strip_suffix(".opt").unwrap_or(name)
    }
}

/// Whether a rule that matches may fire.
pub type Keep<'a> = &'a dyn Fn(&RuleInfo<'_>) -> bool;

/// An ordered set of rules. A pair tries its first set and then its second; `()` has no rules.
///
/// Only the `rules!` macro and this crate may implement it.
pub trait Rules<H: Host> {
    /// Fires the first rule that applies at `root`, and says whether there was one.
    #[doc(hidden)]
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool;

    /// Plans the answer of the first case that has one to the question in hand, and names it.
    #[doc(hidden)]
    fn answer(&self, _: &mut Cx<'_, H>, _: Contract, _: Keep<'_>) -> Option<RuleInfo<'_>> {
        None
    }
}

impl<H: Host> Rules<H> for () {
    fn apply(&self, _: &mut Cx<'_, H>, _: H::Value, _: Keep<'_>) -> bool {
        false
    }
}

impl<H: Host, R: Rules<H> + ?Sized> Rules<H> for &R {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool {
        (**self).apply(cx, root, keep)
    }

    fn answer(
        &self,
        cx: &mut Cx<'_, H>,
        contract: Contract,
        keep: Keep<'_>,
    ) -> Option<RuleInfo<'_>> {
        (**self).answer(cx, contract, keep)
    }
}

impl<H: Host, R: Rules<H>> Rules<H> for Option<R> {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool {
        self.as_ref().is_some_and(|rules| rules.apply(cx, root, keep))
    }

    fn answer(
        &self,
        cx: &mut Cx<'_, H>,
        contract: Contract,
        keep: Keep<'_>,
    ) -> Option<RuleInfo<'_>> {
        self.as_ref()?.answer(cx, contract, keep)
    }
}

impl<H: Host, A: Rules<H>, B: Rules<H>> Rules<H> for (A, B) {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool {
        self.0.apply(cx, root, keep) || self.1.apply(cx, root, keep)
    }

    fn answer(
        &self,
        cx: &mut Cx<'_, H>,
        contract: Contract,
        keep: Keep<'_>,
    ) -> Option<RuleInfo<'_>> {
        self.0.answer(cx, contract, keep).or_else(|| self.1.answer(cx, contract, keep))
    }
}

/// Some of a set's rules.
#[derive(Clone, Copy, Debug)]
pub struct Only<R, F> {
    rules: R,
    wanted: F,
}

impl<R, F: Fn(&RuleInfo<'_>) -> bool> Only<R, F> {
    /// Those of `rules` that are `wanted`, in the same order.
    pub fn new(rules: R, wanted: F) -> Self {
        Only { rules, wanted }
    }
}

impl<H: Host, R: Rules<H>, F: Fn(&RuleInfo<'_>) -> bool> Rules<H> for Only<R, F> {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool {
        self.rules.apply(cx, root, &|rule| (self.wanted)(rule) && keep(rule))
    }

    fn answer(
        &self,
        cx: &mut Cx<'_, H>,
        contract: Contract,
        keep: Keep<'_>,
    ) -> Option<RuleInfo<'_>> {
        self.rules.answer(cx, contract, &|rule| (self.wanted)(rule) && keep(rule))
    }
}
