//! Proofs over the reals, for rules that require `reassoc`, `arcp` or `contract` of every
//! instruction.
//!
//! Those flags give leave to round elsewhere, and for nothing more. So both sides are run on
//! numbers that never round or overflow, and must then agree as in any other proof: in poison, in
//! NaN, in the infinities and in the sign of a zero. No width comes into it, so one query covers
//! the domain.

mod formula;
mod laws;
mod number;

use ops::{Const, Fact, Flags};
use rules_dsl::rule::{Arg, ExprKind, Rule, Typing};
use rules_dsl::{Diagnostic, FactArg};
use z3::ast::Bool;
use z3::{Config, Model, Params, SatResult, Solver, Tactic};

use crate::replay::{self, Case, Failure, Judgement, Query};
use crate::roles::Roles;
use formula::{DESCRIPTIVE, Formula};
use number::exactly;

/// How much work Z3 may spend on a query.
const EFFORT: u32 = 50_000_000;
/// The finite values of a counterexample. Floats mostly compute on these without rounding.
const SMALL: [f64; 9] = [0.0, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 0.5, -0.5];

/// What is found of a rule over the reals.
pub enum Finding {
    Holds,
    NeverApplies,
    Invalid(Diagnostic),
    Refuted(Box<Case>, Box<Failure>),
    /// It holds unless a folded constant overflows or underflows.
    OutOfRange,
    /// The target reads twice an input that may be undef.
    ReadsTwice,
    NotReplayed,
    Stalled,
}

/// Whether a rule is to be proved over the reals.
pub fn is_inexact(rule: &Rule) -> bool {
    !laws::granted(rule).is_empty()
}

/// Decides a rule at all its typings. A counterexample is given at this one.
pub fn decide(roles: &Roles<'_>, typing: &Typing) -> Finding {
    let find = || {
        let formula = match Formula::new(roles) {
            Ok(formula) => formula,
            Err(diagnostic) => return Finding::Invalid(diagnostic),
        };
        let in_range = !Bool::or(&formula.mishaps);
        match solver(&formula, &[formula.wrong()]).check() {
            SatResult::Unsat => unless_void(roles, &formula),
            SatResult::Unknown => Finding::Stalled,
            SatResult::Sat => {
                match solver(&formula, &[formula.wrong(), in_range.clone()]).check() {
                    SatResult::Unsat => Finding::OutOfRange,
                    _ => refute(roles, typing, &formula, in_range).unwrap_or(Finding::NotReplayed),
                }
            }
        }
    };
    // The luck of a search depends on all that its context has seen.
    z3::with_z3_config(&Config::new(), find)
}

/// The query in SMT-LIB, which has no model if the identity holds.
pub fn query(roles: &Roles<'_>) -> Option<String> {
    let formula = Formula::new(roles).ok()?;
    let plain = Solver::new();
    formula.given.iter().chain([&formula.wrong()]).for_each(|part| plain.assert(part));
    Some(plain.to_string())
}

fn solver(formula: &Formula<'_>, goals: &[Bool]) -> Solver {
    let (mut expanded, mut limited) = (Params::new(), Params::new());
    expanded.set_bool("som", true);
    limited.set_u32("rlimit", EFFORT);
    let steps = [Tactic::new("simplify").with(&expanded), Tactic::new("qfnra-nlsat")];
    let solver = steps[0].and_then(&steps[1]).solver();
    solver.set_params(&limited);
    formula.given.iter().chain(goals).for_each(|part| solver.assert(part));
    solver
}

/// What is left to check of a rule whose identity holds.
fn unless_void(roles: &Roles<'_>, formula: &Formula<'_>) -> Finding {
    let rule = roles.rule;
    if !laws::suffice(rule) {
        let granted = laws::granted(rule).to_string();
        let title = format!("holds over the reals, but `{}` does not allow it", granted.trim());
        let help = "require `reassoc` of every instruction of the source";
        return Finding::Invalid(Diagnostic::new(title).note("help", help));
    }
    if !roles.read_twice().into_iter().all(|id| roles.requires(Fact::NotUndef, id)) {
        return Finding::ReadsTwice;
    }
    match solver(formula, &[]).check() {
        SatResult::Sat => Finding::Holds,
        SatResult::Unsat => Finding::NeverApplies,
        SatResult::Unknown => Finding::Stalled,
    }
}

/// A counterexample over the reals that is one in floats too.
fn refute(
    roles: &Roles<'_>,
    typing: &Typing,
    formula: &Formula<'_>,
    in_range: Bool,
) -> Option<Finding> {
    let is_small =
        formula.leaves.iter().map(|leaf| Bool::or(&SMALL.map(|it| leaf.2.eq(exactly(it)))));
    let goals: Vec<_> = is_small.chain([formula.wrong(), in_range]).collect();
    let solver = solver(formula, &goals);
    let model = (solver.check() == SatResult::Sat).then(|| solver.get_model())??;
    let case = case(roles, typing, formula, &model)?;
    let Judgement::Broken(failure) = replay::judge(roles, &case) else { return None };
    Some(Finding::Refuted(case.into(), failure))
}

fn case(roles: &Roles<'_>, typing: &Typing, formula: &Formula<'_>, model: &Model) -> Option<Case> {
    let holds =
        |condition: &Bool| model.eval(condition, true).and_then(|it| it.as_bool()) == Some(true);
    let types: Vec<_> = roles.rule.source().map(|(_, node)| typing.of(node.ty)).collect();
    let leaves = formula.leaves.iter().map(|(id, number, value)| {
        let magnitude = match () {
            () if holds(&number.nan) => f64::NAN,
            () if holds(&number.infinite) => f64::INFINITY,
            () => SMALL.into_iter().find(|&it| holds(&value.eq(exactly(it))))?,
        };
        let double = magnitude.copysign(if holds(&number.negative) { -1.0 } else { 1.0 });
        Some((*id, vec![Some(vec![Const::from_double(types[id.0], double.to_bits())?.bits()])]))
    });
    let flags = roles.rule.source().map(|(id, _)| {
        let has = |flag: &Flags| formula.flags.get(&(id, *flag)).is_some_and(holds);
        let written = roles.inst(id).map_or(Flags::NONE, |inst| inst.flags);
        DESCRIPTIVE.into_iter().filter(has).fold(written, Flags::union)
    });
    let answers = formula.answers.iter().filter(|it| holds(it.1));
    let answers = answers.filter_map(|(expr, _)| match &expr.kind {
        ExprKind::OneUse(id) => Some(Query::OneUse(*id)),
        ExprKind::IsConstant(id) => Some(Query::IsConstant(*id)),
        ExprKind::Fact(fact, args) if let [Arg::Value(id)] = args[..] => {
            Some(Query::Fact(*fact, vec![FactArg::Value(id)]))
        }
        _ => None,
    });
    Some(Case {
        typing: typing.clone(),
        leaves: leaves.collect::<Option<_>>()?,
        flags: flags.collect(),
        answers: answers.map(|query| (query, 1)).collect(),
        types,
        out_of_range: vec![],
        preds: vec![],
        objects: vec![],
        origins: vec![],
        arbitrary: vec![],
    })
}
