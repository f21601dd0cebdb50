//! The questions that folds and rules, compiled or interpreted, all ask of the IR.

use ops::reading::Take;
use ops::{Analysis, Const, Fact, Flags, Lane, Lanes, Op, Type};

use crate::analysis::{Bounds, Operand, Truth};
use crate::log::Premise;
use crate::require::require;
use crate::{Cx, Host};

/// Instructions.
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
    pub(crate) fn peek(&self, value: H::Value, index: usize) -> H::Value {
        if index < self.host.operand_count(value) { self.host.operand(value, index) } else { value }
    }

    /// Whether `value` is an `i1` or a vector of them.
    #[inline]
    pub(crate) fn is_bool(&self, value: H::Value) -> bool {
        self.host.ty(value).scalar() == Type::BOOL
    }

    /// The flags of an instruction.
    #[inline]
    pub(crate) fn flags(&self, value: H::Value) -> Flags {
        self.host.operation(value).flags
    }
}

/// Types.
impl<H: Host> Cx<'_, H> {
    /// The type of `value`.
    #[inline]
    pub(crate) fn ty(&self, value: H::Value) -> Type {
        self.host.ty(value)
    }

    /// The lanes of `value`.
    #[inline]
    pub(crate) fn lanes(&self, value: H::Value) -> Lanes {
        self.host.ty(value).lanes()
    }

    /// Whether the target machine has registers of this integer type.
    pub(crate) fn is_legal(&self, ty: Type) -> bool {
        self.host.is_legal(ty.width())
    }
}

/// Constants.
impl<H: Host> Cx<'_, H> {
    /// Whether `value` is a constant whose lanes are known.
    #[inline]
    pub(crate) fn is_constant(&self, value: H::Value) -> bool {
        self.op(value) == Op::Const
    }

    /// Lane `index` of a constant.
    pub(crate) fn lane(&self, value: H::Value, index: usize) -> Option<Lane> {
        require(self.is_constant(value))?;
        Some(self.host.lane(value, if self.host.lane_count(value) == 1 { 0 } else { index }))
    }

    /// What every lane of a constant is, if they are the same.
    pub(crate) fn uniform(&self, value: H::Value) -> Option<Lane> {
        (self.is_constant(value) && self.host.lane_count(value) == 1)
            .then(|| self.host.lane(value, 0))
    }

    /// The lane of a constant that the rule is being tried on.
    #[inline(always)]
    pub(crate) fn lane_of_constant(&mut self, value: H::Value, take: Take) -> Option<Const> {
        match self.host.word(value) {
            Some(bits) => Some(Const::new(self.host.ty(value), bits.into())),
            None => self.lane_in_general(value, take),
        }
    }

    #[cold]
    #[inline(never)]
    fn lane_in_general(&mut self, value: H::Value, take: Take) -> Option<Const> {
        if self.host.lane_count(value) == 1 {
            return Some(Const::new(self.ty(value), self.host.lane(value, 0).bits()?));
        }
        require(take != Take::Splat)?;
        let (bits, is_own) = self.lane_to_match(value)?;
        require(take == Take::Lane || is_own)?;
        self.now.uneven = self.host.lane_count(value);
        Some(Const::new(self.ty(value), bits))
    }
}

/// What preconditions ask.
impl<H: Host> Cx<'_, H> {
    #[cold]
    #[inline(never)]
    fn presume(&mut self, premise: impl FnOnce() -> Premise<H::Value>) {
        self.now.premises.push(premise());
    }

    /// The bounds of an integer where the root stands, if they need neither finding nor logging.
    #[inline(always)]
    pub(crate) fn bounds_in_hand(&mut self, value: H::Value) -> Option<&Bounds> {
        require(!self.watch.logs)?;
        self.analyses.in_hand(&*self.host, value, self.at)
    }

    /// A bound on `value` where the root stands.
    #[inline(always)]
    pub(crate) fn bound(&mut self, analysis: Analysis, value: H::Value) -> Const {
        let bounds = self.analyses.bounds_at(&*self.host, value, self.at);
        let answer = bounds.answer(analysis, Type::int(bounds.width));
        if self.watch.logs {
            self.presume(move || Premise::Bound(analysis, value, answer));
        }
        answer
    }

    /// Whether a fact is known where the root stands.
    #[inline(always)]
    pub(crate) fn fact(&mut self, fact: Fact, args: &[Operand<H::Value>]) -> bool {
        let truth = self.analyses.query(&*self.host).fact(fact, args, self.at);
        if truth == Truth::OfLikeReads {
            self.couple(args);
        }
        let known = truth != Truth::Unknown;
        if known && self.watch.logs {
            self.rest_on_fact(fact, args);
        }
        known
    }

    /// Whether a step may make anew whatever choices `value` makes, once nothing else has seen them.
    /// For that it must run each time that the root does.
    #[inline]
    pub(crate) fn may_choose_anew(&self, value: H::Value) -> bool {
        !self.may_choose(value) || self.host.block_of(value) == self.host.block_of(self.at)
    }

    #[inline]
    pub(crate) fn may_choose(&self, value: H::Value) -> bool {
        self.host.operation(value).may_choose(self.ty(value))
    }

    /// Whether `value` is an instruction with one use, or no instruction.
    ///
    /// A proof may then make its choices anew. That is never so under a question, whose asker may keep it.
    #[inline(never)]
    pub(crate) fn has_one_use(&mut self, value: H::Value) -> bool {
        let alone = !self.op(value).is_instruction()
            || !self.building
                && self.host.use_count(value) == 1
                && self.may_choose_anew(value)
                && !(self.now.question.is_some() && self.may_choose(value));
        if alone && self.watch.logs {
            self.presume(|| Premise::OneUse(value));
        }
        alone
    }
}
