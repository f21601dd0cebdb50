//! Bounds by number, and what the transfer functions have made of them.
//!
//! A program has few different bounds, and does the same to them again and again. So each is kept
//! once, the walks pass only its number, and a step that was taken of late is not worked out again.
//! An answer never depends on what is remembered.

use std::ops::Index;

use indexmap::IndexSet;
use ops::{Fact, Flags, Op, Operation, Pred};
use rustc_hash::FxBuildHasher;
use transfer::{Bounds, Span, Word, given, integers, shifts};

/// How many steps are remembered.
const REMEMBERED: usize = 1 << 12;
/// With more bounds than this, the next function starts afresh.
const MAX_KEPT: usize = 1 << 14;

/// Names some bounds in a [`Store`]. Equal bounds have one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Known(u32);

impl Known {
    /// No integer has these, so they stand for none at all.
    pub const NONE: Known = Known(0);

    /// Every integer of this width.
    #[inline(always)]
    pub fn any(width: u32) -> Known {
        Known(width)
    }

    #[inline(always)]
    pub fn number(self) -> u32 {
        self.0
    }

    /// Whether it says nothing.
    #[inline(always)]
    pub fn is_any(self) -> bool {
        self.0 <= u128::BITS
    }
}

/// A function of up to three bounds. The variants say what those are.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The operands of an operation on one or two integers, and then [`Known::any`] of its result.
    Result(Operation),
    /// Two, of which either may hold.
    Join,
    /// Two that both hold.
    Meet,
    /// The start and the step of a recurrence.
    Recurrence(Operation),
    /// A value, and what this compare of it holds with.
    Compared(Pred, Flags),
    /// A value, a constant that this operation takes with it, and one that the result is compared with.
    PartCompared(Op, Pred),
    /// An integer that is not zero.
    NonZero,
    /// The two operands and the amount of a funnel shift.
    Funnel(Op),
}

/// What has been asked: a code for the question, and three words.
type Key = [u32; 4];

const CONSTANT: u32 = 8;
const NO_WRAP: u32 = 9;
const COMPARISON: u32 = 10;

#[inline(always)]
fn code(kind: u32, Operation { op, pred, flags }: Operation) -> u32 {
    const { assert!((Op::ALL.len() as u32) < 1 << 8) };
    // No operation on integers has the flags of floats, whose bits hold the kind.
    let flags = u32::from((flags - Flags::FAST).bits());
    (op as u32) << 24
        | u32::from(pred.code()) << 16
        | kind << Flags::FAST.bits().trailing_zeros()
        | flags
}

impl Step {
    #[inline(always)]
    fn code(self) -> u32 {
        match self {
            Step::Result(operation) => code(0, operation),
            Step::Join => code(1, Op::Phi.into()),
            Step::Meet => code(2, Op::Phi.into()),
            Step::Recurrence(operation) => code(3, operation),
            Step::Compared(pred, flags) => code(4, Operation::compare(pred, flags)),
            Step::PartCompared(op, pred) => code(5, Operation { pred, ..op.into() }),
            Step::NonZero => code(6, Op::Phi.into()),
            Step::Funnel(op) => code(7, op.into()),
        }
    }

    /// The result needs tightening.
    fn take<W: Word>(self, [a, b, c]: [&Bounds; 3]) -> Bounds<W> {
        let (x, y) = (a.resized::<W>(), b.resized::<W>());
        match self {
            Step::Result(operation) if b.width == 0 => integers::unary(operation, c.width, &x),
            Step::Result(operation) => integers::binary(operation, c.width, &x, &y),
            Step::Join => x.join(&y),
            Step::Meet => x.meet(&y),
            Step::Recurrence(operation) => integers::recurrence(operation, &x, &y),
            Step::Compared(pred, flags) => given::compare(x, pred, flags, &y),
            Step::PartCompared(op, pred) => part_compared(x, op, y.one, pred, c).unwrap_or(x),
            Step::NonZero => x.with_non_zero(true),
            Step::Funnel(op) => shifts::funnel(op, &x, &y, &c.resized()),
        }
    }
}

/// The members of `bounds` for which `op` with `constant` stands in `pred` to the number `limit`.
fn part_compared<W: Word>(
    bounds: Bounds<W>,
    op: Op,
    constant: W,
    pred: Pred,
    limit: &Bounds,
) -> Option<Bounds<W>> {
    if op == Op::ZExt {
        let span = Span::of_compare(pred, limit.width, limit.one)?;
        let seen = Bounds::unknown(limit.width).with_span(span).tightened();
        return Some(given::extension(bounds, &seen));
    }
    let span = Span::of_compare(pred, limit.width, W::wrapped(limit.one))?;
    if op == Op::Add {
        return Some(bounds.with_span(span.minus(constant)));
    }
    given::result(bounds, op, constant, &Bounds::unknown(limit.width).with_span(span).tightened())
}

/// By default it is empty, and only holds the place of one that is in use.
#[derive(Default)]
pub(super) struct Store {
    /// All are tight. Each [`Known::any`] is at its width.
    all: IndexSet<Bounds, FxBuildHasher>,
    /// By a hash of the key. A later answer takes the place of an earlier one.
    answers: Vec<(Key, u32)>,
    /// Hashes of numbers of bounds, which would mean nothing in another store.
    marks: Vec<u64>,
}

impl Index<Known> for Store {
    type Output = Bounds;

    #[inline(always)]
    fn index(&self, known: Known) -> &Bounds {
        &self.all[known.0 as usize]
    }
}

#[inline(always)]
fn place(key: Key) -> usize {
    let [low, high] = [0, 2].map(|at| u64::from(key[at]) | u64::from(key[at + 1]) << 32);
    let mixed = low.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ high.wrapping_mul(0xd6e8_feb8_6659_fd93);
    (mixed >> (u64::BITS - REMEMBERED.ilog2())) as usize
}

impl Store {
    pub fn new() -> Store {
        // Nothing asks with this key, since no step has a first operand of no bits.
        let answers = vec![([0; 4], 0); REMEMBERED];
        let all = (0..=u128::BITS).map(Bounds::unknown).collect();
        Store { all, answers, marks: vec![0; REMEMBERED] }
    }

    #[inline(always)]
    pub fn get(&self, known: Known) -> Option<&Bounds> {
        self.all.get_index(known.0 as usize)
    }

    #[inline(always)]
    pub fn is_marked(&self, hash: u64) -> bool {
        self.marks.get(hash as usize % REMEMBERED) == Some(&hash)
    }

    #[inline(always)]
    pub fn mark(&mut self, hash: u64) {
        self.marks[hash as usize % REMEMBERED] = hash;
    }

    /// Call where no [`Known`] is held.
    pub fn trim(&mut self) {
        if self.all.len() > MAX_KEPT {
            *self = Store::new();
        }
    }

    /// The name of some tight bounds.
    #[inline(never)]
    pub fn name(&mut self, bounds: Bounds) -> Known {
        Known(self.all.insert_full(bounds).0 as u32)
    }

    #[inline(always)]
    fn recall(&mut self, key: Key, find: impl FnOnce(&mut Self) -> u32) -> u32 {
        let place = place(key);
        let (asked, answer) = &self.answers[place];
        if asked[0] == key[0] && asked[1] == key[1] && asked[2] == key[2] && asked[3] == key[3] {
            return *answer;
        }
        std::hint::cold_path();
        let answer = find(self);
        self.answers[place] = (key, answer);
        answer
    }

    /// Just this number.
    #[inline(always)]
    pub fn exactly(&mut self, width: u32, word: u64) -> Known {
        let key = [code(CONSTANT, Op::Const.into()), width, word as u32, (word >> 32) as u32];
        Known(self.recall(key, |store| store.name(Bounds::exactly(width, word.into())).0))
    }

    /// Operands that a step lacks are [`Known::NONE`].
    #[inline(always)]
    pub fn after(&mut self, step: Step, operands @ [a, b, c]: [Known; 3]) -> Known {
        Known(self.recall([step.code(), a.0, b.0, c.0], |store| store.take(step, operands).0))
    }

    #[inline(never)]
    fn take(&mut self, step: Step, operands: [Known; 3]) -> Known {
        let operands = operands.map(|known| &self[known]);
        self.name(match operands.iter().all(|bounds| bounds.width <= u64::BITS) {
            true => step.take::<u64>(operands).tightened().resized(),
            false => step.take::<u128>(operands).tightened(),
        })
    }

    /// What holds of a member of either.
    #[inline]
    pub fn join(&mut self, a: Known, b: Known) -> Known {
        if a == b || a.is_any() { a } else { self.after(Step::Join, [a, b, Known::NONE]) }
    }

    /// A step that is too rare to remember.
    #[cold]
    pub fn refined(&mut self, known: Known, step: impl FnOnce(Bounds) -> Bounds) -> Known {
        self.name(step(self[known]).tightened())
    }

    /// Whether a fact holds of any two members.
    #[inline(always)]
    pub fn follows(&mut self, fact: Fact, a: Known, b: Known) -> bool {
        let code = match fact {
            Fact::NoWrap(op, flags) => code(NO_WRAP, op.with(flags)),
            Fact::NotEqual => code(COMPARISON, Operation::compare(Pred::NE, Flags::NONE)),
            Fact::Compare(pred) => code(COMPARISON, Operation::compare(pred, Flags::NONE)),
            Fact::NoCommonBits => return integers::follows(Fact::NoCommonBits, &self[a], &self[b]),
            _ => return self.find_whether(fact, a, b),
        };
        self.recall([code, a.0, b.0, 0], |store| store.find_whether(fact, a, b).into()) != 0
    }

    #[inline(never)]
    fn find_whether(&self, fact: Fact, a: Known, b: Known) -> bool {
        integers::follows(fact, &self[a], &self[b])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_remembered_changes_no_answer() {
        let (mut rng, mut store) = (fastrand::Rng::with_seed(1), Store::new());
        let mut pool = vec![Known::any(8)];
        for _ in 0..100_000 {
            let constant = store.exactly(8, rng.u64(..256));
            let [a, b] = [0; 2].map(|_| pool[rng.usize(..pool.len())]);
            let op = [Op::Add, Op::Sub, Op::Mul, Op::Shl][rng.usize(..4)];
            let flags = [Flags::NONE, Flags::NUW, Flags::NSW][rng.usize(..3)];
            let pred = [Pred::ULT, Pred::SLT, Pred::NE, Pred::UGE][rng.usize(..4)];
            let (step, operands) = match rng.u8(..6) {
                0 => (Step::Result(op.with(flags)), [a, b, Known::any(8)]),
                1 => (Step::Join, [a, constant, Known::NONE]),
                2 => (Step::Meet, [a, b, Known::NONE]),
                3 => (Step::Recurrence(op.with(flags)), [a, b, Known::NONE]),
                4 => (Step::Compared(pred, Flags::NONE), [a, b, Known::NONE]),
                _ => (Step::PartCompared(Op::Add, pred), [a, constant, constant]),
            };
            let found = store.after(step, operands);
            assert_eq!(store[found], step.take::<u128>(operands.map(|it| &store[it])).tightened());
            for fact in [Fact::NoWrap(op, flags), Fact::Compare(pred), Fact::NotEqual] {
                assert_eq!(
                    store.follows(fact, a, b),
                    integers::follows(fact, &store[a], &store[b])
                );
            }
            pool.truncate(rng.usize(8..40));
            pool.insert(1, found);
        }
    }
}
