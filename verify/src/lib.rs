//! Proves rewrite rules with Z3.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! ```
//! use rules_dsl::{Source, load};
//! use verify::{Prover, Verdict};
//!
//! let source = Source::new("double.opt", "%r = add %x, %x\n=>\n%r = shl nsw %x, 1");
//! assert_eq!(Prover::default().check(&load(&source)[0]).verdict, Verdict::Refuted);
//! ```
//!
//! For each of a rule's `typings`, `encode` builds a formula from the `meaning` of its operations,
//! and `solve` looks for a model. `replay` runs a model through the evaluator, and `explain` puts
//! it in words. `prove` drives these, for the typings that `any_width` has not settled at once.
//! A rule that has leave to round elsewhere goes to `reals` instead.
//! `z3_alone` asks Z3 for its word on the result. Whole functions are `validate`'s, which has the
//! same meanings and solvers.

#![expect(clippy::mutable_key_type, reason = "a term's hash is of its id, not of its store")]

mod admit;
mod any_width;
mod cli;
mod emit;
mod encode;
mod explain;
mod files;
mod harness;
pub mod infer;
mod licences;
#[allow(missing_docs, reason = "public only through `formulas`")]
mod meaning;
#[cfg(test)]
mod mutants;
mod output;
mod prove;
mod prover;
mod reals;
mod record;
mod replay;
mod report;
mod roles;
#[allow(missing_docs, reason = "public only through `formulas`")]
mod solve;
mod tasks;
#[allow(missing_docs, reason = "public only through `formulas`")]
mod term;
mod typings;
mod validate;
mod z3_alone;

pub use any_width::Method;
pub use cli::main;
pub use harness::test_rules;
pub use prover::Prover;
pub use report::{Report, Verdict};
pub use solve::Credits;

/// For the proofs of the analyses.
#[doc(hidden)]
pub mod formulas {
    pub use crate::meaning::{Chooser, FlagTerms, Lane, Objects, PredTerm, Run, Value};
    pub use crate::meaning::{fact, lane_types, lane_width, number, signatures};
    pub use crate::solve::{Answer, Engine, Engines, Limits, Solver, search};
    pub use crate::term::{Kind, Model, Term, Terms};
}

/// Z3 recurses on deep terms, so the threads that prove have large stacks.
fn start_threads(count: Option<std::num::NonZeroUsize>) {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count.map_or(0, Into::into));
    // It fails only if the caller has already set the threads up.
    let _ = builder.stack_size(256 << 20).build_global();
}
