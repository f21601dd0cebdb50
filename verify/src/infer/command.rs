//! The command: what is sought for each rule or pair, and what is printed.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::time::Duration;

use rules_dsl::{Source, Written};
use verify_options::Inference;

use super::draft::{Draft, Proposal};
use super::fold::{self, Fold, Kind, Reading};
use super::general::{self, Extent};
use super::judge::{Fault, Judge};
use super::{improve, precondition, probe, timed};
use crate::tasks::Task;
use crate::validate::jobs::{self, Job, Unit};
use crate::{Prover, Report, Verdict, output};

const WRONG: &str = "The pair is wrong as it stands, but this is right.";
const MERGED: &str = "A phi is taken for a select, so the branches must be merged first.";

const LIMITS: &str = "A rule replaces one value, of at most 128 bits, by another that is made from its operands. It cannot change memory, calls or branches.";

/// What a search sends as it goes.
enum News {
    Proposal(Proposal),
    /// Something to say of whichever proposal is the last.
    Note(String),
    Error(Verdict, String),
}

/// Prints a proposal for each rule. The result is the worst verdict on one that is left unproved.
pub fn print(tasks: &[Task<'_>], options: &Inference, prover: impl Fn() -> Prover) -> Verdict {
    let propose = |task: &Task<'_>| {
        let deadline = timed::after(options.seconds);
        let (source, written) = match task {
            Task::Rule(source, written) => (Source::clone(source), Some(Written::clone(written))),
            Task::Pair(job) => (job.units[0].source.clone(), None),
        };
        let (mut prover, place) = (prover(), (task.name().to_owned(), task.place().1));
        let (peep, timeout) = (options.peep.clone(), options.selection.timeout);
        let news = timed::until(deadline, options.jobs.map_or(0, Into::into), move |send| {
            prover.engines = prover.engines.until(deadline);
            let judge = Judge::new(&prover.engines, deadline).but_for(20);
            let search = Search { prover: &prover, judge, source: &source, peep, send };
            if let Some(written) = written {
                return search.rule(&written);
            }
            let unit = Unit::new(&source);
            let job = jobs::pairs(&unit)
                .into_iter()
                .find(|it| (&it.name, it.line) == (&place.0, place.1));
            job.iter().for_each(|job| search.pair(job, timeout));
        });
        show(news, task.name(), options.seconds)
    };
    tasks.iter().map(propose).max().unwrap_or(Verdict::Proved)
}

fn show(news: Vec<News>, name: &str, time: Duration) -> Verdict {
    let (mut best, mut more, mut verdict) = (None, Vec::new(), None);
    for item in news {
        match item {
            News::Proposal(proposal) => best = Some(proposal),
            News::Note(note) => more.push(note),
            News::Error(kind, message) => {
                output::report(message);
                verdict = verdict.or(Some(kind));
            }
        }
    }
    match best {
        Some(Proposal { notes, draft }) => {
            let notes: String =
                notes.iter().chain(&more).map(|note| format!("; {note}\n")).collect();
            output::print(format_args!("{notes}{}\n\n", draft.text.trim_end()));
            verdict.unwrap_or(Verdict::Proved)
        }
        None => {
            if verdict.is_none() {
                let seconds = time.as_secs_f64();
                output::report(format_args!(
                    "error: nothing was proved for `{name}` in {seconds} s"
                ));
                more.push("`--seconds` gives it more time.".into());
            }
            more.iter().for_each(|note| output::report(format_args!("note: {note}")));
            verdict.unwrap_or(Verdict::Unknown)
        }
    }
}

struct Search<'a> {
    prover: &'a Prover,
    judge: Judge<'a>,
    source: &'a Source,
    peep: Option<PathBuf>,
    send: &'a dyn Fn(News),
}

impl Search<'_> {
    fn offer(&self, proposal: Proposal) {
        (self.send)(News::Proposal(proposal));
    }

    fn note(&self, note: &str) {
        (self.send)(News::Note(note.into()));
    }

    fn complain(&self, report: &Report) {
        let rendered = report.diagnostic.iter().map(|it| it.render(self.source));
        rendered.for_each(|text| (self.send)(News::Error(report.verdict, text)));
    }

    fn probe(&self, arguments: &[String], input: &str) {
        probe::ask(self.peep.as_deref(), arguments, input).iter().for_each(|it| self.note(it));
    }

    fn rule(&self, written: &Written) {
        let report = self.prover.check(written);
        match (report.verdict, Draft::new(self.source.text[written.span.clone()].to_owned())) {
            (Verdict::Proved, Some(draft)) => self.right_rule(written, draft),
            (Verdict::Refuted, Some(draft)) => {
                let is_found = Cell::new(false);
                precondition::find(&draft, &self.judge, &|proposal| {
                    is_found.set(true);
                    self.offer(proposal);
                });
                if !is_found.get() {
                    self.complain(&report);
                    let message =
                        format!("error: no precondition was found for `{}`\n", written.name);
                    (self.send)(News::Error(Verdict::Refuted, message));
                }
            }
            // The advice on a proof that stalls would mislead, where it was only cut short.
            (Verdict::Unknown, _) if self.judge.is_late() => {}
            _ => self.complain(&report),
        }
    }

    fn right_rule(&self, written: &Written, draft: Draft) {
        let offer = |notes: &[String], draft: &Draft| {
            self.offer(Proposal { notes: notes.into(), draft: draft.clone() });
        };
        offer(
            &["Proved. The time ran out before its clauses and flags were all tried.".into()],
            &draft,
        );
        let (rule, is_general) = (&draft.members[0], Cell::new(false));
        let is_plain = draft.members.len() == 1 && written.examples.is_empty();
        if let Some(fold) =
            fold::of_rule(&written.name, rule).filter(|_| is_plain && fold::is_concrete(rule))
        {
            self.probe(&[], &draft.text);
            // A rule that leaves its types open must not lose any.
            let least = if fold::is_typed(rule) { Extent::Partial } else { Extent::Whole };
            general::generalise(&fold, &self.judge.but_for(8), &|extent, proposal| {
                if extent >= least {
                    is_general.set(true);
                    self.offer(proposal);
                }
            });
        }
        if is_general.get() {
            return;
        }
        let mut notes = Vec::new();
        improve::rule(draft.clone(), &|it| self.judge.holds(it), &mut |(note, better)| {
            notes.push(note.clone());
            offer(&notes, better);
        });
        if notes.is_empty() && !self.judge.is_late() {
            offer(&["Proved. It needs each clause, and no flag can be added.".into()], &draft);
        }
    }

    fn pair(&self, job: &Job<'_>, timeout: Duration) {
        let (report, _) = job.report(self.prover, timeout.min(self.judge.left() / 4));
        let (Ok(functions), Some([source, target])) = (job.functions(), job.names()) else {
            return self.complain(&report);
        };
        let names = [format!("--source={source}"), format!("--target={target}")];
        match report.verdict {
            Verdict::Invalid => return self.complain(&report),
            Verdict::Refuted => self.complain(&report),
            _ => {}
        }
        let ask_library =
            || (report.verdict != Verdict::Refuted).then(|| self.probe(&names, &self.source.text));
        let last = RefCell::new(String::new());
        let offer = |_, proposal: Proposal| {
            last.replace(proposal.draft.text.clone());
            self.offer(proposal);
        };
        let mut is_unsettled = false;
        for Reading { fold, merges_branches } in fold::readings(&job.name, functions.each_ref()) {
            for fold in [fold.clone(), with_defined_inputs(fold)] {
                let outcome = general::as_it_stands(&fold, &self.judge.but_for(4), &offer);
                is_unsettled |= matches!(outcome, Err(Fault::Unsettled));
                if outcome.is_ok() {
                    (report.verdict == Verdict::Refuted).then(|| self.note(WRONG));
                    merges_branches.then(|| self.note(MERGED));
                    ask_library();
                    general::generalise(&fold, &self.judge, &offer);
                    let rule = format!("--rule={}", last.borrow());
                    return self.probe(&[&names[..], &[rule]].concat(), &self.source.text);
                }
            }
        }
        if report.verdict != Verdict::Refuted && !is_unsettled {
            self.complain(&report);
            let message = format!("error: no rule was found for `{}`", job.name);
            (self.send)(News::Error(Verdict::Unknown, message));
            self.note(LIMITS);
            ask_library();
        }
    }
}

/// The fold, if no input is undef or poison. People often take that for granted, and an `assume` implies it.
fn with_defined_inputs(mut fold: Fold) -> Fold {
    let inputs: Vec<_> = (0..fold.root).filter(|&id| fold.nodes[id].kind == Kind::Input).collect();
    inputs.into_iter().for_each(|id| fold.know_defined(id));
    fold.tidy().unwrap_or(fold)
}
