//! Values that stand in some relation, and the compares and guards that may show it.

use ops::{Flags, Kind, Op, Operation, PredSet, Type};

use super::Author;
use eval::Pick;
use lint::draft::Val;

#[rustfmt::skip]
const STEPS: [Op; 14] = [
    Op::Add, Op::Add, Op::Sub, Op::Xor, Op::And, Op::Or, Op::Mul, Op::Shl, Op::LShr, Op::AShr, Op::UDiv,
    Op::URem, Op::UMin, Op::SMax,
];

impl Author<'_> {
    /// The value, or one instruction on it.
    pub(super) fn near(&mut self, value: &Val) -> Val {
        let (ty, rng) = (value.ty, &mut self.draft.rng);
        let op = match ty.kind() {
            _ if rng.bool() => return value.clone(),
            Kind::Int => rng.among(&STEPS),
            Kind::Float => rng.among(&[Op::FAdd, Op::FMul, Op::CopySign, Op::MaxNum, Op::Minimum]),
            _ => return value.clone(),
        };
        let (flags, reversed) = (rng.flags(op, ty), rng.one_in(6));
        let other = if rng.one_in(3) { self.variable(ty) } else { self.constant(ty) };
        let [a, b] = if reversed { [&other, value] } else { [value, &other] };
        self.draft.binary(op.with(flags), a, b)
    }

    /// Any compare of the two, in either order.
    pub(super) fn relate(&mut self, a: &Val, b: &Val) -> Val {
        let (rng, ty) = (&mut self.draft.rng, Type::BOOL.with_lanes(a.ty.lanes()));
        let pred = rng.pred(if a.ty.kind() == Kind::Float { PredSet::FLOAT } else { PredSet::INT });
        let mut operation = Operation::compare(pred, Flags::NONE);
        if rng.one_in(6) {
            operation.flags = rng.flags(operation.op, ty);
        }
        let operands = if rng.one_in(4) { [b, a] } else { [a, b] };
        self.draft.instruction(operation, ty, &operands.map(Val::clone))
    }

    /// Something computed from two values where a compare of them guards it, or beside such a compare.
    pub(super) fn guarded(&mut self) -> Val {
        let ty = self.draft.rng.among(&self.draft.palette);
        let form = self.draft.rng.u32(..6);
        let ty = if form < 3 { ty } else { ty.with_lanes(self.draft.lanes) };
        let a = self.variable(ty);
        let b = if self.draft.rng.one_in(3) { self.constant(ty) } else { self.variable(ty) };
        let tested = self.near(&a);
        let mut condition = self.relate(&tested, &b);
        if self.draft.rng.one_in(4) {
            let (other, op) =
                (self.operand(condition.ty, 1), self.draft.rng.among(&[Op::And, Op::Or]));
            condition = self.draft.binary(op, &condition, &other);
        }
        let mut ways = [(); 2].map(|()| self.draft.number());
        let [inside, after] = ways;
        if form == 0 {
            self.draft.assume(&condition);
        } else if form < 3 {
            self.draft.rng.shuffle(&mut ways);
            self.draft
                .line(format_args!("  br {condition}, label %b{}, label %b{}", ways[0], ways[1]));
            self.draft.enter(inside);
            let (visible, consequence) = (self.draft.pool.len(), self.consequence(&a, &b));
            self.draft.observe(&consequence);
            self.draft.pool.truncate(visible);
            self.draft.line(format_args!("  br label %b{after}"));
            self.draft.enter(after);
        }
        let result = self.consequence(&a, &b);
        if form < 3 {
            return result;
        }
        let mut arms =
            [if result.ty == ty { self.near(&b) } else { self.operand(result.ty, 0) }, result];
        self.draft.rng.shuffle(&mut arms);
        let [yes, no] = arms;
        self.draft.instruction(Op::Select, yes.ty, &[condition, yes, no])
    }

    fn consequence(&mut self, a: &Val, b: &Val) -> Val {
        let (left, right) = (self.near(a), self.near(b));
        match self.draft.rng.u32(..4) {
            0 => left,
            1 if a.ty.is_int() => {
                let op = self.draft.rng.among(&STEPS);
                self.draft.binary(op, &left, &right)
            }
            _ => self.relate(&left, &right),
        }
    }

    /// A compare of two values that come from one.
    pub(super) fn kin(&mut self, ty: Type) -> Val {
        let origin = self.operand(ty, 1);
        let (a, b) = (self.near(&origin), self.near(&origin));
        self.consequence(&a, &b)
    }
}
