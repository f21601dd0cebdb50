//! Passes over the top level of a module.

use super::Targets;
use crate::graph::{Keep, cut};
use crate::source::Source;
use crate::text::Kind;

fn shrink<'s>(source: &'s Source, kinds: &[Kind], keep: Keep) -> Targets<'s> {
    Targets::new(source.of_kind(kinds), move |chosen| {
        let mut wishes = vec![Keep::All; source.kinds.len()];
        chosen.into_iter().for_each(|&entity| wishes[entity] = keep);
        cut(source, wishes)
    })
}

/// Removes functions. One that is still named leaves a declaration.
pub(super) fn functions<'s>(source: &'s Source) -> Targets<'s> {
    shrink(source, &[Kind::Definition], Keep::Nothing)
}

pub(super) fn bodies<'s>(source: &'s Source) -> Targets<'s> {
    shrink(source, &[Kind::Definition], Keep::Declaration)
}

/// Removes variables, aliases and declarations. A variable that is still named becomes external.
pub(super) fn globals<'s>(source: &'s Source) -> Targets<'s> {
    shrink(source, &[Kind::Variable, Kind::Alias, Kind::Declaration], Keep::Nothing)
}

/// Removes the triple, the data layout, the file name and module-level assembly.
pub(super) fn settings<'s>(source: &'s Source) -> Targets<'s> {
    let spans =
        source.of_kind(&[Kind::Setting]).into_iter().map(|it| source.entities[it].span.clone());
    // Address spaces that the layout makes the default are part of the code's types.
    let has_spaces = source.text.contains("addrspace");
    let removable = spans.filter(|span| !(has_spaces && source.at(span).starts_with("target")));
    Targets::edits(source, removable.map(|span| vec![source.deletion(span)]).collect())
}
