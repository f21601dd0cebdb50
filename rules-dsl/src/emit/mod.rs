//! From rules to Rust: a module for each root operation, with its automaton and a function for each rule.

mod expr;
mod function;
mod matcher;
mod names;
mod shared;
mod target;
mod tokens;
mod vocabulary;

use std::collections::BTreeMap;

use ops::Op;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::automaton::{Automaton, Pattern};
use crate::rule::{NodeKind, Rule};
use crate::{Source, Written};
use names::Names;
use vocabulary::Vocabulary;

/// One member of a rule's family.
struct Member<'a> {
    source: &'a Source,
    written: &'a Written,
    rule: &'a Rule,
    /// Its place among all members, in file order.
    place: usize,
}

/// The rules of `files`, in order, as an implementation of `Rules` for the type `name`, and its
/// constant `RULES`. Rules that have errors are left out.
pub fn emit(name: &Ident, files: &[(Source, Vec<Written>)]) -> TokenStream {
    let mut by_root = BTreeMap::<Op, Vec<Member>>::new();
    let (mut infos, mut numbers) = (Vec::new(), Vec::new());
    for (source, rules) in files {
        for written in rules {
            for rule in written.members.iter().flatten() {
                if let NodeKind::Inst(root) = &rule[rule.root].kind {
                    let place = numbers.len();
                    by_root.entry(root.op).or_default().push(Member {
                        source,
                        written,
                        rule,
                        place,
                    });
                    numbers.push(Literal::usize_unsuffixed(infos.len()));
                }
            }
            infos.push(info(source, written));
        }
    }
    let words = Vocabulary::default();
    let modules: Vec<_> =
        by_root.iter().map(|(&op, members)| module(op, members, &words)).collect();
    let arms = by_root.keys().map(|&op| {
        let (module, op) = (module_name(op), tokens::op(op));
        quote!(runtime::#op => compiled::#module::find,)
    });
    let words = words.definitions();
    quote! {
        #[allow(unused, unreachable_code, irrefutable_let_patterns, clippy::all, clippy::pedantic)]
        const _: () = {
            // Importing a type here would hide a struct of the same name, such as `Rules`.
            use ::combiner_runtime::generated as runtime;

            // Modules that stand in a block cannot name each other, so they share a parent.
            mod compiled {
                #(#modules)*

                /// The operations, facts and types that these rules name.
                mod words {
                    pub use ::combiner_runtime::generated::*;
                    #words
                }
            }

            impl<H: runtime::Host> runtime::Rules<H> for #name {
                fn apply(&self, cx: &mut runtime::Cx<'_, H>, root: H::Value, keep: runtime::Keep<'_>) -> bool {
                    let automaton: runtime::Automaton<H> = match cx.op(root) {
                        #(#arms)*
                        _ => return false,
                    };
                    Self::SET.fire(cx, automaton, root, keep)
                }
            }

            impl #name {
                /// The rules, in the order in which they are tried.
                pub const RULES: &'static [runtime::RuleInfo<'static>] = {
                    use runtime::RuleInfo;
                    &[#(#infos),*]
                };

                const SET: &'static runtime::RuleSet =
                    &runtime::RuleSet { rules: Self::RULES, members: &[#(#numbers),*] };
            }
        };
    }
}

/// The same as readable text.
pub fn expand(name: &str, files: &[(Source, Vec<Written>)]) -> Result<String, syn::Error> {
    let file = syn::parse2(emit(&syn::parse_str(name)?, files))?;
    Ok(prettyplease::unparse(&file))
}

fn info(source: &Source, written: &Written) -> TokenStream {
    let (name, file) = (&written.name, &source.name);
    let line = Literal::usize_unsuffixed(written.line);
    quote!(RuleInfo { name: #name, file: #file, line: #line })
}

fn module_name(op: Op) -> Ident {
    format_ident!("at_{}", op.name())
}

fn module(op: Op, members: &[Member], words: &Vocabulary) -> TokenStream {
    let patterns: Vec<_> = members.iter().map(|member| Pattern::of(member.rule)).collect();
    let (mut names, mut functions, mut leaves) = (Names::default(), Vec::new(), Vec::new());
    for (member, pattern) in members.iter().zip(&patterns) {
        let name = names.function(&member.written.name);
        let (doc, (code, params)) = (quoted(member), function::emit(pattern, &name, words));
        functions.push(quote!(#(#[doc = #doc])* #code));
        leaves.push(matcher::Leaf { place: member.place, name, pattern, params });
    }
    let automaton = matcher::emit(op, &Automaton::plan(&patterns), &leaves, &mut names, words);
    let (module, doc) = (module_name(op), format!(" The rules whose root is `{}`.", op.name()));
    quote! {
        #[doc = #doc]
        pub mod #module {
            use super::words::*;

            #automaton
            #(#functions)*
        }
    }
}

/// The lines of a doc comment that quotes a rule. Its text cannot end the quotation and become a doctest.
fn quoted(member: &Member) -> Vec<String> {
    let Member { source, written, rule, .. } = member;
    let plain = |text: &str| text.replace('`', "'").replace(char::is_control, " ");
    let family =
        if rule.member.is_empty() { String::new() } else { format!(", for {}", rule.member) };
    let (name, place) = (plain(&written.name), format!("{}:{}{family}", source.name, written.line));
    let mut lines = vec![format!(" `{name}`, {}", plain(&place)), String::new(), " ```text".into()];
    let text = source.text[written.span.clone()].lines().map(str::trim);
    let shown = text.filter(|line| !line.is_empty() && !line.starts_with("Name:"));
    lines.extend(shown.map(|line| format!(" {}", plain(line))));
    lines.push(" ```".into());
    lines
}
