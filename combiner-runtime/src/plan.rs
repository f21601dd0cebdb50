//! What a rule would build. A plan leaves the function alone until it is accepted and carried out.

use std::ops::{Deref, DerefMut};

use ops::{Const, Flags, Kind, Lane, Op, Operation, Type, fold_lanes};
use smallvec::SmallVec;

use crate::inspect::Inspect;
use crate::require::require;
use crate::{Cx, Host};

/// How many terms a walk over a plan may pass before the plan is refused. Shared ones count each time.
pub(crate) const MAX_WALK: u32 = 1024;

/// A value in a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term<V> {
    /// One that exists, or a constant.
    Old(V),
    /// The result of one of the plan's steps.
    New(u32),
}

/// The operands of a step. No operation has more than four, and a plain array needs no tests or drop.
#[derive(Clone, Copy)]
pub(crate) struct Terms<V> {
    terms: [Term<V>; 4],
    count: u8,
}

impl<V: Copy> Terms<V> {
    /// None at all, if there are too many.
    #[inline(always)]
    pub fn of(listed: &[Term<V>]) -> Self {
        let terms = std::array::from_fn(|at| listed.get(at).copied().unwrap_or(Term::New(0)));
        Terms { terms, count: if listed.len() <= 4 { listed.len() as u8 } else { 0 } }
    }

    /// The values, if they all exist.
    #[inline]
    pub fn existing(&self) -> Option<SmallVec<[V; 4]>> {
        let mut values = SmallVec::new();
        for &term in self.iter() {
            let Term::Old(value) = term else { return None };
            values.push(value);
        }
        Some(values)
    }
}

impl<V> Deref for Terms<V> {
    type Target = [Term<V>];

    #[inline(always)]
    fn deref(&self) -> &[Term<V>] {
        &self.terms[..usize::from(self.count).min(4)]
    }
}

impl<V> DerefMut for Terms<V> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Term<V>] {
        &mut self.terms[..usize::from(self.count).min(4)]
    }
}

/// An instruction to build.
#[derive(Clone)]
pub(crate) struct Step<V> {
    pub operation: Operation,
    pub ty: Type,
    pub operands: Terms<V>,
    /// The compare that this is the opposite of. A select on it swaps its arms and uses that.
    pub opposite: Option<V>,
    /// Whether the result needs it. Set when the plan is accepted.
    pub needed: bool,
    /// What it has come to, once the plan is being carried out.
    pub made: Option<V>,
}

/// A plan as far as it has been made.
#[derive(Clone)]
pub(crate) struct Draft<V> {
    /// Operands come before their users.
    pub steps: Vec<Step<V>>,
    /// Instructions, and the flags that they are to have.
    pub edits: Vec<(V, Flags)>,
    /// What replaces the root, once the plan is accepted.
    pub result: Option<Term<V>>,
}

impl<V> Default for Draft<V> {
    fn default() -> Self {
        Draft { steps: Vec::new(), edits: Vec::new(), result: None }
    }
}

impl<V> Draft<V> {
    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
        self.edits.clear();
    }

    /// Makes `result` the result, and marks and counts the steps that it needs.
    #[inline]
    pub fn choose(&mut self, result: Term<V>) -> usize
    where
        V: Copy + Eq,
    {
        self.result = Some(result);
        // Most plans are this short.
        match (&mut self.steps[..], result) {
            ([], _) => 0,
            ([only], Term::New(_)) => {
                only.needed = true;
                1
            }
            _ => self.mark(result),
        }
    }

    fn mark(&mut self, result: Term<V>) -> usize
    where
        V: Copy + Eq,
    {
        for (index, step) in self.steps.iter_mut().enumerate() {
            step.needed = result == Term::New(index as u32);
        }
        let (mut steps, mut count) = (&mut self.steps[..], 0);
        while let Some((last, earlier)) = steps.split_last_mut() {
            count += usize::from(last.needed);
            for &operand in last.operands.iter().filter(|_| last.needed) {
                if let Term::New(step) = operand {
                    earlier[step as usize].needed = true;
                }
            }
            steps = earlier;
        }
        count
    }

    /// The value of a term, if its step has been carried out.
    #[inline(always)]
    pub fn value(&self, term: Term<V>) -> Option<V>
    where
        V: Copy,
    {
        match term {
            Term::Old(value) => Some(value),
            Term::New(step) => self.steps[step as usize].made,
        }
    }

    /// The operands of the next step to carry out, and `filler` after them.
    #[inline(always)]
    pub fn operands(&self, step: &Step<V>, filler: V) -> [V; 4]
    where
        V: Copy,
    {
        let mut values = [filler; 4];
        for (value, &term) in values.iter_mut().zip(step.operands.iter()) {
            *value = self.value(term).unwrap_or(filler);
        }
        values
    }

    pub fn needed(&self) -> impl Iterator<Item = &Step<V>> {
        self.steps.iter().filter(|step| step.needed)
    }
}

impl<H: Host> Cx<'_, H> {
    /// The constant of type `ty` with `value` in every lane.
    #[inline(never)]
    pub(crate) fn literal(&mut self, ty: Type, value: Const) -> Term<H::Value> {
        Term::Old(self.host.constant(ty, &[Lane::Bits(value.bits())]))
    }

    /// The constant with these lanes, or with this one lane throughout.
    #[inline(never)]
    pub(crate) fn vector(&mut self, ty: Type, lanes: &[Lane]) -> Term<H::Value> {
        let uniform = lanes.iter().all(|&lane| lane == lanes[0]);
        Term::Old(self.host.constant(ty, if uniform { &lanes[..1] } else { lanes }))
    }

    #[inline]
    pub(crate) fn type_of(&self, term: Term<H::Value>) -> Type {
        match term {
            Term::Old(value) => self.host.ty(value),
            Term::New(step) => self.now.plan.steps[step as usize].ty,
        }
    }

    /// Plans an instruction, or gives the constant that it folds to. `None` if the host cannot build it.
    #[inline(never)]
    pub(crate) fn build(
        &mut self,
        mut operation: Operation,
        ty: Type,
        operands: &[Term<H::Value>],
    ) -> Option<Term<H::Value>> {
        let mut operands = Terms::of(operands);
        let from = self.type_of(*operands.first()?);
        match operation.op {
            Op::ZExtOrTrunc | Op::SExtOrTrunc | Op::BitCast if from == ty => {
                return Some(operands[0]);
            }
            Op::ZExtOrTrunc | Op::SExtOrTrunc if ty.width() < from.width() => {
                operation.op = Op::Trunc;
            }
            Op::ZExtOrTrunc => operation.op = Op::ZExt,
            Op::SExtOrTrunc => operation.op = Op::SExt,
            // A rule on lanes may come to these on vectors, though LLVM has them only on scalars.
            Op::Select if ty.kind() == Kind::Pair && from.lanes().is_vector() => return None,
            op if (Op::Perm..=Op::FmaLegacy).contains(&op) => require(!ty.lanes().is_vector())?,
            Op::Select => {
                if ty.kind() != Kind::Float {
                    operation.flags = Flags::NONE;
                }
                if let Term::New(step) = operands[0]
                    && let Some(compare) = self.now.plan.steps[step as usize].opposite
                {
                    operands[0] = Term::Old(compare);
                    operands.swap(1, 2);
                }
            }
            Op::ShuffleVector => require(self.is_mask(*operands.last()?, from))?,
            Op::Gep => return self.build_address(operation.flags, ty, &operands),
            // A rule may be right though it computes a literal that no valid call has.
            op if let Some(greatest) = op.greatest_immediate(from) => {
                let Term::Old(last) = *operands.last()? else { return None };
                require(self.host.splat(last)?.bits() <= greatest.into())?;
            }
            _ => {}
        }
        operation.flags &= operation.op.flags() - Flags::RANGE;
        let is_constant = matches!(operands[0], Term::Old(first) if self.is_constant(first));
        if is_constant && let Some(folded) = self.folded(operation, ty, &operands) {
            // One lane that traps makes all poison, and this may be a try with another's constants.
            self.now.moves_lanes |= operation.op.may_trap()
                && matches!(folded, Term::Old(it) if self.host.is_poison(it));
            return Some(folded);
        }
        self.step(operation, ty, from, operands)
    }

    /// Plans an instruction as it stands. `from` is the type of its first operand.
    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        mut operation: Operation,
        ty: Type,
        from: Type,
        operands: Terms<H::Value>,
    ) -> Option<Term<H::Value>> {
        require(self.host.supports(operation.op, ty, from))?;
        operation.flags &=
            self.host.flags_kept(operation.op) & (operation.op.flags() - Flags::RANGE);
        let steps = &mut self.now.plan.steps;
        steps.push(Step { operation, ty, operands, opposite: None, needed: false, made: None });
        Some(Term::New(steps.len() as u32 - 1))
    }

    /// Whether a term, which a rule may have computed, picks lanes of two vectors of type `from`.
    #[inline(never)]
    fn is_mask(&self, mask: Term<H::Value>, from: Type) -> bool {
        let limit = 2 * from.lanes().count() as u128;
        matches!(mask, Term::Old(mask) if self.is_constant(mask)
            && self.host.lanes(mask).all(|lane| lane.bits().is_none_or(|at| at < limit)))
    }

    /// Hosts build an address with an index or with an offset, so one with both takes two steps.
    #[inline(never)]
    fn build_address(
        &mut self,
        mut flags: Flags,
        ty: Type,
        operands: &[Term<H::Value>],
    ) -> Option<Term<H::Value>> {
        let &[mut base, mut index, scale, mut offset] = operands else { return None };
        // A host reads a constant index as a part of the offset.
        if let [Term::Old(count), Term::Old(size), Term::Old(start)] = [index, scale, offset]
            && let Some(count) = self.host.splat(count).filter(|count| count.is_true())
            && let Some((size, start)) = self.host.splat(size).zip(self.host.splat(start))
        {
            let steps = Const::new(size.ty(), (count.signed() as u128).wrapping_mul(size.bits()));
            offset = self.literal(self.type_of(offset), steps + start);
            (index, flags) = (self.vector(self.type_of(index), &[Lane::Bits(0)]), Flags::NONE);
        }
        let is_zero = |term| matches!(term, Term::Old(v) if self.uniform(v) == Some(Lane::Bits(0)));
        let (indexed, displaced) = (!is_zero(index) && !is_zero(scale), !is_zero(offset));
        let zero = self.vector(self.type_of(offset), &[Lane::Bits(0)]);
        let no_index = match ty.lanes().is_vector() {
            true => self.vector(self.type_of(offset).with_lanes(ty.lanes()), &[Lane::Bits(0)]),
            false => zero,
        };
        flags -= Flags::RANGE;
        if self.host.null_is_valid(ty) {
            flags -= Flags::INBOUNDS;
        }
        if indexed && displaced {
            flags = Flags::NONE;
        }
        if indexed {
            base = self.step(
                Op::Gep.with(flags),
                ty,
                self.type_of(base),
                Terms::of(&[base, index, scale, zero]),
            )?;
        }
        if displaced {
            base = self.step(
                Op::Gep.with(flags),
                ty,
                self.type_of(base),
                Terms::of(&[base, no_index, zero, offset]),
            )?;
        }
        Some(base)
    }

    /// The constant that an instruction on constants gives.
    #[inline(never)]
    pub(crate) fn folded(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[Term<H::Value>],
    ) -> Option<Term<H::Value>> {
        let mut constants = SmallVec::<[H::Value; 4]>::new();
        for &operand in operands {
            let Term::Old(value) = operand else { return None };
            require(self.is_constant(value))?;
            constants.push(value);
        }
        if let Some(number) = self.folded_numbers(operation, ty, &constants) {
            return Some(self.literal(ty, number));
        }
        let host = &*self.host;
        let lanes_of =
            |&value| (0..host.lane_count(value)).map(|at| host.lane(value, at)).collect();
        let lanes: SmallVec<[SmallVec<[Lane; 2]>; 4]> = constants.iter().map(lanes_of).collect();
        let typed: SmallVec<[(Type, &[Lane]); 4]> =
            constants.iter().zip(&lanes).map(|(&value, all)| (host.ty(value), &all[..])).collect();
        let result = fold_lanes(operation, ty, &typed)?;
        Some(self.vector(ty, &result))
    }

    /// The usual case, which needs no lists: integers that give an integer, alike in every lane.
    #[inline]
    fn folded_numbers(
        &self,
        operation: Operation,
        ty: Type,
        constants: &[H::Value],
    ) -> Option<Const> {
        let number = |value| self.host.splat(value).filter(|number| number.ty().is_int());
        match (operation.op, constants) {
            (Op::Trunc | Op::ZExt | Op::SExt, &[a]) => {
                Const::fold(operation, ty.scalar(), &[number(a)?])
            }
            (op, &[a, b]) if op <= Op::ICmp => {
                Const::fold(operation, ty.scalar(), &[number(a)?, number(b)?])
            }
            _ => None,
        }
    }

    /// A matched compare as the rule saw it: its opposite, if it was read `inverted`.
    #[inline(never)]
    pub(crate) fn condition(
        &mut self,
        compare: H::Value,
        inverted: bool,
    ) -> Option<Term<H::Value>> {
        if !inverted {
            return Some(Term::Old(compare));
        }
        let found = self.host.operation(compare);
        let operands = [0, 1].map(|index| Term::Old(self.host.operand(compare, index)));
        let opposite = Operation { pred: found.pred.inverse(), ..found };
        let term = self.build(opposite, self.host.ty(compare), &operands)?;
        if let Term::New(step) = term {
            self.now.plan.steps[step as usize].opposite = Some(compare);
        }
        Some(term)
    }

    /// Plans to set and clear flags of a matched instruction. `None` if it has all of `add` already.
    #[inline(never)]
    pub(crate) fn edit_flags(
        &mut self,
        value: H::Value,
        add: Flags,
        mut drop: Flags,
    ) -> Option<()> {
        let found = self.host.operation(value);
        // A constant expression may have flags that no host shows.
        require(found.op.is_instruction())?;
        // The flags of a `gep` speak of each of its real indices, which a rule does not see.
        require(add.is_empty() || !found.flags.contains(add) && found.op != Op::Gep)?;
        require(self.host.flags_kept(found.op).contains(add))?;
        // A step over empty elements goes nowhere, and yet needs its base in bounds.
        let goes_nowhere = |cx: &mut Self| {
            let sum = cx.host.address(value);
            sum.is_none_or(|[.., scale, offset]| cx.host.is_zero(scale) && cx.host.is_zero(offset))
        };
        if drop.contains(Flags::NUSW)
            || found.op == Op::Gep && drop.contains(Flags::RANGE) && goes_nowhere(self)
        {
            drop |= Flags::INBOUNDS;
        }
        // An answer may be thrown away, so a case applies only where it has nothing to drop.
        if self.now.question.is_some() {
            return require(!found.flags.intersects(drop));
        }
        let edits = &mut self.now.plan.edits;
        let earlier = edits.iter().position(|&(edited, _)| edited == value);
        let flags = (earlier.map_or(found.flags, |at| edits.remove(at).1) - drop) | add;
        if flags != found.flags {
            edits.push((value, flags));
        }
        Some(())
    }
}
