//! The library in both of its forms.

#![allow(dead_code, reason = "each test program uses a part")]

use std::sync::LazyLock;

use combiner_runtime::Interpreter;
use hunt::Generator;
use lint::Optimiser;
use patterns::Library;
use rules_dsl::rule::Rule;
use rules_dsl::{Source, Written};

/// Each file's name and rules.
pub static FILES: LazyLock<Vec<(&str, Vec<Written>)>> = LazyLock::new(|| {
    let load =
        |&(name, text): &(&'static str, &str)| (name, rules_dsl::load(&Source::new(name, text)));
    Library::SOURCES.iter().map(load).collect()
});

pub static INTERPRETED: LazyLock<Interpreter> = LazyLock::new(|| {
    let mut interpreter = Interpreter::default();
    FILES.iter().for_each(|(name, rules)| interpreter.add_all(name, rules));
    interpreter
});

pub static GENERATOR: LazyLock<Generator<'static>> = LazyLock::new(|| Generator::new(members()));

pub fn members() -> impl Iterator<Item = &'static Rule> {
    FILES.iter().flat_map(|(_, rules)| rules).flat_map(|written| written.members.iter().flatten())
}

/// What `peep opt` does.
pub fn compiled() -> Optimiser<'static> {
    Optimiser::new(patterns::for_llvm())
}

/// A number of random cases, times `PEEP_EFFORT` if that is set.
pub fn effort(cases: u64) -> u64 {
    cases
        * std::env::var("PEEP_EFFORT")
            .map_or(1, |times| times.parse().expect("PEEP_EFFORT is a number"))
}
