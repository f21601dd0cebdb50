//! What can be shown of a run, and how it can be held back.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use combiner_runtime::{Observer, Rewrite, RuleInfo};

use crate::log::{Log, ranked};
use crate::report;

// A doc comment here would become the command's own help.
#[derive(clap::Args)]
#[command(next_help_heading = "Watching and bisecting (these run on one thread)")]
#[group(skip)]
pub(crate) struct Options {
    /// Print each rewrite, with its number and its rule's place
    #[arg(long)]
    trace: bool,
    /// Print how often each rule fired
    #[arg(long)]
    stats: bool,
    /// As --stats, and list the rules that never fired too
    #[arg(long)]
    never_fired: bool,
    /// Write each distinct rewrite as a concrete rule, for `peep verify`
    #[arg(long, value_name = "F.opt")]
    pub emit_rewrites: Option<PathBuf>,
    /// Never fire this rule or fold (repeatable)
    #[arg(long, value_name = "RULE")]
    pub disable: Vec<String>,
    /// Stop after this many rewrites
    #[arg(long, value_name = "N")]
    stop_after: Option<usize>,
}

impl Options {
    fn counts(&self) -> bool {
        self.stats || self.never_fired
    }

    /// `None` if nothing is asked for, and the combiner runs unobserved.
    pub fn inspector(&self) -> Option<Inspector<'_>> {
        let shows = self.trace || self.counts() || self.emit_rewrites.is_some();
        (shows || self.stop_after.is_some() || !self.disable.is_empty()).then(|| Inspector {
            options: self,
            function: String::new(),
            steps: 0,
            counts: HashMap::new(),
            cases: HashSet::new(),
            pending_cases: Vec::new(),
            log: Log::default(),
        })
    }
}

/// Counts, traces, logs and forbids rewrites, as the options ask.
pub struct Inspector<'a> {
    options: &'a Options,
    /// The name of the function being combined.
    pub function: String,
    steps: usize,
    /// By [`place`].
    counts: HashMap<String, usize>,
    /// The cases that have answered for any rewrite, and for the next. They are no steps of their own.
    cases: HashSet<String>,
    pending_cases: Vec<String>,
    /// The rewrites so far, if `--emit-rewrites` asks for them.
    pub log: Log,
}

fn place(rule: &RuleInfo<'_>) -> String {
    match rule.file {
        "" => format!("{} (fold)", rule.name),
        file => format!("{} ({file}:{})", rule.name, rule.line),
    }
}

impl Observer for Inspector<'_> {
    fn allows(&mut self, rule: &RuleInfo<'_>) -> bool {
        self.options.stop_after.is_none_or(|limit| self.steps < limit)
            && self.options.disable.iter().all(|name| !rule.is_called(name))
    }

    fn wants_text(&self) -> bool {
        self.options.trace
    }

    fn wants_rules(&self) -> bool {
        self.options.emit_rewrites.is_some()
    }

    fn answered(&mut self, case: &RuleInfo<'_>) {
        self.pending_cases.push(place(case));
    }

    fn fired(&mut self, rule: &RuleInfo<'_>, rewrite: Rewrite) {
        self.steps += 1;
        if self.options.counts() {
            *self.counts.entry(place(rule)).or_default() += 1;
        }
        if self.options.trace {
            let mut text = format!("#{} {} in @{}", self.steps, place(rule), self.function);
            for (sign, lines) in [('-', &rewrite.before), ('+', &rewrite.after)] {
                text.extend(lines.iter().map(|line| format!("\n  {sign} {}", line.trim())));
            }
            text.extend(self.pending_cases.iter().rev().map(|case| format!("\n  by {case}")));
            report(text);
        }
        self.cases.extend(self.pending_cases.drain(..));
        if self.wants_rules() {
            self.log.add(rule.name, rewrite.as_rules);
        }
    }
}

impl Inspector<'_> {
    /// Prints the statistics, if they are asked for. `rules` are all that could have fired.
    pub fn report_counts<'r>(&self, rules: impl Iterator<Item = RuleInfo<'r>>) {
        if !self.options.counts() {
            return;
        }
        let never = rules.map(|rule| place(&rule));
        let is_idle = |rule: &String| !self.counts.contains_key(rule) && !self.cases.contains(rule);
        let never: Vec<String> = never.filter(is_idle).collect();
        let listed = never.iter().filter(|_| self.options.never_fired).map(|rule| (rule, &0));
        let lines = ranked(&self.counts).into_iter().chain(listed);
        let lines: String = lines.map(|(rule, count)| format!("{count:>8}  {rule}\n")).collect();
        let (steps, fired, never) = (self.steps, self.counts.len(), never.len());
        report(format_args!(
            "{lines}{steps} rewrites by {fired} rules and folds; {never} never fired"
        ));
    }
}
