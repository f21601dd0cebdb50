//! What tells the members of a family apart, for people to read.

use std::collections::HashSet;

use rules_dsl::rule::Rule;

use crate::names;

/// Each word of the family, with what it stands for in a member.
fn bindings(member: &Rule) -> Vec<(&str, &str)> {
    let mut depth = 0;
    let parts = member.member.split(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    parts.filter_map(|part| part.trim().split_once(" = ")).collect()
}

/// A line of a rule with a member's values in place of the family's words.
pub fn substituted(line: &str, member: &Rule) -> String {
    let bindings = bindings(member);
    let is_mark = |c: char| !c.is_alphanumeric() && !"_%.".contains(c);
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(is_mark);
        match bindings.iter().find(|binding| binding.0 == word) {
            Some((_, "_")) => piece[word.len()..].into(),
            Some((_, value)) => format!("{value}{}", &piece[word.len()..]),
            None => piece.to_owned(),
        }
    };
    line.split_inclusive(is_mark).map(piece).collect()
}

/// The rule's name for each member, with the few words that tell it apart, or else its number.
pub fn member_names(name: &str, members: &[Rule]) -> Vec<String> {
    let distinct = |names: &[String]| names.iter().collect::<HashSet<_>>().len();
    let is_word = |value: &str| {
        value.len() < 16 && value.chars().all(|c| c.is_ascii_alphabetic() || "_ ".contains(c))
    };
    let mut names = vec![name.to_owned(); members.len()];
    for at in 0..members.first().map_or(0, |first| bindings(first).len()) {
        let longer = members.iter().zip(&names).map(|(member, name)| {
            let (_, value) = *bindings(member).get(at).filter(|it| is_word(it.1))?;
            Some(names::snake(&format!("{name} {value}")))
        });
        let longer: Option<Vec<String>> = longer.collect();
        names = longer.filter(|longer| distinct(longer) > distinct(&names)).unwrap_or(names);
    }
    match distinct(&names) == members.len() {
        true => names,
        false => (1..=members.len()).map(|number| format!("{name}_{number}")).collect(),
    }
}
