#!/usr/bin/env python3
"""Measure how much of an optimiser's work `peep verify --after` proves, for docs/pairs.md.

    bench/validate.py [--instcombine] [--timeout SECONDS] [--shard K/N] PATH...

PATH is a .ll file or a folder of them. Each is optimised by `peep opt`, or by InstCombine, and gives a row
that counts the functions that changed. Every refutation is then named. The outputs and the verdicts are
kept in target/bench/validate, and LLVM's outputs are used again.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from measure import INSTCOMBINE, LLVM, ROOT, Command, heading, row

DEFINITION = re.compile(r'^define [^@]*@("[^"]*"|[^(]*)\(.*?^}', re.MULTILINE | re.DOTALL)
VERDICTS = ["proved", "unknown", "invalid", "refuted"]


@cache
def functions(module: Path) -> dict[str, str]:
    """The text of each, less comments and the numbers that printing may change."""
    text = module.read_text(errors="replace")
    return {it[1].strip('"'): re.sub(r"[#!]\d+|\s*;.*", "", it[0]) for it in DEFINITION.finditer(text)}


def outputs(command: Command, modules: dict[str, Path], folder: Path) -> Path:
    """A folder of what the command makes of each module that it takes, unless there already is one."""
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        for name, module in modules.items():
            subprocess.run([*command, module, "-o", partial / name], stderr=subprocess.DEVNULL, check=False)
        partial.rename(folder)
    return folder


def report(path: Path, options: argparse.Namespace) -> list[str]:
    """Prints the row for a path, and gives the functions that are refuted."""
    work, top = ROOT / "target/bench/validate" / path.stem, path if path.is_dir() else path.parent
    found = sorted(path.rglob("*.ll")) if path.is_dir() else [path]
    modules = {"__".join(it.relative_to(top).parts): it for it in found}
    before = work / "before"
    for stale in before, work / "peep":
        shutil.rmtree(stale, ignore_errors=True)
    if options.instcombine:
        printed = outputs([LLVM / "opt", "-S"], modules, work / "printed")
        after = outputs([LLVM / "opt", "-S", INSTCOMBINE], modules, work / "instcombine")
    else:
        printed, after = before, outputs([options.programs / "peep", "opt"], modules, work / "peep")
    before.mkdir()
    for output in after.iterdir():
        shutil.copy(modules[output.name], before / output.name)

    verdicts = work / f"{after.name}.json"
    limits = ["-j1", "--timeout", options.timeout, "--shard", options.shard]
    with verdicts.open("w") as out:
        command = [options.programs / "peep-verify", before, "--after", after, "--json", *limits]
        if subprocess.run(command, stdout=out, check=False).returncode not in range(4):
            sys.exit(f"peep-verify failed on {path}")
    counts, seconds, refuted = Counter[str](), 0.0, []
    for line in verdicts.read_text().splitlines():
        it = json.loads(line)
        name, file = it["name"], Path(it["file"]).name
        counts[it["verdict"]] += functions(printed / file).get(name) != functions(after / file).get(name)
        seconds += it["seconds"]
        if it["verdict"] == "refuted":
            refuted.append(f"{file}: {it['reason']}")
    share = f"{counts['proved'] / max(counts.total(), 1):.1%}"
    row(path.stem, counts.total(), share, *(counts[it] for it in VERDICTS), f"{seconds:.0f}")
    return refuted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--instcombine", action="store_true", help="check LLVM's work in place of peep's")
    parser.add_argument("--timeout", default="1", help="the seconds for each function")
    parser.add_argument("--shard", default="1/1", help="take every Nth function from the Kth")
    parser.add_argument("--programs", type=Path, default=ROOT / "target/release", help="has peep and peep-verify")
    options = parser.parse_args()
    heading("Input", "Changed", "Share proved", *(it.title() for it in VERDICTS), "Seconds")
    refuted = [line for path in options.paths for line in report(path, options)]
    print("", *refuted, sep="\n")


if __name__ == "__main__":
    main()
