//! `peep opt`.

mod inspector;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use combiner_runtime::{Combiner, FOLDS, Interpreter, RuleInfo};
use llvm_text::{Function, Module, Times, Value};
use patterns::Library;

use crate::files::{self, Input, Output};
use crate::rule_files::{self, RuleFile};
use crate::{Outcome, prover, skipped};
use inspector::Inspector;

#[derive(clap::Args)]
pub struct Options {
    /// The module, as text [default: standard input]
    file: Option<PathBuf>,
    /// Where to write the result [default: standard output]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// More rules, proved first and tried ahead of the built-in ones (repeatable)
    #[arg(long, value_name = "F.opt")]
    rules: Vec<PathBuf>,
    /// Run the rules of --rules without a proof. A wrong one then changes what the program computes
    #[arg(long)]
    unproved: bool,
    /// Turn off every built-in rule and fold
    #[arg(long)]
    no_builtin: bool,
    /// Change only this function (repeatable)
    #[arg(long, value_name = "F")]
    function: Vec<String>,
    /// How many threads to use; the result is the same [default: one for each core]
    #[arg(short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print the time spent reading, combining and writing
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    inspect: inspector::Options,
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

    let mut loaded = rule_files::load(&options.rules)?;
    if !options.unproved
        && let Some(refusal) = prover::admit(&loaded)?
    {
        return Ok(refusal);
    }
    if !options.unproved {
        prover::widen(&mut loaded);
    }
    let mut extra = Interpreter::default();
    loaded.iter().for_each(|(source, rules)| extra.add_all(&source.name, rules));
    skipped::warn_of_ruleless(&loaded);
    let is_known = |name: &String| all_rules(&loaded, true).any(|rule| rule.name == name);
    if let Some(name) = options.inspect.disable.iter().find(|name| !is_known(name)) {
        return Err(format!("--disable: there is no rule or fold named `{name}`"));
    }

    let start = Instant::now();
    let input = Input::read_on(options.file.as_deref(), |length| options.jobs(length))?;
    let jobs = options.jobs(input.bytes.len());
    let module = Module::parse_on(&input.bytes, jobs).map_err(|error| input.blame(error))?;
    let indexing = start.elapsed();

    let worker = || Worker {
        combiner: Combiner::new().with_folds(!options.no_builtin),
        inspector: options.inspect.inspector(),
        has_worked: false,
        found: Vec::new(),
        warnings: Vec::new(),
    };
    let combine = |worker: &mut Worker, function: &mut _| worker.combine(options, &extra, function);
    let mut draft = result.begin(input.bytes.len());
    let output = module
        .rewrite_drafting(jobs, draft.as_mut().map(|file| file as _), worker, combine)
        .map_err(|error| input.blame(error))?;
    check(options, &input, &module, &output.states)?;
    input.check_unchanged()?;

    let start = Instant::now();
    // If the draft fails, writing afresh either succeeds or tells why.
    let filled = draft.filter(|file| output.write_rest(file).is_ok());
    result.complete(filled, input.bytes.len(), |out| output.write_to(out))?;
    if options.time {
        report_times(indexing, output.times, start.elapsed());
    }
    if let Some(inspector) = &output.states[0].inspector {
        let rules: Vec<_> = all_rules(&loaded, !options.no_builtin).collect();
        inspector.finish(&rules, log.as_ref())?;
    }
    // The process is about to end, which frees all this at once.
    std::mem::forget(output);
    std::mem::forget(module);
    Ok(ExitCode::SUCCESS)
}

impl Options {
    /// Where the module goes, and the log if one is asked for.
    fn outputs(&self) -> Result<(Output, Option<Output>), String> {
        let result = Output::new(self.output.as_deref())?;
        result.spare_unless_named(self.file.as_deref())?;
        result.spare_rules(&self.rules)?;
        let Some(path) = &self.inspect.emit_rewrites else { return Ok((result, None)) };
        let log = Output::new(Some(path))?;
        log.spare("the input", self.file.as_deref())?;
        log.spare_rules(&self.rules)?;
        log.keep_apart(&result)?;
        Ok((result, Some(log)))
    }

    fn jobs(&self, length: usize) -> usize {
        let cores = || (length > WORTH_A_THREAD).then(std::thread::available_parallelism)?.ok();
        match self.inspect.inspector() {
            Some(_) => 1,
            None => self.jobs.or_else(cores).map_or(1, NonZero::get),
        }
    }
}

fn all_rules(loaded: &[RuleFile], builtin: bool) -> impl Iterator<Item = RuleInfo<'_>> {
    let extra = loaded
        .iter()
        .flat_map(|(source, rules)| rules.iter().map(|rule| RuleInfo::of(&source.name, rule)));
    extra.chain(Library::RULES.iter().chain(FOLDS).copied().filter(move |_| builtin))
}

impl Worker<'_> {
    fn combine(&mut self, options: &Options, extra: &Interpreter, function: &mut Function<'_>) {
        self.has_worked = true;
        if !options.function.is_empty() {
            let name = function.name();
            if !options.function.iter().any(|wanted| wanted.trim_start_matches('@') == name) {
                return;
            }
            self.found.push(name.into());
        }
        let library: &dyn combiner_runtime::Rules<_> = patterns::for_llvm();
        let both = (extra, (!options.no_builtin).then_some(library));
        let rules = if options.rules.is_empty() && !options.no_builtin { library } else { &both };
        let outcome = match &mut self.inspector {
            Some(inspector) => {
                inspector.function = function.name().into();
                patterns::combine(&mut self.combiner, function, rules, Some(inspector))
            }
            None => patterns::combine(&mut self.combiner, function, rules, None),
        };
        if let Some(cycle) = outcome.cycle {
            let (name, steps, rules) = (function.name(), outcome.steps, cycle.join("`, `"));
            let warning = format!(
                "warning: stopped in @{name} after {steps} rewrites: these rules cycle: `{rules}`\n  \
                 = note: the function is valid, but not fully optimised; `peep check` shows the cycle"
            );
            self.warnings.push((function.ordinal(), warning));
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
    let mut wanted = options.function.iter().map(|name| name.trim_start_matches('@'));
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
