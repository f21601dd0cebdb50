//! The macro cannot watch a folder, so the list of files is kept by hand, and checked here.

use std::collections::BTreeSet;

use patterns::Library;

#[test]
fn every_rule_file_is_listed() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap();
    let names = folder.map(|entry| format!("rules/{}", entry.unwrap().file_name().display()));
    let on_disk: BTreeSet<String> = names.filter(|name| name.ends_with(".opt")).collect();
    let listed = Library::SOURCES.iter().map(|(name, _)| name.to_string()).collect();
    assert_eq!(on_disk, listed, "add the file to the list in patterns/src/lib.rs");
}

#[test]
fn names_are_unique() {
    let mut seen = BTreeSet::new();
    let all = Library::RULES.iter().chain(combiner_runtime::FOLDS);
    let repeated: Vec<_> = all.filter(|rule| !seen.insert(rule.name)).collect();
    assert!(repeated.is_empty(), "`--disable` and `peep why` go by name: {repeated:?}");
}
