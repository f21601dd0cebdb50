//! Z3's word on a rule that has been proved: with no simplifier, diagrams or laws, it proves it too.

use ops::{Op, Type, TypeSet};
use rules_dsl::rule::{Rule, Typing};

use crate::prove::{Doubt, Proved, Stop, applies_at_one, holds_at};
use crate::reals;
use crate::roles::Roles;
use crate::solve::Engines;
use crate::typings::{self, widest};

/// The most bits in a lane of a small typing, and the most lanes.
const SMALL: u32 = 4;
/// The most small typings that are taken.
const TAKEN: usize = 4;
/// Above this width, it is enough that Z3 has agreed with a proof for every width at narrower types.
const WIDE: u32 = 16;

/// Whether Z3 alone proves the rule at its small typings. If it finds a model, the proof is void.
pub fn agrees(roles: &Roles<'_>, z3: &Engines, proved: &Proved) -> Result<bool, Stop> {
    // A proof over the reals is Z3's already, and is not true of floats.
    if reals::is_inexact(roles.rule) || holds_with_small_types(roles, z3) {
        return Ok(true);
    }
    let is_wanted = proved.any_width.is_none() || widest(roles.rule, &proved.applies_at) <= WIDE;
    let some = small(roles.rule, &proved.typings, is_wanted.then_some(&proved.applies_at));
    match holds_at(roles, z3, &some) {
        Ok(()) => Ok(true),
        Err(Stop::Unknown(_, Doubt::Stalled | Doubt::StalledOnUndef)) => Ok(false),
        Err(stop) => Err(stop),
    }
}

/// Some small typings, and one at which the rule applies, without which they might say nothing.
fn small(rule: &Rule, sorted: &[Typing], applies_at: Option<&Typing>) -> Vec<Typing> {
    let narrow = sorted.iter().take_while(|typing| widest(rule, typing) <= SMALL);
    let is_short = |it: &&Typing| it.shapes.iter().all(|lanes| lanes.count() <= SMALL as usize);
    let all: Vec<_> = narrow.filter(is_short).collect();
    let mut some: Vec<_> =
        all.iter().copied().rev().step_by(all.len().div_ceil(TAKEN).max(1)).rev().collect();
    some.extend(applies_at.filter(|it| !some.contains(it)));
    some.into_iter().cloned().collect()
}

/// Z3 stalls on a `gep`'s products at the least pointer of a domain, and on arithmetic in two formats
/// at its least floats. Smaller types are outside the domain, so a rule need not hold there.
fn holds_with_small_types(roles: &Roles<'_>, z3: &Engines) -> bool {
    let (rule, mut types) = (roles.rule, roles.rule.types.clone());
    let has = |ops: &[Op]| {
        rule.source().any(|it| roles.inst(it.0).is_some_and(|it| ops.contains(&it.op)))
    };
    let rounds_twice =
        has(&[Op::FpTrunc]) && has(&[Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::Sqrt]);
    if !types.scalars.contains(&TypeSet::PTR) && !rounds_twice {
        return false;
    }
    let offsets = TypeSet { ints: TypeSet::PTR.ptrs.into(), ..TypeSet::NONE };
    for set in &mut types.scalars {
        *set = match *set {
            TypeSet::PTR => TypeSet::only(Type::ptr(SMALL, 0)),
            set if set == offsets => TypeSet::only(Type::int(SMALL)),
            // No constraint ties other types to one that the rule names.
            set if set.floats != 0 && rounds_twice && set.single().is_none() => {
                [Type::TINY_FLOAT, Type::float(16)].into_iter().collect()
            }
            set => set.iter().take(2 * SMALL as usize).collect(),
        };
    }
    let mut all = rule.typings(&types).typings;
    typings::sort(rule, &mut all);
    applies_at_one(roles, &Engines::default(), &all)
        .is_ok_and(|applies_at| holds_at(roles, z3, &small(rule, &all, Some(&applies_at))).is_ok())
}

#[cfg(test)]
mod tests;
