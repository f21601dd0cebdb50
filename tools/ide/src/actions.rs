//! What can be done to a rule.

use std::io;

use rules_dsl::Repair;
use rules_dsl::outline::Head;
use rules_dsl::rule::Span;

use crate::{Document, Edit, Job, Prover, Rule};

/// The repair that the prover found for a wrong rule: what to call it, and the edit.
pub fn repair(document: &Document, rule: &Rule) -> Option<(String, Edit)> {
    let text = &document.source.text;
    let mut statements = rule.lines.iter().filter(|line| line.head == Head::Statement);
    let (title, edit) = match rule.read.verdict.get()?.repair()? {
        Repair::Remove(flag) => {
            let (start, mut end) = (rule.span.start + flag.start, rule.span.start + flag.end);
            if text.get(end..)?.starts_with('(') {
                end += text[end..].find(')')? + 1;
            }
            let title = format!("Remove `{}`", text.get(start..end)?);
            let start = text[..start].trim_end_matches([' ', '\t']).len();
            (title, Edit { span: start..end, text: String::new() })
        }
        Repair::Append(lines) => {
            let start = statements.next_back()?.span.start;
            let title = format!("Add `{}`", lines.replace('\n', "` and `"));
            (title, Edit { span: start..start, text: format!("{lines}\n") })
        }
        Repair::Require(clause) => {
            let start = statements.next()?.span.start;
            let edit = Edit { span: start..start, text: format!("Pre: {clause}\n") };
            (format!("Require `{clause}`"), edit)
        }
    };
    rule.sizes_after(std::slice::from_ref(&edit)).map(|_| (title, edit))
}

/// What a well-formed rule compiles to.
pub fn generated_rust(rule: &Rule) -> Option<String> {
    let file = (rule.read.source.clone(), vec![rule.read.written.clone()]);
    rules_dsl::expand("Rules", &[file]).ok().filter(|_| rule.is_well_formed())
}

/// A stretch of a document that `peep infer` can put a proved rule in the place of.
pub struct Inference {
    /// What to call it.
    pub title: &'static str,
    span: Span,
    text: String,
}

impl Inference {
    /// That of the pasted pair of functions at an offset, or else of the rule there.
    pub fn at(document: &Document, offset: usize) -> Option<Inference> {
        let (title, span) = match pair_at(&document.source.text, offset) {
            Some(span) => ("Turn this pair into a rule", span),
            None => {
                let rule = document.rule_at(offset).filter(|rule| rule.is_well_formed())?;
                ("Infer the precondition and the flags", rule.span.clone())
            }
        };
        Some(Inference { title, text: document.source.text[span.clone()].into(), span })
    }

    /// Starts the search.
    pub fn start(&self, prover: &Prover) -> io::Result<Job> {
        prover.start(&["infer", "-"], &self.text)
    }

    /// What puts `proposal` in place, in a later version of the document that still has the text.
    pub fn edit(&self, document: &Document, proposal: &str) -> Option<Edit> {
        let places = document.source.text.match_indices(&self.text).map(|(start, _)| start);
        let start = places.min_by_key(|start| start.abs_diff(self.span.start))?;
        let lines = proposal.trim_end().lines().skip_while(|line| line.starts_with(';'));
        let text = lines.collect::<Vec<_>>().join("\n");
        Some(Edit { span: start..start + self.text.len(), text })
    }
}

/// The lines of LLVM IR around an offset, if they define `@src` and `@tgt`.
fn pair_at(text: &str, offset: usize) -> Option<Span> {
    const ENTITIES: [&str; 6] = ["define ", "declare ", "attributes #", "target ", "!", "@"];
    let (mut runs, mut start) = (Vec::<Span>::new(), 0);
    let (mut in_body, mut is_open) = (false, false);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        if in_body || ENTITIES.iter().any(|it| code.starts_with(it)) {
            let end = start + line.trim_end().len();
            match runs.last_mut() {
                Some(run) if is_open => run.end = end,
                _ => runs.push(start..end),
            }
            in_body = (in_body || code.starts_with("define ")) && !code.starts_with('}');
            is_open = true;
        } else {
            is_open &= code.is_empty() || code.starts_with(';');
        }
        start += line.len();
    }
    let run = runs.into_iter().find(|run| (run.start..=run.end).contains(&offset))?;
    ["@src", "@tgt"].iter().all(|name| text[run.clone()].contains(name)).then_some(run)
}
