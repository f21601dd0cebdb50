//! Formulas over bit-vectors of 1 to 128 bits. A condition is a vector of one bit.
//!
//! Equal terms are one term, and operands have lower ids than their users. The operators mean
//! what they mean in SMT-LIB, so all are total.

mod build;
mod eval;
pub mod integers;
mod numerals;
mod polynomial;
mod simplify;
pub mod smtlib;
#[cfg(test)]
pub mod tests;

use std::cell::RefCell;
use std::hash::Hash;

use ops::{Op, Type, mask};
use rustc_hash::{FxHashMap, FxHashSet};

pub use eval::{Model, Program, Valuation};

/// The width of a float that is a `bfloat` and then a bit that is ignored, and is 0 in a result.
pub const PADDED_BFLOAT: u32 = 17;

/// The type of the float in a term of this width.
pub fn float_type(width: u32) -> Type {
    if width == PADDED_BFLOAT { Type::BFLOAT } else { Type::float(width) }
}

/// What a term computes from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(u128),
    /// The variable at this place in a [`Model`].
    Var(usize),
    Not,
    And,
    Or,
    Xor,
    Ite,
    Eq,
    Ult,
    Slt,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    Shl,
    LShr,
    AShr,
    /// The high part, then the low part.
    Concat,
    /// The bits from this one up.
    Extract(u32),
    SignExtend,
    /// Whether the exact product does not fit.
    MulOverflows {
        signed: bool,
    },
    /// The high half of the exact product.
    MulHigh {
        signed: bool,
    },
    /// IEEE arithmetic on bits. A NaN result is the positive quiet one with no payload, and a
    /// conversion to an integer gives 0 where the result does not fit.
    Float(Op),
}

impl Kind {
    fn commutes(self) -> bool {
        use Kind::*;
        matches!(self, And | Or | Xor | Eq | Add | Mul | MulOverflows { .. } | MulHigh { .. })
            || matches!(self, Float(Op::FAdd | Op::FMul | Op::Fma))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    kind: Kind,
    width: u32,
    arity: u8,
    args: [u32; 3],
}

/// The store that terms live in.
#[derive(Default)]
pub struct Terms {
    nodes: RefCell<Vec<Node>>,
    ids: RefCell<FxHashMap<Node, u32>>,
    variables: RefCell<Vec<u32>>,
    is_as_written: bool,
}

impl Terms {
    /// A store that computes constants, follows constant conditions and orders operands,
    /// and simplifies nothing else.
    pub fn as_written() -> Terms {
        Terms { is_as_written: true, ..Terms::default() }
    }

    fn intern(&self, kind: Kind, width: u32, operands: &[Term<'_>]) -> Term<'_> {
        debug_assert!((1..=128).contains(&width));
        let mut args = [0; 3];
        args.iter_mut().zip(operands).for_each(|(arg, operand)| *arg = operand.id);
        let node = Node { kind, width, arity: operands.len() as u8, args };
        let id = *self.ids.borrow_mut().entry(node).or_insert_with(|| {
            let mut nodes = self.nodes.borrow_mut();
            nodes.push(node);
            nodes.len() as u32 - 1
        });
        Term { terms: self, id }
    }

    #[cfg(test)]
    pub fn unsimplified(&self, kind: Kind, width: u32, operands: &[Term<'_>]) -> Term<'_> {
        self.intern(kind, width, operands)
    }

    /// The low `width` bits of `bits`.
    pub fn constant(&self, width: u32, bits: u128) -> Term<'_> {
        self.intern(Kind::Const(bits & mask(width)), width, &[])
    }

    pub fn bool(&self, value: bool) -> Term<'_> {
        self.constant(1, value.into())
    }

    /// A new variable.
    pub fn var(&self, width: u32) -> Term<'_> {
        let var = self.intern(Kind::Var(self.variable_count()), width, &[]);
        self.variables.borrow_mut().push(var.id);
        var
    }

    /// Empties the store. No term of it may be used again.
    pub fn clear(&self) {
        let _ = (self.nodes.take(), self.ids.take(), self.variables.take());
    }

    pub fn count(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub fn variable_count(&self) -> usize {
        self.variables.borrow().len()
    }

    pub fn all<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.bool(true), |all, next| all & next)
    }

    pub fn any<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.bool(false), |any, next| any | next)
    }
}

/// A formula or a value.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    pub terms: &'t Terms,
    id: u32,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<'t> Term<'t> {
    fn node(self) -> Node {
        self.terms.nodes.borrow()[self.id as usize]
    }

    pub fn kind(self) -> Kind {
        self.node().kind
    }

    pub fn width(self) -> u32 {
        self.node().width
    }

    pub fn arg(self, index: usize) -> Term<'t> {
        Term { id: self.node().args[index], ..self }
    }

    pub fn args(self) -> impl Iterator<Item = Term<'t>> + Clone {
        let node = self.node();
        node.args.into_iter().take(node.arity.into()).map(move |id| Term { id, ..self })
    }

    pub fn value(self) -> Option<u128> {
        if let Kind::Const(bits) = self.kind() { Some(bits) } else { None }
    }

    pub fn variable(self) -> Option<usize> {
        if let Kind::Var(index) = self.kind() { Some(index) } else { None }
    }

    /// The two terms, in an order that does not depend on which is given first.
    pub fn in_order_with(self, other: Self) -> [Self; 2] {
        if self.id <= other.id { [self, other] } else { [other, self] }
    }

    pub fn is_false(self) -> bool {
        self.value() == Some(0)
    }

    /// This term and all beneath it, operands first.
    pub fn parts(self) -> Vec<Term<'t>> {
        Term::all_parts([self])
    }

    /// These terms and all beneath them, operands first.
    pub fn all_parts(roots: impl IntoIterator<Item = Term<'t>>) -> Vec<Term<'t>> {
        let mut seen = FxHashSet::default();
        let (mut parts, mut next): (Vec<_>, _) =
            (roots.into_iter().filter(|&it| seen.insert(it)).collect(), 0);
        while let Some(&part) = parts.get(next) {
            parts.extend(part.args().filter(|&arg| seen.insert(arg)));
            next += 1;
        }
        parts.sort_unstable_by_key(|part| part.id);
        parts
    }

    /// A hash of these terms that does not depend on which variables they have, or on their store.
    pub fn fingerprint(roots: &[Term<'t>]) -> u128 {
        let parts = Term::all_parts(roots.iter().copied());
        let place = |term: Term<'t>| parts.partition_point(|it| it.id < term.id);
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        for part in &parts {
            (part.variable().is_none().then(|| part.kind()), part.width()).hash(&mut hash);
            part.args().for_each(|arg| place(arg).hash(&mut hash));
        }
        roots.iter().map(|&root| place(root)).collect::<Vec<_>>().hash(&mut hash);
        hash.digest128()
    }

    pub fn variables(self) -> Vec<Term<'t>> {
        self.parts().into_iter().filter(|part| part.variable().is_some()).collect()
    }

    /// This term with the first of each pair replaced by the second, and simplified again.
    pub fn replace(self, pairs: impl IntoIterator<Item = (Term<'t>, Term<'t>)>) -> Term<'t> {
        let mut new: FxHashMap<_, _> = pairs.into_iter().collect();
        for part in self.parts() {
            if !new.contains_key(&part) && part.args().any(|arg| new.contains_key(&arg)) {
                let args: Vec<_> = part.args().map(|arg| *new.get(&arg).unwrap_or(&arg)).collect();
                new.insert(part, Term::apply(part.kind(), part.width(), &args));
            }
        }
        *new.get(&self).unwrap_or(&self)
    }

    /// This term built again from the bottom up, with `change` made to each part.
    pub fn rebuild(self, mut change: impl FnMut(Term<'t>) -> Term<'t>) -> Term<'t> {
        let mut new: FxHashMap<Term<'t>, Term<'t>> = FxHashMap::default();
        for part in self.parts() {
            let args: Vec<_> = part.args().map(|arg| new[&arg]).collect();
            let is_same = part.args().eq(args.iter().copied());
            new.insert(
                part,
                change(if is_same { part } else { Term::apply(part.kind(), part.width(), &args) }),
            );
        }
        new[&self]
    }

    /// Conditions that all hold exactly if this one does.
    pub fn conjuncts(self) -> Vec<Term<'t>> {
        let (mut open, mut found, mut seen) = (vec![self], Vec::new(), FxHashSet::default());
        while let Some(next) = open.pop() {
            match next.kind() {
                _ if !seen.insert(next) => {}
                Kind::And => open.extend([next.arg(1), next.arg(0)]),
                Kind::Not if next.arg(0).kind() == Kind::Or => {
                    open.extend([!next.arg(0).arg(1), !next.arg(0).arg(0)]);
                }
                _ => found.push(next),
            }
        }
        found
    }

    /// Conditions of which one holds exactly if this one does.
    pub fn disjuncts(self) -> Vec<Term<'t>> {
        (!self).conjuncts().into_iter().map(|conjunct| !conjunct).collect()
    }
}
