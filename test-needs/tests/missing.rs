//! What is missing fails a test in CI, and only there.

use std::env;
use std::process::Command;

/// The test runs itself again as a child, which does the asking.
#[test]
fn only_ci_fails() {
    match env::var("NEEDED").as_deref() {
        Ok("tool") => return assert!(!test_needs::tool("./no-such-program")),
        Ok(_) => return assert_eq!(test_needs::data("no-such-data"), None),
        Err(_) => {}
    }
    for needed in ["tool", "data"] {
        let mut child = Command::new(env::current_exe().unwrap());
        let local = child.env("NEEDED", needed).env_remove("CI").output().unwrap();
        assert!(local.status.success() && local.stderr.starts_with(b"skipped: "), "{local:?}");
        assert!(!child.env("CI", "true").output().unwrap().status.success());
    }
}
