//! The vocabulary of `ops`, as Rust expressions.

use std::fmt::Debug;

use ops::{Fact, Flags, Kind, Lanes, Op, Pred, PredSet, Type, TypeSet};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// `kind::value`, for a value whose `Debug` form is its name.
pub(super) fn path(kind: &str, value: impl Debug) -> TokenStream {
    let (kind, name) = (format_ident!("{kind}"), format_ident!("{}", format!("{value:?}")));
    quote!(#kind::#name)
}

pub(super) fn op(op: Op) -> TokenStream {
    path("Op", op)
}

pub(super) fn pred(pred: Pred) -> TokenStream {
    path("Pred", pred)
}

pub(super) fn pred_set(set: PredSet) -> TokenStream {
    let members = set.iter().map(pred);
    quote!(const { PredSet::of(&[#(#members),*]) })
}

pub(super) fn flags(flags: Flags) -> TokenStream {
    let mut each = flags.iter_names().map(|(name, _)| format_ident!("{name}"));
    let first = each.next().unwrap_or_else(|| format_ident!("NONE"));
    quote!(Flags::#first #(| Flags::#each)*)
}

/// An `Operation` with flags that are given as code, if it has any.
pub(super) fn operation(
    of: Op,
    pred: Option<TokenStream>,
    with: Option<TokenStream>,
) -> TokenStream {
    let (of, with) = (op(of), with.unwrap_or_else(|| flags(Flags::NONE)));
    match pred {
        Some(pred) => quote!(Operation::compare(#pred, #with)),
        None => quote!(#of.with(#with)),
    }
}

pub(super) fn fact(fact: Fact) -> TokenStream {
    match fact {
        Fact::NoWrap(of, with) => {
            let (of, with) = (op(of), flags(with));
            quote!(Fact::NoWrap(#of, #with))
        }
        Fact::Implies(given, then) => quote!(Fact::Implies(#given, #then)),
        _ => path("Fact", fact),
    }
}

pub(super) fn int(value: impl Into<i128>) -> TokenStream {
    let value: i128 = value.into();
    let (sign, digits) =
        ((value < 0).then(|| quote!(-)), Literal::u128_unsuffixed(value.unsigned_abs()));
    quote!(#sign #digits)
}

pub(super) fn hex(value: impl Into<u128>) -> TokenStream {
    syn::LitInt::new(&format!("{:#x}", value.into()), Span::call_site()).into_token_stream()
}

/// An integer or float type.
pub(super) fn scalar(ty: Type) -> TokenStream {
    let width = int(ty.width());
    match ty.kind() {
        _ if ty == Type::BOOL => quote!(Type::BOOL),
        Kind::Float => quote!(Type::float(#width)),
        _ => quote!(Type::int(#width)),
    }
}

pub(super) fn lanes(lanes: Lanes) -> TokenStream {
    let count = Literal::usize_unsuffixed(lanes.count());
    match (lanes.is_vector(), lanes.is_scalable()) {
        (false, _) => quote!(Lanes::SCALAR),
        (true, false) => quote!(Lanes::fixed(#count)),
        (true, true) => quote!(Lanes::scalable(#count)),
    }
}

pub(super) fn type_set(set: TypeSet) -> TokenStream {
    let narrowest = set.ints.trailing_zeros() + 1;
    match set {
        TypeSet::INT => quote!(TypeSet::INT),
        TypeSet::FLOAT => quote!(TypeSet::FLOAT),
        TypeSet::PTR => quote!(TypeSet::PTR),
        TypeSet::ANY => quote!(TypeSet::ANY),
        _ if set == TypeSet::ints_from(narrowest) => {
            let narrowest = int(narrowest);
            quote!(const { TypeSet::ints_from(#narrowest) })
        }
        TypeSet { ints, floats, ptrs } => {
            let (ints, floats, ptrs) = (hex(ints), hex(floats), hex(ptrs));
            quote!(TypeSet { ints: #ints, floats: #floats, ptrs: #ptrs })
        }
    }
}
