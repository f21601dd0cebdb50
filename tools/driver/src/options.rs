//! The options that say how functions are combined.

use std::path::{Path, PathBuf};

use crate::inspector::{self, Inspector};

// A doc comment here would become the command's own help.
#[allow(missing_docs)]
#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// More rules, proved first and tried ahead of the built-in ones (repeatable)
    #[arg(long, value_name = "F.opt")]
    pub rules: Vec<PathBuf>,
    /// Run the rules of --rules without a proof. A wrong one then changes what the program computes
    #[arg(long)]
    pub(crate) unproved: bool,
    /// Turn off every built-in rule and fold
    #[arg(long)]
    pub(crate) no_builtin: bool,
    /// Change only this function (repeatable)
    #[arg(long, value_name = "F")]
    pub function: Vec<String>,
    #[command(flatten)]
    pub(crate) inspect: inspector::Options,
}

impl Options {
    /// Whether the function of this name may be changed.
    pub fn wants(&self, name: &str) -> bool {
        self.function.is_empty()
            || self.function.iter().any(|wanted| wanted.trim_start_matches('@') == name)
    }

    /// `None` if nothing is asked for, and the combiner runs unobserved.
    pub fn inspector(&self) -> Option<Inspector<'_>> {
        self.inspect.inspector()
    }

    /// Where the rewrites are to be logged.
    pub fn log_path(&self) -> Option<&Path> {
        self.inspect.emit_rewrites.as_deref()
    }
}
