//! Operands: names and constants.

use std::ops::Range;

use ops::{Const, Kind, Lane, Op, Type, mask};
use smallvec::SmallVec;

use super::Reader;
use crate::attributes::starts_value;
use crate::error::{Parsed, fault};
use crate::familiar;
use crate::function::{Function, MAX_SLIM_BYTES, Node, State, Value};
use crate::module::{GlobalKind, intrinsic, undefined};
use crate::slots::ABSENT;

type LaneList = SmallVec<[Lane; 4]>;

impl Function<'_> {
    /// One field of a constant structure or array. Its text is read once, for all of them.
    pub(crate) fn written_field(&mut self, aggregate: Value, index: usize) -> Option<Value> {
        let Node { operation, state, start, ty, .. } = self.nodes[aggregate];
        if operation.op != Op::Opaque || state.contains(State::LOCAL) {
            return None;
        }
        if !self.members.contains_key(&aggregate) && !state.contains(State::SPELT) {
            let members = Reader::new(self, start as usize).fields(ty).unwrap_or_default();
            self.members.insert(aggregate, members);
            self.show_expressions();
        }
        self.members.get(&aggregate)?.get(index).copied()
    }
}

impl Reader<'_, '_> {
    fn fields(&mut self, aggregate: Type) -> Option<Vec<Value>> {
        if self.cursor.eat_word("c") {
            let byte = self.function.types.get_mut().member(aggregate, 0).ok()??;
            let text = self.cursor.string().ok().filter(|_| byte == Type::int(8))?;
            return Some(text.iter().map(|&bits| self.function.splat(byte, bits.into())).collect());
        }
        self.cursor.eat(b'<');
        let (mut fields, mut more) = (Vec::new(), self.cursor.eat(b'{') || self.cursor.eat(b'['));
        while more {
            let ty =
                self.function.types.get_mut().member(aggregate, fields.len() as u64).ok()??;
            self.expect_type(ty).ok()?;
            fields.push(self.constant(ty).ok()?);
            more = self.cursor.eat(b',');
        }
        Some(fields)
    }

    /// Reads a value as the next operand.
    #[inline(always)]
    pub(super) fn operand(&mut self, ty: Type) -> Parsed<()> {
        let start = self.cursor.at;
        let value = self.value(ty)?;
        self.function.push_use(value, start..self.cursor.end);
        Ok(())
    }

    pub(super) fn typed_operand(&mut self) -> Parsed<Type> {
        let ty = self.ty()?;
        self.operand(ty).map(|()| ty)
    }

    /// Reads a typed operand whose type must be `wanted`.
    #[inline]
    pub(super) fn operand_of(&mut self, wanted: Type) -> Parsed<()> {
        self.expect_type(wanted)?;
        self.operand(wanted)
    }

    #[inline]
    fn expect_type(&mut self, wanted: Type) -> Parsed<()> {
        match (self.cursor.at, self.ty()?) {
            (_, ty) if ty == wanted => Ok(()),
            (at, ty) => {
                fault(at, format!("expected type {}, found {}", self.show(wanted), self.show(ty)))
            }
        }
    }

    #[inline(always)]
    pub(crate) fn value(&mut self, ty: Type) -> Parsed<Value> {
        match self.cursor.byte {
            b'%' => self.local(ty),
            _ => self.constant(ty),
        }
    }

    #[inline(never)]
    pub(crate) fn constant(&mut self, ty: Type) -> Parsed<Value> {
        let first = self.cursor.byte;
        match first {
            b'0'..=b'9' | b'-' if ty.is_int() && !ty.lanes().is_vector() => {
                let bits = self.cursor.integer()? & mask(ty.width());
                Ok(self.function.splat(ty, bits))
            }
            b'@' => self.global(ty),
            b'n' if ty.kind() == Kind::Ptr
                && !ty.lanes().is_vector()
                && self.cursor.eat_word("null") =>
            {
                Ok(self.function.splat(ty, 0))
            }
            b't' if ty == Type::BOOL && self.cursor.eat_word("true") => {
                Ok(self.function.splat(ty, 1))
            }
            b'f' if ty == Type::BOOL && self.cursor.eat_word("false") => {
                Ok(self.function.splat(ty, 0))
            }
            _ => self.rare_constant(ty),
        }
    }

    #[inline(never)]
    fn rare_constant(&mut self, ty: Type) -> Parsed<Value> {
        let (start, module) = (self.cursor, self.function.module);
        let text = familiar::constant(&start.text[start.at..]);
        if let Some(text) = text
            && let Some(lanes) = self.function.familiar.constants.get(&(ty, text)).cloned()
        {
            self.cursor.advance(start.at + text.len());
            return Ok(match lanes {
                Some(lanes) => self.function.intern(ty, &lanes),
                None => self.symbolic(ty, start.at),
            });
        }
        let mut lanes = LaneList::new();
        let has_lanes = self.lanes(ty, &mut lanes)?;
        if !has_lanes {
            self.cursor = start;
            self.cursor.skip_constant(|token| module.check_reference(token))?;
        }
        if let Some(text) = text.filter(|text| start.at + text.len() == self.cursor.end) {
            let lanes = has_lanes.then(|| lanes[..].into());
            self.function.familiar.constants.insert((ty, text), lanes);
        }
        Ok(if has_lanes { self.function.intern(ty, &lanes) } else { self.symbolic(ty, start.at) })
    }

    fn global(&mut self, ty: Type) -> Parsed<Value> {
        let (start, module) = (self.cursor, self.function.module);
        if self.function.types.get_mut().class(ty) != Kind::Ptr || ty.lanes().is_vector() {
            return self.clash(start.at, self.function.types.borrow().pointer, ty);
        }
        let name = self.cursor.name()?;
        let Some(index) = module.global_names.get(&name) else {
            return if intrinsic(&name).is_some() {
                Ok(self.symbol(ty, start.at))
            } else {
                undefined(&start)
            };
        };
        self.global_at(index, ty, start.at..self.cursor.end)
    }

    /// The value of the global that `text` names.
    #[inline(always)]
    pub(super) fn global_at(&mut self, index: u32, ty: Type, text: Range<usize>) -> Parsed<Value> {
        let slot = self.function.globals.entry([index.into(), 0]);
        if *slot == ABSENT {
            let is_alias = self.function.module.globals[index as usize].kind == GlobalKind::Alias;
            let mut state = if is_alias { State::GLOBAL } else { State::GLOBAL | State::NO_UNDEF };
            if text.len() > MAX_SLIM_BYTES {
                (state, self.function.has_bulk) = (state | State::BULKY, true);
            }
            let (start, end) = (text.start as u32, text.end as u32);
            let node =
                Node { start, end, detail: index, ..Node::new(Op::Opaque.into(), ty, state) };
            *slot = self.function.nodes.add(node).0;
        }
        let value = Value(*slot);
        match self.function.nodes[value].ty {
            actual if actual == ty => Ok(value),
            actual => self.clash(text.start, actual, ty),
        }
    }

    /// The value that is known only by the text just passed.
    pub(super) fn symbol(&mut self, ty: Type, start: usize) -> Value {
        let text = &self.cursor.text[start..self.cursor.end];
        *self.function.symbols.entry((ty, text)).or_insert_with(|| {
            let mut node = Node::new(Op::Opaque.into(), ty, State::empty());
            if text.len() > MAX_SLIM_BYTES {
                (node.state, self.function.has_bulk) = (State::BULKY, true);
            }
            self.function.nodes.add(Node {
                start: start as u32,
                end: self.cursor.end as u32,
                ..node
            })
        })
    }

    /// Reads a constant into `lanes`. If lanes cannot say it, returns false from anywhere within it.
    fn lanes(&mut self, ty: Type, lanes: &mut LaneList) -> Parsed<bool> {
        let (start, word) = (self.cursor, self.cursor.word());
        let class = self.function.types.get_mut().class(ty);
        let is_scalar = self.function.types.get_mut().as_vector(ty).is_none();
        let uniform = match word {
            b"poison" => Some(Lane::Poison),
            b"undef" => Some(Lane::Undef),
            b"zeroinitializer" => Some(Lane::Bits(0)),
            b"null" if class == Kind::Ptr && is_scalar => Some(Lane::Bits(0)),
            b"0" if class == Kind::Int && is_scalar => Some(Lane::Bits(0)),
            b"true" | b"false" if ty == Type::BOOL => Some(Lane::Bits((word == b"true").into())),
            _ => None,
        };
        if let Some(lane) = uniform {
            self.cursor.pass(word);
            lanes.push(lane);
            return Ok(true);
        }
        let is_number = matches!(start.byte, b'0'..=b'9' | b'-' | b'+')
            || matches!(word, [b'u' | b's', b'0', b'x', ..]);
        match (start.byte, word) {
            _ if is_number && is_scalar && matches!(class, Kind::Int | Kind::Float) => {
                match ty.kind() {
                    Kind::Int => lanes.push(Lane::Bits(self.cursor.integer()? & mask(ty.width()))),
                    Kind::Float => lanes.push(Lane::Bits(self.float(ty)?)),
                    _ => return Ok(false),
                }
                Ok(true)
            }
            (b'<' | b'[' | b'{', _) if ty.kind() == Kind::Opaque => Ok(false),
            (b'{', _) if ty.kind() == Kind::Pair => self.pair(ty, lanes),
            (b'<', _) if !is_scalar && !ty.lanes().is_scalable() => {
                self.members(&vec![ty.scalar(); ty.lanes().count()], b'>', lanes)
            }
            (_, b"splat") if !is_scalar && ty.kind() != Kind::Opaque => {
                self.cursor.pass(word);
                self.members(&[ty.scalar()], b')', lanes)
            }
            (_, b"ptrtoint") if is_scalar && ty.is_int() => {
                let number = self.round_trip(ty);
                lanes.extend(number.map(Lane::Bits));
                Ok(number.is_some())
            }
            (b'@', _) if class == Kind::Ptr => Ok(false),
            _ if starts_value(word)
                && !is_number
                && !matches!(word, b"null" | b"true" | b"false") =>
            {
                Ok(false)
            }
            _ => start.expected(&format!("a value of type {}", self.show(ty))),
        }
    }

    /// The number in `ptrtoint (ptr inttoptr (iN C to ptr) to iM)`, which rustc makes of a tagged pointer.
    fn round_trip(&mut self, ty: Type) -> Option<u128> {
        let mut open = |keyword| {
            (self.cursor.eat_word(keyword) && self.cursor.eat(b'(')).then(|| self.ty().ok())?
        };
        let (pointer, source) = (open("ptrtoint")?, open("inttoptr")?);
        let number = self.cursor.integer().ok()?;
        let mut close = |ty| {
            self.cursor.eat_word("to") && self.expect_type(ty).is_ok() && self.cursor.eat(b')')
        };
        let is_plain =
            pointer.kind() == Kind::Ptr && source.is_int() && close(pointer) && close(ty);
        is_plain.then(|| number & mask(source.width().min(pointer.width()).min(ty.width())))
    }

    /// Reads an opening bracket, a typed constant of each type, and `close`.
    fn members(&mut self, types: &[Type], close: u8, lanes: &mut LaneList) -> Parsed<bool> {
        self.cursor.skip_token()?;
        for (index, &ty) in types.iter().enumerate() {
            if index > 0 {
                self.cursor.expect(b',')?;
            }
            self.expect_type(ty)?;
            let before = lanes.len();
            if !self.lanes(ty, lanes)? {
                return Ok(false);
            }
            lanes.resize(before + ty.lanes().count(), lanes[before]);
        }
        self.cursor.expect(close).map(|()| true)
    }

    fn pair(&mut self, ty: Type, lanes: &mut LaneList) -> Parsed<bool> {
        self.members(&[ty.field(0), ty.field(1)], b'}', lanes)
    }

    fn float(&mut self, ty: Type) -> Parsed<u128> {
        let start = self.cursor;
        self.cursor.skip_token()?;
        let text = str::from_utf8(&start.text[start.at..self.cursor.end]).unwrap_or_default();
        let bits = Const::from_literal(ty, text).map(Const::bits);
        bits.map_or_else(|| start.expected(&format!("a number that {ty} holds exactly")), Ok)
    }
}
