//! A query as a script for Z3, in which each width is an unknown integer.
//!
//! A value has two readings: as a number, and as a bit for each place. All that a script says is
//! true of any model of the query at any widths, so if it has no model, the query has none.

mod numbers;
mod place;
mod places;

use std::fmt::Write;

use ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::term::{Kind, Term};
use numbers::Numbers;
use places::Places;

/// How a script reads values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// As bits at places. Only amounts and counts are numbers, and nothing is multiplied.
    Places,
    /// As numbers, with products.
    Numbers { signed: bool },
}

pub struct Script<'t> {
    reading: Reading,
    text: String,
    count: usize,
    conjuncts: FxHashSet<Term<'t>>,
    polarities: FxHashMap<Term<'t>, [bool; 2]>,
    /// The variables that shift amounts are computed from, or that counts are compared with.
    amounts: FxHashSet<Term<'t>>,
    truths: FxHashMap<Term<'t>, String>,
    numbers: Numbers<'t>,
    places: Places<'t>,
}

impl<'t> Script<'t> {
    pub fn new(query: Term<'t>, reading: Reading) -> Script<'t> {
        let mut script = Script {
            reading,
            text: String::new(),
            count: 0,
            conjuncts: query.conjuncts().into_iter().collect(),
            polarities: query.polarities(),
            amounts: FxHashSet::default(),
            truths: FxHashMap::default(),
            numbers: Numbers::default(),
            places: Places::default(),
        };
        for part in query.parts() {
            let is_counted = |side| operands(side).iter().any(|it| it.kind().counts_bits());
            let numbers = match part.kind() {
                kind if kind.is_shift() => operands(part.arg(1)),
                Kind::Eq | Kind::Ult | Kind::Slt if part.args().any(is_counted) => {
                    part.args().collect()
                }
                _ => continue,
            };
            script.amounts.extend(numbers.into_iter().filter(|it| it.is_var()));
        }
        let holds = script.truth(query);
        script.know(holds);
        script
    }

    /// The declarations and assertions so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn name(&mut self) -> String {
        self.count += 1;
        format!("t{}", self.count)
    }

    fn declare(&mut self, sort: &str) -> String {
        let name = self.name();
        let _ = writeln!(self.text, "(declare-const {name} {sort})");
        name
    }

    fn define(&mut self, sort: &str, value: String) -> String {
        if !value.starts_with('(') {
            return value;
        }
        let name = self.name();
        let _ = writeln!(self.text, "(define-fun {name} () {sort} {value})");
        name
    }

    fn know(&mut self, facts: String) {
        let _ = writeln!(self.text, "(assert (and {facts}))");
    }

    fn truth(&mut self, term: Term<'t>) -> String {
        if let Some(known) = self.truths.get(&term) {
            return known.clone();
        }
        let value = match term.kind() {
            Kind::Const(value) => (value != 0).to_string(),
            kind if kind.is_gate() => gate(kind, term.args().map(|arg| self.truth(arg))),
            Kind::Fits(of, within) => {
                let widths = &term.terms.widths;
                format!(
                    "(< {} {})",
                    self.width(widths, of).count,
                    self.width(widths, within).modulus
                )
            }
            Kind::Eq | Kind::Ult | Kind::Slt | Kind::Wraps(..) if !term.arg(0).is_bool() => {
                self.test(term)
            }
            _ => self.declare("Bool"),
        };
        let name = self.define("Bool", value);
        self.truths.insert(term, name.clone());
        name
    }

    /// A test of two values, in the readings that suit it.
    fn test(&mut self, test: Term<'t>) -> String {
        if self.reading != Reading::Places || matches!(test.kind(), Kind::Wraps(Op::Mul, _)) {
            return self.test_numbers(test);
        }
        let leaves = test.args().flat_map(operands).filter(|it| !is_arithmetic(*it));
        let (numbers, others): (Vec<_>, Vec<_>) =
            leaves.filter(|it| it.value().is_none()).partition(|it| {
                self.amounts.contains(it)
                    || it.kind().counts_bits()
                    || matches!(it.kind(), Kind::Count(_))
            });
        let all = || test.args().flat_map(operands);
        let has_gates = all().any(|it| matches!(it.kind(), Kind::And | Kind::Or | Kind::Xor));
        let is_shift = test.kind().is_shift();
        let has_products = all().any(|it| it.kind().is_product());
        if !is_shift && others.is_empty() && !has_gates {
            return self.test_numbers(test);
        }
        let by_places = self.test_places(test);
        if !is_shift && (!numbers.is_empty() || has_products) {
            let by_numbers = self.test_numbers(test);
            self.know(format!("(= {by_places} {by_numbers})"));
        }
        by_places
    }
}

fn gate(kind: Kind, args: impl Iterator<Item = String>) -> String {
    let names = [(Kind::Not, "not"), (Kind::And, "and"), (Kind::Or, "or")];
    let name = names.iter().find(|it| it.0 == kind).map_or("xor", |it| it.1);
    format!("({name} {})", args.collect::<Vec<_>>().join(" "))
}

/// Whether it is a number if its operands are.
fn is_arithmetic(term: Term<'_>) -> bool {
    use Kind::*;
    let kind = term.kind();
    kind.is_gate() || kind.is_product() || matches!(kind, Add | Sub | Ite | ZExt | SExt | Trunc)
}

/// A value, and all that it is computed from by arithmetic.
fn operands(term: Term<'_>) -> Vec<Term<'_>> {
    let (mut found, mut next) = (vec![term], 0);
    while let Some(&part) = found.get(next) {
        for arg in part.args().filter(|arg| is_arithmetic(part) && !arg.is_bool()) {
            found.extend((!found.contains(&arg)).then_some(arg));
        }
        next += 1;
    }
    found
}

fn numeral(value: i128) -> String {
    if value < 0 { format!("(- {})", value.unsigned_abs()) } else { value.to_string() }
}
