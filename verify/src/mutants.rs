//! The prover and Z3 alone against exhaustive evaluation, on the library's rules and on damaged copies of them.
//!
//! `PEEP_MUTANTS=100` takes every rule instead of a sample of that many in a hundred.

use ops::{Const, Flags, Op, Pred, Type, mask};
use rules_dsl::FactArg;
use rules_dsl::rule::{Arg, Expr, ExprKind, NodeId, NodeKind, Rule, Typing};

use crate::encode::encode;
use crate::replay::{Case, Judgement, Query, Tape, judge};
use crate::roles::Roles;
use crate::solve::{Answer, Engines, Solver, counterexample};
use crate::{files, typings};

/// A typing with more cases than this is left out.
const MAX_CASES: usize = 6000;

pub fn mutants(rule: &Rule) -> Vec<Rule> {
    let mut all = vec![rule.clone()];
    let mut mutate = |change: &dyn Fn(&mut Rule)| {
        all.push(rule.clone());
        all.last_mut().map(change);
    };
    (0..rule.pre.len()).for_each(|at| mutate(&|rule| drop(rule.pre.remove(at))));
    (0..rule.edits.len())
        .filter(|_| rule.result != rule.root)
        .for_each(|at| mutate(&|rule| rule.edits[at].drop = Flags::NONE));
    for (id, node) in rule.nodes.iter().enumerate() {
        let mut replace = |kind: NodeKind| mutate(&|rule| rule.nodes[id].kind = kind.clone());
        match &node.kind {
            NodeKind::Const(expr)
                if rule.types.scalars[expr.ty.0].single() != Some(Type::int(32)) =>
            {
                let args = vec![expr.clone(), Expr { ty: expr.ty, kind: ExprKind::Int(1) }];
                let kind = ExprKind::Apply { op: Op::Add, pred: None, flags: Flags::NONE, args };
                replace(NodeKind::Const(Expr { ty: expr.ty, kind }));
            }
            NodeKind::Inst(inst) => {
                let flags =
                    if id > rule.root.0 { inst.op.flags() - inst.flags } else { inst.flags };
                for flag in (flags - Flags::RANGE - Flags::FAST).iter() {
                    replace(NodeKind::Inst(rules_dsl::rule::Inst {
                        flags: inst.flags ^ flag,
                        ..inst.clone()
                    }));
                }
                if let [.., a, b] = inst.operands[..]
                    && rule[a].ty == rule[b].ty
                    && (!inst.op.commutes() || inst.op.is_compare())
                {
                    let mut swapped = inst.clone();
                    swapped.operands.swap(inst.operands.len() - 2, inst.operands.len() - 1);
                    replace(NodeKind::Inst(swapped));
                }
            }
            _ => {}
        }
    }
    all
}

/// The case that a tape describes. Every unwritten flag and every answer is free in it.
fn case(roles: &Roles<'_>, typing: &Typing, undef: bool, tape: &mut Tape) -> Case {
    let rule = roles.rule;
    let mut case = Case {
        typing: typing.clone(),
        types: rule.source().map(|(_, node)| typing.of(node.ty)).collect(),
        leaves: Default::default(),
        flags: vec![],
        out_of_range: vec![],
        preds: vec![],
        answers: vec![],
        objects: vec![],
        origins: vec![],
        arbitrary: vec![],
    };
    let pred =
        |var: &rules_dsl::rule::PredVar| var.set.iter().nth(tape.pick(var.set.iter().count()));
    case.preds = rule.preds.iter().filter_map(pred).collect::<Vec<Pred>>();
    for (id, node) in rule.source() {
        let count = mask(case.types[id.0].width()) as usize + 1;
        let lane = match node.kind {
            NodeKind::Symbol => Some(Some(vec![tape.pick(count) as u128])),
            NodeKind::Input if undef => {
                // Any set of values, of which the empty one stands for poison.
                let set = tape.pick(1 << count);
                let values: Vec<_> = (0..count as u128).filter(|it| set >> it & 1 != 0).collect();
                Some(Some(values).filter(|values| !values.is_empty()))
            }
            NodeKind::Input => {
                Some(Some(tape.pick(count + 1)).filter(|&it| it < count).map(|it| vec![it as u128]))
            }
            _ => None,
        };
        case.leaves.extend(lane.map(|lane| (id, vec![lane])));
        let extra: Flags = (roles.unwritten_flags(id) - Flags::FAST)
            .iter()
            .filter(|_| tape.pick(2) == 1)
            .collect();
        case.out_of_range.extend(extra.contains(Flags::RANGE).then_some((id, 0)));
        case.flags
            .push(roles.inst(id).map_or(Flags::NONE, |inst| inst.flags) | (extra - Flags::RANGE));
    }
    let mut questions = Vec::new();
    rule.visit(|expr| questions.push(expr.clone()));
    let mut asked = Vec::new();
    // An inner question is answered first, since a fact's constant may depend on it.
    for expr in questions.iter().rev() {
        let query = match &expr.kind {
            ExprKind::Analysis(analysis, id) => Query::Analysis(*analysis, *id),
            ExprKind::Fact(fact, args) if expr.children().count() < args.len() => {
                let arg = |arg: &Arg| match arg {
                    Arg::Value(id) => FactArg::Value(*id),
                    Arg::Const(expr) => FactArg::Const(
                        expr.eval(&mut &case).unwrap_or(Const::new(typing.scalars[expr.ty.0], 0)),
                    ),
                };
                Query::Fact(*fact, args.iter().map(arg).collect())
            }
            ExprKind::OneUse(id) => Query::OneUse(*id),
            ExprKind::IsConstant(id) => Query::IsConstant(*id),
            ExprKind::IsLegal(of) => Query::IsLegal(typing.scalars[of.0]),
            _ => continue,
        };
        if !asked.contains(&query) {
            asked.push(query.clone());
            let answer = tape.pick(mask(typing.scalars[expr.ty.0].width()) as usize + 1) as u128;
            if answer != 0 || matches!(query, Query::Analysis(..)) {
                case.answers.push((query, answer));
            }
        }
    }
    case
}

/// Whether some case breaks the rule, unless there are too many.
fn is_wrong(roles: &Roles<'_>, typing: &Typing, undef: bool) -> Option<bool> {
    let mut tape = Tape::default();
    case(roles, typing, undef, &mut tape);
    if tape.sequences() > MAX_CASES {
        return None;
    }
    let mut tape = Tape::default();
    loop {
        match judge(roles, &case(roles, typing, undef, &mut tape)) {
            Judgement::Sound if tape.advance() => {}
            Judgement::Sound => return Some(false),
            Judgement::Broken(_) => return Some(true),
            Judgement::TooManyChoices => return None,
        }
    }
}

/// Compares the two at each small typing, and counts the sound ones and the wrong ones.
fn compare(name: &str, rule: &Rule, counts: &mut [usize; 2]) {
    let roles = Roles::new(rule);
    let is_plain = |typing: &Typing| {
        let leaves =
            rule.source().filter(|(_, it)| matches!(it.kind, NodeKind::Input | NodeKind::Symbol));
        leaves.map(|(_, node)| typing.of(node.ty)).all(|ty| ty.is_int() && ty.width() <= 4)
            && rule.nodes.iter().all(|node| typing.scalars[node.ty.scalar.0].is_int())
            && typings::widest(rule, typing) <= 4
    };
    for typing in typings::narrow(rule, 4, 10).into_iter().filter(is_plain) {
        for undef in [false, true] {
            let Some(expected) = is_wrong(&roles, &typing, undef) else { continue };
            let inputs: Vec<NodeId> = if undef { roles.read_twice() } else { vec![] };
            for engines in [Engines::default(), Engines::z3_alone()] {
                let terms = engines.terms();
                let it = encode(&terms, &roles, &typing, &inputs).unwrap();
                let answer =
                    counterexample(it.applies, it.wrong, &it.own, &mut Solver::new(&engines));
                assert!(
                    !matches!(answer, Answer::Unknown) && answer.is_sat() == expected,
                    "{name} at {typing:?}, undef {undef}, Z3 alone {}: wrong is {expected} of {rule:?}",
                    engines.z3_only
                );
            }
            counts[usize::from(expected)] += 1;
        }
    }
}

#[test]
fn verdicts_agree_with_exhaustive_evaluation() {
    let share = std::env::var("PEEP_MUTANTS").map_or(1, |it| it.parse().unwrap());
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let (files, errors) =
        files::read_all(&[root.join("../patterns/rules"), root.join("tests/data/prover/refuted")]);
    assert!(errors.is_empty(), "{errors:?}");
    let (mut rng, mut counts, mut total) = (fastrand::Rng::with_seed(0), [0; 2], 0);
    for file in &files {
        for written in &file.rules {
            let members = written.members.as_ref().unwrap();
            let rule = &members[rng.usize(..members.len())];
            if rule.types.lanewise
                && (rng.u32(..100) < share || file.source.name.contains("refuted"))
            {
                for mutant in mutants(rule) {
                    compare(&written.name, &mutant, &mut counts);
                    total += 1;
                }
            }
        }
    }
    println!("{total} rules and mutants agree: {} sound typings, {} wrong", counts[0], counts[1]);
    assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
}
