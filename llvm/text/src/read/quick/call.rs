//! Direct calls, and debug records.

use ops::Op;

use super::{Rest, declined, keyword};
use crate::attributes::Traits;
use crate::cursor::is_literal;
use crate::familiar::{self, Plain};
use crate::function::{RecordKind, State};
use crate::intrinsics::Meaning;
use crate::read::Reader;
use crate::read::instruction::{EFFECT, Head};
use crate::swar;
use crate::words::Words;

/// What follows the word of an attribute.
#[derive(Clone, Copy)]
enum Takes {
    Nothing,
    Number,
    /// A number in brackets.
    Size,
    /// Something of no interest, up to the closing bracket.
    Contents,
}

/// With whether each makes some values poison or undefined.
static ATTRIBUTES: Words<(bool, Takes)> = Words::new(
    !0,
    &[
        ("noundef ", (true, Takes::Nothing)),
        ("nonnull ", (true, Takes::Nothing)),
        ("align ", (true, Takes::Number)),
        ("dereferenceable", (true, Takes::Size)),
        ("range(", (true, Takes::Contents)),
        ("noalias ", (false, Takes::Nothing)),
        ("readonly ", (false, Takes::Nothing)),
        ("signext ", (false, Takes::Nothing)),
        ("zeroext ", (false, Takes::Nothing)),
        ("writeonly ", (false, Takes::Nothing)),
        ("captures(", (false, Takes::Contents)),
        ("sret(", (false, Takes::Contents)),
    ],
);

impl Rest<'_> {
    #[inline(never)]
    fn after_attributes(mut self, restricts: &mut Traits) -> Option<Self> {
        while self.0.first()?.is_ascii_lowercase() {
            let Some((more, takes)) = self.word(&ATTRIBUTES) else {
                // A constant that starts with a letter may be another attribute.
                return is_literal(&self.0[..swar::name_end(self.0, 0)]).then_some(self);
            };
            if more {
                *restricts = Traits::RESTRICTS;
            }
            match takes {
                Takes::Nothing => continue,
                Takes::Number => drop(self.short_number()?),
                Takes::Size => {
                    self.past(b"(")?;
                    self.short_number()?;
                    self.past(b")")?;
                }
                Takes::Contents => self = self.closed()?,
            }
            self.past(b" ")?;
        }
        Some(self)
    }

    /// Passes what is left of some brackets that hold only words and numbers, or an array of them.
    #[inline(never)]
    fn closed(mut self) -> Option<Self> {
        let is_array = self.eat(b"[");
        self.skip(swar::find(self.0, 0, |bytes| {
            !(bytes.in_name() | bytes.is(b' ') | bytes.is(b','))
        }))?;
        (!is_array || self.eat(b"]")).then_some(())?;
        self.past(b")").map(|()| self)
    }
}

impl<'m> Reader<'_, 'm> {
    #[inline(always)]
    pub(super) fn quick_call(&mut self, rest: Rest<'m>) -> Option<Rest<'m>> {
        let (first, mut head) = (self.function.uses.len(), EFFECT);
        let mut rest = self.quick_callee(rest, true, &mut head)?;
        let is_open = !rest.0.starts_with(b",");
        self.quick_attachments(&mut rest, head)?;
        let end = self.offset(rest);
        rest.next_line()?;
        // Any other word, or a group, would be one more attribute.
        if is_open && !matches!(rest.0.first_chunk()?, [b'%', _] | b"#d") {
            keyword(&mut { rest })?;
        }
        self.add(head, self.function.uses.len() - first, end).map(|()| rest)
    }

    /// Reads a call or an `invoke` up to the end of its attributes, and sets its `head`.
    #[inline(never)]
    pub(super) fn quick_callee(
        &mut self,
        rest: Rest<'m>,
        is_call: bool,
        head: &mut Head,
    ) -> Option<Rest<'m>> {
        self.known_call(rest, is_call, head).or_else(declined)
    }

    #[inline(always)]
    fn known_call(
        &mut self,
        mut rest: Rest<'m>,
        is_call: bool,
        head: &mut Head,
    ) -> Option<Rest<'m>> {
        let (start, length) = (self.offset(rest), familiar::opening(rest.0)?.len());
        let place = match self.function.familiar.opening(rest.0, length) {
            Some(place) => place,
            None => self.learn_opening(rest, length)?,
        };
        let opening = &self.function.familiar.openings[place];
        let (index, pointer) = opening.plain.as_ref().and(opening.global)?;
        let callee_text = start + opening.callee..start + length - 1;
        let callee = self.global_at(index, pointer, callee_text.clone()).ok()?;
        let (first, mut restricts) = (self.function.uses.len(), Traits::empty());
        rest.skip(length)?;
        if !rest.eat(b")") {
            loop {
                self.quick_argument(&mut rest, &mut restricts)?;
                if !rest.eat(b", ") {
                    break rest.past(b")")?;
                }
            }
        }
        let mut traits = Traits::empty();
        if rest.eat(b" #") {
            traits =
                Traits::from_bits_retain(self.function.module.groups.number(rest.short_number()?)?);
        }
        let opening = &self.function.familiar.openings[place];
        (!traits.contains(Traits::UNKNOWN) && self.function.suits(opening, first)).then_some(())?;

        let (Plain { meaning, traits: own, result }, ty) = (opening.plain?, opening.ty);
        (traits, restricts) = (traits | own, restricts | opening.result.traits);
        let meant =
            if is_call { self.meant(meaning, opening, first, traits, restricts) } else { None };
        (self.state, self.detail) = (State::empty(), 0);
        self.declare(ty, result);
        self.function.has_lifetimes |= matches!(meaning, Meaning::Lifetime);
        self.note_effects(meaning, ty, traits, is_call);
        *head = (meant.unwrap_or(Op::Other.into()), ty);
        if meant.is_none() {
            self.function.push_use(callee, callee_text);
        }
        Some(rest)
    }

    #[cold]
    fn learn_opening(&mut self, rest: Rest<'m>, length: usize) -> Option<usize> {
        let start = self.offset(rest);
        self.cursor.advance(start);
        (self.cursor.at == start).then_some(())?;
        self.opening().ok()?;
        self.function.familiar.opening(rest.0, length)
    }

    /// Reads a call's argument, and notes whether its attributes restrict it.
    #[inline(always)]
    fn quick_argument(&mut self, rest: &mut Rest<'m>, restricts: &mut Traits) -> Option<()> {
        if rest.0.starts_with(b"m") {
            rest.past(b"metadata ")?;
            return self.quick_node(rest);
        }
        let ty = self.quick_type(rest)?;
        if rest.eat(b" noundef") {
            *restricts = Traits::RESTRICTS;
        }
        rest.past(b" ")?;
        if rest.0.first()?.is_ascii_lowercase() {
            *rest = rest.after_attributes(restricts)?;
        }
        self.quick_operand(rest, ty)
    }

    /// `!5`.
    #[inline(always)]
    fn quick_node(&self, rest: &mut Rest) -> Option<()> {
        rest.past(b"!")?;
        self.function.module.metadata.number(rest.long_number()?).map(drop)
    }

    /// A record of one value, from its start to the next token.
    #[inline(never)]
    pub(super) fn quick_record(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let kind = match rest.eat(b"#dbg_value(") {
            true => RecordKind::Value,
            false => rest.past(b"#dbg_declare(").map(|()| RecordKind::Declare)?,
        };
        let (bracket, ty) = (self.offset(rest) - 1, self.quick_type(&mut rest)?);
        rest.past(b" ")?;
        let start = self.offset(rest);
        let local = match rest.0.starts_with(b"%") {
            true => Some(self.quick_local(&mut rest, ty)?),
            false => self.quick_constant(&mut rest, ty).map(|_| None)?,
        };
        let text = start..self.offset(rest);
        rest.past(b", ")?;
        self.quick_node(&mut rest)?;
        rest.past(b", !DIExpression(")?;
        if !rest.eat(b")") {
            rest = rest.closed()?;
        }
        rest.past(b", ")?;
        self.quick_node(&mut rest)?;
        rest.past(b")")?;
        if let Some(local) = local {
            self.function.mentions.push((text, local));
            self.note_record(kind, bracket, self.function.mentions.len() - 1);
        }
        Some(rest.next_token())
    }
}
