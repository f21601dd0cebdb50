//! The text of a rule file.

use crate::syntax::layout;

/// A rule file.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// The text, which spans index.
    pub text: String,
    /// Where each line ends, so that no message has to count the lines before its own.
    newlines: Vec<usize>,
}

impl Source {
    /// A file with this text, less any byte-order mark, and with each line ending in `\n`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        let text: String = text.into();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let newlines = text.match_indices('\n').map(|(at, _)| at).collect();
        Source { name: name.into(), text, newlines }
    }

    /// Whether it holds more than comments.
    pub fn has_rules(&self) -> bool {
        self.text.lines().any(|line| !layout::without_comment(line.trim()).is_empty())
    }

    /// The number of the line that holds the byte at `offset`, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        1 + self.newlines.partition_point(|&newline| newline < offset)
    }
}
