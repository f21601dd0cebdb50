//! Constant expressions on integers.
//!
//! Each is preceded by the tests that make it defined, so no method of `APInt` is called where it
//! asserts. A width or a count of bits stays an `unsigned` for as long as it provably cannot wrap.

use ops::{Flags, Op};
use rules_dsl::rule::{Expr, ExprKind, ScalarId};

use super::scope::Result;
use super::writer::{Count, Number, Writer};
use crate::cpp::{Code, Cond};
use crate::names;

/// The greatest count. Sums and products that stay below it cannot overflow an `int`.
const MAX_COUNT: i64 = 1 << 30;

impl Count {
    pub fn exactly(value: i64) -> Count {
        Count { code: Code::of(value), low: value, high: value, limit: None }
    }

    pub fn literal(&self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }
}

impl Number {
    pub fn literal(&self) -> Option<i64> {
        match self {
            Number::Count(count) => count.literal(),
            Number::Negative(value) => Some(*value),
            Number::Wide(_) => None,
        }
    }
}

/// The operand of `~x` or `!x`.
pub fn complemented(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Apply { op: Op::Xor, args, .. } = &expr.kind else { return None };
    (args[1].kind == ExprKind::Int(-1)).then(|| &args[0])
}

impl Writer<'_> {
    /// An integer as an `APInt`.
    pub fn wide(&mut self, expr: &Expr) -> Result<Code> {
        let number = self.number(expr)?;
        Ok(self.widen(number, expr.ty))
    }

    pub fn widen(&self, number: Number, ty: ScalarId) -> Code {
        let width = self.width(ty);
        match number {
            Number::Wide(code) => code,
            _ if number.literal() == Some(0) => Code::of(format!("APInt::getZero({width})")),
            Number::Count(count) => Code::of(format!("APInt({width}, {})", count.code)),
            Number::Negative(-1) => Code::of(format!("APInt::getAllOnes({width})")),
            Number::Negative(value) => {
                Code::of(format!("APInt({width}, {value}, /*isSigned=*/true)"))
            }
        }
    }

    pub fn number(&mut self, expr: &Expr) -> Result<Number> {
        if let Some(known) = self.declared.get(expr).cloned() {
            self.note_reads(expr);
            return Ok(known);
        }
        let mut number = self.computed(expr)?;
        let named = self.rule.named.iter().find(|(_, named)| named == expr);
        let is_compound = expr.children().next().is_some() && number.literal().is_none();
        if let Some((name, _)) = named.filter(|_| is_compound && self.pending.is_empty()) {
            let name = self.names.fresh(&names::variable(name));
            let (ty, code) = match &mut number {
                Number::Count(count) => ("unsigned ", &mut count.code),
                Number::Wide(code) => ("APInt ", code),
                Number::Negative(_) => return Ok(number),
            };
            self.body.declare(ty, &name, std::mem::replace(code, Code::of(&name)));
            self.declared.insert(expr.clone(), number.clone());
        }
        Ok(number)
    }

    fn note_reads(&mut self, expr: &Expr) {
        expr.any(&mut |part| {
            if let ExprKind::Symbol(id) | ExprKind::Analysis(_, id) = part.kind {
                self.tested[id.0] = true;
            }
            false
        });
    }

    fn computed(&mut self, expr: &Expr) -> Result<Number> {
        let (ty, width) = (expr.ty, self.width(expr.ty));
        if self.set(ty).ints == 0 || self.set(ty).floats | self.set(ty).ptrs != 0 {
            return self.refuse("a constant that may or may not be an integer");
        }
        Ok(Number::Wide(match &expr.kind {
            ExprKind::Int(value) => return Ok(self.literal(*value, ty)),
            ExprKind::SignBit => Code::of(format!("APInt::getSignMask({width})")),
            _ if complemented(expr).is_some_and(|it| it.kind == ExprKind::SignBit) => {
                Code::of(format!("APInt::getSignedMaxValue({width})"))
            }
            ExprKind::Symbol(id) => self.constant(*id),
            ExprKind::Width(of) => {
                let (low, high) = self.widths(*of);
                let count = Count { code: self.width(*of), low, high, limit: Some((*of, 0)) };
                return Ok(self.fitted(count, ty));
            }
            ExprKind::Log2(operand) => {
                let value = self.wide(operand)?;
                self.need(!Cond::call(value.dot("isZero()")));
                return Ok(self.bit_count(value.dot("logBase2()"), operand.ty, 1));
            }
            ExprKind::Analysis(analysis, id) => return Ok(self.analysis(*analysis, *id)),
            ExprKind::If(parts) => return self.choice(parts),
            ExprKind::Apply { op: Op::ICmp | Op::FCmp | Op::IsFpClass, .. } => self.bit(expr)?,
            ExprKind::Apply { op, flags, args, .. } => {
                return self.operation(*op, *flags, args, ty);
            }
            _ => self.bit(expr)?,
        }))
    }

    fn bit(&mut self, test: &Expr) -> Result<Code> {
        Ok(Code::of(format!("APInt(1, {})", self.condition(test)?)))
    }

    fn literal(&self, value: i128, ty: ScalarId) -> Number {
        let (least, width) = (self.widths(ty).0.min(100), self.width(ty));
        match i64::try_from(value) {
            Ok(small @ 0..MAX_COUNT) if value >> least == 0 => Number::Count(Count::exactly(small)),
            Ok(small @ ..0) if small > -MAX_COUNT && value >> (least - 1) == -1 => {
                Number::Negative(small)
            }
            _ => Number::Wide(Code::of(match u64::try_from(value) {
                Ok(bits) if value >> least == 0 => format!("APInt({width}, {bits:#x})"),
                _ => format!("APInt(128, \"{:x}\", 16).zextOrTrunc({width})", value as u128),
            })),
        }
    }

    /// A number of bits of a value of type `of`, which is at most its width less `less`.
    pub fn bit_count(&self, code: Code, of: ScalarId, less: i64) -> Number {
        // A range of one number would pass for a literal, and leave out the call.
        let high = (self.widths(of).1 - less).max(1);
        Number::Count(Count { code, low: 0, high, limit: Some((of, less)) })
    }

    /// Whether a count is sure to be below the width of `ty`, or with `less` 0, at most that.
    fn is_within(&self, count: &Count, ty: ScalarId, less: i64) -> bool {
        count.high <= self.widths(ty).0 - less
            || count
                .limit
                .is_some_and(|(of, by)| of == ty && by >= less || self.is_narrower(of, ty))
    }

    /// Whether a count is sure to fit a type, and to leave `spare` bits of it clear.
    pub fn fits(&self, count: &Count, ty: ScalarId, spare: i64) -> bool {
        let least = self.widths(ty).0;
        count.high >> (least - spare).min(62) == 0
            || self.is_within(count, ty, 0) && (spare == 0 || least >= 3)
            || self.is_within(count, ty, 1)
    }

    /// A count in a type, which is undefined if it does not fit.
    fn fitted(&mut self, count: Count, ty: ScalarId) -> Number {
        if !self.fits(&count, ty, 0) {
            self.need(Cond::call(format!("isUIntN({}, {})", self.width(ty), count.code)));
        }
        Number::Count(count)
    }

    fn choice(&mut self, parts: &[Expr; 3]) -> Result<Number> {
        let (test, yes, no) = self.arms(parts, Self::number)?;
        Ok(match (test, yes, no) {
            (Cond::Known(truth), yes, no) => {
                if truth {
                    yes
                } else {
                    no
                }
            }
            (test, Number::Count(a), Number::Count(b)) => {
                let (low, high) = (a.low.min(b.low), a.high.max(b.high));
                Number::Count(Count { code: test.choose(a.code, b.code), low, high, limit: None })
            }
            (test, yes, no) => {
                Number::Wide(test.choose(self.widen(yes, parts[1].ty), self.widen(no, parts[1].ty)))
            }
        })
    }

    fn operation(&mut self, op: Op, flags: Flags, args: &[Expr], ty: ScalarId) -> Result<Number> {
        if op == Op::BitCast && self.set(args[0].ty).floats != 0 {
            return Ok(Number::Wide(self.float(&args[0])?.dot("bitcastToAPInt()")));
        }
        if matches!(op, Op::FpToUi | Op::FpToSi) {
            let (value, width, signed) = (self.float(&args[0])?, self.width(ty), op == Op::FpToSi);
            let whole = Code::of(format!("toInteger({value}, {width}, /*Signed=*/{signed})"));
            self.need(Cond::call(whole.dot("has_value()")));
            return Ok(Number::Wide(whole.prefixed('*')));
        }
        if self.set(args[0].ty).ints == 0 {
            return self.refuse(format_args!("`{}` of constants", op.name()));
        }
        let numbers = args.iter().map(|arg| self.number(arg)).collect::<Result<Vec<_>>>()?;
        if let Some(count) = self.counted(op, flags, &numbers, args[0].ty, ty) {
            return Ok(count);
        }
        let wide = |at: usize| self.widen(numbers[at].clone(), args[at].ty);
        let (a, b) = (wide(0), wide(args.len() - 1));
        Ok(Number::Wide(match op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => {
                self.need_no_wrap(op, flags, &a, &b);
                if flags.contains(Flags::DISJOINT) {
                    self.need(!Cond::call(a.dot(format_args!("intersects({b})"))));
                }
                arithmetic(op, (&numbers[0], a), (&numbers[1], b))
            }
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => {
                self.quotient(op, flags, &a, &b, &numbers[1])
            }
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, flags, &numbers, ty),
            Op::Trunc | Op::ZExt | Op::SExt | Op::ZExtOrTrunc | Op::SExtOrTrunc => {
                self.cast(op, flags, a, args[0].ty, ty)
            }
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => {
                Code::of(format!("APIntOps::{}({a}, {b})", op.name()))
            }
            Op::UAddSat | Op::SAddSat | Op::USubSat | Op::SSubSat => {
                a.dot(format_args!("{}({b})", op.name()))
            }
            // With any other scale, the product may be rounded either way.
            Op::UMulFixSat | Op::SMulFixSat if numbers[2].literal() == Some(0) => {
                a.dot(format_args!("{}({})", op.name().replace("_fix", ""), wide(1)))
            }
            Op::Abs | Op::Ctlz | Op::Cttz => {
                let edge = a.dot(if op == Op::Abs { "isMinSignedValue()" } else { "isZero()" });
                let is_poison = self.condition(&args[1])?;
                self.need(!Cond::all([is_poison, Cond::call(edge)]));
                match op {
                    Op::Abs => a.dot("abs()"),
                    Op::Ctlz => return Ok(self.bit_count(a.dot("countl_zero()"), ty, 0)),
                    _ => return Ok(self.bit_count(a.dot("countr_zero()"), ty, 0)),
                }
            }
            Op::Ctpop => return Ok(self.bit_count(a.dot("popcount()"), ty, 0)),
            Op::BSwap => a.dot("byteSwap()"),
            Op::BitReverse => a.dot("reverseBits()"),
            Op::FShl | Op::FShr if args[0] == args[1] => {
                a.dot(format_args!("{}({b})", if op == Op::FShl { "rotl" } else { "rotr" }))
            }
            Op::FShl | Op::FShr => {
                Code::of(format!("APIntOps::{}({a}, {}, {b})", op.name(), wide(1)))
            }
            Op::Freeze | Op::BitCast => a,
            _ => return self.refuse(format_args!("`{}` of constants", op.name())),
        }))
    }

    /// An operation on counts, if its result is one too.
    fn counted(
        &mut self,
        op: Op,
        flags: Flags,
        numbers: &[Number],
        from: ScalarId,
        ty: ScalarId,
    ) -> Option<Number> {
        let (a, b) = match (op, numbers) {
            (Op::ZExt | Op::ZExtOrTrunc | Op::Trunc, [Number::Count(count)]) => {
                let is_plain = self.fits(count, ty, 1) && self.fits(count, from, 1);
                let is_kept = flags == Flags::NONE && (op == Op::ZExt || self.fits(count, ty, 0));
                let is_nsw_idle = !flags.contains(Flags::NNEG) && self.fits(count, ty, 1);
                return match () {
                    _ if is_plain || is_kept || is_nsw_idle && self.is_narrower(from, ty) => {
                        Some(Number::Count(count.clone()))
                    }
                    _ => (flags == Flags::NUW).then(|| self.fitted(count.clone(), ty)),
                };
            }
            (_, [Number::Count(a), Number::Count(b)]) => (a, b),
            _ => return None,
        };
        // Of counts, only a width has a limit of 0 and no way to be 0.
        let width_of = |count: &Count| count.limit.filter(|it| self.width(it.0) == count.code);
        let is_ordered = width_of(a).is_some_and(|(of, _)| self.is_within(b, of, 0));
        let (sign, low, high, limit) = match op {
            Op::Add => ("+", a.low + b.low, a.high + b.high, None),
            Op::Mul => ("*", a.low * b.low, a.high * b.high, None),
            Op::Sub if a.low >= b.high || is_ordered => {
                let limit = a.limit.map(|(of, less)| (of, less + b.low));
                ("-", (a.low - b.high).max(0), a.high - b.low, limit)
            }
            Op::UDiv | Op::SDiv if b.low > 0 => ("/", a.low / b.high, a.high / b.low, a.limit),
            Op::URem | Op::SRem if b.low > 0 => ("%", 0, (b.high - 1).max(1), a.limit),
            _ => return None,
        };
        let count = Count { code: a.code.infix(sign, &b.code), low, high, limit };
        let is_signed = flags.contains(Flags::NSW) || matches!(op, Op::SDiv | Op::SRem);
        let all_fit = |spare| [a, b, &count].iter().all(|count| self.fits(count, ty, spare));
        let is_exact =
            if is_signed { all_fit(1) } else { op != Op::Add && op != Op::Mul || all_fit(0) };
        (is_exact && high < MAX_COUNT && !flags.contains(Flags::EXACT))
            .then(|| Number::Count(if low == high { Count::exactly(low) } else { count }))
    }

    fn need_no_wrap(&mut self, op: Op, flags: Flags, a: &Code, b: &Code) {
        for flag in (flags & Flags::WRAP).iter() {
            self.need(no_wrap(op, flag, a, b));
        }
    }

    fn quotient(&mut self, op: Op, flags: Flags, a: &Code, b: &Code, divisor: &Number) -> Code {
        let (is_signed, literal) = (matches!(op, Op::SDiv | Op::SRem), divisor.literal());
        if literal.is_none_or(|value| value == 0) {
            self.need(!Cond::call(b.dot("isZero()")));
        }
        // At `i1`, 1 is -1; and a literal that fills its type may be so too.
        if is_signed && literal.is_none_or(|value| (value + 1).count_ones() <= 1) {
            let overflows = [a.dot("isMinSignedValue()"), b.dot("isAllOnes()")];
            self.need(!Cond::all(overflows.map(Cond::call)));
        }
        if flags.contains(Flags::EXACT) {
            let rest = a.dot(format_args!("{}({b})", if is_signed { "srem" } else { "urem" }));
            self.need(Cond::call(rest.dot("isZero()")));
        }
        a.dot(format_args!("{}({b})", op.name()))
    }

    fn shift(&mut self, op: Op, flags: Flags, numbers: &[Number], ty: ScalarId) -> Code {
        let (width, a) = (self.width(ty), self.widen(numbers[0].clone(), ty));
        let b = self.widen(numbers[1].clone(), ty);
        let (amount, count) = match &numbers[1] {
            Number::Count(count) => {
                if !self.is_within(count, ty, 1) {
                    self.need(count.code.compared("<", &width));
                }
                (count.code.clone(), count.code.clone())
            }
            _ => {
                let [below, rest] = ["ult", "uge"].map(|it| b.dot(format_args!("{it}({width})")));
                self.need(Cond::either(below, rest));
                (b.clone(), b.dot("getZExtValue()"))
            }
        };
        self.need_no_wrap(op, flags, &a, &b);
        if flags.contains(Flags::EXACT) {
            self.need(a.dot("countr_zero()").compared(">=", &count));
        }
        match (op, numbers[0].literal()) {
            (Op::Shl, Some(1)) => Code::of(format!("APInt::getOneBitSet({width}, {count})")),
            (Op::Shl, Some(-1)) => Code::of(format!("APInt::getBitsSetFrom({width}, {count})")),
            (Op::LShr, Some(-1)) => {
                Code::of(format!("APInt::getLowBitsSet({width}, {})", width.infix("-", &count)))
            }
            _ => a.dot(format_args!("{}({amount})", op.name())),
        }
    }

    fn cast(&mut self, op: Op, flags: Flags, a: Code, from: ScalarId, to: ScalarId) -> Code {
        let (width, widens, narrows) =
            (self.width(to), self.is_narrower(from, to), self.is_narrower(to, from));
        for (flag, test) in [(Flags::NUW, "isIntN"), (Flags::NSW, "isSignedIntN")] {
            if flags.contains(flag) && !widens && from != to {
                self.need(Cond::call(a.dot(format_args!("{test}({width})"))));
            }
        }
        if flags.contains(Flags::NNEG) && !narrows {
            let narrows =
                if widens { Cond::Known(false) } else { width.compared("<", &self.width(from)) };
            self.need(Cond::any([narrows, Cond::call(a.dot("isNonNegative()"))]));
        }
        let extend = if matches!(op, Op::SExt | Op::SExtOrTrunc) { "sext" } else { "zext" };
        match () {
            _ if from == to => a,
            _ if widens => a.dot(format_args!("{extend}({width})")),
            _ if narrows => a.dot(format_args!("trunc({width})")),
            _ => a.dot(format_args!("{extend}OrTrunc({width})")),
        }
    }
}

/// Whether an operation on two `APInt`s keeps the promise of `nsw` or `nuw`.
pub fn no_wrap(op: Op, flag: Flags, a: &Code, b: &Code) -> Cond {
    let sign = if flag == Flags::NSW { 's' } else { 'u' };
    !Cond::call(format!("overflows(&APInt::{sign}{}_ov, {a}, {b})", op.name()))
}

/// An operation that C++ has an operator for. Each operand comes with its `APInt`.
fn arithmetic(op: Op, left: (&Number, Code), right: (&Number, Code)) -> Code {
    let sign = match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::And => "&",
        Op::Or => "|",
        _ => "^",
    };
    // These operators also take a `uint64_t` on either side.
    match (left, right) {
        ((_, a), (Number::Negative(-1), _)) if op == Op::Xor => a.prefixed('~'),
        ((zero, _), (_, b)) if op == Op::Sub && zero.literal() == Some(0) => b.prefixed('-'),
        ((_, a), (Number::Negative(value), _)) if op == Op::Add => a.infix("-", &Code::of(-value)),
        ((_, a), (Number::Count(b), _)) => a.infix(sign, &b.code),
        ((Number::Count(a), _), (_, b)) => a.code.infix(sign, &b),
        ((_, a), (_, b)) => a.infix(sign, &b),
    }
}
