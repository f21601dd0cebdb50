//! One mined rule, on its own.

use combiner_runtime::Interpreter;
use rules_dsl::{Source, Written};

use crate::specimen::Specimen;

/// A text that holds one valid rule, whose examples pass.
#[derive(Clone)]
pub struct Mined {
    pub source: Source,
    pub written: Written,
}

impl Mined {
    /// The first rule in `text`, without the comments around it.
    pub fn first_in(text: &str) -> Option<Mined> {
        let whole = Source::new("", text);
        let span = rules_dsl::load(&whole).into_iter().next()?.span;
        let source = Source::new("", format!("{}\n", &whole.text[span]));
        let written = rules_dsl::load(&source).pop().filter(|it| it.members.is_ok())?;
        let passes = |example| lint::run_example(&source, &written, example).is_ok();
        written.examples.iter().all(passes).then_some(Mined { source, written })
    }

    /// The same rule with a `Fires:` line, if it fires there.
    pub fn with_example(&self, example: &str) -> Option<Mined> {
        Mined::first_in(&format!("{}Fires: {example}\n", self.source.text))
    }

    pub fn add_to(&self, rules: &mut Interpreter) {
        rules.add_all("", std::slice::from_ref(&self.written));
    }

    /// Whether it has examples, and these rules fire on them all.
    pub fn is_covered_by(&self, rules: &Interpreter) -> bool {
        let mut examples = self.written.examples.iter().filter(|it| it.fires).peekable();
        examples.peek().is_some()
            && examples.all(|example| {
                let text = lint::example_module(&self.source, example);
                text.is_some_and(|text| Specimen(text).is_covered_by(rules))
            })
    }

    /// Its text, under another name.
    pub fn renamed(&self, name: &str) -> String {
        let text = &self.source.text;
        let rest = text.split_once('\n').filter(|_| text.starts_with("Name:"));
        format!("Name: {name}\n{}", rest.map_or(text.as_str(), |(_, rest)| rest))
    }
}
