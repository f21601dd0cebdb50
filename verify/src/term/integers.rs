//! Terms as SMT-LIB's arithmetic on integers, where a quotient costs the same at any width.
//!
//! What has no short form there, such as `and`, is a new variable of which only bounds are known.
//! So `unsat` holds of the query, but a model may not be one of the query's.

use std::collections::BTreeSet;
use std::fmt::Write;

use ops::mask;
use rustc_hash::FxHashMap;

use super::numerals::{self, number, power};
use super::{Kind, Term};

/// Only so many products are related to one another.
const MAX_RELATED: usize = 4;

/// Declarations and one assertion. Variable `n` is called `vn`; it is signed if `signed` is.
pub fn write(query: Term<'_>, signed: bool) -> String {
    numerals::exact(&marked(query, signed))
}

/// The same, with unknowns for the widths. Queries that differ only in those give the same text.
pub fn write_for_any_width(query: Term<'_>, signed: bool) -> String {
    let widths: BTreeSet<_> = query.parts().iter().map(|part| part.width()).collect();
    numerals::general(&marked(query, signed), &widths)
}

fn marked(query: Term<'_>, signed: bool) -> String {
    let mut writer = Writer { signed, ..Writer::default() };
    for part in query.parts() {
        let value = writer.operation(part);
        let name = if part.args().next().is_none() {
            value
        } else {
            writer.define(part.width() == 1, value)
        };
        writer.names.insert(part, name);
    }
    writer.relate_products();
    format!("{}(assert (and {}{}))\n", writer.head, writer.names[&query], writer.known)
}

/// Whether the query's products, quotients and shifts are mostly signed.
pub fn is_signed(query: Term<'_>) -> bool {
    let sign = |part: &Term<'_>| match part.kind() {
        Kind::SDiv | Kind::SRem => 4,
        Kind::UDiv | Kind::URem => -4,
        Kind::MulOverflows { signed } => 4 * i32::from(signed) - 2,
        Kind::AShr | Kind::SignExtend => 1,
        Kind::LShr => -1,
        _ => 0,
    };
    query.parts().iter().map(sign).sum::<i32>() > 0
}

fn ones(width: u32) -> String {
    format!("(- {} 1)", power(width))
}

/// A constant, in terms of the power of two that it is next to, if there is one.
fn constant(bits: u128, width: u32, signed: bool) -> String {
    let size = |bits: u128| match (0..3).find(|&gap| bits.wrapping_add(gap) == 1 << (width - 1)) {
        Some(gap) if width > 3 => format!("(- {} {gap})", power(width - 1)),
        _ if bits > 128 && bits.is_power_of_two() => power(bits.ilog2()),
        _ if bits > 128 && (bits + 1).is_power_of_two() => ones(bits.ilog2() + 1),
        _ => number(bits),
    };
    let negated = || size(bits.wrapping_neg() & mask(width));
    match bits >> (width - 1) {
        0 => size(bits),
        _ if signed => format!("(- {})", negated()),
        _ => format!("(- {} {})", power(width), negated()),
    }
}

fn range(width: u32, signed: bool) -> [String; 2] {
    match signed {
        true => [format!("(- {})", power(width - 1)), ones(width - 1)],
        false => ["0".into(), ones(width)],
    }
}

fn fits(value: &str, width: u32, signed: bool) -> String {
    let [least, most] = range(width, signed);
    format!("(and (<= {least} {value}) (<= {value} {most}))")
}

/// Wraps a value that is at most one modulus out of range.
fn nudged(value: &str, width: u32, signed: bool) -> String {
    let ([least, most], modulus) = (range(width, signed), power(width));
    format!(
        "(let ((x {value})) (ite (> x {most}) (- x {modulus}) (ite (< x {least}) (+ x {modulus}) x)))"
    )
}

#[derive(Default)]
struct Writer<'t> {
    signed: bool,
    head: String,
    known: String,
    count: usize,
    names: FxHashMap<Term<'t>, String>,
    powers: FxHashMap<Term<'t>, String>,
    divisions: FxHashMap<(String, String, bool), [String; 2]>,
    /// The factors of each product of unknowns.
    products: Vec<[String; 2]>,
}

impl<'t> Writer<'t> {
    fn define(&mut self, is_bool: bool, value: String) -> String {
        self.count += 1;
        let _ = writeln!(
            self.head,
            "(define-fun t{} () {} {value})",
            self.count,
            if is_bool { "Bool" } else { "Int" }
        );
        format!("t{}", self.count)
    }

    fn fresh(&mut self) -> String {
        self.count += 1;
        let _ = writeln!(self.head, "(declare-const t{} Int)", self.count);
        format!("t{}", self.count)
    }

    fn know(&mut self, fact: String) {
        let _ = write!(self.known, "\n{fact}");
    }

    /// Products with a common factor are ordered as their other factors are, and at least it apart.
    fn relate_products(&mut self) {
        let products = std::mem::take(&mut self.products);
        let ways = |[a, b]: &[String; 2]| [[a.clone(), b.clone()], [b.clone(), a.clone()]];
        for (place, first) in products.iter().enumerate().take(MAX_RELATED) {
            for [k, x] in ways(first) {
                for [_, y] in
                    products[..place].iter().flat_map(ways).filter(|it| it[0] == k && it[1] != x)
                {
                    let gap = format!("(- (* {k} {x}) (* {k} {y}))");
                    self.know(format!(
                        "(let ((gap (ite (< {k} 0) (- {gap}) {gap}))) (ite (> {x} {y}) (>= gap (abs {k})) \
                         (ite (< {x} {y}) (>= (- gap) (abs {k})) (= gap 0))))"
                    ));
                }
            }
        }
    }

    fn any(&mut self, width: u32, signed: bool) -> String {
        let name = self.fresh();
        self.know(fits(&name, width, signed));
        name
    }

    /// A term's value as a signed or an unsigned number.
    fn view(&self, term: Term<'t>, signed: bool) -> String {
        let name = &self.names[&term];
        match term.width() {
            1 => format!("(ite {name} {} 0)", if signed { "(- 1)" } else { "1" }),
            _ if signed == self.signed => name.clone(),
            width => nudged(name, width, signed),
        }
    }

    fn wrapped(&mut self, value: &str, width: u32) -> String {
        let (result, wraps) = (self.any(width, self.signed), self.fresh());
        let fits = fits(value, width, self.signed);
        self.know(format!("(or {fits} (= {value} (+ {result} (* {} {wraps}))))", power(width)));
        format!("(ite {fits} {value} {result})")
    }

    /// 2 to a shift amount, which counts as the width if it is more.
    fn factor(&mut self, amount: Term<'t>) -> String {
        let width = amount.width();
        if let Some(bits) = amount.value() {
            return power(bits.min(width.into()) as u32);
        }
        if !self.powers.contains_key(&amount) {
            let (name, n) = (self.fresh(), self.view(amount, false));
            let (top, half) = (power(width), power(width - 1));
            let width = number(width.into());
            self.know(format!(
                "(ite (>= {n} {width}) (= {name} {top}) (ite (= (+ {n} 1) {width}) (= {name} {half}) \
                 (and (< {n} {name}) (<= (* 2 {name}) {half}) (= (= {n} 0) (= {name} 1)))))"
            ));
            self.powers.insert(amount, name);
        }
        self.powers[&amount].clone()
    }

    /// The quotient and the remainder, rounding down or else toward zero. A divisor of 0 gives any.
    fn divide(&mut self, a: String, b: String, toward_zero: bool) -> [String; 2] {
        let key = (a.clone(), b.clone(), toward_zero);
        if !self.divisions.contains_key(&key) {
            let (q, r) = (self.fresh(), self.fresh());
            let bounds = match toward_zero {
                true => format!(
                    "(< (abs {r}) (abs {b})) (ite (< {a} 0) (and (<= {r} 0) (<= {a} {r})) (and (>= {r} 0) (>= {a} {r})))"
                ),
                false => {
                    format!("(<= 0 {r}) (< {r} {b}) (=> (>= {a} 0) (and (<= {r} {a}) (<= 0 {q})))")
                }
            };
            self.know(format!(
                "(or (= {b} 0) (and (= {a} (+ (* {q} {b}) {r})) (<= (abs {q}) (abs {a})) {bounds}))"
            ));
            // A product with a numeral needs no help.
            self.products.extend((!b.starts_with('`')).then(|| [q.clone(), b]));
            self.divisions.insert(key.clone(), [q, r]);
        }
        self.divisions[&key].clone()
    }

    fn operation(&mut self, term: Term<'t>) -> String {
        let (kind, width) = (term.kind(), term.width());
        let name = |index| self.names[&term.arg(index)].clone();
        match kind {
            Kind::Const(bits) if width == 1 => (bits != 0).to_string(),
            Kind::Const(bits) => constant(bits, width, self.signed),
            Kind::Var(index) => {
                let _ = writeln!(
                    self.head,
                    "(declare-const v{index} {})",
                    if width == 1 { "Bool" } else { "Int" }
                );
                if width > 1 {
                    self.know(fits(&format!("v{index}"), width, self.signed));
                }
                format!("v{index}")
            }
            Kind::Not if width == 1 => format!("(not {})", name(0)),
            Kind::And if width == 1 => format!("(and {} {})", name(0), name(1)),
            Kind::Or if width == 1 => format!("(or {} {})", name(0), name(1)),
            Kind::Xor if width == 1 => format!("(xor {} {})", name(0), name(1)),
            Kind::Ite => format!("(ite {} {} {})", name(0), name(1), name(2)),
            Kind::Eq => {
                let plain = format!("(= {} {})", name(0), name(1));
                self.shifted_back(term.arg(1), term.arg(0)).unwrap_or(plain)
            }
            Kind::Ult | Kind::Slt => {
                let [a, b] = [0, 1].map(|index| self.view(term.arg(index), kind == Kind::Slt));
                format!("(< {a} {b})")
            }
            Kind::MulOverflows { signed } => {
                let [a, b] = [0, 1].map(|index| self.view(term.arg(index), signed));
                format!("(not {})", fits(&format!("(* {a} {b})"), term.arg(0).width(), signed))
            }
            Kind::Extract(low) if width == 1 && low + 1 == term.arg(0).width() => {
                format!("(< {} 0)", self.view(term.arg(0), true))
            }
            _ => match self.number(term) {
                (value, _) if width == 1 => format!("(not (= {value} 0))"),
                (value, signed) if signed == self.signed => value,
                (value, _) => nudged(&value, width, self.signed),
            },
        }
    }

    /// The test that `shl` loses no bits of `original`, if `back` is that shift undone.
    fn shifted_back(&mut self, back: Term<'t>, original: Term<'t>) -> Option<String> {
        let (signed, amount) = (back.kind() == Kind::AShr, back.arg(1));
        if !matches!(back.kind(), Kind::LShr | Kind::AShr) || back.arg(0) != original << amount {
            return None;
        }
        let (factor, value) = (self.factor(amount), self.view(original, signed));
        Some(fits(&format!("(* {value} {factor})"), original.width(), signed))
    }

    /// A value, and whether it is the signed one.
    fn number(&mut self, term: Term<'t>) -> (String, bool) {
        let (kind, width, signed) = (term.kind(), term.width(), self.signed);
        let view = |this: &Self, index, signed| this.view(term.arg(index), signed);
        let own = |this: &Self, index| view(this, index, signed);
        let value = match kind {
            Kind::Not => format!(
                "(- {} {})",
                if signed { "(- 1)".into() } else { ones(width) },
                own(self, 0)
            ),
            Kind::Add => nudged(&format!("(+ {} {})", own(self, 0), own(self, 1)), width, signed),
            Kind::Sub => nudged(&format!("(- {} {})", own(self, 0), own(self, 1)), width, signed),
            Kind::Mul | Kind::Shl => {
                let factor =
                    if kind == Kind::Mul { own(self, 1) } else { self.factor(term.arg(1)) };
                if kind == Kind::Mul {
                    self.products.push([own(self, 0), factor.clone()]);
                }
                self.wrapped(&format!("(* {} {factor})", own(self, 0)), width)
            }
            Kind::UDiv | Kind::URem | Kind::SDiv | Kind::SRem => {
                let signed = matches!(kind, Kind::SDiv | Kind::SRem);
                let [quotient, remainder] =
                    self.divide(view(self, 0, signed), view(self, 1, signed), signed);
                return match kind {
                    Kind::UDiv => (quotient, false),
                    Kind::SDiv => (nudged(&quotient, width, true), true),
                    _ => (remainder, signed),
                };
            }
            Kind::LShr | Kind::AShr => {
                let (signed, factor) = (kind == Kind::AShr, self.factor(term.arg(1)));
                return (self.divide(view(self, 0, signed), factor, false)[0].clone(), signed);
            }
            Kind::MulHigh { signed } => {
                let product = format!("(* {} {})", view(self, 0, signed), view(self, 1, signed));
                return (self.divide(product, power(width), false)[0].clone(), signed);
            }
            Kind::Concat => format!(
                "(+ (* {} {}) {})",
                own(self, 0),
                power(term.arg(1).width()),
                view(self, 1, false)
            ),
            Kind::SignExtend => return (view(self, 0, true), true),
            Kind::Extract(0) => self.wrapped(&own(self, 0), width),
            Kind::Extract(low) => {
                let [high, _] = self.divide(own(self, 0), power(low), false);
                self.wrapped(&high, width)
            }
            Kind::And | Kind::Or | Kind::Xor => {
                let (a, b) = (view(self, 0, false), view(self, 1, false));
                let both = self.both(term.arg(0), term.arg(1));
                return match kind {
                    Kind::And => (both, false),
                    Kind::Or => (format!("(- (+ {a} {b}) {both})"), false),
                    _ => (format!("(- (+ {a} {b}) (* 2 {both}))"), false),
                };
            }
            _ => self.any(width, signed),
        };
        (value, signed)
    }

    /// `a & b`, unsigned.
    fn both(&mut self, a: Term<'t>, b: Term<'t>) -> String {
        let (x, y, width) = (self.view(a, false), self.view(b, false), a.width());
        if let Some(bits) =
            b.value().filter(|&bits| bits != 0 && (bits | (bits - 1)).wrapping_add(1) & bits == 0)
        {
            let (low, high) = (bits.trailing_zeros(), 128 - bits.leading_zeros());
            let [up_to, below] =
                [high, low].map(|it| self.divide(x.clone(), power(it), false)[1].clone());
            return format!("(- {up_to} {below})");
        }
        let both = self.any(width, false);
        let half = power(width - 1);
        self.know(format!(
            "(<= {both} {x}) (<= {both} {y}) (<= (- (+ {x} {y}) {both}) {}) \
             (= (>= {both} {half}) (and (>= {x} {half}) (>= {y} {half}))) \
             (= (>= (- (+ {x} {y}) {both}) {half}) (or (>= {x} {half}) (>= {y} {half})))",
            ones(width)
        ));
        both
    }
}
