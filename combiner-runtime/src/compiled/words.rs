//! The words of the rule language that generated code uses as they are.

#![allow(missing_docs, reason = "each means what it does in a rule")]

use ops::{Flags, Lane, Lanes, Pred, PredFn, Type};

use super::constant::Literal;

macro_rules! constants {
    ($of:ident: $($name:ident)*) => { $(pub const $name: $of = $of::$name;)* };
}

constants!(Flags: INBOUNDS NUSW NUW NSW EXACT DISJOINT NNEG SAMESIGN RANGE);
constants!(Flags: REASSOC NNAN NINF NSZ ARCP CONTRACT AFN LICENCES FAST);
constants!(Pred: EQ NE UGT UGE ULT ULE SGT SGE SLT SLE);
constants!(Pred: FFALSE FOEQ FOGT FOGE FOLT FOLE FONE FORD FUNO FUEQ FUGT FUGE FULT FULE FUNE FTRUE);

pub const INT_MIN: Literal = Literal::Min;
pub const INT_MAX: Literal = Literal::Max;
pub const POISON: Lane = Lane::Poison;
pub const UNDEF: Lane = Lane::Undef;

macro_rules! functions {
    ($($name:ident($($pred:ident),*) $function:ident;)*) => {$(
        #[inline]
        pub fn $name($($pred: Pred),*) -> Option<Pred> {
            PredFn::$function.apply(&[$($pred),*])
        }
    )*};
}

functions! {
    unsigned(p) Unsigned;
    signed(p) Signed;
    strict(p) Strict;
    nonstrict(p) NonStrict;
    ordered(p) Ordered;
    unordered(p) Unordered;
    integer(p) Integer;
    both(p, q) Both;
    either(p, q) Either;
}

#[inline]
pub fn swapped(p: Pred) -> Pred {
    p.swapped()
}

#[inline]
pub fn inverse(p: Pred) -> Pred {
    p.inverse()
}

/// Whether two types hold as many bits.
pub fn same_size(a: Type, b: Type) -> bool {
    a.size() == b.size() && a.lanes().is_scalable() == b.lanes().is_scalable()
}

/// Whether it is a vector that is not scalable and has one of these lengths.
pub fn has_length(lanes: Lanes, lengths: &[usize]) -> bool {
    is_fixed(lanes) && lengths.contains(&lanes.count())
}

/// Whether it is a vector that is not scalable.
pub fn is_fixed(lanes: Lanes) -> bool {
    lanes.is_vector() && !lanes.is_scalable()
}
