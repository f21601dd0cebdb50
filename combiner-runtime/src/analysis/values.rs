//! The bounds of a value, from what defines it.

use ops::{Declared, Fact, Flags, Kind, Lane, Op, Operation};
use transfer::{Bounds, Span, integers, shifts};

use super::Query;
use super::store::{Known, Step};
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
        let known = self.known(value);
        self.tables.store[known]
    }

    /// Whether only one number is within the bounds of `value`.
    #[inline(always)]
    pub fn is_pinned(&mut self, value: H::Value) -> bool {
        let known = self.known(value);
        self.is_exact(known)
    }

    #[inline(always)]
    pub(super) fn is_exact(&self, known: Known) -> bool {
        !known.is_any() && self.tables.store[known].constant().is_some()
    }

    /// The name of its bounds.
    #[inline(always)]
    pub fn known(&mut self, value: H::Value) -> Known {
        let known = self.tables.cache.current(self.host.index(value), self.reader);
        known.unwrap_or_else(|| self.known_anew(value))
    }

    #[inline(never)]
    fn known_anew(&mut self, value: H::Value) -> Known {
        let ty = self.host.ty(value);
        let known = match self.host.op(value) {
            Op::Const => match self.host.word(value) {
                Some(word) => self.tables.store.exactly(ty.width(), word),
                None => self.of_lanes(value),
            },
            Op::Opaque if !ty.is_int() => return self.find(value),
            Op::Load | Op::Other | Op::Opaque => {
                let known = self.with_declared(value, Known::any(ty.width()));
                // Of most values nothing is known, and what rests on that cannot become false.
                if !known.is_any() {
                    self.note(value);
                    return self.tables.cache.keep(self.host.index(value), known, true);
                }
                known
            }
            _ => return self.find(value),
        };
        self.tables.cache.keep(self.host.index(value), known, false)
    }

    /// Whether its bounds do not come from operands.
    #[inline]
    pub(super) fn is_leaf(&self, value: H::Value) -> bool {
        let op = self.host.op(value);
        !op.is_computed() && op != Op::Phi
    }

    #[inline(never)]
    fn find(&mut self, value: H::Value) -> Known {
        let (operation, any) =
            (self.host.operation(value), Known::any(self.host.ty(value).width()));
        self.note(value);
        let (depth, reader, mut known) = (self.depth, self.reader, any);
        if depth > GLANCE {
            self.reader = Some(value);
        }
        if depth > 0 && (operation.op != Op::Phi || depth > GLANCE) {
            self.depth = depth - 1;
            known = self.of_definition(value, operation, any);
        }
        (self.depth, self.reader) = (depth, reader);
        if !operation.op.is_computed() || operation.flags.contains(Flags::RANGE) {
            known = self.with_declared(value, known);
        }
        if depth > GLANCE {
            self.tables.cache.keep(self.host.index(value), known, true);
        }
        known
    }

    #[inline(always)]
    fn with_declared(&mut self, value: H::Value, known: Known) -> Known {
        match self.host.declared(value) {
            Declared { non_null: false, range: None, .. } => known,
            declared => self.within(&declared, known),
        }
    }

    #[inline(never)]
    fn within(&mut self, &Declared { non_null, range, .. }: &Declared, mut known: Known) -> Known {
        let store = &mut self.tables.store;
        if non_null {
            known = store.after(Step::NonZero, [known, Known::NONE, Known::NONE]);
        }
        range.map_or(known, |(low, high)| {
            store.refined(known, |bounds| bounds.with_span(Span::new(bounds.width, low, high)))
        })
    }

    #[cold]
    #[inline(never)]
    fn of_lanes(&mut self, constant: H::Value) -> Known {
        let width = self.host.ty(constant).width();
        let of_lane = |lane| match lane {
            Lane::Bits(bits) => Some(Bounds::exactly(width, bits)),
            Lane::Undef => Some(Bounds::unknown(width)),
            Lane::Poison => None,
        };
        let lanes = self.host.lanes(constant).filter_map(of_lane);
        let all = lanes.reduce(|all, lane| all.join(&lane));
        all.map_or(Known::any(width), |all| self.tables.store.name(all))
    }

    /// The bounds of an operand, where its user reads it.
    #[inline(always)]
    fn of_operand(&mut self, user: H::Value, index: usize) -> Known {
        self.known_at(self.host.operand(user, index), user)
    }

    #[inline(always)]
    fn of_definition(&mut self, value: H::Value, operation: Operation, any: Known) -> Known {
        use Op::*;
        match operation.op {
            Trunc | ZExt | SExt | PtrToInt | IntToPtr | Ctpop | BSwap | BitReverse => {
                let a = self.of_operand(value, 0);
                self.tables.store.after(Step::Result(operation), [a, Known::NONE, any])
            }
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor
            | ICmp | Abs | SMin | SMax | UMin | UMax | SCmp | UCmp | Ctlz | Cttz | UAddSat
            | SAddSat | USubSat | SSubSat | UShlSat => {
                let [x, y] = self.host.operands(value);
                if !self.host.is_numeric(x) {
                    return any;
                }
                let (a, b) = (self.known_at(x, value), self.known_at(y, value));
                let known = self.tables.store.after(Step::Result(operation), [a, b, any]);
                if operation.op == And && !self.is_exact(b) && self.is_lowest_bit(x, y) {
                    return self.tables.store.refined(known, |bounds| bounds.with_sparse(true));
                }
                known
            }
            Select => self.of_select(value).unwrap_or(any),
            Phi => self.of_phi(value).unwrap_or(any),
            Gep | Alloca | Opaque if self.host.ty(value).kind() == Kind::Ptr => {
                self.of_address(value, operation, any)
            }
            op => self.of_rare_definition(value, op, any),
        }
    }

    #[inline(never)]
    fn of_rare_definition(&mut self, value: H::Value, op: Op, any: Known) -> Known {
        match op {
            Op::FShl | Op::FShr => self.of_funnel(value, op),
            Op::Freeze if self.is_well_defined(self.host.operand(value, 0)) => {
                self.of_operand(value, 0)
            }
            Op::ExtractElement | Op::Reverse | Op::InsertElement | Op::ShuffleVector => {
                self.of_moves(value).unwrap_or(any)
            }
            Op::ExtractValue => self.of_field(value, any).unwrap_or(any),
            Op::BitCast => self.of_float_bits(self.host.operand(value, 0), any),
            _ => any,
        }
    }

    fn of_funnel(&mut self, value: H::Value, op: Op) -> Known {
        let operands = [0, 1, 2].map(|index| self.of_operand(value, index));
        let known = self.tables.store.after(Step::Funnel(op), operands);
        let (high, [x, y]) = (self.tables.store[operands[0]], self.host.operands(value));
        match x == y && (high.sparse || high.ulo != 0) && self.is_not_undef(x) {
            true => self.tables.store.refined(known, |bounds| bounds.meet(&shifts::rotated(&high))),
            false => known,
        }
    }

    fn of_moves(&mut self, value: H::Value) -> Option<Known> {
        self.host.lane_sources(value).into_iter().fold(None, |all, source| {
            let next = self.known(source);
            Some(self.tables.store.join(all.unwrap_or(next), next))
        })
    }

    /// The bounds of an instruction that follow from those of its operands alone.
    pub fn by_transfer(&mut self, value: H::Value) -> Option<Bounds> {
        let (operation, any) =
            (self.host.operation(value), Known::any(self.host.ty(value).width()));
        let is_plain = operation.op < Op::FNeg
            && !matches!(operation.op, Op::Select | Op::Freeze)
            && (0..self.host.operand_count(value))
                .all(|at| self.host.ty(self.host.operand(value, at)).is_int());
        let known = is_plain.then(|| self.of_definition(value, operation, any))?;
        Some(self.tables.store[known])
    }

    /// Whether one is the other's negation, so that their `and` has one bit at most.
    #[inline(never)]
    fn is_lowest_bit(&mut self, a: H::Value, b: H::Value) -> bool {
        [(a, b), (b, a)]
            .into_iter()
            .any(|(x, minus)| self.host.negated(minus) == Some(x) && self.is_not_undef(x))
    }

    #[inline(never)]
    fn of_select(&mut self, select: H::Value) -> Option<Known> {
        let ([condition, yes, no], mut all) = (self.host.operands(select), None);
        for (arm, truth) in [(yes, true), (no, false)] {
            if self.host.is_poison(arm) {
                continue;
            }
            let mut known = self.known_at(arm, select);
            if !self.is_exact(known)
                && let learnt = self.narrow(arm, known, condition, truth)
                && learnt != known
                && self.is_not_undef(arm)
            {
                known = learnt;
            }
            all = Some(self.tables.store.join(all.unwrap_or(known), known));
        }
        all
    }

    #[inline(never)]
    fn of_phi(&mut self, phi: H::Value) -> Option<Known> {
        let (count, mut all) = (self.host.operand_count(phi), None);
        if count > MAX_INCOMING {
            return None;
        }
        for index in 0..count {
            let incoming = self.host.operand(phi, index);
            if incoming != phi && !self.host.is_poison(incoming) {
                let next = self.known_on_edge(phi, index, incoming);
                if all.insert(self.tables.store.join(all.unwrap_or(next), next)).is_any() {
                    break;
                }
            }
        }
        let stepped = if count == 2 { self.of_recurrence(phi) } else { None };
        let Some(stepped) = stepped.filter(|stepped| !stepped.is_any()) else { return all };
        Some(self.tables.store.after(Step::Meet, [all?, stepped, Known::NONE]))
    }

    fn of_recurrence(&mut self, phi: H::Value) -> Option<Known> {
        let incoming = self.host.operands::<2>(phi);
        (0..2).find_map(|index| {
            let (next, operation) = (incoming[index], self.host.operation(incoming[index]));
            if operation.op > Op::Or {
                return None;
            }
            let step = match self.host.operands(next) {
                [x, step] if x == phi => step,
                [step, x] if x == phi && operation.op.commutes() => step,
                _ => return None,
            };
            self.note(next);
            let start = self.known_on_edge(phi, 1 - index, incoming[1 - index]);
            self.depth = self.depth.min(GLANCE);
            let step = self.known(step);
            Some(self.tables.store.after(Step::Recurrence(operation), [start, step, Known::NONE]))
        })
    }

    fn of_field(&mut self, extract: H::Value, any: Known) -> Option<Known> {
        let [pair, field] = self.host.operands(extract);
        let (op, flag) = self.host.operation(pair).op.checked_arithmetic()?;
        self.note(pair);
        let (a, b) = (self.of_operand(pair, 0), self.of_operand(pair, 1));
        let store = &mut self.tables.store;
        if self.host.splat(field)?.is_true() {
            store.follows(Fact::NoWrap(op, flag), a, b).then(|| store.exactly(1, 0))
        } else {
            Some(store.after(Step::Result(op.into()), [a, b, any]))
        }
    }

    fn of_float_bits(&mut self, source: H::Value, any: Known) -> Known {
        let ty = self.host.ty(source);
        let is_clear = ty.kind() == Kind::Float
            && Known::any(ty.width()) == any
            && self.classes(source).show(Fact::SignClear);
        if is_clear {
            self.tables.store.refined(any, |all| all.with_signed(0, all.shi))
        } else {
            any
        }
    }

    #[inline(never)]
    fn of_address(&mut self, pointer: H::Value, operation: Operation, any: Known) -> Known {
        let ty = self.host.ty(pointer);
        let (known, is_non_null) = if operation.op == Op::Gep {
            let base =
                integers::stays_non_null(operation.flags).then(|| self.of_operand(pointer, 0));
            (any, base.is_some_and(|base| self.tables.store[base].ulo != 0))
        } else if let Some(object) = self.host.object(pointer) {
            let aligned = integers::aligned(ty.width(), object.align.into()).tightened();
            let exists = object.distinct || operation.op == Op::Alloca;
            (self.tables.store.name(aligned), exists && !self.host.null_is_valid(ty))
        } else {
            return any;
        };
        match is_non_null {
            true => self.tables.store.after(Step::NonZero, [known, Known::NONE, Known::NONE]),
            false => known,
        }
    }
}
