//! What the passes reach, and that they reach it in the same way with any number of jobs.

use std::process::Command;

use reducer::{Best, Error, Reducer, pass_names};

const MIXED: &str = include_str!("data/mixed.ll");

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
