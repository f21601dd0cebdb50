//! Preconditions, and the other constant expressions of type `i1`.

use ops::{Analysis, Flags, Op, Pred};
use rules_dsl::rule::{Expr, ExprKind, NodeKind, PredExpr, ScalarId};

use super::integer::complemented;
use super::predicate::{is_among, possible};
use super::scope::Result;
use super::writer::{Count, Number, Writer};
use crate::cpp::{Code, Cond};

impl Writer<'_> {
    /// Goes on only where a condition is defined and true.
    pub fn require(&mut self, expr: &Expr) -> Result {
        match &expr.kind {
            ExprKind::If(parts) if parts[2].kind == ExprKind::Int(0) => {
                self.require(&parts[0])?;
                self.require(&parts[1])
            }
            ExprKind::If(parts) if parts[1].kind == ExprKind::Int(1) => {
                // The left side must be defined either way.
                let (is_defined, left) = self.apart(|writer| writer.condition(&parts[0]))?;
                let (right, ()) = self.apart(|writer| writer.require(&parts[2]))?;
                self.need(Cond::all([is_defined, Cond::any([left, right])]));
                Ok(())
            }
            _ => {
                let holds = self.condition(expr)?;
                self.need(holds);
                self.note_consequence(expr)
            }
        }
    }

    /// The value of a condition, where it is defined.
    pub fn condition(&mut self, expr: &Expr) -> Result<Cond> {
        if let Some(operand) = complemented(expr) {
            return Ok(!self.condition(operand)?);
        }
        Ok(match &expr.kind {
            ExprKind::Int(value) => Cond::Known(value & 1 != 0),
            ExprKind::If(parts) => match self.arms(parts, Self::condition)? {
                (test, yes, Cond::Known(false)) => Cond::all([test, yes]),
                (test, Cond::Known(true), no) => Cond::any([test, no]),
                (test, yes, no) => {
                    let choice = test.choose(yes.code(), no.code());
                    Cond::either(choice.clone(), choice.prefixed('!'))
                }
            },
            ExprKind::Apply { op: Op::ICmp, pred: Some(pred), flags: Flags::NONE, args } => {
                self.comparison(pred, &args[0], &args[1])?
            }
            ExprKind::Apply { op: Op::FCmp, pred: Some(pred), flags: Flags::NONE, args } => {
                let (a, b) = (self.float(&args[0])?, self.float(&args[1])?);
                Cond::call(format!("FCmpInst::compare({a}, {b}, {})", self.predicate(pred)))
            }
            ExprKind::Apply { op: Op::ICmp | Op::FCmp, .. } => {
                return self.refuse("a compare of constants that has flags");
            }
            ExprKind::Apply { op: Op::IsFpClass, args, .. } => {
                let (value, mask) = (self.float(&args[0])?, self.number(&args[1])?);
                let mask = match mask {
                    Number::Count(count) => count.code,
                    other => self.widen(other, args[1].ty).dot("getZExtValue()"),
                };
                Cond::call(format!("isOfClass({value}, {mask})"))
            }
            ExprKind::Fact(fact, args) => self.fact(*fact, args)?,
            ExprKind::PredIn(pred, set) => {
                is_among(&self.predicate(pred), *set, possible(self.rule, pred))
            }
            ExprKind::PredEq(left, right) => {
                let is_bound = matches!(right, PredExpr::Var(_));
                let (left, right) = if is_bound { (right, left) } else { (left, right) };
                let found = self.predicate(left);
                self.is_predicate(&found, right)
            }
            ExprKind::HasFlags(id, flags) => self.has_flags(*id, *flags),
            ExprKind::OneUse(id) => {
                let value = self.value(*id);
                let alone = Cond::call(self.object(*id).dot("hasOneUse()"));
                match self.rule[*id].kind {
                    NodeKind::Inst(_) => alone,
                    NodeKind::Input => {
                        Cond::any([!Cond::call(format!("isa<Instruction>({value})")), alone])
                    }
                    _ => Cond::Known(true),
                }
            }
            ExprKind::IsConstant(id) => match self.rule[*id].kind {
                NodeKind::Input => {
                    Cond::call(format!("match({}, m_ImmConstant())", self.value(*id)))
                }
                ref kind => Cond::Known(!matches!(kind, NodeKind::Inst(_))),
            },
            ExprKind::IsLegal(ty) => {
                Cond::call(format!("Q.DL.isLegalInteger({})", self.width(*ty)))
            }
            ExprKind::SignBit
            | ExprKind::Symbol(_)
            | ExprKind::Width(_)
            | ExprKind::Log2(_)
            | ExprKind::Analysis(..)
            | ExprKind::Apply { .. } => Cond::call(self.wide(expr)?.dot("isOne()")),
            _ => return self.refuse("this kind of condition"),
        })
    }

    /// The condition and the arms of a choice. Only the arm that is taken need be defined.
    pub fn arms<T>(
        &mut self,
        parts: &[Expr; 3],
        write: fn(&mut Self, &Expr) -> Result<T>,
    ) -> Result<(Cond, T, T)> {
        let test = self.condition(&parts[0])?;
        let (has_yes, yes) = self.apart(|writer| write(writer, &parts[1]))?;
        let (has_no, no) = self.apart(|writer| write(writer, &parts[2]))?;
        self.need(Cond::any([!test.clone(), has_yes]));
        self.need(Cond::any([test.clone(), has_no]));
        Ok((test, yes, no))
    }

    fn comparison(&mut self, pred: &PredExpr, left: &Expr, right: &Expr) -> Result<Cond> {
        let &PredExpr::Fixed(pred) = pred else {
            let (a, b) = (self.wide(left)?, self.wide(right)?);
            return Ok(Cond::call(format!(
                "ICmpInst::compare({a}, {b}, {})",
                self.predicate(pred)
            )));
        };
        match pred {
            Pred::NE => return Ok(!self.equality(left, right)?),
            Pred::EQ => return self.equality(left, right),
            _ => {}
        }
        let (a, b) = (self.number(left)?, self.number(right)?);
        Ok(self.compare(pred, a, b, left.ty))
    }

    pub fn equality(&mut self, left: &Expr, right: &Expr) -> Result<Cond> {
        match (&left.kind, &right.kind) {
            (ExprKind::Apply { op: Op::And, args, .. }, ExprKind::Int(0)) => {
                return self.are_apart(&args[0], &args[1]);
            }
            (
                ExprKind::Apply { op: Op::BitCast, args: a, .. },
                ExprKind::Apply { op: Op::BitCast, args: b, .. },
            ) if a[0].ty == b[0].ty && self.set(a[0].ty).ints == 0 => {
                let (a, b) = (self.float(&a[0])?, self.float(&b[0])?);
                return Ok(Cond::call(a.dot(format_args!("bitwiseIsEqual({b})"))));
            }
            _ => {}
        }
        let found = self.number(left)?;
        self.is_number(found, right)
    }

    pub fn is_number(&mut self, found: Number, wanted: &Expr) -> Result<Cond> {
        let test = match complemented(wanted) {
            _ if wanted.kind == ExprKind::SignBit => "isMinSignedValue()",
            Some(Expr { kind: ExprKind::SignBit, .. }) => "isMaxSignedValue()",
            _ => {
                let number = self.number(wanted)?;
                return Ok(self.compare(Pred::EQ, found, number, wanted.ty));
            }
        };
        Ok(Cond::call(self.widen(found, wanted.ty).dot(test)))
    }

    /// Whether `a & b == 0`.
    fn are_apart(&mut self, a: &Expr, b: &Expr) -> Result<Cond> {
        if let Some(&Expr { kind: ExprKind::Analysis(Analysis::KnownZero, id), .. }) =
            complemented(a)
        {
            let (mask, value) = (self.wide(b)?, self.analysed(&[id]).remove(0));
            return Ok(Cond::call(format!("MaskedValueIsZero({value}, {mask}, Q)")));
        }
        let (some, test, others) = match (complemented(a), complemented(b)) {
            (_, Some(all)) => (a, "isSubsetOf", all),
            (Some(all), _) => (b, "isSubsetOf", all),
            _ => (a, "intersects", b),
        };
        let (some, others) = (self.wide(some)?, self.wide(others)?);
        let holds = Cond::call(some.dot(format_args!("{test}({others})")));
        Ok(if test == "intersects" { !holds } else { holds })
    }

    pub fn compare(&self, pred: Pred, a: Number, b: Number, ty: ScalarId) -> Cond {
        let is_plain = |count: &Count| !pred.is_signed() || self.fits(count, ty, 1);
        let (a, b) = match (a, b) {
            (Number::Count(a), Number::Count(b)) if is_plain(&a) && is_plain(&b) => {
                return compare_counts(pred, &a, &b);
            }
            (a @ (Number::Count(_) | Number::Negative(_)), b @ Number::Wide(_)) => {
                return self.compare(pred.swapped(), b, a, ty);
            }
            (a, b) => (self.widen(a, ty), b),
        };
        let named = |test: &str| Cond::call(a.dot(format_args!("{test}()")));
        let either = |test: &str, opposite: &str| Cond::either(a.dot(test), a.dot(opposite));
        let b = match (pred, b.literal(), b) {
            (Pred::EQ, Some(0), _) => return named("isZero"),
            (Pred::EQ, Some(1), _) => return named("isOne"),
            (Pred::EQ, Some(-1), _) => return named("isAllOnes"),
            (Pred::EQ, Some(value @ ..0), _) => {
                return a.dot("trySExtValue()").compared("==", &Code::of(value));
            }
            (Pred::SLT, Some(0), _) => return either("isNegative()", "isNonNegative()"),
            (Pred::SGE, Some(0), _) => return either("isNonNegative()", "isNegative()"),
            (Pred::SGT, Some(0), _) => return named("isStrictlyPositive"),
            (Pred::SLE, Some(0), _) => return named("isNonPositive"),
            (_, _, Number::Count(count)) if is_plain(&count) => count.code,
            (_, _, Number::Negative(value)) if pred.is_signed() => Code::of(value),
            (_, _, other) => self.widen(other, ty),
        };
        let call = |pred: Pred| a.dot(format_args!("{pred}({b})"));
        match pred {
            Pred::EQ => a.compared("==", &b),
            _ => Cond::either(call(pred), call(pred.inverse())),
        }
    }
}

fn compare_counts(pred: Pred, a: &Count, b: &Count) -> Cond {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let orders = [(Less, a.low < b.high), (Greater, a.high > b.low)];
    let orders = orders.into_iter().chain([(Equal, a.low <= b.high && b.low <= a.high)]);
    let truths: Vec<bool> = orders.filter(|it| it.1).map(|it| pred.holds(Some(it.0))).collect();
    if let Some(&only) = truths.first().filter(|first| !truths.contains(&!**first)) {
        return Cond::Known(only);
    }
    let sign = match [Less, Equal, Greater].map(|order| pred.holds(Some(order))) {
        [true, false, false] => "<",
        [true, true, false] => "<=",
        [false, true, true] => ">=",
        [false, false, true] => ">",
        [false, true, false] => "==",
        _ => "!=",
    };
    a.code.compared(sign, &b.code)
}
