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

fn put_digits(out: &mut Vec<u8>, number: u64) {
    if number < 10 {
        return out.push(b'0' + number as u8);
    }
    if number >= 100 {
        put_digits(out, number / 100);
    }
    out.extend_from_slice(&[number / 10 % 10, number % 10].map(|digit| b'0' + digit as u8));
}
