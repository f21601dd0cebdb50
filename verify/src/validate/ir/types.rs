//! Types, and where their parts lie in memory.

use std::fmt;
use std::sync::Arc;

use ops::Type;
use rules_dsl::rule::Span;

use super::lex::{Lexer, bare};
use super::{Module, Result, invalid, refuse};

/// The most lanes of a vector, bits of an integer, and parts of a named type when it is written out.
const MAX_SIZE: u64 = 1 << 16;

/// Named structures are the same type as their bodies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Void,
    Int(u32),
    Float(Type),
    /// With its address space.
    Ptr(u32),
    Vector {
        count: u32,
        scalable: bool,
        element: Arc<Ty>,
    },
    Array(u64, Arc<Ty>),
    Struct {
        packed: bool,
        fields: Arc<[Ty]>,
    },
    /// A type whose values are only passed about, and its bits if it is a float.
    Other(Arc<str>, u32),
}

impl Ty {
    pub const BOOL: Ty = Ty::Int(1);

    pub fn scalar(&self) -> &Ty {
        if let Ty::Vector { element, .. } = self { element } else { self }
    }

    pub fn lanes(&self) -> Option<(u32, bool)> {
        if let Ty::Vector { count, scalable, .. } = *self { Some((count, scalable)) } else { None }
    }

    /// `element` in the lanes of this type.
    pub fn of(&self, element: Ty) -> Ty {
        match self.lanes() {
            Some((count, scalable)) => Ty::Vector { count, scalable, element: element.into() },
            None => element,
        }
    }

    pub fn is_scalable(&self) -> bool {
        match self {
            Ty::Vector { scalable, .. } => *scalable,
            Ty::Array(_, element) => element.is_scalable(),
            Ty::Struct { fields, .. } => fields.iter().any(Ty::is_scalable),
            _ => false,
        }
    }

    pub fn is_int(&self) -> bool {
        matches!(self.scalar(), Ty::Int(_))
    }

    pub fn is_float(&self) -> bool {
        matches!(self.scalar(), Ty::Float(_) | Ty::Other(_, 1..))
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.scalar(), Ty::Ptr(_))
    }

    /// The bits in one lane of a number; otherwise 0.
    pub fn width(&self) -> u32 {
        match self.scalar() {
            Ty::Int(width) | Ty::Other(_, width) => *width,
            Ty::Float(float) => float.width(),
            _ => 0,
        }
    }

    /// The bits in all lanes of a number.
    pub fn bits(&self) -> u64 {
        u64::from(self.width()) * u64::from(self.lanes().map_or(1, |it| it.0))
    }

    /// What is left of `room` once each of its parts has taken one. With names they can double at each step.
    fn room_after(&self, room: u64) -> Option<u64> {
        let room = room.checked_sub(1)?;
        match self {
            Ty::Array(_, element) => element.room_after(room),
            Ty::Struct { fields, .. } => {
                fields.iter().try_fold(room, |room, it| it.room_after(room))
            }
            _ => Some(room),
        }
    }

    pub fn member(&self, index: u64) -> Option<&Ty> {
        match self {
            Ty::Array(count, element) => (index < *count).then_some(element),
            Ty::Vector { count, element, .. } => (index < u64::from(*count)).then_some(element),
            Ty::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?),
            _ => None,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Void => f.write_str("void"),
            Ty::Int(width) => write!(f, "i{width}"),
            Ty::Float(float) => write!(f, "{float}"),
            Ty::Ptr(0) => f.write_str("ptr"),
            Ty::Ptr(space) => write!(f, "ptr addrspace({space})"),
            Ty::Vector { count, scalable: true, element } => {
                write!(f, "<vscale x {count} x {element}>")
            }
            Ty::Vector { count, element, .. } => write!(f, "<{count} x {element}>"),
            Ty::Array(count, element) => write!(f, "[{count} x {element}]"),
            Ty::Struct { packed, fields } => {
                let fields = fields.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ");
                if *packed { write!(f, "<{{ {fields} }}>") } else { write!(f, "{{ {fields} }}") }
            }
            Ty::Other(name, _) => f.write_str(name),
        }
    }
}

fn named(word: &str) -> Option<Ty> {
    Some(match word {
        "void" => Ty::Void,
        "ptr" => Ty::Ptr(0),
        "half" => Ty::Float(Type::float(16)),
        "bfloat" => Ty::Float(Type::BFLOAT),
        "float" => Ty::Float(Type::float(32)),
        "double" => Ty::Float(Type::float(64)),
        "fp128" => Ty::Float(Type::float(128)),
        "x86_fp80" => Ty::Other(word.into(), 80),
        "ppc_fp128" => Ty::Other(word.into(), 128),
        "token" | "metadata" | "label" | "x86_amx" | "opaque" | "target" => {
            Ty::Other(word.into(), 0)
        }
        _ => Ty::Int(word.strip_prefix('i')?.parse().ok().filter(|&width| width > 0)?),
    })
}

pub fn starts_type(token: &str) -> bool {
    token.starts_with(['%', '<', '[', '{']) || named(token).is_some()
}

pub fn address_space(lexer: &mut Lexer<'_>) -> Result<Option<u32>> {
    if !lexer.eat("addrspace") {
        return Ok(None);
    }
    lexer.expect("(")?;
    let space = u32::try_from(lexer.number()?).or_else(|_| lexer.expected("an address space"))?;
    lexer.expect(")").map(|()| Some(space))
}

impl<'m> Module<'m> {
    pub(super) fn ty(&self, lexer: &mut Lexer<'m>) -> Result<Ty> {
        let (start, mut ty) = (lexer.span(), lexer.nested(|lexer| self.plain_type(lexer))?);
        // Older text says what a pointer points to.
        loop {
            let mut ahead = *lexer;
            if ahead.token == "(" {
                ahead.tree()?;
            }
            let space = address_space(&mut ahead)?;
            if !ahead.eat("*") {
                break;
            }
            (ty, *lexer) = (Ty::Ptr(space.unwrap_or(0)), ahead);
        }
        if !self.layout.is_known && matches!(ty, Ty::Ptr(_) | Ty::Vector { .. }) {
            return invalid(
                start,
                "this type needs the `target datalayout` of the triple: add its line",
            );
        }
        Ok(ty)
    }

    fn plain_type(&self, lexer: &mut Lexer<'m>) -> Result<Ty> {
        let start = *lexer;
        let ty = match lexer.take() {
            "ptr" => Ty::Ptr(address_space(lexer)?.unwrap_or(0)),
            "target" => Ty::Other(format!("target{}", lexer.tree()?).into(), 0),
            "{" => Ty::Struct { packed: false, fields: lexer.list("}", |it| self.ty(it))?.into() },
            "<" if lexer.eat("{") => {
                let fields = lexer.list("}", |it| self.ty(it))?.into();
                lexer.expect(">").map(|()| Ty::Struct { packed: true, fields })?
            }
            open @ ("<" | "[") => {
                let scalable = open == "<" && lexer.eat("vscale") && lexer.eat("x");
                let count = lexer.number()?;
                lexer.expect("x")?;
                let element = Arc::new(self.ty(lexer)?);
                if open == "[" {
                    return lexer.expect("]").map(|()| Ty::Array(count, element));
                }
                let is_scalar =
                    element.lanes().is_none() && (element.width() > 0 || element.is_pointer());
                if !(1..=MAX_SIZE).contains(&count) || !is_scalar {
                    return refuse(start.at..lexer.end, "this vector type");
                }
                lexer.expect(">").map(|()| Ty::Vector { count: count as u32, scalable, element })?
            }
            name if name.starts_with('%') && matches!(lexer.token, "*" | "addrspace") => Ty::Void,
            name if name.starts_with('%') => {
                let Some((at, known)) = self.types.get(bare(name)) else {
                    return invalid(
                        start.span(),
                        format!("the type `{name}` is not defined: add its line"),
                    );
                };
                match known.get() {
                    Some(ty) => ty.clone(),
                    None => {
                        let ty = self.ty(&mut lexer.jump(*at))?;
                        if ty.room_after(MAX_SIZE).is_none() {
                            return refuse(start.span(), "a type of so many parts");
                        }
                        known.get_or_init(|| ty).clone()
                    }
                }
            }
            word => named(word).map_or_else(|| start.expected("a type"), Ok)?,
        };
        match ty {
            Ty::Int(width) if u64::from(width) > MAX_SIZE => {
                refuse(start.span(), "so wide an integer")
            }
            Ty::Ptr(space) if !(2..=64).contains(&self.layout.pointer(space).width) => {
                refuse(start.span(), "a pointer of this width")
            }
            ty => Ok(ty),
        }
    }
}

/// In bytes: the alignment that a type must have, and the one that it prefers.
type Align = [u64; 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pointer {
    space: u32,
    pub width: u32,
    align: Align,
    /// Whether it is an address and nothing more, and is indexed at its full width.
    pub is_plain: bool,
}

/// The data layout.
#[derive(Clone, PartialEq, Eq)]
pub struct Layout {
    /// False for that of a target triple which is not known here.
    is_known: bool,
    pub big_endian: bool,
    pub program_space: u32,
    pointers: Vec<Pointer>,
    not_integral: Vec<u32>,
    /// A letter, a size in bits, and an alignment. Later entries count.
    alignments: Vec<(char, u64, Align)>,
    /// What a function's address is a multiple of, and whether it is one of its alignment too.
    functions: (u64, bool),
}

impl Default for Layout {
    fn default() -> Layout {
        let ints = [(1, [1; 2]), (8, [1; 2]), (16, [2; 2]), (32, [4; 2]), (64, [4, 8])];
        let ints = ints.map(|(bits, align)| ('i', bits, align));
        Layout {
            is_known: true,
            big_endian: false,
            program_space: 0,
            pointers: vec![Pointer { space: 0, width: 64, align: [8; 2], is_plain: true }],
            not_integral: vec![],
            alignments: [&ints[..], &[('a', 0, [1, 8])]].concat(),
            functions: (1, false),
        }
    }
}

impl Layout {
    /// The layout that LLVM's tools give a module which states none.
    pub(super) fn of_triple(triple: &str) -> Result<Layout> {
        let has_short_pointers = triple.ends_with("32") && !triple.ends_with("win32");
        let text = match triple.split('-').next().filter(|_| !has_short_pointers) {
            Some("" | "unknown") => "",
            Some("x86_64") => "p270:32:32-p271:32:32-i64:64-i128:128-f80:128",
            Some("aarch64" | "arm64") => "p270:32:32-p271:32:32-i64:64-i128:128-Fn32",
            _ => return Ok(Layout { is_known: false, ..Layout::default() }),
        };
        Layout::parse(text, &(0..0))
    }

    pub(super) fn parse(text: &str, span: &Span) -> Result<Layout> {
        let mut layout = Layout::default();
        for entry in text.split('-').filter(|entry| !entry.is_empty()) {
            let (key, rest) =
                entry.split_at(entry.find(|it: char| !it.is_alphabetic()).unwrap_or(entry.len()));
            let numbers =
                rest.split(':').map(|it| if it.is_empty() { Some(0) } else { it.parse().ok() });
            let numbers: Vec<u32> = numbers.collect::<Option<_>>().unwrap_or_default();
            let bytes = |bits: u32| u64::from(bits / 8).max(1);
            let both =
                |least: u32, more: &[u32]| [least, *more.first().unwrap_or(&least)].map(bytes);
            match (key, &numbers[..]) {
                ("e" | "E", _) => layout.big_endian = key == "E",
                ("P", &[space]) => layout.program_space = space,
                ("m" | "s" | "S" | "G" | "A" | "n", _) => {}
                ("Fi" | "Fn", &[align]) => layout.functions = (bytes(align), key == "Fn"),
                ("ni", [_, spaces @ ..]) => layout.not_integral.extend(spaces),
                ("p", &[space, width, align, ref more @ ..]) => {
                    let is_plain = more.get(1).is_none_or(|&index| index == width);
                    layout.pointers.push(Pointer {
                        space,
                        width,
                        align: both(align, more),
                        is_plain,
                    });
                }
                ("i" | "f" | "v" | "a", &[bits, align, ref more @ ..]) => {
                    let letter = key.chars().next().unwrap_or_default();
                    layout.alignments.push((letter, bits.into(), both(align, more)));
                }
                _ => return refuse(span.clone(), format_args!("`{entry}` in the data layout")),
            }
        }
        Ok(layout)
    }

    pub fn pointer(&self, space: u32) -> Pointer {
        let find = |space| self.pointers.iter().rfind(|it| it.space == space);
        let found = *find(space).or(find(0)).unwrap_or(&self.pointers[0]);
        Pointer { is_plain: found.is_plain && !self.not_integral.contains(&space), ..found }
    }

    fn stated(&self, letter: char, bits: u64) -> Option<Align> {
        self.alignments.iter().rfind(|it| (it.0, it.1) == (letter, bits)).map(|it| it.2)
    }

    fn bits(&self, ty: &Ty) -> u64 {
        match *ty.scalar() {
            Ty::Ptr(space) => {
                u64::from(self.pointer(space).width) * u64::from(ty.lanes().map_or(1, |it| it.0))
            }
            _ => ty.bits(),
        }
    }

    pub fn align(&self, ty: &Ty) -> u64 {
        self.aligns(ty)[0]
    }

    pub fn preferred_align(&self, ty: &Ty) -> u64 {
        self.aligns(ty)[1]
    }

    /// What the address of a function is a multiple of, given any alignment that it states.
    pub fn function_align(&self, stated: Option<u64>) -> u64 {
        let (least, follows) = self.functions;
        stated.filter(|_| follows).map_or(least, |stated| stated.max(least))
    }

    fn aligns(&self, ty: &Ty) -> Align {
        let natural = || [self.bits(ty).div_ceil(8).next_power_of_two(); 2];
        match ty {
            Ty::Int(width) => {
                let sizes = self.alignments.iter().filter(|it| it.0 == 'i').map(|it| it.1);
                let next = sizes.clone().filter(|&bits| bits >= u64::from(*width)).min();
                next.or(sizes.max()).and_then(|bits| self.stated('i', bits)).unwrap_or([1; 2])
            }
            Ty::Ptr(space) => self.pointer(*space).align,
            Ty::Vector { .. } => self.stated('v', self.bits(ty)).unwrap_or_else(natural),
            Ty::Array(_, element) => self.aligns(element),
            Ty::Struct { packed, fields } => {
                let [least, preferred] = self.stated('a', 0).unwrap_or([1; 2]);
                let needed =
                    fields.iter().filter(|_| !packed).map(|it| self.align(it)).fold(1, u64::max);
                [if *packed { 1 } else { needed.max(least) }, needed.max(preferred)]
            }
            _ => self.stated('f', ty.bits()).unwrap_or_else(natural),
        }
    }

    /// The bytes that a store writes, at a `vscale` of 1.
    pub fn stored_size(&self, ty: &Ty) -> Option<u64> {
        match ty {
            Ty::Void | Ty::Other(_, 0) => None,
            Ty::Array(count, element) => self.size(element)?.checked_mul(*count),
            Ty::Struct { packed, fields } => {
                let align = fields.iter().filter(|_| !packed).map(|it| self.align(it)).max();
                self.offset(ty, fields.len() as u64)?.checked_next_multiple_of(align.unwrap_or(1))
            }
            _ => Some(self.bits(ty).div_ceil(8)),
        }
    }

    /// The bytes from one element of an array to the next.
    pub fn size(&self, ty: &Ty) -> Option<u64> {
        self.stored_size(ty)?.checked_next_multiple_of(self.align(ty))
    }

    /// Where a member starts; or for the one past a structure's last, where that ends.
    pub fn offset(&self, ty: &Ty, index: u64) -> Option<u64> {
        let Ty::Struct { packed, fields } = ty else {
            return self.size(ty.member(0)?)?.checked_mul(index);
        };
        let mut offset = 0u64;
        for (at, field) in (0..).zip(fields.iter()) {
            offset =
                offset.checked_next_multiple_of(if *packed { 1 } else { self.align(field) })?;
            if at == index {
                break;
            }
            offset = offset.checked_add(self.size(field)?)?;
        }
        Some(offset)
    }
}
