//! The command line.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use combiner_runtime::Combiner;
use cranelift_codegen::{settings, verify_function};
use peep_cranelift::{optimise, trial};

/// Runs peep's rule library on Cranelift's IR.
#[derive(Parser)]
enum Command {
    /// Print the functions of a .clif file, optimised
    Opt { file: PathBuf },
    /// Check and time this many random functions, beside Cranelift's own optimiser
    Trial {
        #[arg(value_parser = clap::value_parser!(u32).range(1..))]
        count: u32,
        /// The seed of the first
        #[arg(long, value_name = "SEED", default_value_t = 0)]
        from: u32,
    },
}

fn main() -> ExitCode {
    let (outcome, failure) = match Command::parse() {
        Command::Opt { file } => {
            (opt(&file).map_err(|fault| format!("{}: {fault}", file.display())), 2)
        }
        Command::Trial { count, from } => {
            (trial::run(from.into()..u64::from(from) + u64::from(count)).map(table), 1)
        }
    };
    match outcome.map(|text| std::io::stdout().write_all(text.as_bytes())) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(_)) => ExitCode::from(2),
        Err(fault) => {
            eprintln!("error: {fault}");
            ExitCode::from(failure)
        }
    }
}

fn opt(file: &Path) -> Result<String, Box<dyn std::error::Error>> {
    let (mut combiner, mut text) = (Combiner::new(), String::new());
    let source = std::fs::read_to_string(file)?;
    for mut function in cranelift_reader::parse_functions(source.trim_start_matches('\u{feff}'))? {
        verify_function(&function, &settings::Flags::new(settings::builder()))?;
        optimise(&mut combiner, &mut function);
        text += &function.to_string();
    }
    Ok(text)
}

fn table(report: trial::Report) -> String {
    let row = |(name, tally): (&str, trial::Tally)| {
        let removed = 100.0 * (1.0 - tally.instructions as f64 / report.before as f64);
        format!(
            "{name:<10} {:>9} left, {removed:.1}% removed, in {:.2} s\n",
            tally.instructions,
            tally.time.as_secs_f64()
        )
    };
    let rows = [
        ("Combiner", report.combiner),
        ("Simplifier", report.simplifier),
        ("Cranelift", report.cranelift),
    ]
    .map(row)
    .concat();
    format!(
        "{} instructions; every run agrees, {} traps included\n{rows}",
        report.before, report.traps
    )
}
