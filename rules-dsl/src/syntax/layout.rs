//! Cuts a file into rules and each rule into lines. This cannot fail, so that a fault in one rule
//! stays in that rule.

use crate::rule::Span;

/// What a line begins with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// `Name:`.
    Name,
    /// `For:`.
    For,
    /// `Pre:`.
    Pre,
    /// `Bound:`.
    Bound,
    /// `Fires:`.
    Fires,
    /// `Keeps:`.
    Keeps,
    /// `=>`.
    Arrow,
    /// Anything else.
    Statement,
}

const HEADS: [(&str, Head); 7] = [
    ("Name:", Head::Name),
    ("For:", Head::For),
    ("Pre:", Head::Pre),
    ("Bound:", Head::Bound),
    ("Fires:", Head::Fires),
    ("Keeps:", Head::Keeps),
    ("=>", Head::Arrow),
];

/// A line with the lines that continue it, less the space and comments at either end.
#[derive(Clone, Debug)]
pub struct Line {
    /// What it begins with.
    pub head: Head,
    /// All of it.
    pub span: Span,
    /// What follows the head.
    pub body: Span,
    /// Counted from 1.
    pub number: usize,
}

/// The lines of each rule. No rule is empty.
pub(crate) fn rules(text: &str) -> Vec<Vec<Line>> {
    let mut rules: Vec<Vec<Line>> = Vec::new();
    for line in lines(text) {
        match rules.last_mut() {
            Some(rule) if line.head != Head::Name => rule.push(line),
            _ => rules.push(vec![line]),
        }
    }
    rules
}

/// Every line that holds more than a comment.
pub(crate) fn lines(text: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let (mut offset, mut open, mut unfinished) = (0, 0, false);
    for (index, raw) in text.split_inclusive('\n').enumerate() {
        let start = offset + raw.len() - raw.trim_start().len();
        offset += raw.len();
        let code = without_comment(raw.trim_start()).trim_end();
        if code.is_empty() {
            continue;
        }
        let end = start + code.len();
        let found = HEADS.into_iter().find(|(word, _)| code.starts_with(word));
        let (word, head) = found.unwrap_or(("", Head::Statement));
        let continues = found.is_none()
            && !defines(code)
            && (open > 0 || unfinished || code.starts_with(['&', '|']));
        match lines.last_mut() {
            Some(line) if continues && !matches!(line.head, Head::Name | Head::Arrow) => {
                (line.span.end, line.body.end) = (end, end);
            }
            _ => {
                let body = end - code[word.len()..].trim_start().len()..end;
                lines.push(Line { head, span: start..end, body, number: index + 1 });
                open = 0;
            }
        }
        open += code.matches('(').count() as isize - code.matches(')').count() as isize;
        unfinished = code.ends_with([',', '&', '|']) || code.ends_with("=>");
    }
    lines
}

/// In a name, only a `;` after a space begins a comment.
pub(crate) fn without_comment(line: &str) -> &str {
    let is_name = line.starts_with("Name:");
    let mut marks = line.match_indices(';').map(|(at, _)| &line[..at]);
    marks.find(|before| !is_name || before.ends_with([' ', '\t'])).unwrap_or(line)
}

/// Whether it begins `name =`, and so is no part of the line before even if that is unfinished.
fn defines(code: &str) -> bool {
    let rest = code.trim_start_matches(|c: char| c.is_alphanumeric() || "%_. \t".contains(c));
    rest.starts_with('=') && !rest.starts_with("==") && !rest.starts_with("=>")
}
