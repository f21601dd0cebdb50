//! LLVM's own tests come back unchanged, and stay valid when every instruction is written afresh.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use llvm_text::{Function, Module};
use ops::Host;
use ops::Op;

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => path
            .extension()
            .filter(|it| *it == "ll" && path.exists())
            .map(|_| path.into())
            .into_iter()
            .collect(),
    }
}

fn corpus() -> Vec<PathBuf> {
    let parts = ["suite", "syntax", "traps.ll"].into_iter().filter_map(test_needs::data);
    let mut files: Vec<PathBuf> = parts.flat_map(|part| files_under(&part)).collect();
    files.sort();
    files
}

/// Builds a copy of each instruction that can be built, and then keeps the copy or the original.
fn copy_everything(function: &mut Function, keep_copy: bool) {
    let mut all = Vec::new();
    function.instructions(&mut all);
    for old in all {
        let (operation, ty) = (function.operation(old), function.ty(old));
        let operands: Vec<_> =
            (0..function.operand_count(old)).map(|i| function.operand(old, i)).collect();
        // These read the text again, and so must cope with all of it too.
        function.declared(old);
        operands.iter().for_each(|&it| _ = function.object(it));
        let new = match operation.op {
            Op::Phi => function.build_phi(old, ty, &operands),
            Op::Gep => {
                function.address(old).map(|operands| function.build(old, operation, ty, &operands))
            }
            op if op.is_computed() => Some(function.build(old, operation, ty, &operands)),
            _ => None,
        };
        match new {
            Some(new) if keep_copy => {
                function.replace_uses(old, new);
                function.erase(old);
            }
            Some(new) => function.erase(new),
            None if keep_copy => drop(function.swap_successors(old)),
            None => {}
        }
    }
}

fn rewritten(path: &Path, keep_copy: bool) -> Result<(Vec<u8>, Vec<u8>), String> {
    let text = fs::read(path).unwrap();
    let blame = |error| format!("{}:{error}", path.display());
    let module = Module::parse(&text).map_err(blame)?;
    let output = module.rewrite(1, || (), |(), function| copy_everything(function, keep_copy));
    let output = output.map_err(blame)?.to_bytes();
    Ok((text, output))
}

#[test]
fn temporaries_leave_no_trace() {
    let check = |path: &PathBuf| match rewritten(path, false) {
        Ok((before, after)) => (before != after).then(|| format!("{} changed", path.display())),
        Err(error) => Some(error),
    };
    let faults: Vec<String> = corpus().iter().filter_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn fresh_text_is_valid() {
    if !test_needs::tool("llvm-as-22") {
        return;
    }
    let check = |path: &PathBuf| {
        let (_, text) = rewritten(path, true).ok().filter(|(before, after)| before != after)?;
        let mut command = Command::new("llvm-as-22");
        let command = command.arg("--disable-output").stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(&text).unwrap();
        let result = child.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&result.stderr);
        (!result.status.success()).then(|| format!("{}: {message}", path.display()))
    };
    let faults: Vec<String> = corpus().iter().filter_map(check).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
