//! The integers that bounds are held in. Nearly every value fits 64 bits, which take a third of the work of 128.

use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Neg, Not, Shl, Shr, Sub};

/// Declares a trait whose methods are the primitive types' own, and implements it for those types.
macro_rules! primitive {
    ($(#[$doc:meta])* $name:ident: [$($bound:tt)*] for $($ty:ty),* => $methods:tt) => {
        primitive!(@declare $(#[$doc])* $name [$($bound)*] $methods);
        $(primitive!(@implement $name $ty, $methods);)*
    };
    (@declare $(#[$doc:meta])* $name:ident [$($bound:tt)*] { $(fn $method:ident($($arg:ident: $of:ty)?) -> $result:ty;)* }) => {
        $(#[$doc])*
        pub(crate) trait $name: $($bound)* {
            const ZERO: Self;
            const ONE: Self;
            const MIN: Self;
            const MAX: Self;
            const BITS: u32;
            $(fn $method(self $(, $arg: $of)?) -> $result;)*
        }
    };
    (@implement $name:ident $ty:ty, { $(fn $method:ident($($arg:ident: $of:ty)?) -> $result:ty;)* }) => {
        impl $name for $ty {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;
            const BITS: u32 = <$ty>::BITS;
            $(#[inline(always)]
            fn $method(self $(, $arg: $of)?) -> $result {
                <$ty>::$method(self $(, $arg)?)
            })*
        }
    };
}

primitive! {
    /// What signed and unsigned words share.
    Integer: [
        Copy + Ord + Debug + From<bool> + From<u32> + Not<Output = Self>
            + Add<Output = Self> + Sub<Output = Self> + Div<Output = Self>
            + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
            + Shl<u32, Output = Self> + Shr<u32, Output = Self>
    ] for u64, i64, u128, i128 => {
        fn wrapping_add(other: Self) -> Self;
        fn wrapping_sub(other: Self) -> Self;
        fn wrapping_mul(other: Self) -> Self;
        fn checked_add(other: Self) -> Option<Self>;
        fn checked_sub(other: Self) -> Option<Self>;
        fn checked_mul(other: Self) -> Option<Self>;
        fn saturating_add(other: Self) -> Self;
        fn saturating_sub(other: Self) -> Self;
        fn saturating_mul(other: Self) -> Self;
        fn saturating_div(other: Self) -> Self;
        fn unbounded_shl(by: u32) -> Self;
        fn unbounded_shr(by: u32) -> Self;
        fn leading_zeros() -> u32;
        fn trailing_zeros() -> u32;
        fn trailing_ones() -> u32;
        fn count_ones() -> u32;
        fn swap_bytes() -> Self;
        fn reverse_bits() -> Self;
    }
}

/// An unsigned word.
pub(crate) trait Word: Integer + Into<u128> {
    type Signed: Integer + Neg<Output = Self::Signed> + Into<i128>;
    const IS_WIDE: bool = Self::BITS > u64::BITS;

    /// The low `width` bits; all of them for a larger width.
    fn mask(width: u32) -> Self;
    /// The low bits of `bits`.
    fn wrapped(bits: u128) -> Self;
    /// The same bits, read as signed.
    fn signed(self) -> Self::Signed;
    /// The same bits, read as unsigned.
    fn of(signed: Self::Signed) -> Self;

    /// The low `width` bits, sign-extended.
    #[inline(always)]
    fn extended(self, width: u32) -> Self::Signed {
        let (all, sign) = (Self::mask(width), Self::mask(width) ^ Self::mask(width) >> 1);
        (self & all ^ sign).wrapping_sub(sign).signed()
    }

    #[inline(always)]
    fn magnitude(signed: Self::Signed) -> Self {
        let bits = Self::of(signed);
        if signed < Self::Signed::ZERO { Self::ZERO.wrapping_sub(bits) } else { bits }
    }

    /// Whether at most one bit is set.
    #[inline(always)]
    fn is_sparse(self) -> bool {
        self & self.wrapping_sub(Self::ONE) == Self::ZERO
    }

    #[inline(always)]
    fn is_set(self) -> bool {
        self != Self::ZERO
    }

    /// Itself, if it is known to be small.
    #[inline(always)]
    fn amount(self) -> u32 {
        self.into() as u32
    }
}

macro_rules! words {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Word for $unsigned {
            type Signed = $signed;

            #[inline(always)]
            fn mask(width: u32) -> Self {
                Self::wrapped(ops::mask(width))
            }

            #[inline(always)]
            fn wrapped(bits: u128) -> Self {
                bits as _
            }

            #[inline(always)]
            fn signed(self) -> $signed {
                self.cast_signed()
            }

            #[inline(always)]
            fn of(signed: $signed) -> Self {
                signed.cast_unsigned()
            }
        }
    )*};
}

words! {
    u64, i64;
    u128, i128;
}
