//! Scanning several bytes at a time, with no branch on the length of a token.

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
        None => last_window(text, at),
    }
}

#[cold]
fn last_window(text: &[u8], at: usize) -> u64 {
    text.get(at..)
        .unwrap_or_default()
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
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

/// Where the first byte from `at` on is for which `stops` holds, or else the end.
///
/// The compiler tests sixteen bytes at once if `stops` has no branch.
#[inline(always)]
pub(crate) fn find(text: &[u8], mut at: usize, stops: impl Fn(u8) -> bool) -> usize {
    while let Some(bytes) = chunk::<16>(text, at) {
        let mut marks = [0; 16];
        for index in 0..16 {
            marks[index] = if stops(bytes[index]) { 0xff } else { 0 };
        }
        match u128::from_le_bytes(marks) {
            0 => at += 16,
            marks => return at + marks.trailing_zeros() as usize / 8,
        }
    }
    find_in_last(text, at, stops)
}

#[cold]
fn find_in_last(text: &[u8], at: usize, stops: impl Fn(u8) -> bool) -> usize {
    at + text.iter().skip(at).take_while(|&&byte| !stops(byte)).count()
}

/// Where the name that goes on at `at` ends.
#[inline(never)]
pub(crate) fn name_end(text: &[u8], at: usize) -> usize {
    find(text, at, |byte| {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        let is_digit_or_dot = (byte.wrapping_sub(b'-') < 13) & (byte != b'/');
        !(is_letter | is_digit_or_dot | (byte == b'_') | (byte == b'$'))
    })
}

/// Where the line that `at` is in ends.
#[inline(never)]
pub(crate) fn line_end(text: &[u8], at: usize) -> usize {
    find(text, at, |byte| (byte == b'\n') | (byte == b'\r'))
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
