//! What the passes reach, and that they reach it in the same way with any number of jobs.

use std::process::Command;

use reducer::{Best, Error, Reducer, pass_names};

const MIXED: &str = include_str!("data/mixed.ll");
const LOOP: &str = include_str!("data/loop.ll");
const CALLS: &str = include_str!("data/calls.ll");

fn reduce(
    text: &str,
    passes: &[&str],
    jobs: usize,
    test: impl Fn(&str) -> bool + Sync,
) -> Result<Best, Error> {
    Reducer { passes, jobs, test: &|text| Ok(test(text)), progress: &mut |_| Ok(()) }.run(text)
}

#[test]
fn one_instruction_is_cut_out_of_a_module() {
    let best = reduce(MIXED, &pass_names(), 1, |text| text.contains("add nuw")).unwrap();
    assert_eq!(best.text, "define i32 @loop() {\n  %v10 = add nuw i32 0, 0\n  ret i32 0\n}\n");
    assert_eq!(best.instructions, 2);
}

/// As an optimiser would, the test wants a product of something unknown, which is used.
#[test]
fn a_value_is_returned_out_of_a_loop() {
    let test = |text: &str| text.contains("%m = mul i32 %") && text.matches("%m").count() > 1;
    for passes in [pass_names(), vec!["straighten", "instructions", "arguments"]] {
        let best = reduce(LOOP, &passes, 1, test).unwrap();
        assert_eq!(best.instructions, 2, "{}", best.text);
        assert!(best.text.contains("ret i32 %m"), "{}", best.text);
    }
}

#[test]
fn a_back_edge_becomes_a_return() {
    let test = |text: &str| {
        ["br i1 %go", "br label %latch", "%next = add"].iter().all(|it| text.contains(it))
    };
    let best = reduce(LOOP, &["returns"], 1, test).unwrap();
    assert!(best.text.contains("%next = add i32 %i, 1\n  ret i32 %"), "{}", best.text);
    assert!(best.text.contains("%i = phi i32 [ 0, %entry ]\n"), "{}", best.text);
}

#[test]
fn calls_are_inlined_and_constants_computed() {
    let best = reduce(CALLS, &["inline", "constants"], 1, |_| true).unwrap();
    assert_eq!(best.text.matches("define").count(), 1, "{}", best.text);
    assert!(best.text.contains("phi i32 [ 6, "), "{}", best.text);
}

#[test]
fn an_arm_moves_ahead_of_its_branch() {
    let best = reduce(CALLS, &["merge-blocks", "stores"], 1, |_| true).unwrap();
    assert!(best.text.contains("@twice(i32 3)\n  store i8 0, ptr %p\n  br i1"), "{}", best.text);
}

#[test]
fn a_test_that_accepts_anything_is_refused() {
    assert_eq!(reduce(MIXED, &pass_names(), 1, |_| true).unwrap_err(), Error::AcceptsAnything);
}

#[test]
fn computed_jumps_are_no_obstacle() {
    let best = reduce(MIXED, &pass_names(), 1, |text| text.contains("udiv")).unwrap();
    assert_eq!(best.instructions, 2, "{}", best.text);
}

#[test]
fn jobs_do_not_change_the_result() {
    let test = |text: &str| {
        text.matches("phi").count() > 1
            && text.contains("landingpad")
            && !text.len().is_multiple_of(7)
            || text == MIXED
    };
    let [one, four] = [1, 4].map(|jobs| reduce(MIXED, &pass_names(), jobs, test).unwrap());
    assert_eq!(one.text, four.text);
    assert!(one.instructions < 15 && one.tests < four.tests, "{one:?}");
}

#[test]
fn a_test_may_need_a_comment() {
    let best = reduce(MIXED, &pass_names(), 1, |text| text.contains("; A little")).unwrap();
    assert_eq!(best.instructions, 0);
}

#[test]
fn immediates_stay() {
    let best = reduce(MIXED, &["operands-zero"], 1, |_| true).unwrap();
    assert!(best.text.contains("@llvm.ctlz.i32(i32 0, i1 true)"), "{}", best.text);
    assert!(best.text.contains("@llvm.memset.p0.i64(ptr null, i8 0, i64 0, i1 false)"));
}

#[test]
fn a_dull_input_is_refused() {
    assert_eq!(reduce(MIXED, &pass_names(), 1, |_| false).unwrap_err(), Error::NotInteresting);
}

#[test]
fn operand_passes_change_what_llvm_reduce_changes() {
    if !test_needs::tool("llvm-reduce-22") {
        return;
    }
    let input = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/operands.ll");
    let [ours, theirs] =
        ["ours", "theirs"].map(|name| format!("{}/{name}.ll", env!("CARGO_TARGET_TMPDIR")));
    let printed = |path: &str| {
        let text =
            String::from_utf8(Command::new("opt-22").args(["-S", path]).output().unwrap().stdout)
                .unwrap();
        text[text.find("define").unwrap()..text.find("\n}").unwrap()].to_owned()
    };
    for pass in ["operands-zero", "operands-one", "operands-nan"] {
        let best = reduce(include_str!("data/operands.ll"), &[pass], 1, |_| true).unwrap();
        std::fs::write(&ours, best.text).unwrap();
        let arguments =
            ["--test=/bin/true", &format!("--delta-passes={pass}"), input, "-o", &theirs];
        assert!(Command::new("llvm-reduce-22").args(arguments).output().unwrap().status.success());
        assert_eq!(printed(&ours), printed(&theirs), "{pass}");
        assert_ne!(printed(&ours), printed(input), "{pass}");
    }
}
