//! What a proof knows of a rule's widths, which is never an upper limit.

use std::cmp::Ordering;

use ops::Type;
use rules_dsl::rule::{ScalarId, Typing};

/// An unknown width. Two that differ may still be the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Width(pub usize);

impl Width {
    /// The one width that is known, which conditions have.
    pub const BOOL: Width = Width(0);
}

/// Some unknown widths, with a lower bound for each and an order between some.
#[derive(Clone, Debug)]
pub struct Widths {
    /// By [`ScalarId`].
    of: Vec<Width>,
    least: Vec<u32>,
    /// The pairs of which the first is narrower. It is transitive.
    narrower: Vec<(Width, Width)>,
}

impl Widths {
    /// A width for each of these lower bounds, or that of conditions for `None`.
    pub fn new(least: &[Option<u32>]) -> Widths {
        let of = least.iter().zip(1..).map(|(least, id)| least.map_or(Width::BOOL, |_| Width(id)));
        let bounds = [1].into_iter().chain(least.iter().map(|least| least.unwrap_or(1)));
        Widths { of: of.collect(), least: bounds.collect(), narrower: Vec::new() }
    }

    pub fn of(&self, scalar: ScalarId) -> Width {
        self.of[scalar.0]
    }

    pub fn least(&self, width: Width) -> u32 {
        self.least[width.0]
    }

    pub fn order(&self, a: Width, b: Width) -> Option<Ordering> {
        let is_less =
            |a, b| self.narrower.contains(&(a, b)) || a == Width::BOOL && self.least(b) > 1;
        match (is_less(a, b), is_less(b, a)) {
            (true, _) => Some(Ordering::Less),
            (_, true) => Some(Ordering::Greater),
            _ => (a == b).then_some(Ordering::Equal),
        }
    }

    /// The same, where `a` is in this order to `b`, unless it cannot be.
    pub fn given(mut self, a: ScalarId, order: Ordering, b: ScalarId) -> Option<Widths> {
        let (a, b) = (self.of(a), self.of(b));
        if let Some(known) = self.order(a, b) {
            return (known == order).then_some(self);
        }
        match order {
            Ordering::Less => self.narrower.push((a, b)),
            Ordering::Greater => self.narrower.push((b, a)),
            Ordering::Equal => {
                let (kept, merged) = (a.min(b), a.max(b));
                self.least[kept.0] = self.least(a).max(self.least(b));
                let in_pairs = self.narrower.iter_mut().flat_map(|(a, b)| [a, b]);
                let all = self.of.iter_mut().chain(in_pairs);
                all.filter(|it| **it == merged).for_each(|it| *it = kept);
            }
        }
        let mut next = 0;
        while let Some(&(a, b)) = self.narrower.get(next) {
            for (c, d) in self.narrower.clone() {
                let chained = [(b == c).then_some((a, d)), (d == a).then_some((c, b))];
                let new = chained.into_iter().flatten().filter(|it| !self.narrower.contains(it));
                self.narrower.extend(new.collect::<Vec<_>>());
            }
            next += 1;
        }
        self.least = self.raised(self.least.clone(), 1);
        (self.least(Width::BOOL) == 1).then_some(self)
    }

    /// These numbers, raised until they are in order and `step` apart.
    fn raised(&self, mut numbers: Vec<u32>, step: u32) -> Vec<u32> {
        for _ in 0..numbers.len() {
            for &(a, b) in &self.narrower {
                numbers[b.0] = numbers[b.0].max(numbers[a.0] + step);
            }
        }
        numbers
    }

    /// A number for each width, by its place: the least from `from` that are `step` apart.
    pub fn example(&self, from: u32, step: u32) -> Vec<u32> {
        let others = self.least[1..].iter().map(|&least| least.max(from));
        self.raised([1].into_iter().chain(others).collect(), step)
    }

    /// Whether a typing is among those described.
    pub fn admits(&self, typing: &Typing) -> bool {
        let scalars = || self.of.iter().zip(&typing.scalars);
        let is_in_order = |(&a, x): (&Width, &Type)| {
            scalars()
                .all(|(&b, y)| self.order(a, b).is_none_or(|it| it == x.width().cmp(&y.width())))
        };
        scalars().all(|(&width, ty)| ty.is_int() && ty.width() >= self.least(width))
            && scalars().all(|(&width, ty)| width != Width::BOOL || ty.width() == 1)
            && scalars().all(is_in_order)
    }
}
