//! Tests what runs, with no solver: generates functions, optimises them, and runs both versions.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! - [`Instances`] and [`witness`] make functions that a rule applies to.
//! - [`Optimiser`] rewrites a module's text, and says what fired.
//! - [`refines`] runs two versions of a function on the same inputs.
//! - [`Check`] finds cycles and hidden rules, and [`run_example`] runs a rule's examples.
//! - [`Generator`] makes random functions, and [`Hunt`] looks for faults with them.
//!
//! ```
//! let function = |body| format!("define i8 @f(i8 %x) {{\n  %r = {body}\n  ret i8 %r\n}}\n");
//! let verdict = probe::module_refines(&function("sdiv i8 %x, 2"), &function("ashr i8 %x, 1"), 300, 0)?;
//! assert!(matches!(verdict, probe::Verdict::Differs(_)));
//! # Ok::<(), llvm_text::Error>(())
//! ```

mod calls;
mod check;
mod draft;
mod example;
mod hunt;
mod instance;
mod machine;
mod optimiser;
mod pick;
mod random;
mod refine;
mod witness;

pub use calls::{Call, calls};
pub use check::{Check, CheckedFile};
pub use example::run_example;
pub use hunt::{Fault, Hunt, Tally};
pub use instance::{Instances, Variety};
pub use optimiser::{AnyRules, Optimised, Optimiser};
pub use random::Generator;
pub use refine::{Difference, Verdict, module_refines, refines};
pub use witness::{witness, witnesses};
