//! The contents of constant globals.

use ops::{Kind, Lane, Type};

use crate::attributes::Traits;
use crate::contents::Table;
use crate::function::{Function, State, Value};
use crate::module::GlobalKind;
use crate::read::Reader;
use crate::types::Shape;

/// The largest constant global, in bytes, whose contents are read.
const MAX_TABLE: u64 = 1 << 16;

impl Table {
    /// Reads the constant that lies at `offset`.
    fn read(&mut self, reader: &mut Reader, ty: Type, offset: u64) -> Option<()> {
        let types = reader.function.types.get_mut();
        let size = types.extent(ty)?.size;
        if reader.cursor.eat_word("zeroinitializer") {
            self.runs.push((offset..offset + size, None));
        } else if reader.cursor.eat_word("c") {
            self.add(offset, reader.cursor.string().ok()?.get(..size as usize)?);
        } else if matches!(reader.cursor.byte, b'[' | b'{' | b'<') && types.as_vector(ty).is_none()
        {
            self.read_members(reader, ty, offset)?;
        } else {
            let value = reader.constant(ty).ok()?;
            let is_plain =
                ty.kind() != Kind::Pair && !ty.lanes().is_vector() && ty.width().is_multiple_of(8);
            if let ([Lane::Bits(bits)], true) = (reader.function.lanes_of(value), is_plain) {
                let bytes = &mut bits.to_le_bytes()[..ty.width() as usize / 8];
                if reader.function.module.layout.big_endian {
                    bytes.reverse();
                }
                self.add(offset, bytes);
            }
        }
        Some(())
    }

    fn read_members(&mut self, reader: &mut Reader, ty: Type, offset: u64) -> Option<()> {
        let packed = reader.cursor.eat(b'<');
        reader.cursor.bump();
        for index in 0u64.. {
            if reader.cursor.eat(b']') || reader.cursor.eat(b'}') {
                break;
            }
            let types = reader.function.types.get_mut();
            let (start, member) = match types.shape(ty) {
                Some(&Shape::Array(count, element)) if index < count => {
                    (types.extent(element)?.size * index, element)
                }
                _ => types.field(ty, index)?,
            };
            reader.ty().ok().filter(|&stated| stated == member)?;
            self.read(reader, member, offset + start)?;
            reader.cursor.eat(b',');
        }
        (!packed || reader.cursor.eat(b'>')).then_some(())
    }
}

impl Function<'_> {
    pub(crate) fn table_entry(&mut self, object: Value, offset: u64, ty: Type) -> Option<Value> {
        let node = &self.nodes[object];
        let is_scalar =
            matches!(ty.kind(), Kind::Int | Kind::Float | Kind::Ptr) && !ty.lanes().is_vector();
        if !node.state.contains(State::GLOBAL) || !is_scalar || !ty.width().is_multiple_of(8) {
            return None;
        }
        let index = node.detail;
        let Some(table) = self.contents.get_mut().tables.get(&index) else {
            let table = self.table(index).unwrap_or_default();
            self.contents.get_mut().tables.insert(index, table);
            return self.table_entry(object, offset, ty);
        };
        let mut offsets = offset..offset.checked_add((ty.width() / 8).into())?;
        let join = |bits: u128, offset| Some(bits << 8 | u128::from(table.byte(offset)?));
        let bits = match self.module.layout.big_endian {
            true => offsets.try_fold(0, join)?,
            false => offsets.try_rfold(0, join)?,
        };
        (ty.kind() != Kind::Ptr || bits == 0).then(|| self.splat(ty, bits))
    }

    #[inline(never)]
    fn table(&mut self, index: u32) -> Option<Table> {
        let global = &self.module.globals[index as usize];
        let is_fixed = global.kind == GlobalKind::Variable
            && global.traits.contains(Traits::CONSTANT)
            && !global.traits.intersects(Traits::EXTERNAL | Traits::REPLACEABLE | Traits::ANYWHERE);
        let start = is_fixed.then(|| self.at_type(global))??.at;
        // Reading it makes values, which must not show that this thread had not met it yet.
        let mut scratch = Function::new(self.module);
        scratch.types.swap(&self.types);
        let read = |mut reader: Reader| {
            let (ty, mut table) = (reader.ty().ok()?, Table::default());
            reader.function.types.get_mut().extent(ty).filter(|it| it.size <= MAX_TABLE)?;
            table.read(&mut reader, ty, 0).map(|()| table)
        };
        let table = read(Reader::new(&mut scratch, start));
        scratch.types.swap(&self.types);
        table
    }
}
