//! The code that rules become: how it reads, and that it does what the interpreter does.

#[path = "../common/mod.rs"]
mod common;

use combiner_runtime::Interpreter;
use common::peep;
use lint::{Instances, Optimiser, Variety};
use rules_dsl::Source;

rules_macro::rules! {
    struct Compiled = [
        "tests/generated/kinds.opt",
        "tests/generated/awkward.opt",
        "rules-dsl/tests/data/forms.opt",
    ];
}

#[test]
fn each_kind_of_rule_reads_as_it_was_written() {
    insta::assert_snapshot!(peep(&["expand", "tests/generated/kinds.opt"], "").ok());
}

#[test]
fn each_kind_of_rule_does_what_the_interpreter_does() {
    let load =
        |&(file, text): &(&'static str, &str)| (file, rules_dsl::load(&Source::new(file, text)));
    let files: Vec<_> = Compiled::SOURCES.iter().map(load).collect();
    let mut interpreter = Interpreter::default();
    files.iter().for_each(|(file, rules)| interpreter.add_all(file, rules));
    let mut silent = Vec::new();
    for written in files.iter().flat_map(|(_, rules)| rules) {
        let alone = |rules| Optimiser { rules, folds: false, only: Some(&written.name) };
        let mut fires = false;
        for rule in written.members.iter().flatten() {
            let instances = Instances::of(rule);
            let plain = (0..20).filter_map(|seed| instances.generate(seed, Variety::default()));
            for text in
                plain.chain((0..40).filter_map(|seed| instances.generate(seed, Variety::ALL)))
            {
                let found = alone(&Compiled).run(&text).unwrap();
                assert_eq!(found, alone(&interpreter).run(&text).unwrap(), "{text}");
                fires |= !found.fired.is_empty();
            }
        }
        silent.extend((!fires).then_some(written.name.as_str()));
    }
    assert_eq!(silent, [""; 0]);
}

/// The name and the length in lines of each function, and whether it is a rule's.
fn functions(code: &str) -> Vec<(&str, usize, bool)> {
    let lines: Vec<&str> = code.lines().collect();
    let function = |(at, line): (usize, &&'_ str)| {
        let text = line.trim_start();
        text.trim_start_matches("pub ").starts_with("fn ").then_some(())?;
        let end = format!("{}}}", &line[..line.len() - text.len()]);
        let length = lines[at..].iter().position(|line| *line == end).unwrap() + 1;
        let is_rule = lines[at..at + 2].iter().any(|line| line.contains("plan: &Plan<H>"));
        Some((lines[at], length, is_rule))
    };
    lines.iter().enumerate().filter_map(function).collect()
}

#[test]
fn the_functions_of_the_library_are_short() {
    let code = peep(&["expand"], "").ok();
    let mut all = functions(&code);
    all.sort_by_key(|&(_, length, _)| length);
    let (name, longest, _) = all[all.len() - 1];
    assert!(longest <= 400, "{longest} lines: {name}");
    all.retain(|&(.., is_rule)| is_rule);
    assert!(all.len() >= patterns::Library::RULES.len());
    let (name, median, _) = all[all.len() / 2];
    assert!(median <= 12, "{median} lines: {name}");
}

#[test]
fn long_rules_and_large_families_are_cut_into_short_functions() {
    let chain: String = (0..40).map(|at| format!("%v{} = add %v{at}, %y\n", at + 1)).collect();
    let numbers: Vec<String> = (0..600).map(|number| number.to_string()).collect();
    let text = format!(
        "Name: long\n{chain}=>\n%v40 = %y\n\nName: many\nFor: n in {}\n%r = sub i32 %x, n\n=>\n%r = %x\n",
        numbers.join(", ")
    );
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("large.opt");
    std::fs::write(&file, text).unwrap();
    let code = peep(&["expand", file.to_str().unwrap()], "").ok();
    assert_eq!(functions(&code).into_iter().find(|&(_, length, _)| length > 400), None);
}
