//! From a rule's types to unknown widths.

use std::cmp::Ordering;

use ops::{Lanes, Op, Type, TypeSet};
use rules_dsl::rule::{
    Constraint, Expr, ExprKind, NodeKind, PredExpr, Rule, ScalarId, Types, Typing,
};

use super::term::bits;
use super::widths::Widths;
use crate::typings;

/// A written type, such as `i32`, stands for every width from this one, if its literals fit that.
const LEAST_FOR_WRITTEN: u32 = 4;
/// The most ways in which a rule's widths may be ordered.
const MAX_ORDERS: usize = 27;
/// The most types that a rule may have.
const MAX_TYPES: usize = 12;

/// What a rule's text admits, whatever its domain leaves out.
fn admitted(rule: &Rule) -> &Types {
    let admitted = rule.admitted.as_deref();
    admitted.filter(|it| it.scalars.len() == rule.types.scalars.len()).unwrap_or(&rule.types)
}

/// Descriptions that together admit every typing of the rule by integers, of any widths. In each,
/// the two sides of every cast are in a known order. There are none if the rule has no width.
pub fn of(rule: &Rule) -> Option<Vec<Widths>> {
    let types = admitted(rule);
    let is_value = |kind: &NodeKind| !matches!(kind, NodeKind::Const(_));
    let is_bool = |id: ScalarId| types.scalars[id.0] == TypeSet::only(Type::BOOL);
    let has_width = rule.nodes.iter().any(|it| is_value(&it.kind) && !is_bool(it.ty.scalar));
    let is_plain = types.lanewise && types.scalars.iter().all(|set| set.ints != 0);
    if !has_width || !is_plain || types.scalars.len() > MAX_TYPES {
        return None;
    }
    let ids = (0..types.scalars.len()).map(ScalarId);
    let least: Vec<_> = ids.map(|id| (!is_bool(id)).then(|| least(rule, id))).collect();
    let mut widths = Widths::new(&least);
    for constraint in &types.constraints {
        match constraint {
            Constraint::Narrower(a, b) => widths = widths.given(*a, Ordering::Less, *b)?,
            // It is assumed with the precondition.
            Constraint::Width(..) => {}
            _ => return None,
        }
    }
    let (casts, range) = (casts(rule), |id: ScalarId| types.scalars[id.0].iter().map(Type::width));
    for &(_, from, to) in casts.iter().filter(|it| matches!(it.0, Op::ZExt | Op::SExt | Op::Trunc))
    {
        // The front end keeps no constraint between types whose ranges are apart.
        for (a, b) in [(from, to), (to, from)] {
            if range(a).max() < range(b).min() {
                widths = widths.given(a, Ordering::Less, b)?;
            }
        }
    }
    let mut orders = vec![widths];
    for (_, from, to) in casts {
        let is_possible = |order: &Ordering| match order {
            Ordering::Less => !is_unbounded(rule, from),
            Ordering::Greater => !is_unbounded(rule, to),
            Ordering::Equal => true,
        };
        let each = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        let split = |widths: Widths| {
            let possible = each.into_iter().filter(is_possible);
            possible.filter_map(move |order| widths.clone().given(from, order, to))
        };
        orders = orders.into_iter().flat_map(split).collect();
        if orders.len() > MAX_ORDERS {
            return None;
        }
    }
    Some(orders).filter(|orders| !orders.is_empty())
}

/// Whether it is the `i128` that stands for an integer that never wraps. No type is wider.
fn is_unbounded(rule: &Rule, id: ScalarId) -> bool {
    admitted(rule).scalars[id.0] == TypeSet::only(Type::int(128))
        && rule.nodes.iter().all(|node| node.ty.scalar != id)
}

fn casts(rule: &Rule) -> Vec<(Op, ScalarId, ScalarId)> {
    let mut found = Vec::new();
    each_operation(rule, |op, from, to| {
        if matches!(op, Op::ZExt | Op::SExt | Op::Trunc | Op::ZExtOrTrunc | Op::SExtOrTrunc) {
            found.push((op, from, to));
        }
    });
    found
}

/// Shows `see` each operation, with the types of its first operand and its result.
fn each_operation(rule: &Rule, mut see: impl FnMut(Op, ScalarId, ScalarId)) {
    for node in &rule.nodes {
        if let (NodeKind::Inst(inst), [first, ..]) = (&node.kind, node.kind.operands()) {
            see(inst.op, rule[*first].ty.scalar, node.ty.scalar);
        }
    }
    rule.visit(|expr| {
        if let (ExprKind::Apply { op, .. }, Some(first)) = (&expr.kind, expr.children().next()) {
            see(*op, first.ty, expr.ty);
        }
    });
}

/// Whether it must hold a whole number of pairs of bytes.
fn has_bytes(rule: &Rule, id: ScalarId) -> bool {
    let mut found = false;
    each_operation(rule, |op, _, to| found |= op == Op::BSwap && to == id);
    found
}

fn least(rule: &Rule, id: ScalarId) -> u32 {
    let types = admitted(rule);
    let first = types.scalars[id.0].ints.trailing_zeros() + 1;
    if types.scalars[id.0].single().is_some() && !is_unbounded(rule, id) && !has_bytes(rule, id) {
        let mut needed = LEAST_FOR_WRITTEN;
        rule.visit(|expr| match expr.kind {
            ExprKind::Int(value) if expr.ty == id => needed = needed.max(bits(value)),
            _ => {}
        });
        return first.min(needed);
    }
    // A clause on this width alone may rule the first few out.
    let is_known = |part: &Expr| match &part.kind {
        ExprKind::Width(of) => *of == id,
        kind => matches!(
            kind,
            ExprKind::Int(_) | ExprKind::Apply { pred: None | Some(PredExpr::Fixed(_)), .. }
        ),
    };
    let is_fixed = |ty: ScalarId| ty == id || types.scalars[ty.0].single().is_some();
    let clauses = rule.pre.iter().map(|clause| &clause.expr);
    let own: Vec<_> =
        clauses.filter(|it| !it.any(&mut |part| !is_known(part) || !is_fixed(part.ty))).collect();
    let scalars = types.scalars.iter().map(|set| set.single().unwrap_or(Type::BOOL)).collect();
    let mut typing = Typing { scalars, shapes: vec![Lanes::SCALAR; types.shapes.len()] };
    let is_met = |&width: &u32| {
        typing.scalars[id.0] = Type::int(width);
        own.iter().all(|clause| clause.eval(&mut typing).is_some_and(|it| it.is_true()))
    };
    (first..=128).find(is_met).unwrap_or(first)
}

/// Typings at the few least widths of each type, smallest first. A written type may have others.
pub fn narrow(rule: &Rule) -> Vec<Typing> {
    let mut types = admitted(rule).clone();
    let varying = types.scalars.iter().filter(|set| **set != TypeSet::only(Type::BOOL)).count();
    for (index, set) in types.scalars.iter_mut().enumerate() {
        let id = ScalarId(index);
        if *set != TypeSet::only(Type::BOOL) && !is_unbounded(rule, id) {
            let is_written = set.single().is_some() && !has_bytes(rule, id);
            let all = if is_written { TypeSet::INT } else { *set };
            let from = least(rule, id);
            let few = all.iter().filter(|ty| ty.is_int() && ty.width() >= from);
            *set = few.take(if varying > 4 { 3 } else { 5 }).collect();
        }
    }
    let mut typings = rule.typings(&types).typings;
    typings::sort(rule, &mut typings);
    typings
}
