//! The classes that a float may be in.

use ops::{Const, Kind, Lane, Op};
use transfer::Classes;

use super::Query;
use crate::Host;
use crate::inspect::Inspect;

/// How many definitions deep a question goes.
const DEPTH: u32 = 4;

impl<H: Host> Query<'_, H> {
    pub(super) fn classes(&mut self, value: H::Value) -> Classes {
        self.classes_within(value, DEPTH)
    }

    fn classes_within(&mut self, value: H::Value, depth: u32) -> Classes {
        let (operation, ty) = (self.host.operation(value), self.host.ty(value));
        if ty.kind() != Kind::Float {
            return Classes::ALL;
        }
        if operation.op == Op::Const {
            return Classes(self.host.lanes(value).fold(0, |all, lane| match lane {
                Lane::Bits(bits) => all | Classes::of(Const::new(ty, bits)).0,
                Lane::Poison => all,
                Lane::Undef => !0,
            }));
        }
        self.note(value);
        if matches!(operation.op, Op::Opaque | Op::Other) {
            return Classes::outside(self.host.declared(value).ruled_out).flagged(operation.flags);
        }
        let Some(depth) = depth.checked_sub(1) else {
            return Classes::ALL.flagged(operation.flags);
        };
        let mut any_of = |indices: std::ops::Range<usize>, depth| {
            let each =
                indices.map(|index| self.classes_within(self.host.operand(value, index), depth).0);
            Classes(each.fold(0, |all, next| all | next))
        };
        let classes = match operation.op {
            Op::Select => any_of(1..3, depth),
            Op::ExtractElement | Op::Reverse => any_of(0..1, depth),
            Op::InsertElement | Op::ShuffleVector => any_of(0..2, depth),
            Op::Phi => match self.host.operand_count(value) {
                count @ ..=4 => Classes((0..count).fold(0, |all, index| {
                    all | self.classes_within(self.host.operand(value, index), depth.min(1)).0
                })),
                _ => Classes::ALL,
            },
            Op::UiToFp | Op::SiToFp => self.of_conversion(value, operation.op == Op::SiToFp),
            Op::FpTrunc
            | Op::FpExt
            | Op::FNeg
            | Op::FAbs
            | Op::Floor
            | Op::Ceil
            | Op::FTrunc
            | Op::Round
            | Op::RoundEven => {
                let operand = any_of(0..1, depth);
                Classes::after(operation, ty.width(), operand, operand)
            }
            op if (Op::FAdd..=Op::Maximum).contains(&op) => {
                let result =
                    Classes::after(operation, ty.width(), any_of(0..1, depth), any_of(1..2, depth));
                let [a, b] = self.host.operands(value);
                let is_square = op == Op::FMul && a == b && self.is_not_undef(a);
                if is_square { result.squared() } else { result }
            }
            _ => Classes::ALL,
        };
        classes.flagged(operation.flags)
    }

    fn of_conversion(&mut self, cast: H::Value, signed: bool) -> Classes {
        let source = self.host.operand(cast, 0);
        if !self.host.is_numeric(source) {
            return Classes::NUMBERS;
        }
        Classes::of_conversion(&self.bounds_at(source, cast), signed, self.host.ty(cast).width())
    }
}
