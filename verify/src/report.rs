//! Verdicts, and how they are shown.

use std::collections::BTreeSet;
use std::fmt;

use ops::Kind;
use rules_dsl::rule::{NodeKind, Rule, Typing};
use rules_dsl::{Diagnostic, Source, Written};
use serde_json::json;

/// What is known of a rule, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// It is right at every typing checked.
    Proved,
    /// It is proved to the width of its `Bound:`, and tested above it.
    Bounded,
    /// The solver did not finish.
    Unknown,
    /// It is ill-formed, never applies, or is outside what can be proved.
    Invalid,
    /// It is wrong, and the evaluator has replayed a counterexample.
    Refuted,
}

impl Verdict {
    /// The exit code of a run whose worst verdict this is.
    pub fn exit_code(self) -> u8 {
        match self {
            Verdict::Proved | Verdict::Bounded => 0,
            Verdict::Refuted => 1,
            Verdict::Invalid => 2,
            Verdict::Unknown => 3,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The verdict on a rule as written, with its evidence.
#[derive(Clone, Debug)]
pub struct Report {
    /// For a family, the verdict on its first member that fails, or else the worst.
    pub verdict: Verdict,
    /// The types at which a rule that holds was checked.
    pub checked: String,
    /// What is wrong with a rule that does not.
    pub diagnostic: Option<Diagnostic>,
}

impl Report {
    pub(crate) fn failed(verdict: Verdict, diagnostic: Diagnostic) -> Report {
        Report { verdict, checked: String::new(), diagnostic: Some(diagnostic) }
    }

    pub(crate) fn json(&self, source: &Source, written: &Written) -> serde_json::Value {
        let mut object = json!({
            "name": written.name,
            "file": source.name,
            "line": written.line,
            "verdict": self.verdict.to_string(),
        });
        let Some(diagnostic) = &self.diagnostic else {
            object["checked"] = json!(self.checked);
            return object;
        };
        object["reason"] = json!(diagnostic.title);
        object["message"] = json!(diagnostic.render(source));
        for (key, text) in &diagnostic.notes {
            match key.as_str() {
                "input" | "match" | "source" | "target" => {
                    object["counterexample"][key] = json!(text.trim())
                }
                _ => object[key] = json!(text),
            }
        }
        object
    }
}

/// The types that a rule's values had in these typings: `i1-i9, i16, half`.
pub(crate) fn summarise(rule: &Rule, typings: &[Typing]) -> String {
    let values = rule
        .nodes
        .iter()
        .filter(|it| matches!(it.kind, NodeKind::Input | NodeKind::Symbol | NodeKind::Inst(_)));
    let mut values: Vec<_> =
        values.map(|node| rules_dsl::rule::Ty { pair: false, ..node.ty }).collect();
    let lanes = typings.iter().flat_map(|it| values.iter().map(|&ty| it.of(ty).lanes()));
    let lanes: BTreeSet<_> = lanes.filter(|it| it.is_vector()).map(|it| it.count()).collect();
    let is_number = |ty: &rules_dsl::rule::Ty| {
        rule.types.scalars[ty.scalar.0].single() != Some(ops::Type::BOOL)
    };
    if values.iter().any(is_number) {
        values.retain(is_number);
    }
    let types = typings.iter().flat_map(|it| values.iter().map(|&ty| it.of(ty).scalar()));
    let types: BTreeSet<_> = types.map(|ty| (ty.kind(), ty.width(), ty)).collect();
    let types: Vec<_> = types.into_iter().collect();
    let runs = types.chunk_by(|a, b| a.0 == b.0 && a.1 + 1 == b.1).map(|run| match run {
        [(Kind::Ptr, width, _)] => format!("{width}-bit ptr"),
        [first, _, .., last] => format!("{}-{}", first.2, last.2),
        _ => run.iter().map(|it| it.2.to_string()).collect::<Vec<_>>().join(", "),
    });
    let mut text = runs.collect::<Vec<_>>().join(", ");
    if !lanes.is_empty() {
        let counts: Vec<_> = lanes.iter().map(usize::to_string).collect();
        text += &format!(" in {} lanes", counts.join(", "));
    }
    format!("{text} ({} typing{})", typings.len(), if typings.len() == 1 { "" } else { "s" })
}
