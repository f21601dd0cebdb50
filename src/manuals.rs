//! The manual pages and shell completions that go in the archive.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use clap_mangen::Man;

use crate::files::Output;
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
    let mut planned: Vec<(Output, Vec<u8>)> = Vec::new();
    for (name, text) in pages().map_err(|error| error.to_string())? {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .map_err(|error| format!("cannot write in {}: {error}", folder.display()))?;
        let output = Output::new(Some(&path))?;
        planned.iter().try_for_each(|(other, _)| output.keep_apart(other))?;
        planned.push((output, text));
    }
    for (output, text) in planned {
        output.write(text.len(), |out| out.write_all(&text))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Each file's place in the folder, and its text.
fn pages() -> std::io::Result<Vec<(PathBuf, Vec<u8>)>> {
    // Completions would offer hidden commands too.
    let whole = Command::command();
    let mut shown = clap::Command::new("peep")
        .version(env!("CARGO_PKG_VERSION"))
        .about(whole.get_about().cloned().unwrap_or_default())
        .long_about(whole.get_long_about().cloned().unwrap_or_default())
        .subcommand_required(true)
        .subcommands(whole.get_subcommands().filter(|it| !it.is_hide_set()).cloned());
    let mut documented = shown.clone().disable_help_subcommand(true);
    documented.build();
    let mut pages = Vec::new();
    for command in documented.get_subcommands().chain([&documented]) {
        let (page, mut text) = (Man::new(command.clone()), Vec::new());
        page.render(&mut text)?;
        pages.push((Path::new("man/man1").join(page.get_filename()), text));
    }
    for (shell, folder) in COMPLETIONS {
        let mut text = Vec::new();
        clap_complete::generate(shell, &mut shown, "peep", &mut text);
        pages.push((Path::new(folder).join(shell.file_name("peep")), text));
    }
    Ok(pages)
}
