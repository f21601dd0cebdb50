//! What a change may have made possible, so that one run leaves nothing for a second.
//!
//! A rewrite can be held back by the form of what is under its root, by a use, or by what is not
//! known. Each has a method here, which queues the instructions that may have been waiting on it.

use ops::Op;

use crate::inspect::Inspect;
use crate::worklist::Worklist;
use crate::{Cx, Host, folds};

/// How far above a changed value instructions are visited again, through values that have other uses.
const REACH: u32 = 3;
/// How many uses of one value are looked at, so that a value with very many costs no more.
const MAX_USES: usize = 256;
/// The most uses that a value may have for the folds that read them all.
const FEW_USES: usize = 32;

impl<H: Host> Cx<'_, H> {
    /// Queues `value`, which is about to be different, and what may then match.
    #[inline]
    pub(crate) fn revisit(&mut self, value: H::Value) {
        self.revisit_users(value);
        self.worklist.push(&*self.host, value);
    }

    #[inline(always)]
    pub(crate) fn revisit_users(&mut self, value: H::Value) {
        self.worklist.push_users(&*self.host, value, REACH, true);
    }

    /// Where few uses remain, a rule that needs `value` to die may now fire.
    #[inline]
    pub(crate) fn lost_use(&mut self, value: H::Value, left: usize) {
        if left <= 2 {
            self.worklist.push_users(&*self.host, value, REACH - 1, left == 1);
        }
        self.traded_use(value, left);
    }

    /// With as many uses as before, only what reads the users themselves can tell.
    #[inline(always)]
    pub(crate) fn traded_use(&mut self, value: H::Value, left: usize) {
        let reads_users = matches!(self.op(value), Op::Phi | Op::InsertElement);
        if left <= 2 && reads_users || folds::may_seed_dual(&*self.host, value) {
            self.worklist.push(&*self.host, value);
        }
        self.uses_changed(value);
    }

    /// Some folds read all the uses of a branch's condition, or of a select that it steers or compares.
    #[inline(always)]
    pub(crate) fn uses_changed(&mut self, value: H::Value) {
        match self.op(value) {
            Op::Const => {}
            Op::Select => self.select_uses_changed(value),
            _ if self.is_bool(value) => self.condition_uses_changed(value),
            _ => {}
        }
    }

    #[inline(never)]
    fn select_uses_changed(&mut self, select: H::Value) {
        push_choosers(&mut self.worklist, &*self.host, self.host.operand(select, 0), 0);
        if self.is_bool(select) {
            return self.condition_uses_changed(select);
        }
        for user in self.host.users(select).take(FEW_USES) {
            if self.op(user) == Op::ICmp {
                push_choosers(&mut self.worklist, &*self.host, user, 0);
            }
        }
    }

    /// Logic is inverted together with the conditions next to it, so its parts may have been waiting too.
    #[inline(never)]
    fn condition_uses_changed(&mut self, condition: H::Value) {
        push_choosers(&mut self.worklist, &*self.host, condition, 1);
        let Some((_, a, b)) = self.host.logic(condition) else { return };
        for part in [a, b] {
            if folds::may_seed_dual(&*self.host, part) {
                self.worklist.push(&*self.host, part);
            }
            push_choosers(&mut self.worklist, &*self.host, part, 0);
        }
    }

    /// Files a branch, a switch or an assumption. One that has changed since its first visit may
    /// speak of other values now, to instructions that were visited without it.
    #[inline]
    pub(crate) fn file_test(&mut self, test: H::Value) {
        if self.analyses.query(&*self.host).file(test) {
            self.revisit_guarded(test);
        }
    }

    #[cold]
    #[inline(never)]
    fn revisit_guarded(&mut self, test: H::Value) {
        let subjects = self.analyses.query(&*self.host).subjects(test);
        let users = subjects.into_iter().flat_map(|value| self.host.users(value).take(MAX_USES));
        let users: Vec<_> =
            users.filter(|&user| self.worklist.was_visited(&*self.host, user)).collect();
        for user in users {
            if self.analyses.query(&*self.host).may_guard(test, user) {
                self.analyses.doubt(&*self.host, user);
                self.revisit(user);
            }
        }
    }

    /// Finds again the bounds that changes have dropped, and queues the readers of those that differ.
    /// This waits until nothing else is queued, as each change in a loop may drop all the loop's bounds.
    #[inline(never)]
    pub(crate) fn revisit_stale(&mut self) {
        for (value, old) in self.analyses.take_stale() {
            if self.worklist.contains(&*self.host, value)
                && self.analyses.query(&*self.host).known(value) != old
            {
                self.revisit(value);
            }
        }
    }
}

/// Queues what may turn round with a condition, or with the logic up to `depth` levels above it.
#[inline(never)]
fn push_choosers<H: Host>(worklist: &mut Worklist<H::Value>, host: &H, of: H::Value, depth: u32) {
    for user in host.users(of).take(FEW_USES) {
        if matches!(host.op(user), Op::Branch | Op::Xor) {
            worklist.push(host, user);
        } else if depth > 0 && worklist.was_visited(host, user) && host.logic(user).is_some() {
            push_choosers(worklist, host, user, depth - 1);
            if folds::may_seed_dual(host, user) {
                worklist.push(host, user);
            }
        }
    }
}
