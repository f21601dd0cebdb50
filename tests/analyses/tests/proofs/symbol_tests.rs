//! A symbol computes what a machine's word does, and a proof can fail.

use fastrand::Rng;
use transfer::{Bits, Bounds, Integer};
use verify::formulas::{Model, search::draw};

use crate::claims::{Input, Subject};
use crate::paths::{DUTIES, explore};
use crate::store::{Term, var};
use crate::symbol::{Symbol, Unsigned};

const PRIMITIVES: usize = 44;

fn primitive<W: Bits>(which: usize, a: W, b: W, width: u32) -> W {
    fn shared<T: Integer>(which: usize, a: T, b: T) -> T {
        let or_one = |exact: Option<T>| exact.unwrap_or(T::ONE);
        match which {
            0 => a + b,
            1 => a - b,
            2 => a.wrapping_add(b) ^ a.wrapping_sub(b),
            3 => a.wrapping_mul(b),
            4 => or_one(a.checked_add(b)),
            5 => or_one(a.checked_sub(b)),
            6 => or_one(a.checked_mul(b)),
            7 => a.saturating_add(b),
            8 => a.saturating_sub(b),
            9 => a.saturating_mul(b),
            10 => a.saturating_div(b),
            11 => a.min(b),
            12 => a.max(b),
            _ => T::merged(|| {
                if a < b {
                    !a
                } else if a == b {
                    T::MIN
                } else {
                    a & b | T::ONE
                }
            }),
        }
    }
    let (p, q) = (a.signed(), b.signed());
    match which {
        0..14 => shared(which, a, b),
        14..28 => W::of(shared(which - 14, p, q)),
        28 => a / b,
        29 => a % b,
        30 => a << b,
        31 => a >> b,
        32 => W::of(p >> b),
        33 => W::of(-p),
        34 => W::of(a.extended(width)),
        35 => a.smeared(),
        36 => a.length(),
        37 => a.low_zeros(),
        38 => a.ones(),
        39 => a.swap_bytes(),
        40 => a.reverse_bits(),
        41 => W::narrowed(a.widened()) & W::mask(width),
        42 => a | b,
        _ => (a <= b).into(),
    }
}

/// A word in one of the forms that symbols are narrowed by.
fn operand<const N: u32>(name: &str, rng: &mut Rng, model: &mut Model) -> Term {
    let width = [1, 2, 7, 8, 31, 32, 33, 63, 64, N - 1, N][rng.usize(..11)];
    let (any, bits) = (var(name, width), draw(rng, width, &[], &[]));
    model.set(any, bits);
    let narrow = if rng.u8(..4) == 0 { any.like(bits) } else { any };
    if rng.bool() { narrow.resize(N) } else { narrow.resize_signed(N) }
}

fn agrees<const N: u32, W: Bits<Wide = u128>>() {
    let rng = &mut Rng::with_seed(N.into());
    for round in 0..150 * PRIMITIVES {
        let (mut model, width) = (Model::default(), rng.u32(1..=N));
        let [a, b] = ["a", "b"].map(|name| operand::<N>(name, rng, &mut model));
        // The second step shows the first one's narrowing to the low bits.
        let steps = [round % PRIMITIVES, [34, 41, 42, rng.usize(..PRIMITIVES)][rng.usize(..4)]];
        let [x, y] = [a, b].map(Unsigned::<N>::Term);
        let tree = explore(|| steps.iter().fold(x, |x, &it| primitive(it, x, y, width)));
        let holds = |path: &[Term]| path.iter().all(|&it| model.holds(it));
        if DUTIES.take().iter().any(|(path, duty)| holds(path) && !model.holds(*duty)) {
            continue;
        }
        // Where no duty is broken, this must not overflow either.
        let [x, y] = [a, b].map(|it| W::wrapped(model.eval(it)));
        let expected = steps.iter().fold(x, |x, &it| primitive(it, x, y, width));
        let taken: Vec<_> = tree.paths().into_iter().filter(|it| holds(&it.0)).collect();
        let results: Vec<_> = taken.iter().map(|it| model.eval(it.1.term())).collect();
        assert_eq!(results, [expected.widened()], "{steps:?} of {x:?}, {y:?}, {width}");
    }
}

#[test]
fn symbols_agree_with_words() {
    agrees::<64, u64>();
    agrees::<128, u128>();
}

#[test]
#[should_panic(expected = "in its unsigned range: refuted")]
fn a_range_that_is_short_by_one_is_refuted() {
    let a = Input::new("x", 64);
    Subject::new::<64>("a fault", &[a]).bounds(a.member, || {
        let bounds = a.bounds::<64>();
        Bounds { uhi: bounds.uhi.min(Symbol::wrapped(u128::MAX - 1)), ..bounds }
    });
}

#[test]
#[should_panic(expected = "not panicking: refuted")]
fn an_overflow_is_refuted() {
    let a = Input::new("x", 64);
    Subject::new::<64>("a fault", &[a]).explore(|| a.bounds::<64>().uhi + Integer::ONE);
}
