//! The combiner under the generated matchers.
//!
//! A compiler implements [`Host`] for a function of its IR, and gives it to a [`Combiner`] with a
//! set of [`Rules`].
//!
//! With no rules, the folds that are written in Rust still run:
//!
//! ```
//! let text = "define i8 @f(i8 %x) {\n  %r = add i8 2, 3\n  ret i8 %r\n}\n";
//! let module = llvm_text::Module::parse(text.as_bytes())?;
//! let output = module.rewrite(1, combiner_runtime::Combiner::new, |combiner, function| {
//!     combiner.run(function, &());
//! })?;
//! assert_eq!(output.to_bytes(), b"define i8 @f(i8 %x) {\n  ret i8 5\n}\n");
//! # Ok::<(), llvm_text::Error>(())
//! ```

mod analysis;
mod claim;
mod combiner;
mod compiled;
mod context;
mod contract;
mod cost;
mod coupling;
mod edit;
mod folds;
mod free;
mod inspect;
#[cfg(feature = "interpreter")]
mod interpreter;
mod log;
mod matching;
mod observe;
mod plan;
mod require;
mod revisit;
mod rules;
mod simplifier;
mod site;
mod ties;
mod uneven;
mod worklist;

pub use combiner::{Combiner, Outcome};
#[cfg(feature = "interpreter")]
pub use interpreter::Interpreter;
pub use observe::{Observer, Rewrite};
pub use ops::{self, Block, Declared, Host, Object, conformance};
pub use rules::{Only, RuleInfo, Rules};
pub use simplifier::Simplifier;

// For peep's own crates, as is every hidden item.
#[cfg(feature = "interpreter")]
#[doc(hidden)]
pub use interpreter::{Hindrance, NearMatch, Obstacle, Sighting};
#[doc(hidden)]
pub use {compiled::generated, context::Cx, folds::FOLDS, site::Site};
