//! Exported rules compile, pass their own tests, and do what the combiner does.
//!
//! `cargo test -p export --test llvm -- --ignored --nocapture` checks the whole library.

mod agreement;
mod project;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use project::{Project, RuleFile, has_llvm};
use rules_dsl::Source;

fn parsed(path: &Path) -> RuleFile {
    let name = path.file_name().unwrap().to_string_lossy();
    let source = Source::new(name, fs::read_to_string(path).unwrap());
    let rules = rules_dsl::load(&source);
    assert_eq!(rules_dsl::faults(&source, &rules).collect::<Vec<_>>().join("\n"), "");
    (source, rules)
}

fn data(name: &str) -> RuleFile {
    parsed(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name))
}

/// The library's rules that `keep` takes, given their places.
fn library(mut keep: impl FnMut(usize) -> bool) -> Vec<RuleFile> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../patterns/rules");
    let mut files: Vec<_> =
        rules_dsl::files::find(&folder).unwrap().iter().map(|it| parsed(it)).collect();
    let mut places = 0..;
    files.iter_mut().for_each(|(_, rules)| rules.retain(|_| places.next().is_some_and(&mut keep)));
    files
}

/// Builds the rules, runs their tests and compares them with the combiner. Gives what went wrong.
fn check(project: &Project, files: &[RuleFile], tally: &mut BTreeMap<&str, usize>) -> Vec<String> {
    if let Err(fault) = project.make("Folds.so") {
        return vec![fault];
    }
    let mut faults: Vec<String> = project.make("check").err().into_iter().collect();
    for (written, name) in files.iter().flat_map(|file| &file.1).zip(&project.export.names) {
        *tally
            .entry(if name.is_some() { "rules exported" } else { "rules refused" })
            .or_default() += 1;
        if let Some(name) = name {
            faults.extend(agreement::compare(project, name, written, tally));
        }
    }
    faults
}

#[test]
fn a_sample_builds_passes_its_tests_and_agrees_with_the_combiner() {
    if !has_llvm() {
        return;
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut files = library(|_| rng.usize(..60) == 0);
    files.extend([data("kinds.opt"), data("hostile.opt"), data("edges.opt")]);
    let mut project = Project::new("sample");
    project.export(&files);
    let mut tally = BTreeMap::new();
    assert_eq!(check(&project, &files, &mut tally).join("\n"), "");
    assert!(tally["rules exported"] > 30 && tally["witnesses: same"] > 100, "{tally:?}");
    project.passes(include_str!("../data/edges.ll")).unwrap_or_else(|fault| panic!("{fault}"));
}

#[test]
#[ignore = "takes minutes"]
fn the_library_builds_passes_its_tests_and_agrees_with_the_combiner() {
    const PARTS: usize = 8;
    assert!(has_llvm());
    let only = std::env::var("EXPORT_PARTS").ok();
    let is_wanted = |part: &usize| only.as_ref().is_none_or(|it| it.contains(&part.to_string()));
    let (mut project, mut tally, mut faults) =
        (Project::new("library"), BTreeMap::new(), Vec::new());
    for part in (0..PARTS).filter(is_wanted) {
        let files = library(|place| place % PARTS == part);
        project.export(&files);
        project
            .export
            .warnings
            .iter()
            .for_each(|it| println!("{}", it.lines().next().unwrap_or("")));
        let found = check(&project, &files, &mut tally);
        println!("{}\nafter part {part}: {tally:#?}", found.join("\n"));
        faults.extend(found);
    }
    assert_eq!(faults.len(), 0);
    assert!(tally["rules exported"] * 15 >= tally["rules refused"] * 85);
}

#[test]
fn each_kind_of_rule_reads_as_if_written_by_hand() {
    let export = export::to_llvm(&[data("kinds.opt")], &export::Options::default()).unwrap();
    assert_eq!(export.warnings.join("\n"), "");
    insta::assert_snapshot!("folds", export.files["Folds.cpp"]);
    insta::assert_snapshot!("test", export.files["test/masked_sum.ll"]);
}

#[test]
fn each_refusal_has_its_reason() {
    let export = export::to_llvm(&[data("refused.opt")], &export::Options::default()).unwrap();
    assert!(export.names.iter().all(Option::is_none));
    insta::assert_snapshot!("refusals", export.warnings.join("\n"));
}

#[test]
fn a_user_s_text_stays_text() {
    let export = export::to_llvm(&[data("hostile.opt")], &export::Options::default()).unwrap();
    assert_eq!(export.warnings.join("\n"), "");
    for (path, text) in &export.files {
        assert!(path.chars().all(|c| c.is_ascii_alphanumeric() || "_./".contains(c)), "{path}");
        assert!(!path.contains("..") && path.len() < 120, "{path}");
        let is_comment = |line: &str| path == "Folds.cpp" && line.starts_with("///");
        assert!(text.lines().all(|line| is_comment(line) || !line.contains("injected")), "{text}");
    }
    insta::assert_snapshot!("hostile", export.files["Folds.cpp"]);
}
