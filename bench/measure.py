"""Running a command, and what it cost."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
INSTCOMBINE = "-passes=instcombine<no-verify-fixpoint>"

Command = Sequence[str | Path]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    kilobytes: int
    log: str

    def figure(self, pattern: str) -> float:
        """The number that `pattern` captures in what the command printed on standard error."""
        found = re.search(pattern, self.log)
        if not found:
            sys.exit(f"nothing matches {pattern!r} in: {self.log[:300]}")
        return float(found[1])


def measure(command: Command, cwd: Path | None = None, env: dict[str, str] | None = None) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    log = process.stderr.read() if process.stderr else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed: {log[-600:]}")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, log)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def instruction_count(module: Path) -> int:
    with module.open() as lines:
        return sum(1 for line in lines if re.match(r"  [%a-z]", line))
