//! Each transfer function against the evaluator, with no solver, and at widths that no proof covers too.
//!
//! To 3 bits, every pair of sets of known bits and ranges is tried on every pair of members. Wider
//! sets are random, and lean to the edges. Bounds are tried in both sizes of word.

use fastrand::Rng;
use ops::{
    Analysis, Choice, Choices, Const, Fact, Flags, Op, Operation, Pred, PredSet, Type, Value, eval,
    mask,
};
use transfer::{Bounds, Classes, Span, Word, given, integers, shifts};

macro_rules! in_each_word {
    ($($test:ident),*) => {$(
        mod $test {
            #[test]
            fn in_64_bits() {
                super::$test::<u64>();
            }

            #[test]
            fn in_128_bits() {
                super::$test::<u128>();
            }
        }
    )*};
}

in_each_word!(
    operations_of_two_integers,
    operations_of_one_integer,
    funnel_shifts,
    recurrences,
    wrapping_and_narrowing_by_a_compare
);

/// Some integers, and bounds that hold them.
struct Set<W: Word>(Bounds<W>, Vec<Const>);

fn set_of<W: Word>(width: u32, members: impl Iterator<Item = u128>) -> Option<Set<W>> {
    let members: Vec<_> = members.map(|bits| Const::new(Type::int(width), bits)).collect();
    let each = members.iter().map(|member| Bounds::exactly(width, W::wrapped(member.bits())));
    Some(Set(each.reduce(|all, next| all.join(&next))?.tightened(), members))
}

/// Each pattern of known bits, each span, and each set of single bits.
fn all_sets<W: Word>(width: u32) -> Vec<Set<W>> {
    let mut sets: Vec<Set<W>> = Vec::new();
    let all = || 0..=mask(width);
    for (a, b) in all().flat_map(|a| all().map(move |b| (a, b))) {
        let found = [
            set_of(width, all().filter(|x| x & a == b)),
            set_of(width, all().filter(|&x| Span::new(width, a, b).contains(x))),
            set_of(width, all().filter(|&x| x.count_ones() <= 1 && x & a == x && x >= b)),
        ];
        for set in found.into_iter().flatten() {
            if sets.iter().all(|old| old.1 != set.1) {
                sets.push(set);
            }
        }
    }
    sets
}

fn random_set<W: Word>(width: u32, rng: &mut Rng) -> Set<W> {
    let number = |rng: &mut Rng| {
        let near = [0, 1 << (width - 1), 1 << rng.u32(..width), rng.u128(..) >> rng.u32(..128)];
        near[rng.usize(..4)].wrapping_add(rng.i128(-2..3) as u128 * u128::from(rng.bool()))
    };
    let first = number(rng);
    let member = |_| if rng.bool() { first ^ number(rng) & 7 } else { number(rng) };
    set_of(width, (0..first % 3).map(member).chain([first])).unwrap()
}

/// Runs `check` on pairs of sets.
fn for_pairs<W: Word>(mut check: impl FnMut(&Set<W>, &Set<W>)) {
    for width in 1..=3 {
        let sets = all_sets(width);
        sets.iter().for_each(|a| sets.iter().for_each(|b| check(a, b)));
    }
    let rng = &mut Rng::with_seed(7);
    for width in [4, 5, 8, 16, 33, 64, W::BITS / 2 + 1, W::BITS - 1, W::BITS] {
        (0..1000).for_each(|_| check(&random_set(width, rng), &random_set(width, rng)));
    }
}

fn pairs<W: Word>(a: &Set<W>, b: &Set<W>) -> impl Iterator<Item = (Const, Const)> {
    a.1.iter().flat_map(|&x| b.1.iter().map(move |&y| (x, y)))
}

fn holds<W: Word>(bounds: &Bounds<W>, value: Const) -> bool {
    let (bounds, bits) = (bounds.resized::<u128>(), value.bits());
    bits & bounds.zero == 0
        && bits & bounds.one == bounds.one
        && (bounds.ulo..=bounds.uhi).contains(&bits)
        && (bounds.slo..=bounds.shi).contains(&value.signed())
        && (!bounds.sparse || bits.count_ones() <= 1)
}

fn with_each_flag(op: Op, considered: Flags) -> impl Iterator<Item = Operation> {
    let allowed = (op.flags() & considered).bits();
    (0..=allowed)
        .filter(move |bits| bits & !allowed == 0)
        .map(move |bits| op.with(Flags::from_bits_retain(bits)))
}

fn integer_operations(ops: impl Fn(Op) -> bool) -> Vec<Operation> {
    let chosen = Op::ALL.iter().filter(|&&op| ops(op));
    chosen.flat_map(|&op| with_each_flag(op, !Flags::RANGE)).collect()
}

fn operations_of_two_integers<W: Word>() {
    let mut operations = integer_operations(|op| {
        op <= Op::Xor
            || (Op::SMin..=Op::UCmp).contains(&op)
            || (Op::UAddSat..=Op::SShlSat).contains(&op)
    });
    operations.extend(PredSet::INT.iter().map(|pred| Operation::compare(pred, Flags::NONE)));
    for_pairs::<W>(|a, b| {
        for &operation in &operations {
            let width = match operation.op {
                Op::ICmp => 1,
                Op::SCmp | Op::UCmp => 2,
                _ => a.0.width,
            };
            let bounds = integers::binary(operation, width, &a.0, &b.0).tightened();
            for (x, y) in pairs(a, b) {
                let result = Const::fold(operation, Type::int(width), &[x, y]);
                assert!(
                    result.is_none_or(|result| holds(&bounds, result)),
                    "{operation} {x:?}, {y:?}: {bounds:?}"
                );
            }
        }
    });
}

fn operations_of_one_integer<W: Word>() {
    let operations = integer_operations(|op| {
        matches!(op, Op::Trunc | Op::ZExt | Op::SExt | Op::Abs)
            || (Op::Ctlz..=Op::BitReverse).contains(&op)
    });
    let rng = &mut Rng::with_seed(3);
    let wide = [16, 33, 64, W::BITS / 4 * 3, W::BITS]
        .repeat(500)
        .into_iter()
        .map(|width| random_set(width, rng));
    for set in (1..=5).flat_map(all_sets::<W>).chain(wide) {
        let from = set.0.width;
        for (&operation, to) in
            operations.iter().flat_map(|o| [1, 2, 3, 6, 64, W::BITS].map(|to| (o, to)))
        {
            let flag = Const::bool(to == 1);
            let (width, arity) = match operation.op {
                Op::Trunc if to < from => (to, 1),
                Op::ZExt | Op::SExt if to > from => (to, 1),
                Op::Abs | Op::Ctlz | Op::Cttz => (from, 2),
                Op::Ctpop | Op::BitReverse => (from, 1),
                Op::BSwap if from % 16 == 0 => (from, 1),
                _ => continue,
            };
            let bounds = match arity {
                1 => integers::unary(operation, width, &set.0),
                _ => integers::binary(
                    operation,
                    width,
                    &set.0,
                    &Bounds::exactly(1, W::wrapped(flag.bits())),
                ),
            };
            let bounds = bounds.tightened();
            for &x in &set.1 {
                let Some(result) = Const::fold(operation, Type::int(width), &[x, flag][..arity])
                else {
                    continue;
                };
                let allows = |&(_, analysis): &(_, Analysis)| {
                    analysis.allows(bounds.answer(analysis, result.ty()), result)
                };
                assert!(
                    holds(&bounds, result) && Analysis::ALL.iter().all(allows),
                    "{operation} {x:?}: {bounds:?}"
                );
            }
        }
    }
}

fn funnel_shifts<W: Word>() {
    for_pairs::<W>(|a, b| {
        for (op, by) in
            [Op::FShl, Op::FShr].into_iter().flat_map(|op| (0..4).map(move |by| (op, by)))
        {
            let bounds =
                shifts::funnel(op, &a.0, &b.0, &Bounds::exactly(a.0.width, W::wrapped(by)))
                    .tightened();
            for (x, y) in pairs(a, b) {
                let result = Const::fold(op.into(), x.ty(), &[x, y, Const::new(x.ty(), by)]);
                assert!(holds(&bounds, result.unwrap()), "{op:?} {x:?}, {y:?}, {by}");
            }
        }
    });
}

fn recurrences<W: Word>() {
    let operations = integer_operations(|op| op <= Op::Or);
    for_pairs::<W>(|start, step| {
        for &operation in &operations {
            let bounds = integers::recurrence(operation, &start.0, &step.0).tightened();
            let (mut reached, mut next) = (start.1.clone(), 0);
            while let Some(&x) = reached.get(next).filter(|_| next < 8) {
                assert!(holds(&bounds, x), "{operation} {:?}, {:?}: {x:?}", start.1, step.1);
                for new in step.1.iter().filter_map(|&y| Const::fold(operation, x.ty(), &[x, y])) {
                    if !reached.contains(&new) {
                        reached.push(new);
                    }
                }
                next += 1;
            }
        }
    });
}

fn wrapping_and_narrowing_by_a_compare<W: Word>() {
    for_pairs::<W>(|a, b| {
        for (_, fact) in Fact::ALL {
            if let Fact::NoWrap(op, flags) = fact
                && integers::no_wrap(op, flags, &a.0, &b.0)
            {
                assert!(
                    pairs(a, b).all(|(x, y)| fact.holds(&[x, y])),
                    "{fact:?} {:?}, {:?}",
                    a.1,
                    b.1
                );
            }
        }
        for pred in PredSet::INT.iter() {
            let bounds = given::compare(a.0, pred, Flags::NONE, &b.0).tightened();
            assert!(
                pairs(a, b).all(|(x, y)| !x.is(pred, y) || holds(&bounds, x)),
                "{pred} {:?}, {:?}",
                a.1,
                b.1
            );
        }
    });
}

#[test]
fn bounds_are_as_tight_as_they_should_be() {
    let byte = integers::unary(Op::ZExt.into(), 32, &Bounds::<u128>::unknown(8)).tightened();
    let sum = integers::binary(Op::Add.into(), 32, &byte, &Bounds::exactly(32, -5i128 as u128))
        .tightened();
    assert_eq!((sum.slo, sum.shi, sum.sign_bits()), (-5, 250, 24));
    assert_eq!(sum.compare(Pred::SLT, &Bounds::exactly(32, 251)), Some(true));
    let power = integers::binary(Op::Shl.into(), 32, &Bounds::exactly(32, 1), &byte).tightened();
    assert!(power.is_power_of_two());
}

#[test]
fn spans() {
    let ty = Type::int(3);
    let members =
        |span: Span| (0..8).filter(|&x| span.contains(x)).fold(0u8, |set, x| set | 1 << x);
    let all: Vec<_> = (0..64).map(|ends| Span::new(3, ends / 8, ends)).collect();
    for &a in &all {
        assert_eq!(a.complement().map_or(0, members), !members(a));
        for &b in &all {
            assert_eq!(a.includes(b), members(b) & !members(a) == 0);
            let both = members(a) | members(b);
            let is_span = all.iter().any(|&span| members(span) == both);
            assert_eq!(a.union(b).map(members), is_span.then_some(both));
            assert_eq!(a.meets(b), members(a) & members(b) != 0);
        }
    }
    for (pred, limit, x) in
        PredSet::INT.iter().flat_map(|pred| (0..64).map(move |both| (pred, both / 8, both % 8)))
    {
        let limit = Const::new(ty, limit);
        let inside = Span::satisfying(pred, limit).is_some_and(|span| span.contains(x));
        assert_eq!(inside, Const::new(ty, x).is(pred, limit));
    }
}

struct AnyChoice(Rng);

impl Choices for AnyChoice {
    fn pick(&mut self, _: Choice, candidates: &[u128]) -> usize {
        self.0.usize(..candidates.len())
    }
}

#[test]
fn float_classes() {
    let (half, single) = (Type::float(16), Type::float(32));
    let signed = |ty: Type, magnitudes: &[u128]| -> Vec<Const> {
        let plain = magnitudes.iter().map(|&bits| Const::new(ty, bits));
        plain.flat_map(|x| [x, x ^ Const::sign_bit(ty)]).collect()
    };
    let halves = signed(half, &[0, 1, 0x3800, 0x3c00, 0x4200, 0x7bff, 0x7c00, 0x7c01, 0x7e00]);
    let singles = signed(single, &[0, 1, 0x3f80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000]);
    let choices = &mut AnyChoice(Rng::with_seed(5));
    let on_floats =
        |op: &&Op| matches!(op, Op::FpTrunc | Op::FpExt) || (Op::FNeg..=Op::RoundEven).contains(op);
    for operation in
        Op::ALL.iter().filter(on_floats).flat_map(|&op| with_each_flag(op, Flags::FINITE_MATH))
    {
        let arity = operation.op.signature().unwrap().operands.len().min(3);
        let inputs = if operation.op == Op::FpTrunc { &singles } else { &halves };
        let ty = if operation.op == Op::FpExt { single } else { half };
        for (x, y) in inputs.iter().flat_map(|&x| inputs.iter().map(move |&y| (x, y))) {
            let y = if arity == 1 { x } else { y };
            let classes = Classes::after(operation, ty.width(), Classes::of(x), Classes::of(y));
            let (x, y) = (Value::from(x), Value::from(y));
            for _ in 0..4 {
                let result = eval(operation, ty, &[&x, &y, &y][..arity], choices).unwrap();
                let Some(bits) = result.lanes[0] else { continue };
                let result = Const::new(ty, bits);
                assert!(classes.0 & Classes::of(result).0 != 0, "{operation} {x:?}, {y:?}");
                for (_, fact) in Fact::ALL {
                    assert!(!classes.show(fact) || fact.holds(&[result]), "{fact:?} {result:?}");
                }
            }
        }
    }
}

#[test]
fn ruling_out_other_classes_keeps_a_float() {
    for float in (0..1 << 16).map(|bits| Const::new(Type::float(16), bits)) {
        let (left, own) = (Classes::outside(!float.class()).0, Classes::of(float).0);
        let either_sign = own | own.rotate_left(4);
        assert_eq!(left, if float.class() & 3 != 0 { either_sign } else { own }, "{float:?}");
    }
}
