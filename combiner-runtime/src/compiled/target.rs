//! A rule's target as a Rust expression, such as `sub(y, x).keeping(NSW, r)`.
//!
//! Types are left out where they are the usual ones, and the generator writes any other:
//!
//! - A constant has the root's lanes.
//! - An instruction's *model* is its first operand that has a type, but for a select's condition,
//!   an immediate or an offset. Failing that, it is the root.
//! - A literal has the model's type. An immediate or an offset has the type that it must.
//! - A result of the operands' type has the model's, a compare has the model's lanes, and a pair its
//!   width and lanes. Any other result has the root's type.

use ops::{Flags, Lane, Op, Operation, Slot, Type};

use super::constant::{Const, Literal, Number};
use super::node::{Seen, Value};
use crate::plan::{Term, Terms};
use crate::{Cx, Host};

/// An operation on a tuple of operands.
#[derive(Clone, Copy)]
pub struct Inst<T> {
    pub(super) operation: Operation,
    pub(super) ty: Option<Type>,
    pub(super) operands: T,
}

/// The matched instructions that flags are kept from.
pub trait Flagged {
    /// The flags that they all have.
    fn flags(self) -> Flags;
}

impl<V> Flagged for Seen<V> {
    #[inline(always)]
    fn flags(self) -> Flags {
        self.flags
    }
}

impl<V, const N: usize> Flagged for [Seen<V>; N] {
    #[inline]
    fn flags(self) -> Flags {
        self.iter().fold(Flags::all(), |all, one| all & one.flags)
    }
}

impl<T> Inst<T> {
    /// With no flags, and of the usual type.
    #[inline(always)]
    pub fn new(operation: Operation, operands: T) -> Self {
        Inst { operation, ty: None, operands }
    }

    /// With a result of this type.
    #[inline(always)]
    pub fn to(mut self, ty: Type) -> Self {
        self.ty = Some(ty);
        self
    }

    /// With these flags too.
    #[inline(always)]
    pub fn with(mut self, flags: Flags) -> Self {
        self.operation.flags |= flags;
        self
    }

    /// With those of `flags` that `from` has.
    #[inline(always)]
    pub fn keeping(self, flags: Flags, from: impl Flagged) -> Self {
        self.with(flags & from.flags())
    }
}

/// `xor a, -1`.
#[inline(always)]
pub fn not<A>(a: A) -> Inst<(A, i32)> {
    Inst::new(Op::Xor.with(Flags::NONE), (a, -1))
}

/// `sub 0, a`.
#[inline(always)]
pub fn neg<A>(a: A) -> Inst<(i32, A)> {
    Inst::new(Op::Sub.with(Flags::NONE), (0, a))
}

/// See [`free`].
pub struct Free<T>(Inst<T>);

/// An instruction that must simplify away.
#[inline(always)]
pub fn free<T>(inst: Inst<T>) -> Free<T> {
    Free(inst)
}

/// See [`condition`].
pub struct Condition<V>(Seen<V>);

/// A select's compare as the rule saw it, which is its opposite if the arms were read swapped.
#[inline(always)]
pub fn condition<V>(compare: Seen<V>) -> Condition<V> {
    Condition(compare)
}

/// See [`vector`].
pub struct Vector<const N: usize>(Type, [Lane; N]);

/// The constant with these lanes, or with this one lane throughout.
#[inline(always)]
pub fn vector<const N: usize>(ty: Type, lanes: [Lane; N]) -> Vector<N> {
    Vector(ty, lanes)
}

/// The constant with `value` in every lane.
#[inline]
pub fn splat(ty: Type, value: impl Number) -> Vector<1> {
    Vector(ty, [Lane::Bits(value.at(ty).bits())])
}

/// An operand that has been planned, but for a type that its user may have to give it.
pub enum Piece<V> {
    /// It has its type.
    Term(Term<V>),
    /// It lacks its lanes.
    Const(Const),
    /// It lacks a type.
    Literal(Literal),
    /// Poison or undef, which lacks a type.
    Lane(Lane),
}

/// A part of a target.
pub trait Target<H: Host> {
    /// Plans its instructions, operands first and from left to right.
    fn piece(self, cx: &mut Cx<'_, H>) -> Option<Piece<H::Value>>;
}

macro_rules! leaves {
    ($($leaf:ty: |$it:ident| $piece:expr;)*) => {$(
        impl<H: Host> Target<H> for $leaf {
            #[inline(always)]
            fn piece(self, _: &mut Cx<'_, H>) -> Option<Piece<H::Value>> {
                let $it = self;
                Some($piece)
            }
        }
    )*};
}

leaves! {
    Value<H>: |it| Piece::Term(Term::Old(it.value));
    Term<H::Value>: |it| Piece::Term(it);
    Const: |it| Piece::Const(it);
    bool: |it| Piece::Const(Const(ops::Const::bool(it)));
    i32: |it| Piece::Literal(Literal::Int(it));
    Literal: |it| Piece::Literal(it);
    Lane: |it| Piece::Lane(it);
}

impl<H: Host, const N: usize> Target<H> for Vector<N> {
    #[inline]
    fn piece(self, cx: &mut Cx<'_, H>) -> Option<Piece<H::Value>> {
        Some(Piece::Term(cx.vector(self.0, &self.1)))
    }
}

impl<H: Host> Target<H> for Condition<H::Value> {
    #[inline(never)]
    fn piece(self, cx: &mut Cx<'_, H>) -> Option<Piece<H::Value>> {
        let Seen { value, pred, .. } = self.0;
        cx.condition(value, pred != cx.host.operation(value).pred).map(Piece::Term)
    }
}

/// The operands of an instruction in a target.
pub trait Operands<H: Host>: Sized {
    /// Plans them, and then their user.
    fn plan(user: Inst<Self>, cx: &mut Cx<'_, H>, free: bool) -> Option<Term<H::Value>>;
}

macro_rules! operands {
    ($($name:ident $index:tt),*) => {
        impl<H: Host, $($name: Target<H>),*> Operands<H> for ($($name,)*) {
            #[inline(never)]
            fn plan(user: Inst<Self>, cx: &mut Cx<'_, H>, free: bool) -> Option<Term<H::Value>> {
                let pieces = [$(user.operands.$index.piece(cx)?),*];
                cx.assemble(user.operation, user.ty, &pieces, free)
            }
        }
    };
}

operands!(A 0);
operands!(A 0, B 1);
operands!(A 0, B 1, C 2);
operands!(A 0, B 1, C 2, D 3);

impl<H: Host, T: Operands<H>> Target<H> for Inst<T> {
    #[inline(always)]
    fn piece(self, cx: &mut Cx<'_, H>) -> Option<Piece<H::Value>> {
        Some(Piece::Term(T::plan(self, cx, false)?))
    }
}

impl<H: Host, T: Operands<H>> Target<H> for Free<T> {
    #[inline(always)]
    fn piece(self, cx: &mut Cx<'_, H>) -> Option<Piece<H::Value>> {
        Some(Piece::Term(T::plan(self.0, cx, true)?))
    }
}

impl<H: Host> Cx<'_, H> {
    /// Gives operands and result the types that this module's header describes, and plans the instruction.
    #[inline(never)]
    fn assemble<const N: usize>(
        &mut self,
        operation: Operation,
        ty: Option<Type>,
        pieces: &[Piece<H::Value>; N],
        free: bool,
    ) -> Option<Term<H::Value>> {
        // Most instructions are integer operations on a value and something of its type.
        if let ([Piece::Term(first), second], None, false) = (&pieces[..], ty, free)
            && operation.op <= Op::ICmp
            && !matches!(*first, Term::Old(first) if self.is_constant(first))
        {
            let model = self.type_of(*first);
            let second =
                if let Piece::Term(term) = second { *term } else { self.typed(second, model) };
            let ty =
                if operation.op == Op::ICmp { Type::BOOL.with_lanes(model.lanes()) } else { model };
            return self.step(operation, ty, model, Terms::of(&[*first, second]));
        }
        self.assemble_any(operation, ty, pieces, free)
    }

    #[inline(never)]
    fn assemble_any<const N: usize>(
        &mut self,
        operation: Operation,
        ty: Option<Type>,
        pieces: &[Piece<H::Value>; N],
        free: bool,
    ) -> Option<Term<H::Value>> {
        let (signature, root) = (operation.op.signature()?, self.planned_type());
        let slots: &[Slot; N] = signature.operands.try_into().ok()?;
        let mut model = root;
        for (piece, slot) in pieces.iter().zip(slots) {
            model = match (piece, slot) {
                (_, Slot::Condition | Slot::Immediate(_) | Slot::Offset) => continue,
                (Piece::Term(term), _) => self.type_of(*term),
                (Piece::Const(constant), _) => constant.ty().with_lanes(root.lanes()),
                _ => continue,
            };
            break;
        }
        let mut terms = [Term::New(0); N];
        for (at, piece) in pieces.iter().enumerate() {
            terms[at] = match (piece, slots[at]) {
                (Piece::Term(term), _) => *term,
                (_, Slot::Immediate(width)) => self.typed(piece, Type::int(width)),
                (_, Slot::Offset) => self.typed(piece, Type::int(model.width())),
                (Piece::Const(_), _) => self.typed(piece, root),
                _ => self.typed(piece, model),
            };
        }
        let ty = ty.unwrap_or(match signature.result {
            Slot::T => model,
            Slot::Bool => Type::BOOL.with_lanes(model.lanes()),
            Slot::Pair => model.pair(),
            _ => root,
        });
        if free {
            self.build_free(operation, ty, &terms)
        } else {
            self.build(operation, ty, &terms)
        }
    }

    /// The term for a piece that no instruction uses.
    #[inline(always)]
    pub(super) fn term_like_root(&mut self, piece: &Piece<H::Value>) -> Term<H::Value> {
        match piece {
            Piece::Term(term) => *term,
            _ => self.typed(piece, self.planned_type()),
        }
    }

    /// The term for a piece that takes what it lacks from `ty`.
    #[inline(never)]
    fn typed(&mut self, piece: &Piece<H::Value>, ty: Type) -> Term<H::Value> {
        let (ty, value) = match *piece {
            Piece::Term(term) => return term,
            Piece::Lane(lane) => return self.vector(ty, &[lane]),
            Piece::Const(Const(value)) => (value.ty().with_lanes(ty.lanes()), value),
            Piece::Literal(literal) => (ty, literal.at(ty)),
        };
        Term::Old(self.host.constant(ty, &[Lane::Bits(value.bits())]))
    }
}
