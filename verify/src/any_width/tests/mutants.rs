//! Damaged copies of the library's rules: none that is proved for any width is wrong at some width.
//!
//! `PEEP_WIDE_MUTANTS=20000` takes that many. Z3 is not first asked to agree, as it is in a real
//! proof, and one in 25 is not first tested at small widths, so that the methods meet wrong rules.

use fastrand::Rng;
use ops::{Flags, Op, Pred, PredSet, Type, TypeSet};
use rules_dsl::rule::{Expr, ExprKind, Inst, Node, NodeId, NodeKind, PredExpr, Rule, ScalarId};
use z3::SatResult;

use super::bits;
use crate::any_width::claim;
use crate::any_width::term::{Kind, Terms};
use crate::any_width::{Proof, attempt, choices, orders};
use crate::prove::{Stop, holds_at};
use crate::roles::Roles;
use crate::solve::Engines;
use crate::{files, typings};

/// Operations of which one can stand in another's place.
const ALIKE: [&[Op]; 6] = [
    &[Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor],
    &[Op::Shl, Op::LShr, Op::AShr],
    &[Op::UDiv, Op::SDiv, Op::URem, Op::SRem],
    &[Op::UMin, Op::UMax, Op::SMin, Op::SMax, Op::UAddSat, Op::USubSat],
    &[Op::ZExt, Op::SExt],
    &[Op::Ctlz, Op::Cttz],
];

/// Changes an operation, or its predicate.
fn change(op: &mut Op, pred: &mut Option<PredExpr>, flags: &mut Flags, rng: &mut Rng) {
    if let Some(PredExpr::Fixed(pred)) = pred {
        *pred = rng.choice(PredSet::INT.iter().collect::<Vec<_>>()).unwrap();
    }
    *op = ALIKE.iter().find(|it| it.contains(op)).map_or(*op, |it| it[rng.usize(..it.len())]);
    *flags &= op.flags();
}

fn change_within(expr: &mut Expr, rng: &mut Rng) {
    match &mut expr.kind {
        ExprKind::Apply { args, .. } if rng.bool() => change_within(rng.choice(args).unwrap(), rng),
        ExprKind::Apply { op, pred, flags, .. } => change(op, pred, flags, rng),
        ExprKind::If(parts) => change_within(&mut parts[rng.usize(..3)], rng),
        ExprKind::Int(value) => *value = value.wrapping_sub(1),
        _ => {}
    }
}

fn with_another_operation(mut rule: Rule, rng: &mut Rng) -> Rule {
    let at = rng.usize(..rule.nodes.len() + rule.pre.len());
    match rule.nodes.get_mut(at).map(|node| &mut node.kind) {
        Some(NodeKind::Inst(Inst { op, pred, flags, kept, .. })) => {
            change(op, pred, flags, rng);
            kept.iter_mut().for_each(|it| it.0 &= op.flags());
        }
        Some(NodeKind::Const(expr)) if expr.children().next().is_some() => change_within(expr, rng),
        Some(_) => {}
        None => change_within(&mut rule.pre[at - rule.nodes.len()].expr, rng),
    }
    rule
}

/// The rule with a bit of its result flipped where one of its types has a large width, or has that
/// or more; and that type and width.
fn wrong_when_wide(mut rule: Rule, rng: &mut Rng) -> Option<(Rule, (ScalarId, u32))> {
    let varies = |id: &ScalarId| rule.types.scalars[id.0].ints.count_ones() > 1;
    let of =
        rng.choice(rule.nodes.iter().map(|it| it.ty.scalar).filter(varies).collect::<Vec<_>>())?;
    let (ty, width) = (rule[rule.root].ty, rng.u32(17..=200));
    let [truth, wide] = [Type::BOOL, Type::int(128)].map(|new| {
        for types in rule.admitted.as_deref_mut().into_iter().chain([&mut rule.types]) {
            types.scalars.push(TypeSet::only(new));
        }
        ScalarId(rule.types.scalars.len() - 1)
    });
    let int = |ty, value| Expr { ty, kind: ExprKind::Int(value) };
    let (is_exact, top) = (rng.bool(), int(of, 1i128.unbounded_shl(width - 1)));
    // A bit that only wide types have does it with no word of a width.
    let (pred, args) = match (width <= 128 && rng.bool(), is_exact) {
        (true, true) => (Pred::EQ, vec![top, Expr { ty: of, kind: ExprKind::SignBit }]),
        (true, false) => (Pred::NE, vec![top, int(of, 0)]),
        (false, _) => (
            if is_exact { Pred::EQ } else { Pred::UGE },
            vec![Expr { ty: wide, kind: ExprKind::Width(of) }, int(wide, width.into())],
        ),
    };
    let (pred, flags) = (Some(PredExpr::Fixed(pred)), Flags::NONE);
    let test = Expr { ty: truth, kind: ExprKind::Apply { op: Op::ICmp, pred, flags, args } };
    let flip = ExprKind::If([test, int(ty.scalar, 1), int(ty.scalar, 0)].into());
    let operands = vec![rule.result, NodeId(rule.nodes.len())];
    let xor = Inst {
        op: Op::Xor,
        pred: None,
        flags,
        kept: vec![],
        operands,
        free: false,
        flag_spans: vec![],
    };
    for kind in [NodeKind::Const(Expr { ty: ty.scalar, kind: flip }), NodeKind::Inst(xor)] {
        rule.result = NodeId(rule.nodes.len());
        rule.nodes.push(Node { name: String::new(), ty, kind, span: 0..0 });
    }
    (!ty.pair).then_some((rule, (of, width)))
}

#[derive(Debug, Default)]
struct Counts {
    mutants: usize,
    wrong_when_wide: usize,
    proved: usize,
    enumerated: usize,
    wide_queries: usize,
    wide_queries_settled: usize,
}

/// Fails if the typings up to i16, or Z3 at three widths and at `suspect`, show the proof wrong.
fn attack(
    rule: &Rule,
    proof: &Proof,
    suspect: Option<(ScalarId, u32)>,
    rng: &mut Rng,
    counts: &mut Counts,
) {
    let (roles, mut small) = (Roles::new(rule), rule.types.clone());
    for set in small.scalars.iter_mut().filter(|set| set.single().is_none()) {
        *set = set.iter().filter(|ty| ty.is_int() && ty.width() <= 16).collect();
    }
    let mut all = rule.typings(&small).typings;
    assert!(all.iter().all(|typing| proof.covers(typing)), "{rule:?}");
    all.extend(proof.examples(rule));
    typings::sort(rule, &mut all);
    match holds_at(&roles, &Engines::default(), &all) {
        Err(Stop::Refuted(case, _)) => panic!("wrong at {:?}: {rule:?}", case.typing),
        outcome => counts.enumerated += usize::from(outcome.is_ok()),
    }
    for suspect in [None; 3].into_iter().chain(suspect.map(Some)) {
        let mut terms = Terms::new(rng.choice(&proof.orders).unwrap().clone());
        terms.simplifies = false;
        let claims = choices(rule).unwrap().into_iter();
        let query = terms.any(claims.flat_map(|it| claim::queries(&terms, &roles, &it).unwrap()));
        let has_bytes = query.parts().iter().any(|it| it.kind() == Kind::BSwap);
        let unit = if has_bytes { 16 } else { 1 };
        // Z3 settles more of the narrower ones, so those are drawn more often.
        let mut draw = || {
            terms.widths.example(
                (rng.u32(65..=200) >> rng.u32(..3)) / unit * unit,
                rng.u32(1..=48 / unit) * unit,
            )
        };
        let suits = |numbers: &Vec<u32>| {
            numbers.iter().all(|&it| it <= 200)
                && suspect.is_none_or(|(of, width)| numbers[terms.widths.of(of).0] == width)
        };
        if let Some(numbers) = (0..5000).map(|_| draw()).find(suits) {
            let answer = bits::solve(query, &numbers, 50_000);
            assert_ne!(answer, SatResult::Sat, "wrong at {numbers:?}: {rule:?}");
            counts.wide_queries += 1;
            counts.wide_queries_settled += usize::from(answer == SatResult::Unsat);
        }
    }
}

#[test]
fn no_mutant_that_is_proved_for_any_width_is_wrong() {
    let wanted = std::env::var("PEEP_WIDE_MUTANTS").map_or(120, |it| it.parse().unwrap());
    let library = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../patterns/rules");
    let files = files::read_all(&[library]).0;
    let rules: Vec<_> = files.iter().flat_map(|file| &file.rules).collect();
    let (mut rng, mut counts) = (Rng::with_seed(0), Counts::default());
    let mut seen = rustc_hash::FxHashSet::default();
    while counts.mutants < wanted {
        let members = rng.choice(&rules).unwrap().members.as_ref().unwrap();
        let rule = rng.choice(members).unwrap();
        seen.insert(rule.fingerprint());
        let mutant = match rng.u8(..28) {
            _ if orders::of(rule).is_none() => None,
            0 => wrong_when_wide(rule.clone(), &mut rng).map(|(rule, at)| (rule, Some(at))),
            1..=11 => Some((with_another_operation(rule.clone(), &mut rng), None)),
            _ => rng.choice(crate::mutants::mutants(rule)).map(|rule| (rule, None)),
        };
        let Some((mutant, suspect)) = mutant.filter(|it| seen.insert(it.0.fingerprint())) else {
            continue;
        };
        counts.mutants += 1;
        counts.wrong_when_wide += usize::from(suspect.is_some());
        if let Some(proof) = attempt(&Roles::new(&mutant), counts.mutants % 25 != 0) {
            counts.proved += 1;
            attack(&mutant, &proof, suspect, &mut rng, &mut counts);
        }
        if counts.mutants % 1000 == 0 || counts.mutants == wanted {
            println!("{counts:?}");
        }
    }
    assert!(counts.proved > wanted / 20 && counts.proved < wanted / 2, "{counts:?}");
    assert!(counts.wide_queries_settled > counts.proved / 2, "{counts:?}");
}
