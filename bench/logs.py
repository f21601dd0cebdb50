#!/usr/bin/env python3
"""Log every rewrite that peep makes, prove the logs, and see what a second run does.

    logs.py [--peep PROGRAM] [--no-proof] PATH...

PATH is a .ll file or a folder of them, and gets a row of the table. The distinct rules of all the
logs are left in target/bench/logged.opt. Exits 1 if one is not proved, or a second run changes anything.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from measure import ROOT, heading, measure, row

WORK = ROOT / "target/bench"


def log(peep: str, module: Path, names: dict[str, str]) -> Counter[str]:
    """Adds the module's rules to `names`, which is by text, and counts its steps."""
    once, rules = WORK / "once.ll", WORK / "log.opt"
    first = measure([peep, "opt", module, "-o", once, "--emit-rewrites", rules])
    second = measure([peep, "opt", once, "--trace"])
    for name, text in re.findall(r"^Name: (\S+).*\n((?:.+\n)+)", rules.read_text(), re.MULTILINE):
        names.setdefault(text, name)
    return Counter(
        steps=int(first.figure(r"in (\d+) steps")),
        unsaid=int(first.figure(r"(\d+) steps could not")),
        again=len(re.findall(r"^#\d+ ", second.log, re.MULTILINE)),
    )


def report(label: str, counts: Counter[str]) -> None:
    share = f"{1 - counts['unsaid'] / counts['steps']:.1%}" if counts["steps"] else "n/a"
    row(label, f"{counts['steps']:,}", share, counts["again"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peep", default="peep")
    parser.add_argument("--no-proof", action="store_true")
    parser.add_argument("paths", nargs="+", type=Path)
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    names: dict[str, str] = {}
    total: Counter[str] = Counter()
    heading("Input", "Steps", "Logged", "Steps of a second run")
    for path in options.paths:
        modules = sorted(path.rglob("*.ll")) if path.is_dir() else [path]
        counts = sum((log(options.peep, module, names) for module in modules), Counter[str]())
        report(path.stem, counts)
        total += counts
    report("All", total)
    merged = WORK / "logged.opt"
    merged.write_text("".join(f"Name: {name} #{at}\n{text}\n" for at, (text, name) in enumerate(names.items(), 1)))
    print(f"\n{len(names):,} distinct rules", flush=True)
    failed = not options.no_proof and subprocess.run([options.peep, "verify", "-q", merged], check=False).returncode
    sys.exit(1 if failed or total["again"] else 0)


if __name__ == "__main__":
    main()
