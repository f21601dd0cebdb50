//! Mines proved rules from a corpus.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! 1. A [`Harvest`] counts the corpus's small expressions, with what is known of their inputs.
//! 2. A [`Miner`] searches them for cheaper ones, and has the [`Solver`] prove and generalise what
//!    the [`Library`] does not do. What it has done is its [`State`], from which it can go on.
//! 3. [`report`] ranks the rules, and leaves out those that others cover or that cycle.
//!
//! ```
//! let text = "define i8 @f(i8 %x) {\n  %a = add i8 %x, 1\n  %r = mul i8 %a, %x\n  ret i8 %r\n}\n";
//! let module = llvm_text::Module::parse(text.as_bytes())?;
//! let harvests = module.rewrite(1, mine::Harvest::default, mine::Harvest::add)?.states;
//! // The sum, the product of two inputs, and the two together.
//! assert_eq!(mine::Harvest::ranked(harvests).len(), 3);
//! # Ok::<(), llvm_text::Error>(())
//! ```

mod harvest;
mod library;
mod mined;
mod miner;
mod report;
mod solver;
mod specimen;
mod state;

pub use harvest::Harvest;
pub use library::Library;
pub use miner::{Miner, Progress, Supervisor};
pub use report::report;
pub use solver::Solver;
pub use state::State;
