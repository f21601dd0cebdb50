//! The table behind each function's names and constants.
//!
//! It is asked for most operands, so a look-up must be short enough to inline, and it is sized anew
//! for every function, so emptying it must cost no more than that function's length.

use std::borrow::Cow;

use crate::lists::push;

/// The index of a key that has none.
pub(crate) const ABSENT: u32 = u32::MAX;

pub(crate) type Key = [u64; 2];

/// A text of sixteen bytes or more.
pub(crate) type LongText<'a> = Cow<'a, [u8]>;

/// How many places there are at least for each key, so that few look-ups take a second try.
const SPREAD: usize = 4;
const FEWEST: usize = 32;

pub(crate) trait Keyed {
    fn hash(&self) -> u64;
    fn is(&self, other: &Self) -> bool;
}

impl Keyed for Key {
    #[inline(always)]
    fn hash(&self) -> u64 {
        let [low, high] = [self[0] ^ 0x243f_6a88_85a3_08d3, self[1] ^ 0x9e37_79b9_7f4a_7c15];
        let product = u128::from(low) * u128::from(high);
        ((product >> 64) as u64 ^ product as u64).swap_bytes()
    }

    #[inline(always)]
    fn is(&self, other: &Key) -> bool {
        self[0] == other[0] && self[1] == other[1]
    }
}

impl Keyed for LongText<'_> {
    #[inline(always)]
    fn hash(&self) -> u64 {
        let mix = |hash: u64, bytes: &[u8; 16]| {
            let bytes = u128::from_le_bytes(*bytes);
            [bytes as u64 ^ hash, (bytes >> 64) as u64].hash()
        };
        let Some((last, (_, most))) = self.last_chunk().zip(self.split_last()) else { return 0 };
        mix(most.as_chunks().0.iter().fold(self.len() as u64, mix), last)
    }

    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        let (own, other) = (&**self, &**other);
        own.len() == other.len()
            && own.last_chunk::<16>() == other.last_chunk()
            && own.as_chunks::<16>().0.iter().zip(other.as_chunks().0).all(|(a, b)| a == b)
    }
}

/// Maps keys to indices, by linear probing.
#[derive(Clone, Default)]
pub(crate) struct Slots<K = Key> {
    /// None or a power of two. Each is a place in `entries`, or else [`ABSENT`].
    places: Vec<u32>,
    entries: Vec<(K, u32)>,
}

impl<K: Keyed> Slots<K> {
    /// Forgets every key, at a cost in step with how many are `expected` next.
    pub fn reset(&mut self, expected: usize) {
        self.entries.clear();
        self.clear_places(expected);
    }

    fn clear_places(&mut self, expected: usize) {
        self.places.clear();
        self.places.resize((2 * SPREAD * expected).next_power_of_two().max(FEWEST), ABSENT);
    }

    /// Where `key` is in `entries`, or else the place that it would take.
    #[inline(always)]
    fn find(&self, key: &K) -> Result<usize, usize> {
        let mut place = key.hash() as usize;
        loop {
            place &= self.places.len().wrapping_sub(1);
            let entry = *self.places.get(place).ok_or(place)? as usize;
            if self.entries.get(entry).ok_or(place)?.0.is(key) {
                return Ok(entry);
            }
            place += 1;
        }
    }

    #[inline(always)]
    pub fn get(&self, key: K) -> Option<u32> {
        Some(self.entries[self.find(&key).ok()?].1).filter(|&index| index != ABSENT)
    }

    /// The index of `key`, for the caller to fill in if it is [`ABSENT`].
    #[inline(always)]
    pub fn entry(&mut self, key: K) -> &mut u32 {
        let slot = self.slot(key);
        self.index(slot)
    }

    /// Where the index of `key` is, until the next reset.
    #[inline(always)]
    pub fn slot(&mut self, key: K) -> usize {
        let place = match self.find(&key) {
            Ok(slot) => return slot,
            Err(place) => place,
        };
        let slot = self.entries.len();
        push(&mut self.entries, (key, ABSENT));
        match self.places.len() > SPREAD * slot {
            true => self.places[place] = slot as u32,
            false => self.grow(),
        }
        slot
    }

    #[inline(always)]
    pub fn index(&mut self, slot: usize) -> &mut u32 {
        &mut self.entries[slot].1
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.entries.iter().filter(|entry| entry.1 != ABSENT).map(|entry| &entry.0)
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        self.clear_places(2 * self.entries.len());
        let last = self.places.len() - 1;
        for (entry, (key, _)) in (0..).zip(&self.entries) {
            let mut place = key.hash() as usize & last;
            while self.places[place] != ABSENT {
                place = (place + 1) & last;
            }
            self.places[place] = entry;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_outlast_growth_and_entries_that_are_never_filled() {
        let mut slots = Slots::<Key>::default();
        for number in 0..1000 {
            slots.entry([number, 1]);
            *slots.entry([number, 0]) = number as u32;
        }
        assert!((0..1000).all(|number| slots.get([number, 0]) == Some(number as u32)));
        assert!((0..1000).all(|number| slots.get([number, 1]).is_none()));
        slots.reset(0);
        assert_eq!(slots.get([5, 0]), None);
    }
}
