//! The `peep-verify` program.

use std::collections::BTreeMap;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use rules_dsl::files::find;
use rules_dsl::{Written, ledger};

use crate::emit::{self, Form};
use crate::files::{self, File};
use crate::{Prover, Report, Verdict, infer};

/// Proves rewrite rules.
///
/// Exits with 1 if a rule is refuted; or else 2 if one is invalid or cannot be read; or else 3 if
/// one is unknown.
#[derive(Parser)]
#[command(
    name = "peep-verify",
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true
)]
struct Program {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Prove rules, as the program does with no command
    #[command(bin_name = "peep verify")]
    Verify(Options),
    /// Propose a precondition for a wrong rule, flags and fewer clauses for a right one, or a
    /// general rule for functions @src and @tgt. Each proposal is proved
    #[command(bin_name = "peep infer")]
    Infer(Selection),
}

#[derive(clap::Args)]
struct Selection {
    /// Rule files, folders of them, or .ll files with functions @src and @tgt
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take only the rules with this name (repeatable)
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// Check every typing of one or two free widths, and a sample for more
    #[arg(long)]
    all_widths: bool,
    /// Neither read nor write the proof cache
    #[arg(long)]
    no_cache: bool,
    /// Let Z3 alone decide each query, as a slow check on the other engines. Implies --no-cache
    #[arg(long)]
    z3_only: bool,
}

#[derive(clap::Args)]
struct Options {
    #[command(flatten)]
    selection: Selection,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print one JSON object a line for each rule
    #[arg(long)]
    json: bool,
    /// Print only the rules that are not proved, and the totals
    #[arg(short, long)]
    quiet: bool,
    /// Take every Nth rule, starting from the Kth
    #[arg(long, value_name = "K/N", value_parser = shard, default_value = "1/1", hide_default_value = true)]
    shard: (usize, usize),
    /// Print each rule in this form instead of proving it
    #[arg(long, value_name = "FORM", conflicts_with = "json")]
    emit: Option<Form>,
    /// Prove the rules again whenever a file is saved
    #[arg(long, conflicts_with = "emit")]
    watch: bool,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
    numbers.filter(|&(k, n)| (1..=n).contains(&k)).ok_or("expected K/N, with K from 1 to N")
}

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    let program = Program::parse();
    let options = match program.command {
        Some(Command::Infer(selection)) => {
            let run = || selection.with_rules(|rules| infer::print(rules, &selection.prover()));
            crate::start_threads(None);
            return rayon::scope(|_| run()).exit_code().into();
        }
        Some(Command::Verify(options)) => options,
        None => program.options,
    };
    crate::start_threads(options.jobs);
    let prover = options.selection.prover();
    if options.watch {
        options.watch(&prover);
    }
    options.verify(&prover).exit_code().into()
}

impl Selection {
    fn prover(&self) -> Prover {
        let folders = ledger::folders();
        let folder = folders.first().filter(|_| !self.no_cache && !self.z3_only);
        let mut prover = Prover::new(folder.map(AsRef::as_ref)).all_widths(self.all_widths);
        prover.z3_only = self.z3_only;
        prover
    }

    /// Gives `work` the rules that can be read. The result is at least `Invalid` if any cannot.
    fn with_rules(&self, work: impl FnOnce(&[(&File, &Written)]) -> Verdict) -> Verdict {
        let (files, mut errors) = files::read_all(&self.paths);
        let rules = files.iter().flat_map(|file| file.rules.iter().map(move |rule| (file, rule)));
        let rules: Vec<_> =
            rules.filter(|it| self.rule.is_empty() || self.rule.contains(&it.1.name)).collect();
        let missing = self.rule.iter().filter(|&name| rules.iter().all(|it| it.1.name != *name));
        errors.extend(missing.map(|name| format!("error: there is no rule named `{name}`")));
        errors.iter().for_each(|error| eprintln!("{error}"));
        let worst = work(&rules);
        if errors.is_empty() { worst } else { worst.max(Verdict::Invalid) }
    }
}

impl Options {
    /// Polling sees an editor's every way of saving, and files that come and go in a folder.
    fn watch(&self, prover: &Prover) -> ! {
        let mut seen = None;
        loop {
            let paths = self.selection.paths.iter().flat_map(|path| find(path).unwrap_or_default());
            let now = Some(paths.map(|path| (std::fs::read(&path).ok(), path)).collect::<Vec<_>>());
            if now != seen {
                seen = now;
                self.verify(prover);
                eprintln!("watching for changes\n");
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// The worst verdict.
    fn verify(&self, prover: &Prover) -> Verdict {
        self.selection.with_rules(|rules| {
            let (first, step) = self.shard;
            let rules: Vec<_> = rules.iter().copied().skip(first - 1).step_by(step).collect();
            match self.emit {
                Some(form) => rayon::scope(|_| emit::print(form, &rules, prover)),
                None => self.prove(prover, &rules),
            }
        })
    }

    /// Proves the rules in parallel, and prints their reports in order.
    fn prove(&self, prover: &Prover, rules: &[(&File, &Written)]) -> Verdict {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed}");
        let bar = ProgressBar::new(rules.len() as u64).with_style(style.expect("a valid template"));
        let (sender, receiver) = mpsc::channel();
        let mut counts = BTreeMap::new();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                rules.iter().enumerate().par_bridge().try_for_each(|(index, (file, rule))| {
                    let start = Instant::now();
                    let report = prover.check_as(rule, file.closed);
                    sender.send((index, (report, start.elapsed().as_secs_f64()))).ok()
                })
            });
            let (mut waiting, mut next) = (BTreeMap::new(), 0);
            for (index, result) in receiver {
                bar.inc(1);
                waiting.insert(index, result);
                while let Some((report, seconds)) = waiting.remove(&next) {
                    *counts.entry(report.verdict).or_insert(0) += 1;
                    if let Some(text) = self.show(rules[next], &report, seconds) {
                        // A reader that has gone away does not change the verdicts.
                        let _ = bar.suspend(|| writeln!(std::io::stdout(), "{text}"));
                    }
                    next += 1;
                }
            }
        });
        bar.finish_and_clear();
        let totals: Vec<_> =
            counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        if !self.json {
            let totals = if totals.is_empty() { "no rules".into() } else { totals.join(", ") };
            let _ = writeln!(std::io::stdout(), "{totals}");
        }
        counts.into_keys().max().unwrap_or(Verdict::Proved)
    }

    fn show(
        &self,
        (file, rule): (&File, &Written),
        report: &Report,
        seconds: f64,
    ) -> Option<String> {
        if self.json {
            let mut object = report.json(&file.source, rule);
            object["seconds"] = ((seconds * 1000.0).round() / 1000.0).into();
            return Some(object.to_string());
        }
        let (verdict, name) = (report.verdict, &rule.name);
        let slow = if seconds < 1.0 { String::new() } else { format!(", in {seconds:.1} s") };
        match &report.diagnostic {
            Some(diagnostic) => {
                Some(format!("{verdict:7} {name}\n{}\n", diagnostic.render(&file.source)))
            }
            None if self.quiet && verdict == Verdict::Proved => None,
            None => Some(format!("{verdict:7} {name}: {}{slow}", report.checked)),
        }
    }
}
