//! A module: an index of what it defines, each part of which is read when it is wanted.

use std::sync::OnceLock;

use rules_dsl::rule::Span;
use rustc_hash::FxHashMap;

use super::attributes::{alignment, squeezed};
use super::lex::{Lexer, bare};
use super::types::address_space;
use super::{Layout, Operand, Result, Signature, Ty, invalid, known, refuse};

#[derive(Default)]
pub struct Module<'m> {
    pub text: &'m str,
    pub layout: Layout,
    stated_layout: Option<(&'m str, Span)>,
    triple: &'m str,
    /// The name and the text of each function that has a body.
    pub definitions: Vec<(&'m str, Span)>,
    pub(super) types: FxHashMap<&'m str, (usize, OnceLock<Ty>)>,
    /// Where each group of attributes starts. As in LLVM, its last definition counts.
    pub(super) groups: FxHashMap<&'m str, usize>,
    nodes: FxHashMap<&'m str, &'m str>,
    /// Named metadata, with its name.
    lists: Vec<Span>,
    globals: FxHashMap<&'m str, Span>,
}

/// A variable, a function or an alias.
#[derive(Default, PartialEq)]
pub struct Global<'m> {
    /// A variable's type.
    pub ty: Option<Ty>,
    pub signature: Option<Signature<'m>>,
    pub initializer: Option<Operand<'m>>,
    /// The tokens that say what an alias stands for.
    pub aliasee: String,
    /// Whether each thread has its own.
    pub is_thread_local: bool,
    /// What LLVM takes its address to be a multiple of.
    pub align: u64,
    /// Whether this very definition is the one that is linked, in a place of the compiler's choice.
    pub is_placed_here: bool,
    pub is_defined: bool,
    pub is_constant: bool,
    /// Whether another definition may take its place.
    pub is_replaceable: bool,
    /// Whether it may share its address with another.
    pub is_mergeable: bool,
    /// Whether its address may be anything, null included.
    pub is_anywhere: bool,
}

/// Which distinct metadata nodes of two modules have been taken for each other.
#[derive(Default)]
pub struct Renaming<'m> {
    forward: FxHashMap<&'m str, &'m str>,
    backward: FxHashMap<&'m str, &'m str>,
}

pub(super) fn starts_item(lexer: &Lexer<'_>) -> bool {
    let is_named = lexer.token.starts_with(['@', '%', '!', '$', '^']) && lexer.peek() == "=";
    is_named
        || lexer.token == "target" && lexer.peek() != "("
        || matches!(lexer.token, "" | "define" | "declare" | "attributes" | "source_filename")
        || matches!(lexer.token, "module" | "uselistorder" | "uselistorder_bb")
}

impl<'m> Module<'m> {
    pub fn parse(text: &'m str) -> Result<Module<'m>> {
        let (mut module, mut lexer) = (Module { text, ..Module::default() }, Lexer::new(text, 0));
        while !lexer.token.is_empty() {
            if !starts_item(&lexer) {
                return lexer.expected("a definition or a declaration");
            }
            module.item(&mut lexer)?;
        }
        module.layout = match module.stated_layout.clone().filter(|it| !it.0.is_empty()) {
            Some((text, span)) => Layout::parse(text, &span)?,
            None => Layout::of_triple(module.triple)?,
        };
        Ok(module)
    }

    fn item(&mut self, lexer: &mut Lexer<'m>) -> Result<()> {
        let (start, first) = (lexer.at, lexer.take());
        let (mut inside, mut name) = (*lexer, first);
        if matches!(first, "define" | "declare") {
            while !lexer.token.starts_with('@') {
                lexer.tree().or_else(|_| inside.expected("a function"))?;
            }
            name = lexer.take();
        }
        let mut last = *lexer;
        while !starts_item(lexer) {
            last = *lexer;
            if lexer.tree()?.starts_with('{')
                && first == "define"
                && !last.since(start).ends_with(['!'])
            {
                break;
            }
        }
        let (span, second) = (start..lexer.end, inside.take());
        match first {
            "attributes" => {
                inside.expect("=").and(inside.expect("{"))?;
                self.groups.insert(second, inside.at);
            }
            "target" if second == "datalayout" => {
                self.stated_layout = Some((bare(last.token), span))
            }
            "target" => self.triple = bare(last.token),
            _ if first.starts_with('%') => {
                inside.expect("type")?;
                self.types.insert(bare(first), (inside.at, OnceLock::new()));
            }
            _ if first.starts_with('!')
                && first[1..].starts_with(|it: char| it.is_ascii_digit()) =>
            {
                self.nodes.insert(first, lexer.since(inside.at));
            }
            _ if first.starts_with('!') => self.lists.push(span),
            _ if name.starts_with('@') => {
                self.definitions.extend((first == "define").then(|| (bare(name), span.clone())));
                let earlier = self.globals.insert(bare(name), span.clone());
                // Pairs that are pasted together each bring their declarations.
                if earlier
                    .is_some_and(|it| first != "declare" || !self.text[it].starts_with("declare"))
                {
                    return invalid(
                        start..start + first.len(),
                        format!("`{name}` is defined twice"),
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Refuses the named metadata and the module flags that are not understood.
    pub fn vet(&self) -> Result<()> {
        for list in &self.lists {
            let mut lexer = Lexer::new(&self.text[list.clone()], 0);
            let name = lexer.take();
            if !known::NAMED_METADATA.has(name) {
                return refuse(list.clone(), format_args!("`{name}`"));
            }
            while name == "!llvm.module.flags" && !lexer.token.is_empty() {
                let key = self.nodes.get(lexer.take()).and_then(|flag| flag.split('"').nth(1));
                if let Some(key) =
                    key.filter(|key| !known::MODULE_FLAGS.has(&key.replace(' ', "_")))
                {
                    return refuse(list.clone(), format_args!("the module flag `{key}`"));
                }
            }
        }
        Ok(())
    }

    /// The text of the metadata that a reference names, or else `contents` itself.
    pub fn node(&self, contents: &'m str) -> Option<&'m str> {
        if is_reference(contents) { self.nodes.get(contents).copied() } else { Some(contents) }
    }

    /// Whether metadata here says what other metadata says in another module.
    pub fn same_metadata(
        &self,
        ours: &'m str,
        other: &Module<'m>,
        theirs: &'m str,
        renaming: &mut Renaming<'m>,
    ) -> bool {
        let (mut open, mut assumed) = (vec![(ours, theirs)], Vec::new());
        let mut are_same = true;
        while let Some((a, b)) = open.pop().filter(|_| are_same) {
            if is_reference(a) && is_reference(b) {
                let known = (renaming.forward.get(a), renaming.backward.get(b));
                if known != (None, None) {
                    are_same = known == (Some(&b), Some(&a));
                    continue;
                }
                renaming.forward.insert(a, b);
                renaming.backward.insert(b, a);
                assumed.push((a, b));
            }
            let (Some(a), Some(b)) = (self.node(a), other.node(b)) else {
                are_same = std::ptr::eq(self, other) && a == b;
                continue;
            };
            // Debug information promises nothing.
            if [a, b].iter().all(|it| it.trim_start_matches("distinct ").starts_with("!DI")) {
                continue;
            }
            let (mut a, mut b) = (Lexer::new(a, 0), Lexer::new(b, 0));
            while are_same && !(a.token.is_empty() && b.token.is_empty()) {
                match (a.take(), b.take()) {
                    (a, b) if is_reference(a) && is_reference(b) => open.push((a, b)),
                    (a, b) => are_same = a == b,
                }
            }
        }
        for (a, b) in assumed.into_iter().filter(|_| !are_same) {
            renaming.forward.remove(a);
            renaming.backward.remove(b);
        }
        are_same
    }

    pub(super) fn start_of(&self, name: &str) -> Option<Lexer<'m>> {
        self.globals.get(name).map(|span| Lexer::new(self.text, span.start))
    }

    /// The text of a global that is no function.
    pub fn variable(&self, name: &str) -> Option<&'m str> {
        Some(&self.text[self.globals.get(name)?.clone()]).filter(|text| text.starts_with('@'))
    }

    /// Whether any function's body names this one.
    pub fn is_used(&self, name: &str) -> bool {
        let others = self.definitions.iter().filter(|it| it.0 != name);
        others.map(|it| &self.text[it.1.clone()]).any(|text| text.contains(&format!("@{name}(")))
    }

    pub fn global(&self, name: &str) -> Result<Option<Global<'m>>> {
        let Some(mut lexer) = self.start_of(name) else { return Ok(None) };
        let (mut global, mut words) = (Global::default(), lexer);
        let is_function = matches!(lexer.token, "define" | "declare");
        global.is_defined = lexer.token != "declare";
        words.take();
        let (mut is_named, mut is_shared, mut stated) = (false, false, None);
        while !(matches!(words.token, "global" | "constant" | "alias" | "ifunc")
            || is_named && words.token == "{"
            || starts_item(&words))
        {
            is_named |= words.token.starts_with('@');
            global.is_replaceable |= known::REPLACEABLE.has(words.token);
            global.is_thread_local |= words.token == "thread_local";
            global.is_mergeable |= words.token == "unnamed_addr";
            global.is_anywhere |= words.token == "extern_weak";
            global.is_defined &= is_function || !matches!(words.token, "external" | "extern_weak");
            is_shared |=
                matches!(words.token, "linkonce_odr" | "weak_odr" | "available_externally");
            if address_space(&mut words)?.is_none() && words.tree()? == "align" && is_named {
                stated = Some(alignment(&mut words)?);
            }
        }
        if is_function {
            global.align = self.layout.function_align(stated);
            global.signature = Some(self.header(&mut lexer)?.0);
            return Ok(Some(global));
        }
        global.is_constant = words.token == "constant";
        if !matches!(words.token, "global" | "constant") {
            let aliasee = squeezed(&self.text[words.at..self.globals[name].end]);
            return Ok(Some(Global { is_anywhere: true, aliasee, align: 1, ..global }));
        }
        words.take();
        let ty = self.ty(&mut words)?;
        if global.is_defined {
            global.initializer =
                Some(Operand { value: self.constant(&mut words, &ty)?, ty: ty.clone() });
        }
        while !starts_item(&words) {
            match words.tree()? {
                "align" => stated = Some(alignment(&mut words)?),
                "section" => is_shared = true,
                word => global.is_anywhere |= word == "!absolute_symbol",
            }
        }
        global.is_placed_here = global.is_defined && !global.is_replaceable && !is_shared;
        global.align = stated.unwrap_or_else(|| match self.layout.size(&ty) {
            None | Some(0) => 1,
            Some(17..) if global.is_placed_here => self.layout.preferred_align(&ty).max(16),
            _ if global.is_placed_here => self.layout.preferred_align(&ty),
            _ => self.layout.align(&ty),
        });
        Ok(Some(Global { ty: Some(ty), ..global }))
    }
}

/// The globals that a text names.
pub fn named_in(text: &str) -> impl Iterator<Item = &str> {
    let mut lexer = Lexer::new(text, 0);
    let tokens = std::iter::from_fn(move || Some(lexer.take()).filter(|token| !token.is_empty()));
    tokens.filter(|token| token.starts_with('@')).map(bare)
}

fn is_reference(token: &str) -> bool {
    token
        .strip_prefix('!')
        .is_some_and(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit()))
}
