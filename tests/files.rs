//! No command loses data: what each refuses to write, and how it writes the rest.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{PEEP, Run, run};

const MODULE: &str = "define i8 @f(i8 %x) {\n  %r = mul i8 %x, 4\n  ret i8 %r\n}\n";
const FOLDED: &str = "define i8 @f(i8 %x) {\n  %r = shl i8 %x, 2\n  ret i8 %r\n}\n";
const UNTIDY: &str = "Name: same\n%r=add %x,0\n=>\n%r=%x\n";

/// A module, rules and a test, with links to them.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::write(folder.0.path().join("in.ll"), MODULE).unwrap();
        fs::write(folder.0.path().join("a.opt"), UNTIDY).unwrap();
        let rest = "mkdir rules && cp a.opt rules/b.opt && cp a.opt locked.opt && chmod 444 locked.opt
            ln in.ll hard && ln -s in.ll soft && ln -s new dangling && ln -s new.bc coded && ln -s ring ring
            cp in.ll reduced.ll && printf '#!/bin/sh\\ngrep -q mul $1\\n' > test && chmod +x test";
        folder.shell(rest).ok();
        folder
    }

    fn shell(&self, script: &str) -> Run {
        let programs = Path::new(PEEP).parent().unwrap().to_str().unwrap();
        let script = format!("cd \"$0\" && PATH=$1:$PATH && export TMPDIR=$PWD || exit\n{script}");
        run("sh", &["-c", &script, self.0.path().to_str().unwrap(), programs], "")
    }

    /// Every name, with the text of each file.
    fn state(&self) -> Vec<(String, Option<String>)> {
        let entries = walkdir::WalkDir::new(&self.0).sort_by_file_name().into_iter();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.display().to_string(), fs::read_to_string(path).ok())).collect()
    }
}

#[test]
fn what_would_lose_data_is_refused_before_anything_changes() {
    let cases = [
        ("opt in.ll -o new --emit-rewrites rules/../in.ll", "overwrite the input"),
        ("opt in.ll --emit-rewrites hard", "overwrite the input"),
        ("opt --emit-rewrites soft < in.ll", "overwrite the input"),
        ("opt in.ll -o hard", "overwrite the input"),
        ("opt in.ll 1<> in.ll", "overwrite the input"),
        ("opt in.ll --rules a.opt -o ./a.opt", "overwrite a rule file"),
        ("opt in.ll --rules rules --emit-rewrites rules/b.opt", "overwrite a rule file"),
        ("opt in.ll -o new --emit-rewrites dangling", "another output"),
        ("opt in.ll --emit-rewrites a.opt >> a.opt", "another output"),
        ("opt in.ll -o locked.opt", "read-only"),
        ("opt in.ll -o new --emit-rewrites locked.opt", "read-only"),
        ("opt in.ll -o /dev/fd/3 3< a.opt", "read-only"),
        ("opt in.ll -o /dev/fd/97", "No such file"),
        ("opt in.ll -o new --emit-rewrites missing/log", "No such file"),
        ("opt in.ll --emit-rewrites coded", "bitcode"),
        ("opt in.ll -o rules", "directory"),
        ("opt in.ll -o new/", "directory"),
        ("opt in.ll -o ring", "symbolic links"),
        ("fmt a.opt locked.opt", "read-only"),
        ("fmt a.opt missing.opt", "cannot read missing.opt"),
        ("reduce reduced.ll --test test", "overwrite the input"),
        ("reduce in.ll --test test -o test", "overwrite a file of the test"),
        ("reduce in.ll --test sh --test-arg test -o test", "overwrite a file of the test"),
        ("reduce in.ll --test test --rules rules -o rules/b.opt", "overwrite a rule file"),
        ("reduce in.ll --test test -o locked.opt", "read-only"),
        ("reduce in.ll --test test -o new.bc", "bitcode"),
        ("reduce in.ll --test true", "accepts even an empty module"),
        ("reduce in.ll --test true -o in.ll", "accepts even an empty module"),
    ];
    let folder = Folder::new();
    let before = folder.state();
    for (arguments, cause) in cases {
        let refusal = folder.shell(&format!("peep {arguments}"));
        assert!(refusal.code == Some(2) && refusal.err.contains(cause), "{arguments}: {refusal:?}");
        assert_eq!(folder.state(), before, "{arguments}");
    }
}

#[test]
fn links_and_streams_are_written_through() {
    let framed = format!("before\n{FOLDED}after\n");
    let cases = [
        ("peep opt in.ll -o dangling && test -L dangling && cat new", FOLDED),
        ("peep opt in.ll -o soft && test -L soft && cat in.ll", FOLDED),
        ("peep opt -o in.ll < in.ll && cat in.ll", FOLDED),
        ("seq 99 > one && ln one two && peep opt in.ll -o one && cat two", FOLDED),
        ("chmod 640 a.opt && peep opt in.ll -o a.opt && ls -l a.opt | cut -c -10", "-rw-r-----\n"),
        ("(echo before; peep opt in.ll -o /dev/stdout; echo after) > log; cat log", &framed),
        ("(echo before >&3; peep opt in.ll -o /dev/fd/3; echo after >&3) 3> log; cat log", &framed),
        ("mkfifo pipe; cat pipe & peep opt in.ll -o pipe; wait; test -p pipe", FOLDED),
        ("ln a.opt two && peep fmt a.opt && peep fmt --check two", ""),
        ("peep reduce in.ll --test test -o /dev/stdout > log && grep -c mul log", "1\n"),
    ];
    for (script, expected) in cases {
        assert_eq!(Folder::new().shell(script).ok(), expected, "{script}");
    }
}

#[test]
fn manuals_are_written_all_or_none() {
    let folder = Folder::new();
    folder.shell("peep manuals share && cd share/man/man1 && echo old | tee *").ok();
    folder.shell("chmod 444 share/zsh/site-functions/_peep").ok();
    let before = folder.state();
    let refusal = folder.shell("peep manuals share");
    assert!(refusal.code == Some(2) && refusal.err.contains("read-only"), "{refusal:?}");
    assert_eq!(folder.state(), before);
}

/// The trace overfills its pipe, which holds the run still while the input changes.
#[test]
fn an_input_that_changes_during_the_run_is_an_error() {
    let module: String = (0..2000).map(|it| MODULE.replace("@f", &format!("@f{it}"))).collect();
    let module = module + &"; more than is read onto the heap\n".repeat(40_000);
    for change in [": > big.ll", "echo ';' 1<> big.ll"] {
        let folder = Folder::new();
        fs::write(folder.0.path().join("big.ll"), &module).unwrap();
        let script = format!(
            "touch -t 200001010000 big.ll
            (peep opt big.ll -o new --trace; echo exit $?) 2>&1 | (read line; {change}; tail -n 2)
            test ! -e new"
        );
        let expected = "error: big.ll: the input changed during the run\nexit 2\n";
        assert_eq!(folder.shell(&script).ok(), expected);
    }
}

/// A limit on the size of files kills the process in the middle of a write.
#[test]
#[cfg(target_os = "linux")]
fn a_write_that_is_killed_leaves_nothing() {
    let folder = Folder::new();
    let before = folder.state();
    let killed = folder.shell("ulimit -c 0; ulimit -f 0; peep opt in.ll -o a.opt; kill -l $?");
    assert_eq!(killed.ok(), "XFSZ\n");
    assert_eq!(folder.state(), before);
}

#[test]
fn a_reduction_that_is_signalled_leaves_nothing() {
    let folder = Folder::new();
    let before = folder.state();
    for (signal, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
        let mut peep = Command::new(PEEP);
        peep.args(["reduce", "in.ll", "--test", "sh", "--test-arg", "-c", "--test-arg"]);
        peep.arg(format!("touch $0.o; kill -{signal} $PPID; exit 1"));
        let ended = peep.current_dir(&folder.0).env("TMPDIR", folder.0.path()).output().unwrap();
        assert_eq!(ended.status.code(), code, "{ended:?}");
        let names = || fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().file_name());
        assert!(common::eventually(
            || names().all(|name| !name.as_encoded_bytes().starts_with(b"peep-"))
        ));
        assert_eq!(folder.state(), before, "{signal}");
    }
}
