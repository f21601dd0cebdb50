//! Stretches of text that come again and again in a module, and mean the same wherever they are.
//!
//! Where one ends is only guessed. It is remembered if reading it in full ends at just that place.

use std::sync::Arc;

use ops::{Flags, Lane, Type};
use rustc_hash::FxHashMap;

use crate::attributes::Attributes;
use crate::swar;
use crate::types::Signature;

/// How far a stretch's end is looked for, which keeps wrong guesses cheap.
const LONGEST: usize = 512;

/// A constant's lanes, if lanes can say it.
type Contents = Option<Arc<[Lane]>>;

/// What a call says before its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub flags: Flags,
    pub result: Attributes,
    pub space: u32,
    /// The callee's type, or just that of its result.
    pub stated: Type,
    pub ty: Type,
    /// How far on the callee starts.
    pub callee: usize,
    /// The callee's index and the type of its address, if it is a global.
    pub global: Option<(u32, Type)>,
    pub signature: Option<Signature>,
}

/// What one thread has read before, by its text.
#[derive(Clone, Default)]
pub(crate) struct Familiar<'m> {
    pub openings: FxHashMap<&'m [u8], Opening>,
    pub constants: FxHashMap<(Type, &'m [u8]), Contents>,
}

#[inline(always)]
fn ahead(text: &[u8], at: usize) -> &[u8] {
    text.get(at..text.len().min(at + LONGEST)).unwrap_or_default()
}

/// A direct call from after its keyword, up to and with the bracket before its arguments.
#[inline(always)]
pub(crate) fn opening(text: &[u8], at: usize) -> Option<&[u8]> {
    let rest = ahead(text, at);
    let callee = swar::find(rest, 0, |byte| (byte == b'@') | (byte == b'\n'));
    (*rest.get(callee)? == b'@').then_some(())?;
    rest.get(..=swar::find(rest, callee, |byte| byte == b'('))
}

/// A vector, a `splat` or a `getelementptr`.
#[inline(always)]
pub(crate) fn constant(text: &[u8], at: usize) -> Option<&[u8]> {
    let rest = ahead(text, at);
    let close = match rest.first()? {
        b'<' => b'>',
        b's' | b'g' => b')',
        _ => return None,
    };
    rest.get(..=swar::find(rest, 0, |byte| byte == close))
}
