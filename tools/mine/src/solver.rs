//! Proofs and generalisation, which the program `peep-verify` does.

use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use driver::Prover;

/// How long a program that was given a time may take beyond it.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(5);

/// Runs the prover on one rule at a time.
pub struct Solver<'a> {
    /// The program.
    pub prover: &'a Prover,
    /// Whether to give up at once.
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

impl Solver<'_> {
    /// Whether the rule is proved, or `None` if there is no verdict in this time.
    pub(crate) fn proves(&self, rule: &str, time: Duration) -> Result<Option<bool>, String> {
        let ended = self.run(&["verify", "--quiet", "-j1"], rule, time)?;
        Ok(ended.map(|(has_succeeded, _)| has_succeeded))
    }

    /// The text of a proved rule that covers this one, if there is an answer in about this time.
    pub(crate) fn generalise(&self, rule: &str, time: Duration) -> Result<Option<String>, String> {
        let seconds = time.as_secs_f64().to_string();
        let ended =
            self.run(&["infer", "-j1", "--seconds", &seconds], rule, time.saturating_add(GRACE))?;
        Ok(ended.and_then(|(has_succeeded, text)| has_succeeded.then_some(text)))
    }

    /// Whether the program succeeded and what it printed, unless it was cut short.
    fn run(
        &self,
        arguments: &[&str],
        rule: &str,
        time: Duration,
    ) -> Result<Option<(bool, String)>, String> {
        let prepare = || {
            let mut file = tempfile::Builder::new().suffix(".opt").tempfile()?;
            file.write_all(rule.as_bytes())?;
            let output = tempfile::tempfile()?;
            io::Result::Ok((file, output.try_clone()?, output))
        };
        let (file, given, mut output) =
            prepare().map_err(|error| format!("cannot write a temporary file: {error}"))?;
        let run = || {
            let mut command = Command::new(self.prover.program());
            command.args(arguments).arg(file.path());
            // In a group of its own, an interrupt does not reach it, and so cannot pass for a verdict.
            command.process_group(0).stdin(Stdio::null()).stdout(given).stderr(Stdio::null());
            let (mut child, start) = (command.spawn()?, Instant::now());
            let status = loop {
                if let Some(status) = child.try_wait()? {
                    break status;
                }
                if start.elapsed() > time || (self.is_stopped)() {
                    child.kill()?;
                    return child.wait().map(|_| None);
                }
                std::thread::sleep(POLL);
            };
            let mut text = String::new();
            output.rewind()?;
            output.read_to_string(&mut text)?;
            Ok(status.code().map(|code| (code == 0, text)))
        };
        run().map_err(|error| self.prover.cannot_run(error))
    }

    /// Fails unless the program runs and proves a rule that is plainly right.
    pub fn check(&self) -> Result<(), String> {
        match self.proves("%r = add i8 %x, 0\n=>\n%r = %x\n", Duration::MAX)? {
            Some(true) => Ok(()),
            _ => Err(format!("{} does not prove rules", self.prover.program().display())),
        }
    }
}
