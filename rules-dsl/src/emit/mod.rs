//! From rules to Rust: a module for each root operation, with its match tree and a function for each rule.

mod branches;
mod expr;
mod function;
mod names;
mod tokens;

use std::collections::BTreeMap;

use ops::Op;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::reading::readings;
use crate::rule::{NodeKind, Rule};
use crate::tree::Tree;
use crate::{Source, Written};
use names::Names;

/// One member of a rule's family.
struct Member<'a> {
    source: &'a Source,
    written: &'a Written,
    rule: &'a Rule,
    /// Its place in `RULES`.
    number: usize,
}

/// The rules of `files`, in order, as an implementation of `Rules` for the type `name`, and its
/// constant `RULES`. Rules that have errors are left out.
pub fn emit(name: &Ident, files: &[(Source, Vec<Written>)]) -> TokenStream {
    let (mut by_root, mut infos) = (BTreeMap::<Op, Vec<Member>>::new(), Vec::new());
    for (source, rules) in files {
        for written in rules {
            let number = infos.len();
            infos.push(info(source, written));
            for rule in written.members.iter().flatten() {
                if let NodeKind::Inst(root) = &rule[rule.root].kind {
                    by_root.entry(root.op).or_default().push(Member {
                        source,
                        written,
                        rule,
                        number,
                    });
                }
            }
        }
    }
    let modules = by_root.iter().map(|(&op, members)| module(op, members));
    let arms = by_root.keys().map(|&op| {
        let (module, op) = (module_name(op), tokens::op(op));
        quote!(#op => #module::apply(cx, root, Self::RULES, keep),)
    });
    quote! {
        #[allow(unused, clippy::all, clippy::pedantic)]
        const _: () = {
            // Importing a type here would hide a struct of the same name, such as `Rules`.
            use ::combiner_runtime::generated as runtime;

            impl<H: runtime::Host> runtime::Rules<H> for #name {
                fn apply(&self, cx: &mut runtime::Cx<'_, H>, root: H::Value, keep: runtime::Keep<'_>) -> bool {
                    use runtime::Op;
                    match cx.op(root) {
                        #(#arms)*
                        _ => false,
                    }
                }
            }

            #(#modules)*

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

fn module(op: Op, members: &[Member]) -> TokenStream {
    let (mut names, mut tree) = (Names::default(), Tree::default());
    let (mut functions, mut table, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (place, member) in members.iter().enumerate() {
        let (name, readings) = (names.fresh(&member.written.name, "rule"), readings(member.rule));
        tree.insert(place, member.rule, &readings);
        let (doc, body) = (quoted(member), function::body(member.rule, &readings, &name));
        functions.push(quote!(#(#[doc = #doc])* #body));
        let number = Literal::usize_unsuffixed(member.number);
        table.push(quote!((#number, #name)));
        places.push(format_ident!("{}", name.to_string().to_uppercase()));
    }
    let bits = (0..places.len()).map(|place| Literal::usize_unsuffixed(place % 64));
    let words = Literal::usize_unsuffixed(places.len().div_ceil(64));
    let (module, tests) = (module_name(op), branches::emit(op, &tree, &places));
    let doc = format!(" The rules whose root is `{}`.", op.name());
    quote! {
        #[doc = #doc]
        mod #module {
            use ::combiner_runtime::generated::*;

            #(const #places: u64 = 1 << #bits;)*

            /// Finds the rules that may match, and fires the first that does.
            #[inline(never)]
            pub fn apply<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, infos: &[RuleInfo<'_>], keep: Keep<'_>) -> bool {
                let mut may = [0u64; #words];
                #tests
                let table: Table<'_, H> = &[#(#table),*];
                may != [0; #words] && cx.try_each(root, &may, table, infos, keep)
            }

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
