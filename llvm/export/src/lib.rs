//! Writes rules as C++ in InstCombine's style, with tests and proofs, as a plug-in for `opt`.
//!
//! This crate is internal to peep, and any release may change it. It does not see to it that the
//! rules are proved: its caller does.
//!
//! ```
//! let source = rules_dsl::Source::new("mine.opt", "Name: or_self\n%r = or %x, %x\n=>\n%r = %x\n");
//! let rules = rules_dsl::load(&source);
//! let export = export::to_llvm(&[(source, rules)], &export::Options::default())?;
//! assert!(export.files["Folds.cpp"].contains("m_Or(m_Value(X), m_Deferred(X))"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod cpp;
mod family;
mod fold;
mod lit;
mod names;
mod proof;
mod quote;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use names::Names;
use rules_dsl::{Diagnostic, Source, Written};

/// What the first line of each file says, in a comment.
pub const MARK: &str = "Written by `peep export`.";

/// How to export.
#[derive(Default)]
pub struct Options<'a> {
    /// The program `peep-verify`. Without it, no `@src` and `@tgt` are written.
    pub prover: Option<&'a Path>,
    /// Whether the rules have no proof, which the C++ then says.
    pub is_unproved: bool,
}

/// What came of some rules.
#[derive(Default)]
pub struct Export {
    /// The text of each file, by its path in the folder.
    pub files: BTreeMap<String, String>,
    /// For each rule in turn, what the pass and the files call it, or `None` if it is refused.
    pub names: Vec<Option<String>>,
    /// A message for each rule that is refused, or that lacks its test or its pair.
    pub warnings: Vec<String>,
}

/// Exports each rule whose every member can be.
///
/// # Errors
///
/// If the prover cannot be run.
pub fn to_llvm(files: &[(Source, Vec<Written>)], options: &Options<'_>) -> io::Result<Export> {
    let mut project = Project::default();
    for (source, rules) in files {
        for written in rules {
            project.add(source, written, options)?;
        }
    }
    Ok(project.finish(options))
}

#[derive(Default)]
struct Project {
    export: Export,
    rule_names: Names,
    function_names: Names,
    folds: String,
    table: String,
}

impl Project {
    fn add(&mut self, source: &Source, written: &Written, options: &Options<'_>) -> io::Result<()> {
        let name = self.rule_names.fresh(&names::snake(&written.name));
        let mut warn = |what: &str, mut why: Diagnostic| {
            why.title = format!("`{}` {what}: {}", written.name, why.title);
            self.export.warnings.push(why.warning().render(source));
        };
        let (mut members, mut functions) = (Vec::new(), Vec::new());
        let all = written.members.as_ref().map_err(Clone::clone).and_then(|rules| {
            rules.iter().zip(family::member_names(&name, rules)).try_for_each(|(rule, name)| {
                let function = self.function_names.fresh(&format!("fold{}", names::camel(&name)));
                members.push((name, rule, fold::fold(&function, rule)?));
                functions.push(function);
                Ok(())
            })
        });
        if let Err(why) = all {
            warn("is not exported", why);
            self.export.names.push(None);
            return Ok(());
        }
        let root =
            members.first().map(|(_, rule, _)| rule[rule.root].span.clone()).unwrap_or_default();
        let mut keep = |what: &str, folder: &str, text: Result<String, &str>| match text {
            Ok(text) => drop(
                self.export
                    .files
                    .insert(format!("{folder}/{name}.ll"), format!("; {MARK}\n{text}")),
            ),
            Err(why) => warn(what, Diagnostic::new(why).at(root.clone(), "")),
        };
        keep(
            "has no test",
            "test",
            lit::test(&name, &members).ok_or("no function was found on which it fires"),
        );
        if let Some(prover) = options.prover {
            keep(
                "has no `@src` and `@tgt`",
                "proofs",
                proof::pairs(prover, &source.text[written.span.clone()])?,
            );
        }
        for ((_, rule, fold), function) in members.iter().zip(functions) {
            self.folds += &format!("{}{}\n", quote::quote(source, written, rule), fold.text);
            self.table += &cpp::line(6, &format!("{{\"{name}\", {function}}},"));
        }
        self.export.names.push(Some(name));
        Ok(())
    }

    fn finish(self, options: &Options<'_>) -> Export {
        let Project { mut export, folds, table, .. } = self;
        let tests = export.files.keys().filter(|path| path.starts_with("test/"));
        let tests: String = tests.map(|path| format!(" \\\n\t{path}")).collect();
        let standing = match options.is_unproved {
            true => "These folds are NOT proved.",
            false => "Each fold fires only where its rule is proved.",
        };
        let folds = format!(
            "// {standing}\n\n#include \"Folds.h\"\n\nusing namespace llvm;\nusing namespace PatternMatch;\n\n\
             {folds}ArrayRef<NamedFold> llvm::getExportedFolds() {{\n  \
             static const NamedFold Folds[] = {{\n{table}  }};\n  return Folds;\n}}\n"
        );
        let makefile =
            include_str!("../template/Makefile").replacen("TESTS =", &format!("TESTS ={tests}"), 1);
        for (path, mark, text) in [
            ("Folds.cpp", "//", &folds[..]),
            ("Folds.h", "//", include_str!("../template/Folds.h")),
            ("Plugin.cpp", "//", include_str!("../template/Plugin.cpp")),
            ("Makefile", "#", &makefile),
            ("test/lit.cfg", "#", include_str!("../template/lit.cfg")),
        ] {
            export.files.insert(path.into(), format!("{mark} {MARK}\n{text}"));
        }
        export
    }
}
