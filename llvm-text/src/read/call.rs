//! Calls, and the metadata that they and debug records take as operands.

use ops::{Const, Flags, Kind, Op, Rounding, Type};

use super::Reader;
use super::instruction::Head;
use super::keyword::{self, Form};
use crate::attributes::{Attributes, Traits, starts_value};
use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::function::{State, Value};
use crate::intrinsics::Meaning;
use crate::module::{Global, intrinsic};
use crate::types::{METADATA, Shape, TOKEN, starts_type};

impl<'m> Reader<'_, 'm> {
    /// Reads a `call`, an `invoke` or a `callbr`. One that is not `ordinary` must stay as it is.
    pub(super) fn call(&mut self, form: Form, mut ordinary: bool) -> Parsed<Head> {
        let module = self.function.module;
        let (mut flags, mut result, mut space) = Default::default();
        if !["void ", "ptr ", "i32 ", "i64 "].iter().any(|ty| self.cursor.sees(ty)) {
            flags = keyword::flags(&mut self.cursor);
            let is_type_or_space = |word: &[u8]| starts_type(word) || word == b"addrspace";
            result = Attributes::read(&mut self.cursor, is_type_or_space)?;
            space = self.function.types.get_mut().address_space(&mut self.cursor)?;
        }
        let mut ty = self.ty()?;
        if let Some(&Shape::Function { result, .. }) = self.function.types.get_mut().shape(ty) {
            ty = result;
        }
        let callee_start = self.cursor;
        let callee = self.callee(space.unwrap_or(module.layout.program_space))?;
        let callee_text = callee_start.at..self.cursor.end;
        let node = &self.function.nodes[callee];
        let global =
            node.state.contains(State::GLOBAL).then(|| &module.globals[node.detail as usize]);

        let (first, arguments) = (self.function.uses.len(), self.cursor);
        let mut restricts = result.traits;
        self.separated(b'(', b')', |reader| {
            if reader.cursor.byte != b'.' || !reader.cursor.eat_word("...") {
                restricts |= reader.argument()?;
            }
            Ok(())
        })?;
        let traits =
            self.call_attributes()? | global.map_or(Traits::empty(), |global| global.traits);
        if ordinary || form != Form::Call {
            self.declare(ty, global.map(|global| global.result).unwrap_or_default());
            self.declare(ty, result);
        }
        if self.cursor.byte == b'[' {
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

        let meaning = meaning(global, callee_start);
        self.function.has_lifetimes |= meaning == Meaning::Lifetime;
        let is_pure = matches!(meaning, Meaning::Computed(_) | Meaning::Pure);
        if ordinary
            && ty != TOKEN
            && (is_pure || traits.contains(Traits::NO_EFFECT) && !is_marker(callee_start))
        {
            self.state |= State::REMOVABLE;
        }
        match meaning {
            _ if !ordinary => {}
            Meaning::Computed(op) if self.is_intrinsic(op, ty, first, traits) => {
                let mut flags: Flags = op.flags() & flags;
                flags.set(Flags::RANGE, restricts.contains(Traits::RESTRICTS));
                return Ok((op.with(flags), ty));
            }
            Meaning::Assume if self.operand_types(first).eq([Type::BOOL]) => {
                return Ok((Op::Assume.into(), ty));
            }
            Meaning::ConstrainedFma
                if let Some(known) = self.constrained_fma(ty, first, arguments) =>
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
    #[inline]
    pub(super) fn argument(&mut self) -> Parsed<Traits> {
        let start = self.cursor.at;
        self.quick_argument().map_or_else(|| self.full_argument(start), Ok)
    }

    #[inline(never)]
    fn full_argument(&mut self, start: usize) -> Parsed<Traits> {
        if self.cursor.at != start {
            self.cursor.advance(start);
        }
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
        while !["%", "call ", "br ", "store "].iter().any(|next| self.cursor.sees(next)) {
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
        self.cursor.skip_token()?;
        self.separated(b'(', b')', |reader| reader.metadata_operand(true))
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
        let is_strict = ty.kind() == Kind::Float && traits.contains(Traits::STRICT_FP);
        let mut operands = self.operand_types(first);
        !is_strict
            && operands.all(|operand| self.function.is_standard(op, ty, operand))
            && self.fits(op, ty, first)
    }

    /// The result of a constrained `fma` of literals, if no one can tell that it did not run.
    fn constrained_fma(&mut self, ty: Type, first: usize, mut text: Cursor<'m>) -> Option<Value> {
        let function = &mut *self.function;
        let [a, b, c] = function.uses[first..] else { return None };
        let flushes = function.traits.contains(Traits::FLUSHES_SUBNORMALS);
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

fn meaning(global: Option<&Global>, mut callee: Cursor) -> Meaning {
    match global {
        Some(global) => global.meaning,
        None if callee.byte != b'@' => Meaning::Unknown,
        None => callee.name().ok().and_then(|name| intrinsic(&name)).unwrap_or(Meaning::Unknown),
    }
}

/// Whether the callee is an intrinsic that matters by being there, whatever its attributes say.
fn is_marker(callee: Cursor) -> bool {
    let name = &callee.text[callee.at..];
    [
        "@llvm.dbg.",
        "@llvm.coro.",
        "@llvm.experimental.",
        "@llvm.eh.",
        "@llvm.wasm.",
        "@llvm.localescape",
    ]
    .iter()
    .any(|prefix| name.starts_with(prefix.as_bytes()))
}
