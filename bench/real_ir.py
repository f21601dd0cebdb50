#!/usr/bin/env python3
"""Build real programs into LLVM IR as a peephole pass meets them.

    real_ir.py OUT [PROGRAMS]

Each folder of PROGRAMS (default: bench/programs) names a Cargo package, and may hold a driver.
OUT receives NAME.ll (inlined and in SSA form, never combined), NAME.g.ll for a program that asks
for debug info too, and NAME.expected: what the driver prints. Finished programs are skipped.

    real_ir.py --run FILE.ll

compiles FILE.ll without optimising it and runs it, to compare with NAME.expected.
Needs clang and opt 22 (Debian: clang-22 llvm-22); LLVM_BIN names another folder.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
CLEAN = "function(lower-expect,sroa,early-cse,simplifycfg)"
PIPELINE = f"{CLEAN},cgscc(inline,{CLEAN}),globaldce"


def run(*command: object, cwd: Path | None = None) -> bytes:
    return subprocess.run([str(c) for c in command], cwd=cwd, check=True, stdout=subprocess.PIPE).stdout


def vendor(program: dict[str, Any], work: Path) -> Path:
    (work / "src").mkdir(exist_ok=True)
    (work / "src/lib.rs").touch()
    features = f", default-features = false, features = {program['features']}" if "features" in program else ""
    (work / "Cargo.toml").write_text(
        '[package]\nname = "host"\nversion = "0.0.0"\nedition = "2021"\n[workspace]\n'
        f'[dependencies]\n{program["crate"]} = {{ version = "={program["version"]}"{features} }}\n'
    )
    run("cargo", "vendor", "-q", "vendor", cwd=work)
    return work / "vendor" / str(program["crate"])


def c_sources(program: dict[str, Any], root: Path) -> list[Path]:
    skip = set(program.get("skip", []))
    return [p for g in program["sources"] for p in sorted(root.glob(g)) if p.name not in skip]


def c_module(program: dict[str, Any], root: Path, driver: Path, work: Path, extra: list[str]) -> Path:
    flags = ["-O2", "-Xclang", "-disable-llvm-passes", "-w", "-emit-llvm", "-c", *program.get("flags", []), *extra]
    parts = []
    sources = c_sources(program, root)
    for index, source in enumerate([*sources, driver] if driver.exists() else sources):
        parts.append(work / f"{index}.bc")
        run(LLVM / "clang", *flags, source, "-o", parts[-1], cwd=root)
    run(LLVM / "llvm-link", *parts, "-o", work / "linked.bc")
    return work / "linked.bc"


def rust_module(program: dict[str, Any], work: Path) -> Path:
    run(
        "cargo",
        "rustc",
        "-q",
        "--release",
        "-p",
        program["crate"],
        "--target-dir",
        work / "target",
        "--",
        "--emit=llvm-bc",
        "-Cno-prepopulate-passes",
        "-Ccodegen-units=1",
        cwd=work,
    )
    return next((work / "target/release/deps").glob(program["crate"].replace("-", "_") + "-*.bc"))


def execute(module: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        run(LLVM / "clang", "-O0", "-w", module, "-lm", "-o", f"{folder}/program")
        return run(f"{folder}/program")


def build(folder: Path, out: Path) -> None:
    program = tomllib.loads((folder / "program.toml").read_text())
    target, driver = out / f"{folder.name}.ll", folder / "driver.c"
    if target.exists():
        return
    print("building", folder.name, file=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        root = vendor(program, work)
        if program.get("debug_info"):
            module = c_module(program, root, driver, work, ["-g"])
            run(LLVM / "opt", "-S", f"-passes={PIPELINE}", module, "-o", target.with_suffix(".g.ll"))
        module = c_module(program, root, driver, work, []) if "sources" in program else rust_module(program, work)
        text = run(LLVM / "opt", "-S", f"-passes={PIPELINE}", module)
        if driver.exists():
            (work / "run.ll").write_bytes(text)
            target.with_suffix(".expected").write_bytes(execute(work / "run.ll"))
        target.write_bytes(text)


def build_all(out: Path, programs: Path = Path(__file__).parent / "programs") -> None:
    out.mkdir(parents=True, exist_ok=True)
    for folder in sorted(programs.resolve().iterdir()):
        build(folder, out.resolve())


def main() -> None:
    match sys.argv[1:]:
        case ["--run", module]:
            sys.stdout.buffer.write(execute(Path(module)))
        case [out, *rest] if len(rest) < 2 and not out.startswith("-"):
            build_all(Path(out), *map(Path, rest))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
