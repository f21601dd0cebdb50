//! What the solvers of one run share.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::credits::Credits;
use super::forms::Forms;
use crate::term::Terms;

/// What is known of a formula that has been met. Code repeats itself, so most of a module's have been.
#[derive(Clone, Copy)]
pub enum Known {
    NoModel(Credits),
    HasModel,
    /// So many rungs did not settle it.
    Stalled(usize),
}

/// Which engines may be used, what they remember from one rule to the next, and which have answered.
#[derive(Default)]
pub struct Engines {
    pub z3_only: bool,
    /// Whether a rule's formula is kept from the simplifier too.
    pub(super) as_written: bool,
    /// How many rungs a rule's query may climb, if not all.
    pub rungs: Option<usize>,
    pub(super) deadline: Option<Instant>,
    pub(super) forms: Arc<Forms>,
    /// By the formula's fingerprint.
    pub memo: Arc<Mutex<FxHashMap<u128, Known>>>,
    provers: AtomicU16,
    refuter: AtomicU16,
}

impl Engines {
    /// Those of `--z3-only`, with no simplifier.
    pub fn z3_alone() -> Engines {
        Engines { z3_only: true, as_written: true, ..Engines::default() }
    }

    /// The same engines with the same memory, of which none has answered yet.
    pub fn apart(&self) -> Engines {
        let (forms, memo) = (self.forms.clone(), self.memo.clone());
        let Engines { z3_only, as_written, rungs, deadline, .. } = *self;
        Engines { z3_only, as_written, rungs, deadline, forms, memo, ..Engines::default() }
    }

    /// The same, which give up at this time.
    pub fn until(&self, deadline: Instant) -> Engines {
        Engines { deadline: Some(deadline), ..self.apart() }
    }

    /// A store for a rule's formula.
    pub fn terms(&self) -> Terms {
        if self.as_written { Terms::as_written() } else { Terms::default() }
    }

    /// Notes that these have shown a query to have no model.
    pub fn credit(&self, credits: Credits) {
        self.provers.fetch_or(credits.bits(), Relaxed);
    }

    /// All that have done so.
    pub fn provers(&self) -> Credits {
        Credits::from_bits_retain(self.provers.load(Relaxed))
    }

    /// Notes that these have found a counterexample.
    pub fn credit_refuter(&self, credits: Credits) {
        self.refuter.store(credits.bits(), Relaxed);
    }

    /// Those that did so last.
    pub fn refuter(&self) -> Credits {
        Credits::from_bits_retain(self.refuter.load(Relaxed))
    }
}
