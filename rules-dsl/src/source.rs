//! The text of a rule file.

/// A rule file.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// The text, which spans index.
    pub text: String,
}

impl Source {
    /// A file with this text, less any byte-order mark, and with each line ending in `\n`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        let text: String = text.into();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Source { name: name.into(), text }
    }
}
