//! Checking an instruction against its operation's signature, which all later code trusts.

use ops::{Flags, Kind, Lane, Op, Operation, Relation, Slot, Type, TypeSet};

use super::Reader;
use crate::error::{Parsed, fault};

/// Whether `set` has types of this kind. Widths do not matter: the sets say what is proved, which
/// is less than what is valid.
#[inline]
fn has_kind(set: &TypeSet, kind: Kind) -> bool {
    match kind {
        Kind::Int => set.ints != 0,
        Kind::Float => set.floats != 0,
        Kind::Ptr => set.ptrs != 0,
        _ => false,
    }
}

impl Reader<'_, '_> {
    /// The types of the operands read since `first`.
    #[inline]
    pub(super) fn operand_types(&self, first: usize) -> impl Iterator<Item = Type> {
        self.function.uses[first..].iter().map(|operand| self.function.nodes[operand.value].ty)
    }

    /// `operation` if the instruction means just that, and [`Op::Other`] if it is beyond [`ops`].
    pub(super) fn checked(
        &self,
        operation: Operation,
        ty: Type,
        first: usize,
        start: usize,
    ) -> Parsed<Operation> {
        let op = operation.op;
        let Some(signature) = op.signature() else { return Ok(Op::Other.into()) };
        let types = self.function.types.borrow();
        let mut operands = self.operand_types(first);
        let operand = operands.next().unwrap_or(ty);
        let is_plain = |ty: Type| ty.kind() != Kind::Opaque;
        let (valid, known) = match op {
            Op::Freeze => (true, true),
            Op::Select => {
                let condition = types.as_vector(operand).map(|v| (v.count, v.scalable, v.element));
                let lanes = types.as_vector(ty).map(|v| (v.count, v.scalable, Type::BOOL));
                let valid = operand == Type::BOOL || condition.is_some() && condition == lanes;
                (valid && operands.all(|arm| arm == ty), operand == Type::BOOL || is_plain(ty))
            }
            _ if is_plain(ty) && is_plain(operand) && operands.all(is_plain) => {
                (self.fits(op, ty, first), self.function.is_standard(op, ty, operand))
            }
            _ => (
                op == Op::BitCast
                    || op.crosses_lanes()
                    || has_kind(&signature.t, types.class(operand)),
                false,
            ),
        };
        if !valid {
            let operands: Vec<String> =
                self.operand_types(first).map(|ty| types.show(ty)).collect();
            let (name, operands, ty) = (op.name(), operands.join(", "), types.show(ty));
            return fault(
                start,
                format!("`{name}` cannot make {ty} from these operands ({operands})"),
            );
        }
        if !operation.flags.is_empty() {
            let is_float =
                op != Op::Select || !matches!(ty.kind(), Kind::Int | Kind::Ptr | Kind::Pair);
            let stray = operation.flags - if is_float { op.flags() } else { Flags::NONE };
            if !stray.is_empty() {
                return fault(start, format!("this `{}` cannot be{stray}", op.name()));
            }
        }
        if known {
            return Ok(operation);
        }
        let is_number = |ty: Type| matches!(ty.kind(), Kind::Int | Kind::Float);
        let is_big = op == Op::BitCast
            && is_number(ty)
            && is_number(operand)
            && self.function.is_standard(Op::BitCastBig, ty, operand);
        Ok(if is_big { Op::BitCastBig } else { Op::Other }.into())
    }

    /// Whether the operands since `first`, none of an opaque type, suit `op` and its result.
    pub(super) fn fits(&self, op: Op, result: Type, first: usize) -> bool {
        let (function, operands) = (&*self.function, &self.function.uses[first..]);
        let Some(signature) = op.signature().filter(|it| it.operands.len() == operands.len())
        else {
            return false;
        };
        let t = function.nodes[operands[op.naming_operand()].value].ty;
        let (width, lanes) = (t.width(), t.lanes());
        let operands_fit = signature.operands.iter().zip(operands).all(|(slot, operand)| {
            let ty = function.nodes[operand.value].ty;
            match slot {
                Slot::Element => ty == t.scalar(),
                Slot::U => {
                    ty == Type::int(if op == Op::Ldexp { 32 } else { width }).with_lanes(lanes)
                }
                Slot::Index => ty.is_int() && !ty.lanes().is_vector(),
                &Slot::Immediate(bits) => {
                    let limit = op.greatest_immediate(t).unwrap_or(0);
                    ty == Type::int(bits)
                        && function.bits(operand.value).is_some_and(|n| n <= limit.into())
                }
                Slot::Mask => {
                    let limit = if lanes.is_scalable() { 1 } else { 2 * lanes.count() as u128 };
                    let mask = function.lanes_of(operand.value);
                    ty.scalar() == Type::int(32)
                        && ty.lanes().is_scalable() == lanes.is_scalable()
                        && !mask.is_empty()
                        && mask.iter().all(|&lane| !matches!(lane, Lane::Bits(n) if n >= limit))
                }
                _ => ty == t,
            }
        });
        let result_fits = match signature.result {
            Slot::T => result == t,
            Slot::Pair => t.is_int() && result == t.pair(),
            Slot::U => {
                has_kind(&signature.u, result.kind())
                    && match signature.relation {
                        Relation::Free => result.lanes() == lanes,
                        Relation::AsWide => result.lanes() == lanes && result.width() == width,
                        Relation::Narrower => result.lanes() == lanes && result.width() < width,
                        Relation::Wider => result.lanes() == lanes && result.width() > width,
                        Relation::SameSize => {
                            result.size() == t.size()
                                && result.lanes().is_scalable() == lanes.is_scalable()
                                && (result.kind() != Kind::Ptr && t.kind() != Kind::Ptr
                                    || result.scalar() == t.scalar())
                        }
                    }
            }
            _ => true,
        };
        let is_special_fit = match op {
            Op::BSwap => width % 16 == 0,
            Op::SCmp | Op::UCmp => result.width() > 1,
            Op::IsFpClass => result == Type::BOOL.with_lanes(lanes),
            _ if op.reduced().is_some() => lanes.is_vector() && result == t.scalar(),
            Op::Reverse => lanes.is_vector(),
            Op::Perm | Op::CubeId | Op::CubeMa | Op::CubeSc | Op::CubeTc | Op::FmaLegacy => {
                t.size() == 32 && !lanes.is_vector()
            }
            _ => true,
        };
        operands_fit && result_fits && is_special_fit && has_kind(&signature.t, t.kind())
    }
}
