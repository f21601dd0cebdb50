//! What is wrong with an input, and where.

use std::fmt;

/// An error while it is passed up, small so that results fit in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<(usize, String)>);

pub(crate) type Parsed<T> = Result<T, Fault>;

#[cold]
pub(crate) fn fault<T>(at: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Fault(Box::new((at, message.into()))))
}

impl Fault {
    pub fn locate(self, text: &[u8]) -> Error {
        let (at, message) = *self.0;
        let before = &text[..at.min(text.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        Error {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: String::from_utf8_lossy(&before[line_start..]).chars().count() + 1,
            message,
        }
    }
}

/// Why a text is not LLVM IR.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// The cause.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}
