//! A rule's `lit` test. What it expects is what the combiner does with that rule alone.
//!
//! No text of the user's is in it but identifiers, so none can be read as a directive.

mod cases;
mod checks;
mod function;
mod witness;

use std::collections::BTreeSet;

use combiner_runtime::{Interpreter, RuleInfo};
use rules_dsl::rule::Rule;

use crate::fold::Fold;
use crate::names::Names;

/// The test of the rule that the pass calls `name`, given each member with its own name and its
/// fold. `None` if no function is found on which the rule fires.
pub fn test(name: &str, members: &[(String, &Rule, Fold)]) -> Option<String> {
    let mut family = Interpreter::default();
    for (_, rule, _) in members {
        family.add(RuleInfo { name: &rule.member, file: "", line: 0 }, (*rule).clone());
    }
    let (mut names, mut outside, mut functions) =
        (Names::default(), BTreeSet::new(), String::new());
    for (name, rule, fold) in members {
        for case in cases::cases(rule, fold, &family) {
            let name = names.fresh(format!("{name}_{}", case.kind).trim_end_matches('_'));
            let (before, after) = (&case.before, &case.after);
            let checks = checks::checks(&name, before, after);
            functions += &format!("\n{}{checks}{}", before.head(&name), before.body());
            outside.extend(case.before.outside.into_iter().filter(|line| !line.contains("@llvm.")));
        }
    }
    // The data layout comes first.
    let outside: String = outside.iter().rev().map(|line| format!("\n{line}\n")).collect();
    let run = format!("; RUN: opt < %s -passes='folds<{name}>' -S | FileCheck %s\n");
    (!functions.is_empty()).then(|| run + &outside + &functions)
}
