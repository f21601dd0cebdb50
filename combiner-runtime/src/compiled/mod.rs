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
        CaseAutomaton, CaseMatcher, demanded, inverted, narrowed, negated, widened,
    };
    pub use super::constant::{Const, Literal, count, float, fold, int, int_type, nan, wide};
    pub use super::matcher::{Matcher, Operands};
    pub use super::node::{Node, Value};
    pub use super::plan::{Claim, Plan};
    pub use super::target::{Inst, condition, free, neg, not, splat, vector};
    pub use super::words::*;
    pub use super::{Automata, RuleSet};
    pub use crate::require::require;
    pub use crate::rules::Keep;
    pub use crate::{Cx, Host, RuleInfo, Rules, found};
}

/// Finds every match at a root of one operation.
pub type Automaton<H> = fn(&mut Matcher<'_, '_, H>, &Node<H>);

/// The automaton of each root operation that has one.
pub struct Automata<H: Host>([Option<Automaton<H>>; 256]);

impl<H: Host> Automata<H> {
    /// A table, which spares the jump that a `match` would take on the way to the call.
    pub const fn of(mut listed: &[(Op, Automaton<H>)]) -> Self {
        let mut all = [None; 256];
        while let [(op, automaton), rest @ ..] = listed {
            (all[*op as usize], listed) = (Some(*automaton), rest);
        }
        Automata(all)
    }
}

/// The names of a set of compiled rules.
pub struct RuleSet {
    /// The rules as written.
    pub rules: &'static [RuleInfo<'static>],
    /// By place, which each member of a family has to itself: its index in `rules`.
    pub members: &'static [u32],
}

impl RuleSet {
    /// Fires the first rule that applies among those that its automaton finds at `root`.
    #[inline(always)]
    pub fn fire<H: Host>(
        &self,
        cx: &mut Cx<'_, H>,
        automata: &Automata<H>,
        root: H::Value,
        keep: Keep<'_>,
    ) -> bool {
        let print = cx.print(self, root);
        !print.is_some_and(|print| cx.analyses.is_idle(print.hash))
            && self.try_all(cx, automata, root, print, keep)
    }

    #[inline(never)]
    fn try_all<H: Host>(
        &self,
        cx: &mut Cx<'_, H>,
        automata: &Automata<H>,
        root: H::Value,
        print: Option<Print>,
        keep: Keep<'_>,
    ) -> bool {
        let Some(automaton) = automata.0[cx.op(root) as usize] else { return false };
        if print.is_some() {
            cx.analyses.sight = Sight::NONE;
        }
        if let Some(place) = Matcher::run(cx, automaton, root, 0, 0..u32::MAX) {
            return self.fire_from(cx, automaton, place, keep);
        }
        if let Some(print) = print.filter(|print| print.sight.includes(cx.analyses.sight)) {
            cx.analyses.keep_idle(print.hash);
        }
        false
    }

    /// Goes on from the first rule that has made a plan.
    #[inline(never)]
    fn fire_from<H: Host>(
        &self,
        cx: &mut Cx<'_, H>,
        automaton: Automaton<H>,
        mut place: u32,
        keep: Keep<'_>,
    ) -> bool {
        let root = cx.root();
        loop {
            let info = &self.rules[self.members[place as usize] as usize];
            if (cx.now.uneven == 0 || cx.plans_each_lane(automaton, root, place))
                && keep(info)
                && cx.commit(info)
            {
                return true;
            }
            // A rule that has made a plan has had its turn.
            match Matcher::run(cx, automaton, root, 0, place + 1..u32::MAX) {
                Some(next) => place = next,
                None => return false,
            }
        }
    }
}

impl<H: Host> Cx<'_, H> {
    /// Matches again for each other lane of the vector constants, since literals may differ there.
    #[cold]
    #[inline(never)]
    fn plans_each_lane(&mut self, automaton: Automaton<H>, root: H::Value, place: u32) -> bool {
        self.plan_other_lanes(&mut |cx, lane| {
            Matcher::run(cx, automaton, root, lane, place..place + 1).is_some()
        })
    }
}
