//! The lexer. It makes no tokens: a parser looks at the next byte and asks for what it expects.

use std::borrow::Cow;

use memchr::{memchr, memmem};

use crate::error::{Parsed, fault};
use crate::names::Name;
use crate::swar::{self, Bytes};

/// How deep brackets may nest. It bounds every recursion over types and constants.
pub(crate) const MAX_NESTING: usize = 256;

const TRIVIA: u8 = 1;
const NAME: u8 = 2;

/// A bit for each of the bytes at `at` that mean something to one who only matches brackets and
/// checks references.
#[inline(always)]
fn landmarks(text: &[u8], at: usize) -> u32 {
    let bytes = Bytes::at(text, at);
    let brackets = bytes.within(b'(', b')') | bytes.folded().is(b'{') | bytes.folded().is(b'}');
    let others = bytes.within(b'!', b'"') | bytes.within(b';', b'<') | bytes.is(b'>');
    (brackets | others | bytes.is(b'@') | bytes.is(b'/') | !bytes.within(b' ', b'~')).bits()
}

const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            0 | b' ' | b'\t' | b'\n' | b'\r' | b';' | b'/' => TRIVIA,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-' => NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == NAME
}

/// A place in the text, always at the start of a token or at the end.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub text: &'a [u8],
    /// Where the next token starts.
    pub at: usize,
    /// Where the last token ended.
    pub end: usize,
    /// The next token's first byte, or 0 at the end.
    pub byte: u8,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Cursor<'a> {
        let mut cursor = Cursor { text, at, end: at, byte: 0 };
        cursor.advance(at);
        cursor
    }

    #[inline(always)]
    pub fn byte_at(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// Ends the current token at `end`.
    #[inline(always)]
    pub fn advance(&mut self, end: usize) {
        self.end = end;
        // The next token mostly comes at once, or after a blank, an indentation or an empty line.
        let [a, b, c, d, ..] = swar::window(self.text, end).to_le_bytes();
        (self.at, self.byte) = match a {
            b' ' => (end + 1, b),
            b'\n' if [b, c] == *b"  " => (end + 3, d),
            b'\n' if b == b'\n' => (end + 2, c),
            b'\n' => (end + 1, b),
            _ => (end, a),
        };
        if CLASSES[usize::from(self.byte)] == TRIVIA {
            self.skip_trivia();
        }
    }

    #[inline(never)]
    fn skip_trivia(&mut self) {
        let (text, mut at) = (self.text, self.at);
        self.byte = loop {
            let Some(&byte) = text.get(at) else { break 0 };
            if CLASSES[usize::from(byte)] != TRIVIA {
                break byte;
            }
            at += match byte {
                b' ' => {
                    const BLANKS: u64 = u64::from_le_bytes([b' '; 8]);
                    while swar::window(text, at) == BLANKS {
                        at += 8;
                    }
                    (swar::window(text, at) ^ BLANKS).trailing_zeros() as usize / 8
                }
                b';' => swar::line_end(text, at) - at,
                b'/' => match text[at..].strip_prefix(b"/*").and_then(|s| memmem::find(s, b"*/")) {
                    Some(length) => length + 4,
                    None => break byte,
                },
                _ => 1,
            };
        };
        self.at = at.min(text.len());
    }

    /// Passes a token of one byte.
    #[inline(always)]
    pub fn bump(&mut self) {
        self.advance(self.at + 1);
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte == byte;
        if found {
            self.bump();
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { self.expected_byte(byte) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Parsed<()> {
        self.expected(&format!("`{}`", char::from(byte)))
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        if self.byte == 0 {
            return fault(self.end, format!("the input is cut short: expected {what}"));
        }
        fault(self.at, format!("expected {what}, found `{}`", self.spelling()))
    }

    /// The next token, for a message.
    pub fn spelling(&self) -> String {
        let mut after = *self;
        let end = if after.skip_token().is_ok() { after.end } else { self.at + 1 };
        let token = self.text.get(self.at..end.min(self.at + 80)).unwrap_or_default();
        String::from_utf8_lossy(token).replace(char::is_control, "\u{fffd}")
    }

    #[inline(always)]
    pub fn name_end(&self, at: usize) -> usize {
        swar::name_end(self.text, at)
    }

    /// Whether the text goes on with just these bytes. Shortcuts for LLVM's own layout ask this.
    #[inline(always)]
    pub fn sees(&self, text: &str) -> bool {
        self.text.get(self.at..self.at.wrapping_add(text.len())) == Some(text.as_bytes())
    }

    /// The keyword that comes next. It is empty before a label or any other token.
    #[inline(always)]
    pub fn word(&self) -> &'a [u8] {
        let end = self.name_end(self.at);
        if self.byte_at(end) == b':' { &[] } else { &self.text[self.at..end] }
    }

    /// Passes what [`Cursor::word`] gave.
    #[inline(always)]
    pub fn pass(&mut self, word: &[u8]) {
        self.advance(self.at + word.len());
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.at + word.len();
        let found = self.text.get(self.at..end) == Some(word.as_bytes())
            && !is_name_byte(self.byte_at(end))
            && self.byte_at(end) != b':';
        if found {
            self.advance(end);
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// The decimal number at `from`, saturated, and where it ends.
    #[inline(always)]
    pub fn digits(&self, from: usize) -> (u64, usize) {
        match swar::decimal(swar::window(self.text, from)) {
            (8, _) => self.long_number(from),
            (length, value) => (value.into(), from + length),
        }
    }

    #[inline(never)]
    fn long_number(&self, from: usize) -> (u64, usize) {
        let digits = self.text[from..].iter().take_while(|byte| byte.is_ascii_digit());
        digits.fold((0, from), |(value, at), digit| {
            (value.saturating_mul(10).saturating_add((digit - b'0').into()), at + 1)
        })
    }

    #[inline]
    pub fn number(&mut self) -> Parsed<u64> {
        let (value, end) = self.digits(self.at);
        if end > self.at {
            self.advance(end);
            return Ok(value);
        }
        match self.byte {
            b'u' => self.integer().map(|value| value as u64),
            _ => self.expected("a number"),
        }
    }

    /// An integer literal, wrapped to 128 bits.
    #[inline]
    pub fn integer(&mut self) -> Parsed<u128> {
        let from = self.at + usize::from(self.byte == b'-');
        let (small, end) = self.digits(from);
        if end == from || is_name_byte(self.byte_at(end)) && self.byte_at(end) != b'x' {
            return self.unusual_integer();
        }
        let magnitude = match end - from {
            ..20 => small.into(),
            _ => self.text[from..end].iter().fold(0u128, |value, digit| {
                value.wrapping_mul(10).wrapping_add((digit - b'0').into())
            }),
        };
        let value = if self.byte == b'-' { magnitude.wrapping_neg() } else { magnitude };
        self.advance(end);
        Ok(value)
    }

    #[cold]
    fn unusual_integer(&mut self) -> Parsed<u128> {
        let word = self.word();
        let value = match word {
            b"true" => 1,
            b"false" => 0,
            [sign @ (b'u' | b's'), b'0', b'x', hex @ ..]
                if hex.iter().all(u8::is_ascii_hexdigit) =>
            {
                let digit = |&byte: &u8| u128::from(char::from(byte).to_digit(16).unwrap_or(0));
                let value = hex.iter().map(digit).fold(0, |value, digit| value << 4 | digit);
                // LLVM takes the highest set bit for the sign.
                let extend = *sign == b's' && value != 0;
                if extend { value | u128::MAX << value.ilog2() } else { value }
            }
            _ => return self.expected("an integer"),
        };
        self.pass(word);
        Ok(value)
    }

    /// Where the string that opens at `quote` ends.
    #[inline]
    fn string_end(&self, quote: usize) -> Parsed<usize> {
        // Most strings are too short to be worth a call.
        for at in [quote + 1, quote + 17, quote + 33] {
            if let marks @ 1.. = Bytes::at(self.text, at).is(b'"').bits() {
                return Ok(at + marks.trailing_zeros() as usize + 1);
            }
        }
        match memchr(b'"', &self.text[quote + 1..]) {
            Some(length) => Ok(quote + length + 2),
            None => fault(quote, "the input is cut short: this string never ends"),
        }
    }

    /// What stands between the quotes that open at `quote`.
    fn quoted(&mut self, quote: usize) -> Parsed<&'a [u8]> {
        self.advance(self.string_end(quote)?);
        Ok(&self.text[quote + 1..self.end - 1])
    }

    pub fn string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.byte == b'"' {
            self.quoted(self.at).map(unescape)
        } else {
            self.expected("a string")
        }
    }

    /// The name after the sigil that comes next.
    #[inline(always)]
    pub fn name(&mut self) -> Parsed<Name<'a>> {
        self.name_from(self.at + 1)
    }

    #[inline(always)]
    pub fn name_from(&mut self, from: usize) -> Parsed<Name<'a>> {
        if self.byte_at(from).is_ascii_digit()
            && let (number, end) = self.digits(from)
            && !is_name_byte(self.byte_at(end))
        {
            let Ok(number) = number.try_into() else {
                return fault(from, "this number is too large for a name");
            };
            self.advance(end);
            return Ok(Name::Number(number));
        }
        let end = self.name_end(from);
        if end > from {
            self.advance(end);
            Ok(Name::Text(Cow::Borrowed(&self.text[from..end])))
        } else if self.byte_at(from) == b'"' {
            Ok(Name::Text(unescape(self.quoted(from)?)))
        } else {
            Cursor::new(self.text, from).expected("a name")
        }
    }

    /// Passes any one token.
    #[inline]
    pub fn skip_token(&mut self) -> Parsed<()> {
        let next = self.at + 1;
        match self.byte {
            0 => return self.expected("more"),
            b'"' => return self.quoted(self.at).map(drop),
            b'%' | b'@' | b'$' | b'!' | b'c' if self.byte_at(next) == b'"' => {
                return self.quoted(next).map(drop);
            }
            b'!' => {
                let mut end = self.name_end(next);
                while self.byte_at(end) == b'\\' && !self.byte_at(next).is_ascii_digit() {
                    end = self.name_end(end + 1);
                }
                self.advance(end);
            }
            b'0'..=b'9' | b'-' | b'+' => {
                let end = self.name_end(next);
                self.advance(if self.byte_at(end) == b'+' { self.name_end(end + 1) } else { end });
            }
            b'%' | b'@' | b'#' | b'^' => self.advance(self.name_end(next)),
            byte if is_name_byte(byte) => self.advance(self.name_end(next)),
            _ => self.bump(),
        }
        Ok(())
    }

    /// Passes a token, or all up to the matching bracket, and shows `visit` each `@` and `!` token.
    pub fn skip_tree_with(&mut self, mut visit: impl FnMut(&Self) -> Parsed<()>) -> Parsed<()> {
        match self.byte {
            b'(' | b'[' | b'{' | b'<' => return self.skip_brackets(visit),
            0 | b')' | b']' | b'}' | b'>' => return self.expected("a value"),
            b'@' | b'!' => visit(self)?,
            0x80.. | ..=0x1f | b'/' => return self.expected("LLVM IR"),
            _ => {}
        }
        self.skip_token()
    }

    /// Goes by bytes instead of tokens, as most of the top level of a module is passed this way.
    fn skip_brackets(&mut self, mut visit: impl FnMut(&Self) -> Parsed<()>) -> Parsed<()> {
        let (text, mut from) = (self.text, self.at);
        let (mut closers, mut depth) = ([0; MAX_NESTING], 0);
        let mut marks = landmarks(text, from);
        loop {
            while marks == 0 {
                from += 16;
                marks = landmarks(text, from);
            }
            let at = from + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            let token = Cursor { text, at, end: at, byte: self.byte_at(at) };
            match token.byte {
                b'(' | b'[' | b'{' | b'<' => {
                    let Some(closer) = closers.get_mut(depth) else { return token.too_deep() };
                    (*closer, depth) =
                        (token.byte + if token.byte == b'(' { 1 } else { 2 }, depth + 1);
                }
                b'@' | b'!' => visit(&token)?,
                b'"' => {
                    from = token.string_end(at)?;
                    marks = landmarks(text, from);
                }
                0 if token.at >= text.len() => return token.expected_byte(closers[depth - 1]),
                b')' | b']' | b'}' | b'>' => {
                    depth -= 1;
                    if token.byte != closers[depth] {
                        return token.expected_byte(closers[depth]);
                    }
                    if depth == 0 {
                        self.advance(at + 1);
                        return Ok(());
                    }
                }
                _ => {
                    let next = Cursor::new(text, token.at);
                    match next.byte {
                        _ if next.at == token.at => return token.expected("LLVM IR"),
                        0 => return next.expected_byte(closers[depth - 1]),
                        _ => (from, marks) = (next.at, landmarks(text, next.at)),
                    }
                }
            }
        }
    }

    pub fn skip_tree(&mut self) -> Parsed<()> {
        self.skip_tree_with(|_| Ok(()))
    }

    #[cold]
    pub fn too_deep<T>(&self) -> Parsed<T> {
        fault(self.at, format!("brackets are nested more than {MAX_NESTING} deep"))
    }

    /// Passes a type without learning it.
    pub fn skip_type(&mut self) -> Parsed<()> {
        self.skip_tree()?;
        while matches!(self.byte, b'(' | b'*') || self.eat_word("addrspace") {
            self.skip_tree()?;
        }
        Ok(())
    }

    /// Passes a constant without learning it.
    pub fn skip_constant(&mut self, mut visit: impl FnMut(&Self) -> Parsed<()>) -> Parsed<()> {
        let is_string = self.byte_at(self.at + 1) == b'"';
        let is_call = self.byte.is_ascii_lowercase() && !is_string && !is_literal(self.word());
        if is_call && self.byte_at(self.at + 1) != b'0' {
            while self.byte.is_ascii_lowercase() {
                if self.eat_word("inrange") { self.skip_tree()? } else { self.skip_token()? }
            }
            if !matches!(self.byte, b'(' | b'@') {
                return self.expected("the operands of a constant expression");
            }
        }
        self.skip_tree_with(&mut visit)
    }

    /// Passes `!5`, `!"text"`, `!{…}` or `!DIThing(…)`.
    #[inline]
    pub fn skip_metadata(&mut self, mut visit: impl FnMut(&Self) -> Parsed<()>) -> Parsed<()> {
        if self.byte != b'!' {
            return self.expected("metadata");
        }
        let after = self.byte_at(self.at + 1);
        if after == b'{' {
            self.bump();
            return self.skip_brackets(visit);
        }
        visit(self)?;
        self.skip_token()?;
        match (after, self.byte) {
            (b'0'..=b'9' | b'"', _) => Ok(()),
            (_, b'(' | b'{' | b'"' | b'0'..=b'9') => self.skip_tree_with(visit),
            _ => self.expected("the fields of this metadata"),
        }
    }
}

/// Whether `word` is a whole constant.
pub(crate) fn is_literal(word: &[u8]) -> bool {
    matches!(
        word,
        b"true" | b"false" | b"null" | b"undef" | b"poison" | b"zeroinitializer" | b"none"
    )
}

pub(crate) fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', text).is_none() {
        return Cow::Borrowed(text);
    }
    let hex = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match *text {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (hex(high) << 4 | hex(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}

/// Whether a type starts with this keyword.
#[inline]
pub(crate) fn starts_type(word: &[u8]) -> bool {
    matches!(
        word,
        [b'i', b'0'..=b'9', ..]
            | b"ptr"
            | b"void"
            | b"half"
            | b"float"
            | b"double"
            | b"bfloat"
            | b"fp128"
            | b"x86_fp80"
            | b"ppc_fp128"
            | b"x86_amx"
            | b"label"
            | b"metadata"
            | b"token"
            | b"target"
    )
}
