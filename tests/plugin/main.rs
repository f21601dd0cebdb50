//! The plug-in, inside `opt`, `clang` and the linker. `PEEP_PLUGIN` may name a built one.

mod builds;
#[path = "../common/mod.rs"]
mod common;
mod options;
mod pass;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::Run;
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The plug-in, and a folder to work in that has its own record of proofs.
struct Bench {
    library: &'static str,
    folder: TempDir,
}

impl Bench {
    /// If LLVM's tools or headers are missing, says so.
    fn new() -> Option<Bench> {
        Some(Bench { library: common::plugin()?, folder: TempDir::new().unwrap() })
    }

    /// The same, for a test that proves rules.
    fn with_prover() -> Option<Bench> {
        test_needs::tool(prover()).then(Bench::new)?
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, program: impl AsRef<Path>, options: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).env("PEEP_OPTIONS", options);
        command.env("PEEP_CACHE", self.path("cache")).env("PEEP_VERIFY", prover());
        command
    }

    fn opt_command(&self, options: &str) -> Command {
        let mut command = self.command("opt-22", options);
        command.arg(format!("-load-pass-plugin={}", self.library)).arg("-S");
        command
    }

    /// Runs `opt` on a module, with `-passes=peep` unless there are other arguments.
    fn opt(&self, options: &str, arguments: &[&str], module: &str) -> Run {
        self.write("in.ll", module);
        let arguments = if arguments.is_empty() { &["-passes=peep"] } else { arguments };
        finish(self.opt_command(options).args(arguments).arg("in.ll"))
    }

    fn clang(&self, options: &str) -> Command {
        let mut command = self.command("clang-22", options);
        command.arg(format!("-fpass-plugin={}", self.library));
        command
    }
}

fn prover() -> PathBuf {
    Path::new(common::PEEP).with_file_name("peep-verify")
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

/// A module in which two rules fire.
const FOLDABLE: &str = "\
define i32 @f(i32 %x, i32 %y) {
  %not_x = xor i32 %x, -1
  %not_y = xor i32 %y, -1
  %r = sub i32 %not_x, %not_y
  ret i32 %r
}

define i32 @g(i32 %x) {
  %r = mul i32 %x, 8
  ret i32 %r
}
";
