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
