//! `peep infer`. A proposal is the text of a rule, and is shown only once that text is proved.

mod example;
mod examples;
mod generalise;
mod grammar;
mod improve;
mod learn;
mod precondition;

use std::time::{Duration, Instant};

use rules_dsl::rule::Rule;
use rules_dsl::{Source, Written, load};

use crate::tasks::Task;
use crate::{Prover, Verdict, output};

/// The text of one well-formed rule, and its members, whose spans are in that text.
#[derive(Clone)]
struct Draft {
    text: String,
    members: Vec<Rule>,
}

impl Draft {
    fn new(text: String) -> Option<Draft> {
        let [written] = <[Written; 1]>::try_from(load(&Source::new("", text.as_str()))).ok()?;
        Some(Draft { members: written.members.ok()?, text })
    }

    fn holds(&self, prover: &Prover) -> bool {
        self.members.iter().all(|rule| prover.holds(rule))
    }

    /// The rule with another `Pre:` line, after any that it has.
    fn with_precondition(&self, condition: &str) -> Option<Draft> {
        let source = self.members[0].source().filter(|(_, node)| !node.span.is_empty());
        let first = source.map(|(_, node)| node.span.start).min()?;
        let mut starts = self.text[..first].match_indices('\n').map(|(at, _)| at + 1).rev();
        let at = starts.find(|&at| self.text[at..].trim_start().starts_with('%')).unwrap_or(0);
        Draft::new(format!("{}Pre: {condition}\n{}", &self.text[..at], &self.text[at..]))
    }
}

/// A rule that is proved over its whole domain.
#[non_exhaustive]
pub struct General {
    /// Its text, from its `Name:` line on, with no comments.
    pub text: String,
    /// What that text loads as.
    pub rule: Rule,
}

/// The most general rule that is proved by the deadline, and has `concrete` as an instance. At worst
/// that is `concrete` itself; `None` if not even that is proved.
///
/// `concrete` is the text of one rule with written types and literal constants. What is known of its
/// values is in its `Pre:` lines, as in `%x u< 256`, `isNonZero(%y)` or `MaskedValueIsZero(%x, 7)`.
/// Facts that do not matter are dropped. Many threads may call this at once.
pub fn generalise(concrete: &str, deadline: Instant) -> Option<General> {
    let name = load(&Source::new("", concrete)).pop()?.name;
    let prover = Prover::default();
    let concrete = Draft::new(concrete.into()).filter(|it| it.holds(&prover))?;
    let search = || generalise::rule(&name, &concrete.members[0], &prover);
    let general = (Instant::now() < deadline).then(search).flatten();
    let Draft { text, mut members } = general.map_or(concrete, |it| it.1);
    Some(General { text, rule: members.swap_remove(0) })
}

/// Prints a proposal for each rule. The result is the worst verdict on one that is left unproved.
pub(crate) fn print(tasks: &[Task<'_>], prover: &Prover, time: Duration) -> Verdict {
    let propose = |task: &Task<'_>| {
        let (report, source) = task.report(prover, time);
        let draft = || match task {
            Task::Rule(_, written) => Draft::new(source.text[written.span.clone()].to_owned()),
            Task::Pair(job) => Draft::new(example::text(job.functions().ok()?.each_ref())?),
        };
        let is_rule = matches!(task, Task::Rule(..));
        let proposal = match report.verdict {
            Verdict::Proved if !is_rule => draft().and_then(|it| generalise::rule(task.name(), &it.members[0], prover)),
            Verdict::Proved => draft().map(|it| improve::rule(it, prover)),
            Verdict::Refuted if is_rule => draft().and_then(|draft| {
                let found = precondition::find(&draft, None, prover)?;
                let note = match found.is_weakest {
                    true => "It admits every set of constants tried for which the rule is right and does something.",
                    false => "The rule is right for some other constants too.",
                };
                Some((vec![format!("Proved with the last `Pre:` line added. {note}")], found.draft))
            }),
            _ => None,
        };
        let Some((notes, draft)) = proposal else {
            if let Some(diagnostic) = &report.diagnostic {
                output::report(diagnostic.render(source));
            }
            let (what, verdict) = match report.verdict {
                Verdict::Refuted if is_rule => {
                    ("precondition over the constants", Verdict::Refuted)
                }
                Verdict::Proved => ("rule", Verdict::Unknown),
                verdict => return verdict,
            };
            output::report(format_args!("error: no {what} was found for `{}`\n", task.name()));
            return verdict;
        };
        let notes: String = notes.iter().map(|note| format!("; {note}\n")).collect();
        output::print(format_args!("{notes}{}\n\n", draft.text.trim_end()));
        Verdict::Proved
    };
    tasks.iter().map(propose).max().unwrap_or(Verdict::Proved)
}
