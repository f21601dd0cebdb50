//! Stretches of text that come again and again in a module, and mean the same wherever they are.
//!
//! Where one ends is only guessed. It is remembered if reading it in full ends at just that place.

use std::sync::Arc;

use ops::{Flags, Lane, Type};
use rustc_hash::FxHashMap;

use crate::attributes::{Attributes, Traits};
use crate::intrinsics::Meaning;
use crate::names::{Name, Names};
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
    /// Whether the callee has the calling convention that the call states.
    pub keeps_convention: bool,
    pub plain: Option<Plain>,
}

/// What holds of a call that suits its callee, where that neither pins its arguments, nor changes
/// them, nor only mentions them.
#[derive(Clone, Copy)]
pub(crate) struct Plain {
    pub meaning: Meaning,
    /// What is believed of the callee.
    pub traits: Traits,
    /// What the call and the callee say of the result.
    pub result: Attributes,
}

/// What one thread has read before, by its text.
#[derive(Clone, Default)]
pub(crate) struct Familiar<'m> {
    pub openings: Vec<Opening>,
    opening_texts: Names<'m>,
    pub constants: FxHashMap<(Type, &'m [u8]), Contents>,
}

impl Familiar<'_> {
    /// Its place in `openings`, by the first `length` bytes of `text`.
    #[inline(always)]
    pub fn opening(&self, text: &[u8], length: usize) -> Option<usize> {
        self.opening_texts.prefix(text, length).map(|index| index as usize)
    }

    pub fn add_opening(&mut self, text: &[u8], opening: Opening) {
        // A copy lies beside the others, where the cache keeps it.
        if self
            .opening_texts
            .insert_new(Name::Text(text.to_vec().into()), self.openings.len() as u32)
        {
            self.openings.push(opening);
        }
    }
}

#[inline(always)]
fn ahead(text: &[u8]) -> &[u8] {
    &text[..text.len().min(LONGEST)]
}

/// A direct call from after its keyword, up to and with the bracket before its arguments.
#[inline(always)]
pub(crate) fn opening(text: &[u8]) -> Option<&[u8]> {
    let rest = ahead(text);
    let callee = swar::find(rest, 0, |bytes| bytes.is(b'@') | bytes.is(b'\n'));
    (*rest.get(callee)? == b'@').then_some(())?;
    rest.get(..=swar::find(rest, callee, |bytes| bytes.is(b'(')))
}

/// A vector, a `splat` or a `getelementptr`.
#[inline(always)]
pub(crate) fn constant(text: &[u8]) -> Option<&[u8]> {
    let rest = ahead(text);
    let close = match rest.first()? {
        b'<' => b'>',
        b's' | b'g' => b')',
        _ => return None,
    };
    rest.get(..=swar::find(rest, 0, |bytes| bytes.is(close)))
}
