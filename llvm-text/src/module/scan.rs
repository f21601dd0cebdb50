//! One pass over a module's top level, which learns as little as it can.

use std::ops::Range;

use super::{Definition, Global, GlobalKind, Module, NamedType, body, intrinsic};
use crate::attributes::{Attributes, Traits};
use crate::cursor::{Cursor, unescape};
use crate::data_layout::DataLayout;
use crate::error::{Parsed, fault};
use crate::intrinsics::Meaning;
use crate::names::{Name, Names};
use crate::types::starts_type;

struct Scanner<'a> {
    module: Module<'a>,
    cursor: Cursor<'a>,
    /// Where globals and metadata are named that were not yet defined there.
    forward: Vec<u32>,
    /// The attribute groups that functions name, which are defined later.
    group_uses: Vec<(usize, Name<'a>)>,
    /// Where the lists of module flags start.
    flag_lists: Vec<usize>,
    layout: Option<(usize, String)>,
    triple: String,
}

/// The span of each entity of a text that is known to be a module.
pub(crate) fn spans(text: &[u8]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let _ = scan(text, |span| spans.push(span));
    spans
}

pub(super) fn scan(text: &[u8], mut visit: impl FnMut(Range<usize>)) -> Parsed<Module<'_>> {
    if text.starts_with(b"BC\xc0\xde") || text.starts_with(b"\xde\xc0\x17\x0b") {
        return fault(0, "this is LLVM bitcode, not text: convert it with `llvm-dis`");
    }
    if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
        return fault(0, "this is UTF-16: save it as UTF-8");
    }
    if text.len() >= (u32::MAX - 64) as usize {
        return fault(0, "the input is larger than 4 GiB");
    }
    let layout = |at, stated, triple| match DataLayout::new(stated, triple) {
        Some(layout) => Ok(layout),
        None => fault(at, "this data layout is malformed"),
    };
    let is_crlf = memchr::memchr(b'\n', text).is_some_and(|end| text[..end].ends_with(b"\r"));
    let module = Module {
        text,
        layout: layout(0, None, "")?,
        globals: Vec::new(),
        global_names: Names::new(text.len()),
        named_types: Vec::new(),
        type_names: Names::new(text.len()),
        metadata: Names::new(text.len()),
        groups: Names::new(text.len()),
        definitions: Vec::new(),
        use_orders: Vec::new(),
        has_impostors: false,
        newline: if is_crlf { "\r\n" } else { "\n" },
    };
    let (forward, group_uses, flag_lists, triple) = Default::default();
    let cursor = Cursor::new(text, 0);
    let mut scanner =
        Scanner { module, cursor, forward, group_uses, flag_lists, layout: None, triple };
    while scanner.cursor.byte != 0 {
        let start = scanner.cursor.at;
        scanner.entity()?;
        visit(start..scanner.cursor.end);
    }

    let mut module = scanner.module;
    for at in scanner.forward {
        module.check_reference(&module.cursor(at as usize))?;
    }
    for (global, group) in scanner.group_uses {
        let traits = module.group(&group);
        module.globals[global].traits |= traits;
    }
    if let (stated, triple) = (&scanner.layout, &scanner.triple)
        && (stated.is_some() || !triple.is_empty())
    {
        let at = stated.as_ref().map_or(0, |stated| stated.0);
        module.layout = layout(at, stated.as_ref().map(|stated| &*stated.1), triple)?;
    }
    module.settle_globals(&scanner.flag_lists);
    Ok(module)
}

/// A visitor that notes the references that cannot be checked yet.
macro_rules! noting {
    ($scanner:ident) => {
        #[inline(always)]
        |token: &Cursor| {
            if !$scanner.module.defines(token)? {
                $scanner.forward.push(token.at as u32);
            }
            Ok(())
        }
    };
}

impl<'a> Scanner<'a> {
    fn entity(&mut self) -> Parsed<()> {
        let start = self.cursor;
        match start.byte {
            b'!' => return self.metadata(),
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
                let traits = traits | self.module.group(&name);
                self.module.groups.insert(name, traits.bits());
                self.cursor.expect(b'}')
            }
            b"target" if self.cursor.eat_word("triple") => self.setting().map(|s| self.triple = s),
            b"target" => {
                self.cursor.expect_word("datalayout")?;
                self.setting().map(|text| self.layout = Some((start.at, text)))
            }
            b"source_filename" => self.setting().map(drop),
            b"module" => {
                self.cursor.expect_word("asm")?;
                self.cursor.string().map(drop)
            }
            b"uselistorder" | b"uselistorder_bb" => {
                self.rest()?;
                self.module.use_orders.push(start.at..self.cursor.end);
                Ok(())
            }
            _ => start.expected("a function, a global, a type or metadata"),
        }
    }

    fn setting(&mut self) -> Parsed<String> {
        self.cursor.expect(b'=')?;
        Ok(String::from_utf8_lossy(&self.cursor.string()?).into_owned())
    }

    fn metadata(&mut self) -> Parsed<()> {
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
            self.flag_lists.push(self.cursor.at);
        }
        if let Some(name) = name {
            define(&mut self.module.metadata, name, self.cursor.at, &start)?;
        }
        self.cursor.skip_metadata(noting!(self))
    }

    fn named_type(&mut self) -> Parsed<()> {
        let start = self.cursor;
        let name = self.cursor.name()?;
        define(&mut self.module.type_names, name, self.module.named_types.len(), &start)?;
        self.cursor.expect(b'=')?;
        self.cursor.expect_word("type")?;
        self.module.named_types.push(NamedType { name: start.at, body: self.cursor.at });
        self.cursor.skip_type()
    }

    /// Reads a global's name, and returns its index.
    fn global(&mut self, kind: GlobalKind) -> Parsed<usize> {
        let (start, index) = (self.cursor, self.module.globals.len());
        let name = self.cursor.name()?;
        self.module.globals.push(Global {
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
        define(&mut self.module.global_names, name, index, &start).map(|()| index)
    }

    fn variable(&mut self) -> Parsed<()> {
        let index = self.global(GlobalKind::Variable)?;
        self.cursor.expect(b'=')?;
        self.module.globals[index].keywords = self.cursor.at;
        let (mut is_external, mut traits) = (false, Traits::empty());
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
            self.module.globals[index].kind = GlobalKind::Alias;
        } else if !is_external {
            self.cursor.skip_constant(noting!(self))?;
        }
        let tail = self.cursor.end;
        traits |= self.rest()?;
        let global = &mut self.module.globals[index];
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
                b'#' => self.group_uses.push((index, self.cursor.name()?)),
                b'!' if has_body => traits |= self.attachment()?,
                _ if has_value(self.cursor.word()) => {
                    self.cursor.skip_token()?;
                    self.cursor.skip_type()?;
                    self.cursor.skip_constant(noting!(self))?;
                }
                _ => break,
            }
        }
        if has_body {
            if self.cursor.byte != b'{' {
                return self.cursor.expected("`{`");
            }
            self.module.definitions.push(Definition {
                global: index as u32,
                start,
                body: self.cursor.at,
            });
            body::skip(&mut self.cursor)?;
        }
        let global = &mut self.module.globals[index];
        *global = Global { keywords, end: self.cursor.end, traits, result, has_body, ..*global };
        Ok(())
    }

    fn attachment(&mut self) -> Parsed<Traits> {
        let traits = self.attached();
        self.cursor.skip_token()?;
        self.cursor.skip_metadata(noting!(self)).map(|()| traits)
    }

    /// What metadata of the kind that comes next says of a global.
    fn attached(&self) -> Traits {
        match &*unescape(self.module.token(self.cursor.at)) {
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
            self.cursor.skip_tree_with(noting!(self))?;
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

fn define<'a>(names: &mut Names<'a>, name: Name<'a>, index: usize, at: &Cursor) -> Parsed<()> {
    if names.get(&name).is_some() {
        return fault(at.at, format!("`{}` is defined twice", at.spelling()));
    }
    names.insert(name, index as u32);
    Ok(())
}
