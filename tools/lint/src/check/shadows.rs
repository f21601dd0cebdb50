//! Finds rules that earlier ones seem always to win over.
//!
//! Three things must agree. The earlier sources cover the later one whatever its inputs are. Each
//! assignment of types and constants that suits the later rule suits one of them. And the real
//! matcher, which also counts uses, prefers them on every witness.

use std::collections::{BTreeSet, HashMap};

use combiner_runtime::{Interpreter, RuleInfo};
use fastrand::Rng;
use ops::{Const, Op};
use rayon::prelude::*;
use rules_dsl::Diagnostic;
use rules_dsl::rule::{Expr, ExprKind, NodeKind, Rule, Typing};

use super::overlay::{Overlay, overlays};
use super::sample::Sample;
use super::{Entry, Fault, listed, place};
use crate::{Instances, Optimiser, Variety};
use eval::Pick;

/// Constants with at most this many bits between them are tried exhaustively.
const EXHAUSTIVE_BITS: u32 = 10;
const SAMPLES: u128 = 256;
const WITNESS_SEEDS: u64 = 600;

/// An earlier rule whose source covers the one in question.
struct Rival<'a> {
    entry: usize,
    rule: &'a Rule,
    overlays: Vec<Overlay>,
}

/// What shows that a rule is hidden.
#[derive(Default)]
struct Evidence {
    winners: BTreeSet<usize>,
    assignments: usize,
    witnesses: usize,
    /// Several rules share the work, and none takes a vector whose lanes fall to different ones.
    but_for_uneven_vectors: bool,
}

fn root_op(rule: &Rule) -> Option<Op> {
    if let NodeKind::Inst(inst) = &rule[rule.root].kind { Some(inst.op) } else { None }
}

pub(super) fn find<'a>(entries: &[Entry<'a>]) -> Vec<Fault<'a>> {
    let mut by_root: HashMap<Option<Op>, Vec<(usize, &Rule)>> = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        // Whether `free(…)` simplifies depends on more than the source.
        let is_free = |rule: &Rule| {
            rule.target().any(|(_, node)| matches!(&node.kind, NodeKind::Inst(inst) if inst.free))
        };
        for rule in
            entry.members().iter().filter(|rule| !is_free(rule) && rule.contracts.is_empty())
        {
            by_root.entry(root_op(rule)).or_default().push((index, rule));
        }
    }
    let hidden = |(index, entry): (usize, &Entry<'a>)| {
        let mut evidence = Evidence::default();
        for rule in entry.members() {
            // A case is not tried where the others are.
            rule.contracts.case.is_none().then_some(())?;
            let earlier =
                by_root.get(&root_op(rule))?.iter().take_while(|(other, _)| *other < index);
            let rivals = earlier.map(|&(entry, earlier)| Rival {
                entry,
                rule: earlier,
                overlays: overlays(earlier, rule),
            });
            let rivals: Vec<Rival> = rivals.filter(|rival| !rival.overlays.is_empty()).collect();
            evidence.gather(rule, &rivals)?;
        }
        (evidence.witnesses > 0).then(|| entry.fault(evidence.diagnostic(entry, entries)))
    };
    entries
        .par_iter()
        .enumerate()
        .filter(|(_, entry)| entry.file.is_checked)
        .filter_map(hidden)
        .collect()
}

impl Evidence {
    /// `None` as soon as the rule is seen to win, or if it is never seen to apply.
    fn gather(&mut self, rule: &Rule, rivals: &[Rival]) -> Option<()> {
        rivals.first()?;
        let scalars = Variety { vectors: false, poison: false, ..Variety::ALL };
        let mut lost = witnesses_lost(rule, rivals, scalars);
        let witnesses = lost.try_fold(0, |count, is_lost| is_lost.then_some(count + 1))?;
        let (literals, mut alone, before) =
            (literals(rule, rivals), vec![true; rivals.len()], self.assignments);
        let mut winners = BTreeSet::new();
        for typing in typings(rule) {
            each_assignment(rule, typing, &literals, |sample| {
                let takes = |rival: &Rival| {
                    rival.overlays.iter().any(|overlay| sample.is_taken_by(rival.rule, overlay))
                };
                let taken: Vec<bool> = rivals.iter().map(takes).collect();
                winners.insert(rivals[taken.iter().position(|&taken| taken)?].entry);
                alone.iter_mut().zip(taken).for_each(|(alone, taken)| *alone &= taken);
                self.assignments += 1;
                Some(())
            })?;
        }
        if !witnesses_lost(rule, rivals, Variety::ALL).all(|is_lost| is_lost) {
            // A rule that differs from an earlier one only in the vectors that it takes has a use.
            (!alone.contains(&true)).then_some(())?;
            self.but_for_uneven_vectors = true;
        }
        match alone.iter().position(|&alone| alone) {
            Some(sufficient) => self.winners.extend([rivals[sufficient].entry]),
            None => self.winners.extend(winners),
        }
        self.witnesses += witnesses;
        (witnesses > 0 && self.assignments > before).then_some(())
    }

    fn diagnostic(&self, hidden: &Entry, entries: &[Entry]) -> Diagnostic {
        let winners: Vec<String> =
            self.winners.iter().map(|&index| place(&entries[index].info())).collect();
        let name = &hidden.written.name;
        let reach = if self.but_for_uneven_vectors { " on a scalar or a splat" } else { "" };
        let (assignments, witnesses) = (self.assignments, self.witnesses);
        Diagnostic::new(format!("`{name}` may never fire{reach}: {} won every try", listed(&winners)))
            .note("note", format!("it lost under {assignments} choices of types and constants, and on {witnesses} witnesses; wide constants are only sampled"))
            .note("help", "move it up, or delete it if no rare constant sets it apart")
    }
}

/// For each instance on which the rule fires alone, whether it does not fire after its rivals.
fn witnesses_lost<'a>(
    rule: &'a Rule,
    rivals: &[Rival],
    variety: Variety,
) -> impl Iterator<Item = bool> + use<'a> {
    let (instances, mut rules) = (Instances::of(rule), Interpreter::default());
    let named = |name| RuleInfo { name, file: "", line: 0 };
    rivals.iter().for_each(|rival| rules.add(named("earlier"), rival.rule.clone()));
    rules.add(named("later"), rule.clone());
    (0..WITNESS_SEEDS).filter_map(move |seed| {
        let text =
            instances.generate(seed, if seed % 4 == 0 { Variety::default() } else { variety })?;
        let fires = |only| {
            let optimised = Optimiser { rules: &rules, folds: false, only }.run(&text);
            optimised
                .is_ok_and(|optimised| optimised.fired.first().is_some_and(|name| name == "later"))
        };
        if fires(None) { Some(false) } else { fires(Some("later")).then_some(true) }
    })
}

/// A typing at each width, and random ones for the ways in which several widths combine.
fn typings(rule: &Rule) -> Vec<Typing> {
    let (types, mut rng) = (&rule.types, Rng::with_seed(0));
    let mut typings: Vec<Typing> = types.samples().collect();
    for attempt in 0..typings.len().min(64) * 4 {
        let mut typing = typings[attempt % typings.len()].clone();
        for (ty, set) in typing.scalars.iter_mut().zip(&types.scalars) {
            *ty = rng.choice(set.iter().collect::<Vec<_>>()).unwrap_or(*ty);
        }
        if types.complete(&mut typing) && !typings.contains(&typing) {
            typings.push(typing);
        }
    }
    typings
}

/// The numbers that the rules mention, near which their preconditions change.
fn literals(rule: &Rule, rivals: &[Rival]) -> Vec<i128> {
    let mut literals = BTreeSet::from([0]);
    for rule in rivals.iter().map(|rival| rival.rule).chain([rule]) {
        let constants = rule.nodes.iter().filter_map(|node| {
            if let NodeKind::Const(expr) = &node.kind { Some(expr) } else { None }
        });
        for expr in rule.pre.iter().map(|clause| &clause.expr).chain(constants) {
            expr.any(&mut |part: &Expr| {
                literals.extend(if let ExprKind::Int(value) = part.kind {
                    Some(value)
                } else {
                    None
                });
                false
            });
        }
    }
    literals.into_iter().collect()
}

/// Visits the assignments at this typing under which the rule applies, until a visit fails.
fn each_assignment(
    rule: &Rule,
    typing: Typing,
    literals: &[i128],
    mut visit: impl FnMut(&mut Sample) -> Option<()>,
) -> Option<()> {
    let mut sample = Sample::new(rule, typing);
    let symbols = rule.source().filter(|(_, node)| matches!(node.kind, NodeKind::Symbol));
    let symbols: Vec<usize> = symbols.map(|(id, _)| id.0).collect();
    let bits: u32 = symbols.iter().map(|&id| sample.values[id].width()).sum();
    let count = if bits <= EXHAUSTIVE_BITS { (1 << bits).max(SAMPLES / 4) } else { SAMPLES };
    for mut code in 0..count {
        for &id in &symbols {
            let (ty, rng) = (sample.values[id].ty(), &mut sample.rng);
            let other = Const::new(ty, sample.values[rng.among(&symbols)].bits());
            let (literal, nudge) =
                (Const::int(ty, rng.among(literals)), Const::int(ty, rng.among(&[0, 0, 1, -1])));
            sample.values[id] = match rng.u32(..8) {
                _ if bits <= EXHAUSTIVE_BITS => Const::new(ty, code),
                0..3 => rng.among(&[literal, literal, literal, -literal]) + nudge,
                3 => rng.among(&[other, !other]) + nudge,
                _ => rng.constant(ty),
            };
            code >>= ty.width().min(127);
        }
        if sample.redraw() {
            visit(&mut sample)?;
        }
    }
    Some(())
}
