//! A folder for candidates that goes when the process does, however that ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// A test needs a file with a name, which would outlive a process that is killed outright. So a
/// shell waits for the end of a pipe from this one, and then removes the folder.
pub struct Scratch {
    folder: TempDir,
    sweeper: Option<Child>,
}

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        let folder = tempfile::Builder::new().prefix("peep-reduce-").tempdir()?;
        let sweeper = Command::new("/bin/sh")
            .args(["-c", r#"read -r line; command -p rm -rf -- "$0""#])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        Ok(Scratch { folder, sweeper: sweeper.ok() })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the pipe.
        let _ = self.sweeper.as_mut().map(Child::wait);
    }
}
