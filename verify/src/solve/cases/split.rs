//! Splitting a query into cases, of which one has a model exactly if it has.
//!
//! A split either takes the sides of an `or`, or lists some values of a term and ends with the case
//! that it has none of them. So a poor guess at what to split on loses time, and never a model.

use crate::solve::amounts::{self, amount};
use crate::term::{Kind, Term, smtlib};

/// The most bits in a variable that picks from a list, as a predicate's does.
const PICKER: u32 = 5;
/// The most splits of clauses on the way to one case. After the goal, they only multiply the cases.
const MAX_CLAUSES: usize = 3;

/// What to split a query on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Split<'t> {
    /// A condition, for false and true.
    Condition(Term<'t>),
    /// A term that is tested for being a power of two, for each power and 0.
    Power(Term<'t>),
    /// One of the query's conjuncts, for each of its alternatives.
    Clause(Term<'t>),
    /// A narrow variable, for each constant that it is compared with.
    Picker(Term<'t>),
    /// A shift's amount, for each that is below the width.
    Amount(Term<'t>),
}

impl<'t> Split<'t> {
    /// The likeliest to help, of those that have not been `made`.
    pub fn find(query: Term<'t>, made: &[Split<'t>]) -> Option<Split<'t>> {
        let parts = query.parts();
        let operands: Vec<_> = parts.iter().flat_map(|&it| hard_operands(it)).collect();
        let beneath = Term::all_parts(operands.iter().copied());
        let bears = |term: &Term<'t>| term.variables().iter().any(|var| beneath.contains(var));
        let selects = parts.iter().filter(|it| it.kind() == Kind::Ite && it.width() > 1);
        let switches = selects.map(|it| it.arg(0)).filter(|it| it.variable().is_some());
        let pickers = parts.iter().filter_map(|&it| Some(pick(it)?.0));
        let mut amounts: Vec<_> = parts.iter().filter_map(|&it| amount(it)).collect();
        amounts.sort_by_cached_key(|it| it.parts().len());
        // A SAT solver takes a goal's alternatives well. Arithmetic and rounding do better with one.
        let clauses = made.iter().filter(|it| matches!(it, Split::Clause(_))).count();
        let goal = goal(query).filter(|_| clauses < MAX_CLAUSES).map(Split::Clause);
        let is_goal_first =
            clauses + 1 < MAX_CLAUSES && parts.iter().any(|&it| smtlib::is_costly(it));

        (operands.iter().filter_map(|&it| condition(it)).map(Split::Condition))
            .chain(parts.iter().filter_map(|&it| tested_power(it)).filter(bears).map(Split::Power))
            .chain(goal.filter(|_| is_goal_first))
            .chain(switches.map(Split::Condition))
            .chain(amounts.into_iter().map(Split::Amount))
            .chain(pickers.map(Split::Picker))
            .chain(goal)
            .find(|split| !made.contains(split))
    }

    /// Whether its cases differ only in a number, so that what settles one may well settle all.
    pub fn has_like_cases(self) -> bool {
        !matches!(self, Split::Condition(_) | Split::Clause(_))
    }

    /// A model of any of them is one of the query. Like cases end with that of all other values.
    pub fn cases(self, query: Term<'t>) -> Vec<Term<'t>> {
        let given = |term: Term<'t>, bits| query.replace([(term, term.like(bits))]) & term.is(bits);
        let listed = |term: Term<'t>, values: Vec<u128>| {
            let tests = values.iter().map(|&it| term.is(it));
            let others = query.replace(tests.clone().map(|it| (it, it.like(0))));
            let others = others & !query.terms.any(tests);
            values.iter().map(|&it| given(term, it)).chain([others]).collect()
        };
        match self {
            Split::Condition(condition) => vec![given(condition, 0), given(condition, 1)],
            Split::Power(term) => {
                listed(term, (0..term.width()).map(|it| 1 << it).chain([0]).collect())
            }
            Split::Clause(clause) => {
                let others = query.conjuncts().into_iter().filter(|&it| it != clause);
                let others = query.terms.all(others);
                clause.disjuncts().into_iter().map(|it| others & it).collect()
            }
            Split::Picker(var) => {
                let picks = query.parts().into_iter().filter_map(pick);
                listed(var, picks.filter(|it| it.0 == var).map(|it| it.1).collect())
            }
            Split::Amount(term) => amounts::cases(query, term).collect(),
        }
    }
}

/// The largest conjunct that has alternatives, unless it is a small part of the query.
fn goal(query: Term<'_>) -> Option<Term<'_>> {
    let sized = query.conjuncts().into_iter().map(|it| (it, it.parts().len()));
    let (clauses, others): (Vec<_>, Vec<_>) = sized.partition(|it| it.0.disjuncts().len() > 1);
    let (goal, size) = clauses.into_iter().max_by_key(|it| it.1)?;
    others.iter().all(|it| it.1 < 2 * size).then_some(goal)
}

/// The operands of a product, a quotient, a rounding or a shift by an unknown.
fn hard_operands(term: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    let is_hard = smtlib::is_costly(term) || amount(term).is_some();
    term.args().filter(move |_| is_hard)
}

/// The condition that picks an operand, or some of its bits.
fn condition(operand: Term<'_>) -> Option<Term<'_>> {
    let tests_a_bit =
        |it: Term<'_>| it.kind() == Kind::Ite && matches!(it.arg(0).kind(), Kind::Extract(_));
    match operand.kind() {
        _ if operand.width() == 1 => None,
        // A count of zeros has a condition for each bit.
        Kind::Ite if tests_a_bit(operand) && tests_a_bit(operand.arg(2)) => None,
        Kind::Ite => Some(operand.arg(0)),
        Kind::Concat | Kind::Extract(_) | Kind::SignExtend => operand.args().find_map(condition),
        _ => None,
    }
}

/// The `a` of `a & (a - 1) == 0`.
fn tested_power(test: Term<'_>) -> Option<Term<'_>> {
    let is_test = test.kind() == Kind::Eq && test.arg(1).is_false();
    let both = is_test.then(|| test.arg(0)).filter(|it| it.kind() == Kind::And)?;
    both.args().find(|&a| both.args().any(|less| less == a - a.like(1)))
}

/// The narrow variable and the constant of a test for equality.
fn pick(test: Term<'_>) -> Option<(Term<'_>, u128)> {
    let var = (test.kind() == Kind::Eq).then(|| test.arg(0))?;
    let is_picker = var.variable().is_some() && var.width() <= PICKER;
    Some((var, test.arg(1).value().filter(|_| is_picker)?))
}
