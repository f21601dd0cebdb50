//! Rules in forms that other tools read.

mod computed;
mod llvm;

use std::fmt::Write as _;

use rules_dsl::Diagnostic;
use rules_dsl::rule::{Rule, Typing};
use verify_options::Form;

use crate::encode::encode;
use crate::prove::{Stop, prove};
use crate::roles::Roles;
use crate::solve::{Answer, Solver};
use crate::tasks::Task;
use crate::term::Terms;
use crate::term::smtlib::{self, Style};
use crate::{Prover, Verdict, output, reals, typings};

/// Prints the rules. The result is `Invalid` if one cannot be written.
pub fn print(form: Form, tasks: &[Task<'_>], prover: &Prover) -> Verdict {
    let rule = |task: &Task<'_>| matches!(task, Task::Rule(..));
    if !tasks.iter().all(rule) {
        output::report("error: `--emit` takes rules, and not pairs of functions");
        return Verdict::Invalid;
    }
    let rules = tasks.iter().filter_map(|it| {
        if let Task::Rule(source, rule) = *it { Some((source, rule)) } else { None }
    });
    let (mut text, mut worst, mut module) =
        (String::new(), Verdict::Proved, llvm::Module::default());
    let count: usize = rules.clone().flat_map(|it| &it.1.members).map(Vec::len).sum();
    for (source, written) in rules {
        let mut member = |rule: &Rule| {
            let roles = Roles::new(rule);
            let title = format!("; {:?} {}", written.name, rule.member.escape_debug());
            let emitted = match form {
                Form::Smt2 => queries(&roles, title.trim_end()),
                Form::Ll => pair(&roles, prover, &mut module, count > 1)
                    .map(|it| format!("{}\n{it}", title.trim_end())),
            };
            let title = format!("`{}` never applies, or is too large to write", written.name);
            text += &emitted
                .ok_or_else(|| Diagnostic::new(title).at(rule[rule.root].span.clone(), ""))?;
            Ok(())
        };
        let members = written.members.as_ref().map_err(Clone::clone);
        if let Err(diagnostic) =
            members.and_then(|members| members.iter().try_for_each(&mut member))
        {
            output::report(diagnostic.render(source));
            worst = Verdict::Invalid;
        }
    }
    module.declarations.iter().for_each(|line| text += line);
    output::print(text);
    worst
}

fn queries(roles: &Roles<'_>, title: &str) -> Option<String> {
    if reals::is_inexact(roles.rule) {
        let query = reals::query(roles)?;
        return Some(format!("{title} over the reals\n{query}(check-sat)\n(reset)\n\n"));
    }
    let (all, undef, mut text) = (typings::inside(roles.rule).0, roles.read_twice(), String::new());
    let again = all.iter().filter(|_| !undef.is_empty()).map(|typing| (typing, &undef[..]));
    for (typing, undef) in all.iter().map(|typing| (typing, &[][..])).chain(again) {
        let terms = Terms::default();
        let encoding = encode(&terms, roles, typing, undef).filter(|it| it.is_whole)?;
        let forall: Vec<_> = encoding.own.iter().map(|choice| choice.var).collect();
        // One choice by the source must meet all three needs, so then they cannot be asked apart.
        let goals = match forall[..] {
            [] => ["definedness", "poison", "value"].into_iter().zip(encoding.faults).collect(),
            _ => vec![("refinement", encoding.wrong)],
        };
        let inputs = if undef.is_empty() { "" } else { ", with undef inputs" };
        for (goal, fault) in goals {
            let query =
                smtlib::write(encoding.applies & fault, Style { forall: &forall, opaque: false });
            let at = typings::describe(roles.rule, typing);
            let _ =
                writeln!(text, "{title} at {at}{inputs}: {goal}\n{query}(check-sat)\n(reset)\n");
        }
    }
    Some(text).filter(|text| !text.is_empty())
}

/// The pair for a counterexample's typing if there is one, and otherwise for a familiar typing.
fn pair(
    roles: &Roles<'_>,
    prover: &Prover,
    module: &mut llvm::Module,
    numbered: bool,
) -> Option<String> {
    let rule = roles.rule;
    let (mut typings, case) = match prove(roles, &prover.engines) {
        Ok(typings) => (typings, None),
        Err(Stop::Refuted(case, _)) => (vec![case.typing.clone()], Some(case)),
        Err(Stop::Unknown(typing, _)) => (vec![typing], None),
        Err(Stop::Invalid(_)) => return None,
    };
    let strangeness = |typing: &Typing| {
        let odd = typing.scalars.iter().map(|ty| match ty.kind() {
            ops::Kind::Ptr => 64 - ty.width(),
            _ => {
                [8, 16, 1, 32, 64].iter().position(|&it| it == ty.width()).map_or(9, |it| it as u32)
            }
        });
        odd.sum::<u32>()
            + typing.shapes.iter().filter(|it| it.is_vector() && it.count() != 2).count() as u32
    };
    typings.sort_by_key(strangeness);
    typings.into_iter().find_map(|typing| {
        let terms = Terms::default();
        let encoding = encode(&terms, roles, &typing, &[])?;
        let Answer::Sat(mut model) = Solver::new(&prover.engines).decide(encoding.applies) else {
            return None;
        };
        crate::solve::search::tidy(encoding.applies, &mut model);
        let example = crate::replay::Case::of(rule, &typing, &encoding.unknowns, &model);
        module.pair(roles, &encoding, case.as_deref().unwrap_or(&example), numbered)
    })
}
