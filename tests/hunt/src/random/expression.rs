//! Trees of any operations, grown from the type of their result.

use ops::{Flags, Kind, Lane, Lanes, Op, Operation, PredSet, Relation, Slot, Type};
use smallvec::SmallVec;

use super::Author;
use eval::Pick;
use lint::draft::Val;
use lint::{Dress, is_valid};

/// The operations that real code is mostly made of.
#[rustfmt::skip]
const COMMON: [Op; 24] = [
    Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul, Op::And, Op::And, Op::Or, Op::Or, Op::Xor, Op::Xor, Op::Shl,
    Op::Shl, Op::LShr, Op::LShr, Op::AShr, Op::Select, Op::Select, Op::Trunc, Op::Trunc, Op::ZExt, Op::ZExt,
    Op::SExt, Op::SExt,
];

const ACROSS_LANES: [Op; 6] = [
    Op::ShuffleVector,
    Op::ShuffleVector,
    Op::InsertElement,
    Op::InsertElement,
    Op::ExtractElement,
    Op::Reverse,
];

impl Author<'_> {
    /// The type of the last value, or one that goes with it.
    pub(super) fn any_type(&mut self) -> Type {
        let draft = &mut self.draft;
        match (draft.rng.u32(..8), draft.pool.last()) {
            (0..3, Some(last)) if last.ty.kind() != Kind::Pair => last.ty,
            (3 | 4, _) => Type::BOOL.with_lanes(draft.lanes),
            (5, _) => draft.rng.among(&draft.palette),
            _ => draft.rng.among(&draft.palette).with_lanes(draft.lanes),
        }
    }

    /// A scalar integer type from the palette.
    pub(super) fn int_type(&mut self) -> Type {
        let ints = self.draft.palette.iter().take_while(|ty| ty.is_int()).count();
        self.draft.rng.among(&self.draft.palette[..ints])
    }

    pub(super) fn constant(&mut self, ty: Type) -> Val {
        self.constant_below(ty, None)
    }

    fn constant_below(&mut self, ty: Type, limit: Option<u32>) -> Val {
        // Undef is rarer where the evaluator cannot try all its values.
        let rng = &mut self.draft.rng;
        let even = ty.lanes().is_scalable() || ty.kind() == Kind::Pair || rng.bool();
        let lanes = (0..if even { 1 } else { ty.lanes().count() }).map(|_| {
            match (rng.u32(..if even { 128 } else { 24 }), limit) {
                (0 | 1, _) => Lane::Poison,
                (2, _) if ty.width() <= 4 || rng.one_in(4) => Lane::Undef,
                (4.., Some(limit)) => Lane::Bits(rng.u32(..limit).into()),
                _ => Lane::Bits(rng.constant(ty.scalar()).bits()),
            }
        });
        Val::constant(ty, &lanes.collect::<SmallVec<[_; 4]>>())
    }

    /// A value that is no constant, and mostly one that is there.
    pub(super) fn variable(&mut self, ty: Type) -> Val {
        let draft = &mut self.draft;
        draft.recent(ty).unwrap_or_else(|| match (draft.rng.u32(..8), ty.kind()) {
            (0, Kind::Int) => {
                let dress = Dress::around(draft.rng.constant(ty), &mut draft.rng);
                draft.dressed(ty, dress, "")
            }
            (0, Kind::Float) => draft.classed(ty, ""),
            (0, Kind::Ptr) if !ty.lanes().is_vector() => draft.parameter(ty, " nonnull"),
            (1..4, _) => draft.parameter(ty, " noundef"),
            _ => draft.parameter(ty, ""),
        })
    }

    pub(super) fn operand(&mut self, ty: Type, depth: u32) -> Val {
        match self.draft.rng.u32(..8) {
            0 => self.constant(ty),
            1..6 if depth > 0 => self.computed(ty, depth),
            _ => self.variable(ty),
        }
    }

    /// An instruction over a tree that is less than `depth` deep.
    pub(super) fn computed(&mut self, ty: Type, depth: u32) -> Val {
        for _ in 0..64 {
            let (vectors, rng) = (self.draft.lanes.is_vector(), &mut self.draft.rng);
            let op = match rng.u32(..8) {
                0..3 if ty.scalar() == Type::BOOL => Op::ICmp,
                0..2 if vectors => rng.among(&ACROSS_LANES),
                0..6 if ty.is_int() => rng.among(&COMMON),
                _ => rng.among(Op::ALL),
            };
            if let Some(value) = self.applied(op, ty, depth - 1) {
                if self.draft.rng.one_in(24) {
                    self.draft.observe(&value);
                }
                return value;
            }
        }
        self.variable(ty)
    }

    /// An instruction with this operation, if one can have this type.
    pub(super) fn applied(&mut self, op: Op, ty: Type, depth: u32) -> Option<Val> {
        let signature = op.signature()?;
        let t = self.operand_type(op, ty)?;
        let mut operands = SmallVec::<[Val; 4]>::new();
        let field =
            Val::int(Type::int(32), if ty.kind() == Kind::Pair { 0 } else { (ty != t).into() });
        for (place, slot) in signature.operands.iter().enumerate() {
            let is_amount = matches!(
                (op, place),
                (Op::Shl | Op::LShr | Op::AShr, 1) | (Op::FShl | Op::FShr, 2)
            );
            let (rng, word) = (&mut self.draft.rng, Type::int(t.width()));
            operands.push(match *slot {
                Slot::T if is_amount && !rng.one_in(4) => self.constant_below(t, Some(t.width())),
                Slot::T if place > 0 && rng.one_in(3) => self.constant(t),
                Slot::T => self.operand(t, depth),
                Slot::U => {
                    let index = match op {
                        Op::Ldexp => Type::int(32),
                        _ => rng.among(&[word, word, Type::int(8)]),
                    };
                    self.operand(index.with_lanes(t.lanes()), depth)
                }
                Slot::Condition if rng.one_in(4) => self.operand(Type::BOOL, depth),
                Slot::Bool | Slot::Condition => {
                    self.operand(Type::BOOL.with_lanes(t.lanes()), depth.max(1))
                }
                Slot::Pair => self.operand(t.pair(), depth.max(1)),
                Slot::Field => self.operand(t, depth),
                Slot::Immediate(_) if matches!(op, Op::ExtractValue | Op::InsertValue) => {
                    field.clone()
                }
                Slot::Immediate(_) if op == Op::IsFpClass => {
                    Val::int(Type::int(32), rng.i128(0..1024))
                }
                Slot::Immediate(width) => {
                    Val::int(Type::int(width), rng.u32(..t.width().max(2)).into())
                }
                Slot::Offset => Val::int(word, rng.among(&[0, 0, 1, 4, 8, 12])),
                Slot::Element => self.operand(t.scalar(), depth),
                Slot::Index if rng.one_in(6) => self.variable(Type::int(8)),
                Slot::Index => self.constant_below(Type::int(64), Some(t.lanes().count() as u32)),
                Slot::Mask | Slot::Shuffled => {
                    self.draft.mask(ty.lanes(), t.lanes().count(), false)
                }
            });
        }
        let rng = &mut self.draft.rng;
        let flags = if rng.one_in(3) { rng.flags(op, ty) } else { Flags::NONE };
        let operation = match op {
            Op::ICmp => Operation::compare(rng.pred(PredSet::INT), flags),
            Op::FCmp => Operation::compare(rng.pred(PredSet::FLOAT), flags),
            _ => op.with(flags),
        };
        is_valid(op, ty, &operands).then(|| self.draft.instruction(operation, ty, &operands))
    }

    /// What the `T` of the operation's signature may be, for this result.
    fn operand_type(&mut self, op: Op, ty: Type) -> Option<Type> {
        let (signature, lanes, draft) = (op.signature()?, ty.lanes(), &mut self.draft);
        let rng = &mut draft.rng;
        let preferred = rng.among(&draft.palette);
        let spare =
            rng.among(&[Type::BOOL, Type::int(8), Type::int(64), Type::float(32), Type::float(64)]);
        let other = if rng.one_in(4) { spare } else { preferred }.with_lanes(lanes);
        let (is_bool, some_lanes) = (ty.scalar() == Type::BOOL, Lanes::fixed(rng.among(&[2, 4])));
        let t = match (signature.result, signature.relation) {
            (Slot::Pair, _) if ty.kind() == Kind::Pair => ty.field(0),
            _ if ty.kind() == Kind::Pair => return None,
            (Slot::T, _) => ty,
            (Slot::Bool | Slot::Field, _) if is_bool => other,
            (Slot::Field, _) => ty,
            (Slot::Element, _) if !lanes.is_vector() => {
                ty.with_lanes(if draft.lanes.is_vector() { draft.lanes } else { some_lanes })
            }
            (Slot::Shuffled, _) if lanes.is_vector() && !lanes.is_scalable() && rng.one_in(4) => {
                ty.with_lanes(some_lanes)
            }
            (Slot::Shuffled, _) => ty,
            (Slot::U, _) if !signature.u.contains(ty) => return None,
            (_, Relation::SameSize) if ty.kind() != Kind::Ptr => {
                let count = if lanes.is_scalable() {
                    lanes
                } else {
                    rng.among(&[Lanes::SCALAR, lanes, some_lanes])
                };
                let width = Some(ty.size() / count.count())
                    .filter(|&width| width * count.count() == ty.size() && width <= 128)?;
                if ty.is_int() && rng.bool() {
                    Type::float(width as u32)
                } else {
                    Type::int(width as u32)
                }
                .with_lanes(count)
            }
            (Slot::U, Relation::Free | Relation::AsWide) => other,
            (Slot::U, Relation::Narrower) if ty.width() < other.width() => other,
            (Slot::U, Relation::Wider) if ty.width() > other.width() => other,
            _ => return None,
        };
        let suits_lanes = !op.crosses_lanes() || t.lanes().is_vector();
        (suits_lanes && (t.kind() != Kind::Float || t.width() <= 64) && signature.t.contains(t))
            .then_some(t)
    }
}
