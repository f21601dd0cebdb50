//! peep's rule library, run on Cranelift's IR.
//!
//! Cranelift's instructions do not mean what LLVM's do, and it keeps no use lists. So [`optimise`]
//! lifts a function into a [`Graph`] that has both, combines that, and lowers it again. README.md
//! says why each step is sound.
//!
//! ```
//! let text = "function %f(i8) -> i8 {\nblock0(v0: i8):\nv1 = bnot v0\nv2 = bnot v1\nreturn v2\n}";
//! let mut function = cranelift_reader::parse_functions(text).unwrap().remove(0);
//! peep_cranelift::optimise(&mut combiner_runtime::Combiner::new(), &mut function);
//! assert!(function.to_string().contains("return v0"));
//! ```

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
