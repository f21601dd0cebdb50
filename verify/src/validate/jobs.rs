//! Which functions are compared with which, and the report on each pair.

use std::path::Path;
use std::time::{Duration, Instant};

use rules_dsl::{Diagnostic, Source};

use super::ir::{Cause, Function, Module, Obstacle, Result, invalid};
use super::{Outcome, check};
use crate::roles::Side;
use crate::solve::Limits;
use crate::{Credits, Prover, Report, Verdict};

/// Whether a text is LLVM IR with a function in it, and so cannot be rules.
pub fn is_module(text: &str) -> bool {
    text.lines().any(|line| line.split_whitespace().next() == Some("define"))
}

/// A file of IR, or why it cannot be read.
pub struct Unit<'m> {
    pub source: &'m Source,
    module: Result<Module<'m>>,
}

impl<'m> Unit<'m> {
    pub fn new(source: &'m Source) -> Unit<'m> {
        Unit { source, module: Module::parse(&source.text) }
    }

    fn stem(&self) -> String {
        Path::new(&self.source.name).file_stem().unwrap_or_default().to_string_lossy().into()
    }
}

/// Two functions to compare.
pub struct Job<'m> {
    pub name: String,
    pub line: usize,
    /// The files of the source and of the target.
    pub units: [&'m Unit<'m>; 2],
    functions: Result<[String; 2]>,
}

/// One for each `@src…` and the `@tgt…` that ends alike, and an invalid one for each other function
/// that nothing calls. There are none if no function has such a name.
pub fn pairs<'m>(unit: &'m Unit<'m>) -> Vec<Job<'m>> {
    let job = |name, at, functions| Job {
        name,
        line: unit.source.line_of(at),
        units: [unit; 2],
        functions,
    };
    let module = match &unit.module {
        Ok(module) => module,
        Err(obstacle) => return vec![job(unit.stem(), obstacle.span.start, Err(obstacle.clone()))],
    };
    let names: rustc_hash::FxHashSet<_> = module.definitions.iter().map(|it| it.0).collect();
    if !names.iter().any(|it| it.starts_with("src") || it.starts_with("tgt")) {
        return Vec::new();
    }
    let pair = |&(name, ref span): &(&str, rules_dsl::rule::Span)| {
        let (side, suffix) = name.split_at_checked(3).unwrap_or_default();
        let other = format!("{}{suffix}", if side == "src" { "tgt" } else { "src" });
        let stray = |title| {
            Some(job(
                format!("@{name}"),
                span.start,
                invalid(span.start..span.start + "define".len(), title),
            ))
        };
        match (side, names.contains(other.as_str())) {
            ("tgt", true) => None,
            ("src", true) => {
                let joint = if suffix.starts_with(char::is_alphanumeric) { "_" } else { "" };
                Some(job(
                    format!("{}{joint}{suffix}", unit.stem()),
                    span.start,
                    Ok([name.into(), other]),
                ))
            }
            ("src" | "tgt", _) => {
                stray(format!("`@{name}` has no partner: `@{other}` is not defined"))
            }
            _ if module.is_used(name) => None,
            _ => stray(format!(
                "`@{name}` is in no pair: its name starts with neither `src` nor `tgt`"
            )),
        }
    };
    module.definitions.iter().filter_map(pair).collect()
}

/// One for each function that the first file defines.
pub fn versions<'m>(units: [&'m Unit<'m>; 2]) -> Vec<Job<'m>> {
    let job =
        |name, at, functions| Job { name, line: units[0].source.line_of(at), units, functions };
    let [before, after] = match (&units[0].module, &units[1].module) {
        (Ok(before), Ok(after)) => [before, after],
        (Err(obstacle), _) => {
            return vec![job(units[0].stem(), obstacle.span.start, Err(obstacle.clone()))];
        }
        (_, Err(obstacle)) => {
            return vec![job(units[1].stem(), 0, Err(obstacle.clone().on(Side::Target)))];
        }
    };
    let kept: rustc_hash::FxHashSet<_> = after.definitions.iter().map(|it| it.0).collect();
    let version = |&(name, ref span): &(&str, rules_dsl::rule::Span)| {
        let gone = || {
            Obstacle::new(
                Cause::Unproved,
                span.start..span.start + "define".len(),
                format!("{} does not define it", units[1].source.name),
            )
        };
        job(
            name.into(),
            span.start,
            kept.contains(name).then(|| [name.into(), name.into()]).ok_or_else(gone),
        )
    };
    before.definitions.iter().map(version).collect()
}

impl<'m> Job<'m> {
    /// Those of the source and of the target, with no `@`.
    pub fn names(&self) -> Option<&[String; 2]> {
        self.functions.as_ref().ok()
    }

    pub fn functions(&self) -> Result<[Function<'m>; 2]> {
        let names = self.functions.as_ref().map_err(Clone::clone)?;
        let [old, new] = [Side::Source, Side::Target].map(|side| {
            let module = self.units[side as usize].module.as_ref().map_err(Clone::clone);
            module
                .and_then(|module| {
                    module.vet().and_then(|()| module.function(&names[side as usize]))
                })
                .map_err(|it| it.on(side))
        });
        Ok([old?, new?])
    }

    /// The report, and the file that it points into.
    pub fn report(&self, prover: &Prover, time: Duration) -> (Report, &'m Source) {
        let limits = Limits {
            deadline: Instant::now().checked_add(time),
            has_other_widths: false,
            ..Limits::NONE
        };
        let engines = prover.engines.apart();
        let outcome = self.functions().and_then(|[old, new]| check([&old, &new], &engines, limits));
        let (name, is_one_file) = (&self.name, std::ptr::eq(self.units[0], self.units[1]));
        match outcome {
            Ok((Outcome::Proved, argument)) => {
                // With no query, the two functions have come to the same graph.
                let provers = Some(engines.provers()).filter(|it| !it.is_empty());
                (
                    Report::proved(argument.into(), provers.unwrap_or(Credits::SIMPLIFIER)),
                    self.units[0].source,
                )
            }
            Ok((Outcome::Refuted(case), _)) => {
                let diagnostic = Diagnostic::new(format!("`{name}` is wrong: {}", case.title))
                    .at(case.span, case.label);
                let diagnostic = case.notes.into_iter().fold(diagnostic, |it, (key, text)| {
                    it.note(key, " ".repeat(6usize.saturating_sub(key.len())) + &text)
                });
                let report = Report::failed(Verdict::Refuted, diagnostic);
                (report.found_by(engines.refuter()), self.units[1].source)
            }
            Err(Obstacle { title, side, span, cause }) => {
                // Whoever writes a pair can change it, but a compiler's output is what it is.
                let (verdict, title) = match cause {
                    Cause::Invalid => (Verdict::Invalid, title),
                    Cause::Refused if is_one_file => (Verdict::Invalid, title),
                    _ => (Verdict::Unknown, format!("`{name}` is not proved: {title}")),
                };
                (
                    Report::failed(verdict, Diagnostic::new(title).at(span, "")),
                    self.units[side as usize].source,
                )
            }
        }
    }
}
