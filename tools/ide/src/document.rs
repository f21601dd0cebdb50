//! A file as it is being edited. Each rule is read by itself, and again only when its text changes.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rules_dsl::outline::{self, Line};
use rules_dsl::rule::Span;
use rules_dsl::{Source, Written};

use crate::finding::{Finding, Severity};
use crate::verdict::Verdict;

/// One version of a file.
pub struct Document {
    /// Its text, as rules are read: with no byte-order mark, and each line ending in `\n`.
    pub source: Source,
    /// In the order of the text.
    pub rules: Vec<Rule>,
    /// Where each line starts.
    starts: Vec<usize>,
    /// How many byte-order marks the editor counts before the first line.
    marks: u32,
    /// What ends a line in the editor.
    newline: &'static str,
}

/// A rule where it stands.
pub struct Rule {
    /// Its text in the document.
    pub span: Span,
    pub(crate) lines: Vec<Line>,
    pub(crate) read: Arc<Read>,
}

/// What follows from a rule's text alone. Its spans count from the start of that text.
pub(crate) struct Read {
    pub source: Source,
    pub written: Written,
    pub verdict: OnceLock<Verdict>,
    /// When this text was first seen.
    pub born: Instant,
}

/// A place as editors count it: from 0, and within a line in UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// New text for a stretch of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What goes.
    pub span: Span,
    /// What comes. Its lines end in `\n`.
    pub text: String,
}

impl Document {
    /// A file of this name.
    pub fn new(name: &str, text: &str) -> Document {
        Document::knowing(name, text, &[])
    }

    /// The next version. A rule whose text is the same keeps its verdict.
    #[must_use]
    pub fn edited(&self, text: &str) -> Document {
        Document::knowing(&self.source.name, text, &self.rules)
    }

    fn knowing(name: &str, text: &str, old: &[Rule]) -> Document {
        let marks = text.chars().take_while(|&it| it == '\u{feff}').count() as u32;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let (source, born) = (Source::new(name, text), Instant::now());
        let old: HashMap<_, _> = old.iter().map(|rule| (rule.text(), &rule.read)).collect();
        let rule = |lines: Vec<Line>| {
            let span = lines.first()?.span.start..lines.last()?.span.end;
            let text = &source.text[span.clone()];
            let read = old.get(text).map(|&read| Arc::clone(read)).or_else(|| {
                let source = Source::new(name, text);
                let written = rules_dsl::load(&source).into_iter().next()?;
                Some(Arc::new(Read { source, written, verdict: OnceLock::new(), born }))
            })?;
            Some(Rule { span, lines, read })
        };
        let rules = outline::rules(&source.text).into_iter().filter_map(rule).collect();
        let starts = source.text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = std::iter::once(0).chain(starts).collect();
        Document { source, rules, starts, marks, newline }
    }

    /// The offset of a position. One past the end of its line, or of the text, is at that end.
    pub fn offset(&self, Position { line, column }: Position) -> usize {
        let text = &self.source.text;
        let Some(&start) = self.starts.get(line as usize) else { return text.len() };
        let mut left = column.saturating_sub(if line == 0 { self.marks } else { 0 }) as usize;
        let is_past = |it: char| {
            left.checked_sub(it.len_utf16()).map(|rest| left = rest).is_none() || it == '\n'
        };
        text[start..].find(is_past).map_or(text.len(), |length| start + length)
    }

    /// The position of an offset.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.source.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let column = self.source.text[self.starts[line]..offset].encode_utf16().count() as u32;
        Position { line: line as u32, column: column + if line == 0 { self.marks } else { 0 } }
    }

    /// `text` with its lines ended as this file's are.
    pub fn with_newlines(&self, text: &str) -> String {
        text.replace('\n', self.newline)
    }

    /// The rule whose lines hold an offset.
    pub fn rule_at(&self, offset: usize) -> Option<&Rule> {
        let rule = self.rule_before(offset)?;
        (self.position(offset).line <= self.position(rule.span.end).line).then_some(rule)
    }

    /// The last rule that starts on the line of an offset, or before it.
    pub(crate) fn rule_before(&self, offset: usize) -> Option<&Rule> {
        let next = self.starts.get(self.position(offset).line as usize + 1);
        let count = self.rules.partition_point(|it| next.is_none_or(|&next| it.span.start < next));
        self.rules[..count].last()
    }

    /// For each rule, what is wrong with its text, or else its verdict once there is one.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.rules.iter().filter_map(|rule| match &rule.read.written.members {
            Err(fault) => Some(Finding::of(fault, Severity::Error, rule.span.start)),
            Ok(_) => Some(rule.read.verdict.get()?.finding(rule.span.start, rule.heading())),
        })
    }

    /// What lays the file out as `peep fmt` does. Fails on a syntax error.
    pub fn formatted(&self) -> Result<Option<Edit>, String> {
        let text = rules_dsl::format(&self.source).map_err(|fault| fault.title)?;
        Ok((text != self.source.text).then_some(Edit { span: 0..self.source.text.len(), text }))
    }
}

impl Rule {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.read.written.name
    }

    /// Its first line, which has the name.
    pub fn heading(&self) -> Span {
        self.lines[0].span.clone()
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.read.source.text
    }

    /// Whether it has no error of syntax or type.
    pub fn is_well_formed(&self) -> bool {
        self.read.written.members.is_ok()
    }

    /// The members of its family, or none if it is ill-formed.
    pub(crate) fn members(&self) -> &[rules_dsl::rule::Rule] {
        self.read.written.members.as_deref().unwrap_or_default()
    }

    /// How many values each member has after `edits`, which are in order, if it is well-formed then.
    pub(crate) fn sizes_after(&self, edits: &[Edit]) -> Option<Vec<usize>> {
        let mut text = self.text().to_owned();
        for Edit { span, text: new } in edits.iter().rev() {
            let [start, end] = [span.start, span.end].map(|at| at.checked_sub(self.span.start));
            text.get(start?..end?)?;
            text.replace_range(start?..end?, new);
        }
        let rules = rules_dsl::load(&Source::new("", text));
        let [only] = &rules[..] else { return None };
        Some(only.members.as_ref().ok()?.iter().map(|rule| rule.nodes.len()).collect())
    }
}
