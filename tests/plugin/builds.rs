//! A user's rule, for a fold that LLVM misses, in the builds that the guide shows.

use crate::{Bench, ROOT, finish};

const RULE: &str = "add_carries_back";

fn with_rule() -> String {
    format!("--stats --rules '{ROOT}/examples/cmake/mine.opt'")
}

#[test]
fn it_fires_in_clang() {
    let Some(bench) = Bench::with_prover() else { return };
    let source = format!("{ROOT}/examples/cmake/main.c");
    let arguments = ["-O2", "-S", "-emit-llvm", "-o-", &source];
    assert!(finish(bench.command("clang-22", "").args(arguments)).ok().contains(" xor "));
    for mode in ["", " --replace-instcombine"] {
        let run = finish(bench.clang(&(with_rule() + mode)).args(arguments));
        assert!(run.err.contains(RULE), "{run:?}");
        assert!(!run.ok().contains(" xor "));
    }
}

#[test]
fn it_fires_in_the_linker() {
    let Some(bench) = Bench::with_prover() else { return };
    for lto in ["-flto=full", "-flto=thin"] {
        let mut clang = bench.command("clang-22", &with_rule());
        clang.args(["-O2", lto, "-fuse-ld=lld", &format!("{ROOT}/examples/cmake/main.c")]);
        let run = finish(clang.arg(format!("-Wl,--load-pass-plugin={}", bench.library)));
        assert!(run.code == Some(0) && run.err.contains(RULE), "{run:?}");
    }
}

#[test]
fn it_fires_under_cmake() {
    let Some(bench) = Bench::with_prover().filter(|_| test_needs::tool("cmake")) else { return };
    let mut cmake = bench.command("cmake", "");
    cmake.args(["-B", "build", "-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_BUILD_TYPE=Release"]);
    finish(
        cmake.args([format!("-DPEEP_PLUGIN={}", bench.library), format!("{ROOT}/examples/cmake")]),
    )
    .ok();
    let run = finish(bench.command("cmake", "").args(["--build", "build"]));
    assert!(run.err.contains(&format!("remark: applied {RULE}")), "{run:?}");
    assert!(finish(&mut bench.command(bench.path("build/sum"), "")).ok().ends_with(": 42\n"));
}

#[test]
fn it_fires_in_a_rust_program() {
    let Some(bench) = Bench::with_prover() else { return };
    // Cargo shows what the linker prints only on request, so the log is the witness.
    let options = format!("{} --emit-rewrites '{}'", with_rule(), bench.path("log.opt").display());
    let mut build = bench.command(format!("{ROOT}/examples/rust-lto/build"), &options);
    finish(build.args([bench.library, "--locked", "--target-dir", "target"])).ok();
    assert!(bench.read("log.opt").contains(RULE));
    assert_eq!(finish(&mut bench.command(bench.path("target/release/sum"), "")).ok(), "42\n");
}
