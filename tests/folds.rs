//! What becomes of the core folds. After a change to the library, review with `cargo insta review`.

mod common;

/// The text of each function, from its `define` to its last instruction.
fn functions(module: &str) -> Vec<&str> {
    let starts = module.match_indices("\ndefine ").map(|(at, _)| &module[at + 1..]);
    starts.map(|rest| &rest[..rest.find("\n}").unwrap() + 2]).collect()
}

fn check(topic: &str) {
    let input = std::fs::read_to_string(format!("tests/data/folds/{topic}.ll")).unwrap();
    let output = common::peep(&["opt"], &input).ok();
    let (before, after) = (functions(&input), functions(&output));
    insta::assert_snapshot!(topic, after.join("\n\n"));
    let unchanged: Vec<_> = before.iter().filter(|function| after.contains(function)).collect();
    let unchanged: Vec<_> = unchanged.iter().filter_map(|text| text.lines().next()).collect();
    assert!(unchanged.is_empty(), "these do not fold: {unchanged:#?}");
}

macro_rules! topics {
    ($($topic:ident)*) => {$(
        #[test]
        fn $topic() {
            check(stringify!($topic));
        }
    )*};
}

topics!(sub icmp fcmp select constfold program lanes scalable casts inversions);
