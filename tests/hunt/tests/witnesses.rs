//! One test for each rule of the library, and for each member of a family: the compiled matcher
//! fires on a witness, and does there and on variations of it what the interpreter does.

mod common;

use std::collections::HashSet;
use std::sync::LazyLock;

use combiner_runtime::{Interpreter, Only, RuleInfo};
use common::{FILES, INTERPRETED, compiled, effort};
use eval::{Verdict, module_refines};
use libtest_mimic::{Arguments, Failed, Trial};
use lint::{AnyRules, Instances, Optimised, Optimiser, Variety, witness};
use rules_dsl::rule::Rule;

/// The names of the library's cases.
static CASES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let all = FILES.iter().flat_map(|(_, rules)| rules);
    let is_case = |rule: &Rule| rule.contracts.case.is_some();
    let cases = all.filter(|written| written.members.iter().flatten().any(is_case));
    cases.map(|written| written.name.as_str()).collect()
});

fn main() {
    let mut trials = Vec::new();
    for written in FILES.iter().flat_map(|(_, rules)| rules) {
        for rule in written.members.as_ref().expect("the library compiles") {
            let member =
                if rule.member.is_empty() { String::new() } else { format!(" [{}]", rule.member) };
            trials.push(Trial::test(format!("witness::{}{member}", written.name), || {
                check(&written.name, rule)
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn check(name: &str, rule: &Rule) -> Result<(), Failed> {
    // A case needs something to ask it.
    let mut probe = Interpreter::default();
    probe.add_probe(RuleInfo { name, file: "", line: 0 }, rule);
    let (compiled_rules, interpreted) = ((&probe, compiled().rules), (&probe, &*INTERPRETED));
    // A rule with a contract runs alone but for the cases, which it may need.
    let has_contracts = !rule.contracts.is_empty();
    let is_kept = |it: &RuleInfo<'_>| !has_contracts || it.name == name || CASES.contains(it.name);
    let (compiled_rules, interpreted) =
        (Only::new(compiled_rules, is_kept), Only::new(interpreted, is_kept));
    let agreed = |optimiser: Optimiser<'_>, text: &str| agreed(optimiser, &interpreted, text);
    let together = Optimiser { rules: &compiled_rules, folds: false, only: None };
    let alone = Optimiser { only: Some(name).filter(|_| !has_contracts), ..together };
    let instances = Instances::of(rule);
    let fires = |run: Optimised| run.fired.iter().any(|fired| fired == name);
    // A `free(…)` may need other rules to simplify it.
    let with_others = || {
        let constants = Variety { constants: has_contracts, ..Variety::default() };
        let variety = |seed| if seed % 2 == 0 { Variety::default() } else { constants };
        let mut texts = (0..4000).filter_map(|seed| instances.generate(seed, variety(seed)));
        texts.find(|text| together.run(text).is_ok_and(fires)).map(|text| (text, together))
    };
    let found = if has_contracts { None } else { witness(rule).map(|text| (text, alone)) };
    let found = found.or_else(with_others);
    let (text, optimiser) = found.ok_or("no function was found on which the rule fires")?;
    if !fires(agreed(optimiser, &text)?) {
        return Err(format!("the compiled rule does not fire on\n{text}").into());
    }
    let variations =
        (0..).take(effort(24) as usize).filter_map(|seed| instances.generate(seed, Variety::ALL));
    for (round, text) in variations.take(effort(3) as usize).enumerate() {
        agreed(if round % 3 == 0 { Optimiser { folds: true, ..together } } else { alone }, &text)?;
    }
    Ok(())
}

/// What both forms of the library make of a function, which must mean what it meant.
fn agreed(compiled: Optimiser<'_>, rules: &AnyRules<'_>, text: &str) -> Result<Optimised, Failed> {
    let interpreted = Optimiser { rules, ..compiled };
    let (ours, theirs) = (compiled.run(text)?, interpreted.run(text)?);
    let told = |run: &Optimised| format!("by {}:\n{}", run.fired.join(", "), run.text);
    if ours != theirs {
        return Err(format!(
            "{text}\nbecomes, compiled, {}\nbut, interpreted, {}",
            told(&ours),
            told(&theirs)
        )
        .into());
    }
    match module_refines(text, &ours.text, 8, 0)? {
        Verdict::Differs(difference) => {
            Err(format!("{text}\nchanges its meaning {}\n{difference}", told(&ours)).into())
        }
        _ => Ok(ours),
    }
}
