//! What the compiler says of a bad call or a bad rule.

use std::fs;
use std::path::Path;

#[test]
fn errors_name_their_place() {
    // Rule files are named from the crate's folder, which here is the one that trybuild makes.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/rules-macro");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("typo.opt"), include_str!("bad/typo.opt")).unwrap();
    trybuild::TestCases::new().compile_fail("tests/bad/*.rs");
}
