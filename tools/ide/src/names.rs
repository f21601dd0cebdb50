//! The words of a rule, and the names among them that its author chose.

use rules_dsl::outline::{self, Head};
use rules_dsl::rule::Span;

use crate::{Document, Edit, Rule, glossary};

/// The matchers whose argument names a value, with or without its `%`.
const BINDERS: [&str; 3] = ["m_Value(", "m_Specific(", "m_Deferred("];

pub(crate) struct Word {
    pub span: Span,
    /// As it is written, but that a value always has its `%`.
    pub text: String,
    head: Head,
    /// The start of the example that it is in, whose names are its own; otherwise `None`.
    example: Option<usize>,
    /// Where its line ends, if the line gives it a meaning.
    defined_by: Option<usize>,
}

fn is_letter(it: char) -> bool {
    it.is_ascii_alphanumeric() || it == '_'
}

/// The length of the word that `code` starts with, or 0. `before` is the code that leads up to it.
fn word_length(before: &str, code: &str) -> usize {
    let length = |text: &str, dots: bool| {
        text.find(|it: char| !(is_letter(it) || dots && it == '.')).unwrap_or(text.len())
    };
    let Some(name) = code.strip_prefix('%') else { return length(code, false) };
    let (name, rest) = name.split_at(length(name, true));
    // After a constant, and before another, `%` and `%u` are remainders.
    let last = before.trim_end().rsplit(|it| !is_letter(it)).next().unwrap_or_default();
    let follows_constant = last.starts_with(|it: char| it == 'C' || it.is_ascii_digit())
        || before.trim_end().ends_with(')');
    let leads_on = rest.trim_start().starts_with(|it| is_letter(it) || "(-~".contains(it));
    if name.is_empty() || name == "u" && follows_constant && leads_on { 0 } else { 1 + name.len() }
}

pub(crate) fn words(document: &Document, rule: &Rule) -> Vec<Word> {
    let (text, mut words) = (&document.source.text, Vec::new());
    for line in rule.lines.iter().filter(|line| line.head != Head::Name) {
        let example = matches!(line.head, Head::Fires | Head::Keeps).then_some(line.span.start);
        let mut binds = line.head == Head::For;
        for code in outline::code(text, line) {
            let mut at = code.start;
            while let Some(first) = text[at..code.end].chars().next() {
                let (before, rest) = (&text[code.start..at], &text[at..code.end]);
                let span = at..at + word_length(before, rest);
                at = span.end.max(at + first.len_utf8());
                if span.is_empty() || first.is_ascii_digit() {
                    continue;
                }
                let (word, after) = (&text[span.clone()], text[span.end..code.end].trim_start());
                binds &= word != "in";
                let is_assigned = span.start == line.body.start
                    && line.head == Head::Statement
                    && after.starts_with('=');
                let is_bare = first != '%' && BINDERS.iter().any(|it| before.ends_with(it));
                let text = if is_bare { format!("%{word}") } else { word.into() };
                let defined_by = (binds || is_assigned).then_some(line.span.end);
                words.push(Word { span, text, head: line.head, example, defined_by });
            }
        }
    }
    words
}

pub(crate) fn word_at(words: &[Word], offset: usize) -> Option<&Word> {
    words.iter().rev().find(|word| (word.span.start..=word.span.end).contains(&offset))
}

/// Whether the author chose it, and it is no word of the language.
pub(crate) fn is_own(words: &[Word], word: &Word) -> bool {
    word.text.starts_with('%')
        || word.text.starts_with(char::is_uppercase) && glossary::find(&word.text).is_none()
        || word.example.is_none()
            && words.iter().any(|it| it.text == word.text && it.defined_by.is_some())
}

/// The words of the rule at an offset that are the same name as the one there.
fn same_name(document: &Document, offset: usize) -> Vec<Word> {
    let mut all = document.rule_at(offset).map(|rule| words(document, rule)).unwrap_or_default();
    let name = word_at(&all, offset).filter(|word| is_own(&all, word));
    let name = name.map(|word| (word.text.clone(), word.example));
    all.retain(|word| name.as_ref().is_some_and(|it| (&it.0, it.1) == (&word.text, word.example)));
    all
}

/// Where the name at an offset is written in its rule.
pub fn references(document: &Document, offset: usize) -> Vec<Span> {
    same_name(document, offset).into_iter().map(|word| word.span).collect()
}

/// Where the name at an offset gets its meaning. A target may define a name anew.
pub fn definition(document: &Document, offset: usize) -> Option<Span> {
    let all = same_name(document, offset);
    let defines = |word: &&Word| word.defined_by.is_some();
    let holds = |word: &&Word| word.defined_by.is_some_and(|end| end < offset);
    let found = word_at(&all, offset).filter(defines).or_else(|| all.iter().rfind(holds));
    let is_matched = |word: &&Word| word.head == Head::Statement || word.example.is_some();
    Some(found.or_else(|| all.iter().find(is_matched)).or(all.first())?.span.clone())
}

/// What renames the name at an offset throughout its rule, or why that would change the rule.
pub fn rename(document: &Document, offset: usize, new: &str) -> Result<Vec<Edit>, String> {
    let all = same_name(document, offset);
    let (Some(rule), Some(old)) = (document.rule_at(offset), all.first()) else {
        return Err("only a name that the rule gives can be renamed".into());
    };
    let bare = new.strip_prefix('%').unwrap_or(new);
    let name = if old.text.starts_with('%') { format!("%{bare}") } else { new.to_owned() };
    if name.is_empty() || word_length("", &name) != name.len() || glossary::find(&name).is_some() {
        return Err(format!("`{name}` cannot be a name"));
    }
    let clashes = |word: &Word| word.text == name && word.example == old.example;
    if name != old.text && words(document, rule).iter().any(clashes) {
        return Err(format!("the rule already has `{name}`"));
    }
    let edit = |word: &Word| {
        let text = if word.span.len() < word.text.len() { bare } else { &name };
        Edit { span: word.span.clone(), text: text.into() }
    };
    let edits: Vec<_> = all.iter().map(edit).collect();
    if rule.sizes_after(&[]).is_some_and(|sizes| rule.sizes_after(&edits) != Some(sizes)) {
        return Err(format!("`{name}` would mean something else than `{}` does", old.text));
    }
    Ok(edits)
}
