//! Operations on floats, in software, so that no result depends on the machine that runs this.

use rustc_apfloat::{Float, FloatConvert, Round, Status};
use smallvec::SmallVec;

use super::format::{BFloat, Double, Half, Quad, Single, Tiny, in_format};
use super::{Choice, Choices, amdgpu};
use crate::{Const, Fact, Flags, Kind, Op, Operation, Type, mask};

fn is_nan(value: Const) -> bool {
    value.ty().kind() == Kind::Float && !Fact::NeverNan.holds(&[value])
}

fn choose(choice: Choice, candidates: &[u128], choices: &mut impl Choices) -> u128 {
    candidates[choices.pick(choice, candidates)]
}

/// An operand or a result as the fast-math flags leave it, or `None` for poison.
fn under_flags(
    flags: Flags,
    value: Const,
    choice: Choice,
    choices: &mut impl Choices,
) -> Option<Const> {
    if !flags.intersects(Flags::FINITE_MATH) || value.ty().kind() != Kind::Float {
        return Some(value);
    }
    let breaks = |flag, fact: Fact| flags.contains(flag) && !fact.holds(&[value]);
    if breaks(Flags::NSZ, Fact::NeverZero) {
        let flipped = value ^ Const::sign_bit(value.ty());
        return Some(Const::new(
            value.ty(),
            choose(choice, &[value.bits(), flipped.bits()], choices),
        ));
    }
    (!breaks(Flags::NNAN, Fact::NeverNan) && !breaks(Flags::NINF, Fact::NeverInfinite))
        .then_some(value)
}

/// The lane that a `select` picked, as its flags leave it.
pub(super) fn flagged(
    flags: Flags,
    ty: Type,
    bits: u128,
    choices: &mut impl Choices,
) -> Option<u128> {
    if ty.kind() != Kind::Float {
        return Some(bits);
    }
    under_flags(flags, Const::new(ty, bits), Choice::ResultZero, choices).map(Const::bits)
}

/// An operation with a float operand or result, or `None` for poison.
pub(super) fn compute(
    operation: Operation,
    result: Type,
    args: &[Const],
    choices: &mut impl Choices,
) -> Option<Const> {
    let Operation { op, mut flags, .. } = operation;
    if op == Op::FCmp {
        flags -= Flags::NSZ;
    }
    let mut read = [*args.first()?; 3];
    for (read, &arg) in read.iter_mut().zip(args) {
        *read = under_flags(flags, arg, Choice::OperandZero, choices)?;
    }
    let (a, sign) = (read[0], Const::sign_bit(read[0].ty()));
    let value = match op {
        Op::FNeg => a ^ sign,
        Op::FAbs => a & !sign,
        Op::CopySign => a & !sign | read[1] & sign,
        Op::IsFpClass => Const::bool(read[1].bits() & u128::from(a.class()) != 0),
        Op::UiToFp if flags.contains(Flags::NNEG) && a.signed() < 0 => return None,
        Op::UiToFp => {
            Const::new(result, in_format!(result, F => F::from_u128(a.bits()).value.to_bits()))
        }
        Op::SiToFp => {
            Const::new(result, in_format!(result, F => F::from_i128(a.signed()).value.to_bits()))
        }
        _ => {
            let bits = in_format!(a.ty(), F => {
                match op {
                    Op::Ldexp => F::from_bits(a.bits()).scalbn(read[1].signed() as i32).to_bits(),
                    _ => arithmetic(operation, result, read.map(|arg| F::from_bits(arg.bits())), choices)?,
                }
            });
            let value = Const::new(result, bits);
            if is_nan(value) && !flags.contains(Flags::NNAN) {
                choose_nan(value, args.get(..3).unwrap_or(args), choices)
            } else {
                value
            }
        }
    };
    under_flags(flags, value, Choice::ResultZero, choices)
}

fn arithmetic<F>(
    operation: Operation,
    result: Type,
    [a, b, c]: [F; 3],
    choices: &mut impl Choices,
) -> Option<u128>
where
    F: Float + FloatConvert<Half> + FloatConvert<Single> + FloatConvert<Double>,
    F: FloatConvert<BFloat> + FloatConvert<Quad> + FloatConvert<Tiny>,
{
    let op = operation.op;
    let value = match op {
        Op::FCmp => return Some(operation.pred.holds(a.partial_cmp(&b)).into()),
        Op::FpTrunc | Op::FpExt => {
            return Some(
                in_format!(result, To => FloatConvert::<To>::convert(a, &mut false).value.to_bits()),
            );
        }
        Op::FpToUi | Op::FpToSi => return to_integer(a, op == Op::FpToSi, result.width()),
        Op::FpToUiSat | Op::FpToSiSat if a.is_nan() => return Some(0),
        Op::FpToUiSat | Op::FpToSiSat => {
            let signed = op == Op::FpToSiSat;
            let most = mask(result.width() - u32::from(signed));
            let limit = if a.is_negative() { !most } else { most };
            return to_integer(a, signed, result.width()).or(Some(limit));
        }
        Op::Sqrt => square_root(a),
        Op::MinimumNum | Op::MaximumNum if a.is_nan() != b.is_nan() => {
            if a.is_nan() {
                b
            } else {
                a
            }
        }
        Op::FAdd => (a + b).value,
        // Negating first, as the library does, would flip a NaN's sign.
        Op::FSub if b.is_nan() => (a + b).value,
        Op::FSub => (a - b).value,
        Op::FMul => (a * b).value,
        Op::FDiv => (a / b).value,
        Op::FRem => a.c_fmod(b).value,
        Op::FmaLegacy if a.is_zero() || b.is_zero() => (F::ZERO + c).value,
        Op::Fma | Op::FmaLegacy => a.mul_add(b, c).value,
        Op::FMulAdd => {
            let (once, twice) = (a.mul_add(b, c).value, ((a * b).value + c).value);
            if !(once.bitwise_eq(twice) || once.is_nan() && twice.is_nan()) {
                return Some(choose(Choice::Fusing, &[once.to_bits(), twice.to_bits()], choices));
            }
            once
        }
        Op::MinNum | Op::MaxNum if a.is_nan() != b.is_nan() => {
            let (nan, number) = if a.is_nan() { (a, b) } else { (b, a) };
            if nan.is_signaling() {
                return Some(choose(
                    Choice::SignallingOperand,
                    &[nan.to_bits(), number.to_bits()],
                    choices,
                ));
            }
            number
        }
        Op::MinNum | Op::MaxNum if a.is_zero() && b.is_zero() && !a.bitwise_eq(b) => {
            let ordered = if op == Op::MinNum { -F::ZERO } else { F::ZERO };
            let candidates = [ordered.to_bits(), (-ordered).to_bits()];
            return Some(choose(Choice::OpposedZeros, &candidates, choices));
        }
        Op::MinNum | Op::Minimum | Op::MinimumNum => a.minimum(b),
        Op::MaxNum | Op::Maximum | Op::MaximumNum => a.maximum(b),
        Op::Floor => a.round_to_integral(Round::TowardNegative).value,
        Op::Ceil => a.round_to_integral(Round::TowardPositive).value,
        Op::FTrunc => a.round_to_integral(Round::TowardZero).value,
        Op::Round => a.round_to_integral(Round::NearestTiesToAway).value,
        Op::RoundEven | Op::Rint | Op::NearbyInt => {
            a.round_to_integral(Round::NearestTiesToEven).value
        }
        Op::CubeId | Op::CubeMa | Op::CubeSc | Op::CubeTc => amdgpu::cube(op, a, b, c),
        _ => return None,
    };
    Some(value.to_bits())
}

fn square_root<F: Float>(value: F) -> F {
    if value.is_nan() || value.is_zero() || value.is_infinite() && !value.is_negative() {
        return value;
    }
    if value.is_negative() {
        return F::NAN;
    }
    // The value is `whole * 2^power`. Zeros are appended so that the power is even and the root has
    // bits to spare for rounding. It is found a bit at a time.
    let precision = F::PRECISION as i32;
    let power = value.ilogb() - precision + 1;
    let whole = value.scalbn(-power).to_u128(128).value;
    let zeros = precision + 4 + (power - precision).rem_euclid(2);
    let bit = |at: i32| u32::try_from(at - zeros).map_or(0, |at| whole >> at & 1);
    let (mut root, mut rest) = (0u128, 0u128);
    for pair in (0..=(precision + zeros) / 2).rev() {
        rest = rest << 2 | bit(2 * pair + 1) << 1 | bit(2 * pair);
        let trial = root << 2 | 1;
        root = root << 1 | u128::from(rest >= trial);
        rest = rest.checked_sub(trial).unwrap_or(rest);
    }
    F::from_u128(root << 1 | u128::from(rest != 0)).value.scalbn((power - zeros) / 2 - 1)
}

fn to_integer<F: Float>(value: F, signed: bool, width: u32) -> Option<u128> {
    let whole = value.round_to_integral(Round::TowardZero).value;
    let converted = whole.abs().to_u128(128);
    let (magnitude, negative) = (converted.value, whole.is_negative());
    let limit = match (signed, negative) {
        (false, false) => mask(width),
        (false, true) => 0,
        (true, false) => mask(width - 1),
        (true, true) => 1 << (width - 1),
    };
    let fits = !converted.status.contains(Status::INVALID_OP) && magnitude <= limit;
    fits.then_some(if negative { magnitude.wrapping_neg() } else { magnitude })
}

/// Any NaN that [`Choice::Nan`] allows. The first candidate is `computed`, made quiet.
fn choose_nan(computed: Const, args: &[Const], choices: &mut impl Choices) -> Const {
    let ty = computed.ty();
    let (fraction, preferred) = (ty.fraction_bits(), Const::nan(ty).bits());
    let quiet = 1 << (fraction - 1);
    let mut candidates = SmallVec::<[u128; 16]>::new();
    let mut allow = |bits: u128| {
        for signed in [bits, bits ^ Const::sign_bit(ty).bits()] {
            if bits & mask(fraction) != 0 && !candidates.contains(&signed) {
                candidates.push(signed);
            }
        }
    };
    allow(computed.bits() | quiet);
    allow(preferred);
    for &arg in args.iter().filter(|&&arg| is_nan(arg)) {
        let payload = arg.bits() << (128 - arg.ty().fraction_bits()) >> (128 - fraction);
        allow(preferred | payload);
        allow(preferred & !quiet | payload);
    }
    Const::new(ty, choose(Choice::Nan, &candidates, choices))
}

/// The rounding mode of a constrained intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, and ties to even.
    Nearest,
    /// To the nearest, and ties away from zero.
    NearestAway,
    /// Toward positive infinity.
    Upward,
    /// Toward negative infinity.
    Downward,
    /// Toward zero.
    TowardZero,
    /// Any of the others, known only at run time.
    Dynamic,
}

impl Rounding {
    /// `a * b + c` rounded once, and whether that raises a floating-point exception. `None` if the
    /// result depends on a mode that is not known.
    pub fn fma(self, [a, b, c]: [Const; 3]) -> Option<(Const, bool)> {
        let round = match self {
            Rounding::Nearest => Round::NearestTiesToEven,
            Rounding::NearestAway => Round::NearestTiesToAway,
            Rounding::Upward => Round::TowardPositive,
            Rounding::Downward => Round::TowardNegative,
            Rounding::TowardZero => Round::TowardZero,
            // Every mode gives one of these two, even for the sign of an exact zero.
            Rounding::Dynamic => {
                let above = Rounding::Upward.fma([a, b, c]);
                return above.filter(|_| above == Rounding::Downward.fma([a, b, c]));
            }
        };
        in_format!(a.ty(), F => {
            let [x, y, z] = [a, b, c].map(|arg| F::from_bits(arg.bits()));
            let sum = x.mul_add_r(y, z, round);
            let raises = sum.status != Status::OK || [x, y, z].iter().any(|arg| arg.is_signaling());
            Some((Const::new(a.ty(), sum.value.to_bits()), raises))
        })
    }
}
