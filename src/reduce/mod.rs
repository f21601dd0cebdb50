//! `peep reduce`.

mod program;
mod scratch;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use combiner_runtime::{FOLDS, Interpreter};
use eval::Verdict;
use indicatif::ProgressBar;
use lint::Optimiser;
use patterns::Library;
use reducer::{Best, Error, Reducer};

use crate::files::{self, Input, Output};
use crate::signals::Hold;
use crate::{Outcome, rule_files, skipped};
use program::Program;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("interest").required(true).multiple(true)))]
pub struct Options {
    /// The module, as text
    file: PathBuf,
    /// Where the best result so far is kept [default: reduced.ll]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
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
    let output = options.output()?;
    let input = Input::read(Some(&options.file))?;
    let module = llvm_text::Module::parse(&input.bytes).map_err(|error| input.blame(error))?;
    let text = str::from_utf8(&input.bytes).map_err(|error| format!("{}: {error}", input.name))?;
    let extra = options.extra_rules()?;
    if options.fires.is_some() || options.changes_meaning {
        skipped::warn_of_functions(&input, &module)?;
    }

    let signals = Hold::new().map_err(|error| error.to_string())?;
    let mut kept = None;
    let result = options.search(&input, text, &extra, &signals, &mut |best| {
        if kept.is_none() {
            input.check_unchanged()?;
        }
        kept = Some(best.text.clone());
        // Only a file can be replaced again and again.
        if output.is_file() { output.write_text(&best.text) } else { Ok(()) }
    });
    let signal = signals.release();
    if let Some(text) = kept.as_ref().filter(|_| !output.is_file()) {
        output.write_text(text)?;
    }
    if let Some(signal) = signal {
        if kept.is_some() {
            files::report(format_args!("interrupted: the best so far is in {}", output.name));
        }
        return Ok(ExitCode::from(128 + signal));
    }
    files::report(format_args!("{}: {}", output.name, summary(&result?)));
    Ok(ExitCode::SUCCESS)
}

fn summary(Best { text, instructions, tests, .. }: &Best) -> String {
    format!("{instructions} instructions, {} bytes, after {tests} tests", text.len())
}

impl Options {
    fn output(&self) -> Result<Output, String> {
        let output = Output::new(Some(self.output.as_deref().unwrap_or(Path::new("reduced.ll"))))?;
        match self.output {
            Some(_) => output.spare_unless_named(Some(&self.file))?,
            None => output
                .spare("the input", Some(&self.file))
                .map_err(|refusal| refusal + "\nhelp: name the output with -o")?,
        }
        output.spare_rules(&self.rules)?;
        for path in self.test.iter().flat_map(|test| program::files(test, &self.test_arg)) {
            output.spare("a file of the test", Some(&path))?;
        }
        Ok(output)
    }

    /// Reduces `text`, and gives each smaller module to `keep`.
    fn search(
        &self,
        input: &Input,
        text: &str,
        extra: &Interpreter,
        signals: &Hold,
        keep: &mut dyn FnMut(&Best) -> Result<(), String>,
    ) -> Result<Best, String> {
        let program = |path| Program::new(path, &self.test_arg, self.timeout, signals);
        let program = self.test.as_deref().map(program).transpose()?;
        let test = |candidate: &str| match &program {
            _ if signals.is_signalled() => Err("interrupted".to_owned()),
            _ if self.objection(extra, candidate).is_some() => Ok(false),
            Some(program) => program.accepts(candidate),
            None => Ok(true),
        };
        let (line, mut kept) = (ProgressBar::new_spinner(), 0);
        let mut progress = |best: &Best| {
            line.set_message(format!("{}: {}", best.pass, summary(best)));
            if std::mem::replace(&mut kept, best.steps) == best.steps { Ok(()) } else { keep(best) }
        };
        let mut passes = reducer::pass_names();
        passes.retain(|pass| self.passes.is_empty() || self.passes.iter().any(|it| it == pass));
        let result = Reducer {
            passes: &passes,
            jobs: self.jobs.get(),
            test: &test,
            progress: &mut progress,
        }
        .run(text);
        line.finish_and_clear();
        let first_run = program.as_ref().and_then(Program::first_run).map(str::to_owned);
        result.map_err(|error| match error {
            Error::Input(error) => input.blame(error),
            Error::NotInteresting => {
                let cause = first_run.or_else(|| self.objection(extra, text)).unwrap_or_default();
                format!("{}: {error}: {cause}", input.name)
            }
            Error::AcceptsAnything => format!(
                "{error}\nhelp: it gets a file's path as its last argument, and must exit with 0 \
                 only if that file is interesting"
            ),
            Error::Stopped(cause) => cause,
        })
    }

    fn extra_rules(&self) -> Result<Interpreter, String> {
        let (loaded, mut extra) = (rule_files::load(&self.rules)?, Interpreter::default());
        loaded.iter().for_each(|(source, rules)| extra.add_all(&source.name, rules));
        rule_files::warn_of_ruleless(&loaded);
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

    /// Which of the tests that need no other process fails, if one does.
    fn objection(&self, extra: &Interpreter, text: &str) -> Option<String> {
        if self.fires.is_none() && !self.changes_meaning {
            return None;
        }
        let rules = (extra, (!self.no_builtin).then_some(patterns::for_llvm()));
        let optimiser = Optimiser { folds: !self.no_builtin, ..Optimiser::new(&rules) };
        let optimised = match optimiser.run(text) {
            Ok(optimised) => optimised,
            Err(error) => return Some(error.to_string()),
        };
        if let Some(name) = self.fires.as_ref().filter(|name| !optimised.fired.contains(name)) {
            return Some(format!("`{name}` does not fire"));
        }
        let differs = || {
            matches!(
                eval::module_refines(text, &optimised.text, INPUTS, 0),
                Ok(Verdict::Differs(_))
            )
        };
        (self.changes_meaning && !differs()).then(|| "no change of meaning is found".into())
    }
}
