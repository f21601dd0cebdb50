"""`peep reduce` beside `llvm-reduce`, with the same test programs and one job each."""

import subprocess
from pathlib import Path

from measure import INSTCOMBINE, LLVM, Command, heading, instruction_count, measure, row

COMBINED = f"{LLVM}/opt -S '{INSTCOMBINE}' \"$1\""
LOOPS = f"{LLVM}/opt -disable-output '-passes=print<loops>' \"$1\" 2>&1"
HOISTS = f"{LLVM}/opt -disable-output '-passes=loop-mssa(licm)' -pass-remarks=licm \"$1\" 2>&1"


def introduces(intrinsic: str) -> str:
    return f"! grep -q llvm.{intrinsic} \"$1\" && {COMBINED} | grep -q 'call.*@llvm.{intrinsic}'"


CASES = [
    ("lua.ll", "InstCombine makes `umin`", introduces("umin")),
    ("lua.g.ll", "InstCombine makes `smax`", introduces("smax")),
    ("zstd.ll", "LLVM finds loops three deep", f"{LOOPS} | grep -q 'Loop at depth 3'"),
    ("lua.ll", "LICM hoists out of a loop", f"{HOISTS} | grep -q 'remark.*hoisting'"),
    ("lua.ll", "has `fptosi` and `urem`", 'grep -q " = fptosi " "$1" && grep -q " = urem " "$1"'),
    ("regex-syntax.ll", "InstCombine keeps an `invoke`", f"{COMBINED} | grep -q ' invoke '"),
]


def report(peep: Path, modules: Path, work: Path) -> None:
    test, tally, out = work / "test.sh", work / "tally", work / "reduced.ll"
    heading("Module", "Test", "Instructions", "llvm-reduce", "Tests", "llvm-reduce", "CPU seconds", "llvm-reduce")
    for module, label, script in CASES:
        test.write_text(f"#!/bin/sh\necho >> '{tally}'\n{script}\n")
        test.chmod(0o755)
        figures = []
        tools: list[Command] = [[peep, "reduce"], [LLVM / "llvm-reduce"]]
        for tool in tools:
            tally.write_text("")
            seconds = measure([*tool, modules / module, "--test", test, "-o", out]).cpu_seconds
            runs = tally.stat().st_size
            subprocess.run([test, out], check=True)
            measure([LLVM / "opt", "-S", out, "-o", out])
            figures.append((instruction_count(out), runs, f"{seconds:.1f}"))
        row(module, label, *(figure for pair in zip(*figures) for figure in pair))
