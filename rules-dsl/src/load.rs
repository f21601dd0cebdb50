//! From a file's text to its rules.

use std::path::Path;

use crate::Source;
use crate::diagnostic::{Diagnostic, Result, error};
use crate::domain::Bound;
use crate::lower::lower;
use crate::rule::{Rule, Span};
use crate::syntax::family::{Binding, Expanded, Family, words};
use crate::syntax::layout::{self, Head, Line};
use crate::syntax::{Action, Statement, Syntax, Term, TermKind, Word};

/// The most lines that a rule may have, apart from comments.
const MAX_LINES: usize = 512;

/// A rule as its author wrote it.
#[derive(Clone, Debug)]
pub struct Written {
    /// The name; for a first rule that has none, that of the file without its extension.
    pub name: String,
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// Its text, from the start of `Name:` to the end of its last line.
    pub span: Span,
    /// The members of its family, of which there is at least one, or what is wrong with it.
    pub members: std::result::Result<Vec<Rule>, Diagnostic>,
    /// Its `Fires:` and `Keeps:` lines.
    pub examples: Vec<Example>,
}

/// A `Fires:` or `Keeps:` line.
#[derive(Clone, Debug)]
pub struct Example {
    /// Whether the rule must fire on it, or must not.
    pub fires: bool,
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// What follows the colon.
    pub span: Span,
}

impl Example {
    /// The example as a rule from its instruction to the result that it states, and whether it
    /// states one. If not, the target is `poison`.
    pub fn to_rule(&self, source: &Source) -> std::result::Result<(Rule, bool), Diagnostic> {
        let (before, after) = Expanded::new(&source.text, &self.span, &[]).example()?;
        let states_result = after.is_some();
        let poison = || Term { kind: TermKind::Name("poison".into()), span: self.span.clone() };
        // No value that is written can have this name.
        let root = |term: Term| {
            let name = Word { text: "%".into(), span: term.span.clone() };
            vec![Statement { name, span: term.span.clone(), action: Action::Define(term) }]
        };
        let (source, target) = (root(before), root(after.unwrap_or_else(poison)));
        let syntax = Syntax {
            pre: vec![],
            source,
            target,
            ranges: vec![],
            member: String::new(),
            bound: Bound::Unsaid,
        };
        Ok((lower(&syntax)?, states_result))
    }
}

/// The rules of a file, in order. A bad rule does not hide the others.
pub fn load(source: &Source) -> Vec<Written> {
    load_with(source, Bound::Unsaid)
}

/// The same, with `Bound: none` in each rule that has no `Bound:`. These need proofs of their own.
pub fn load_unbounded(source: &Source) -> Vec<Written> {
    load_with(source, Bound::None)
}

fn load_with(source: &Source, bound: Bound) -> Vec<Written> {
    layout::rules(&source.text).iter().map(|lines| written(source, lines, bound)).collect()
}

/// The message for each bad one of the rules of `source`.
pub fn faults(source: &Source, rules: &[Written]) -> impl Iterator<Item = String> {
    rules.iter().filter_map(|written| Some(written.members.as_ref().err()?.render(source)))
}

fn written(source: &Source, lines: &[Line], bound: Bound) -> Written {
    let first = &lines[0];
    let name = match first.head {
        Head::Name => source.text[first.body.clone()].into(),
        _ => Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into(),
    };
    let examples = lines.iter().filter(|line| matches!(line.head, Head::Fires | Head::Keeps));
    let example = |line: &Line| Example {
        fires: line.head == Head::Fires,
        line: line.number,
        span: line.body.clone(),
    };
    Written {
        name,
        line: first.number,
        span: first.span.start..lines[lines.len() - 1].span.end,
        members: members(&source.text, lines, bound),
        examples: examples.map(example).collect(),
    }
}

/// A rule's lines by their part in it.
#[derive(Default)]
struct Parts<'a> {
    family: Family,
    bound: Bound,
    pre: Vec<&'a Line>,
    source: Vec<&'a Line>,
    target: Vec<&'a Line>,
}

fn members(text: &str, lines: &[Line], bound: Bound) -> Result<Vec<Rule>> {
    let mut parts = Parts::of(text, lines)?;
    if parts.bound == Bound::Unsaid {
        parts.bound = bound;
    }
    let member = |bindings: Vec<Binding>| {
        let named = bindings.iter().map(|(name, value)| format!("{} = {}", name.text, value.text));
        let member = named.collect::<Vec<_>>().join(", ");
        let rule = parts.parse(text, &bindings, &member).and_then(|syntax| lower(&syntax));
        rule.map_err(|fault| if member.is_empty() { fault } else { fault.note("for", member) })
    };
    parts.family.members().map(member).collect()
}

impl<'a> Parts<'a> {
    fn of(text: &str, lines: &'a [Line]) -> Result<Parts<'a>> {
        if let Some(extra) = lines.get(MAX_LINES) {
            return Err(error(&extra.span, format!("a rule may have at most {MAX_LINES} lines")));
        }
        let (mut parts, mut arrow) = (Parts::default(), None);
        for line in lines {
            let body = &text[line.body.clone()];
            match line.head {
                Head::Name if body.is_empty() => {
                    return Err(error(&line.span, "the name is missing"));
                }
                Head::Name => {}
                Head::Fires | Head::Keeps => drop(Expanded::new(text, &line.body, &[]).example()?),
                Head::Statement if arrow.is_some() => parts.target.push(line),
                Head::Statement => parts.source.push(line),
                _ if arrow.is_some() && line.head != Head::Bound => {
                    return Err(error(&line.span, "this comes after the rule's `=>`")
                        .help("if a new rule starts here, begin it with a `Name:` line"));
                }
                Head::Arrow if body.is_empty() => arrow = Some(line),
                Head::Arrow => return Err(error(&line.body, "`=>` stands on a line of its own")),
                Head::For => parts.family.add(text, line)?,
                Head::Pre => parts.pre.push(line),
                Head::Bound => match (parts.bound, body.parse()) {
                    (Bound::Unsaid, Ok(width @ 1..=128)) => parts.bound = Bound::At(width),
                    (Bound::Unsaid, _) if body == "none" => parts.bound = Bound::None,
                    _ => {
                        let title = "`Bound:` takes one width, from 1 to 128, or `none`";
                        return Err(error(&line.span, title));
                    }
                },
            }
        }
        let Some(arrow) = arrow else {
            // A line that is no statement at all says more than the lack of an arrow does.
            if parts.family.names().next().is_none() {
                parts.parse(text, &[], "")?;
            }
            return Err(error(&lines[lines.len() - 1].span, "the rule ends here, with no `=>`"));
        };
        if parts.source.is_empty() || parts.target.is_empty() {
            let side = if parts.source.is_empty() { "source before" } else { "target after" };
            return Err(error(&arrow.span, format!("the rule has no {side} its `=>`")));
        }
        parts.check_names_are_used(text)?;
        Ok(parts)
    }

    fn check_names_are_used(&self, text: &str) -> Result<()> {
        for name in self.family.names() {
            let lines = self.pre.iter().chain(&self.source).chain(&self.target);
            let mut bodies = lines.map(|line| &text[line.body.clone()]);
            if !bodies.any(|body| words(body).any(|word| body[word] == name.text)) {
                return Err(error(&name.span, format!("the rule never uses `{}`", name.text)));
            }
        }
        Ok(())
    }

    fn parse(&self, text: &str, bindings: &[Binding], member: &str) -> Result<Syntax> {
        let expand = |line: &&Line| Expanded::new(text, &line.body, bindings);
        let statements = |lines: &[&Line]| -> Result<Vec<Statement>> {
            lines.iter().map(|line| expand(line).statement()).collect()
        };
        Ok(Syntax {
            pre: self.pre.iter().map(|line| expand(line).precondition()).collect::<Result<_>>()?,
            source: statements(&self.source)?,
            target: statements(&self.target)?,
            ranges: self.family.ranges.clone(),
            member: member.into(),
            bound: self.bound,
        })
    }
}
