//! The `peep` command.

mod check;
mod expand;
mod files;
mod fmt;
mod manuals;
mod opt;
mod prover;
mod reduce;
mod rule_files;
mod why;

use std::process::ExitCode;

use clap::Parser;

/// A peephole optimiser for LLVM IR whose rules are proved.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Optimise LLVM IR
    Opt(opt::Options),
    /// Print the Rust that rules compile to
    Expand(expand::Options),
    /// Find rules that cycle or can never fire, and run their examples
    Check(check::Options),
    /// Say where a rule nearly matched, and what stopped it
    Why(why::Options),
    /// Format rules
    Fmt(fmt::Options),
    /// Prove rules
    Verify(prover::Arguments),
    /// Propose a precondition and flags for a rule, or a rule for an example
    Infer(prover::Arguments),
    /// Shrink a module while a test still passes
    Reduce(reduce::Options),
    #[command(hide = true)]
    Manuals(manuals::Options),
}

/// A command's exit code, or what is wrong with its input or usage, which exits with 2.
type Outcome = Result<ExitCode, String>;

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Opt(options) => opt::run(&options),
        Command::Manuals(options) => manuals::run(&options),
        Command::Expand(options) => expand::run(&options),
        Command::Check(options) => check::run(&options),
        Command::Why(options) => why::run(&options),
        Command::Fmt(options) => fmt::run(&options),
        Command::Verify(arguments) => prover::run("verify", &arguments),
        Command::Infer(arguments) => prover::run("infer", &arguments),
        Command::Reduce(options) => reduce::run(&options),
    };
    outcome.unwrap_or_else(|message| {
        files::report(format_args!("error: {message}"));
        ExitCode::from(2)
    })
}
