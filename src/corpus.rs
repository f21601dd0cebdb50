//! Reading many modules, on every core and with a progress bar.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};
use llvm_text::{Function, Module};
use rayon::prelude::*;

use crate::bitcode;
use crate::files::{self, Input};

/// A file of more bytes than this has all the threads to itself. Smaller ones take one each.
const LARGE: u64 = 4 << 20;

// A doc comment here would become the command's own help.
#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Modules, as text or bitcode, or folders of .ll and .bc files
    #[arg(required = true, value_name = "CORPUS")]
    paths: Vec<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

/// The files, each beside its length.
pub struct Corpus(Vec<(PathBuf, u64)>);

/// A bar on standard error, if that is a terminal.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}");
    ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

impl Options {
    /// Lists the files, each once, and starts the threads.
    pub fn open(&self) -> Result<Corpus, String> {
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZero::get));
        threads.build_global().map_err(|error| format!("cannot start threads: {error}"))?;
        let (mut files, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for path in &self.paths {
            for file in rules_dsl::files::find_any(path, &["ll", "bc"])? {
                let failed = |error| format!("cannot read {}: {error}", file.display());
                let length = file.metadata().map_err(failed)?.len();
                if seen.insert(file.canonicalize().unwrap_or(file.clone())) {
                    files.push((file, length));
                }
            }
        }
        Ok(Corpus(files))
    }
}

impl Corpus {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(path, _)| path.as_path())
    }

    /// Shows `look` each function that `peep opt` would change, with its file's name and a state
    /// that no other thread has. Gives the states, or the error in the first bad file.
    pub fn read<S: Default + Send>(
        &self,
        look: impl Fn(&mut S, &str, &mut Function<'_>) + Sync,
    ) -> Result<Vec<S>, String> {
        let bar = progress_bar(self.0.iter().map(|(_, length)| length).sum());
        let idle = Mutex::new(Vec::new());
        let idle_states = || idle.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let one = |(path, length): &(PathBuf, u64), jobs: usize| -> Result<bool, String> {
            bar.set_message(path.display().to_string());
            let mut input = Input::read_on(Some(path), |_| jobs)?;
            bitcode::disassemble(&mut input)?;
            let module = Module::parse_on(&input.bytes, jobs).map_err(|it| input.blame(it))?;
            let state = || (idle_states().pop().unwrap_or_default(), false);
            let output = module.rewrite(jobs, state, |(state, has_looked), function| {
                *has_looked = true;
                look(state, &input.name, function);
            });
            let states = output.map_err(|error| input.blame(error))?.states;
            let has_looked = states.iter().any(|(_, has_looked)| *has_looked);
            idle_states().extend(states.into_iter().map(|(state, _)| state));
            bar.inc(*length);
            Ok(has_looked)
        };
        let mut outcomes = Vec::new();
        for run in self.0.chunk_by(|a, b| a.1 <= LARGE && b.1 <= LARGE) {
            match run {
                [file] => outcomes.push(one(file, rayon::current_num_threads())),
                _ => outcomes.par_extend(run.par_iter().map(|file| one(file, 1))),
            }
            if outcomes.iter().any(Result::is_err) {
                break;
            }
        }
        bar.finish_and_clear();
        if !outcomes.into_iter().collect::<Result<Vec<_>, _>>()?.contains(&true) {
            files::report("warning: the corpus has no function that `peep opt` would change");
        }
        Ok(std::mem::take(&mut idle_states()))
    }
}
