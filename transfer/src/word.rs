//! The integers that bounds are held in. Nearly every value fits 64 bits, which take a third of the work of 128.
//!
//! A proof puts symbols in their place, and follows both sides of each comparison.

use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Neg, Not, Rem, Shl, Shr, Sub};

/// Declares a trait whose methods are the primitive types' own, and implements it for those types.
macro_rules! primitive {
    ($(#[$doc:meta])* $name:ident: [$($bound:tt)*] for $($ty:ty),* => $methods:tt) => {
        primitive!(@declare $(#[$doc])* $name [$($bound)*] $methods);
        $(primitive!(@implement $name $ty, $methods);)*
    };
    (@declare $(#[$doc:meta])* $name:ident [$($bound:tt)*] { $(fn $method:ident($($arg:ident: $of:ty)?) -> $result:ty;)* }) => {
        $(#[$doc])*
        pub trait $name: $($bound)* {
            /// 0.
            const ZERO: Self;
            /// 1.
            const ONE: Self;
            /// The least value.
            const MIN: Self;
            /// The greatest value.
            const MAX: Self;
            /// The size of the word.
            const BITS: u32;
            $(/// As on the primitive types.
            fn $method(self $(, $arg: $of)?) -> $result;)*

            /// Calls `choice`. A proof joins its branches into one value, and goes on along one path.
            #[inline(always)]
            fn merged(choice: impl Fn() -> Self) -> Self {
                choice()
            }

            /// The same for several values.
            #[inline(always)]
            fn all_merged<const K: usize>(choice: impl Fn() -> [Self; K]) -> [Self; K] {
                choice()
            }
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
            + Add<Output = Self> + Sub<Output = Self>
            + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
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
    }
}

/// An unsigned word, which may be symbolic. Counts and shift amounts are words too.
pub trait Bits:
    Integer + Div<Output = Self> + Rem<Output = Self> + Shl<Output = Self> + Shr<Output = Self>
{
    /// The signed word of the same size.
    type Signed: Integer + Neg<Output = Self::Signed> + Shr<Self, Output = Self::Signed>;
    /// The word of 128 bits.
    type Wide: Bits;

    /// The low bits of `bits`.
    fn wrapped(bits: u128) -> Self;
    /// The same number.
    fn widened(self) -> Self::Wide;
    /// The low bits of `wide`.
    fn narrowed(wide: Self::Wide) -> Self;
    /// The same bits, read as signed.
    fn signed(self) -> Self::Signed;
    /// The same bits, read as unsigned.
    fn of(signed: Self::Signed) -> Self;
    /// The low `width` bits, sign-extended.
    fn extended(self, width: u32) -> Self::Signed;
    /// The highest bit that is set, and all below it.
    fn smeared(self) -> Self;
    /// How many bits there are up to the highest that is set.
    fn length(self) -> Self;
    /// How many low bits are zero.
    fn low_zeros(self) -> Self;
    /// How many bits are set.
    fn ones(self) -> Self;
    /// As on the primitive types.
    fn swap_bytes(self) -> Self;
    /// As on the primitive types.
    fn reverse_bits(self) -> Self;

    /// The low `width` bits; all of them for a larger width.
    #[inline(always)]
    fn mask(width: u32) -> Self {
        Self::wrapped(ops::mask(width))
    }

    /// Calls `test`. A proof forks once on its answer, and not on each of its parts.
    #[inline(always)]
    fn holds(test: impl Fn() -> bool) -> bool {
        test()
    }

    /// Itself if `test` holds, and otherwise zero.
    #[inline(always)]
    fn only_if(self, test: impl Fn() -> bool) -> Self {
        Self::merged(|| if test() { self } else { Self::ZERO })
    }

    /// The absolute value.
    #[inline(always)]
    fn magnitude(signed: Self::Signed) -> Self {
        let bits = Self::of(signed);
        Self::merged(
            || if signed < Self::Signed::ZERO { Self::ZERO.wrapping_sub(bits) } else { bits },
        )
    }

    /// The lowest bit that is set, alone.
    #[inline(always)]
    fn lowest(self) -> Self {
        self & Self::ZERO.wrapping_sub(self)
    }

    /// The bits that are set below the lowest that is not.
    #[inline(always)]
    fn low_run(self) -> Self {
        self & !self.wrapping_add(Self::ONE)
    }

    /// Whether at most one bit is set.
    #[inline(always)]
    fn is_sparse(self) -> bool {
        self & self.wrapping_sub(Self::ONE) == Self::ZERO
    }

    /// Whether it is not zero.
    #[inline(always)]
    fn is_set(self) -> bool {
        self != Self::ZERO
    }
}

/// A word of the machine.
pub trait Word: Bits<Wide = u128> {}

macro_rules! words {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Word for $unsigned {}

        impl Bits for $unsigned {
            type Signed = $signed;
            type Wide = u128;

            words!(@methods
                wrapped(bits: u128) -> Self { bits as _ }
                widened(self) -> u128 { self.into() }
                narrowed(wide: u128) -> Self { wide as _ }
                signed(self) -> $signed { self.cast_signed() }
                of(signed: $signed) -> Self { signed.cast_unsigned() }
                extended(self, width: u32) -> $signed {
                    let unused = width.wrapping_neg();
                    self.wrapping_shl(unused).cast_signed().wrapping_shr(unused)
                }
                smeared(self) -> Self { self | Self::MAX >> 1 >> (self | 1).leading_zeros() }
                length(self) -> Self { (Self::BITS - self.leading_zeros()).into() }
                low_zeros(self) -> Self { self.trailing_zeros().into() }
                ones(self) -> Self { self.count_ones().into() }
                swap_bytes(self) -> Self { <$unsigned>::swap_bytes(self) }
                reverse_bits(self) -> Self { <$unsigned>::reverse_bits(self) }
            );
        }
    )*};
    (@methods $($name:ident $args:tt -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $args -> $result $body
    )*};
}

words! {
    u64, i64;
    u128, i128;
}
