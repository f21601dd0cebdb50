//! A rule as text, which is the form in which it is changed, proved and shown.

use rules_dsl::rule::Rule;
use rules_dsl::{Source, Written, load};

/// The text of one well-formed rule, and its members, whose spans are in that text.
#[derive(Clone)]
pub struct Draft {
    pub text: String,
    pub members: Vec<Rule>,
}

impl Draft {
    pub fn new(text: String) -> Option<Draft> {
        let [written] = <[Written; 1]>::try_from(load(&Source::new("", text.as_str()))).ok()?;
        Some(Draft { members: written.members.ok()?, text })
    }

    /// The rule with another `Pre:` line, after any that it has.
    pub fn with_precondition(&self, condition: &str) -> Option<Draft> {
        let source = self.members[0].source().filter(|(_, node)| !node.span.is_empty());
        let first = source.map(|(_, node)| node.span.start).min()?;
        let mut starts = self.text[..first].match_indices('\n').map(|(at, _)| at + 1).rev();
        let at = starts.find(|&at| self.text[at..].trim_start().starts_with('%')).unwrap_or(0);
        Draft::new(format!("{}Pre: {condition}\n{}", &self.text[..at], &self.text[at..]))
    }
}

/// A rule that has been proved as it is written, and what to say of it.
#[derive(Clone)]
pub struct Proposal {
    pub notes: Vec<String>,
    pub draft: Draft,
}

/// Takes each proposal as it is proved. A later one is better.
pub type Offer<'a> = &'a dyn Fn(Proposal);
