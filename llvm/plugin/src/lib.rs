//! The Rust half of the pass plug-in for LLVM 22. The C++ half is in `shim`.
//!
//! The shim writes a function as flat nodes in one walk. Here they become a `Function`, which
//! the combiner edits as a [`Host`](ops::Host), and only the net edits are then replayed on LLVM's
//! function. Until that replay, LLVM's function is not touched.
//!
//! | Module | Its job |
//! |---|---|
//! | `boundary`, `entry` | The calls to the shim and from it. Nothing else is `unsafe`. |
//! | `engine`, `log_file` | Options, rules, remarks and reports |
//! | `vocabulary` | LLVM's opcodes, types and predicates as those of `ops` |
//! | `node`, `constants`, `function`, `address`, `host`, `spell` | The flat function |
//! | `load`, `exchange`, `replay` | In and out |

mod address;
#[allow(unsafe_code)]
mod boundary;
mod constants;
mod engine;
#[allow(unsafe_code)]
mod entry;
mod exchange;
mod function;
mod host;
mod load;
mod log_file;
mod node;
mod replay;
mod spell;
mod vocabulary;
