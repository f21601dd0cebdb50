//! An exported folder, and LLVM's tools on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use export::{Export, Options};
use rules_dsl::{Source, Written};

pub type RuleFile = (Source, Vec<Written>);

const TOOLS: &str = "/usr/lib/llvm-22/bin";

pub fn has_llvm() -> bool {
    test_needs::file("/usr/lib/llvm-22/include/llvm/Plugins/PassPlugin.h")
        && test_needs::tool("make")
        && ["clang++", "opt", "lit", "FileCheck"]
            .iter()
            .all(|it| test_needs::tool(format!("{TOOLS}/{it}")))
}

pub struct Project {
    folder: PathBuf,
    pub export: Export,
}

impl Project {
    /// A folder that outlasts the test, so that `make` compiles only what has changed.
    pub fn new(name: &str) -> Project {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("export").join(name);
        fs::create_dir_all(folder.join("test")).unwrap();
        Project { folder, export: Export::default() }
    }

    pub fn export(&mut self, files: &[RuleFile]) {
        self.export = export::to_llvm(files, &Options::default()).unwrap();
        for (path, text) in &self.export.files {
            let path = self.folder.join(path);
            if fs::read_to_string(&path).ok().as_ref() != Some(text) {
                fs::write(path, text).unwrap();
            }
        }
    }

    pub fn make(&self, goal: &str) -> Result<(), String> {
        self.run("make", &["-s", "OPTIMISE=-O0 -ferror-limit=60", "LIT_FLAGS=-j1", goal]).map(drop)
    }

    /// Whether a test that is written by hand passes.
    pub fn passes(&self, test: &str) -> Result<(), String> {
        fs::write(self.folder.join("test/by-hand.ll"), test).unwrap();
        self.run(&format!("{TOOLS}/lit"), &["-sv", "-j1", "test/by-hand.ll"]).map(drop)
    }

    /// A module after the folds of one rule.
    pub fn opt(&self, rule: &str, module: &str) -> Result<String, String> {
        fs::write(self.folder.join("input.ll"), module).unwrap();
        let passes = format!("-passes=folds<{rule}>");
        self.run(
            &format!("{TOOLS}/opt"),
            &["-load-pass-plugin=./Folds.so", &passes, "-S", "input.ll"],
        )
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Result<String, String> {
        let output =
            Command::new(program).args(arguments).current_dir(&self.folder).output().unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        if output.status.success() {
            Ok(out.into())
        } else {
            Err(format!("{program} {arguments:?}\n{out}{err}"))
        }
    }
}
