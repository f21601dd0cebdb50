//! Scanning several bytes at a time, with no branch on the length of a token.

use std::ops::{BitOr, Not};

use wide::{i8x16, u8x16};

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

const HIGH: u64 = each(0x80);

/// The bytes at `at`, if there are so many.
#[inline(always)]
pub(crate) fn chunk<const N: usize>(text: &[u8], at: usize) -> Option<&[u8; N]> {
    // A module is under 4 GiB. Saying so spares a check for overflow.
    let at = at as u32 as usize;
    text.get(at..at.wrapping_add(N))?.first_chunk()
}

/// The eight bytes at `at`, with zeros beyond the end.
#[inline(always)]
pub(crate) fn window(text: &[u8], at: usize) -> u64 {
    match chunk(text, at) {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => u128::from_le_bytes(last_chunk(text, at)) as u64,
    }
}

#[cold]
#[inline(never)]
fn last_chunk(text: &[u8], at: usize) -> [u8; 16] {
    std::array::from_fn(|index| text.get(at + index).copied().unwrap_or(0))
}

/// The high bit of each byte from `low` to `high`. After a byte above 127, it may be wrong.
#[inline(always)]
fn within(bytes: u64, low: u8, high: u8) -> u64 {
    bytes.wrapping_add(each(0x80 - low)) & !bytes.wrapping_add(each(0x7f - high))
}

/// How many bytes at the start are marked.
#[inline(always)]
fn leading(marks: u64, bytes: u64) -> usize {
    ((!marks | bytes) & HIGH).trailing_zeros() as usize / 8
}

/// Sixteen bytes, which are tested all at once.
#[derive(Clone, Copy)]
pub(crate) struct Bytes(i8x16);

/// Which of sixteen bytes have passed a test.
#[derive(Clone, Copy)]
pub(crate) struct Marks(i8x16);

impl Bytes {
    #[inline(always)]
    pub fn of(bytes: &[u8; 16]) -> Bytes {
        Bytes(u8x16::from_array(*bytes).cast_signed())
    }

    /// Those at `at`, with zeros beyond the end.
    #[inline(always)]
    pub fn at(text: &[u8], at: usize) -> Bytes {
        chunk(text, at).map_or_else(|| Bytes::of(&last_chunk(text, at)), Bytes::of)
    }

    #[inline(always)]
    pub fn are(self, others: Bytes) -> Marks {
        Marks(self.0.simd_eq(others.0))
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> Marks {
        self.are(Bytes::of(&[byte; 16]))
    }

    /// From `low` to `high`, which are under 128.
    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> Marks {
        let topmost = self.0 + i8x16::splat((0x7f - high) as i8);
        Marks(topmost.simd_gt(i8x16::splat((0x7e - (high - low)) as i8)))
    }

    /// With capitals made small, and so `[` made `{`.
    #[inline(always)]
    pub fn folded(self) -> Bytes {
        Bytes(self.0 | i8x16::splat(0x20))
    }

    /// Whether a name may have them.
    #[inline(always)]
    pub fn in_name(self) -> Marks {
        let marks = self.folded().within(b'a', b'z') | self.within(b'0', b'9');
        marks | self.within(b'-', b'.') | self.is(b'_') | self.is(b'$')
    }
}

impl Marks {
    /// With the first byte's lowest.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.to_bitmask()
    }

    /// How many are marked before the first that is not.
    #[inline(always)]
    pub fn leading(self) -> usize {
        self.bits().trailing_ones() as usize
    }
}

impl BitOr for Marks {
    type Output = Marks;
    #[inline(always)]
    fn bitor(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }
}

impl Not for Marks {
    type Output = Marks;
    #[inline(always)]
    fn not(self) -> Marks {
        Marks(!self.0)
    }
}

/// Where the first byte from `at` on is that `stops` marks, or else the end.
#[inline(always)]
pub(crate) fn find(text: &[u8], mut at: usize, stops: impl Fn(Bytes) -> Marks) -> usize {
    while let Some(bytes) = chunk(text, at) {
        match stops(Bytes::of(bytes)).bits() {
            0 => at += 16,
            marks => return at + marks.trailing_zeros() as usize,
        }
    }
    find_in_last(text, at, stops)
}

#[cold]
#[inline(never)]
fn find_in_last(text: &[u8], at: usize, stops: impl Fn(Bytes) -> Marks) -> usize {
    let place = stops(Bytes::at(text, at)).bits().trailing_zeros() as usize;
    at + place.min(text.len().saturating_sub(at))
}

/// Where the name that goes on at `at` ends.
#[inline(never)]
pub(crate) fn name_end(text: &[u8], at: usize) -> usize {
    match chunk(text, at).map(|bytes| Bytes::of(bytes).in_name().leading()) {
        Some(length @ ..16) => at + length,
        Some(_) => long_name_end(text, at + 16),
        None => long_name_end(text, at),
    }
}

#[inline(never)]
pub(crate) fn long_name_end(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| !bytes.in_name())
}

/// Where the line that `at` is in ends.
#[inline(always)]
pub(crate) fn line_end(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| bytes.is(b'\n') | bytes.is(b'\r'))
}

/// How many digits there are at the start, and their value.
#[inline(always)]
pub(crate) fn decimal(bytes: u64) -> (usize, u32) {
    let length = leading(within(bytes, b'0', b'9'), bytes);
    let digits = (bytes & each(0x0f)).unbounded_shl(64 - 8 * length as u32);
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let quads = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (length, (quads.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

/// The same of four bytes, in half the instructions. Nearly every number fits them.
/// With no digits, the value means nothing.
#[inline(always)]
pub(crate) fn short_decimal(bytes: [u8; 4]) -> (usize, u32) {
    let digits = u32::from_le_bytes(bytes) ^ 0x3030_3030;
    let others = (digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080;
    let bits = (others >> 7).trailing_zeros();
    let digits = digits.wrapping_shl(bits.wrapping_neg());
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
    (bits as usize / 8, pairs.wrapping_mul(100 << 16 | 1) >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_at_every_place_is_classified_as_a_loop_would() {
        for (place, byte) in (0..8).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
            let mut text = *b"90817263";
            text[place] = byte;
            let digits = text.iter().take_while(|it| it.is_ascii_digit()).count();
            let value = str::from_utf8(&text[..digits]).unwrap().parse().unwrap_or(0);
            assert_eq!(decimal(window(&text, 0)), (digits, value));
            if (1..=4).contains(&digits) {
                assert_eq!(short_decimal(*text.first_chunk().unwrap()), (digits, value));
            }
            for text in [&text[..], &[text; 3].concat()] {
                let is_name = byte.is_ascii_alphanumeric() || b"-._$".contains(&byte);
                assert_eq!(name_end(text, 0), if is_name { text.len() } else { place });
                let ends_line = b"\n\r".contains(&byte);
                assert_eq!(line_end(text, 0), if ends_line { place } else { text.len() });
            }
        }
        assert_eq!(decimal(window(b"x12", 1)), (2, 12));
    }
}
