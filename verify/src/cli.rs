//! The `peep-verify` program.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use ledger::Ledger;
use rayon::prelude::*;
use rules_dsl::Written;
use verify_options::{Command, Options, Selection};

use crate::files::{self, File, find};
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
        Some(Command::Infer(selection)) => {
            let run = || with_rules(&selection, |rules| infer::print(rules, &prover(&selection)));
            crate::start_threads(None);
            return rayon::scope(|_| run()).exit_code().into();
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
    prover.z3_only = selection.z3_only;
    prover
}

/// Gives `work` the rules that can be read. The result is at least `Invalid` if any cannot.
fn with_rules(
    selection: &Selection,
    work: impl FnOnce(&[(&File, &Written)]) -> Verdict,
) -> Verdict {
    let (files, mut errors) = files::read_all(&selection.paths);
    let rules = files.iter().flat_map(|file| file.rules.iter().map(move |rule| (file, rule)));
    let rules: Vec<_> = rules
        .filter(|it| selection.rule.is_empty() || selection.rule.contains(&it.1.name))
        .collect();
    let missing = selection.rule.iter().filter(|&name| rules.iter().all(|it| it.1.name != *name));
    errors.extend(missing.map(|name| format!("error: there is no rule named `{name}`")));
    errors.iter().for_each(output::report);
    let worst = work(&rules);
    if errors.is_empty() { worst } else { worst.max(Verdict::Invalid) }
}

/// Polling sees an editor's every way of saving, and files that come and go in a folder.
fn watch(options: &Options, prover: &Prover) -> ! {
    let mut seen = None;
    loop {
        let paths = options.selection.paths.iter().flat_map(|path| find(path).unwrap_or_default());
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
    with_rules(&options.selection, |rules| {
        let (first, step) = options.shard;
        let rules: Vec<_> = rules.iter().copied().skip(first - 1).step_by(step).collect();
        match options.emit {
            Some(form) => rayon::scope(|_| emit::print(form, &rules, prover)),
            None => prove(options, prover, &rules),
        }
    })
}

/// Proves the rules in parallel, and prints their reports in order.
fn prove(options: &Options, prover: &Prover, rules: &[(&File, &Written)]) -> Verdict {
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
                if let Some(text) = show(options, rules[next], &report, seconds) {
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
    (file, rule): (&File, &Written),
    report: &Report,
    seconds: f64,
) -> Option<String> {
    if options.json {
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
        None if options.quiet => None,
        None => {
            let outside = report.outside.as_ref().map(|it| format!("\n  outside its domain: {it}"));
            let any_width = report.any_width.map_or("", |_| ", and at any width");
            Some(format!(
                "{verdict:7} {name}: {}{any_width}{slow}{}",
                report.checked,
                outside.unwrap_or_default()
            ))
        }
    }
}
