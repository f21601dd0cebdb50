//! The `peep-verify` program.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use ledger::Ledger;
use rayon::prelude::*;
use rules_dsl::Source;
use verify_options::{Command, Options, Selection};

use crate::files::find;
use crate::tasks::{self, Task};
use crate::{Prover, Report, Verdict, admit, emit, infer, output};

/// Proves rewrite rules. With no command, it is `verify`.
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

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    let program = Program::parse();
    let options = match program.command {
        Some(Command::Infer(options)) => {
            let selection = &options.selection;
            let run = |tasks: Vec<Task<'_>>| infer::print(&tasks, &options, || prover(selection));
            return with_tasks(selection, None, run).exit_code().into();
        }
        Some(Command::Admit { name, digest }) => {
            crate::start_threads(None);
            return admit::run(name, &digest).exit_code().into();
        }
        Some(Command::Verify(options)) => options,
        None => program.options,
    };
    crate::start_threads(options.jobs);
    let prover = prover(&options.selection);
    if options.watch {
        watch(&options, &prover);
    }
    verify(&options, &prover).exit_code().into()
}

fn prover(selection: &Selection) -> Prover {
    let mut prover = Prover::with_ledger(Ledger::usual());
    prover.afresh = selection.no_cache || selection.z3_only;
    prover.all_widths = selection.all_widths;
    prover.engines.z3_only = selection.z3_only;
    prover
}

/// Gives `work` the tasks that can be read. The result is at least `Invalid` if any cannot.
fn with_tasks(
    selection: &Selection,
    after: Option<&PathBuf>,
    work: impl FnOnce(Vec<Task<'_>>) -> Verdict,
) -> Verdict {
    tasks::with_all(&selection.paths, after, |mut tasks, mut errors| {
        tasks.retain(|it| {
            selection.rule.is_empty() || selection.rule.iter().any(|name| name == it.name())
        });
        let missing =
            selection.rule.iter().filter(|&name| tasks.iter().all(|it| it.name() != name));
        errors.extend(missing.map(|name| format!("error: there is no rule named `{name}`")));
        errors.iter().for_each(output::report);
        let worst = work(tasks);
        if errors.is_empty() { worst } else { worst.max(Verdict::Invalid) }
    })
}

/// Polling sees an editor's every way of saving, and files that come and go in a folder.
fn watch(options: &Options, prover: &Prover) -> ! {
    let mut seen = None;
    loop {
        let paths = options
            .selection
            .paths
            .iter()
            .chain(&options.after)
            .flat_map(|path| find(path).unwrap_or_default());
        let now = Some(paths.map(|path| (std::fs::read(&path).ok(), path)).collect::<Vec<_>>());
        if now != seen {
            seen = now;
            verify(options, prover);
            output::report("watching for changes\n");
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// The worst verdict.
fn verify(options: &Options, prover: &Prover) -> Verdict {
    with_tasks(&options.selection, options.after.as_ref(), |tasks| {
        let (first, step) = options.shard;
        let rules: Vec<_> = tasks.into_iter().skip(first - 1).step_by(step).collect();
        match options.emit {
            Some(form) => rayon::scope(|_| emit::print(form, &rules, prover)),
            None => prove(options, prover, &rules),
        }
    })
}

/// Proves the rules in parallel, and prints their reports in order.
fn prove(options: &Options, prover: &Prover, rules: &[Task<'_>]) -> Verdict {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed}");
    let bar = ProgressBar::new(rules.len() as u64).with_style(style.expect("a valid template"));
    let (sender, receiver) = mpsc::channel();
    let mut counts = BTreeMap::new();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            rules.iter().enumerate().par_bridge().try_for_each(|(index, task)| {
                let start = Instant::now();
                let report = task.report(prover, options.selection.timeout);
                sender.send((index, (report, start.elapsed().as_secs_f64()))).ok()
            })
        });
        let (mut waiting, mut next) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            bar.inc(1);
            waiting.insert(index, result);
            while let Some(((report, source), seconds)) = waiting.remove(&next) {
                *counts.entry(report.verdict).or_insert(0) += 1;
                if let Some(text) = show(options, (&rules[next], source), &report, seconds) {
                    bar.suspend(|| output::print(text + "\n"));
                }
                next += 1;
            }
        }
    });
    bar.finish_and_clear();
    let totals: Vec<_> =
        counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    if !options.json {
        let totals = if totals.is_empty() { "no rules".into() } else { totals.join(", ") };
        output::print(format_args!("{totals}\n"));
    }
    counts.into_keys().max().unwrap_or(Verdict::Proved)
}

fn show(
    options: &Options,
    (task, source): (&Task<'_>, &Source),
    report: &Report,
    seconds: f64,
) -> Option<String> {
    if options.json {
        let mut object = report.json(task.name(), task.place(), source);
        object["seconds"] = ((seconds * 1000.0).round() / 1000.0).into();
        return Some(object.to_string());
    }
    let (verdict, name) = (report.verdict, task.name());
    let slow = if seconds < 1.0 { String::new() } else { format!(", in {seconds:.1} s") };
    let by = if report.engines.is_empty() { "".into() } else { format!(" [{}]", report.engines) };
    match &report.diagnostic {
        Some(fault) => Some(format!("{verdict:7} {name}{by}\n{}\n", fault.render(source))),
        None if options.quiet => None,
        None => {
            let outside = report.outside.as_ref().map(|it| format!("\n  outside its domain: {it}"));
            let any_width = report.any_width.map_or("", |_| ", and at any width");
            Some(format!(
                "{verdict:7} {name}: {}{any_width}{slow}{by}{}",
                report.checked,
                outside.unwrap_or_default()
            ))
        }
    }
}
