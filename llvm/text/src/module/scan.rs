//! One pass over a part of a module's top level, which learns as little as it can.

use std::ops::Range;

use super::{Definition, Global, GlobalKind, NamedType, body, intrinsic};
use crate::attributes::{Attributes, Traits};
use crate::cursor::{Cursor, starts_type, unescape};
use crate::error::{Fault, Parsed};
use crate::intrinsics::Meaning;
use crate::lists::push;
use crate::names::Name;
use crate::swar;

const PRIVATE: &str = "private unnamed_addr ";

#[derive(Clone, Copy)]
pub(super) enum Table {
    Globals,
    Types,
    Metadata,
}

/// A numbered metadata node.
pub(super) struct Numbered {
    pub number: u32,
    pub start: u32,
    pub contents: u32,
}

/// What some entities in a row define and use. Indices count from its own start.
#[derive(Default)]
pub(super) struct Part<'a> {
    /// Where the next entity starts.
    pub end: usize,
    /// What ended the scan early.
    pub fault: Option<Fault>,
    pub globals: Vec<Global>,
    pub definitions: Vec<Definition>,
    pub named_types: Vec<NamedType>,
    pub use_orders: Vec<Range<usize>>,
    pub nodes: Vec<Numbered>,
    /// Every other name that is defined, what it stands for, and where it is.
    pub names: Vec<(Table, Name<'a>, u32, u32)>,
    pub groups: Vec<(Name<'a>, Traits)>,
    /// The attribute groups that functions name.
    pub group_uses: Vec<(usize, Name<'a>)>,
    pub global_uses: Vec<(Name<'a>, u32)>,
    /// Where nodes are named, other than those of `run`.
    pub node_uses: Vec<u32>,
    /// The last numbers in a row that have been defined.
    run: Range<u32>,
    /// The highest number that is defined or used.
    pub highest_node: u32,
    /// Where the lists of module flags start.
    pub flag_lists: Vec<usize>,
    pub layout: Option<(usize, String)>,
    pub triple: Option<String>,
}

struct Scanner<'a> {
    part: Part<'a>,
    cursor: Cursor<'a>,
}

/// The span of each entity of a text that is known to be a module.
pub(crate) fn spans(text: &[u8]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    Part::scan(text, 0..text.len(), |span| spans.push(span));
    spans
}

impl<'a> Part<'a> {
    /// Scans the entities that start in `span`.
    pub fn scan(
        text: &'a [u8],
        span: Range<usize>,
        mut visit: impl FnMut(Range<usize>),
    ) -> Part<'a> {
        let mut scanner = Scanner { part: Part::default(), cursor: Cursor::new(text, span.start) };
        while scanner.cursor.at < span.end {
            let start = scanner.cursor.at;
            let scanned =
                if scanner.cursor.byte == b'!' { scanner.metadata() } else { scanner.entity() };
            if let Err(fault) = scanned {
                return Part { fault: Some(fault), ..scanner.part };
            }
            visit(start..scanner.cursor.end);
        }
        Part { end: scanner.cursor.at, ..scanner.part }
    }

    /// Notes the `@name` or `!number` at `token`, which must be defined somewhere.
    #[inline(always)]
    fn note(&mut self, token: &Cursor<'a>) -> Parsed<()> {
        if token.byte != b'!' {
            self.global_uses.push(({ *token }.name()?, token.at as u32));
        } else if token.byte_at(token.at + 1).is_ascii_digit() {
            self.note_node(token.digits(token.at + 1).0 as u32, token.at);
        }
        Ok(())
    }

    #[inline(always)]
    fn note_node(&mut self, number: u32, at: usize) {
        if !self.run.contains(&number) {
            self.highest_node = self.highest_node.max(number);
            push(&mut self.node_uses, at as u32);
        }
    }

    fn define(&mut self, table: Table, name: Name<'a>, index: usize, at: usize) {
        match (table, &name) {
            (Table::Metadata, &Name::Number(number)) => self.define_node(number, index, at),
            _ => self.names.push((table, name, index as u32, at as u32)),
        }
    }

    #[inline(always)]
    fn define_node(&mut self, number: u32, contents: usize, at: usize) {
        let first = if self.run.end == number { self.run.start } else { number };
        self.run = first..number.saturating_add(1);
        self.highest_node = self.highest_node.max(number);
        push(&mut self.nodes, Numbered { number, start: at as u32, contents: contents as u32 });
    }
}

impl<'a> Scanner<'a> {
    /// Any but metadata.
    #[inline(never)]
    fn entity(&mut self) -> Parsed<()> {
        let start = self.cursor;
        match start.byte {
            b'@' => return self.variable(),
            b'%' => return self.named_type(),
            b'$' | b'^' => {
                self.cursor.skip_token()?;
                self.cursor.expect(b'=')?;
                return self.rest().map(drop);
            }
            _ => {}
        }
        let word = start.word();
        self.cursor.pass(word);
        match word {
            b"define" | b"declare" => self.function(start.at, word == b"define"),
            b"attributes" if self.cursor.byte == b'#' => {
                let name = self.cursor.name()?;
                self.cursor.expect(b'=')?;
                self.cursor.expect(b'{')?;
                let traits = Attributes::read(&mut self.cursor, |_| false)?.traits;
                self.part.groups.push((name, traits));
                self.cursor.expect(b'}')
            }
            b"target" if self.cursor.eat_word("triple") => {
                self.setting().map(|s| self.part.triple = Some(s))
            }
            b"target" => {
                self.cursor.expect_word("datalayout")?;
                self.setting().map(|text| self.part.layout = Some((start.at, text)))
            }
            b"source_filename" => self.setting().map(drop),
            b"module" => {
                self.cursor.expect_word("asm")?;
                self.cursor.string().map(drop)
            }
            b"uselistorder" | b"uselistorder_bb" => {
                self.rest()?;
                self.part.use_orders.push(start.at..self.cursor.end);
                Ok(())
            }
            _ => start.expected("a function, a global, a type or metadata"),
        }
    }

    fn setting(&mut self) -> Parsed<String> {
        self.cursor.expect(b'=')?;
        Ok(String::from_utf8_lossy(&self.cursor.string()?).into_owned())
    }

    #[inline(always)]
    fn metadata(&mut self) -> Parsed<()> {
        if self.plain_node_name().is_none() {
            self.node_name()?;
        }
        match self.plain_list() {
            Some(end) => self.cursor.advance(end),
            None => self.cursor.skip_metadata(|token| self.part.note(token))?,
        }
        Ok(())
    }

    /// [`Scanner::node_name`], of a number that is laid out as LLVM prints it.
    #[inline(always)]
    fn plain_node_name(&mut self) -> Option<()> {
        let (text, start) = (self.cursor.text, self.cursor.at);
        let (number, end) = self.cursor.digits(start + 1);
        let number = u32::try_from(number).ok().filter(|_| end > start + 1)?;
        self.cursor.at = match swar::chunk::<13>(text, end)? {
            bytes if bytes.starts_with(b" = distinct !") => end + " = distinct ".len(),
            bytes if bytes.starts_with(b" = !") => end + " = ".len(),
            _ => return None,
        };
        self.part.define_node(number, self.cursor.at, start);
        Some(())
    }

    /// Reads what comes before the contents of metadata.
    #[inline(never)]
    fn node_name(&mut self) -> Parsed<()> {
        let start = self.cursor;
        let is_numbered = start.byte_at(start.at + 1).is_ascii_digit();
        let name = is_numbered.then(|| self.cursor.name()).transpose()?;
        if !is_numbered {
            self.cursor.skip_token()?;
        }
        let spelt = &start.text[start.at..self.cursor.end];
        self.cursor.expect(b'=')?;
        self.cursor.eat_word("distinct");
        if !is_numbered && *unescape(spelt) == *b"!llvm.module.flags" {
            self.part.flag_lists.push(self.cursor.at);
        }
        if let Some(name) = name {
            self.part.define(Table::Metadata, name, self.cursor.at, start.at);
        }
        Ok(())
    }

    /// Where a list like `!{!1, !"text"}` ends, as most nodes are outside debug information. Of any
    /// other it may note the first few, which does no harm.
    #[inline(always)]
    fn plain_list(&mut self) -> Option<usize> {
        let (text, mut at) = (self.cursor.text, self.cursor.at + "!{".len());
        self.cursor.sees("!{!").then_some(())?;
        loop {
            let end = match self.cursor.digits(at + 1) {
                (number, end) if end > at + 1 => {
                    self.part.note_node(number as u32, at);
                    end
                }
                _ if text.get(at + 1) != Some(&b'"') => return None,
                _ => swar::find(text, at + 2, |bytes| bytes.is(b'"')) + 1,
            };
            match text.get(end..)? {
                [b',', b' ', b'!', ..] => at = end + ", ".len(),
                [b'}', ..] => return Some(end + 1),
                _ => return None,
            }
        }
    }

    fn named_type(&mut self) -> Parsed<()> {
        let start = self.cursor;
        let name = self.cursor.name()?;
        self.part.define(Table::Types, name, self.part.named_types.len(), start.at);
        self.cursor.expect(b'=')?;
        self.cursor.expect_word("type")?;
        self.part.named_types.push(NamedType { name: start.at, body: self.cursor.at });
        self.cursor.skip_type()
    }

    /// Reads a global's name, and returns its index.
    fn global(&mut self, kind: GlobalKind) -> Parsed<usize> {
        let (start, index) = (self.cursor, self.part.globals.len());
        let name = self.cursor.name()?;
        self.part.globals.push(Global {
            kind,
            keywords: start.at,
            name: start.at,
            end: start.at,
            tail: start.at,
            traits: Traits::empty(),
            result: Attributes::default(),
            meaning: intrinsic(&name).unwrap_or(Meaning::Ordinary),
            has_body: false,
            is_impostor: false,
        });
        self.part.define(Table::Globals, name, index, start.at);
        Ok(index)
    }

    fn variable(&mut self) -> Parsed<()> {
        let index = self.global(GlobalKind::Variable)?;
        self.cursor.expect(b'=')?;
        self.part.globals[index].keywords = self.cursor.at;
        let (mut is_external, mut traits) = (false, Traits::empty());
        // Strings and tables are most of the globals.
        if self.cursor.sees(PRIVATE) {
            traits = Traits::DSO_LOCAL | Traits::MERGEABLE;
            self.cursor.advance(self.cursor.at + PRIVATE.len());
        }
        let is_alias = loop {
            let word = self.cursor.word();
            traits |= Traits::of_linkage(word).unwrap_or_default();
            match word {
                b"global" | b"constant" => break false,
                b"alias" | b"ifunc" => break true,
                [] if self.cursor.byte != b'(' => {
                    return self.cursor.expected("`global` or `constant`");
                }
                [] => self.cursor.skip_tree()?,
                word => {
                    is_external |= matches!(word, b"external" | b"extern_weak");
                    self.cursor.pass(word);
                }
            }
        };
        self.cursor.skip_token()?;
        self.cursor.skip_type()?;
        if is_alias {
            self.part.globals[index].kind = GlobalKind::Alias;
        } else if !is_external {
            self.cursor.skip_constant(|token| self.part.note(token))?;
        }
        let tail = self.cursor.end;
        traits |= self.rest()?;
        let global = &mut self.part.globals[index];
        *global = Global { tail, end: self.cursor.end, traits, ..*global };
        Ok(())
    }

    fn function(&mut self, start: usize, has_body: bool) -> Parsed<()> {
        let mut traits = Traits::empty();
        while self.cursor.byte == b'!' {
            traits |= self.attachment()?;
        }
        let keywords = self.cursor.at;
        let result = Attributes::read(&mut self.cursor, starts_type)?;
        self.cursor.skip_type()?;
        if self.cursor.byte != b'@' {
            return self.cursor.expected("the function's name");
        }
        let index = self.global(GlobalKind::Function)?;
        if self.cursor.byte != b'(' {
            return self.cursor.expected("`(`");
        }
        self.cursor.skip_tree()?;
        traits |= result.traits;
        loop {
            let has_value = |word: &[u8]| matches!(word, b"prefix" | b"prologue" | b"personality");
            let stops = |word: &[u8]| has_value(word) || starts_entity(word);
            traits |= Attributes::read(&mut self.cursor, stops)?.traits;
            match self.cursor.byte {
                b'#' => self.part.group_uses.push((index, self.cursor.name()?)),
                b'!' if has_body => traits |= self.attachment()?,
                _ if has_value(self.cursor.word()) => {
                    self.cursor.skip_token()?;
                    self.cursor.skip_type()?;
                    self.cursor.skip_constant(|token| self.part.note(token))?;
                }
                _ => break,
            }
        }
        if has_body {
            if self.cursor.byte != b'{' {
                return self.cursor.expected("`{`");
            }
            self.part.definitions.push(Definition {
                global: index as u32,
                start,
                body: self.cursor.at,
            });
            body::skip(&mut self.cursor)?;
        }
        let global = &mut self.part.globals[index];
        *global = Global { keywords, end: self.cursor.end, traits, result, has_body, ..*global };
        Ok(())
    }

    fn attachment(&mut self) -> Parsed<Traits> {
        let traits = self.attached();
        self.cursor.skip_token()?;
        self.cursor.skip_metadata(|token| self.part.note(token)).map(|()| traits)
    }

    /// What metadata of the kind that comes next says of a global.
    fn attached(&self) -> Traits {
        let mut after = self.cursor;
        let kind = after.skip_token().map_or(&[][..], |()| &after.text[self.cursor.at..after.end]);
        match &*unescape(kind) {
            b"!absolute_symbol" => Traits::ANYWHERE,
            b"!dbg" => Traits::DEBUG,
            _ => Traits::empty(),
        }
    }

    /// Passes everything up to the next entity, and gives what the metadata there says.
    fn rest(&mut self) -> Parsed<Traits> {
        let mut traits = Traits::empty();
        loop {
            if self.cursor.sees(", align ") {
                self.cursor.advance(self.cursor.at + ", ".len());
            }
            if self.cursor.eat_word("align") {
                self.cursor.number()?;
                continue;
            }
            let mut after = self.cursor;
            let is_next = match self.cursor.byte {
                0 => true,
                b'@' | b'%' | b'!' | b'$' | b'^' => {
                    after.skip_token().is_ok() && after.byte == b'='
                }
                _ => {
                    let word = after.word();
                    after.pass(word);
                    starts_entity(word) && after.byte != b'('
                }
            };
            if is_next {
                return Ok(traits);
            }
            if self.cursor.byte == b'!' {
                traits |= self.attached();
            }
            let is_comma = self.cursor.byte == b',';
            self.cursor.skip_tree_with(|token| self.part.note(token))?;
            if is_comma && self.cursor.byte == 0 {
                return self.cursor.expected("more after the comma");
            }
        }
    }
}

fn starts_entity(word: &[u8]) -> bool {
    matches!(
        word,
        b"define"
            | b"declare"
            | b"attributes"
            | b"target"
            | b"source_filename"
            | b"module"
            | b"uselistorder"
            | b"uselistorder_bb"
    )
}
