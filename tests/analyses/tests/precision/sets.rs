//! Sets of numbers of 4 bits.

use transfer::Bounds;

pub const WIDTH: u32 = 4;

/// Some numbers, and the tightest bounds on them.
pub struct Set {
    pub members: Vec<usize>,
    pub bounds: Bounds<u64>,
}

/// A set of numbers of up to 8 bits.
pub type Results = [u128; 2];

pub fn only(number: u128) -> Results {
    let mut results = [0; 2];
    results[number as usize / 128] = 1 << (number % 128);
    results
}

pub fn union(a: Results, b: Results) -> Results {
    [a[0] | b[0], a[1] | b[1]]
}

pub fn best(width: u32, members: impl Iterator<Item = usize>) -> Option<Bounds<u64>> {
    members.map(|it| Bounds::exactly(width, it as u64)).reduce(|all, next| all.join(&next))
}

pub fn members(results: Results, width: u32) -> impl Iterator<Item = usize> {
    (0..1 << width).filter(move |it| results[it / 128] >> (it % 128) & 1 != 0)
}

fn each(has: impl Fn(usize, usize, usize) -> bool) -> Vec<Set> {
    let sets = (0..256).filter_map(|both| {
        let members: Vec<_> = (0..16).filter(|&x| has(both / 16, both % 16, x)).collect();
        Some(Set { bounds: best(WIDTH, members.iter().copied())?, members })
    });
    sets.collect()
}

/// The 81 patterns of known bits.
pub fn patterns() -> Vec<Set> {
    each(|known, one, x| x & known == one)
}

/// The 136 unsigned ranges.
pub fn ranges() -> Vec<Set> {
    each(|low, high, x| (low..=high).contains(&x))
}
