//! The place of a bit, as a sum of unknown integers.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Add, Mul, Sub};
use std::rc::Rc;

/// Sums that are equal whatever the unknowns are, are equal.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// How many times it has each name.
    names: BTreeMap<Rc<str>, i64>,
    number: i64,
}

impl Place {
    pub fn named(name: &str) -> Place {
        Place { names: [(name.into(), 1)].into(), number: 0 }
    }

    pub fn at(number: i64) -> Place {
        Place { number, ..Place::default() }
    }

    pub fn number(&self) -> Option<i64> {
        self.names.is_empty().then_some(self.number)
    }

    /// How many unknowns it sums.
    pub fn size(&self) -> u64 {
        self.names.values().map(|times| times.unsigned_abs()).sum()
    }
}

impl Add<&Place> for &Place {
    type Output = Place;
    fn add(self, other: &Place) -> Place {
        let mut sum = self + other.number;
        for (name, times) in &other.names {
            *sum.names.entry(name.clone()).or_default() += times;
        }
        sum.names.retain(|_, times| *times != 0);
        sum
    }
}

impl Add<i64> for &Place {
    type Output = Place;
    fn add(self, number: i64) -> Place {
        Place { names: self.names.clone(), number: self.number + number }
    }
}

impl Mul<i64> for &Place {
    type Output = Place;
    fn mul(self, factor: i64) -> Place {
        let names = self.names.iter().map(|(name, times)| (name.clone(), times * factor));
        Place { names: names.collect(), number: self.number * factor }
    }
}

impl Sub<&Place> for &Place {
    type Output = Place;
    fn sub(self, other: &Place) -> Place {
        self.add(&other.mul(-1))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(+ {}", super::numeral(self.number.into()))?;
        for (name, &times) in &self.names {
            match times {
                1 => write!(f, " {name}")?,
                _ => write!(f, " (* {} {name})", super::numeral(times.into()))?,
            }
        }
        f.write_str(")")
    }
}
