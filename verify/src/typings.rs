//! The typings at which a rule is checked.

use std::collections::BTreeSet;

use ops::{Kind, Lanes, Op, Type};
use rules_dsl::rule::{Constraint, Expr, ExprKind, NodeKind, PredExpr, Rule, Shape, Typing};
use rustc_hash::FxHashSet;

use crate::roles::Roles;

const QUICK_WIDTHS: [u32; 14] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 32, 33, 64, 128];
/// With several free widths, a quick run takes this many of the smallest typings. It then adds
/// others until each variable has had each quick width.
const SMALLEST: usize = 10;
/// How many typings `--all-widths` adds to those, for three free widths or more.
const SAMPLE: usize = 1000;

/// The typings of a quick run, smallest first.
pub fn quick(roles: &Roles<'_>) -> Vec<Typing> {
    let mut candidates = candidates(roles, false, 6000);
    sort(roles.rule, &mut candidates);
    let smallest = if free_widths(roles.rule) > 1 { SMALLEST } else { 3 };
    let mut rest = candidates.split_off(smallest.min(candidates.len()));
    fastrand::Rng::with_seed(1).shuffle(&mut rest);

    let features = |typing: &Typing| {
        let scalars = typing.scalars[..roles.rule.types.source_scalars].iter().copied();
        let shapes = typing.shapes.iter().map(|&lanes| Type::BOOL.with_lanes(lanes));
        let mut features: Vec<_> = scalars.chain(shapes).enumerate().collect();
        features.retain(|(_, ty)| QUICK_WIDTHS.contains(&ty.width()));
        features
    };
    let mut seen: FxHashSet<_> = candidates.iter().flat_map(features).collect();
    for wanted in (1..=3).rev() {
        for typing in &rest {
            let features = features(typing);
            if features.iter().filter(|feature| !seen.contains(feature)).count() >= wanted {
                seen.extend(features);
                candidates.push(typing.clone());
            }
        }
    }
    // Lane counts bear on one another, so each combination is taken, at the widths that cost least.
    sort(roles.rule, &mut rest);
    let mut shapes = FxHashSet::default();
    shapes.extend(candidates.iter().map(|typing| typing.shapes.clone()));
    let others = rest.into_iter().filter(|it| shapes.insert(it.shapes.clone()));
    candidates.extend(others.take(30));
    sort(roles.rule, &mut candidates);
    candidates
}

/// The typings that `--all-widths` adds to `quick`, smallest first.
pub fn others(roles: &Roles<'_>, quick: &[Typing]) -> Vec<Typing> {
    let mut candidates = candidates(roles, true, 300_000);
    fastrand::Rng::with_seed(2).shuffle(&mut candidates);
    let mut seen: FxHashSet<_> = quick.iter().map(|typing| typing.scalars.clone()).collect();
    candidates.retain(|typing| seen.insert(typing.scalars.clone()));
    if free_widths(roles.rule) > 2 {
        candidates.truncate(SAMPLE);
    }
    sort(roles.rule, &mut candidates);
    candidates
}

/// How many of the source's scalar types can vary on their own.
pub fn free_widths(rule: &Rule) -> usize {
    (0..rule.types.source_scalars)
        .filter(|&it| rule.types.scalars[it].iter().count() > 3 && !is_computed(rule, it))
        .count()
}

fn is_computed(rule: &Rule, scalar: usize) -> bool {
    let mut constraints = rule.types.constraints.iter();
    constraints.any(|it| matches!(it, Constraint::Width(subject, _) if subject.0 == scalar))
}

/// The most bits in a lane of any value. Immediates, masks and other literals do not count.
pub fn widest(rule: &Rule, typing: &Typing) -> u32 {
    let values =
        rule.nodes.iter().filter(|it| matches!(it.kind, NodeKind::Input | NodeKind::Inst(_)));
    values.map(|node| typing.of(node.ty).width()).max().unwrap_or(1)
}

fn sort(rule: &Rule, typings: &mut [Typing]) {
    typings.sort_by_cached_key(|typing| {
        let lanes = typing.shapes.iter().map(|lanes| lanes.count()).sum::<usize>();
        let bits = typing.scalars.iter().map(|ty| ty.width()).sum::<u32>();
        (widest(rule, typing), lanes, bits, typing.scalars.clone(), typing.shapes.clone())
    });
}

/// The typings from which a run picks: all of them, or a sample if there are more than `limit`.
fn candidates(roles: &Roles<'_>, all_widths: bool, limit: usize) -> Vec<Typing> {
    let (rule, types) = (roles.rule, &roles.rule.types);
    let scalars = (0..types.source_scalars).map(|index| {
        let members = types.scalars[index].iter().enumerate();
        let wanted = |&(place, ty): &(usize, Type)| {
            all_widths || place == 0 || QUICK_WIDTHS.contains(&ty.width())
        };
        let count = if is_computed(rule, index) { 1 } else { usize::MAX };
        members.filter(wanted).map(|(_, ty)| ty).take(count).collect()
    });
    let scalars: Vec<Vec<Type>> = scalars.collect();
    let shapes = types.shapes[..types.source_shapes].iter().map(|&it| lane_counts(roles, it));
    let shapes: Vec<Vec<Lanes>> = shapes.collect();
    let casts = types.constraints.iter().filter(|it| matches!(it, Constraint::SameSize(..)));
    let sizes = scalars.iter().map(Vec::len).chain(shapes.iter().map(Vec::len));
    let total = sizes.chain(casts.map(|_| 2)).fold(1, usize::saturating_mul);

    let (mut rng, mut seen, mut found) =
        (fastrand::Rng::with_seed(0), FxHashSet::default(), vec![]);
    for number in 0..total.min(limit) {
        let mut digits = number;
        // A sample leans to small types, where most faults show.
        let mut pick = |count: usize| match total > limit {
            true => rng.usize(..count.min([3, 5, usize::MAX][number % 3])),
            false => {
                let digit = digits % count;
                digits /= count;
                digit
            }
        };
        let mut typing = Typing {
            scalars: scalars.iter().map(|options| options[pick(options.len())]).collect(),
            shapes: shapes.iter().map(|options| options[pick(options.len())]).collect(),
        };
        fit(rule, &mut typing, || pick(2) == 0);
        if types.complete(&mut typing)
            && may_apply(rule, &mut typing)
            && seen.insert(typing.clone())
        {
            found.push(typing);
        }
    }
    // The evaluator takes `vscale` to be 1, so a scalable vector is also tried at twice its lanes.
    let scalable = found.iter().filter(|it| it.shapes.iter().any(|lanes| lanes.is_scalable()));
    let double =
        |it: &Lanes| if it.is_scalable() { Lanes::scalable(2 * it.count() as u16) } else { *it };
    let doubled =
        scalable.map(|it| Typing { shapes: it.shapes.iter().map(double).collect(), ..it.clone() });
    found.extend(doubled.collect::<Vec<_>>());
    found
}

/// Sets the source's variables that others determine. `first` picks the side of a cast to adjust.
fn fit(rule: &Rule, typing: &mut Typing, mut first: impl FnMut() -> bool) {
    let types = &rule.types;
    let rest = types.scalars[types.source_scalars..].iter();
    typing.scalars.extend(rest.map(|set| set.single().unwrap_or(Type::BOOL)));
    typing.shapes.extend(types.shapes[types.source_shapes..].iter().map(|shape| match shape {
        Shape::Exactly(lanes) => *lanes,
        _ => Lanes::SCALAR,
    }));
    for constraint in &types.constraints {
        let (subject, width) = match constraint {
            Constraint::Narrower(..) => continue,
            Constraint::Width(subject, width) => {
                (subject, width.eval(typing).map_or(0, |it| it.bits()))
            }
            Constraint::SameSize(a, b) => {
                let (a, b) = if first() { (a, b) } else { (b, a) };
                (&a.scalar, (typing.of(*b).size() / typing.of(*a).lanes().count()) as u128)
            }
        };
        let old = typing.scalars[subject.0];
        let is_int = matches!(constraint, Constraint::Width(..)) || old.kind() == Kind::Int;
        if is_int && (1..=128).contains(&width) {
            typing.scalars[subject.0] = Type::int(width as u32);
        }
    }
}

fn lane_counts(roles: &Roles<'_>, shape: Shape) -> Vec<Lanes> {
    let mut counts_lanes = false;
    let mut counts = BTreeSet::from([0, 1, 2, 3, 4, 8]);
    let mut mention = |expr: &Expr| {
        if let ExprKind::Int(number @ 4..64) = expr.kind {
            counts.extend([number as u16, number as u16 + 1]);
        }
    };
    // A number that stands for a lane, or beside a count of them, marks where a rule may turn wrong.
    roles.visit(|expr| {
        if expr.children().any(|child| matches!(child.kind, ExprKind::Lanes(_))) {
            expr.children().for_each(&mut mention);
        }
        counts_lanes |= matches!(expr.kind, ExprKind::Lanes(_));
    });
    for node in &roles.rule.nodes {
        if let NodeKind::Inst(inst) = &node.kind
            && matches!(inst.op, Op::ExtractElement | Op::InsertElement)
            && let NodeKind::Const(index) = &roles.rule[inst.operands[inst.operands.len() - 1]].kind
        {
            mention(index);
        }
    }
    match shape {
        Shape::Exactly(lanes) => vec![lanes],
        _ if roles.rule.types.lanewise && !counts_lanes && shape.admits(Lanes::SCALAR) => {
            vec![Lanes::SCALAR]
        }
        _ => counts.into_iter().map(Lanes::fixed).filter(|&lanes| shape.admits(lanes)).collect(),
    }
}

/// Whether the clauses that speak only of types hold.
fn may_apply(rule: &Rule, typing: &mut Typing) -> bool {
    let mut reads_match = |expr: &Expr| match &expr.kind {
        ExprKind::Apply { pred, .. } => !matches!(pred, None | Some(PredExpr::Fixed(_))),
        ExprKind::Int(_) | ExprKind::SignBit | ExprKind::Width(_) | ExprKind::Lanes(_) => false,
        ExprKind::Log2(_) | ExprKind::If(_) => false,
        ExprKind::Fact(_, args) => expr.children().count() < args.len(),
        _ => true,
    };
    let mut clauses = rule.pre.iter().map(|clause| &clause.expr);
    clauses.all(|it| it.any(&mut reads_match) || it.eval(typing).is_some_and(|it| it.is_true()))
}

/// The types of the rule's values that are not the same at every typing, or else the widest one.
pub fn describe(rule: &Rule, typing: &Typing) -> String {
    let mut types: Vec<Type> = Vec::new();
    let values =
        rule.nodes.iter().filter(|it| matches!(it.kind, NodeKind::Input | NodeKind::Inst(_)));
    for node in values.clone() {
        let ty = typing.of(node.ty);
        if rule.types.scalars[node.ty.scalar.0].single().is_none()
            && !node.ty.pair
            && !types.contains(&ty)
        {
            types.push(ty);
        }
    }
    if types.is_empty() {
        types.extend(values.map(|node| typing.of(node.ty)).rev().max_by_key(|ty| ty.size()));
    }
    let name = |ty: &Type| match ty.kind() {
        Kind::Ptr => format!("{ty} of {} bits", ty.width()),
        _ => ty.to_string(),
    };
    types.iter().map(name).collect::<Vec<_>>().join(" and ")
}
