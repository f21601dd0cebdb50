//! Running a test program on a candidate.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

/// How often a wait looks for a timeout or an interruption.
const POLL: Duration = Duration::from_millis(20);

pub struct Program<'a> {
    path: PathBuf,
    arguments: &'a [String],
    timeout: Option<Duration>,
    interrupted: &'a AtomicBool,
    timed_out: AtomicBool,
}

impl<'a> Program<'a> {
    /// A bare name is a file here if there is one, and otherwise a program on the `PATH`.
    pub fn new(
        path: &Path,
        arguments: &'a [String],
        timeout: Option<Duration>,
        interrupted: &'a AtomicBool,
    ) -> Program<'a> {
        let path = if path.is_file() && path.file_name() == Some(path.as_os_str()) {
            Path::new(".").join(path)
        } else {
            path.into()
        };
        Program { path, arguments, timeout, interrupted, timed_out: AtomicBool::new(false) }
    }

    pub fn has_timed_out(&self) -> bool {
        self.timed_out.load(Relaxed)
    }

    pub fn accepts(&self, candidate: &str) -> Result<bool, String> {
        self.run(candidate).map_err(|error| format!("cannot run {}: {error}", self.path.display()))
    }

    fn run(&self, candidate: &str) -> io::Result<bool> {
        let mut file = tempfile::Builder::new().prefix("peep-reduce-").suffix(".ll").tempfile()?;
        file.write_all(candidate.as_bytes())?;
        // In a group of its own, it can be stopped together with its children.
        let mut child = Command::new(&self.path)
            .args(self.arguments)
            .arg(file.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let (group, start) = (Pid::from_child(&child), Instant::now());
        let (sender, exit) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait()));
        loop {
            if let Ok(status) = exit.recv_timeout(POLL) {
                return Ok(status?.success());
            }
            let is_late = self.timeout.is_some_and(|timeout| start.elapsed() > timeout);
            if is_late || self.interrupted.load(Relaxed) {
                // It may have ended by itself just now.
                let _ = kill_process_group(group, Signal::KILL);
                let _ = exit.recv();
                self.timed_out.fetch_or(is_late, Relaxed);
                return Ok(false);
            }
        }
    }
}
