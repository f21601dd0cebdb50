//! Lets the programs find Z3.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const Z3_VERSION: &str = include_str!("z3-version").trim_ascii();

fn main() {
    // A checkout's configuration names its own Z3. `cargo install` does not read that.
    let folder = match variable("Z3_LIBRARY_PATH_OVERRIDE") {
        Some(folder) => Ok(folder),
        None if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|it| it != "linux") => return,
        None => installed_z3(),
    };
    if let Err(error) = folder.and_then(|folder| link_z3(&folder)) {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from)
}

/// Z3's library, beside the folder that cargo installs programs in. It is fetched if it is not there.
/// Cargo installs nothing but programs and then deletes the build folder, so it cannot stay in that.
fn installed_z3() -> io::Result<PathBuf> {
    let root = variable("CARGO_INSTALL_ROOT").or_else(|| variable("CARGO_HOME"));
    let root = root.or_else(|| Some(env::home_dir()?.join(".cargo"))).filter(|it| it.is_absolute());
    let root = root.ok_or_else(|| io::Error::other("set CARGO_INSTALL_ROOT to a whole path"))?;
    let folder = root.join(format!("lib/peep/z3-{Z3_VERSION}"));
    if !folder.is_dir() {
        fetch_z3(&folder).map_err(|cause| {
            io::Error::other(format!(
                "cannot put Z3 in {}: {cause}\n\
                 help: this needs `python3` with pip, or Z3's `lib` folder in Z3_LIBRARY_PATH_OVERRIDE",
                folder.display()
            ))
        })?;
    }
    Ok(folder)
}

/// Takes the build that Z3's makers publish for pip. The folder appears whole, or not at all.
fn fetch_z3(folder: &Path) -> io::Result<()> {
    let parent = folder.parent().unwrap_or(folder);
    fs::create_dir_all(parent)?;
    let package = tempfile::tempdir_in(parent)?;
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target"]);
    let output = pip.arg(package.path()).arg(format!("z3-solver=={Z3_VERSION}")).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(output.stderr.trim_ascii())));
    }
    // Another install may have got there first.
    let moved = fs::rename(package.path().join("z3/lib"), folder);
    if folder.is_dir() { Ok(()) } else { moved }
}

fn link_z3(folder: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let missing =
        |_| io::Error::other(format!("Z3 is not in {}: run `./x setup`", folder.display()));
    let libraries = fs::read_dir(folder).map_err(missing)?;
    // An archive brings its own Z3, and must not look where this machine has it.
    let rpath = variable("PEEP_RPATH").unwrap_or(folder.canonicalize()?);
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", rpath.display());
    // The rpath does not reach other crates' tests, but cargo shows them libraries in OUT_DIR.
    // The linker looks there before it meets any other Z3 of the system's.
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
