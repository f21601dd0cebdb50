"""The plug-in inside `opt` and `clang`, on real programs."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import real_ir
import score
from measure import (
    INSTCOMBINE,
    LLVM,
    ROOT,
    Command,
    heading,
    instruction_count,
    measure,
    row,
)

REPLACE = "--replace-instcombine"
MODES = ["", REPLACE]
VARIANTS = ["stock", "peep", "left out"]


class Build(NamedTuple):
    seconds: float
    instructions: int
    executed: int | None


def build() -> Path:
    return Path(subprocess.check_output([ROOT / "x", "plugin"], text=True).splitlines()[-1])


def options(words: str) -> dict[str, str]:
    return {**os.environ, "PEEP_OPTIONS": words}


def expected(module: Path) -> Path:
    return module.with_name(module.name.split(".")[0] + ".expected")


def check_output(printed: bytes, module: Path, how: str) -> None:
    if printed != expected(module).read_bytes():
        sys.exit(f"{module.stem} prints something else when built with {how}")


def alone(library: Path, peep: Path, modules: list[Path], work: Path, runs: int) -> None:
    """The pass beside InstCombine's, as `-time-passes` has them. Each output is verified, and run."""
    heading("Program", "Times faster", "InstCombine ms", "peep ms", "Removed", "Removed by `peep opt`")
    ours: Command = [LLVM / "opt", f"-load-pass-plugin={library}", "-passes=peep"]
    ratios = []
    for module in modules:
        measure([*ours, module, "-o", work / "out.bc"])
        if expected(module).exists():
            check_output(real_ir.execute(work / "out.bc"), module, "-passes=peep")
        timed: Command = [module, "-disable-verify", "-disable-output", "-time-passes"]
        turns = [(measure([LLVM / "opt", INSTCOMBINE, *timed]), measure([*ours, *timed])) for _ in range(runs)]
        theirs, own = (
            min(turn[side].figure(rf"([\d.]+) \([ \d.]+%\) +[\d.]+ \([ \d.]+%\)  {name}\n") for turn in turns)
            for side, name in enumerate(["InstCombinePass", "peep"])
        )
        removed = []
        for command in " ".join(f"'{word}'" for word in ours) + " -S {}", f"'{peep}' opt {{}}":
            counts, _ = score.compare(module, argparse.Namespace(run=command, keep=None, list=False))
            removed.append(f"{100 * counts['removed'] / counts['llvm_removed']:.1f}%")
        row(module.stem, f"{theirs / own:.1f}x", f"{1000 * theirs:.0f}", f"{1000 * own:.0f}", *removed)
        ratios += [theirs / own] * (module.suffixes == [".ll"])
    row("geometric mean, without debug information", f"{statistics.geometric_mean(ratios):.1f}x", *[""] * 4)


def generate(bitcode: Path) -> tuple[float, Path]:
    """Runs the back end alone."""
    flags = ["-O2", "-w", "-Xclang", "-disable-llvm-passes", "-c"]
    out = bitcode.with_suffix(".o")
    return measure([LLVM / "clang", *flags, bitcode, "-o", out]).cpu_seconds, out


def executed(objects: list[Path], module: Path, variant: str) -> int:
    program = objects[0].with_suffix(".exe")
    measure([LLVM / "clang", *objects, "-lm", "-o", program])
    tool = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={program}.out"]
    run = subprocess.run([*tool, program], capture_output=True, check=True)
    check_output(run.stdout, module, variant)
    return int(re.findall(rb"refs: +([\d,]+)", run.stderr)[0].replace(b",", b""))


def counted(bitcode: Path) -> int:
    measure([LLVM / "llvm-dis", bitcode, "-o", bitcode.with_suffix(".ll")])
    return instruction_count(bitcode.with_suffix(".ll"))


def with_opt(library: Path, module: Path, variant: str, work: Path) -> Build:
    flags = {"peep": [f"-load-pass-plugin={library}"], "left out": ["-opt-disable=instcombine"]}.get(variant, [])
    out = work / "out.bc"
    run = measure([LLVM / "opt", "-O2", "-disable-verify", *flags, module, "-o", out], env=options(REPLACE))
    has_driver = expected(module).exists()
    return Build(run.cpu_seconds, counted(out), executed([generate(out)[1]], module, variant) if has_driver else None)


def sources(module: Path) -> tuple[Path, list[str], list[Path]]:
    """The folder to compile a program in, its flags, and its files."""
    folder, cache = ROOT / "bench/programs" / module.stem, ROOT / "target/bench/sources" / module.stem
    program = tomllib.loads((folder / "program.toml").read_text())
    root = cache / "vendor" / program["crate"]
    if not root.exists():
        cache.mkdir(parents=True, exist_ok=True)
        real_ir.vendor(program, cache)
    return root, ["-w", *program.get("flags", [])], [*real_ir.c_sources(program, root), folder / "driver.c"]


def with_clang(library: Path, module: Path, variant: str, work: Path) -> Build:
    """Each compile stops at bitcode, so that its IR can be counted, and then goes on."""
    root, flags, files = sources(module)
    flags += {"peep": [f"-fpass-plugin={library}"], "left out": ["-mllvm=-opt-disable=instcombine"]}.get(variant, [])
    seconds, parts, objects = 0.0, [work / f"{index}.bc" for index in range(len(files))], []
    for file, part in zip(files, parts):
        command: Command = [LLVM / "clang", "-O2", *flags, "-emit-llvm", "-c", file, "-o", part]
        front, (back, made) = measure(command, cwd=root, env=options(REPLACE)), generate(part)
        seconds += front.cpu_seconds + back
        objects.append(made)
    return Build(seconds, sum(map(counted, parts)), executed(objects, module, variant))


def pipeline(make: Callable[[Path, Path, str, Path], Build], library: Path, modules: list[Path], work: Path) -> None:
    """Each variant over stock -O2. They run at once on one core, so that they meet the same machine."""
    core = max(os.sched_getaffinity(0))

    def run(module: Path, variant: str) -> Build:
        os.sched_setaffinity(0, [core])
        (work / "builds" / variant).mkdir(parents=True, exist_ok=True)
        return make(library, module, variant, work / "builds" / variant)

    def show(name: str, ratios: list[float | None]) -> None:
        row(name, *("" if it is None else f"{100 * (it - 1):+.1f}%" for it in ratios))

    heading("Program", *(f"{what}, {variant}" for variant in VARIANTS[1:] for what in ("Time", "IR", "Executed")))
    rows: list[list[float | None]] = []
    for module in modules:
        if make is with_clang:
            sources(module)
        with ThreadPoolExecutor(len(VARIANTS)) as pool:
            stock, *others = pool.map(run, [module] * len(VARIANTS), VARIANTS)
        rows.append([own / base if own and base else None for other in others for own, base in zip(other, stock)])
        show(module.stem, rows[-1])
    columns = ([it for it in column if it] for column in zip(*rows))
    show("geometric mean", [statistics.geometric_mean(column) if column else None for column in columns])


def from_source(library: Path, module: Path, work: Path) -> None:
    """Stops unless the program passes its driver at both levels and in both modes."""
    root, flags, files = sources(module)
    for level in "-O2", "-O3":
        for mode in MODES:
            command: Command = [LLVM / "clang", level, f"-fpass-plugin={library}", "-fverify-intermediate-code"]
            measure([*command, *flags, *files, "-lm", "-o", work / "program"], cwd=root, env=options(mode))
            check_output(subprocess.check_output([work / "program"]), module, f"{level} {mode}")
            print(f"{module.stem} passes its driver at {level} {mode}", flush=True)
