//! A formula over several lanes, as parts that can be ruled out one by one.
//!
//! If the source's choices for one lane do not bear on another, it can make each lane right by
//! itself. A search over all lanes together would try every combination of their choices.

use rustc_hash::FxHashSet;

use super::{Encoding, OwnChoice, Unknowns};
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
        let Some(anew) = self.reads_anew else { return self.split().unwrap_or_default() };
        // A repeated lane ties the lanes together under one reading, and not under the other.
        let under = |reading| {
            let given = |term: Term<'t>| term.replace([(anew, anew.like(reading))]);
            let case = Encoding {
                wrong: given(self.wrong),
                runs: given(self.runs),
                faults: self.faults.map(given),
                lane_faults: self.lane_faults.iter().copied().map(given).collect(),
                own: self
                    .own
                    .iter()
                    .map(|it| it.given([(anew, anew.like(reading))].into_iter()))
                    .collect(),
                unknowns: Unknowns::default(),
                ..*self
            };
            case.split().unwrap_or_else(|| vec![case.part(case.wrong)])
        };
        [0, 1].into_iter().flat_map(under).collect()
    }

    fn split(&self) -> Option<Vec<Part<'t>>> {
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
            return None;
        }
        let conditions: Vec<_> =
            self.runs.conjuncts().into_iter().map(|it| (it, it.variables())).collect();
        let part = |fault: Term<'t>| {
            let read: FxHashSet<_> = fault.variables().into_iter().collect();
            let near = conditions.iter().filter(|it| it.1.iter().any(|var| read.contains(var)));
            self.part(fault.terms.all(near.map(|it| it.0)) & fault)
        };
        Some(groups.into_iter().map(|it| part(it.0)).chain([self.part(self.faults[0])]).collect())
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
