//! `peep reduce`.

mod program;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use combiner_runtime::{FOLDS, Interpreter};
use indicatif::ProgressBar;
use patterns::Library;
use probe::{Optimiser, Verdict};
use reducer::{Best, Error, Reducer};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::files::{self, Input};
use crate::{Outcome, rule_files};
use program::Program;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("interest").required(true).multiple(true)))]
pub struct Options {
    /// The module, as text
    file: PathBuf,
    /// Where the best result so far is kept
    #[arg(short, value_name = "OUT", default_value = "reduced.ll")]
    output: PathBuf,
    /// Keep what this program, given the file's path, exits 0 for
    #[arg(long, value_name = "PROGRAM", group = "interest")]
    test: Option<PathBuf>,
    /// An argument for the program, before the path (repeatable)
    #[arg(long, value_name = "ARG", requires = "test", allow_hyphen_values = true)]
    test_arg: Vec<String>,
    /// Stop a run of the program, and its children, after this long; that counts as not interesting
    #[arg(long, value_name = "SECONDS", requires = "test", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Keep what this rule or fold fires on
    #[arg(long, value_name = "RULE", group = "interest")]
    fires: Option<String>,
    /// Keep what `peep opt` changes the meaning of
    #[arg(long, group = "interest")]
    changes_meaning: bool,
    /// More rules for --fires and --changes-meaning (repeatable)
    #[arg(long, value_name = "F.opt")]
    rules: Vec<PathBuf>,
    /// Turn off every built-in rule and fold for --fires and --changes-meaning
    #[arg(long)]
    no_builtin: bool,
    /// Run only these passes
    #[arg(long, value_name = "PASS,…", value_delimiter = ',', value_parser = PossibleValuesParser::new(reducer::pass_names()))]
    passes: Vec<String>,
    /// How many tests to run at once; the result is the same
    #[arg(short, value_name = "N", default_value = "1")]
    jobs: NonZero<usize>,
}

/// How many inputs `--changes-meaning` tries on each function.
const INPUTS: usize = 512;

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or("it must be a number above 0")
}

pub fn run(options: &Options) -> Outcome {
    let input = Input::read(Some(&options.file))?;
    llvm_text::Module::parse(&input.bytes).map_err(|error| input.blame(error))?;
    let text = str::from_utf8(&input.bytes).map_err(|error| format!("{}: {error}", input.name))?;
    let extra = options.extra_rules()?;

    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, interrupted.clone())
            .map_err(|error| error.to_string())?;
    }
    let program = options
        .test
        .as_deref()
        .map(|path| Program::new(path, &options.test_arg, options.timeout, &interrupted));
    let test = |candidate: &str| match &program {
        _ if interrupted.load(Ordering::Relaxed) => Err("interrupted".to_owned()),
        _ if !options.is_interesting_here(&extra, candidate) => Ok(false),
        Some(program) => program.accepts(candidate),
        None => Ok(true),
    };

    // Only a file can be replaced again and again.
    let is_stream = options.output.as_os_str() == "-"
        || options.output.metadata().is_ok_and(|it| !it.is_file());
    let save = |best: &Best| {
        files::write(Some(&options.output), |out| out.write_all(best.text.as_bytes()))
    };
    let (line, mut saved) = (ProgressBar::new_spinner(), 0);
    let mut progress = |best: &Best| {
        line.set_message(format!("{}: {}", best.pass, summary(best)));
        if std::mem::replace(&mut saved, best.steps) == best.steps || is_stream {
            Ok(())
        } else {
            save(best)
        }
    };
    let mut passes = reducer::pass_names();
    passes.retain(|pass| options.passes.is_empty() || options.passes.iter().any(|it| it == pass));
    let result =
        Reducer { passes: &passes, jobs: options.jobs.get(), test: &test, progress: &mut progress }
            .run(text);
    line.finish_and_clear();

    match result {
        Ok(best) => {
            is_stream.then(|| save(&best)).transpose()?;
            files::report(format_args!("{}: {}", options.output.display(), summary(&best)));
            Ok(ExitCode::SUCCESS)
        }
        Err(_) if interrupted.load(Ordering::Relaxed) => {
            if saved > 0 && !is_stream {
                files::report(format_args!(
                    "interrupted: the best so far is in {}",
                    options.output.display()
                ));
            }
            Ok(ExitCode::from(130))
        }
        Err(Error::Input(error)) => Err(input.blame(error)),
        Err(error @ Error::NotInteresting) => {
            let timed_out = program.is_some_and(|program| program.has_timed_out());
            Err(format!(
                "{}: {error}{}",
                input.name,
                if timed_out { ": the test timed out" } else { "" }
            ))
        }
        Err(error) => Err(error.to_string()),
    }
}

fn summary(Best { text, instructions, tests, .. }: &Best) -> String {
    format!("{instructions} instructions, {} bytes, after {tests} tests", text.len())
}

impl Options {
    fn extra_rules(&self) -> Result<Interpreter, String> {
        let (loaded, mut extra) = (rule_files::load(&self.rules)?, Interpreter::default());
        loaded.iter().for_each(|(source, rules)| extra.add_all(&source.name, rules));
        let builtin = Library::RULES.iter().chain(FOLDS).map(|rule| rule.name);
        let mut names =
            builtin.chain(loaded.iter().flat_map(|(_, rules)| rules).map(|rule| &*rule.name));
        match &self.fires {
            Some(name) if !names.any(|it| it == name) => {
                Err(format!("--fires: there is no rule or fold named `{name}`"))
            }
            _ => Ok(extra),
        }
    }

    /// The tests that need no other process.
    fn is_interesting_here(&self, extra: &Interpreter, text: &str) -> bool {
        if self.fires.is_none() && !self.changes_meaning {
            return true;
        }
        let rules = (extra, (!self.no_builtin).then_some(patterns::for_llvm()));
        let optimiser = Optimiser { folds: !self.no_builtin, ..Optimiser::new(&rules) };
        optimiser.run(text).is_ok_and(|optimised| {
            let differs = || {
                matches!(
                    probe::module_refines(text, &optimised.text, INPUTS, 0),
                    Ok(Verdict::Differs(_))
                )
            };
            self.fires.as_ref().is_none_or(|name| optimised.fired.contains(name))
                && (!self.changes_meaning || differs())
        })
    }
}
