#!/usr/bin/env python3
"""What some rules, alone, save on modules that `-O2` has finished with.

    saved.py PEEP FOLDER RULES...

Prints a row for each .ll file in FOLDER, such as the held-out part of bench/corpus.py: its IR
instructions, and the bytes of machine code that `llc -O2` makes of them, before and after.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import LLVM, heading, instruction_count, measure, row


def code_bytes(module: Path, work: Path) -> int:
    """Padding is turned off, since it would hide or magnify a few bytes."""
    tight = ["-align-loops=1", "-function-sections"]
    measure([LLVM / "llc", "-O2", "-filetype=obj", *tight, module, "-o", work / "module.o"])
    sizes = subprocess.check_output([LLVM / "llvm-size", "-A", work / "module.o"], text=True)
    return sum(int(line.split()[1]) for line in sizes.splitlines() if line.startswith(".text"))


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    peep, folder, *rules = sys.argv[1:]
    options = [word for path in rules for word in ("--rules", path)]
    heading("Package", "Instructions", "Saved", "Bytes of code", "Saved")
    totals = [0, 0, 0, 0]
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for module in sorted(Path(folder).glob("*.ll")):
            after = work / "after.ll"
            measure([peep, "opt", "--no-builtin", *options, module, "-o", after])
            count, size = instruction_count(module), code_bytes(module, work)
            figures = [count, count - instruction_count(after), size, size - code_bytes(after, work)]
            totals = [total + figure for total, figure in zip(totals, figures)]
            row(module.stem, *(f"{figure:,}" for figure in figures))
    row("All", *(f"{total:,}" for total in totals))


if __name__ == "__main__":
    main()
