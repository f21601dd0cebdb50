//! Names, and tables keyed by them.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A name without its sigil, quotes or escapes. `%"5"` is text, and differs from `%5`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

const ABSENT: u32 = u32::MAX;

/// Maps names to indices. Numbers are nearly always dense, but may be anything.
#[derive(Clone, Default)]
pub(crate) struct Names<'a> {
    dense: Vec<u32>,
    /// Numbers below this are in `dense`, whose cost is thus bounded by the size of the text.
    dense_limit: u32,
    sparse: FxHashMap<u32, u32>,
    short: FxHashMap<Short, u32>,
    long: FxHashMap<Cow<'a, [u8]>, u32>,
}

/// A text of under 16 bytes, with its length in the last byte. It is compared without a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Short(u128);

impl Short {
    /// The first `length` of some bytes, if that is under 16.
    #[inline(always)]
    pub fn new(bytes: &[u8; 16], length: usize) -> Option<Short> {
        let text = u128::from_le_bytes(*bytes) & ops::mask(8 * length as u32);
        (length < 16).then_some(Short(text | (length as u128) << 120))
    }

    #[inline]
    fn of(text: &[u8]) -> Option<Short> {
        let mut bytes = [0; 16];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        Short::new(&bytes, text.len())
    }
}

impl<'a> Names<'a> {
    /// A table for the names in `length` bytes of text.
    pub fn new(length: usize) -> Names<'a> {
        Names { dense_limit: (length / 4) as u32, ..Names::default() }
    }

    pub fn reset(&mut self, length: usize) {
        self.dense.clear();
        self.dense_limit = (length / 4) as u32;
        clear(&mut self.sparse);
        clear(&mut self.short);
        clear(&mut self.long);
    }

    #[inline(always)]
    pub fn get(&self, name: &Name) -> Option<u32> {
        match name {
            Name::Number(number) => self.number(*number),
            Name::Text(text) => self.text(text),
        }
    }

    #[inline(always)]
    pub fn number(&self, number: u32) -> Option<u32> {
        match self.dense.get(number as usize) {
            Some(&index) => (index != ABSENT).then_some(index),
            None if self.sparse.is_empty() => None,
            None => self.sparse.get(&number).copied(),
        }
    }

    #[inline]
    pub fn text(&self, text: &[u8]) -> Option<u32> {
        match Short::of(text) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(text).copied(),
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, name: Name<'a>, index: u32) {
        match name {
            Name::Number(number) => match self.dense.get_mut(number as usize) {
                Some(slot) => *slot = index,
                None => self.insert_beyond(number, index),
            },
            Name::Text(text) => self.insert_text(text, index),
        }
    }

    /// Inserts a number if that is quick and it is new, and says whether it did.
    #[inline(always)]
    pub fn claim(&mut self, number: u32, index: u32) -> bool {
        let slot = self.dense.get_mut(number as usize).filter(|slot| **slot == ABSENT);
        slot.map(|slot| *slot = index).is_some()
    }

    #[inline(always)]
    pub fn short(&mut self, name: Short) -> Entry<'_, Short, u32> {
        self.short.entry(name)
    }

    fn insert_text(&mut self, text: Cow<'a, [u8]>, index: u32) {
        match Short::of(&text) {
            Some(key) => self.short.insert(key, index),
            None => self.long.insert(text, index),
        };
    }

    fn insert_beyond(&mut self, number: u32, index: u32) {
        if number < self.dense_limit {
            self.dense.resize(number.saturating_add(128).min(self.dense_limit) as usize, ABSENT);
            self.dense[number as usize] = index;
        } else {
            self.sparse.insert(number, index);
        }
    }
}

/// Empties a map for reuse. Clearing costs its capacity, so one huge function must not tax the rest.
pub(crate) fn clear<K: Hash + Eq, V>(map: &mut FxHashMap<K, V>) {
    if map.capacity() > 4096 { *map = FxHashMap::default() } else { map.clear() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_length_or_in_one_byte_are_apart() {
        let mut texts: Vec<Vec<u8>> = (0..20).map(|length| vec![0; length]).collect();
        for (length, place) in (0..20).flat_map(|length| (0..length).map(move |at| (length, at))) {
            texts.push((0..length).map(|at| u8::from(at == place)).collect());
        }
        let mut names = Names::new(0);
        (0..).zip(&texts).for_each(|(index, text)| names.insert(Name::Text(text.into()), index));
        assert!((0..).zip(&texts).all(|(index, text)| names.text(text) == Some(index)));
    }
}
