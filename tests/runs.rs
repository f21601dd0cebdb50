//! A run leaves nothing for a second one, and logs what it did.

mod common;

use std::fs;

use common::{peep, shared_modules};

#[test]
fn a_second_run_changes_nothing() {
    let own = walkdir::WalkDir::new("tests/data").into_iter().map(|it| it.unwrap().into_path());
    let own = own.filter(|path| path.extension().is_some_and(|it| it == "ll"));
    for path in own.chain(shared_modules("folds")) {
        let once = peep(&["opt", path.to_str().unwrap()], "").ok();
        assert_eq!(peep(&["opt", "--trace"], once).err, "", "{}", path.display());
    }
}

/// The prover's own tests prove the expected log.
#[test]
fn steps_across_blocks_are_logged() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.opt");
    let (module, path) = ("tests/data/runs/steps.ll", log.to_str().unwrap());
    let disabled =
        ["into_select", "choice", "icmp_known_to_differ"].map(|name| ["--disable", name]);
    peep(&[&["opt", module, "--emit-rewrites", path], disabled.as_flattened()].concat(), "").ok();
    let expected = include_str!("../verify/tests/data/prover/proved/logged_steps.opt");
    assert_eq!(fs::read_to_string(log).unwrap().trim_end(), expected.trim_end());
}

/// In each pair the last instructions look alike, but only the second's operands let a rule fire.
#[test]
fn a_function_is_combined_alike_whatever_came_before_it() {
    let guarded = |test| {
        format!(
            "(i8 %x, i8 %y, i8 %z) {{\n%c = icmp {test}\nbr i1 %c, label %a, label %b\nb:\n\
             %d = icmp ne i8 %y, %z\nbr i1 %d, label %e, label %e\ne:\nret i8 0\na:\n\
             %r = sub i8 %x, %y\nret i8 %r\n}}"
        )
    };
    let masked = |stated| format!("(i8 {stated} %x) {{\n%r = and i8 %x, 7\nret i8 %r\n}}");
    let null = |stated| {
        format!(
            "(ptr {stated} %p) {{\n%c = icmp eq ptr %p, null\n%r = zext i1 %c to i8\nret i8 %r\n}}"
        )
    };
    let address = |base| {
        format!(
            "(ptr %p, i64 %i) {{\n%k = getelementptr i8, ptr {base}, i64 -4\n\
             %r = load i8, ptr %k\nret i8 %r\n}}"
        )
    };
    for [first, second] in [
        ["ne i8 %x, %y", "uge i8 %x, %y"].map(guarded),
        ["", "range(i8 0, 4)"].map(masked),
        ["", "nonnull"].map(null),
        ["%p", "getelementptr (i8, ptr @g, i64 4)"].map(address),
    ] {
        let [first, second] =
            [("e", first), ("f", second)].map(|(name, rest)| format!("define i8 @{name}{rest}\n"));
        let run = |text: &str| peep(&["opt", "-j1"], format!("@g = global i64 0\n{text}")).ok();
        let alone = run(&second);
        let combined = &alone[alone.find("define").unwrap()..];
        assert_ne!(combined, second);
        assert!(run(&format!("{first}{second}")).ends_with(combined), "{second}");
    }
}
