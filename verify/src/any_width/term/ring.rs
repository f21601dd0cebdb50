//! Finding the sums and products that are equal in every ring, and so at every width.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Id, Kind, Term, Width};

/// A term that expands to more products than this, or to more factors in one, is left as it is.
const MAX_SIZE: usize = 24;

/// The coefficient of each product of terms.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Polynomial(BTreeMap<Vec<Id>, i128>);

impl Polynomial {
    fn of(term: Term<'_>) -> Polynomial {
        let only = term.value().map_or((vec![term.id], 1), |value| (vec![], value));
        Polynomial([only].into_iter().filter(|it| it.1 != 0).collect())
    }

    /// This, and `times` the product of `factors` and `other`.
    fn plus(mut self, times: i128, factors: &[Id], other: &Polynomial) -> Option<Polynomial> {
        for (own, coefficient) in &other.0 {
            let mut product = [factors, own].concat();
            product.sort_unstable();
            let sum = self.0.entry(product).or_default();
            *sum = sum.checked_add(coefficient.checked_mul(times)?)?;
        }
        self.0.retain(|_, coefficient| *coefficient != 0);
        (self.0.len() <= MAX_SIZE && self.0.keys().all(|it| it.len() <= MAX_SIZE)).then_some(self)
    }

    fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut products = self.0.iter();
        products.try_fold(Polynomial::default(), |sum, (it, &times)| sum.plus(times, it, other))
    }

    /// Two terms or constants that are equal just where it is 0.
    fn as_equation<'t>(&self, like: Term<'t>) -> Option<(Term<'t>, Term<'t>)> {
        let side = |sign: i128| {
            let own = self.0.iter().filter(|it| it.1.signum() == sign);
            let own = Polynomial(own.map(|(factors, &times)| (factors.clone(), times)).collect());
            Polynomial::default().plus(sign, &[], &own)?.as_plain(like)
        };
        side(1).zip(side(-1))
    }

    /// The term for it, if that is a constant, or one term and a constant.
    fn as_plain<'t>(&self, like: Term<'t>) -> Option<Term<'t>> {
        let constant = self.0.get(&vec![]).copied().unwrap_or(0);
        match self.0.iter().filter(|it| !it.0.is_empty()).collect::<Vec<_>>()[..] {
            [] => Some(like.like(constant)),
            [(factors, 1)] if factors.len() == 1 => Some(like.terms.get(factors[0]).plus(constant)),
            _ => None,
        }
    }
}

#[derive(Default)]
struct Ring<'t> {
    known: FxHashMap<Term<'t>, Polynomial>,
    /// The first value with each polynomial; and with `true`, the first test that it is 0.
    first: FxHashMap<(Width, bool, Polynomial), Term<'t>>,
    merges: bool,
    equal: Vec<[Term<'t>; 2]>,
}

impl<'t> Ring<'t> {
    fn of(&self, term: Term<'t>) -> Polynomial {
        self.known.get(&term).cloned().unwrap_or_else(|| Polynomial::of(term))
    }

    fn expand(&self, term: Term<'t>) -> Option<Polynomial> {
        let (a, b) = (term.arg(0), term.arg(1));
        match term.kind() {
            Kind::Add => self.of(a).plus(1, &[], &self.of(b)),
            Kind::Sub | Kind::Eq => self.of(a).plus(-1, &[], &self.of(b)),
            Kind::Not if !term.is_bool() => self.of(a.like(-1)).plus(-1, &[], &self.of(a)),
            Kind::Mul => self.of(a).times(&self.of(b)),
            Kind::Shl => self.of(a).times(&Polynomial::of(a.like(1) << b)),
            Kind::URem | Kind::SRem => {
                let quotient = if term.kind() == Kind::URem { Kind::UDiv } else { Kind::SDiv };
                self.of(a).plus(-1, &[], &self.of(a.binary(quotient, b)).times(&self.of(b))?)
            }
            // The low bits of a sum or a product depend only on those of its operands.
            Kind::Trunc => {
                let low = |&id: &Id| Some(self.of(a.terms.get(id).resize(false, term.width())?));
                self.known.get(&a)?.0.iter().try_fold(
                    Polynomial::default(),
                    |sum, (all, &times)| {
                        let one = Polynomial::of(term.like(1));
                        sum.plus(
                            times,
                            &[],
                            &all.iter().try_fold(one, |it, id| it.times(&low(id)?))?,
                        )
                    },
                )
            }
            _ => None,
        }
    }

    fn settle(&mut self, term: Term<'t>) -> Term<'t> {
        let Some(polynomial) = self.expand(term) else { return term };
        if term.kind() == Kind::Eq {
            let like = term.arg(0);
            if let Some((a, b)) = polynomial.as_equation(like) {
                return a.equals(b);
            }
            let sign = polynomial.0.values().next().map_or(1, |first| first.signum());
            let Some(key) = Polynomial::default().plus(sign, &[], &polynomial) else { return term };
            let first = *self.first.entry((like.width(), true, key)).or_insert(term);
            return self.either(first, term);
        }
        let first = polynomial.as_plain(term).unwrap_or_else(|| {
            let first =
                *self.first.entry((term.width(), false, polynomial.clone())).or_insert(term);
            self.either(first, term)
        });
        self.known.insert(first, polynomial);
        first
    }

    fn either(&mut self, first: Term<'t>, term: Term<'t>) -> Term<'t> {
        self.equal.extend((first != term).then_some([first, term]));
        if self.merges { first } else { term }
    }
}

impl<'t> Term<'t> {
    /// The same formula with the sums that cancel gone, and pairs of its terms that are equal. If
    /// it `merges`, one of each pair stands for both.
    pub fn by_ring_laws(self, merges: bool) -> (Term<'t>, Vec<[Term<'t>; 2]>) {
        let (mut ring, mut new) = (Ring { merges, ..Ring::default() }, FxHashMap::default());
        for part in self.parts() {
            let settled = ring.settle(part.with_args(|arg| new[&arg]));
            new.insert(part, settled);
        }
        (new[&self], ring.equal)
    }

    /// Each of its values that has a polynomial, and that polynomial as a term.
    #[cfg(test)]
    pub fn expansions(self) -> Vec<[Term<'t>; 2]> {
        let mut ring = Ring::default();
        let expansion = |part: Term<'t>| {
            let polynomial = ring.expand(part).filter(|_| !part.is_bool())?;
            let product = |(factors, &times): (&Vec<Id>, _)| {
                factors.iter().fold(part.like(times), |all, &id| all * self.terms.get(id))
            };
            let sum = polynomial.0.iter().map(product).fold(part.like(0), |sum, it| sum + it);
            ring.known.insert(part, polynomial);
            Some([part, sum])
        };
        self.parts().into_iter().filter_map(expansion).collect()
    }
}
