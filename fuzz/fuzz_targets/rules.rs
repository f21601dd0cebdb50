//! Any text loads as rules, each of which is well typed or has a message that can be shown.

#![no_main]

use rules_dsl::{Source, load};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.opt", text);
    for rule in load(&source) {
        match rule.members {
            Ok(members) => assert!(!members.is_empty()),
            Err(diagnostic) => assert!(diagnostic.render(&source).contains("fuzz.opt")),
        }
    }
});
