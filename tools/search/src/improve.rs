//! From an expression to the plainest finding that evaluation cannot refute.

use ops::Flags;

use crate::enumerate::cheapest;
use crate::expression::evaluate;
use crate::sample::{Sample, Sampler};
use crate::{Expression, Finding, Node};

/// A search starts with so many samples, and what it finds must pass so many more.
const FEW: usize = 16;
const MANY: usize = 1500;
/// How often a search is run again with the sample that refuted it.
const ROUNDS: usize = 24;

/// A cheaper form of `source`, with only the bounds and flags that it seems to need. There is none
/// if a part of `source` has one.
pub fn improve(source: &Expression) -> Option<Finding> {
    let finding = search(source)?;
    let (all, root) = (source.instructions().fold(0, |all, (at, _)| all | 1 << at), source.root());
    let inner = source.instructions().map(|(at, _)| at).filter(|&at| at != root);
    let mut parts =
        inner.flat_map(|at| [source.part(at, all), source.part(root, all & !(1 << at))]);
    parts.all(|part| search(&part).is_none()).then(|| plainest(finding))
}

fn search(source: &Expression) -> Option<Finding> {
    source.inputs().next()?;
    let mut sampler = Sampler::new(source);
    let mut samples: Vec<Sample> = sampler.samples(FEW).collect();
    if samples.len() < FEW / 2 {
        return None;
    }
    let mut more = None;
    for _ in 0..ROUNDS {
        let finding = cheapest(source, &samples, sampler.needed(&samples))?;
        let more: &Vec<Sample> = more.get_or_insert_with(|| sampler.samples(MANY).collect());
        match more.iter().find(|sample| !agrees(&finding, sample)) {
            // What refuted one target is likely to refute the next, so it goes first.
            Some(sample) => samples.insert(0, sample.clone()),
            None => return Some(finding),
        }
    }
    None
}

fn agrees(finding: &Finding, sample: &Sample) -> bool {
    let mut values = sample.clone();
    values.resize(finding.whole.nodes.len(), None);
    evaluate(&finding.whole.nodes, &mut values, finding.root + 1);
    values[finding.result] == values[finding.root]
}

fn seems_right(finding: &Finding) -> bool {
    Sampler::new(&finding.source()).samples(MANY).all(|sample| agrees(finding, &sample))
}

/// Leaves out each bound and flag that it can, and prefers the source's constants in the target.
fn plainest(mut finding: Finding) -> Finding {
    let attempt = |finding: &mut Finding, change: &dyn Fn(&mut Expression)| {
        let mut changed = finding.clone();
        change(&mut changed.whole);
        let is_kept = changed.whole == finding.whole || seems_right(&changed);
        if is_kept {
            *finding = changed;
        }
        is_kept
    };
    let (nodes, root) = (finding.whole.nodes.clone(), finding.root);
    let is_constant = |&at: &usize| matches!(nodes[at], Node::Const(_));
    for at in (root + 1..nodes.len()).filter(is_constant) {
        let alike = (0..root).filter(is_constant).filter(|&it| nodes[it].ty() == nodes[at].ty());
        for own in alike {
            if attempt(&mut finding, &|whole| whole.nodes[at] = nodes[own]) {
                break;
            }
        }
    }
    if !attempt(&mut finding, &|whole| whole.bounds.clear()) {
        for at in (0..finding.whole.bounds.len()).rev() {
            attempt(&mut finding, &|whole| _ = whole.bounds.remove(at));
        }
    }
    for at in 0..=root {
        for flag in Flags::all().iter() {
            attempt(&mut finding, &|whole| {
                if let Node::Instruction(instruction) = &mut whole.nodes[at] {
                    instruction.operation.flags -= flag;
                }
            });
        }
    }
    finding
}
