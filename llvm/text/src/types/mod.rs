//! Every LLVM type as an [`ops::Type`]: directly where that can say it, and otherwise interned.

mod layout;
mod parse;
mod signature;

use std::sync::Arc;

use ops::{Kind, Lanes, Type};
use rustc_hash::FxHashMap;

pub(crate) use signature::Signature;

use crate::Module;
use crate::cursor::Cursor;
use crate::error::{Parsed, fault};
use crate::kept::Kept;
use crate::names::Names;
use crate::spell::{put, put_number};
use layout::{Layout, Recent};

pub(crate) const VOID: Type = Type::opaque(0);
pub(crate) const LABEL: Type = Type::opaque(1);
pub(crate) const METADATA: Type = Type::opaque(2);
pub(crate) const TOKEN: Type = Type::opaque(3);

/// What an opaque type is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Keyword(&'static str),
    Float(&'static str, u32),
    Int(u32),
    Ptr(u32),
    Vector(Vector),
    Array(u64, Type),
    Struct {
        packed: bool,
        fields: Arc<[Type]>,
    },
    /// An index into the module's named types.
    Named(u32),
    Function {
        result: Type,
        parameters: Arc<[Type]>,
        variadic: bool,
    },
    Target(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Vector {
    pub count: u32,
    pub scalable: bool,
    pub element: Type,
}

#[derive(Clone)]
struct Entry {
    shape: Shape,
    /// For a named struct, the literal struct that is its body.
    body: Option<Type>,
    layout: Option<Layout>,
    /// The most depth that a search for its layout has had. If that found none, no lesser will.
    searched: Option<usize>,
}

/// The types that have been met so far.
#[derive(Clone, Default)]
pub(crate) struct Met {
    entries: Vec<Entry>,
    interned: FxHashMap<Shape, Type>,
    /// What each of the module's named types stands for, once it has been met.
    named: Vec<Option<Type>>,
    /// By the index of the function among the globals.
    signatures: FxHashMap<u32, Option<Signature>>,
}

/// The types of one thread.
#[derive(Clone)]
pub(crate) struct Types<'m> {
    module: &'m Module<'m>,
    met: Kept<Met>,
    recent: Recent,
    common: parse::Common,
    /// The named and bracketed types that have been read, and their places by their text.
    spelt: Vec<Type>,
    spellings: Names<'m>,
    /// `ptr`.
    pub pointer: Type,
}

impl<'m> Types<'m> {
    pub fn new(module: &'m Module<'m>, met: Kept<Met>) -> Types<'m> {
        let (recent, spelt, spellings) = Default::default();
        let mut types = Types {
            module,
            met,
            recent,
            common: parse::common(VOID),
            spelt,
            spellings,
            pointer: VOID,
        };
        for keyword in ["void", "label", "metadata", "token"] {
            types.intern(Shape::Keyword(keyword));
        }
        types.pointer = types.pointer_in(0);
        types.common = parse::common(types.pointer);
        types
    }

    fn intern(&mut self, shape: Shape) -> Type {
        let Met { interned, entries, .. } = &mut *self.met;
        *interned.entry(shape).or_insert_with_key(|shape| {
            entries.push(Entry { shape: shape.clone(), body: None, layout: None, searched: None });
            Type::opaque(entries.len() as u32 - 1)
        })
    }

    /// Whether LLVM limits where values of this type may come from: a token may not be chosen by a
    /// phi or a select, an `x86_amx` may not be a constant, and a target's types have rules of their own.
    pub fn is_restricted(&self, ty: Type) -> bool {
        match self.shape(ty) {
            Some(Shape::Keyword(_) | Shape::Target(_)) => ty != VOID,
            Some(Shape::Vector(vector)) => self.is_restricted(vector.element),
            _ => false,
        }
    }

    #[inline]
    pub fn shape(&self, ty: Type) -> Option<&Shape> {
        (ty.kind() == Kind::Opaque).then(|| &self.met.entries[ty.tag() as usize].shape)
    }

    pub fn pointer_in(&mut self, space: u32) -> Type {
        match self.module.layout.plain_pointer_width(space) {
            Some(width) => Type::ptr(width, space),
            None => self.intern(Shape::Ptr(space)),
        }
    }

    pub fn vector(&mut self, vector: Vector) -> Type {
        let Vector { count, scalable, element } = vector;
        if element.kind() == Kind::Opaque || count as usize > Lanes::MAX {
            return self.intern(Shape::Vector(vector));
        }
        element.with_lanes(if scalable { Lanes::scalable } else { Lanes::fixed }(count as u16))
    }

    #[inline]
    pub fn as_vector(&self, ty: Type) -> Option<Vector> {
        let lanes = ty.lanes();
        match self.shape(ty) {
            Some(&Shape::Vector(vector)) => Some(vector),
            _ if !lanes.is_vector() || ty.kind() == Kind::Pair => None,
            _ => Some(Vector {
                count: lanes.count() as u32,
                scalable: lanes.is_scalable(),
                element: ty.scalar(),
            }),
        }
    }

    /// `element` in as many lanes as `like` has.
    #[inline]
    pub fn with_lanes_of(&mut self, like: Type, element: Type) -> Type {
        match self.as_vector(like) {
            Some(vector) => self.vector(Vector { element, ..vector }),
            None => element,
        }
    }

    /// What a lane holds, even in a type that is too wide or too odd for [`Type`].
    #[inline]
    pub fn class(&self, ty: Type) -> Kind {
        match self.shape(ty) {
            Some(Shape::Int(_)) => Kind::Int,
            Some(Shape::Float(..)) => Kind::Float,
            Some(Shape::Ptr(_)) => Kind::Ptr,
            Some(Shape::Vector(vector)) => self.class(vector.element),
            _ => ty.kind(),
        }
    }

    pub fn structure(&mut self, packed: bool, fields: &[Type]) -> Type {
        match *fields {
            [value, flag] if !packed && value.is_int() && flag == value.field(1) => value.pair(),
            _ => self.intern(Shape::Struct { packed, fields: fields.into() }),
        }
    }

    /// The body of a named struct, or else `ty` itself.
    #[inline]
    fn body(&mut self, ty: Type) -> Parsed<Type> {
        let Some(&Shape::Named(index)) = self.shape(ty) else { return Ok(ty) };
        if let Some(body) = self.met.entries[ty.tag() as usize].body {
            return Ok(body);
        }
        let mut cursor = self.module.cursor(self.module.named_types[index as usize].body);
        let body = if cursor.eat_word("opaque") { VOID } else { self.parse(&mut cursor)? };
        self.met.entries[ty.tag() as usize].body = Some(body);
        Ok(body)
    }

    /// The type of a member of a struct or an array.
    pub fn member(&mut self, ty: Type, index: u64) -> Parsed<Option<Type>> {
        let ty = self.body(ty)?;
        Ok(match self.shape(ty) {
            Some(Shape::Struct { fields, .. }) => fields.get(index as usize).copied(),
            Some(&Shape::Array(count, element)) => (index < count).then_some(element),
            _ => (ty.kind() == Kind::Pair && index < 2).then(|| ty.field(index as usize)),
        })
    }

    /// What the members of a constant struct or array stand between.
    pub fn brackets(&mut self, ty: Type) -> Option<[&'static str; 2]> {
        let body = self.body(ty).ok()?;
        Some(match self.shape(body) {
            Some(Shape::Array(..)) => ["[", "]"],
            Some(Shape::Struct { packed: true, .. }) => ["<{ ", " }>"],
            _ => ["{ ", " }"],
        })
    }

    /// Appends `ty` as LLVM spells it.
    pub fn write(&self, ty: Type, out: &mut Vec<u8>) {
        let list = |open: &str, types: &[Type], close: &str, out: &mut Vec<u8>| {
            out.extend(open.as_bytes());
            for (index, &ty) in types.iter().enumerate() {
                out.extend(if index == 0 { "" } else { ", " }.as_bytes());
                self.write(ty, out);
            }
            out.extend(close.as_bytes());
        };
        match self.shape(ty) {
            None if ty == ty.scalar() && ty.is_int() => put_number(out, "i", ty.width().into()),
            None if ty == self.pointer => out.extend(b"ptr"),
            None => put(out, format_args!("{ty}")),
            Some(Shape::Keyword(word) | Shape::Float(word, _)) => out.extend(word.as_bytes()),
            Some(Shape::Int(width)) => out.extend(format!("i{width}").as_bytes()),
            Some(Shape::Ptr(0)) => out.extend(b"ptr"),
            Some(Shape::Ptr(space)) => out.extend(format!("ptr addrspace({space})").as_bytes()),
            Some(&Shape::Vector(Vector { count, scalable, element })) => {
                let scale = if scalable { "vscale x " } else { "" };
                list(&format!("<{scale}{count} x "), &[element], ">", out);
            }
            Some(&Shape::Array(count, element)) => {
                list(&format!("[{count} x "), &[element], "]", out)
            }
            Some(Shape::Struct { packed: true, fields }) => list("<{ ", fields, " }>", out),
            Some(Shape::Struct { fields, .. }) => list("{ ", fields, " }", out),
            Some(&Shape::Named(index)) => {
                out.extend(self.module.token(self.module.named_types[index as usize].name));
            }
            Some(Shape::Function { result, parameters, variadic }) => {
                self.write(*result, out);
                let more = if parameters.is_empty() { "...)" } else { ", ...)" };
                list(" (", parameters, if *variadic { more } else { ")" }, out);
            }
            Some(Shape::Target(text)) => out.extend(text.as_bytes()),
        }
    }

    pub fn show(&self, ty: Type) -> String {
        let mut text = Vec::new();
        self.write(ty, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Reads `addrspace(…)`, if it comes next.
    #[inline(always)]
    pub fn address_space(&self, cursor: &mut Cursor) -> Parsed<Option<u32>> {
        if cursor.byte != b'a' || !cursor.eat_word("addrspace") {
            return Ok(None);
        }
        self.address_space_number(cursor).map(Some)
    }

    fn address_space_number(&self, cursor: &mut Cursor) -> Parsed<u32> {
        cursor.expect(b'(')?;
        let start = *cursor;
        let space = match cursor.byte {
            b'"' => match self.module.layout.named_space(&cursor.string()?) {
                Some(space) => space,
                None => {
                    let name = start.spelling();
                    return fault(start.at, format!("the data layout has no address space {name}"));
                }
            },
            _ => cursor.number()? as u32,
        };
        cursor.expect(b')').map(|()| space)
    }
}
