//! Floats that never round or overflow: the reals, with two zeros, two infinities and NaN.

use z3::ast::{Bool, Real};

/// A number is a fraction of polynomials, so that a quotient needs no unknown of its own.
#[derive(Clone)]
pub struct Number {
    pub nan: Bool,
    /// Never true together with `nan`.
    pub infinite: Bool,
    /// The sign bit. It agrees with the fraction where that is finite and not zero.
    pub negative: Bool,
    /// The fraction, which means something only if the number is finite. `below` is then not zero.
    above: Real,
    below: Real,
}

fn whole(value: i64) -> Real {
    Real::from_rational(value, 1)
}

/// A condition that nothing constrains.
pub fn unknown() -> Bool {
    Bool::fresh_const("b")
}

impl Number {
    /// Any number whose value, if it is finite, is `value`.
    pub fn any(value: &Real) -> Number {
        let nan = unknown();
        let infinite = !&nan & unknown();
        let is_open = &nan | &infinite | value.eq(whole(0));
        let negative = is_open.ite(&unknown(), &value.lt(whole(0)));
        Number { nan, infinite, negative, above: value.clone(), below: whole(1) }
    }

    pub fn literal(value: f64) -> Number {
        Number {
            nan: Bool::from_bool(value.is_nan()),
            infinite: Bool::from_bool(value.is_infinite()),
            negative: Bool::from_bool(value.is_sign_negative()),
            above: exactly(if value.is_finite() { value } else { 0.0 }),
            below: whole(1),
        }
    }

    pub fn is_finite(&self) -> Bool {
        !(&self.nan | &self.infinite)
    }

    pub fn is_zero(&self) -> Bool {
        self.is_finite() & self.above.eq(whole(0))
    }

    /// Whether the two are the same but for the sign bit of a zero, an infinity or a NaN.
    pub fn is_like(&self, other: &Number) -> Bool {
        let same = (&self.above * &other.below - &other.above * &self.below).eq(whole(0));
        self.nan.iff(&other.nan) & self.infinite.iff(&other.infinite) & (!self.is_finite() | same)
    }

    pub fn neg(&self) -> Number {
        Number { negative: !&self.negative, above: -&self.above, ..self.clone() }
    }

    pub fn abs(&self) -> Number {
        let above = self.negative.ite(&-&self.above, &self.above);
        Number { negative: Bool::from_bool(false), above, ..self.clone() }
    }

    pub fn add(&self, other: &Number) -> Number {
        let opposed = &self.infinite & &other.infinite & (&self.negative ^ &other.negative);
        let nan = &self.nan | &other.nan | opposed;
        let above = &self.above * &other.below + &other.above * &self.below;
        let below = &self.below * &other.below;
        let is_below_zero = above.lt(whole(0)) ^ self.below.lt(whole(0)) ^ other.below.lt(whole(0));
        let finite = above.eq(whole(0)).ite(&(&self.negative & &other.negative), &is_below_zero);
        let negative =
            self.infinite.ite(&self.negative, &other.infinite.ite(&other.negative, &finite));
        Number { infinite: !&nan & (&self.infinite | &other.infinite), nan, negative, above, below }
    }

    pub fn mul(&self, other: &Number) -> Number {
        let invalid = &self.infinite & other.is_zero() | self.is_zero() & &other.infinite;
        let nan = &self.nan | &other.nan | invalid;
        Number {
            infinite: !&nan & (&self.infinite | &other.infinite),
            nan,
            negative: &self.negative ^ &other.negative,
            above: &self.above * &other.above,
            below: &self.below * &other.below,
        }
    }

    pub fn div(&self, other: &Number) -> Number {
        self.mul(&Number {
            infinite: other.is_zero(),
            above: other.infinite.ite(&whole(0), &other.below),
            below: other.infinite.ite(&whole(1), &other.above),
            ..other.clone()
        })
    }

    /// The square root, and what defines its value.
    pub fn sqrt(&self) -> (Number, Bool) {
        let (root, nan) = (Real::fresh_const("root"), &self.nan | &self.negative & !self.is_zero());
        let number = Number {
            infinite: !&nan & &self.infinite,
            nan,
            negative: self.negative.clone(),
            above: root.clone(),
            below: whole(1),
        };
        let squared = root.ge(whole(0)) & (&root * &root * &self.below).eq(&self.above);
        let definition = number.is_finite().implies(squared);
        (number, definition)
    }

    /// The number as a float holds it, if it is finite and `overflows` or `underflows`.
    pub fn out_of_range(&self, overflows: &Bool, underflows: &Bool) -> Number {
        let infinite = &self.infinite | overflows & self.is_finite() & !self.is_zero();
        Number { infinite, above: underflows.ite(&whole(0), &self.above), ..self.clone() }
    }
}

/// A finite double, with all its digits.
pub fn exactly(value: f64) -> Real {
    let digits = format!("{:.1074}", value.abs());
    let (whole, fraction) = digits.trim_end_matches('0').split_once('.').expect("it has a point");
    let below = format!("1{}", "0".repeat(fraction.len()));
    let magnitude = Real::from_rational_str(&format!("{whole}{fraction}"), &below);
    let magnitude = magnitude.expect("these are numerals");
    if value < 0.0 { -magnitude } else { magnitude }
}
