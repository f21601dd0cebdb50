//! A template with the examples that it has been tried on, and the precondition that they suggest.

use rustc_hash::FxHashSet;

use super::hints::hints;
use super::template::Template;
use crate::infer::conditions::{Example, Label, Problem, Vocabulary, atoms};

/// How many examples of each kind a precondition is learnt from.
const STUDIED: [(Label, usize); 3] = [(Label::Right, 256), (Label::Wrong, 384), (Label::Idle, 64)];

/// The most that one condition may cost, at first and in a thorough search.
pub const SHORT: u32 = 8;
pub const LONG: u32 = 10;

#[derive(Clone)]
pub struct Candidate<'a> {
    pub template: Template<'a>,
    pub labelled: Vec<(Example, Label)>,
    pub tried: FxHashSet<Example>,
    /// Wrong examples that some precondition has admitted.
    pub lessons: Vec<Example>,
}

impl<'a> Candidate<'a> {
    pub fn new(template: Template<'a>) -> Candidate<'a> {
        Candidate { template, labelled: vec![], tried: FxHashSet::default(), lessons: vec![] }
    }

    pub fn with_label(&self, label: Label) -> impl Iterator<Item = &Example> {
        self.labelled.iter().filter(move |it| it.1 == label).map(|it| &it.0)
    }

    /// The examples with a label that the precondition admits.
    pub fn admitted(&self, label: Label) -> Vec<Example> {
        self.with_label(label).filter(|it| self.template.admits(it)).cloned().collect()
    }

    /// The share of the right examples that it admits.
    pub fn coverage(&self) -> f32 {
        self.admitted(Label::Right).len() as f32
            / self.with_label(Label::Right).count().max(1) as f32
    }

    /// Whether the precondition says much and admits little, as one that only fits the examples does.
    pub fn is_contrived(&self) -> bool {
        let least =
            [0.0, 0.0, 0.02, 0.15, 0.4].get(self.template.pre.len()).copied().unwrap_or(0.7);
        self.coverage() < least
    }

    /// Finds a precondition that admits the fold, and none of the wrong examples that it studies.
    pub fn learn(&mut self, most: u32, limits_widths: bool) -> Option<()> {
        let mut studied = vec![(self.template.instance(), Label::Right)];
        for (label, count) in STUDIED {
            let step = self.with_label(label).count().div_ceil(count).max(1);
            studied.extend(self.with_label(label).step_by(step).map(|it| (it.clone(), label)));
        }
        studied.extend(self.lessons.iter().map(|it| (it.clone(), Label::Wrong)));
        let (examples, labels): (Vec<_>, Vec<_>) = studied.into_iter().unzip();
        self.template.pre.clear();
        if labels.contains(&Label::Wrong) {
            let leaves = self.template.leaves();
            let atoms = atoms(
                Vocabulary {
                    leaves: &leaves,
                    literals: &[2],
                    hints: &hints(&self.template),
                    most,
                    limits_widths,
                },
                &examples,
            );
            let conjuncts = Problem::new(atoms.iter(), &labels).solve_for_first()?;
            self.template.pre = conjuncts.iter().map(|atom| atom.condition.clone()).collect();
        }
        Some(())
    }
}
