//! Any text loads as rules, each of which is well typed or has a message that can be shown.
//! If all are well typed, they still are once formatted, and formatting again changes nothing.

#![no_main]

use rules_dsl::{Diagnostic, Source, format, load};

fn show(diagnostic: &Diagnostic, source: &Source) {
    assert!(diagnostic.render(source).contains("fuzz.opt"));
}

/// The name and the number of members of each rule, if all are well typed.
fn summary(source: &Source) -> Option<Vec<(String, usize)>> {
    let mut summaries = Vec::new();
    for rule in load(source) {
        for example in &rule.examples {
            example.to_rule(source).inspect_err(|fault| show(fault, source)).ok();
        }
        let members = rule.members.inspect_err(|fault| show(fault, source)).ok();
        assert!(members.as_ref().is_none_or(|members| !members.is_empty()));
        summaries.push(members.map(|members| (rule.name, members.len())));
    }
    summaries.into_iter().collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.opt", text);
    match (summary(&source), format(&source)) {
        (Some(rules), Ok(formatted)) => {
            let again = Source::new("fuzz.opt", &formatted);
            if again.text != source.text {
                assert_eq!(summary(&again), Some(rules), "{formatted}");
                assert_eq!(format(&again).ok(), Some(formatted));
            }
        }
        (Some(_), Err(fault)) => panic!("good rules are not formatted: {}", fault.render(&source)),
        (None, Err(fault)) => show(&fault, &source),
        (None, Ok(_)) => {}
    }
});
