//! A module's pairs of straight-line functions, such as `@src` and `@tgt`, as rules.

mod builder;
mod harmless;
mod vetting;

use std::path::Path;

use llvm_text::Module;
use rules_dsl::rule::Span;
use rules_dsl::{Diagnostic, Source, Written};
use rustc_hash::FxHashMap;

use vetting::Vetter;

type Result<T> = std::result::Result<T, Diagnostic>;

fn refuse<T>(span: &Span, title: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(title).at(span.clone(), ""))
}

/// Whether a text is LLVM IR with a function in it, and so cannot be rules.
pub fn is_module(text: &str) -> bool {
    text.lines().any(|line| line.split_whitespace().next() == Some("define"))
}

/// A rule for each `@src…` and the `@tgt…` that ends alike, and an invalid one for each other
/// function. There are none if no function has such a name.
pub fn load(source: &Source) -> Vec<Written> {
    let text = source.text.as_str();
    let stem = Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy();
    let written = |name, line, span, rule: Result<_>| Written {
        name,
        line,
        span,
        members: rule.map(|rule| vec![rule]),
        examples: vec![],
    };
    let module = match Module::parse(text.as_bytes()) {
        Ok(module) => module,
        Err(error) => {
            return vec![written(stem.into(), 1, 0..text.len(), Err(unreadable(text, error)))];
        }
    };
    let entities = module.entities();
    let functions = entities.iter().filter(|it| text[it.span.clone()].starts_with("define"));
    let functions: Vec<_> =
        functions.map(|it| (text[it.name.clone()][1..].trim_matches('"'), it)).collect();
    if !functions.iter().any(|it| it.0.starts_with("src") || it.0.starts_with("tgt")) {
        return Vec::new();
    }
    let by_name: FxHashMap<_, _> = functions.iter().copied().collect();
    let vetter = Vetter::new(text, &module, &entities);
    let setting = vetter.module();
    let (mut rules, mut line, mut counted) = (Vec::new(), 1, 0);
    for &(name, entity) in &functions {
        line += text[counted..entity.span.start].matches('\n').count();
        counted = entity.span.start;
        let (side, suffix) = name.split_at_checked(3).unwrap_or_default();
        let other = format!("{}{suffix}", if side == "src" { "tgt" } else { "src" });
        let stray = |title| (format!("@{name}"), refuse(&entity.name, title));
        let (title, rule) = match (side, by_name.get(other.as_str())) {
            ("tgt", Some(_)) => continue,
            ("src", Some(&partner)) => {
                let joint = if suffix.starts_with(char::is_alphanumeric) { "_" } else { "" };
                let sides = [(name, entity), (other.as_str(), partner)];
                let rule = setting.clone().and_then(|()| builder::rule(&vetter, sides));
                (format!("{stem}{joint}{suffix}"), rule)
            }
            ("src" | "tgt", None) => {
                stray(format!("`@{name}` has no partner: `@{other}` is not defined"))
            }
            _ => stray(format!(
                "`@{name}` is in no pair: its name starts with neither `src` nor `tgt`"
            )),
        };
        rules.push(written(title, line, entity.span.clone(), rule));
    }
    rules
}

fn unreadable(text: &str, error: llvm_text::Error) -> Diagnostic {
    let line: usize = text.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
    let at = line + text[line..].chars().take(error.column - 1).map(char::len_utf8).sum::<usize>();
    Diagnostic::new(error.message).at(at..at, "")
}
