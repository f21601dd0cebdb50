//! One test for each rule of the library, and for each member of a family: the compiled matcher
//! fires on a witness, and does there and on variations of it what the interpreter does.

mod common;

use common::{FILES, INTERPRETED, compiled, effort};
use eval::{Verdict, module_refines};
use libtest_mimic::{Arguments, Failed, Trial};
use lint::{Instances, Optimised, Optimiser, Variety, witness};
use rules_dsl::rule::Rule;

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
    let alone = Optimiser { folds: false, only: Some(name), ..compiled() };
    let (instances, together) = (Instances::of(rule), Optimiser { only: None, ..alone });
    let fires = |run: Optimised| run.fired.iter().any(|fired| fired == name);
    // A `free(…)` may need other rules to simplify it.
    let with_others = || {
        let mut texts = (0..4000).filter_map(|seed| instances.generate(seed, Variety::default()));
        texts.find(|text| together.run(text).is_ok_and(fires)).map(|text| (text, together))
    };
    let found = witness(rule).map(|text| (text, alone)).or_else(with_others);
    let (text, optimiser) = found.ok_or("no function was found on which the rule fires")?;
    if !fires(agreed(optimiser, &text)?) {
        return Err(format!("the compiled rule does not fire on\n{text}").into());
    }
    let variations =
        (0..).take(effort(24) as usize).filter_map(|seed| instances.generate(seed, Variety::ALL));
    for (round, text) in variations.take(effort(3) as usize).enumerate() {
        agreed(if round % 3 == 0 { compiled() } else { alone }, &text)?;
    }
    Ok(())
}

/// What both forms of the library make of a function, which must mean what it meant.
fn agreed(compiled: Optimiser<'_>, text: &str) -> Result<Optimised, Failed> {
    let interpreted = Optimiser { rules: &*INTERPRETED, ..compiled };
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
