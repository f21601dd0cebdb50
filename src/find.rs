//! `peep find`.

use std::path::PathBuf;
use std::process::ExitCode;

use find::{Finder, Tally};

use crate::corpus::{self, Corpus};
use crate::rule_files::{self, RuleFile};
use crate::{Outcome, files};

#[derive(clap::Args)]
pub struct Options {
    /// A rule file, or a folder of them. The rules need no proof, since nothing is rewritten
    #[arg(value_name = "RULES")]
    rules: PathBuf,
    #[command(flatten)]
    corpus: corpus::Options,
    /// Show every function in which a rule would fire, and not just the first three
    #[arg(long)]
    all: bool,
    /// Print one JSON object a line for each rule, with every function
    #[arg(long)]
    json: bool,
}

const SHOWN: usize = 3;

pub fn run(options: &Options) -> Outcome {
    let loaded = rule_files::load(std::slice::from_ref(&options.rules))?;
    rule_files::warn_of_ruleless(&loaded);
    if loaded.iter().all(|(_, rules)| rules.is_empty()) {
        return Err("there is no rule to find".into());
    }
    let rules = loaded.iter().flat_map(|(_, rules)| rules);
    let cases =
        rules.filter(|it| it.members.iter().flatten().any(|it| it.contracts.case.is_some()));
    if let count @ 1.. = cases.count() {
        files::report(format_args!(
            "warning: cases of contracts are not counted: there are {count}"
        ));
    }
    let mut tallies = tallies(&loaded, &options.corpus.open()?)?;
    tallies.sort_by_key(|it| std::cmp::Reverse((it.saves, it.fires, it.nearly)));
    files::print(&match options.json {
        true => tallies.iter().map(|tally| tally.json() + "\n").collect(),
        false => find::table(&tallies, if options.all { usize::MAX } else { SHOWN }),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// What each rule would do, in the rules' order.
pub fn tallies(rules: &[RuleFile], corpus: &Corpus) -> Result<Vec<Tally>, String> {
    let finder = Finder::new(rules);
    let surveys = corpus.read(|survey, file, function| finder.look(survey, file, function))?;
    Ok(finder.tallies(surveys))
}
