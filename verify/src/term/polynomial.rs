//! Finding the sums and products that are equal by the laws of a ring.

use std::collections::BTreeMap;

use ops::mask;
use rustc_hash::FxHashMap;

use super::{Kind, Term};

/// The coefficient of each product of terms, which are given by their ids in order.
type Polynomial = BTreeMap<Vec<u32>, u128>;

/// A term that expands to more products than this is left as it is.
const MAX_PRODUCTS: usize = 16;

fn combined(width: u32, products: impl Iterator<Item = (Vec<u32>, u128)>) -> Polynomial {
    let mut sum = Polynomial::new();
    for (mut factors, coefficient) in products {
        factors.sort_unstable();
        let total = sum.entry(factors).or_default();
        *total = total.wrapping_add(coefficient) & mask(width);
    }
    sum.retain(|_, coefficient| *coefficient != 0);
    sum
}

fn expand<'t>(term: Term<'t>, known: &FxHashMap<Term<'t>, Polynomial>) -> Option<Polynomial> {
    let of = |term: Term<'t>| match term.value() {
        Some(bits) => vec![(vec![], bits)],
        None => {
            known.get(&term).map_or(vec![(vec![term.id], 1)], |it| it.clone().into_iter().collect())
        }
    };
    let negated_all = |products: Vec<(Vec<u32>, u128)>| {
        products.into_iter().map(|(factors, it)| (factors, it.wrapping_neg()))
    };
    let negated = |term| negated_all(of(term));
    let product = |a, b| {
        let times = |(x, m): (Vec<u32>, u128)| {
            of(b).into_iter().map(move |(y, n)| ([&x[..], &y].concat(), m.wrapping_mul(n)))
        };
        of(a).into_iter().flat_map(times).collect()
    };
    let (a, b) = (term.arg(0), term.arg(1));
    let products: Vec<_> = match term.kind() {
        _ if term.width() == 1 => return None,
        Kind::Add => [of(a), of(b)].concat(),
        Kind::Sub => of(a).into_iter().chain(negated(b)).collect(),
        Kind::Not => negated(a).chain([(vec![], u128::MAX)]).collect(),
        Kind::Mul => product(a, b),
        Kind::Shl if a.value() != Some(1) => product(a, a.like(1) << b),
        Kind::URem => {
            of(a).into_iter().chain(negated_all(product(a.binary(Kind::UDiv, b), b))).collect()
        }
        Kind::SRem => {
            of(a).into_iter().chain(negated_all(product(a.binary(Kind::SDiv, b), b))).collect()
        }
        // The low bits are what the high ones leave.
        Kind::And => {
            let ones = b.value().filter(|ones| ones & ones.wrapping_add(1) == 0)?;
            let high = a.lshr(a.like(ones.count_ones().into()));
            of(a)
                .into_iter()
                .chain(negated_all(product(high, a.like(ones.wrapping_add(1)))))
                .collect()
        }
        // The low bits of a sum or a product depend only on those of its operands.
        Kind::Extract(0) => {
            let low = |&id: &u32| Term { id, ..term }.resize(term.width()).id;
            let products = known.get(&a)?.iter();
            products.map(|(factors, &times)| (factors.iter().map(low).collect(), times)).collect()
        }
        _ => return None,
    };
    let is_small =
        |it: &Polynomial| it.len() <= MAX_PRODUCTS && it.keys().all(|it| it.len() <= MAX_PRODUCTS);
    Some(combined(term.width(), products.into_iter())).filter(is_small)
}

impl<'t> Term<'t> {
    /// The same formula, with one term for all those that expand to the same polynomial.
    pub fn with_equal_polynomials_merged(self) -> Term<'t> {
        let mut first = FxHashMap::default();
        self.by_polynomial(true, |term, polynomial| {
            let is_plain = |(factors, &times): (&Vec<u32>, &u128)| {
                factors.is_empty() || factors.len() == 1 && times == 1
            };
            match polynomial.len() {
                0 | 1 if polynomial.iter().all(is_plain) => term.sum(polynomial),
                _ => *first.entry((term.width(), polynomial.clone())).or_insert(term),
            }
        })
    }

    /// The same formula, with each product multiplied out, so that `x * -y` shows its `x * y`.
    pub fn with_products_expanded(self) -> Term<'t> {
        self.by_polynomial(false, |term, polynomial| match term.kind() {
            Kind::Mul => term.sum(polynomial),
            _ => term,
        })
    }

    /// Only with `deep` are remainders, masks and truncations seen through.
    pub(super) fn by_polynomial(
        self,
        deep: bool,
        mut change: impl FnMut(Term<'t>, &Polynomial) -> Term<'t>,
    ) -> Term<'t> {
        let mut known = FxHashMap::default();
        self.rebuild(|term| {
            let is_deep =
                matches!(term.kind(), Kind::URem | Kind::SRem | Kind::And | Kind::Extract(_));
            let Some(polynomial) = (deep || !is_deep).then(|| expand(term, &known)).flatten()
            else {
                return term;
            };
            let term = change(term, &polynomial);
            known.insert(term, polynomial);
            term
        })
    }

    /// The polynomial as a term of this one's width.
    pub(super) fn sum(self, polynomial: &Polynomial) -> Term<'t> {
        polynomial.iter().fold(self.like(0), |sum, (factors, &times)| {
            let product =
                factors.iter().fold(self.like(1), |product, &id| product * Term { id, ..self });
            sum + product * self.like(times)
        })
    }
}
