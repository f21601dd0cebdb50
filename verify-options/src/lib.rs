//! The commands that need a solver. `peep-verify` runs them, and `peep`, which links no solver,
//! has their help, manual pages and completions from here.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! ```
//! use clap::Subcommand;
//!
//! assert!(verify_options::Command::has_subcommand("infer"));
//! ```

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

/// A command.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Prove rules at every type at which they fire, or that one function refines another
    ///
    /// Exits with 1 if a rule is refuted; or else 2 if one is invalid or cannot be read; or else 3
    /// if one is unknown.
    Verify(Options),
    /// Propose a precondition and flags for a rule, or a rule for an example
    ///
    /// A wrong rule gets a precondition, and a right one flags and fewer clauses. Functions @src
    /// and @tgt, or a rule with no symbols, give a general rule. Each proposal is proved.
    Infer(Inference),
    /// Prove the rules on standard input, for a program that is about to run them
    #[command(hide = true)]
    Admit {
        /// What messages call the file
        name: String,
        /// The hash of the rules, as that program has them
        digest: String,
    },
}

/// Which rules to take, and how to prove them.
#[derive(clap::Args)]
pub struct Selection {
    /// Rule files, folders of them, or .ll files with functions @src and @tgt
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Take only the rules, pairs or functions with this name (repeatable)
    #[arg(long, value_name = "NAME")]
    pub rule: Vec<String>,
    /// Also try each proved rule outside its domain, to say whether that could be wider
    #[arg(long)]
    pub all_widths: bool,
    /// Prove each rule anew, and record no proof
    #[arg(long)]
    pub no_cache: bool,
    /// Let Z3 alone decide each query, as a slow check on the other engines. Implies --no-cache
    #[arg(long)]
    pub z3_only: bool,
    /// Give up on a pair of functions after about this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "8")]
    pub timeout: Duration,
}

/// What `infer` takes.
#[derive(clap::Args)]
pub struct Inference {
    /// The rules and pairs
    #[command(flatten)]
    pub selection: Selection,
    /// Answer within this long for each, with the best that is proved by then
    #[arg(long, value_name = "N", value_parser = seconds, default_value = "30")]
    pub seconds: Duration,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The `peep` program, which is asked what the library does
    #[arg(long, hide = true)]
    pub peep: Option<PathBuf>,
}

/// What `verify` takes.
#[derive(clap::Args)]
pub struct Options {
    /// The rules
    #[command(flatten)]
    pub selection: Selection,
    /// Check each function of PATH against its namesake in this later version, a file or a folder
    #[arg(long, value_name = "PATH", conflicts_with = "emit")]
    pub after: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print one JSON object a line for each rule or function
    #[arg(long)]
    pub json: bool,
    /// Print only the rules that are not proved, and the totals
    #[arg(short, long)]
    pub quiet: bool,
    /// Take every Nth rule, starting from the Kth
    #[arg(long, value_name = "K/N", value_parser = shard, default_value = "1/1", hide_default_value = true)]
    pub shard: (usize, usize),
    /// Print each rule in this form instead of proving it
    #[arg(long, value_name = "FORM", conflicts_with = "json")]
    pub emit: Option<Form>,
    /// Prove the rules again whenever a file is saved
    #[arg(long, conflicts_with = "emit")]
    pub watch: bool,
}

/// What `--emit` prints.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Form {
    /// Functions @src and @tgt at one typing, as Alive2 reads them
    Ll,
    /// Queries for each typing, which are all `unsat` if the rule holds
    Smt2,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|it| !it.is_zero()).ok_or("expected a number of seconds above 0")
}

/// Reads `K/N`.
pub fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
    numbers.filter(|&(k, n)| (1..=n).contains(&k)).ok_or("expected K/N, with K from 1 to N")
}

/// In the record of a proof for every width, this stands between the domain and the method.
pub const ANY_WIDTH: &str = "; any width, by ";
