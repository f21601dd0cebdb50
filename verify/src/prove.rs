//! The proof of one member of a rule's family.

use ops::Flags;
use rules_dsl::Diagnostic;
use rules_dsl::rule::{NodeId, Typing};

use crate::Prover;
use crate::encode::{Encoding, encode};
use crate::replay::{self, Case, Failure, Judgement};
use crate::roles::Roles;
use crate::solve::{self, Answer, Solver};
use crate::term::Terms;
use crate::typings;

/// At most this many of the smallest typings are checked again with undef inputs.
const UNDEF_TYPINGS: usize = 4;

/// The typings at which a rule held.
#[derive(Default)]
pub struct Coverage {
    pub proved: Vec<Typing>,
    /// Those above the rule's bound.
    pub tested: Vec<Typing>,
}

/// Why a rule is not proved.
pub enum Stop {
    Refuted(Box<Case>, Box<Failure>),
    Invalid(Diagnostic),
    Unknown(Typing, Doubt),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Stalled,
    StalledOnUndef,
    TooLarge,
    NotReplayed,
}

struct Proof<'a> {
    roles: &'a Roles<'a>,
    solver: Solver<'a>,
    coverage: Coverage,
    /// The first typings at which the rule applies, which are the smallest.
    smallest: Vec<Typing>,
    /// Once the solver has stalled, wider typings are only tested, in case that refutes the rule.
    doubt: Option<Stop>,
}

pub fn prove(roles: &Roles<'_>, prover: &Prover) -> Result<Coverage, Stop> {
    check_licences(roles).map_err(Stop::Invalid)?;
    let (solver, all_widths) = (Solver::new(prover), prover.all_widths);
    let mut proof =
        Proof { roles, solver, coverage: Coverage::default(), smallest: vec![], doubt: None };
    let quick = typings::quick(roles);
    quick.iter().try_for_each(|typing| proof.at(typing))?;
    if all_widths || proof.smallest.is_empty() {
        for typing in typings::others(roles, &quick) {
            if all_widths || proof.smallest.is_empty() && proof.applies(&typing) {
                proof.at(&typing)?;
            }
        }
    }
    proof.with_undef()?;
    match proof.doubt {
        Some(doubt) => Err(doubt),
        None if proof.smallest.is_empty() => Err(Stop::Invalid(never_applies(roles))),
        None if !proof.coverage.proved.contains(&proof.smallest[0]) => {
            let least = typings::widest(roles.rule, &proof.smallest[0]);
            let title =
                format!("has a `Bound:` below {least}, the least width at which it applies");
            Err(Stop::Invalid(Diagnostic::new(title)))
        }
        None => Ok(proof.coverage),
    }
}

impl Proof<'_> {
    fn at(&mut self, typing: &Typing) -> Result<(), Stop> {
        let width = typings::widest(self.roles.rule, typing);
        let is_small = self.smallest.first().is_none_or(|first| {
            self.smallest.len() < UNDEF_TYPINGS
                && width <= typings::widest(self.roles.rule, first) + 3
        });
        if is_small && self.applies(typing) {
            self.smallest.push(typing.clone());
        } else if is_small && self.doubt.is_none() {
            return Ok(());
        }
        let bounded = self.roles.rule.bound.is_some_and(|bound| width > bound);
        self.solver.only_tests = bounded || self.doubt.is_some();
        let holds = self.check(typing, &[])?;
        if bounded {
            self.coverage.tested.push(typing.clone());
        } else if holds {
            self.coverage.proved.push(typing.clone());
        }
        Ok(())
    }

    /// Whether some match at this typing is known to meet the precondition.
    fn applies(&mut self, typing: &Typing) -> bool {
        let terms = Terms::default();
        let doubt = match encode(&terms, self.roles, typing, &[])
            .map(|it| self.solver.decide(it.applies))
        {
            Some(Answer::Sat(_)) => return true,
            Some(Answer::Unsat) => return false,
            Some(Answer::Unknown) => Doubt::Stalled,
            None => Doubt::TooLarge,
        };
        self.doubt.get_or_insert(Stop::Unknown(typing.clone(), doubt));
        false
    }

    fn with_undef(&mut self) -> Result<(), Stop> {
        let (undef, rule) = (self.roles.read_twice(), self.roles.rule);
        for typing in self.smallest.clone().iter().filter(|_| !undef.is_empty()) {
            let bounded = rule.bound.is_some_and(|bound| typings::widest(rule, typing) > bound);
            self.solver.only_tests = bounded || self.doubt.is_some();
            self.check(typing, &undef)?;
        }
        Ok(())
    }

    fn holds_by_parts(&mut self, encoding: &Encoding<'_>) -> bool {
        let parts = if self.solver.only_tests { Vec::new() } else { encoding.parts() };
        !parts.is_empty()
            && parts.iter().all(|part| {
                let answer = solve::counterexample(
                    encoding.applies,
                    part.wrong,
                    &part.own,
                    &mut self.solver,
                );
                matches!(answer, Answer::Unsat)
            })
    }

    /// Whether the rule is proved at this typing.
    fn check(&mut self, typing: &Typing, undef: &[NodeId]) -> Result<bool, Stop> {
        let terms = Terms::default();
        let doubt = match encode(&terms, self.roles, typing, undef) {
            None => Doubt::TooLarge,
            Some(encoding) if self.holds_by_parts(&encoding) => return Ok(true),
            Some(encoding) => match solve::counterexample(
                encoding.applies,
                encoding.wrong,
                &encoding.own,
                &mut self.solver,
            ) {
                Answer::Unsat => return Ok(true),
                Answer::Unknown if self.solver.only_tests => return Ok(false),
                Answer::Unknown if undef.is_empty() => Doubt::Stalled,
                Answer::Unknown => Doubt::StalledOnUndef,
                Answer::Sat(model) => {
                    let case = Case::of(self.roles.rule, typing, &encoding.unknowns, &model);
                    match replay::judge(self.roles, &case) {
                        Judgement::Broken(failure) => {
                            return Err(Stop::Refuted(case.into(), failure));
                        }
                        _ => Doubt::NotReplayed,
                    }
                }
            },
        };
        self.doubt.get_or_insert(Stop::Unknown(typing.clone(), doubt));
        Ok(false)
    }
}

/// A target may pass a licence on, but not grant one.
fn check_licences(roles: &Roles<'_>) -> Result<(), Diagnostic> {
    let rule = roles.rule;
    let held = roles.inst(rule.root).map_or(Flags::NONE, |root| root.flags);
    let built = rule.target().filter_map(|(id, node)| Some((roles.inst(id)?.flags, &node.span)));
    for (flags, span) in built.chain(rule.edits.iter().map(|edit| (edit.add, &edit.span))) {
        let granted = (flags & Flags::LICENCES) - held;
        if !granted.is_empty() {
            let title =
                format!("sets `{}`, which its source does not require", granted.to_string().trim());
            return Err(Diagnostic::new(title).at(span.clone(), ""));
        }
    }
    Ok(())
}

fn never_applies(roles: &Roles<'_>) -> Diagnostic {
    let diagnostic = Diagnostic::new("never applies, so a proof would say nothing");
    match (roles.rule.pre.first(), roles.rule.pre.last()) {
        (Some(first), Some(last)) => {
            diagnostic.at(first.span.start..last.span.end, "false or undefined at every typing")
        }
        _ => {
            diagnostic.note("help", "no typing in scope fits it with all of its constants defined")
        }
    }
}
