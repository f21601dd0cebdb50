//! A module's text, and ways to look at it and edit it.

use std::ops::Range;

use llvm_text::{Entity, Module};

pub(crate) type Span = Range<usize>;

/// A stretch of text and what replaces it.
pub(crate) type Edit = (Span, String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Definition,
    Declaration,
    Variable,
    Alias,
    AttributeGroup,
    NamedMetadata,
    /// A type, a comdat or a metadata node: nothing, unless something names it.
    Auxiliary,
    /// A use-list order or a summary, which no edit leaves true.
    Stale,
    Setting,
}

pub(crate) struct Text<'a> {
    pub text: &'a str,
    pub module: &'a Module<'a>,
    pub entities: Vec<Entity>,
    pub kinds: Vec<Kind>,
}

/// A function's text up to its body.
pub(crate) struct Header {
    /// From after `define` or `declare` to the name.
    pub before: Vec<Span>,
    /// With the brackets.
    pub parameters: Span,
    pub after: Vec<Span>,
}

/// Also checks every function.
pub(crate) fn count_instructions(text: &str) -> Result<usize, llvm_text::Error> {
    let module = Module::parse(text.as_bytes())?;
    let count = |function: llvm_text::Function| {
        function.listing().iter().map(|(_, all)| all.len()).sum::<usize>()
    };
    module.functions().map(|function| function.map(count)).sum()
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str, module: &'a Module<'a>) -> Text<'a> {
        let entities = module.entities();
        let kind = |entity: &Entity| match &text.as_bytes()[entity.span.start..] {
            [b'd', b'e', b'f', ..] => Kind::Definition,
            [b'd', ..] => Kind::Declaration,
            [b'a', ..] => Kind::AttributeGroup,
            [b'%' | b'$', ..] | [b'!', b'0'..=b'9', ..] => Kind::Auxiliary,
            [b'!', ..] => Kind::NamedMetadata,
            [b'u' | b'^', ..] => Kind::Stale,
            [b'@', ..] => {
                let is_variable = |word: Span| matches!(&text[word], "global" | "constant");
                if module.trees(entity.span.clone()).into_iter().any(is_variable) {
                    Kind::Variable
                } else {
                    Kind::Alias
                }
            }
            _ => Kind::Setting,
        };
        let kinds = entities.iter().map(kind).collect();
        Text { text, module, entities, kinds }
    }

    pub fn at(&self, span: &Span) -> &'a str {
        &self.text[span.clone()]
    }

    pub fn name(&self, entity: usize) -> &'a str {
        self.at(&self.entities[entity].name)
    }

    pub fn of_kind(&self, kinds: &[Kind]) -> Vec<usize> {
        (0..self.kinds.len()).filter(|&entity| kinds.contains(&self.kinds[entity])).collect()
    }

    pub fn trees(&self, span: &Span) -> Vec<Span> {
        self.module.trees(span.clone())
    }

    /// The trees of each comma-separated item between a pair of brackets.
    pub fn items(&self, brackets: &Span) -> Vec<Vec<Span>> {
        let trees = self.module.trees(brackets.start + 1..brackets.end - 1);
        let items = trees.split(|tree| self.at(tree) == ",").filter(|item| !item.is_empty());
        items.map(<[Span]>::to_vec).collect()
    }

    pub fn header(&self, function: usize) -> Header {
        let Entity { span, name, .. } = &self.entities[function];
        let mut after = self.trees(&(name.end..span.end));
        let parameters = after.remove(0);
        after.truncate(after.len() - usize::from(self.kinds[function] == Kind::Definition));
        Header { before: self.trees(&(span.start..name.start)).split_off(1), parameters, after }
    }

    /// The entity that the name at `at`, within entity `user`, stands for.
    pub fn referent(&self, user: usize, at: usize) -> Option<usize> {
        let references = &self.entities[user].references;
        references
            .binary_search_by_key(&at, |reference| reference.0)
            .ok()
            .map(|it| references[it].1)
    }

    /// Whether `word` is in `span` of entity `user`, or in an attribute group named there.
    pub fn has_attribute(&self, user: usize, span: &Span, word: &str) -> bool {
        let references = &self.entities[user].references;
        let inside = references[references.partition_point(|it| it.0 < span.start)..]
            .iter()
            .take_while(|it| it.0 < span.end);
        let mut groups = inside.filter(|it| self.kinds[it.1] == Kind::AttributeGroup);
        self.at(span).contains(word)
            || groups.any(|it| self.at(&self.entities[it.1].span).contains(word))
    }

    /// Whether the name at `at` is the function of a `blockaddress`.
    pub fn is_block_address(&self, at: usize) -> bool {
        self.text[..at].trim_end().trim_end_matches('(').trim_end().ends_with("blockaddress")
    }

    /// `span` with edits made. One that overlaps an earlier one is left out.
    pub fn splice<'e>(&self, span: Span, edits: impl IntoIterator<Item = &'e Edit>) -> String {
        let mut edits: Vec<&Edit> = edits.into_iter().collect();
        edits.sort_by_key(|(old, _)| (old.start, std::cmp::Reverse(old.end)));
        let (mut text, mut done) = (String::new(), span.start);
        for (old, new) in edits {
            if old.start >= done && old.end <= span.end {
                text.extend([&self.text[done..old.start], new]);
                done = old.end;
            }
        }
        text + &self.text[done..span.end]
    }

    /// The edit that deletes `span` and the blanks on one side of it.
    pub fn deletion(&self, span: Span) -> Edit {
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        let is_set_off =
            after.starts_with(|c: char| c.is_whitespace() || ",)".contains(c)) || after.is_empty();
        // A line break may be what ends a comment.
        let kept = before.trim_end_matches([' ', '\t']);
        match kept.ends_with('\n') && after.starts_with('\n') {
            true => (kept.len()..span.end + 1, String::new()),
            false if is_set_off => (kept.len()..span.end, String::new()),
            false => (span, " ".to_owned()),
        }
    }
}
