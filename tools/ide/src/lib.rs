//! What an editor can say of a file of rules. It speaks in byte offsets, and knows no protocol.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! ```
//! let document = ide::Document::new("mine.opt", "%r = add %x, 0\n=>\n%r = %y\n");
//! assert_eq!(document.findings().count(), 1);
//! assert!(ide::hover(&document, 6).is_some());
//! ```

mod actions;
mod document;
mod finding;
mod glossary;
mod hints;
mod job;
mod names;
mod proofs;
mod verdict;

pub use actions::{Inference, generated_rust, repair};
pub use document::{Document, Edit, Position, Rule};
pub use finding::{Finding, Severity};
pub use glossary::WordKind;
pub use hints::{Completion, complete, hover};
pub use job::{Job, Output, Prover};
pub use names::{definition, references, rename};
pub use proofs::Proofs;
