//! Deciding a formula by splitting it into cases, and building a decision diagram for each.
//!
//! Sums, comparisons and gates have diagrams that grow only linearly with the width. Shifts by a
//! variable, products and quotients do not, so the formula is first split on the values of their
//! operands, where those are few: a shift amount, a power of two, the arms of a select.

mod bdd;
mod circuit;
mod order;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Answer, with_units};
use crate::term::{Kind, Model, Term};
pub use bdd::{Bdd, Bit};
use circuit::Circuit;

/// The most steps for one diagram, as a share of those for all cases.
const SHARE: u64 = 8;

/// Takes at most `steps`. A product or quotient is built if it depends on at most `bits` bits.
pub fn decide(query: Term<'_>, steps: u64, bits: u32) -> Answer {
    Splitter { bdd: Bdd::new(0), steps, most: steps / SHARE, bits }.solve(query)
}

struct Splitter {
    bdd: Bdd,
    steps: u64,
    most: u64,
    bits: u32,
}

fn is_shift(term: Term<'_>) -> bool {
    matches!(term.kind(), Kind::Shl | Kind::LShr | Kind::AShr)
}

/// Whether a term's diagram may be far larger than its operands'.
fn is_hard(term: Term<'_>) -> bool {
    use Kind::*;
    match term.kind() {
        Float(_) => true,
        Shl | LShr | AShr => term.width() > 4 && term.arg(1).value().is_none(),
        Mul | UDiv | URem | SDiv | SRem | MulOverflows { .. } | MulHigh { .. } => {
            let (b, is_signed) = (term.arg(1), matches!(term.kind(), SDiv | SRem));
            let is_small = |b: Term<'_>| b.value().is_some_and(|bits| bits < 64);
            b.width() > 4 && !is_small(b) && !(is_signed && is_small(-b))
        }
        _ => false,
    }
}

impl Splitter {
    fn solve(&mut self, query: Term<'_>) -> Answer {
        with_units(query, |query| {
            if let Some(cases) = listed_values(query) {
                return self.any(cases);
            }
            let parts = query.parts();
            let hard: Vec<_> = parts.iter().copied().filter(|&part| is_hard(part)).collect();
            // Going through the terms costs time even where the diagrams cost none.
            self.steps = self
                .steps
                .saturating_sub(parts.iter().map(|it| 4 + u64::from(it.width()) / 16).sum());
            if self.steps == 0 {
                return Answer::Unknown;
            }
            match (!hard.is_empty()).then(|| self.cases(query, &parts, &hard)).flatten() {
                Some(cases) => self.any(cases),
                None => self.whole(query, &parts, &hard),
            }
        })
    }

    fn any<'t>(&mut self, cases: impl IntoIterator<Item = Term<'t>>) -> Answer {
        // A case has more constants, with which sums and products may turn out equal.
        let mut answers = cases.into_iter().map(|case| {
            with_units(case, |case| {
                let multiplies = case.parts().iter().any(|&it| is_hard(it));
                self.solve(if multiplies { case.with_equal_polynomials_merged() } else { case })
            })
        });
        answers.find(|answer| !matches!(answer, Answer::Unsat)).unwrap_or(Answer::Unsat)
    }

    /// Runs `work` on a circuit for these terms, unless that takes too many steps.
    fn with_circuit<'t, T>(
        &mut self,
        parts: &[Term<'t>],
        opaque: &[Term<'t>],
        work: impl FnOnce(&mut Circuit<'_, 't>) -> T,
    ) -> Option<T> {
        self.bdd.trim();
        let fuel = self.steps.min(self.most);
        self.bdd.fuel = fuel;
        let levels = order::levels(parts, |part| opaque.contains(&part));
        let result = work(&mut Circuit { bdd: &mut self.bdd, levels, built: FxHashMap::default() });
        self.steps -= fuel - self.bdd.fuel;
        if self.bdd.fuel == 0 {
            // What it remembers from after the fuel ran out is wrong.
            self.bdd = Bdd::new(0);
            return None;
        }
        Some(result)
    }

    /// One diagram. Hard terms that are too large to build stand for any value.
    fn whole<'t>(&mut self, query: Term<'t>, parts: &[Term<'t>], hard: &[Term<'t>]) -> Answer {
        let beneath: FxHashSet<_> = hard.iter().flat_map(|term| term.variables()).collect();
        let is_small = beneath.iter().map(|var| var.width()).sum::<u32>() <= self.bits;
        let opaque =
            hard.iter().copied().filter(|it| !is_small || matches!(it.kind(), Kind::Float(_)));
        let model = self.with_circuit(parts, &opaque.collect::<Vec<_>>(), |circuit| {
            let holds = conjunction(circuit, query.conjuncts());
            let (set, mut model) = (circuit.bdd.model(holds), Model::default());
            for (&leaf, levels) in circuit.levels.iter().filter(|_| holds != Bit::FALSE) {
                model.set(
                    leaf,
                    levels
                        .iter()
                        .rev()
                        .fold(0, |bits, it| bits << 1 | u128::from(set.contains(it))),
                );
            }
            (holds != Bit::FALSE).then_some(model)
        });
        match model {
            Some(None) => Answer::Unsat,
            Some(Some(model)) if model.holds(query) => Answer::Sat(model),
            _ => Answer::Unknown,
        }
    }

    /// Formulas with fewer hard terms, of which one has a model exactly if `query` has. A model of
    /// one is a model of `query`.
    fn cases<'t>(
        &mut self,
        query: Term<'t>,
        parts: &[Term<'t>],
        hard: &[Term<'t>],
    ) -> Option<Vec<Term<'t>>> {
        let mut tainted: FxHashSet<_> = hard.iter().copied().collect();
        for &part in parts {
            if part.args().any(|arg| tainted.contains(&arg)) {
                tainted.insert(part);
            }
        }
        let is_easy = |term: &Term<'t>| !tainted.contains(term) && !tainted.contains(&!*term);
        let (easy, rest): (Vec<_>, Vec<_>) = query.conjuncts().into_iter().partition(is_easy);
        let amount = hard.iter().filter(|&&it| is_shift(it)).map(|it| it.arg(1)).find(is_easy);
        let operands = hard.iter().flat_map(|&term| {
            term.args().skip(is_shift(term).into()).collect::<Vec<_>>().into_iter().rev()
        });
        let operands: Vec<_> = operands.collect();
        let known = query.terms.all(easy.iter().copied());
        let mut variables = known.variables();
        let wanted: Vec<_> = operands.iter().flat_map(|it| it.variables()).collect();
        variables.retain(|var| var.width() > 1 && wanted.contains(var));
        variables.sort_by_key(|var| wanted.iter().position(|it| it == var));

        let given = |term: Term<'t>, bits| query.replace([(term, term.like(bits))]) & term.is(bits);
        let mut cone = known.parts();
        cone.extend(
            amount
                .iter()
                .flat_map(|it| it.parts())
                .filter(|it| !cone.contains(it))
                .collect::<Vec<_>>(),
        );
        let split = self.with_circuit(&cone, &[], |circuit| {
            let known = conjunction(circuit, known.conjuncts());
            if known == Bit::FALSE {
                return Some(vec![]);
            }
            if let Some((var, values)) =
                variables.iter().find_map(|&var| Some((var, few_values(circuit, known, var)?)))
            {
                return Some(values.into_iter().map(|bits| given(var, bits)).collect());
            }
            let (amount, mut cases) = (amount?, Vec::new());
            let (bits, width) = (circuit.bits(amount), amount.width());
            let (low, high) = bits.split_at(width.next_power_of_two().ilog2() as usize);
            let small = high.iter().fold(known, |small, &bit| circuit.bdd.and(small, !bit));
            let mut open = vec![(small, low.len(), 0)];
            while let Some((possible, left, value)) = open.pop() {
                match left.checked_sub(1) {
                    _ if possible == Bit::FALSE || value >= u128::from(width) => {}
                    None => cases.push(given(amount, value)),
                    Some(left) => {
                        open.push((circuit.bdd.and(possible, low[left]), left, value | 1 << left));
                        open.push((circuit.bdd.and(possible, !low[left]), left, value));
                    }
                }
            }
            let shifts = hard.iter().filter(|&&it| is_shift(it) && it.arg(1) == amount);
            let emptied =
                shifts.map(|&it| (it, it.arg(0).binary(it.kind(), amount.like(width.into()))));
            cases.push(query.replace(emptied) & !amount.below(width.into()));
            Some(cases)
        });
        if let Some(Some(cases)) = split {
            return Some(cases);
        }

        // Equal operands make a product one term, so a choice among operands is worth settling.
        let inside = operands.iter().flat_map(|operand| operand.parts());
        let mut choices = inside.filter(|it| it.kind() == Kind::Ite && it.width() > 1);
        if let Some(condition) = choices.next().map(|it| it.arg(0)).filter(|_| choices.count() < 6)
        {
            return Some(vec![given(condition, 0), given(condition, 1)]);
        }
        // An alternative may bound an operand where the whole does not.
        let bounds = |it: &Term<'t>| {
            it.conjuncts().iter().any(|it| {
                is_easy(it) && it.variables().iter().any(|it| it.width() > 1 && wanted.contains(it))
            })
        };
        let either = rest.into_iter().find(|it| {
            (2..=4).contains(&it.disjuncts().len()) && it.disjuncts().iter().any(bounds)
        })?;
        let others = query.terms.all(query.conjuncts().into_iter().filter(|&it| it != either));
        Some(either.disjuncts().into_iter().map(|case| others & case).collect())
    }
}

/// The cases of a clause that lists a few values for a wide variable.
fn listed_values(query: Term<'_>) -> Option<Vec<Term<'_>>> {
    let fixes = |it: &Term<'_>| {
        it.kind() == Kind::Eq
            && it.arg(0).variable().is_some()
            && it.arg(1).value().is_some()
            && it.arg(0).width() > 8
    };
    let conjuncts = query.conjuncts();
    let (list, cases) = conjuncts.iter().map(|&it| (it, it.disjuncts())).find(|(_, cases)| {
        (2..=4).contains(&cases.len()) && cases.iter().all(|it| it.conjuncts().iter().any(fixes))
    })?;
    let others = query.terms.all(conjuncts.into_iter().filter(|&it| it != list));
    Some(cases.into_iter().map(|case| others & case).collect())
}

fn conjunction<'t>(circuit: &mut Circuit<'_, 't>, conjuncts: Vec<Term<'t>>) -> Bit {
    // A remainder is dear to build, and what a split on a rotation leaves of one is seldom needed.
    let divides = |it: &Term<'t>| it.kind() == Kind::Eq && it.arg(0).kind() == Kind::URem;
    let (dear, cheap): (Vec<_>, Vec<_>) = conjuncts.into_iter().partition(divides);
    let mut all = Bit::TRUE;
    for conjuncts in [cheap, dear] {
        // One that is false alone is common, and cheaper to find than by multiplying out the others.
        let mut bits = Vec::new();
        for conjunct in conjuncts.into_iter().rev() {
            if all == Bit::FALSE || bits.last() == Some(&Bit::FALSE) {
                return Bit::FALSE;
            }
            bits.push(circuit.bits(conjunct)[0]);
        }
        if bits.last() == Some(&Bit::FALSE) {
            return Bit::FALSE;
        }
        all = bits.into_iter().rev().fold(all, |all, bit| circuit.bdd.and(all, bit));
    }
    all
}

/// The values that `known` allows a variable, if they are few for its width.
fn few_values<'t>(circuit: &mut Circuit<'_, 't>, known: Bit, var: Term<'t>) -> Option<Vec<u128>> {
    let limit = 2 * var.width() as usize + 2;
    let levels = circuit.levels[&var].clone();
    let allowed = circuit.bdd.project(known, &levels, &mut FxHashMap::default());
    let mut bits: Vec<_> = levels.into_iter().zip(0..).collect();
    bits.sort_unstable();
    let (mut open, mut values) = (vec![(allowed, bits.len(), 0u128)], Vec::new());
    while let Some((possible, left, value)) = open.pop() {
        match left.checked_sub(1) {
            _ if possible == Bit::FALSE => {}
            None if values.len() == limit => return None,
            None => values.push(value),
            Some(left) => {
                let [low, high] = circuit.bdd.branches(possible, bits[left].0);
                open.extend([(high, left, value | 1 << bits[left].1), (low, left, value)]);
            }
        }
    }
    Some(values)
}
