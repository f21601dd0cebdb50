//! The search for functions on which a rule fires.

use combiner_runtime::{Interpreter, RuleInfo};
use rules_dsl::rule::Rule;

use crate::{Instances, Optimiser, Variety};

/// How many seeds are tried before a rule is taken to have no witness.
const SEEDS: u64 = 4000;

/// The instances, among those of the first `seeds` seeds, on which the rule fires when it is
/// interpreted alone and with no folds. Each is a module of one function, `@f`.
pub fn witnesses(rule: &Rule, variety: Variety, seeds: u64) -> impl Iterator<Item = String> {
    let (instances, mut alone) = (Instances::of(rule), Interpreter::default());
    let info = RuleInfo { name: "", file: "", line: 0 };
    alone.add(info, rule.clone());
    alone.add_probe(info, rule);
    (0..seeds).filter_map(move |seed| {
        let text = instances.generate(seed, variety)?;
        let optimised = Optimiser { folds: false, ..Optimiser::new(&alone) }.run(&text).ok()?;
        (!optimised.fired.is_empty()).then_some(text)
    })
}

/// A function on which the rule fires, as close to its source as one was found.
pub fn witness(rule: &Rule) -> Option<String> {
    let plain = witnesses(rule, Variety::default(), SEEDS);
    plain.chain(witnesses(rule, Variety::ALL, SEEDS)).next()
}
