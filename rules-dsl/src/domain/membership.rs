//! Whether a typing is in a domain, and a few that are.

use std::collections::HashSet;

use ops::{Lanes, Type};

use crate::rule::{Constraint, Expr, Shape, Types, Typing};

/// The widths that read best in an example, best first.
const FAMILIAR: [u32; 7] = [8, 32, 16, 64, 4, 1, 128];

fn int_of_width(width: &Expr, typing: &mut Typing) -> Option<Type> {
    let width = width.eval(typing)?.bits();
    (1..=128).contains(&width).then(|| Type::int(width as u32))
}

impl Constraint {
    /// Whether it is met, given all the variables that it names.
    pub(super) fn holds(&self, typing: &mut Typing) -> bool {
        match self {
            Constraint::Narrower(a, b) => typing.scalars[a.0].width() < typing.scalars[b.0].width(),
            Constraint::SameSize(a, b) => {
                let (a, b) = (typing.of(*a), typing.of(*b));
                a.size() == b.size() && a.lanes().is_scalable() == b.lanes().is_scalable()
            }
            Constraint::Width(subject, width) => {
                int_of_width(width, typing) == Some(typing.scalars[subject.0])
            }
        }
    }
}

impl Types {
    /// Given the variables that source nodes have, which come first, fills in the others, and says
    /// whether every set, shape and constraint is met. Entries past the source's may be missing.
    pub fn complete(&self, typing: &mut Typing) -> bool {
        typing.scalars.truncate(self.source_scalars);
        typing.shapes.truncate(self.source_shapes);
        let unknown = Type::opaque(0);
        if !self.scalars.iter().zip(&typing.scalars).all(|(set, &ty)| set.contains(ty)) {
            return false;
        }
        let others = &self.scalars[self.source_scalars..];
        typing.scalars.extend(others.iter().map(|set| set.single().unwrap_or(unknown)));
        typing.shapes.extend(self.shapes[self.source_shapes..].iter().map(|shape| match shape {
            Shape::Exactly(lanes) => *lanes,
            _ => Lanes::SCALAR,
        }));
        if !self.shapes.iter().zip(&typing.shapes).all(|(shape, &lanes)| shape.admits(lanes)) {
            return false;
        }
        self.constraints.iter().all(|constraint| {
            if let Constraint::Width(subject, width) = constraint
                && typing.scalars[subject.0] == unknown
            {
                let ty = int_of_width(width, typing);
                let Some(ty) = ty.filter(|&ty| self.scalars[subject.0].contains(ty)) else {
                    return false;
                };
                typing.scalars[subject.0] = ty;
                return true;
            }
            constraint.holds(typing)
        })
    }

    /// Distinct complete typings, at familiar widths first and then at every other: about one for
    /// each width. A value that may be a scalar is one.
    pub fn samples(&self) -> impl Iterator<Item = Typing> {
        let mut seen = HashSet::new();
        let widths = FAMILIAR.into_iter().chain((2..64).filter(|width| !FAMILIAR.contains(width)));
        // This one stands for those that only `Bound: none` gives.
        let widths = widths.chain([96]);
        let found = widths.map_while(|width| {
            let mut typing = Typing { scalars: vec![], shapes: vec![] };
            let mut budget = 20_000;
            let found = self.search(width, &mut typing, &mut budget);
            // A search that fails within its budget has tried everything.
            (found || budget == 0).then_some(found.then_some(typing))
        });
        found.flatten().filter(move |typing| seen.insert(typing.clone()))
    }

    /// Extends `typing`, preferring `width`, in at most `budget` steps.
    fn search(&self, width: u32, typing: &mut Typing, budget: &mut u32) -> bool {
        let (scalars, shapes) = (typing.scalars.len(), typing.shapes.len());
        *budget = budget.saturating_sub(1);
        let in_order = self.constraints.iter().all(|constraint| match *constraint {
            Constraint::Narrower(a, b) if a.0.max(b.0) < scalars => {
                typing.scalars[a.0].width() < typing.scalars[b.0].width()
            }
            _ => true,
        });
        if !in_order || *budget == 0 {
            return false;
        }
        let mut attempt = |typing: &mut Typing, ty: Option<Type>, lanes: Option<Lanes>| {
            typing.scalars.truncate(scalars);
            typing.shapes.truncate(shapes);
            typing.scalars.extend(ty);
            typing.shapes.extend(lanes);
            self.search(width, typing, budget)
        };
        if scalars < self.source_scalars {
            let mut types: Vec<Type> = self.scalars[scalars].iter().collect();
            let rank = |ty: &Type| FAMILIAR.iter().position(|&familiar| familiar == ty.width());
            types.sort_by_key(|ty| (ty.width() != width, rank(ty).unwrap_or(FAMILIAR.len())));
            return types.into_iter().any(|ty| attempt(typing, Some(ty), None));
        }
        if shapes < self.source_shapes {
            let counts = if width == 32 { [0, 2, 4, 8, 1] } else { [0, 4, 2, 8, 1] };
            return match self.shapes[shapes] {
                Shape::Any if self.lanewise => attempt(typing, None, Some(Lanes::SCALAR)),
                Shape::Exactly(lanes) => attempt(typing, None, Some(lanes)),
                shape => (counts.into_iter().map(Lanes::fixed))
                    .any(|lanes| shape.admits(lanes) && attempt(typing, None, Some(lanes))),
            };
        }
        self.complete(typing)
    }
}
