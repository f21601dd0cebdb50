//! `peep mine`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use driver::Prover;
use indicatif::ProgressBar;
use mine::{Harvest, Library, Miner, Progress, Solver, State, Supervisor};

use crate::corpus::{self, Corpus};
use crate::files::{self, Output};
use crate::signals::Hold;
use crate::{Outcome, own_path, rule_files};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    corpus: corpus::Options,
    /// Where to write the rules. OUT.state keeps the work done, and a later run goes on from it
    #[arg(short, value_name = "OUT")]
    output: PathBuf,
    /// How long to search and prove. Reading, the last rule, counting and checking come on top
    #[arg(long, value_name = "N", default_value_t = 600)]
    seconds: u32,
    /// How long to spend on generalising one rule
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    rule_seconds: u32,
    /// Search only the Kth of N parts of the expressions
    #[arg(long, value_name = "K/N", value_parser = verify_options::shard, default_value = "1/1", hide_default_value = true)]
    shard: (usize, usize),
    /// Take in the rules of another run, such as a shard (repeatable)
    #[arg(long, value_name = "F.opt")]
    merge: Vec<PathBuf>,
    /// Mine as if the library lacked this rule or topic (repeatable)
    #[arg(long, value_name = "NAME")]
    without: Vec<String>,
}

struct Terminal {
    bar: ProgressBar,
    start: Instant,
    state: Output,
}

impl Supervisor for Terminal {
    fn show(&self, progress: Progress) {
        self.bar.set_position(self.start.elapsed().as_secs());
        self.bar.set_message(format!("{}; rules: {}", summary(progress), progress.rules));
    }

    fn save(&self, state: &str) -> Result<(), String> {
        self.state.write_text(state)
    }
}

fn summary(Progress { open, searched, found, waiting, .. }: Progress) -> String {
    format!("expressions searched: {searched} of {open}; leads: {found}, of which {waiting} wait")
}

pub fn run(options: &Options) -> Outcome {
    let library = Library::without(&options.without).map_err(|it| format!("--without: {it}"))?;
    let corpus = options.corpus.open()?;
    let state_path = options.output.with_added_extension("state");
    let (result, state_file) = options.outputs(&corpus, &state_path)?;
    let prover = Prover::beside(&own_path());
    let state = options.resume(
        &state_path,
        &library,
        &Solver { prover: &prover, is_stopped: &|| false },
    )?;
    let parts = match options.seconds {
        0 => Vec::new(),
        _ => Harvest::ranked(corpus.read(|harvest, _, function| Harvest::add(harvest, function))?),
    };

    let signals = Hold::new().map_err(|error| format!("cannot watch for signals: {error}"))?;
    let bar = corpus::progress_bar(options.seconds.into());
    let terminal = Terminal { bar, start: Instant::now(), state: state_file };
    let miner = Miner {
        library: &library,
        solver: &Solver { prover: &prover, is_stopped: &|| signals.is_signalled() },
        supervisor: &terminal,
        time: Duration::from_secs(options.seconds.into()),
        time_for_rule: Duration::from_secs(options.rule_seconds.into()),
        shard: options.shard,
    };
    let outcome = miner.run(state, &parts);
    terminal.bar.finish_and_clear();
    // The state is saved, so a second signal may end the process at once.
    let signal = signals.release();
    let (state, progress) = outcome?;
    files::report(summary(progress));

    let tallies = crate::find::tallies(&state.rule_files(), &corpus)?;
    let (text, count) = mine::report(&state, &tallies, &library);
    result.write_text(&text)?;
    files::report(format_args!("rules written to {}: {count}", result.name));
    Ok(signal.map_or(ExitCode::SUCCESS, |signal| ExitCode::from(128 + signal)))
}

impl Options {
    /// Where the rules go, and the state.
    fn outputs(&self, corpus: &Corpus, state: &Path) -> Result<(Output, Output), String> {
        let result = Output::new(Some(&self.output))?;
        if !result.is_file() {
            return Err(format!("-o: {} is no file, so no state can lie beside it", result.name));
        }
        let state = Output::new(Some(state))?;
        state.keep_apart(&result)?;
        for output in [&result, &state] {
            corpus.paths().try_for_each(|path| output.spare("a module", Some(path)))?;
            output.spare_rules(&self.merge)?;
        }
        Ok((result, state))
    }

    /// The state of an earlier run, if there was one, with the rules to be merged.
    fn resume(&self, path: &Path, library: &Library, solver: &Solver) -> Result<State, String> {
        let name = path.display();
        let (mut state, mut rules) = match std::fs::read(path) {
            Ok(text) => State::read(&text, library).ok_or_else(|| {
                format!("{name} is not the state of a run\nhelp: remove it to start afresh")
            })?,
            Err(error) if error.kind() == ErrorKind::NotFound => Default::default(),
            Err(error) => return Err(format!("cannot read {name}: {error}")),
        };
        let merged = rule_files::load(&self.merge)?;
        rule_files::warn_of_ruleless(&merged);
        for (source, written) in &merged {
            rules.extend(written.iter().map(|rule| source.text[rule.span.clone()].to_owned()));
        }
        solver.check()?;
        for rule in state.admit(&rules, solver)? {
            files::report(format_args!(
                "warning: `{rule}` is left out: it is not proved, or an example of it fails"
            ));
        }
        Ok(state)
    }
}
