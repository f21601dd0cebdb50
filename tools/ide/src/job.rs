//! Running the prover in the background. It is a process of its own, so that it can be stopped.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;

/// The program `peep-verify`, and what to call from another thread whenever a job has ended.
#[derive(Clone)]
pub struct Prover {
    /// Its path.
    pub program: PathBuf,
    /// Wakes whoever waits for a job.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

/// What a run of the prover came to.
pub struct Output {
    /// Whether it exited with 0.
    pub succeeded: bool,
    /// All that it printed, errors too.
    pub text: String,
}

/// One run. Dropping it stops it.
pub struct Job {
    child: Arc<Mutex<Child>>,
    output: Arc<OnceLock<Output>>,
}

impl Prover {
    pub(crate) fn start(&self, arguments: &[&str], input: &str) -> io::Result<Job> {
        let (mut reader, writer) = io::pipe()?;
        let mut child = Command::new(&self.program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let (stdin, input, wake) = (child.stdin.take(), input.to_owned(), Arc::clone(&self.wake));
        let job = Job { child: Arc::new(Mutex::new(child)), output: Arc::default() };
        let (child, output) = (Arc::clone(&job.child), Arc::clone(&job.output));
        thread::Builder::new().spawn(move || {
            // A prover that stops reading or writing has failed, and its exit code says so.
            let _ = stdin.map(|mut stdin| stdin.write_all(input.as_bytes()));
            let mut text = String::new();
            let _ = reader.read_to_string(&mut text);
            let status = child.lock().unwrap_or_else(PoisonError::into_inner).wait();
            output.get_or_init(|| Output { succeeded: status.is_ok_and(|it| it.success()), text });
            wake();
        })?;
        Ok(job)
    }
}

impl Job {
    /// What it came to, once it has ended.
    pub fn output(&self) -> Option<&Output> {
        self.output.get()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // The lock is held only to wait for a process that has closed its output.
        if let Ok(mut child) = self.child.try_lock() {
            let _ = child.kill();
        }
    }
}
