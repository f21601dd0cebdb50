//! From a rule as written to its report.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ops::Flags;
use rayon::prelude::*;
use rules_dsl::rule::Rule;
use rules_dsl::{Diagnostic, Written, ledger};

use crate::cache::{self, Cache};
use crate::prove::{Stop, prove};
use crate::report::{Report, Verdict, summarise};
use crate::roles::Roles;
use crate::{explain, typings};

/// Proves rules. It may be shared between threads.
pub struct Prover {
    pub(crate) cache: Cache,
    folder: Option<PathBuf>,
    pub(crate) all_widths: bool,
    pub(crate) z3_only: bool,
}

impl Prover {
    /// A prover for the quick typings, which keeps its cache in this folder if one is given.
    pub fn new(cache: Option<&Path>) -> Prover {
        Prover {
            cache: Cache::new(cache),
            folder: cache.map(Into::into),
            all_widths: false,
            z3_only: false,
        }
    }

    /// Whether to check every typing of one or two free widths, and a sample for more.
    #[must_use]
    pub fn all_widths(self, all_widths: bool) -> Prover {
        Prover { all_widths, ..self }
    }

    /// Proves each member of a rule's family.
    pub fn check(&self, written: &Written) -> Report {
        // The pool's threads have the large stacks.
        rayon::scope(|_| self.check_as(written, false))
    }

    /// As [`Prover::check`]. A `closed` source is a whole function.
    pub(crate) fn check_as(&self, written: &Written, closed: bool) -> Report {
        let members = match &written.members {
            Ok(members) => members,
            Err(diagnostic) => return Report::failed(Verdict::Invalid, diagnostic.clone()),
        };
        // Members are alike, so after one fails, the others would mostly repeat its fault or stall.
        let first_failed = AtomicUsize::new(usize::MAX);
        let reports = members.par_iter().enumerate().filter_map(|(index, rule)| {
            let report = (index < first_failed.load(Relaxed)).then(|| self.member(rule, closed))?;
            if report.diagnostic.is_some() {
                first_failed.fetch_min(index, Relaxed);
            }
            Some((report, rule))
        });
        let reports: Vec<_> = reports.collect();
        let counted = reports.into_iter().take(first_failed.into_inner().saturating_add(1));
        let worst = counted.rev().max_by_key(|(report, _)| report.verdict);
        let (mut report, rule) = worst.expect("a family has a member");
        if let Some(diagnostic) = &mut report.diagnostic {
            diagnostic.title = format!("`{}` {}", written.name, diagnostic.title);
            if diagnostic.labels.is_empty() {
                diagnostic.labels.push((rule[rule.root].span.clone(), String::new()));
            }
            if !rule.member.is_empty() {
                diagnostic.notes.insert(0, ("for".into(), format!("   {}", rule.member)));
            }
        } else if members.len() > 1 {
            report.checked += &format!(", and likewise for all {} members", members.len());
        }
        report
    }

    /// Whether one member is proved, or bounded.
    pub(crate) fn holds(&self, rule: &Rule, closed: bool) -> bool {
        prove(&Roles::new(rule, closed), self).is_ok()
    }

    fn member(&self, rule: &Rule, closed: bool) -> Report {
        let fingerprint = ledger::fingerprint(rule);
        let key = cache::key(&format!("{fingerprint} {} {closed}", self.all_widths));
        let passed =
            |verdict, checked: &str| Report { verdict, checked: checked.into(), diagnostic: None };
        match self.cache.rules.get(key).as_ref().and_then(|line| line.split_once(' ')) {
            Some(("proved", checked)) => return passed(Verdict::Proved, checked),
            Some(("bounded", checked)) => return passed(Verdict::Bounded, checked),
            _ => {}
        }
        let roles = Roles::new(rule, closed);
        let coverage = match prove(&roles, self) {
            Ok(coverage) => coverage,
            Err(stop) => return self.failure(&roles, stop),
        };
        let (mut verdict, mut checked) = (Verdict::Proved, summarise(rule, &coverage.proved));
        if !coverage.tested.is_empty() {
            verdict = Verdict::Bounded;
            checked += &format!("; only tested at {}", summarise(rule, &coverage.tested));
        }
        self.cache.rules.put(key, &format!("{verdict} {checked}"));
        if let Some(folder) = self.folder.as_ref().filter(|_| !closed) {
            let _ = ledger::record(folder, &fingerprint);
        }
        passed(verdict, &checked)
    }

    fn failure(&self, roles: &Roles<'_>, stop: Stop) -> Report {
        let rule = roles.rule;
        match stop {
            Stop::Invalid(diagnostic) => Report::failed(Verdict::Invalid, diagnostic),
            Stop::Unknown(typing, doubt) => {
                let width = typings::widest(rule, &typing);
                let bound = [64, 32, 16, 8].into_iter().find(|&bound| bound < width);
                let at = typings::describe(rule, &typing);
                Report::failed(Verdict::Unknown, explain::unknown(doubt, &at, bound))
            }
            Stop::Refuted(case, failure) => {
                let mut spans = rule
                    .source()
                    .filter_map(|(id, _)| roles.inst(id))
                    .flat_map(|it| &it.flag_spans);
                if let Some((_, span)) = spans.find(|(flags, _)| flags.intersects(Flags::LICENCES))
                {
                    let title = "changes the result, and leave to do so is outside the proof";
                    let help = "only `nnan`, `ninf` and `nsz` have a meaning that can be proved";
                    let diagnostic =
                        Diagnostic::new(title).at(span.clone(), "cannot justify a rewrite");
                    return Report::failed(Verdict::Invalid, diagnostic.note("help", help));
                }
                let holds = |changed: &Rule| self.holds(changed, roles.closed);
                Report::failed(Verdict::Refuted, explain::refuted(roles, &case, &failure, &holds))
            }
        }
    }
}
