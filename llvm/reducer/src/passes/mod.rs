//! The passes, in the order in which they run.

mod annotations;
mod entities;
mod exits;
mod operands;
mod simplify;
mod structure;

use crate::source::Source;
use crate::text::Edit;

/// What a pass could do to a module.
pub(crate) struct Targets<'s> {
    pub count: usize,
    /// The module with the chosen targets done.
    pub apply: Box<Apply<'s>>,
}

type Apply<'s> = dyn Fn(&[bool]) -> String + 's;

pub(crate) type Pass = for<'s, 'a> fn(&'s Source<'a>) -> Targets<'s>;

/// The passes that remove code. Where a name comes twice, the first sweeps up in one test what the
/// second would have to search for.
pub(crate) const STRUCTURE: &[(&str, Pass)] = &[
    ("debug-info", annotations::debug_info),
    ("functions", entities::functions),
    ("bodies", entities::bodies),
    ("globals", entities::globals),
    ("blocks", structure::blocks),
    ("merge-blocks", structure::merge_blocks),
    ("instructions", structure::instructions),
    ("arguments", structure::unused_arguments),
    ("returns", exits::last_result),
];

/// The passes that simplify what is left.
pub(crate) const DETAIL: &[(&str, Pass)] = &[
    ("metadata", annotations::metadata),
    ("attributes", annotations::attributes),
    ("settings", entities::settings),
    ("straighten", exits::straighten),
    ("branches", structure::branches),
    ("merge-blocks", structure::append_blocks),
    ("merge-blocks", structure::hoist_blocks),
    ("constants", simplify::constants),
    ("bypass", structure::bypass),
    ("returns", exits::operands),
    ("instructions", structure::instructions_to_constants),
    ("stores", simplify::stores),
    ("flags", annotations::flags),
    ("operands-zero", operands::zero),
    ("operands-one", operands::one),
    ("operands-nan", operands::nan),
    ("arguments", structure::arguments),
    ("inline", simplify::inline),
];

impl<'s> Targets<'s> {
    fn new<T: 's>(all: Vec<T>, apply: impl Fn(Vec<&T>) -> String + 's) -> Targets<'s> {
        let count = all.len();
        let apply = move |chosen: &[bool]| {
            apply(all.iter().zip(chosen).filter(|it| *it.1).map(|it| it.0).collect())
        };
        Targets { count, apply: Box::new(apply) }
    }

    /// Targets that are each a few edits of the text.
    fn edits(source: &'s Source, all: Vec<Vec<Edit>>) -> Targets<'s> {
        Targets::new(all, |chosen| {
            source.splice(0..source.text.len(), chosen.into_iter().flatten())
        })
    }
}
