//! The checks that admit just the typings of a rule's domain.
//!
//! Each type variable is read from the value nearest the root that has it, and tested against its
//! set. Every other value is tested against that one, unless valid IR leaves it no choice.

use ops::{Contract, Lanes, Op, Relation, Slot, TypeSet};

use super::{Answer, Guard, Path, Pattern, Question, Scalar};
use crate::rule::{Constraint, Expr, ExprKind, Inst, NodeId, NodeKind, Rule, ScalarId, Shape, Ty};

impl Pattern<'_> {
    pub(super) fn guard(&mut self) {
        let (rule, types) = (self.rule, &self.rule.types);
        let bound = rule.source().filter_map(|(id, _)| Some((self.paths[id.0].clone()?, id)));
        let mut values: Vec<(Path, NodeId)> = bound.collect();
        values.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
        let mut scalars: Vec<Option<Scalar>> = vec![None; types.scalars.len()];
        let mut shapes: Vec<Option<&Path>> = vec![None; types.shapes.len()];
        for (path, id) in &values {
            let Ty { scalar, shape, pair } = rule[*id].ty;
            let (has_scalar, has_lanes) = implied_at(rule, &values, path);
            let is_compare =
                matches!(&rule[*id].kind, NodeKind::Inst(inst) if inst.op.is_compare());
            let (own, set) = (Scalar { of: path.clone(), pair }, types.scalars[scalar.0]);
            let twin = values.iter().find(|(_, other)| rule[*other].ty == rule[*id].ty);
            if let Some((twin, _)) = twin.filter(|(twin, _)| twin != path)
                && !(has_scalar || is_compare || has_lanes)
            {
                self.require(Guard::SameType(path.clone(), twin.clone()));
                continue;
            }
            match (set.single(), &scalars[scalar.0]) {
                (None, None) => self.is_in(&own, set),
                _ if has_scalar || is_compare => {}
                (Some(ty), _) => {
                    self.kind(&own, set);
                    self.require(Guard::Is(own.clone(), ty));
                }
                (None, Some(first)) => self.require(Guard::SameScalar(own.clone(), first.clone())),
            }
            scalars[scalar.0].get_or_insert(own);
            match (types.shapes[shape.0], shapes[shape.0]) {
                _ if has_lanes => {}
                (Shape::Any, None) => {}
                (wanted @ Shape::Exactly(_), _) | (wanted, None) => {
                    self.require(Guard::Shape(path.clone(), wanted));
                }
                (_, Some(first)) => self.require(Guard::SameLanes(path.clone(), first.clone())),
            }
            shapes[shape.0].get_or_insert(path);
        }
        let of = |id: &ScalarId| Some(scalars[id.0].as_ref()?.of.clone());
        let whole = |ty: &Ty| Some(values.iter().find(|(_, id)| rule[*id].ty == *ty)?.0.clone());
        for constraint in &types.constraints {
            let guard = match constraint {
                Constraint::Narrower(a, b) => of(a).zip(of(b)).map(|(a, b)| Guard::Narrower(a, b)),
                Constraint::SameSize(a, b) => {
                    whole(a).zip(whole(b)).map(|(a, b)| Guard::SameSize(a, b))
                }
                Constraint::Width(subject, width) => {
                    let is_int = types.scalars[subject.0].intersect(TypeSet::INT)
                        == types.scalars[subject.0];
                    let other = plain_width(rule, width).filter(|_| is_int).and_then(|id| of(&id));
                    of(subject).zip(other).map(|(a, b)| Guard::SameWidth(a, b))
                }
            };
            match guard {
                Some(guard) => self.require(guard),
                None => self.constraints.push(constraint),
            }
        }
    }

    fn require(&mut self, guard: Guard) {
        let paths = match &guard {
            Guard::In(Scalar { of, .. }, _)
            | Guard::Is(Scalar { of, .. }, _)
            | Guard::Shape(of, _) => [of, of],
            Guard::SameScalar(a, b) => [&a.of, &b.of],
            Guard::SameType(a, b)
            | Guard::SameLanes(a, b)
            | Guard::Narrower(a, b)
            | Guard::SameWidth(a, b)
            | Guard::SameSize(a, b) => [a, b],
        };
        self.check(Question::Guard(guard.clone()), Answer::Yes, &paths);
    }

    fn is_in(&mut self, scalar: &Scalar, set: TypeSet) {
        self.kind(scalar, set);
        self.require(Guard::In(scalar.clone(), set));
    }

    /// Lets a rule for some integers follow the test for all of them that its neighbours share.
    fn kind(&mut self, scalar: &Scalar, set: TypeSet) {
        let kinds = [TypeSet::INT, TypeSet::FLOAT].into_iter();
        for kind in kinds.filter(|&kind| set != kind && set.intersect(kind) == set) {
            self.require(Guard::In(scalar.clone(), kind));
            self.checks.last_mut().into_iter().for_each(|check| check.implied = true);
        }
    }
}

/// The type whose width `expr` is, if it is just that and is always defined.
pub(crate) fn plain_width(rule: &Rule, expr: &Expr) -> Option<ScalarId> {
    let holds_any = rule.types.scalars[expr.ty.0].single().is_some_and(|ty| ty.width() >= 8);
    if let (ExprKind::Width(of), true) = (&expr.kind, holds_any) { Some(*of) } else { None }
}

fn implied_at(rule: &Rule, values: &[(Path, NodeId)], path: &Path) -> (bool, bool) {
    let Some((&index, parent)) = path.split_last() else { return (false, false) };
    let user = values.iter().find(|(path, _)| path == parent).map(|&(_, id)| (id, &rule[id].kind));
    match user {
        // The root of a case is no instruction, and only some questions have the type of their value.
        Some((user, _))
            if let Some(case) = rule.contracts.case.as_ref().filter(|_| user == rule.root) =>
        {
            let is_alike = matches!(
                case.contract,
                Contract::Negated | Contract::Inverted | Contract::Demanded
            );
            (is_alike, is_alike)
        }
        Some((user, NodeKind::Inst(inst))) => implied(rule, user, inst, index.into()),
        _ => (false, false),
    }
}

/// Whether valid IR gives an operand the lane type, and the lanes, that the rule wants, once its user
/// and the operands before it have theirs.
fn implied(rule: &Rule, user: NodeId, inst: &Inst, index: usize) -> (bool, bool) {
    let Some(signature) = inst.op.signature().filter(|_| inst.op != Op::Gep) else {
        return (false, false);
    };
    let (slot, ty) = (signature.operands[index], rule[inst.operands[index]].ty);
    let earlier = signature.operands.iter().zip(&inst.operands).take(index);
    let mut tested = earlier.chain([(&signature.result, &user)]);
    if tested.any(|(&other, &id)| other == slot && rule[id].ty == ty) {
        return (true, true);
    }
    let follows = |slot| match slot {
        Slot::T | Slot::Bool | Slot::Pair | Slot::Field => true,
        Slot::U => signature.relation != Relation::SameSize,
        _ => false,
    };
    match slot {
        Slot::Immediate(_) => {
            (true, rule.types.shapes[ty.shape.0] == Shape::Exactly(Lanes::SCALAR))
        }
        _ => (
            slot == Slot::Condition,
            follows(slot) && follows(signature.result) && ty.shape == rule[user].ty.shape,
        ),
    }
}
