//! What `peep opt` can show of a run, and how it can hold one back.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::PathBuf;

use combiner_runtime::{Observer, Rewrite, RuleInfo};

use crate::files::{self, Output};

#[derive(clap::Args)]
#[command(next_help_heading = "Watching and bisecting (these run on one thread)")]
#[group(skip)]
pub struct Options {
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
            log: Log::default(),
        })
    }
}

pub struct Inspector<'a> {
    options: &'a Options,
    /// The name of the function being combined.
    pub function: String,
    steps: usize,
    /// By [`place`].
    counts: HashMap<String, usize>,
    log: Log,
}

#[derive(Default)]
struct Log {
    seen: HashSet<String>,
    text: String,
    /// How many steps of each fold the rule language could not say.
    unsaid: HashMap<String, usize>,
}

fn place(rule: &RuleInfo<'_>) -> String {
    match rule.file {
        "" => format!("{} (fold)", rule.name),
        file => format!("{} ({file}:{})", rule.name, rule.line),
    }
}

/// From the most frequent, and then by name.
fn ranked(counts: &HashMap<String, usize>) -> Vec<(&String, &usize)> {
    let mut ranked: Vec<_> = counts.iter().collect();
    ranked.sort_by_key(|&(name, &count)| (std::cmp::Reverse(count), name));
    ranked
}

impl Observer for Inspector<'_> {
    fn allows(&mut self, rule: &RuleInfo<'_>) -> bool {
        self.options.stop_after.is_none_or(|limit| self.steps < limit)
            && self.options.disable.iter().all(|name| name != rule.name)
    }

    fn wants_text(&self) -> bool {
        self.options.trace
    }

    fn wants_rules(&self) -> bool {
        self.options.emit_rewrites.is_some()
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
            files::report(text);
        }
        if self.wants_rules() {
            self.log.add(rule, rewrite.as_rules);
        }
    }
}

impl Log {
    fn add(&mut self, rule: &RuleInfo<'_>, parts: Vec<String>) {
        if parts.is_empty() {
            *self.unsaid.entry(rule.name.to_owned()).or_default() += 1;
        }
        for part in parts {
            if !self.seen.contains(&part) {
                let _ = writeln!(self.text, "Name: {} #{}\n{part}", rule.name, self.seen.len() + 1);
                self.seen.insert(part);
            }
        }
    }
}

impl Inspector<'_> {
    /// Prints the statistics and writes the log. `rules` are all that could have fired.
    pub fn finish(&self, rules: &[RuleInfo<'_>], log: Option<&Output>) -> Result<(), String> {
        if self.options.counts() {
            let never = rules.iter().map(place).filter(|rule| !self.counts.contains_key(rule));
            let never: Vec<String> = never.collect();
            let listed = never.iter().filter(|_| self.options.never_fired).map(|rule| (rule, &0));
            for (rule, count) in ranked(&self.counts).into_iter().chain(listed) {
                files::report(format_args!("{count:>8}  {rule}"));
            }
            let (steps, fired) = (self.steps, self.counts.len());
            files::report(format_args!(
                "{steps} rewrites by {fired} rules and folds; {} never fired",
                never.len()
            ));
        }
        let Some(log) = log else { return Ok(()) };
        let Log { seen, text, unsaid } = &self.log;
        let summary = format!(
            "{} distinct rewrites in {} steps; {} steps could not be expressed",
            seen.len(),
            self.steps,
            unsaid.values().sum::<usize>()
        );
        log.write(text.len(), |out| {
            writeln!(out, "; {summary}")?;
            ranked(unsaid)
                .iter()
                .try_for_each(|(name, count)| writeln!(out, "; {count:>8}  {name}"))?;
            write!(out, "\n{text}")
        })?;
        files::report(summary);
        Ok(())
    }
}
