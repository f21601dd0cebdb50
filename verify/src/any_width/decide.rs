//! Which methods are tried on a query, in which order, and how hard.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::script::{Reading, Script};
use super::term::{Id, Kind, Term};
use super::{Method, automaton, cases};
use crate::solve::{self, Engine, search};

/// The steps that one automaton may take.
const FUEL: u64 = 400_000;
/// The most times in a row that a query is split.
const MAX_DEPTH: u32 = 5;
/// The most queries that one claim may come to, and the most of them that Z3 may be given.
const MAX_QUERIES: usize = 4_000;
const MAX_LEFT: usize = 120;
/// Z3's `rlimit` for each round of saying more of places.
const PLACES: [u32; 3] = [100_000, 200_000, 300_000];
/// And for each try with numbers. Its luck varies so much that short tries beat a long one.
const NUMBERS: [u32; 7] = [20_000, 20_000, 50_000, 50_000, 100_000, 100_000, 300_000];

/// What has been done without Z3, for the queries of one store.
#[derive(Default)]
pub struct Work {
    screens: bool,
    seen: FxHashSet<Id>,
    /// Those of them whose cases are being taken. A case that is one of these again has settled nothing.
    splitting: Vec<Id>,
    /// The queries that only Z3 may settle.
    pub left: Vec<Id>,
    /// The methods that have been needed.
    pub methods: BTreeSet<Method>,
}

impl Work {
    pub fn new(screens: bool) -> Work {
        Work { screens, ..Work::default() }
    }

    /// Rules a query out, or leaves its hard cases for Z3. It fails if one has a model.
    pub fn take(&mut self, query: Term<'_>, depth: u32) -> Option<()> {
        self.methods.extend(query.is_false().then_some(Method::Algebra));
        if query.is_false() || !self.seen.insert(query.id) {
            return (!self.splitting.contains(&query.id)).then_some(());
        }
        let (given, query) = (query, cases::tidy(query));
        if self.seen.len() > MAX_QUERIES || query.terms.is_full() {
            return None;
        }
        let merged = query.by_ring_laws(true).0;
        let merged = if merged == query { query } else { cases::tidy(merged) };
        self.methods.extend(merged.is_false().then_some(Method::Algebra));
        if merged.is_false() || query != given && !self.seen.insert(query.id) {
            return (!self.splitting.contains(&query.id)).then_some(());
        }
        if automaton::rules_out(merged, FUEL) {
            self.methods.insert(Method::Automaton);
            return Some(());
        }
        if depth == 0 && self.screens && has_a_small_model(query) {
            return None;
        }
        if let Some(condition) = cases::turning_point(query).filter(|_| depth < MAX_DEPTH) {
            self.splitting.extend([given.id, query.id]);
            let mut cases = [condition, !condition].into_iter();
            let taken = cases.try_for_each(|it| self.take(query & it, depth + 1));
            self.splitting.truncate(self.splitting.len() - 2);
            return taken;
        }
        self.left.push(query.id);
        (self.left.len() <= MAX_LEFT).then_some(())
    }
}

fn has_a_small_model(query: Term<'_>) -> bool {
    [(1, 1), (4, 1), (16, 16)].into_iter().any(|(from, step)| {
        let terms = crate::term::Terms::default();
        query.at(&query.terms.widths.example(from, step), &terms).is_some_and(|query| {
            search::sample(query, 60).is_some()
                || from < 8 && Engine::Diagrams.run(query, &[], 20_000, 0).is_sat()
        })
    })
}

/// The method by which Z3 shows that a query has no model, if it does.
pub fn by_z3(query: Term<'_>) -> Option<Method> {
    let parts = query.parts();
    // A rotation's amount is a remainder, but is no reason to multiply.
    let has_products =
        parts.iter().any(|it| it.kind().is_product() && it.arg(1).as_count().is_none());
    let has_places = parts.iter().any(|it| {
        let kind = it.kind();
        !it.is_bool() && (kind.is_gate() || kind.is_shift() || kind.counts_bits())
    });
    let mut places = Script::new(query, Reading::Places);
    let mut by_places = |rounds| by_places(&mut places, rounds);
    match has_products {
        true => by_numbers(query, 0..2)
            .or_else(|| has_places.then(|| by_places(0..2))?)
            .or_else(|| by_numbers(query, 2..NUMBERS.len())),
        false => (by_places(0..1).or_else(|| by_numbers(query, 0..1)))
            .or_else(|| by_places(1..PLACES.len()))
            .or_else(|| by_numbers(query, 1..3)),
    }
}

fn by_places(script: &mut Script<'_>, rounds: Range<usize>) -> Option<Method> {
    for round in rounds {
        if !script.deepen(round > 0) && round > 0 {
            break;
        }
        if solve::is_unsat(script.text(), PLACES[round], 0)? {
            return Some(Method::Places);
        }
    }
    None
}

fn by_numbers(query: Term<'_>, tries: Range<usize>) -> Option<Method> {
    let (query, equal) = query.by_ring_laws(false);
    let laws = equal.iter().map(|[a, b]| a.equals(*b));
    let (query, parts) = (query.terms.all(laws) & query, query.parts());
    let leaning = parts.iter().map(|part| match part.kind() {
        Kind::SDiv | Kind::SRem => 4,
        Kind::UDiv | Kind::URem => -4,
        Kind::Wraps(_, signed) => 4 * i32::from(signed) - 2,
        Kind::AShr | Kind::SExt => 1,
        Kind::LShr => -1,
        _ => 0,
    });
    let is_signed = leaning.sum::<i32>() > 0;
    for at in tries {
        let script = Script::new(query, Reading::Numbers { signed: is_signed ^ (at % 3 == 1) });
        match solve::is_unsat(script.text(), NUMBERS[at], at as u32) {
            Some(true) => return Some(Method::Numbers),
            // It has a model as a script, so no other seed will do better.
            Some(false) if at > 0 => break,
            _ => {}
        }
    }
    None
}
