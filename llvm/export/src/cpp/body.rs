//! The statements of a function that gives up by returning null.

use std::collections::HashSet;

use super::code::Cond;
use super::layout::{comment, line};

enum Statement {
    /// Returns null unless it holds.
    Require(Cond),
    /// Declares a name. It has no effect, and is left out if nothing reads the name.
    Let(String, String),
    Do(String),
    /// Starts a paragraph, perhaps with a comment. It is left out if the paragraph is empty.
    Paragraph(&'static str),
}

#[derive(Default)]
pub struct Body {
    statements: Vec<Statement>,
    /// What holds at the end.
    known: Vec<Cond>,
    requirements: usize,
}

impl Body {
    pub fn require(&mut self, condition: Cond) {
        for part in self.simplified(condition).conjuncts() {
            self.known.push(part.clone());
            self.statements.push(Statement::Require(part));
            self.requirements += 1;
        }
    }

    /// Notes that something follows from what has been required.
    pub fn assume(&mut self, condition: Cond) {
        self.known.extend(condition.conjuncts());
    }

    /// The condition, less what is known at the end.
    pub fn simplified(&self, condition: Cond) -> Cond {
        match condition {
            _ if self.known.contains(&condition) => Cond::Known(true),
            _ if self.known.contains(&!condition.clone()) => Cond::Known(false),
            Cond::All(parts) => Cond::all(parts.into_iter().map(|part| self.simplified(part))),
            Cond::Any(parts) => Cond::any(parts.into_iter().map(|part| self.simplified(part))),
            other => other,
        }
    }

    /// How many tests there are so far.
    pub fn requirements(&self) -> usize {
        self.requirements
    }

    /// `ty` ends in a space or a star.
    pub fn declare(&mut self, ty: &str, name: &str, value: impl std::fmt::Display) {
        self.statements.push(Statement::Let(name.into(), format!("{ty}{name} = {value};")));
    }

    /// `statement` may be an `if` and, on a second line, what it does.
    pub fn run(&mut self, statement: impl std::fmt::Display) {
        self.statements.push(Statement::Do(format!("{statement};")));
    }

    pub fn paragraph(&mut self, remark: &'static str) {
        self.statements.push(Statement::Paragraph(remark));
    }

    /// Drops the declarations that nothing reads, and gives the names that the rest mention.
    pub fn prune(&mut self) -> HashSet<String> {
        let mut read = HashSet::new();
        self.statements.reverse();
        self.statements.retain(|statement| {
            let text = match statement {
                Statement::Let(name, _) if !read.contains(name) => return false,
                Statement::Let(_, text) | Statement::Do(text) => text,
                Statement::Require(condition) => &condition.to_string(),
                Statement::Paragraph(_) => "",
            };
            read.extend(variables(text).map(String::from));
            true
        });
        self.statements.reverse();
        read
    }

    pub fn render(&self, indent: usize) -> String {
        let (mut text, mut opening) = (String::new(), None);
        let are_tests = |a: &Statement, b: &Statement| {
            matches!((a, b), (Statement::Require(_), Statement::Require(_)))
        };
        for group in self.statements.chunk_by(are_tests) {
            if let Statement::Paragraph(remark) = group[0] {
                opening = Some(remark);
                continue;
            }
            if let Some(remark) = opening.take() {
                text += if text.is_empty() { "" } else { "\n" };
                if !remark.is_empty() {
                    text += &comment(&format!("{:indent$}//", ""), remark);
                }
            }
            if let Statement::Let(_, statement) | Statement::Do(statement) = &group[0] {
                let lines = statement.lines().zip([indent, indent + 2]);
                text.extend(lines.map(|(code, indent)| line(indent, code)));
                continue;
            }
            let tests = group.iter().filter_map(|statement| match statement {
                Statement::Require(condition) => Some(condition.clone()),
                _ => None,
            });
            text += &line(indent, &format!("if ({})", !Cond::all(tests)));
            text += &line(indent + 2, "return nullptr;");
        }
        text
    }
}

/// The words of some code that are not members or qualified.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    let mut end = 0;
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(move |word| {
        let before = &text[..end];
        end += word.len() + 1;
        !word.is_empty() && !["::", ".", "->"].iter().any(|mark| before.ends_with(mark))
    })
}
