//! Telling a few keywords apart with one multiplication and no branch on which it is.

const SLOTS: usize = 64;

#[derive(Clone, Copy)]
struct Slot<T> {
    text: u128,
    mask: u128,
    length: u8,
    meaning: T,
}

/// A perfect hash of words of up to 16 bytes.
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
    let mask = ops::mask(8 * word.len() as u32);
    Slot { text: u128::from_le_bytes(bytes), mask, length: word.len() as u8, meaning }
}

impl<T: Copy> Words<T> {
    pub const fn new(key: u32, words: &[(&str, T)]) -> Words<T> {
        let mut factor = 0x9e37_79b1u32;
        'search: loop {
            factor = factor.wrapping_mul(0x2c92_77b5);
            let (mut slots, mut taken, mut index) = ([slot(words[0]); SLOTS], 0u64, 0);
            while index < words.len() {
                let word = slot(words[index]);
                let place = place(word.text as u32 & key, factor);
                if taken >> place & 1 != 0 {
                    continue 'search;
                }
                (slots[place], taken, index) = (word, taken | 1 << place, index + 1);
            }
            return Words { key, factor, slots };
        }
    }

    /// The meaning of the word that `text` goes on with at `at`, and where that ends. Finds nothing
    /// in the last few bytes.
    #[inline(always)]
    pub fn find(&self, text: &[u8], at: usize) -> Option<(T, usize)> {
        let bytes = u128::from_le_bytes(*crate::swar::chunk(text, at)?);
        let slot = &self.slots[place(bytes as u32 & self.key, self.factor)];
        (bytes & slot.mask == slot.text).then(|| (slot.meaning, at + usize::from(slot.length)))
    }
}
