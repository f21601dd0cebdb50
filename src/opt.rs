//! `peep opt`.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use combiner_runtime::Combiner;
use llvm_text::Module;

use crate::Outcome;
use crate::files::{self, Input};

#[derive(clap::Args)]
pub struct Options {
    /// The module, as text [default: standard input]
    file: Option<PathBuf>,
    /// Where to write the result [default: standard output]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How many threads to use; the result is the same [default: one for each core]
    #[arg(short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print the time spent reading, combining and writing
    #[arg(long)]
    time: bool,
}

/// Below this many bytes of input, starting a thread costs more than it saves.
const WORTH_A_THREAD: usize = 1 << 16;

pub fn run(options: &Options) -> Outcome {
    let start = Instant::now();
    let input = Input::read(options.file.as_deref())?;
    let module = Module::parse(&input.bytes).map_err(|error| input.blame(error))?;
    let indexing = start.elapsed();

    let cores =
        || (input.bytes.len() > WORTH_A_THREAD).then(std::thread::available_parallelism)?.ok();
    let jobs = options.jobs.or_else(cores).map_or(1, NonZero::get);
    let output = module
        .rewrite(jobs, Combiner::new, |combiner, function| {
            combiner.run(function, &());
        })
        .map_err(|error| input.blame(error))?;

    let start = Instant::now();
    files::write(options.output.as_deref(), |out| output.write_to(out))?;
    if options.time {
        let times = output.times;
        let phases = [
            ("read", indexing + times.read),
            ("combine", times.edit),
            ("write", times.write + start.elapsed()),
        ];
        for (phase, time) in phases {
            files::report(format_args!("{phase} {:.4} s", time.as_secs_f64()));
        }
    }
    Ok(ExitCode::SUCCESS)
}
