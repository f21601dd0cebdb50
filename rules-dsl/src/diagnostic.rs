//! Messages that point at a rule's text.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Source;
use crate::rule::Span;

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// An error or a warning about a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What is wrong, in one line.
    pub title: String,
    /// Places in the text, each with a label. The first is the main one.
    pub labels: Vec<(Span, String)>,
    /// The `= key: text` lines at the end.
    pub notes: Vec<(String, String)>,
    /// What the `help` note says to do, for an editor to do it.
    pub repair: Option<Repair>,
    severity: Severity,
}

/// A change to a rule's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    /// Removes the flag that is written here.
    Remove(Span),
    /// Adds these lines to the target.
    Append(String),
    /// Adds this clause to the precondition.
    Require(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Severity {
    Error,
    Warning,
    Remark,
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn new(title: impl Into<String>) -> Diagnostic {
        let (labels, notes, repair) = Default::default();
        Diagnostic { title: title.into(), labels, notes, repair, severity: Severity::Error }
    }

    /// Makes it a warning.
    #[must_use]
    pub fn warning(self) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self }
    }

    /// Makes it a note, which reports no fault.
    #[must_use]
    pub fn remark(self) -> Diagnostic {
        Diagnostic { severity: Severity::Remark, ..self }
    }

    /// Points at `span`. The label may be empty.
    #[must_use]
    pub fn at(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.labels.push((span, label.into()));
        self
    }

    /// Adds the line `= key: text`.
    #[must_use]
    pub fn note(mut self, key: impl Into<String>, text: impl Into<String>) -> Diagnostic {
        self.notes.push((key.into(), text.into()));
        self
    }

    pub(crate) fn help(self, text: impl Into<String>) -> Diagnostic {
        self.note("help", text)
    }

    /// Suggests the one of `known` that `word` is most likely a misspelling of.
    pub(crate) fn suggest<'a>(self, word: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let word = word.to_lowercase();
        let scored = known.map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
        match scored.min() {
            Some((distance, name)) if distance <= word.len().div_ceil(3) => {
                self.help(format!("did you mean `{name}`?"))
            }
            _ => self,
        }
    }

    /// The message as plain text, with no final newline.
    pub fn render(&self, source: &Source) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Remark => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.title));
        if !self.labels.is_empty() {
            group = group.element(self.snippet(source));
        }
        for (key, text) in &self.notes {
            group = group.element(Level::NOTE.with_name(key.as_str()).message(text));
        }
        Renderer::plain().render(&[group])
    }

    /// Only the lines pointed at are handed over, since the renderer's work grows with its text.
    fn snippet<'a>(&'a self, source: &'a Source) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        let text = &source.text;
        let place = |offset: usize| text.floor_char_boundary(offset);
        let first = self.labels.iter().map(|(span, _)| place(span.start)).min().unwrap_or(0);
        let last = self.labels.iter().map(|(span, _)| place(span.end)).fold(first, usize::max);
        let start = text[..first].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[last..].find('\n').map_or(text.len(), |newline| last + newline + 1);
        let annotations = self.labels.iter().enumerate().map(|(index, (span, label))| {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let annotation = kind.span(place(span.start) - start..place(span.end) - start);
            if label.is_empty() { annotation } else { annotation.label(label) }
        });
        Snippet::source(&text[start..end])
            .path(&source.name)
            .line_start(source.line_of(start))
            .annotations(annotations)
    }
}

/// An error at `span`.
pub(crate) fn error(span: &Span, title: impl Into<String>) -> Diagnostic {
    Diagnostic::new(title).at(span.clone(), "")
}
