//! A word whose value is a term.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Neg, Not, Rem, Shl, Shr, Sub};

use ops::Op;
use transfer::{Bits, Integer};
use verify::formulas::Kind;

use crate::meaning;
use crate::narrow::{self, low, size};
use crate::paths::{decide, explore, must};
use crate::store::{Extreme, NOTES, Term, terms, var};

/// A word of `N` bits.
#[derive(Clone, Copy)]
pub enum Symbol<const N: u32, const SIGNED: bool> {
    Known(u128),
    Term(Term),
}

pub type Unsigned<const N: u32> = Symbol<N, false>;
pub type Signed<const N: u32> = Symbol<N, true>;

impl<const N: u32, const SIGNED: bool> Symbol<N, SIGNED> {
    /// The same number as `value`, which may be narrower.
    pub fn holding(value: Term) -> Self {
        Self::Term(if SIGNED { value.resize_signed(N) } else { value.resize(N) })
    }

    pub fn term(self) -> Term {
        match self {
            Self::Known(bits) => terms().constant(N, bits),
            Self::Term(term) => term,
        }
    }

    pub fn below(self, other: Self) -> Term {
        narrow::less(self.term(), other.term(), SIGNED)
    }

    fn choose(condition: Term, yes: Self, no: Self) -> Self {
        Self::Term(narrow::choose(condition, yes.term(), no.term()))
    }

    fn extreme(self, other: Self, greater: bool) -> Self {
        let [lesser, more] = if greater { [self, other] } else { [other, self] };
        let (a, b) = (self.term(), other.term());
        match [lesser.below(more), more.below(lesser)] {
            [beaten, _] if beaten.is_false() => self,
            [_, wins] if wins.is_false() => other,
            [beaten, _] => {
                let term = narrow::choose(beaten, b, a);
                let key = (term, Extreme { greater, signed: SIGNED });
                if term != a && term != b {
                    NOTES.with_borrow_mut(|notes| notes.extremes.insert(key, [a, b]));
                }
                Self::Term(term)
            }
        }
    }

    /// The wrapped result, and whether it wraps.
    pub fn overflowing(self, kind: Kind, other: Self) -> (Self, Term) {
        let (result, wraps) = narrow::arithmetic(kind, self.term(), other.term(), SIGNED);
        (Self::Term(result), wraps)
    }

    fn strict(self, kind: Kind, other: Self) -> Self {
        let (result, wraps) = self.overflowing(kind, other);
        must(!wraps);
        result
    }

    fn checked(self, kind: Kind, other: Self) -> Option<Self> {
        let (result, wraps) = self.overflowing(kind, other);
        (!decide(wraps)).then_some(result)
    }

    fn saturating(self, kind: Kind, other: Self) -> Self {
        let ((result, wraps), sign) = (self.overflowing(kind, other), self.term().sign());
        let falls = match kind {
            _ if !SIGNED => terms().bool(kind == Kind::Sub),
            Kind::Mul => sign ^ other.term().sign(),
            _ => sign,
        };
        Self::choose(wraps, Self::choose(falls, Self::MIN, Self::MAX), result)
    }

    fn divided(self, kind: Kind, other: Self) -> Self {
        must(!narrow::equal(other.term(), Self::ZERO.term()));
        Self::Term(narrow::division(kind, self.term(), other.term()))
    }

    fn gate(self, kind: Kind, other: Self) -> Self {
        Self::Term(narrow::gate(kind, self.term(), other.term()))
    }
}

impl<const N: u32, const SIGNED: bool> fmt::Debug for Symbol<N, SIGNED> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.term().kind())
    }
}

impl<const N: u32, const SIGNED: bool> From<bool> for Symbol<N, SIGNED> {
    fn from(truth: bool) -> Self {
        Self::Known(truth.into())
    }
}

impl<const N: u32, const SIGNED: bool> From<u32> for Symbol<N, SIGNED> {
    fn from(number: u32) -> Self {
        Self::Known(number.into())
    }
}

impl<const N: u32, const SIGNED: bool> PartialEq for Symbol<N, SIGNED> {
    fn eq(&self, other: &Self) -> bool {
        decide(narrow::equal(self.term(), other.term()))
    }
}

impl<const N: u32, const SIGNED: bool> Eq for Symbol<N, SIGNED> {}

impl<const N: u32, const SIGNED: bool> PartialOrd for Symbol<N, SIGNED> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    fn lt(&self, other: &Self) -> bool {
        decide(self.below(*other))
    }

    fn le(&self, other: &Self) -> bool {
        !decide(other.below(*self))
    }

    fn gt(&self, other: &Self) -> bool {
        decide(other.below(*self))
    }

    fn ge(&self, other: &Self) -> bool {
        !decide(self.below(*other))
    }
}

impl<const N: u32, const SIGNED: bool> Ord for Symbol<N, SIGNED> {
    fn cmp(&self, other: &Self) -> Ordering {
        (self > other).cmp(&(self < other))
    }

    fn min(self, other: Self) -> Self {
        self.extreme(other, false)
    }

    fn max(self, other: Self) -> Self {
        self.extreme(other, true)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $how:ident $kind:ident;)*) => {$(
        impl<const N: u32, const SIGNED: bool> $trait for Symbol<N, SIGNED> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.$how(Kind::$kind, other)
            }
        }
    )*};
}

operators! {
    Add add strict Add;
    Sub sub strict Sub;
    BitAnd bitand gate And;
    BitOr bitor gate Or;
    BitXor bitxor gate Xor;
}

impl<const N: u32> Div for Unsigned<N> {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        self.divided(Kind::UDiv, other)
    }
}

impl<const N: u32> Rem for Unsigned<N> {
    type Output = Self;
    fn rem(self, other: Self) -> Self {
        self.divided(Kind::URem, other)
    }
}

impl<const N: u32> Neg for Signed<N> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl<const N: u32, const SIGNED: bool> Not for Symbol<N, SIGNED> {
    type Output = Self;
    fn not(self) -> Self {
        Self::Term(narrow::not(self.term()))
    }
}

impl<const N: u32> Shl for Unsigned<N> {
    type Output = Self;
    fn shl(self, by: Unsigned<N>) -> Self {
        must(by.below(N.into()));
        Self::Term(self.term() << by.term())
    }
}

impl<const N: u32, const SIGNED: bool> Shr<Unsigned<N>> for Symbol<N, SIGNED> {
    type Output = Self;
    fn shr(self, by: Unsigned<N>) -> Self {
        must(by.below(N.into()));
        Self::Term(narrow::shift_right(self.term(), by.term(), SIGNED))
    }
}

macro_rules! arithmetic {
    ($($kind:ident $wrapping:ident $checked:ident $saturating:ident;)*) => {$(
        fn $wrapping(self, other: Self) -> Self {
            self.overflowing(Kind::$kind, other).0
        }

        fn $checked(self, other: Self) -> Option<Self> {
            self.checked(Kind::$kind, other)
        }

        fn $saturating(self, other: Self) -> Self {
            self.saturating(Kind::$kind, other)
        }
    )*};
}

impl<const N: u32, const SIGNED: bool> Integer for Symbol<N, SIGNED> {
    const ZERO: Self = Self::Known(0);
    const ONE: Self = Self::Known(1);
    const MIN: Self = Self::Known((SIGNED as u128) << (N - 1));
    const MAX: Self = Self::Known(u128::MAX >> (128 - N + SIGNED as u32));
    const BITS: u32 = N;

    arithmetic! {
        Add wrapping_add checked_add saturating_add;
        Sub wrapping_sub checked_sub saturating_sub;
        Mul wrapping_mul checked_mul saturating_mul;
    }

    fn saturating_div(self, other: Self) -> Self {
        let quotient = self.divided(if SIGNED { Kind::SDiv } else { Kind::UDiv }, other);
        if !SIGNED || size(self.term(), true) < N {
            return quotient;
        }
        let wraps = self.term().equals(Self::MIN.term()) & other.term().is(u128::MAX);
        Self::choose(wraps, Self::MAX, quotient)
    }

    fn merged(choice: impl Fn() -> Self) -> Self {
        Self::all_merged(|| [choice()])[0]
    }

    fn all_merged<const K: usize>(choice: impl Fn() -> [Self; K]) -> [Self; K] {
        let fork = |on, yes: [Self; K], no: [Self; K]| {
            std::array::from_fn(|at| Self::choose(on, yes[at], no[at]))
        };
        explore(choice).fold(&|&values| values, &fork)
    }
}

/// How many bits of `bits` are set, in the same form whatever `bits` is.
pub fn population(bits: Term) -> Term {
    let any = var("counted", bits.width());
    meaning::integer(Op::Ctpop.into(), bits.width(), &[any]).0.replace([(any, bits)])
}

fn zeros(op: Op, bits: Term) -> Term {
    meaning::integer(op.into(), bits.width(), &[bits, terms().bool(false)]).0
}

impl<const N: u32> Unsigned<N> {
    /// Its bits, less the high ones that are known to be zero.
    fn significant(self) -> Term {
        low(self.term(), size(self.term(), false))
    }
}

impl<const N: u32> Bits for Unsigned<N> {
    type Signed = Signed<N>;
    type Wide = Unsigned<128>;

    fn wrapped(bits: u128) -> Self {
        Self::Known(bits)
    }

    fn holds(test: impl Fn() -> bool) -> bool {
        Self::merged(|| test().into()).is_set()
    }

    fn widened(self) -> Self::Wide {
        Symbol::holding(self.term())
    }

    fn narrowed(wide: Self::Wide) -> Self {
        Self::Term(low(wide.term(), N))
    }

    fn signed(self) -> Signed<N> {
        Symbol::Term(self.term())
    }

    fn of(signed: Signed<N>) -> Self {
        Self::Term(signed.term())
    }

    fn extended(self, width: u32) -> Signed<N> {
        Symbol::holding(low(self.term(), width))
    }

    fn smeared(self) -> Self {
        let bits = low(self.term(), size(self.term(), true));
        let steps = (0..7).map(|power| 1 << power).filter(|&by| by < bits.width());
        Self::of(Signed::holding(steps.fold(bits, |all, by| all | all.lshr(all.like(by.into())))))
    }

    fn length(self) -> Self {
        let bits = self.significant();
        Self::holding(bits.like(bits.width().into()) - zeros(Op::Ctlz, bits))
    }

    fn low_zeros(self) -> Self {
        let bits = self.significant();
        Self::choose(bits.is(0), N.into(), Self::holding(zeros(Op::Cttz, bits)))
    }

    fn ones(self) -> Self {
        Self::holding(population(self.significant()))
    }

    fn swap_bytes(self) -> Self {
        Self::Term(meaning::integer(Op::BSwap.into(), N, &[self.term()]).0)
    }

    fn reverse_bits(self) -> Self {
        Self::Term(meaning::integer(Op::BitReverse.into(), N, &[self.term()]).0)
    }
}
