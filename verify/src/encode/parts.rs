//! A formula over several lanes, as parts that can be ruled out one by one.
//!
//! If the source's choices for one lane do not bear on another, it can make each lane right by
//! itself. A search over all lanes together would try every combination of their choices.

use rustc_hash::FxHashSet;

use super::{Encoding, OwnChoice};
use crate::term::Term;

/// A fault in some lanes, and the source's choices that bear on it.
pub struct Part<'t> {
    /// As [`Encoding::wrong`], but without what the other lanes assume.
    pub wrong: Term<'t>,
    pub own: Vec<OwnChoice<'t>>,
}

impl<'t> Encoding<'t> {
    /// If the source has a way out of each part, it has one out of `wrong`: either its run is not
    /// assumed, or its choices for the several parts, which are distinct, avoid every fault.
    /// The converse does not hold. There are none if the formula does not come apart.
    pub fn parts(&self) -> Vec<Part<'t>> {
        let own: FxHashSet<_> = self.own.iter().map(|choice| choice.var).collect();
        let mut groups: Vec<(Term<'t>, FxHashSet<Term<'t>>)> = Vec::new();
        for &fault in &self.lane_faults {
            let choices = fault.variables().into_iter().filter(|var| own.contains(var));
            let (mut fault, mut choices) = (fault, choices.collect::<FxHashSet<_>>());
            let joined: Vec<_> = groups.extract_if(.., |it| !it.1.is_disjoint(&choices)).collect();
            for (other, theirs) in joined {
                fault |= other;
                choices.extend(theirs);
            }
            groups.push((fault, choices));
        }
        if groups.len() < 2 {
            return Vec::new();
        }
        let conditions: Vec<_> =
            self.runs.conjuncts().into_iter().map(|it| (it, it.variables())).collect();
        let part = |fault: Term<'t>| {
            let read: FxHashSet<_> = fault.variables().into_iter().collect();
            let near = conditions.iter().filter(|it| it.1.iter().any(|var| read.contains(var)));
            self.part(fault.terms.all(near.map(|it| it.0)) & fault)
        };
        groups.into_iter().map(|it| part(it.0)).chain([self.part(self.faults[0])]).collect()
    }

    fn part(&self, wrong: Term<'t>) -> Part<'t> {
        let read: FxHashSet<_> = wrong.variables().into_iter().collect();
        let is_near = |hint: &Term<'t>| hint.variables().iter().all(|var| read.contains(var));
        let own =
            self.own.iter().filter(|choice| read.contains(&choice.var)).map(|choice| OwnChoice {
                var: choice.var,
                hints: choice.hints.iter().copied().filter(is_near).collect(),
                ..*choice
            });
        Part { wrong, own: own.collect() }
    }
}
