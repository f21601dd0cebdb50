//! Lays a rule file out. Only white space changes: words, comments and line breaks stay.

use std::collections::HashMap;

use crate::Source;
use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::family::{Expanded, Family};
use crate::syntax::layout::{self, Head, Line};

/// Whether a space goes before the byte at an offset. Where it has no entry, the author decides.
type Spacing = HashMap<usize, bool>;

/// The text of `source` in the standard layout, or its first syntax error.
pub fn format(source: &Source) -> std::result::Result<String, Diagnostic> {
    let text = &source.text;
    let rules = layout::rules(text);
    let mut spacing = Spacing::new();
    rules.iter().try_for_each(|lines| space_operators(text, lines, &mut spacing))?;
    let mut lines = rules.iter().flatten().peekable();
    let (mut out, mut offset) = (Vec::<String>::new(), 0);
    for raw in text.split_inclusive('\n') {
        let (start, written) = (offset + raw.len() - raw.trim_start().len(), raw.trim());
        offset += raw.len();
        while lines.next_if(|line| line.span.end <= start).is_some() {}
        let line = lines.peek().filter(|line| line.span.start <= start && !written.is_empty());
        let Some(line) = line else {
            let is_spare = written.is_empty() && out.last().is_none_or(String::is_empty);
            out.extend((!is_spare).then(|| written.into()));
            continue;
        };
        let code = layout::without_comment(written);
        let laid_out = if line.head == Head::Name {
            set_apart(&mut out);
            // After a space, a name that starts with `;` would be a comment.
            let name = &text[line.body.clone()];
            format!("Name:{}{name}", if name.starts_with(';') { "" } else { " " })
        } else {
            respace(code, start, &spacing)
        };
        let indent = if start > line.span.start { "    " } else { "" };
        let joined = [laid_out.trim_end(), &written[code.len()..]].join(" ");
        out.push(format!("{indent}{}", joined.trim()));
    }
    out.pop_if(|last| last.is_empty());
    Ok(out.into_iter().map(|line| line + "\n").collect())
}

/// Puts a blank line before the comments that lead into a new rule.
fn set_apart(out: &mut Vec<String>) {
    if let Some(last) = out.iter().rposition(|line| !line.starts_with(';'))
        && !out[last].is_empty()
    {
        out.insert(last + 1, String::new());
    }
}

/// Only a parse tells `C - 1` from `i8 -1`, and a family parses only once its names are replaced.
fn space_operators(text: &str, lines: &[Line], spacing: &mut Spacing) -> Result<()> {
    let mut family = Family::default();
    for line in lines.iter().filter(|line| line.head == Head::For) {
        family.add(text, line)?;
    }
    let bindings = family.members().next().unwrap_or_default();
    for line in lines {
        spacing.insert(line.body.start, true);
        let is_example = matches!(line.head, Head::Fires | Head::Keeps);
        let expanded = Expanded::new(text, &line.body, if is_example { &[] } else { &bindings });
        for (span, is_infix) in expanded.operators(line.head)? {
            // An operator inside a family's value is not written here.
            if text[span.clone()].ends_with(|c: char| c.is_ascii_punctuation() && c != '_')
                || text[span.clone()].starts_with(['/', '%'])
            {
                spacing.extend(is_infix.then_some((span.start, true)));
                spacing.insert(line.body.end.min(span.end + blanks(&text[span.end..])), is_infix);
            }
        }
    }
    Ok(())
}

fn blanks(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

/// One physical line, which starts at the offset `start`.
fn respace(code: &str, start: usize, spacing: &Spacing) -> String {
    let (mut out, mut was_spaced) = (String::new(), false);
    for (at, c) in code.char_indices() {
        if c.is_whitespace() {
            was_spaced = true;
            continue;
        }
        let is_spaced = match (out.chars().next_back(), c) {
            (None | Some('(' | '{'), _) | (_, ')' | '}' | ',') => false,
            (Some(','), _) => true,
            _ => spacing.get(&(start + at)).copied().unwrap_or(was_spaced),
        };
        out.extend(is_spaced.then_some(' '));
        out.push(c);
        was_spaced = false;
    }
    out
}
