//! Each common instruction, from after its keyword. Most give where it ends, and where the next starts.

use ops::{Flags, Kind, Op, Operation, Pred, Type};

use super::operand::Operand;
use super::{Line, Passed, next_line, number, past};
use crate::function::{State, Value};
use crate::read::Reader;
use crate::read::instruction::{EFFECT, Head};
use crate::types::VOID;
use crate::words::Words;

static PREDICATES: Words<Pred> = Words::new(
    0xff_ffff,
    &[
        ("eq ", Pred::EQ),
        ("ne ", Pred::NE),
        ("ugt ", Pred::UGT),
        ("uge ", Pred::UGE),
        ("ult ", Pred::ULT),
        ("ule ", Pred::ULE),
        ("sgt ", Pred::SGT),
        ("sge ", Pred::SGE),
        ("slt ", Pred::SLT),
        ("sle ", Pred::SLE),
    ],
);

static FLAGS: Words<Flags> = Words::new(
    !0,
    &[
        ("nuw ", Flags::NUW),
        ("nsw ", Flags::NSW),
        ("nneg ", Flags::NNEG),
        ("exact ", Flags::EXACT),
        ("disjoint ", Flags::DISJOINT),
    ],
);

/// `op` with the flags before an integer type, if it may have them.
#[inline(always)]
fn flagged(text: &[u8], op: Op, mut at: usize) -> Passed<Operation> {
    let mut flags = Flags::NONE;
    while !matches!(text.get(at)?, b'i' | b'<' | b'p') {
        let (flag, end) = FLAGS.find(text, at).filter(|&(flag, _)| op.flags().contains(flag))?;
        (flags, at) = (flags | flag, end);
    }
    Some((op.with(flags), at))
}

/// Passes a flag if it is there.
#[inline(always)]
fn flag<const N: usize>(text: &[u8], at: &mut usize, word: &[u8; N], flag: Flags) -> Flags {
    let is_there = past(text, *at, word).is_some();
    *at += N * usize::from(is_there);
    if is_there { flag } else { Flags::NONE }
}

impl<'m> Reader<'_, 'm> {
    /// `, ptr a`.
    #[inline(always)]
    fn quick_pointer(&mut self, text: &'m [u8], at: usize) -> Passed<Operand> {
        let ty = self.function.types.get_mut().pointer;
        self.quick_operand(text, past(text, at, b", ptr ")?, ty)
    }

    /// `, ptr a, align 4`.
    #[inline(always)]
    fn quick_access(&mut self, text: &'m [u8], at: usize) -> Passed<Operand> {
        let (pointer, at) = self.quick_pointer(text, at)?;
        let at = past(text, at, b", align ")?;
        match crate::swar::chunk(text, at)? {
            [b'0'..=b'9', b',' | b'\n'] => Some((pointer, at + 1)),
            _ => Some((pointer, number(text, at)?.1)),
        }
    }

    #[inline(always)]
    pub(super) fn quick_load(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        at: usize,
    ) -> Passed<usize> {
        let (ty, at) = self.quick_type(text, at)?;
        let (pointer, end) = self.quick_access(text, at)?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        self.finish(text, line, (Op::Load.into(), ty), [pointer], end)
    }

    #[inline(always)]
    pub(super) fn quick_store(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        at: usize,
    ) -> Passed<usize> {
        let ((_, stored), at) = self.quick_typed(text, at)?;
        let (pointer, end) = self.quick_access(text, at)?;
        (self.state, self.detail) = (State::empty(), 0);
        self.finish(text, line, EFFECT, [stored, pointer], end)
    }

    #[inline(always)]
    pub(super) fn quick_gep(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        mut at: usize,
    ) -> Passed<usize> {
        let flags = flag(text, &mut at, b"inbounds ", Flags::INBOUNDS | Flags::NUSW)
            | flag(text, &mut at, b"nuw ", Flags::NUW);
        let (element, at) = self.quick_type(text, at)?;
        let (base, at) = self.quick_pointer(text, at)?;
        let (index, at) = match past(text, at, b", i32 0,") {
            Some(end) => {
                let (value, end) = (self.function.zero(Type::int(32)), end - 1);
                (Operand { value, start: end as u32 - 1, end: end as u32 }, end)
            }
            None => self.quick_index(text, at)?,
        };
        if past(text, at, b", i").is_none() {
            return self.finish_gep(text, line, flags, element, [base, index], at);
        }
        let (field, at) = self.quick_index(text, at)?;
        self.finish_gep(text, line, flags, element, [base, index, field], at)
    }

    /// `, i64 a`, or the same of `i32`.
    #[inline(always)]
    fn quick_index(&mut self, text: &'m [u8], at: usize) -> Passed<Operand> {
        let ty = match crate::swar::chunk(text, at)? {
            b", i32 " => Type::int(32),
            b", i64 " => Type::int(64),
            _ => return None,
        };
        let start = at + ", i32 ".len();
        let Some((index, end)) = number(text, start) else {
            return self.quick_operand(text, start, ty);
        };
        let value = self.function.splat(ty, index.into());
        Some((Operand { value, start: start as u32, end: end as u32 }, end))
    }

    #[inline(always)]
    fn finish_gep<const N: usize>(
        &mut self,
        text: &[u8],
        line: &Line<'m>,
        flags: Flags,
        element: Type,
        operands: [Operand; N],
        end: usize,
    ) -> Passed<usize> {
        let ty = self.function.types.get_mut().pointer;
        self.state = State::REMOVABLE;
        let end = self.quick_attachments(text, end, (Op::Gep.into(), ty));
        let next = next_line(text, end)?;
        // This may add constants, which must come before the instruction's own node.
        let head = self.gep_of(flags, element, ty, ty, &operands.map(|operand| operand.value));
        let value = self.claim_line(line, ty)?;
        self.add(value, line.start..end, head, operands);
        Some((end, next))
    }

    /// Moves the cursor to the next block.
    #[inline(always)]
    pub(super) fn quick_branch(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        at: usize,
    ) -> Option<()> {
        let edges = self.function.edges.len();
        (self.state, self.detail) = (State::empty(), 0);
        let passed = self.quick_targets(text, line, at);
        if passed.is_none() {
            self.function.edges.truncate(edges);
        }
        passed
    }

    #[inline(always)]
    fn quick_targets(&mut self, text: &'m [u8], line: &Line<'m>, at: usize) -> Option<()> {
        if let Some(at) = past(text, at, b"label %") {
            let end = self.quick_block(text, at)?;
            return self.finish_branch(text, line, EFFECT, [], end);
        }
        let (condition, at) = self.quick_operand(text, past(text, at, b"i1 ")?, Type::BOOL)?;
        let at = self.quick_block(text, past(text, at, b", label %")?)?;
        let end = self.quick_block(text, past(text, at, b", label %")?)?;
        self.finish_branch(text, line, (Op::Branch.into(), VOID), [condition], end)
    }

    #[inline(always)]
    fn finish_branch<const N: usize>(
        &mut self,
        text: &[u8],
        line: &Line<'m>,
        head: Head,
        operands: [Operand; N],
        end: usize,
    ) -> Option<()> {
        let end = self.quick_attachments(text, end, head);
        self.cursor.advance(end);
        (self.cursor.byte != b',').then_some(())?;
        let value = self.claim_line(line, VOID)?;
        self.add(value, line.start..end, head, operands);
        self.terminate(self.function.edges.len() - (N + 1));
        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_phi(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        at: usize,
    ) -> Passed<usize> {
        let (first, edges) = (self.function.uses.len(), self.function.edges.len());
        let Some((value, head, end, next)) = self.quick_incoming(text, line, at) else {
            self.function.uses.truncate(first);
            self.function.edges.truncate(edges);
            return None;
        };
        self.detail = edges as u32;
        self.place(value, self.listing_node(head, line.start..end, first));
        for index in first..self.function.uses.len() {
            self.function.link(index, value);
        }
        Some((end, next))
    }

    #[inline(always)]
    fn quick_incoming(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        at: usize,
    ) -> Option<(Value, Head, usize, usize)> {
        let (ty, at) = self.quick_type(text, at).filter(|_| self.allows_phi())?;
        let mut at = past(text, at, b" [ ")?;
        let end = loop {
            let (operand, end) = self.quick_operand(text, at, ty)?;
            self.function.push_use(operand.value, at..end);
            let end = self.quick_block(text, past(text, end, b", %")?)?;
            match past(text, end, b" ], [ ") {
                Some(next) => at = next,
                None => break past(text, end, b" ]")?,
            }
        };
        self.state = State::REMOVABLE;
        let head = (Op::Phi.into(), ty);
        let end = self.quick_attachments(text, end, head);
        let next = next_line(text, end)?;
        Some((self.claim_line(line, ty)?, head, end, next))
    }

    /// `T a, b`.
    #[inline(always)]
    fn quick_pair(&mut self, text: &'m [u8], at: usize) -> Passed<(Type, [Operand; 2])> {
        let ((ty, left), at) = self.quick_typed(text, at)?;
        let (right, end) = self.quick_operand(text, past(text, at, b", ")?, ty)?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        Some(((ty, [left, right]), end))
    }

    #[inline(always)]
    pub(super) fn quick_binary(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        op: Op,
        at: usize,
    ) -> Passed<usize> {
        let (operation, at) = flagged(text, op, at)?;
        let ((ty, operands), end) = self.quick_pair(text, at)?;
        ty.is_int().then_some(())?;
        self.finish(text, line, (operation, ty), operands, end)
    }

    #[inline(always)]
    pub(super) fn quick_compare(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        mut at: usize,
    ) -> Passed<usize> {
        let flags = flag(text, &mut at, b"samesign ", Flags::SAMESIGN);
        let (pred, at) = PREDICATES.find(text, at)?;
        let ((ty, operands), end) = self.quick_pair(text, at)?;
        matches!(ty.kind(), Kind::Int | Kind::Ptr).then_some(())?;
        let head = (Operation { op: Op::ICmp, pred, flags }, Type::BOOL.with_lanes(ty.lanes()));
        self.finish(text, line, head, operands, end)
    }

    #[inline(always)]
    pub(super) fn quick_cast(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        op: Op,
        at: usize,
    ) -> Passed<usize> {
        let (operation, at) = flagged(text, op, at)?;
        let ((from, operand), at) = self.quick_typed(text, at)?;
        let (to, end) = self.quick_type(text, past(text, at, b" to ")?)?;
        let keeps_lanes = to.lanes() == from.lanes();
        let fits = match op {
            Op::PtrToInt => keeps_lanes && from.kind() == Kind::Ptr,
            Op::Trunc => keeps_lanes && from.is_int() && to.width() < from.width(),
            Op::BitCast => {
                (from.is_int() && from.size() == to.size())
                    && !(from.lanes().is_scalable() || to.lanes().is_scalable())
                    && self.function.is_standard(op, to, from)
            }
            _ => keeps_lanes && from.is_int() && to.width() > from.width(),
        };
        (fits && to.is_int()).then_some(())?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        self.finish(text, line, (operation, to), [operand], end)
    }

    #[inline(always)]
    pub(super) fn quick_select(
        &mut self,
        text: &'m [u8],
        line: &Line<'m>,
        at: usize,
    ) -> Passed<usize> {
        let (condition, at) = self.quick_operand(text, at, Type::BOOL)?;
        let ((ty, yes), at) = self.quick_typed(text, past(text, at, b", ")?)?;
        let ((other, no), end) = self.quick_typed(text, past(text, at, b", ")?)?;
        (other == ty).then_some(())?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        self.finish(text, line, (Op::Select.into(), ty), [condition, yes, no], end)
    }
}
