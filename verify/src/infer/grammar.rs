//! The short expressions and conditions over a rule's constants, with their values on examples.

use std::hash::BuildHasher;

use ops::{Const, Fact, Op, Type};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::examples::{Example, Leaf};
use super::learn::{Atom, Set};

/// The most conditions to consider. The cheapest are made first.
const MAX_ATOMS: usize = 250_000;

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    /// Roughly, how much there is to read.
    pub cost: u32,
    pub values: Vec<Option<Const>>,
    /// Whether its type is fixed by a constant in it.
    is_typed: bool,
    is_compound: bool,
}

impl Expression {
    fn operand(&self) -> String {
        if self.is_compound { format!("({})", self.text) } else { self.text.clone() }
    }

    fn map(
        &self,
        text: String,
        is_compound: bool,
        cost: u32,
        f: impl Fn(Const) -> Option<Const>,
    ) -> Self {
        let values = self.values.iter().map(|value| f((*value)?)).collect();
        Expression { text, cost: self.cost + cost, values, is_typed: self.is_typed, is_compound }
    }
}

fn fold(op: Op, a: Const, b: Const) -> Option<Const> {
    Const::fold(op.into(), a.ty(), &[a, b])
}

fn one(like: Const) -> Const {
    Const::new(like.ty(), 1)
}

/// Expressions of the type of `leaves[of]` that differ on the examples, cheapest first.
pub fn expressions(leaves: &[Leaf], of: usize, examples: &[Example]) -> Vec<Expression> {
    let column = |text: String, cost, is_typed, value: &dyn Fn(&Example, Type) -> Option<Const>| {
        let values = examples.iter().map(|it| value(it, Type::int(it[of].0))).collect();
        Expression { is_compound: text.contains(" -"), text, cost, values, is_typed }
    };
    let (mut symbols, name) = (Vec::new(), &leaves[of].name);
    for (at, leaf) in leaves.iter().enumerate().filter(|(_, leaf)| leaf.is_constant) {
        let read = |it: &Example| Const::new(Type::int(it[at].0), it[at].1.into());
        let casts: &[_] = match () {
            _ if leaf.class == leaves[of].class => {
                symbols.push(column(leaf.name.clone(), 2, true, &|it, _| Some(read(it))));
                &[]
            }
            _ if examples.iter().all(|it| it[at].0 < it[of].0) => &[Op::ZExt, Op::SExt],
            _ if examples.iter().all(|it| it[at].0 > it[of].0) => &[Op::Trunc],
            _ => &[Op::ZExtOrTrunc],
        };
        symbols.extend(casts.iter().map(|&op| {
            column(format!("{}({})", op.name(), leaf.name), 3, false, &|it, ty| {
                Const::fold(op.into(), ty, &[read(it)])
            })
        }));
    }
    let mut all = symbols.clone();
    let literal = |text: &str, cost, value: fn(Type) -> Const| {
        column(text.into(), cost, false, &|_, ty| Some(value(ty)))
    };
    all.push(literal("0", 1, |ty| Const::int(ty, 0)));
    all.push(literal("-1", 2, |ty| Const::int(ty, -1)));
    all.push(literal("1", 2, |ty| Const::int(ty, 1)));
    all.push(literal("INT_MIN", 2, Const::sign_bit));
    all.push(literal("INT_MAX", 2, |ty| !Const::sign_bit(ty)));
    let mut widths =
        vec![column(format!("width({name})"), 2, false, &|it, ty| Const::count(ty, it[of].0))];
    for (at, leaf) in leaves.iter().enumerate().filter(|(_, leaf)| leaf.class != leaves[of].class) {
        widths.push(column(format!("width({})", leaf.name), 3, false, &|it, ty| {
            Const::count(ty, it[at].0)
        }));
    }
    all.extend(
        widths
            .iter()
            .map(|it| it.map(format!("{} - 1", it.text), true, 1, |it| Some(it - one(it)))),
    );
    all.extend(widths);

    for symbol in &symbols {
        let c = &symbol.text;
        let count = |op| move |it| fold(op, it, Const::bool(false));
        all.extend([
            symbol.map(format!("~{c}"), false, 1, |it| Some(!it)),
            symbol.map(format!("-{c}"), false, 1, |it| Some(-it)),
            symbol.map(format!("{c} + 1"), true, 2, |it| Some(it + one(it))),
            symbol.map(format!("{c} - 1"), true, 2, |it| Some(it - one(it))),
            symbol.map(format!("1 << {c}"), true, 2, |it| fold(Op::Shl, one(it), it)),
            symbol.map(format!("-1 << {c}"), true, 2, |it| fold(Op::Shl, -one(it), it)),
            symbol.map(format!("-1 u>> {c}"), true, 2, |it| fold(Op::LShr, -one(it), it)),
            symbol.map(format!("log2({c})"), false, 2, Const::log2),
            symbol.map(format!("abs({c})"), false, 3, count(Op::Abs)),
            symbol.map(format!("countTrailingZeros({c})"), false, 3, count(Op::Cttz)),
            symbol.map(format!("countLeadingZeros({c})"), false, 3, count(Op::Ctlz)),
        ]);
    }
    distinct(&mut all);

    let operators = [
        ("+", Op::Add, 1),
        ("-", Op::Sub, 1),
        ("&", Op::And, 1),
        ("|", Op::Or, 1),
        ("^", Op::Xor, 1),
        ("<<", Op::Shl, 1),
        ("u>>", Op::LShr, 1),
        (">>", Op::AShr, 2),
        ("*", Op::Mul, 2),
        ("%u", Op::URem, 2),
        ("%", Op::SRem, 2),
        ("/u", Op::UDiv, 2),
        ("/", Op::SDiv, 2),
    ];
    let simple = all.clone();
    for (first, a) in simple.iter().enumerate() {
        for (second, b) in simple.iter().enumerate().filter(|(_, b)| a.cost + b.cost <= 6) {
            let has_symbol =
                |it: &Expression| symbols.iter().any(|symbol| it.text.contains(&symbol.text));
            for (sign, op, cost) in
                operators.into_iter().filter(|it| !(it.1.commutes() && first > second))
            {
                if has_symbol(a) || has_symbol(b) {
                    all.push(Expression {
                        text: format!("{} {sign} {}", a.operand(), b.operand()),
                        cost: a.cost + b.cost + cost,
                        values: a
                            .values
                            .iter()
                            .zip(&b.values)
                            .map(|(a, b)| fold(op, (*a)?, (*b)?))
                            .collect(),
                        is_typed: a.is_typed || b.is_typed,
                        is_compound: true,
                    });
                }
            }
        }
    }
    distinct(&mut all);
    all
}

fn fingerprint(expression: &Expression) -> u64 {
    let lane = |value: &Option<Const>| value.map_or(0x5555_5555_5555_5555, |it| it.bits() as u64);
    FxBuildHasher.hash_one(expression.values.iter().map(lane).collect::<Vec<_>>())
}

fn distinct(all: &mut Vec<Expression>) {
    let mut seen = FxHashSet::default();
    all.sort_by_key(|expression| (expression.cost, !expression.is_typed));
    all.retain(|expression| seen.insert(fingerprint(expression)));
}

/// Conditions that differ on the examples, cheapest first.
pub fn atoms(leaves: &[Leaf], examples: &[Example]) -> Vec<Atom> {
    let mut atoms = Atoms { all: vec![], seen: FxHashSet::default(), examples: examples.len() };
    let everywhere = Set::of(examples.iter().map(|_| true));
    let mut classes: Vec<usize> = (0..leaves.len()).collect();
    classes.sort_by_key(|&at| (leaves[at].class, !leaves[at].is_constant));
    classes.dedup_by_key(|at| leaves[*at].class);
    for &at in &classes {
        let width = format!("width({})", leaves[at].name);
        let mut add = |yes: String, no: String, test: &dyn Fn(&Example) -> bool| {
            atoms.add(
                || [yes.clone(), no.clone()],
                6,
                &everywhere,
                Set::of(examples.iter().map(test)),
            );
        };
        for limit in [1, 2, 3, 4, 8, 16, 32] {
            add(format!("{width} u> {limit}"), format!("{width} u<= {limit}"), &|it| {
                it[at].0 > limit
            });
        }
        add(format!("isPowerOf2({width})"), format!("!isPowerOf2({width})"), &|it| {
            it[at].0.is_power_of_two()
        });
        for &to in &classes {
            let other = format!("width({})", leaves[to].name);
            add(format!("{width} u< {other}"), format!("{width} u>= {other}"), &|it| {
                it[at].0 < it[to].0
            });
            add(format!("2 * {width} u<= {other}"), format!("2 * {width} u> {other}"), &|it| {
                2 * it[at].0 <= it[to].0
            });
        }
    }
    classes.retain(|&at| leaves[at].is_constant);
    let columns: Vec<Vec<Column>> = classes
        .iter()
        .map(|&at| expressions(leaves, at, examples).into_iter().map(Column::new).collect())
        .collect();
    for cost in 3..=10 {
        for columns in &columns {
            atoms.of_cost(cost, columns);
        }
    }
    atoms.all.sort_by_key(|atom| atom.cost);
    atoms.all
}

/// An expression, with its values laid out to be compared quickly.
struct Column {
    expression: Expression,
    defined: Set,
    /// Moved to the top of a word, so that both orders are the word's.
    words: Vec<u64>,
}

impl Column {
    fn new(expression: Expression) -> Column {
        let word =
            |value: &Option<Const>| value.map_or(0, |it| (it.bits() as u64) << (64 - it.width()));
        let defined = Set::of(expression.values.iter().map(Option::is_some));
        Column { words: expression.values.iter().map(word).collect(), defined, expression }
    }

    fn compare(&self, other: &Column, test: impl Fn(u64, u64) -> bool) -> Set {
        let chunk = |(a, b): (&[u64], &[u64])| {
            a.iter().zip(b).rev().fold(0, |word, (&a, &b)| word << 1 | u64::from(test(a, b)))
        };
        Set(self.words.chunks(64).zip(other.words.chunks(64)).map(chunk).collect())
    }
}

struct Atoms {
    all: Vec<Atom>,
    seen: FxHashSet<u64>,
    examples: usize,
}

impl Atoms {
    fn add(&mut self, texts: impl Fn() -> [String; 2], cost: u32, defined: &Set, truth: Set) {
        for (index, holds) in [defined.and(&truth), defined.less(&truth)].into_iter().enumerate() {
            if holds.count() > 0 && self.seen.insert(FxBuildHasher.hash_one(&holds.0)) {
                let is_total = defined.count() == self.examples;
                self.all.push(Atom { text: texts()[index].clone(), cost, holds, is_total });
            }
        }
    }

    fn of_cost(&mut self, cost: u32, columns: &[Column]) {
        for a in columns.iter().filter(|it| it.expression.is_typed) {
            let x = &a.expression;
            for fact in [Fact::PowerOfTwo, Fact::PowerOfTwoOrZero, Fact::LowMask]
                .into_iter()
                .filter(|_| x.cost + 2 == cost)
            {
                let truth =
                    Set::of(x.values.iter().map(|it| it.is_some_and(|it| fact.holds(&[it]))));
                self.add(
                    || ["", "!"].map(|not| format!("{not}{}({})", fact.name(), x.text)),
                    cost,
                    &a.defined,
                    truth,
                );
            }
            for b in columns.iter().take_while(|it| x.cost + it.expression.cost <= cost) {
                let (y, defined) = (&b.expression, a.defined.and(&b.defined));
                let texts = |signs: [&str; 2]| {
                    signs.map(|sign| format!("{} {sign} {}", x.operand(), y.operand()))
                };
                if x.cost + y.cost == cost
                    && (y.cost <= x.cost || !y.is_typed)
                    && self.all.len() < MAX_ATOMS
                {
                    self.add(|| texts(["==", "!="]), cost, &defined, a.compare(b, |a, b| a == b));
                }
                if x.cost + y.cost + 1 == cost
                    && (y.cost <= x.cost || !y.is_typed)
                    && self.all.len() < MAX_ATOMS
                {
                    self.add(|| texts(["u<", "u>="]), cost, &defined, a.compare(b, |a, b| a < b));
                    self.add(|| texts(["u>", "u<="]), cost, &defined, a.compare(b, |a, b| a > b));
                    self.add(
                        || texts(["<", ">="]),
                        cost,
                        &defined,
                        a.compare(b, |a, b| (a as i64) < b as i64),
                    );
                    self.add(
                        || texts([">", "<="]),
                        cost,
                        &defined,
                        a.compare(b, |a, b| a as i64 > b as i64),
                    );
                }
                let facts = Fact::ALL.iter().filter(|it| matches!(it.1, Fact::NoWrap(..)));
                for (name, fact) in
                    facts.filter(|_| cost == 7 && x.cost == 2 && y.cost == 2 && y.is_typed)
                {
                    let holds = |(a, b): (&Option<Const>, &Option<Const>)| {
                        a.zip(*b).is_some_and(|(a, b)| fact.holds(&[a, b]))
                    };
                    let truth = Set::of(x.values.iter().zip(&y.values).map(holds));
                    self.add(
                        || ["", "!"].map(|not| format!("{not}{name}({}, {})", x.text, y.text)),
                        6,
                        &defined,
                        truth,
                    );
                }
            }
        }
    }
}
