//! What the prover said of a rule, from the object that `peep verify --json` prints.

use rules_dsl::rule::Span;
use rules_dsl::{Diagnostic, Repair};
use serde_json::Value;

use crate::finding::{Finding, Severity};

pub(crate) struct Verdict {
    severity: Severity,
    /// With no label, it is about the whole rule.
    diagnostic: Diagnostic,
    /// The domain, if it is proved.
    pub proved: Option<String>,
}

impl Verdict {
    /// From all that the prover printed.
    pub fn read(output: &str) -> Verdict {
        let object = output.lines().find_map(|line| serde_json::from_str::<Value>(line).ok());
        let object = object.unwrap_or_default();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        if let Some(domain) = text(&object["checked"]).filter(|_| object["verdict"] == "proved") {
            let diagnostic = Diagnostic::new(format!("proved: {domain}"));
            return Verdict { severity: Severity::Proved, diagnostic, proved: Some(domain) };
        }
        let title = text(&object["reason"]);
        let mut diagnostic = Diagnostic::new(
            title.unwrap_or_else(|| format!("the prover failed: {}", output.trim())),
        );
        if let Some(span) = span(&object["span"]) {
            diagnostic = diagnostic.at(span, text(&object["label"]).unwrap_or_default());
        }
        for key in ["for", "input", "match", "where", "source", "target", "note", "help"] {
            let note = text(&object["counterexample"][key]).or_else(|| text(&object[key]));
            diagnostic.notes.extend(note.map(|note| (key.into(), note)));
        }
        let repair = &object["repair"];
        diagnostic.repair = (span(&repair["remove"]).map(Repair::Remove))
            .or_else(|| text(&repair["append"]).map(Repair::Append))
            .or_else(|| text(&repair["require"]).map(Repair::Require));
        let is_wrong = object["verdict"] == "refuted" || object["verdict"] == "invalid";
        let severity = if is_wrong { Severity::Error } else { Severity::Warning };
        Verdict { severity, diagnostic, proved: None }
    }

    /// For the rule at `start`. What blames no part of it stands at its `heading`.
    pub fn finding(&self, start: usize, heading: Span) -> Finding {
        let finding = Finding::of(&self.diagnostic, self.severity, start);
        if finding.span.is_empty() { Finding { span: heading, ..finding } } else { finding }
    }

    pub fn repair(&self) -> Option<&Repair> {
        self.diagnostic.repair.as_ref()
    }
}

fn span(value: &Value) -> Option<Span> {
    Some(value[0].as_u64()? as usize..value[1].as_u64()? as usize)
}
