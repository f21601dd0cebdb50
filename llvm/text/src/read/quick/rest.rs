//! The text that is left, and the tokens that mean the same in any function.

use crate::cursor::is_name_byte;
use crate::swar::{self, Bytes};
use crate::words::Words;

/// The module's text from some place on. A method that fails leaves it there.
#[derive(Clone, Copy)]
pub(in crate::read) struct Rest<'m>(pub &'m [u8]);

/// A name that has no escapes.
#[derive(Clone, Copy)]
pub(super) enum Local<'m> {
    Number(u32),
    /// The text from the name on, and the name's length.
    Text(&'m [u8], usize),
}

impl<'m> Rest<'m> {
    #[inline(always)]
    pub(super) fn skip(&mut self, length: usize) -> Option<()> {
        self.0 = self.0.get(length..)?;
        Some(())
    }

    /// Passes just these bytes. It may fail in the last few of the text.
    #[inline(always)]
    pub(super) fn past<const N: usize>(&mut self, bytes: &[u8; N]) -> Option<()> {
        let word = |bytes: &[u8], at: usize| bytes[at..].first_chunk::<4>().copied();
        let (next, rest) = self.0.split_first_chunk::<N>()?;
        // Odd lengths are compared in whole words, which is half the work.
        let is_there = match N {
            3 => {
                let wanted = u32::from_le_bytes([0, bytes[0], bytes[1], bytes[2]]);
                u32::from_le_bytes(word(self.0, 0)?) << 8 == wanted
            }
            5..=7 => word(next, 0) == word(bytes, 0) && word(next, N - 4) == word(bytes, N - 4),
            9..=15 => next[..8] == bytes[..8] && next[8..] == bytes[8..],
            _ => next == bytes,
        };
        is_there.then(|| self.0 = rest)
    }

    #[inline(always)]
    pub(super) fn eat<const N: usize>(&mut self, bytes: &[u8; N]) -> bool {
        self.past(bytes).is_some()
    }

    #[inline(always)]
    pub(super) fn word<T: Copy>(&mut self, words: &Words<T>) -> Option<T> {
        let (meaning, length) = words.find(self.0)?;
        self.0 = &self.0[length..];
        Some(meaning)
    }

    /// A whole token of up to four digits.
    #[inline(always)]
    pub(super) fn short_number(&mut self) -> Option<u32> {
        self.number_after::<0>()
    }

    /// The same after a `%`.
    #[inline(always)]
    pub(super) fn short_name(&mut self) -> Option<u32> {
        self.number_after::<1>()
    }

    #[inline(always)]
    fn number_after<const SIGIL: usize>(&mut self) -> Option<u32> {
        let (sigil, bytes) = self.0.first_chunk::<8>()?.split_at(SIGIL);
        if sigil != &b"%"[..SIGIL] || !bytes[0].is_ascii_digit() {
            return None;
        }
        let (length, number) = swar::short_decimal(*bytes.first_chunk()?);
        if is_name_byte(bytes[length]) {
            return None;
        }
        self.0 = &self.0[SIGIL + length..];
        Some(number)
    }

    /// The same of up to seven.
    #[inline(always)]
    pub(super) fn number(&mut self) -> Option<u32> {
        if let Some(number) = self.short_number() {
            return Some(number);
        }
        self.long_number()
    }

    /// The same, where short ones are no likelier.
    #[inline(always)]
    pub(super) fn long_number(&mut self) -> Option<u32> {
        let bytes: &[u8; 8] = self.0.first_chunk()?;
        let (length, number) = swar::decimal(u64::from_le_bytes(*bytes));
        (length > 0 && !is_name_byte(*bytes.get(length)?)).then(|| self.skip(length))??;
        Some(number)
    }

    /// A name, from after its sigil.
    #[inline(always)]
    pub(super) fn name(&mut self) -> Option<Local<'m>> {
        let (text, bytes) = (self.0, self.0.first_chunk::<16>()?);
        if bytes[0].is_ascii_digit() {
            return self.number().map(Local::Number);
        }
        let length = match Bytes::of(bytes).in_name().leading() {
            0 => {
                let length = quoted_length(text)?;
                return self.skip(length + 2).map(|()| Local::Text(&text[1..], length));
            }
            length @ ..16 => length,
            _ => swar::long_name_end(text, 16),
        };
        self.skip(length).map(|()| Local::Text(text, length))
    }

    /// Moves on to the next token, if it cannot belong to the instruction that ends here.
    #[inline(always)]
    pub(super) fn next_line(&mut self) -> Option<()> {
        let bytes = u32::from_le_bytes(*self.0.first_chunk()?);
        if bytes == u32::from_le_bytes(*b"\n  %")
            || bytes.wrapping_sub(u32::from_le_bytes(*b"\n  b")).rotate_left(8)
                <= (b'z' - b'b').into()
        {
            return self.skip(3);
        }
        self.unusual_next_line().map(|next| *self = next)
    }

    #[cold]
    #[inline(never)]
    fn unusual_next_line(self) -> Option<Rest<'m>> {
        let next = self.next_token();
        let is_apart = next.0.len() < self.0.len();
        (is_apart && matches!(next.0.first()?, b'%' | b'#' | b'b'..=b'z')).then_some(next)
    }

    #[inline(never)]
    pub(super) fn next_token(self) -> Rest<'m> {
        Rest(&self.0[crate::cursor::Cursor::new(self.0, 0).at..])
    }

    /// Moves on from a label of `length` bytes, with its colon, past the comment that LLVM puts there.
    #[inline(always)]
    pub(super) fn next_after_label(mut self, length: usize) -> Rest<'m> {
        const COLUMN: usize = 50;
        const RUN: usize = 16;
        let filled = |line: &[u8; COLUMN], at| !Bytes::at(line, at).is(b' ');
        let mut comment = 1;
        // Three stretches that overlap cover the padding of any label that is not long.
        if let Some(line) = self.0.first_chunk::<COLUMN>()
            && let last @ ..=32 = (COLUMN - RUN).wrapping_sub(length)
            && (filled(line, 0) | filled(line, last / 2) | filled(line, last)).bits() == 0
        {
            comment = last + RUN;
        } else if !self.0.starts_with(b" ") {
            return self.next_token();
        } else if !self.0.starts_with(b" ;") {
            comment = Bytes::at(self.0, 0).is(b' ').leading();
        }
        if self.0.get(comment) == Some(&b';') {
            self.0 = &self.0[swar::line_end(self.0, comment)..];
            if self.next_line().is_some() {
                return self;
            }
        }
        self.next_token()
    }
}

/// How much stands between the quotes that `text` starts with, if it has no escape.
#[inline(never)]
fn quoted_length(text: &[u8]) -> Option<usize> {
    text.starts_with(b"\"").then_some(())?;
    let end = swar::find(text, 1, |bytes| bytes.is(b'"') | bytes.is(b'\\'));
    (*text.get(end)? == b'"').then_some(end - 1)
}
