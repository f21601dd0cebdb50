//! A rule's domain: the typings at which it may fire.
//!
//! [`Rule::types`] is the domain, and it has three readers. The prover proves every typing that
//! [`Rule::typings`] lists, the generated guard tests each of its parts, and the interpreter asks
//! [`Types::complete`]. Type inference admits more typings than can be proved, so this module cuts
//! them down, once, before any reader sees them. A rule with `Bound: none` keeps all its widths, and
//! is `unknown` if the prover cannot cover them.

mod lanes;
mod membership;
mod typings;

use ops::{Lanes, Op, Type, TypeSet};

pub use typings::Listing;

use crate::rule::{
    Clause, Constraint, Expr, ExprKind, NodeKind, Rule, ScalarId, Shape, ShapeId, Types,
};

/// The widths that a type variable ranges over, unless the rule asks for all: i1 to i64, and i128.
pub(crate) const DEFAULT_WIDTHS: u128 = u64::MAX as u128 | set_of(&[128]);
/// The integer widths of real code.
const USUAL_WIDTHS: u128 = set_of(&[1, 8, 16, 32, 64, 128]);
/// Those, and the widths that bit fields and small structures have.
const COMMON_WIDTHS: u128 = USUAL_WIDTHS | set_of(&[2, 3, 4, 5, 6, 7, 9, 24, 48]);
/// The lane counts of real code.
const USUAL_LANES: u128 = set_of(&[1, 2, 3, 4, 8, 16, 32, 64]);

/// Bit `n - 1` for each `n`.
const fn set_of(numbers: &[u32]) -> u128 {
    match numbers {
        [] => 0,
        [first, rest @ ..] => 1 << (*first - 1) | set_of(rest),
    }
}

/// What a rule's `Bound:` line says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Bound {
    /// It has none, so its typings must be few enough to prove one by one.
    #[default]
    Unsaid,
    /// The same, and no value is wider than this.
    At(u32),
    /// `Bound: none`: every width, however many typings that makes. It takes a proof for any width.
    None,
}

impl Bound {
    /// The widths that inference gives a type variable.
    pub(crate) fn widths(self) -> u128 {
        if self == Bound::None { TypeSet::INT.ints } else { DEFAULT_WIDTHS }
    }
}

/// Cuts the typings that inference admits down to the domain.
pub(crate) fn limit(rule: &mut Rule, bound: Bound) {
    let admitted = rule.types.clone();
    let counted_lanes = limit_lanes(rule);
    if let Bound::At(bound) = bound {
        limit_widths(rule, bound);
    }
    let free = free_types(&rule.types);
    let widths = match (free.len(), counted_lanes) {
        _ if bound == Bound::None => u128::MAX,
        (..=2, 0) | (..=1, 1) => u128::MAX,
        (3, 0) => COMMON_WIDTHS,
        _ => USUAL_WIDTHS,
    };
    let widths = widths | mentioned(rule, |kind| matches!(kind, ExprKind::Width(_)));
    for id in free {
        let ints = &mut rule.types.scalars[id.0].ints;
        // A set that literals and casts have left with none of them is small already.
        *ints = if *ints & widths == 0 { *ints } else { *ints & widths };
    }
    rule.admitted = (rule.types != admitted).then(|| admitted.into());
}

/// Returns how many shapes must be proved one lane count at a time.
fn limit_lanes(rule: &mut Rule) -> usize {
    if rule.holds_at_any_length() {
        return 0;
    }
    let counts = USUAL_LANES | mentioned(rule, |kind| matches!(kind, ExprKind::Lanes(_)));
    let open = rule.types.shapes.iter_mut().filter(|it| !matches!(it, Shape::Exactly(_)));
    open.map(|shape| *shape = Shape::Among { scalar: shape.admits(Lanes::SCALAR), counts }).count()
}

fn limit_widths(rule: &mut Rule, bound: u32) {
    for node in &rule.nodes {
        if !matches!(node.kind, NodeKind::Input | NodeKind::Inst(_)) {
            continue;
        }
        let set = &mut rule.types.scalars[node.ty.scalar.0];
        let within: TypeSet = set.iter().filter(|ty| ty.width() <= bound).collect();
        if within == TypeSet::NONE {
            // Every variable must keep a type, so a false clause says that the domain is empty.
            let expr = Expr { ty: ScalarId(rule.types.scalars.len()), kind: ExprKind::Int(0) };
            rule.types.scalars.push(TypeSet::only(Type::BOOL));
            rule.pre = vec![Clause { expr, span: node.span.clone() }];
            return;
        }
        *set = within;
    }
}

/// The source's variables that may be several types, and that no others determine.
fn free_types(types: &Types) -> Vec<ScalarId> {
    let is_computed = |id: ScalarId| {
        types.constraints.iter().any(|it| matches!(it, Constraint::Width(of, _) if *of == id))
    };
    let varies = |id: &ScalarId| types.scalars[id.0].iter().nth(1).is_some() && !is_computed(*id);
    let mut free: Vec<_> = (0..types.source_scalars).map(ScalarId).filter(varies).collect();
    // A `bitcast` ties its sides together. A scalar follows a vector, so that `<4 x i1>` gives `i4`.
    let is_scalar = |shape: ShapeId| types.shapes[shape.0].admits(Lanes::SCALAR);
    let is_int = |scalar: ScalarId| types.scalars[scalar.0].ints != 0;
    let mut groups: Vec<usize> = (0..types.scalars.len()).collect();
    for constraint in &types.constraints {
        let Constraint::SameSize(a, b) = *constraint else { continue };
        let (kept, merged) = (groups[a.scalar.0], groups[b.scalar.0]);
        let sides = [a, b].into_iter().filter(|side| kept != merged && free.contains(&side.scalar));
        if let Some(follower) = sides.max_by_key(|it| (is_int(it.scalar), is_scalar(it.shape))) {
            free.retain(|&id| id != follower.scalar);
        }
        groups.iter_mut().filter(|group| **group == merged).for_each(|group| *group = kept);
    }
    free
}

/// The numbers that the rule compares with a width, or with a count of lanes.
fn mentioned(rule: &Rule, is_subject: fn(&ExprKind) -> bool) -> u128 {
    let mut numbers = 0;
    rule.visit(|expr| {
        let compares = matches!(expr.kind, ExprKind::Apply { op: Op::ICmp, .. });
        if compares && expr.children().any(|side| is_subject(&side.kind)) {
            for side in expr.children() {
                if let Expr { kind: ExprKind::Int(number @ 1..=128), .. } = side {
                    numbers |= 1 << (number - 1);
                }
            }
        }
    });
    numbers
}
