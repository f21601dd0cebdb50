//! Reading instructions, other than calls and terminators.

use std::ops::Range;

use ops::{Flags, Kind, Lane, Lanes, Op, Operation, Type};
use smallvec::SmallVec;

use super::Reader;
use super::keyword::{Form, flags, predicate};
use crate::error::{Parsed, fault};
use crate::function::{Gep, NIL, Node, State, Use, Value};
use crate::lists::push;
use crate::types::{VOID, Vector};

/// What an instruction does, and the type of its result.
pub(super) type Head = (Operation, Type);

/// The most indices of an `extractvalue` or an `insertvalue` that are looked into.
const MAX_PATH: usize = 16;

pub(super) const EFFECT: Head = (Op::Other.with(Flags::NONE), VOID);

impl Reader<'_, '_> {
    /// Reads an instruction, and says whether it ends its block.
    #[inline(never)]
    pub(super) fn instruction(&mut self) -> Parsed<bool> {
        let (start, mut name) = (self.cursor.at, None);
        if self.cursor.byte == b'%' {
            name = Some(self.cursor.name()?);
            self.cursor.expect(b'=')?;
        }
        let (keyword, first) = (self.cursor.at, self.function.uses.len());
        let edges = self.function.edges.len();
        let word = self.cursor.word();
        let Some(form) = Form::of(word) else {
            return self.cursor.expected("an instruction");
        };
        self.cursor.pass(word);
        (self.state, self.detail) = (State::empty(), 0);
        let (mut operation, ty) = self.head(form, word, start)?;
        let is_understood = self.attachments(&mut operation, ty, keyword)?;

        let mut node = self.node((operation, ty), start..self.cursor.end, first);
        let value = match name {
            None if ty == VOID => Value(self.function.nodes.0.len() as u32),
            _ if ty == VOID => return fault(start, "this instruction has no result to name"),
            _ => self.define(name, &mut node)?,
        };
        if operation.op == Op::Phi && !self.allows_phi() {
            return fault(start, "a phi must be at the start of its block");
        }
        self.function.nodes.put(value, node);
        self.follow(value);
        if !is_understood
            || ty.kind() == Kind::Opaque
                && ty != VOID
                && self.function.types.get_mut().is_restricted(ty)
        {
            self.pinned.push(value);
        }
        for index in first..self.function.uses.len() {
            let Node { block, state, .. } = *self.function.link(index, value);
            if operation.op != Op::Phi {
                let used = self.function.uses[index].value;
                self.early_uses.extend((used == value).then_some((used, self.block)));
                self.note_use(used, block, state);
            }
        }
        if form.terminates() {
            self.terminate(edges);
        }
        Ok(form.terminates())
    }

    /// The node of the instruction being read, with the operands from `first` on.
    fn node(&self, (operation, ty): Head, span: Range<usize>, first: usize) -> Node {
        let near = |index| self.function.uses.get(index).map_or(Value(NIL), |it: &Use| it.value);
        Node {
            near: [near(first), near(first + 1)],
            first: first as u32,
            count: (self.function.uses.len() - first) as u32,
            block: self.block,
            detail: self.detail,
            start: span.start as u32,
            end: span.end as u32,
            ..Node::new(operation, ty, State::LOCAL | self.state)
        }
    }

    fn head(&mut self, form: Form, word: &[u8], start: usize) -> Parsed<Head> {
        let first = self.function.uses.len();
        let (operation, ty) = match form {
            Form::Binary(op) => (op.with(flags(&mut self.cursor)), self.operand_pair()?),
            Form::Unary(op) => (op.with(flags(&mut self.cursor)), self.typed_operand()?),
            Form::Cast(op) => {
                let operation = op.with(flags(&mut self.cursor));
                self.typed_operand()?;
                self.cursor.expect_word("to")?;
                (operation, self.ty()?)
            }
            Form::Compare(op) => {
                let (flags, word) = (flags(&mut self.cursor), self.cursor.word());
                let Some(pred) = predicate(op, word) else {
                    return self.cursor.expected("a predicate");
                };
                self.cursor.pass(word);
                let ty = self.operand_pair()?;
                (
                    Operation { op, pred, flags },
                    self.function.types.get_mut().with_lanes_of(ty, Type::BOOL),
                )
            }
            Form::Listed(op, count) => self.listed(op, count, start)?,
            Form::Member(op) => return self.member(op, start),
            Form::Gep => return self.gep(start),
            Form::Phi => return self.phi(),
            Form::Load | Form::Store => return self.access(form),
            Form::Tail => {
                self.cursor.expect_word("call")?;
                self.must_return = word == b"musttail";
                return self.call(Form::Call, word != b"musttail");
            }
            Form::Call => return self.call(form, true),
            Form::Invoke | Form::CallBr => return self.call(form, false),
            Form::Alloca => return self.alloca(),
            Form::CmpXchg | Form::AtomicRmw | Form::Fence | Form::VaArg => return self.rare(form),
            _ => return self.control(form, start),
        };
        self.state |= State::REMOVABLE;
        let checked = self.checked(operation, ty, first, start)?;
        let flushed = (checked.op == Op::Other).then(|| self.flushed(operation, ty, first));
        Ok((flushed.flatten().unwrap_or(checked), ty))
    }

    /// `T a, b`.
    fn operand_pair(&mut self) -> Parsed<Type> {
        let ty = self.typed_operand()?;
        self.cursor.expect(b',')?;
        self.operand(ty).map(|()| ty)
    }

    /// Passes a comma, unless metadata follows it.
    #[inline(always)]
    pub(super) fn more(&mut self) -> bool {
        if self.cursor.byte != b',' {
            return false;
        }
        let comma = (self.cursor.at, self.cursor.end);
        self.cursor.bump();
        let found = self.cursor.byte != b'!';
        if !found {
            ((self.cursor.at, self.cursor.end), self.cursor.byte) = (comma, b',');
        }
        found
    }

    /// Says whether the operation and its flags tell all that these do to the result.
    fn attachments(&mut self, operation: &mut Operation, ty: Type, keyword: usize) -> Parsed<bool> {
        let (module, mut is_understood) = (self.function.module, true);
        let form = || Form::of(module.cursor(keyword).word());
        while self.cursor.eat(b',') {
            if self.cursor.byte != b'!' {
                return self.cursor.expected("metadata");
            }
            let start = self.cursor.at;
            self.cursor.skip_token()?;
            let kind = &module.text[start..self.cursor.end];
            match kind {
                b"!range" => {
                    if !matches!(form(), Some(Form::Load | Form::Call | Form::Tail | Form::Invoke))
                    {
                        return fault(start, "only a load or a call may have a `!range`");
                    }
                    if let Some(node) = module.metadata_node(self.cursor).filter(|_| ty.is_int()) {
                        (self.state, self.detail) = (self.state | State::RANGED, node.at as u32);
                    }
                    operation.flags |= operation.op.flags() & Flags::RANGE;
                    is_understood &= !self.state.contains(State::DISGUISED);
                }
                b"!fpmath" => is_understood = false,
                b"!dbg" => self.function.has_locations = true,
                // LLVM gives these a meaning only on a load.
                b"!nonnull" if form() == Some(Form::Load) => self.state |= State::NON_NULL,
                b"!noundef" if form() == Some(Form::Load) => self.state |= State::NO_UNDEF,
                // With escapes, it may be any of those.
                _ => is_understood &= !kind.contains(&b'\\'),
            }
            self.cursor.skip_metadata(|token| module.check_reference(token))?;
        }
        Ok(is_understood)
    }

    fn listed(&mut self, op: Op, count: u8, start: usize) -> Parsed<Head> {
        let operation = op.with(flags(&mut self.cursor));
        let mut operands = [self.typed_operand()?; 3];
        for operand in &mut operands[1..count.into()] {
            self.cursor.expect(b',')?;
            *operand = self.typed_operand()?;
        }
        match self.listed_result(op, operands) {
            Some(ty) => Ok((operation, ty)),
            None => fault(start, format!("`{}` needs a vector", op.name())),
        }
    }

    /// The type that `op` makes of the operands just read.
    pub(super) fn listed_result(&mut self, op: Op, operands: [Type; 3]) -> Option<Type> {
        let types = self.function.types.get_mut();
        let ty = match (op, types.as_vector(operands[0]), types.as_vector(operands[2])) {
            (Op::Select, ..) => operands[1],
            (Op::ExtractElement, Some(vector), _) => vector.element,
            (Op::InsertElement, Some(_), _) => operands[0],
            (_, Some(Vector { element, .. }), Some(mask)) => {
                types.vector(Vector { element, ..mask })
            }
            _ => return None,
        };
        if op == Op::ShuffleVector {
            self.normalise_mask();
        }
        Some(ty)
    }

    /// In a shuffle mask, LLVM reads undef as poison.
    fn normalise_mask(&mut self) {
        let last = self.function.uses.len() - 1;
        let mask = self.function.uses[last].value;
        let lanes = self.function.lanes_of(mask);
        if lanes.contains(&Lane::Undef) {
            let poisoned = |&lane| if lane == Lane::Undef { Lane::Poison } else { lane };
            let lanes: Vec<Lane> = lanes.iter().map(poisoned).collect();
            let mask = self.function.intern(self.function.nodes[mask].ty, &lanes);
            (self.function.uses[last].value, self.function.uses[last].written) = (mask, mask);
        }
    }

    fn member(&mut self, op: Op, start: usize) -> Parsed<Head> {
        let whole = self.typed_operand()?;
        let inserted = match op {
            Op::InsertValue => Some(self.cursor.expect(b',').and_then(|()| self.typed_operand())?),
            _ => None,
        };
        let (mut part, mut indices) = (whole, SmallVec::<[u64; 2]>::new());
        while self.more() {
            let (at, index) = (self.cursor.at, self.cursor.number()?);
            part = match self.function.types.get_mut().member(part, index)? {
                Some(member) => member,
                None => return fault(at, format!("{} has no member {index}", self.show(part))),
            };
            indices.push(index);
        }
        if let Some(inserted) = inserted.filter(|&inserted| inserted != part) {
            let (part, inserted) = (self.show(part), self.show(inserted));
            return fault(start, format!("this member has type {part}, not {inserted}"));
        }
        self.state |= State::REMOVABLE;
        let op = match indices[..] {
            [] => return self.cursor.expected("an index"),
            [index] if index <= i32::MAX as u64 => {
                let index = self.function.splat(Type::int(32), index.into());
                self.function.push_use(index, 0..0);
                op
            }
            _ if indices.len() <= MAX_PATH && indices.iter().all(|&it| it <= i32::MAX as u64) => {
                let lanes: Vec<_> = indices.iter().map(|&it| Lane::Bits(it.into())).collect();
                let ty = Type::int(32).with_lanes(Lanes::fixed(lanes.len() as u16));
                let path = self.function.intern(ty, &lanes);
                self.function.push_use(path, 0..0);
                op
            }
            _ => Op::Other,
        };
        Ok((op.into(), if inserted.is_some() { whole } else { part }))
    }

    fn gep(&mut self, start: usize) -> Parsed<Head> {
        let (flags, first) = (flags(&mut self.cursor), self.function.uses.len());
        let element = self.ty()?;
        self.cursor.expect(b',')?;
        let base = self.typed_operand()?;
        let mut ty = base;
        let mut well_typed = self.function.types.get_mut().class(base) == Kind::Ptr;
        while self.more() {
            let index = self.typed_operand()?;
            if index.kind() != Kind::Int || index.lanes().is_vector() {
                let types = self.function.types.get_mut();
                well_typed &= types.class(index) == Kind::Int;
                if well_typed && types.as_vector(ty).is_none() {
                    ty = types.with_lanes_of(index, base);
                }
            }
        }
        if !well_typed || !Op::Gep.flags().contains(flags) {
            return fault(start, "`getelementptr` takes its own flags, a pointer and integers");
        }
        self.state |= State::REMOVABLE;
        let operands: SmallVec<[Value; 4]> =
            self.function.uses[first..].iter().map(|operand| operand.value).collect();
        Ok(self.gep_of(flags, element, base, ty, &operands))
    }

    #[inline(always)]
    pub(super) fn gep_of(
        &mut self,
        mut flags: Flags,
        element: Type,
        base: Type,
        ty: Type,
        operands: &[Value],
    ) -> Head {
        self.detail = 0;
        if ty.kind() == Kind::Opaque || base.kind() == Kind::Opaque {
            return (Op::Other.into(), ty);
        }
        // The flags hold at every step, which one sum cannot say.
        let mut steps = 0;
        for &index in &operands[1..] {
            steps += u32::from(self.function.nodes[index].word() != Some(0));
        }
        if steps > 1 && !flags.is_empty() {
            flags |= Flags::RANGE;
        }
        if flags.contains(Flags::INBOUNDS) && self.function.allows_null(ty) {
            flags = (flags - Flags::INBOUNDS) | Flags::RANGE;
        }
        self.detail = self.function.geps.len() as u32;
        let sum = (ty == base).then(|| self.function.usual_address(element, operands)).flatten();
        let sum = sum.map(Some);
        push(&mut self.function.geps, Gep { element, sum });
        (Op::Gep.with(flags), ty)
    }

    fn phi(&mut self) -> Parsed<Head> {
        let flags = flags(&mut self.cursor);
        let ty = self.ty()?;
        (self.state, self.detail) = (State::REMOVABLE, self.function.edges.len() as u32);
        let mut more = self.cursor.byte == b'[';
        while more {
            self.cursor.expect(b'[')?;
            self.operand(ty)?;
            self.cursor.expect(b',')?;
            self.edge()?;
            self.cursor.expect(b']')?;
            more = self.more();
        }
        Ok((Op::Phi.with(flags), ty))
    }

    fn access(&mut self, form: Form) -> Parsed<Head> {
        let atomic = self.cursor.byte == b'a' && self.cursor.eat_word("atomic");
        let volatile = self.cursor.byte == b'v' && self.cursor.eat_word("volatile");
        let ty = if form == Form::Load { self.ty()? } else { self.typed_operand()? };
        self.cursor.expect(b',')?;
        self.pointer_operand()?;
        if atomic {
            self.orderings(1)?;
        }
        self.alignment()?;
        Ok(match form {
            Form::Store => EFFECT,
            _ if atomic || volatile => (Op::Other.into(), ty),
            _ => {
                self.state |= State::REMOVABLE;
                (Op::Load.into(), ty)
            }
        })
    }

    fn pointer_operand(&mut self) -> Parsed<()> {
        let (start, ty) = (self.cursor.at, self.typed_operand()?);
        if self.function.types.get_mut().class(ty) == Kind::Ptr {
            return Ok(());
        }
        fault(start, format!("expected a pointer, found {}", self.show(ty)))
    }

    fn alignment(&mut self) -> Parsed<()> {
        if self.more() {
            self.cursor.expect_word("align")?;
            self.cursor.number()?;
        }
        Ok(())
    }

    fn orderings(&mut self, count: usize) -> Parsed<()> {
        if self.cursor.eat_word("syncscope") {
            self.cursor.skip_tree()?;
        }
        (0..count).try_for_each(|_| match self.cursor.word() {
            b"unordered" | b"monotonic" | b"acquire" | b"release" | b"acq_rel" | b"seq_cst" => {
                self.cursor.skip_token()
            }
            _ => self.cursor.expected("an atomic ordering"),
        })
    }

    fn alloca(&mut self) -> Parsed<Head> {
        let special = self.cursor.eat_word("inalloca") | self.cursor.eat_word("swifterror");
        let (element, mut space, mut align) = (self.ty()?, 0, 1);
        while self.more() {
            if self.cursor.eat_word("align") {
                align = self.cursor.number()?;
            } else if let Some(stated) =
                self.function.types.get_mut().address_space(&mut self.cursor)?
            {
                space = stated;
            } else {
                self.typed_operand()?;
            }
        }
        if special {
            return Ok((Op::Other.into(), self.function.types.get_mut().pointer_in(space)));
        }
        Ok(self.stack_slot(element, space, align))
    }

    pub(super) fn stack_slot(&mut self, element: Type, space: u32, align: u64) -> Head {
        let types = self.function.types.get_mut();
        let ty = if space == 0 { types.pointer } else { types.pointer_in(space) };
        self.state |= State::REMOVABLE | State::NO_UNDEF;
        self.state.set(State::NON_NULL, !self.function.allows_null(ty));
        self.detail = self.function.slots.len() as u32;
        self.function.slots.push((element, if align.is_power_of_two() { align } else { 1 }));
        (Op::Alloca.into(), ty)
    }

    fn rare(&mut self, form: Form) -> Parsed<Head> {
        if form == Form::Fence {
            return self.orderings(1).map(|()| EFFECT);
        }
        let weak = self.cursor.eat_word("weak");
        self.cursor.eat_word("volatile");
        if form == Form::AtomicRmw {
            self.cursor.skip_token()?;
        }
        self.pointer_operand()?;
        self.cursor.expect(b',')?;
        if form == Form::VaArg {
            return Ok((Op::Other.into(), self.ty()?));
        }
        let ty = self.typed_operand()?;
        let mut head = (Op::Other.into(), ty);
        if form == Form::CmpXchg {
            self.cursor.expect(b',')?;
            self.operand_of(ty)?;
            let op = if weak { Op::Other } else { Op::CmpXchg };
            head = (op.into(), self.function.types.get_mut().structure(false, &[ty, Type::BOOL]));
        }
        self.orderings(if form == Form::CmpXchg { 2 } else { 1 })?;
        self.alignment().map(|()| head)
    }
}
