//! The commands that need a solver, which `peep-verify` runs.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::{Command, ExitCode};

use crate::Outcome;

/// Whatever follows the command, `--help` included.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// Paths and options for `peep-verify`; `--help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    rest: Vec<OsString>,
}

pub fn run(command: &str, arguments: &Arguments) -> Outcome {
    let name = format!("peep-verify{EXE_SUFFIX}");
    let beside = std::env::current_exe().map(|program| program.with_file_name(&name));
    let program = beside.ok().filter(|path| path.is_file()).unwrap_or(name.into());
    let mut child = Command::new(&program);
    child.arg(command).args(&arguments.rest);
    // Taking this process's place lets signals reach the prover.
    #[cfg(unix)]
    let status: std::io::Result<std::process::ExitStatus> =
        Err(std::os::unix::process::CommandExt::exec(&mut child));
    #[cfg(not(unix))]
    let status = child.status();
    match status {
        Ok(status) => Ok(ExitCode::from(status.code().map_or(2, |code| code as u8))),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(format!(
            "`peep {command}` needs the program `peep-verify`, beside `peep` or on the PATH\n\
             help: in peep's source, run `./x setup` and then `cargo build --release --workspace`"
        )),
        Err(error) => Err(format!("cannot run {}: {error}", program.display())),
    }
}
