//! Settles what unification leaves open: shapes, kinds, types that nothing fixes, and widths.

use std::collections::{HashMap, HashSet};

use ops::{Const, Lanes, Type, TypeSet};

use super::unify::{Hints, IMMEDIATE, NUMBER, Unifier, Var, describe};
use super::{Lowerer, Side};
use crate::diagnostic::{Result, error};
use crate::domain::Bound;
use crate::rule::{Constraint, Expr, ExprKind, NodeId, PredExpr, ScalarId, Shape, ShapeId, Span};
use crate::syntax::Literal;

impl Lowerer {
    /// Returns the constraints, in an order in which they can be checked.
    pub(super) fn solve(&mut self, root: NodeId, bound: Bound) -> Result<Vec<Constraint>> {
        self.computed_types()?;
        self.settle_pointers(root)?;
        self.settle_kinds(bound)?;
        self.settle_shapes(root)?;
        let mut constraints = self.fix_scalars(root)?;
        self.fit_literals()?;
        while self.propagate()? {}
        let narrower = self.pending.narrower.iter();
        constraints.extend(narrower.map(|&(narrow, wide, _)| Constraint::Narrower(narrow, wide)));
        let resolve = |var: &Var| self.types.resolve(*var);
        let casts = self.pending.bitcasts.iter().map(|(from, to, _)| (resolve(from), resolve(to)));
        constraints.extend(casts.filter(|(a, b)| a != b).map(|(a, b)| Constraint::SameSize(a, b)));
        Ok(constraints)
    }

    fn class(&self, scalar: ScalarId) -> usize {
        self.types.scalars.find(scalar.0)
    }

    fn wide(&mut self, span: &Span) -> ScalarId {
        let wide = self.types.scalar(TypeSet::only(Type::int(128)), span);
        self.types.hint(wide, Hints::WIDE);
        wide
    }

    pub(super) fn as_wide_as(&mut self, subject: ScalarId, of: ScalarId, span: &Span) {
        let width = Expr { ty: self.wide(span), kind: ExprKind::Width(of) };
        self.pending.widths.push((subject, width, span.clone()));
    }

    fn computed_types(&mut self) -> Result<()> {
        self.side = Side::Pre;
        while let Some((scalar, term)) = self.pending.computed_types.pop() {
            let ty = self.wide(&term.span);
            let width = self.constant(&term, ty)?;
            let is_dynamic = &mut |part: &Expr| match &part.kind {
                ExprKind::Apply { pred: Some(pred), .. } => !matches!(pred, PredExpr::Fixed(_)),
                ExprKind::Int(_) | ExprKind::Width(_) | ExprKind::Lanes(_) => false,
                ExprKind::Log2(_) | ExprKind::Apply { .. } | ExprKind::If(_) => false,
                _ => true,
            };
            if width.any(is_dynamic) {
                return Err(error(&term.span, "a type can be computed only from widths and lanes"));
            }
            self.pending.widths.push((scalar, width, term.span));
        }
        Ok(())
    }

    fn settle_pointers(&mut self, root: NodeId) -> Result<()> {
        let source = self.nodes[..=root.0].iter().map(|node| (node.var.scalar, node.span.clone()));
        let pointers: Vec<_> =
            source.filter(|(ty, _)| self.types.set(*ty) == TypeSet::PTR).collect();
        // Where the source never writes `ptr`, that and `ptrwidth` mean all its pointers.
        if let Some(&written) = self.type_names.get("ptr")
            && pointers.iter().all(|(pointer, _)| self.class(*pointer) != self.class(written))
        {
            for (pointer, span) in pointers {
                self.types.same_scalar(written, pointer, &span)?;
            }
        }
        let mut by_pointer = HashMap::new();
        for (pointer, offset, span) in std::mem::take(&mut self.pending.offsets) {
            match by_pointer.insert(self.class(pointer), offset) {
                Some(earlier) => self.types.same_scalar(earlier, offset, &span)?,
                None => self.as_wide_as(offset, pointer, &span),
            }
        }
        Ok(())
    }

    fn settle_kinds(&mut self, bound: Bound) -> Result<()> {
        for (from, to, span) in &self.pending.bitcasts {
            if [from, to].iter().any(|side| self.types.set(side.scalar) == TypeSet::PTR) {
                self.types.same(*from, *to, span)?;
            } else {
                self.types.restrict(from.scalar, NUMBER, span)?;
                self.types.restrict(to.scalar, NUMBER, span)?;
            }
        }
        for root in self.types.scalars.roots() {
            let class = &mut self.types.scalars[root];
            let is_open =
                class.hints.contains(Hints::ANY) && !class.hints.contains(Hints::ONE_KIND);
            if class.set.ints != 0 && !is_open {
                class.set = class.set.intersect(TypeSet::INT);
            }
            if class.set.ints.count_ones() > 1 {
                class.set.ints &= bound.widths();
            }
        }
        Ok(())
    }

    fn settle_shapes(&mut self, root: NodeId) -> Result<()> {
        let (types, scalar) = (&mut self.types, Shape::Exactly(Lanes::SCALAR));
        if !self.crosses_lanes {
            let shared = self.nodes[root.0].var.shape;
            let immediate = types.shapes.find(IMMEDIATE.0);
            for node in &self.nodes {
                if types.shapes.find(node.var.shape.0) != immediate {
                    types.same_shape(shared, node.var.shape, &node.span)?;
                }
            }
            return Ok(());
        }
        for root in types.shapes.roots() {
            let class = &mut types.shapes[root];
            if class.looks_scalar && class.shape.admits(Lanes::SCALAR) {
                class.shape = scalar;
            }
        }
        for (condition, arms, span) in &self.pending.selects {
            if types.shapes[condition.0].shape != scalar {
                types.same_shape(*arms, *condition, span)?;
            }
        }
        let is_fixed = |types: &Unifier, shape: ShapeId| {
            let mut source = self.nodes[..=root.0].iter();
            matches!(types.shapes[shape.0].shape, Shape::Exactly(_))
                || source
                    .any(|node| types.shapes.find(node.var.shape.0) == types.shapes.find(shape.0))
        };
        for (from, to, span) in &self.pending.bitcasts {
            if !is_fixed(types, from.shape) || !is_fixed(types, to.shape) {
                types.same_shape(from.shape, to.shape, span)?;
            } else if types.shapes.find(from.shape.0) != types.shapes.find(to.shape.0) {
                for side in [from, to] {
                    if !matches!(types.shapes[side.shape.0].shape, Shape::Exactly(_)) {
                        types.restrict_shape(side.shape, Shape::Sized, span)?;
                    }
                }
            }
        }
        match self.nodes.iter().find(|node| !is_fixed(types, node.var.shape)) {
            Some(node) => Err(error(&node.span, "nothing fixes how many lanes this has")
                .help("write its type, as in `<N x Ty>`")),
            None => Ok(()),
        }
    }

    /// Sees that a match determines every scalar variable. Returns the `Width` constraints.
    fn fix_scalars(&mut self, root: NodeId) -> Result<Vec<Constraint>> {
        let matched = self.nodes[..=root.0].iter().map(|node| self.class(node.var.scalar));
        let roots = self.types.scalars.roots();
        let single = roots.iter().filter(|&&root| self.types.scalars[root].set.single().is_some());
        let mut known: HashSet<usize> = matched.chain(single.copied()).collect();
        self.nodes.iter().for_each(|node| self.types.hint(node.var.scalar, Hints::MUST_BE_FIXED));
        self.derive_from_bitcasts(&known);
        let derived: HashSet<usize> =
            self.pending.widths.iter().map(|row| self.class(row.0)).collect();
        for root in roots {
            if known.contains(&root) || derived.contains(&root) {
                continue;
            }
            let class = &mut self.types.scalars[root];
            if class.hints.contains(Hints::INDEX) {
                class.set = TypeSet::only(Type::int(64));
            } else if !class.hints.contains(Hints::MUST_BE_FIXED)
                && class.set.contains(Type::int(128))
            {
                (class.set, class.hints) = (TypeSet::only(Type::int(128)), Hints::WIDE);
            } else {
                return Err(error(&class.span, "nothing that the source matches fixes this type")
                    .help("write the type, as in `zext %x to Ty` or `trunc(C to i8)`"));
            }
            known.insert(root);
        }
        let types = &self.types;
        self.pending.narrower.retain(|&(_, wider, _)| !types.has(wider, Hints::WIDE));
        let (mut waiting, mut ordered) = (std::mem::take(&mut self.pending.widths), Vec::new());
        while let Some((_, _, span)) = waiting.first() {
            let mut is_unknown = |part: &Expr| matches!(part.kind, ExprKind::Width(of) if !known.contains(&self.class(of)));
            let Some(ready) = waiting.iter().position(|(_, width, _)| !width.any(&mut is_unknown))
            else {
                return Err(error(span, "this type is computed from itself"));
            };
            let (subject, width, _) = waiting.remove(ready);
            known.insert(self.class(subject));
            ordered.push(Constraint::Width(subject, width));
        }
        Ok(ordered)
    }

    /// An integer that is only known to be a lane-wise `bitcast` of another type is as wide as that.
    fn derive_from_bitcasts(&mut self, known: &HashSet<usize>) {
        for (from, to, span) in self.pending.bitcasts.clone() {
            for (open, other) in [(to, from), (from, to)] {
                let is_fixed = |var: Var| {
                    let class = self.class(var.scalar);
                    known.contains(&class)
                        || self.pending.widths.iter().any(|row| self.class(row.0) == class)
                };
                let same_lanes = self.types.resolve(open).shape == self.types.resolve(other).shape;
                if same_lanes
                    && !is_fixed(open)
                    && is_fixed(other)
                    && self.types.set(open.scalar).floats == 0
                {
                    self.as_wide_as(open.scalar, other.scalar, &span);
                }
            }
        }
    }

    fn fit_literals(&mut self) -> Result<()> {
        let literals = std::mem::take(&mut self.pending.literals);
        let written: Vec<bool> = (literals.iter())
            .map(|&(ty, ..)| {
                self.types.set(ty).single().is_some() && !self.types.has(ty, Hints::WIDE)
            })
            .collect();
        for ((ty, literal, span), either_way) in literals.into_iter().zip(written) {
            let set = self.types.set(ty);
            let fitting: TypeSet = set.iter().filter(|&ty| fits(literal, ty, either_way)).collect();
            if literal.magnitude == 0 && set.floats != 0 {
                return Err(error(&span, "write `-0.0` or `0.0`"));
            }
            if fitting == TypeSet::NONE {
                return Err(error(&span, format!("this number does not fit in {}", describe(set))));
            }
            self.types.scalars[ty.0].set = fitting;
        }
        Ok(())
    }

    /// Removes widths that the casts rule out, so that a rule with no typing is an error. Says
    /// whether it removed any.
    fn propagate(&mut self) -> Result<bool> {
        let (types, mut changed) = (&mut self.types, false);
        let mut keep = |types: &mut Unifier, ty: ScalarId, test: &dyn Fn(u32) -> bool| {
            let before = types.set(ty);
            let after: TypeSet = before.iter().filter(|ty| test(ty.width())).collect();
            types.scalars[ty.0].set = after;
            changed |= after != before;
            after != TypeSet::NONE
        };
        let widths = |types: &Unifier, ty: ScalarId| types.set(ty).iter().map(Type::width);
        for (narrow, wide, span) in &self.pending.narrower {
            let (least, most) = (widths(types, *narrow).min(), widths(types, *wide).max());
            if types.scalars.find(narrow.0) == types.scalars.find(wide.0)
                || !keep(types, *narrow, &|width| Some(width) < most)
                || !keep(types, *wide, &|width| Some(width) > least)
            {
                return Err(error(span, "no types fit this cast").note(
                    "note",
                    "an extension must widen its operand, and a truncation narrow it",
                ));
            }
        }
        for (from, to, span) in &self.pending.bitcasts {
            let (m, n) = match (types.shapes[from.shape.0].shape, types.shapes[to.shape.0].shape) {
                (Shape::Exactly(m), Shape::Exactly(n)) => (m.count() as u32, n.count() as u32),
                _ if types.resolve(*from).shape == types.resolve(*to).shape => (1, 1),
                _ => continue,
            };
            let (before, after) = (widths(types, from.scalar), widths(types, to.scalar));
            if !keep(types, from.scalar, &|a| after.clone().any(|b| a * m == b * n))
                || !keep(types, to.scalar, &|b| before.clone().any(|a| a * m == b * n))
            {
                return Err(error(span, "the two sides of this `bitcast` differ in size"));
            }
        }
        Ok(changed)
    }
}

/// `either_way` lets it fit as an unsigned number too.
fn fits(literal: Literal, ty: Type, either_way: bool) -> bool {
    let Literal { magnitude, negative, may_be_double } = literal;
    if !ty.is_int() {
        let bits = if may_be_double { magnitude as u64 } else { (magnitude as f64).to_bits() };
        return (may_be_double || magnitude <= 1 << 53) && Const::from_double(ty, bits).is_some();
    }
    let half = 1 << (ty.width() - 1);
    if negative {
        magnitude <= half
    } else {
        magnitude < half || either_way && magnitude <= ops::mask(ty.width())
    }
}
