//! The operators on terms.

use std::ops::{Add, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Mul, Neg, Not, Shl, Sub};

use super::{Kind, Term};

macro_rules! operators {
    ($($trait:ident $method:ident $kind:ident),*) => {$(
        impl<'t> $trait for Term<'t> {
            type Output = Term<'t>;
            fn $method(self, other: Term<'t>) -> Term<'t> {
                self.binary(Kind::$kind, other)
            }
        }
    )*};
}

operators!(
    Add add Add, Sub sub Sub, Mul mul Mul, Shl shl Shl,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor
);

impl BitAndAssign for Term<'_> {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Term<'_> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Term<'_> {
    type Output = Self;
    fn not(self) -> Self {
        Term::apply(Kind::Not, self.width(), &[self])
    }
}

impl Neg for Term<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.like(0) - self
    }
}

impl<'t> Term<'t> {
    /// An operation whose result is as wide as its operands.
    pub fn binary(self, kind: Kind, other: Self) -> Self {
        debug_assert_eq!(self.width(), other.width());
        Term::apply(kind, self.width(), &[self, other])
    }

    /// An operation whose result is a condition.
    pub fn test(self, kind: Kind, other: Self) -> Self {
        debug_assert_eq!(self.width(), other.width());
        Term::apply(kind, 1, &[self, other])
    }

    /// A constant of this term's width.
    pub fn like(self, bits: u128) -> Self {
        self.terms.constant(self.width(), bits)
    }

    /// The sign bit alone, in this term's width.
    pub fn least(self) -> Self {
        self.like(1 << (self.width() - 1))
    }

    pub fn equals(self, other: Self) -> Self {
        self.test(Kind::Eq, other)
    }

    /// Whether it equals `bits`, wrapped to its width.
    pub fn is(self, bits: u128) -> Self {
        self.equals(self.like(bits))
    }

    pub fn ult(self, other: Self) -> Self {
        self.test(Kind::Ult, other)
    }

    pub fn slt(self, other: Self) -> Self {
        self.test(Kind::Slt, other)
    }

    /// Whether it is below `limit`, which need not fit in its width.
    pub fn below(self, limit: u128) -> Self {
        if limit > ops::mask(self.width()) {
            self.terms.bool(true)
        } else {
            self.ult(self.like(limit))
        }
    }

    pub fn lshr(self, amount: Self) -> Self {
        self.binary(Kind::LShr, amount)
    }

    pub fn ashr(self, amount: Self) -> Self {
        self.binary(Kind::AShr, amount)
    }

    pub fn ite(self, yes: Self, no: Self) -> Self {
        debug_assert_eq!((self.width(), yes.width()), (1, no.width()));
        Term::apply(Kind::Ite, yes.width(), &[self, yes, no])
    }

    pub fn implies(self, other: Self) -> Self {
        !self | other
    }

    /// `width` bits, from bit `low` up.
    pub fn extract(self, low: u32, width: u32) -> Self {
        debug_assert!(low + width <= self.width());
        Term::apply(Kind::Extract(low), width, &[self])
    }

    pub fn bit(self, index: u32) -> Self {
        self.extract(index, 1)
    }

    pub fn sign(self) -> Self {
        self.bit(self.width() - 1)
    }

    pub fn concat(self, low: Self) -> Self {
        Term::apply(Kind::Concat, self.width() + low.width(), &[self, low])
    }

    /// Zero-extends or truncates.
    pub fn resize(self, width: u32) -> Self {
        match width.saturating_sub(self.width()) {
            0 => self.extract(0, width),
            more => self.terms.constant(more, 0).concat(self),
        }
    }

    /// The term that this one zero-extends.
    pub fn unextended(self) -> Option<Self> {
        (self.kind() == Kind::Concat && self.arg(0).value() == Some(0)).then(|| self.arg(1))
    }

    /// The terms of one width that this one and `other` zero-extend.
    pub fn both_unextended(self, other: Self) -> Option<(Self, Self)> {
        self.unextended().zip(other.unextended()).filter(|(x, y)| x.width() == y.width())
    }

    /// Sign-extends or truncates.
    pub fn resize_signed(self, width: u32) -> Self {
        if width > self.width() {
            Term::apply(Kind::SignExtend, width, &[self])
        } else {
            self.extract(0, width)
        }
    }

    /// The option at this index, or the last if there is none there.
    pub fn pick(self, options: &[Self]) -> Self {
        let numbered = options.iter().enumerate().rev().skip(1);
        let reachable = numbered.filter(|&(index, _)| index as u128 <= ops::mask(self.width()));
        reachable.fold(options[options.len() - 1], |rest, (index, &option)| {
            self.is(index as u128).ite(option, rest)
        })
    }
}
