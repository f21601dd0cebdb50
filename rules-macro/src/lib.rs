//! Compiles `.opt` rule files into Rust matchers.
//!
//! ```
//! rules_macro::rules! {
//!     /// My rules.
//!     pub struct Mine = ["tests/good.opt"];
//! }
//!
//! assert_eq!(Mine::RULES[0].name, "sub_of_nots");
//! ```

use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;
use rules_dsl::{Source, Written};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, LitStr, Token, Visibility};

/// Declares a unit struct that implements `combiner_runtime::Rules` for every host.
///
/// The files are named from the crate's folder, and their rules are tried in the order listed.
/// Editing one rebuilds the crate, and a bad rule is a compile error that quotes its line. The
/// struct's constant `RULES` is a `RuleInfo` for each rule.
/// The crate must depend on `combiner-runtime`.
#[proc_macro]
pub fn rules(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let call = syn::parse_macro_input!(input as Call);
    compile(&call).into()
}

/// Declares a test that proves the rules of a struct that [`rules!`] declared in this package.
///
/// The test runs `peep-verify`, which must be on the `PATH` or be named by the environment variable
/// `PEEP_VERIFY`, so the package links no solver. It fails unless every rule is proved.
#[proc_macro]
pub fn prove(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let rules = syn::parse_macro_input!(input as syn::Path);
    let words: Vec<String> = rules.segments.iter().map(|part| part.ident.to_string()).collect();
    let test =
        quote::format_ident!("{}_is_proved", words.join("_").replace("r#", "").to_lowercase());
    let code = quote! {
        #[test]
        fn #test() {
            let program = ::std::env::var_os("PEEP_VERIFY").unwrap_or("peep-verify".into());
            for ((file, text), digest) in #rules::SOURCES.iter().zip(#rules::DIGESTS) {
                let mut prover = ::std::process::Command::new(&program)
                    .args(["admit", "--", file, digest])
                    .stdin(::std::process::Stdio::piped())
                    .stderr(::std::process::Stdio::piped())
                    .spawn()
                    .unwrap_or_else(|cause| {
                        panic!("cannot run {program:?}: {cause}. Put peep's `peep-verify` on the PATH, or name it in PEEP_VERIFY")
                    });
                // A prover that does not read it all has failed, and its exit code says so.
                let _ = prover.stdin.take().map(|mut input| ::std::io::Write::write_all(&mut input, text.as_bytes()));
                let run = prover.wait_with_output().expect("the prover's verdict");
                let faults = ::std::string::String::from_utf8_lossy(&run.stderr);
                assert!(run.status.success(), "not every rule is proved:\n{faults}");
            }
        }
    };
    code.into()
}

struct Call {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    files: Vec<LitStr>,
}

impl Parse for Call {
    fn parse(input: ParseStream) -> syn::Result<Call> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![struct]>()?;
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let list;
        syn::bracketed!(list in input);
        let files = Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?;
        input.parse::<Option<Token![;]>>()?;
        Ok(Call { attributes, visibility, name, files: files.into_iter().collect() })
    }
}

fn compile(Call { attributes, visibility, name, files }: &Call) -> TokenStream {
    let (mut loaded, mut sources, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        let folder = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
        let path = Path::new(&folder).join(file.value());
        match std::fs::read_to_string(&path) {
            Ok(text) => {
                let source = Source::new(file.value(), text);
                let rules = rules_dsl::load(&source);
                errors.extend(faults(&source, &rules).map(|fault| Error::new(file.span(), fault)));
                loaded.push((source, rules));
                // Including the file is also what makes Cargo watch it.
                let path = path.to_string_lossy();
                sources.push(quote!((#file, include_str!(#path))));
            }
            Err(cause) => {
                errors.push(Error::new(
                    file.span(),
                    format!("cannot read {}: {cause}", file.value()),
                ));
            }
        }
    }
    let (matchers, errors) =
        (rules_dsl::emit(name, &loaded), errors.iter().map(Error::to_compile_error));
    let digests = loaded.iter().map(|(_, rules)| rules_dsl::digest(rules));
    quote! {
        #(#errors)*

        #(#attributes)*
        #[derive(Clone, Copy, Debug, Default)]
        #visibility struct #name;

        impl #name {
            /// The name and the text of each rule file.
            #[doc(hidden)]
            #[allow(dead_code)]
            pub const SOURCES: &'static [(&'static str, &'static str)] = &[#(#sources),*];

            /// For each, a hash of the rules as they were compiled. The prover must read the same.
            #[doc(hidden)]
            #[allow(dead_code)]
            pub const DIGESTS: &'static [&'static str] = &[#(#digests),*];
        }

        #matchers
    }
}

/// The messages for a file's bad rules. The compiler puts its own `error: ` before each.
fn faults(source: &Source, rules: &[Written]) -> impl Iterator<Item = String> {
    let faults = rules_dsl::faults(source, rules);
    faults.map(|fault| fault.trim_start_matches("error: ").trim_end().to_owned())
}
