//! Rust names for what authors have named, which may be any text.

use std::collections::HashMap;

use proc_macro2::Ident;
use quote::format_ident;

/// What generated code itself uses, and words that are reserved only in some editions.
const RESERVED: [&str; 12] = [
    "keep",
    "int_type",
    "same_size",
    "cx",
    "apply",
    "require",
    "fold",
    "args",
    "root",
    "may",
    "rules",
    "gen",
];

/// The names given out in one scope, each with the last number tried after it.
#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    /// A new name in snake case, as near to `wanted` as can be.
    pub fn fresh(&mut self, wanted: &str, fallback: &str) -> Ident {
        let words = wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
        let mut stem = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert_str(0, fallback);
        }
        if RESERVED.contains(&stem.as_str()) || syn::parse_str::<Ident>(&stem).is_err() {
            stem.push('_');
        }
        let mut name = stem.clone();
        while self.0.contains_key(&name) {
            let number = self.0.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{}_{number}", stem.trim_end_matches('_'));
        }
        self.0.insert(name.clone(), 1);
        format_ident!("{name}")
    }
}
