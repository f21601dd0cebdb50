//! Tokens.

use rules_dsl::rule::Span;

use super::{Result, invalid};

/// How deep types and constants may nest.
const MAX_DEPTH: usize = 64;

/// A place in a text, with the token that is there. It is empty at the end.
#[derive(Clone, Copy)]
pub struct Lexer<'m> {
    text: &'m str,
    pub token: &'m str,
    pub at: usize,
    /// Where the token before this one ends.
    pub end: usize,
    pub starts_line: bool,
    depth: usize,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+' | b'\\')
}

/// A name without its sigil, or its quotes.
pub fn bare(token: &str) -> &str {
    token.strip_prefix(['%', '@']).unwrap_or(token).trim_matches('"')
}

impl<'m> Lexer<'m> {
    pub fn new(text: &'m str, at: usize) -> Lexer<'m> {
        let mut lexer = Lexer { text, token: "", at, end: at, starts_line: true, depth: 0 };
        lexer.take();
        lexer
    }

    /// Passes the token, and gives it.
    pub fn take(&mut self) -> &'m str {
        let (bytes, mut at) = (self.text.as_bytes(), self.at + self.token.len());
        let after = |from: usize, mark: &str| {
            self.text[from..].find(mark).map_or(bytes.len(), |found| from + found + mark.len())
        };
        (self.end, self.starts_line) = (at, false);
        while let Some(&byte) = bytes.get(at) {
            self.starts_line |= matches!(byte, b'\n' | b';');
            at = match byte {
                b';' => after(at, "\n"),
                b'/' if bytes.get(at + 1) == Some(&b'*') => after(at + 2, "*/"),
                _ if byte.is_ascii_whitespace() => at + 1,
                // Text that is pasted from a page has these.
                0xc2 if bytes.get(at + 1) == Some(&0xa0) => at + 2,
                _ => break,
            };
        }
        let has_sigil = matches!(bytes.get(at), Some(b'%' | b'@' | b'!' | b'#' | b'$' | b'^'));
        let start = at + usize::from(has_sigil);
        let end = match bytes.get(start) {
            Some(b'"') => after(start + 1, "\""),
            _ => start + bytes[start..].iter().take_while(|&&byte| is_word(byte)).count(),
        };
        let end = if end == at { self.text.ceil_char_boundary(at + 1) } else { end };
        self.at = at;
        std::mem::replace(&mut self.token, &self.text[at..end])
    }

    pub fn peek(mut self) -> &'m str {
        self.take();
        self.token
    }

    pub fn span(&self) -> Span {
        self.at..self.at + self.token.len()
    }

    /// The text from `start` to the end of the last token passed.
    pub fn since(&self, start: usize) -> &'m str {
        &self.text[start..self.end.max(start)]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.token == token;
        if is_there {
            self.take();
        }
        is_there
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.token {
            "" => invalid(self.span(), format!("expected {what}, found the end of the text")),
            token => invalid(self.span(), format!("expected {what}, found `{token:.40}`")),
        }
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub fn number(&mut self) -> Result<u64> {
        let number = self.token.parse().or_else(|_| self.expected("a number"))?;
        self.take();
        Ok(number)
    }

    /// Passes a token, or brackets with all that is in them, and gives that text.
    pub fn tree(&mut self) -> Result<&'m str> {
        let (start, mut open) = (self.at, 0usize);
        loop {
            match self.token {
                "" => return self.expected("a closing bracket"),
                "(" | "[" | "{" | "<" => open += 1,
                ")" | "]" | "}" | ">" => open = open.saturating_sub(1),
                _ => {}
            }
            self.take();
            if open == 0 {
                return Ok(self.since(start));
            }
        }
    }

    /// Passes metadata: a reference, a string or a node.
    pub fn metadata(&mut self) -> Result<&'m str> {
        let start = self.at;
        if !self.token.starts_with('!') {
            return self.expected("metadata");
        }
        let head = self.take();
        if head == "!" || self.token == "(" && self.at == self.end {
            self.tree()?;
        }
        Ok(self.since(start))
    }

    /// Reads items with commas between them, and then `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads something that may hold more of its kind.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return invalid(self.span(), format!("this nests more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        read
    }

    /// Another place in the text, at the same depth.
    pub fn jump(&self, at: usize) -> Lexer<'m> {
        Lexer { depth: self.depth, ..Lexer::new(self.text, at) }
    }
}
