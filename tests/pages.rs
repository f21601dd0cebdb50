//! Follows the README and the tutorial: writes the files that they show, and runs their commands.
//! Also runs the pipeline of docs/opt.md.

#![cfg(unix)]

mod common;

use std::path::Path;

use common::page;

const README: &str = include_str!("../README.md");
const TUTORIAL: &str = include_str!("../docs/tutorial.md");

fn has_tools() -> bool {
    let prover = Path::new(common::PEEP).with_file_name("peep-verify");
    ["clang-22", "opt-22", "llc-22", prover.to_str().unwrap()].into_iter().all(test_needs::tool)
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    if has_tools() {
        assert!(page::follow(TUTORIAL, &[]) >= 8);
    }
}

#[test]
fn the_readme_prints_what_it_shows() {
    if let Some(plugin) = has_tools().then(common::plugin).flatten() {
        assert!(page::follow(README, &[("PLUGIN", plugin)]) >= 4);
    }
}

#[test]
fn something_runs_each_of_their_commands() {
    assert_eq!([README, TUTORIAL].map(page::neglected), [[""; 0]; 2]);
    let page = "```sh\n./x test  # CI\n./x tes\n```\n```\npeep opt\n```\n```console\npeep fmt\n```";
    assert_eq!(page::neglected(page), ["./x tes", "peep opt", "peep fmt"]);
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
