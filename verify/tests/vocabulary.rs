//! The rarer operations, types and preconditions, from the proof of a rule to the code that it builds.

use combiner_runtime::Interpreter;
use eval::module_refines;
use lint::{Instances, Optimiser, Variety, run_example, witness};
use rules_dsl::{Source, Written, load};
use verify::{Prover, Verdict};

rules_macro::rules! {
    struct Compiled = ["tests/data/vocabulary.opt"];
}

fn rules() -> (Source, Vec<Written>) {
    let source = Source::new(Compiled::SOURCES[0].0, Compiled::SOURCES[0].1);
    let rules = load(&source);
    (source, rules)
}

#[test]
fn each_is_proved_and_a_slip_is_refuted() {
    let (source, rules) = rules();
    for written in &rules {
        let report = Prover::default().check(written);
        assert_eq!(
            report.verdict,
            Verdict::Proved,
            "{}",
            report.diagnostic.unwrap().render(&source)
        );
    }
    let slips = [
        ("least_of_booleans", "reduce_and %v", "reduce_or %v"),
        ("root_is_nan", "fcmp ult", "fcmp ule"),
        ("class_of_magnitude", "516", "512"),
        ("default_rounding", "roundeven", "round"),
        ("scaled_by_one", "ldexp %x, 0", "ldexp %x, 1"),
        ("bounds_of_numbers", "op nnan", "op"),
        ("saturating_is_a_refinement", "(fptosi, fptosi_sat)", "(fptosi_sat, fptoui_sat)"),
        ("low_lane_if_big_endian", "bitcast_be", "bitcast"),
        ("difference_that_cannot_saturate", "%b u<= %a", "%b <= %a"),
        ("operands_swapped", "(M + N)", "(M + 1)"),
        ("second_operand_unused", "M u< N", "M u<= N"),
    ];
    for (name, old, new) in slips {
        let rules = load(&Source::new("", source.text.replace(old, new)));
        let written = rules.iter().find(|it| it.name == name).unwrap();
        assert_eq!(Prover::default().check(written).verdict, Verdict::Refuted, "{name}");
    }
}

/// A function for each rule whose precondition takes a guard or a mask.
fn written_witness(name: &str) -> Option<String> {
    let guarded = |test: &str, call: &str| {
        format!(
            "define i8 @f(i8 noundef %a, i8 noundef %b) {{\n  %c = icmp {test} i8 %a, %b\n  br i1 %c, label %yes, label %no\n\
             yes:\n  %r = call i8 @llvm.{call}.i8(i8 %a, i8 %b)\n  ret i8 %r\nno:\n  ret i8 0\n}}\n"
        )
    };
    let shuffle = |operands: &str| {
        format!(
            "define <2 x i8> @f(<2 x i8> %a, <2 x i8> %b) {{\n  %n = xor <2 x i8> %a, splat (i8 -1)\n  \
             %r = shufflevector {operands}\n  ret <2 x i8> %r\n}}\n"
        )
    };
    Some(match name {
        "difference_that_cannot_saturate" => guarded("uge", "usub.sat"),
        "greater_of_ordered" => guarded("sgt", "smax"),
        "operands_swapped" => shuffle("<2 x i8> %n, <2 x i8> %b, <2 x i32> <i32 3, i32 poison>"),
        "second_operand_unused" => shuffle("<2 x i8> %b, <2 x i8> %n, <2 x i32> <i32 1, i32 0>"),
        _ => return None,
    })
}

#[test]
fn each_fires_in_both_forms_and_keeps_the_meaning() {
    let (source, rules) = rules();
    let mut interpreter = Interpreter::default();
    interpreter.add_all(&source.name, &rules);
    for written in &rules {
        let alone = |rules| Optimiser { rules, folds: false, only: Some(&written.name) };
        for rule in written.members.as_ref().unwrap() {
            let first = witness(rule).unwrap_or_else(|| panic!("{} has no witness", written.name));
            let instances = Instances::of(rule);
            let others = (0..20).filter_map(|seed| instances.generate(seed, Variety::ALL));
            let sure = [first].into_iter().chain(written_witness(&written.name));
            for (text, must_fire) in sure.map(|it| (it, true)).chain(others.map(|it| (it, false))) {
                let found = alone(&Compiled).run(&text).unwrap();
                assert_eq!(found, alone(&interpreter).run(&text).unwrap(), "{text}");
                assert!(!must_fire || !found.fired.is_empty(), "{text}");
                let verdict = module_refines(&text, &found.text, 16, 0).unwrap();
                assert!(!matches!(verdict, eval::Verdict::Differs(_)), "{text}{}", found.text);
            }
        }
        for example in &written.examples {
            run_example(&source, written, example)
                .unwrap_or_else(|it| panic!("{}", it.render(&source)));
        }
    }
}
