//! Formulas over bit-vectors of unknown widths. A condition is a vector of one bit.
//!
//! Equal terms are one term, and operands have lower ids than their users. At any widths, the
//! operators mean what they mean in SMT-LIB, so all are total.

mod build;
mod instance;
mod powers;
mod ring;
mod simplify;

use std::cell::{Cell, RefCell};

use ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::widths::{Width, Widths};

/// Past this many terms, or steps in making them, nothing is simplified: some rewrites double a term.
const MAX_TERMS: usize = 60_000;
const MAX_STEPS: u32 = 3_000_000;

/// What a term computes from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// This number, wrapped. True is -1.
    Const(i128),
    Var(u32),
    /// The sign bit alone.
    Least,
    /// That width as a number, wrapped.
    Count(Width),
    /// Whether the first width, as an unsigned number, fits in the second.
    Fits(Width, Width),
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
    /// The casts are between widths that are known to differ.
    ZExt,
    SExt,
    Trunc,
    /// Whether `add`, `sub`, `mul` or `shl` breaks `nsw`, or else `nuw`.
    Wraps(Op, bool),
    Ctlz,
    Cttz,
    Ctpop,
    BSwap,
    BitReverse,
}

impl Kind {
    /// Whether it multiplies or divides.
    pub fn is_product(self) -> bool {
        use Kind::*;
        matches!(self, Mul | UDiv | URem | SDiv | SRem | Wraps(Op::Mul, _))
    }

    /// Whether its second operand is an amount to shift by.
    pub fn is_shift(self) -> bool {
        matches!(self, Kind::Shl | Kind::LShr | Kind::AShr | Kind::Wraps(Op::Shl, _))
    }

    pub fn counts_bits(self) -> bool {
        matches!(self, Kind::Ctlz | Kind::Cttz | Kind::Ctpop)
    }

    pub fn is_gate(self) -> bool {
        matches!(self, Kind::Not | Kind::And | Kind::Or | Kind::Xor)
    }
}

/// The least width that holds a number as a signed one.
pub fn bits(value: i128) -> u32 {
    129 - (value ^ value >> 127).leading_zeros()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    kind: Kind,
    width: Width,
    arity: u8,
    args: [Id; 3],
}

/// A term apart from its store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

/// The store that terms live in. What it simplifies, it does for all the widths that it describes.
pub struct Terms {
    pub widths: Widths,
    pub simplifies: bool,
    nodes: RefCell<Vec<Node>>,
    ids: RefCell<FxHashMap<Node, Id>>,
    /// New variables are numbered downward, apart from those that their makers number.
    last_fresh: Cell<u32>,
    steps: Cell<u32>,
}

impl Terms {
    pub fn new(widths: Widths) -> Terms {
        let (nodes, ids, steps) = Default::default();
        Terms { widths, simplifies: true, nodes, ids, last_fresh: Cell::new(u32::MAX), steps }
    }

    fn intern(&self, kind: Kind, width: Width, operands: &[Term<'_>]) -> Term<'_> {
        let args = std::array::from_fn(|at| operands.get(at).map_or(Id(0), |it| it.id));
        let (node, mut nodes) =
            (Node { kind, width, arity: operands.len() as u8, args }, self.nodes.borrow_mut());
        let new = Id(nodes.len() as u32);
        let id = *self.ids.borrow_mut().entry(node).or_insert(new);
        nodes.extend((id == new).then_some(node));
        self.get(id)
    }

    #[cfg(test)]
    pub fn unsimplified(&self, kind: Kind, width: Width, operands: &[Term<'_>]) -> Term<'_> {
        self.intern(kind, width, operands)
    }

    pub fn get(&self, id: Id) -> Term<'_> {
        Term { terms: self, id }
    }

    pub fn is_full(&self) -> bool {
        self.nodes.borrow().len() > MAX_TERMS || self.steps.get() > MAX_STEPS
    }

    pub fn constant(&self, width: Width, value: i128) -> Term<'_> {
        let value = if width == Width::BOOL { -(value & 1) } else { value };
        self.intern(Kind::Const(value), width, &[])
    }

    pub fn bool(&self, value: bool) -> Term<'_> {
        self.constant(Width::BOOL, value.into())
    }

    pub fn var(&self, width: Width, number: u32) -> Term<'_> {
        self.intern(Kind::Var(number), width, &[])
    }

    pub fn fresh(&self, width: Width) -> Term<'_> {
        self.var(width, self.last_fresh.replace(self.last_fresh.get() - 1))
    }

    /// The width `of`, as a number in `width`; and whether it fits there.
    pub fn count(&self, width: Width, of: Width) -> (Term<'_>, Term<'_>) {
        let fits = match self.widths.order(of, width) {
            _ if of == Width::BOOL => return (self.constant(width, 1), self.bool(true)),
            Some(order) if order.is_le() => self.bool(true),
            _ => self.intern(Kind::Fits(of, width), Width::BOOL, &[]),
        };
        // Only 1 fits in one bit.
        let in_one_bit = (width == Width::BOOL).then(|| self.bool(true));
        (in_one_bit.unwrap_or_else(|| self.intern(Kind::Count(of), width, &[])), fits)
    }

    pub fn all<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().reduce(|a, b| a & b).unwrap_or_else(|| self.bool(true))
    }

    pub fn any<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().reduce(|a, b| a | b).unwrap_or_else(|| self.bool(false))
    }
}

/// A formula or a value.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    pub terms: &'t Terms,
    pub id: Id,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl std::hash::Hash for Term<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.id.0);
    }
}

#[cfg(test)]
impl std::fmt::Debug for Term<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind() {
            Kind::Const(value) => write!(f, "{value}"),
            Kind::Var(number) => write!(f, "v{}:{}", number as i32, self.width().0),
            kind => {
                write!(f, "({kind:?}")?;
                self.args().try_for_each(|arg| write!(f, " {arg:?}"))?;
                f.write_str(")")
            }
        }
    }
}

impl<'t> Term<'t> {
    fn node(self) -> Node {
        self.terms.nodes.borrow()[self.id.0 as usize]
    }

    pub fn kind(self) -> Kind {
        self.node().kind
    }

    pub fn width(self) -> Width {
        self.node().width
    }

    pub fn is_bool(self) -> bool {
        self.width() == Width::BOOL
    }

    /// The least that its width may be.
    pub fn least_width(self) -> u32 {
        self.terms.widths.least(self.width())
    }

    pub fn arg(self, index: usize) -> Term<'t> {
        self.terms.get(self.node().args[index])
    }

    pub fn args(self) -> impl DoubleEndedIterator<Item = Term<'t>> + Clone {
        let Node { args, arity, .. } = self.node();
        (0..usize::from(arity)).map(move |at| self.terms.get(args[at]))
    }

    /// The number that a constant wraps.
    pub fn value(self) -> Option<i128> {
        if let Kind::Const(value) = self.kind() { Some(value) } else { None }
    }

    /// Its unsigned value, if that is the same at every width.
    pub fn unsigned(self) -> Option<i128> {
        self.value().filter(|&value| value >= 0 && bits(value) - 1 <= self.least_width())
    }

    /// Its signed value, if that is the same at every width.
    pub fn signed(self) -> Option<i128> {
        self.value().filter(|&value| bits(value) <= self.least_width())
    }

    /// A width and a number, if its unsigned value is that width less that number.
    pub fn as_count(self) -> Option<(Width, u32)> {
        let (count, less) = match self.kind() {
            Kind::Add => (self.arg(0), u32::try_from(self.arg(1).value()?.checked_neg()?).ok()?),
            _ => (self, 0),
        };
        let (Kind::Count(of), widths) = (count.kind(), &self.terms.widths) else { return None };
        (widths.order(of, self.width())?.is_le() && less <= widths.least(of)).then_some((of, less))
    }

    pub fn is_false(self) -> bool {
        self.value() == Some(0)
    }

    pub fn is_var(self) -> bool {
        matches!(self.kind(), Kind::Var(_))
    }

    /// This term and all beneath it, operands first.
    pub fn parts(self) -> Vec<Term<'t>> {
        let (mut found, mut open) = (FxHashSet::default(), vec![self]);
        while let Some(part) = open.pop() {
            if found.insert(part.id) {
                open.extend(part.args());
            }
        }
        let mut ids: Vec<_> = found.into_iter().collect();
        ids.sort_unstable();
        ids.into_iter().map(|id| self.terms.get(id)).collect()
    }

    /// The same operation on other operands.
    pub fn with_args(self, change: impl FnMut(Term<'t>) -> Term<'t>) -> Term<'t> {
        let args: Vec<_> = self.args().map(change).collect();
        if self.args().eq(args.iter().copied()) {
            return self;
        }
        Term::apply(self.kind(), self.width(), &args)
    }

    /// This term with each key of `new` replaced by its value. `new` gains what has been done.
    pub fn replace(self, new: &mut FxHashMap<Term<'t>, Term<'t>>) -> Term<'t> {
        if let Some(&known) = new.get(&self) {
            return known;
        }
        let result = self.with_args(|arg| arg.replace(new));
        new.insert(self, result);
        result
    }

    /// Conditions that all hold exactly if this one does.
    pub fn conjuncts(self) -> Vec<Term<'t>> {
        let (mut found, mut seen, mut open) =
            (Vec::new(), FxHashSet::default(), vec![(self, true)]);
        while let Some((next, truth)) = open.pop() {
            match (next.kind(), truth) {
                _ if !seen.insert((next, truth)) => {}
                (Kind::Not, _) => open.push((next.arg(0), !truth)),
                (Kind::And, true) | (Kind::Or, false) => {
                    open.extend(next.args().rev().map(|arg| (arg, truth)));
                }
                _ => found.push(if truth { next } else { !next }),
            }
        }
        found
    }

    /// Conditions of which one holds exactly if this one does.
    pub fn disjuncts(self) -> Vec<Term<'t>> {
        (!self).conjuncts().into_iter().map(std::ops::Not::not).collect()
    }

    /// For each part, whether this condition may gain by its being false, and by its being true.
    pub fn polarities(self) -> FxHashMap<Term<'t>, [bool; 2]> {
        let mut found = FxHashMap::from_iter([(self, [false, true])]);
        for part in self.parts().into_iter().rev() {
            let [no, yes] = found[&part];
            let own = match part.kind() {
                Kind::Not if part.is_bool() => [yes, no],
                Kind::And | Kind::Or if part.is_bool() => [no, yes],
                _ => [true; 2],
            };
            for arg in part.args() {
                let theirs = found.entry(arg).or_default();
                *theirs = [theirs[0] | own[0], theirs[1] | own[1]];
            }
        }
        found
    }
}
