//! The short expressions over a rule's constants and widths, with their values on examples.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use ops::{Const, Op, Type};
use rustc_hash::{FxHashSet, FxHasher};

use super::formula::{Example, Formula, Leaf, Role, Unary};

/// Each with its cost.
const ON_INTEGERS: [(Op, u32); 17] = [
    (Op::Add, 1),
    (Op::Sub, 1),
    (Op::And, 1),
    (Op::Or, 1),
    (Op::Xor, 1),
    (Op::Shl, 1),
    (Op::LShr, 1),
    (Op::AShr, 2),
    (Op::Mul, 2),
    (Op::URem, 2),
    (Op::SRem, 2),
    (Op::UDiv, 2),
    (Op::SDiv, 2),
    (Op::UMin, 4),
    (Op::UMax, 4),
    (Op::SMin, 4),
    (Op::SMax, 4),
];
const ON_FLOATS: [(Op, u32); 4] = [(Op::FAdd, 1), (Op::FSub, 1), (Op::FMul, 1), (Op::FDiv, 2)];

pub struct Expression {
    pub formula: Formula,
    /// Roughly, how much there is to read.
    pub cost: u32,
    pub values: Vec<Option<Const>>,
    /// Whether its type is fixed by a constant in it.
    pub is_typed: bool,
}

/// The expressions that have the type of `leaves[of]`.
pub struct Grammar<'a> {
    pub leaves: &'a [Leaf],
    pub of: usize,
    pub examples: &'a [Example],
    /// Numbers to offer beside 0, 1 and -1.
    pub literals: &'a [i128],
}

impl Grammar<'_> {
    fn ty(&self, example: &Example) -> Type {
        example[self.of].ty()
    }

    fn is_int(&self) -> bool {
        self.ty(&self.examples[0]).is_int()
    }

    fn operators(&self) -> &'static [(Op, u32)] {
        if self.is_int() { &ON_INTEGERS } else { &ON_FLOATS }
    }

    fn expression(&self, formula: Formula, cost: u32, is_typed: bool) -> Expression {
        let values = self.examples.iter().map(|it| formula.eval(it, self.ty(it))).collect();
        Expression { formula, cost, values, is_typed }
    }

    fn constants(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.leaves.len()).filter(|&at| self.leaves[at].role == Role::Constant)
    }

    /// The casts that take the type of a leaf in another class to this one.
    fn casts(&self, from: usize) -> &'static [Op] {
        let mut widths = self.examples.iter().map(|it| (it[from].width(), it[self.of].width()));
        match () {
            () if !self.is_int() || !self.examples[0][from].ty().is_int() => &[],
            () if widths.clone().all(|(from, to)| from < to) => &[Op::ZExt, Op::SExt],
            () if widths.all(|(from, to)| from > to) => &[Op::Trunc],
            () => &[Op::ZExtOrTrunc, Op::SExtOrTrunc],
        }
    }

    /// The constants, cast if they must be.
    fn symbols(&self) -> Vec<(Formula, u32, bool)> {
        let mut all = Vec::new();
        for at in self.constants() {
            if self.leaves[at].class == self.leaves[self.of].class {
                all.push((Formula::Leaf(at), 2, true));
                continue;
            }
            let cast = |&op: &Op| (Formula::Cast(op, at, Rc::new(Formula::Leaf(at))), 3, false);
            all.extend(self.casts(at).iter().map(cast));
        }
        all
    }

    fn widths(&self) -> Vec<(Formula, u32)> {
        let (own, mut all) = (self.leaves[self.of].class, Vec::new());
        let each = measured(self.leaves);
        for &at in &each {
            let (width, cost) = (Formula::Width(at), 2 + u32::from(self.leaves[at].class != own));
            all.push((Formula::binary(Op::Sub, width.clone(), Formula::Int(1)), cost + 1));
            let is_narrower = |other: &&usize| {
                self.examples.iter().all(|it| it[**other].width() < it[at].width())
            };
            for &other in each.iter().filter(is_narrower) {
                all.push((Formula::binary(Op::Sub, width.clone(), Formula::Width(other)), 4));
            }
            all.push((width, cost));
        }
        all
    }

    /// Those with at most one constant in them, cheapest first.
    pub fn simple(&self) -> Vec<Expression> {
        use Formula::{Float, Int, IntMax, IntMin};
        let mut all = self.symbols();
        for (symbol, cost, is_typed) in all.clone() {
            let unary = |unary| Formula::Unary(unary, Rc::new(symbol.clone()));
            let after = |op, number| Formula::binary(op, symbol.clone(), Int(number));
            let before = |number, op| Formula::binary(op, Int(number), symbol.clone());
            let mut more = vec![(unary(Unary::Neg), 1), (unary(Unary::Abs), 3)];
            if self.is_int() {
                more.extend([
                    (unary(Unary::Not), 1),
                    (after(Op::Add, 1), 2),
                    (after(Op::Sub, 1), 2),
                    (before(1, Op::Shl), 2),
                    (before(-1, Op::Shl), 2),
                    (before(-1, Op::LShr), 2),
                ]);
            }

            let own = |&at: &usize| self.leaves[at].class == self.leaves[self.of].class;
            if let Some(at) = measured(self.leaves).into_iter().find(own).filter(|_| self.is_int())
            {
                more.push((Formula::binary(Op::Sub, Formula::Width(at), symbol.clone()), 2));
            }
            // A count gives its operand no type, so that must have its own.
            if self.is_int() && is_typed {
                let counts =
                    [(Unary::Log2, 2), (Unary::TrailingZeros, 3), (Unary::LeadingZeros, 3)];
                more.extend(counts.map(|(count, cost)| (unary(count), cost)));
            }
            all.extend(more.into_iter().map(|(formula, more)| (formula, cost + more, is_typed)));
        }
        let mut plain = if self.is_int() {
            vec![(Int(0), 1), (Int(-1), 2), (Int(1), 2), (IntMin, 2), (IntMax, 2)]
        } else {
            [0.0, -0.0, 1.0, f64::INFINITY].map(|it| (Float(it.to_bits()), 2)).to_vec()
        };
        if self.is_int() {
            plain.extend(self.widths());
            plain.extend(self.literals.iter().map(|&number| (Int(number), 3)));
        }
        all.extend(plain.into_iter().map(|(formula, cost)| (formula, cost, false)));
        distinct(all.into_iter().map(|it| self.expression(it.0, it.1, it.2)).collect())
    }

    /// Those that differ on the examples and cost at most `most`, cheapest first.
    pub fn all(&self, most: u32) -> Vec<Expression> {
        let (mut all, mut compound) = (self.simple(), Vec::new());
        let varies = |it: &Expression| it.formula.has_constant();
        let is_width = |it: &Expression| it.formula.any(&|it| matches!(it, Formula::Width(_)));
        for (first, a) in all.iter().enumerate() {
            for (second, b) in all.iter().enumerate().filter(|(_, b)| a.cost + b.cost <= 6) {
                for &(op, cost) in self.operators() {
                    let is_mask = matches!(op, Op::Shl | Op::LShr) && is_width(b);
                    let is_wanted = varies(a) || varies(b) || is_mask;
                    let is_repeat = op.commutes() && first > second;
                    if is_wanted && !is_repeat && a.cost + b.cost + cost <= most {
                        compound.push(combine(op, cost, a, b));
                    }
                }
            }
        }
        all.extend(compound);
        distinct(all)
    }

    /// Casts of expressions that are computed in another type.
    fn cast_expressions(&self) -> Vec<Expression> {
        let mut others: Vec<_> = self.constants().collect();
        others.sort_by_key(|&at| self.leaves[at].class);
        others.dedup_by_key(|at| self.leaves[*at].class);
        others.retain(|&at| self.leaves[at].class != self.leaves[self.of].class);
        let mut all = Vec::new();
        for of in others {
            for inner in (Grammar { of, ..*self }).all(6).into_iter().filter(|it| it.is_typed) {
                let operand = Rc::new(inner.formula);
                let cast = |&op: &Op| Formula::Cast(op, of, operand.clone());
                let casts = self.casts(of).iter().map(cast);
                all.extend(casts.map(|it| self.expression(it, inner.cost + 1, false)));
            }
        }
        all
    }
}

fn apply(op: Op, a: Option<Const>, b: Option<Const>) -> Option<Const> {
    Const::fold(op.into(), a?.ty(), &[a?, b?])
}

fn combine(op: Op, cost: u32, a: &Expression, b: &Expression) -> Expression {
    let values = a.values.iter().zip(&b.values).map(|(&a, &b)| apply(op, a, b)).collect();
    // `C & 1` reads better than `1 & C`.
    let is_turned = op.commutes() && !a.formula.has_constant();
    let (left, right) = if is_turned { (b, a) } else { (a, b) };
    Expression {
        formula: Formula::binary(op, left.formula.clone(), right.formula.clone()),
        cost: a.cost + b.cost + cost,
        values,
        is_typed: a.is_typed || b.is_typed,
    }
}

fn distinct(mut all: Vec<Expression>) -> Vec<Expression> {
    let fingerprint = |expression: &Expression| {
        let mut hasher = FxHasher::default();
        expression.values.iter().for_each(|it| it.map(Const::bits).hash(&mut hasher));
        hasher.finish()
    };
    let mut seen = FxHashSet::default();
    all.sort_by_key(|expression| (expression.cost, !expression.is_typed));
    all.retain(|it| it.values.iter().any(Option::is_some) && seen.insert(fingerprint(it)));
    all
}

/// A leaf of each class whose width may be read.
pub fn measured(leaves: &[Leaf]) -> Vec<usize> {
    let mut all: Vec<_> = (0..leaves.len()).filter(|&at| leaves[at].role == Role::Value).collect();
    all.sort_by_key(|&at| leaves[at].class);
    all.dedup_by_key(|at| leaves[*at].class);
    all
}

/// The expressions of the type of `leaves[of]` that come to `wanted` on the first example, and differ
/// on the others, cheapest first and with their costs. If it `is_deep`, some have three operands.
pub fn equal_to(
    wanted: Const,
    (leaves, of): (&[Leaf], usize),
    examples: &[Example],
    is_deep: bool,
) -> Vec<(Formula, u32)> {
    let grammar = Grammar { leaves, of, examples, literals: &[] };
    let (mut all, mut found) = (grammar.all(u32::MAX), Vec::new());
    all.extend(grammar.cast_expressions());
    let simple = if is_deep { grammar.simple() } else { Vec::new() };
    for a in all.iter().filter(|it| it.cost > 3 && it.formula.has_constant()) {
        for unary in [Unary::Not, Unary::Neg] {
            if a.values[0].and_then(|it| unary.of(it)) == Some(wanted) {
                let formula = Formula::Unary(unary, Rc::new(a.formula.clone()));
                found.push(grammar.expression(formula, a.cost + 1, a.is_typed));
            }
        }
        for b in simple.iter().filter(|b| b.cost <= 4 && a.cost + b.cost <= 10) {
            // `- -1` is `+ 1`, but harder to read.
            let is_plain = |op| b.formula != Formula::Int(-1) || !matches!(op, Op::Add | Op::Sub);
            for &(op, cost) in grammar.operators().iter().filter(|it| it.1 <= 2 && is_plain(it.0)) {
                for (x, y) in [(a, b), (b, a)].into_iter().take(2 - usize::from(op.commutes())) {
                    if apply(op, x.values[0], y.values[0]) == Some(wanted) && found.len() < 20_000 {
                        found.push(combine(op, cost, x, y));
                    }
                }
            }
        }
    }
    all.extend(found);
    all.push(grammar.expression(Formula::literal(wanted), 5, false));
    // As the place of the top byte is.
    for at in measured(leaves).into_iter().filter(|_| grammar.is_int()) {
        let less = i128::from(examples[0][at].width()).wrapping_sub(wanted.signed());
        let formula = Formula::binary(Op::Sub, Formula::Width(at), Formula::Int(less));
        all.extend([2, 8].contains(&less).then(|| grammar.expression(formula, 6, false)));
    }
    all.retain(|it| it.values[0] == Some(wanted));
    distinct(all).into_iter().map(|it| (it.formula, it.cost)).collect()
}
