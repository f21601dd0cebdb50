//! Calls, and the metadata that they and debug records take as operands.

use ops::Host;
use ops::{Const, Flags, Kind, Op, Operation, Rounding, Type};

use super::Reader;
use super::instruction::Head;
use super::keyword::{self, Form};
use crate::attributes::{Attributes, Traits, starts_value};
use crate::cursor::{Cursor, starts_type};
use crate::error::Parsed;
use crate::familiar::{self, Opening, Plain};
use crate::function::{Function, Record, RecordKind, State, Value};
use crate::intrinsics::Meaning;
use crate::module::{Global, intrinsic};
use crate::names::Name;
use crate::types::{METADATA, Shape, TOKEN};

/// What is known of the function that a call names.
struct Callee<'m> {
    meaning: Meaning,
    /// The function, if its attributes hold of this call.
    believed: Option<&'m Global>,
    /// What the attributes of its parameters say.
    parameters: Traits,
}

impl Plain {
    fn of(callee: &Global, parameters: Traits, mut result: Attributes) -> Option<Self> {
        use Meaning::*;
        let meaning = callee.meaning;
        if (result.traits | parameters | callee.traits).intersects(Traits::SLOT | Traits::UNKNOWN)
            || !matches!(
                meaning,
                Ordinary | Unknown | Computed(_) | Assume | Lifetime | Pure | Plain
            )
        {
            return None;
        }
        if !callee.is_final() {
            return Some(Self { meaning, traits: Traits::empty(), result });
        }
        result.traits |= callee.result.traits;
        if result.range == 0 {
            result.range = callee.result.range;
        }
        Some(Self { meaning, traits: callee.traits, result })
    }
}

impl Function<'_> {
    /// Whether a call with the arguments from `first` on has its callee's type and convention. It
    /// states that type in full, or just its result.
    #[inline(always)]
    pub(super) fn suits(&self, opening: &Opening, first: usize) -> bool {
        let Some(signature) = opening.signature.filter(|_| opening.keeps_convention) else {
            return false;
        };
        if opening.stated == signature.ty {
            return true;
        }
        let (types, mut arguments) = (self.types.borrow(), &self.uses[first..]);
        let Some(Shape::Function { result, parameters, variadic: false }) =
            types.shape(signature.ty)
        else {
            return false;
        };
        for &parameter in &**parameters {
            match arguments {
                // Metadata is no operand.
                _ if parameter == METADATA => {}
                [argument, rest @ ..] if self.nodes[argument.value].ty == parameter => {
                    arguments = rest
                }
                _ => return false,
            }
        }
        *result == opening.stated && arguments.is_empty()
    }
}

impl<'m> Reader<'_, 'm> {
    /// Reads a call up to its arguments.
    pub(super) fn opening(&mut self) -> Parsed<(Opening, Value)> {
        let (start, rest) = (self.cursor.at, &self.cursor.text[self.cursor.at..]);
        let text = familiar::opening(rest);
        if let Some(text) = text
            && let Some(index) = self.function.familiar.opening(rest, text.len())
            && let opening = self.function.familiar.openings[index]
            && let Some((index, ty)) = opening.global
        {
            let end = start + text.len() - 1;
            (self.cursor.end, self.cursor.at, self.cursor.byte) = (end, end, b'(');
            return Ok((opening, self.global_at(index, ty, start + opening.callee..end)?));
        }
        let (opening, callee) = self.new_opening()?;
        if let Some(text) = text.filter(|text| start + text.len() - 1 == self.cursor.end) {
            self.function.familiar.add_opening(text, opening);
        }
        Ok((opening, callee))
    }

    fn new_opening(&mut self) -> Parsed<(Opening, Value)> {
        let (start, flags) = (self.cursor.at, keyword::flags(&mut self.cursor));
        let is_type_or_space = |word: &[u8]| starts_type(word) || word == b"addrspace";
        let result = Attributes::read(&mut self.cursor, is_type_or_space)?;
        let space = self.function.types.get_mut().address_space(&mut self.cursor)?;
        let space = space.unwrap_or(self.function.module.layout.program_space);
        let stated = self.ty()?;
        let ty = match self.function.types.get_mut().shape(stated) {
            Some(&Shape::Function { result, .. }) => result,
            _ => stated,
        };
        let (callee, value) = (self.cursor.at - start, self.callee(space)?);
        let node = &self.function.nodes[value];
        let global = node.state.contains(State::GLOBAL).then_some((node.detail, node.ty));
        let signature =
            global.and_then(|(index, _)| self.function.types.get_mut().signature(index));
        let module = self.function.module;
        let called = global.map(|(index, _)| &module.globals[index as usize]);
        let keeps_convention =
            called.is_some_and(|it| result.has_convention_of(&it.result, module.text));
        let plain =
            called.zip(signature).filter(|_| !self.function.types.get_mut().is_restricted(ty));
        let plain =
            plain.and_then(|(called, signature)| Plain::of(called, signature.traits, result));
        let opening = Opening {
            flags,
            result,
            space,
            stated,
            ty,
            callee,
            global,
            signature,
            keeps_convention,
            plain,
        };
        Ok((opening, value))
    }

    /// Reads a `call`, an `invoke` or a `callbr`. One that is not `ordinary` must stay as it is.
    pub(super) fn call(&mut self, form: Form, mut ordinary: bool) -> Parsed<Head> {
        let start = self.cursor.at;
        let (opening, callee) = self.opening()?;
        let Opening { result, space, ty, .. } = opening;
        let callee_text = start + opening.callee..self.cursor.end;

        let (first, arguments) = (self.function.uses.len(), self.cursor);
        let (mut restricts, mentions) = (result.traits, self.function.mentions.len());
        self.separated(b'(', b')', |reader| {
            if !reader.cursor.eat_word("...") {
                restricts |= reader.argument()?;
            }
            Ok(())
        })?;
        let mut traits = self.call_attributes()?;
        let Callee { mut meaning, believed, parameters } =
            self.identify(&opening, callee_text.start, first);
        self.function.has_lifetimes |= meaning == Meaning::Lifetime;
        match meaning {
            Meaning::Debug(kind) => self.note_record(kind, arguments.at, mentions),
            Meaning::Computed(op) if opening.global.is_none() => {
                let callee = self.function.module.cursor(callee_text.start);
                self.note_undeclared(op, ty, first, callee, space);
            }
            _ => {}
        }
        if meaning == Meaning::Bounded || (restricts | parameters).contains(Traits::SLOT) {
            self.pin_operands(first);
        }
        let own = believed.map_or(Traits::empty(), |global| global.traits);
        let has_bundles = self.cursor.byte == b'[';
        if (traits | restricts | parameters | own).contains(Traits::UNKNOWN) {
            (ordinary, meaning) = (false, Meaning::Unknown);
            self.pin_operands(first);
        } else if ordinary || form != Form::Call {
            // A bundle may do more than the callee does, and to its result too.
            if let Some(global) = believed.filter(|_| !has_bundles) {
                self.declare(ty, global.result);
                traits |= own;
            }
            self.declare(ty, result);
        }
        if has_bundles {
            ordinary = false;
            self.bracketed(|reader| {
                reader.cursor.string()?;
                reader.separated(b'(', b')', |reader| reader.argument().map(drop))
            })?;
        }
        if form != Form::Call {
            self.cursor.expect_word("to")?;
            self.successor()?;
            if form == Form::Invoke { self.unwind()? } else { self.bracketed(Self::successor)? }
        }

        self.note_effects(meaning, ty, traits, ordinary);
        if has_bundles {
            self.state |= State::FUSSY;
        }
        match meaning {
            _ if !ordinary => {}
            _ if let Some(operation) = self.meant(meaning, &opening, first, traits, restricts) => {
                return Ok((operation, ty));
            }
            Meaning::Disguised(disguise)
                if !restricts.contains(Traits::RESTRICTS)
                    && let Some(op) = self.unmask(disguise, ty, first) =>
            {
                self.state |= State::DISGUISED;
                return Ok((op.into(), ty));
            }
            Meaning::ConstrainedFma
                if !traits.contains(Traits::OTHER_FLOATS)
                    && let Some(known) = self.constrained_fma(ty, first, arguments) =>
            {
                // The call is this constant and does nothing else, which is what a `freeze` says.
                self.function.uses.truncate(first);
                self.function.push_use(known, 0..0);
                self.state |= State::REMOVABLE;
                return Ok((Op::Freeze.into(), ty));
            }
            _ => {}
        }
        self.function.push_use(callee, callee_text);
        Ok((Op::Other.into(), ty))
    }

    #[inline(always)]
    pub(super) fn note_effects(
        &mut self,
        meaning: Meaning,
        ty: Type,
        traits: Traits,
        ordinary: bool,
    ) {
        let has_no_effect = match meaning {
            Meaning::Computed(_) | Meaning::Disguised(_) | Meaning::Pure => true,
            Meaning::Ordinary => {
                traits & (Traits::NO_EFFECT | Traits::MAY_WRITE) == Traits::NO_EFFECT
            }
            _ => false,
        };
        self.state.set(State::REMOVABLE, ordinary && ty != TOKEN && has_no_effect);
        self.state.set(State::FUSSY, matches!(meaning, Meaning::Unknown));
    }

    /// The operation that an ordinary call is, with its arguments from `first` on as they stand.
    #[inline(always)]
    pub(super) fn meant(
        &self,
        meaning: Meaning,
        opening: &Opening,
        first: usize,
        traits: Traits,
        restricts: Traits,
    ) -> Option<Operation> {
        match meaning {
            // Any call that gives floats may have their flags, though its operation has none.
            Meaning::Computed(op) if !op.flags().contains(opening.flags - Flags::LICENCES) => None,
            Meaning::Computed(op) if self.is_intrinsic(op, opening.ty, first, traits) => {
                let mut flags: Flags = op.flags() & opening.flags;
                flags.set(Flags::RANGE, restricts.contains(Traits::RESTRICTS));
                Some(op.with(flags))
            }
            Meaning::Assume if self.operand_types(first).eq([Type::BOOL]) => {
                Some(Op::Assume.into())
            }
            _ => None,
        }
    }

    /// For a call whose arguments, from `first` on, have just been read.
    #[inline]
    fn identify(&self, opening: &Opening, callee: usize, first: usize) -> Callee<'m> {
        let module = self.function.module;
        let Some((index, _)) = opening.global else {
            let mut text = module.cursor(callee);
            let name = (text.byte == b'@').then(|| text.name().ok()).flatten();
            let meaning = name.and_then(|name| intrinsic(&name)).unwrap_or(Meaning::Ordinary);
            return Callee { meaning, believed: None, parameters: Traits::empty() };
        };
        let global = &module.globals[index as usize];
        let suits = self.function.suits(opening, first);
        let meaning = match global.meaning {
            Meaning::Ordinary | Meaning::Lifetime | Meaning::Bounded => global.meaning,
            _ if suits => global.meaning,
            _ => Meaning::Unknown,
        };
        let parameters = match (opening.signature, meaning) {
            (Some(signature), Meaning::Ordinary) => signature.traits,
            _ => Traits::empty(),
        };
        Callee { meaning, believed: (suits && global.is_final()).then_some(global), parameters }
    }

    /// LLVM renames a call of `llvm.umin.i32` on `i8`, but only while nothing is declared by that name.
    #[cold]
    fn note_undeclared(&mut self, op: Op, ty: Type, first: usize, mut callee: Cursor, space: u32) {
        let operand = self.operand_types(first).nth(op.naming_operand());
        let own = operand.and_then(|operand| op.intrinsic_name(ty, operand));
        if let Ok(Name::Text(name)) = callee.name()
            && (own.is_none_or(|own| own.as_bytes() != &*name)
                || space != self.function.module.layout.program_space)
        {
            self.function.misnamed.insert(name.into_owned());
        }
    }

    /// Pins the operands from `first` on.
    #[cold]
    pub(super) fn pin_operands(&mut self, first: usize) {
        self.pinned.extend(self.function.uses[first..].iter().map(|operand| operand.value));
    }

    fn callee(&mut self, space: u32) -> Parsed<Value> {
        let types = self.function.types.get_mut();
        let ty = if space == 0 { types.pointer } else { types.pointer_in(space) };
        let start = self.cursor.at;
        if !self.cursor.eat_word("asm") {
            return self.value(ty);
        }
        while self.cursor.byte.is_ascii_lowercase() {
            self.cursor.skip_token()?;
        }
        self.cursor.string()?;
        self.cursor.expect(b',')?;
        self.cursor.string()?;
        Ok(self.symbol(ty, start))
    }

    /// Reads a typed operand with attributes, or metadata.
    #[inline(never)]
    pub(super) fn argument(&mut self) -> Parsed<Traits> {
        let ty = self.ty()?;
        if ty == METADATA {
            return self.metadata_operand(true).map(|()| Traits::empty());
        }
        let traits = Attributes::read(&mut self.cursor, starts_value)?.traits;
        self.operand(ty).map(|()| traits)
    }

    fn call_attributes(&mut self) -> Parsed<Traits> {
        let stops =
            |word: &[u8]| matches!(word, b"to" | b"uselistorder") || Form::of(word).is_some();
        let mut traits = Traits::empty();
        loop {
            traits |= Attributes::read(&mut self.cursor, stops)?.traits;
            if self.cursor.byte != b'#' || !self.cursor.byte_at(self.cursor.at + 1).is_ascii_digit()
            {
                break;
            }
            traits |= self.function.module.group(&self.cursor.name()?);
        }
        Ok(traits)
    }

    pub(super) fn debug_record(&mut self) -> Parsed<()> {
        if !self.cursor.text[self.cursor.at..].starts_with(b"#dbg_") {
            return self.cursor.expected("an instruction");
        }
        let name = self.cursor.at + "#dbg_".len();
        self.cursor.skip_token()?;
        let name = str::from_utf8(&self.cursor.text[name..self.cursor.end]).unwrap_or_default();
        let (start, mentions) = (self.cursor.at, self.function.mentions.len());
        self.separated(b'(', b')', |reader| reader.metadata_operand(true))?;
        if let Some(kind) = RecordKind::named(name) {
            self.note_record(kind, start, mentions);
        }
        Ok(())
    }

    /// Lists the record that has just been read, if it has made mentions from `first` on.
    pub(super) fn note_record(&mut self, kind: RecordKind, start: usize, first: usize) {
        let mentions = first as u32..self.function.mentions.len() as u32;
        if !mentions.is_empty() {
            self.function.records.push(Record { kind, start: start as u32, mentions });
        }
    }

    fn metadata_operand(&mut self, may_be_list: bool) -> Parsed<()> {
        let module = self.function.module;
        if self.cursor.byte != b'!' {
            let (ty, start) = (self.ty()?, self.cursor.at);
            let value = self.value(ty)?;
            if self.function.nodes[value].state.contains(State::LOCAL) {
                self.function.mentions.push((start..self.cursor.end, value));
            }
            Ok(())
        } else if may_be_list && self.cursor.eat_word("!DIArgList") {
            self.separated(b'(', b')', |reader| reader.metadata_operand(false))
        } else {
            self.cursor.skip_metadata(|token| module.check_reference(token))
        }
    }

    fn is_intrinsic(&self, op: Op, ty: Type, first: usize, traits: Traits) -> bool {
        let is_strict =
            ty.kind() == Kind::Float && traits.intersects(Traits::STRICT_FP | Traits::OTHER_FLOATS);
        let mut operands = self.operand_types(first);
        !is_strict
            && operands.all(|operand| self.function.is_standard(op, ty, operand))
            && self.fits(op, ty, first)
            && self
                .operand_types(first)
                .skip(op.naming_operand())
                .take(1)
                .all(|operand| self.function.supports(op, ty, operand))
    }

    /// The result of a constrained `fma` of literals, if no one can tell that it did not run.
    fn constrained_fma(&mut self, ty: Type, first: usize, mut text: Cursor<'m>) -> Option<Value> {
        let function = &mut *self.function;
        let [a, b, c] = function.uses[first..] else { return None };
        let flushes = function.traits.contains(Traits::OTHER_FLOATS);
        if ty.kind() != Kind::Float
            || flushes
            || [a, b, c].iter().any(|x| function.nodes[x.value].ty != ty)
        {
            return None;
        }
        let [a, b, c] = [a, b, c].map(|x| function.bits(x.value).map(|bits| Const::new(ty, bits)));
        let mut modes = Vec::new();
        text.skip_tree_with(|token| {
            modes.push(function.module.token(token.at));
            Ok(())
        })
        .ok()?;
        let [rounding, exceptions] = modes[..] else { return None };
        let rounding = match rounding.strip_prefix(b"!\"round.")?.strip_suffix(b"\"")? {
            b"tonearest" => Rounding::Nearest,
            b"tonearestaway" => Rounding::NearestAway,
            b"upward" => Rounding::Upward,
            b"downward" => Rounding::Downward,
            b"towardzero" => Rounding::TowardZero,
            _ => Rounding::Dynamic,
        };
        let (result, raises) = rounding.fma([a?, b?, c?])?;
        let may_vanish = matches!(exceptions, b"!\"fpexcept.ignore\"" | b"!\"fpexcept.maytrap\"");
        (!raises || may_vanish).then(|| function.splat(ty, result.bits()))
    }
}
