//! The comment above a fold: what the rule's author said, and the rule, as this member has it.

use rules_dsl::rule::Rule;
use rules_dsl::{Source, Written};

use crate::cpp::comment;
use crate::family::substituted;

pub fn quote(source: &Source, written: &Written, member: &Rule) -> String {
    let above = source.text[..written.span.start].lines().rev();
    let mut remarks: Vec<&str> = above.map_while(|line| line.trim().strip_prefix(';')).collect();
    remarks.reverse();
    let mut text = comment("///", &remarks.join(" "));
    if text.is_empty() {
        text = comment("///", &written.name);
    }
    text += if text.is_empty() { "" } else { "///\n" };
    let (mut is_shown, mut goes_on) = (true, false);
    for line in source.text[written.span.clone()].lines().map(str::trim) {
        if !goes_on {
            let narrows = |rest: &str| {
                member.preds.iter().any(|it| rest.split(' ').any(|word| word == it.name))
            };
            is_shown = match line.split_once(':') {
                Some(("Name" | "Fires" | "Keeps" | "Bound", _)) => false,
                Some(("For", rest)) => narrows(rest.split(" in ").next().unwrap_or(rest)),
                _ => true,
            };
        }
        goes_on = line.ends_with(',');
        if is_shown {
            text += &comment("///  ", &substituted(line, member));
        }
    }
    text
}
