//! Addresses, objects and constant tables.

use combiner_runtime::Object;
use ops::{Const, Flags, Kind, Lane, Op, Type, mask};
use smallvec::SmallVec;

use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::function::{Function, Gep, Node, State, Use, Value};
use crate::module::GlobalKind;
use crate::read::{Reader, flags};
use crate::types::{Shape, starts_type};

/// The largest constant global, in bytes, whose contents are read.
const MAX_TABLE: u64 = 1 << 16;

/// What the keywords of a global say.
#[derive(Default)]
struct Linkage {
    may_be_null: bool,
    /// The linker may pick another definition.
    replaceable: bool,
    /// Its contents come from elsewhere.
    external: bool,
    mergeable: bool,
    constant: bool,
}

impl Linkage {
    /// Reads up to the global's type.
    fn read(cursor: &mut Cursor) -> Option<Linkage> {
        let mut linkage = Linkage::default();
        while (cursor.byte.is_ascii_alphanumeric() || cursor.byte == b'(')
            && !starts_type(cursor.word())
        {
            match cursor.word() {
                b"extern_weak" => linkage.may_be_null = true,
                b"weak" | b"linkonce" | b"common" | b"appending" => linkage.replaceable = true,
                b"external" | b"externally_initialized" => linkage.external = true,
                b"unnamed_addr" => linkage.mergeable = true,
                b"constant" => linkage.constant = true,
                _ => {}
            }
            cursor.skip_tree().ok()?;
        }
        Some(linkage)
    }
}

impl Function<'_> {
    #[inline]
    pub(crate) fn flat_address(&mut self, gep: Value) -> Option<[Value; 4]> {
        let node = &self.nodes[gep];
        let is_listed = match node.operation.op {
            Op::Gep => !node.state.contains(State::FLAT),
            _ if node.state.is_empty() => false,
            _ => node.state.contains(State::SUMMED).then_some(true)?,
        };
        match is_listed.then(|| self.geps[node.detail as usize].sum) {
            Some(Some(sum)) => sum,
            _ => self.find_address(gep),
        }
    }

    #[inline(never)]
    fn find_address(&mut self, gep: Value) -> Option<[Value; 4]> {
        let node = &self.nodes[gep];
        match node.operation.op {
            Op::Gep if node.state.contains(State::FLAT) => {
                Some(std::array::from_fn(|index| self.uses[node.first as usize + index].value))
            }
            Op::Gep => {
                let (flags, place) = (node.operation.flags, node.detail as usize);
                let operands: SmallVec<[Value; 4]> =
                    self.uses[node.operands()].iter().map(|operand| operand.value).collect();
                let sum = self.flatten(flags, self.geps[place].element, &operands);
                self.geps[place].sum = Some(sum);
                sum
            }
            Op::Opaque if node.ty.kind() == Kind::Ptr => self.constant_address(gep),
            _ => None,
        }
    }

    #[inline(never)]
    fn constant_address(&mut self, constant: Value) -> Option<[Value; 4]> {
        let Node { start, ty, .. } = self.nodes[constant];
        let read = constant_gep(&mut Reader::new(self, start as usize)).ok().flatten();
        let sum =
            read.and_then(|(flags, element, operands)| self.flatten(flags, element, &operands));
        let sum = sum.filter(|&[base, ..]| self.nodes[base].ty == ty);
        let node = &mut self.nodes[constant];
        (node.state, node.detail) = (State::SUMMED, self.geps.len() as u32);
        self.geps.push(Gep { element: ty, sum: Some(sum) });
        sum
    }

    /// What [`Function::flatten`] gives for a struct's field, or for one index that is not negative.
    /// The operands are those from `first` on.
    #[inline(never)]
    pub(crate) fn usual_address(&mut self, element: Type, first: usize) -> Option<[Value; 4]> {
        let small = |operand: &Use| {
            let is_wide = self.nodes[operand.value].ty.width() >= 32;
            self.bits(operand.value).filter(|&bits| bits < 1 << 31 && is_wide).map(|it| it as u64)
        };
        let (base, index, scale, offset) = match &self.uses[first..] {
            [base, zero, field] if self.bits(zero.value) == Some(0) => {
                let field = small(field)?;
                (base.value, None, 0, self.types.get_mut().field(element, field)?.0)
            }
            [base, index] => {
                let (count, node) = (small(index), &self.nodes[index.value]);
                let size = self.types.get_mut().extent(element)?.size;
                match count {
                    Some(count) => (base.value, None, 0, count.checked_mul(size)?),
                    None if node.operation.op == Op::Const || !node.ty.is_int() => return None,
                    None => (base.value, Some(index.value), size, 0),
                }
            }
            _ => return None,
        };
        let word = Type::int(self.nodes[base].ty.width());
        ((scale | offset) >> (word.width() - 1) == 0).then_some(())?;
        let zero = self.splat(word, 0);
        let amount = self.splat(word, (scale | offset).into());
        Some(index.map_or([base, zero, zero, amount], |index| [base, index, amount, zero]))
    }

    /// Sums LLVM's indices. Constants that overflow would make the sum's flags mean something else.
    #[inline(never)]
    fn flatten(&mut self, flags: Flags, mut ty: Type, operands: &[Value]) -> Option<[Value; 4]> {
        let (&base, indices) = operands.split_first()?;
        let pointer = Some(self.nodes[base].ty)
            .filter(|ty| ty.kind() == Kind::Ptr && !ty.lanes().is_vector())?;
        let word = Type::int(pointer.width());
        let fits = |n: i128| flags.is_empty() || Const::int(word, n).signed() == n;
        let (mut variable, mut offset) = (None, 0i128);
        for (position, &index) in indices.iter().enumerate() {
            let index_type =
                Some(self.nodes[index].ty).filter(|ty| ty.is_int() && !ty.lanes().is_vector())?;
            let known = self.bits(index).map(|bits| Const::new(index_type, bits).signed());
            let types = self.types.get_mut();
            if position > 0 {
                if let Some(&Shape::Array(_, element)) = types.shape(ty) {
                    ty = element;
                } else {
                    let (start, field) = types.field(ty, known?.try_into().ok()?)?;
                    (offset, ty) = (offset.wrapping_add(start.into()), field);
                    continue;
                }
            }
            if known == Some(0) {
                continue;
            }
            let size = Some(i128::from(types.extent(ty)?.size)).filter(|&size| fits(size))?;
            match known {
                Some(count) => {
                    let step = count.wrapping_mul(size);
                    let wraps_unsigned = flags.contains(Flags::NUW) && count < 0 && size > 1;
                    offset = (fits(count) && fits(step) && !wraps_unsigned)
                        .then_some(offset.wrapping_add(step))?;
                }
                None if variable.is_none() => variable = Some((index, size)),
                None => return None,
            }
        }
        let mut constant = |n: i128| self.splat(word, n as u128 & mask(word.width()));
        let (index, scale) = match variable {
            Some((index, size)) => (index, constant(size)),
            None => [constant(0); 2].into(),
        };
        fits(offset).then(|| [base, index, scale, constant(offset)])
    }

    /// The hull of `range(iN a, b)` or `!{iN a, iN b, …}`.
    #[inline(never)]
    pub(crate) fn stated_range(&self, node: &Node) -> Option<(u128, u128)> {
        let mut cursor = self.module.cursor(node.detail as usize + 1);
        let ty = node.ty.scalar();
        let mut bounds = SmallVec::<[u128; 2]>::new();
        loop {
            if cursor.byte == b'i' && self.types.borrow_mut().parse(&mut cursor).ok()? != ty {
                return None;
            }
            bounds.push(cursor.integer().ok()?);
            if !cursor.eat(b',') {
                let [low, .., end] = bounds[..] else { return None };
                return Some((low & mask(ty.width()), end.wrapping_sub(1) & mask(ty.width())));
            }
        }
    }

    pub(crate) fn stack_object(&self, alloca: Value) -> Option<Object> {
        let (node, mut types) = (&self.nodes[alloca], self.types.borrow_mut());
        let mut cursor = self.after_name(alloca);
        cursor.skip_token().ok()?;
        let ty = types.parse(&mut cursor).ok()?;
        let count =
            self.uses[node.operands()].first().map_or(Some(1), |count| self.bits(count.value));
        let size = || types.extent(ty)?.size.checked_mul(count?.try_into().ok()?);
        let size = { size }().unwrap_or(0);
        // Slots whose lifetimes are apart, or that are freed early, may share an address.
        let distinct = size > 0 && node.block == 0 && !self.has_lifetimes;
        Some(Object::new(size, stated_align(cursor, node.end as usize)?.unwrap_or(1), distinct))
    }

    #[inline(never)]
    pub(crate) fn global_object(&self, index: u32) -> Option<Object> {
        *self.objects.borrow_mut().entry(index).or_insert_with(|| self.read_object(index))
    }

    #[inline(never)]
    fn read_object(&self, index: u32) -> Option<Object> {
        let global = &self.module.globals[index as usize];
        let mut cursor = self.module.cursor(global.keywords);
        let linkage = Linkage::read(&mut cursor).filter(|linkage| !linkage.may_be_null)?;
        let distinct = !linkage.replaceable && !linkage.mergeable;
        match global.kind {
            GlobalKind::Alias => None,
            GlobalKind::Function => Some(Object::new(0, 1, false)),
            GlobalKind::Variable => {
                let mut types = self.types.borrow_mut();
                let ty = types.parse(&mut cursor).ok()?;
                let (size, natural) = types.extent(ty).map_or((0, 1), |it| (it.size, it.align));
                // The initialiser may be huge, and what follows it is short.
                let tail = &self.module.text
                    [cursor.at.max(global.end.saturating_sub(512))..global.end.max(cursor.at)];
                if memchr::memmem::find(tail, b"!absolute_symbol").is_some() {
                    return None;
                }
                let is_short = global.end.saturating_sub(cursor.at) <= 512;
                let align =
                    if is_short { stated_align(cursor, global.end)?.unwrap_or(natural) } else { 1 };
                let known = if linkage.replaceable { 0 } else { size };
                Some(Object::new(known, align, distinct && size > 0))
            }
        }
    }

    pub(crate) fn table_entry(&mut self, object: Value, offset: u64, ty: Type) -> Option<Value> {
        let node = &self.nodes[object];
        let is_scalar =
            matches!(ty.kind(), Kind::Int | Kind::Float | Kind::Ptr) && !ty.lanes().is_vector();
        if !node.state.contains(State::GLOBAL) || !is_scalar || !ty.width().is_multiple_of(8) {
            return None;
        }
        let index = node.detail;
        // Reading it makes values, which must not show that this thread had not met it yet.
        let read = || Function::new(self.module).table(index).unwrap_or_default();
        let table = self.tables.entry(index).or_insert_with(read);
        let bytes = table.get(offset.try_into().ok()?..)?.get(..ty.width() as usize / 8)?;
        let join = |bits: u128, byte: &Option<u8>| Some(bits << 8 | u128::from((*byte)?));
        let bits = match self.module.layout.big_endian {
            true => bytes.iter().try_fold(0, join)?,
            false => bytes.iter().try_rfold(0, join)?,
        };
        (ty.kind() != Kind::Ptr || bits == 0).then(|| self.splat(ty, bits))
    }

    #[inline(never)]
    fn table(&mut self, index: u32) -> Option<Vec<Option<u8>>> {
        let global = self.module.globals[index as usize];
        let mut reader = Reader::new(self, global.keywords);
        let linkage = Linkage::read(&mut reader.cursor)?;
        if !linkage.constant || linkage.external || linkage.replaceable || linkage.may_be_null {
            return None;
        }
        let ty = reader.ty().ok()?;
        let size = reader.function.types.get_mut().extent(ty)?.size;
        let mut bytes = vec![None; Some(size).filter(|&size| size <= MAX_TABLE)? as usize];
        initialiser(&mut reader, ty, &mut bytes).map(|()| bytes)
    }
}

type ConstantGep = (Flags, Type, SmallVec<[Value; 4]>);

fn constant_gep(reader: &mut Reader) -> Parsed<Option<ConstantGep>> {
    if !reader.cursor.eat_word("getelementptr") {
        return Ok(None);
    }
    let flags = flags(&mut reader.cursor);
    reader.cursor.expect(b'(')?;
    let (element, mut operands) = (reader.ty()?, SmallVec::new());
    while reader.cursor.eat(b',') {
        let ty = reader.ty()?;
        operands.push(reader.constant(ty)?);
    }
    Ok(Some((flags, element, operands)))
}

/// The number after `align`, if that keyword comes before `end`.
fn stated_align(mut cursor: Cursor, end: usize) -> Option<Option<u64>> {
    while cursor.at < end {
        if cursor.eat_word("align") {
            return Some(cursor.number().ok().filter(|align| align.is_power_of_two()));
        }
        cursor.skip_tree().ok()?;
    }
    Some(None)
}

/// Reads a constant into the start of `bytes`, leaving unknown what is no plain number.
fn initialiser(reader: &mut Reader, ty: Type, bytes: &mut [Option<u8>]) -> Option<()> {
    let types = reader.function.types.get_mut();
    let bytes = bytes.get_mut(..types.extent(ty)?.size as usize)?;
    let array =
        if let Some(&Shape::Array(_, element)) = types.shape(ty) { Some(element) } else { None };
    if reader.cursor.eat_word("zeroinitializer") {
        bytes.fill(Some(0));
    } else if reader.cursor.eat_word("c") {
        bytes
            .iter_mut()
            .zip(&*reader.cursor.string().ok()?)
            .for_each(|(to, &from)| *to = Some(from));
    } else if matches!(reader.cursor.byte, b'[' | b'{' | b'<') && types.as_vector(ty).is_none() {
        let packed = reader.cursor.eat(b'<');
        reader.cursor.bump();
        for index in 0u64.. {
            if reader.cursor.eat(b']') || reader.cursor.eat(b'}') {
                break;
            }
            let types = reader.function.types.get_mut();
            let (offset, member) = match array {
                Some(element) => (types.extent(element)?.size * index, element),
                None => types.field(ty, index)?,
            };
            reader.ty().ok().filter(|&stated| stated == member)?;
            initialiser(reader, member, bytes.get_mut(offset as usize..)?)?;
            reader.cursor.eat(b',');
        }
        if packed {
            reader.cursor.expect(b'>').ok()?;
        }
    } else {
        let value = reader.constant(ty).ok()?;
        let is_plain =
            ty.kind() != Kind::Pair && !ty.lanes().is_vector() && ty.width().is_multiple_of(8);
        if let ([Lane::Bits(bits)], true) = (reader.function.lanes_of(value), is_plain) {
            let bytes = bytes.get_mut(..ty.width() as usize / 8)?;
            bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(to, from)| *to = Some(from));
            if reader.function.module.layout.big_endian {
                bytes.reverse();
            }
        }
    }
    Some(())
}
