//! Bitcode, by way of LLVM's own `llvm-dis` and `llvm-as`.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::files::{Bytes, Input};

/// Bare bitcode, and the wrapper that Apple's targets put around it.
const MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

/// Turns an input that is bitcode into text.
pub fn disassemble(input: &mut Input) -> Result<(), String> {
    if MAGIC.iter().any(|magic| input.bytes.starts_with(magic)) {
        let text = convert("llvm-dis", &input.bytes)
            .map_err(|cause| format!("cannot read the bitcode in {}: {cause}", input.name))?;
        input.bytes = Bytes::Heap(text);
    }
    Ok(())
}

pub fn assemble(text: &[u8]) -> Result<Vec<u8>, String> {
    convert("llvm-as", text).map_err(|cause| format!("cannot write bitcode: {cause}"))
}

/// What a tool makes of `bytes`. It is the one in `$LLVM_BIN`, if that is set.
fn convert(tool: &str, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let programs = match std::env::var_os("LLVM_BIN").filter(|it| !it.is_empty()) {
        Some(folder) => vec![Path::new(&folder).join(tool)],
        None => vec![format!("{tool}-22").into(), tool.into()],
    };
    for program in programs {
        let failed = |error| format!("cannot run {}: {error}", program.display());
        let mut command = Command::new(&program);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = match command.args(["-", "-o", "-"]).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            child => child.map_err(failed)?,
        };
        let pipe = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // A tool that does not read it all has failed, and says why.
            scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(bytes)));
            child.wait_with_output().map_err(failed)
        })?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(format!("{} failed\n{}", program.display(), said.trim_end()));
        }
        return Ok(output.stdout);
    }
    Err(format!(
        "that needs LLVM 22's `{tool}`\n\
         help: have `{tool}-22` or `{tool}` on the PATH (Debian: llvm-22), or name its folder in LLVM_BIN"
    ))
}
