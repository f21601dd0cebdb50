//! What an editor shows beside the text.

use rules_dsl::Diagnostic;
use rules_dsl::rule::Span;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The rule is ill-formed or wrong.
    Error,
    /// It is not proved, or does not work well with the others.
    Warning,
    /// It is proved.
    Proved,
}

/// Something to show beside the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What it is about.
    pub span: Span,
    /// How much it matters.
    pub severity: Severity,
    /// A title, and then any details on lines of their own.
    pub message: String,
}

impl Finding {
    /// The finding for a message whose spans count from `offset`.
    pub fn of(diagnostic: &Diagnostic, severity: Severity, offset: usize) -> Finding {
        let (span, label) = diagnostic.labels.first().cloned().unwrap_or_default();
        let label = if label.is_empty() { label } else { format!(" ({label})") };
        let notes = diagnostic.notes.iter().map(|(key, text)| format!("\n{key}: {}", text.trim()));
        let message = format!("{}{label}{}", diagnostic.title, notes.collect::<String>());
        Finding { span: offset + span.start..offset + span.end, severity, message }
    }
}
