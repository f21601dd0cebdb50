//! Bounds on symbols, and what they claim of a number, in pieces that are proved one by one.

use ops::Fact;
use transfer::{Bits, Bounds, Span};
use verify::formulas::{Kind, fact};

use crate::narrow::{low, size};
use crate::paths::{DUTIES, Duty, Tree, decide, explore};
use crate::proof::Proof;
use crate::store::{Extreme, NOTES, Term, terms, var};
use crate::symbol::{Signed, Symbol, Unsigned};

pub type Symbolic<const N: u32> = Bounds<Unsigned<N>>;

/// Any bounds of one width, and any member of them.
#[derive(Clone, Copy)]
pub struct Input {
    pub member: Term,
    pub zero: Term,
    pub one: Term,
    pub ulo: Term,
    pub uhi: Term,
    pub slo: Term,
    pub shi: Term,
    pub sparse: Term,
}

pub fn is_sparse(bits: Term) -> Term {
    fact::holds(Fact::PowerOfTwoOrZero, &[bits])
}

impl Input {
    pub fn new(name: &str, width: u32) -> Input {
        let member = var(name, width);
        let [zero, one, ulo, uhi, slo, shi] = ["zero", "one", "ulo", "uhi", "slo", "shi"]
            .map(|part| var(&format!("{name}.{part}"), width));
        Input { member, zero, one, ulo, uhi, slo, shi, sparse: var(&format!("{name}.sparse"), 1) }
    }

    /// The bounds, on a path that is being explored.
    pub fn bounds<const N: u32>(&self) -> Symbolic<N> {
        let [zero, one, ulo, uhi] = [self.zero, self.one, self.ulo, self.uhi].map(Symbol::holding);
        let [slo, shi] = [self.slo, self.shi].map(Symbol::holding);
        let (width, sparse) = (self.member.width(), decide(self.sparse));
        Bounds { zero, one, ulo, uhi, slo, shi, width, sparse }
    }

    pub fn holds(&self, x: Term) -> Term {
        let bits = (x & self.zero).is(0) & (!x & self.one).is(0);
        let ranges = !x.ult(self.ulo) & !self.uhi.ult(x) & !x.slt(self.slo) & !self.shi.slt(x);
        bits & ranges & self.sparse.implies(is_sparse(x))
    }

    /// What tightening ensures, even of bounds with no member.
    pub fn is_ordered(&self) -> Term {
        (self.zero & self.one).is(0) & !self.uhi.ult(self.ulo) & !self.shi.slt(self.slo)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// These bits all have this value.
    Bits(usize, Term),
    Unsigned,
    Signed,
    Sparse,
}

/// A formula about one part of some bounds, which must hold under its conditions.
#[derive(Clone, PartialEq)]
pub struct Claim {
    pub part: Part,
    pub conditions: Vec<Term>,
    pub goal: Term,
}

/// A choice between two words, if `word` is one.
fn arms(word: Term) -> Option<(Term, [Term; 2])> {
    let signed = word.kind() == Kind::SignExtend;
    let inner = if signed { word.arg(0) } else { word.unextended().unwrap_or(word) };
    let extend = if signed { Term::resize_signed } else { Term::resize };
    (inner.kind() == Kind::Ite)
        .then(|| (inner.arg(0), [1, 2].map(|arm| extend(inner.arg(arm), word.width()))))
}

fn extreme_of(word: Term, greater: bool, signed: bool) -> Option<[Term; 2]> {
    NOTES.with_borrow(|notes| notes.extremes.get(&(word, Extreme { greater, signed })).copied())
}

/// What it takes for `end` not to be past `value`: above it if it is a `lower` end, or else below.
fn within<const N: u32, const S: bool>(
    end: Symbol<N, S>,
    value: Symbol<N, S>,
    lower: bool,
) -> Vec<Duty> {
    let of = |part| within(Symbol::Term(part), value, lower);
    if let Some(both) = extreme_of(end.term(), lower, S) {
        return both.map(of).concat();
    }
    match arms(end.term()).filter(|_| extreme_of(end.term(), !lower, S).is_none()) {
        Some((on, [yes, no])) => {
            let given = |on, arm| {
                of(arm).into_iter().map(move |(rest, goal)| ([vec![on], rest].concat(), goal))
            };
            given(on, yes).chain(given(!on, no)).collect()
        }
        None => vec![(vec![], !if lower { value.below(end) } else { end.below(value) })],
    }
}

/// All that `bounds` say of `x`.
pub fn claims<const N: u32>(bounds: &Symbolic<N>, x: Term) -> Vec<Claim> {
    assert_eq!(bounds.width, x.width());
    let [zero, one] = [bounds.zero, bounds.one].map(|bits| low(bits.term(), x.width()));
    let (unsigned, signed) = (Unsigned::holding(x), Signed::holding(x));
    let parts = [
        (Part::Bits(0, zero), vec![(vec![], (x & zero).is(0))]),
        (Part::Bits(1, one), vec![(vec![], (!x & one).is(0))]),
        (Part::Unsigned, within(bounds.ulo, unsigned, true)),
        (Part::Unsigned, within(bounds.uhi, unsigned, false)),
        (Part::Signed, within(bounds.slo, signed, true)),
        (Part::Signed, within(bounds.shi, signed, false)),
        (Part::Sparse, vec![(vec![], terms().bool(bounds.sparse).implies(is_sparse(x)))]),
    ];
    let each = parts.into_iter().flat_map(|(part, duties)| {
        duties.into_iter().map(move |(conditions, goal)| Claim { part, conditions, goal })
    });
    each.filter(|claim| claim.goal.value() != Some(1)).collect()
}

/// That `end` is not beyond `limit`, which is the last value of `width` bits on its side.
fn stops_at<const N: u32, const S: bool>(
    end: Symbol<N, S>,
    limit: Symbol<N, S>,
    upper: bool,
) -> Term {
    let holds = |end| !if upper { limit.below(end) } else { Symbol::below(end, limit) };
    let plainly = |part| stops_at(Symbol::Term(part), limit, upper).value() == Some(1);
    let is_plain = match extreme_of(end.term(), !upper, S) {
        Some(either) => either.into_iter().any(plainly),
        None => arms(end.term()).is_some_and(|(_, both)| both.into_iter().all(plainly)),
    };
    if is_plain { terms().bool(true) } else { holds(end) }
}

/// That no part allows a number outside the width, as tightening needs.
pub fn fits<const N: u32>(bounds: &Symbolic<N>) -> Term {
    let any = Symbolic::<N>::unknown(bounds.width);
    let bits = terms().bool(size((bounds.zero | bounds.one).term(), false) <= bounds.width)
        | !any.uhi.below(bounds.zero | bounds.one);
    bits & stops_at(bounds.uhi, Bits::mask(bounds.width), true)
        & stops_at(bounds.slo, any.slo, false)
        & stops_at(bounds.shi, any.shi, true)
}

/// What it is to be in a span, in other words than those of [`Span::contains`].
pub fn has<const N: u32>(span: Span<Unsigned<N>>, x: Term) -> Term {
    let x = Unsigned::holding(x);
    let (from, to) = (!x.below(span.low), !span.high.below(x));
    span.high.below(span.low).ite(from | to, from & to)
}

/// Bounds that are compared as they are written, where comparing symbols would branch.
struct Written<const N: u32>(Symbolic<N>);

impl<const N: u32> PartialEq for Written<N> {
    fn eq(&self, other: &Self) -> bool {
        let parts = |Bounds { zero, one, ulo, uhi, slo, shi, width, sparse }: Symbolic<N>| {
            ([zero, one, ulo, uhi].map(Symbol::term), [slo, shi].map(Symbol::term), width, sparse)
        };
        parts(self.0) == parts(other.0)
    }
}

/// A proof about some inputs.
pub struct Subject {
    /// It knows that each has its member.
    pub proof: Proof,
    /// It knows only that each is ordered: the bounds of poison have no member, and must not panic.
    pub safety: Proof,
}

impl Subject {
    pub fn new<const N: u32>(what: impl std::fmt::Display, inputs: &[Input]) -> Subject {
        let widths: Vec<_> = inputs.iter().map(|it| format!("i{}", it.member.width())).collect();
        let of = if inputs.is_empty() { "" } else { " of " };
        let mut proof = Proof::new(format!("{what}{of}{} in {N} bits", widths.join(", ")));
        let mut safety = Proof::new(format!("{}, not panicking", proof.name));
        for input in inputs {
            proof.members.push(input.member);
            proof.assume(input.holds(input.member));
            safety.assume(input.is_ordered());
        }
        Subject { proof, safety }
    }

    pub fn defined(mut self, defined: Term) -> Subject {
        self.proof.defined = Some(defined);
        self
    }

    /// Runs `function` down each path, and shows that it panics on none.
    pub fn explore<T>(&self, function: impl Fn() -> T) -> Tree<T> {
        DUTIES.take();
        let tree = explore(function);
        let mut done = rustc_hash::FxHashSet::default();
        for duty in DUTIES.take() {
            if !done.contains(&duty) {
                self.safety.show(&duty.0, duty.1);
                done.insert(duty);
            }
        }
        tree
    }

    /// Shows that each formula that `function` gives is true where it gives it.
    pub fn shows(&self, function: impl Fn() -> Option<Term>) {
        let tree = self.explore(function).map(|&goal| goal);
        for (path, goal) in tree.paths() {
            goal.inspect(|&goal| self.proof.show(&path, goal));
        }
    }

    /// Shows that the bounds that `function` gives hold `x`.
    pub fn bounds<const N: u32>(&self, x: Term, function: impl Fn() -> Symbolic<N>) {
        self.bounds_by_parts(x, function, |_, _| {});
    }

    /// The same, where `steps` may add to the proof of each claim.
    pub fn bounds_by_parts<const N: u32>(
        &self,
        x: Term,
        function: impl Fn() -> Symbolic<N>,
        steps: impl Fn(&mut Proof, &mut Claim),
    ) {
        let tree = self.explore(function).map(|&it| Written(it));
        for (path, &goal) in tree.map(|it| fits(&it.0)).paths() {
            goal.conjuncts().into_iter().for_each(|goal| self.safety.show(&path, goal));
        }
        let (tree, mut done) = (tree.map(|it| claims(&it.0, x)), Vec::new());
        for claim in tree.paths().into_iter().flat_map(|it| it.1) {
            if done.contains(&claim) {
                continue;
            }
            done.push(claim);
            let made = tree.map(|claims| claims.contains(claim));
            for (path, _) in made.paths().into_iter().filter(|it| *it.1) {
                let conditions = path.iter().chain(&claim.conditions);
                let conditions = conditions.flat_map(|it| it.conjuncts()).collect();
                let mut claim = Claim { conditions, ..claim.clone() };
                let mut proof = self.proof.clone();
                proof.name += match claim.part {
                    Part::Bits(..) => ", in its bits",
                    Part::Unsigned => ", in its unsigned range",
                    Part::Signed => ", in its signed range",
                    Part::Sparse => ", in being a power of two",
                };
                steps(&mut proof, &mut claim);
                proof.show(&claim.conditions, claim.goal);
            }
        }
    }
}
