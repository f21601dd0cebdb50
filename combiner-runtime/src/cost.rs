//! Whether a plan is worth carrying out. This is where one-use checks come from.

use ops::Op;
use smallvec::SmallVec;

use crate::plan::{MAX_WALK, Term};
use crate::require::require;
use crate::{Cx, Host};

/// The most selects and phis that one operation is pushed through.
const MAX_CHOICES: usize = 8;
/// The most values of a phi that are read to see that.
const MAX_ARMS: usize = 64;

impl<H: Host> Cx<'_, H> {
    /// Accepts a rule's `result` in place of the root, if the plan builds no more instructions than die.
    /// For a rule that is written to grow, it is enough that no use outside the match keeps a matched
    /// instruction alive. In any other, two names for one value would pass for such a trade.
    #[inline(always)]
    pub(crate) fn replace(&mut self, result: Term<H::Value>, is_trade: bool) -> Option<()> {
        let built = self.accept(result)?;
        require(built <= 1 || self.pays_for(result, built, is_trade))
    }

    #[inline(never)]
    fn pays_for(&self, result: Term<H::Value>, built: usize, is_trade: bool) -> bool {
        // No more can die than were matched.
        (is_trade || built <= self.now.matched.len()) && !self.sinks_too_deep(result) && {
            let dying = self.dying_now();
            built <= dying || is_trade && dying == self.dying(|value| self.uses_in_match(value))
        }
    }

    /// Whether `result` has the root's operation in the arms of a select that has many below it.
    #[inline]
    fn sinks_too_deep(&self, result: Term<H::Value>) -> bool {
        let (root, steps) = (self.root(), &self.now.plan.steps);
        let is_deep = |value| self.op(value) == Op::Select && !self.is_shallow(value);
        matches!(result, Term::New(step) if steps[step as usize].operation.op == Op::Select)
            && !matches!(self.op(root), Op::Select | Op::ICmp)
            && self.operands_of(root).any(is_deep)
    }

    /// Whether an operation that is pushed into a select or a phi will come to rest within a few
    /// more. Otherwise each of a chain of operations might go all the way down a chain of them.
    #[inline(never)]
    pub(crate) fn is_shallow(&self, choice: H::Value) -> bool {
        let mut pending = SmallVec::<[H::Value; 4]>::from_slice(&[choice]);
        for _ in 0..=MAX_CHOICES {
            let Some(choice) = pending.pop() else { return true };
            let first = usize::from(self.op(choice) == Op::Select);
            pending.extend(self.operands_of(choice).take(MAX_ARMS).skip(first).filter(|&arm| {
                matches!(self.op(arm), Op::Select | Op::Phi) && self.host.use_count(arm) == 1
            }));
        }
        false
    }

    /// Accepts `result` in place of the root, if the plan builds no more instructions than die.
    pub(crate) fn replace_if_no_larger(&mut self, result: Term<H::Value>) -> Option<()> {
        let built = self.accept(result)?;
        require(built <= 1 || built <= self.dying_now())
    }

    /// Accepts `result` in place of the root, if the plan builds fewer instructions than die.
    pub(crate) fn replace_if_smaller(&mut self, result: Term<H::Value>) -> Option<()> {
        let built = self.accept(result)?;
        require(built < self.dying_now())
    }

    /// Accepts `result` in place of the root if that changes anything, and counts the instructions to build.
    #[inline(never)]
    pub(crate) fn accept(&mut self, result: Term<H::Value>) -> Option<usize> {
        let plan = &mut self.now.plan;
        let (built, edits) = (plan.choose(result), !plan.edits.is_empty());
        require(self.speculating == 0 || built == 0 && !edits)?;
        require(self.now.coupled.is_empty() || self.respects_coupling(result))?;
        require(built == 0 || !self.rereads_tied_lanes(result))?;
        // One lane may be right as it is while another is not.
        require(
            edits || self.now.uneven != 0 || !self.rebuilds(result, self.root(), &mut { MAX_WALK }),
        )?;
        Some(built)
    }

    /// Whether `term` is `value` over again, less some flags at most. A rule that picks one of two
    /// equivalent forms matches the other too, and would otherwise fire for ever.
    #[inline(always)]
    fn rebuilds(&mut self, term: Term<H::Value>, value: H::Value, fuel: &mut u32) -> bool {
        match term {
            Term::Old(old) => old == value,
            Term::New(index) => {
                let planned = self.now.plan.steps[index as usize].operation;
                let found = self.host.operation(value);
                (planned.op, planned.pred) == (found.op, found.pred)
                    && self.step_rebuilds(index, value, fuel)
            }
        }
    }

    /// The same for a step that has the operation of `value`.
    #[inline(never)]
    fn step_rebuilds(&mut self, index: u32, value: H::Value, fuel: &mut u32) -> bool {
        let Some(left) = fuel.checked_sub(1) else { return true };
        *fuel = left;
        let (step, found) = (&self.now.plan.steps[index as usize], self.host.operation(value));
        if step.ty != self.host.ty(value) || !found.flags.contains(step.operation.flags) {
            return false;
        }
        let terms = step.operands;
        if found.op == Op::Gep {
            let operands = self.host.address(value).filter(|_| terms.len() == 4);
            return operands
                .is_some_and(|all| (0..4).all(|at| self.rebuilds(terms[at], all[at], fuel)));
        }
        (0..terms.len()).all(|at| self.rebuilds(terms[at], self.peek(value, at), fuel))
    }

    fn operands_of(&self, value: H::Value) -> impl Iterator<Item = H::Value> {
        let count =
            if self.op(value).is_instruction() { self.host.operand_count(value) } else { 0 };
        (0..count).map(move |index| self.host.operand(value, index))
    }

    pub(crate) fn uses_in_match(&self, value: H::Value) -> usize {
        let operands = self.now.matched.iter().flat_map(|&user| self.operands_of(user));
        operands.filter(|&operand| operand == value).count()
    }

    /// How many matched instructions the plan leaves unused. In a function that is still being
    /// built, any but the root may yet be used.
    pub(crate) fn dying_now(&self) -> usize {
        if self.building { 1 } else { self.dying(|value| self.host.use_count(value)) }
    }

    /// How many matched instructions the plan leaves unused, if each has as many uses as `uses` says.
    #[inline(never)]
    fn dying(&self, uses: impl Fn(H::Value) -> usize) -> usize {
        let (matched, plan) = (&self.now.matched, &self.now.plan);
        // The dead are listed by their places in the match, in the order in which they die.
        let (mut lost, mut dead) = (SmallVec::<[u32; 16]>::new(), SmallVec::<[usize; 16]>::new());
        matched.iter().for_each(|_| lost.push(0));
        dead.push(0);
        let (lost, mut count) = (&mut lost[..], 0);
        while let Some(&user) = dead.get(count) {
            count += 1;
            for operand in self.operands_of(matched[user]) {
                let Some(at) = (1..matched.len()).find(|&at| matched[at] == operand) else {
                    continue;
                };
                lost[at] += 1;
                if self.op(operand).is_instruction()
                    && lost[at] as usize == uses(operand)
                    && !plan.needed().any(|step| step.operands.contains(&Term::Old(operand)))
                {
                    dead.push(at);
                }
            }
        }
        count
    }
}
