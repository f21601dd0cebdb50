//! Finding the end of a function's body without reading it.

use memchr::{memchr, memchr2, memchr3, memrchr2};

use crate::cursor::Cursor;
use crate::error::{Parsed, fault};

/// Moves from the opening brace to beyond the closing one.
///
/// Only braces and quotes are searched for. Whether one is in a comment is decided afterwards,
/// since comments are far more common than they are.
pub(super) fn skip(cursor: &mut Cursor) -> Parsed<()> {
    let (text, open) = (cursor.text, cursor.at);
    let (mut at, mut depth) = (open + 1, 1usize);
    while let Some(length) = memchr3(b'{', b'}', b'"', &text[at..]) {
        let (passed, found) = (&text[at..at + length], at + length);
        if memchr(b'/', passed).is_some() {
            // There may be a block comment, which only the lexer can tell.
            cursor.advance(at);
            while !matches!(cursor.byte, 0 | b'{' | b'}' | b'"') {
                cursor.advance(cursor.name_end(cursor.at + 1));
            }
            at = cursor.at;
            continue;
        }
        let line = &passed[memrchr2(b'\n', b'\r', passed).unwrap_or(0)..];
        at = found + 1;
        match text[found] {
            _ if line.contains(&b';') => {
                at += memchr2(b'\n', b'\r', &text[at..]).unwrap_or(text.len() - at)
            }
            b'"' => at += memchr(b'"', &text[at..]).map_or(text.len() - at, |length| length + 1),
            b'{' => depth += 1,
            _ if depth > 1 => depth -= 1,
            _ => {
                cursor.advance(at);
                return Ok(());
            }
        }
    }
    // The lexer may know a better place: an unclosed string or bracket.
    cursor.advance(open);
    cursor.skip_tree()?;
    fault(open, "the input is cut short: this function's body never ends")
}
