//! The types of the module's functions.

use ops::{Op, Slot, Type};
use smallvec::SmallVec;

use super::{Shape, Types};
use crate::attributes::{Attributes, Traits};
use crate::cursor::starts_type;
use crate::error::Parsed;
use crate::module::GlobalKind;
use crate::names::Name;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    /// A [`Shape::Function`].
    pub ty: Type,
    /// What the attributes of any parameter say.
    pub traits: Traits,
    space: u32,
}

impl Types<'_> {
    /// `None` if the global is no function, or its types cannot be read.
    #[inline]
    pub fn signature(&mut self, global: u32) -> Option<Signature> {
        if let Some(&known) = self.met.signatures.get(&global) {
            return known;
        }
        let is_function = self.module.globals[global as usize].kind == GlobalKind::Function;
        let read = is_function.then(|| self.read_signature(global).ok()).flatten();
        self.met.signatures.insert(global, read);
        read
    }

    #[inline(never)]
    fn read_signature(&mut self, global: u32) -> Parsed<Signature> {
        let mut cursor = self.module.cursor(self.module.globals[global as usize].keywords);
        Attributes::read(&mut cursor, starts_type)?;
        let result = self.parse(&mut cursor)?;
        cursor.skip_token()?;
        cursor.expect(b'(')?;
        let (mut parameters, mut traits) = (SmallVec::<[Type; 8]>::new(), Traits::empty());
        while !matches!(cursor.byte, b')' | b'.') {
            parameters.push(self.parse(&mut cursor)?);
            traits |= Attributes::read(&mut cursor, |_| false)?.traits;
            if cursor.byte == b'%' {
                cursor.skip_token()?;
            }
            cursor.eat(b',');
        }
        let variadic = cursor.eat_word("...");
        cursor.expect(b')')?;
        let _ = cursor.eat_word("unnamed_addr") || cursor.eat_word("local_unnamed_addr");
        let space = self.address_space(&mut cursor)?.unwrap_or(self.module.layout.program_space);
        let ty =
            self.intern(Shape::Function { result, parameters: parameters[..].into(), variadic });
        Ok(Signature { ty, traits, space })
    }

    /// Whether a global that is named like the intrinsic `op` is what a new call by that name needs.
    pub fn declares_intrinsic(&mut self, global: u32, op: Op) -> bool {
        let (module, declared) = (self.module, &self.module.globals[global as usize]);
        let (Some(signature), Some(wanted)) = (self.signature(global), op.signature()) else {
            return false;
        };
        let Some(Shape::Function { result, parameters, variadic: false }) =
            self.shape(signature.ty)
        else {
            return false;
        };
        let Some(&t) = parameters.get(op.naming_operand()) else { return false };
        let ty = |slot: &Slot| match *slot {
            Slot::Immediate(bits) => Type::int(bits),
            Slot::Pair if t.is_int() => t.pair(),
            Slot::U if op == Op::Ldexp => Type::int(32).with_lanes(t.lanes()),
            Slot::U if op == Op::PtrMask => Type::int(t.width()).with_lanes(t.lanes()),
            Slot::U => *result,
            Slot::Bool => Type::BOOL.with_lanes(t.lanes()),
            Slot::Element => t.scalar(),
            _ => t,
        };
        let name = op.intrinsic_name(*result, t).map(|name| Name::Text(name.into_bytes().into()));
        name == module.cursor(declared.name).name().ok()
            && signature.space == module.layout.program_space
            && declared.result.convention(module.text).is_empty()
            && *result == ty(&wanted.result)
            && wanted.operands.iter().map(ty).eq(parameters.iter().copied())
    }
}
