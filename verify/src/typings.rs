//! The typings at which a rule is checked, and the order in which they are.

use ops::{Kind, Lanes, Type};
use rules_dsl::Listing;
use rules_dsl::rule::{NodeKind, Rule, Shape, Typing};
use rustc_hash::FxHashSet;

/// The values of `vscale` at which a rule that mixes lanes is searched for a counterexample.
const VSCALES: [usize; 6] = [1, 2, 3, 4, 8, 16];
/// The most lanes that such a search gives a vector.
const MAX_LANES: usize = 256;
/// The lane counts that `--all-widths` tries: 1 to 16, 32, 64 and 128.
const MORE_LANES: u128 = 0xffff | 1 << 31 | 1 << 63 | 1 << 127;
/// The most typings that `--all-widths` tries, which is all that two free widths have.
const MOST_OUTSIDE: usize = 65 * 65;
/// A domain that one proof covers is not listed if its sets of widths multiply to more than this.
const MOST_LISTED: u32 = 100_000;

/// Why the typings that are listed do not stand for the whole domain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    TooMany,
    Vscale,
}

/// The typings that a proof must cover, smallest first.
pub fn inside(rule: &Rule) -> (Vec<Typing>, Option<Gap>) {
    let Listing { mut typings, is_whole } = rule.typings(&rule.types);
    let is_scalable = |typing: &Typing| typing.shapes.iter().any(|lanes| lanes.is_scalable());
    let mixes_lanes = typings.iter().any(is_scalable) && !rule.holds_at_any_length();
    // The evaluator takes `vscale` to be 1, so a greater one is a type with more lanes.
    let vscales = if mixes_lanes { &VSCALES[1..] } else { &VSCALES[1..2] };
    let scalable = typings.iter().filter(|typing| is_scalable(typing));
    let longer = scalable.flat_map(|it| vscales.iter().filter_map(|&by| scaled(it, by)));
    typings.extend(longer.collect::<Vec<_>>());
    sort(rule, &mut typings);
    let gap = (!is_whole).then_some(Gap::TooMany).or(mixes_lanes.then_some(Gap::Vscale));
    (typings, gap)
}

/// Some typings of a domain that has only integers, if it may have too many to list. Among them are
/// all whose widths are small, so that a relation between widths is likely to hold at one.
pub fn some_of_many_integers(rule: &Rule) -> Option<Vec<Typing>> {
    let sets = &rule.types.scalars;
    let most = sets.iter().fold(1, |all: u32, set| all.saturating_mul(set.ints.count_ones()));
    if most <= MOST_LISTED || sets.iter().any(|set| set.floats != 0 || set.ptrs != 0) {
        return None;
    }
    let mut few = rule.types.clone();
    few.scalars.iter_mut().for_each(|set| *set = set.iter().take(6).collect());
    let mut typings = rule.typings(&few).typings;
    typings.extend(rule.types.samples());
    sort(rule, &mut typings);
    Some(typings)
}

fn scaled(typing: &Typing, vscale: usize) -> Option<Typing> {
    let most = if vscale == 2 { 2 * Lanes::MAX } else { MAX_LANES };
    let longer = |lanes: &Lanes| match lanes.count() * vscale {
        _ if !lanes.is_scalable() => Some(*lanes),
        count => (count <= most).then(|| Lanes::scalable(count as u16)),
    };
    Some(Typing {
        shapes: typing.shapes.iter().map(longer).collect::<Option<_>>()?,
        ..typing.clone()
    })
}

/// Typings that the rule's text admits and its domain does not, smallest first, and whether those
/// are all.
pub fn outside(rule: &Rule) -> (Vec<Typing>, bool) {
    let Some(mut wider) = rule.admitted.clone() else { return (vec![], true) };
    let mut has_more_lanes = false;
    for (shape, limited) in wider.shapes.iter_mut().zip(&rule.types.shapes) {
        if let Shape::Among { scalar, .. } = *limited {
            (*shape, has_more_lanes) = (Shape::Among { scalar, counts: MORE_LANES }, true);
        }
    }
    let inside: FxHashSet<_> = rule.typings(&rule.types).typings.into_iter().collect();
    let Listing { mut typings, is_whole } = rule.typings(&wider);
    typings.retain(|typing| !inside.contains(typing));
    let are_all = is_whole && !has_more_lanes && typings.len() <= MOST_OUTSIDE;
    fastrand::Rng::with_seed(0).shuffle(&mut typings);
    typings.truncate(MOST_OUTSIDE);
    sort(rule, &mut typings);
    (typings, are_all)
}

/// About `count` of the domain's typings whose values are narrow, or as narrow as they can be.
pub fn narrow(rule: &Rule, width: u32, count: usize) -> Vec<Typing> {
    let mut typings = inside(rule).0;
    let least = typings.first().map_or(0, |typing| widest(rule, typing));
    typings.retain(|typing| widest(rule, typing) <= least.max(width));
    let step = typings.len().div_ceil(count).max(1);
    typings.into_iter().step_by(step).collect()
}

/// The most bits in a lane of any value. Immediates, masks and other literals do not count.
pub fn widest(rule: &Rule, typing: &Typing) -> u32 {
    let values =
        rule.nodes.iter().filter(|it| matches!(it.kind, NodeKind::Input | NodeKind::Inst(_)));
    values.map(|node| typing.of(node.ty).width()).max().unwrap_or(1)
}

pub fn sort(rule: &Rule, typings: &mut [Typing]) {
    typings.sort_by_cached_key(|typing| {
        let lanes = typing.shapes.iter().map(|lanes| lanes.count()).sum::<usize>();
        let bits = typing.scalars.iter().map(|ty| ty.width()).sum::<u32>();
        (widest(rule, typing), lanes, bits, typing.scalars.clone(), typing.shapes.clone())
    });
}

/// The types of the rule's values that are not the same at every typing, or else the widest one.
pub fn describe(rule: &Rule, typing: &Typing) -> String {
    // A scalable type is named as it is written, and not at the length that stands for its `vscale`.
    let (mut typing, mut vscale) = (typing.clone(), 1);
    for (lanes, shape) in typing.shapes.iter_mut().zip(&rule.types.shapes) {
        if let Shape::Exactly(written) = *shape {
            vscale = vscale.max(std::mem::replace(lanes, written).count() / written.count());
        }
    }
    let mut types: Vec<Type> = Vec::new();
    let values =
        rule.nodes.iter().filter(|it| matches!(it.kind, NodeKind::Input | NodeKind::Inst(_)));
    for node in values.clone() {
        let ty = typing.of(node.ty);
        let varies = rule.types.scalars[node.ty.scalar.0].single().is_none()
            || matches!(rule.types.shapes[node.ty.shape.0], Shape::Among { .. });
        if varies && !node.ty.pair && !types.contains(&ty) {
            types.push(ty);
        }
    }
    if types.is_empty() {
        types.extend(values.map(|node| typing.of(node.ty)).rev().max_by_key(|ty| ty.size()));
    }
    let name = |ty: &Type| match ty.kind() {
        Kind::Ptr => format!("{ty} of {} bits", ty.width()),
        _ => ty.to_string(),
    };
    let names = types.iter().map(name).collect::<Vec<_>>().join(" and ");
    if vscale == 1 { names } else { format!("{names} with a `vscale` of {vscale}") }
}
