//! `peep export`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use driver::Prover;

use crate::files::{Output, report};
use crate::{Outcome, own_path, rule_files};

#[derive(clap::Args)]
pub struct Options {
    /// Rule files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORM")]
    to: Form,
    /// The folder to write in, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Only the rules with this name (repeatable)
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// Export the rules without a proof, and with no @src and @tgt
    #[arg(long)]
    unproved: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// C++ in InstCombine's style, as a plug-in, with lit tests and @src and @tgt
    Llvm,
}

pub fn run(options: &Options) -> Outcome {
    let (Form::Llvm, folder) = (options.to, &options.output);
    let (mut loaded, prover) = (rule_files::load(&options.paths)?, Prover::beside(&own_path()));
    rule_files::warn_of_ruleless(&loaded);
    let is_known = |name: &&String| loaded.iter().flat_map(|it| &it.1).any(|it| it.name == **name);
    if let Some(name) = options.rule.iter().find(|name| !is_known(name)) {
        return Err(format!("there is no rule named `{name}`"));
    }
    if !options.rule.is_empty() {
        for file in &mut loaded {
            *file = rule_files::only(file, |written| options.rule.contains(&written.name));
        }
    }
    if !options.unproved
        && let Err(refusal) = prover.admit(&mut loaded, "exported")
    {
        report(format_args!("error: {}", refusal.message));
        return Ok(ExitCode::from(refusal.code));
    }
    let (program, is_unproved) = (Some(prover.program()), options.unproved);
    let how = export::Options { prover: program.filter(|_| !is_unproved), is_unproved };
    let export = export::to_llvm(&loaded, &how).map_err(|error| prover.cannot_run(error))?;
    export.warnings.iter().for_each(report);
    let count = export.names.iter().flatten().count();
    if count == 0 {
        return Err("there is no rule to export".into());
    }
    export.files.keys().try_for_each(|path| check_it_is_ours(&folder.join(path)))?;
    for (path, text) in &export.files {
        write(&folder.join(path), text)?;
    }
    let (all, folder) = (export.names.len(), folder.display());
    report(format_args!(
        "exported {count} of {all} rules; `make -C {folder} check` builds and tests them"
    ));
    Ok(ExitCode::SUCCESS)
}

/// Fails if a file is there that no export wrote.
fn check_it_is_ours(path: &Path) -> Result<(), String> {
    let is_marked = |bytes: Vec<u8>| {
        String::from_utf8_lossy(&bytes).lines().next().is_some_and(|it| it.ends_with(export::MARK))
    };
    if path.symlink_metadata().is_err() || path.is_file() && fs::read(path).is_ok_and(is_marked) {
        return Ok(());
    }
    Err(format!("cannot write {}: it is there, and `peep export` did not write it", path.display()))
}

/// Leaves a file that would not change, so that `make` does not compile it again.
fn write(path: &Path, text: &str) -> Result<(), String> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent)
        .map_err(|error| format!("cannot make {}: {error}", parent.display()))?;
    Output::new(Some(path))?.write_text(text)
}
