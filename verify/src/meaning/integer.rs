//! Operations on integers.

use ops::{Flags, Op};

use super::{Lane, Run};
use crate::term::{Kind, Term};

/// `add`, `sub`, `mul` or `shl`.
pub fn wrapping<'t>(op: Op, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        _ => a << b,
    }
}

/// Whether that operation breaks `flag`, which is `nuw` or `nsw`.
pub fn wraps<'t>(op: Op, flag: Flags, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let (signed, result) = (flag == Flags::NSW, wrapping(op, a, b));
    match op {
        Op::Add if signed => a.sign().equals(b.sign()) & (result.sign() ^ a.sign()),
        Op::Add => result.ult(a),
        Op::Sub if signed => (a.sign() ^ b.sign()) & (result.sign() ^ a.sign()),
        Op::Sub => a.ult(b),
        Op::Mul => a.test(Kind::MulOverflows { signed }, b),
        _ if signed => too_far(b) | !result.ashr(b).equals(a),
        _ => too_far(b) | !result.lshr(b).equals(a),
    }
}

fn too_far(amount: Term<'_>) -> Term<'_> {
    !amount.below(amount.width().into())
}

/// Whether a division is undefined behaviour.
pub fn traps<'t>(op: Op, a: Lane<'t>, b: Lane<'t>) -> Term<'t> {
    let by_zero = b.poison | b.bits.is(0);
    if matches!(op, Op::UDiv | Op::URem) {
        return by_zero;
    }
    by_zero | b.bits.is(u128::MAX) & (a.poison | a.bits.equals(a.bits.least()))
}

/// The bits that a count up to `a`'s width needs.
fn count_width(a: Term<'_>) -> u32 {
    a.width().ilog2() + 1
}

/// The number of zeros before the first one, when the bits are read in this order.
fn zeros_before<'t>(a: Term<'t>, order: impl DoubleEndedIterator<Item = u32>) -> Term<'t> {
    let count = |count: u32| a.terms.constant(count_width(a), count.into());
    let from_last = order.rev().zip((0..a.width()).rev());
    from_last
        .fold(count(a.width()), |rest, (bit, n)| a.bit(bit).ite(count(n), rest))
        .resize(a.width())
}

pub fn leading_zeros(a: Term<'_>) -> Term<'_> {
    zeros_before(a, (0..a.width()).rev())
}

fn population(a: Term<'_>) -> Term<'_> {
    let (width, half) = (count_width(a), a.width() / 2);
    if half == 0 {
        return a;
    }
    let count = |low, length| population(a.extract(low, length)).resize(width);
    count(0, half) + count(half, a.width() - half)
}

/// `a` with its pieces of `size` bits in the opposite order.
fn reversed(a: Term<'_>, size: u32) -> Term<'_> {
    let piece = |index| a.extract(index * size, size);
    (1..a.width() / size).map(piece).fold(piece(0), Term::concat)
}

impl<'t> Run<'_, 't> {
    pub(super) fn integer(&self, args: &[Term<'t>]) -> Lane<'t> {
        let (bits, poison) = match *args {
            [a, b] => self.binary(a, b),
            [a, b, c] => ternary(self.op, a, b, c),
            _ => self.unary(args[0]),
        };
        Lane { bits, poison: poison.unwrap_or(bits.terms.bool(false)) }
    }

    fn unary(&self, a: Term<'t>) -> (Term<'t>, Option<Term<'t>>) {
        let width = self.result.width();
        match self.op {
            Op::Trunc | Op::ZExtOrTrunc | Op::SExtOrTrunc if width < a.width() => {
                let low = a.resize(width);
                let lost = self.has(Flags::NUW) & !low.resize(a.width()).equals(a)
                    | self.has(Flags::NSW) & !low.resize_signed(a.width()).equals(a);
                (low, Some(lost))
            }
            Op::SExt | Op::SExtOrTrunc => (a.resize_signed(width), None),
            Op::Ctpop if a.kind() == Kind::Not => {
                (a.like(width.into()) - population(!a).resize(width), None)
            }
            Op::Ctpop => (population(a).resize(width), None),
            Op::BSwap => (reversed(a, 8), None),
            Op::BitReverse => (reversed(a, 1), None),
            Op::ZExt | Op::ZExtOrTrunc | Op::PtrToInt | Op::PtrToAddr => {
                (a.resize(width), Some(self.has(Flags::NNEG) & a.sign()))
            }
            op => unreachable!("{op:?} has no meaning on one integer"),
        }
    }

    fn binary(&self, a: Term<'t>, b: Term<'t>) -> (Term<'t>, Option<Term<'t>>) {
        let (op, exact) = (self.op, self.has(Flags::EXACT));
        let (zero, ones) = (a.like(0), a.like(u128::MAX));
        let signed_limit = a.sign().ite(a.least(), !a.least());
        let saturating = |op, flag, limit| wraps(op, flag, a, b).ite(limit, wrapping(op, a, b));
        let order = |above: Term<'t>, below: Term<'t>| {
            let number = |bits| a.terms.constant(self.result.width(), bits);
            above.ite(number(1), below.ite(number(u128::MAX), number(0)))
        };
        let inexact = |remainder| Some(exact & !a.binary(remainder, b).is(0));
        let shifted =
            |result: Term<'t>| (result, Some(too_far(b) | exact & !(result << b).equals(a)));
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl => {
                let broken =
                    [Flags::NUW, Flags::NSW].map(|flag| self.has(flag) & wraps(op, flag, a, b));
                let far = (op == Op::Shl).then(|| too_far(b));
                (wrapping(op, a, b), Some(a.terms.any(far.into_iter().chain(broken))))
            }
            Op::UDiv => (a.binary(Kind::UDiv, b), inexact(Kind::URem)),
            Op::SDiv => (a.binary(Kind::SDiv, b), inexact(Kind::SRem)),
            Op::URem => (a.binary(Kind::URem, b), None),
            Op::SRem => (a.binary(Kind::SRem, b), None),
            Op::LShr => shifted(a.lshr(b)),
            Op::AShr => shifted(a.ashr(b)),
            Op::And => (a & b, None),
            Op::Or => (a | b, Some(self.has(Flags::DISJOINT) & !(a & b).is(0))),
            Op::Xor => (a ^ b, None),
            Op::ICmp => {
                let holds = self.pred.expect("a compare has a predicate").compare(a, b);
                (holds, Some(self.has(Flags::SAMESIGN) & (a.sign() ^ b.sign())))
            }
            Op::SMin => (a.slt(b).ite(a, b), None),
            Op::SMax => (a.slt(b).ite(b, a), None),
            Op::UMin => (a.ult(b).ite(a, b), None),
            Op::UMax => (a.ult(b).ite(b, a), None),
            Op::SCmp => (order(b.slt(a), a.slt(b)), None),
            Op::UCmp => (order(b.ult(a), a.ult(b)), None),
            Op::Abs => (a.sign().ite(-a, a), Some(b & a.equals(a.least()))),
            Op::Ctlz => (leading_zeros(a), Some(b & a.is(0))),
            Op::Cttz => (zeros_before(a, 0..a.width()), Some(b & a.is(0))),
            Op::UAddSat => (saturating(Op::Add, Flags::NUW, ones), None),
            Op::USubSat => (saturating(Op::Sub, Flags::NUW, zero), None),
            Op::SAddSat => (saturating(Op::Add, Flags::NSW, signed_limit), None),
            Op::SSubSat => (saturating(Op::Sub, Flags::NSW, signed_limit), None),
            Op::UShlSat => (saturating(Op::Shl, Flags::NUW, ones), Some(too_far(b))),
            Op::SShlSat => (saturating(Op::Shl, Flags::NSW, signed_limit), Some(too_far(b))),
            op => unreachable!("{op:?} has no meaning on two integers"),
        }
    }
}

fn ternary<'t>(op: Op, a: Term<'t>, b: Term<'t>, c: Term<'t>) -> (Term<'t>, Option<Term<'t>>) {
    let width = a.like(a.width().into());
    let funnel = |high: Term<'t>, low: Term<'t>, right| high << (width - right) | low.lshr(right);
    match op {
        Op::FShl => {
            let left = c.binary(Kind::URem, width);
            (a << left | b.lshr(width - left), None)
        }
        Op::FShr => (funnel(a, b, c.binary(Kind::URem, width)), None),
        Op::Perm => (permute(a.concat(b), c), None),
        op => unreachable!("{op:?} has no meaning on three integers"),
    }
}

fn permute<'t>(source: Term<'t>, selectors: Term<'t>) -> Term<'t> {
    let bytes = (0..8).map(|byte| source.extract(8 * byte, 8));
    let signs = (0..4).map(|half| source.bit(16 * half + 15).resize_signed(8));
    let fixed = [0, 0xff].map(|bits| source.terms.constant(8, bits));
    let options: Vec<_> = bytes.chain(signs).chain(fixed).collect();
    let byte = |index: u32| selectors.extract(8 * index, 8).pick(&options);
    (0..3).rev().map(byte).fold(byte(3), Term::concat)
}
