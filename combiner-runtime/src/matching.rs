//! How a rule reads the IR. Each reader gives `None` where the rule does not match.

use ops::reading::{Order, Take};
use ops::{Analysis, Const, Fact, Flags, Kind, Lane, Lanes, Op, Operation, Pred, Type, TypeSet};

use crate::analysis::{Operand, Truth};
use crate::inspect::Inspect;
use crate::log::Premise;
use crate::{Cx, Host};

/// Goes on only if `condition` holds.
#[inline]
pub fn require(condition: bool) -> Option<()> {
    if condition { Some(()) } else { None }
}

/// [`Const::fold`], out of line, since a library has thousands of calls.
#[inline(never)]
pub fn fold(operation: Operation, result: Type, args: &[Const]) -> Option<Const> {
    Const::fold(operation, result, args)
}

/// The integer type of this width, if it is in `set`.
#[inline(never)]
pub fn int_type(width: Const, set: &TypeSet) -> Option<Type> {
    require((1..=128).contains(&width.bits()))?;
    Some(Type::int(width.bits() as u32)).filter(|&ty| set.contains(ty))
}

/// Whether two types hold as many bits.
pub fn same_size(a: Type, b: Type) -> bool {
    a.size() == b.size() && a.lanes().is_scalable() == b.lanes().is_scalable()
}

/// What match trees test.
impl<H: Host> Cx<'_, H> {
    /// What defines `value`.
    #[inline]
    pub fn op(&self, value: H::Value) -> Op {
        self.host.operation(value).op
    }

    #[inline(always)]
    pub(crate) fn has_constant_first(&self, value: H::Value) -> bool {
        self.op(self.host.operand(value, 0)) == Op::Const
            && self.op(self.host.operand(value, 1)) != Op::Const
    }

    /// One operand, or the instruction itself if it has too few.
    #[inline]
    pub fn peek(&self, value: H::Value, index: usize) -> H::Value {
        if index < self.host.operand_count(value) { self.host.operand(value, index) } else { value }
    }

    /// The first two operands of an instruction that commutes, with a constant second.
    #[inline(never)]
    pub fn peek_both(&self, value: H::Value) -> [H::Value; 2] {
        let (a, b) = (self.host.operand(value, 0), self.host.operand(value, 1));
        if self.op(a) == Op::Const && self.op(b) != Op::Const { [b, a] } else { [a, b] }
    }

    /// A compare's predicate, for the operands that [`Cx::peek_both`] gives.
    #[inline(never)]
    pub fn peek_pred(&self, value: H::Value) -> Pred {
        let pred = self.host.operation(value).pred;
        if self.has_constant_first(value) { pred.swapped() } else { pred }
    }

    /// The first lane of a constant that is not poison, signed, if that is a small integer.
    #[inline(never)]
    pub fn peek_int(&self, constant: H::Value) -> Option<i8> {
        let ty = self.host.ty(constant);
        require(ty.is_int())?;
        let bits = self.host.lane(constant, 0).bits().or_else(|| self.first_bits(constant))?;
        if ty.width() <= 64 {
            let unused = 64 - ty.width();
            return ((bits as i64) << unused >> unused).try_into().ok();
        }
        Const::new(ty, bits).signed().try_into().ok()
    }

    /// The base, index, scale and offset of a `gep`.
    pub fn peek_address(&mut self, gep: H::Value) -> Option<[H::Value; 4]> {
        self.host.address(gep)
    }

    /// Whether the first lane of a constant is poison or undef.
    #[inline]
    pub fn is_undefined(&self, constant: H::Value) -> bool {
        self.host.lane(constant, 0).bits().is_none()
    }

    /// Whether `value` is an `i1` or a vector of them.
    #[inline]
    pub fn is_bool(&self, value: H::Value) -> bool {
        self.host.ty(value).scalar() == Type::BOOL
    }
}

/// Instructions.
impl<H: Host> Cx<'_, H> {
    #[inline(always)]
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
    #[inline(never)]
    pub fn operands<const N: usize>(
        &mut self,
        value: H::Value,
        wanted: Operation,
        order: Order,
    ) -> Option<[H::Value; N]> {
        Some(self.read(value, wanted, order)?.1)
    }

    /// The predicate and operands of a compare, or of its opposite if `inverted`.
    #[inline(never)]
    pub fn compare(
        &mut self,
        value: H::Value,
        wanted: Operation,
        order: Order,
        inverted: bool,
    ) -> Option<(Pred, [H::Value; 2])> {
        let (pred, operands) = self.read(value, wanted, order)?;
        Some((if inverted { pred.inverse() } else { pred }, operands))
    }

    /// The operands of the root, whose operation the match tree has tested.
    #[inline(always)]
    pub fn root_operands<const N: usize>(&mut self, root: H::Value, order: Order) -> [H::Value; N] {
        self.root_compare(root, order).1
    }

    /// The same, and its predicate. Most tries get no further, so each order has code of its own.
    #[inline(always)]
    pub fn root_compare<const N: usize>(
        &mut self,
        root: H::Value,
        order: Order,
    ) -> (Pred, [H::Value; N]) {
        match order {
            Order::Written => self.arranged(root, |_| false),
            Order::Either => self.arranged(root, Self::either),
            Order::ConstantLast => self.arranged(root, move |cx| cx.has_constant_first(root)),
            Order::ConstantFirst => self.arranged(root, move |cx| !cx.has_constant_first(root)),
        }
    }

    #[inline(never)]
    fn arranged<const N: usize>(
        &mut self,
        value: H::Value,
        swaps: impl FnOnce(&mut Self) -> bool,
    ) -> (Pred, [H::Value; N]) {
        let (pred, mut operands) = (self.host.operation(value).pred, self.host.operands(value));
        if let (true, [a, b, ..]) = (swaps(self), &mut operands[..]) {
            std::mem::swap(a, b);
            return (pred.swapped(), operands);
        }
        (pred, operands)
    }

    /// The operands of a select, and whether its arms are swapped, for a compare to be read inverted.
    #[inline(never)]
    pub fn select(&mut self, value: H::Value, wanted: Operation) -> Option<(bool, [H::Value; 3])> {
        let (_, [condition, yes, no]) = self.read(value, wanted, Order::Written)?;
        let inverted = self.either();
        Some((inverted, if inverted { [condition, no, yes] } else { [condition, yes, no] }))
    }

    /// The base, index, scale and offset of a `gep`.
    #[inline(never)]
    pub fn address(&mut self, value: H::Value, wanted: Operation) -> Option<[H::Value; 4]> {
        let found = self.host.operation(value);
        require(matches!(found.op, Op::Gep | Op::Opaque) && found.flags.contains(wanted.flags))?;
        let operands = self.host.address(value)?;
        self.note(value);
        Some(operands)
    }

    /// The flags of an instruction.
    #[inline]
    pub fn flags(&self, value: H::Value) -> Flags {
        self.host.operation(value).flags
    }
}

/// Types.
impl<H: Host> Cx<'_, H> {
    /// The type of a lane of `value`, if it is in `set`.
    #[inline(never)]
    pub fn scalar(&self, value: H::Value, set: &TypeSet) -> Option<Type> {
        Some(self.host.ty(value).scalar()).filter(|&ty| set.contains(ty))
    }

    /// The same for [`TypeSet::INT`], which most rules want.
    #[inline(never)]
    pub fn integer(&self, value: H::Value) -> Option<Type> {
        Some(self.host.ty(value).scalar()).filter(|&ty| ty.is_int() && TypeSet::INT.contains(ty))
    }

    /// The type of a lane of the first field of a pair, if it is in `set`.
    #[inline(never)]
    pub fn field(&self, value: H::Value, set: &TypeSet) -> Option<Type> {
        let ty = self.host.ty(value);
        Some(ty.field(0).scalar()).filter(|&field| ty.kind() == Kind::Pair && set.contains(field))
    }

    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: H::Value) -> Type {
        self.host.ty(value)
    }

    /// The lanes of `value`.
    #[inline]
    pub fn lanes(&self, value: H::Value) -> Lanes {
        self.host.ty(value).lanes()
    }

    /// Whether the target machine has registers of this integer type.
    pub fn is_legal(&self, ty: Type) -> bool {
        self.host.is_legal(ty.width())
    }
}

/// Constants.
impl<H: Host> Cx<'_, H> {
    /// Whether `value` is a constant whose lanes are known.
    #[inline]
    pub fn is_constant(&self, value: H::Value) -> bool {
        self.op(value) == Op::Const
    }

    /// The bits of the first lane that is not poison.
    #[cold]
    #[inline(never)]
    fn first_bits(&self, constant: H::Value) -> Option<u128> {
        self.host.lanes(constant).find(|&lane| lane != Lane::Poison)?.bits()
    }

    /// Lane `index` of a constant.
    pub fn lane(&self, value: H::Value, index: usize) -> Option<Lane> {
        require(self.is_constant(value))?;
        Some(self.host.lane(value, if self.host.lane_count(value) == 1 { 0 } else { index }))
    }

    /// What every lane of a constant is, if they are the same.
    pub fn uniform(&self, value: H::Value) -> Option<Lane> {
        (self.is_constant(value) && self.host.lane_count(value) == 1)
            .then(|| self.host.lane(value, 0))
    }

    /// Goes on only if `value` is the constant `literal`, wrapped to its type.
    #[inline(never)]
    pub fn expect(&mut self, value: H::Value, take: Take, literal: i128) -> Option<()> {
        let found = self.read_constant(value, take)?;
        require(found == Const::int(found.ty(), literal))
    }

    /// The lane of a constant that the rule is being tried on.
    #[inline(never)]
    pub fn constant(&mut self, value: H::Value, take: Take) -> Option<Const> {
        self.read_constant(value, take)
    }

    #[inline(always)]
    fn read_constant(&mut self, value: H::Value, take: Take) -> Option<Const> {
        require(self.is_constant(value))?;
        if self.host.lane_count(value) != 1 {
            return self.uneven_lane(value, take);
        }
        Some(Const::new(self.host.ty(value), self.host.lane(value, 0).bits()?))
    }

    #[cold]
    #[inline(never)]
    fn uneven_lane(&mut self, value: H::Value, take: Take) -> Option<Const> {
        let count = self.host.lane_count(value);
        require(
            take != Take::Splat && self.ty(value).kind() != Kind::Pair && self.now.lane < count,
        )?;
        self.now.uneven = count;
        let bits = match self.host.lane(value, self.now.lane) {
            Lane::Poison if take == Take::Lane => self.first_bits(value),
            lane => lane.bits(),
        };
        Some(Const::new(self.ty(value), bits?))
    }
}

/// What preconditions ask.
impl<H: Host> Cx<'_, H> {
    #[cold]
    #[inline(never)]
    fn presume(&mut self, premise: impl FnOnce() -> Premise<H::Value>) {
        self.now.premises.push(premise());
    }

    /// A bound on `value` where the root stands.
    #[inline(never)]
    pub fn bound(&mut self, analysis: Analysis, value: H::Value) -> Const {
        let answer = self.analyses.query(self.host).bound(analysis, value, self.at);
        if self.watch.logs {
            self.presume(|| Premise::Bound(analysis, value, answer));
        }
        answer
    }

    /// Whether a fact is known where the root stands.
    #[inline(never)]
    pub fn fact(&mut self, fact: Fact, args: &[Operand<H::Value>]) -> bool {
        let truth = self.analyses.query(self.host).fact(fact, args, self.at);
        if truth == Truth::OfLikeReads {
            self.couple(args);
        }
        let known = truth != Truth::Unknown;
        if known && self.watch.logs {
            self.rest_on_fact(fact, args);
        }
        known
    }

    /// Whether `value` is an instruction with one use, or no instruction.
    #[inline(never)]
    pub fn has_one_use(&mut self, value: H::Value) -> bool {
        let alone =
            !self.op(value).is_instruction() || !self.building && self.host.use_count(value) == 1;
        if alone && self.watch.logs {
            self.presume(|| Premise::OneUse(value));
        }
        alone
    }
}
