//! Saying which of the functions that a command was given it does nothing with.

use std::collections::HashSet;

use llvm_text::{Error, Module};
use rules_dsl::{Diagnostic, Source};

use crate::files::{self, Input};

/// How many functions a message names.
const SHOWN: usize = 5;

/// Why `peep opt` does not look into a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Optnone,
    NotUnderstood,
}

/// Functions that `peep opt` leaves alone for one cause.
pub struct LeftAlone {
    names: Vec<String>,
    cause: Cause,
}

impl LeftAlone {
    /// Those among the functions that are `wanted`, by name.
    pub fn find(module: &Module, wanted: impl Fn(&str) -> bool) -> Result<Vec<LeftAlone>, Error> {
        let note = |offered: &mut HashSet<_>, function: &mut llvm_text::Function| {
            offered.insert(function.ordinal());
        };
        let offered = module.rewrite(1, HashSet::new, note)?.states.remove(0);
        if offered.len() == module.functions().size_hint().0 {
            return Ok(Vec::new());
        }
        let mut groups = [Cause::Optnone, Cause::NotUnderstood]
            .map(|cause| LeftAlone { names: Vec::new(), cause });
        for function in module.functions() {
            let function = function?;
            if !offered.contains(&function.ordinal()) && wanted(&function.name()) {
                groups[usize::from(!function.is_optnone())].names.push(function.name().into());
            }
        }
        Ok(groups.into_iter().filter(|group| !group.names.is_empty()).collect())
    }

    /// A message that starts with `lead`, such as "nothing is changed in".
    pub fn diagnostic(&self, lead: &str) -> Diagnostic {
        let shown: Vec<String> = self.names.iter().take(SHOWN).map(|it| format!("@{it}")).collect();
        let (mut names, count) = (shown.join(", "), self.names.len());
        if count > SHOWN {
            names += &format!(" and {} more", count - SHOWN);
        }
        let (is, has) = if count == 1 { ("it is", "it has") } else { ("they are", "they have") };
        match self.cause {
            Cause::Optnone => Diagnostic::new(format!("{lead} {names}: {is} `optnone`")).note(
                "help",
                "at -O0 clang marks every function so, unless given `-Xclang -disable-O0-optnone`",
            ),
            Cause::NotUnderstood => Diagnostic::new(format!(
                "{lead} {names}: {has} an attribute that might change what instructions mean"
            )),
        }
    }
}

/// A message that points at no rule.
fn plain(diagnostic: &Diagnostic) -> String {
    diagnostic.render(&Source::new("", ""))
}

/// Names the module's functions that `peep opt` leaves alone.
pub fn warn_of_functions(input: &Input, module: &Module) -> Result<(), String> {
    for group in LeftAlone::find(module, |_| true).map_err(|error| input.blame(error))? {
        files::report(plain(&group.diagnostic("nothing is optimised in").warning()));
    }
    Ok(())
}

/// What is wrong with a `--function` that names none which `peep opt` looks into.
pub fn refuse_function(input: &Input, module: &Module, name: &str) -> String {
    match LeftAlone::find(module, |it| it == name).as_deref() {
        Ok([group, ..]) => {
            let message = plain(&group.diagnostic("--function: nothing is optimised in"));
            message.trim_start_matches("error: ").into()
        }
        Ok([]) => format!("--function: {} does not define `@{name}`", input.name),
        Err(error) => input.blame(error.clone()),
    }
}
