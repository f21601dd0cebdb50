//! From rules to Rust: a module for each root operation, with its automaton and a function for each rule.

mod expr;
mod function;
mod matcher;
mod names;
mod shared;
mod target;
mod tokens;
mod vocabulary;

use std::collections::{BTreeMap, HashMap};

use ops::{Contract, Op};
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
    /// Where its rule is among all, in file order.
    index: usize,
}

/// What the rules of one automaton have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Root {
    Op(Op),
    Case(Contract),
}

impl Root {
    fn name(self) -> &'static str {
        match self {
            Root::Op(op) => op.name(),
            Root::Case(contract) => contract.name(),
        }
    }
}

/// The rules of `files`, in order, as an implementation of `Rules` for the type `name`, and its
/// constant `RULES`. Rules that have errors are left out.
pub fn emit(name: &Ident, files: &[(Source, Vec<Written>)]) -> TokenStream {
    emit_for(Reader::Compiler, name, files)
}

/// Who reads the code. Only a person is shown each rule's text above its function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    Compiler,
    Person,
}

fn emit_for(reader: Reader, name: &Ident, files: &[(Source, Vec<Written>)]) -> TokenStream {
    let mut by_root = BTreeMap::<Root, Vec<Member>>::new();
    let mut infos = Vec::new();
    for (source, rules) in files {
        for written in rules {
            for rule in written.members.iter().flatten() {
                if let NodeKind::Inst(root) = &rule[rule.root].kind {
                    let index = infos.len();
                    let case = rule.contracts.case.as_ref();
                    let root = case.map_or(Root::Op(root.op), |case| Root::Case(case.contract));
                    by_root.entry(root).or_default().push(Member { source, written, rule, index });
                }
            }
            infos.push(info(source, written));
        }
    }
    let words = Vocabulary::default();
    let modules: Vec<_> =
        by_root.iter().map(|(&root, members)| module(reader, root, members, &words)).collect();
    let (mut automata, mut case_arms) = (Vec::new(), Vec::new());
    for &root in by_root.keys() {
        let module = module_name(root);
        match root {
            Root::Op(op) => {
                let op = tokens::op(op);
                automata.push(quote!((#op, #module::find, #module::PLACES)));
            }
            Root::Case(contract) => {
                let contract = tokens::path("Contract", contract);
                case_arms.push(quote!(#contract => (#module::find, #module::PLACES),));
            }
        }
    }
    let answer = (!case_arms.is_empty()).then(|| quote! {
        #[allow(unreachable_patterns)]
        fn answer(&self, cx: &mut runtime::Cx<'_, H>, contract: runtime::Contract, keep: runtime::Keep<'_>) -> Option<runtime::RuleInfo<'_>> {
            use compiled::*;
            use runtime::Contract;
            let (automaton, places): (runtime::CaseAutomaton<H>, _) = match contract {
                #(#case_arms)*
                _ => return None,
            };
            runtime::answer(cx, automaton, runtime::Places(Self::RULES, places), keep)
        }
    });
    let words = words.definitions();
    let compiled = format_ident!("__rules_of_{}", name);
    quote! {
        // Outside any block, each module is a unit that rustc compiles, and recompiles, by itself.
        #[allow(unused, unreachable_code, irrefutable_let_patterns, non_snake_case, clippy::all, clippy::pedantic)]
        mod #compiled {
            #(#modules)*

            /// The operations, facts and types that these rules name.
            mod words {
                pub use ::combiner_runtime::generated::*;
                #words
            }
        }

        #[allow(unused, clippy::all, clippy::pedantic)]
        const _: () = {
            // Importing a type here would hide a struct of the same name, such as `Rules`.
            use ::combiner_runtime::generated as runtime;
            use #compiled as compiled;

            impl<H: runtime::Host> runtime::Rules<H> for #name {
                fn apply(&self, cx: &mut runtime::Cx<'_, H>, root: H::Value, keep: runtime::Keep<'_>) -> bool {
                    use compiled::*;
                    use runtime::{Automata, Op};
                    const { &Automata::of(Self::RULES, &[#(#automata),*]) }.fire(cx, root, keep)
                }

                #answer
            }

            impl #name {
                /// The rules, in the order in which they are tried.
                pub const RULES: &'static [runtime::RuleInfo<'static>] = {
                    use runtime::RuleInfo;
                    &[#(#infos),*]
                };
            }
        };
    }
}

/// The same as readable text.
pub fn expand(name: &str, files: &[(Source, Vec<Written>)]) -> Result<String, syn::Error> {
    let file = syn::parse2(emit_for(Reader::Person, &syn::parse_str(name)?, files))?;
    Ok(prettyplease::unparse(&file))
}

fn info(source: &Source, written: &Written) -> TokenStream {
    let (name, file) = (&written.name, &source.name);
    let line = Literal::usize_unsuffixed(written.line);
    quote!(RuleInfo { name: #name, file: #file, line: #line })
}

fn module_name(root: Root) -> Ident {
    format_ident!("at_{}", root.name())
}

fn module(reader: Reader, root: Root, members: &[Member], words: &Vocabulary) -> TokenStream {
    let patterns: Vec<_> = members.iter().map(|member| Pattern::of(member.rule)).collect();
    let (mut names, mut leaves) = (Names::default(), Vec::new());
    // Members of a family that differ only in their sources share a function.
    let (mut functions, mut shared) = (Vec::new(), HashMap::new());
    for (place, (member, pattern)) in members.iter().zip(&patterns).enumerate() {
        let (code, params) = function::emit(pattern, words);
        let key = (std::ptr::from_ref(member.written), code.to_string());
        let at = *shared.entry(key).or_insert_with(|| {
            functions.push((names.function(&member.written.name), code, Vec::new()));
            functions.len() - 1
        });
        functions[at].2.push(member);
        let name = functions[at].0.clone();
        leaves.push(matcher::Leaf { place, name, pattern, params });
    }
    let functions = functions.iter().map(|(name, code, members)| {
        let doc = if reader == Reader::Person { quoted(members) } else { Vec::new() };
        quote!(#(#[doc = #doc])* fn #name #code)
    });
    let (is_case, automaton) = (matches!(root, Root::Case(_)), Automaton::plan(&patterns));
    let automaton = matcher::emit(root.name(), is_case, &automaton, &leaves, &mut names, words);
    let (module, doc) = (module_name(root), format!(" The rules whose root is `{}`.", root.name()));
    let indices = members.iter().map(|member| Literal::usize_unsuffixed(member.index));
    let matcher = is_case.then(|| {
        quote!(
            use super::words::CaseMatcher as Matcher;
        )
    });
    quote! {
        #[doc = #doc]
        pub mod #module {
            use super::words::*;
            #matcher

            #automaton
            #(#functions)*

            /// The rule at each place, by its index in `RULES`.
            pub const PLACES: &[u32] = &[#(#indices),*];
        }
    }
}

/// The lines of a doc comment that quotes a rule. Its text cannot end the quotation and become a doctest.
fn quoted(members: &[&Member]) -> Vec<String> {
    let Member { source, written, rule, .. } = members[0];
    let plain = |text: &str| text.replace('`', "'").replace(char::is_control, " ");
    let labels: Vec<&str> = members.iter().map(|member| member.rule.member.as_str()).collect();
    let family =
        if rule.member.is_empty() { String::new() } else { format!(", for {}", labels.join("; ")) };
    let (name, place) = (plain(&written.name), format!("{}:{}{family}", source.name, written.line));
    let mut lines = vec![format!(" `{name}`, {}", plain(&place)), String::new(), " ```text".into()];
    let text = source.text[written.span.clone()].lines().map(str::trim);
    let shown = text.filter(|line| !line.is_empty() && !line.starts_with("Name:"));
    lines.extend(shown.map(|line| format!(" {}", plain(line))));
    lines.push(" ```".into());
    lines
}
