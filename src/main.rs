//! The `peep` command. In a checkout:
//!
//! ```sh
//! peep opt examples/demo.ll --trace
//! ```

mod bitcode;
mod check;
mod corpus;
mod expand;
mod export;
mod files;
mod find;
mod fmt;
mod lsp;
mod manuals;
mod mine;
mod opt;
mod probe;
mod reduce;
mod signals;
mod skipped;
mod why;

use std::process::ExitCode;

use clap::Parser;
use driver::{Prover, rule_files};

/// A peephole optimiser for LLVM IR whose rules are proved.
///
/// Exit codes: 0 all is well; 1 a rule is refuted or a check found something; 2 bad input or usage;
/// 3 a proof is unknown.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Optimise LLVM IR
    Opt(opt::Options),
    /// Print the Rust that rules compile to
    Expand(expand::Options),
    /// Write rules as C++ for LLVM, with tests and proofs
    Export(export::Options),
    /// Find rules that cycle or that others hide, and run their examples
    Check(check::Options),
    /// Say where a rule nearly matched, and what stopped it
    Why(why::Options),
    /// Count where rules would fire in a corpus, and where they nearly would
    Find(find::Options),
    /// Search a corpus for folds that the library lacks, and write them as proved rules
    Mine(mine::Options),
    /// Format rules
    Fmt(fmt::Options),
    #[command(flatten)]
    Prover(verify_options::Command),
    /// Shrink a module while a test still passes
    Reduce(reduce::Options),
    /// Serve an editor, on standard input and output
    Lsp,
    #[command(hide = true)]
    Manuals(manuals::Options),
    #[command(hide = true)]
    Probe(probe::Options),
}

/// A command's exit code, or what is wrong with its input or usage, which exits with 2.
type Outcome = Result<ExitCode, String>;

/// Where this program is, if that can be told.
fn own_path() -> std::path::PathBuf {
    std::env::current_exe().unwrap_or_default()
}

/// Gives this process, and its arguments, to the prover, with `more` after the command's name.
fn hand_on(more: &[std::ffi::OsString]) -> Outcome {
    let mut arguments = std::env::args_os().skip(1);
    let start = arguments.next().into_iter().chain(more.iter().cloned());
    Err(Prover::beside(&own_path()).take_over(start.chain(arguments)))
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Opt(options) => opt::run(&options),
        Command::Manuals(options) => manuals::run(&options),
        Command::Expand(options) => expand::run(&options),
        Command::Export(options) => export::run(&options),
        Command::Check(options) => check::run(&options),
        Command::Lsp => lsp::run(),
        Command::Why(options) => why::run(&options),
        Command::Find(options) => find::run(&options),
        Command::Mine(options) => mine::run(&options),
        Command::Fmt(options) => fmt::run(&options),
        Command::Probe(options) => probe::run(&options),
        Command::Prover(verify_options::Command::Infer(_)) => {
            hand_on(&["--peep".into(), own_path().into()])
        }
        Command::Prover(_) => hand_on(&[]),
        Command::Reduce(options) => reduce::run(&options),
    };
    outcome.unwrap_or_else(|message| {
        files::report(format_args!("error: {message}"));
        ExitCode::from(2)
    })
}
