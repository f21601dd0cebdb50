//! One proof over the integers, for a query at all the widths at which it reads alike.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::z3;
use crate::term::{Kind, Term, integers};

/// A query that cuts or joins values in more places than this has another form at each width.
const MAX_SEAMS: usize = 8;

/// Whether the query may have the same integer form at other widths.
pub fn suits(parts: &[Term<'_>]) -> bool {
    let is_seam = |part: &&Term<'_>| match part.kind() {
        Kind::Extract(low) => low > 0 && low + 1 < part.arg(0).width(),
        Kind::Concat => part.unextended().is_none(),
        _ => false,
    };
    parts.iter().filter(is_seam).count() <= MAX_SEAMS
        && !parts.iter().any(|part| matches!(part.kind(), Kind::Float(_)))
}

/// A general form's text, and the effort and the seed of a try at it.
type Try = (String, u32, u32);

/// Whether each try has shown that its form has no model. Z3 makes each once.
#[derive(Default)]
pub struct Forms(Mutex<FxHashMap<Try, Arc<OnceLock<bool>>>>);

/// Every third seed reads the values the other way.
fn attempt(query: Term<'_>, effort: u32, seed: u32) -> Try {
    let signed = integers::is_signed(query) ^ (seed % 3 == 2);
    (integers::write_for_any_width(query, signed), effort, seed)
}

impl Forms {
    fn tries(&self) -> MutexGuard<'_, FxHashMap<Try, Arc<OnceLock<bool>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Shows that the query has no model, or gives a hash of the try that failed.
    pub fn rule_out(&self, query: Term<'_>, effort: u32, seed: u32) -> Result<(), u64> {
        let attempt = attempt(query, effort, seed);
        let outcome = self.tries().entry(attempt.clone()).or_default().clone();
        match outcome.get_or_init(|| z3::has_no_model(&attempt.0, effort, seed)) {
            true => Ok(()),
            false => Err(FxBuildHasher.hash_one(&attempt)),
        }
    }

    /// Whether that has been shown already.
    pub fn is_ruled_out(&self, query: Term<'_>, effort: u32, seed: u32) -> bool {
        let attempt = attempt(query, effort, seed);
        self.tries().get(&attempt).is_some_and(|outcome| outcome.get() == Some(&true))
    }
}
