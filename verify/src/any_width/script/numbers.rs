//! Values as integers. A power of two is an unknown, of which only a few laws are known.

use ops::Op;
use rustc_hash::FxHashMap;

use super::{Reading, Script, numeral};
use crate::any_width::term::{Kind, Term};
use crate::any_width::widths::{Width, Widths};

/// Only so many products are related to one another.
const MAX_RELATED: usize = 9;

/// A width, 2 to its power, and half of that.
#[derive(Clone)]
pub struct Range {
    pub count: String,
    pub modulus: String,
    half: String,
}

impl Range {
    /// The least number, and the one after the greatest.
    fn ends(&self, signed: bool) -> (String, &str) {
        if signed {
            (format!("(- {})", self.half), &self.half)
        } else {
            ("0".into(), &self.modulus)
        }
    }

    fn holds(&self, value: &str, signed: bool) -> String {
        let (least, end) = self.ends(signed);
        format!("(and (<= {least} {value}) (< {value} {end}))")
    }

    /// Wraps a value that is at most one modulus outside.
    fn nearest(&self, value: &str, signed: bool) -> String {
        let ((least, end), modulus) = (self.ends(signed), &self.modulus);
        format!(
            "(let ((x {value})) (ite (< x {least}) (+ x {modulus}) (ite (< x {end}) x (- x {modulus}))))"
        )
    }
}

#[derive(Default)]
pub struct Numbers<'t> {
    ranges: Vec<(Width, Range)>,
    values: FxHashMap<(Term<'t>, bool), String>,
    /// Each value as it is computed, and whether that is as a signed number, if that matters.
    computed: FxHashMap<Term<'t>, (String, Option<bool>)>,
    factors: FxHashMap<Term<'t>, [String; 2]>,
    /// Each exponent, and 2 to its power.
    powers: Vec<[String; 2]>,
    /// The dividend and the divisor, whether it rounds toward zero, and the quotient and remainder.
    divisions: Vec<([String; 2], bool, [String; 2])>,
    products: Vec<[String; 2]>,
}

fn is_numeral(number: &str) -> bool {
    !number.contains(char::is_alphabetic)
}

impl<'t> Script<'t> {
    fn multiplies(&self) -> bool {
        self.reading != Reading::Places
    }

    fn is_signed(&self) -> bool {
        self.reading == Reading::Numbers { signed: true }
    }

    pub(super) fn width(&mut self, widths: &Widths, width: Width) -> Range {
        if let Some((_, known)) = self.numbers.ranges.iter().find(|it| it.0 == width) {
            return known.clone();
        }
        let (count, least) = (self.declare("Int"), widths.least(width));
        let half = self.power(&format!("(- {count} 1)"));
        let relation = if width == Width::BOOL { "=" } else { ">=" };
        self.know(format!(
            "({relation} {count} {least}) (>= {half} {})",
            1u128 << (least - 1).min(40)
        ));
        for (other, theirs) in self.numbers.ranges.clone() {
            if let Some(order) = widths.order(width, other) {
                self.know(format!(
                    "({} {count} {})",
                    if order.is_lt() { "<" } else { ">" },
                    theirs.count
                ));
            }
        }
        let range = Range { count, modulus: format!("(* 2 {half})"), half };
        self.numbers.ranges.push((width, range.clone()));
        range
    }

    fn range(&mut self, term: Term<'t>) -> Range {
        self.width(&term.terms.widths, term.width())
    }

    /// 2 to an exponent that is not negative.
    fn power(&mut self, n: &str) -> String {
        let p = self.declare("Int");
        self.know(format!(
            "(ite (< {n} 2) (= {p} (+ {n} 1)) (ite (< {n} 3) (= {p} 4) (>= {p} (+ {n} {n} 2))))"
        ));
        for [m, q] in self.numbers.powers.clone() {
            self.know(format!("(= (= {n} {m}) (= {p} {q}))"));
            for (n, p, m, q) in [(n, &p, &*m, &q), (&m, &q, n, &p)] {
                self.know(format!(
                    "(=> (< {n} {m}) (<= (* 2 {p}) {q})) (=> (= (+ {n} 1) {m}) (= (* 2 {p}) {q}))"
                ));
            }
        }
        self.numbers.powers.push([n.into(), p.clone()]);
        p
    }

    /// A shift amount, or any number from the width if it is more; and 2 to that power.
    fn factor(&mut self, amount: Term<'t>) -> [String; 2] {
        if let Some(small) = amount.unsigned().filter(|&it| it < 100) {
            return [small.to_string(), (1u128 << small).to_string()];
        }
        if let Some(known) = self.numbers.factors.get(&amount) {
            return known.clone();
        }
        let (n, count) = (self.number(amount, false), self.range(amount).count);
        let exponent = self.define("Int", format!("(ite (< {n} {count}) {n} {count})"));
        let own = [exponent.clone(), self.power(&exponent)];
        if self.multiplies() && matches!(amount.kind(), Kind::Add | Kind::Sub) {
            let [a, b] = [0, 1].map(|at| self.factor(amount.arg(at)));
            let [[l, p], [m, q], [n, r]] = match amount.kind() {
                Kind::Add => [a, b, own.clone()],
                _ => [own.clone(), b, a],
            };
            let product = self.product(&p, &q).unwrap_or_default();
            self.know(format!("(=> (= (+ {l} {m}) {n}) (= {product} {r}))"));
        }
        self.numbers.factors.insert(amount, own.clone());
        own
    }

    /// The product, unless this reading has none of two unknowns.
    fn product(&mut self, a: &str, b: &str) -> Option<String> {
        let own = [a.to_string(), b.to_string()];
        let known = self.numbers.products.clone();
        let is_new = !known.iter().any(|[x, y]| [x, y] == [a, b] || [y, x] == [a, b]);
        if !is_numeral(a) && !is_numeral(b) && is_new {
            self.multiplies().then_some(())?;
            // Multiples of one number are in the order of their other factors, and that far apart.
            let ways = |[a, b]: &[String; 2]| [[a.clone(), b.clone()], [b.clone(), a.clone()]];
            for [k, x] in ways(&own).into_iter().filter(|_| known.len() < MAX_RELATED) {
                for [_, y] in known.iter().flat_map(ways).filter(|it| it[0] == k) {
                    let above = format!("(- (* {k} {x}) (* {k} {y}))");
                    let gap = self.define("Int", format!("(ite (< {k} 0) (- {above}) {above})"));
                    self.know(format!(
                        "(=> (= {x} {y}) (= {gap} 0)) (=> (> {x} {y}) (>= {gap} (abs {k}))) \
                         (=> (< {x} {y}) (<= {gap} (- (abs {k}))))"
                    ));
                }
            }
            self.numbers.products.push(own);
        }
        Some(format!("(* {a} {b})"))
    }

    fn any(&mut self, range: &Range, signed: bool) -> String {
        let name = self.declare("Int");
        self.know(range.holds(&name, signed));
        name
    }

    /// The number in a range that differs from `value` by a multiple of its size.
    fn wrapped(&mut self, value: &str, range: &Range, signed: bool) -> String {
        let (result, holds) = (self.any(range, signed), range.holds(value, signed));
        let nearest = self.define("Int", range.nearest(value, signed));
        self.know(format!("(=> {} (= {result} {nearest}))", range.holds(&nearest, signed)));
        if self.multiplies() {
            let times = self.declare("Int");
            self.know(format!(
                "(or {holds} (= {value} (+ {result} (* {} {times}))))",
                range.modulus
            ));
        }
        result
    }

    /// The quotient and the remainder, rounding toward zero; or else down, of a divisor that is not
    /// negative. Nothing is said of a divisor of 0.
    fn divide(&mut self, a: String, b: String, to_zero: bool) -> [String; 2] {
        let (operands, known) = ([a.clone(), b.clone()], self.numbers.divisions.clone());
        if let Some(same) = known.iter().find(|it| it.0 == operands && it.1 == to_zero) {
            return same.2.clone();
        }
        let (q, r) = (self.declare("Int"), self.declare("Int"));
        let exact =
            self.product(&q, &b).map_or("true".into(), |it| format!("(= {a} (+ {it} {r}))"));
        let natural = format!(
            "(<= 0 {r}) (<= {r} {a}) (=> (< {a} (abs {b})) (= {q} 0)) (= (= {q} 0) (= {r} {a})) \
             (ite (< {b} 0) (<= {q} 0) (and (<= 0 {q}) (=> (< 0 {q}) (<= (+ {b} {r}) {a}))))"
        );
        let negative = match to_zero {
            true => format!("(<= {a} {r}) (<= {r} 0) (ite (< {b} 0) (<= 0 {q}) (<= {q} 0))"),
            false => format!("(<= 0 {r}) (< {q} 0)"),
        };
        self.know(format!(
            "(or (= {b} 0) (and {exact} (< (abs {r}) (abs {b})) (<= (abs {q}) (abs {a})) \
             (ite (< {a} 0) (and {negative}) (and {natural}))))"
        ));
        for ([c, d], theirs, [s, t]) in known {
            let alike = format!(
                "(= {a} {c}) (= {b} {d}) (distinct {b} 0) (or {} (<= 0 {a}))",
                theirs == to_zero
            );
            self.know(format!("(=> (and {alike}) (and (= {q} {s}) (= {r} {t})))"));
        }
        self.numbers.divisions.push((operands, to_zero, [q.clone(), r.clone()]));
        [q, r]
    }

    /// A value as a signed or an unsigned number.
    pub(super) fn number(&mut self, term: Term<'t>, signed: bool) -> String {
        if let Some(known) = self.numbers.values.get(&(term, signed)) {
            return known.clone();
        }
        if !self.numbers.computed.contains_key(&term) {
            let (value, own) = self.compute(term).unwrap_or_else(|| {
                let (range, signed) =
                    (self.range(term), self.is_signed() && !self.amounts.contains(&term));
                (self.any(&range, signed), Some(signed))
            });
            let name = if is_numeral(&value) { value } else { self.define("Int", value) };
            self.numbers.computed.insert(term, (name, own));
        }
        let ((x, own), Range { modulus, half, .. }) =
            (self.numbers.computed[&term].clone(), self.range(term));
        let name = match own {
            Some(true) if !signed => {
                self.define("Int", format!("(ite (< {x} 0) (+ {x} {modulus}) {x})"))
            }
            Some(false) if signed => {
                self.define("Int", format!("(ite (< {x} {half}) {x} (- {x} {modulus}))"))
            }
            _ => x,
        };
        self.numbers.values.insert((term, signed), name.clone());
        name
    }

    /// The result of `add`, `sub`, `mul` or `shl` before it is wrapped.
    fn exact(&mut self, op: Op, a: Term<'t>, b: Term<'t>, signed: bool) -> Option<String> {
        let x = self.number(a, signed);
        let y = if op == Op::Shl { self.factor(b)[1].clone() } else { self.number(b, signed) };
        match op {
            Op::Add => Some(format!("(+ {x} {y})")),
            Op::Sub => Some(format!("(- {x} {y})")),
            _ => self.product(&x, &y),
        }
    }

    fn arithmetic(&mut self, op: Op, term: Term<'t>) -> Option<(String, Option<bool>)> {
        let (a, b, range, signed) = (term.arg(0), term.arg(1), self.range(term), self.is_signed());
        let is_exact =
            |&signed: &bool| self.conjuncts.contains(&!a.binary(Kind::Wraps(op, signed), b));
        if let Some(signed) = [signed, !signed].into_iter().find(is_exact) {
            return Some((self.exact(op, a, b, signed)?, Some(signed)));
        }
        let value = match (op, a.signed(), b.signed()) {
            (Op::Add, _, Some(y)) => format!("(+ {} {})", self.number(a, signed), numeral(y)),
            (Op::Mul, _, Some(y)) => format!("(* {} {})", self.number(a, signed), numeral(y)),
            (Op::Shl, Some(x), _) => format!("(* {} {})", numeral(x), self.factor(b)[1]),
            _ => self.exact(op, a, b, signed)?,
        };
        let result = match op {
            Op::Add | Op::Sub => range.nearest(&value, signed),
            Op::Shl if matches!(a.signed(), Some(1 | -1)) && b.value().is_none() => {
                range.nearest(&value, signed)
            }
            _ => self.wrapped(&value, &range, signed),
        };
        Some((result, Some(signed)))
    }

    /// The number, unless nothing is known of it but its range.
    fn compute(&mut self, term: Term<'t>) -> Option<(String, Option<bool>)> {
        let (kind, a, b) = (term.kind(), term.arg(0), term.arg(1));
        let (range, signed) = (self.range(term), self.is_signed());
        let (value, signed) = match kind {
            Kind::Const(value) => match (term.signed(), term.unsigned()) {
                (Some(_), Some(_)) => return Some((numeral(value), None)),
                (None, None) => (self.wrapped(&numeral(value), &range, signed), signed),
                (as_signed, _) => (numeral(value), as_signed.is_some()),
            },
            Kind::Least => (range.half, false),
            Kind::Count(of) => {
                let count = self.width(&term.terms.widths, of).count;
                let fits = term.as_count().is_some();
                (if fits { count } else { self.wrapped(&count, &range, false) }, false)
            }
            Kind::Not if signed => (format!("(- (- 1) {})", self.number(a, true)), true),
            Kind::Not => (format!("(- {} 1 {})", range.modulus, self.number(a, false)), false),
            Kind::Ite => {
                let [yes, no] = [1, 2].map(|at| self.number(term.arg(at), signed));
                (format!("(ite {} {yes} {no})", self.truth(a)), signed)
            }
            Kind::Add => return self.arithmetic(Op::Add, term),
            Kind::Sub => return self.arithmetic(Op::Sub, term),
            Kind::Mul => {
                for (other, quotient) in [(a, b), (b, a)] {
                    let Some(([whole, by, n], signed)) = self.as_quotient(quotient) else {
                        continue;
                    };
                    let x = self.number(other, signed);
                    let product = self.product(&x, &n)?;
                    let product = self.define("Int", product);
                    let [left, right] = [self.product(&product, &by)?, self.product(&x, &whole)?];
                    self.know(format!("(=> (= {whole} (* {n} {by})) (= {left} {right}))"));
                }
                return self.arithmetic(Op::Mul, term);
            }
            Kind::Shl => return self.arithmetic(Op::Shl, term),
            Kind::UDiv | Kind::URem | Kind::SDiv | Kind::SRem => {
                let signed = matches!(kind, Kind::SDiv | Kind::SRem);
                let (x, y) = (self.number(a, signed), self.number(b, signed));
                let [quotient, remainder] = self.divide(x.clone(), y.clone(), signed);
                self.scale([a, b], [&x, &y, &quotient, &remainder]);
                match kind {
                    Kind::UDiv => (quotient, false),
                    Kind::SDiv => (range.nearest(&quotient, true), true),
                    _ => (remainder, signed),
                }
            }
            Kind::LShr | Kind::AShr => {
                let (x, [_, factor]) = (self.number(a, kind == Kind::AShr), self.factor(b));
                (self.divide(x, factor, false)[0].clone(), kind == Kind::AShr)
            }
            Kind::ZExt if !a.is_bool() => return Some((self.number(a, false), None)),
            Kind::SExt if !a.is_bool() => (self.number(a, true), true),
            Kind::Trunc => {
                let wide = self.number(a, signed);
                (self.wrapped(&wide, &range, signed), signed)
            }
            Kind::And | Kind::Or | Kind::Xor => {
                let (x, y, both) = (self.number(a, false), self.number(b, false), self.both(a, b));
                match kind {
                    Kind::And => (both, false),
                    Kind::Or => (format!("(- (+ {x} {y}) {both})"), false),
                    _ => (format!("(- (+ {x} {y}) {both} {both})"), false),
                }
            }
            _ if kind.counts_bits() && !self.multiplies() => (self.count_bits(kind, a), false),
            _ => return None,
        };
        Some((value, Some(signed)))
    }

    /// A quotient's dividend, its divisor and itself, and whether they are signed.
    fn as_quotient(&mut self, term: Term<'t>) -> Option<([String; 3], bool)> {
        let signed = matches!(term.kind(), Kind::SDiv | Kind::AShr);
        let by = match term.kind() {
            Kind::UDiv | Kind::SDiv if self.multiplies() => self.number(term.arg(1), signed),
            Kind::LShr | Kind::AShr if self.multiplies() => self.factor(term.arg(1))[1].clone(),
            _ => return None,
        };
        Some(([self.number(term.arg(0), signed), by, self.number(term, signed)], signed))
    }

    /// Multiplies `x = q * y + r` by the divisor of each operand that is itself a quotient.
    fn scale(&mut self, operands: [Term<'t>; 2], [x, y, q, r]: [&str; 4]) {
        for (at, operand) in operands.into_iter().enumerate() {
            let Some(([whole, by, _], _)) = self.as_quotient(operand) else { continue };
            let [left, rest, both] = [x, r, y].map(|it| self.product(it, &by).unwrap_or_default());
            let multiple = match at {
                0 => format!("(* {q} {both})"),
                _ => self.product(q, &whole).unwrap_or_default(),
            };
            let given = if at == 0 { "true".into() } else { format!("(= {whole} {both})") };
            self.know(format!(
                "(=> (and (distinct {y} 0) {given}) (= {left} (+ {multiple} {rest})))"
            ));
        }
    }

    /// `a & b`, unsigned.
    fn both(&mut self, a: Term<'t>, b: Term<'t>) -> String {
        let key = (a & b, false);
        if let Some(known) = self.numbers.values.get(&key) {
            return known.clone();
        }
        let (x, y, range) = (self.number(a, false), self.number(b, false), self.range(a));
        let (both, Range { modulus, half, .. }) = (self.any(&range, false), &range);
        let either = format!("(- (+ {x} {y}) {both})");
        self.know(format!(
            "(<= {both} {x}) (<= {both} {y}) (< {either} {modulus}) \
             (= (< {both} {half}) (or (< {x} {half}) (< {y} {half}))) \
             (= (< {either} {half}) (and (< {x} {half}) (< {y} {half})))"
        ));
        for (value, mask) in [(a, b), (b, a)] {
            let Some((amount, is_low)) = as_mask(mask) else { continue };
            // The factor divides the modulus, so either reading leaves the same remainder.
            let signed = self.is_signed() && amount.value().is_none();
            let (x, [_, factor]) = (self.number(value, signed), self.factor(amount));
            let ([_, low], whole) = (self.divide(x, factor, false), self.number(value, false));
            self.know(format!(
                "(= {both} {})",
                if is_low { low } else { format!("(- {whole} {low})") }
            ));
        }
        self.numbers.values.insert(key, both.clone());
        both
    }

    pub(super) fn test_numbers(&mut self, test: Term<'t>) -> String {
        let (kind, a, b) = (test.kind(), test.arg(0), test.arg(1));
        let Kind::Wraps(op, signed) = kind else {
            let signed = if kind == Kind::Eq { self.is_signed() } else { kind == Kind::Slt };
            let relation = if kind == Kind::Eq { "=" } else { "<" };
            return format!("({relation} {} {})", self.number(a, signed), self.number(b, signed));
        };
        let Some(exact) = self.exact(op, a, b, signed) else { return self.declare("Bool") };
        let is_near = if op == Op::Shl { self.truth(b.is_near()) } else { "true".into() };
        format!("(not (and {is_near} {}))", self.range(a).holds(&exact, signed))
    }
}

/// A number of low bits, and whether the term has just those set, or else all the others.
fn as_mask(term: Term<'_>) -> Option<(Term<'_>, bool)> {
    let a = term.arg(0);
    match term.kind() {
        Kind::Not => as_mask(a).map(|(amount, is_low)| (amount, !is_low)),
        Kind::Shl if a.value() == Some(-1) => Some((term.arg(1), false)),
        Kind::Add if term.arg(1).value() == Some(-1) && a.kind() == Kind::Shl => {
            (a.arg(0).value() == Some(1)).then(|| (a.arg(1), true))
        }
        Kind::Const(value) => {
            let low = if value < 0 { !value } else { value };
            let amount = term.like(low.count_ones().into());
            (low & low.wrapping_add(1) == 0 && amount.unsigned().is_some())
                .then_some((amount, value >= 0))
        }
        _ => None,
    }
}
