//! Instructions that compute or access memory. Each goes from after its keyword to the next line.

use ops::{Flags, Kind, Op, Operation, Pred, Type};

use super::{Rest, form};
use crate::function::State;
use crate::read::Reader;
use crate::read::instruction::EFFECT;
use crate::read::keyword::{Form, predicate};
use crate::slots::ABSENT;
use crate::swar;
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
        ("fast ", Flags::FAST),
        ("contract ", Flags::CONTRACT),
    ],
);

/// `op` with the flags that come next, if it may have them.
#[inline(always)]
fn flagged(op: Op, rest: &mut Rest) -> Option<Operation> {
    let mut flags = Flags::NONE;
    while *rest.0.first()? != b'i'
        && let Some(flag) = rest.word(&FLAGS)
    {
        op.flags().contains(flag).then_some(())?;
        flags |= flag;
    }
    Some(op.with(flags))
}

/// Passes a flag if it is there.
#[inline(always)]
fn flag<const N: usize>(rest: &mut Rest, word: &[u8; N], flag: Flags) -> Flags {
    if rest.eat(word) { flag } else { Flags::NONE }
}

impl<'m> Reader<'_, 'm> {
    /// `, ptr a`.
    #[inline(always)]
    fn quick_pointer(&mut self, rest: &mut Rest<'m>) -> Option<()> {
        let ty = self.function.types.get_mut().pointer;
        rest.past(b", ptr ")?;
        self.quick_operand(rest, ty)
    }

    /// `, ptr a, align 4`, and any `!tbaa`.
    #[inline(always)]
    fn quick_access(&mut self, rest: &mut Rest<'m>) -> Option<()> {
        self.quick_pointer(rest)?;
        rest.past(b", align ")?;
        match rest.0.first_chunk()? {
            [b'0'..=b'9', b',' | b'\n'] => rest.skip(1),
            _ => rest.short_number().map(drop),
        }?;
        // C has this on nearly every access.
        let mut after = *rest;
        if after.eat(b", !tbaa !")
            && let Some(number) = after.short_number()
            && self.function.module.metadata.dense(number) != ABSENT
        {
            *rest = after;
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_load(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let ty = self.quick_type(&mut rest)?;
        self.quick_access(&mut rest)?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        self.finish((Op::Load.into(), ty), 1, rest)
    }

    #[inline(always)]
    pub(super) fn quick_store(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        self.quick_typed(&mut rest)?;
        self.quick_access(&mut rest)?;
        (self.state, self.detail) = (State::empty(), 0);
        self.finish(EFFECT, 2, rest)
    }

    #[inline(always)]
    pub(super) fn quick_gep(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let flags = flag(&mut rest, b"inbounds ", Flags::INBOUNDS | Flags::NUSW)
            | flag(&mut rest, b"nuw ", Flags::NUW);
        let element = self.quick_type(&mut rest)?;
        self.quick_pointer(&mut rest)?;
        if rest.0.starts_with(b", i32 0,") {
            rest.skip(", i32 0".len())?;
            let (zero, end) = (self.function.splat(Type::int(32), 0), self.offset(rest));
            self.function.push_use(zero, end - 1..end);
        } else {
            self.quick_index(&mut rest)?;
        }
        if !{ rest }.eat(b", i") {
            return self.finish_gep::<2>(flags, element, rest);
        }
        self.quick_index(&mut rest)?;
        self.finish_gep::<3>(flags, element, rest)
    }

    /// `, i64 a`, or the same of `i32`.
    #[inline(always)]
    fn quick_index(&mut self, rest: &mut Rest<'m>) -> Option<()> {
        let width = if rest.eat(b", i32 ") { 32 } else { rest.past(b", i64 ").map(|()| 64)? };
        let start = *rest;
        match rest.short_number() {
            Some(number) => self.use_number(Type::int(width), number, start, *rest),
            None => return self.quick_operand(rest, Type::int(width)),
        };
        Some(())
    }

    #[inline(always)]
    fn finish_gep<const N: usize>(
        &mut self,
        flags: Flags,
        element: Type,
        mut rest: Rest<'m>,
    ) -> Option<Rest<'m>> {
        let ty = self.function.types.get_mut().pointer;
        self.state = State::REMOVABLE;
        self.quick_attachments(&mut rest, (Op::Gep.into(), ty))?;
        let end = self.offset(rest);
        rest.next_line()?;
        let operands = self.function.uses.last_chunk::<N>()?.each_ref().map(|it| it.value);
        // This may add constants, which must come before the instruction's own node.
        let head = self.gep_of(flags, element, ty, ty, &operands);
        self.add(head, N, end).map(|()| rest)
    }

    /// `T a, b`.
    #[inline(always)]
    fn quick_pair(&mut self, rest: &mut Rest<'m>) -> Option<Type> {
        let ty = self.quick_typed(rest)?;
        rest.past(b", ")?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        self.quick_operand(rest, ty).map(|()| ty)
    }

    #[inline(always)]
    pub(super) fn quick_binary(&mut self, op: Op, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let operation = flagged(op, &mut rest)?;
        let ty = self.quick_pair(&mut rest)?;
        let fits = match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem => {
                ty.kind() == Kind::Float && self.function.is_standard(op, ty, ty)
            }
            _ => ty.is_int(),
        };
        fits.then_some(())?;
        self.finish((operation, ty), 2, rest)
    }

    #[inline(always)]
    pub(super) fn quick_compare(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let flags = flag(&mut rest, b"samesign ", Flags::SAMESIGN);
        let pred = rest.word(&PREDICATES)?;
        let ty = self.quick_pair(&mut rest)?;
        matches!(ty.kind(), Kind::Int | Kind::Ptr).then_some(())?;
        let head = (Operation { op: Op::ICmp, pred, flags }, Type::BOOL.with_lanes(ty.lanes()));
        self.finish(head, 2, rest)
    }

    #[inline(always)]
    pub(super) fn quick_cast(&mut self, op: Op, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let operation = flagged(op, &mut rest)?;
        let from = self.quick_typed(&mut rest)?;
        rest.past(b" to ")?;
        let to = self.quick_type(&mut rest)?;
        let is_usual = to.is_int()
            && to.lanes() == from.lanes()
            && match op {
                Op::ZExt | Op::SExt => from.is_int() && to.width() > from.width(),
                Op::Trunc => from.is_int() && to.width() < from.width(),
                _ => op == Op::PtrToInt && from.kind() == Kind::Ptr,
            };
        (is_usual || self.is_as_written(operation, to, 1)).then_some(())?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        self.finish((operation, to), 1, rest)
    }

    /// Whether an instruction on the last `count` operands is right, and means `operation`.
    #[inline(never)]
    fn is_as_written(&self, operation: Operation, ty: Type, count: usize) -> bool {
        let checked = self.checked(operation, ty, self.function.uses.len() - count, 0);
        checked.is_ok_and(|checked| checked == operation && checked.op != Op::Other)
    }

    #[inline(always)]
    pub(super) fn quick_select(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let condition = self.quick_typed(&mut rest)?;
        rest.past(b", ")?;
        let ty = self.quick_typed(&mut rest)?;
        rest.past(b", ")?;
        (self.quick_typed(&mut rest)? == ty).then_some(())?;
        (condition == Type::BOOL || self.is_as_written(Op::Select.into(), ty, 3)).then_some(())?;
        (self.state, self.detail) = (State::REMOVABLE, 0);
        self.finish_any((Op::Select.into(), ty), 3, rest)
    }

    #[inline(never)]
    pub(super) fn quick_alloca(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let element = self.quick_type(&mut rest)?;
        rest.past(b", align ")?;
        (self.state, self.detail) = (State::empty(), 0);
        let head = self.stack_slot(element, 0, rest.short_number()?.into());
        self.finish_any(head, 0, rest)
    }

    /// From its keyword.
    #[inline(never)]
    pub(super) fn quick_rare(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let form = form(&mut rest)?;
        let first = self.function.uses.len();
        (self.state, self.detail) = (State::REMOVABLE, 0);
        let (operation, ty) = match form {
            Form::Tail => {
                rest.past(b"call ")?;
                self.must_return = false;
                return self.quick_call(rest);
            }
            Form::Member(op) => (op.into(), self.quick_member(op, &mut rest)?),
            Form::Unary(op) => (flagged(op, &mut rest)?, self.quick_typed(&mut rest)?),
            Form::Compare(op) => {
                let (operation, length) = (flagged(op, &mut rest)?, swar::name_end(rest.0, 0));
                let pred = predicate(op, &rest.0[..length])?;
                rest.skip(length).and_then(|()| rest.past(b" "))?;
                let lanes =
                    self.quick_pair(&mut rest).filter(|ty| ty.kind() == Kind::Float)?.lanes();
                (Operation { pred, ..operation }, Type::BOOL.with_lanes(lanes))
            }
            Form::Listed(op, count) => {
                let mut operands = [self.quick_typed(&mut rest)?; 3];
                for operand in &mut operands[1..count.into()] {
                    rest.past(b", ")?;
                    *operand = self.quick_typed(&mut rest)?;
                }
                (op.into(), self.listed_result(op, operands)?)
            }
            _ => return None,
        };
        let count = self.function.uses.len() - first;
        let is_checked = matches!(form, Form::Member(_));
        (is_checked || self.is_as_written(operation, ty, count)).then_some(())?;
        (!self.function.types.get_mut().is_restricted(ty)).then_some(())?;
        self.finish_any((operation, ty), count, rest)
    }

    /// The type that an `extractvalue` or an `insertvalue` with one index makes.
    #[inline(always)]
    fn quick_member(&mut self, op: Op, rest: &mut Rest<'m>) -> Option<Type> {
        let (whole, mut inserted) = (self.quick_typed(rest)?, None);
        if op == Op::InsertValue {
            rest.past(b", ")?;
            inserted = Some(self.quick_typed(rest)?);
        }
        rest.past(b", ")?;
        let index = rest.short_number()?;
        // With more indices, this one is no constant of the function.
        (rest.0.starts_with(b", !") || { *rest }.next_line().is_some()).then_some(())?;
        let part = self.function.types.get_mut().member(whole, index.into()).ok()??;
        inserted.is_none_or(|inserted| inserted == part).then_some(())?;
        let index = self.function.splat(Type::int(32), index.into());
        self.function.push_use(index, 0..0);
        Some(inserted.map_or(part, |_| whole))
    }
}
