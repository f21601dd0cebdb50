//! How the interpreter reads an instruction: one way in each try, as [`Cx::either`] chooses. Each
//! reader gives `None` where the rule does not match.

use ops::reading::{Order, Take};
use ops::{Const, Op, Operation, Pred};

use crate::require::require;
use crate::{Cx, Host};

impl<H: Host> Cx<'_, H> {
    fn read<const N: usize>(
        &mut self,
        value: H::Value,
        wanted: Operation,
        order: Order,
    ) -> Option<(Pred, [H::Value; N])> {
        let found = self.host.operation(value);
        require(found.op == wanted.op && found.flags.contains(wanted.flags))?;
        require(self.host.operand_count(value) == N)?;
        let mut operands = std::array::from_fn(|index| self.host.operand(value, index));
        let swap = match order {
            Order::Written => false,
            Order::Either => self.either(),
            Order::ConstantLast => self.has_constant_first(value),
            Order::ConstantFirst => !self.has_constant_first(value),
        };
        self.note(value);
        if let (true, [a, b, ..]) = (swap, &mut operands[..]) {
            std::mem::swap(a, b);
            return Some((found.pred.swapped(), operands));
        }
        Some((found.pred, operands))
    }

    /// The operands of an instruction that has this operation and at least its flags.
    pub(super) fn operands<const N: usize>(
        &mut self,
        value: H::Value,
        wanted: Operation,
        order: Order,
    ) -> Option<[H::Value; N]> {
        Some(self.read(value, wanted, order)?.1)
    }

    /// The predicate and operands of a compare, or of its opposite if `inverted`.
    pub(super) fn compare(
        &mut self,
        value: H::Value,
        wanted: Operation,
        order: Order,
        inverted: bool,
    ) -> Option<(Pred, [H::Value; 2])> {
        let (pred, operands) = self.read(value, wanted, order)?;
        Some((if inverted { pred.inverse() } else { pred }, operands))
    }

    /// The operands of a select, and whether its arms are swapped, for a compare to be read inverted.
    pub(super) fn select(
        &mut self,
        value: H::Value,
        wanted: Operation,
    ) -> Option<(bool, [H::Value; 3])> {
        let (_, [condition, yes, no]) = self.read(value, wanted, Order::Written)?;
        let inverted = self.either();
        Some((inverted, if inverted { [condition, no, yes] } else { [condition, yes, no] }))
    }

    /// The base, index, scale and offset of a `gep`.
    pub(super) fn address(&mut self, value: H::Value, wanted: Operation) -> Option<[H::Value; 4]> {
        let found = self.host.operation(value);
        require(matches!(found.op, Op::Gep | Op::Opaque) && found.flags.contains(wanted.flags))?;
        let operands = self.host.address(value)?;
        self.note(value);
        Some(operands)
    }

    /// The lane that the rule is being tried on, if `value` is a constant.
    pub(super) fn constant(&mut self, value: H::Value, take: Take) -> Option<Const> {
        require(self.is_constant(value))?;
        self.lane_of_constant(value, take)
    }

    /// Goes on only if `value` is the constant `literal`, wrapped to its type.
    pub(super) fn expect(&mut self, value: H::Value, take: Take, literal: i128) -> Option<()> {
        let found = self.constant(value, take)?;
        require(found == Const::int(found.ty(), literal))
    }
}
