//! Answers the facts that a precondition asks for.

use ops::{Const, Fact, Flags, Lane, Op, Pred};
use transfer::{Bounds, forms};

use super::{Known, Operand, Query, Sight};
use crate::Host;
use crate::inspect::Inspect;

/// How many definitions deep the form of a value is looked at.
const DEPTH: u32 = 3;

/// How far a fact is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Truth {
    Unknown,
    /// It follows from the forms of two values, provided that both read the same from each undef.
    /// Each read of one then has a read of the other that it holds with.
    OfLikeReads,
    Known,
}

impl From<bool> for Truth {
    #[inline]
    fn from(known: bool) -> Truth {
        if known { Truth::Known } else { Truth::Unknown }
    }
}

impl<H: Host> Query<'_, H> {
    /// Whether `fact` holds just before `at`.
    #[inline(always)]
    pub fn fact(&mut self, fact: Fact, operands: &[Operand<H::Value>], at: H::Value) -> Truth {
        let is_variable = |it| matches!(it, Operand::Value(it) if self.host.op(it) != Op::Const);
        if !operands.first().copied().is_some_and(is_variable)
            && let Some(holds) = self.of_numbers(fact, operands)
        {
            return holds.into();
        }
        use Fact::{NoCommonBits, NoWrap, NonZero, NotEqual, PowerOfTwo, PowerOfTwoOrZero};
        // Of what no rule can look into, these follow from bounds and guards alone.
        let is_plain = matches!(
            fact,
            NoWrap(..) | NoCommonBits | NotEqual | NonZero | PowerOfTwo | PowerOfTwoOrZero
        ) && operands
            .iter()
            .all(|operand| !matches!(*operand, Operand::Value(value) if value == at));
        self.tables.sight.add(if is_plain { Sight::BOUNDS } else { Sight::MORE });
        match *operands {
            [Operand::Value(value)] => self.of_one(fact, value, at).into(),
            [a, b] if fact == Fact::ImpliesPoison => self.passes_poison(a, b).into(),
            [a, b] => self.of_two(fact, a, b, at),
            _ => Truth::Unknown,
        }
    }

    #[inline(never)]
    fn of_numbers(&self, fact: Fact, operands: &[Operand<H::Value>]) -> Option<bool> {
        let number = |operand: &Operand<H::Value>| match *operand {
            Operand::Const(constant) => Some(constant),
            Operand::Value(value) => self.host.splat(value),
        };
        let last = number(operands.last().filter(|_| fact != Fact::Blend)?)?;
        Some(fact.holds(&[number(&operands[0])?, last]))
    }

    #[inline(never)]
    fn passes_poison(&mut self, from: Operand<H::Value>, to: Operand<H::Value>) -> bool {
        match (from, to) {
            (Operand::Const(_), _) => true,
            (Operand::Value(from), Operand::Value(to)) => self.implies_poison(from, to, DEPTH),
            (Operand::Value(from), Operand::Const(_)) => self.is_not_poison(from),
        }
    }

    #[inline(never)]
    fn of_one(&mut self, fact: Fact, value: H::Value, at: H::Value) -> bool {
        match fact {
            Fact::NotPoison => self.is_not_poison(value),
            Fact::NotUndef => self.is_not_undef(value),
            Fact::Splat => self.is_splat(value, DEPTH),
            Fact::Blend => self.is_blend(value),
            _ if !self.host.is_numeric(value) => self.classes(value).show(fact),
            _ if self.host.op(value) == Op::Const => {
                self.host.lanes(value).all(|lane| match lane {
                    Lane::Bits(bits) => fact.holds(&[Const::new(self.host.ty(value), bits)]),
                    _ => lane == Lane::Poison,
                })
            }
            Fact::PowerOfTwo => self.bounds_at(value, at).is_power_of_two(),
            Fact::PowerOfTwoOrZero => self.bounds_at(value, at).sparse,
            Fact::NonZero => self.is_non_zero(value, at),
            Fact::LowMaskOrZero => self.is_low_mask(value, DEPTH),
            Fact::LowMask => self.is_low_mask(value, DEPTH) && self.is_non_zero(value, at),
            Fact::ShiftedMask => {
                (self.is_low_mask(value, DEPTH) || self.bounds_at(value, at).sparse)
                    && self.is_non_zero(value, at)
            }
            _ => false,
        }
    }

    fn is_non_zero(&mut self, value: H::Value, at: H::Value) -> bool {
        let known = self.known_at(value, at);
        if self.tables.store[known].ulo != 0 {
            return true;
        }
        matches!(self.host.op(value), Op::Sub | Op::Xor) && {
            let [a, b] = self.host.operands(value);
            self.is_guarded(a, Pred::NE, b, at)
                || self.differ(a, b, at, DEPTH) && self.is_not_undef(value)
        }
    }

    /// Whether the set bits, if any, are the low ones.
    fn is_low_mask(&mut self, value: H::Value, depth: u32) -> bool {
        if self.host.op(value) == Op::Const {
            return self.of_one(Fact::LowMaskOrZero, value, value);
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        let op = self.host.op(value);
        if let Some(mut indices) = forms::keeps_low_masks(op) {
            return indices.all(|index| self.is_low_mask(self.host.operand(value, index), depth));
        }
        match op {
            Op::Add => self
                .host
                .with_constant(value, Op::Add)
                .is_some_and(|(power, addend)| addend.signed() == -1 && self.bounds(power).sparse),
            Op::Xor => self.host.inverted(value).is_some_and(|high| {
                self.host.op(high) == Op::Shl && self.host.is_all_ones(self.host.operand(high, 0))
            }),
            _ => false,
        }
    }

    /// That the operands are as long as the mask is for the rule's types to say.
    fn is_blend(&self, mask: H::Value) -> bool {
        let count = self.host.ty(mask).lanes().count();
        self.host.op(mask) == Op::Const
            && !self.host.ty(mask).lanes().is_scalable()
            && (0..count).all(|lane| {
                let picked = self.host.lane_of(mask, lane).bits();
                picked == Some(lane as u128) || picked == Some((lane + count) as u128)
            })
    }

    /// A fact of two integers or pointers of one type.
    #[inline(always)]
    fn of_two(
        &mut self,
        fact: Fact,
        a: Operand<H::Value>,
        b: Operand<H::Value>,
        at: H::Value,
    ) -> Truth {
        let ((Operand::Value(value), _) | (_, Operand::Value(value))) = (a, b) else {
            return Truth::Unknown;
        };
        if !self.host.is_numeric(value) {
            return Truth::Unknown;
        }
        let by_bounds = match (a, b) {
            // A condition that its bounds decide has become a constant by now.
            (Operand::Value(_), Operand::Value(_)) if matches!(fact, Fact::Implies(..)) => false,
            _ => {
                let (x, y) = (self.of_subject(a, at), self.of_subject(b, at));
                self.tables.store.follows(fact, x, y)
            }
        };
        match (by_bounds, a, b) {
            (false, Operand::Value(a), Operand::Value(b)) => self.by_form(fact, a, b, at),
            _ => by_bounds.into(),
        }
    }

    /// A fact is asked for a rule, and never on the way to other bounds.
    #[inline(always)]
    fn of_subject(&mut self, subject: Operand<H::Value>, at: H::Value) -> Known {
        match subject {
            Operand::Value(value) => self.tables.known_at(self.host, value, at),
            Operand::Const(number) => match number.bits().try_into() {
                Ok(word) => self.tables.store.exactly(number.width(), word),
                Err(_) => self.tables.store.name(Bounds::exactly(number.width(), number.bits())),
            },
        }
    }

    #[inline(always)]
    fn by_form(&mut self, fact: Fact, a: H::Value, b: H::Value, at: H::Value) -> Truth {
        match fact {
            Fact::NoWrap(op, flags) if (op, flags) != (Op::Sub, Flags::NUW) => Truth::Unknown,
            Fact::NoCommonBits => self.are_masked_apart(a, b).into(),
            _ => self.by_relation(fact, a, b, at),
        }
    }

    #[inline(never)]
    fn by_relation(&mut self, fact: Fact, a: H::Value, b: H::Value, at: H::Value) -> Truth {
        let of_like_reads = match fact {
            Fact::NoWrap(Op::Sub, Flags::NUW) => {
                return (self.is_at_most(b, a) || self.is_guarded(a, Pred::UGE, b, at)).into();
            }
            Fact::Compare(pred) => return self.is_ordered(a, pred, b, at).into(),
            Fact::NotEqual if self.is_guarded(a, Pred::NE, b, at) => return Truth::Known,
            Fact::NotEqual => a != b && self.differ_in_form(a, b, at, DEPTH),
            Fact::Implies(given, then) => self.implied(a, given, b) == Some(then),
            _ => false,
        };
        match of_like_reads {
            true if self.is_not_undef(a) && self.is_not_undef(b) => Truth::Known,
            true => Truth::OfLikeReads,
            false => Truth::Unknown,
        }
    }
}
