//! From a rule as written to its report.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ledger::Ledger;
use ops::{Flags, Type};
use rayon::prelude::*;
use rules_dsl::rule::Rule;
use rules_dsl::{Diagnostic, Written};

use crate::prove::{Stop, holds_at, prove, prove_widely};
use crate::record::Record;
use crate::report::{Report, Verdict, summarise};
use crate::roles::Roles;
use crate::solve::{Engines, Limits};
use crate::{explain, reals, typings, z3_alone};

/// The domain of a rule that has too many typings to list.
const UNLISTED: &str = "all its integer types, up to i128";

/// Proves rules over their whole domains. It may be shared between threads. By default it keeps
/// no record.
#[derive(Default)]
pub struct Prover {
    ledger: Ledger,
    /// Whether to prove each rule anew and record nothing. A refutation still revokes a record.
    pub(crate) afresh: bool,
    /// Whether to try a proved rule outside its domain too.
    pub(crate) all_widths: bool,
    /// Whether Z3 alone is asked to prove each rule too, at its small widths.
    pub(crate) asks_z3: bool,
    /// Whether it then has every try, and not only the short ones.
    pub(crate) waits_for_z3: bool,
    pub(crate) engines: Engines,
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
        let engines = reports.iter().map(|(report, _)| report.engines).collect();
        let z3_agrees = reports.iter().all(|(report, _)| report.z3_agrees);
        let counted = reports.into_iter().take(first_failed.into_inner().saturating_add(1));
        let worst = counted.rev().max_by_key(|(report, _)| report.verdict);
        let (mut report, rule) = worst.expect("a family has a member");
        (report.any_width, report.z3_agrees) = (any_width, z3_agrees);
        if report.verdict == Verdict::Proved {
            report.engines = engines;
        }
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
        prove(&Roles::new(rule), &self.engines).is_ok()
    }

    fn member(&self, rule: &Rule) -> Report {
        let key = rule.fingerprint();
        let known = self.ledger.proof(key).filter(|_| !self.afresh);
        if let Some(record) = known.and_then(|text| Record::read(&text))
            && (!self.asks_z3
                || record.z3_agrees.is_some_and(|agrees| agrees || !self.waits_for_z3))
        {
            return record.into();
        }
        let (roles, engines) = (Roles::new(rule), self.engines.apart());
        match self.prove(&roles, &engines) {
            Ok(record) => {
                if !self.afresh {
                    self.ledger.record(key, &record.to_string());
                }
                record.into()
            }
            Err(stop) => {
                if matches!(stop, Stop::Refuted(..)) {
                    self.ledger.revoke(key);
                }
                self.failure(&roles, stop).found_by(engines.refuter())
            }
        }
    }

    fn prove(&self, roles: &Roles<'_>, engines: &Engines) -> Result<Record, Stop> {
        let proved = prove_widely(roles, engines, self.asks_z3)?;
        let mut z3 = Engines::z3_alone();
        z3.rungs = (!self.waits_for_z3).then_some(Limits::SHORT);
        let z3_agrees = self.asks_z3.then(|| z3_alone::agrees(roles, &z3, &proved)).transpose()?;
        let mut domain =
            if proved.is_listed { summarise(roles.rule, &proved.typings) } else { UNLISTED.into() };
        if reals::is_inexact(roles.rule) {
            domain.insert_str(0, "over the reals, for ");
        }
        Ok(Record { domain, any_width: proved.any_width, engines: engines.provers(), z3_agrees })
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
            match holds_at(&Roles::new(rule), &self.engines, &typings) {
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
