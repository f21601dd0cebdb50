//! Running a test program on a candidate.

use std::env;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use super::scratch::Scratch;
use crate::signals::Hold;

/// How often a wait looks for a timeout or an interruption.
const POLL: Duration = Duration::from_millis(20);

/// How many bytes are shown of the end of what the first run printed.
const SHOWN: u64 = 4000;

pub struct Program<'a> {
    path: PathBuf,
    arguments: &'a [String],
    timeout: Option<Duration>,
    signals: &'a Hold,
    scratch: Scratch,
    first_run: OnceLock<String>,
}

/// A bare name is a file here if there is one, and otherwise a program on the `PATH`.
fn spelling(path: &Path) -> PathBuf {
    let is_here = path.is_file() && path.file_name() == Some(path.as_os_str());
    if is_here { Path::new(".").join(path) } else { path.into() }
}

/// The paths at which the program, or a script that it is given, may be.
pub fn files(path: &Path, arguments: &[String]) -> Vec<PathBuf> {
    let (path, folders) = (spelling(path), env::var_os("PATH").unwrap_or_default());
    let is_bare = path.file_name() == Some(path.as_os_str());
    let found = env::split_paths(&folders).filter(|_| is_bare).map(|folder| folder.join(&path));
    let values = arguments.iter().filter_map(|argument| Some(argument.split_once('=')?.1));
    let given = arguments.iter().map(String::as_str).chain(values).map(PathBuf::from);
    found.chain(given).chain([path.clone()]).filter(|path| path.is_file()).collect()
}

impl<'a> Program<'a> {
    pub fn new(
        path: &Path,
        arguments: &'a [String],
        timeout: Option<Duration>,
        signals: &'a Hold,
    ) -> Result<Program<'a>, String> {
        let scratch = Scratch::new().map_err(|error| format!("cannot make a folder: {error}"))?;
        let (path, first_run) = (spelling(path), OnceLock::new());
        Ok(Program { path, arguments, timeout, signals, scratch, first_run })
    }

    /// How the first run ended, and what it printed.
    pub fn first_run(&self) -> Option<&str> {
        self.first_run.get().map(String::as_str)
    }

    pub fn accepts(&self, candidate: &str) -> Result<bool, String> {
        self.run(candidate).map_err(|error| format!("cannot run {}: {error}", self.path.display()))
    }

    fn run(&self, candidate: &str) -> io::Result<bool> {
        let mut file = tempfile::Builder::new()
            .prefix("candidate-")
            .suffix(".ll")
            .tempfile_in(self.scratch.path())?;
        file.write_all(candidate.as_bytes())?;
        let mut command = Command::new(&self.path);
        command.args(self.arguments).arg(file.path()).stdin(Stdio::null());
        if self.first_run.get().is_some() {
            let status = self.wait(command.stdout(Stdio::null()).stderr(Stdio::null()))?;
            return Ok(status.is_some_and(|status| status.success()));
        }
        // Unlike a pipe, a file neither fills up nor waits for what the test leaves running.
        let log = tempfile::tempfile_in(self.scratch.path())?;
        let status = self.wait(command.stdout(log.try_clone()?).stderr(log.try_clone()?))?;
        let account = account(status, log)?;
        self.first_run.get_or_init(|| account);
        Ok(status.is_some_and(|status| status.success()))
    }

    /// `None` if it had to be stopped.
    fn wait(&self, command: &mut Command) -> io::Result<Option<ExitStatus>> {
        // In a group of its own, it can be stopped together with its children.
        let mut child = command.process_group(0).spawn()?;
        let (group, start) = (Pid::from_child(&child), Instant::now());
        let (sender, exit) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait()));
        loop {
            if let Ok(status) = exit.recv_timeout(POLL) {
                return status.map(Some);
            }
            let is_late = self.timeout.is_some_and(|timeout| start.elapsed() > timeout);
            if is_late || self.signals.is_signalled() {
                // It may have ended by itself just now.
                let _ = kill_process_group(group, Signal::KILL);
                let _ = exit.recv();
                return Ok(None);
            }
        }
    }
}

fn account(status: Option<ExitStatus>, mut log: impl Read + Seek) -> io::Result<String> {
    let (start, mut bytes) = (log.seek(SeekFrom::End(0))?.saturating_sub(SHOWN), Vec::new());
    log.seek(SeekFrom::Start(start))?;
    log.take(SHOWN).read_to_end(&mut bytes)?;
    let end = status.map_or("timed out".into(), |status| format!("ended with {status}"));
    let cut = if start > 0 { "…" } else { "" };
    Ok(match String::from_utf8_lossy(&bytes).trim_end() {
        "" => format!("the test {end}, and printed nothing"),
        printed => format!("the test {end}, and printed:\n{cut}{printed}"),
    })
}
