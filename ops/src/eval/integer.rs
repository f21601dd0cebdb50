//! Operations on integers, and on addresses read as integers.

use super::amdgpu;
use crate::fact::no_wrap;
use crate::{Const, Flags, Op, Operation, Pred, Type, mask};

/// The result, or `None` for poison or undefined behaviour.
#[inline]
pub(super) fn compute(operation: Operation, result: Type, args: &[Const]) -> Option<Const> {
    let Operation { op, pred, flags } = operation;
    match *args {
        [a] => unary(op, flags, result, a),
        [a, b] if op == Op::ICmp => {
            let mixed = flags.contains(Flags::SAMESIGN) && (a ^ b).signed() < 0;
            (!mixed).then(|| Const::bool(a.is(pred, b)))
        }
        [a, b] => binary(op, flags, result, a, b),
        [a, b, c] => ternary(op, a, b, c),
        _ => None,
    }
}

#[inline]
fn unary(op: Op, flags: Flags, result: Type, a: Const) -> Option<Const> {
    let unused = 128 - a.width();
    let bits = match op {
        Op::Trunc | Op::ZExtOrTrunc | Op::SExtOrTrunc if result.width() < a.width() => {
            let low = Const::new(result, a.bits());
            let lost = flags.contains(Flags::NUW) && low.bits() != a.bits()
                || flags.contains(Flags::NSW) && low.signed() != a.signed();
            return (!lost).then_some(low);
        }
        Op::ZExt | Op::ZExtOrTrunc if flags.contains(Flags::NNEG) && a.signed() < 0 => return None,
        Op::ZExt | Op::ZExtOrTrunc | Op::PtrToInt | Op::PtrToAddr => a.bits(),
        Op::SExt | Op::SExtOrTrunc => a.signed() as u128,
        Op::Ctpop => a.bits().count_ones().into(),
        Op::BSwap => a.bits().swap_bytes() >> unused,
        Op::BitReverse => a.bits().reverse_bits() >> unused,
        _ => return None,
    };
    Some(Const::new(result, bits))
}

/// `add`, `sub`, `mul` or `shl`, or `None` for poison.
#[inline]
pub(super) fn arithmetic(op: Op, flags: Flags, a: Const, b: Const) -> Option<Const> {
    if flags.contains(Flags::NUW) && !no_wrap(op, false, a, b)
        || flags.contains(Flags::NSW) && !no_wrap(op, true, a, b)
    {
        return None;
    }
    Some(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        _ => Const::new(a.ty(), a.bits() << amount(b)?),
    })
}

#[inline]
fn amount(shift: Const) -> Option<u32> {
    (shift.bits() < shift.width().into()).then_some(shift.bits() as u32)
}

/// Whether a division of these lanes, where `None` is poison, is undefined behaviour.
#[inline]
pub(super) fn traps(op: Op, ty: Type, dividend: Option<u128>, divisor: Option<u128>) -> bool {
    let overflows = matches!(op, Op::SDiv | Op::SRem)
        && divisor == Some(mask(ty.width()))
        && dividend.is_none_or(|bits| bits == Const::sign_bit(ty).bits());
    overflows || divisor.unwrap_or(0) == 0
}

#[inline]
fn binary(op: Op, flags: Flags, result: Type, a: Const, b: Const) -> Option<Const> {
    let (ty, exact) = (a.ty(), flags.contains(Flags::EXACT));
    let (zero, least) = (Const::new(ty, 0), Const::sign_bit(ty));
    let pick = |pred| if a.is(pred, b) { a } else { b };
    let order =
        |above, below| Const::int(result, i128::from(a.is(above, b)) - i128::from(a.is(below, b)));
    let signed_limit = if a.signed() < 0 { least } else { !least };
    Some(match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl => arithmetic(op, flags, a, b)?,
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem
            if traps(op, ty, Some(a.bits()), Some(b.bits())) =>
        {
            return None;
        }
        Op::UDiv if exact && !a.bits().is_multiple_of(b.bits()) => return None,
        Op::SDiv if exact && a.signed().checked_rem(b.signed())? != 0 => return None,
        Op::UDiv => Const::new(ty, a.bits() / b.bits()),
        Op::URem => Const::new(ty, a.bits() % b.bits()),
        Op::SDiv => Const::int(ty, a.signed().checked_div(b.signed())?),
        Op::SRem => Const::int(ty, a.signed().checked_rem(b.signed())?),
        Op::LShr | Op::AShr if exact && a.bits() & mask(amount(b)?) != 0 => return None,
        Op::LShr => Const::new(ty, a.bits() >> amount(b)?),
        Op::AShr => Const::int(ty, a.signed() >> amount(b)?),
        Op::And => a & b,
        Op::Or if flags.contains(Flags::DISJOINT) && (a & b).is_true() => return None,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::SMin => pick(Pred::SLT),
        Op::SMax => pick(Pred::SGT),
        Op::UMin => pick(Pred::ULT),
        Op::UMax => pick(Pred::UGT),
        Op::SCmp => order(Pred::SGT, Pred::SLT),
        Op::UCmp => order(Pred::UGT, Pred::ULT),
        Op::Abs if b.is_true() && a == least => return None,
        Op::Abs => Const::new(ty, a.signed().unsigned_abs()),
        Op::Ctlz | Op::Cttz if b.is_true() && !a.is_true() => return None,
        Op::Ctlz => Const::new(ty, (a.bits().leading_zeros() - (128 - a.width())).into()),
        Op::Cttz => Const::new(ty, a.bits().trailing_zeros().min(a.width()).into()),
        Op::UAddSat => arithmetic(Op::Add, Flags::NUW, a, b).unwrap_or(!zero),
        Op::USubSat => arithmetic(Op::Sub, Flags::NUW, a, b).unwrap_or(zero),
        Op::SAddSat => arithmetic(Op::Add, Flags::NSW, a, b).unwrap_or(signed_limit),
        Op::SSubSat => arithmetic(Op::Sub, Flags::NSW, a, b).unwrap_or(signed_limit),
        Op::UShlSat | Op::SShlSat if amount(b).is_none() => return None,
        Op::UShlSat => arithmetic(Op::Shl, Flags::NUW, a, b).unwrap_or(!zero),
        Op::SShlSat => arithmetic(Op::Shl, Flags::NSW, a, b).unwrap_or(signed_limit),
        _ => return None,
    })
}

fn ternary(op: Op, a: Const, b: Const, c: Const) -> Option<Const> {
    let width = a.width();
    let bits = match op {
        Op::FShl | Op::FShr => {
            let amount = (c.bits() % u128::from(width)) as u32;
            let left = if op == Op::FShl { amount } else { width - amount };
            a.bits().unbounded_shl(left) | b.bits().unbounded_shr(width - left)
        }
        Op::Perm => amdgpu::permute(a.bits(), b.bits(), c.bits()),
        _ => return None,
    };
    Some(Const::new(a.ty(), bits))
}

/// One field of the result of an overflow intrinsic.
pub(super) fn with_overflow(op: Op, args: &[Const], field: usize) -> Option<Const> {
    let (&[a, b], (plain, flag)) = (args, op.checked_arithmetic()?) else { return None };
    if field == 0 {
        arithmetic(plain, Flags::NONE, a, b)
    } else {
        Some(Const::bool(arithmetic(plain, flag, a, b).is_none()))
    }
}

impl Op {
    /// For an overflow intrinsic, its arithmetic and the flag whose breach it reports.
    #[inline]
    #[doc(hidden)]
    pub const fn checked_arithmetic(self) -> Option<(Op, Flags)> {
        Some(match self {
            Op::UAddOverflow => (Op::Add, Flags::NUW),
            Op::SAddOverflow => (Op::Add, Flags::NSW),
            Op::USubOverflow => (Op::Sub, Flags::NUW),
            Op::SSubOverflow => (Op::Sub, Flags::NSW),
            Op::UMulOverflow => (Op::Mul, Flags::NUW),
            Op::SMulOverflow => (Op::Mul, Flags::NSW),
            _ => return None,
        })
    }
}
