//! Finds rules that rewrite for ever, by running the combiner on instances of each rule.
//!
//! Every cycle passes through the source of each of its rules, so an instance of one starts it.

use std::collections::BTreeSet;

use combiner_runtime::{Combiner, Observer, Rewrite, RuleInfo};
use llvm_text::Module;
use rayon::prelude::*;
use rules_dsl::Diagnostic;
use rules_dsl::rule::Rule;

use super::{Check, Entry, Fault, listed, place};
use crate::{Instances, Variety};

/// The instances are shared among the rules, within these bounds for each member of a family.
const INSTANCES: usize = 40_000;
const LEAST: usize = 32;
const MOST: usize = 2_000;
/// A run that outlasts the usual fuel is given this much before it is called a cycle.
const FUEL: usize = 5_000;
/// How many of a run's last steps are looked at, and how many are shown.
const TAIL: usize = 256;
const SHOWN: usize = 6;

struct Cycle {
    /// As [`place`] gives them.
    rules: BTreeSet<String>,
    input: String,
    /// One turn of it, or the start of one.
    turn: Vec<Step>,
}

struct Step {
    rule: String,
    rewrite: Rewrite,
}

#[derive(Default)]
struct Steps(Vec<Step>);

impl Observer for Steps {
    fn wants_text(&self) -> bool {
        true
    }

    fn fired(&mut self, rule: &RuleInfo<'_>, rewrite: Rewrite) {
        self.0.push(Step { rule: place(rule), rewrite });
    }
}

pub(super) fn find<'a>(check: &Check, entries: &[Entry<'a>]) -> Vec<Fault<'a>> {
    let checked = entries.iter().filter(|entry| entry.file.is_checked);
    let members: Vec<&Rule> = checked.clone().flat_map(|entry| entry.members()).collect();
    let seeds = (INSTANCES / members.len().max(1)).clamp(LEAST, MOST) as u64;
    let mut cycles: Vec<Cycle> =
        members.par_iter().flat_map_iter(|rule| starting_at(check, rule, seeds)).collect();
    cycles.sort_by_key(|cycle| (cycle.rules.len(), cycle.input.lines().count(), cycle.input.len()));
    let mut reported: Vec<&Cycle> = Vec::new();
    let mut messages = Vec::new();
    for cycle in &cycles {
        let takes_part = |entry: &&Entry| cycle.rules.contains(&place(&entry.info()));
        if !reported.iter().any(|smaller| smaller.rules.is_subset(&cycle.rules))
            && let Some(entry) = checked.clone().find(takes_part)
        {
            reported.push(cycle);
            messages.push(entry.fault(cycle.diagnostic()));
        }
    }
    messages
}

fn starting_at(check: &Check, rule: &Rule, seeds: u64) -> Vec<Cycle> {
    let instances = Instances::of(rule);
    let constants = Variety { constants: true, ..Variety::default() };
    let scalars = Variety { vectors: false, poison: false, ..Variety::ALL };
    let varieties = [Variety::default(), constants, scalars, Variety::ALL];
    let texts =
        (0..seeds).filter_map(|seed| instances.generate(seed, varieties[seed as usize % 4]));
    texts.filter_map(|text| cycle_of(check, text)).take(3).collect()
}

fn cycle_of(check: &Check, input: String) -> Option<Cycle> {
    let mut steps = Steps::default();
    {
        let module = Module::parse(input.as_bytes()).ok()?;
        let combiner = || Combiner::new().with_folds(check.folds);
        combiner().run(&mut module.function("f").ok()??, check.rules).cycle?;
        let mut function = module.function("f").ok()??;
        combiner().with_fuel(FUEL).run_observed(&mut function, check.rules, &mut steps).cycle?;
    }
    let tail = steps.0.len().saturating_sub(TAIL);
    let names: Vec<&String> = steps.0.iter().map(|step| &step.rule).collect();
    let repeats = |from: usize, period: usize| {
        names[from..].iter().eq(&names[from - period..names.len() - period])
    };
    let period = (1..TAIL / 2).find(|&period| repeats(tail + period, period));
    // The first turn is shown, while the values still have the names that the input gives them.
    let start = period.and_then(|period| (0..tail).find(|&start| repeats(start + period, period)));
    let rules = names[tail..].iter().map(|&name| name.clone()).collect();
    let shown = period.unwrap_or(SHOWN).clamp(2, SHOWN);
    let turn = steps.0.into_iter().skip(start.unwrap_or(tail)).take(shown).collect();
    Some(Cycle { rules, input, turn })
}

impl Cycle {
    fn diagnostic(&self) -> Diagnostic {
        let rules: Vec<String> = self.rules.iter().cloned().collect();
        let verb = if rules.len() == 1 { "rewrites" } else { "rewrite" };
        let input: Vec<&str> = self.input.lines().filter(|line| !line.is_empty()).collect();
        let mut diagnostic = Diagnostic::new(format!("{} {verb} for ever", listed(&rules)))
            .note("input", input.join("\n"));
        for Step { rule, rewrite } in &self.turn {
            let signed = |sign: char, lines: &[String]| -> String {
                lines.iter().map(|line| format!("\n{sign} {}", line.trim())).collect()
            };
            let text =
                format!("{rule}{}{}", signed('-', &rewrite.before), signed('+', &rewrite.after));
            diagnostic = diagnostic.note("step", text);
        }
        diagnostic.note("note", format!("it was still going after {FUEL} rewrites")).note(
            "help",
            "pick one form as the canonical one, and remember that `%x` also matches a constant",
        )
    }
}
