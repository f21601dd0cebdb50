//! The operators on terms.

use std::cmp::Ordering;
use std::ops;

use ::ops::Op;

use super::{Kind, Term, Width};

macro_rules! operator {
    ($trait:ident $method:ident $kind:ident) => {
        impl ops::$trait for Term<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.binary(Kind::$kind, other)
            }
        }
    };
}

operator!(BitAnd bitand And);
operator!(BitOr bitor Or);
operator!(BitXor bitxor Xor);
operator!(Add add Add);
operator!(Sub sub Sub);
operator!(Mul mul Mul);
operator!(Shl shl Shl);

impl ops::Not for Term<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.unary(Kind::Not)
    }
}

impl<'t> Term<'t> {
    pub fn unary(self, kind: Kind) -> Self {
        Term::apply(kind, self.width(), &[self])
    }

    /// An operation on two terms of one width.
    pub fn binary(self, kind: Kind, other: Self) -> Self {
        assert_eq!(self.width(), other.width());
        let is_test = matches!(kind, Kind::Eq | Kind::Ult | Kind::Slt | Kind::Wraps(..));
        Term::apply(kind, if is_test { Width::BOOL } else { self.width() }, &[self, other])
    }

    /// A constant of this term's width.
    pub fn like(self, value: i128) -> Self {
        self.terms.constant(self.width(), value)
    }

    /// The sign bit alone, in this term's width.
    pub fn least(self) -> Self {
        if self.is_bool() {
            self.like(1)
        } else {
            self.terms.intern(Kind::Least, self.width(), &[])
        }
    }

    /// Its own width, as a number.
    pub fn count(self) -> Self {
        self.terms.count(self.width(), self.width()).0
    }

    pub fn plus(self, value: i128) -> Self {
        self + self.like(value)
    }

    pub fn negated(self) -> Self {
        self.like(0) - self
    }

    pub fn equals(self, other: Self) -> Self {
        self.binary(Kind::Eq, other)
    }

    pub fn is(self, value: i128) -> Self {
        self.equals(self.like(value))
    }

    pub fn less(self, signed: bool, other: Self) -> Self {
        self.binary(if signed { Kind::Slt } else { Kind::Ult }, other)
    }

    pub fn sign(self) -> Self {
        self.less(true, self.like(0))
    }

    pub fn is_odd(self) -> Self {
        !(self & self.like(1)).is(0)
    }

    /// Whether it is less than its width, as a shift amount must be.
    pub fn is_near(self) -> Self {
        self.less(false, self.count())
    }

    /// The mask of this many low bits.
    pub fn low_mask(self) -> Self {
        !(self.like(-1) << self)
    }

    pub fn shr(self, signed: bool, amount: Self) -> Self {
        self.binary(if signed { Kind::AShr } else { Kind::LShr }, amount)
    }

    pub fn ite(self, yes: Self, no: Self) -> Self {
        assert!(self.is_bool() && yes.width() == no.width());
        Term::apply(Kind::Ite, yes.width(), &[self, yes, no])
    }

    pub fn implies(self, other: Self) -> Self {
        !self | other
    }

    /// Extends or truncates, if it is known which that takes.
    pub fn resize(self, signed: bool, width: Width) -> Option<Self> {
        let kind = match self.terms.widths.order(self.width(), width)? {
            Ordering::Equal => return Some(self),
            Ordering::Greater => Kind::Trunc,
            Ordering::Less if signed => Kind::SExt,
            Ordering::Less => Kind::ZExt,
        };
        Some(Term::apply(kind, width, &[self]))
    }

    /// A test for wrapping in other terms, unless it is of a product.
    pub fn definition(self) -> Option<Self> {
        let (a, b) = (self.arg(0), self.arg(1));
        Some(match self.kind() {
            Kind::Wraps(Op::Add, false) => (a + b).less(false, a),
            Kind::Wraps(Op::Sub, false) => a.less(false, b),
            Kind::Wraps(Op::Add, true) => (!(a ^ b) & ((a + b) ^ a)).sign(),
            Kind::Wraps(Op::Sub, true) => ((a ^ b) & ((a - b) ^ a)).sign(),
            Kind::Wraps(Op::Shl, signed) => !b.is_near() | !(a << b).shr(signed, b).equals(a),
            _ => return None,
        })
    }
}
