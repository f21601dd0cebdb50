#!/usr/bin/env python3
"""Compare an optimiser's output with InstCombine's, function by function.

    score.py [--run 'CMD {}'] [--list] [--families] [--keep DIR] PATH...

PATH is a .ll file or a folder of them. CMD (default: peep opt {}) prints the optimised module.
Every output must pass LLVM's verifier and keep every function. The last line holds three figures:

  matched  of the functions that InstCombine changes, the share that CMD changes too and leaves no larger
  reach    of the straight-line, memory-free functions that InstCombine shrinks, the share that
           CMD makes at least as small
  removed  value instructions that CMD removes, over those that InstCombine removes, in all functions

A value instruction computes from its operands alone: arithmetic, casts, compares, select, vector and
aggregate operations, and value intrinsics; not memory, getelementptr, phi, other calls or control flow.
--list names the functions that fall short; --keep saves CMD's output and InstCombine's.
--families first prints reach by the family that a file's name suggests, and apart for the held-out
fifth of the functions: those whose name has a CRC-32 that 5 divides.
Needs opt 22 (Debian: llvm-22); LLVM_BIN names another folder. Exits 1 if any file fails.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

OPT = str(Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin")) / "opt")
VALUE_OPS = re.compile(
    "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor|fneg|fadd|fsub|fmul|fdiv|frem|trunc|zext|sext|"
    "fptrunc|fpext|fptoui|fptosi|uitofp|sitofp|ptrtoint|inttoptr|bitcast|icmp|fcmp|select|freeze|"
    "extractelement|insertelement|shufflevector|extractvalue|insertvalue"
)
VALUE_CALL = re.compile(
    r"@llvm\.(abs|[su](min|max|cmp)|[su](add|sub|mul|shl)\.(sat|with\.overflow|fix)|ctlz|cttz|ctpop|bswap|bitreverse"
    r"|fsh[lr]|fabs|copysign|fma|fmuladd|(min|max)(num|imum)|vector\.reverse|amdgcn\.(perm|cube..|fma\.legacy))[.(]"
)
FUNCTION = re.compile(r'^define [^@]*@("[^"]*"|[-\w$.]+)\(.*\n((?:.*\n)*?)}$', re.MULTILINE)
INSTRUCTION = re.compile(r'^  (?:%(?:"[^"]*"|\S+) = )?(?:tail |musttail |notail )?([a-z_]+)(.*)', re.MULTILINE)
OUTSIDE_USE = re.compile(r"@(use|extra_use|call_use|keep|side_?effect|escape)")

# A file is of the first family with a pattern that starts a word of its name.
FAMILIES = {
    "Floats": r"f(add|sub|mul|div|rem|neg|abs|ma|cmp|minmax|p|loat)|fast|copysign|(min|max)(num|imum)|[su]itofp|"
    r"round|ceil|rint|pow|sqrt|cos|exp|log\b|double|amdgcn",
    "Vectors and aggregates": r"vec|shuffle|extract|insert|inselt|vscale|scala|broadcast|aggregate|reduction",
    "Addresses": r"gep|getelementptr|ptr|intptr",
    "Overflow and saturation": r"overflow|saturat|sat\b|[su](add|sub|mul)|addoverflow",
    "Bit counts, swaps and rotations": r"ct[lt]z|ctpop|bitcount|bswap|bitreverse|fsh|funnel|rotate|ispow",
    "Minima, maxima and absolute values": r"[su]?(min|max)|abs|clamp",
    "Selects": r"select",
    "Logic of compares": r"(and|or|xor) .*icmp|icmp logical|logical|bit checks|merge icmp|onehot|range check|implies",
    "Integer compares": r"icmp|cmp|compare|set\b|setcc|.*check",
    "Shifts": r"shift|shl|[la]?shr",
    "Casts": r"(bit)?cast|trunc|[sz]ext|narrow",
    "Products, quotients and remainders": r"mul\b|[su]?div|[su]?rem|modulo|exact",
    "Sums and differences": r"add|sub|neg",
    "And, or and xor": r"and|or\b|xor|not\b|demorgan|logic|bitwise|masked merge",
}
OTHER = "Others"


def family(path: Path) -> str:
    words = re.sub(r"[^a-z]+", " ", path.stem.lower())
    return next((name for name, pattern in FAMILIES.items() if re.search(rf"\b({pattern})", words)), OTHER)


def kind(opcode: str, rest: str) -> str:
    if VALUE_OPS.fullmatch(opcode) or (opcode == "call" and VALUE_CALL.search(rest)):
        return "value"
    if opcode == "getelementptr":
        return "address"
    return "neutral" if opcode == "ret" or (opcode == "call" and OUTSIDE_USE.search(rest)) else "other"


def bodies(module: str) -> dict[str, list[tuple[str, str]]]:
    """Each function's instructions, as an opcode and the rest of the line."""
    return {name: INSTRUCTION.findall(re.sub(r" #\d+|![0-9]+", "", body)) for name, body in FUNCTION.findall(module)}


def output(command: list[str], text: str | None = None) -> str:
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=300, check=False)
    if result.returncode:
        raise ValueError(f"{Path(command[0]).name} exits {result.returncode}: {result.stderr.strip()[:200]}")
    return result.stdout


def compare(path: Path, options: argparse.Namespace) -> tuple[Counter[str], list[str]]:
    try:
        before = bodies(output([OPT, "-S", str(path)]))
        reference = output([OPT, "-S", "-passes=instcombine<no-verify-fixpoint>", str(path)])
        candidate = output([word.replace("{}", str(path)) for word in shlex.split(options.run)])
        llvm, ours = bodies(reference), bodies(output([OPT, "-S", "-passes=verify"], candidate))
        if ours.keys() != before.keys():
            raise ValueError("the output's functions are not the input's")
    except (ValueError, OSError, subprocess.TimeoutExpired) as error:
        return Counter(failed=1), [f"FAILED {path}: {error}"]
    if options.keep:
        stem = options.keep / f"{path.parent.name}-{path.stem}"
        Path(f"{stem}.ours.ll").write_text(candidate)
        Path(f"{stem}.llvm.ll").write_text(reference)
    total: Counter[str] = Counter()
    notes = []
    for name in before:
        counts = [Counter(kind(*i) for i in module[name]) for module in (before, llvm, ours)]
        start, goal, got = (c["value"] + c["address"] for c in counts)
        total["llvm_removed"] += counts[0]["value"] - counts[1]["value"]
        total["removed"] += counts[0]["value"] - counts[2]["value"]
        total["grew"] += got > max(start, goal)
        if not counts[0]["other"] and goal < start:
            total["shrinkable"] += 1
            total["reached"] += got <= goal
            if zlib.crc32(name.encode()) % 5 == 0:
                total["held_shrinkable"] += 1
                total["held_reached"] += got <= goal
        if llvm[name] != before[name]:
            matched = ours[name] != before[name] and len(ours[name]) <= len(llvm[name])
            total["changed"] += 1
            total["matched"] += matched
            if options.list and not matched:
                notes.append(f"{path} @{name}: {len(before[name])} -> {len(ours[name])}, InstCombine {len(llvm[name])}")
    return total, notes


def share(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}% ({part}/{whole})" if whole else "n/a"


def print_families(families: dict[str, Counter[str]]) -> None:
    print("| Family | Reach | Held out |\n|---|---|---|")
    for name, counts in families.items():
        cells = [share(counts[f"{part}reached"], counts[f"{part}shrinkable"]) for part in ("", "held_")]
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--run", default="peep opt {}")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--families", action="store_true")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("paths", nargs="+", type=Path)
    options = parser.parse_args()
    files = [f for p in options.paths for f in (sorted(p.rglob("*.ll")) if p.is_dir() else [p])]
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    total: Counter[str] = Counter()
    families: dict[str, Counter[str]] = {name: Counter() for name in [*FAMILIES, OTHER]}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for file, (counts, notes) in zip(files, pool.map(lambda f: compare(f, options), files), strict=True):
            families[family(file)].update(counts)
            total.update(counts)
            sys.stdout.writelines(note + "\n" for note in notes)
    if options.families:
        print_families(families | {"All": total})
    print(
        f"matched {share(total['matched'], total['changed'])}, "
        f"reach {share(total['reached'], total['shrinkable'])}, removed {share(total['removed'], total['llvm_removed'])}, "
        f"{total['grew']} functions grew, {total['failed']} of {len(files)} files failed"
    )
    sys.exit(1 if total["failed"] or not files else 0)


if __name__ == "__main__":
    main()
