//! Shrinks a module of LLVM IR while a test still passes.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! A pass lists its targets in the current text, and can make a valid module from any subset of
//! them. The search looks for a large subset that the test accepts. Passes repeat until none helps.
//!
//! ```
//! let text = "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 3\n  %z = add i8 %y, 1\n  ret i8 %z\n}\n";
//! let reducer = reducer::Reducer {
//!     passes: &reducer::pass_names(),
//!     jobs: 1,
//!     test: &|candidate| Ok(candidate.contains("mul")),
//!     progress: &mut |_| Ok(()),
//! };
//! assert!(!reducer.run(text)?.text.contains("add"));
//! # Ok::<(), reducer::Error>(())
//! ```

mod body;
mod flow;
mod graph;
mod passes;
mod print;
mod search;
mod source;
mod text;

use std::fmt;

use passes::{DETAIL, STRUCTURE};
use search::Search;

/// The names of all passes, in the order in which they first run.
pub fn pass_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    for &(name, _) in STRUCTURE.iter().chain(DETAIL) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The smallest interesting module so far.
#[derive(Clone, Debug, Default)]
pub struct Best {
    /// Its text.
    pub text: String,
    /// How many instructions it has.
    pub instructions: usize,
    /// How often the test has run.
    pub tests: usize,
    /// How many candidates have been accepted.
    pub steps: usize,
    /// The pass that is running.
    pub pass: &'static str,
}

/// Why a reduction stopped early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The input is no module.
    Input(llvm_text::Error),
    /// The input does not pass the test.
    NotInteresting,
    /// The test passes an empty module, to which the passes would reduce any other.
    AcceptsAnything,
    /// The test or the progress report gave this error.
    Stopped(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Input(error) => error.fmt(f),
            Error::NotInteresting => f.write_str("the input is not interesting to begin with"),
            Error::AcceptsAnything => {
                f.write_str("the test accepts even an empty module, so nothing would be left")
            }
            Error::Stopped(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}

/// How to reduce.
pub struct Reducer<'a> {
    /// Which of [`pass_names`] to run.
    pub passes: &'a [&'a str],
    /// How many tests may run at once. The result does not depend on it.
    pub jobs: usize,
    /// Whether a module is interesting. It never sees the same text twice.
    pub test: &'a (dyn Fn(&str) -> Result<bool, String> + Sync),
    /// Called after each verdict, from the input's own on.
    pub progress: &'a mut dyn FnMut(&Best) -> Result<(), String>,
}

impl Reducer<'_> {
    /// Reduces `text` until no pass can make it smaller.
    pub fn run(self, text: &str) -> Result<Best, Error> {
        let mut search = Search::start(self, text.trim_start_matches('\u{feff}'))?;
        // Details are many and cheap only once the structure is small.
        loop {
            while search.round(STRUCTURE)? {}
            if !search.round(DETAIL)? {
                return Ok(search.best);
            }
        }
    }
}
