//! The file of rules that a run writes.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::Write;

use combiner_runtime::Interpreter;
use find::Tally;
use lint::{Check, CheckedFile};
use rules_dsl::Source;

use crate::mined::Mined;
use crate::{Library, State};

const HEADING: &str = "; Proved rules from `peep mine`, with those that save the most first.\n";

/// The text of the file, and how many rules it has. `tallies` are those of [`State::rule_files`].
pub fn report(state: &State, tallies: &[Tally], library: &Library) -> (String, usize) {
    let mut rules: Vec<(&Mined, &Tally)> = state.rules.iter().zip(tallies).collect();
    rules.sort_by_key(|(rule, tally)| {
        let text = &rule.source.text;
        (Reverse((tally.saves, tally.fires)), text.len(), text)
    });
    let mut earlier = Interpreter::default();
    rules.retain(|(rule, _)| {
        let is_new = !rule.is_covered_by(&earlier);
        if is_new {
            rule.add_to(&mut earlier);
        }
        is_new
    });
    loop {
        let text = write(&rules);
        let faulty = faulty(&text, library);
        if faulty.is_empty() {
            return (text, rules.len());
        }
        let mut places = 0..;
        rules.retain(|_| places.next().is_some_and(|at| !faulty.contains(&at)));
    }
}

fn write(rules: &[(&Mined, &Tally)]) -> String {
    let (mut text, mut names) = (String::from(HEADING), HashSet::new());
    for (rule, tally) in rules {
        let (stem, mut number) = (&rule.written.name, 1);
        let mut name = stem.clone();
        while !names.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        let (Tally { fires, saves, .. }, files) = (tally, tally.files());
        let _ = writeln!(text, "\n; Fires: {fires}. Instructions saved: {saves}. Files: {files}.");
        text += &rule.renamed(&name);
    }
    rules_dsl::format(&Source::new("", text.as_str())).unwrap_or(text)
}

/// The places of the rules that `peep check --builtin` would find fault with.
fn faulty(text: &str, library: &Library) -> HashSet<usize> {
    let source = Source::new("mined.opt", text);
    let files = [CheckedFile { rules: rules_dsl::load(&source), source, is_checked: true }];
    let mut mined = Interpreter::default();
    mined.add_all(&files[0].source.name, &files[0].rules);
    let starts = library.with(|library| {
        let both = (&mined, library);
        let faults = Check { files: &files, rules: &both, folds: true }.run();
        let labels = faults.into_iter().filter_map(|(_, fault)| fault.labels.into_iter().next());
        labels.map(|(span, _)| span.start).collect::<Vec<_>>()
    });
    let place = |start: usize| files[0].rules.iter().position(|it| it.span.contains(&start));
    starts.into_iter().filter_map(place).collect()
}
