//! A case in the pair's own names.

use super::unroll::Sight;
use super::{About, Both, Claim, Weight};
use crate::roles::Side;
use crate::validate::Refutation;
use crate::validate::case::Case;
use crate::validate::graph::Id;
use crate::validate::ir::{Cause, Obstacle};
use crate::validate::reasons;

const SIDES: [Side; 2] = [Side::Source, Side::Target];
/// The most values or blocks that are listed for one side. The last are kept.
const MAX_LISTED: usize = 40;

fn listed(mut items: Vec<String>, joint: &str) -> String {
    if items.len() > MAX_LISTED {
        items.splice(..items.len() - MAX_LISTED, ["…".into()]);
    }
    items.join(joint)
}

impl Both<'_> {
    /// The nodes whose values an explanation needs.
    pub(super) fn shown(&self) -> Vec<(Id, Side)> {
        let mut shown: Vec<_> = self.arguments.iter().map(|&id| (id, Side::Source)).collect();
        for (run, side) in self.runs.iter().zip(SIDES) {
            shown.extend(run.vague.iter().map(|it| (it.0, side)));
            for (reach, sight) in &run.trace {
                shown.push((*reach, side));
                shown.extend(if let Sight::Value(_, id) = sight {
                    Some((*id, side))
                } else {
                    None
                });
            }
        }
        shown
    }

    /// Why a case that is no counterexample stands in the way of a proof.
    pub(super) fn unproved(&self, claim: &Claim, case: &Case) -> Obstacle {
        let vague = SIDES.into_iter().find_map(|side| {
            Some((
                side,
                &self.runs[side as usize].vague.iter().find(|it| case.is_true(it.0, side))?.1,
            ))
        });
        let (title, side, span) = match (&claim.about, vague) {
            (About::Course(title), _) => (title.as_str(), claim.side, &claim.span),
            (_, Some((side, span))) => {
                ("the result may depend on what this does, which is not modelled", side, span)
            }
            (About::Operand(_), _) if claim.weight != Weight::Real => {
                ("memory is rearranged: this access is not the source's", claim.side, &claim.span)
            }
            (About::Behaviour, _) => (reasons::UNDEFINED, claim.side, &claim.span),
            _ => (
                "the result may depend on which accesses to memory overlap",
                claim.side,
                &claim.span,
            ),
        };
        Obstacle::new(Cause::Unproved, span.clone(), title).on(side)
    }

    pub(super) fn partly_undefined(&self, claim: &Claim, case: &Case) -> Obstacle {
        let names = self.pair.functions[0]
            .locals
            .iter()
            .zip(&self.arguments)
            .filter(|it| case.sets.contains(it.1));
        let sets: Vec<_> = names
            .filter_map(|(name, &id)| {
                Some(format!("`%{name}` is {}", case.values.get(&(id, Side::Source))?))
            })
            .collect();
        let sets = if sets.is_empty() {
            "what a load or a call gives varies".into()
        } else {
            sets.join(" and ")
        };
        let title = format!(
            "it is wrong if an input is undef in part, so that {sets} at each read; `noundef` rules that out"
        );
        Obstacle::new(Cause::Unproved, claim.span.clone(), title).on(claim.side)
    }

    pub(super) fn refutation(&self, claim: &Claim, case: &Case) -> Refutation {
        let how = if case.is_poison {
            "is poison where the source's is not"
        } else {
            "differs from the source's"
        };
        let instead = format!("{}, where the source has {}", case.new, case.old);
        let (title, label) = match &claim.about {
            About::Behaviour => (
                "the target has undefined behaviour where the source has none".into(),
                "undefined behaviour here".into(),
            ),
            About::Result => (format!("the target's result {how}"), format!("returns {instead}")),
            About::Operand(at) => (
                format!("an operand of the target {how}"),
                format!("{} is {instead}", self.operand_name(claim, *at)),
            ),
            About::Course(title) => (title.clone(), String::new()),
        };
        let value =
            |name: &str, id, side| Some(format!("%{name} = {}", case.values.get(&(id, side))?));
        let names = self.pair.functions[0].locals.iter().zip(&self.arguments);
        let mut notes = vec![(
            "input",
            listed(names.filter_map(|(name, &id)| value(name, id, Side::Source)).collect(), ", "),
        )];
        let (mut paths, mut values) = (Vec::new(), Vec::new());
        for (run, side) in self.runs.iter().zip(SIDES) {
            let passed = run.trace.iter().filter(|it| case.is_true(it.0, side)).map(|it| &it.1);
            let blocks = passed.clone().filter_map(|it| {
                if let Sight::Block(name) = it { Some(format!("%{name}")) } else { None }
            });
            paths.push(listed(blocks.collect(), " -> "));
            values.push(listed(
                passed
                    .filter_map(|it| {
                        if let Sight::Value(name, id) = it { value(name, *id, side) } else { None }
                    })
                    .collect(),
                ", ",
            ));
        }
        if self.pair.functions.iter().any(|it| it.blocks.len() > 1) {
            notes.push((
                "path",
                if paths[0] == paths[1] {
                    paths.remove(0)
                } else {
                    format!("{} in the source; {} in the target", paths[0], paths[1])
                },
            ));
        }
        notes.extend(["source", "target"].into_iter().zip(values));
        notes.push(("where", case.readings.join(", ")));
        notes.extend(case.source_has_choices.then(|| {
            ("note", "the source has other choices, and none gives what the target does".into())
        }));
        notes.extend(
            (self.graph.vscale > 1)
                .then(|| ("note", format!("with a `vscale` of {}", self.graph.vscale))),
        );
        notes.retain(|it| !it.1.is_empty());
        Refutation { title, span: claim.span.clone(), label, notes }
    }

    fn operand_name(&self, claim: &Claim, at: usize) -> String {
        let is_store = self.pair.functions[1].module.text[claim.span.clone()].starts_with("store");
        if is_store { "the value".into() } else { format!("operand {}", at + 1) }
    }
}
