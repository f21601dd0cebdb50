//! The values and instructions that a target is made of.

use ops::{Const, Flags, Op, Operation, Pred, Type};
use smallvec::SmallVec;

use crate::Cost;
use crate::constants::Constants;
use crate::expression::{Lane, Nodes, apply};

pub(crate) const BINARY: [Op; 17] = {
    use Op::*;
    [
        Add, Sub, And, Or, Xor, Shl, LShr, AShr, UMin, UMax, SMin, SMax, Mul, USubSat, UAddSat,
        URem, UDiv,
    ]
};
/// These are tried only if the source has them.
pub(crate) const RARE: [Op; 6] = [Op::Ctpop, Op::Ctlz, Op::Cttz, Op::BSwap, Op::SDiv, Op::SRem];
pub(crate) const PREDICATES: [Pred; 10] = {
    use Pred as P;
    [P::EQ, P::NE, P::ULT, P::UGT, P::SLT, P::SGT, P::ULE, P::UGE, P::SLE, P::SGE]
};

/// A value that a target may use: one of the source's, or one new instruction on those.
pub(crate) struct Term {
    pub ty: Type,
    /// On each sample.
    pub values: Vec<Lane>,
    /// The source's nodes that it keeps alive.
    pub reach: Nodes,
    pub origin: Origin,
}

pub(crate) enum Origin {
    Source(usize),
    New(Operation, SmallVec<[Leaf; 3]>),
}

#[derive(Clone, Copy)]
pub(crate) enum Leaf {
    Source(usize),
    Const(Const),
}

#[derive(Clone, Copy)]
pub(crate) enum Operand<'a> {
    Term(&'a Term),
    Const(Const),
}

impl Operand<'_> {
    #[inline]
    pub fn on(self, sample: usize) -> Lane {
        match self {
            Operand::Term(term) => term.values[sample],
            Operand::Const(constant) => Some(constant),
        }
    }
}

#[inline]
pub(crate) fn run(operation: Operation, ty: Type, operands: &[Operand<'_>], sample: usize) -> Lane {
    match *operands {
        [a] => apply(operation, ty, &[a.on(sample)]),
        [a, b] => apply(operation, ty, &[a.on(sample), b.on(sample)]),
        [a, b, c] => apply(operation, ty, &[a.on(sample), b.on(sample), c.on(sample)]),
        _ => None,
    }
}

pub(crate) fn compare(pred: Pred) -> Operation {
    Operation::compare(pred, Flags::NONE)
}

pub(crate) fn casts(from: Type, to: Type) -> &'static [Op] {
    match from.width().cmp(&to.width()) {
        std::cmp::Ordering::Less => &[Op::ZExt, Op::SExt],
        std::cmp::Ordering::Equal => &[],
        std::cmp::Ordering::Greater => &[Op::Trunc],
    }
}

/// The source's nodes that an instruction keeps alive, and the cost of all that is new in it.
pub(crate) fn price(
    operation: Option<Operation>,
    ty: Type,
    operands: &[Operand<'_>],
) -> (Nodes, Cost) {
    let (mut reach, mut cost) = (0, operation.map(|it| Cost::of(it.op, ty)).unwrap_or_default());
    for operand in operands {
        if let Operand::Term(term) = operand {
            reach |= term.reach;
            if let Origin::New(operation, _) = term.origin {
                cost = cost + Cost::of(operation.op, term.ty);
            }
        }
    }
    (reach, cost)
}

pub(crate) fn is_binary(op: Op) -> bool {
    !matches!(op, Op::Ctpop | Op::Ctlz | Op::Cttz | Op::BSwap | Op::Abs)
}

/// The operands of an operation on one value, with which it is never poison.
pub(crate) fn unary(op: Op, value: Operand<'_>) -> SmallVec<[Operand<'_>; 2]> {
    let guard = matches!(op, Op::Ctlz | Op::Cttz | Op::Abs).then_some(Const::bool(false));
    [value].into_iter().chain(guard.map(Operand::Const)).collect()
}

/// Shows `see` each instruction on `first` that a last one may use, with its type.
pub(crate) fn each_inner(
    first: &Term,
    old: &[Term],
    types: &[Constants],
    rare: &[Op],
    see: &mut dyn FnMut(Operation, Type, &[Operand<'_>]),
) {
    let (this, ty) = (Operand::Term(first), first.ty);
    for to in types.iter().map(|constants| constants.ty).filter(|&to| to != Type::BOOL) {
        casts(ty, to).iter().for_each(|&op| see(op.into(), to, &[this]));
    }
    for other in old.iter().filter(|other| other.ty == ty) {
        let both = [this, Operand::Term(other)];
        if ty == Type::BOOL {
            [Op::And, Op::Or, Op::Xor].into_iter().for_each(|op| see(op.into(), ty, &both));
            continue;
        }
        BINARY.into_iter().for_each(|op| see(op.into(), ty, &both));
        PREDICATES.into_iter().for_each(|pred| see(compare(pred), Type::BOOL, &both));
    }
    if ty == Type::BOOL {
        see(Op::Xor.into(), ty, &[this, Operand::Const(Const::bool(true))]);
        for Constants { ty, own, .. } in types.iter().filter(|it| it.ty != Type::BOOL) {
            let values = old.iter().filter(|arm| arm.ty == *ty).map(Operand::Term);
            let arms: Vec<_> = values.chain(own.iter().map(|&it| Operand::Const(it))).collect();
            for (yes, no) in arms.iter().flat_map(|yes| arms.iter().map(move |no| (*yes, *no))) {
                see(Op::Select.into(), *ty, &[this, yes, no]);
            }
        }
        return;
    }
    for &op in rare.iter().chain(&[Op::Abs]).filter(|&&op| !is_binary(op)) {
        see(op.into(), ty, &unary(op, this));
    }
    let Some(constants) = types.iter().find(|constants| constants.ty == ty) else { return };
    let Constants { own, numbers, masks, amounts, factors, .. } = constants;
    let on_the_right: [(&[Op], &[Const]); 5] = [
        (&[Op::Add], numbers),
        (&[Op::Shl, Op::LShr, Op::AShr], amounts),
        (&[Op::And, Op::Or, Op::Xor], masks),
        (&[Op::UMin, Op::UMax, Op::SMin, Op::SMax, Op::USubSat], own),
        (&[Op::Mul, Op::UDiv, Op::URem], factors),
    ];
    for (ops, constants) in on_the_right {
        for (&op, &constant) in ops.iter().flat_map(|op| constants.iter().map(move |it| (op, it))) {
            see(op.into(), ty, &[this, Operand::Const(constant)]);
        }
    }
    for constant in numbers.iter().map(|&it| Operand::Const(it)) {
        see(Op::Sub.into(), ty, &[constant, this]);
        PREDICATES[..6].iter().for_each(|&pred| see(compare(pred), Type::BOOL, &[this, constant]));
    }
    for constant in own.iter().map(|&it| Operand::Const(it)) {
        [Op::Shl, Op::LShr].into_iter().for_each(|op| see(op.into(), ty, &[constant, this]));
    }
}
