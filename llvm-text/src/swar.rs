//! Scanning eight bytes at a time, with no branch on the length of a token.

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

/// How many bytes at the start are letters, digits, `-`, `.` or `_`.
#[inline(always)]
fn name_length(bytes: u64) -> usize {
    let letters = within(bytes | each(0x20), b'a', b'z');
    leading(
        letters | within(bytes, b'0', b'9') | within(bytes, b'-', b'.') | within(bytes, b'_', b'_'),
        bytes,
    )
}

/// Where the name that goes on at `at` ends.
#[inline(always)]
pub(crate) fn name_end(text: &[u8], mut at: usize) -> usize {
    loop {
        let bytes = window(text, at);
        let length = name_length(bytes);
        at += length;
        if length < 8 {
            if (bytes >> (8 * length)) as u8 != b'$' {
                return at;
            }
            at += 1;
        }
    }
}

/// The same for a name of under 16 bytes with no `$`, without a branch on its length.
#[inline(always)]
pub(crate) fn short_name_end(text: &[u8], at: usize) -> Option<usize> {
    let bytes = u128::from_le_bytes(*chunk(text, at)?);
    let (first, second) = (name_length(bytes as u64), name_length((bytes >> 64) as u64));
    let length = first + second * (first / 8);
    (*bytes.to_le_bytes().get(length)? != b'$').then_some(at + length)
}

/// Where the line that `at` is in ends.
#[inline(always)]
pub(crate) fn line_end(text: &[u8], mut at: usize) -> usize {
    loop {
        // Comments are too short for `memchr`, and seldom hold a tab or another control character.
        let bytes = window(text, at);
        let controls = bytes.wrapping_sub(each(b'\r' + 1)) & !bytes & HIGH;
        at += controls.trailing_zeros() as usize / 8;
        if controls != 0 {
            match text.get(at) {
                None | Some(b'\n' | b'\r') => return at,
                Some(_) => at += 1,
            }
        }
    }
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
            let is_name = byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
            assert_eq!(name_length(window(&text, 0)), if is_name { 8 } else { place });
            assert_eq!(line_end(&text, 0), if b"\n\r".contains(&byte) { place } else { 8 });
        }
        assert_eq!(decimal(window(b"x12", 1)), (2, 12));
    }
}
