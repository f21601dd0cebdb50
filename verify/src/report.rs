//! Verdicts, and how they are shown.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ops::{Kind, Type};
use rules_dsl::rule::{Node, NodeKind, Rule, Shape, Typing};
use rules_dsl::{Diagnostic, Repair, Source};
use serde_json::json;

use crate::any_width::Method;
use crate::record::Record;
use crate::solve::Credits;

/// What is known of a rule, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// It is right at every typing at which it fires.
    Proved,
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
            Verdict::Proved => 0,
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
    /// The domain of a rule that holds.
    pub checked: String,
    /// How it is proved for every width, with no upper limit, if it is.
    pub any_width: Option<Method>,
    /// The engines that proved it, or that found its counterexample.
    pub engines: Credits,
    /// Whether Z3 alone is known to prove it at its small widths.
    pub z3_agrees: bool,
    /// What `--all-widths` found outside it.
    pub outside: Option<String>,
    /// What is wrong with a rule that does not.
    pub diagnostic: Option<Diagnostic>,
}

impl From<Record> for Report {
    fn from(Record { domain, any_width, engines, z3_agrees }: Record) -> Report {
        Report { any_width, z3_agrees: z3_agrees == Some(true), ..Report::proved(domain, engines) }
    }
}

impl Report {
    pub(crate) fn proved(checked: String, engines: Credits) -> Report {
        Report {
            verdict: Verdict::Proved,
            checked,
            any_width: None,
            engines,
            z3_agrees: false,
            outside: None,
            diagnostic: None,
        }
    }

    pub(crate) fn failed(verdict: Verdict, diagnostic: Diagnostic) -> Report {
        let blank = Report::proved(String::new(), Credits::empty());
        Report { verdict, diagnostic: Some(diagnostic), ..blank }
    }

    /// The same, with the engines that found its counterexample, if it has one.
    pub(crate) fn found_by(self, engines: Credits) -> Report {
        if self.verdict == Verdict::Refuted { Report { engines, ..self } } else { self }
    }

    pub(crate) fn json(
        &self,
        name: &str,
        (file, line): (&str, usize),
        source: &Source,
    ) -> serde_json::Value {
        let mut object = json!({
            "name": name,
            "file": file,
            "line": line,
            "verdict": self.verdict.to_string(),
            "engines": self.engines.names(),
        });
        let Some(diagnostic) = &self.diagnostic else {
            object["checked"] = json!(self.checked);
            object["any_width"] = json!(self.any_width.is_some());
            if let Some(method) = self.any_width {
                object["method"] = json!(method.name());
            }
            if let Some(outside) = &self.outside {
                object["outside"] = json!(outside);
            }
            return object;
        };
        object["reason"] = json!(diagnostic.title);
        object["message"] = json!(diagnostic.render(source));
        if let Some((span, label)) = diagnostic.labels.first() {
            (object["span"], object["label"]) = (json!([span.start, span.end]), json!(label));
        }
        if let Some(repair) = &diagnostic.repair {
            object["repair"] = match repair {
                Repair::Remove(span) => json!({ "remove": [span.start, span.end] }),
                Repair::Append(lines) => json!({ "append": lines }),
                Repair::Require(clause) => json!({ "require": clause }),
            };
        }
        for (key, text) in &diagnostic.notes {
            match key.as_str() {
                "input" | "path" | "match" | "source" | "target" => {
                    object["counterexample"][key] = json!(text.trim())
                }
                _ => object[key] = json!(text),
            }
        }
        object
    }
}

/// A domain, given its typings: `i1-i64, i128, half (66 typings)`. With several type variables, it
/// names a value of each.
pub(crate) fn summarise(rule: &Rule, typings: &[Typing]) -> String {
    let is_value =
        |it: &&Node| matches!(it.kind, NodeKind::Input | NodeKind::Symbol | NodeKind::Inst(_));
    let mut values: Vec<_> = rule.nodes.iter().filter(is_value).collect();
    let shapes: BTreeSet<_> = values.iter().map(|node| node.ty.shape).collect();
    let varies = |it: &&Node| rule.types.scalars[it.ty.scalar.0].iter().nth(1).is_some();
    let is_number = |it: &&Node| rule.types.scalars[it.ty.scalar.0].single() != Some(Type::BOOL);
    if values.iter().any(varies) {
        values.retain(varies);
    } else if values.iter().any(is_number) {
        values.retain(is_number);
    }
    values.sort_by_key(|node| (node.ty.scalar, node.name.is_empty()));
    values.dedup_by_key(|node| node.ty.scalar);
    let types = |nodes: &[&Node]| {
        let all =
            nodes.iter().flat_map(|node| typings.iter().map(|it| it.scalars[node.ty.scalar.0]));
        runs(all.map(|ty| ((ty.kind(), ty.width()), name(ty))))
    };
    let mut text = match &values[..] {
        [_, _, ..] if values.iter().all(varies) => {
            let each = values.iter().map(|&node| match (&node.kind, node.name.as_str()) {
                (NodeKind::Inst(inst), "") => format!("({} …): {}", inst.op.name(), types(&[node])),
                (_, name) => format!("{name}: {}", types(&[node])),
            });
            each.collect::<Vec<_>>().join("; ")
        }
        _ => types(&values),
    };
    let lanes = typings.iter().flat_map(|it| shapes.iter().map(|shape| it.shapes[shape.0]));
    let lanes: BTreeSet<_> = lanes.filter(|it| it.is_vector()).collect();
    let is_open = |it: &Shape| !matches!(it, Shape::Exactly(_) | Shape::Among { .. });
    if lanes.iter().any(|it| it.is_scalable()) {
        text += " at every vscale";
    } else if !lanes.is_empty() && rule.types.shapes.iter().any(is_open) {
        text += " in any lanes";
    } else if !lanes.is_empty() {
        let counts = lanes.iter().map(|it| ((Kind::Int, it.count() as u32), it.count()));
        text += &format!(" in {} lanes", runs(counts));
    }
    format!("{text} ({} typing{})", typings.len(), if typings.len() == 1 { "" } else { "s" })
}

fn name(ty: Type) -> impl fmt::Display {
    fmt::from_fn(move |f| match ty.kind() {
        Kind::Ptr => write!(f, "{}-bit ptr", ty.width()),
        _ => write!(f, "{ty}"),
    })
}

/// The distinct names in order, with a dash for three or more whose numbers follow one another.
fn runs(items: impl Iterator<Item = ((Kind, u32), impl fmt::Display)>) -> String {
    let mut sorted = BTreeMap::new();
    sorted.extend(items);
    let sorted: Vec<_> = sorted.into_iter().collect();
    let runs = sorted.chunk_by(|(a, _), (b, _)| (a.0, a.1 + 1) == *b).map(|run| match run {
        [first, _, .., last] => format!("{}-{}", first.1, last.1),
        _ => run.iter().map(|it| it.1.to_string()).collect::<Vec<_>>().join(", "),
    });
    runs.collect::<Vec<_>>().join(", ")
}
