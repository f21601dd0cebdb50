//! What compiled rules run on.
//!
//! The automaton of a root operation walks the IR once with a [`Matcher`], which only reads.
//! Wherever the source of a rule matches, the rule's own function is called with its names bound
//! and a [`Plan`], which only proposes. Of the rules that make a plan, the first in file order
//! wins. So the automaton may test in any order, and a rule that can no longer win is not called.

mod call;
mod case;
mod constant;
mod idle;
mod matcher;
mod node;
mod plan;
mod target;
mod words;

use idle::Print;
use matcher::Matcher;
use node::Node;
use ops::Op;

use crate::analysis::Sight;
use crate::rules::Keep;
use crate::{Cx, Host, RuleInfo};

/// What generated code uses. It changes with the generator, and is for nothing else.
pub mod generated {
    pub use ops::reading::{ALL_POISON, ALL_UNDEF};
    pub use ops::{
        Analysis, Contract, Fact, Flags, Lane, Lanes, Op, Operation, Pred, Type, TypeSet,
    };

    pub use super::case::{
        CaseAutomaton, CaseMatcher, answer, demanded, inverted, narrowed, negated, widened,
    };
    pub use super::constant::{Const, Literal, count, float, fold, int, int_type, nan, wide};
    pub use super::matcher::{Matcher, Operands};
    pub use super::node::{Node, Value};
    pub use super::plan::{Claim, Plan};
    pub use super::target::{Inst, condition, free, neg, not, splat, vector};
    pub use super::words::*;
    pub use super::{Automata, Places};
    pub use crate::require::require;
    pub use crate::rules::Keep;
    pub use crate::{Cx, Host, RuleInfo, Rules, found};
}

/// Finds every match at a root of one operation.
pub type Automaton<H> = fn(&mut Matcher<'_, '_, H>, &Node<H>);

/// The rules at an automaton's places, which each member of a family has to itself. They are in file
/// order. Each automaton counts from 0, so that a new rule changes the code of no other.
#[derive(Clone, Copy)]
pub struct Places(pub &'static [RuleInfo<'static>], pub &'static [u32]);

impl Places {
    #[inline(always)]
    fn rule(&self, place: u32) -> &'static RuleInfo<'static> {
        &self.0[self.1[place as usize] as usize]
    }
}

/// The automaton of each root operation that has one.
pub struct Automata<H: Host>([Option<(Automaton<H>, Places)>; Op::ALL.len()]);

impl<H: Host> Automata<H> {
    /// A table, which spares the jump that a `match` would take on the way to the call.
    pub const fn of(
        rules: &'static [RuleInfo<'static>],
        mut listed: &[(Op, Automaton<H>, &'static [u32])],
    ) -> Self {
        let mut all = [None; _];
        while let [(op, automaton, places), rest @ ..] = listed {
            (all[*op as usize], listed) = (Some((*automaton, Places(rules, places))), rest);
        }
        Automata(all)
    }

    /// Fires the first rule that applies among those that its automaton finds at `root`.
    #[inline(always)]
    pub fn fire(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool {
        let print = cx.print(self, root);
        !print.is_some_and(|print| cx.analyses.is_idle(print.hash))
            && self.try_all(cx, root, print, keep)
    }

    #[inline(never)]
    fn try_all(
        &self,
        cx: &mut Cx<'_, H>,
        root: H::Value,
        print: Option<Print>,
        keep: Keep<'_>,
    ) -> bool {
        let Some((automaton, places)) = &self.0[cx.op(root) as usize] else { return false };
        if print.is_some() {
            cx.analyses.sight = Sight::NONE;
        }
        if let Some(place) = Matcher::run(cx, *automaton, root, 0, 0..u32::MAX) {
            return cx.fire_from(*automaton, places, place, keep);
        }
        if let Some(print) = print.filter(|print| print.sight.includes(cx.analyses.sight)) {
            cx.analyses.keep_idle(print.hash);
        }
        false
    }
}

impl<H: Host> Cx<'_, H> {
    /// Goes on from the first rule that has made a plan.
    #[inline(never)]
    fn fire_from(
        &mut self,
        automaton: Automaton<H>,
        places: &Places,
        mut place: u32,
        keep: Keep<'_>,
    ) -> bool {
        let root = self.root();
        loop {
            let info = places.rule(place);
            if (self.now.uneven == 0 || self.plans_each_lane(automaton, root, place))
                && keep(info)
                && self.commit(info)
            {
                return true;
            }
            // A rule that has made a plan has had its turn.
            match Matcher::run(self, automaton, root, 0, place + 1..u32::MAX) {
                Some(next) => place = next,
                None => return false,
            }
        }
    }

    /// Matches again for each other lane of the vector constants, since literals may differ there.
    #[cold]
    #[inline(never)]
    fn plans_each_lane(&mut self, automaton: Automaton<H>, root: H::Value, place: u32) -> bool {
        self.plan_other_lanes(&mut |cx, lane| {
            Matcher::run(cx, automaton, root, lane, place..place + 1).is_some()
        })
    }
}
