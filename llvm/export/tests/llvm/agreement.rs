//! Runs one rule's C++ and the combiner on the same functions.
//!
//! A witness is an instance of the rule's source on which the combiner fires. Both must give the
//! same on it, unless the rule asks an analysis, whose answers may differ. A variation has other
//! flags, uses, operand orders and vector constants. The C++ may leave one alone, and whatever else
//! it does that the combiner does not must refine the function.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use combiner_runtime::Interpreter;
use eval::{Verdict, module_refines};
use lint::{Instances, Optimiser, Variety, witnesses};
use rules_dsl::Written;
use rules_dsl::rule::{Arg, ExprKind, Rule};

use crate::project::Project;

const LAYOUT: &str = "target datalayout = \"e-p:64:64-n8:16:32:64\"";
const WITNESSES: usize = 3;
const VARIATIONS: usize = 6;

struct Trial {
    is_witness: bool,
    asks: bool,
    before: String,
    after: String,
}

fn asks_an_analysis(rule: &Rule) -> bool {
    let mut asks = false;
    rule.visit(|expr| match &expr.kind {
        ExprKind::Analysis(..) => asks = true,
        ExprKind::Fact(_, args) => asks |= args.iter().any(|arg| matches!(arg, Arg::Value(_))),
        _ => {}
    });
    asks
}

fn trials(written: &Written) -> Vec<Trial> {
    let mut family = Interpreter::default();
    family.add_all("", std::slice::from_ref(written));
    let mut trials = Vec::new();
    for rule in written.members.as_ref().unwrap() {
        let fits = |text: &String| text.starts_with(LAYOUT);
        let plain = witnesses(rule, Variety::default(), 1000).filter(fits).take(WITNESSES);
        let instances = Instances::of(rule);
        let varied = (0..100).filter_map(|seed| instances.generate(seed, Variety::ALL));
        let varied = varied.filter(fits).take(VARIATIONS);
        for (is_witness, before) in plain.map(|it| (true, it)).chain(varied.map(|it| (false, it))) {
            let run = Optimiser { folds: false, ..Optimiser::new(&family) }.run(&before).unwrap();
            if run.cycle.is_none() {
                trials.push(Trial {
                    is_witness,
                    asks: asks_an_analysis(rule),
                    before,
                    after: run.text,
                });
            }
        }
    }
    trials
}

/// What is wrong, if anything.
pub fn compare(
    project: &Project,
    name: &str,
    written: &Written,
    tally: &mut BTreeMap<&str, usize>,
) -> Vec<String> {
    let trials = trials(written);
    let lines = trials.iter().flat_map(|trial| trial.before.lines().chain(trial.after.lines()));
    let declared: BTreeSet<&str> = lines.filter(|it| it.starts_with("declare void @use")).collect();
    let mut module = format!("{LAYOUT}\n{}\n", Vec::from_iter(declared).join("\n"));
    // `opt` prints all three alike, and changes only the last.
    for (at, Trial { before, after, .. }) in trials.iter().enumerate() {
        for (role, text) in [("old", before), ("peep", after), ("new", before)] {
            let attributes = if role == "new" { ") {\n" } else { ") noinline optnone {\n" };
            module += &function(text, "f")
                .replacen("@f(", &format!("@{role}{at}("), 1)
                .replacen(") {\n", attributes, 1);
        }
    }
    let printed = match project.opt(name, &module) {
        Ok(printed) => printed,
        Err(fault) => return vec![fault],
    };
    let mut faults = Vec::new();
    for (at, trial) in trials.iter().enumerate() {
        let [old, peep, new] =
            ["old", "peep", "new"].map(|it| function(&printed, &format!("{it}{at}")));
        let [before, expected, found] = [old, peep, new].map(meaning);
        let (outcome, is_allowed) = match (trial.is_witness, found == expected, found == before) {
            (true, true, _) => ("witnesses: same", true),
            (true, _, true) if trial.asks => ("witnesses: LLVM's analysis sees less", true),
            (true, ..) if trial.asks => ("witnesses: LLVM's analysis gives another result", true),
            (true, ..) => ("witnesses: different", false),
            (_, true, _) => ("variations: same", true),
            (_, _, true) => ("variations: left alone", true),
            _ if expected == before => ("variations: only the C++ fires", true),
            _ => ("variations: another result", true),
        };
        *tally.entry(outcome).or_default() += 1;
        let refines = || {
            let outside = printed
                .lines()
                .filter(|it| it.starts_with("declare ") || it.starts_with("attributes "));
            let outside = outside.collect::<Vec<_>>().join("\n");
            let whole = |text: &str, role| {
                let text = text.replacen(&format!("@{role}{at}("), "@f(", 1);
                format!("{LAYOUT}\n{outside}\n{}", without_group(&text))
            };
            let verdict = module_refines(&whole(old, "old"), &whole(new, "new"), 64, 0).unwrap();
            !matches!(verdict, Verdict::Differs(_))
        };
        if !is_allowed || found != expected && found != before && !refines() {
            faults.push(format!("{name}, {outcome}:\n{old}{peep}{new}"));
        } else if found != expected && std::env::var_os("EXPORT_SHOW").is_some() {
            println!("{name}, {outcome}:\n{old}{peep}{new}");
        }
    }
    faults
}

fn function<'a>(module: &'a str, name: &str) -> &'a str {
    let at = module.find(&format!(" @{name}(")).unwrap();
    let start = module[..at].rfind("define ").unwrap();
    &module[start..at + module[at..].find("\n}\n").unwrap() + 3]
}

fn without_group(function: &str) -> String {
    let (head, body) = function.split_once('\n').unwrap();
    format!("{}) {{\n{body}", head.rsplit_once(')').unwrap().0)
}

/// What a function returns and passes on, with each name replaced by its definition.
fn meaning(function: &str) -> String {
    let (mut defined, mut effects) = (HashMap::<&str, String>::new(), String::new());
    for line in function.lines().filter_map(|line| line.strip_prefix("  ")) {
        let (name, text) = line.split_once(" = ").unwrap_or(("", line));
        let words = text.split_inclusive([' ', ',', ')']).map(|word| {
            let bare = word.trim_end_matches([' ', ',', ')']);
            defined.get(bare).map_or(word.into(), |it| format!("[{it}]{}", &word[bare.len()..]))
        });
        let text: String = words.collect();
        if name.is_empty() {
            effects += &text;
        } else {
            defined.insert(name, text);
        }
    }
    effects
}
