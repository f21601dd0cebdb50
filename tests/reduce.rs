//! `peep reduce` with test programs, and with the tests that are built in.

mod common;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use common::{PEEP, Run, eventually, peep};
use rustix::process::{Pid, Signal, kill_process};

const MODULE: &str = "\
define i8 @first(i8 %x) {
  %y = shl i8 %x, 1
  ret i8 %y
}

define i8 @second(i8 %x, i8 %y) {
  %a = xor i8 %x, 5
  %b = udiv i8 %a, %y
  %c = add i8 %b, %x
  ret i8 %c
}
";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::write(folder.path("in.ll"), MODULE).unwrap();
        folder
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    fn reduce(&self, more: &[&str]) -> Run {
        peep(&[&["reduce", &self.path("in.ll"), "-o", &self.path("out.ll")], more].concat(), "")
    }

    fn result(&self) -> String {
        fs::read_to_string(self.path("out.ll")).unwrap()
    }
}

/// The arguments that make a shell command the test. The candidate is its `$0`.
fn shell(command: &str) -> [&str; 6] {
    ["--test", "sh", "--test-arg", "-c", "--test-arg", command]
}

fn has_ended(pid_file: &str) -> bool {
    let stat =
        PathBuf::from("/proc").join(fs::read_to_string(pid_file).unwrap().trim()).join("stat");
    eventually(|| fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z ")))
}

#[test]
fn a_program_decides_what_stays() {
    let folder = Folder::new();
    for jobs in ["1", "3"] {
        folder.reduce(&[&shell("grep -q udiv $0")[..], &["-j", jobs]].concat()).ok();
        assert_eq!(folder.result(), "define i8 @second() {\n  %b = udiv i8 0, 0\n  ret i8 0\n}\n");
    }
}

#[test]
fn passes_are_chosen_by_name() {
    let folder = Folder::new();
    folder.reduce(&["--test", "true", "--passes", "operands-one"]).ok();
    assert!(folder.result().contains("%y = shl i8 1, 1\n  ret i8 1"), "{}", folder.result());
    assert_eq!(folder.reduce(&["--test", "true", "--passes", "everything"]).code, Some(2));
}

#[test]
fn a_dull_input_or_a_missing_test_exits_2_and_writes_nothing() {
    let folder = Folder::new();
    let cases: [(&[&str], &str); 6] = [
        (&["--test", "false"], "the input is not interesting to begin with"),
        (&shell("echo out; echo err >&2; exit 7"), "exit status: 7, and printed:\nout\nerr"),
        (&["--changes-meaning"], "no change of meaning is found"),
        (&["--fires", "sub_of_nots"], "`sub_of_nots` does not fire"),
        (&["--test", "./missing"], "cannot run ./missing"),
        (&["--fires", "missing"], "there is no rule or fold named `missing`"),
    ];
    for (arguments, message) in cases {
        let refusal = folder.reduce(arguments);
        assert!(refusal.code == Some(2) && refusal.err.contains(message), "{refusal:?}");
    }
    assert!(!fs::exists(folder.path("out.ll")).unwrap());
}

#[test]
fn a_timeout_stops_the_test_and_its_children() {
    let folder = Folder::new();
    let hang = format!("sleep 600 & echo $! > {}; wait", folder.path("pid"));
    let refusal = folder.reduce(&[&shell(&hang)[..], &["--timeout", "1"]].concat());
    assert!(refusal.code == Some(2) && refusal.err.contains("the test timed out"), "{refusal:?}");
    assert!(has_ended(&folder.path("pid")));
}

#[test]
fn an_interruption_leaves_the_best_so_far() {
    let folder = Folder::new();
    let pid = folder.path("pid");
    let test = format!(
        "grep -q udiv $0 && exit; grep -q @second $0 || exit; sleep 600 & echo $! > {pid}; wait"
    );
    let files = ["reduce", &folder.path("in.ll"), "-o", &folder.path("out.ll")];
    let mut child = Command::new(PEEP).args(files).args(shell(&test)).spawn().unwrap();
    assert!(eventually(|| fs::read_to_string(&pid).is_ok_and(|pid| pid.ends_with('\n'))));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folder.result(), MODULE[MODULE.find("define i8 @second").unwrap()..]);
    assert!(has_ended(&pid));
}

#[test]
fn a_rule_is_the_test() {
    let folder = Folder::new();
    let rules = folder.path("wrong.opt");
    fs::write(&rules, "Name: wrong\n%r = udiv %x, %y\n=>\n%r = sdiv %x, %y\n").unwrap();
    for test in [&["--fires", "wrong"][..], &["--changes-meaning"]] {
        folder.reduce(&[test, &["--rules", &rules]].concat()).ok();
        let result = folder.result();
        assert!(result.contains("udiv") && result.lines().count() == 4, "{result}");
    }
}
