//! A module: the text, and where its parts are.

mod body;
mod join;
pub(crate) mod scan;

use std::ops::Range;

use crate::attributes::{Attributes, Traits};
use crate::cursor::Cursor;
use crate::data_layout::DataLayout;
use crate::error::{Parsed, fault};
use crate::intrinsics::{self, Meaning};
use crate::names::{Name, Names};
pub(crate) use join::index;

/// The text of a module, indexed. Function bodies are read, and checked, only when they are used.
pub struct Module<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) layout: DataLayout,
    pub(crate) globals: Vec<Global>,
    pub(crate) global_names: Names<'a>,
    pub(crate) named_types: Vec<NamedType>,
    pub(crate) type_names: Names<'a>,
    /// Where the contents of each numbered metadata node start.
    pub(crate) metadata: Names<'a>,
    /// The bits of each attribute group's traits.
    pub(crate) groups: Names<'a>,
    pub(crate) definitions: Vec<Definition>,
    /// The `uselistorder` directives outside functions.
    pub(crate) use_orders: Vec<Range<usize>>,
    /// Whether some global is named like an intrinsic that may be built, and is declared otherwise.
    pub(crate) has_impostors: bool,
    pub(crate) newline: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GlobalKind {
    Function,
    Variable,
    Alias,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Global {
    pub kind: GlobalKind,
    /// Where its linkage and other keywords start.
    pub keywords: usize,
    pub name: usize,
    pub end: usize,
    /// Where a variable's initialiser ends.
    pub tail: usize,
    /// Its linkage, and a function's own attributes.
    pub traits: Traits,
    pub result: Attributes,
    pub meaning: Meaning,
    pub has_body: bool,
    /// It has the name of an intrinsic that may be built, and a new call may not use it.
    pub is_impostor: bool,
}

impl Global {
    /// The attributes of a definition may have been inferred from a body that is not the one that runs.
    pub fn is_final(&self) -> bool {
        !(self.has_body && self.traits.contains(Traits::REPLACEABLE))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NamedType {
    pub name: usize,
    pub body: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    pub global: u32,
    pub start: usize,
    /// Where the opening brace is.
    pub body: usize,
}

impl<'a> Module<'a> {
    pub(crate) fn cursor(&self, at: usize) -> Cursor<'a> {
        Cursor::new(self.text, at)
    }

    /// The token at a place that has been read before.
    pub(crate) fn token(&self, at: usize) -> &'a [u8] {
        let mut cursor = self.cursor(at);
        cursor.skip_token().map_or(&[], |()| &self.text[at..cursor.end])
    }

    /// Checks that the `@name` or `!number` at `token` is defined.
    #[inline]
    pub(crate) fn check_reference(&self, token: &Cursor) -> Parsed<()> {
        if self.defines(token)? { Ok(()) } else { undefined(token) }
    }

    #[inline(always)]
    fn defines(&self, token: &Cursor) -> Parsed<bool> {
        if token.byte == b'!' {
            let (number, end) = token.digits(token.at + 1);
            return Ok(end == token.at + 1 || self.metadata.number(number as u32).is_some());
        }
        self.defines_global(*token)
    }

    #[inline(never)]
    fn defines_global(&self, mut token: Cursor) -> Parsed<bool> {
        let name = token.name()?;
        // Intrinsics need no declaration.
        Ok(self.global_names.get(&name).is_some() || intrinsic(&name).is_some())
    }

    /// The contents of the metadata at `cursor`, which is `!5` or is written in place.
    pub(crate) fn metadata_contents(&self, cursor: Cursor<'a>) -> Option<Cursor<'a>> {
        match cursor.digits(cursor.at + 1) {
            (_, end) if end == cursor.at + 1 => Some(cursor),
            (number, _) => Some(self.cursor(self.metadata.number(number as u32)? as usize)),
        }
    }

    /// The same from its brace, if it is a list.
    pub(crate) fn metadata_node(&self, cursor: Cursor<'a>) -> Option<Cursor<'a>> {
        let mut cursor = self.metadata_contents(cursor)?;
        (cursor.eat(b'!') && cursor.byte == b'{').then_some(cursor)
    }

    pub(crate) fn group(&self, name: &Name) -> Traits {
        Traits::from_bits_retain(self.groups.get(name).unwrap_or(0))
    }
}

pub(crate) fn intrinsic(name: &Name) -> Option<Meaning> {
    match name {
        Name::Text(text) => intrinsics::meaning(text),
        Name::Number(_) => None,
    }
}

/// What to do about a missing part of the top level. It is not guessed at: an excerpt has lost its
/// attributes too, and they may change what its instructions mean.
pub(crate) const EXCERPT: &str = "\n  = help: give the whole module (in Compiler Explorer, turn off \
    the output filters), or complete an excerpt with `opt -allow-incomplete-ir -S`";

#[cold]
pub(crate) fn undefined<T>(token: &Cursor) -> Parsed<T> {
    let help = if token.byte == b'%' { "" } else { EXCERPT };
    fault(token.at, format!("`{}` is never defined{help}", token.spelling()))
}
