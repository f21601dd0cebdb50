//! The commands that need a solver, which `peep-verify` runs.

use std::env::consts::EXE_SUFFIX;
use std::io::ErrorKind;
use std::process::{Command, ExitCode};

use crate::Outcome;

const NO_PROVER: &str = "\
this command needs the program `peep-verify`, beside `peep` or on the PATH
help: it links Z3, so `cargo install` does not build it. In a clone of peep's repository, run
          ./x dist
          mkdir -p ~/.local && tar -xzf target/dist/peep-*.tar.gz --strip-components=1 -C ~/.local
      and have ~/.local/bin on the PATH";

/// Hands this process's arguments on.
pub fn run() -> Outcome {
    let name = format!("peep-verify{EXE_SUFFIX}");
    let beside = std::env::current_exe().map(|program| program.with_file_name(&name));
    let program = beside.ok().filter(|path| path.is_file()).unwrap_or(name.into());
    let mut child = Command::new(&program);
    child.args(std::env::args_os().skip(1));
    // Taking this process's place lets signals reach the prover.
    #[cfg(unix)]
    let status: std::io::Result<std::process::ExitStatus> =
        Err(std::os::unix::process::CommandExt::exec(&mut child));
    #[cfg(not(unix))]
    let status = child.status();
    match status {
        Ok(status) => Ok(ExitCode::from(status.code().map_or(2, |code| code as u8))),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(NO_PROVER.into()),
        Err(error) => Err(format!("cannot run {}: {error}", program.display())),
    }
}
