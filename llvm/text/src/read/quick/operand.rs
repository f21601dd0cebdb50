//! Types, operands and blocks. What is out of line takes the text, and gives what is left of it.

use ops::{Block, Kind, Type};

use super::declined;
use super::rest::{Local, Rest};
use crate::cursor::is_name_byte;
use crate::function::{Function, NIL, Node, Value};
use crate::lists::push;
use crate::names::Names;
use crate::read::{Reader, block_of};
use crate::slots::ABSENT;
use crate::swar::{self, Bytes};
use crate::types::{LABEL, VOID};

/// The user of an operand whose instruction has not been added yet.
pub(super) const NO_USER: Value = Value(NIL);

impl<'m> Reader<'_, 'm> {
    /// A type that any instruction may have, whose next byte is for the caller to check.
    #[inline(always)]
    pub(super) fn quick_type(&mut self, rest: &mut Rest<'m>) -> Option<Type> {
        if let Some((ty, length)) = self.function.types.get_mut().common(rest.0, 0) {
            rest.0 = &rest.0[length..];
            return Some(ty);
        }
        let (ty, length) = self.familiar_type(*rest);
        (ty != VOID).then_some(())?;
        rest.skip(length).map(|()| ty)
    }

    /// With its length. [`VOID`] stands for none, so that the result fits in registers.
    #[inline(never)]
    fn familiar_type(&mut self, rest: Rest<'m>) -> (Type, usize) {
        self.function.types.get_mut().familiar(rest.0).unwrap_or((VOID, 0))
    }

    /// Reads a value as the next operand, and puts it on that value's list.
    #[inline(always)]
    pub(super) fn quick_operand(&mut self, rest: &mut Rest<'m>, ty: Type) -> Option<()> {
        *rest = match rest.0.first()? {
            b'%' => self.local_operand(*rest, ty)?,
            _ => self.constant_operand(*rest, ty)?,
        };
        Some(())
    }

    /// `T a`.
    #[inline(always)]
    pub(super) fn quick_typed(&mut self, rest: &mut Rest<'m>) -> Option<Type> {
        let ty = self.quick_type(rest)?;
        rest.past(b" ")?;
        self.quick_operand(rest, ty).map(|()| ty)
    }

    #[inline(never)]
    fn local_operand(&mut self, start: Rest<'m>, ty: Type) -> Option<Rest<'m>> {
        let mut rest = start;
        let index = match rest.short_name() {
            Some(number) => self.function.locals.dense(number),
            None => {
                let (index, length) = known_name(&self.function.locals, rest.0);
                rest.skip(length).map(|()| index)?
            }
        };
        match self.function.nodes.0.get(index as usize) {
            Some(node) if node.ty == ty => Some(self.use_local(Value(index), start, rest)),
            _ => self.other_local_operand(start, ty),
        }
    }

    /// For a name that is long, new or wrong.
    #[inline(never)]
    fn other_local_operand(&mut self, start: Rest<'m>, ty: Type) -> Option<Rest<'m>> {
        let mut rest = start;
        let value = self.quick_local(&mut rest, ty)?;
        Some(self.use_local(value, start, rest))
    }

    /// Gives `end` back.
    #[inline(always)]
    fn use_local(&mut self, value: Value, start: Rest, end: Rest<'m>) -> Rest<'m> {
        let text = self.offset(start) as u32..self.offset(end) as u32;
        let (state, block) = self.function.add_use(NO_USER, value, text);
        self.note_use(value, block, state);
        end
    }

    /// The value of `%name`, if it has this type. It is a forward one if the name is new.
    #[inline(always)]
    pub(super) fn quick_local(&mut self, rest: &mut Rest<'m>, ty: Type) -> Option<Value> {
        let start = *rest;
        let Function { locals, nodes, .. } = &mut *self.function;
        let name = match rest.short_name() {
            Some(number) => Local::Number(number),
            None if rest.eat(b"%") => rest.name()?,
            None => return None,
        };
        let slot = match name {
            Local::Number(number) => locals.number_entry(number)?,
            Local::Text(text, length) => locals.prefix_entry(text, length),
        };
        if let Some(node) = nodes.0.get(*slot as usize) {
            return (node.ty == ty).then_some(Value(*slot));
        }
        debug_assert_eq!(*slot, ABSENT);
        *slot = nodes.0.len() as u32;
        self.pending += 1;
        Some(nodes.add(Node::forward(ty, self.cursor.text.len() - start.0.len())))
    }

    #[inline(never)]
    fn constant_operand(&mut self, start: Rest<'m>, ty: Type) -> Option<Rest<'m>> {
        let mut rest = start;
        if ty == Type::int(ty.width())
            && let Some(number) = rest.short_number()
            && (ty.width() >= 16 || number >> ty.width() == 0)
        {
            return Some(self.use_number(ty, number, start, rest));
        }
        self.rare_operand(start, ty)
    }

    /// For a number that fits the integer type. Gives `end` back.
    #[inline(always)]
    pub(super) fn use_number(
        &mut self,
        ty: Type,
        number: u32,
        start: Rest,
        end: Rest<'m>,
    ) -> Rest<'m> {
        let text = self.offset(start)..self.offset(end);
        let function = &mut *self.function;
        let value = function.splat(ty, number.into());
        function.push_use(value, text);
        end
    }

    #[inline(never)]
    fn rare_operand(&mut self, start: Rest<'m>, ty: Type) -> Option<Rest<'m>> {
        let mut rest = start;
        let value = self.quick_constant(&mut rest, ty)?;
        self.function.push_use(value, self.offset(start)..self.offset(rest));
        Some(rest)
    }

    #[inline(always)]
    pub(super) fn quick_constant(&mut self, rest: &mut Rest<'m>, ty: Type) -> Option<Value> {
        let (mut after, byte) = (*rest, *rest.0.first()?);
        let is_word = ty == Type::int(ty.width().clamp(1, 64));
        let bits = match byte {
            b'0'..=b'9' if is_word => after.number().map(u64::from),
            b'-' if is_word && after.eat(b"-") => {
                after.number().map(|it| u64::from(it).wrapping_neg())
            }
            b'n' if ty.kind() == Kind::Ptr && ty == ty.scalar() => after.past(b"null").map(|()| 0),
            b't' if ty == Type::BOOL => after.past(b"true").map(|()| 1),
            b'f' if ty == Type::BOOL => after.past(b"false").map(|()| 0),
            b'@' | b'-' | b'<' | b'0'..=b'9' | b'b'..=b'z' => None,
            // Anything else may be more of the type, or a blank.
            _ => return None,
        };
        if let Some(bits) = bits
            && after.0.first().is_some_and(|&next| next != b':' && !is_name_byte(next))
        {
            *rest = after;
            return Some(self.function.splat(ty, u128::from(bits) & ops::mask(ty.width())));
        }
        (self.cursor.at, self.cursor.byte) = (self.offset(*rest), byte);
        let value = self.constant(ty).ok()?;
        *rest = Rest(self.cursor.text.get(self.cursor.end..)?);
        Some(value)
    }

    /// Reads `%name` as the next entry of `edges`.
    #[inline(always)]
    pub(super) fn quick_edge(&mut self, rest: &mut Rest<'m>) -> Option<()> {
        self.any_edge(*rest).map(|after| *rest = after)
    }

    /// The same, of a block that has most likely been met.
    #[inline(always)]
    pub(super) fn quick_back_edge(&mut self, rest: &mut Rest<'m>) -> Option<()> {
        let (Function { locals, nodes, edges, .. }, mut after) = (&mut *self.function, *rest);
        if let Some(number) = after.short_name()
            && let Some(&Node { ty: LABEL, block, .. }) = nodes.0.get(locals.dense(number) as usize)
            && block != NIL
        {
            push(edges, Block(block));
            *rest = after;
            return Some(());
        }
        self.quick_edge(rest)
    }

    #[inline(never)]
    fn any_edge(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let label = self.quick_local(&mut rest, LABEL).or_else(declined)?;
        let function = &mut *self.function;
        let block = block_of(label, &mut function.nodes[label], &mut function.blocks);
        push(&mut function.edges, block);
        Some(rest)
    }
}

/// The index of the short `%name` that `text` starts with, or else [`ABSENT`], and its length.
#[inline(always)]
fn known_name(names: &Names, text: &[u8]) -> (u32, usize) {
    let Some(name) = swar::chunk(text, 1) else { return (ABSENT, 0) };
    let length = Bytes::of(name).in_name().leading();
    // Only a name in quotes can be all digits, or empty.
    if !(1..16).contains(&length) || text[1].is_ascii_digit() {
        return (ABSENT, 0);
    }
    (names.prefix(name, length).unwrap_or(ABSENT), 1 + length)
}
