//! Counts where rules would fire in a corpus, and where they nearly would.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! Each rule is tried alone at each instruction of the code as it is. Nothing is rewritten, so the
//! rules need no proof, and one rule's count does not depend on the others.
//!
//! ```
//! let source = rules_dsl::Source::new("zero.opt", "%r = add %x, 0\n=>\n%r = %x\n");
//! let files = [(source.clone(), rules_dsl::load(&source))];
//! let finder = find::Finder::new(&files);
//! let text = "define i8 @f(i8 %x) {\n  %r = add i8 %x, 0\n  ret i8 %r\n}\n";
//! let module = llvm_text::Module::parse(text.as_bytes())?;
//! let look = |survey: &mut _, function: &mut _| finder.look(survey, "f.ll", function);
//! let surveys = module.rewrite(1, find::Survey::default, look)?.states;
//! assert_eq!(finder.tallies(surveys)[0].fires, 1);
//! # Ok::<(), llvm_text::Error>(())
//! ```

mod finder;
mod tally;

pub use finder::{Finder, Survey};
pub use tally::{Place, Tally, table};
