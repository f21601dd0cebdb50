"""`peep opt` beside `opt -passes=instcombine`, turn and turn about, on real programs."""

import argparse
import filecmp
import statistics
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import real_ir
import score
from measure import INSTCOMBINE, LLVM, Command, heading, measure, row


class Ratios(NamedTuple):
    one_thread: float
    all_cores: float
    combining: float
    memory: float


def race(peep: Path, module: Path, out: Path, runs: int) -> tuple[Ratios, str]:
    """The ratios of the best runs, and the times behind them. `opt` runs without its verifier."""
    theirs: Command = [LLVM / "opt", "-S", "-disable-verify", INSTCOMBINE, module, "-o", out]
    ours: Command = [peep, "opt", module, "-o", out]
    commands: list[Command] = [theirs, [*theirs, "-time-passes"], [*ours, "-j", "1", "--time"], ours]
    llvm, llvm_timed, one, every = zip(*([measure(command) for command in commands] for _ in range(runs)))
    their_pass = min(run.figure(r"([\d.]+) \([ \d.]+%\)  InstCombinePass") for run in llvm_timed)
    read, combine, write = (min(run.figure(rf"{it} ([\d.]+) s") for run in one) for it in ("read", "combine", "write"))
    whole = min(llvm).seconds
    ratios = Ratios(
        whole / min(one).seconds, whole / min(every).seconds, their_pass / combine, one[0].kilobytes / llvm[0].kilobytes
    )
    return ratios, " | ".join(f"{1000 * it:.0f}" for it in (whole, their_pass, read, combine, write))


def check(peep: Path, module: Path, work: Path) -> None:
    """Stops unless the output is the same at any -j, is valid, and prints what the input printed."""
    # The outputs stay on disk: held here, they would count toward the peak memory of every later child.
    one, many = work / "out.ll", work / "many.ll"
    for jobs, out in ("1", one), ("4", many):
        measure([peep, "opt", module, "-j", jobs, "-o", out])
    measure([LLVM / "llvm-as", "--disable-output", one])
    same = filecmp.cmp(one, many, shallow=False)
    expected = module.with_name(module.name.split(".")[0] + ".expected")
    if not same or expected.exists() and real_ir.execute(one) != expected.read_bytes():
        sys.exit(f"{module}: the output depends on -j, or prints something else")


def report(peep: Path, modules: list[Path], work: Path, runs: int) -> dict[str, Ratios]:
    results: dict[str, Ratios] = {}
    total: Counter[str] = Counter()

    def show(name: str, ratios: Ratios, counts: Counter[str], times: str) -> None:
        removed = f"{100 * counts['removed'] / counts['llvm_removed']:.0f}%"
        row(name, *(f"{it:.1f}x" for it in ratios[:3]), f"{ratios.memory:.2f}", removed, times)

    columns = "Program, One thread, All cores, Pass alone, Memory, Removed, opt ms, its pass, our read, combine, write"
    heading(*columns.split(", "))
    # A child's peak memory starts from this process's, which scoring raises, so every race comes first.
    raced = [race(peep, module, work / "out.ll", runs) for module in modules]
    for module, (ratios, times) in zip(modules, raced):
        results[module.stem] = ratios
        counts, _ = score.compare(module, argparse.Namespace(run=f"'{peep}' opt {{}}", keep=None, list=False))
        total.update(counts)
        show(module.stem, results[module.stem], counts, times)
    show("geometric mean", Ratios(*map(statistics.geometric_mean, zip(*results.values()))), total, " | " * 4)
    return results


def chart(results: dict[str, Ratios]) -> str:
    """Bars of the speed-ups, as SVG."""
    series = [("one thread", "#2f6fb7"), ("all cores", "#1d9a6c"), ("combining pass alone", "#d98a1f")]
    scale = 480 / max(max(ratios[:3]) for ratios in results.values())
    parts = ['<text x="12" y="24" font-weight="bold">Times faster than opt -passes=instcombine</text>']
    for index, (label, colour) in enumerate(series):
        parts.append(f'<rect x="{110 + 110 * index}" y="38" width="12" height="12" fill="{colour}"/>')
        parts.append(f'<text x="{127 + 110 * index}" y="49">{label}</text>')
    for position, (name, ratios) in enumerate(results.items()):
        top = 66 + 62 * position
        parts.append(f'<text x="102" y="{top + 28}" text-anchor="end">{name}</text>')
        for index, (ratio, (_, colour)) in enumerate(zip(ratios, series)):
            y, width = top + 16 * index, round(ratio * scale)
            parts.append(f'<rect x="110" y="{y}" width="{width}" height="14" fill="{colour}"/>')
            parts.append(f'<text x="{115 + width}" y="{y + 12}">{ratio:.1f}</text>')
    size = f'width="640" height="{66 + 62 * len(results)}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
