//! `peep opt`.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use combiner_runtime::Combiner;
use driver::{Inspector, Prover, Rulebook};
use llvm_text::{Function, Module, Times, Value};

use crate::files::{self, Input, Output};
use crate::{Outcome, bitcode, own_path, skipped};

#[derive(clap::Args)]
pub struct Options {
    /// The module, as text or bitcode [default: standard input]
    file: Option<PathBuf>,
    /// Where to write the result [default: standard output]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write bitcode, as for an OUT that ends in `.bc`
    #[arg(long)]
    emit_bitcode: bool,
    /// How many threads to use; the result is the same [default: one for each core]
    #[arg(short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print the time spent reading, combining and writing
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    combine: driver::Options,
}

/// Below this many bytes of input, starting a thread costs more than it saves.
const WORTH_A_THREAD: usize = 1 << 16;

/// What one thread keeps from one function to the next.
struct Worker<'a> {
    combiner: Combiner<Value>,
    inspector: Option<Inspector<'a>>,
    /// Whether it has been given any function.
    has_worked: bool,
    /// The functions that `--function` names.
    found: Vec<String>,
    /// Each beside its function's place in the module.
    warnings: Vec<(usize, String)>,
}

pub fn run(options: &Options) -> Outcome {
    let (result, log) = options.outputs()?;

    let rules = match Rulebook::load(&options.combine, &Prover::beside(&own_path())) {
        Ok(rules) => rules,
        Err(refusal) => {
            files::report(format_args!("error: {}", refusal.message));
            return Ok(refusal.code.into());
        }
    };

    let start = Instant::now();
    let mut input = Input::read_on(options.file.as_deref(), |length| options.jobs(length))?;
    bitcode::disassemble(&mut input)?;
    let jobs = options.jobs(input.bytes.len());
    let module = Module::parse_on(&input.bytes, jobs).map_err(|error| input.blame(error))?;
    let indexing = start.elapsed();

    let worker = || Worker {
        combiner: rules.combiner(),
        inspector: options.combine.inspector(),
        has_worked: false,
        found: Vec::new(),
        warnings: Vec::new(),
    };
    let combine = |worker: &mut Worker, function: &mut _| worker.combine(options, &rules, function);
    let is_bitcode = options.emit_bitcode || result.is_named_as_bitcode();
    let mut draft = if is_bitcode { None } else { result.begin(input.bytes.len()) };
    let output = module
        .rewrite_drafting(jobs, draft.as_mut().map(|file| file as _), worker, combine)
        .map_err(|error| input.blame(error))?;
    check(options, &input, &module, &output.states)?;
    input.check_unchanged()?;

    let start = Instant::now();
    if is_bitcode {
        let bytes = bitcode::assemble(&output.to_bytes())?;
        result.write(bytes.len(), |out| out.write_all(&bytes))?;
    } else {
        // If the draft fails, writing afresh either succeeds or tells why.
        let filled = draft.filter(|file| output.write_rest(file).is_ok());
        result.complete(filled, input.bytes.len(), |out| output.write_to(out))?;
    }
    if options.time {
        report_times(indexing, output.times, start.elapsed());
    }
    if let Some(inspector) = &output.states[0].inspector {
        inspector.report_counts(rules.active());
        if let Some(log) = log {
            log.write_text(&inspector.log.to_string())?;
            files::report(inspector.log.summary());
        }
    }
    // The process is about to end, which frees all this at once.
    std::mem::forget(output);
    std::mem::forget(module);
    Ok(ExitCode::SUCCESS)
}

impl Options {
    /// Where the module goes, and the log if one is asked for.
    fn outputs(&self) -> Result<(Output, Option<Output>), String> {
        let result = Output::for_module(self.output.as_deref())?;
        result.spare_unless_named(self.file.as_deref())?;
        result.spare_rules(&self.combine.rules)?;
        let Some(path) = self.combine.log_path() else { return Ok((result, None)) };
        let log = Output::new(Some(path))?;
        log.spare("the input", self.file.as_deref())?;
        log.spare_rules(&self.combine.rules)?;
        log.keep_apart(&result)?;
        Ok((result, Some(log)))
    }

    fn jobs(&self, length: usize) -> usize {
        let cores = || (length > WORTH_A_THREAD).then(std::thread::available_parallelism)?.ok();
        match self.combine.inspector() {
            Some(_) => 1,
            None => self.jobs.or_else(cores).map_or(1, NonZero::get),
        }
    }
}

impl Worker<'_> {
    fn combine(&mut self, options: &Options, rules: &Rulebook, function: &mut Function<'_>) {
        self.has_worked = true;
        if !options.combine.function.is_empty() {
            let name = function.name();
            if !options.combine.wants(&name) {
                return;
            }
            self.found.push(name.into());
        }
        let observer = self.inspector.as_mut().map(|inspector| {
            inspector.function = function.name().into();
            inspector as _
        });
        let outcome = rules.with(patterns::for_llvm(), |rules| {
            patterns::combine(&mut self.combiner, function, rules, observer)
        });
        if outcome.cycle.is_some() {
            let warning = driver::cycle_warning(&function.name(), &outcome);
            self.warnings.push((function.ordinal(), format!("warning: {warning}")));
        }
    }
}

/// Prints the workers' warnings in the module's order. Fails if a function that was asked for was
/// left alone, and warns if all were.
fn check(
    options: &Options,
    input: &Input,
    module: &Module,
    workers: &[Worker],
) -> Result<(), String> {
    let mut warnings: Vec<_> = workers.iter().flat_map(|worker| &worker.warnings).collect();
    warnings.sort();
    warnings.iter().for_each(|(_, warning)| files::report(warning));
    let is_found =
        |name: &str| workers.iter().flat_map(|worker| &worker.found).any(|found| found == name);
    let mut wanted = options.combine.function.iter().map(|name| name.trim_start_matches('@'));
    if let Some(name) = wanted.find(|name| !is_found(name)) {
        return Err(skipped::refuse_function(input, module, name));
    }
    if !workers.iter().any(|worker| worker.has_worked) {
        skipped::warn_of_functions(input, module)?;
    }
    Ok(())
}

fn report_times(indexing: Duration, times: Times, writing: Duration) {
    let phases = [
        ("read", indexing + times.read),
        ("combine", times.edit),
        ("write", times.write + writing),
    ];
    for (phase, time) in phases {
        files::report(format_args!("{phase} {:.4} s", time.as_secs_f64()));
    }
}
