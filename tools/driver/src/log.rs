//! The distinct rewrites of a run, as a file of rules.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

/// Each distinct rewrite once. It prints as a `.opt` file.
#[derive(Default)]
pub struct Log {
    seen: HashSet<String>,
    text: String,
    steps: usize,
    /// How many steps of each fold the rule language could not say.
    unsaid: HashMap<String, usize>,
}

/// From the most frequent, and then by name.
pub(crate) fn ranked(counts: &HashMap<String, usize>) -> Vec<(&String, &usize)> {
    let mut ranked: Vec<_> = counts.iter().collect();
    ranked.sort_by_key(|&(name, &count)| (std::cmp::Reverse(count), name));
    ranked
}

impl Log {
    /// Adds one step of a rule or a fold.
    pub(crate) fn add(&mut self, name: &str, parts: Vec<String>) {
        self.steps += 1;
        if parts.is_empty() {
            *self.unsaid.entry(name.to_owned()).or_default() += 1;
        }
        parts.into_iter().for_each(|part| self.add_part(name, part));
    }

    fn add_part(&mut self, name: &str, part: String) {
        if !self.seen.contains(&part) {
            let _ = writeln!(self.text, "Name: {name} #{}\n{part}", self.seen.len() + 1);
            self.seen.insert(part);
        }
    }

    /// Adds all that another log has printed. `None` if `text` is no such thing.
    pub fn absorb(&mut self, text: &str) -> Option<()> {
        let mut paragraphs = text.split_terminator("\n\n");
        let mut header = paragraphs.next()?.lines();
        let (_, steps) = header.next()?.strip_prefix("; ")?.split_once(" distinct rewrites in ")?;
        self.steps += steps.split_once(' ')?.0.parse::<usize>().ok()?;
        for line in header {
            let (count, name) = line.strip_prefix(';')?.trim_start().split_once("  ")?;
            *self.unsaid.entry(name.to_owned()).or_default() += count.parse::<usize>().ok()?;
        }
        for rule in paragraphs {
            let (title, part) = rule.strip_prefix("Name: ")?.split_once('\n')?;
            self.add_part(title.rsplit_once(" #")?.0, format!("{part}\n"));
        }
        Some(())
    }

    /// One line on how much it holds.
    pub fn summary(&self) -> String {
        format!(
            "{} distinct rewrites in {} steps; {} steps could not be expressed",
            self.seen.len(),
            self.steps,
            self.unsaid.values().sum::<usize>()
        )
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "; {}", self.summary())?;
        for (name, count) in ranked(&self.unsaid) {
            writeln!(f, "; {count:>8}  {name}")?;
        }
        write!(f, "\n{}", self.text)
    }
}
