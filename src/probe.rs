//! `peep probe`: what `peep infer` says of the library, and of whether a rule fires. The prover
//! knows no combiner, so it runs this and prints the lines as notes.

use std::collections::HashSet;
use std::process::ExitCode;

use combiner_runtime::ops::Op;
use combiner_runtime::{Combiner, Host, Interpreter, Observer, Rewrite, RuleInfo};
use lint::{AnyRules, Optimiser};
use llvm_text::{Function, Module};
use rules_dsl::Source;

use crate::{Outcome, files};

/// Standard input is a module with a pair of functions, or if none are named, a concrete rule.
#[derive(clap::Args)]
pub struct Options {
    #[arg(long, requires = "target")]
    source: Option<String>,
    #[arg(long)]
    target: Option<String>,
    /// Speak of the rule with this text, and not of the library
    #[arg(long, requires = "source")]
    rule: Option<String>,
}

pub fn run(options: &Options) -> Outcome {
    let input = std::io::read_to_string(std::io::stdin()).map_err(|it| it.to_string())?;
    let note = match (&options.source, &options.target, &options.rule) {
        (Some(source), _, Some(rule)) => firing(&input, source, rule),
        (Some(source), Some(target), None) => of_library([(&input, source), (&input, target)]),
        _ => of_rule(&input),
    };
    note.iter().try_for_each(|note| files::print(&format!("{note}\n")))?;
    Ok(ExitCode::SUCCESS)
}

fn interpreter(text: &str) -> Interpreter {
    let mut alone = Interpreter::default();
    alone.add_all("", &rules_dsl::load(&Source::new("", text)));
    alone
}

fn firing(module: &str, source: &str, rule: &str) -> Option<String> {
    let fired = Run::new(module, source, &interpreter(rule), false)?.fired;
    let why = "It does not fire on the pair as it stands; `peep why` says what stops it.";
    Some(if fired.is_empty() { why } else { "It fires on the pair." }.into())
}

/// As for a pair, of a function that the rule fires on and what it makes of that.
fn of_rule(text: &str) -> Option<String> {
    let members = rules_dsl::load(&Source::new("", text)).pop()?.members.ok()?;
    let (before, alone) = (lint::witness(members.first()?)?, interpreter(text));
    let after = Optimiser { folds: false, ..Optimiser::new(&alone) }.run(&before).ok()?.text;
    of_library([(&before, "f"), (&after, "f")])
}

/// Of a source and a target, each as a module and a name in it.
fn of_library(sides: [(&str, &str); 2]) -> Option<String> {
    let [source, target] =
        sides.map(|(text, name)| Run::new(text, name, patterns::for_llvm(), true));
    let (source, target) = (source?, target?);
    let (forward, backward) = (source.fired_beyond(&target), target.fired_beyond(&source));
    let [given, left, wanted] = [&source.before, &source.after, &target.after].map(Vec::len);
    let do_meet = source.after == target.after;
    Some(match (forward, backward) {
        (Some(rules), _) if do_meet || left < given && left <= wanted => {
            format!("The library already does this fold, by {rules}.")
        }
        (None, Some(rules)) if do_meet => {
            format!("The library turns the target back into the source, by {rules}.")
        }
        (Some(rules), _) => {
            format!("The library does not do this fold, but it changes the source by {rules}.")
        }
        (None, _) => "The library does not do this fold.".into(),
    })
}

/// What some rules make of a function.
#[derive(Default)]
struct Run {
    fired: Vec<String>,
    before: Vec<String>,
    after: Vec<String>,
}

impl Observer for Run {
    fn fired(&mut self, rule: &RuleInfo<'_>, _: Rewrite) {
        self.fired.push(rule.name.into());
    }
}

impl Run {
    fn new(text: &str, name: &str, rules: &AnyRules<'_>, folds: bool) -> Option<Run> {
        let module = Module::parse(text.as_bytes()).ok()?;
        let mut function = module.functions().flatten().find(|it| it.name() == name)?;
        let mut run = Run { before: outline(&mut function), ..Run::default() };
        Combiner::new().with_folds(folds).run_observed(&mut function, rules, &mut run);
        run.fired.retain(|name| name != "dead_code");
        Some(Run { after: outline(&mut function), ..run })
    }

    /// The rules that fired more often than in another run, as a list in words.
    fn fired_beyond(&self, other: &Run) -> Option<String> {
        let count = |run: &Run, name: &String| run.fired.iter().filter(|it| *it == name).count();
        let mut seen = HashSet::new();
        let names =
            self.fired.iter().filter(|it| count(self, it) > count(other, it) && seen.insert(*it));
        let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}

/// The instructions that do more than feed an `assume`, with their constants but no names or order.
fn outline(function: &mut Function<'_>) -> Vec<String> {
    let mut all = Vec::new();
    function.instructions(&mut all);
    let is_needed =
        |it: &_| !function.is_removable(*it) && function.operation(*it).op != Op::Assume;
    let (mut waiting, mut seen): (Vec<_>, _) =
        (all.into_iter().filter(is_needed).collect(), HashSet::new());
    let mut lines = Vec::new();
    while let Some(value) = waiting.pop() {
        let operation = function.operation(value);
        if operation.op.is_instruction() && seen.insert(function.index(value)) {
            let operands = (0..function.operand_count(value)).map(|at| function.operand(value, at));
            let numbers = operands.clone().filter(|&it| function.operation(it).op == Op::Const);
            let numbers: Vec<_> = numbers.map(|it| function.lane(it, 0)).collect();
            lines.push(format!("{} {operation} {numbers:?}", function.ty(value)));
            waiting.extend(operands);
        }
    }
    lines.sort();
    lines
}
