//! Running `peep` and LLVM's tools from a test.

// Each test program uses its own part of this.
#![allow(dead_code)]

pub mod page;

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

/// The `peep` under test.
pub const PEEP: &str = env!("CARGO_BIN_EXE_peep");

/// What a program did.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    /// What it printed, given that it succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out
    }
}

pub fn run(program: impl AsRef<OsStr>, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        // A program that refuses its arguments never reads.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

pub fn peep(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run(PEEP, arguments, input)
}

/// The path of the plug-in, which is built unless `PEEP_PLUGIN` names one. If LLVM's tools or headers
/// are missing, says so.
pub fn plugin() -> Option<&'static str> {
    static LIBRARY: OnceLock<String> = OnceLock::new();
    let has_llvm = ["opt-22", "clang-22", "ld.lld-22"].into_iter().all(test_needs::tool)
        && test_needs::file("/usr/lib/llvm-22/include/llvm/Plugins/PassPlugin.h");
    let build = || run(concat!(env!("CARGO_MANIFEST_DIR"), "/llvm/plugin/build"), &["--debug"], "");
    let find = || std::env::var("PEEP_PLUGIN").unwrap_or_else(|_| build().ok().trim_end().into());
    has_llvm.then(|| LIBRARY.get_or_init(find).as_str())
}

/// Whether what another process is to bring about comes to hold.
pub fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(10)), false).1)
}

/// The `.ll` files at a path in the data beside the project.
pub fn shared_modules(path: &str) -> Vec<PathBuf> {
    let Some(root) = test_needs::data(path) else { return Vec::new() };
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let is_module = |path: &PathBuf| path.extension().is_some_and(|it| it == "ll");
    entries.map(|entry| entry.unwrap().into_path()).filter(is_module).collect()
}
