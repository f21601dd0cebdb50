//! Addresses and objects.

use std::ops::Range;

use ops::Object;
use ops::{Const, Flags, Kind, Op, Type, mask};
use smallvec::SmallVec;

use crate::attributes::Traits;
use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::function::{Function, Gep, Node, State, Value};
use crate::module::{Global, GlobalKind};
use crate::read::{Reader, flags};
use crate::types::Shape;

/// The most intervals of a `!range` that are read. Many loads may share a long one.
const MAX_INTERVALS: usize = 32;

/// The words of `nofpclass`, with their masks.
#[rustfmt::skip]
const CLASSES: [(&str, u32); 16] = [
    ("nan", 0x003), ("inf", 0x204), ("norm", 0x108), ("sub", 0x090), ("zero", 0x060), ("all", 0x3ff),
    ("snan", 0x001), ("qnan", 0x002), ("ninf", 0x004), ("nnorm", 0x008), ("nsub", 0x010),
    ("nzero", 0x020), ("pzero", 0x040), ("psub", 0x080), ("pnorm", 0x100), ("pinf", 0x200),
];

impl<'m> Function<'m> {
    #[inline]
    pub(crate) fn flat_address(&mut self, gep: Value) -> Option<[Value; 4]> {
        let node = &self.nodes[gep];
        let is_listed = match node.operation.op {
            Op::Gep => !node.state.contains(State::FLAT),
            _ if (node.state - State::BULKY).is_empty() => false,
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
        self.show_expressions();
        let sum =
            read.and_then(|(flags, element, operands)| self.flatten(flags, element, &operands));
        let sum = sum.filter(|&[base, ..]| self.nodes[base].ty == ty);
        let node = &mut self.nodes[constant];
        (node.state, node.detail) = (node.state | State::SUMMED, self.geps.len() as u32);
        self.geps.push(Gep { element: ty, sum: Some(sum) });
        sum
    }

    /// What [`Function::flatten`] gives for a struct's field, or for one index that is not negative.
    #[inline(always)]
    pub(crate) fn usual_address(
        &mut self,
        element: Type,
        operands: &[Value],
    ) -> Option<[Value; 4]> {
        let (base, index, scale, offset) = match *operands {
            [base, zero, field] if self.nodes[zero].word() == Some(0) => {
                let field = small(&self.nodes[field])?;
                (base, None, 0, self.types.get_mut().field(element, field)?.0)
            }
            [base, index] => {
                let (count, node) = (small(&self.nodes[index]), &self.nodes[index]);
                let size = self.types.get_mut().extent(element)?.size;
                match count {
                    Some(count) => (base, None, 0, count.checked_mul(size)?),
                    None if node.operation.op == Op::Const || !node.ty.is_int() => return None,
                    None => (base, Some(index), size, 0),
                }
            }
            _ => return None,
        };
        let word = Type::int(self.nodes[base].ty.width());
        (!self.nodes[base].ty.lanes().is_vector()).then_some(())?;
        ((scale | offset) >> (word.width() - 1) == 0).then_some(())?;
        let zero = self.splat(word, 0);
        let amount = self.splat(word, (scale | offset).into());
        Some(index.map_or([base, zero, zero, amount], |index| [base, index, amount, zero]))
    }

    /// Sums LLVM's indices. Constants that overflow would make the sum's flags mean something else.
    #[inline(never)]
    fn flatten(&mut self, flags: Flags, mut ty: Type, operands: &[Value]) -> Option<[Value; 4]> {
        let (&base, indices) = operands.split_first()?;
        let pointer = Some(self.nodes[base].ty).filter(|ty| ty.kind() == Kind::Ptr)?;
        let word = Type::int(pointer.width());
        let fits = |n: i128| flags.is_empty() || Const::int(word, n).signed() == n;
        let (mut variable, mut offset, mut lanes) = (None, 0i128, pointer.lanes());
        for (position, &index) in indices.iter().enumerate() {
            let index_type = Some(self.nodes[index].ty).filter(|ty| ty.is_int())?;
            let known = self.bits(index).map(|bits| Const::new(index_type, bits).signed());
            if index_type.lanes().is_vector() {
                lanes = index_type.lanes();
            }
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
        // Whatever is built from the sum must have the lanes too.
        if lanes != pointer.lanes() {
            if variable.is_none() && fits(offset) {
                let all = self.splat(word.with_lanes(lanes), offset as u128 & mask(word.width()));
                (variable, offset) = (Some((all, 1)), 0);
            }
            (self.nodes[variable?.0].ty.lanes() == lanes).then_some(())?;
        }
        let (index, size) = variable.unwrap_or_else(|| (self.splat(word.with_lanes(lanes), 0), 0));
        let mut constant = |n: i128| self.splat(word, n as u128 & mask(word.width()));
        fits(offset).then(|| [base, index, constant(size), constant(offset)])
    }

    /// Where the alignment and the metadata of a load start, if they would hold of any type.
    pub(crate) fn load_tail(&self, load: Value) -> Option<u32> {
        let node = &self.nodes[load];
        let tail = if node.state.contains(State::BUILT) {
            node.detail
        } else {
            self.uses[node.first as usize].end
        };
        let mut cursor = self.module.cursor(tail as usize);
        let is_typed = |(kind, _): &(Range<usize>, _)| {
            matches!(&self.module.text[kind.clone()], b"!range" | b"!nofpclass")
        };
        let is_aligned = cursor.eat(b',') && cursor.eat_word("align");
        (is_aligned && !self.attachments(node.span()).iter().any(is_typed)).then_some(tail)
    }

    /// The hull of `range(iN a, b)` or `!{iN a, iN b, …}`.
    #[inline(never)]
    pub(crate) fn stated_range(&self, node: &Node) -> Option<(u128, u128)> {
        let mut cursor = self.module.cursor(node.detail as usize + 1);
        let ty = node.ty.scalar();
        let mut bounds = SmallVec::<[u128; 2]>::new();
        while bounds.len() < 2 * MAX_INTERVALS {
            if cursor.byte == b'i' && self.types.borrow_mut().parse(&mut cursor).ok()? != ty {
                return None;
            }
            bounds.push(cursor.integer().ok()?);
            if !cursor.eat(b',') {
                let [low, .., end] = bounds[..] else { return None };
                return Some((low & mask(ty.width()), end.wrapping_sub(1) & mask(ty.width())));
            }
        }
        None
    }

    /// The mask of `nofpclass(…)`.
    #[inline(never)]
    pub(crate) fn stated_classes(&self, node: &Node) -> Option<u32> {
        let (mut cursor, mut classes) = (self.module.cursor(node.detail as usize + 1), 0);
        while cursor.byte != b')' {
            classes |= CLASSES.iter().find(|(name, _)| cursor.eat_word(name))?.1;
        }
        Some(classes)
    }

    pub(crate) fn stack_object(&self, alloca: Value) -> Option<Object> {
        let (node, mut types) = (&self.nodes[alloca], self.types.borrow_mut());
        let (ty, align) = self.slots[node.detail as usize];
        let count =
            self.uses[node.operands()].first().map_or(Some(1), |count| self.bits(count.value));
        let size = || types.extent(ty)?.size.checked_mul(count?.try_into().ok()?);
        let size = { size }().unwrap_or(0);
        // Slots whose lifetimes are apart, or that are freed early, may share an address.
        let distinct = size > 0 && node.block == 0 && !self.has_lifetimes;
        Some(Object::new(size, align, distinct))
    }

    #[inline(never)]
    pub(crate) fn global_object(&self, index: u32) -> Option<Object> {
        *self.contents.borrow_mut().objects.entry(index).or_insert_with(|| self.read_object(index))
    }

    #[inline(never)]
    fn read_object(&self, index: u32) -> Option<Object> {
        let global = &self.module.globals[index as usize];
        match global.kind {
            _ if global.traits.contains(Traits::ANYWHERE) => None,
            GlobalKind::Alias => None,
            GlobalKind::Variable if !global.traits.contains(Traits::REPLACEABLE) => {
                let mut types = self.types.borrow_mut();
                let ty = types.parse(&mut self.at_type(global)?).ok()?;
                let (size, natural) = types.extent(ty).map_or((0, 1), |it| (it.size, it.align));
                let align = stated_align(self.module.cursor(global.tail), global.end)?;
                let distinct = size > 0 && !global.traits.contains(Traits::MERGEABLE);
                Some(Object::new(size, align.unwrap_or(natural), distinct))
            }
            // Of a function, or of what may take a variable's place, only that it exists is known.
            _ => Some(Object::new(0, 1, false)),
        }
    }

    /// A cursor at the type of a variable.
    pub(crate) fn at_type(&self, variable: &Global) -> Option<Cursor<'m>> {
        let mut cursor = self.module.cursor(variable.keywords);
        while !cursor.eat_word("global") && !cursor.eat_word("constant") {
            cursor.skip_tree().ok()?;
        }
        Some(cursor)
    }
}

/// An index that is the same number at any width from its own on.
#[inline(always)]
fn small(index: &Node) -> Option<u64> {
    index.word().filter(|&bits| bits < 1 << 31 && index.ty.width() >= 32)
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

/// The number after the last `align` that comes before `end`, if there is one.
fn stated_align(mut cursor: Cursor, end: usize) -> Option<Option<u64>> {
    let mut stated = None;
    while cursor.at < end {
        if cursor.eat_word("align") {
            stated = cursor.number().ok().filter(|align| align.is_power_of_two());
        } else {
            cursor.skip_tree().ok()?;
        }
    }
    Some(stated)
}
