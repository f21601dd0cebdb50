//! Names, and tables keyed by them.

use std::borrow::Cow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::slots::{ABSENT, Key, Slots};

/// A name without its sigil, quotes or escapes. `%"5"` is text, and differs from `%5`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

/// Maps names to indices. Numbers are nearly always dense, but may be anything.
#[derive(Clone, Default)]
pub(crate) struct Names<'a> {
    dense: Vec<u32>,
    /// Numbers below this are in `dense`, whose cost is thus bounded by the size of the text.
    dense_limit: u32,
    sparse: FxHashMap<u32, u32>,
    short: Slots,
    long: FxHashMap<Cow<'a, [u8]>, u32>,
}

/// A text of under 16 bytes as a key, from loads that overlap, since a copy would be a call.
#[inline(always)]
fn short(text: &[u8]) -> Option<Key> {
    let length = text.len() as u64;
    if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        let last = u64::from_le_bytes(*last) & !0xff;
        return (length < 16).then_some([u64::from_le_bytes(*first), last | length]);
    }
    let bytes = match (text.first_chunk(), text.last_chunk(), text) {
        (Some(&[a, b, c, d]), Some(&[e, f, g, h]), _) => [a, b, c, d, e, f, g, h],
        (.., []) => [0; 8],
        _ => [text[0], text[text.len() / 2], text[text.len() - 1], 0, 0, 0, 0, 0],
    };
    Some([u64::from_le_bytes(bytes), length])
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
        self.short.reset(length / 256);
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
        match short(text) {
            Some(key) => self.short.get(key),
            None => self.long.get(text).copied().filter(|&index| index != ABSENT),
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, name: Name<'a>, index: u32) {
        match name {
            Name::Number(number) => match self.number_entry(number) {
                Some(slot) => *slot = index,
                None => drop(self.sparse.insert(number, index)),
            },
            Name::Text(Cow::Borrowed(text)) => *self.text_entry(text) = index,
            Name::Text(text) => match short(&text) {
                Some(key) => *self.short.entry(key) = index,
                None => drop(self.long.insert(text, index)),
            },
        }
    }

    /// Whether some text of 2 to 15 bytes may start with these two.
    pub fn may_start_with(&self, prefix: [u8; 2]) -> bool {
        self.short.keys().any(|key| key[0] as u16 == u16::from_le_bytes(prefix))
    }

    /// Inserts a name unless it is there, and says whether it did.
    #[inline(always)]
    pub fn insert_new(&mut self, name: Name<'a>, index: u32) -> bool {
        let is_new = self.get(&name).is_none();
        if is_new {
            self.insert(name, index);
        }
        is_new
    }

    /// The index of a number, to be filled in if it is [`ABSENT`]. `None` if it is too large.
    #[inline(always)]
    pub fn number_entry(&mut self, number: u32) -> Option<&mut u32> {
        if number as usize >= self.dense.len() {
            return self.entry_beyond(number);
        }
        Some(&mut self.dense[number as usize])
    }

    #[cold]
    fn entry_beyond(&mut self, number: u32) -> Option<&mut u32> {
        (number < self.dense_limit).then_some(())?;
        self.dense.resize(number.saturating_add(256).min(self.dense_limit) as usize, ABSENT);
        self.dense.get_mut(number as usize)
    }

    /// The same of a text.
    #[inline(never)]
    pub fn text_entry(&mut self, text: &'a [u8]) -> &mut u32 {
        match short(text) {
            Some(key) => self.short.entry(key),
            None => self.long_entry(text),
        }
    }

    #[inline(never)]
    fn long_entry(&mut self, text: &'a [u8]) -> &mut u32 {
        self.long.entry(Cow::Borrowed(text)).or_insert(ABSENT)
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
