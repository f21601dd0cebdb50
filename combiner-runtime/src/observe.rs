//! Watching and limiting a run: fuel, and the observer behind traces and bisection.

use crate::log::Premise;
use crate::plan::Term;
use crate::{Cx, Host, RuleInfo};

/// Is told of each rewrite, and may forbid it.
pub trait Observer {
    /// Whether a rule that matches may fire. If not, later rules are tried.
    fn allows(&mut self, _rule: &RuleInfo<'_>) -> bool {
        true
    }

    /// Whether to fill in [`Rewrite::before`] and [`Rewrite::after`].
    fn wants_text(&self) -> bool {
        false
    }

    /// Whether to fill in [`Rewrite::as_rules`].
    fn wants_rules(&self) -> bool {
        false
    }

    /// A case has answered for the rewrite that is about to be reported.
    fn answered(&mut self, _case: &RuleInfo<'_>) {}

    /// A rule has fired.
    fn fired(&mut self, rule: &RuleInfo<'_>, rewrite: Rewrite);
}

/// One step of a run, with as much detail as the [`Observer`] wants.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rewrite {
    /// The instructions matched, ending with the root.
    pub before: Vec<String>,
    /// The instructions built, ending with the value that takes the root's place.
    pub after: Vec<String>,
    /// The step as concrete rules without names, with the facts used as their preconditions. There
    /// are none if the rule language cannot say all of it.
    pub as_rules: Vec<String>,
}

/// How many of the last steps before the fuel runs out are blamed for it.
const BLAMED: usize = 128;

pub(crate) struct Watch<'a> {
    observer: Option<&'a mut dyn Observer>,
    pending: Rewrite,
    /// The cases that have answered, if there is an observer.
    cases: Vec<RuleInfo<'a>>,
    /// Whether a part of the pending step could not be logged.
    has_gap: bool,
    /// Whether rewrites are written out as rules.
    pub logs: bool,
    pub fuel: usize,
    pub steps: usize,
    /// The rules of the last steps that the fuel allows.
    pub blamed: Vec<String>,
}

impl<'a> Watch<'a> {
    pub fn new(observer: Option<&'a mut dyn Observer>, fuel: usize) -> Self {
        let logs = observer.as_ref().is_some_and(|observer| observer.wants_rules());
        Watch {
            observer,
            pending: Rewrite::default(),
            cases: Vec::new(),
            has_gap: false,
            logs,
            fuel,
            steps: 0,
            blamed: Vec::new(),
        }
    }

    #[inline]
    pub fn allows(&mut self, info: &RuleInfo<'_>) -> bool {
        self.observer.as_mut().is_none_or(|observer| observer.allows(info))
    }

    /// What to put among the premises of a plan that rests on `case`, if anyone is watching.
    #[inline]
    pub fn premise<V>(&mut self, case: RuleInfo<'a>) -> Option<Premise<V>> {
        self.observer.as_ref()?;
        let known = self.cases.iter().position(|&known| known == case);
        self.cases.extend(known.is_none().then_some(case));
        Some(Premise::Case(known.unwrap_or(self.cases.len() - 1)))
    }

    /// Adds a part to the pending step, or `None` for one that no rule can say.
    pub fn log(&mut self, rule: Option<String>) {
        self.has_gap |= rule.is_none();
        self.pending.as_rules.extend(rule);
    }

    #[cold]
    fn blame(&mut self, info: &RuleInfo<'_>) {
        let left = self.fuel.saturating_sub(self.steps);
        if left < self.fuel.div_ceil(2) && !self.blamed.iter().any(|name| name == info.name) {
            self.blamed.push(info.name.to_owned());
        }
    }

    #[inline]
    fn wants_text(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.wants_text())
    }
}

impl<H: Host> Cx<'_, H> {
    #[inline(always)]
    pub(crate) fn observe_before(&mut self, planned: bool) {
        if self.watch.observer.is_some() {
            self.show_before(planned);
        }
    }

    #[cold]
    fn show_before(&mut self, planned: bool) {
        if self.watch.wants_text() {
            let matched = self.now.matched.iter().rev();
            self.watch.pending.before = matched.map(|&value| self.host.describe(value)).collect();
        }
        let mut told = Vec::new();
        for premise in self.now.premises.iter().filter(|_| planned) {
            if let (&Premise::Case(case), Some(observer)) = (premise, &mut self.watch.observer)
                && !told.contains(&case)
            {
                told.push(case);
                observer.answered(&self.watch.cases[case]);
            }
        }
        if planned && self.watch.logs {
            let rule = self.as_rule(Term::Old(self.root()));
            self.watch.log(rule);
        }
    }

    #[inline(always)]
    pub(crate) fn observe_after(&mut self, info: &RuleInfo<'_>, result: H::Value) {
        if self.watch.observer.is_some() {
            self.show_after(info, result);
        }
        self.watch.steps += 1;
        if self.watch.steps.saturating_add(BLAMED) > self.watch.fuel {
            self.watch.blame(info);
        }
    }

    #[cold]
    fn show_after(&mut self, info: &RuleInfo<'_>, result: H::Value) {
        if self.watch.wants_text() {
            let shown = self.built.iter().filter(|&&value| value != result).chain([&result]);
            self.watch.pending.after = shown.map(|&value| self.host.describe(value)).collect();
        }
        let watch = &mut self.watch;
        if let Some(observer) = &mut watch.observer {
            if std::mem::take(&mut watch.has_gap) {
                watch.pending.as_rules.clear();
            }
            observer.fired(info, std::mem::take(&mut watch.pending));
        }
    }
}
