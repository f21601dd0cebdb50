//! The terms of the proofs at one width. Each thread has its own.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap as HashMap};
use verify::formulas::{self, Answer, Kind, Terms};

pub type Term = formulas::Term<'static>;

/// What is remembered about the terms in the store.
#[derive(Default)]
pub struct Notes {
    pub variables: HashMap<(String, u32), Term>,
    /// The terms that were made as the lesser or the greater of two.
    pub extremes: HashMap<(Term, Extreme), [Term; 2]>,
    /// What has been found of each query.
    pub answers: HashMap<Term, Answer>,
    /// Each law that has been proved, by its name and its arguments.
    pub laws: HashMap<([&'static str; 2], Vec<Term>), Term>,
    sights: HashMap<Term, u128>,
    shapes: HashMap<Term, u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extreme {
    pub greater: bool,
    pub signed: bool,
}

thread_local! {
    static TERMS: &'static Terms = Box::leak(Box::default());
    pub static NOTES: RefCell<Notes> = RefCell::default();
}

pub fn terms() -> &'static Terms {
    TERMS.with(|terms| *terms)
}

/// The one variable with this name and width.
pub fn var(name: &str, width: u32) -> Term {
    NOTES.with_borrow_mut(|notes| {
        *notes.variables.entry((name.into(), width)).or_insert_with(|| {
            let var = terms().var(width);
            notes.shapes.insert(var, FxBuildHasher.hash_one(name));
            var
        })
    })
}

/// A bit for each variable in `term`. Two may share one.
pub fn sight(term: Term) -> u128 {
    NOTES.with_borrow(|notes| notes.sights.get(&term).copied()).unwrap_or_else(|| {
        let own = term.variable().map_or(0, |index| 1 << (index % 128));
        let all = term.args().fold(own, |all, arg| all | sight(arg));
        NOTES.with_borrow_mut(|notes| notes.sights.insert(term, all));
        all
    })
}

/// A hash that is mostly the same for one formula at different widths.
pub fn shape(term: Term) -> u64 {
    NOTES.with_borrow(|notes| notes.shapes.get(&term).copied()).unwrap_or_else(|| {
        let mut args: Vec<_> = term.args().map(shape).collect();
        let kind = term.kind();
        if matches!(kind, Kind::And | Kind::Or | Kind::Xor | Kind::Eq | Kind::Add | Kind::Mul) {
            args.sort_unstable();
        }
        let hash = match kind {
            Kind::SignExtend => args[0],
            _ if term.unextended().is_some() => args[1],
            _ => FxBuildHasher.hash_one((std::mem::discriminant(&kind), args)),
        };
        NOTES.with_borrow_mut(|notes| notes.shapes.insert(term, hash));
        hash
    })
}

/// Forgets every term.
pub fn clear() {
    NOTES.take();
    terms().clear();
}
