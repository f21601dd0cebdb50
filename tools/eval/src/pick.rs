//! Random choices that favour the values on which rewrites go wrong.

use fastrand::Rng;
use ops::{Const, Flags, Kind, Op, Pred, PredSet, Type, mask};

const DOUBLES: [f64; 12] =
    [0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 1.5, 3.0, 4.0, 127.0, 256.0, f64::INFINITY];

/// What the generators ask of a source of random numbers.
pub trait Pick {
    /// True once in `odds` times.
    fn one_in(&mut self, odds: u32) -> bool;

    /// One of `items`, of which there must be some.
    fn among<T: Clone>(&mut self, items: &[T]) -> T;

    /// A lane of `ty`.
    fn constant(&mut self, ty: Type) -> Const;

    /// A member of `set`, which must have one.
    fn pred(&mut self, set: PredSet) -> Pred;

    /// Some of the flags that `op` may carry with this result.
    fn flags(&mut self, op: Op, result: Type) -> Flags;
}

impl Pick for Rng {
    fn one_in(&mut self, odds: u32) -> bool {
        self.u32(..odds) == 0
    }

    fn among<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.usize(..items.len())].clone()
    }

    fn constant(&mut self, ty: Type) -> Const {
        Const::new(ty, if ty.kind() == Kind::Float { float(self, ty) } else { integer(self, ty) })
    }

    fn pred(&mut self, set: PredSet) -> Pred {
        let place = self.u32(..set.0.count_ones().max(1));
        set.iter().nth(place as usize).unwrap_or_default()
    }

    fn flags(&mut self, op: Op, result: Type) -> Flags {
        if op == Op::Select && result.kind() != Kind::Float {
            return Flags::NONE;
        }
        let mut flags = (op.flags() & Flags::from_bits_retain(self.u16(..))) - Flags::LICENCES;
        flags.set(Flags::NUSW, flags.intersects(Flags::INBOUNDS | Flags::NUSW));
        flags.set(Flags::RANGE, flags.contains(Flags::RANGE) && self.one_in(3));
        flags
    }
}

fn integer(rng: &mut Rng, ty: Type) -> u128 {
    let (width, sign) = (ty.width(), Const::sign_bit(ty).bits());
    let place = rng.u32(..width);
    match rng.u32(..16) {
        0 => 0,
        1 => 1,
        2 => u128::MAX,
        3 => rng.among(&[sign, sign, sign - 1, sign - 1, sign + 1]),
        4 | 5 => 1 << place,
        6 => mask(place + 1),
        7 => !mask(place),
        8 => rng.among(&[!(1 << place), (1 << place) + 1, mask(width / 2) << place]),
        9 => rng.among(&[place, place, width - 1, width]).into(),
        10 | 11 => rng.u128(2..13),
        12 => rng.u128(2..13).wrapping_neg(),
        13 => rng.u128(..) & mask(place + 1),
        _ => rng.u128(..),
    }
}

fn float(rng: &mut Rng, ty: Type) -> u128 {
    let nan = Const::nan(ty).bits();
    let infinity = nan & (nan - 1);
    let least_normal = 1 << infinity.trailing_zeros();
    let magnitude = match rng.u32(..8) {
        0 => rng.among(&[nan, nan, nan | 1, infinity | 1]),
        1 => rng.among(&[1, least_normal - 1, least_normal, infinity - 1, infinity]),
        2 => rng.u128(..),
        _ => Const::from_double(ty, rng.among(&DOUBLES).to_bits()).map_or(0, Const::bits),
    };
    magnitude ^ if rng.one_in(3) { Const::sign_bit(ty).bits() } else { 0 }
}
