//! What a run has done, from which another can go on.

use std::time::Duration;

use driver::rule_files::RuleFile;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::mined::Mined;
use crate::{Library, Solver};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The rules so far, which are proved, and the expressions that need no more work.
#[derive(Default)]
pub struct State {
    pub(crate) rules: Vec<Mined>,
    pub(crate) settled: FxHashSet<u64>,
}

impl State {
    /// Reads what [`State::to_text`] wrote, and gives its rules apart, since they are yet to be
    /// proved. What was settled against another library is forgotten.
    pub fn read(text: &[u8], library: &Library) -> Option<(State, Vec<String>)> {
        let saved: Value = serde_json::from_slice(text).ok()?;
        let rules = saved["rules"].as_array()?.iter().map(|rule| rule.as_str().map(String::from));
        let settled = saved["settled"].as_array()?.iter().map(Value::as_u64);
        let is_current = saved["version"] == VERSION && saved["without"] == json!(library.without);
        let settled = settled.filter(|_| is_current).collect::<Option<_>>()?;
        Some((State { rules: Vec::new(), settled }, rules.collect::<Option<_>>()?))
    }

    /// The state as JSON.
    pub fn to_text(&self, library: &Library) -> String {
        let rules: Vec<&String> = self.rules.iter().map(|rule| &rule.source.text).collect();
        let settled: Vec<u64> = self.settled.iter().copied().collect();
        let without = &library.without;
        json!({ "version": VERSION, "without": without, "rules": rules, "settled": settled })
            .to_string()
    }

    /// Proves rules from elsewhere, and takes them in. Gives the first line of each that is not
    /// proved, or whose examples fail.
    pub fn admit(&mut self, texts: &[String], solver: &Solver) -> Result<Vec<String>, String> {
        let proved = |text: &String| match Mined::first_in(text) {
            Some(rule) if solver.proves(&rule.source.text, Duration::MAX)? == Some(true) => {
                Ok(Some(rule))
            }
            _ => Ok(None),
        };
        let verdicts: Vec<_> = texts.par_iter().map(proved).collect::<Result<_, String>>()?;
        let mut refused = Vec::new();
        for (text, verdict) in texts.iter().zip(verdicts) {
            match verdict {
                Some(rule) if self.rules.iter().any(|it| it.source.text == rule.source.text) => {}
                Some(rule) => self.rules.push(rule),
                None => refused.push(text.lines().next().unwrap_or_default().into()),
            }
        }
        Ok(refused)
    }

    /// Each rule as a file of its own, in their order.
    pub fn rule_files(&self) -> Vec<RuleFile> {
        let file = |(at, rule): (usize, &Mined)| {
            (rules_dsl::Source::new(at.to_string(), &*rule.source.text), vec![rule.written.clone()])
        };
        self.rules.iter().enumerate().map(file).collect()
    }
}
