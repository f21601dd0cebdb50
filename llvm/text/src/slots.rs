//! The table behind each function's names and constants.
//!
//! It is asked for most operands, so a look-up must be short enough to inline, and it is sized anew
//! for every function, so emptying it must cost no more than that function's length.

/// The index of a key that has none.
pub(crate) const ABSENT: u32 = u32::MAX;

pub(crate) type Key = [u64; 2];

const EMPTY: (Key, u32) = ([0; 2], ABSENT);
const FEWEST: usize = 16;

/// Maps keys to indices, by linear probing.
#[derive(Clone)]
pub(crate) struct Slots {
    /// A power of two, of which at most half are taken.
    slots: Vec<(Key, u32)>,
    /// How many more may be taken.
    room: usize,
}

impl Default for Slots {
    fn default() -> Slots {
        Slots { slots: vec![EMPTY; FEWEST], room: FEWEST / 2 }
    }
}

impl Slots {
    /// Forgets every key, at a cost in step with how many are `expected` next.
    pub fn reset(&mut self, expected: usize) {
        let count = (2 * expected).next_power_of_two().max(FEWEST);
        self.slots.clear();
        self.slots.resize(count, EMPTY);
        self.room = count / 2;
    }

    /// Where `key` is, or would be.
    #[inline(always)]
    fn place(&self, key: Key) -> usize {
        let product =
            u128::from(key[0] ^ 0x243f_6a88_85a3_08d3) * u128::from(key[1] ^ 0x9e37_79b9_7f4a_7c15);
        let mut place = ((product >> 64) as u64 ^ product as u64).swap_bytes() as usize;
        loop {
            place &= self.slots.len() - 1;
            let ([low, high], index) = self.slots[place];
            if index == ABSENT || low == key[0] && high == key[1] {
                return place;
            }
            place += 1;
        }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<u32> {
        Some(self.slots[self.place(key)].1).filter(|&index| index != ABSENT)
    }

    /// The index of `key`, for the caller to fill in if it is [`ABSENT`].
    #[inline(always)]
    pub fn entry(&mut self, key: Key) -> &mut u32 {
        if self.room == 0 {
            self.grow();
        }
        let place = self.place(key);
        let slot = &mut self.slots[place];
        self.room -= usize::from(slot.1 == ABSENT);
        slot.0 = key;
        &mut slot.1
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.slots.iter().filter(|slot| slot.1 != ABSENT).map(|slot| slot.0)
    }

    #[cold]
    fn grow(&mut self) {
        let mut old = std::mem::take(&mut self.slots);
        old.retain(|&(_, index)| index != ABSENT);
        self.reset(2 * old.len());
        for (key, index) in old {
            *self.entry(key) = index;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_outlast_growth_and_entries_that_are_never_filled() {
        let mut slots = Slots::default();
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
