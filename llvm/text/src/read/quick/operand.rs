//! Types, names and operands, by their offsets.

use ops::Type;

use super::{Passed, number, past};
use crate::attributes::Traits;
use crate::function::{Function, Node, Nodes, Value};
use crate::names::Name;
use crate::read::Reader;
use crate::slots::ABSENT;
use crate::swar;
use crate::types::{LABEL, VOID};
use crate::words::Words;

/// With whether each makes some values poison or undefined, and what follows the number that it takes.
static ATTRIBUTES: Words<(bool, Option<u8>)> = Words::new(
    !0,
    &[
        ("noundef ", (true, None)),
        ("nonnull ", (true, None)),
        ("align ", (true, Some(b' '))),
        ("dereferenceable(", (true, Some(b')'))),
        ("noalias ", (false, None)),
        ("readonly ", (false, None)),
        ("signext ", (false, None)),
        ("zeroext ", (false, None)),
        ("captures(none) ", (false, None)),
        ("writeonly ", (false, None)),
    ],
);

/// A name that has no escapes.
#[derive(Clone, Copy)]
pub(in crate::read) enum Local<'m> {
    Number(u32),
    Text(&'m [u8]),
}

impl<'m> From<Local<'m>> for Name<'m> {
    fn from(local: Local<'m>) -> Name<'m> {
        match local {
            Local::Number(number) => Name::Number(number),
            Local::Text(text) => Name::Text(text.into()),
        }
    }
}

/// A value, and the text that names it.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    pub start: u32,
    pub end: u32,
}

/// A name, from after its sigil.
#[inline(always)]
pub(super) fn local_name(text: &[u8], at: usize) -> Passed<Local<'_>> {
    if text.get(at)?.is_ascii_digit() {
        return number(text, at).map(|(number, end)| (Local::Number(number), end));
    }
    text_name(text, at).map(|(name, end)| (Local::Text(name), end))
}

#[inline(always)]
fn text_name(text: &[u8], at: usize) -> Passed<&[u8]> {
    let end = swar::name_end(text, at);
    if end > at { Some((text.get(at..end)?, end)) } else { quoted_name(text, at) }
}

#[inline(never)]
fn quoted_name(text: &[u8], at: usize) -> Passed<&[u8]> {
    let rest = text.get(past(text, at, b"\"")?..)?;
    let (name, rest) = rest.split_at(memchr::memchr2(b'"', b'\\', rest)?);
    rest.starts_with(b"\"").then_some((name, at + name.len() + 2))
}

impl<'m> Reader<'_, 'm> {
    /// A type that any instruction may have, whose next byte is for the caller to check.
    #[inline(always)]
    pub(super) fn quick_type(&mut self, text: &[u8], at: usize) -> Passed<Type> {
        match self.function.types.get_mut().common(text, at) {
            None => self.familiar_type(at),
            found => found,
        }
    }

    #[inline(never)]
    fn familiar_type(&mut self, at: usize) -> Passed<Type> {
        let types = self.function.types.get_mut();
        types.familiar(at).filter(|&(ty, _)| ty != VOID && !types.is_restricted(ty))
    }

    /// The value whose `%` is at `at`.
    #[inline(always)]
    fn quick_local(&mut self, text: &'m [u8], at: usize, ty: Type) -> Passed<Value> {
        if !text.get(at + 1)?.is_ascii_digit() {
            return self.named_local(text, at, ty).map(|(value, end)| (value, end as usize));
        }
        let (number, end) = number(text, at + 1)?;
        let Function { locals, nodes, .. } = &mut *self.function;
        let value = used(locals.number_entry(number)?, nodes, &mut self.pending, ty, at)?;
        Some((value, end))
    }

    #[inline(never)]
    fn named_local(&mut self, text: &'m [u8], at: usize, ty: Type) -> Option<(Value, u32)> {
        let (name, end) = text_name(text, at + 1)?;
        let Function { locals, nodes, .. } = &mut *self.function;
        Some((used(locals.text_entry(name), nodes, &mut self.pending, ty, at)?, end as u32))
    }

    #[inline(always)]
    pub(super) fn quick_operand(&mut self, text: &'m [u8], at: usize, ty: Type) -> Passed<Operand> {
        let (value, end) = match text.get(at)? {
            b'%' => self.quick_local(text, at, ty)?,
            _ => self.quick_constant(text, at, ty).map(|(value, end)| (value, end as usize))?,
        };
        Some((Operand { value, start: at as u32, end: end as u32 }, end))
    }

    #[inline(never)]
    fn quick_constant(&mut self, text: &[u8], at: usize, ty: Type) -> Option<(Value, u32)> {
        let Some((number, end)) = number(text, at) else {
            return self.other_constant(text, at, ty);
        };
        if ty != Type::int(ty.width()) {
            return self.other_constant(text, at, ty);
        }
        let bits = u64::from(number) & ((1 << ty.width().min(32)) - 1);
        Some((self.function.splat(ty, bits.into()), end as u32))
    }

    #[inline(never)]
    fn other_constant(&mut self, text: &[u8], at: usize, ty: Type) -> Option<(Value, u32)> {
        let byte = *text.get(at)?;
        // Anything else may be more of the type, or a blank.
        matches!(byte, b'@' | b'-' | b'<' | b'0'..=b'9' | b'b'..=b'z').then_some(())?;
        (self.cursor.at, self.cursor.byte) = (at, byte);
        Some((self.constant(ty).ok()?, self.cursor.end as u32))
    }

    /// `T a`.
    #[inline(always)]
    pub(super) fn quick_typed(&mut self, text: &'m [u8], at: usize) -> Passed<(Type, Operand)> {
        let (ty, at) = self.quick_type(text, at)?;
        let (operand, end) = self.quick_operand(text, past(text, at, b" ")?, ty)?;
        Some(((ty, operand), end))
    }

    /// The block whose `%` is just before `at`.
    #[inline(always)]
    pub(super) fn quick_block(&mut self, text: &'m [u8], at: usize) -> Option<usize> {
        let (label, end) = self.quick_local(text, at - 1, LABEL)?;
        let block = self.block_of(label);
        self.function.edges.push(block);
        Some(end)
    }

    /// Reads a call's argument, and gives what its attributes restrict.
    #[inline(always)]
    pub(in crate::read) fn quick_argument(
        &mut self,
        text: &'m [u8],
        start: usize,
    ) -> Passed<Traits> {
        let Some((ty, at)) = self.function.types.get_mut().common(text, start) else {
            let (node, end) = number(text, past(text, start, b"metadata !")?)?;
            return self.function.module.metadata.number(node).map(|_| (Traits::empty(), end));
        };
        let (mut at, mut traits) = (past(text, at, b" ")?, Traits::empty());
        if let Some(end) = past(text, at, b"noundef ") {
            (at, traits) = (end, Traits::RESTRICTS);
        }
        while *text.get(at)? != b'%'
            && let Some(((restricts, close), end)) = ATTRIBUTES.find(text, at)
        {
            traits.set(Traits::RESTRICTS, restricts || !traits.is_empty());
            at = match close {
                None => end,
                Some(b' ') => past(text, number(text, end)?.1, b" ")?,
                Some(_) => past(text, number(text, end)?.1, b") ")?,
            };
        }
        // A constant that starts with another letter may be another attribute.
        let is_literal = || past(text, at, b"null").or(past(text, at, b"fals")).is_some();
        (!text.get(at)?.is_ascii_lowercase() || is_literal()).then_some(())?;
        let (operand, end) = self.quick_operand(text, at, ty)?;
        self.function.push_use(operand.value, at..end);
        Some((traits, end))
    }
}

/// The value in `slot`, if it has this type. It is a forward one if the slot is empty.
#[inline(always)]
fn used(
    slot: &mut u32,
    nodes: &mut Nodes,
    pending: &mut usize,
    ty: Type,
    at: usize,
) -> Option<Value> {
    if let Some(node) = nodes.0.get(*slot as usize) {
        return (node.ty == ty).then_some(Value(*slot));
    }
    debug_assert_eq!(*slot, ABSENT);
    *slot = forward(nodes, ty, at).0;
    *pending += 1;
    Some(Value(*slot))
}

#[inline(never)]
fn forward(nodes: &mut Nodes, ty: Type, at: usize) -> Value {
    nodes.add(Node::forward(ty, at))
}
