//! What compiled rules run on.
//!
//! The automaton of a root operation walks the IR once with a [`Matcher`], which only reads, and
//! lists every way in which the source of a rule matches, with its names bound. The rules' own
//! functions are then called in file order with a [`Plan`], which only proposes. So the automaton
//! may test in any order, and only a rule that can still win asks anything of the analyses.

mod call;
mod constant;
mod matcher;
mod node;
mod plan;
mod target;
mod words;

use matcher::{Match, Matcher, Matches};
pub(crate) use node::Seen;
use node::{Node, Value};

use crate::rules::Keep;
use crate::{Cx, Host, RuleInfo};

/// What generated code uses. It changes with the generator, and is for nothing else.
pub mod generated {
    pub use ops::{Analysis, Fact, Flags, Lane, Lanes, Op, Operation, Pred, Type, TypeSet};

    pub use super::call::Rule;
    pub use super::constant::{Const, Literal, count, float, fold, int, int_type, nan, wide};
    pub use super::matcher::{Bind, Matcher, Operands};
    pub use super::node::{Node, Value};
    pub use super::plan::{Claim, Plan};
    pub use super::target::{Inst, condition, free, neg, not, splat, vector};
    pub use super::words::*;
    pub use super::{Automaton, RuleSet};
    pub use crate::matching::require;
    pub use crate::rules::Keep;
    pub use crate::{Cx, Host, RuleInfo, Rules, found};
}

/// Finds every match at a root of one operation.
pub type Automaton<H> = fn(&mut Matcher<'_, '_, H>, &Node<H>);

/// The names of a set of compiled rules.
pub struct RuleSet {
    /// The rules as written.
    pub rules: &'static [RuleInfo<'static>],
    /// By place, which each member of a family has to itself: its index in `rules`.
    pub members: &'static [u32],
}

impl RuleSet {
    /// Fires the first rule that applies among those that `automaton` finds at `root`.
    #[inline]
    pub fn fire<H: Host>(
        &self,
        cx: &mut Cx<'_, H>,
        automaton: Automaton<H>,
        root: H::Value,
        keep: Keep<'_>,
    ) -> bool {
        let mut matches = Matches::new();
        Matcher::run(cx.host, automaton, root, 0, &mut matches, &mut cx.now.bound);
        if matches.is_empty() {
            return false;
        }
        let bound = std::mem::take(&mut cx.now.bound);
        let mut untried = &matches[..];
        let fired = loop {
            let Some(at) = cx.first_plan(root, 0, untried, &bound) else { break false };
            let place = untried[at].rule.place;
            let info = &self.rules[self.members[place as usize] as usize];
            if (cx.now.uneven == 0 || cx.plans_each_lane(automaton, root, place))
                && keep(info)
                && cx.commit(info)
            {
                break true;
            }
            // A rule that has made a plan has had its turn.
            untried = &untried[untried.partition_point(|other| other.rule.place <= place)..];
        };
        cx.now.bound = bound;
        fired
    }
}

impl<H: Host> Cx<'_, H> {
    /// The first match whose rule makes a plan. That is left in `self.now`.
    #[inline(always)]
    fn first_plan(
        &mut self,
        root: H::Value,
        lane: usize,
        matches: &[Match<'_, H>],
        bound: &[Value<H>],
    ) -> Option<usize> {
        self.now.lane = lane;
        self.now.begin(root);
        for (at, Match { rule, start, end }) in matches.iter().enumerate() {
            if rule.body.call(self, &bound[*start as usize..*end as usize]).is_some() {
                return Some(at);
            }
            self.now.begin_again();
        }
        None
    }

    /// Matches again for each other lane of the vector constants, since literals may differ there.
    #[cold]
    #[inline(never)]
    fn plans_each_lane(&mut self, automaton: Automaton<H>, root: H::Value, place: u32) -> bool {
        let mut bound = Vec::new();
        self.plan_other_lanes(&mut |cx, lane| {
            let mut matches = Matches::new();
            Matcher::run(cx.host, automaton, root, lane, &mut matches, &mut bound);
            matches.retain(|found| found.rule.place == place);
            cx.first_plan(root, lane, &matches, &bound).is_some()
        })
    }
}
