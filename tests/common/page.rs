//! Following a page of the docs, as a reader would.
//!
//! A block of code whose heading has a name after its language is a file. One that is `console` has
//! commands after `$`, and what they print. One that is `sh` has commands that install or test, which
//! a script of the project's must run.

use std::path::Path;
use std::process::Command;

/// The scripts that install the project and run its tests.
const SCRIPTS: [&str; 2] = [include_str!("../../dist/check"), include_str!("../../.ci/run")];

/// Each block's heading and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The lines of code that neither [`follow`] nor a script takes.
pub fn neglected(page: &str) -> Vec<&str> {
    let is_in_a_script = |line: &str| {
        // A script may add options.
        let command = line.split(" #").next().unwrap().trim_end().trim_end_matches(')');
        let mut lines = SCRIPTS.iter().flat_map(|script| script.lines());
        lines.any(|line| {
            let rest = line.trim_start().trim_start_matches("step ").strip_prefix(command);
            rest.is_some_and(|rest| {
                rest.is_empty() || [")", " --", " \"${"].iter().any(|it| rest.starts_with(it))
            })
        })
    };
    let is_followed = |&(heading, text): &(&str, &str)| {
        heading.contains(' ') && !heading.starts_with("sh ")
            || heading == "console" && text.starts_with("$ ")
    };
    let others = blocks(page).filter(|block| !is_followed(block));
    others.flat_map(|(_, text)| text.lines()).filter(|line| !is_in_a_script(line)).collect()
}

/// Writes the page's files in a new folder and runs its commands there, with the programs under test
/// and these variables. Gives the number of commands, each of which has printed what the page shows.
pub fn follow(page: &str, variables: &[(&str, &str)]) -> usize {
    let programs = Path::new(super::PEEP).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let (folder, mut commands) = (tempfile::tempdir().unwrap(), 0);
    for (heading, text) in blocks(page) {
        if let Some((_, file)) = heading.split_once(' ') {
            std::fs::write(folder.path().join(file), text).unwrap();
        }
        for exchange in format!("\n{text}").split("\n$ ").skip(1).filter(|_| heading == "console") {
            let lines: Vec<&str> = exchange.lines().collect();
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec 2>&1; {}", lines[0])]).current_dir(&folder);
            shell.env("PATH", &path).envs(variables.iter().copied());
            let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
            let printed_lines: Vec<_> = printed.trim_end().lines().map(without_time).collect();
            assert!(agrees(&lines[1..], &printed_lines), "`{}` printed:\n{printed}", lines[0]);
            commands += 1;
        }
    }
    commands
}

/// A slow proof's verdict says how long it took, which depends on the machine.
fn without_time(line: &str) -> String {
    let parts = line.rsplit_once(", in ").and_then(|(a, b)| Some((a, b.split_once(" s [")?.1)));
    parts.map_or(line.into(), |(verdict, engines)| format!("{verdict} [{engines}"))
}

/// Whether `printed` is `shown`, in which a line `...` stands for any lines.
fn agrees(shown: &[&str], printed: &[String]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| agrees(rest, &printed[skipped..])),
        [first, rest @ ..] => {
            printed.first().is_some_and(|line| line.trim_end() == *first)
                && agrees(rest, &printed[1..])
        }
    }
}
