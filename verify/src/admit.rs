//! Proving rules for a program that is about to run them.

use std::io::Write;

use rayon::prelude::*;
use rules_dsl::{Source, digest, load, load_unbounded};

use crate::{Prover, Verdict, output};

/// Proves the rules on standard input, and reports those that fail. The caller has loaded the same
/// text, and `expected` is its digest of the rules. If all are proved, this prints the receipt.
pub fn run(name: String, expected: &str) -> Verdict {
    let source = match std::io::read_to_string(std::io::stdin()) {
        Ok(text) => Source::new(name, text),
        Err(error) => {
            output::report(format_args!("error: cannot read {name}: {error}"));
            return Verdict::Invalid;
        }
    };
    let rules = load(&source);
    if digest(&rules) != expected {
        output::report(format_args!(
            "error: this `peep-verify` reads {} otherwise than the program that would run it\n  \
             help: take both from one release of peep",
            source.name
        ));
        return Verdict::Invalid;
    }
    let prover = Prover::for_use();
    let reports: Vec<_> = rules.par_iter().map(|written| prover.check(written)).collect();
    // What is right at any width may fire at all of them, once that too is on record.
    let unbounded = load_unbounded(&source);
    let both = unbounded.par_iter().zip(&reports);
    both.filter(|it| it.1.any_width.is_some()).for_each(|it| drop(prover.check(it.0)));
    let faults = reports.iter().filter_map(|report| report.diagnostic.as_ref());
    faults.for_each(|fault| output::report(format_args!("{}\n", fault.render(&source))));
    let verdict = reports.iter().map(|report| report.verdict).max().unwrap_or(Verdict::Proved);
    if verdict == Verdict::Proved {
        // A caller that has gone needs none.
        let _ = std::io::stdout().write_all(ledger::receipt(expected).as_bytes());
    }
    verdict
}
