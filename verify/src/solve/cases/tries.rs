//! What Z3 is asked to do with a case, by what is in it.

use crate::solve::z3::Recipe;
use crate::solve::{Engine, amounts};
use crate::term::{Kind, Term, smtlib};

bitflags::bitflags! {
    /// The hardest thing in a formula. A formula has one of these, and a try suits several.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Shape: u8 {
        /// No arithmetic.
        const GATES = 1;
        /// Sums and order, with no gates on numbers.
        const SUMS = 1 << 1;
        /// Sums and gates.
        const MIXED = 1 << 2;
        /// Shifts by unknowns.
        const SHIFTS = 1 << 3;
        /// Products or quotients.
        const PRODUCTS = 1 << 4;
        /// Rounding.
        const FLOATS = 1 << 5;
    }
}

const GATES: Shape = Shape::GATES;
const SUMS: Shape = Shape::SUMS;
const MIXED: Shape = Shape::MIXED;
const SHIFTS: Shape = Shape::SHIFTS;
const PRODUCTS: Shape = Shape::PRODUCTS;
const FLOATS: Shape = Shape::FLOATS;
/// Those whose circuits grow only as fast as their widths.
const PLAIN: Shape = GATES.union(SUMS).union(MIXED);
const NONLINEAR: Shape = SHIFTS.union(PRODUCTS);
const NUMBERS: Shape = SUMS.union(MIXED).union(NONLINEAR);

impl Shape {
    pub fn of(query: Term<'_>) -> Shape {
        let parts = query.parts();
        let has = |test: fn(Term<'_>) -> bool| parts.iter().any(|&it| test(it));
        let is_gate = |it: Term<'_>| match it.kind() {
            Kind::And | Kind::Or | Kind::Xor => it.width() > 1,
            // A sign is a matter of order.
            Kind::Extract(low) => low + 1 < it.arg(0).width(),
            _ => false,
        };
        if has(|it| matches!(it.kind(), Kind::Float(_))) {
            FLOATS
        } else if has(smtlib::is_costly) {
            PRODUCTS
        } else if amounts::first(&parts).is_some() {
            SHIFTS
        } else if !has(|it| matches!(it.kind(), Kind::Add | Kind::Sub)) {
            GATES
        } else if has(is_gate) {
            MIXED
        } else {
            SUMS
        }
    }
}

/// How long a try may take, which says before which splits it is worth making.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Before any.
    Glance,
    /// Before one into a few cases.
    Short,
    /// Before one on a shift's amount or a predicate.
    Long,
    /// Only where there is nothing left to split on.
    Last,
}

use Stage::{Glance, Last, Long, Short};

/// One call of Z3.
#[derive(Clone, Copy, Debug)]
pub struct Try {
    pub stage: Stage,
    pub suits: Shape,
    pub recipe: Recipe,
    /// Z3's `rlimit`.
    pub effort: u32,
}

const fn recipe(engine: Engine, tactics: &'static [&'static str]) -> Recipe {
    Recipe { engine, tactics, flips_signs: false, is_fresh: false, is_metered: true }
}

const fn at(stage: Stage, suits: Shape, recipe: Recipe, thousands: u32) -> Try {
    let recipe = Recipe { is_fresh: matches!(stage, Last), ..recipe };
    Try { stage, suits, recipe, effort: thousands * 1000 }
}

const SAT: Recipe =
    recipe(Engine::Bits, &["propagate-values", "solve-eqs", "simplify", "bit-blast", "sat"]);
/// With products multiplied out.
const EXPANDED: Recipe = recipe(
    Engine::Bits,
    &["propagate-values", "solve-eqs", "simplify som=true", "bit-blast", "sat"],
);
/// With equal gates merged.
const MERGED: Recipe =
    recipe(Engine::Bits, &["propagate-values", "solve-eqs", "simplify", "bit-blast", "aig", "sat"]);
/// The SMT core, which knows that equal operands give equal results.
const CORE: Recipe = recipe(Engine::Bits, &["propagate-values", "solve-eqs", "smt"]);
/// Z3's own translation of bit-vectors to integers.
const TRANSLATED: Recipe =
    recipe(Engine::Bits, &["propagate-values", "solve-eqs", "smt bv.solver=2"]);
const FUNCTIONS: Recipe = recipe(
    Engine::Functions,
    &["propagate-values", "solve-eqs", "ackermannize_bv", "simplify", "bit-blast", "sat"],
);
const ROUNDED: Recipe = recipe(
    Engine::Bits,
    &[
        "fpa2bv",
        "propagate-values",
        "simplify",
        "ackermannize_bv",
        "simplify",
        "solve-eqs",
        "max-bv-sharing",
        "bit-blast",
        "aig",
        "sat",
    ],
);
const INTEGERS: Recipe = recipe(Engine::Integers, &["propagate-values", "solve-eqs", "smt"]);
const FLIPPED: Recipe = Recipe { flips_signs: true, ..INTEGERS };
/// With every atom given to the arithmetic, whether or not the formula's value then depends on it.
const EAGER: Recipe =
    recipe(Engine::Integers, &["propagate-values", "solve-eqs", "smt relevancy=0"]);

/// The try at many like cases at once, which are often each false after Z3's rewriting.
pub const TOGETHER: Try = at(Glance, PLAIN, recipe(Engine::Bits, &["bit-blast", "sat"]), 150);

/// The try at a query whose cases are turning out dear.
pub const WHOLE: Try = at(Last, GATES.union(MIXED).union(SHIFTS), SAT, 3000);

/// In order. A try's place is its random seed, since Z3's luck with integers varies much.
pub const TRIES: [Try; 28] = [
    at(Glance, GATES.union(MIXED), SAT, 60),
    at(Glance, SUMS.union(SHIFTS), SAT, 25),
    at(Glance, SUMS, INTEGERS, 30),
    at(Glance, PRODUCTS, FUNCTIONS, 60),
    at(Glance, FLOATS, FUNCTIONS, 2000),
    at(Short, SUMS, FLIPPED, 100),
    at(Short, PLAIN, MERGED, 300),
    at(Short, MIXED.union(NONLINEAR), INTEGERS, 30),
    at(Short, FLOATS, ROUNDED, 2000),
    at(Long, MIXED.union(PRODUCTS), INTEGERS, 100),
    at(Long, MIXED.union(PRODUCTS), FLIPPED, 100),
    at(Long, PRODUCTS, TRANSLATED, 20),
    at(Long, NONLINEAR, EXPANDED, 300),
    at(Long, SUMS, INTEGERS, 1000),
    at(Long, FLOATS, ROUNDED, 12_000),
    at(Last, PRODUCTS, EAGER, 300),
    at(Last, PRODUCTS, INTEGERS, 300),
    at(Last, PRODUCTS, FLIPPED, 300),
    at(Last, PRODUCTS, TRANSLATED, 100),
    at(Last, SUMS, FLIPPED, 3000),
    at(Last, PLAIN.union(SHIFTS), CORE, 500),
    at(Last, PLAIN.union(SHIFTS), SAT, 5000),
    at(Last, NUMBERS, INTEGERS, 1000),
    at(Last, PRODUCTS, EAGER, 1000),
    at(Last, MIXED.union(NONLINEAR), FLIPPED, 1000),
    at(Last, PRODUCTS, FUNCTIONS, 2000),
    at(Last, PRODUCTS, CORE, 500),
    at(Last, PRODUCTS, MERGED, 3000),
];
