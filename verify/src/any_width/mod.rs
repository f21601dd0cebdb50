//! One proof of a rule for all widths, with no upper limit.
//!
//! For each of the `orders` that the rule's `widths` may be in, and each choice of predicates, `claim`
//! makes queries with unknown widths. `cases` simplifies and splits them, and `decide` gives them to
//! the `automaton` and, as a `script`, to Z3. No step ever finds a rule wrong: what it cannot say or
//! show, it gives up on, and the typings are then proved one by one.

mod automaton;
mod cases;
mod claim;
mod decide;
mod orders;
mod reach;
mod script;
mod term;
#[cfg(test)]
mod tests;
mod widths;

use std::collections::BTreeSet;
use std::sync::Mutex;

use ops::Pred;
use rules_dsl::rule::{ExprKind, Rule, Typing};

use crate::roles::Roles;
use crate::solve::Credits;
use crate::typings;
use decide::Work;
use term::Terms;
use widths::Widths;

/// The most choices of predicates that a rule may have.
const MAX_CHOICES: usize = 1_000;

/// How a rule is proved for every width. A proof is named for the last of these that it needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Rewriting, and the laws of a ring.
    #[default]
    Algebra,
    /// A machine that reads the bits in turn.
    Automaton,
    /// Z3, on the bits at a few unknown places.
    Places,
    /// Z3, on integers.
    Numbers,
}

impl Method {
    pub(crate) const ALL: [Method; 4] =
        [Method::Algebra, Method::Automaton, Method::Places, Method::Numbers];

    /// Its name in `--json`.
    pub fn name(self) -> &'static str {
        ["algebra", "automaton", "places", "numbers"][self as usize]
    }
}

/// That a rule is right at every typing by integers, and beyond the widest.
pub struct Proof {
    methods: BTreeSet<Method>,
    orders: Vec<Widths>,
}

impl Proof {
    /// The last method that it needs.
    pub fn method(&self) -> Method {
        self.methods.last().copied().unwrap_or_default()
    }

    /// All that it needs.
    pub fn credits(&self) -> Credits {
        let each = [Credits::ALGEBRA, Credits::AUTOMATON, Credits::PLACES, Credits::NUMBERS];
        self.methods.iter().chain([&self.method()]).map(|&it| each[it as usize]).collect()
    }

    /// Whether a typing is one of those, as every typing by integers that the rule's text admits is.
    pub fn covers(&self, typing: &Typing) -> bool {
        self.orders.iter().any(|widths| widths.admits(typing))
    }

    /// A typing at the least widths that it covers, and one a little wider.
    pub fn examples(&self, rule: &Rule) -> Vec<Typing> {
        let mut narrow = orders::narrow(rule);
        narrow.retain(|typing| self.covers(typing));
        if narrow.is_empty() {
            narrow.extend(typings::inside(rule).0.into_iter().find(|it| self.covers(it)));
        }
        let is_small = |typing: &&Typing| typings::widest(rule, typing) <= 4;
        let mut both: Vec<_> =
            narrow.first().into_iter().chain(narrow.iter().rfind(is_small)).cloned().collect();
        both.dedup();
        both
    }
}

/// A proof of a lane-wise rule on integers, if one is found.
pub fn prove(roles: &Roles<'_>) -> Option<Proof> {
    attempt(roles, true)
}

/// If it `screens`, it tests a query at small widths before it works hard on it.
fn attempt(roles: &Roles<'_>, screens: bool) -> Option<Proof> {
    let rule = roles.rule;
    let orders = orders::of(rule)?;
    let (choices, mut methods, mut left) = (choices(rule)?, BTreeSet::new(), Vec::new());
    for widths in &orders {
        let (terms, mut work) = (Terms::new(widths.clone()), Work::new(screens));
        for preds in &choices {
            let queries = claim::queries(&terms, roles, preds)?;
            queries.into_iter().try_for_each(|query| work.take(query, 0))?;
        }
        methods.extend(work.methods);
        left.extend((!work.left.is_empty()).then_some((terms, work.left)));
    }
    if !left.is_empty() {
        (!is_an_instance(rule)).then_some(())?;
        let left = Mutex::new(left);
        // Z3's luck depends on all that its context has seen, so each rule has a new one.
        let by_z3 = z3::with_z3_config(&z3::Config::new(), || {
            let left = left.lock().ok()?;
            let queries = left.iter().flat_map(|(terms, ids)| ids.iter().map(|&id| terms.get(id)));
            queries.map(decide::by_z3).collect::<Option<Vec<_>>>()
        });
        methods.extend(by_z3?);
    }
    Some(Proof { methods, orders })
}

/// Each choice of a predicate for each variable.
fn choices(rule: &Rule) -> Option<Vec<Vec<Pred>>> {
    rule.preds.iter().try_fold(vec![vec![]], |so_far, variable| {
        let longer = |some: &Vec<Pred>| {
            variable.set.iter().map(|it| [&some[..], &[it]].concat()).collect::<Vec<_>>()
        };
        Some(so_far.iter().flat_map(longer).collect::<Vec<_>>())
            .filter(|all| all.len() <= MAX_CHOICES)
    })
}

/// Whether it has one typing and numbers that suit it, as a logged rewrite has. Such a rule is
/// seldom right at other widths, and is quickly proved at its own.
fn is_an_instance(rule: &Rule) -> bool {
    let mut has_numbers = false;
    rule.visit(|expr| {
        has_numbers |= matches!(expr.kind, ExprKind::Int(value) if value.unsigned_abs() > 3)
    });
    has_numbers && rule.types.scalars.iter().all(|set| set.single().is_some())
}
