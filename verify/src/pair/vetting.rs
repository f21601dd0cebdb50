//! Reads all that is written around a pair's instructions, and refuses whatever is not understood.

use llvm_text::{Entity, Module};
use ops::Flags;
use rules_dsl::rule::Span;
use rustc_hash::FxHashMap;

use super::{Result, harmless, refuse};

/// What attributes say of one value.
#[derive(Clone, Default)]
pub struct Promises {
    pub no_undef: bool,
    /// The first and the last value that is not poison.
    pub range: Option<(u128, u128)>,
    /// Those of [`harmless::PASSING`], in order.
    pub passing: Vec<String>,
}

/// What the attributes of a function or of a call say.
#[derive(Default)]
pub struct Signature {
    pub result: Promises,
    pub arguments: Vec<Promises>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Definition,
    Declaration,
    Call,
}

pub struct Vetter<'a> {
    pub text: &'a str,
    pub module: &'a Module<'a>,
    entities: &'a [Entity],
    /// The braces of each attribute group, which may be defined in several pieces.
    groups: FxHashMap<u64, Vec<Span>>,
}

impl<'a> Vetter<'a> {
    pub fn new(text: &'a str, module: &'a Module<'a>, entities: &'a [Entity]) -> Self {
        let mut groups = FxHashMap::<_, Vec<_>>::default();
        for entity in entities {
            if let Some(number) = group_number(&text[entity.name.clone()]) {
                groups.entry(number).or_default().extend(module.trees(entity.span.clone()).pop());
            }
        }
        Vetter { text, module, entities, groups }
    }

    fn word(&self, tree: &Span) -> &'a str {
        &self.text[tree.clone()]
    }

    fn inside(&self, brackets: &Span) -> Vec<Span> {
        self.module.trees(brackets.start + 1..brackets.end - 1)
    }

    /// The entity that is named at a place in another.
    fn named(&self, within: &Entity, at: &Span) -> Option<&'a Entity> {
        let place = within.references.binary_search_by_key(&at.start, |it| it.0).ok()?;
        Some(&self.entities[within.references[place].1])
    }

    fn unknown<T>(&self, span: &Span) -> Result<T> {
        refuse(span, format!("`{}` here is outside what can be proved", self.word(span)))
    }

    /// Checks what stands outside the functions. A global or a declaration counts only where it is used.
    pub fn module(&self) -> Result<()> {
        for entity in self.entities {
            let trees = self.module.trees(entity.span.clone());
            let words: Vec<_> = trees.iter().map(|tree| self.word(tree)).collect();
            match words[..] {
                ["target", "datalayout", _, _] => self.layout(&trees[3])?,
                ["!llvm.module.flags", ..] => self.module_flags(entity)?,
                ["module", ..] => return self.unknown(&(trees[0].start..trees[1].end)),
                ["define" | "declare" | "attributes" | "target" | "source_filename", ..] => {}
                [name, ..] if name.starts_with('@') => {
                    if let Some(at) = words.iter().position(|it| ["alias", "ifunc"].contains(it)) {
                        return self.unknown(&trees[at]);
                    }
                }
                [name, ..]
                    if name.starts_with(['%', '$'])
                        || name.strip_prefix('!').is_some_and(|it| it.parse::<u32>().is_ok())
                        || harmless::NAMED_METADATA.has(name) => {}
                _ => return self.unknown(trees.first().unwrap_or(&entity.span)),
            }
        }
        Ok(())
    }

    fn layout(&self, string: &Span) -> Result<()> {
        let mut at = string.start + 1;
        for entry in self.word(string).trim_matches('"').split_terminator('-') {
            let key = entry.split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
            if !harmless::LAYOUT.has(key) {
                return self.unknown(&(at..at + entry.len()));
            }
            at += entry.len() + 1;
        }
        Ok(())
    }

    fn module_flags(&self, list: &Entity) -> Result<()> {
        for flag in list.references.iter().map(|it| &self.entities[it.1]) {
            let braces = self.module.trees(flag.span.clone()).pop();
            let fields = braces.map(|it| self.inside(&it)).unwrap_or_default();
            let key =
                fields.iter().find(|it| self.word(it).starts_with("!\"")).unwrap_or(&flag.name);
            if !harmless::MODULE_FLAGS.contains(&self.word(key)[1..].trim_matches('"')) {
                return self.unknown(key);
            }
        }
        Ok(())
    }

    pub fn definition(&self, function: &Entity) -> Result<Signature> {
        let mut trees = self.module.trees(function.span.clone());
        trees.pop();
        self.signature(&trees[1..], Place::Definition)
    }

    /// Checks an instruction of `function`, from its keyword on. Only a call has attributes.
    pub fn instruction(&self, function: &Entity, span: Span) -> Result<Signature> {
        let all = self.module.trees(span);
        let end = all.iter().position(|it| self.word(it).starts_with('!')).unwrap_or(all.len());
        for attachment in all[end..].split(|it| self.word(it) == ",") {
            if let Some(kind) =
                attachment.first().filter(|it| !harmless::ATTACHMENTS.has(self.word(it)))
            {
                return self.unknown(kind);
            }
        }
        let trees = &all[..end - usize::from(end < all.len())];
        let Some(call) = trees.iter().position(|it| self.word(it) == "call") else {
            return Ok(Signature::default());
        };
        if let Some(marker) =
            trees[..call].iter().find(|it| !matches!(self.word(it), "tail" | "notail"))
        {
            return self.unknown(marker);
        }
        let callee = trees.iter().find(|it| self.word(it).starts_with('@'));
        if let Some(callee) = callee.filter(|it| !self.word(it).starts_with("@llvm.")) {
            return self.unknown(callee);
        }
        if let Some((callee, declaration)) =
            callee.and_then(|it| Some((it, self.named(function, it)?)))
        {
            let trees = self.module.trees(declaration.span.clone());
            if self.word(&trees[0]) != "declare" {
                return self.unknown(callee);
            }
            let place = Place::Declaration;
            let Signature { result, arguments } = self.signature(&trees[1..], place)?;
            // `llvm.assume` is the one intrinsic here that makes a promise of its own.
            let is_own = self.word(callee) == "@llvm.assume";
            if result.no_undef || !is_own && arguments.iter().any(|it| it.no_undef) {
                let title = "`noundef` on an intrinsic's declaration is outside what can be proved";
                return refuse(&declaration.name, title);
            }
        }
        self.signature(&trees[call + 1..], Place::Call)
    }

    /// Reads a result, a name, a list of arguments and the attributes after it.
    fn signature(&self, trees: &[Span], place: Place) -> Result<Signature> {
        let name = trees.iter().position(|it| self.word(it).starts_with('@'));
        let Some((result, [_, list, rest @ ..])) = name.map(|at| trees.split_at(at)) else {
            return refuse(&trees[0], "this call is outside what can be proved");
        };
        if !self.word(list).starts_with('(') {
            return self.unknown(list);
        }
        // On a result, it promises a new object.
        if let Some(tree) = result.iter().find(|it| self.word(it) == "noalias") {
            return self.unknown(tree);
        }
        let result = self.value(result, place)?;
        let list = self.inside(list);
        let arguments = list.split(|it| self.word(it) == ",").filter(|it| !it.is_empty());
        let arguments = arguments.map(|it| self.value(it, place)).collect::<Result<_>>()?;
        self.function_attributes(rest, place, true)?;
        Ok(Signature { result, arguments })
    }

    /// Reads a type with the attributes around it, and any name or constant.
    fn value(&self, trees: &[Span], place: Place) -> Result<Promises> {
        let mut promises = Promises::default();
        for (at, tree) in trees.iter().enumerate() {
            match self.word(tree) {
                "noundef" => promises.no_undef = true,
                "range" if place != Place::Declaration && promises.range.is_none() => {
                    let range = trees.get(at + 1).and_then(|brackets| self.range(brackets));
                    promises.range = Some(range.map_or_else(|| self.unknown(tree), Ok)?);
                }
                word if place == Place::Definition && harmless::PASSING.has(word) => {
                    promises.passing.push(word.into());
                }
                word if is_type_or_operand(word)
                    || harmless::ON_VALUES.has(word)
                    || harmless::LINKAGE.has(word)
                    || place == Place::Call && Flags::from_keyword(word).is_some()
                    || place != Place::Definition && word == "immarg" => {}
                _ => return self.unknown(tree),
            }
        }
        promises.passing.sort();
        Ok(promises)
    }

    fn range(&self, brackets: &Span) -> Option<(u128, u128)> {
        let inside = self.word(brackets).starts_with('(').then(|| self.inside(brackets))?;
        let [_, low, _, end] = &inside[..] else { return None };
        let number = |tree| {
            let word = self.word(tree);
            word.parse::<u128>().ok().or_else(|| Some(word.parse::<i128>().ok()? as u128))
        };
        Some((number(low)?, number(end)?.wrapping_sub(1)))
    }

    fn function_attributes(
        &self,
        mut trees: &[Span],
        place: Place,
        may_name_groups: bool,
    ) -> Result<()> {
        while let [tree, rest @ ..] = trees {
            let word = self.word(tree);
            let next = |at: usize| rest.get(at).map_or("", |it| self.word(it));
            let operands = match word {
                "align" | "section" if place == Place::Definition => 1,
                // Nothing in a pair unwinds.
                "personality" if next(0) == "ptr" && next(1).starts_with('@') => 2,
                "!dbg" | "!prof" if place == Place::Definition => 1,
                _ if word.starts_with('[') => {
                    let tag = self.inside(tree).first().map_or("", |it| self.word(it));
                    return refuse(
                        tree,
                        format!("the operand bundle `{tag}` is outside what can be proved"),
                    );
                }
                _ if word.starts_with('"') => {
                    let (key, has_value) = (word.trim_matches('"'), next(0) == "=");
                    let is_harmless = match next(1).trim_matches('"') {
                        _ if harmless::KEYS.has(key) => true,
                        "false" => has_value && harmless::OFF.has(key),
                        "ieee" | "ieee,ieee" => has_value && harmless::IEEE.has(key),
                        _ => false,
                    };
                    if !is_harmless {
                        return self.unknown(tree);
                    }
                    2 * usize::from(has_value)
                }
                _ if may_name_groups && let Some(number) = group_number(word) => {
                    let Some(pieces) = self.groups.get(&number) else {
                        return refuse(tree, format!("`{word}` is never defined"));
                    };
                    for braces in pieces {
                        self.function_attributes(&self.inside(braces), place, false)?;
                    }
                    0
                }
                _ if harmless::ON_FUNCTIONS.has(word)
                    || place == Place::Declaration && harmless::ON_DECLARATIONS.has(word) =>
                {
                    usize::from(next(0).starts_with('('))
                }
                _ => return self.unknown(tree),
            };
            trees = rest.get(operands..).unwrap_or_default();
        }
        Ok(())
    }
}

fn group_number(word: &str) -> Option<u64> {
    word.strip_prefix('#')?.parse().ok()
}

/// Whether a token, or a pair of brackets, is no attribute. The reader has checked what it is.
fn is_type_or_operand(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_digit() || "%@-+(<{[".contains(it))
        || word.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok())
        || harmless::TYPES.has(word)
        || harmless::LITERALS.has(word)
}
