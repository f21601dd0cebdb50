#!/usr/bin/env python3
"""Build real packages into LLVM IR as `-O2` leaves it, for `peep find` and `peep mine`.

    corpus.py OUT [NAME...]

Builds the packages of bench/corpus.toml, or those named, into OUT/mined/NAME.ll and
OUT/held-out/NAME.ll. Finished packages are skipped.
Needs cargo, and clang and opt 22 (Debian: clang-22 llvm-22); LLVM_BIN names another folder.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from real_ir import LLVM, c_sources, run, vendor

PACKAGES = Path(__file__).with_suffix(".toml")


def c_text(package: dict[str, Any], root: Path, work: Path) -> bytes:
    for copy, original in package.get("copy", {}).items():
        (root / copy).write_bytes((root / original).read_bytes())
    flags = ["-O2", "-w", "-DNDEBUG", "-emit-llvm", "-c", *package.get("flags", [])]
    parts = []
    for index, source in enumerate(c_sources(package, root)):
        parts.append(work / f"{index}.bc")
        run(LLVM / "clang", *flags, source.relative_to(root), "-o", parts[-1], cwd=root)
    return run(LLVM / "llvm-link", "-S", *parts)


def rust_text(package: dict[str, Any], work: Path) -> bytes:
    """rustc has an LLVM of its own, so the one that is measured gets the last word."""
    crate = f"{package['crate']}@{package['version']}"
    cargo = ["cargo", "rustc", "-q", "-j1", "--release", "--lib", "-p", crate, "--target-dir", work / "target"]
    quick = ["--config", "profile.release.opt-level=0"]
    # Most functions of a library are otherwise left for its users to compile.
    rustc = ["--emit=llvm-bc", "-Copt-level=2", "-Ccodegen-units=1", "-Clink-dead-code"]
    run(*cargo, *quick, "--", *rustc, cwd=work)
    module = next((work / "target/release/deps").glob(package["crate"].replace("-", "_") + "-*.bc"))
    return run(LLVM / "opt", "-O2", "-S", "-strip-debug", module)


def build(name: str, package: dict[str, Any], out: Path) -> None:
    target = out / ("held-out" if package.get("held_out") else "mined") / f"{name}.ll"
    if target.exists():
        return
    print("building", name, file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        root = vendor(package, work)
        text = c_text(package, root, work) if "sources" in package else rust_text(package, work)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(".part")
    draft.write_bytes(text)
    draft.replace(target)


def main() -> None:
    packages = tomllib.loads(PACKAGES.read_text())
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    out, *names = sys.argv[1:]
    if unknown := [name for name in names if name not in packages]:
        sys.exit(f"{PACKAGES} has no package {', '.join(unknown)}")
    failed = []
    for name in names or packages:
        try:
            build(name, packages[name], Path(out).resolve())
        except subprocess.CalledProcessError:
            failed.append(name)
    if failed:
        sys.exit(f"could not build {', '.join(failed)}")


if __name__ == "__main__":
    main()
