"""Whether cost grows no faster than the work: with the module, the function and the library."""

import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import ROOT, Run, heading, instruction_count, measure, row

Lines = Iterator[str]
OPERATIONS = ["add i32 {}, %y", "xor i32 {}, 5", "mul i32 {}, 3", "add i32 {}, 0", "lshr i32 {}, 1"]


def chain(size: int) -> Lines:
    yield "%v0 = add i32 %x, %y"
    for i in range(1, size):
        yield f"%v{i} = " + OPERATIONS[i % 5].format(f"%v{i - 1}")
    yield f"ret i32 %v{size - 1}"


def collapsing_chain(size: int) -> Lines:
    yield "%v0 = add i32 %x, 1"
    for i in range(1, size):
        yield f"%v{i} = add i32 %v{i - 1}, 1"
    yield f"ret i32 %v{size - 1}"


def uses(size: int) -> Lines:
    yield "%n = xor i32 %x, -1"
    for i in range(size):
        yield f"%v{i} = " + [f"xor i32 %n, {i}", "icmp ult i32 %n, %y", f"mul i32 %n, {i | 1}"][i % 3]
        yield f"store {'i1' if i % 3 == 1 else 'i32'} %v{i}, ptr %p"
    yield "ret i32 %n"


def switch_and_phi(size: int) -> Lines:
    yield "%s = add i32 %x, 7"
    yield "switch i32 %s, label %end ["
    yield from (f"  i32 {i}, label %b{i}" for i in range(size))
    yield "]"
    for i in range(size):
        yield from (f"b{i}:", f"%a{i} = or i32 %y, 0", f"%v{i} = add i32 %a{i}, %s", "br label %end")
    yield "end:"
    yield "%r = phi i32 [ 0, %entry ]" + "".join(f", [ %v{i}, %b{i} ]" for i in range(size))
    yield from ("%t = and i32 %r, 255", "ret i32 %t")


def nested_blocks(size: int) -> Lines:
    yield from ("%v0 = add i32 %x, %y", "br label %b0")
    for i in range(size):
        yield from (f"b{i}:", f"%v{i + 1} = xor i32 %v{i}, {i}", f"%c{i} = icmp uge i32 %x, {i + 1}")
        yield from (f"store i32 %v{i + 1}, ptr %p", f"br i1 %c{i}, label %b{i + 1}, label %end")
    yield from (f"b{size}:", "br label %end", "end:", "ret i32 0")


def function(lines: Callable[[int], Lines]) -> Callable[[int], str]:
    head = "define i32 @f(i32 %x, i32 %y, ptr %p) {\nentry:\n"
    return lambda size: head + "".join(f"  {line}\n" for line in lines(size)) + "}\n"


def copies(module: Path) -> Callable[[int], str]:
    """The module with each function so many times."""
    text = module.read_text()
    functions = "".join(re.findall(r"^define .*?^}\n", text, re.MULTILINE | re.DOTALL))
    name = re.compile(r"^(define [^@]*@)", re.MULTILINE)
    return lambda count: text + "".join(name.sub(rf"\g<1>copy{copy}.", functions) for copy in range(1, count))


def best(peep: Path, module: Path, runs: int) -> Run:
    return min(measure([peep, "opt", module, "-j", "1", "--time", "-o", "/dev/null"]) for _ in range(runs))


def sizes(peep: Path, sqlite: Path, work: Path, runs: int) -> None:
    cases = [
        ("Copies of SQLite", copies(sqlite), 10),
        ("Instructions in a chain", function(chain), 1_000_000),
        ("Instructions in a chain that folds to one", function(collapsing_chain), 1_000_000),
        ("Uses of one value", function(uses), 1_000_000),
        ("Entries of a switch and a phi", function(switch_and_phi), 100_000),
        ("Blocks nested in dominance", function(nested_blocks), 100_000),
    ]
    heading("Case", "Size", "Seconds", "Times a tenth of the size")
    for name, make, size in cases:
        seconds = []
        for scaled in size // 10, size:
            (work / "case.ll").write_text(make(scaled))
            seconds.append(best(peep, work / "case.ll", runs).seconds)
        row(name, f"{size:,}", f"{seconds[1]:.2f}", f"{seconds[1] / seconds[0]:.1f}")


def start_up(peep: Path, work: Path) -> None:
    (work / "case.ll").write_text(function(chain)(6))
    print(f"\nA file of ten lines: {1000 * best(peep, work / 'case.ll', 200).seconds:.1f} ms")


MANIFEST = """\
package = {{ name = "subset", edition = "2024" }}
workspace = {{}}
profile.release = {{ panic = "abort" }}

[dependencies]
combiner-runtime.path = "{0}/combiner-runtime"
llvm-text.path = "{0}/llvm/text"
rules-macro.path = "{0}/rules-macro"
"""
PROGRAM = """\
rules_macro::rules! { struct Subset = ["rules.opt"]; }

fn main() {
    let text = std::fs::read(std::env::args().nth(2).unwrap()).unwrap();
    let module = llvm_text::Module::parse(&text).unwrap();
    let output = module.rewrite(1, combiner_runtime::Combiner::new, |it, f| drop(it.run(f, &Subset)));
    eprintln!("combine {:.5} s", output.unwrap().times.edit.as_secs_f64());
}
"""


def rule_counts(peep: Path, sqlite: Path, work: Path, runs: int) -> None:
    """Times 100 evenly spaced rules and the whole library on the library's own output."""
    settled, crate = work / "settled.ll", work / "subset"
    measure([peep, "opt", sqlite, "-o", settled])
    files = re.findall(r'"(rules/.*\.opt)"', (ROOT / "patterns/src/lib.rs").read_text())
    text = "\n".join((ROOT / "patterns" / file).read_text() for file in files)
    rules = re.split(r"^(?=Name:)", text, flags=re.MULTILINE)[1:]
    (crate / "src").mkdir(parents=True, exist_ok=True)
    (crate / "Cargo.toml").write_text(MANIFEST.format(ROOT))
    (crate / "src/main.rs").write_text(PROGRAM)
    (crate / "rules.opt").write_text("".join(rules[index * len(rules) // 100] for index in range(100)))
    shutil.copy(ROOT / "Cargo.lock", crate)
    measure(["cargo", "build", "--release", "--target-dir", ROOT / "target"], cwd=crate)
    heading("Rules", "Nanoseconds for an instruction that matches nothing")
    for count, program in (100, ROOT / "target/release/subset"), (len(rules), peep):
        seconds = best(program, settled, runs).figure(r"combine ([\d.]+) s")
        row(count, f"{1e9 * seconds / instruction_count(settled):.0f}")


def edit_loop() -> None:
    """Times what follows an edit of one rule. The file is put back."""
    file = ROOT / "patterns/rules/sub.opt"
    original = file.read_text()
    name = re.findall(r"^Name: (\w+)$", original, re.MULTILINE)[0]
    steps: dict[str, list[list[str]]] = {
        "Prove one edited rule and rebuild `peep`, dev profile": [
            ["cargo", "run", "--quiet", "--bin", "peep-verify", "--", "verify", str(file), "--rule", f"{name}_edited"],
            ["cargo", "build"],
        ],
        "Rebuild the library and `peep` for release": [["cargo", "build", "--release", "-p", "peep"]],
    }
    heading("Step", "Seconds", "CPU seconds")
    for label, commands in steps.items():
        measure(commands[-1], cwd=ROOT)
        try:
            file.write_text(original.replace(f"Name: {name}\n", f"Name: {name}_edited\n"))
            done = [measure(command, cwd=ROOT) for command in commands]
        finally:
            file.write_text(original)
        row(label, f"{sum(it.seconds for it in done):.0f}", f"{sum(it.cpu_seconds for it in done):.0f}")
