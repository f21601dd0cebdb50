//! Attributes, and the metadata that says the same things.

use ops::mask;
use rules_dsl::rule::Span;

use super::constant::{integer, starts_value};
use super::lex::Lexer;
use super::types::starts_type;
use super::{Module, Result, Ty, invalid, known, refuse};

/// A value is poison where it breaks this.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// The first of each interval, and the one past its last.
    Within(Vec<[u128; 2]>),
    /// The classes that a float is not in.
    NotClass(u32),
    NonNull,
    Align(u64),
}

/// What is said of one value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Promises {
    pub limits: Vec<Limit>,
    pub no_undef: bool,
    /// So many bytes can be read, unless it may be null and is.
    pub readable: Option<(u64, bool)>,
    /// How it is passed, in which both sides must agree.
    pub passing: Vec<String>,
    /// What the target may say only if the source does.
    pub others: Vec<String>,
}

/// An attribute of a function or a call, as it is written.
#[derive(Clone, Debug)]
pub struct Attribute<'m> {
    pub name: &'m str,
    /// Its tokens, with nothing between them.
    pub text: String,
    pub span: Span,
}

fn is_ieee(mode: &str) -> bool {
    mode.ends_with("=\"ieee\"") || mode.ends_with("=\"ieee,ieee\"")
}

impl PartialEq for Attribute<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Attribute<'_> {
    /// Whether LLVM would let one of the two take the other's place.
    fn clashes_with(&self, other: &Self) -> bool {
        let is_of_memory = |it: &Self| it.text.starts_with("memory(") || it.name == "writeonly";
        let is_of_kind = self.name == other.name || is_of_memory(self) && is_of_memory(other);
        is_of_kind && self != other
    }

    /// Whether floats may not be IEEE's in the default environment.
    pub fn changes_floats(&self) -> bool {
        self.name == "strictfp" || self.name.starts_with("\"denormal") && !is_ieee(&self.text)
    }

    pub fn is_setting(&self) -> bool {
        known::SETTINGS.has(self.name) || self.name.starts_with("\"no-builtin-")
    }

    /// Whether a function with no loop, call or access to memory keeps this promise.
    pub fn is_about_effects(&self) -> bool {
        known::OF_EFFECTS.has(self.name)
    }

    pub fn is_known(&self) -> bool {
        self.is_setting() || self.is_about_effects() || known::OF_FUNCTIONS.has(self.name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature<'m> {
    pub result: (Ty, Promises),
    pub parameters: Vec<(Ty, Promises)>,
    /// If it takes any number of arguments, how many it must have.
    pub variadic: Option<usize>,
    /// All but the hints.
    pub attributes: Vec<Attribute<'m>>,
}

impl Signature<'_> {
    /// Whether it is called as `old` is, and promises nothing more.
    pub fn is_within(&self, old: &Self) -> bool {
        let is_within = |(new, old): (&(Ty, Promises), &(Ty, Promises))| {
            let ((ty, new), (old_ty, old)) = (new, old);
            (ty, &new.passing) == (old_ty, &old.passing)
                && new.no_undef <= old.no_undef
                && new.readable.is_none_or(|it| Some(it) == old.readable)
                && new.limits.iter().all(|it| old.limits.contains(it))
                && new.others.iter().all(|it| old.others.contains(it))
        };
        (self.variadic, self.parameters.len()) == (old.variadic, old.parameters.len())
            && is_within((&self.result, &old.result))
            && self.parameters.iter().zip(&old.parameters).all(is_within)
            && self.attributes.iter().all(|it| old.attributes.contains(it))
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|it| it.name == name)
    }

    /// Whether it makes a promise that one more load could break.
    pub fn limits_reads(&self) -> bool {
        let is_limit = |word: &str| word.contains("mem") || word == "writeonly";
        let mut of_values = self.parameters.iter().flat_map(|it| &it.1.others);
        self.attributes
            .iter()
            .any(|it| it.is_about_effects() && it.text != "memory(read)" && is_limit(&it.text))
            || of_values.any(|it| matches!(&it[..], "noalias" | "readnone" | "writeonly"))
    }
}

fn class(word: &str) -> Option<u32> {
    let names =
        ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    let groups =
        [("nan", 3), ("inf", 516), ("norm", 264), ("sub", 144), ("zero", 96), ("all", 1023)];
    let single = names.iter().position(|&name| name == word).map(|at| 1 << at);
    single.or(groups.iter().find(|it| it.0 == word).map(|it| it.1)).or(word.parse().ok())
}

/// The tokens of a text, with nothing between them.
pub fn squeezed(text: &str) -> String {
    let mut lexer = Lexer::new(text, 0);
    std::iter::from_fn(|| Some(lexer.take()).filter(|token| !token.is_empty())).collect()
}

/// `8`, `(8)` or `=8`.
fn amount(lexer: &mut Lexer<'_>) -> Result<u64> {
    let is_bracketed = !lexer.eat("=") && lexer.eat("(");
    let number = lexer.number()?;
    if is_bracketed { lexer.expect(")").map(|()| number) } else { Ok(number) }
}

pub fn alignment(lexer: &mut Lexer<'_>) -> Result<u64> {
    let start = *lexer;
    Some(amount(lexer)?)
        .filter(|it| it.is_power_of_two())
        .map_or_else(|| start.expected("a power of two"), Ok)
}

impl Promises {
    fn read(&mut self, bytes: u64, or_null: bool) {
        self.others
            .push(format!("dereferenceable{}({bytes})", if or_null { "_or_null" } else { "" }));
        self.no_undef = true;
        self.extend_readable(bytes, or_null);
    }

    fn extend_readable(&mut self, bytes: u64, or_null: bool) {
        let (known, may_be_null) = self.readable.unwrap_or((0, true));
        self.readable = Some((known.max(bytes), may_be_null && (or_null || bytes == 0)));
    }

    pub fn add(&mut self, other: &Promises) {
        let new: Vec<_> =
            other.limits.iter().filter(|it| !self.limits.contains(it)).cloned().collect();
        self.limits.extend(new);
        self.no_undef |= other.no_undef;
        other
            .readable
            .into_iter()
            .for_each(|(bytes, or_null)| self.extend_readable(bytes, or_null));
        self.others.extend(other.others.iter().cloned());
        self.passing.extend(other.passing.iter().cloned());
        self.passing.sort();
        self.passing.dedup();
    }

    /// Fails unless a value of this type can have them.
    pub(super) fn suit(&self, ty: &Ty, span: Span) -> Result<()> {
        let suits = |limit: &Limit| match limit {
            Limit::Within(bounds) => {
                ty.is_int()
                    && ty.width() <= 128
                    && bounds.iter().flatten().all(|&it| it <= mask(ty.width()))
            }
            Limit::NotClass(_) => matches!(ty.scalar(), Ty::Float(_)),
            Limit::NonNull | Limit::Align(_) => ty.is_pointer(),
        };
        match self.limits.iter().all(suits) && (self.readable.is_none() || matches!(ty, Ty::Ptr(_)))
        {
            true => Ok(()),
            false => refuse(span, format_args!("this attribute or metadata on {ty}")),
        }
    }
}

impl<'m> Module<'m> {
    /// Reads the attributes of a value, up to a type or a value.
    pub(super) fn promises(&self, lexer: &mut Lexer<'m>) -> Result<Promises> {
        let (mut promises, mut words, mut natural) = (Promises::default(), Vec::new(), None);
        while lexer.token.starts_with(|it: char| it.is_ascii_alphabetic() || it == '"')
            && !(starts_type(lexer.token)
                || starts_value(lexer.token)
                || lexer.token == "addrspace")
        {
            let span = lexer.span();
            // LLVM keeps only the last.
            if words.contains(&lexer.token) {
                return refuse(span, format_args!("a second `{}`", lexer.token));
            }
            words.push(lexer.token);
            match lexer.take() {
                "noundef" => promises.no_undef = true,
                "nonnull" => promises.limits.push(Limit::NonNull),
                "align" => promises.limits.push(Limit::Align(alignment(lexer)?)),
                "dereferenceable" => promises.read(amount(lexer)?, false),
                "dereferenceable_or_null" => promises.read(amount(lexer)?, true),
                "range" => {
                    lexer.expect("(")?;
                    let ty = self.ty(lexer)?;
                    let bounds = lexer.list(")", |lexer| bound(lexer, &ty))?;
                    let [low, end] = bounds[..] else {
                        return invalid(span, "a `range` has two bounds");
                    };
                    promises.limits.push(Limit::Within(vec![[low, end]]));
                }
                "nofpclass" => {
                    lexer.expect("(")?;
                    let mut classes = 0;
                    while !lexer.eat(")") {
                        classes |= class(lexer.token)
                            .map_or_else(|| lexer.expected("a class of floats"), Ok)?;
                        lexer.take();
                    }
                    promises.limits.push(Limit::NotClass(classes));
                }
                word if known::LINKAGE.has(word) => {}
                word if known::PASSING.has(word) || word.ends_with("cc") => {
                    let detail = match lexer.token {
                        "(" if word != "elementtype" && starts_type(lexer.peek()) => {
                            lexer.take();
                            let types = lexer.list(")", |lexer| self.ty(lexer))?;
                            if word == "sret" {
                                natural = types.first().map(|it| self.layout.align(it));
                            }
                            types.iter().map(|it| format!("({it})")).collect()
                        }
                        token if token == "(" || word == "cc" => squeezed(lexer.tree()?),
                        _ => String::new(),
                    };
                    promises.passing.push(format!("{word}{detail}"));
                }
                "nocapture" => promises.others.push("captures(none)".into()),
                word if known::OF_VALUES.has(word) => {
                    let detail =
                        if lexer.token == "(" { squeezed(lexer.tree()?) } else { String::new() };
                    promises.others.push(format!("{word}{detail}"));
                }
                word => return refuse(span, format_args!("the attribute `{word}`")),
            }
        }
        // A place for the result is aligned as its type is, unless it says otherwise.
        promises.limits.extend(natural.filter(|_| !words.contains(&"align")).map(Limit::Align));
        // The alignment of a copy says where it is passed.
        if promises.passing.iter().any(|it| it.starts_with("byval") || it.starts_with("byref")) {
            promises.passing.extend(promises.limits.iter().filter_map(|limit| match limit {
                Limit::Align(bytes) => Some(format!("align {bytes}")),
                _ => None,
            }));
        }
        promises.passing.sort();
        Ok(promises)
    }

    /// Reads the attributes of a function or a call, until it `stops`. As in LLVM, a group that is
    /// not defined is empty.
    pub(super) fn attributes(
        &self,
        lexer: &mut Lexer<'m>,
        stops: fn(&Lexer<'_>) -> bool,
        found: &mut Vec<Attribute<'m>>,
    ) -> Result<()> {
        while !lexer.token.is_empty() && !stops(lexer) {
            let (start, name) = (lexer.at, lexer.take());
            if name.starts_with('#') {
                if let Some(&at) = self.groups.get(name) {
                    lexer
                        .jump(at)
                        .nested(|group| self.attributes(group, |it| it.token == "}", found))?;
                }
                continue;
            }
            match name {
                "personality" => drop(self.typed_constant(lexer)?),
                _ if name.starts_with('!') => drop(lexer.metadata()?),
                "align" | "section" | "partition" | "gc" if lexer.token != "=" => _ = lexer.take(),
                _ if lexer.eat("=") || lexer.token == "(" => drop(lexer.tree()?),
                _ => {}
            }
            let text = squeezed(lexer.since(start));
            let is_hint = known::HINTS.has(name)
                || known::REMARKS.has(name)
                || text == "addrspace(0)"
                || known::OFF.has(name) && text.ends_with("=\"false\"")
                // The one for `float` may override another.
                || name == "\"denormal-fp-math\"" && is_ieee(&text);
            let text = match name {
                "readnone" => "memory(none)".into(),
                "readonly" => "memory(read)".into(),
                _ => text,
            };
            let attribute = Attribute { name, text, span: start..lexer.end };
            if found.iter().any(|earlier| earlier.clashes_with(&attribute)) {
                return refuse(attribute.span, format_args!("`{name}`, after one that differs,"));
            }
            found.extend((!is_hint).then_some(attribute));
        }
        Ok(())
    }

    /// Moves what attachments say of a result into `promises`, and gives the other attachments.
    pub fn stated(
        &self,
        attachments: &[(&'m str, &'m str)],
        (ty, span): (&Ty, &Span),
        promises: &mut Promises,
    ) -> Result<Vec<(&'m str, &'m str)>> {
        let mut others = Vec::new();
        for &(kind, contents) in attachments {
            let numbers = || {
                let Some(node) = self.node(contents) else {
                    return invalid(
                        span.clone(),
                        format!("`{kind}` needs `{contents}`, which is not defined: add its line"),
                    );
                };
                let mut lexer = Lexer::new(node, 0);
                let numbers = lexer.expect("!").and(lexer.expect("{")).and_then(|()| {
                    lexer.list("}", |lexer| self.ty(lexer).and_then(|ty| bound(lexer, &ty)))
                });
                numbers.or_else(|_| invalid(span.clone(), format!("`{kind}` takes integers")))
            };
            let number = || match numbers()?[..] {
                [number] if kind != "!align" || number.is_power_of_two() => Ok(number as u64),
                _ => invalid(span.clone(), format!("`{kind}` takes one fitting number")),
            };
            match kind {
                "!noundef" => promises.no_undef = true,
                "!nonnull" => promises.limits.push(Limit::NonNull),
                "!align" => promises.limits.push(Limit::Align(number()?)),
                "!nofpclass" => promises.limits.push(Limit::NotClass(number()? as u32)),
                "!dereferenceable" => promises.read(number()?, false),
                "!dereferenceable_or_null" => promises.read(number()?, true),
                "!range" => promises.limits.push(Limit::Within(numbers()?.as_chunks().0.to_vec())),
                _ => others.push((kind, contents)),
            }
        }
        promises.suit(ty, span.clone()).map(|()| others)
    }
}

fn bound(lexer: &mut Lexer<'_>, ty: &Ty) -> Result<u128> {
    let words = integer(lexer, ty.width().clamp(1, 128))?;
    Ok(words.iter().rev().fold(0, |high, &word| high << 64 | u128::from(word)))
}
