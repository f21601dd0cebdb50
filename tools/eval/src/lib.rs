//! Runs LLVM functions with the evaluator in `ops`, to see whether one refines another.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! ```
//! let function = |body| format!("define i8 @f(i8 %x) {{\n  %r = {body}\n  ret i8 %r\n}}\n");
//! let verdict = eval::module_refines(&function("sdiv i8 %x, 2"), &function("ashr i8 %x, 1"), 300, 0)?;
//! assert!(matches!(verdict, eval::Verdict::Differs(_)));
//! # Ok::<(), llvm_text::Error>(())
//! ```

mod list;
#[doc(hidden)]
pub mod machine;
mod pick;
mod refine;

pub use list::List;
pub use pick::Pick;
pub use refine::{Difference, Verdict, module_refines, refines};
