//! The library and the folds keep the meaning of random functions, and of those written to tempt them.

mod common;

use std::collections::BTreeSet;

use combiner_runtime::{FOLDS, Interpreter, Only, RuleInfo};
use common::{FILES, GENERATOR, compiled, effort};
use eval::{Verdict, module_refines, refines};
use hunt::{Fault, Generator, Hunt, TRADES, Tally};
use lint::Optimiser;
use llvm_text::Module;
use rules_dsl::Source;
use rules_dsl::rule::Rule;

fn assert_clean(generator: &Generator<'_>, tally: &Tally) {
    if let Some((seed, fault)) = tally.faults.first() {
        panic!(
            "{} faults; with seed {seed}, {fault}\n{}",
            tally.faults.len(),
            generator.function(*seed)
        );
    }
    assert!(
        tally.compared > tally.functions / 2,
        "only {} functions were compared",
        tally.compared
    );
}

#[test]
fn the_library_keeps_the_meaning_of_random_functions() {
    let hunt = Hunt { generator: &GENERATOR, optimiser: compiled(), inputs: 16 };
    let tally = hunt.run(0..effort(2000));
    assert_clean(&GENERATOR, &tally);
    assert_eq!(tally.unfinished, [], "a second run changes these");
    assert_eq!(tally.grown, [], "these functions grow");
}

#[test]
fn only_the_named_rules_build_more_than_they_match() {
    let rules = FILES.iter().flat_map(|(_, rules)| rules);
    let growing = rules.filter(|written| written.members.iter().flatten().any(Rule::is_trade));
    let names: Vec<_> = growing.map(|written| written.name.as_str()).collect();
    assert_eq!(names, TRADES);
}

#[test]
fn two_names_for_one_value_make_nothing_grow() {
    for (rule, body) in [
        // An input is the instruction that the rule would leave unused.
        (
            "%r = shl %x, (sext %n)\n=>\n%r = shl %x, (zext nneg %n)",
            "%s = sext i4 %a to i8\n  %r = shl i8 %s, OTHER",
        ),
        // Two instructions of the source are one.
        (
            "%r = shl (sext Ty %x), (sext Ty %n)\n=>\n%r = shl (sext %x), (zext %n)",
            "%s = sext i4 %a to i8\n  %r = shl i8 %s, OTHER",
        ),
    ] {
        let mut rules = Interpreter::default();
        rules.add_all("own.opt", &rules_dsl::load(&Source::new("own.opt", rule)));
        let fires = |other| {
            let body = body.replace("OTHER", other);
            let text = format!(
                "define i8 @f(i4 %a, i4 %b) {{\n  %t = sext i4 %b to i8\n  {body}\n  ret i8 %r\n}}\n"
            );
            Optimiser::new(&rules).run(&text).expect("the input is valid").text.contains("zext")
        };
        assert!(fires("%t") && !fires("%s"), "{rule}");
    }
}

/// A sum of products of small whole numbers, on which no float operation rounds.
fn polynomial(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut text = "define double @f(i3 %a, i3 %b) {\n".to_owned();
    text += "  %v0 = sitofp i3 %a to double\n  %v1 = sitofp i3 %b to double\n";
    for at in 2..6 {
        let op = ["fadd", "fsub", "fmul"][rng.usize(..3)];
        let other = if rng.bool() {
            format!("%v{}", rng.usize(..at))
        } else {
            format!("{}.0", rng.i8(-3..4))
        };
        let mut operands = [format!("%v{}", at - 1), other];
        rng.shuffle(&mut operands);
        text += &format!("  %v{at} = {op} fast double {}\n", operands.join(", "));
    }
    text + "  ret double %v5\n}\n"
}

#[test]
fn rules_over_the_reals_keep_a_result_that_needs_no_rounding() {
    let mut fired = BTreeSet::new();
    for seed in 0..effort(300) {
        let before = polynomial(seed);
        let after = compiled().run(&before).expect("it is valid");
        assert_eq!(after.cycle, None, "{before}");
        fired.extend(after.fired.into_iter().filter(|name| name.starts_with("real_")));
        // Without its leave to differ, the source must be matched exactly.
        let verdict =
            module_refines(&before.replace("fast", "nnan ninf nsz"), &after.text, 128, seed);
        assert!(matches!(verdict, Ok(Verdict::Agrees(_))), "{before}{}{verdict:?}", after.text);
    }
    assert!(fired.len() >= 10, "only these fired: {fired:?}");
}

#[test]
fn every_fold_fires_and_keeps_the_meaning_without_the_rules() {
    let generator = Generator::new([]);
    // `bit_permutation` knows nothing but what these cases tell it.
    let cases = Only::new(compiled().rules, |it: &RuleInfo<'_>| it.topic() == "tested");
    let hunt = Hunt { generator: &generator, optimiser: Optimiser::new(&cases), inputs: 16 };
    let mut idle: BTreeSet<&str> = FOLDS.iter().map(|fold| fold.name).collect();
    for round in 0..effort(20) {
        let tally = hunt.run(round * 1000..(round + 1) * 1000);
        assert_clean(&generator, &tally);
        idle.retain(|&name| !tally.fired.contains_key(name));
        if idle.is_empty() && round >= effort(2) {
            return;
        }
    }
    panic!("these folds never fired: {idle:?}");
}

#[test]
fn wrong_rules_are_caught() {
    for wrong in [
        "%r = sub nsw %x, (sub 0, %y)\n=>\n%r = add nsw %x, %y",
        "%r = select %a, %b, false\n=>\n%r = and %a, %b",
        "%r = mul %x, 2\n=>\n%r = add %x, %x",
        "%r = icmp ule %x, C\n=>\n%r = icmp ult %x, C + 1",
        "%r = fadd %x, 0.0\n=>\n%r = %x",
        "%r = freeze %x\n=>\n%r = %x",
    ] {
        let written = rules_dsl::load(&Source::new("wrong.opt", wrong));
        let mut rules = Interpreter::default();
        rules.add_all("wrong.opt", &written);
        let generator =
            Generator::new(written[0].members.as_ref().expect("the rule is well formed"));
        let hunt = Hunt { generator: &generator, optimiser: Optimiser::new(&rules), inputs: 16 };
        let caught = |seed| matches!(hunt.run([seed]).faults[..], [(_, Fault::Miscompiled(_))]);
        assert!((0..2000).any(caught), "this was not caught:\n{wrong}");
    }
}

#[test]
fn rules_that_undo_each_other_are_caught() {
    let text = "Name: there\n%r = sub %x, C\n=>\n%r = add %x, -C\nName: back\n%r = add %x, C\n=>\n%r = sub %x, -C";
    let mut rules = Interpreter::default();
    rules.add_all("cycle.opt", &rules_dsl::load(&Source::new("cycle.opt", text)));
    let hunt =
        Hunt { generator: &Generator::new([]), optimiser: Optimiser::new(&rules), inputs: 1 };
    assert!((0..200).any(|seed| matches!(hunt.run([seed]).faults[..], [(_, Fault::Cycle(_))])));
}

/// Optimises a module, and runs every function, changed or not, on many inputs.
fn assert_kept(text: &str, inputs: usize) {
    let optimised = compiled().run(text).expect("the input is valid");
    assert_eq!(optimised.cycle, None);
    let [before, after] =
        [text, &optimised.text].map(|text| Module::parse(text.as_bytes()).expect("it is valid"));
    for (source, target) in before.functions().zip(after.functions()) {
        let (source, target) = (source.expect("it is valid"), target.expect("it is valid"));
        let name = source.name();
        let verdict = refines(source, target, inputs, 0);
        assert!(matches!(verdict, Verdict::Agrees(1..)), "@{name}: {verdict:?}");
    }
}

#[test]
fn near_misses_keep_their_meaning() {
    assert_kept(include_str!("data/keep.ll"), 4096);
}

#[test]
fn traps_keep_their_meaning() {
    assert_kept(include_str!("data/traps.ll"), 512);
}

#[test]
fn functions_that_once_went_wrong_keep_their_meaning() {
    assert_kept(include_str!("data/found.ll"), 512);
}

#[test]
fn llvms_own_tests_keep_their_meaning() {
    let Some(suite) = test_needs::data("suite") else { return };
    let list = |folder| {
        std::fs::read_dir(folder)
            .expect("it is a folder")
            .map(|entry| entry.expect("it is readable").path())
    };
    let mut compared = 0;
    for file in list(suite)
        .filter(|path| path.is_dir())
        .flat_map(list)
        .filter(|path| path.extension().is_some_and(|it| it == "ll"))
    {
        let text = std::fs::read_to_string(&file).expect("it is readable");
        let optimised = compiled().run(&text).expect("it is valid");
        assert_eq!(optimised.cycle, None, "{}", file.display());
        let again = compiled().run(&optimised.text).expect("the output is valid").fired;
        assert!(again.is_empty(), "{}: a second run fires {again:?}", file.display());
        match module_refines(&text, &optimised.text, effort(8) as usize, 0)
            .expect("the output is valid")
        {
            Verdict::Differs(difference) => panic!("{}: {difference}", file.display()),
            Verdict::Agrees(inputs) => compared += inputs,
            Verdict::Unsettled(_) => {}
        }
    }
    assert!(compared > 1000);
}
