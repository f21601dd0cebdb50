//! A match tree as nested `match` and `if`. Operands are named by their path: `b`, then `ba`, `bb`.

use std::collections::{BTreeMap, BTreeSet};

use ops::{Op, Pred, PredSet};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::tokens;
use crate::tree::{Answer, Path, Question, Tree};

/// What enclosing code has read.
#[derive(Clone)]
struct Scope {
    named: BTreeSet<Path>,
    ops: BTreeMap<Path, Op>,
    /// The compares whose predicates have names.
    preds: BTreeSet<Path>,
}

pub(super) fn emit(root: Op, tree: &Tree, places: &[Ident]) -> TokenStream {
    let (named, ops) = ([Path::new()].into(), [(Path::new(), root)].into());
    let mut scope = Scope { named, ops, preds: BTreeSet::new() };
    let address = (root == Op::Gep).then(|| {
        scope.named.extend((0..4).map(|index| vec![index]));
        quote!(let Some([a, b, c, d]) = cx.peek_address(root) else { return false };)
    });
    let pred = root.is_compare().then(|| scope.read_pred(&Path::new()));
    let tests = block(tree, scope, places);
    quote!(#address #pred #tests)
}

fn name(path: &[usize]) -> Ident {
    let letters: String = path.iter().map(|&index| char::from(b'a' + index as u8)).collect();
    format_ident!("{}", if path.is_empty() { "root" } else { &letters })
}

fn block(tree: &Tree, mut scope: Scope, places: &[Ident]) -> TokenStream {
    let mut code = TokenStream::new();
    for rules in tree.rules.chunk_by(|a, b| a / 64 == b / 64) {
        let (word, rules) =
            (tokens::int(rules[0] as u32 / 64), rules.iter().map(|&at| &places[at]));
        code.extend(quote!(may[#word] |= #(#rules)|*;));
    }
    for (test, answers) in &tree.branches {
        code.extend(scope.read(&test.path));
        let value = name(&test.path);
        if matches!(test.question, Question::Pred | Question::PredIn(_)) {
            code.extend(scope.read_pred(&test.path));
        }
        let pred = format_ident!("{value}_pred");
        let asked = match &test.question {
            Question::Op => quote!(cx.op(#value)),
            Question::Pred => quote!(#pred),
            Question::IsVariable => quote!(!cx.is_constant(#value)),
            Question::IsAddress => quote!(cx.peek_address(#value).is_some()),
            Question::Int => quote!(cx.peek_int(#value)),
            Question::IsBool => quote!(cx.is_bool(#value)),
            Question::IsUndefined => quote!(cx.is_undefined(#value)),
            Question::Kind => quote!(cx.ty(#value).kind()),
            Question::Same(other) => {
                code.extend(scope.read(other));
                let other = name(other);
                quote!(#value == #other)
            }
            Question::PredIn(set) => {
                let set = tokens::pred_set(PredSet(*set));
                quote!((#set).contains(#pred))
            }
        };
        let arm = |(&answer, below): (&Answer, &Tree)| {
            let mut inner = scope.clone();
            if let Answer::Op(op) = answer {
                inner.ops.insert(test.path.clone(), op);
            }
            (pattern(answer), block(below, inner, places))
        };
        let (patterns, blocks): (Vec<_>, Vec<_>) = answers.iter().map(arm).unzip();
        code.extend(match &patterns[..] {
            [None] => quote!(if #asked { #(#blocks)* }),
            [only] => quote!(if let #only = #asked { #(#blocks)* }),
            _ => quote!(match #asked { #(#patterns => { #blocks })* _ => {} }),
        });
    }
    code
}

fn pattern(answer: Answer) -> Option<TokenStream> {
    match answer {
        Answer::Op(op) => Some(tokens::op(op)),
        Answer::Pred(code) => Pred::from_code(code).map(tokens::pred),
        Answer::Int(value) => {
            let value = tokens::int(value);
            Some(quote!(Some(#value)))
        }
        Answer::Kind(kind) => Some(tokens::path("Kind", kind)),
        Answer::Yes => None,
    }
}

impl Scope {
    /// Names the predicate of the compare at `path`, unless it has a name.
    fn read_pred(&mut self, path: &Path) -> Option<TokenStream> {
        let (value, pred) = (name(path), format_ident!("{}_pred", name(path)));
        self.preds.insert(path.clone()).then(|| quote!(let #pred = cx.peek_pred(#value);))
    }

    /// Names the value at `path`, unless it has a name.
    fn read(&mut self, path: &Path) -> Option<TokenStream> {
        let (&index, parent) = path.split_last().filter(|_| !self.named.contains(path))?;
        let of = name(parent);
        if index < 2 && self.ops[parent].commutes() {
            let both = [0, 1].map(|index| [parent, &[index]].concat());
            let (a, b) = (name(&both[0]), name(&both[1]));
            self.named.extend(both);
            return Some(quote!(let [#a, #b] = cx.peek_both(#of);));
        }
        self.named.insert(path.clone());
        let (value, index) = (name(path), tokens::int(index as u8));
        Some(quote!(let #value = cx.peek(#of, #index);))
    }
}
