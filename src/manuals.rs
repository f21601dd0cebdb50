//! The manual pages and shell completions that go in the archive.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Command, Outcome};

#[derive(clap::Args)]
pub struct Options {
    folder: PathBuf,
}

pub fn run(Options { folder }: &Options) -> Outcome {
    write(folder).map_err(|error| format!("cannot write in {}: {error}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn write(folder: &Path) -> io::Result<()> {
    let [pages, completions] = ["man/man1", "completions"].map(|name| folder.join(name));
    fs::create_dir_all(&pages)?;
    fs::create_dir_all(&completions)?;
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
        clap_complete::generate_to(shell, &mut Command::command(), "peep", &completions)?;
    }
    clap_mangen::generate_to(Command::command(), pages)
}
