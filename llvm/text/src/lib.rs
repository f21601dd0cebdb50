//! Reads, holds and writes the text of LLVM 22's IR, losing nothing.
//!
//! [`Module::parse`] only finds where things are. A function is read when it is needed, into a
//! [`Function`], which is a [`Host`](ops::Host). What is written is the input with
//! the edited stretches replaced.
//!
//! ```
//! use ops::Host;
//!
//! let text = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y ; done\n}\n";
//! let module = llvm_text::Module::parse(text.as_bytes())?;
//! let output = module.rewrite(1, Vec::new, |all, function| {
//!     function.instructions(all);
//!     function.replace_uses(all[0], function.arguments()[0]);
//!     function.erase(all[0]);
//! })?;
//! assert_eq!(output.to_bytes(), b"define i8 @f(i8 %x) {\n  ret i8 %x ; done\n}\n");
//! # Ok::<(), llvm_text::Error>(())
//! ```

mod attributes;
mod constants;
mod contents;
mod cursor;
mod data_layout;
mod draft;
mod error;
mod familiar;
mod function;
mod host;
mod intrinsics;
mod kept;
mod lists;
mod memory;
mod module;
mod names;
mod open;
mod outline;
mod read;
mod rewrite;
mod settle;
mod slots;
mod spell;
mod swar;
mod table;
mod threads;
mod types;
mod validity;
mod words;
mod write;

pub use error::Error;
pub use function::{Function, Value};
pub use module::Module;
pub use rewrite::Output;

// For peep's own crates, as is every hidden item.
#[doc(hidden)]
pub use {attributes::known::is_string as is_usual_attribute, outline::Entity, rewrite::Times};
