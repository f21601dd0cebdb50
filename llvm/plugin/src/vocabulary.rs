//! LLVM's opcodes, intrinsics, predicates, types and lanes as those of `ops`, and back.

use ops::{Kind, Lane, Lanes, Op, Operation, Pred, Spelling, Type};

use crate::boundary::{self, Shape, Slice, code, shim_intrinsic, shim_opcode};

/// The predicates of `icmp` in LLVM's order, from [`FIRST_INTEGER`]. Those of `fcmp` have peep's codes.
const INTEGER: [Pred; 10] = [
    Pred::EQ,
    Pred::NE,
    Pred::UGT,
    Pred::UGE,
    Pred::ULT,
    Pred::ULE,
    Pred::SGT,
    Pred::SGE,
    Pred::SLT,
    Pred::SLE,
];
const FIRST_INTEGER: u8 = 32;

/// Which of the shim's codes is which operation. It is made from how `ops` spells each.
pub struct Codes {
    ops: Vec<Op>,
    /// 0 for an operation that LLVM lacks.
    by_op: [u32; 256],
    predicates: [Pred; 64],
}

impl Codes {
    pub fn new() -> Codes {
        let (mut ops, mut by_op) = (code::STRUCTURAL.to_vec(), [0; 256]);
        for &op in Op::ALL {
            let code = match op.spelling() {
                Spelling::Instruction(keyword) => shim_opcode(keyword.into()),
                Spelling::Intrinsic(stem) => shim_intrinsic(format!("llvm.{stem}").as_str().into()),
                Spelling::None => 0,
            };
            // Of operations that are spelt alike, the first is the usual reading.
            if code != 0 && ops.get(code as usize).is_none_or(|&it| it == Op::Other) {
                ops.resize(ops.len().max(code as usize + 1), Op::Other);
                (ops[code as usize], by_op[op as usize]) = (op, code);
            }
        }
        let predicates = std::array::from_fn(|code| match code.checked_sub(FIRST_INTEGER.into()) {
            Some(place) => INTEGER.get(place).copied().unwrap_or_default(),
            None => Pred::from_code(code as u8).unwrap_or_default(),
        });
        Codes { ops, by_op, predicates }
    }

    pub fn for_shim(&self) -> boundary::Codes<'_> {
        boundary::Codes { ops: Slice::of(&self.ops), predicates: &self.predicates }
    }

    #[inline]
    pub fn has(&self, op: Op) -> bool {
        self.by_op[op as usize] != 0
    }

    pub fn encode(&self, Operation { op, pred, flags }: Operation) -> boundary::Operation {
        let integer = || INTEGER.iter().position(|&it| it == pred).unwrap_or_default() as u8;
        let predicate = if op == Op::ICmp { FIRST_INTEGER + integer() } else { pred.code() };
        boundary::Operation { code: self.by_op[op as usize], flags: flags.bits(), predicate }
    }
}

/// Whether the shim has a shape for a type, which a rule may name without having met it.
#[inline]
pub fn has_shape(ty: Type) -> bool {
    ty.kind() != Kind::Float || ty.tag() == 0 && ty.width() <= 64
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Type {
        let width = shape.width.into();
        let element = match shape.element {
            boundary::Kind::Int => Type::int(width),
            boundary::Kind::Float => Type::float(width),
            boundary::Kind::Ptr => Type::ptr(width, shape.tag),
            boundary::Kind::Pair => Type::int(width).pair(),
            boundary::Kind::Opaque => Type::opaque(shape.tag),
        };
        element.with_lanes(match shape.lanes {
            0 => Lanes::SCALAR,
            count if shape.is_scalable => Lanes::scalable(count),
            count => Lanes::fixed(count),
        })
    }
}

impl From<Type> for Shape {
    fn from(ty: Type) -> Shape {
        let element = match ty.kind() {
            Kind::Int => boundary::Kind::Int,
            Kind::Float => boundary::Kind::Float,
            Kind::Ptr => boundary::Kind::Ptr,
            Kind::Pair => boundary::Kind::Pair,
            _ => boundary::Kind::Opaque,
        };
        let lanes = if ty.lanes().is_vector() { ty.lanes().count() as u16 } else { 0 };
        let is_scalable = ty.lanes().is_scalable();
        Shape { element, width: ty.width() as u8, is_scalable, lanes, tag: ty.tag() }
    }
}

impl boundary::Lane {
    pub fn bits(self) -> u128 {
        u128::from(self.high) << 64 | u128::from(self.low)
    }
}

impl From<boundary::Lane> for Lane {
    fn from(lane: boundary::Lane) -> Lane {
        match lane.is {
            0 => Lane::Bits(lane.bits()),
            1 => Lane::Poison,
            _ => Lane::Undef,
        }
    }
}

impl From<Lane> for boundary::Lane {
    fn from(lane: Lane) -> boundary::Lane {
        let (is, bits) = match lane {
            Lane::Bits(bits) => (0, bits),
            Lane::Poison => (1, 0),
            Lane::Undef => (2, 0),
        };
        boundary::Lane { is, low: bits as u64, high: (bits >> 64) as u64 }
    }
}
