//! The manual pages and shell completions that go in the archive.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Command, Outcome};

/// Where each shell looks, under a `share` folder.
const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions"),
    (Shell::Zsh, "zsh/site-functions"),
    (Shell::Fish, "fish/vendor_completions.d"),
];

#[derive(clap::Args)]
pub struct Options {
    folder: PathBuf,
}

pub fn run(Options { folder }: &Options) -> Outcome {
    write(folder).map_err(|error| format!("cannot write in {}: {error}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn write(folder: &Path) -> io::Result<()> {
    // Completions would offer hidden commands too.
    let whole = Command::command();
    let mut shown = clap::Command::new("peep")
        .version(env!("CARGO_PKG_VERSION"))
        .about(whole.get_about().cloned().unwrap_or_default())
        .long_about(whole.get_long_about().cloned().unwrap_or_default())
        .subcommand_required(true)
        .subcommands(whole.get_subcommands().filter(|it| !it.is_hide_set()).cloned());
    let made = |name| fs::create_dir_all(folder.join(name)).map(|()| folder.join(name));
    clap_mangen::generate_to(shown.clone(), made("man/man1")?)?;
    for (shell, name) in COMPLETIONS {
        clap_complete::generate_to(shell, &mut shown, "peep", made(name)?)?;
    }
    Ok(())
}
