//! Names, and tables keyed by them.

use std::borrow::Cow;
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
    texts: FxHashMap<Cow<'a, [u8]>, u32>,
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
        clear(&mut self.texts);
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
        self.texts.get(text).copied()
    }

    #[inline(always)]
    pub fn insert(&mut self, name: Name<'a>, index: u32) {
        match name {
            Name::Number(number) => match self.dense.get_mut(number as usize) {
                Some(slot) => *slot = index,
                None => self.insert_beyond(number, index),
            },
            Name::Text(text) => drop(self.texts.insert(text, index)),
        }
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
