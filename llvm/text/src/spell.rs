//! Appending numbers and formatted text to bytes.

use std::fmt;
use std::io::Write;

/// Formats into memory, which cannot fail.
pub(crate) fn put(out: &mut Vec<u8>, text: fmt::Arguments) {
    let _ = out.write_fmt(text);
}

/// Appends a prefix and a number. Most of what is written is this, and `fmt` is several times slower.
#[inline(always)]
pub(crate) fn put_number(out: &mut Vec<u8>, prefix: &str, number: u64) {
    out.extend_from_slice(prefix.as_bytes());
    put_digits(out, number);
}

/// Appends the low `width` bits, from 1 to 64, as a signed number.
#[inline(never)]
pub(crate) fn put_signed(out: &mut Vec<u8>, bits: u64, width: u32) {
    let number = (bits << (64 - width)).cast_signed() >> (64 - width);
    put_start(out, b"-", usize::from(number < 0));
    put_digits(out, number.unsigned_abs());
}

/// Appends the first `length` of some bytes. A copy of a fixed length needs no call.
#[inline(always)]
pub(crate) fn put_start<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

#[inline(always)]
fn put_digits(out: &mut Vec<u8>, number: u64) {
    if number >= 100 {
        return put_many_digits(out, number);
    }
    let is_short = number < 10;
    put_start(
        out,
        &(pair(number) >> (8 * u32::from(is_short))).to_le_bytes(),
        2 - usize::from(is_short),
    );
}

#[inline(never)]
fn put_many_digits(out: &mut Vec<u8>, number: u64) {
    put_digits(out, number / 100);
    out.extend_from_slice(&pair(number % 100).to_le_bytes());
}

/// The two digits of a number under 100.
#[inline(always)]
fn pair(number: u64) -> u16 {
    u16::from_le_bytes([number as u8 / 10, number as u8 % 10]) | u16::from_le_bytes(*b"00")
}
