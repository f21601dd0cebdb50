//! Facts and bounds: of constants by `APInt` and `APFloat`, and of values by `ValueTracking`.

use ops::{Analysis, Fact, Flags, Op};
use rules_dsl::rule::{Arg, Expr, ExprKind, NodeId};

use super::integer::no_wrap;
use super::scope::Result;
use super::spelling::{predicate, word};
use super::writer::{Number, Writer};
use crate::cpp::{Code, Cond};

const CONTEXT: &str = "Q.AC, Q.CxtI, Q.DT";

impl Writer<'_> {
    /// Source values that one question is about, after the test that its answer holds of every read.
    pub fn analysed(&mut self, ids: &[NodeId]) -> Vec<String> {
        let values: Vec<String> = ids.iter().map(|&id| self.value(id)).collect();
        self.body.require(Cond::call(format!("readsAgree({{{}}}, Q)", values.join(", "))));
        values
    }

    pub fn analysis(&mut self, analysis: Analysis, id: NodeId) -> Number {
        let value = self.analysed(&[id]).remove(0);
        let range = |is_signed: bool| {
            let call = "computeConstantRangeIncludingKnownBits";
            let noun = if is_signed { "SRange" } else { "URange" };
            ("ConstantRange ", noun, format!("{call}({value}, /*ForSigned=*/{is_signed}, Q)"))
        };
        let bits = || ("KnownBits ", "Known", format!("computeKnownBits({value}, Q)"));
        let ((ty, noun, call), part) = match analysis {
            Analysis::SignBits => {
                let count = Code::of(format!("ComputeNumSignBits({value}, Q.DL, {CONTEXT})"));
                return self.bit_count(count, self.rule[id].ty.scalar, 0);
            }
            Analysis::KnownZero => (bits(), "Zero"),
            Analysis::KnownOne => (bits(), "One"),
            Analysis::UnsignedLow => (range(false), "getUnsignedMin()"),
            Analysis::UnsignedHigh => (range(false), "getUnsignedMax()"),
            Analysis::SignedLow => (range(true), "getSignedMin()"),
            Analysis::SignedHigh => (range(true), "getSignedMax()"),
        };
        if !self.answers.contains_key(&call) {
            let stem = if id == self.rule.root { "" } else { &value };
            let name = self.names.fresh(&format!("{stem}{noun}"));
            self.body.declare(ty, &name, &call);
            self.answers.insert(call.clone(), name);
        }
        Number::Wide(Code::of(&self.answers[&call]).dot(part))
    }

    pub fn fact(&mut self, fact: Fact, args: &[Arg]) -> Result<Cond> {
        let (mut ids, mut constants) = (Vec::new(), Vec::new());
        for arg in args {
            match arg {
                Arg::Value(id) => ids.push(*id),
                Arg::Const(expr) => constants.push(expr),
            }
        }
        if ids.is_empty() {
            return self.fact_of_constants(fact, &constants);
        }
        if !matches!(fact, Fact::NotPoison | Fact::NotUndef | Fact::ImpliesPoison) {
            self.analysed(&ids);
        }
        let mut values = Vec::new();
        for arg in args {
            values.push(match arg {
                Arg::Value(id) => self.value(*id),
                Arg::Const(expr) => {
                    let ty = rules_dsl::rule::Ty { scalar: expr.ty, ..self.rule[ids[0]].ty };
                    self.literal_value(expr, ty)?
                }
            });
        }
        let (a, all) = (&values[0], values.join(", "));
        let is = |call: String, answer: &str| Ok(Code::of(call).compared("==", &Code::of(answer)));
        Ok(Cond::call(match fact {
            Fact::PowerOfTwo => format!("isKnownToBeAPowerOfTwo({a}, /*OrZero=*/false, Q)"),
            Fact::PowerOfTwoOrZero => format!("isKnownToBeAPowerOfTwo({a}, /*OrZero=*/true, Q)"),
            Fact::NonZero => format!("isKnownNonZero({a}, Q)"),
            Fact::LowMaskOrZero => format!("isKnownMaskOrZero({a}, Q)"),
            Fact::LowMask => {
                let tests = ["isKnownMaskOrZero", "isKnownNonZero"];
                return Ok(Cond::all(tests.map(|test| Cond::call(format!("{test}({a}, Q)")))));
            }
            Fact::NoWrap(op @ (Op::Add | Op::Sub), flag)
            | Fact::NoWrap(op @ Op::Mul, flag @ Flags::NUW) => {
                let sign = if flag == Flags::NSW { "Signed" } else { "Unsigned" };
                let call = format!("computeOverflowFor{sign}{}({all}, Q)", word(op));
                return is(call, "OverflowResult::NeverOverflows");
            }
            Fact::NoWrap(op, flag) => {
                let signed = flag == Flags::NSW;
                format!("isKnownNoWrap(Instruction::{}, {all}, /*Signed=*/{signed}, Q)", word(op))
            }
            Fact::NoCommonBits => format!("haveNoCommonBitsSet({all}, Q)"),
            Fact::NotEqual if self.set(self.rule[ids[0]].ty.scalar).ptrs != 0 => {
                format!("isKnownNonEqual({all}, Q)")
            }
            Fact::NotEqual => {
                let tests = [format!("isKnownNonEqual({all}, Q)"), by_ranges(ops::Pred::NE, &all)];
                return Ok(Cond::any(tests.map(Cond::call)));
            }
            Fact::Compare(pred) => by_ranges(pred, &all),
            Fact::Implies(given, then) => {
                let call = format!("isImpliedCondition({all}, Q.DL, /*LHSIsTrue=*/{given})");
                return is(call, &then.to_string());
            }
            Fact::NeverNan => format!("isKnownNeverNaN({a}, Q)"),
            Fact::NeverInfinite => format!("isKnownNeverInfinity({a}, Q)"),
            Fact::NeverNegativeZero => format!("cannotBeNegativeZero({a}, Q)"),
            Fact::NeverZero => format!("computeKnownFPClass({a}, fcZero, Q).isKnownNeverZero()"),
            Fact::SignClear => return is(format!("computeKnownFPSignBit({a}, Q)"), "false"),
            Fact::NeverBelowZero => format!("cannotBeOrderedLessThanZero({a}, Q)"),
            Fact::NotPoison => format!("isGuaranteedNotToBePoison({a}, {CONTEXT})"),
            Fact::NotUndef => format!("isGuaranteedNotToBeUndef({a}, {CONTEXT})"),
            Fact::ImpliesPoison => format!("impliesPoisonInEachLane({all})"),
            _ => return self.refuse(format_args!("`{}` of a value", fact.name())),
        }))
    }

    fn fact_of_constants(&mut self, fact: Fact, args: &[&Expr]) -> Result<Cond> {
        let (first, last) = (args[0], args[args.len() - 1]);
        if self.set(first.ty).ints == 0 {
            let value = self.float(first)?;
            let is = |test: &str| Cond::call(value.dot(format_args!("{test}()")));
            return Ok(match fact {
                Fact::NeverNan => !is("isNaN"),
                Fact::NeverInfinite => !is("isInfinity"),
                Fact::NeverNegativeZero => !is("isNegZero"),
                Fact::NeverZero => !is("isZero"),
                Fact::SignClear => !is("isNegative"),
                Fact::NeverBelowZero => Cond::any([!is("isNegative"), is("isZero"), is("isNaN")]),
                _ => return self.refuse(format_args!("`{}` of a float", fact.name())),
            });
        }
        let (left, right) = (self.number(first)?, self.number(last)?);
        let (a, b) = (self.widen(left.clone(), first.ty), self.widen(right.clone(), last.ty));
        let is = |test: &str| Cond::call(a.dot(format_args!("{test}()")));
        Ok(match (fact, &left) {
            (Fact::PowerOfTwo, Number::Count(count)) => {
                Cond::call(format!("isPowerOf2_32({})", count.code))
            }
            (Fact::PowerOfTwo, _) => match &first.kind {
                ExprKind::Apply { op: Op::Sub, args, .. } if args[0].kind == ExprKind::Int(0) => {
                    Cond::call(self.wide(&args[1])?.dot("isNegatedPowerOf2()"))
                }
                _ => is("isPowerOf2"),
            },
            (Fact::PowerOfTwoOrZero, _) => Cond::any([is("isZero"), is("isPowerOf2")]),
            (Fact::NonZero, _) => !is("isZero"),
            (Fact::LowMask, _) => is("isMask"),
            (Fact::LowMaskOrZero, _) => Cond::any([is("isZero"), is("isMask")]),
            (Fact::ShiftedMask, _) => is("isShiftedMask"),
            (Fact::NoWrap(op, flag), _) => no_wrap(op, flag, &a, &b),
            (Fact::NoCommonBits, _) => !Cond::call(a.dot(format_args!("intersects({b})"))),
            (Fact::NotEqual, _) => !self.compare(ops::Pred::EQ, left, right, first.ty),
            (Fact::Compare(pred), _) => self.compare(pred, left, right, first.ty),
            _ => return self.refuse(format_args!("`{}` of constants", fact.name())),
        })
    }

    /// Spares a later test for zero, once a clause is known to rule that out.
    pub fn note_consequence(&mut self, clause: &Expr) -> Result {
        if let ExprKind::Fact(Fact::PowerOfTwo | Fact::LowMask | Fact::ShiftedMask, args) =
            &clause.kind
            && let [Arg::Const(expr)] = &args[..]
            && self.pending.is_empty()
        {
            let value = self.wide(expr)?;
            self.body.assume(!Cond::call(value.dot("isZero()")));
        }
        Ok(())
    }
}

fn by_ranges(pred: ops::Pred, both: &str) -> String {
    format!("isKnownToCompare({}, {both}, Q)", predicate(pred))
}
