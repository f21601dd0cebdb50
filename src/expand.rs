//! `peep expand`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::{Outcome, files, rule_files};

#[derive(clap::Args)]
pub struct Options {
    /// Rule files, or folders of them [default: the built-in library]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the rules with this name
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
}

pub fn run(options: &Options) -> Outcome {
    let mut loaded = match &options.paths[..] {
        [] => rule_files::library(),
        paths => rule_files::load(paths)?,
    };
    rule_files::warn_of_ruleless(&loaded);
    if let Some(name) = &options.rule {
        loaded.iter_mut().for_each(|(_, rules)| rules.retain(|written| written.name == *name));
        if loaded.iter().all(|(_, rules)| rules.is_empty()) {
            return Err(format!("there is no rule named `{name}`"));
        }
    }
    let code = rules_dsl::expand("Library", &loaded).map_err(|error| error.to_string())?;
    files::print(&code)?;
    Ok(ExitCode::SUCCESS)
}
