//! What to show under the pointer, and what may be typed next.

use std::collections::BTreeSet;

use ops::{Kind, Lanes, Type, TypeSet};
use rules_dsl::rule::{NodeKind, Shape, Span};

use crate::glossary::{self, WordKind};
use crate::names::{is_own, word_at, words};
use crate::{Document, Rule};

/// A word that may be typed.
pub struct Completion {
    /// The word.
    pub word: String,
    /// What it is.
    pub kind: WordKind,
    /// What it means, in Markdown.
    pub meaning: String,
}

/// What is at an offset, and what to say of it in Markdown.
pub fn hover(document: &Document, offset: usize) -> Option<(Span, String)> {
    let rule = document.rule_at(offset)?;
    let all = words(document, rule);
    let Some(word) = word_at(&all, offset) else {
        return rule.heading().contains(&offset).then(|| Some((rule.heading(), domain(rule)?)))?;
    };
    let text = match is_own(&all, word) {
        true => format!("`{}`: {}", word.text, type_of(rule, &word.text)?),
        false => glossary::find(&word.text)?.meaning.clone(),
    };
    Some((word.span.clone(), text))
}

/// The start of a word that ends at an offset, and the words that it may become.
pub fn complete(document: &Document, offset: usize) -> (Span, Vec<Completion>) {
    let before = &document.source.text[..offset];
    let stem = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
    let start = stem.strip_suffix('%').unwrap_or(stem).len();
    let (typed, line) = (&before[start..], before.rsplit('\n').next().unwrap_or_default());
    if line.contains(';') || line.trim_start().starts_with("Name:") {
        return (start..offset, Vec::new());
    }
    let mut found = Vec::new();
    if let Some(rule) = document.rule_before(offset) {
        let all = words(document, rule);
        let own = all.iter().filter(|word| word.span.start != start && is_own(&all, word));
        for word in own.map(|word| &word.text).collect::<BTreeSet<_>>() {
            let meaning = type_of(rule, word).unwrap_or_default();
            found.push(Completion { word: word.clone(), kind: WordKind::Own, meaning });
        }
    }
    found.extend(glossary::ALL.iter().map(|(word, entry)| Completion {
        word: word.clone(),
        kind: entry.kind,
        meaning: entry.meaning.clone(),
    }));
    // Editors match the rest loosely.
    let first = |word: &str| word.chars().next().map(|it| it.to_ascii_lowercase());
    found.retain(|it| typed.is_empty() || first(&it.word) == first(typed));
    (start..offset, found)
}

/// The types that a value or a constant may have, or the predicates of a variable.
fn type_of(rule: &Rule, name: &str) -> Option<String> {
    let variables = rule.members().iter().flat_map(|member| &member.preds);
    let preds = variables.filter(|it| it.name == name).flat_map(|it| it.set.iter());
    let preds: BTreeSet<_> = preds.map(|pred| pred.name()).collect();
    if !preds.is_empty() {
        return Some(Vec::from_iter(preds).join(", "));
    }
    let mut found = rule.members().iter().filter_map(|member| {
        let ty = member.nodes.iter().find(|node| node.name == name)?.ty;
        Some((member.types.scalars[ty.scalar.0], member.types.shapes[ty.shape.0], ty.pair))
    });
    let (first, shape, pair) = found.next()?;
    let scalars = listed(found.fold(first, |all, (set, ..)| all.union(set)));
    let lanes = match shape {
        Shape::Exactly(Lanes::SCALAR) => String::new(),
        Shape::Exactly(lanes) if lanes.is_scalable() => {
            format!(", in vscale x {} lanes", lanes.count())
        }
        Shape::Exactly(lanes) => format!(", in {} lanes", lanes.count()),
        _ if shape.admits(Lanes::SCALAR) => ", or a vector of them".into(),
        _ => ", in a vector".into(),
    };
    Some(format!("{scalars}{lanes}{}", if pair { ", paired with `i1`" } else { "" }))
}

/// The prover's account of the domain, or until there is one, the type of each input.
fn domain(rule: &Rule) -> Option<String> {
    if let Some(proved) = rule.read.verdict.get().and_then(|verdict| verdict.proved.as_ref()) {
        return Some(format!("Proved, and fires, at {proved}."));
    }
    let first = rule.members().first()?;
    let inputs = first.source().filter(|&(id, node)| {
        id == first.root || matches!(node.kind, NodeKind::Input | NodeKind::Symbol)
    });
    let line = |name: &String| Some(format!("\n- `{name}`: {}", type_of(rule, name)?));
    let lines: String = inputs.filter_map(|(_, node)| line(&node.name)).collect();
    Some(format!("Not proved. Its domain:\n{lines}"))
}

/// As `i1 to i64, i128`.
fn listed(set: TypeSet) -> String {
    let name = |ty: &Type| match ty.kind() {
        Kind::Ptr => format!("{}-bit ptr", ty.width()),
        _ => ty.to_string(),
    };
    let all: Vec<_> = set.iter().collect();
    let runs = all.chunk_by(|a, b| (a.kind(), a.width() + 1) == (b.kind(), b.width()));
    let run = |run: &[Type]| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        _ => run.iter().map(name).collect(),
    };
    runs.flat_map(run).collect::<Vec<_>>().join(", ")
}
