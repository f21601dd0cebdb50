//! Small questions about the form of a value, which analyses and folds share.

use ops::{Const, Kind, Lane, Op};
use smallvec::SmallVec;

use crate::Host;

pub(crate) trait Inspect: Host {
    #[inline]
    fn op(&self, value: Self::Value) -> Op {
        self.operation(value).op
    }

    /// The first `N` operands.
    #[inline(always)]
    fn operands<const N: usize>(&self, value: Self::Value) -> [Self::Value; N] {
        let mut all = [value; N];
        for (index, operand) in all.iter_mut().enumerate() {
            *operand = self.operand(value, index);
        }
        all
    }

    /// The indices of two values.
    #[inline(always)]
    fn indices(&self, a: Self::Value, b: Self::Value) -> [u32; 2] {
        [self.index(a) as u32, self.index(b) as u32]
    }

    /// The first operand of a computed instruction.
    #[inline]
    fn first_operand(&self, value: Self::Value) -> Option<Self::Value> {
        self.op(value).is_computed().then(|| self.operand(value, 0))
    }

    /// Whether its lanes are integers or addresses.
    #[inline]
    fn is_numeric(&self, value: Self::Value) -> bool {
        matches!(self.ty(value).kind(), Kind::Int | Kind::Ptr)
    }

    /// The lanes that a constant lists.
    fn lanes(&self, constant: Self::Value) -> impl Iterator<Item = Lane> {
        (0..self.lane_count(constant)).map(move |index| self.lane(constant, index))
    }

    /// Any lane of a constant, even of one that lists only one.
    #[inline]
    fn lane_of(&self, constant: Self::Value, index: usize) -> Lane {
        self.lane(constant, if self.lane_count(constant) == 1 { 0 } else { index })
    }

    /// The lane of a constant whose lanes are all the same.
    #[inline]
    fn only_lane(&self, value: Self::Value) -> Option<Lane> {
        (self.op(value) == Op::Const && self.lane_count(value) == 1).then(|| self.lane(value, 0))
    }

    /// The number in every lane of a constant.
    #[inline]
    fn splat(&self, value: Self::Value) -> Option<Const> {
        let bits = match self.word(value) {
            Some(word) => word.into(),
            None => self.only_lane(value)?.bits()?,
        };
        let ty = self.ty(value);
        (ty.kind() < Kind::Pair).then(|| Const::new(ty, bits))
    }

    #[inline]
    fn is_poison(&self, value: Self::Value) -> bool {
        self.only_lane(value) == Some(Lane::Poison)
    }

    #[inline]
    fn is_zero(&self, value: Self::Value) -> bool {
        self.word(value) == Some(0)
    }

    #[inline]
    fn is_all_ones(&self, value: Self::Value) -> bool {
        self.splat(value).is_some_and(|constant| constant.signed() == -1)
    }

    /// `x` and `C`, of `x op C`.
    #[inline(always)]
    fn with_constant(&self, value: Self::Value, op: Op) -> Option<(Self::Value, Const)> {
        if self.op(value) != op {
            return None;
        }
        Some((self.operand(value, 0), self.splat(self.operand(value, 1))?))
    }

    /// `x`, of `~x`.
    #[inline]
    fn inverted(&self, value: Self::Value) -> Option<Self::Value> {
        self.with_constant(value, Op::Xor).filter(|(_, mask)| mask.signed() == -1).map(|(x, _)| x)
    }

    /// `x`, of `0 - x`.
    #[inline]
    fn negated(&self, value: Self::Value) -> Option<Self::Value> {
        let is_negation = self.op(value) == Op::Sub && self.is_zero(self.operand(value, 0));
        is_negation.then(|| self.operand(value, 1))
    }

    /// Of a condition that is an `and` or an `or`, or a `select` that acts as one: whether it is the
    /// `and`, and its two parts.
    #[inline]
    fn logic(&self, condition: Self::Value) -> Option<(bool, Self::Value, Self::Value)> {
        match self.op(condition) {
            op @ (Op::And | Op::Or) => {
                Some((op == Op::And, self.operand(condition, 0), self.operand(condition, 1)))
            }
            Op::Select => match self.operands(condition) {
                [first, _, _] if self.ty(first) != self.ty(condition) => None,
                [first, yes, no] if self.is_zero(no) => Some((true, first, yes)),
                [first, yes, no] if self.is_all_ones(yes) => Some((false, first, no)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The operands, other than poison, whose lanes an operation that crosses lanes moves.
    fn lane_sources(&self, value: Self::Value) -> SmallVec<[Self::Value; 2]> {
        let count =
            if matches!(self.op(value), Op::InsertElement | Op::ShuffleVector) { 2 } else { 1 };
        let all = (0..count).map(|index| self.operand(value, index));
        all.filter(|&source| !self.is_poison(source)).collect()
    }
}

impl<H: Host> Inspect for H {}
