//! Constant expressions, spelt as near to a rule's as Rust allows. `None` is undefined.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use ops::{Analysis, Flags, Lane, Op, Operation, Pred, Type, TypeSet};

use super::target::Inst;
use crate::require::require;

/// A scalar constant. Beside one, a literal needs no type.
#[derive(Clone, Copy)]
pub struct Const(pub(super) ops::Const);

/// An integer that takes its type from where it stands.
#[derive(Clone, Copy)]
pub enum Literal {
    /// This number, wrapped.
    Int(i32),
    /// The sign bit alone.
    Min,
    /// All bits but the sign.
    Max,
}

/// An operand of a constant expression.
pub trait Number: Copy {
    /// Its type, unless it is a literal.
    #[inline(always)]
    fn own_type(self) -> Option<Type> {
        None
    }

    /// Its value, where a literal is of type `ty`.
    fn at(self, ty: Type) -> ops::Const;
}

impl Number for Const {
    #[inline(always)]
    fn own_type(self) -> Option<Type> {
        Some(self.0.ty())
    }

    #[inline(always)]
    fn at(self, _: Type) -> ops::Const {
        self.0
    }
}

impl Number for bool {
    #[inline(always)]
    fn own_type(self) -> Option<Type> {
        Some(Type::BOOL)
    }

    #[inline(always)]
    fn at(self, _: Type) -> ops::Const {
        ops::Const::bool(self)
    }
}

impl Number for i32 {
    #[inline(always)]
    fn at(self, ty: Type) -> ops::Const {
        ops::Const::int(ty, self.into())
    }
}

impl Number for Literal {
    #[inline]
    fn at(self, ty: Type) -> ops::Const {
        match self {
            Literal::Int(value) => value.at(ty),
            Literal::Min => ops::Const::sign_bit(ty),
            Literal::Max => !ops::Const::sign_bit(ty),
        }
    }
}

/// A literal or a truth as a constant of `ty`.
#[inline]
pub fn int(ty: Type, value: impl Number) -> Const {
    Const(value.at(ty))
}

/// The same for a literal of more than 32 bits.
pub fn wide(ty: Type, value: i128) -> Const {
    Const(ops::Const::int(ty, value))
}

/// `value` as a float of `ty`, if that holds it exactly.
pub fn float(ty: Type, value: f64) -> Option<Const> {
    ops::Const::from_double(ty, value.to_bits()).map(Const)
}

/// The same for a NaN, as the bits of a double: a machine may change those of an `f64`.
pub fn nan(ty: Type, bits: u64) -> Option<Const> {
    ops::Const::from_double(ty, bits).map(Const)
}

/// A width or a number of lanes as a constant of `ty`, if it fits.
#[inline(never)]
pub fn count(ty: Type, count: u32) -> Option<Const> {
    ops::Const::count(ty, count).map(Const)
}

/// The integer type of this width, if it is in `set`.
#[inline(never)]
pub fn int_type(width: Const, set: &TypeSet) -> Option<Type> {
    require((1..=128).contains(&width.0.bits()))?;
    Some(Type::int(width.0.bits() as u32)).filter(|&ty| set.contains(ty))
}

macro_rules! orders {
    ($(#[$inline:meta] $read:ident: $($name:ident $order:tt),*;)*) => {$($(
        #[doc = concat!("The compare `", stringify!($name), "`.")]
        #[$inline]
        pub fn $name(self, other: impl Number) -> bool {
            self.0.$read() $order other.at(self.ty()).$read()
        }
    )*)*};
}

impl Const {
    orders! {
        #[inline] bits: ult <, ule <=, ugt >, uge >=;
        #[inline(never)] signed: slt <, sle <=, sgt >, sge >=;
    }

    /// Compares by any integer predicate.
    #[inline(never)]
    pub fn is(self, pred: Pred, other: impl Number) -> bool {
        self.0.is(pred, other.at(self.ty()))
    }

    /// The type.
    #[inline(always)]
    pub fn ty(self) -> Type {
        self.0.ty()
    }

    /// The width of an integer, in its own type.
    #[inline]
    pub fn width(self) -> Const {
        int(self.ty(), self.0.width() as i32)
    }

    /// Whether any bit is set.
    #[inline]
    pub fn is_true(self) -> bool {
        self.0.is_true()
    }

    /// The place of the highest set bit.
    pub fn log2(self) -> Option<Const> {
        self.0.log2().map(Const)
    }

    /// What an analysis says of it.
    pub fn bound(self, analysis: Analysis) -> Const {
        Const(analysis.of(self.0))
    }

    /// As one lane of a vector.
    #[inline]
    pub fn lane(self) -> Lane {
        Lane::Bits(self.0.bits())
    }
}

/// Compares bits, of floats too.
impl<N: Number> PartialEq<N> for Const {
    #[inline]
    fn eq(&self, other: &N) -> bool {
        self.0.bits() == other.at(self.ty()).bits()
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<N: Number> $trait<N> for Const {
            type Output = Const;
            #[inline]
            fn $method(self, other: N) -> Const {
                Const(self.0.$method(other.at(self.ty())))
            }
        }
        operators!(@after $trait $method i32);
        operators!(@after $trait $method Literal);
    )*};
    (@after $trait:ident $method:ident $literal:ty) => {
        impl $trait<Const> for $literal {
            type Output = Const;
            #[inline]
            fn $method(self, other: Const) -> Const {
                Const(self.at(other.ty()).$method(other.0))
            }
        }
    };
}

operators!(Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Const {
    type Output = Const;
    #[inline]
    fn not(self) -> Const {
        Const(!self.0)
    }
}

impl Neg for Const {
    type Output = Const;
    #[inline]
    fn neg(self) -> Const {
        Const(-self.0)
    }
}

/// The operands of an operation on constants.
pub trait Numbers {
    /// Shows them to `apply`. Literals take the type of the first that has one.
    fn typed<R>(self, apply: impl FnOnce(&[ops::Const]) -> Option<R>) -> Option<R>;
}

macro_rules! numbers {
    ($($name:ident $index:tt),*) => {
        impl<$($name: Number),*> Numbers for ($($name,)*) {
            #[inline(always)]
            fn typed<R>(self, apply: impl FnOnce(&[ops::Const]) -> Option<R>) -> Option<R> {
                let ty = None$(.or(self.$index.own_type()))*?;
                apply(&[$(self.$index.at(ty)),*])
            }
        }
    };
}

numbers!(A 0);
numbers!(A 0, B 1);
numbers!(A 0, B 1, C 2);

/// What an operation on constants comes to. Unless it is given a type, that is `i1` for a compare,
/// and otherwise the first operand's.
#[inline(never)]
pub fn fold<T: Numbers>(inst: Inst<T>) -> Option<Const> {
    inst.operands.typed(|operands| match (operands, inst.ty, inst.operation) {
        // These are most of what rules compute.
        (&[only], Some(ty), Operation { op: Op::Trunc | Op::ZExt, flags: Flags::NONE, .. }) => {
            Some(Const(ops::Const::new(ty, only.bits())))
        }
        (
            &[value, by],
            None,
            Operation { op: op @ (Op::Shl | Op::LShr), flags: Flags::NONE, .. },
        ) => {
            require(by.bits() < value.width().into())?;
            let bits =
                if op == Op::Shl { value.bits() << by.bits() } else { value.bits() >> by.bits() };
            Some(Const(ops::Const::new(value.ty(), bits)))
        }
        (&[value, poisons], None, Operation { op: Op::Ctlz, .. }) if !poisons.is_true() => {
            let zeros = value.bits().leading_zeros() - (128 - value.width());
            Some(Const(ops::Const::new(value.ty(), zeros.into())))
        }
        _ => evaluate(inst.operation, inst.ty, operands),
    })
}

#[inline(never)]
fn evaluate(operation: Operation, ty: Option<Type>, operands: &[ops::Const]) -> Option<Const> {
    let usual = if operation.op.is_compare() { Type::BOOL } else { operands[0].ty() };
    ops::Const::fold(operation, ty.unwrap_or(usual), operands).map(Const)
}
