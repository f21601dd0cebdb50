//! What LLVM's `KnownBits` says.

use std::fmt::Write;
use std::fs::{self, File};
use std::process::Command;

use ops::{Flags, Operation};
use tempfile::TempDir;

use crate::sets::Set;

const LLVM: &str = "/usr/lib/llvm-22";

/// A folder with `known_bits.cpp` built in it.
pub struct Llvm(TempDir);

impl Llvm {
    pub fn build() -> Option<Llvm> {
        let (compiler, folder) = (format!("{LLVM}/bin/clang++"), TempDir::new().unwrap());
        let header = format!("{LLVM}/include/llvm/Support/KnownBits.h");
        (test_needs::tool(&compiler) && test_needs::file(&header)).then_some(())?;
        let status = Command::new(compiler)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/precision/known_bits.cpp"))
            .args(["-std=c++17", "-Wall", "-Werror", "-isystem", &format!("{LLVM}/include")])
            .args([&format!("-L{LLVM}/lib"), &format!("-Wl,-rpath,{LLVM}/lib"), "-lLLVM", "-o"])
            .arg(folder.path().join("known_bits"))
            .status();
        assert!(status.unwrap().success());
        Some(Llvm(folder))
    }

    /// The known zeros and ones for each pair of operands.
    pub fn answers(&self, operation: Operation, pairs: &[[&Set; 2]]) -> Vec<[u64; 2]> {
        let flags = [Flags::NUW, Flags::NSW, Flags::EXACT];
        let [nuw, nsw, exact] = flags.map(|flag| u8::from(operation.flags.contains(flag)));
        let (name, mut text) = (operation.op.name(), String::new());
        for [a, b] in pairs.iter().map(|pair| pair.map(|set| set.bounds)) {
            writeln!(text, "{name} {nuw} {nsw} {exact} {} {} {} {}", a.zero, a.one, b.zero, b.one)
                .unwrap();
        }
        let input = self.0.path().join("questions");
        fs::write(&input, text).unwrap();
        let mut program = Command::new(self.0.path().join("known_bits"));
        let output = program.stdin(File::open(input).unwrap()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8(output.stdout).unwrap();
        let numbers: Vec<u64> = text.split_whitespace().map(|it| it.parse().unwrap()).collect();
        assert_eq!(numbers.len(), 2 * pairs.len());
        numbers.as_chunks().0.to_vec()
    }
}
