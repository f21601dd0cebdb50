//! Operations on floats, which are their bits.
//!
//! Only rounding is left to the solver's theory of floats. Signs, classes, order and NaNs are
//! worked out on the bits, so many rules are proved without any arithmetic circuit.

use ops::{Choice, Flags, Op, mask};

use super::format::{classes, fraction_bits, scaled_by_power, working_width};
use super::{Lane, Run};
use crate::term::{Kind, PADDED_BFLOAT, Term};

impl<'t> Term<'t> {
    pub fn magnitude(self) -> Self {
        self.extract(0, self.width() - 1)
    }

    fn with_sign(self, sign: Self) -> Self {
        sign.concat(self.magnitude())
    }

    /// How many bits a whole number may have for this float's type to hold it exactly.
    pub fn precision(self) -> u32 {
        fraction_bits(self.width()) + 1
    }

    pub fn negated(self) -> Self {
        self.with_sign(!self.sign())
    }

    fn absolute(self) -> Self {
        self.with_sign(self.terms.bool(false))
    }

    fn infinity(self) -> Self {
        self.like(mask(self.width() - 1) & !mask(fraction_bits(self.width())))
    }

    fn preferred_nan(self) -> Self {
        self.infinity() | self.like(1 << (fraction_bits(self.width()) - 1))
    }

    pub fn is_nan(self) -> Self {
        self.infinity().magnitude().ult(self.magnitude())
    }

    pub fn is_infinite(self) -> Self {
        self.magnitude().equals(self.infinity().magnitude())
    }

    pub fn is_zero(self) -> Self {
        self.magnitude().is(0)
    }

    fn is_signalling(self) -> Self {
        self.is_nan() & !self.bit(fraction_bits(self.width()) - 1)
    }

    /// The order of numbers in which `-0.0` is below `+0.0`.
    fn precedes(self, other: Self) -> Self {
        let (a, b) = (self.magnitude(), other.magnitude());
        self.sign().ite(!other.sign() | b.ult(a), !other.sign() & a.ult(b))
    }

    fn float_less(self, other: Self) -> Self {
        !self.is_nan()
            & !other.is_nan()
            & !(self.is_zero() & other.is_zero())
            & self.precedes(other)
    }
}

/// A result whose bits count only if it is not a NaN.
#[derive(Clone, Copy)]
struct Number<'t> {
    bits: Term<'t>,
    nan: Term<'t>,
}

impl<'t> Number<'t> {
    fn of(bits: Term<'t>) -> Self {
        Number { bits, nan: bits.is_nan() }
    }

    fn choose(condition: Term<'t>, yes: Self, no: Self) -> Self {
        Number { bits: condition.ite(yes.bits, no.bits), nan: condition.ite(yes.nan, no.nan) }
    }

    fn canonical(self) -> Term<'t> {
        self.nan.ite(self.bits.preferred_nan(), self.bits)
    }
}

fn rounded<'t>(op: Op, width: u32, args: &[Term<'t>]) -> Term<'t> {
    Term::apply(Kind::Float(op), width, args)
}

fn sum<'t>(a: Term<'t>, b: Term<'t>) -> Number<'t> {
    let cancels = a.is_infinite() & b.is_infinite() & (a.sign() ^ b.sign());
    Number { bits: rounded(Op::FAdd, a.width(), &[a, b]), nan: a.is_nan() | b.is_nan() | cancels }
}

/// `fmul`, `fdiv` or `frem`, whose magnitudes do not depend on the signs.
fn scaled<'t>(op: Op, a: Term<'t>, b: Term<'t>) -> Number<'t> {
    let (sign, invalid) = match op {
        Op::FMul => {
            (a.sign() ^ b.sign(), a.is_zero() & b.is_infinite() | a.is_infinite() & b.is_zero())
        }
        Op::FDiv => {
            (a.sign() ^ b.sign(), a.is_zero() & b.is_zero() | a.is_infinite() & b.is_infinite())
        }
        _ => (a.sign(), a.is_infinite() | b.is_zero()),
    };
    let magnitude = rounded(op, a.width(), &[a.absolute(), b.absolute()]);
    Number { bits: magnitude.with_sign(sign), nan: a.is_nan() | b.is_nan() | invalid }
}

fn fused<'t>(a: Term<'t>, b: Term<'t>, c: Term<'t>) -> Number<'t> {
    // The factors' signs matter only together, so the lesser factor takes both.
    let [x, y] = a.absolute().in_order_with(b.absolute());
    let (lesser, greater) = (x.ult(y).ite(x, y), x.ult(y).ite(y, x));
    Number::of(rounded(Op::Fma, a.width(), &[lesser.with_sign(a.sign() ^ b.sign()), greater, c]))
}

fn cube<'t>(op: Op, x: Term<'t>, y: Term<'t>, z: Term<'t>) -> Number<'t> {
    let below_zero = |value: Term<'t>| value.float_less(value.like(0));
    let negate_if = |condition, value: Term<'t>| value.with_sign(value.sign() ^ condition);
    let dominates =
        |a: Term<'t>, b: Term<'t>| !a.is_nan() & !b.is_nan() & !a.magnitude().ult(b.magnitude());
    let by_face = |on_z, on_y, on_x| {
        (dominates(z, x) & dominates(z, y)).ite(on_z, dominates(y, x).ite(on_y, on_x))
    };
    let face = |first: f32, major| {
        let number = |value: f32| x.like(value.to_bits().into());
        below_zero(major).ite(number(first + 1.0), number(first))
    };
    Number::of(match op {
        Op::CubeId => by_face(face(4.0, z), face(2.0, y), face(0.0, x)),
        Op::CubeMa => return sum(by_face(z, y, x), by_face(z, y, x)),
        Op::CubeSc => by_face(negate_if(below_zero(z), x), x, negate_if(!below_zero(x), z)),
        _ => by_face(y.negated(), negate_if(below_zero(y), z), y.negated()),
    })
}

/// `fptoui` or `fptosi`.
fn to_integer(op: Op, a: Term<'_>, width: u32) -> Lane<'_> {
    let bits = rounded(op, width, &[a]);
    let one = mask(a.width() - 2) & !mask(fraction_bits(a.width()));
    Lane { bits, poison: bits.is(0) & !a.magnitude().below(one) }
}

impl<'t> Run<'_, 't> {
    fn settle(
        &mut self,
        choice: Choice,
        arises: Term<'t>,
        options: &[Term<'t>],
        wish: Option<Term<'t>>,
    ) -> Term<'t> {
        match wish {
            Some(wish) => {
                let possible = wish.terms.any(options.iter().map(|option| option.equals(wish)));
                possible.ite(wish, options[0])
            }
            None => self.chooser.choose(choice, arises, options),
        }
    }

    fn excluded(&self, bits: Term<'t>) -> Term<'t> {
        self.has(Flags::NNAN) & bits.is_nan() | self.has(Flags::NINF) & bits.is_infinite()
    }

    /// An operand or a result as the fast-math flags leave it.
    pub(super) fn flagged(
        &mut self,
        lane: Lane<'t>,
        choice: Choice,
        wish: Option<Term<'t>>,
    ) -> Lane<'t> {
        let (bits, sign) = (lane.bits, lane.bits.sign());
        let arises = self.has(Flags::NSZ) & bits.is_zero();
        let chosen = self.settle(choice, arises, &[sign, !sign], wish.map(Term::sign));
        Lane {
            bits: bits.with_sign(arises.ite(chosen, sign)),
            poison: lane.poison | self.excluded(bits),
        }
    }

    pub(super) fn float(&mut self, args: &[Term<'t>], wish: Option<Term<'t>>) -> Lane<'t> {
        let (op, width, terms) = (self.op, working_width(self.result), args[0].terms);
        let lane = match op {
            Op::FCmp => {
                let (a, b) = (args[0], args[1]);
                let unordered = a.is_nan() | b.is_nan();
                let equal = !unordered & (a.equals(b) | a.is_zero() & b.is_zero());
                let pred = self.pred.expect("a compare has a predicate");
                let bits = pred.holds(&[equal, b.float_less(a), a.float_less(b), unordered]);
                return Lane { bits, poison: self.excluded(a) | self.excluded(b) };
            }
            Op::FpToUi | Op::FpToSi => return to_integer(op, args[0], width),
            Op::FpToUiSat | Op::FpToSiSat => {
                let (a, signed) = (args[0], op == Op::FpToSiSat);
                let plain = to_integer(if signed { Op::FpToSi } else { Op::FpToUi }, a, width);
                let most = plain.bits.like(mask(width - u32::from(signed)));
                let limit = a.is_nan().ite(most.like(0), a.sign().ite(!most, most));
                return Lane::defined(plain.poison.ite(limit, plain.bits));
            }
            Op::IsFpClass => return Lane::defined(classes(args[0], args[1])),
            Op::Ldexp => {
                let read = self.flagged(Lane::defined(args[0]), Choice::OperandZero, None);
                let number =
                    Number { bits: scaled_by_power(read.bits, args[1]), nan: read.bits.is_nan() };
                Lane { bits: self.with_any_nan(number, &args[..1], wish), ..read }
            }
            Op::UiToFp | Op::SiToFp => Lane {
                bits: rounded(op, width, args),
                poison: self.has(Flags::NNEG) & args[0].sign(),
            },
            _ => {
                let read =
                    |&arg: &Term<'t>| self.flagged(Lane::defined(arg), Choice::OperandZero, None);
                let (read, poison): (Vec<_>, Vec<_>) =
                    args.iter().map(read).map(|lane| (lane.bits, lane.poison)).unzip();
                let bits = match op {
                    Op::FNeg => read[0].negated(),
                    Op::FAbs => read[0].absolute(),
                    Op::CopySign => read[0].with_sign(read[1].sign()),
                    _ => {
                        let number = self.arithmetic(&read);
                        self.with_any_nan(number, args, wish)
                    }
                };
                Lane { bits, poison: terms.any(poison) }
            }
        };
        self.flagged(lane, Choice::ResultZero, wish)
    }

    fn arithmetic(&mut self, args: &[Term<'t>]) -> Number<'t> {
        let (op, width) = (self.op, working_width(self.result));
        let [a, b, c] = [0, 1, 2].map(|index| args[index.min(args.len() - 1)]);
        let either = [a.terms.bool(false), a.terms.bool(true)];
        match op {
            Op::FAdd => sum(a, b),
            Op::FSub => sum(a, b.negated()),
            Op::FMul | Op::FDiv | Op::FRem => scaled(op, a, b),
            Op::Fma => fused(a, b, c),
            Op::FmaLegacy => {
                Number::choose(a.is_zero() | b.is_zero(), sum(a.like(0), c), fused(a, b, c))
            }
            Op::FMulAdd => {
                let (once, twice) = (fused(a, b, c), sum(scaled(Op::FMul, a, b).canonical(), c));
                let differ = !once.canonical().equals(twice.canonical());
                Number::choose(self.settle(Choice::Fusing, differ, &either, None), twice, once)
            }
            Op::MinNum | Op::MaxNum | Op::Minimum | Op::Maximum => {
                let least = matches!(op, Op::MinNum | Op::Minimum);
                let bits = if least { a.precedes(b).ite(a, b) } else { a.precedes(b).ite(b, a) };
                if matches!(op, Op::Minimum | Op::Maximum) {
                    return Number { bits, nan: a.is_nan() | b.is_nan() };
                }
                let arises = (a.is_nan() ^ b.is_nan()) & (a.is_signalling() | b.is_signalling());
                let spreads =
                    arises & !self.settle(Choice::SignallingOperand, arises, &either, None);
                let tie = a.is_zero() & b.is_zero() & (a.sign() ^ b.sign());
                let flips = tie & self.settle(Choice::OpposedZeros, tie, &either, None);
                let bits = a.is_nan().ite(b, b.is_nan().ite(a, flips.ite(bits.negated(), bits)));
                Number { bits, nan: a.is_nan() & b.is_nan() | spreads }
            }
            Op::MinimumNum | Op::MaximumNum => {
                let is_first = if op == Op::MinimumNum { a.precedes(b) } else { b.precedes(a) };
                Number {
                    bits: (b.is_nan() | !a.is_nan() & is_first).ite(a, b),
                    nan: a.is_nan() & b.is_nan(),
                }
            }
            Op::Sqrt => {
                // A root is zero or infinite only if its operand is.
                let root = rounded(op, width, &[a.absolute()]).absolute();
                Number {
                    bits: (a.is_zero() | a.is_infinite()).ite(a, root),
                    nan: a.is_nan() | a.sign() & !a.is_zero(),
                }
            }
            Op::Rint | Op::NearbyInt => Number {
                bits: rounded(Op::RoundEven, width, &[a.absolute()]).with_sign(a.sign()),
                nan: a.is_nan(),
            },
            Op::CubeId | Op::CubeMa | Op::CubeSc | Op::CubeTc => cube(op, a, b, c),
            Op::Floor | Op::Ceil => {
                Number { bits: rounded(op, width, &[a]).with_sign(a.sign()), nan: a.is_nan() }
            }
            Op::FTrunc | Op::Round | Op::RoundEven | Op::FpTrunc | Op::FpExt => Number {
                bits: rounded(op, width, &[a.absolute()]).with_sign(a.sign()),
                nan: a.is_nan(),
            },
            op => unreachable!("{op:?} has no meaning on floats"),
        }
    }

    fn with_any_nan(
        &mut self,
        number: Number<'t>,
        args: &[Term<'t>],
        wish: Option<Term<'t>>,
    ) -> Term<'t> {
        let fraction = fraction_bits(number.bits.width());
        let preferred = number.bits.preferred_nan().magnitude();
        let mut options = vec![preferred];
        for &arg in args {
            let own = fraction_bits(arg.width());
            let payload = match fraction.saturating_sub(own) {
                0 => arg.extract(own - fraction, fraction),
                more => arg.extract(0, own).concat(arg.terms.constant(more, 0)),
            };
            let is_padded = number.bits.width() == PADDED_BFLOAT;
            let payload = payload & !payload.like(is_padded.into());
            let unchanged = number.bits.infinity().magnitude() | payload.resize(preferred.width());
            options.push(arg.is_nan().ite(unchanged | preferred, preferred));
            options.push((arg.is_nan() & !payload.is(0)).ite(unchanged, preferred));
        }
        let signs = [false, true].map(|sign| preferred.terms.bool(sign));
        let sign = self.settle(Choice::Nan, number.nan, &signs, wish.map(Term::sign));
        let magnitude = self.settle(Choice::Nan, number.nan, &options, wish.map(Term::magnitude));
        number.nan.ite(sign.concat(magnitude), number.bits)
    }
}
