//! `peep export` writes only what is proved, and only over what it wrote.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{PEEP, Run};
use tempfile::TempDir;

const RIGHT: &str = "Name: halve\nPre: isPowerOf2(C)\n%r = udiv %x, C\n=>\n%r = lshr %x, log2(C)\n";
const WRONG: &str = "Name: add_is_or\n%r = add %x, %y\n=>\n%r = or %x, %y\n";
const REFUSED: &str = "Name: twice_reversed\n%r = reverse (reverse %x)\n=>\n%r = %x\n";

fn peep(folder: &TempDir, arguments: &[&str]) -> Run {
    let mut command = Command::new(PEEP);
    command.args(arguments).current_dir(folder.path()).env("PEEP_CACHE", "cache");
    let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

fn export(folder: &TempDir, rules: &str, options: &[&str]) -> Run {
    fs::write(folder.path().join("rules.opt"), rules).unwrap();
    peep(folder, &[&["export", "--to", "llvm", "rules.opt", "-o", "out"], options].concat())
}

fn has_prover() -> bool {
    test_needs::tool(Path::new(PEEP).with_file_name("peep-verify"))
}

fn read(folder: &TempDir, path: &str) -> String {
    fs::read_to_string(folder.path().join(path)).unwrap()
}

#[test]
fn a_proved_rule_gets_its_code_its_test_and_its_pair() {
    if !has_prover() {
        return;
    }
    let folder = TempDir::new().unwrap();
    let run = export(&folder, &format!("{RIGHT}\n{REFUSED}"), &[]);
    assert!(run.err.contains("`twice_reversed` is not exported: `reverse` mixes lanes"), "{run:?}");
    assert!(run.err.contains("exported 1 of 2 rules"), "{run:?}");
    run.ok();
    assert!(read(&folder, "out/Folds.cpp").contains("Builder.CreateLShr(X, C->logBase2())"));
    assert!(read(&folder, "out/test/halve.ll").contains("= lshr "));
    assert!(read(&folder, "out/proofs/halve.ll").contains("@tgt("));
    peep(&folder, &["verify", "out/proofs"]).ok();
}

#[test]
fn a_wrong_rule_stops_the_export() {
    if !has_prover() {
        return;
    }
    let folder = TempDir::new().unwrap();
    let run = export(&folder, &format!("{RIGHT}\n{WRONG}"), &[]);
    assert_eq!(run.code, Some(1), "{run:?}");
    assert!(run.err.contains("so none was exported"), "{run:?}");
    assert!(!folder.path().join("out").exists());

    let run = export(&folder, &format!("{RIGHT}\n{WRONG}"), &["--rule", "add_is_or"]);
    let line = RIGHT.lines().count() + 1 + WRONG.lines().count();
    assert!(run.code == Some(1) && run.err.contains(&format!(".opt:{line}:")), "{run:?}");
}

#[test]
fn a_rule_that_is_not_asked_for_needs_no_proof() {
    if !has_prover() {
        return;
    }
    let folder = TempDir::new().unwrap();
    export(&folder, &format!("{WRONG}\n{RIGHT}\n{WRONG}"), &["--rule", "halve"]).ok();
    let code = read(&folder, "out/Folds.cpp");
    assert!(code.contains("Halve") && !code.contains("AddIsOr"), "{code}");
}

#[test]
fn code_with_no_proof_says_so() {
    let folder = TempDir::new().unwrap();
    export(&folder, &format!("{RIGHT}\n{WRONG}"), &["--unproved", "--rule", "add_is_or"]).ok();
    let code = read(&folder, "out/Folds.cpp");
    assert!(code.contains("NOT proved") && !code.contains("is proved") && !code.contains("Halve"));
    assert!(!folder.path().join("out/proofs").exists());
}

#[test]
fn only_an_earlier_export_is_overwritten() {
    let folder = TempDir::new().unwrap();
    export(&folder, RIGHT, &["--unproved"]).ok();
    export(&folder, WRONG, &["--unproved"]).ok();
    assert!(!read(&folder, "out/Makefile").contains("halve"));
    fs::write(folder.path().join("out/Makefile"), "mine").unwrap();
    let run = export(&folder, RIGHT, &["--unproved"]);
    assert!(run.code == Some(2) && run.err.contains("out/Makefile: it is there"), "{run:?}");
    assert_eq!(read(&folder, "out/Makefile"), "mine");
    assert!(read(&folder, "out/Folds.cpp").contains("AddIsOr"));
}

#[test]
fn nothing_to_export_is_an_error() {
    let folder = TempDir::new().unwrap();
    for (rules, options) in [(REFUSED, &[][..]), ("", &[]), (RIGHT, &["--rule", "other"])] {
        let run = export(&folder, rules, &[&["--unproved"], options].concat());
        assert!(run.code == Some(2) && run.err.contains("there is no rule"), "{run:?}");
        assert!(!folder.path().join("out").exists());
    }
}
