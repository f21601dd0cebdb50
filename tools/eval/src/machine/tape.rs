//! The choices of one run: undef, `freeze`, the bits of a NaN, the sign of a zero.

use std::ops::RangeInclusive;

use fastrand::Rng;
use ops::{Choice, Choices, Const, Kind, Type, mask};

use super::world::World;
use crate::pick::Pick;

/// Records choices, and makes them in one of three ways.
#[derive(Default)]
pub struct Tape {
    /// Each choice beside the greatest that it could have been.
    made: Vec<(u128, u128)>,
    next: usize,
    /// What decides past the end of `made`. Without it, the first option is taken.
    random: Option<(Rng, Vec<u128>)>,
}

impl Tape {
    /// A tape of random choices, many of them among `hints`.
    pub fn random(seed: u64, hints: Vec<u128>) -> Tape {
        Tape { random: Some((Rng::with_seed(seed), hints)), ..Tape::default() }
    }

    /// A tape that makes the same choices again, as far as they fit.
    pub fn rewound(&self) -> Tape {
        Tape { made: self.made.clone(), ..Tape::default() }
    }

    pub fn choices(&self) -> impl Iterator<Item = u128> {
        self.made.iter().map(|&(choice, _)| choice)
    }

    /// How many runs there are, if all choose as often as this one.
    pub fn breadth(&self) -> u128 {
        self.made.iter().fold(1, |all, &(_, last)| all.saturating_mul(last.saturating_add(1)))
    }

    /// Prepares the next run of a depth-first search, and says whether there is one.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((choice, last)) = self.made.pop() {
            if choice < last {
                self.made.push((choice + 1, last));
                return true;
            }
        }
        false
    }

    /// Any lane of a type.
    pub fn lane(&mut self, ty: Type) -> u128 {
        let last = if ty.kind() == Kind::Ptr { u128::MAX } else { mask(ty.width()) };
        let bits = self.choose(last, |rng, hints| match rng.choice(hints) {
            Some(&hint) if !rng.one_in(3) => hint & last,
            _ => rng.constant(ty.scalar()).bits(),
        });
        if ty.kind() == Kind::Ptr { bits & !(mask(64) ^ mask(ty.width())) } else { bits }
    }

    fn choose(&mut self, last: u128, random: impl FnOnce(&mut Rng, &[u128]) -> u128) -> u128 {
        if self.next == self.made.len() {
            self.made
                .push((self.random.as_mut().map_or(0, |(rng, hints)| random(rng, hints)), last));
        }
        self.next += 1;
        self.made[self.next - 1].0.min(last)
    }
}

/// A tape, the objects that `gep inbounds` must stay in, and the width of its address.
pub(super) struct Chooser<'a>(pub &'a mut Tape, pub &'a World, pub u32);

impl Choices for Chooser<'_> {
    fn pick(&mut self, _: Choice, candidates: &[u128]) -> usize {
        let last = candidates.len() as u128 - 1;
        let random = |rng: &mut Rng, hints: &[u128]| {
            let hinted = candidates.iter().position(|candidate| hints.contains(candidate));
            hinted.filter(|_| rng.bool()).map_or_else(|| rng.u128(..=last), |place| place as u128)
        };
        self.0.choose(last, random) as usize
    }

    fn frozen(&mut self, ty: Type) -> u128 {
        self.0.lane(ty)
    }

    fn provenance(&mut self, address: Const) -> u64 {
        World::provenance(address)
    }

    fn bounds(&mut self, provenance: u64) -> Option<RangeInclusive<u64>> {
        Some(self.1.bounds(provenance, self.2))
    }
}
