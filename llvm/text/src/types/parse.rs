//! Reading types.

use ops::{Kind, Type};
use smallvec::SmallVec;

use super::{LABEL, METADATA, Shape, TOKEN, Types, VOID, Vector};
use crate::cursor::{Cursor, MAX_NESTING, starts_type};
use crate::error::{Parsed, fault};
use crate::module::EXCERPT;
use crate::names::Name;
use crate::swar;

/// The longest type that a name may be short for. New instructions spell it out, and each such
/// name could double the length of the last.
const MAX_ALIAS: usize = 4096;

/// Nearly every type in a real program, beside its two or three bytes, at their [`place`].
pub(super) type Common = [(u32, Type); 8];

#[inline(always)]
fn place(word: u32) -> usize {
    (word.wrapping_mul(0x3c72_8831) >> 29) as usize
}

pub(super) fn common(pointer: Type) -> Common {
    let mut table = [(u32::MAX, VOID); 8];
    let integers = [(b"i1\0", 1), (b"i8\0", 8), (b"i16", 16), (b"i32", 32), (b"i64", 64)];
    let integers = integers.map(|(text, width)| (text, Type::int(width)));
    for (&[a, b, c], ty) in integers.into_iter().chain([(b"ptr", pointer)]) {
        let word = u32::from_le_bytes([a, b, c, 0]);
        debug_assert_eq!(table[place(word)].1, VOID);
        table[place(word)] = (word, ty);
    }
    table
}

/// Passes a type that ends at `end`, if it is plain that no suffix follows.
#[inline(always)]
fn ends_type(cursor: &mut Cursor, end: usize) -> bool {
    (cursor.at, cursor.byte) = match swar::window(cursor.text, end).to_le_bytes() {
        [b',', ..] => (end, b','),
        [b' ', next @ (b'%' | b'-' | b'0'..=b'9' | b'@' | b'[' | b'<' | b'b'..=b'z'), ..]
        | [b' ', next @ b'a', b'l', ..] => (end + 1, next),
        _ => return false,
    };
    cursor.end = end;
    true
}

/// The most bytes of a type's text that are remembered.
const MAX_SPELT: usize = 256;

/// The type that `text` starts with, if it is a name, or has brackets with none of their kind inside.
#[inline(always)]
fn spelling(text: &[u8]) -> Option<&[u8]> {
    let rest = &text[..text.len().min(MAX_SPELT)];
    let (close, from) = match rest.first_chunk()? {
        b"%\"" => (b'"', 2),
        [b'%', _] => {
            let end = swar::find(rest, 0, |bytes| bytes.is(b',') | bytes.within(0, b' '));
            return rest.get(end).map(|_| &rest[..end]);
        }
        [open @ (b'[' | b'{' | b'<'), _] => (open + 2, 1),
        _ => return None,
    };
    rest.get(..=swar::find(rest, from, |bytes| bytes.is(close)))
}

impl Types<'_> {
    /// The type that `text` starts with, if it is a usual float or has been read before, and its
    /// length. It is not restricted, but may be only the start of a longer one.
    #[inline(always)]
    pub fn familiar(&self, text: &[u8]) -> Option<(Type, usize)> {
        let length = match text.first_chunk()? {
            [b'd', b'o', b'u', b'b', b'l', b'e', b' ' | b',' | b'\n'] => {
                return Some((Type::float(64), "double".len()));
            }
            [b'f', b'l', b'o', b'a', b't', b' ' | b',' | b'\n', _] => {
                return Some((Type::float(32), "float".len()));
            }
            _ => spelling(text)?.len(),
        };
        Some((*self.spelt.get(self.spellings.prefix(text, length)? as usize)?, length))
    }

    /// The common type that the text at `at` starts with, and where that ends. It may be only the
    /// start of a longer one.
    #[inline(always)]
    pub fn common(&self, text: &[u8], at: usize) -> Option<(Type, usize)> {
        let bytes = u32::from_le_bytes(*swar::chunk(text, at)?);
        // The length does not wait for the table. A digit and the `r` of `ptr` have this bit, and
        // a blank, a comma and a line's end lack it.
        let is_long = bytes >> 20 & 1;
        let word = bytes & (0xffff | (is_long * 0xff_0000));
        let (known, ty) = self.common[place(word)];
        (known == word).then_some((ty, at + 2 + is_long as usize))
    }

    #[inline(always)]
    pub fn parse(&mut self, cursor: &mut Cursor) -> Parsed<Type> {
        match self.common(cursor.text, cursor.at) {
            Some((ty, end)) if ends_type(cursor, end) => Ok(ty),
            _ => self.uncommon(cursor),
        }
    }

    #[inline(never)]
    fn uncommon(&mut self, cursor: &mut Cursor) -> Parsed<Type> {
        let (start, text) = (cursor.at, &self.module.text[cursor.at..]);
        if cursor.sees("void") && ends_type(cursor, start + 4) {
            return Ok(VOID);
        }
        if let Some((ty, length)) = self.familiar(text) {
            cursor.advance(start + length);
            if !matches!(cursor.byte, b'a' | b'*' | b'(') {
                return Ok(ty);
            }
            cursor.advance(start);
        }
        let ty = self.nested(cursor, 0)?;
        if let Some(text) = spelling(text)
            && start + text.len() == cursor.end
            && !self.is_restricted(ty)
            && self.spellings.insert_new(Name::Text(text.to_vec().into()), self.spelt.len() as u32)
        {
            self.spelt.push(ty);
        }
        Ok(ty)
    }

    fn nested(&mut self, cursor: &mut Cursor, mut depth: usize) -> Parsed<Type> {
        if depth > MAX_NESTING {
            return cursor.too_deep();
        }
        let mut ty = self.primary(cursor, depth + 1)?;
        loop {
            if let Some(space) = self.address_space(cursor)? {
                cursor.expect(b'*')?;
                ty = self.pointer_in(space);
            } else if cursor.eat(b'*') {
                ty = self.pointer;
            } else if cursor.byte == b'(' && depth <= MAX_NESTING {
                depth += 1;
                cursor.bump();
                let (parameters, variadic) = self.list(cursor, b')', depth)?;
                let parameters = parameters[..].into();
                ty = self.intern(Shape::Function { result: ty, parameters, variadic });
            } else {
                return Ok(ty);
            }
        }
    }

    fn primary(&mut self, cursor: &mut Cursor, depth: usize) -> Parsed<Type> {
        let start = cursor.at;
        match cursor.byte {
            b'%' => self.named(cursor, depth),
            b'i' if cursor.byte_at(start + 1).is_ascii_digit() => {
                let (width, end) = cursor.digits(start + 1);
                cursor.advance(end);
                match width {
                    1..=128 => Ok(Type::int(width as u32)),
                    129..=0x80_0000 => Ok(self.intern(Shape::Int(width as u32))),
                    _ => fault(start, "an integer type has from 1 to 8388608 bits"),
                }
            }
            b'{' => {
                cursor.bump();
                let (fields, _) = self.list(cursor, b'}', depth)?;
                Ok(self.structure(false, &fields))
            }
            b'[' => {
                cursor.bump();
                let (count, element) = self.repeated(cursor, b']', depth)?;
                Ok(self.intern(Shape::Array(count, element)))
            }
            b'<' => {
                cursor.bump();
                if cursor.eat(b'{') {
                    let (fields, _) = self.list(cursor, b'}', depth)?;
                    return cursor.expect(b'>').map(|()| self.structure(true, &fields));
                }
                let scalable = cursor.eat_word("vscale") && cursor.eat(b'x');
                let (count, element) = self.repeated(cursor, b'>', depth)?;
                let is_scalar = self.as_vector(element).is_none() && element.kind() != Kind::Pair;
                match count.try_into() {
                    Ok(count @ 1..) if is_scalar => {
                        Ok(self.vector(Vector { count, scalable, element }))
                    }
                    _ => fault(start, "a vector holds from 1 to 4294967295 scalars"),
                }
            }
            _ => self.keyword(cursor),
        }
    }

    fn keyword(&mut self, cursor: &mut Cursor) -> Parsed<Type> {
        let word = cursor.word();
        if !starts_type(word) {
            return cursor.expected("a type");
        }
        cursor.pass(word);
        Ok(match word {
            b"ptr" => self.address_space(cursor)?.map_or(self.pointer, |n| self.pointer_in(n)),
            b"void" => VOID,
            b"half" => Type::float(16),
            b"float" => Type::float(32),
            b"double" => Type::float(64),
            b"label" => LABEL,
            b"metadata" => METADATA,
            b"token" => TOKEN,
            b"bfloat" => Type::BFLOAT,
            b"fp128" => Type::float(128),
            b"x86_fp80" => self.intern(Shape::Float("x86_fp80", 80)),
            b"ppc_fp128" => self.intern(Shape::Float("ppc_fp128", 128)),
            b"x86_amx" => self.intern(Shape::Keyword("x86_amx")),
            _ => {
                let (mut inside, mut text) = (*cursor, String::from("target"));
                cursor.skip_tree()?;
                while inside.at < cursor.end {
                    let start = inside.at;
                    inside.skip_token()?;
                    text += &String::from_utf8_lossy(&inside.text[start..inside.end]);
                    text.push(' ');
                }
                self.intern(Shape::Target(text))
            }
        })
    }

    fn named(&mut self, cursor: &mut Cursor, depth: usize) -> Parsed<Type> {
        let start = *cursor;
        let Some(index) = self.module.type_names.get(&cursor.name()?) else {
            let name = start.spelling();
            return fault(start.at, format!("the type `{name}` is never defined{EXCERPT}"));
        };
        if let Some(&Some(ty)) = self.met.named.get(index as usize) {
            return Ok(ty);
        }
        let mut body = self.module.cursor(self.module.named_types[index as usize].body);
        let mut after = body;
        after.eat(b'<');
        // Only structs have an identity: any other name is an abbreviation.
        let ty = match after.byte == b'{' || body.word() == b"opaque" {
            true => self.intern(Shape::Named(index)),
            false => self.nested(&mut body, depth)?,
        };
        let mut spelt = Vec::new();
        self.write(ty, &mut spelt);
        if spelt.len() > MAX_ALIAS && !matches!(self.shape(ty), Some(Shape::Named(_))) {
            let name = start.spelling();
            return fault(start.at, format!("`{name}` is short for over {MAX_ALIAS} bytes"));
        }
        self.met.named.resize(self.module.named_types.len(), None);
        self.met.named[index as usize] = Some(ty);
        Ok(ty)
    }

    /// `N x T` and the closing bracket.
    fn repeated(&mut self, cursor: &mut Cursor, close: u8, depth: usize) -> Parsed<(u64, Type)> {
        let count = cursor.number()?;
        cursor.expect(b'x')?;
        let element = self.nested(cursor, depth)?;
        cursor.expect(close).map(|()| (count, element))
    }

    /// Types up to a closing bracket, and whether they end with `...`.
    fn list(
        &mut self,
        cursor: &mut Cursor,
        close: u8,
        depth: usize,
    ) -> Parsed<(SmallVec<[Type; 8]>, bool)> {
        let mut types = SmallVec::new();
        while !cursor.eat(close) {
            if !types.is_empty() {
                cursor.expect(b',')?;
            }
            if close == b')' && cursor.eat_word("...") {
                return cursor.expect(close).map(|()| (types, true));
            }
            types.push(self.nested(cursor, depth)?);
        }
        Ok((types, false))
    }
}
