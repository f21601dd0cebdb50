//! Rust names for what authors have named, which may be any text.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use ops::{Fact, Op, PredFn};
use proc_macro2::Ident;
use quote::format_ident;

/// What generated code itself uses, and a word that is reserved only in some editions.
static RESERVED: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let own = "plan find require fold count float nan int int_type wide condition free neg not splat \
               vector same_size is_fixed has_length gen negated inverted narrowed widened demanded";
    let ops = Op::ALL.iter().filter(|op| op.is_computed()).map(|op| op.name());
    let words = ops.chain(Fact::ALL.map(|it| it.0)).chain(PredFn::ALL.map(|it| it.0));
    words.chain(own.split(' ')).map(snake_case).collect()
});

/// A word of the rule language as Rust spells it: `isPowerOf2` is `is_power_of_2`.
pub(super) fn snake_case(word: &str) -> String {
    let (mut snake, mut last) = (String::new(), '_');
    for c in word.replace("NaN", "Nan").chars() {
        if last != '_'
            && !last.is_ascii_uppercase()
            && (c.is_ascii_uppercase() || c.is_ascii_digit())
        {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
        last = c;
    }
    snake
}

/// The names given out in one scope, each with the last number tried after it.
#[derive(Default)]
pub(super) struct Names(HashMap<String, usize>);

impl Names {
    /// A new name for a variable, in snake case and as near to `wanted` as can be.
    pub fn fresh(&mut self, wanted: &str, fallback: &str) -> Ident {
        self.numbered(stem(wanted, fallback))
    }

    /// The same for a function, which an automaton's variables must not hide.
    pub fn function(&mut self, wanted: &str) -> Ident {
        let mut stem = stem(wanted, "rule");
        let path = stem.strip_prefix("of_").unwrap_or(&stem);
        let path = path.strip_prefix(['m', 'p', 'r']).unwrap_or(path);
        if path.bytes().all(|letter| matches!(letter, b'a'..=b'd')) {
            stem.push('_');
        }
        self.numbered(stem)
    }

    /// Whether [`Names::fresh`] would have to number it.
    pub fn is_taken(&self, wanted: &str, fallback: &str) -> bool {
        self.0.contains_key(&stem(wanted, fallback))
    }

    fn numbered(&mut self, stem: String) -> Ident {
        let mut name = stem.clone();
        while self.0.contains_key(&name) || RESERVED.contains(&name) {
            let number = self.0.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{}_{number}", stem.trim_end_matches('_'));
        }
        self.0.insert(name.clone(), 1);
        format_ident!("{name}")
    }
}

fn stem(wanted: &str, fallback: &str) -> String {
    let words = wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
        stem.insert_str(0, fallback);
    }
    if RESERVED.contains(&stem) || stem.len() > 1 && syn::parse_str::<Ident>(&stem).is_err() {
        stem.push('_');
    }
    stem
}
