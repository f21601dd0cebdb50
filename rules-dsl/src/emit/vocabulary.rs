//! Names for the operations, facts and types that the rules use. Each is defined beside them, so
//! `ops` stays the only list of what there is.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ops::{Fact, Kind, Op, Type, TypeSet};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::names::snake_case;
use super::tokens;

/// The definitions so far, by name.
#[derive(Default)]
pub(super) struct Vocabulary(RefCell<BTreeMap<String, TokenStream>>);

impl Vocabulary {
    pub fn definitions(self) -> TokenStream {
        self.0.into_inner().into_values().collect()
    }

    fn define(&self, name: String, definition: impl FnOnce(&Ident) -> TokenStream) -> Ident {
        let ident = format_ident!("{name}");
        self.0.borrow_mut().entry(name).or_insert_with(|| definition(&ident));
        ident
    }

    /// A function of a compare's predicate, and of the operands.
    pub fn op(&self, op: Op) -> Ident {
        self.define(snake_case(op.name()), |name| {
            let (types, args) = generics(op.signature().map_or(0, |it| it.operands.len()));
            let path = tokens::op(op);
            let (pred, operation) = match op.is_compare() {
                true => (Some(quote!(p: Pred,)), quote!(Operation::compare(p, Flags::NONE))),
                false => (None, quote!(#path.with(Flags::NONE))),
            };
            quote! {
                #[inline(always)]
                pub fn #name<#(#types),*>(#pred #(#args: #types),*) -> Inst<(#(#types,)*)> {
                    Inst::new(#operation, (#(#args,)*))
                }
            }
        })
    }

    pub fn fact(&self, fact: Fact) -> Ident {
        self.define(snake_case(fact.name()), |name| {
            let ((types, args), fact) = (generics(fact.arity()), tokens::fact(fact));
            quote! {
                #[inline(always)]
                pub fn #name<#(#types),*>(#(#args: #types),*) -> Claim<(#(#types,)*)> {
                    Claim(#fact, (#(#args,)*))
                }
            }
        })
    }

    /// An integer or float type.
    pub fn scalar(&self, ty: Type) -> Ident {
        if ty == Type::BFLOAT {
            return self
                .define("BF16".into(), |name| quote!(pub const #name: Type = Type::BFLOAT;));
        }
        let (letter, make) = if ty.kind() == Kind::Float { ('F', "float") } else { ('I', "int") };
        self.define(format!("{letter}{}", ty.width()), |name| {
            let (make, width) = (format_ident!("{make}"), tokens::int(ty.width()));
            quote!(pub const #name: Type = Type::#make(#width);)
        })
    }

    /// A reference to a set, named for its members: `I2_TO_64_128`.
    pub fn set(&self, set: TypeSet) -> Ident {
        let kinds = [
            ("INT", 'I', set.ints, TypeSet::INT.ints),
            ("FLOAT", 'F', set.floats.into(), TypeSet::FLOAT.floats.into()),
            ("PTR", 'P', set.ptrs.into(), TypeSet::PTR.ptrs.into()),
        ];
        let named =
            kinds.into_iter().filter(|kind| kind.2 != 0).map(|(all, letter, widths, full)| {
                if widths == full { all.to_owned() } else { format!("{letter}{}", runs(widths)) }
            });
        let name = named.collect::<Vec<_>>().join("_OR_");
        let is_one = set.iter().count() < 2;
        self.define(if is_one { format!("ONLY_{name}") } else { name }, |name| {
            let (ints, floats, ptrs) =
                (tokens::hex(set.ints), tokens::hex(set.floats), tokens::hex(set.ptrs));
            quote!(pub const #name: &TypeSet = &TypeSet { ints: #ints, floats: #floats, ptrs: #ptrs };)
        })
    }
}

fn generics(count: usize) -> (Vec<Ident>, Vec<Ident>) {
    let letters = ('A'..).zip('a'..).take(count);
    letters.map(|(ty, arg)| (format_ident!("{ty}"), format_ident!("{arg}"))).unzip()
}

/// The widths in a mask, with neighbours joined.
fn runs(widths: u128) -> String {
    let widths: Vec<u32> = (1..=128).filter(|width| widths >> (width - 1) & 1 != 0).collect();
    let named = widths.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}_TO_{last}"),
        _ => run[0].to_string(),
    });
    named.collect::<Vec<_>>().join("_")
}
