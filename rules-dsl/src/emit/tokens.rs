//! The vocabulary of `ops`, as Rust expressions.

use std::fmt::Debug;

use ops::{Fact, Flags, Lanes, Op, Pred, PredSet};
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
    format_ident!("{}", format!("{pred:?}")).into_token_stream()
}

/// A pattern.
pub(super) fn pred_set(set: PredSet) -> TokenStream {
    let members = set.iter().map(pred);
    quote!(#(#members)|*)
}

pub(super) fn flags(flags: Flags) -> TokenStream {
    let groups = [("FAST", Flags::FAST), ("LICENCES", Flags::LICENCES)];
    let group = groups.into_iter().find(|&(_, group)| flags.contains(group));
    let rest = group.map_or(flags, |(_, group)| flags - group);
    let names = group.into_iter().chain(rest.iter_names()).map(|(name, _)| name);
    let names = names.map(|name| format_ident!("{name}"));
    if flags.is_empty() { quote!(Flags::NONE) } else { quote!(#(#names)|*) }
}

pub(super) fn fact(fact: Fact) -> TokenStream {
    match fact {
        Fact::NoWrap(of, with) => {
            let (of, with) = (op(of), flags(with));
            quote!(Fact::NoWrap(#of, #with))
        }
        Fact::Compare(pred) => {
            let pred = path("Pred", pred);
            quote!(Fact::Compare(#pred))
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

/// A double that is no NaN.
pub(super) fn double(value: f64) -> TokenStream {
    let sign = value.is_sign_negative().then(|| quote!(-));
    if value.is_infinite() {
        return quote!(#sign f64::INFINITY);
    }
    let digits = syn::LitFloat::new(&format!("{:?}", value.abs()), Span::call_site());
    quote!(#sign #digits)
}

pub(super) fn lanes(lanes: Lanes) -> TokenStream {
    let count = Literal::usize_unsuffixed(lanes.count());
    match (lanes.is_vector(), lanes.is_scalable()) {
        (false, _) => quote!(Lanes::SCALAR),
        (true, false) => quote!(Lanes::fixed(#count)),
        (true, true) => quote!(Lanes::scalable(#count)),
    }
}
