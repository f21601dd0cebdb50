//! Follows docs/tutorial.md: writes the files that it shows, and runs its commands. Also runs the
//! pipeline of docs/opt.md.

#![cfg(unix)]

mod common;

use std::path::Path;
use std::process::Command;

/// Whether `printed` is `shown`, in which a line `...` stands for any lines.
fn agrees(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| agrees(rest, &printed[skipped..])),
        [first, rest @ ..] => {
            printed.first().is_some_and(|line| line.trim_end() == *first)
                && agrees(rest, &printed[1..])
        }
    }
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let programs = Path::new(common::PEEP).parent().unwrap();
    let prover = programs.join("peep-verify");
    if !["clang-22", "opt-22", "llc-22", prover.to_str().unwrap()].into_iter().all(test_needs::tool)
    {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut commands = 0;
    for block in include_str!("../docs/tutorial.md").split("```").skip(1).step_by(2) {
        let (heading, text) = block.split_once('\n').unwrap();
        if let Some((_, file)) = heading.split_once(' ') {
            std::fs::write(folder.path().join(file), text).unwrap();
        }
        for exchange in format!("\n{text}").split("\n$ ").skip(1).filter(|_| heading == "console") {
            let lines: Vec<&str> = exchange.lines().collect();
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>&1; {}", lines[0])]).current_dir(&folder);
            let printed =
                String::from_utf8(shell.env("PATH", &path).output().unwrap().stdout).unwrap();
            let printed_lines: Vec<&str> = printed.trim_end().lines().collect();
            assert!(agrees(&lines[1..], &printed_lines), "`{}` printed:\n{printed}", lines[0]);
            commands += 1;
        }
    }
    assert!(commands >= 8, "only {commands} commands were run");
}

#[test]
fn the_pipeline_makes_a_program_that_runs() {
    if !["clang-22", "opt-22", "llc-22"].into_iter().all(test_needs::tool) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    // The address of the string is what a link needs to be position-independent.
    let program = "#include <stdio.h>\nint main(int n, char **v) { printf(\"is %d\", n * 4); }\n";
    std::fs::write(folder.path().join("f.c"), program).unwrap();
    let lines = include_str!("../docs/opt.md").lines().filter(|line| line.starts_with("clang "));
    let script = format!(
        "set -e; cd \"$0\"; PEEP=$1
        alias clang=clang-22 opt=opt-22 llc=llc-22 peep='\"$PEEP\"'\n{}\n./f",
        lines.collect::<Vec<_>>().join("\n")
    );
    let arguments = ["-c", &script, folder.path().to_str().unwrap(), common::PEEP];
    assert_eq!(common::run("sh", &arguments, "").ok(), "is 4");
}
