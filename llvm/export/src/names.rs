//! Identifiers made from a user's words. They hold only ASCII letters, digits and underscores.

use std::collections::HashSet;

/// The capitalised names that a fold's own text has.
const RESERVED: &str = "I Q V Builder Fold APFloat APInt APIntOps CmpInst CmpPredicate Constant \
    ConstantFP ConstantInt ConstantRange FCmpInst FMFSource FPMathOperator FastMathFlags ICmpInst \
    GEPNoWrapFlags GetElementPtrInst Instruction Intrinsic KnownBits MaskedValueIsZero \
    ComputeNumSignBits OverflowResult PoisonValue PossiblyDisjointInst StructType Type \
    UndefValue Value";

/// The most that is kept of a name, which may become a file's.
const LONGEST: usize = 80;

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// Those of a fold's variables.
    pub fn of_a_fold() -> Names {
        Names(RESERVED.split_whitespace().map(String::from).collect())
    }

    /// `wanted`, or that with a number.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let joint = if wanted.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        let numbered = (2..).map(|number| format!("{wanted}{joint}{number}"));
        let mut all = [wanted.to_owned()].into_iter().chain(numbered);
        all.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// `CamelCase`, which is no keyword. No word stays all capitals, as the names of macros are.
pub fn camel(text: &str) -> String {
    let word = |word: &str| {
        let (first, rest) = word.split_at(1);
        let is_mixed = rest.contains(|c: char| c.is_ascii_lowercase());
        first.to_ascii_uppercase() + &if is_mixed { rest.into() } else { rest.to_ascii_lowercase() }
    };
    words(text).map(word).collect::<String>().chars().take(LONGEST).collect()
}

/// The name of a variable.
pub fn variable(text: &str) -> String {
    let name = camel(text);
    let is_shouted = name.len() > 2 && !name.contains(|c: char| c.is_ascii_lowercase());
    match name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        true if is_shouted => name[..1].to_owned() + &name[1..].to_ascii_lowercase(),
        true => name,
        false => format!("Op{name}"),
    }
}

/// `snake_case`, which starts with a letter.
pub fn snake(text: &str) -> String {
    let mut name = words(text).collect::<Vec<_>>().join("_").to_ascii_lowercase();
    name.truncate(LONGEST);
    match name.chars().next() {
        Some('a'..='z') => name,
        Some(_) => format!("rule_{name}"),
        None => "rule".into(),
    }
}
