//! From a rule as written to its report.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ledger::Ledger;
use ops::{Flags, Type};
use rayon::prelude::*;
use rules_dsl::rule::Rule;
use rules_dsl::{Diagnostic, Written};
use verify_options::ANY_WIDTH;

use crate::prove::{Proved, Stop, holds_at, prove, prove_widely};
use crate::report::{Report, Verdict, summarise};
use crate::roles::Roles;
use crate::solve::Engines;
use crate::validate::Memo;
use crate::{Method, explain, reals, typings};

/// The domain of a rule that has too many typings to list.
const UNLISTED: &str = "all its integer types, up to i128";
/// How the record of a proof for every width ends, once Z3 alone has agreed.
const Z3_AGREES: &str = ", and Z3 agrees";

/// Proves rules over their whole domains. It may be shared between threads. By default it keeps
/// no record.
#[derive(Default)]
pub struct Prover {
    ledger: Ledger,
    /// Whether to prove each rule anew and record nothing. A refutation still revokes a record.
    pub(crate) afresh: bool,
    /// Whether to try a proved rule outside its domain too.
    pub(crate) all_widths: bool,
    /// Whether a proof for every width counts only if Z3 alone agrees at some.
    pub(crate) asks_z3: bool,
    pub(crate) engines: Engines,
    pub(crate) memo: Memo,
}

impl Prover {
    /// A prover that believes this record, and adds to it.
    pub fn with_ledger(ledger: Ledger) -> Prover {
        Prover { ledger, ..Prover::default() }
    }

    /// The prover for tests, and for rules that are about to run, where Z3 has the last word.
    pub(crate) fn for_use() -> Prover {
        Prover { asks_z3: true, ..Prover::with_ledger(Ledger::usual()) }
    }

    /// A prover that puts each query to Z3.
    pub(crate) fn of_z3_alone() -> Prover {
        Prover { engines: Engines::z3_alone(), ..Prover::default() }
    }

    /// Proves each member of a rule's family.
    pub fn check(&self, written: &Written) -> Report {
        // The pool's threads have the large stacks.
        rayon::scope(|_| self.check_members(written))
    }

    fn check_members(&self, written: &Written) -> Report {
        let members = match &written.members {
            Ok(members) => members,
            Err(diagnostic) => return Report::failed(Verdict::Invalid, diagnostic.clone()),
        };
        // Members are alike, so after one fails, the others would mostly repeat its fault or stall.
        let first_failed = AtomicUsize::new(usize::MAX);
        let reports = members.par_iter().enumerate().filter_map(|(index, rule)| {
            let report = (index < first_failed.load(Relaxed)).then(|| self.member(rule))?;
            if report.diagnostic.is_some() {
                first_failed.fetch_min(index, Relaxed);
            }
            Some((report, rule))
        });
        let reports: Vec<_> = reports.collect();
        let methods = reports.iter().map(|(report, _)| report.any_width);
        let any_width = methods.reduce(|a, b| Some(a?.max(b?))).flatten();
        let counted = reports.into_iter().take(first_failed.into_inner().saturating_add(1));
        let worst = counted.rev().max_by_key(|(report, _)| report.verdict);
        let (mut report, rule) = worst.expect("a family has a member");
        report.any_width = any_width;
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
        if self.all_widths && report.verdict == Verdict::Proved {
            report.outside = Some(self.outside(members, any_width.is_some()));
        }
        report
    }

    /// Whether one member is proved.
    pub(crate) fn holds(&self, rule: &Rule) -> bool {
        prove(&Roles::new(rule), self).is_ok()
    }

    fn member(&self, rule: &Rule) -> Report {
        let key = rule.fingerprint();
        if let Some(record) = self.ledger.proof(key).filter(|_| !self.afresh) {
            let (domain, method) = record.split_once(ANY_WIDTH).unwrap_or((&record, ""));
            let any_width = Method::ALL.into_iter().find(|it| method.starts_with(it.name()));
            if !self.asks_z3 || any_width.is_none() || method.ends_with(Z3_AGREES) {
                return Report { any_width, ..Report::proved(domain.into()) };
            }
        }
        let roles = Roles::new(rule);
        match prove_widely(&roles, self) {
            Ok(Proved { typings, is_listed, any_width }) => {
                let mut domain =
                    if is_listed { summarise(rule, &typings) } else { UNLISTED.into() };
                if reals::is_inexact(rule) {
                    domain.insert_str(0, "over the reals, for ");
                }
                if !self.afresh {
                    let more = if self.asks_z3 { Z3_AGREES } else { "" };
                    let method = any_width.map(|it| format!("{ANY_WIDTH}{}{more}", it.name()));
                    self.ledger.record(key, &(domain.clone() + &method.unwrap_or_default()));
                }
                Report { any_width, ..Report::proved(domain) }
            }
            Err(stop) => {
                if matches!(stop, Stop::Refuted(..)) {
                    self.ledger.revoke(key);
                }
                self.failure(&roles, stop)
            }
        }
    }

    /// Whether a proved rule's domain could be wider, in words.
    fn outside(&self, members: &[Rule], any_width: bool) -> String {
        let has_only_integers =
            |rule: &Rule| rule.types.scalars.iter().all(|set| set.floats == 0 && set.ptrs == 0);
        let mut sets = members.iter().flat_map(|rule| &rule.types.scalars);
        let varies = sets.clone().any(|set| set.single().is_none());
        if any_width && varies && members.iter().all(has_only_integers) {
            let is_unbounded =
                sets.any(|set| set.single().is_none() && set.contains(Type::int(96)));
            let help = if is_unbounded { "" } else { ", so it may have `Bound: none`" };
            return format!("right at every width{help}");
        }
        let (mut tried, mut are_all) = (0, true);
        for rule in members {
            let (typings, is_whole) = typings::outside(rule);
            (tried, are_all) = (tried + typings.len(), are_all && is_whole);
            let at = |typing| typings::describe(rule, typing);
            match holds_at(&Roles::new(rule), self, &typings) {
                Err(Stop::Refuted(case, _)) => return format!("wrong at {}", at(&case.typing)),
                Err(Stop::Unknown(typing, _)) => return format!("not settled at {}", at(&typing)),
                _ => {}
            }
        }
        match (tried, are_all) {
            (0, true) => "nothing, since it is all that the rule's text admits".into(),
            (_, true) => format!("right at all {tried} typings, so the domain could be wider"),
            (_, false) => format!("right at the {tried} typings tried"),
        }
    }

    fn failure(&self, roles: &Roles<'_>, stop: Stop) -> Report {
        let rule = roles.rule;
        match stop {
            Stop::Invalid(diagnostic) => Report::failed(Verdict::Invalid, diagnostic),
            Stop::Unknown(typing, doubt) => {
                let width = typings::widest(rule, &typing);
                let least = typings::inside(rule).0.first().map(|it| typings::widest(rule, it));
                let fits = |&bound: &u32| bound < width && least.is_some_and(|it| it <= bound);
                let bound = [64, 32, 16, 8].into_iter().find(fits);
                let at = typings::describe(rule, &typing);
                Report::failed(Verdict::Unknown, explain::unknown(doubt, &at, bound))
            }
            Stop::Refuted(case, failure) => {
                let mut spans = rule
                    .source()
                    .filter_map(|(id, _)| roles.inst(id))
                    .flat_map(|it| &it.flag_spans);
                if !reals::is_inexact(rule)
                    && let Some((_, span)) = spans.find(|it| it.0.intersects(Flags::LICENCES))
                {
                    let title = "changes the result, and not every instruction gives it leave to";
                    let help = "a proof over the reals needs `reassoc`, `arcp` or `contract` on each instruction of the source";
                    let diagnostic = Diagnostic::new(title).at(span.clone(), "this is not enough");
                    return Report::failed(Verdict::Invalid, diagnostic.note("help", help));
                }
                let holds = |changed: &Rule| self.holds(changed);
                Report::failed(Verdict::Refuted, explain::refuted(roles, &case, &failure, &holds))
            }
        }
    }
}
