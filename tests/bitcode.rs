//! `peep opt` reads and writes bitcode through LLVM's tools.

mod common;

use std::process::Command;

use common::{PEEP, peep, run};

const MODULE: &str = "define i8 @f(i8 %x) {\n  %r = sub i8 %x, %x\n  ret i8 %r\n}\n";

#[test]
fn it_goes_in_and_comes_out() {
    if !test_needs::tool("llvm-as-22") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let [input, output, other] =
        ["in.bc", "out.bc", "out.data"].map(|name| folder.path().join(name).display().to_string());
    run("llvm-as-22", &["-o", &input], MODULE).ok();
    assert!(peep(&["opt"], std::fs::read(&input).unwrap()).ok().contains("ret i8 0"));
    peep(&["opt", &input, "-o", &output], "").ok();
    peep(&["opt", "--emit-bitcode", "-o", &other], MODULE).ok();
    peep(&["opt", &input, "-o", &input], "").ok();
    for written in [input, output, other] {
        assert!(run("llvm-dis-22", &[&written, "-o", "-"], "").ok().contains("ret i8 0"));
    }

    let broken = peep(&["opt"], b"BC\xc0\xde\x35\x14");
    assert!(broken.code == Some(2) && broken.err.contains("llvm-dis-22 failed"), "{broken:?}");
}

#[test]
fn without_the_tools_it_says_which_is_needed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.bc"), b"BC\xc0\xde\x35\x14").unwrap();
    std::fs::write(folder.path().join("in.ll"), MODULE).unwrap();
    for (input, tool) in [("in.bc", "`llvm-dis`"), ("in.ll", "`llvm-as`")] {
        let mut command = Command::new(PEEP);
        command.args(["opt", input, "-o", "out.bc"]).current_dir(folder.path());
        let output = command.env("PATH", "/nowhere").env_remove("LLVM_BIN").output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(tool), "{said}");
        assert!(!folder.path().join("out.bc").exists());
    }
}
