//! What an editor needs of a text that may be wrong: where its parts are, and the fixed words.

use crate::rule::Span;
use crate::syntax::layout;
pub use crate::syntax::layout::{Head, Line};
use crate::syntax::matchers::MATCHERS;

/// The lines of each rule. No rule is empty.
pub fn rules(text: &str) -> Vec<Vec<Line>> {
    layout::rules(text)
}

/// The stretches of a line, and of those that continue it, that are not comments.
pub fn code<'a>(text: &'a str, line: &Line) -> impl Iterator<Item = Span> + 'a {
    text[line.body.clone()].split_inclusive('\n').scan(line.body.start, |start, part| {
        let code = *start..*start + layout::without_comment(part).len();
        *start += part.len();
        Some(code)
    })
}

/// Each of LLVM's matchers, with the text that it stands for and any condition on that.
pub fn matchers() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    MATCHERS.iter().copied()
}
