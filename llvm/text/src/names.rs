//! Names, and tables keyed by them.

use std::borrow::Cow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::slots::{ABSENT, Key, LongText, Slots};

/// A name without its sigil, quotes or escapes. `%"5"` is text, and differs from `%5`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

/// How many more numbers are made room for at once.
const STEP: u32 = 256;

/// Maps names to indices. Numbers are nearly always dense, but may be anything.
#[derive(Clone, Default)]
pub(crate) struct Names<'a> {
    dense: Vec<u32>,
    /// Numbers below this are in `dense`, whose cost is thus bounded by the size of the text.
    dense_limit: u32,
    sparse: FxHashMap<u32, u32>,
    short: Slots,
    long: Slots<LongText<'a>>,
}

/// A slot of `short` or, if its lowest bit is set, of `long`.
#[derive(Clone, Copy)]
pub(crate) struct TextSlot(u32);

/// A text of under 16 bytes as a key: itself, zeros, and last its length. It is made from loads that
/// overlap, since a copy would be a call.
#[inline(always)]
fn short(text: &[u8]) -> Option<Key> {
    let length = text.len() as u32;
    let [low, high] = match (
        text.first_chunk().zip(text.last_chunk()),
        text.first_chunk().zip(text.last_chunk()),
    ) {
        _ if text.len() >= 16 => return None,
        (Some((&first, &last)), _) => {
            [u64::from_le_bytes(first), u64::from_le_bytes(last).unbounded_shr(8 * (16 - length))]
        }
        (_, Some((&first, &last))) => {
            let [first, last] = [first, last].map(|it| u64::from(u32::from_le_bytes(it)));
            [first | last << (8 * (length - 4)), 0]
        }
        _ => [text.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), 0],
    };
    Some([low, high | u64::from(length) << 56])
}

/// The same of the first `length` bytes, with no branch on how many, if the text goes on.
#[inline(always)]
fn short_prefix(text: &[u8], length: usize) -> Option<Key> {
    const MASKS: [u128; 16] = {
        let (mut masks, mut length) = ([0; 16], 0);
        while length < 16 {
            (masks[length], length) = (ops::mask(8 * length as u32), length + 1);
        }
        masks
    };
    let bytes = u128::from_le_bytes(*text.first_chunk()?) & MASKS.get(length)?;
    Some([bytes as u64, (bytes >> 64) as u64 | (length as u64) << 56])
}

impl<'a> Names<'a> {
    /// A table for the names in `length` bytes of text.
    pub fn new(length: usize) -> Names<'a> {
        Names { dense_limit: (length / 4) as u32, ..Names::default() }
    }

    /// Makes room in a new table for so many texts, and for the numbers below `numbers`.
    pub fn reserve(&mut self, texts: usize, numbers: usize) {
        self.dense.reserve((numbers + STEP as usize).min(self.dense_limit as usize));
        self.short.reset(texts / 2);
        self.long.reset(texts / 2);
    }

    pub fn reset(&mut self, length: usize) {
        self.dense.clear();
        self.dense_limit = (length / 4) as u32;
        clear(&mut self.sparse);
        self.short.reset(length / 512);
        self.long.reset(length / 2048);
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

    /// The index of a number, or else [`ABSENT`], as for any that is too large.
    #[inline(always)]
    pub fn dense(&self, number: u32) -> u32 {
        self.dense.get(number as usize).copied().unwrap_or(ABSENT)
    }

    /// By the first `length` bytes of `text`. Any more that follow make it quicker.
    #[inline(always)]
    pub fn prefix(&self, text: &[u8], length: usize) -> Option<u32> {
        match short_prefix(text, length) {
            Some(key) => self.short.get(key),
            None => self.text(text.get(..length)?),
        }
    }

    #[inline(never)]
    pub fn text(&self, text: &[u8]) -> Option<u32> {
        match short(text) {
            Some(key) => self.short.get(key),
            None => self.long.get(Cow::Borrowed(text)),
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
                None => *self.long.entry(text) = index,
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
        if let Name::Text(Cow::Borrowed(text)) = name {
            let slot = self.text_entry(text);
            return *slot == ABSENT && std::mem::replace(slot, index) == ABSENT;
        }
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
        self.dense.resize(number.saturating_add(STEP).min(self.dense_limit) as usize, ABSENT);
        self.dense.get_mut(number as usize)
    }

    /// The same of the first `length` bytes of a text.
    #[inline(always)]
    pub fn prefix_entry(&mut self, text: &'a [u8], length: usize) -> &mut u32 {
        match short_prefix(text, length) {
            Some(key) => self.short.entry(key),
            None => self.text_entry(&text[..length]),
        }
    }

    /// Where the index of such a text is, for [`Names::slot_entry`] to give later.
    #[inline(always)]
    pub fn text_slot(&mut self, text: &'a [u8], length: usize) -> TextSlot {
        match short_prefix(text, length) {
            Some(key) => TextSlot(2 * self.short.slot(key) as u32),
            None => self.any_slot(&text[..length]),
        }
    }

    #[inline(never)]
    fn any_slot(&mut self, text: &'a [u8]) -> TextSlot {
        TextSlot(match short(text) {
            Some(key) => 2 * self.short.slot(key) as u32,
            None => 2 * self.long.slot(Cow::Borrowed(text)) as u32 + 1,
        })
    }

    #[inline(always)]
    pub fn slot_entry(&mut self, TextSlot(slot): TextSlot) -> &mut u32 {
        match slot % 2 {
            0 => self.short.index(slot as usize / 2),
            _ => self.long.index(slot as usize / 2),
        }
    }

    #[inline(always)]
    fn text_entry(&mut self, text: &'a [u8]) -> &mut u32 {
        let slot = self.any_slot(text);
        self.slot_entry(slot)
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
        let mut texts: Vec<Vec<u8>> = (0..40).map(|length| vec![0; length]).collect();
        for (length, place) in (0..40).flat_map(|length| (0..length).map(move |at| (length, at))) {
            texts.push((0..length).map(|at| u8::from(at == place)).collect());
        }
        let mut names = Names::new(0);
        (0..).zip(&texts).for_each(|(index, text)| names.insert(Name::Text(text.into()), index));
        for (index, text) in (0..).zip(&texts) {
            assert_eq!(names.text(text), Some(index));
            assert_eq!(names.prefix(&[text, &[7; 16][..]].concat(), text.len()), Some(index));
        }
    }
}
