//! Values of a rule's constants, labelled by whether the rule is right for them.

use ops::{Const, Type, mask};
use rules_dsl::rule::{NodeId, NodeKind, Rule, Typing};
use rustc_hash::FxHashSet;

use super::conditions::{Example, Label, Leaf, Role};
use super::judge::Judge;
use crate::encode::{Encoding, encode};
use crate::replay::Case;
use crate::roles::Roles;
use crate::solve::{self, Answer, Solver, search};
use crate::term::{Model, Program, Term, Terms};
use crate::typings;

fn leaf_ids(rule: &Rule) -> impl Iterator<Item = NodeId> {
    let named = rule.source().filter(|(_, node)| !node.name.is_empty() && !node.ty.pair);
    let ints =
        named.filter(|(_, node)| rule.types.scalars[node.ty.scalar.0].iter().all(Type::is_int));
    ints.filter(|(_, node)| {
        matches!(node.kind, NodeKind::Input | NodeKind::Symbol | NodeKind::Inst(_))
    })
    .map(|it| it.0)
}

pub fn leaves(rule: &Rule) -> Vec<Leaf> {
    let leaf = |id| {
        let node = &rule[id];
        Leaf {
            name: node.name.clone(),
            class: node.ty.scalar.0,
            role: if matches!(node.kind, NodeKind::Symbol) { Role::Constant } else { Role::Value },
        }
    };
    leaf_ids(rule).map(leaf).collect()
}

/// The example in a counterexample.
pub fn from_case(rule: &Rule, case: &Case) -> Example {
    let leaf = |id: NodeId| {
        let values = case.leaves.get(&id).and_then(|lanes| lanes[0].as_ref());
        Const::new(case.types[id.0], values.map_or(0, |it| it[0]))
    };
    leaf_ids(rule).map(leaf).collect()
}

/// Examples at small typings, with about `tries` sets of constants tried at each.
pub fn collect(rule: &Rule, tries: usize, judge: &Judge) -> Vec<(Example, Label)> {
    let roles = Roles::new(rule);
    let small = typings::narrow(rule, 8, 16);
    let tries = tries * 8 / small.len().max(8);
    small.iter().flat_map(|typing| at(&roles, typing, tries, judge).unwrap_or_default()).collect()
}

fn at(
    roles: &Roles<'_>,
    typing: &Typing,
    tries: usize,
    judge: &Judge,
) -> Option<Vec<(Example, Label)>> {
    let (rule, terms) = (roles.rule, Terms::default());
    let encoding = encode(&terms, roles, typing, &roles.read_twice())?;
    let ids: Vec<_> = leaf_ids(rule).collect();
    let var = |&id: &NodeId| {
        matches!(rule[id].kind, NodeKind::Symbol).then(|| encoding.unknowns.leaves[&id][0].0.bits)
    };
    let vars: Vec<_> = ids.iter().filter_map(var).collect();
    let engines = judge.engines();
    let mut labeller = Labeller {
        program: Program::new(encoding.applies & encoding.wrong),
        encoding: &encoding,
        vars: &vars,
        solver: Solver::new(&engines),
        faults: vec![],
    };
    let (mut found, mut counts) = (Vec::new(), [0; 3]);
    for values in constants(&vars, tries).into_iter().take_while(|_| !judge.is_late()) {
        let Some(label) = labeller.label(&values) else { continue };
        counts[label as usize] += 1;
        if counts[label as usize] <= tries / if label == Label::Idle { 32 } else { 8 } {
            let mut values = values.iter();
            let mut value = |id| var(id).and_then(|_| values.next()).copied().unwrap_or(0);
            found.push((
                ids.iter().map(|id| Const::new(typing.of(rule[*id].ty), value(id))).collect(),
                label,
            ));
        }
    }
    Some(found)
}

/// All values if there are few enough. Otherwise, runs in which one constant varies, so that a
/// needed equation is sometimes met.
fn constants(vars: &[Term<'_>], tries: usize) -> Vec<Vec<u128>> {
    let (mut rng, mut seen, mut all) = (fastrand::Rng::with_seed(0), FxHashSet::default(), vec![]);
    let bits: u32 = vars.iter().map(|var| var.width()).sum();
    if bits <= tries.ilog2() {
        let digit = |rest: &mut u128, var: &Term<'_>| {
            Some(std::mem::replace(rest, *rest >> var.width()) & mask(var.width()))
        };
        all.extend((0..1 << bits).map(|number| vars.iter().scan(number, digit).collect()));
    }
    for _ in 0..if all.is_empty() { tries / 16 } else { 0 } {
        let mut values = Vec::new();
        for var in vars {
            values.push(search::draw(&mut rng, var.width(), &values, &[]) & mask(var.width()));
        }
        let varied = rng.usize(..vars.len());
        for step in 0..16 {
            let width = vars[varied].width();
            values[varied] =
                if width <= 4 { step } else { search::draw(&mut rng, width, &values, &[]) }
                    & mask(width);
            all.extend(seen.insert(values.clone()).then(|| values.clone()));
        }
    }
    rng.shuffle(&mut all);
    all
}

struct Labeller<'a, 't> {
    encoding: &'a Encoding<'t>,
    vars: &'a [Term<'t>],
    solver: Solver<'a>,
    program: Program,
    /// Recent counterexamples, whose inputs often refute other constants too.
    faults: Vec<Model>,
}

impl Labeller<'_, '_> {
    /// `None` where the rule does not apply, or the solver stalls.
    fn label(&mut self, values: &[u128]) -> Option<Label> {
        for fault in
            self.faults.iter_mut().rev().take(if self.encoding.own.is_empty() { 16 } else { 0 })
        {
            self.vars.iter().zip(values).for_each(|(&var, &bits)| fault.set(var, bits));
            if self.program.run(fault) != 0 {
                return Some(Label::Wrong);
            }
        }
        let pairs = || self.vars.iter().zip(values).map(|(&var, &bits)| (var, var.like(bits)));
        let Encoding { applies, wrong, defined, ref own, .. } = *self.encoding;
        let [applies, wrong, defined] = [applies, wrong, defined].map(|it| it.replace(pairs()));
        match solve::counterexample(
            applies,
            wrong,
            &own.iter().map(|it| it.given(pairs())).collect::<Vec<_>>(),
            &mut self.solver,
        ) {
            Answer::Sat(model) => {
                self.faults.push(model);
                Some(Label::Wrong)
            }
            Answer::Unsat if self.solver.decide(applies & defined).is_sat() => Some(Label::Right),
            Answer::Unsat if self.solver.decide(applies).is_sat() => Some(Label::Idle),
            _ => None,
        }
    }
}
