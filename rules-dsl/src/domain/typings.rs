//! Listing a domain.

use ops::{Lanes, Type};

use crate::rule::{Constraint, Expr, ExprKind, PredExpr, Rule, Shape, Types, Typing};

/// Listing stops after this many steps, which is enough for five free widths.
const MAX_STEPS: usize = 4_000_000;
/// And after this many typings, which would take too long to prove.
const MAX_TYPINGS: usize = 100_000;

/// The typings of a domain.
pub struct Listing {
    /// Each once, and complete.
    pub typings: Vec<Typing>,
    /// Whether that is all of them. If not, there are too many.
    pub is_whole: bool,
}

impl Rule {
    /// The typings of `types` at which no clause that speaks only of types is false. A shape that
    /// is not limited to some counts is listed at the lengths that stand for all:
    /// see [`Rule::holds_at_any_length`].
    pub fn typings(&self, types: &Types) -> Listing {
        let typing = Typing {
            scalars: vec![Type::BOOL; types.scalars.len()],
            shapes: vec![Lanes::SCALAR; types.shapes.len()],
        };
        let clauses = self.pre.iter().map(|clause| &clause.expr);
        let mut search = Search {
            types,
            levels: levels(types),
            clauses: clauses.filter(|it| !it.any(&mut reads_the_match)).collect(),
            typing,
            steps: 0,
            found: Vec::new(),
        };
        let is_whole = search.shapes(0).is_some();
        Listing { typings: search.found, is_whole }
    }
}

fn reads_the_match(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Apply { pred, .. } => !matches!(pred, None | Some(PredExpr::Fixed(_))),
        ExprKind::Int(_) | ExprKind::SignBit | ExprKind::Width(_) | ExprKind::Lanes(_) => false,
        ExprKind::Log2(_) | ExprKind::If(_) => false,
        ExprKind::Fact(_, args) => expr.children().count() < args.len(),
        _ => true,
    }
}

/// A scalar variable, and the constraints that can be tested once it has a value.
struct Level<'a> {
    scalar: usize,
    tests: Vec<&'a Constraint>,
}

/// An order of the variables in which one that others determine comes as soon as they have.
fn levels(types: &Types) -> Vec<Level<'_>> {
    let variables = |constraint: &Constraint| match constraint {
        Constraint::Narrower(a, b) => vec![a.0, b.0],
        Constraint::SameSize(a, b) => vec![a.scalar.0, b.scalar.0],
        Constraint::Width(subject, width) => {
            let mut read = vec![subject.0];
            width.any(&mut |part| {
                read.push(part.ty.0);
                read.extend(if let ExprKind::Width(of) = part.kind { Some(of.0) } else { None });
                false
            });
            read
        }
    };
    let mut waiting: Vec<_> = types.constraints.iter().map(|it| (it, variables(it))).collect();
    let mut open: Vec<usize> = (0..types.scalars.len()).collect();
    let mut levels = Vec::new();
    let rank = |scalar: usize, waiting: &[(&Constraint, Vec<usize>)]| {
        let mut ties = waiting.iter().filter(|it| !matches!(it.0, Constraint::Narrower(..)));
        let is_subject = |it: &Constraint| matches!(it, Constraint::Width(of, _) if of.0 == scalar);
        let is_computed = ties.clone().any(|it| is_subject(it.0));
        let is_determined = ties.any(|it| it.1.iter().all(|&other| other == scalar));
        let choices = types.scalars[scalar].iter().count();
        (choices > 1, !is_determined, is_computed, choices)
    };
    while let Some(&scalar) = open.iter().min_by_key(|&&scalar| rank(scalar, &waiting)) {
        open.retain(|&other| other != scalar);
        waiting.iter_mut().for_each(|it| it.1.retain(|&other| other != scalar));
        let tests = waiting.extract_if(.., |it| it.1.is_empty()).map(|it| it.0).collect();
        levels.push(Level { scalar, tests });
    }
    levels
}

struct Search<'a> {
    types: &'a Types,
    levels: Vec<Level<'a>>,
    clauses: Vec<&'a Expr>,
    typing: Typing,
    steps: usize,
    found: Vec<Typing>,
}

/// Each method tries every value of one variable, and gives `None` at a limit.
impl Search<'_> {
    fn shapes(&mut self, index: usize) -> Option<()> {
        let Some(&shape) = self.types.shapes.get(index) else { return self.scalars(0) };
        let longest = match shape {
            Shape::Exactly(lanes) => return self.with_lanes(index, lanes),
            Shape::Among { .. } => 128,
            Shape::Any if self.types.lanewise => 0,
            _ => 2,
        };
        let mut admitted = (0..=longest).map(Lanes::fixed).filter(|&lanes| shape.admits(lanes));
        admitted.try_for_each(|lanes| self.with_lanes(index, lanes))
    }

    fn with_lanes(&mut self, index: usize, lanes: Lanes) -> Option<()> {
        self.typing.shapes[index] = lanes;
        self.shapes(index + 1)
    }

    fn scalars(&mut self, depth: usize) -> Option<()> {
        let Some(scalar) = self.levels.get(depth).map(|level| level.scalar) else {
            let holds = |it: &&Expr| it.eval(&mut self.typing).is_some_and(|it| it.is_true());
            if self.clauses.iter().all(holds) {
                self.found.push(self.typing.clone());
            }
            return (self.found.len() <= MAX_TYPINGS).then_some(());
        };
        for ty in self.types.scalars[scalar].iter() {
            self.steps = Some(self.steps + 1).filter(|&steps| steps < MAX_STEPS)?;
            self.typing.scalars[scalar] = ty;
            if self.levels[depth].tests.iter().all(|test| test.holds(&mut self.typing)) {
                self.scalars(depth + 1)?;
            }
        }
        Some(())
    }
}
