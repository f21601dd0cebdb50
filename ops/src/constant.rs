//! Constants: the lanes of one in the IR, and the scalars that rules compute with.

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use crate::{Kind, Pred, Type};

/// One lane of a constant in the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// An integer or a float's bits, zero above the width. For a pointer, 0 is null.
    Bits(u128),
    /// Poison.
    Poison,
    /// Any value, picked anew by each read.
    Undef,
}

/// The low `width` bits, for a width up to 128.
#[inline]
pub const fn mask(width: u32) -> u128 {
    // A load is far cheaper than a shift of two words.
    const MASKS: &[u128; 256] = &{
        let (mut masks, mut width) = ([u128::MAX; 256], 0);
        while width < 128 {
            masks[width] = (1 << width) - 1;
            width += 1;
        }
        masks
    };
    MASKS[width as u8 as usize]
}

/// A scalar constant that is neither poison nor undef. The operators wrap, and are for integers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Const {
    bits: u128,
    ty: Type,
}

impl Const {
    /// The low bits of `bits`, as one lane of `ty`.
    #[inline]
    pub const fn new(ty: Type, bits: u128) -> Const {
        Const { bits: bits & mask(ty.width()), ty: ty.scalar() }
    }

    /// `value`, wrapped to one lane of `ty`.
    #[inline]
    pub const fn int(ty: Type, value: i128) -> Const {
        Const::new(ty, value as u128)
    }

    /// An `i1`.
    #[inline]
    #[doc(hidden)]
    pub const fn bool(value: bool) -> Const {
        Const::new(Type::BOOL, value as u128)
    }

    /// The sign bit alone.
    #[inline]
    #[doc(hidden)]
    pub const fn sign_bit(ty: Type) -> Const {
        Const::new(ty, 1 << (ty.width() - 1))
    }

    /// `count` as an unsigned integer of `ty`, if it fits.
    #[inline]
    #[doc(hidden)]
    pub fn count(ty: Type, count: u32) -> Option<Const> {
        Some(Const::new(ty, count.into())).filter(|fitted| fitted.bits == count.into())
    }

    /// The type, which is a scalar.
    #[inline]
    pub const fn ty(self) -> Type {
        self.ty
    }

    /// The width.
    #[inline]
    pub const fn width(self) -> u32 {
        self.ty.width()
    }

    /// The bits, zero-extended.
    #[inline]
    pub const fn bits(self) -> u128 {
        self.bits
    }

    /// The bits, sign-extended.
    #[inline]
    pub const fn signed(self) -> i128 {
        let sign = mask(self.width()) ^ mask(self.width()) >> 1;
        (self.bits ^ sign).wrapping_sub(sign) as i128
    }

    /// Whether any bit is set.
    #[inline]
    #[doc(hidden)]
    pub const fn is_true(self) -> bool {
        self.bits != 0
    }

    /// The place of the highest set bit, if there is one.
    #[inline]
    #[doc(hidden)]
    pub fn log2(self) -> Option<Const> {
        Some(Const::new(self.ty, self.bits.checked_ilog2()?.into()))
    }

    /// Compares by an integer predicate.
    #[inline]
    #[doc(hidden)]
    pub fn is(self, pred: Pred, other: Const) -> bool {
        let flip = if pred.is_signed() { Const::sign_bit(self.ty).bits } else { 0 };
        pred.holds(Some((self.bits ^ flip).cmp(&(other.bits ^ flip))))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $on_bits:ident),*) => {$(
        impl $trait for Const {
            type Output = Const;
            #[inline]
            fn $method(self, other: Const) -> Const {
                Const::new(self.ty, self.bits.$on_bits(other.bits))
            }
        }
    )*};
}

operators!(
    Add add wrapping_add, Sub sub wrapping_sub, Mul mul wrapping_mul,
    BitAnd bitand bitand, BitOr bitor bitor, BitXor bitxor bitxor
);

impl Not for Const {
    type Output = Const;
    #[inline]
    fn not(self) -> Const {
        Const::new(self.ty, !self.bits)
    }
}

impl Neg for Const {
    type Output = Const;
    #[inline]
    fn neg(self) -> Const {
        Const::new(self.ty, self.bits.wrapping_neg())
    }
}

/// The value without its type, as both LLVM and a rule read it.
impl fmt::Display for Const {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty.kind() {
            Kind::Float if self.ty == Type::BFLOAT => write!(f, "0xR{:04X}", self.bits),
            Kind::Float if self.width() == 128 => {
                write!(f, "0xL{:032X}", self.bits.rotate_left(64))
            }
            Kind::Float => {
                let value = f64::from_bits(self.to_double());
                // LLVM reads a decimal as a double, which must then be exact in the type.
                if value.abs() < 1e9 && (value * 1024.0).fract() == 0.0 && self.width() != 16 {
                    write!(f, "{value:?}")
                } else if self.width() == 16 {
                    write!(f, "0xH{:04X}", self.bits)
                } else {
                    write!(f, "0x{:016X}", value.to_bits())
                }
            }
            Kind::Ptr if self.bits == 0 => f.write_str("null"),
            _ if self.width() == 1 => write!(f, "{}", self.is_true()),
            _ => write!(f, "{}", self.signed()),
        }
    }
}

impl fmt::Debug for Const {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.ty)
    }
}
