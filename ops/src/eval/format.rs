//! The formats of floats, and their literals.

pub(super) use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::ieee::{IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert};

use crate::{Const, Type, mask};

/// The format of [`Type::TINY_FLOAT`].
pub(super) type Tiny = IeeeFloat<TinyLayout>;

pub(super) struct TinyLayout;

impl Semantics for TinyLayout {
    const BITS: usize = 8;
    const EXP_BITS: usize = 4;
}

/// Evaluates `$body` with `$float` naming the format of a type.
macro_rules! in_format {
    ($ty:expr, $float:ident => $body:expr) => {
        in_format!($ty, $float => $body; 3 Tiny, 7 BFloat, 10 Half, 23 Single, 112 Quad, _ Double)
    };
    ($ty:expr, $float:ident => $body:expr; $($fraction:tt $format:ident),*) => {
        match $ty.fraction_bits() {
            $($fraction => {
                type $float = $crate::eval::format::$format;
                $body
            })*
        }
    };
}
pub(super) use in_format;

impl Const {
    /// The positive quiet NaN with no payload, of a float type.
    #[doc(hidden)]
    pub fn nan(ty: Type) -> Const {
        Const::new(ty, in_format!(ty, F => F::NAN.to_bits()))
    }

    /// This NaN in another type, with the high bits of its payload. Converting would quieten it.
    fn nan_as(self, ty: Type) -> Const {
        let payload =
            self.bits() << (128 - self.ty().fraction_bits()) >> (128 - ty.fraction_bits());
        let exponent = mask(ty.width() - 1) & !mask(ty.fraction_bits());
        Const::new(ty, self.bits() >> (self.width() - 1) << (ty.width() - 1) | exponent | payload)
    }

    /// The double with these bits as a float of `ty`, if that holds it exactly.
    #[doc(hidden)]
    pub fn from_double(ty: Type, double: u64) -> Option<Const> {
        let (value, mut lost) = (Double::from_bits(double.into()), false);
        if value.is_nan() {
            let wide = Const::new(Type::float(64), double.into());
            return Some(wide.nan_as(ty)).filter(|nan| nan.nan_as(wide.ty()) == wide);
        }
        let bits =
            in_format!(ty, F => FloatConvert::<F>::convert(value, &mut lost).value.to_bits());
        (!lost).then_some(Const::new(ty, bits))
    }

    /// The bits of the double that equals this float, NaN payload included. An `fp128` is rounded.
    #[doc(hidden)]
    pub fn to_double(self) -> u64 {
        let wide: Double =
            in_format!(self.ty(), F => F::from_bits(self.bits()).convert(&mut false).value);
        (if wide.is_nan() { self.nan_as(Type::float(64)).bits() } else { wide.to_bits() }) as u64
    }

    /// The float that LLVM reads from a literal, if `ty` holds it exactly.
    #[doc(hidden)]
    pub fn from_literal(ty: Type, text: &str) -> Option<Const> {
        let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
        let bits = match text.split_at_checked(3) {
            Some(("0xH", digits)) if ty == Type::float(16) => {
                u16::try_from(hex(digits)?).ok()?.into()
            }
            Some(("0xR", digits)) if ty == Type::BFLOAT => u16::try_from(hex(digits)?).ok()?.into(),
            // The low word comes first, if it is there.
            Some(("0xL", digits)) if ty.width() == 128 => match digits.split_at_checked(16) {
                Some((low, "")) => hex(low)?.into(),
                Some((low, high)) => u128::from(hex(high)?) << 64 | u128::from(hex(low)?),
                None => u128::from(hex(digits)?) << 64,
            },
            _ if ty.width() == 128 => return None,
            _ => match text.strip_prefix("0x") {
                Some(digits) => return Const::from_double(ty, hex(digits)?),
                None => {
                    let number: f64 = text.parse().ok().filter(|_| text.contains('.'))?;
                    return Const::from_double(ty, number.to_bits());
                }
            },
        };
        Some(Const::new(ty, bits))
    }

    /// The one bit of `is.fpclass` and `nofpclass` that stands for this float's class.
    #[doc(hidden)]
    pub fn class(self) -> u32 {
        let (fraction, magnitude) =
            (self.ty().fraction_bits(), self.bits() & mask(self.width() - 1));
        let infinity = mask(self.width() - 1) & !mask(fraction);
        if magnitude > infinity {
            return 1 << (magnitude >> (fraction - 1) & 1);
        }
        let rank = [1, 1 << fraction, infinity].iter().filter(|&&least| magnitude >= least).count();
        if magnitude == self.bits() { 64 << rank } else { 32 >> rank }
    }
}
