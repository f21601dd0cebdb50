//! Runs both sides of a rule with the evaluator, trying their choices one by one. It uses no
//! formula, so it is a check on the prover.

mod case;
mod machine;

use std::collections::BTreeSet;

use ops::{Operation, Value};
use rules_dsl::rule::{NodeId, NodeKind};

pub use case::{Case, Query, lane_from_term};
pub use machine::Tape;

use crate::meaning::Dispute;
use crate::roles::{Roles, Side};
use machine::Machine;

/// The most runs that one case may take.
const MAX_RUNS: usize = 2_000_000;

/// What the evaluator makes of a case.
pub enum Judgement {
    /// The rule does not apply, or its target refines its source.
    Sound,
    Broken(Box<Failure>),
    TooManyChoices,
}

/// A run of the target that no run of the source allows.
pub struct Failure {
    pub fault: Fault,
    /// By node, its last value in one run of the source.
    pub source: Vec<Option<Value>>,
    pub target: Vec<Option<Value>>,
    /// The instruction of the target at which poison or undefined behaviour began, as it ran.
    pub culprit: Option<(NodeId, Operation, Vec<Value>)>,
    /// The readings of disputed points that the runs depend on, in words.
    pub readings: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Undefined,
    Poison,
    Value,
    Provenance,
    NotFixed,
}

/// Whether the precondition holds, and every constant and predicate is defined.
pub fn applies(roles: &Roles<'_>, mut case: &Case) -> bool {
    let rule = roles.rule;
    rule.pre.iter().all(|clause| clause.expr.eval(&mut case).is_some_and(|it| it.is_true()))
        && rule.nodes.iter().all(|node| match &node.kind {
            NodeKind::Const(expr) => expr.eval(&mut case).is_some(),
            NodeKind::Inst(inst) => inst.pred.iter().all(|pred| pred.eval(&mut case).is_some()),
            _ => true,
        })
}

pub fn judge(roles: &Roles<'_>, case: &Case) -> Judgement {
    if !applies(roles, case) {
        return Judgement::Sound;
    }
    let insts = (0..roles.rule.nodes.len()).filter_map(|id| roles.inst(NodeId(id)));
    let disputes: BTreeSet<_> = insts.flat_map(|inst| Dispute::about(inst.op)).collect();
    let (mut tape, mut verdict) = (Tape::default(), Judgement::Sound);
    loop {
        let readings = disputes.iter().map(|&&it| (it, tape.pick(it.readings().len())));
        match judge_under(roles, case, &readings.collect::<Vec<_>>()) {
            Judgement::Sound => {}
            Judgement::TooManyChoices => verdict = Judgement::TooManyChoices,
            broken => return broken,
        }
        if !tape.advance() {
            return verdict;
        }
    }
}

fn judge_under(roles: &Roles<'_>, case: &Case, readings: &[(Dispute, usize)]) -> Judgement {
    let (rule, varying) = (roles.rule, roles.varying(&case.undef_inputs()));
    let reads = 1 + usize::from(roles.fixes_a_value() && varying[rule.result.0]);
    let unused = [Side::Source, Side::Target].map(|side| roles.unused(side));
    let (mut outer, mut runs) = (Tape::default(), 0);
    loop {
        let mut target = Machine::new(roles, case, &varying, readings, &mut outer);
        // Users outside the match see these choices, whether or not the target reads them.
        for (id, _) in rule.source().filter(|&(id, _)| roles.is_shared(id) && !varying[id.0]) {
            target.read(id);
        }
        let results: Vec<_> = (0..reads).map(|_| target.read(rule.result)).collect();
        unused[1].iter().for_each(|&id| drop(target.read(id)));
        let (mut inner, mut first) = (Tape::default(), None);
        let allowed = loop {
            let mut source = target.source(&mut inner, &results);
            let originals: Vec<_> = results.iter().map(|_| source.read(rule.root)).collect();
            unused[0].iter().for_each(|&id| drop(source.read(id)));
            let is_void = !source.answers_are_true() || source.trapped;
            let faults = originals.iter().zip(&results).filter_map(|(old, new)| fault(old, new));
            match target.trapped.then_some(Fault::Undefined).or(faults.into_iter().next()) {
                Some(fault) if !is_void => {
                    first = first.or(Some((fault, source.last, source.disputes)))
                }
                _ => break true,
            }
            runs += 1;
            if runs > MAX_RUNS {
                return Judgement::TooManyChoices;
            }
            if !inner.advance() {
                break false;
            }
        };
        if let Some((mut fault, source, disputes)) = first.filter(|_| !allowed) {
            if fault == Fault::Value && results[0] != results[reads - 1] {
                fault = Fault::NotFixed;
            }
            let met = readings
                .iter()
                .filter(|it| disputes.contains(&it.0) || target.disputes.contains(&it.0));
            let readings = met.map(|&(dispute, index)| dispute.readings()[index]).collect();
            let (culprit, target) = (target.culprit(), target.last);
            return Judgement::Broken(Box::new(Failure {
                fault,
                source,
                target,
                culprit,
                readings,
            }));
        }
        runs += 1;
        if runs > MAX_RUNS {
            return Judgement::TooManyChoices;
        }
        if !outer.advance() {
            return Judgement::Sound;
        }
    }
}

fn fault(source: &Value, target: &Value) -> Option<Fault> {
    source.lanes.iter().zip(&target.lanes).find_map(|lanes| match lanes {
        (None, _) => None,
        (_, None) => Some(Fault::Poison),
        (old, new) if old == new => None,
        (Some(old), Some(new))
            if source.ty.kind() == ops::Kind::Ptr && *old as u64 == *new as u64 =>
        {
            Some(Fault::Provenance)
        }
        _ => Some(Fault::Value),
    })
}
