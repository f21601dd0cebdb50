//! The bounds of a value, from what defines it.

use ops::{Fact, Flags, Kind, Lane, Op, Operation};
use transfer::{Bounds, Integer, Span, Word, integers, shifts};

use super::Query;
use super::cache::Place;
use crate::Host;
use crate::inspect::Inspect;

/// How many definitions deep one question goes. Answers are kept, so the next goes deeper.
pub(super) const DEPTH: u32 = 24;
/// With this much depth left or less, an answer is too poor to keep. A phi looks only so far along
/// a back edge, which is what ends the walk around a loop.
pub(super) const GLANCE: u32 = 2;
/// A phi with more incoming values than this is unknown.
const MAX_INCOMING: usize = 32;

impl<H: Host> Query<'_, H> {
    /// The bounds of an integer or a pointer, wherever it is used.
    #[inline(never)]
    pub fn bounds(&mut self, value: H::Value) -> Bounds {
        self.sized(value)
    }

    /// Whether `value` needs more than 64 bits.
    #[inline]
    pub(super) fn is_wide(&self, value: H::Value) -> bool {
        self.host.ty(value).width() > u64::BITS
    }

    /// Whether only one number is within the bounds of `value`.
    #[inline(never)]
    pub fn is_pinned(&mut self, value: H::Value) -> bool {
        match self.is_wide(value) {
            true => self.bounds(value).constant().is_some(),
            false => self.sized::<u64>(value).constant().is_some(),
        }
    }

    /// The same bounds, in any word that holds them.
    #[inline(always)]
    pub(super) fn sized<W: Word>(&mut self, value: H::Value) -> Bounds<W> {
        if W::IS_WIDE && self.is_wide(value) {
            return self.of_wide(value).resized();
        }
        let place = self.place_of(value);
        self.tables.cache.narrow(place).resized()
    }

    /// Where the bounds of a value of up to 64 bits are, until the next are asked for.
    #[inline(always)]
    pub(super) fn place_of(&mut self, value: H::Value) -> Place {
        debug_assert!(!self.is_wide(value));
        let place = self.tables.cache.current(self.host.index(value), self.reader);
        place.unwrap_or_else(|| self.place_anew(value))
    }

    #[inline(never)]
    fn place_anew(&mut self, value: H::Value) -> Place {
        let (index, width) = (self.host.index(value), self.host.ty(value).width());
        if self.host.op(value) == Op::Const {
            self.tables.cache.keep_constant(index, self.of_constant(value))
        } else if self.is_blank(value) {
            self.tables.cache.keep_unknown(index, width)
        } else {
            self.place_found(value)
        }
    }

    #[inline(never)]
    fn place_found(&mut self, value: H::Value) -> Place {
        let bounds = self.find(value);
        match self.depth > GLANCE {
            true => self.tables.cache.keep_narrow(self.host.index(value), value, bounds),
            false => self.tables.cache.pass_on(bounds),
        }
    }

    #[cold]
    #[inline(never)]
    fn of_wide(&mut self, value: H::Value) -> Bounds {
        let index = self.host.index(value);
        if self.host.op(value) == Op::Const {
            return self.of_constant(value);
        }
        if let Some(place) = self.tables.cache.current(index, self.reader) {
            return self.tables.cache.wide(place);
        }
        let bounds = self.find(value);
        if self.depth > GLANCE {
            self.tables.cache.keep_wide(index, value, bounds);
        }
        bounds
    }

    /// Whether nothing says anything of it. Most values are so, and what rests on knowing nothing
    /// cannot become false.
    #[inline]
    fn is_blank(&self, value: H::Value) -> bool {
        let op = self.host.op(value);
        (matches!(op, Op::Load | Op::Other) || op == Op::Opaque && self.host.ty(value).is_int())
            && !self.is_stated(value)
    }

    #[inline]
    fn is_stated(&self, value: H::Value) -> bool {
        let declared = self.host.declared(value);
        declared.non_null || declared.range.is_some()
    }

    /// Whether its bounds do not come from operands.
    #[inline]
    pub(super) fn is_leaf(&self, value: H::Value) -> bool {
        let op = self.host.op(value);
        !op.is_computed() && op != Op::Phi
    }

    #[inline(always)]
    fn find<W: Word>(&mut self, value: H::Value) -> Bounds<W> {
        self.note(value);
        let operation = self.host.operation(value);
        let (depth, reader, index) = (self.depth, self.reader, self.host.index(value));
        let any = Bounds::<W>::unknown(self.host.ty(value).width());
        let mut bounds = any;
        if depth > GLANCE {
            self.reader = Some(index as u32);
        }
        if depth > 0 && (operation.op != Op::Phi || depth > GLANCE) {
            self.depth = depth - 1;
            bounds = self.of_definition(value, operation, any);
        }
        (self.depth, self.reader) = (depth, reader);
        if !operation.op.is_computed() || operation.flags.contains(Flags::RANGE) {
            self.add_stated(value, &mut bounds);
        }
        if !bounds.is_unknown() {
            bounds.tighten();
        }
        bounds
    }

    #[inline(never)]
    fn add_stated<W: Word>(&self, value: H::Value, bounds: &mut Bounds<W>) {
        let declared = self.host.declared(value);
        *bounds = bounds.with_non_zero(declared.non_null);
        if let Some((low, high)) = declared.range {
            *bounds = bounds.with_span(Span::new(bounds.width, W::wrapped(low), W::wrapped(high)));
        }
    }

    #[inline]
    fn of_constant<W: Word>(&self, constant: H::Value) -> Bounds<W> {
        let width = self.host.ty(constant).width();
        match self.host.only_lane(constant) {
            Some(Lane::Bits(bits)) => Bounds::exactly(width, W::wrapped(bits)),
            _ => self.of_lanes(constant, width).resized(),
        }
    }

    #[cold]
    #[inline(never)]
    fn of_lanes(&self, constant: H::Value, width: u32) -> Bounds {
        let of_lane = |lane| match lane {
            Lane::Bits(bits) => Some(Bounds::exactly(width, bits)),
            Lane::Undef => Some(Bounds::unknown(width)),
            Lane::Poison => None,
        };
        let lanes = self.host.lanes(constant).filter_map(of_lane);
        lanes.reduce(|all, lane| all.join(&lane)).unwrap_or_else(|| Bounds::unknown(width))
    }

    /// The bounds of an operand, where its user reads it.
    #[inline(always)]
    fn of_operand<W: Word>(&mut self, user: H::Value, index: usize) -> Bounds<W> {
        self.sized_at::<W>(self.host.operand(user, index), user)
    }

    #[inline]
    fn of_definition<W: Word>(
        &mut self,
        value: H::Value,
        operation: Operation,
        any: Bounds<W>,
    ) -> Bounds<W> {
        use Op::*;
        let width = any.width;
        match operation.op {
            Trunc | IntToPtr | ICmp | SCmp | UCmp | ExtractValue
                if !W::IS_WIDE && self.is_wide(self.host.operand(value, 0)) =>
            {
                self.of_wide_operand(value, operation, width).resized()
            }
            Trunc | ZExt | SExt | PtrToInt | IntToPtr | Ctpop | BSwap | BitReverse => {
                integers::unary(operation, width, &self.of_operand::<W>(value, 0))
            }
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor
            | ICmp | Abs | SMin | SMax | UMin | UMax | SCmp | UCmp | Ctlz | Cttz | UAddSat
            | SAddSat | USubSat | SSubSat | UShlSat
                if self.host.is_numeric(self.host.operand(value, 0)) =>
            {
                let (a, b) = (self.of_operand::<W>(value, 0), self.of_operand::<W>(value, 1));
                let bounds = integers::binary(operation, width, &a, &b);
                bounds.with_sparse(operation.op == And && self.is_lowest_bit(value))
            }
            FShl | FShr => self.of_funnel(value, operation.op),
            Select => self.of_select(value).unwrap_or(any),
            Phi => self.of_phi(value).unwrap_or(any),
            Freeze if self.is_well_defined(self.host.operand(value, 0)) => {
                self.of_operand::<W>(value, 0)
            }
            ExtractElement | Reverse | InsertElement | ShuffleVector => {
                self.of_moves(value).unwrap_or(any)
            }
            ExtractValue => self.of_field(value, any).unwrap_or(any),
            BitCast => self.of_float_bits(self.host.operand(value, 0), any),
            Gep | Alloca | Opaque if self.host.ty(value).kind() == Kind::Ptr => {
                self.of_address(value, operation, any)
            }
            _ => any,
        }
    }

    #[cold]
    #[inline(never)]
    fn of_wide_operand(&mut self, value: H::Value, operation: Operation, width: u32) -> Bounds {
        self.of_definition(value, operation, Bounds::unknown(width)).tightened()
    }

    #[inline(never)]
    fn of_funnel<W: Word>(&mut self, value: H::Value, op: Op) -> Bounds<W> {
        let [high, low, amount] = [0, 1, 2].map(|index| self.of_operand::<W>(value, index));
        let (bounds, [x, y]) =
            (shifts::funnel(op, &high, &low, &amount), self.host.operands(value));
        let rotates = x == y && (high.sparse || high.ulo.is_set()) && self.is_not_undef(x);
        if rotates { bounds.meet(&shifts::rotated(&high)) } else { bounds }
    }

    #[inline(never)]
    fn of_moves<W: Word>(&mut self, value: H::Value) -> Option<Bounds<W>> {
        let each = self.host.lane_sources(value).into_iter().map(|source| self.sized::<W>(source));
        each.reduce(|all, next| all.join(&next))
    }

    /// The bounds of an instruction that follow from those of its operands alone.
    pub fn by_transfer(&mut self, value: H::Value) -> Option<Bounds> {
        let (operation, any) =
            (self.host.operation(value), Bounds::unknown(self.host.ty(value).width()));
        let is_plain = operation.op < Op::FNeg
            && !matches!(operation.op, Op::Select | Op::Freeze)
            && (0..self.host.operand_count(value))
                .all(|at| self.host.ty(self.host.operand(value, at)).is_int());
        is_plain.then(|| self.of_definition(value, operation, any).tightened())
    }

    /// Whether an `and` is `x & -x`.
    #[inline(never)]
    fn is_lowest_bit(&mut self, and: H::Value) -> bool {
        let [a, b] = self.host.operands(and);
        [(a, b), (b, a)]
            .into_iter()
            .any(|(x, minus)| self.host.negated(minus) == Some(x) && self.is_not_undef(x))
    }

    #[inline(never)]
    fn of_select<W: Word>(&mut self, select: H::Value) -> Option<Bounds<W>> {
        let [condition, yes, no] = self.host.operands(select);
        let arms = [(yes, true), (no, false)].map(|(arm, truth)| {
            if self.host.is_poison(arm) {
                return None;
            }
            let bounds = self.sized_at::<W>(arm, select);
            if bounds.constant().is_some() {
                return Some(bounds);
            }
            let mut learnt = bounds;
            self.narrow(arm, &mut learnt, condition, truth);
            Some(if learnt != bounds && self.is_not_undef(arm) { learnt } else { bounds })
        });
        arms.into_iter().flatten().reduce(|yes, no| yes.join(&no))
    }

    #[inline(never)]
    fn of_phi<W: Word>(&mut self, phi: H::Value) -> Option<Bounds<W>> {
        let count = self.host.operand_count(phi);
        if count > MAX_INCOMING {
            return None;
        }
        let mut all: Option<Bounds<W>> = None;
        let any = Bounds::<W>::unknown(self.host.ty(phi).width());
        for index in 0..count {
            let incoming = self.host.operand(phi, index);
            if incoming != phi && !self.host.is_poison(incoming) {
                let next = self.bounds_on_edge(phi, index);
                all = Some(all.map_or(next, |all| all.join(&next)));
                if all.as_ref().is_some_and(Bounds::is_unknown) {
                    break;
                }
            }
        }
        let stepped = if count == 2 { self.of_recurrence(phi) } else { None };
        Some(all?.meet(&stepped.unwrap_or(any)))
    }

    fn of_recurrence<W: Word>(&mut self, phi: H::Value) -> Option<Bounds<W>> {
        (0..2).find_map(|index| {
            let next = self.host.operand(phi, index);
            let operation = self.host.operation(next);
            if operation.op > Op::Or {
                return None;
            }
            let step = match self.host.operands(next) {
                [x, step] if x == phi => step,
                [step, x] if x == phi && operation.op.commutes() => step,
                _ => return None,
            };
            self.note(next);
            let start = self.bounds_on_edge::<W>(phi, 1 - index);
            self.depth = self.depth.min(GLANCE);
            let step = self.sized::<W>(step);
            Some(integers::recurrence(operation, &start, &step))
        })
    }

    #[inline(never)]
    fn of_field<W: Word>(&mut self, extract: H::Value, any: Bounds<W>) -> Option<Bounds<W>> {
        let [pair, field] = self.host.operands(extract);
        let (op, flag) = self.host.operation(pair).op.checked_arithmetic()?;
        self.note(pair);
        let (a, b) = (self.of_operand::<W>(pair, 0), self.of_operand::<W>(pair, 1));
        if self.host.splat(field)?.is_true() {
            integers::no_wrap(op, flag, &a, &b).then(|| Bounds::exactly(1, W::ZERO))
        } else {
            Some(integers::binary(op.into(), any.width, &a, &b))
        }
    }

    #[inline(never)]
    fn of_float_bits<W: Word>(&mut self, source: H::Value, any: Bounds<W>) -> Bounds<W> {
        let ty = self.host.ty(source);
        let is_clear = ty.kind() == Kind::Float
            && ty.width() == any.width
            && self.classes(source).show(Fact::SignClear);
        if is_clear { any.with_signed(Integer::ZERO, any.shi) } else { any }
    }

    #[inline(never)]
    fn of_address<W: Word>(
        &mut self,
        pointer: H::Value,
        operation: Operation,
        any: Bounds<W>,
    ) -> Bounds<W> {
        if operation.op != Op::Gep
            && let Some(object) = self.host.object(pointer)
        {
            let exists = object.distinct || operation.op == Op::Alloca;
            let non_null = exists && !self.host.null_is_valid(self.host.ty(pointer));
            let align = W::wrapped(object.align.into());
            return integers::aligned(any.width, align).with_non_zero(non_null);
        }
        if operation.op != Op::Gep || !integers::stays_non_null(operation.flags) {
            return any;
        }
        any.with_non_zero(self.of_operand::<W>(pointer, 0).ulo.is_set())
    }
}
