//! Says what each rule would do at an instruction, were it the only one.

use std::cell::Cell;

use rules_dsl::rule::Span;

use super::run::{Miss, run};
use super::{Interpreter, Loaded};
use crate::{Host, RuleInfo, Site};

/// What a rule does where its source matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sighting {
    /// It fires, and leaves so many fewer instructions.
    Fires(isize),
    /// It does not.
    Nearly(Hindrance),
}

/// What stops a rule whose source matches. The later ones are the nearer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hindrance {
    /// The types are outside its domain.
    Types,
    /// This clause of its precondition is not known to hold.
    Clause(Span),
    /// A constant of its target is undefined, or a `free(…)` is not free.
    Target,
    /// Other uses would make the code grow, or nothing would change.
    Cost,
}

/// How far a try got, if its source matched.
fn progress(miss: Miss) -> Option<(u8, usize)> {
    match miss {
        Miss::Types => Some((0, 0)),
        Miss::Clause(index) => Some((1, index)),
        Miss::Target(_) => Some((2, 0)),
        Miss::Cost => Some((3, 0)),
        _ => None,
    }
}

impl Interpreter {
    /// Shows `see` each rule whose source matches at a site. A family counts as its best member.
    #[doc(hidden)]
    pub fn survey<H: Host>(
        &self,
        site: &mut Site<'_, '_, H>,
        see: &mut dyn FnMut(RuleInfo<'_>, Sighting),
    ) {
        let Some(rules) = self.rules.get(site.cx.op(site.root) as usize) else { return };
        for family in rules.chunk_by(|a, b| a.line == b.line && a.file == b.file) {
            if let Some(sighting) = sight(site, family) {
                see(family[0].info(), sighting);
            }
        }
    }
}

fn sight<H: Host>(Site { cx, root }: &mut Site<'_, '_, H>, family: &[Loaded]) -> Option<Sighting> {
    let nearest = Cell::new((None, Miss::Flags, 0));
    for (member, loaded) in family.iter().enumerate() {
        let note = |miss: Miss| {
            if progress(miss) > nearest.get().0 {
                nearest.set((progress(miss), miss, member));
            }
        };
        if cx.plans(*root, &|cx, root| run(cx, loaded, root).map_err(note).ok()) {
            let (plan, in_place) = (&cx.now.plan, loaded.rule.result == loaded.rule.root);
            let dying = if in_place { 0 } else { cx.dying_now() };
            return Some(Sighting::Fires(dying as isize - plan.needed().count() as isize));
        }
    }
    let (_, miss, member) = nearest.get();
    Some(Sighting::Nearly(match miss {
        Miss::Types => Hindrance::Types,
        Miss::Clause(index) => Hindrance::Clause(family[member].rule.pre[index].span.clone()),
        Miss::Target(_) => Hindrance::Target,
        Miss::Cost => Hindrance::Cost,
        _ => return None,
    }))
}
