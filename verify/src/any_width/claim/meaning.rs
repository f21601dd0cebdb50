//! What the operations and facts on integers mean at any width. Any other has no meaning here.

use ops::{Analysis, Fact, Flags, Op, Pred};

use crate::any_width::term::{Kind, Term};
use crate::any_width::widths::Width;

/// A scalar, or one field of a pair.
#[derive(Clone, Copy)]
pub struct Lane<'t> {
    pub bits: Term<'t>,
    pub poison: Term<'t>,
}

impl<'t> Lane<'t> {
    pub fn defined(bits: Term<'t>) -> Lane<'t> {
        Lane { bits, poison: bits.terms.bool(false) }
    }
}

/// One run of an operation that has no choice to make.
pub struct Run<'a, 't> {
    pub op: Op,
    pub pred: Option<Pred>,
    /// The condition that it has a flag.
    pub has: &'a dyn Fn(Flags) -> Term<'t>,
    pub width: Width,
}

impl<'t> Run<'_, 't> {
    /// The fields of the result, and where the run has undefined behaviour.
    pub fn on(&self, operands: &[Vec<Lane<'t>>]) -> Option<(Vec<Lane<'t>>, Term<'t>)> {
        let args: Vec<_> = operands.iter().map(|fields| fields[0]).collect();
        let terms = args.first()?.bits.terms;
        let field = |at: usize| args[at].bits.value().filter(|it| matches!(it, 0 | 1));
        let any_poison = terms.any(args.iter().map(|arg| arg.poison));
        let fields = match (self.op, &args[..]) {
            (Op::Select, &[test, yes, no]) if operands[1].len() == 1 => {
                let poison = test.poison | test.bits.ite(yes.poison, no.poison);
                vec![Lane { bits: test.bits.ite(yes.bits, no.bits), poison }]
            }
            (Op::ExtractValue, [_, _]) => vec![*operands[0].get(field(1)? as usize)?],
            (Op::InsertValue, &[_, new, _]) => {
                let mut fields = operands[0].clone();
                *fields.get_mut(field(2)? as usize)? = new;
                fields
            }
            _ if operands.iter().any(|fields| fields.len() > 1) => return None,
            (op, &[a, b]) if let Some((op, flag)) = op.checked_arithmetic() => {
                let both = [wrapping(op, a.bits, b.bits)?, wraps(op, flag, a.bits, b.bits)];
                both.map(|bits| Lane { bits, poison: any_poison }).to_vec()
            }
            (_, args) => {
                let Lane { bits, poison } = match *args {
                    [a] => self.unary(a.bits)?,
                    [a, b] => self.binary(a.bits, b.bits)?,
                    [a, b, c] => Lane::defined(funnel(self.op, a.bits, b.bits, c.bits)?),
                    _ => return None,
                };
                vec![Lane { bits, poison: poison | any_poison }]
            }
        };
        let traps = match (self.op, &args[..]) {
            (Op::UDiv | Op::URem, [_, b]) => b.poison | b.bits.is(0),
            (Op::SDiv | Op::SRem, [a, b]) => {
                let may_be_least = a.poison | a.bits.equals(a.bits.least());
                b.poison | b.bits.is(0) | b.bits.is(-1) & may_be_least
            }
            _ => terms.bool(false),
        };
        Some((fields, traps))
    }

    fn unary(&self, a: Term<'t>) -> Option<Lane<'t>> {
        let kind = match self.op {
            Op::Ctpop => Kind::Ctpop,
            Op::BSwap => Kind::BSwap,
            Op::BitReverse => Kind::BitReverse,
            Op::Trunc | Op::ZExt | Op::SExt | Op::ZExtOrTrunc | Op::SExtOrTrunc => {
                return self.cast(a);
            }
            _ => return None,
        };
        Some(Lane::defined(a.unary(kind)))
    }

    fn cast(&self, a: Term<'t>) -> Option<Lane<'t>> {
        let signed = matches!(self.op, Op::SExt | Op::SExtOrTrunc);
        let (bits, has) = (a.resize(signed, self.width)?, self.has);
        let poison = if a.terms.widths.order(self.width, a.width())?.is_lt() {
            let loses = |signed| Some(!bits.resize(signed, a.width())?.equals(a));
            has(Flags::NUW) & loses(false)? | has(Flags::NSW) & loses(true)?
        } else {
            a.terms.bool(!signed) & has(Flags::NNEG) & a.sign()
        };
        Some(Lane { bits, poison })
    }

    fn binary(&self, a: Term<'t>, b: Term<'t>) -> Option<Lane<'t>> {
        let (op, has, never) = (self.op, self.has, a.terms.bool(false));
        let saturated =
            |op, flag, limit| Some(wraps(op, flag, a, b).ite(limit, wrapping(op, a, b)?));
        let nearest = a.sign().ite(a.least(), !a.least());
        let inexact = |rest: Term<'t>| has(Flags::EXACT) & !rest.is(0);
        let (bits, poison) = match op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl => {
                let broken = [Flags::NUW, Flags::NSW].map(|it| has(it) & wraps(op, it, a, b));
                let too_far = if op == Op::Shl { !b.is_near() } else { never };
                (wrapping(op, a, b)?, too_far | a.terms.any(broken))
            }
            Op::UDiv => (a.binary(Kind::UDiv, b), inexact(a.binary(Kind::URem, b))),
            Op::SDiv => (a.binary(Kind::SDiv, b), inexact(a.binary(Kind::SRem, b))),
            Op::URem => (a.binary(Kind::URem, b), never),
            Op::SRem => (a.binary(Kind::SRem, b), never),
            Op::LShr | Op::AShr => {
                (a.shr(op == Op::AShr, b), !b.is_near() | inexact(a & b.low_mask()))
            }
            Op::And => (a & b, never),
            Op::Or => (a | b, has(Flags::DISJOINT) & !(a & b).is(0)),
            Op::Xor => (a ^ b, never),
            Op::ICmp => (compare(self.pred?, a, b)?, has(Flags::SAMESIGN) & (a.sign() ^ b.sign())),
            Op::SMin | Op::UMin => (a.less(op == Op::SMin, b).ite(a, b), never),
            Op::SMax | Op::UMax => (a.less(op == Op::SMax, b).ite(b, a), never),
            Op::SCmp | Op::UCmp => {
                let [above, below, same] = [1, -1, 0].map(|it| a.terms.constant(self.width, it));
                let signed = op == Op::SCmp;
                (b.less(signed, a).ite(above, a.less(signed, b).ite(below, same)), never)
            }
            Op::Abs => (a.sign().ite(a.negated(), a), b & a.equals(a.least())),
            Op::Ctlz => (a.unary(Kind::Ctlz), b & a.is(0)),
            Op::Cttz => (a.unary(Kind::Cttz), b & a.is(0)),
            Op::UAddSat => (saturated(Op::Add, Flags::NUW, a.like(-1))?, never),
            Op::USubSat => (saturated(Op::Sub, Flags::NUW, a.like(0))?, never),
            Op::SAddSat => (saturated(Op::Add, Flags::NSW, nearest)?, never),
            Op::SSubSat => (saturated(Op::Sub, Flags::NSW, nearest)?, never),
            Op::UShlSat => (saturated(Op::Shl, Flags::NUW, a.like(-1))?, !b.is_near()),
            Op::SShlSat => (saturated(Op::Shl, Flags::NSW, nearest)?, !b.is_near()),
            _ => return None,
        };
        Some(Lane { bits, poison })
    }
}

fn wrapping<'t>(op: Op, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let kinds =
        [(Op::Add, Kind::Add), (Op::Sub, Kind::Sub), (Op::Mul, Kind::Mul), (Op::Shl, Kind::Shl)];
    kinds.into_iter().find(|it| it.0 == op).map(|(_, kind)| a.binary(kind, b))
}

fn wraps<'t>(op: Op, flag: Flags, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    a.binary(Kind::Wraps(op, flag == Flags::NSW), b)
}

fn compare<'t>(pred: Pred, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let signed = pred.is_signed();
    Some(match pred {
        Pred::EQ => a.equals(b),
        Pred::NE => !a.equals(b),
        Pred::ULT | Pred::SLT => a.less(signed, b),
        Pred::UGT | Pred::SGT => b.less(signed, a),
        Pred::ULE | Pred::SLE => !b.less(signed, a),
        Pred::UGE | Pred::SGE => !a.less(signed, b),
        _ => return None,
    })
}

fn funnel<'t>(op: Op, high: Term<'t>, low: Term<'t>, by: Term<'t>) -> Option<Term<'t>> {
    let amount = by.binary(Kind::URem, by.count());
    let (left, right) = match op {
        Op::FShl => (amount, by.count() - amount),
        Op::FShr => (by.count() - amount, amount),
        _ => return None,
    };
    Some(high << left | low.shr(false, right))
}

/// As [`Fact::holds`]. A fact about one value has it twice.
pub fn holds<'t>(fact: Fact, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let has_at_most_one = |it: Term<'t>| (it & it.plus(-1)).is(0);
    let is_low_mask = |it: Term<'t>| (it & it.plus(1)).is(0);
    Some(match fact {
        Fact::PowerOfTwo => !a.is(0) & has_at_most_one(a),
        Fact::PowerOfTwoOrZero => has_at_most_one(a),
        Fact::NonZero => !a.is(0),
        Fact::LowMask => !a.is(0) & is_low_mask(a),
        Fact::LowMaskOrZero => is_low_mask(a),
        Fact::ShiftedMask => !a.is(0) & is_low_mask(a | a.plus(-1)),
        Fact::NoWrap(op @ (Op::Add | Op::Sub | Op::Mul | Op::Shl), flag) => !wraps(op, flag, a, b),
        Fact::NoCommonBits => (a & b).is(0),
        Fact::NotEqual => !a.equals(b),
        Fact::Implies(given, then) => a.is(given.into()).implies(b.is(then.into())),
        _ => return None,
    })
}

/// As [`Analysis::allows`], for an answer that is possible at all.
pub fn allows<'t>(analysis: Analysis, answer: Term<'t>, value: Term<'t>) -> Option<Term<'t>> {
    let fault = match analysis {
        Analysis::KnownZero => !(answer & value).is(0),
        Analysis::KnownOne => !(answer & !value).is(0),
        Analysis::SignBits => {
            !(value.sign().ite(!value, value) & !value.like(-1).shr(false, answer)).is(0)
        }
        Analysis::UnsignedLow => value.less(false, answer),
        Analysis::UnsignedHigh => answer.less(false, value),
        Analysis::SignedLow => value.less(true, answer),
        Analysis::SignedHigh => answer.less(true, value),
        #[allow(unreachable_patterns, reason = "an analysis that is added has no meaning here")]
        _ => return None,
    };
    Some(!fault)
}
