//! What a rule or a fold runs in, and the loop that tries a fold or an interpreted rule every way
//! that it may match.

use crate::analysis::Analyses;
use crate::contract::Question;
use crate::edit::View;
use crate::log::Premise;
use crate::observe::Watch;
use crate::plan::Draft;
use crate::worklist::Worklist;
use crate::{Host, RuleInfo, Rules};

/// One run of the combiner over one function.
pub struct Cx<'a, H: Host> {
    pub(crate) host: View<'a, H>,
    pub(crate) rules: &'a dyn Rules<H>,
    pub(crate) analyses: Analyses<H::Value>,
    pub(crate) worklist: Worklist<H::Value>,
    pub(crate) now: Attempt<H::Value>,
    /// The attempts that wait for `now` to end, and then some that are kept for their memory.
    pub(crate) shelf: Vec<Attempt<H::Value>>,
    /// How many of them wait.
    pub(crate) shelved: usize,
    pub(crate) watch: Watch<'a>,
    /// The instruction being visited. Facts are those that hold there.
    pub(crate) at: H::Value,
    /// How many `free(…)` are being worked out. Inside one, a plan may build nothing and is not carried out.
    pub(crate) speculating: u32,
    /// How many more questions and trials there may be at this visit.
    pub(crate) effort: u32,
    /// Whether the host is still building the function. A plan is then left to the caller to carry out.
    pub(crate) building: bool,
    /// The instructions that the step under way has built, in order.
    pub(crate) built: Vec<H::Value>,
    /// Values that have lost a use and have not been looked at since.
    pub(crate) released: Vec<H::Value>,
    /// Values that have gained a use in the step under way, which makes up for one that they lose.
    pub(crate) gained: Vec<H::Value>,
}

/// What one try of one rule has found. Its lists keep their memory, so matching allocates nothing.
pub(crate) struct Attempt<V> {
    /// The instructions read. The first is the root.
    pub matched: Vec<V>,
    /// What the analyses said; kept only while rewrites are logged.
    pub premises: Vec<Premise<V>>,
    /// The values of the facts that hold only of like reads.
    pub coupled: Vec<V>,
    pub plan: Draft<V>,
    /// The answers to give to [`Cx::either`], the first in the lowest bit.
    pub ways: u64,
    pub asked: u32,
    /// The lane to read from vector constants.
    pub lane: usize,
    /// The number of lanes, if a constant was read whose lanes differ; otherwise 0.
    pub uneven: usize,
    /// Whether a lane of the plan depends on others, so that it cannot be made one lane at a time.
    pub moves_lanes: bool,
    /// What the case being tried is to answer.
    pub question: Option<Question<V>>,
}

impl<V> Default for Attempt<V> {
    fn default() -> Self {
        Attempt {
            matched: Vec::new(),
            premises: Vec::new(),
            coupled: Vec::new(),
            plan: Draft::default(),
            ways: 0,
            asked: 0,
            lane: 0,
            uneven: 0,
            moves_lanes: false,
            question: None,
        }
    }
}

impl<V> Attempt<V> {
    #[inline(always)]
    pub fn begin(&mut self, root: V) {
        self.asked = 0;
        match self.matched.first_mut() {
            Some(first) => *first = root,
            None => self.matched.push(root),
        }
        self.begin_again();
    }

    /// Forgets all but the root.
    #[inline(always)]
    pub fn begin_again(&mut self) {
        // Most tries fail before they have changed any of these.
        let Draft { steps, edits, .. } = &self.plan;
        let lists = steps.len() | edits.len() | self.premises.len() | self.coupled.len();
        if lists | self.matched.len() >> 1 | self.uneven | usize::from(self.moves_lanes) != 0 {
            self.clear();
        }
    }

    #[inline]
    pub fn note(&mut self, instruction: V)
    where
        V: Copy + Eq,
    {
        // The list is short, and `contains` is made for long ones.
        if self.matched.iter().all(|&noted| noted != instruction) {
            self.matched.push(instruction);
        }
    }

    #[inline(never)]
    fn clear(&mut self) {
        (self.uneven, self.moves_lanes) = (0, false);
        self.matched.truncate(1);
        self.premises.clear();
        self.coupled.clear();
        self.plan.clear();
    }
}

/// The most ways in which one rule is tried at one instruction.
const MAX_TRIES: u32 = 4096;

impl<H: Host> Cx<'_, H> {
    /// Tries a rule at `root`, carries out its plan if it makes one, and says whether it did.
    #[inline(never)]
    pub(crate) fn attempt(
        &mut self,
        info: &RuleInfo<'_>,
        root: H::Value,
        rule: &impl Fn(&mut Self, H::Value) -> Option<()>,
    ) -> bool {
        self.plans(root, rule) && self.commit(info)
    }

    /// Whether a rule makes a plan at `root`. If so, it is left in `self.now`.
    #[inline]
    pub(crate) fn plans(
        &mut self,
        root: H::Value,
        rule: &impl Fn(&mut Self, H::Value) -> Option<()>,
    ) -> bool {
        self.search(root, 0, rule)
            && (self.now.uneven == 0
                || self.plan_other_lanes(&mut |cx, lane| cx.search(root, lane, rule)))
    }

    /// Runs a rule again and again with other answers to [`Cx::either`], until it makes a plan.
    /// Only the questions that a run reached are varied, so this backtracks as nested loops would.
    #[inline]
    fn search(
        &mut self,
        root: H::Value,
        lane: usize,
        rule: &impl Fn(&mut Self, H::Value) -> Option<()>,
    ) -> bool {
        (self.now.ways, self.now.lane) = (0, lane);
        self.now.begin(root);
        rule(self, root).is_some()
            || self.now.asked != 0
                && self.try_other_ways(&|cx| {
                    cx.now.begin(root);
                    rule(cx, root).is_some()
                })
    }

    /// After a try that has failed, makes the others. Each must count its questions from 0.
    #[inline(never)]
    pub(crate) fn try_other_ways(&mut self, succeeds: &dyn Fn(&mut Self) -> bool) -> bool {
        for _ in 1..MAX_TRIES {
            let untried = !self.now.ways & ((1 << self.now.asked) - 1);
            let Some(last) = untried.checked_ilog2() else { break };
            self.now.ways = self.now.ways & ((1 << last) - 1) | 1 << last;
            if succeeds(self) {
                return true;
            }
        }
        false
    }

    /// Sets the attempt aside, and leaves one in its place that has yet to begin.
    #[inline]
    pub(crate) fn shelve(&mut self) {
        if self.shelved == self.shelf.len() {
            self.shelf.push(Attempt::default());
        }
        std::mem::swap(&mut self.now, &mut self.shelf[self.shelved]);
        self.shelved += 1;
    }

    /// Goes back to the attempt that was last set aside.
    #[inline(never)]
    pub(crate) fn take_up_again(&mut self) {
        self.drop_shelved();
        std::mem::swap(&mut self.now, &mut self.shelf[self.shelved]);
    }

    #[inline]
    pub(crate) fn drop_shelved(&mut self) {
        self.shelved -= 1;
    }

    /// `false` at first, and `true` if the rule then fails.
    #[inline]
    pub(crate) fn either(&mut self) -> bool {
        let asked = self.now.asked;
        self.now.asked = (asked + 1).min(63);
        self.now.ways >> asked & 1 != 0
    }

    /// The instruction that the rule being tried would replace.
    #[inline]
    pub(crate) fn root(&self) -> H::Value {
        self.now.matched[0]
    }

    /// Records that the rewrite rests on what `instruction` computes, and may leave it unused.
    #[inline]
    pub(crate) fn note(&mut self, instruction: H::Value) {
        self.now.note(instruction);
    }
}
