//! Constant expressions on floats.

use ops::{Flags, Op};
use rules_dsl::rule::{Expr, ExprKind};

use super::scope::Result;
use super::writer::Writer;
use crate::cpp::{Code, Cond};

/// The bits of the one NaN that has a name.
pub const QUIET_NAN: u64 = 0x7ff8 << 48;

/// A finite double, as C++ writes it.
pub fn finite(bits: u64) -> Option<String> {
    let value = f64::from_bits(bits);
    value.is_finite().then(|| format!("{value:?}"))
}

/// The mode of an operation that rounds to a whole number.
fn rounding(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Floor => "rmTowardNegative",
        Op::Ceil => "rmTowardPositive",
        Op::FTrunc => "rmTowardZero",
        Op::Round => "rmNearestTiesToAway",
        Op::RoundEven | Op::Rint | Op::NearbyInt => "rmNearestTiesToEven",
        _ => return None,
    })
}

impl Writer<'_> {
    /// A float as an `APFloat`.
    pub fn float(&mut self, expr: &Expr) -> Result<Code> {
        let (set, ty) = (self.set(expr.ty), self.types[expr.ty.0].0.clone());
        if set.ints != 0 || set.ptrs != 0 || ty.is_empty() {
            return self.refuse("a constant that may or may not be a float");
        }
        let semantics = format!("{ty}->getScalarType()->getFltSemantics()");
        let (op, args) = match &expr.kind {
            ExprKind::Symbol(id) => return Ok(self.constant(*id)),
            ExprKind::Int(0) | ExprKind::Float(0) => {
                return Ok(Code::of(format!("APFloat::getZero({semantics})")));
            }
            ExprKind::Float(QUIET_NAN) => {
                return Ok(Code::of(format!("APFloat::getQNaN({semantics})")));
            }
            ExprKind::Float(bits) if f64::from_bits(*bits).is_infinite() => {
                let infinity = Code::of(format!("APFloat::getInf({semantics})"));
                return Ok(if bits >> 63 == 0 { infinity } else { infinity.prefixed('-') });
            }
            ExprKind::Float(bits) => {
                let Some(value) = finite(*bits) else { return self.refuse("a NaN's payload") };
                return Ok(Code::of(format!("roundTo({ty}, APFloat({value}))")));
            }
            ExprKind::If(parts) => {
                let (test, yes, no) = self.arms(parts, Self::float)?;
                return Ok(test.choose(yes, no));
            }
            ExprKind::Apply { op, flags: Flags::NONE, args, .. } => (*op, args),
            _ => return self.refuse("this float constant"),
        };
        let value = match op {
            Op::FNeg => return Ok(self.float(&args[0])?.prefixed('-')),
            Op::FAbs => return Ok(Code::of(format!("abs({})", self.float(&args[0])?))),
            Op::CopySign => {
                let (a, b) = (self.float(&args[0])?, self.float(&args[1])?);
                return Ok(Code::of(format!("APFloat::copySign({a}, {b})")));
            }
            Op::BitCast if self.set(args[0].ty).floats == 0 => {
                return Ok(Code::of(format!("APFloat({semantics}, {})", self.wide(&args[0])?)));
            }
            Op::FpExt | Op::FpTrunc => {
                let operand = self.float(&args[0])?;
                self.need(!Cond::call(operand.dot("isNaN()")));
                return Ok(Code::of(format!("roundTo({ty}, {operand})")));
            }
            Op::UiToFp | Op::SiToFp => {
                let (whole, signed) = (self.wide(&args[0])?, op == Op::SiToFp);
                return Ok(Code::of(format!("toFloat({ty}, {whole}, /*Signed=*/{signed})")));
            }
            _ if let Some(mode) = rounding(op) => {
                let operand = self.float(&args[0])?;
                self.need(!Cond::call(operand.dot("isNaN()")));
                return Ok(Code::of(format!("roundToWhole({operand}, APFloat::{mode})")));
            }
            Op::FAdd => self.float(&args[0])?.infix("+", &self.float(&args[1])?),
            Op::FSub => self.float(&args[0])?.infix("-", &self.float(&args[1])?),
            Op::FMul => self.float(&args[0])?.infix("*", &self.float(&args[1])?),
            Op::FDiv => self.float(&args[0])?.infix("/", &self.float(&args[1])?),
            _ => return self.refuse(format_args!("`{}` of constants", op.name())),
        };
        self.need(!Cond::call(value.dot("isNaN()")));
        Ok(value)
    }
}
