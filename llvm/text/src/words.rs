//! Telling a few keywords apart with one multiplication and no branch on which it is.

use crate::swar::Bytes;

const SLOTS: usize = 64;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Slot<T> {
    text: [u8; 16],
    /// A bit for each byte of the word.
    mask: u32,
    length: u8,
    meaning: T,
}

/// A perfect hash of words of up to 15 bytes.
pub(crate) struct Words<T> {
    /// The bits of the first bytes in which the words differ.
    key: u32,
    factor: u32,
    /// A slot that no word has repeats another's.
    slots: [Slot<T>; SLOTS],
}

const fn place(start: u32, factor: u32) -> usize {
    (start.wrapping_mul(factor) >> (32 - SLOTS.ilog2())) as usize
}

const fn slot<T: Copy>((word, meaning): (&str, T)) -> Slot<T> {
    let mut bytes = [0; 16];
    bytes.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
    assert!(word.len() < 16);
    Slot { text: bytes, mask: (1 << word.len()) - 1, length: word.len() as u8, meaning }
}

impl<T: Copy> Words<T> {
    pub const fn new(key: u32, words: &[(&str, T)]) -> Words<T> {
        let mut factor = 0x9e37_79b1u32;
        'search: loop {
            factor = factor.wrapping_mul(0x2c92_77b5);
            let (mut slots, mut taken, mut index) = ([slot(words[0]); SLOTS], 0u64, 0);
            while index < words.len() {
                let word = slot(words[index]);
                let place = place(u128::from_le_bytes(word.text) as u32 & key, factor);
                if taken >> place & 1 != 0 {
                    continue 'search;
                }
                (slots[place], taken, index) = (word, taken | 1 << place, index + 1);
            }
            return Words { key, factor, slots };
        }
    }

    /// The meaning and the length of the word that `text` starts with. Finds nothing in under 16 bytes.
    #[inline(always)]
    pub fn find(&self, text: &[u8]) -> Option<(T, usize)> {
        let bytes = text.first_chunk()?;
        let slot =
            &self.slots[place(u32::from_le_bytes(*text.first_chunk()?) & self.key, self.factor)];
        if !Bytes::of(bytes).are(Bytes::of(&slot.text)).bits() & slot.mask != 0 {
            return None;
        }
        Some((slot.meaning, usize::from(slot.length % 16)))
    }
}
