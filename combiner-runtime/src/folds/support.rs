//! What the folds share.

use ops::{Analysis, Const, Fact, Flags, Op, Operation, Type};
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Bounds, Operand, Query};
use crate::log::Premise;
use crate::plan::Term;
use crate::require::require;
use crate::{Block, Cx, Host, RuleInfo};

/// The most incoming values of a phi that an operation is pushed into, or drawn out of.
pub(super) const MAX_INCOMING: usize = 64;

pub(super) type Values<V> = SmallVec<[V; 4]>;

/// As `collect`, which costs several times as much for so few.
#[inline(always)]
pub(super) fn listed<V>(items: impl IntoIterator<Item = V>) -> Values<V> {
    let mut list = Values::new();
    for item in items {
        list.push(item);
    }
    list
}

/// The same, unless one is missing.
#[inline(always)]
pub(super) fn all_listed<V>(items: impl IntoIterator<Item = Option<V>>) -> Option<Values<V>> {
    let mut list = Values::new();
    for item in items {
        list.push(item?);
    }
    Some(list)
}

/// Adds `value` to a list that lacks it.
pub(super) fn once<V: Eq>(list: &mut Values<V>, value: V) {
    if !list.contains(&value) {
        list.push(value);
    }
}

/// A term, if it could be planned.
pub(super) type Planned<H> = Option<Term<<H as Host>::Value>>;

impl<H: Host> Cx<'_, H> {
    #[inline]
    pub(crate) fn query(&mut self) -> Query<'_, H> {
        self.analyses.query(&*self.host)
    }

    /// The bounds of `value` where the root stands, as a premise of the plan.
    #[inline(never)]
    pub(super) fn known(&mut self, value: H::Value) -> Bounds {
        let at = self.at;
        let bounds = self.query().bounds_at(value, at);
        if self.watch.logs {
            self.rest_on(value, &bounds);
        }
        bounds
    }

    #[cold]
    pub(super) fn rest_on(&mut self, value: H::Value, bounds: &Bounds) {
        let ty = self.ty(value);
        if self.is_constant(value) {
            return;
        }
        let fact = |fact| Premise::Fact(fact, smallvec![Operand::Value(value)]);
        if !ty.is_int() {
            return self.now.premises.extend((bounds.ulo != 0).then(|| fact(Fact::NonZero)));
        }
        let sparse = bounds.sparse && bounds.possible().count_ones() > 1;
        self.now.premises.extend(sparse.then(|| fact(Fact::PowerOfTwoOrZero)));
        for (_, analysis) in Analysis::ALL.into_iter().filter(|&(_, a)| a != Analysis::SignBits) {
            self.now.premises.push(Premise::Bound(analysis, value, bounds.answer(analysis, ty)));
        }
    }

    /// No precondition can name a constant whose lanes differ, so a fact about one and a value is
    /// logged as the bounds of the value, which are what it followed from.
    #[cold]
    pub(crate) fn rest_on_fact(&mut self, fact: Fact, args: &[Operand<H::Value>]) {
        let is_uneven = |value| self.is_constant(value) && self.uniform(value).is_none();
        match *args {
            [Operand::Value(a), Operand::Value(b)] if is_uneven(a) || is_uneven(b) => {
                _ = [a, b].map(|value| self.known(value));
            }
            _ => self.now.premises.push(Premise::Fact(fact, args.into())),
        }
    }

    /// Whether `value` is a computed instruction that dies with its one user, and may be made anew.
    #[inline]
    pub(super) fn is_alone(&self, value: H::Value) -> bool {
        self.op(value).is_computed()
            && self.host.use_count(value) == 1
            && !self.building
            && self.may_choose_anew(value)
    }

    /// Whether it may change the sign of a zero, so that what it passes on cannot stand for it.
    #[inline]
    pub(super) fn may_flip_zero(&self, value: H::Value) -> bool {
        self.flags(value).contains(Flags::NSZ)
    }

    /// Goes on unless the plan computes a float again that other users may see. The two could
    /// choose different bits for a NaN.
    pub(super) fn require_unshared_floats(&mut self) -> Option<()> {
        let below: Values<_> = self.now.matched[1..].into();
        // A logged step must hold with an `nsz` that it does not mention.
        let chooses = |&value: &H::Value| {
            let op = self.op(value);
            op.with(op.flags()).may_choose(self.ty(value))
        };
        require(!below.iter().any(chooses) || below.iter().all(|&value| self.has_one_use(value)))
    }

    pub(super) fn all_operands(&self, value: H::Value) -> Values<H::Value> {
        listed((0..self.host.operand_count(value)).map(|at| self.host.operand(value, at)))
    }

    pub(super) fn number(&mut self, ty: Type, bits: u128) -> Term<H::Value> {
        self.literal(ty, Const::new(ty, bits))
    }

    /// The same, for a direct edit.
    pub(super) fn number_value(&mut self, ty: Type, bits: u128) -> H::Value {
        self.host.constant(ty, &[ops::Lane::Bits(Const::new(ty, bits).bits())])
    }

    pub(super) fn poison(&mut self, ty: Type) -> H::Value {
        self.host.constant(ty, &[ops::Lane::Poison])
    }

    /// Plans `a op b` without flags.
    pub(super) fn binary(&mut self, op: Op, a: Term<H::Value>, b: Term<H::Value>) -> Planned<H> {
        self.build(op.into(), self.type_of(a), &[a, b])
    }

    /// Plans `a op bits` without flags.
    pub(super) fn binary_with(&mut self, op: Op, a: Term<H::Value>, bits: u128) -> Planned<H> {
        let constant = self.number(self.type_of(a), bits);
        self.binary(op, a, constant)
    }

    /// Plans `value` again, with one operand changed and without flags.
    pub(super) fn rebuild(
        &mut self,
        value: H::Value,
        index: usize,
        operand: Term<H::Value>,
    ) -> Planned<H> {
        let mut operands = listed(self.all_operands(value).iter().map(|&old| Term::Old(old)));
        operands[index] = operand;
        let operation = Operation { flags: Flags::NONE, ..self.host.operation(value) };
        self.build(operation, self.ty(value), &operands)
    }

    /// The constant or the existing value that an instruction would come to.
    pub(super) fn reduced(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[H::Value],
    ) -> Option<H::Value> {
        let terms = listed(operands.iter().map(|&operand| Term::Old(operand)));
        match self.folded(operation, ty, &terms) {
            Some(Term::Old(constant)) => Some(constant),
            _ => self.simplified(operation, ty, operands),
        }
    }

    /// Replaces `root` by an existing value, for a reason that no rule could state.
    pub(super) fn substitute(
        &mut self,
        info: &RuleInfo<'_>,
        root: H::Value,
        value: H::Value,
    ) -> bool {
        self.host.may_replace(root, value)
            && self.edit(info, root, |cx| {
                cx.replace_value(root, value);
                value
            })
    }

    /// Whether `value` is defined on every way into `block`, before its phis.
    pub(super) fn is_defined_before(&mut self, value: H::Value, block: Block) -> bool {
        !self.op(value).is_instruction()
            || self.host.block_of(value).is_some_and(|home| {
                home != block
                    && self.host.terminator(home) != Some(value)
                    && self.query().dominators().dominates(home, block)
            })
    }
}
