//! Flags and predicates that may be unknown, so that one query covers them all.

use ops::{Flags, Pred, PredFn, PredSet};

use crate::term::{Term, Terms};

/// For each flag, the condition that an instruction has it.
#[derive(Clone)]
pub struct FlagTerms<'t>([Term<'t>; 16]);

impl<'t> FlagTerms<'t> {
    pub fn new(terms: &'t Terms, flags: Flags) -> FlagTerms<'t> {
        let both = [terms.bool(false), terms.bool(true)];
        FlagTerms(std::array::from_fn(|bit| both[usize::from(flags.bits() >> bit & 1)]))
    }

    /// Whether it has one flag.
    pub fn has(&self, flag: Flags) -> Term<'t> {
        self.0[flag.bits().trailing_zeros() as usize]
    }

    pub fn set(&mut self, flag: Flags, condition: Term<'t>) {
        self.0[flag.bits().trailing_zeros() as usize] = condition;
    }
}

/// Each predicate that it may be, with the condition that it is. At most one condition holds.
#[derive(Clone)]
pub struct PredTerm<'t> {
    terms: &'t Terms,
    pub cases: Vec<(Pred, Term<'t>)>,
}

impl<'t> PredTerm<'t> {
    pub fn fixed(terms: &'t Terms, pred: Pred) -> PredTerm<'t> {
        PredTerm { terms, cases: vec![(pred, terms.bool(true))] }
    }

    /// Any member of the set.
    pub fn any(terms: &'t Terms, set: PredSet) -> PredTerm<'t> {
        let (index, last) = (terms.var(5), set.iter().count().saturating_sub(1) as u128);
        let case = |(pred, at)| (pred, if at < last { index.is(at) } else { !index.below(last) });
        PredTerm { terms, cases: set.iter().zip(0..).map(case).collect() }
    }

    /// The function's result, which has no case where there is none.
    pub fn apply(function: PredFn, args: &[PredTerm<'t>]) -> PredTerm<'t> {
        let terms = args[0].terms;
        let mut cases: Vec<(Pred, Term<'t>)> = Vec::new();
        for &(p, first) in &args[0].cases {
            let alone = [(p, first)];
            for &(q, second) in args.get(1).map_or(&alone[..], |other| &other.cases) {
                let Some(result) = function.apply(&[p, q][..args.len()]) else { continue };
                match cases.iter_mut().find(|(pred, _)| *pred == result) {
                    Some((_, condition)) => *condition |= first & second,
                    None => cases.push((result, first & second)),
                }
            }
        }
        PredTerm { terms, cases }
    }

    pub fn satisfies(&self, test: impl Fn(Pred) -> bool) -> Term<'t> {
        self.terms.any(self.cases.iter().filter(|(pred, _)| test(*pred)).map(|case| case.1))
    }

    /// Whether it holds, given whether the operands are equal, greater, less and unordered.
    pub fn holds(&self, outcomes: &[Term<'t>]) -> Term<'t> {
        let accepted = |(bit, &outcome): (usize, &Term<'t>)| {
            outcome & self.satisfies(|pred| pred.code() >> bit & 1 != 0)
        };
        self.terms.any(outcomes.iter().enumerate().map(accepted))
    }

    /// Compares two integers.
    pub fn compare(&self, a: Term<'t>, b: Term<'t>) -> Term<'t> {
        let signed = self.satisfies(Pred::is_signed);
        let less = |a: Term<'t>, b| signed.ite(a.slt(b), a.ult(b));
        match self.cases[..] {
            [(Pred::NE, _)] => !a.equals(b),
            [(Pred::ULE | Pred::SLE, _)] => !less(b, a),
            [(Pred::UGE | Pred::SGE, _)] => !less(a, b),
            _ if self.cases.iter().all(|case| matches!(case.0, Pred::EQ | Pred::NE)) => {
                a.equals(b).equals(self.satisfies(|pred| pred == Pred::EQ))
            }
            _ => self.holds(&[a.equals(b), less(b, a), less(a, b)]),
        }
    }
}
