//! Type variables, and the classes into which unification gathers them.

use ops::{Lanes, Type, TypeSet};

use crate::diagnostic::{Diagnostic, Result};
use crate::domain::DEFAULT_WIDTHS;
use crate::rule::{ScalarId, Shape, ShapeId, Span, Ty};

/// A union-find forest with a value for each class.
pub(super) struct Classes<T> {
    parents: Vec<usize>,
    sizes: Vec<usize>,
    values: Vec<T>,
}

impl<T> Classes<T> {
    fn new() -> Classes<T> {
        Classes { parents: vec![], sizes: vec![], values: vec![] }
    }

    fn add(&mut self, value: T) -> usize {
        self.parents.push(self.values.len());
        self.sizes.push(1);
        self.values.push(value);
        self.values.len() - 1
    }

    /// The member that stands for the class.
    pub fn find(&self, mut member: usize) -> usize {
        while self.parents[member] != member {
            member = self.parents[member];
        }
        member
    }

    /// One member of each class.
    pub fn roots(&self) -> Vec<usize> {
        (0..self.parents.len()).filter(|&member| self.parents[member] == member).collect()
    }

    fn join(&mut self, a: usize, b: usize, value: T) {
        let (a, b) = (self.find(a), self.find(b));
        let (small, large) = if self.sizes[a] < self.sizes[b] { (a, b) } else { (b, a) };
        if small != large {
            self.parents[small] = large;
            self.sizes[large] += self.sizes[small];
        }
        self.values[large] = value;
    }
}

impl<T> std::ops::Index<usize> for Classes<T> {
    type Output = T;
    fn index(&self, member: usize) -> &T {
        &self.values[self.find(member)]
    }
}

impl<T> std::ops::IndexMut<usize> for Classes<T> {
    fn index_mut(&mut self, member: usize) -> &mut T {
        let root = self.find(member);
        &mut self.values[root]
    }
}

bitflags::bitflags! {
    /// What decides a scalar variable that unification leaves open.
    #[derive(Clone, Copy)]
    pub(super) struct Hints: u8 {
        /// It is written `any`, and so is not taken for an integer.
        const ANY = 1;
        /// An operator or a literal needs it to be of one kind.
        const ONE_KIND = 2;
        /// It is an error if nothing fixes it.
        const MUST_BE_FIXED = 4;
        /// It is an index, and `i64` if nothing fixes it.
        const INDEX = 8;
        /// Nothing fixed it, so it is `i128` and arithmetic in it must not wrap.
        const WIDE = 16;
    }
}

pub(super) struct ScalarClass {
    pub set: TypeSet,
    pub hints: Hints,
    /// Where it first appears.
    pub span: Span,
}

pub(super) struct ShapeClass {
    pub shape: Shape,
    /// Whether a type such as `i8` is written for it: a scalar, unless the rule is lane-wise.
    pub looks_scalar: bool,
}

/// The type of a value during inference.
#[derive(Clone, Copy)]
pub(super) struct Var {
    pub scalar: ScalarId,
    pub shape: ShapeId,
    pub pair: usize,
}

pub(super) struct Unifier {
    pub scalars: Classes<ScalarClass>,
    pub shapes: Classes<ShapeClass>,
    pairs: Classes<Option<bool>>,
}

/// The shape of immediates and constant expressions, which are scalars even in a lane-wise rule.
pub(super) const IMMEDIATE: ShapeId = ShapeId(0);
pub(super) const PLAIN: usize = 0;
pub(super) const PAIR: usize = 1;
pub(super) const NUMBER: TypeSet = TypeSet::INT.union(TypeSet::FLOAT);
pub(super) const BOOL: TypeSet = TypeSet::only(Type::BOOL);

impl Var {
    pub fn plain(scalar: ScalarId, shape: ShapeId) -> Var {
        Var { scalar, shape, pair: PLAIN }
    }
}

impl Unifier {
    pub fn new() -> Unifier {
        let mut unifier =
            Unifier { scalars: Classes::new(), shapes: Classes::new(), pairs: Classes::new() };
        unifier.shape(Shape::Exactly(Lanes::SCALAR));
        unifier.pairs.add(Some(false));
        unifier.pairs.add(Some(true));
        unifier
    }

    pub fn scalar(&mut self, set: TypeSet, span: &Span) -> ScalarId {
        ScalarId(self.scalars.add(ScalarClass { set, hints: Hints::empty(), span: span.clone() }))
    }

    pub fn shape(&mut self, shape: Shape) -> ShapeId {
        ShapeId(self.shapes.add(ShapeClass { shape, looks_scalar: false }))
    }

    /// A type of which nothing is known.
    pub fn fresh(&mut self, span: &Span) -> Var {
        let (scalar, shape) = (self.scalar(TypeSet::ANY, span), self.shape(Shape::Any));
        Var { scalar, shape, pair: self.pairs.add(None) }
    }

    pub fn set(&self, scalar: ScalarId) -> TypeSet {
        self.scalars[scalar.0].set
    }

    pub fn hint(&mut self, scalar: ScalarId, hints: Hints) {
        self.scalars[scalar.0].hints |= hints;
    }

    pub fn has(&self, scalar: ScalarId, hints: Hints) -> bool {
        self.scalars[scalar.0].hints.contains(hints)
    }

    /// `var` in terms of the members that stand for its classes.
    pub fn resolve(&self, var: Var) -> Ty {
        Ty {
            scalar: ScalarId(self.scalars.find(var.scalar.0)),
            shape: ShapeId(self.shapes.find(var.shape.0)),
            pair: self.pairs[var.pair] == Some(true),
        }
    }

    /// What is at `span` has a type in `found`, where `expected` is needed.
    pub fn restrict(&mut self, expected: ScalarId, found: TypeSet, span: &Span) -> Result<()> {
        let class = &mut self.scalars[expected.0];
        // Where any float will do, so will one that is taken only by name.
        let widened = |set: TypeSet| match set.intersect(TypeSet::FLOAT) {
            TypeSet::FLOAT => set.union(TypeSet::RARE_FLOAT),
            _ => set,
        };
        class.set = match class.set.intersect(found) {
            TypeSet::NONE => match widened(class.set).intersect(widened(found)) {
                TypeSet::NONE => return Err(clash(span, &describe(class.set), &describe(found))),
                rare => rare,
            },
            both => both,
        };
        Ok(())
    }

    pub fn same_scalar(&mut self, expected: ScalarId, found: ScalarId, span: &Span) -> Result<()> {
        self.restrict(expected, self.set(found), span)?;
        let (a, b) = (&self.scalars[expected.0], &self.scalars[found.0]);
        let first = if a.span.start <= b.span.start { &a.span } else { &b.span };
        let class = ScalarClass { set: a.set, hints: a.hints | b.hints, span: first.clone() };
        self.scalars.join(expected.0, found.0, class);
        Ok(())
    }

    pub fn restrict_shape(&mut self, expected: ShapeId, found: Shape, span: &Span) -> Result<()> {
        let class = &mut self.shapes[expected.0];
        class.shape = match (class.shape, found) {
            (Shape::Exactly(lanes), other) | (other, Shape::Exactly(lanes)) => {
                if !other.admits(lanes) {
                    return Err(clash(span, &describe_shape(class.shape), &describe_shape(found)));
                }
                Shape::Exactly(lanes)
            }
            (Shape::Any, other) | (other, Shape::Any) => other,
            (a, b) if a == b => a,
            _ => Shape::Fixed,
        };
        Ok(())
    }

    pub fn same_shape(&mut self, expected: ShapeId, found: ShapeId, span: &Span) -> Result<()> {
        self.restrict_shape(expected, self.shapes[found.0].shape, span)?;
        let (a, b) = (&self.shapes[expected.0], &self.shapes[found.0]);
        let class = ShapeClass { shape: a.shape, looks_scalar: a.looks_scalar || b.looks_scalar };
        self.shapes.join(expected.0, found.0, class);
        Ok(())
    }

    pub fn same_pair(&mut self, expected: usize, found: usize, span: &Span) -> Result<()> {
        let name = |is_pair| if is_pair { "a pair `{iN, i1}`" } else { "a plain value" };
        let merged = match (self.pairs[expected], self.pairs[found]) {
            (Some(a), Some(b)) if a != b => return Err(clash(span, name(a), name(b))),
            (a, b) => a.or(b),
        };
        self.pairs.join(expected, found, merged);
        Ok(())
    }

    pub fn same(&mut self, expected: Var, found: Var, span: &Span) -> Result<()> {
        self.same_pair(expected.pair, found.pair, span)?;
        self.same_scalar(expected.scalar, found.scalar, span)?;
        self.same_shape(expected.shape, found.shape, span)
    }
}

fn clash(span: &Span, expected: &str, found: &str) -> Diagnostic {
    Diagnostic::new("the types do not agree")
        .at(span.clone(), format!("expected {expected}, found {found}"))
}

pub(super) fn describe(set: TypeSet) -> String {
    let kinds =
        [(TypeSet::INT, "an integer"), (TypeSet::FLOAT, "a float"), (TypeSet::PTR, "a pointer")];
    let names = kinds.into_iter().filter_map(|(kind, name)| match set.intersect(kind) {
        TypeSet::NONE => None,
        part if part == kind || part.ints == DEFAULT_WIDTHS || part.ptrs != 0 => Some(name.into()),
        part if part.iter().count() > 5 => {
            part.iter().next().map(|least| format!("an integer from {least} up"))
        }
        part => Some(part.iter().map(|ty| ty.to_string()).collect::<Vec<_>>().join(" or ")),
    });
    let rare = set.intersect(TypeSet::RARE_FLOAT).iter().map(|ty| ty.to_string());
    names.chain(rare).collect::<Vec<String>>().join(" or ")
}

fn describe_shape(shape: Shape) -> String {
    match shape {
        Shape::Exactly(Lanes::SCALAR) => "a scalar".into(),
        Shape::Exactly(lanes) if lanes.is_scalable() => "a scalable vector".into(),
        Shape::Exactly(lanes) => format!("a vector of {} lanes", lanes.count()),
        Shape::Fixed | Shape::Sized | Shape::Among { .. } => "a vector of fixed length".into(),
        Shape::Vector | Shape::Any => "a vector".into(),
    }
}
