//! Integers of more than 128 bits, which no one term holds.

use ops::{Flags, Op, Operation};

use super::Lanes;
use crate::meaning::{Lane, PredTerm};
use crate::term::Term;

/// Whether an operation has a meaning at such widths.
pub fn is_wide_operation(op: Op) -> bool {
    op <= Op::SExt && !op.may_trap() || matches!(op, Op::BitCast | Op::BitCastBig)
}

/// A number in pieces of any widths, from the lowest.
#[derive(Clone)]
struct Wide<'t>(Vec<Term<'t>>);

impl<'t> Wide<'t> {
    fn width(&self) -> u32 {
        self.0.iter().map(|it| it.width()).sum()
    }

    fn sign(&self) -> Term<'t> {
        self.0[self.0.len() - 1].sign()
    }

    /// At most 128 bits from `low` up, with zeros below the number and `fill` above it.
    fn bits(&self, low: i64, width: u32, fill: Term<'t>) -> Term<'t> {
        let end = low + i64::from(width);
        let mut pieces =
            Vec::from_iter((low < 0).then(|| fill.terms.constant((end.min(0) - low) as u32, 0)));
        let mut start = 0;
        for &piece in &self.0 {
            let (from, to) = (low.max(start), end.min(start + i64::from(piece.width())));
            pieces.extend(
                (from < to).then(|| piece.extract((from - start) as u32, (to - from) as u32)),
            );
            start += i64::from(piece.width());
        }
        pieces.extend((end > start).then(|| fill.resize_signed((end - start.max(low)) as u32)));
        pieces[1..].iter().fold(pieces[0], |low, high| high.concat(low))
    }

    /// The same for any width, in pieces of 64 bits.
    fn cut(&self, low: i64, width: u32, signed: bool) -> Wide<'t> {
        let fill = self.sign() & self.0[0].terms.bool(signed);
        Wide(
            (0..width)
                .step_by(64)
                .map(|at| self.bits(low + i64::from(at), (width - at).min(64), fill))
                .collect(),
        )
    }

    fn zip(&self, other: &Self, join: impl FnMut((&Term<'t>, &Term<'t>)) -> Term<'t>) -> Wide<'t> {
        Wide(self.0.iter().zip(&other.0).map(join).collect())
    }

    fn equals(&self, other: &Self) -> Term<'t> {
        self.0[0].terms.all(self.zip(other, |(a, &b)| a.equals(b)).0)
    }

    fn is_below(&self, other: &Self) -> Term<'t> {
        self.0
            .iter()
            .zip(&other.0)
            .fold(self.0[0].terms.bool(false), |lower, (&a, &b)| a.equals(b).ite(lower, a.ult(b)))
    }

    fn sum(&self, other: &Self, subtracts: bool) -> Wide<'t> {
        let mut carry = self.0[0].terms.bool(subtracts);
        self.zip(other, |(&a, &b)| {
            let width = a.width();
            let total = a.resize(width + 1)
                + (if subtracts { !b } else { b }).resize(width + 1)
                + carry.resize(width + 1);
            carry = total.sign();
            total.resize(width)
        })
    }

    fn arithmetic(&self, op: Op, other: &Self) -> Wide<'t> {
        if op != Op::Mul {
            return self.sum(other, op == Op::Sub);
        }
        let mut total = self.zip(self, |(a, _)| a.like(0));
        for (i, a) in self.0.iter().enumerate() {
            for (j, b) in other.0[..other.0.len() - i].iter().enumerate() {
                let product = Wide(vec![a.resize(128) * b.resize(128)]);
                total = total.sum(&product.cut(-64 * (i + j) as i64, self.width(), false), false);
            }
        }
        total
    }

    fn shifted(&self, op: Op, amount: Term<'t>) -> Wide<'t> {
        (0..=self.width().ilog2().min(amount.width() - 1)).fold(self.clone(), |value, bit| {
            let moved = value.cut(
                if op == Op::Shl { -1 << bit } else { 1 << bit },
                self.width(),
                op == Op::AShr,
            );
            moved.zip(&value, |(&moved, &kept)| amount.bit(bit).ite(moved, kept))
        })
    }
}

/// One lane of a result, and where it is poison.
fn compute<'t>(
    Operation { op, pred, flags }: Operation,
    a: &Wide<'t>,
    b: &Wide<'t>,
    to: u32,
) -> (Wide<'t>, Term<'t>) {
    let (terms, width) = (a.0[0].terms, a.width());
    let has = |flag| terms.bool(flags.contains(flag));
    let wraps = |keeps: &dyn Fn(bool) -> Term<'t>| {
        terms.any(
            [(Flags::NUW, false), (Flags::NSW, true)]
                .into_iter()
                .filter(|it| flags.contains(it.0))
                .map(|it| !keeps(it.1)),
        )
    };
    match op {
        Op::Add | Op::Sub | Op::Mul => {
            let result = a.arithmetic(op, b);
            let longer = |it: &Wide<'t>, signed| {
                it.cut(0, if op == Op::Mul { 2 * width } else { width + 1 }, signed)
            };
            let poison = wraps(&|signed| {
                longer(a, signed)
                    .arithmetic(op, &longer(b, signed))
                    .equals(&longer(&result, signed))
            });
            (result, poison)
        }
        Op::Shl | Op::LShr | Op::AShr => {
            let (result, limit) = (
                a.shifted(op, b.0[0]),
                Wide(vec![terms.constant(32, width.into())]).cut(0, width, false),
            );
            let is_undone = |back| result.shifted(back, b.0[0]).equals(a);
            let poison = wraps(&|signed| is_undone(if signed { Op::AShr } else { Op::LShr }))
                | has(Flags::EXACT) & !is_undone(Op::Shl);
            (result.clone(), poison | !b.is_below(&limit))
        }
        Op::And => (a.zip(b, |(&a, &b)| a & b), terms.bool(false)),
        Op::Xor => (a.zip(b, |(&a, &b)| a ^ b), terms.bool(false)),
        Op::Or => (
            a.zip(b, |(&a, &b)| a | b),
            has(Flags::DISJOINT) & terms.any(a.zip(b, |(&a, &b)| !(a & b).is(0)).0),
        ),
        Op::ICmp => {
            let differ = a.sign() ^ b.sign();
            let is_less = a.is_below(b) ^ differ & terms.bool(pred.is_signed());
            let outcomes = [a.equals(b), !is_less & !a.equals(b), is_less];
            (
                Wide(vec![PredTerm::fixed(terms, pred).holds(&outcomes)]),
                has(Flags::SAMESIGN) & differ,
            )
        }
        _ => {
            let result = a.cut(0, to, op == Op::SExt);
            let poison = wraps(&|signed| result.cut(0, width, signed).equals(a))
                | has(Flags::NNEG) & a.sign();
            (result, poison)
        }
    }
}

/// The lanes of a result. Each shape is a number of integers, and the bits in each.
pub fn apply<'t>(
    operation: Operation,
    from: (u32, u32),
    (count, width): (u32, u32),
    operands: &[Lanes<'t>],
) -> Vec<Lane<'t>> {
    let terms = operands[0][0].bits.terms;
    let numbers = |lanes: &Lanes<'t>| -> Vec<_> {
        let numbers = lanes.chunks(lanes.len() / from.0 as usize);
        numbers
            .map(|it| {
                (
                    Wide(it.iter().map(|it| it.bits).collect()).cut(0, from.1, false),
                    terms.any(it.iter().map(|it| it.poison)),
                )
            })
            .collect()
    };
    let (mut first, last) = (numbers(&operands[0]), numbers(&operands[operands.len() - 1]));
    let is_big = operation.op == Op::BitCastBig;
    if is_big {
        first.reverse();
    }
    let whole = Wide(first.iter().flat_map(|it| it.0.0.clone()).collect());
    let lanes = |at: u32| {
        let (number, poison) = if is_big || operation.op == Op::BitCast {
            let low = width * if is_big { count - 1 - at } else { at };
            let sources = &first[(low / from.1) as usize..(low + width).div_ceil(from.1) as usize];
            (whole.cut(low.into(), width, false), terms.any(sources.iter().map(|it| it.1)))
        } else {
            let (a, b) = (&first[at as usize], &last[at as usize]);
            let (number, poison) = compute(operation, &a.0, &b.0, width);
            (number, poison | a.1 | b.1)
        };
        let pieces =
            if width > 128 { number.0 } else { vec![number.bits(0, width, terms.bool(false))] };
        pieces.into_iter().map(move |bits| Lane { bits, poison })
    };
    (0..count).flat_map(lanes).collect()
}

#[cfg(test)]
mod tests {
    use ops::{Const, Pred, PredSet, Type};

    use super::*;
    use crate::solve::search::draw;
    use crate::term::Terms;

    /// Nothing in the pieces depends on there being more than two.
    #[test]
    fn pieces_agree_with_the_evaluator() {
        let (mut rng, terms) = (fastrand::Rng::with_seed(0), Terms::default());
        let ops = Op::ALL.iter().filter(|&&op| {
            is_wide_operation(op)
                && !matches!(op, Op::FCmp | Op::Select | Op::Freeze | Op::BitCastBig)
        });
        for (&op, round) in ops.flat_map(|op| (0..600).map(move |round| (op, round))) {
            let (from, to) = match (op, [65, 100, 128][round % 3]) {
                (Op::ICmp, width) => (width, 1),
                (Op::Trunc, width) => (width, rng.u32(1..width)),
                (Op::ZExt | Op::SExt, width) => (rng.u32(1..width), width),
                (_, width) => (width, width),
            };
            let pred = if op == Op::ICmp {
                rng.choice(PredSet::INT.iter().collect::<Vec<_>>()).unwrap()
            } else {
                Pred::default()
            };
            let operation = Operation {
                op,
                pred,
                flags: op.flags() & Flags::from_bits_retain(rng.u16(..) & rng.u16(..)),
            };
            let args: Vec<_> = op
                .signature()
                .unwrap()
                .operands
                .iter()
                .map(|_| Const::new(Type::int(from), draw(&mut rng, from, &[], &[])))
                .collect();
            let operands: Vec<Lanes<'_>> = args
                .iter()
                .map(|it| [Lane::defined(terms.constant(from, it.bits()))].into())
                .collect();
            let lane = apply(operation, (1, from), (1, to), &operands)[0];
            let expected = Const::fold(operation, Type::int(to), &args).map(Const::bits);
            assert_eq!(
                lane.bits.value().filter(|_| lane.poison.is_false()),
                expected,
                "{operation} {args:?}"
            );
        }
    }
}
