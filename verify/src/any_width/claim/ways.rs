//! Which of the source's ways of choosing a claim is given.
//!
//! Any few are sound, and each makes the queries larger. So one is added only when those so far all
//! fail in some case, at a small width, in which it does not.

use rustc_hash::FxHashMap;

use crate::any_width::term::Term;
use crate::solve::{Answer, Engine};
use crate::term as fixed;

/// The most ways that are added at one width, and the most that are considered.
const MAX_TAKEN: usize = 16;
const MAX_TRIED: usize = 600;

/// Ways, given how many options each choice has. First come those that choose alike throughout.
fn candidates(options: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let most = options.iter().copied().max().unwrap_or(1);
    let all = options.iter().fold(1, |all: usize, &count| all.saturating_mul(count));
    let mut rng = fastrand::Rng::with_seed(0);
    let numbered = (0..all).map(move |number| {
        let mut rest = if all <= MAX_TRIED { number } else { rng.usize(..all) };
        let digit = |&count: &usize| {
            let digit = rest % count;
            rest /= count;
            digit
        };
        options.iter().map(digit).collect()
    });
    (1..most).map(|at| vec![at; options.len()]).chain(numbered.take(MAX_TRIED))
}

/// `query`, with the faults of further ways, which `wrong` gives, until it has no small model.
pub fn with_enough<'t>(
    mut query: Term<'t>,
    options: &[usize],
    mut wrong: impl FnMut(Vec<usize>) -> Option<Term<'t>>,
) -> Option<Term<'t>> {
    for least in [4, 1].into_iter().filter(|_| !options.is_empty()) {
        let numbers = query.terms.widths.example(least, 1);
        let (terms, mut variables) = (fixed::Terms::default(), FxHashMap::default());
        let mut small = |term: Term<'t>| term.with_variables(&numbers, &terms, &mut variables);
        let (mut untried, mut tried) = (candidates(options), Vec::new());
        for _ in 0..MAX_TAKEN {
            let answer = small(query).map(|it| Engine::Diagrams.run(it, &[], 300_000, 0));
            let Some(Answer::Sat(model)) = answer else { break };
            let mut at = 0;
            query = loop {
                if at == tried.len() {
                    let Some(way) = untried.next() else { return Some(query) };
                    let fault = wrong(way)?;
                    tried.push((fault, small(fault)?));
                }
                if !model.holds(tried[at].1) {
                    break query & tried[at].0;
                }
                at += 1;
            };
        }
    }
    Some(query)
}
