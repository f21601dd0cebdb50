//! Lets the programs find Z3.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    if let Some(folder) = env::var_os("Z3_LIBRARY_PATH_OVERRIDE") {
        link_z3(Path::new(&folder))?;
    }
    Ok(())
}

fn link_z3(folder: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let Ok(libraries) = fs::read_dir(folder) else {
        println!("cargo::error=Z3 is not in {}: run `./x setup`", folder.display());
        return Ok(());
    };
    // An archive brings its own Z3, and must not look where this machine has it.
    println!("cargo::rerun-if-env-changed=PEEP_RPATH");
    let rpath = env::var_os("PEEP_RPATH").map_or(folder.canonicalize()?, PathBuf::from);
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", rpath.display());
    // The rpath does not reach other crates' tests, but cargo shows them libraries in OUT_DIR.
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for library in libraries {
        let library = library?;
        let link = out.join(library.file_name());
        if link.is_symlink() {
            fs::remove_file(&link)?;
        }
        std::os::unix::fs::symlink(library.path(), link)?;
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}
