//! Tries the rules at each instruction, and adds up what several threads saw.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use combiner_runtime::{Combiner, Hindrance, Interpreter, RuleInfo, Sighting, Site};
use llvm_text::{Function, Value};
use rules_dsl::{Source, Written};

use crate::{Place, Tally};

/// Rules, ready to be looked for.
pub struct Finder<'r> {
    rules: Vec<(&'r Source, &'r Written)>,
    /// The place of each in `rules`, by its file and line.
    places: HashMap<&'r str, HashMap<u32, usize>>,
    interpreter: Interpreter,
}

/// What one thread has seen. Rules are known by their places.
pub struct Survey {
    combiner: Combiner<Value>,
    fired: Vec<(usize, Place)>,
    hindered: HashMap<(usize, Hindrance), u64>,
}

impl Default for Survey {
    fn default() -> Survey {
        let combiner = Combiner::new().with_folds(false);
        Survey { combiner, fired: Vec::new(), hindered: HashMap::new() }
    }
}

impl<'r> Finder<'r> {
    /// Rules with errors are left out, and so is a file whose name has come before.
    pub fn new(files: &'r [(Source, Vec<Written>)]) -> Self {
        let mut finder =
            Finder { rules: Vec::new(), places: HashMap::new(), interpreter: Default::default() };
        for (source, rules) in files {
            if finder.places.contains_key(&*source.name) {
                continue;
            }
            let lines = rules.iter().map(|written| written.line as u32);
            finder.places.insert(&source.name, lines.zip(finder.rules.len()..).collect());
            finder.rules.extend(rules.iter().map(|written| (source, written)));
            finder.interpreter.add_all(&source.name, rules);
        }
        finder
    }

    /// Looks at one function of the file called `file`, and leaves it as it is.
    pub fn look(&self, survey: &mut Survey, file: &str, function: &mut Function<'_>) {
        let Survey { combiner, fired, hindered } = survey;
        let mut here = BTreeMap::<usize, (u64, i64)>::new();
        let mut see = |rule: RuleInfo<'_>, sighting: Sighting| {
            let rule = self.places[rule.file][&rule.line];
            match sighting {
                Sighting::Fires(saved) => {
                    let (fires, saves) = here.entry(rule).or_default();
                    (*fires, *saves) = (*fires + 1, *saves + saved as i64);
                }
                Sighting::Nearly(hindrance) => *hindered.entry((rule, hindrance)).or_default() += 1,
            }
        };
        let library = patterns::for_llvm();
        Site::each(combiner, function, library, &mut |site| {
            self.interpreter.survey(site, &mut see)
        });
        fired.extend(here.into_iter().map(|(rule, (fires, saves))| {
            (rule, Place { file: file.into(), function: function.name().into(), fires, saves })
        }));
    }

    /// A tally for each rule, in the rules' order. It is the same however the work was shared.
    pub fn tallies(&self, surveys: Vec<Survey>) -> Vec<Tally> {
        let empty = |&(source, written): &(&Source, &Written)| Tally {
            name: written.name.clone(),
            file: source.name.clone(),
            line: written.line,
            ..Tally::default()
        };
        let mut tallies: Vec<Tally> = self.rules.iter().map(empty).collect();
        let mut reasons = BTreeMap::<(usize, String), u64>::new();
        for survey in surveys {
            for (rule, place) in survey.fired {
                tallies[rule].fires += place.fires;
                tallies[rule].saves += place.saves;
                tallies[rule].places.push(place);
            }
            for ((rule, hindrance), count) in survey.hindered {
                *reasons.entry((rule, reason(self.rules[rule].0, hindrance))).or_default() += count;
            }
        }
        for ((rule, reason), count) in reasons {
            tallies[rule].nearly += count;
            tallies[rule].reasons.push((reason, count));
        }
        for tally in &mut tallies {
            tally.places.sort_by_cached_key(|place| (Reverse(place.fires), place.clone()));
            tally.reasons.sort_by_key(|&(_, count)| Reverse(count));
        }
        tallies
    }
}

fn reason(source: &Source, hindrance: Hindrance) -> String {
    match hindrance {
        Hindrance::Types => "the types are outside its domain".into(),
        Hindrance::Clause(span) => {
            let words: Vec<&str> = source.text[span].split_whitespace().collect();
            format!("`{}` is not known to hold", words.join(" "))
        }
        Hindrance::Target => "a part of its target is undefined, or is not free".into(),
        Hindrance::Cost => "other uses would make the code grow, or nothing would change".into(),
    }
}
