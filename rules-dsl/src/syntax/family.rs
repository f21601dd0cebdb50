//! `For:` lines, which make a family of rules by replacing words before the text is parsed.

use super::Word;
use super::layout::Line;
use crate::diagnostic::{Result, error};
use crate::rule::Span;

/// The most members that a family may have.
const MAX_MEMBERS: usize = 1024;

/// What a rule's `For:` lines say.
#[derive(Default)]
pub(crate) struct Family {
    tables: Vec<Table>,
    /// Each `For: P in …`, which narrows a predicate variable and makes no members.
    pub ranges: Vec<(Word, Vec<Word>)>,
}

struct Table {
    names: Vec<Word>,
    rows: Vec<Vec<Word>>,
}

/// A name and the text that stands for it.
pub(crate) type Binding<'a> = (&'a Word, &'a Word);

impl Family {
    /// Takes in one `For:` line.
    pub fn add(&mut self, text: &str, line: &Line) -> Result<()> {
        let malformed = |span: &Span, title: &str| {
            error(span, title)
                .help("write `For: op in add, sub` or `For: (a, b) in (1, 2), (3, 4)`")
        };
        let body = Word { text: blank_comments(&text[line.body.clone()]), span: line.body.clone() };
        let Some(keyword) = words(&body.text).find(|word| body.text[word.clone()] == *"in") else {
            return Err(malformed(&line.span, "this `For:` line has no `in`"));
        };
        let head = body.part(0..keyword.start);
        let cells = body.part(keyword.end..body.text.len()).split();
        let (names, rows) = match head.tuple() {
            Some(names) => {
                let row = |cell: &Word| {
                    cell.tuple().filter(|row| row.len() == names.len()).ok_or_else(|| {
                        let title = format!("expected {} values in brackets", names.len());
                        malformed(&cell.span, &title)
                    })
                };
                let rows = cells.iter().map(row).collect::<Result<_>>()?;
                (names, rows)
            }
            None if is_predicate_variable(&head.text) => {
                self.ranges.push((head, cells));
                return Ok(());
            }
            None => (vec![head], cells.into_iter().map(|cell| vec![cell]).collect::<Vec<_>>()),
        };
        for (index, name) in names.iter().enumerate() {
            if words(&name.text).next() != Some(0..name.text.len()) {
                return Err(malformed(&name.span, "expected a name"));
            }
            if self.names().chain(&names[..index]).any(|other| other.text == name.text) {
                return Err(error(&name.span, format!("`{}` is given values twice", name.text)));
            }
            if self.names().count() + index >= 64 {
                return Err(error(&name.span, "a family may have at most 64 names"));
            }
        }
        if let Some(cell) = rows.iter().flatten().find(|cell| cell.text.is_empty()) {
            return Err(error(&cell.span, "a value is missing").help("write `_` for nothing"));
        }
        if let Some(cell) = rows.iter().flatten().find(|cell| cell.text.len() > 256) {
            return Err(error(&cell.span, "a value in a family may be at most 256 bytes long"));
        }
        self.tables.push(Table { names, rows });
        if self.len() > MAX_MEMBERS {
            let title = format!("a family may have at most {MAX_MEMBERS} members");
            return Err(error(&line.span, title));
        }
        Ok(())
    }

    /// The names that are replaced.
    pub fn names(&self) -> impl Iterator<Item = &Word> {
        self.tables.iter().flat_map(|table| &table.names)
    }

    fn len(&self) -> usize {
        self.tables.iter().map(|table| table.rows.len()).product()
    }

    /// The bindings of each member. The last `For:` line varies fastest.
    pub fn members(&self) -> impl Iterator<Item = Vec<Binding<'_>>> {
        (0..self.len()).map(|index| {
            let mut stride = self.len();
            let mut bindings = Vec::new();
            for table in &self.tables {
                stride /= table.rows.len();
                bindings
                    .extend(table.names.iter().zip(&table.rows[index / stride % table.rows.len()]));
            }
            bindings
        })
    }
}

fn is_predicate_variable(name: &str) -> bool {
    matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "P" | "Pred")
}

/// The text with spaces in place of comments, so that offsets are kept.
pub(crate) fn blank_comments(text: &str) -> String {
    let mut blanked = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let code = line.split(';').next().unwrap_or(line);
        blanked.push_str(code);
        blanked.extend(std::iter::repeat_n(' ', line.len() - code.len()));
    }
    blanked
}

/// The words of `text`, less the names of values and the digits of numbers.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Span> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let (bytes, mut end) = (text.as_bytes(), 0);
    let runs = std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_letter)?;
        end = start + bytes[start..].iter().take_while(|byte| is_letter(byte)).count();
        Some(start..end)
    });
    runs.filter(|run| !bytes[run.start].is_ascii_digit() && !text[..run.start].ends_with('%'))
}

impl Word {
    /// These bytes of it, trimmed.
    fn part(&self, range: Span) -> Word {
        let text = self.text[range.clone()].trim_start();
        let start = self.span.start + range.end - text.len();
        Word { text: text.trim_end().into(), span: start..start + text.trim_end().len() }
    }

    /// What lies between the commas outside brackets.
    fn split(&self) -> Vec<Word> {
        let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, byte) in self.text.bytes().enumerate() {
            depth += isize::from(byte == b'(') - isize::from(byte == b')');
            if byte == b',' && depth == 0 {
                parts.push(self.part(start..at));
                start = at + 1;
            }
        }
        parts.push(self.part(start..self.text.len()));
        parts
    }

    fn tuple(&self) -> Option<Vec<Word>> {
        let inner = self.text.strip_prefix('(')?.strip_suffix(')')?;
        Some(self.part(1..1 + inner.len()).split())
    }
}

/// A line as one member of a family has it, with the way back to the file.
pub(crate) struct Expanded {
    pub text: String,
    start: usize,
    /// Each replacement: where it is in `text`, and the word of the file that it stands for.
    replaced: Vec<(Span, Span)>,
}

impl Expanded {
    /// The `span` of `file` with each bound name replaced.
    pub fn new(file: &str, span: &Span, bindings: &[Binding]) -> Expanded {
        let written = blank_comments(&file[span.clone()]);
        if bindings.is_empty() {
            return Expanded { text: written, start: span.start, replaced: Vec::new() };
        }
        let (mut text, mut replaced, mut copied) = (String::new(), Vec::new(), 0);
        for word in words(&written) {
            let bound = bindings.iter().find(|(name, _)| name.text == written[word.clone()]);
            let Some((_, value)) = bound else { continue };
            text.push_str(&written[copied..word.start]);
            let from = text.len();
            text.push_str(if value.text == "_" { "" } else { &value.text });
            replaced.push((from..text.len(), span.start + word.start..span.start + word.end));
            copied = word.end;
        }
        text.push_str(&written[copied..]);
        Expanded { text, start: span.start, replaced }
    }

    /// Where these bytes of the text are written in the file.
    pub fn origin(&self, span: Span) -> Span {
        let place = |at: usize, is_end: bool| {
            let before = |(new, _): &(Span, Span)| new.start + usize::from(is_end) <= at;
            match self.replaced[..self.replaced.partition_point(before)].last() {
                None => self.start + at,
                Some((new, old)) if at >= new.end => old.end + at - new.end,
                Some((_, old)) if is_end => old.end,
                Some((_, old)) => old.start,
            }
        };
        let start = place(span.start, false);
        start..place(span.end, true).max(start)
    }
}
