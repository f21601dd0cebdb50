//! peep's rule library, run on Cranelift's IR.
//!
//! Cranelift's instructions do not mean what LLVM's do, and it keeps no use lists. So [`optimise`]
//! lifts a function into a [`Graph`] that has both, combines that, and lowers it again. README.md
//! says why each step is sound.

mod graph;
mod lift;
mod lower;
pub mod trial;

use combiner_runtime::{Combiner, Outcome, Simplifier};
use cranelift_codegen::ir::Function;

pub use graph::{Graph, Id};

/// Rewrites a function that Cranelift's verifier accepts.
pub fn optimise(combiner: &mut Combiner<Id>, function: &mut Function) -> Outcome {
    let mut graph = Graph::lift(function);
    let outcome = combiner.run(&mut graph, &patterns::Library);
    graph.lower(function);
    outcome
}

/// The same as a JIT would do it: each operation is simplified once, as it is built.
pub fn simplify(function: &mut Function) {
    Graph::lift_with(function, Some(Simplifier::default())).lower(function);
}
