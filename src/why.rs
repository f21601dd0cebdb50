//! `peep why`.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use combiner_runtime::{Combiner, Interpreter, NearMatch, Observer, Rewrite, RuleInfo, Rules};
use llvm_text::{Function, Module};
use rules_dsl::{Diagnostic, Source, Written};

use crate::files::{self, Input};
use crate::skipped::LeftAlone;
use crate::{Outcome, rule_files};

#[derive(clap::Args)]
pub struct Options {
    /// The rule
    name: String,
    /// The module, as text
    file: PathBuf,
    /// More rules, tried ahead of the built-in ones (repeatable)
    #[arg(long, value_name = "F.opt")]
    rules: Vec<PathBuf>,
    /// Turn off every built-in rule and fold
    #[arg(long)]
    no_builtin: bool,
    /// Look only at this function (repeatable)
    #[arg(long, value_name = "F")]
    function: Vec<String>,
    /// Show every near match, and not just the 20 nearest
    #[arg(long)]
    all: bool,
}

const SHOWN: usize = 20;

/// The rule that is asked about.
struct Subject<'a> {
    source: &'a Source,
    written: &'a Written,
    alone: Interpreter,
}

/// What happens to the rule at one instruction.
struct Site {
    function: String,
    near: NearMatch,
    fate: Fate,
}

enum Fate {
    Fires,
    /// It applies, but this rule rewrites a part of the match first.
    Beaten(String, Rewrite),
    /// `true` if the instruction is one that other rewrites made or changed.
    Stopped(bool),
}

/// The steps of a real run.
struct Steps<'a> {
    subject: RuleInfo<'a>,
    /// The rule's place, or `None` for the subject.
    taken: Vec<(Option<String>, Rewrite)>,
}

impl Observer for Steps<'_> {
    fn wants_text(&self) -> bool {
        true
    }

    fn fired(&mut self, rule: &RuleInfo<'_>, rewrite: Rewrite) {
        let place = match rule.file {
            "" => format!("the fold `{}`", rule.name),
            file => format!("the rule `{}` ({file}:{})", rule.name, rule.line),
        };
        self.taken.push(((*rule != self.subject).then_some(place), rewrite));
    }
}

pub fn run(options: &Options) -> Outcome {
    let mut loaded = rule_files::load(&options.rules)?;
    rule_files::warn_of_ruleless(&loaded);
    let mut extra = Interpreter::default();
    loaded.iter().for_each(|(source, rules)| extra.add_all(&source.name, rules));
    if !options.no_builtin {
        loaded.extend(rule_files::library());
    }
    let all = loaded
        .iter()
        .flat_map(|(source, rules)| rules.iter().map(move |written| (source, written)));
    let named: Vec<_> = all.filter(|(_, written)| written.name == options.name).collect();
    if named.is_empty() {
        return Err(format!(
            "there is no rule named `{}`; give its file with --rules",
            options.name
        ));
    }
    let input = Input::read(Some(&options.file))?;
    let module = Module::parse(&input.bytes).map_err(|error| input.blame(error))?;
    let wanted: Vec<_> = options.function.iter().map(|name| name.trim_start_matches('@')).collect();
    for name in &wanted {
        if module.function(name).map_err(|error| input.blame(error))?.is_none() {
            return Err(format!("--function: {} does not define `@{name}`", input.name));
        }
    }
    let is_wanted = |name: &str| wanted.is_empty() || wanted.contains(&name);
    let left_alone = LeftAlone::find(&module, is_wanted).map_err(|error| input.blame(error))?;
    let mut report = String::new();
    for (source, written) in named {
        let mut subject = Subject { source, written, alone: Interpreter::default() };
        subject.alone.add_all(&source.name, std::slice::from_ref(written));
        for group in &left_alone {
            let note = group.diagnostic(&format!("`{}` is not tried in", written.name));
            report += &(note.remark().render(source) + "\n\n");
        }
        // This looks into just the functions that `peep opt` does.
        let look = |sites: &mut Vec<Site>, function: &mut Function| {
            if is_wanted(&function.name()) {
                sites.extend(subject.sites(function, &extra, !options.no_builtin));
            }
        };
        let mut output = module.rewrite(1, Vec::new, look).map_err(|error| input.blame(error))?;
        let limit = if options.all { usize::MAX } else { SHOWN };
        report += &subject.report(output.states.remove(0), limit, left_alone.is_empty());
    }
    input.check_unchanged()?;
    files::print(&report)?;
    Ok(ExitCode::SUCCESS)
}

/// The name that an instruction's text gives its result.
fn result_name(instruction: &str) -> &str {
    instruction.split(" = ").next().unwrap_or(instruction).trim()
}

fn root(instructions: &[String]) -> &str {
    instructions.last().map_or("", |root| result_name(root))
}

impl Subject<'_> {
    /// Looks at the function as it comes, during a real run, and as that leaves it.
    fn sites(&self, function: &mut Function<'_>, extra: &Interpreter, builtin: bool) -> Vec<Site> {
        let before = self.alone.explain(self.source, function);
        let mut steps =
            Steps { subject: RuleInfo::of(&self.source.name, self.written), taken: vec![] };
        let library: &dyn Rules<_> = patterns::for_llvm();
        let rules = (extra, builtin.then_some(library));
        let mut combiner = Combiner::new().with_folds(builtin);
        patterns::combine(&mut combiner, function, &rules, Some(&mut steps));
        let after = self.alone.explain(self.source, function);

        let mut first_step = HashMap::new();
        let (mut sites, mut fired) = (Vec::new(), HashSet::new());
        let mut add =
            |near, fate| sites.push(Site { function: function.name().into(), near, fate });
        for (index, (rule, rewrite)) in steps.taken.iter().enumerate() {
            if rule.is_some() {
                first_step.entry(root(&rewrite.before)).or_insert(index);
            } else if fired.insert(root(&rewrite.before)) {
                add(
                    NearMatch { matched: rewrite.before.clone(), obstacle: None, progress: (0, 0) },
                    Fate::Fires,
                );
            }
        }
        let known: HashSet<Vec<String>> = before.iter().map(|near| near.matched.clone()).collect();
        for near in before.into_iter().filter(|near| !fired.contains(root(&near.matched))) {
            let first =
                near.matched.iter().filter_map(|line| first_step.get(result_name(line))).min();
            match first.map(|&index| &steps.taken[index]) {
                Some((Some(rule), rewrite)) if near.obstacle.is_none() => {
                    add(near, Fate::Beaten(rule.clone(), rewrite.clone()))
                }
                _ => add(near, Fate::Stopped(false)),
            }
        }
        let changed = after
            .into_iter()
            .filter(|near| !known.contains(&near.matched) && !fired.contains(root(&near.matched)));
        // Most instructions that rewrites leave share no more than an opcode with the rule.
        let nearer = changed.filter(|near| near.matched.len() > 1 || near.progress.0 > 0);
        nearer.for_each(|near| add(near, Fate::Stopped(true)));
        sites
    }

    fn report(&self, mut sites: Vec<Site>, limit: usize, saw_all: bool) -> String {
        let name = &self.written.name;
        let fires = sites.iter().filter(|site| matches!(site.fate, Fate::Fires)).count();
        let misses = sites.len() - fires;
        sites.sort_by_key(|site| {
            (matches!(site.fate, Fate::Fires), std::cmp::Reverse(site.near.progress))
        });
        let mut report: String =
            sites.iter().take(limit).map(|site| self.describe(site) + "\n\n").collect();
        let _ = match sites.len() {
            0 if saw_all => {
                writeln!(report, "no instruction has the opcode of the root of `{name}`")
            }
            count if count > limit => writeln!(
                report,
                "`{name}`: {fires} fired, {misses} missed; --all shows the other {}",
                count - limit
            ),
            _ => writeln!(report, "`{name}`: {fires} fired, {misses} missed"),
        };
        report
    }

    fn describe(&self, Site { function, near, fate }: &Site) -> String {
        let (name, place) =
            (&self.written.name, format!("at {} in @{function}", root(&near.matched)));
        let lines =
            |lines: &[String]| lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n");
        let diagnostic = match (fate, &near.obstacle) {
            (Fate::Fires, _) => Diagnostic::new(format!("`{name}` fires {place}")),
            (Fate::Beaten(rule, rewrite), _) => {
                Diagnostic::new(format!("`{name}` applies {place}, but {rule} comes first"))
                    .note(
                        "rewritten",
                        lines(&rewrite.before[rewrite.before.len().saturating_sub(1)..]),
                    )
                    .note("into", lines(&rewrite.after))
            }
            (Fate::Stopped(later), Some(obstacle)) => {
                let when = if *later { ", as other rewrites leave it" } else { "" };
                Diagnostic::new(format!("`{name}` misses {place}{when}"))
                    .at(obstacle.span.clone(), &obstacle.reason)
            }
            (Fate::Stopped(_), None) => Diagnostic::new(format!(
                "`{name}` applies {place}, but the combiner does not come back to it in that form"
            )),
        };
        diagnostic.remark().note("matched", lines(&near.matched)).render(self.source)
    }
}
