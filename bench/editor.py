"""Times `peep lsp` on the library's largest file, and edits it at random."""

import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import ROOT, heading, measure, row

ERROR, HINT = 1, 4
EDITS = 10_000


class Editor:
    """One open file in one server."""

    def __init__(self, peep: Path, path: Path, cache: str) -> None:
        environment = {"PEEP_VERIFY": str(ROOT / "target/release/peep-verify"), **os.environ, "PEEP_CACHE": cache}
        self.server = subprocess.Popen([peep, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.uri, self.version = path.as_uri(), 0
        self.send("initialize", {"capabilities": {}}, id=0)
        self.send("initialized", {})
        item = {"uri": self.uri, "languageId": "peep", "version": 0, "text": path.read_text()}
        self.send("textDocument/didOpen", {"textDocument": item})

    def send(self, method: str, params: object, **more: object) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def wait(self, is_wanted: Callable[[list[Any]], bool]) -> None:
        """Reads until this version's diagnostics pass the test."""
        assert self.server.stdout
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            params = json.loads(self.server.stdout.read(length + 2)).get("params") or {}
            if params.get("version") == self.version and is_wanted(params["diagnostics"]):
                return

    def edit(self, text: str, is_wanted: Callable[[list[Any]], bool]) -> float:
        self.version += 1
        start, item = time.perf_counter(), {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": item, "contentChanges": [{"text": text}]})
        self.wait(is_wanted)
        return time.perf_counter() - start

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.server.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def having(severity: int, lines: range) -> Callable[[list[Any]], bool]:
    return lambda found: any(it["severity"] == severity and it["range"]["start"]["line"] in lines for it in found)


def report(peep: Path) -> None:
    if "PEEP_VERIFY" not in os.environ:
        measure(["cargo", "build", "--release", "-p", "verify"], cwd=ROOT)
    path = max((ROOT / "patterns/rules").glob("*.opt"), key=lambda it: it.stat().st_size)
    text, chance = path.read_text(), random.Random(1)
    rules = list(re.finditer(r"^Name:.*(\n.+)*", text, flags=re.MULTILINE))
    errors, verdicts, sizes = [], [], []
    with tempfile.TemporaryDirectory() as cache:
        editor = Editor(peep, path, cache)
        editor.wait(lambda found: len(found) == len(rules))
        for rule in rules:
            before, after = text[: rule.start()], text[rule.end() :]
            lines = range(before.count("\n"), text.count("\n", 0, rule.end()) + 1)
            errors.append(editor.edit(before + rule[0].replace("%r =", "%r = ?", 1) + after, having(ERROR, lines)))
            # Under another name, the root makes a rule that has no proof on record.
            renamed = re.sub(r"%r\b", "%root", rule[0])
            verdicts.append(editor.edit(before + renamed + after, having(HINT, lines)))
            editor.edit(text, lambda found: len(found) == len(rules))
        edited = text
        for turn in range(EDITS):
            edited = text if turn % 50 == 0 else edited
            start, source = chance.randrange(len(edited)), chance.randrange(len(text))
            edited = edited[:start] + text[source : source + chance.randrange(8)] + edited[start + chance.randrange(8) :]
            editor.edit(edited, lambda _: True)
            sizes.append(editor.megabytes())
        editor.server.kill()
    heading(f"In {path.name}", "Median", "Most")
    for name, times in ("Milliseconds to an error", errors), ("Milliseconds to a verdict", verdicts):
        row(name, f"{1e3 * statistics.median(times):.0f}", f"{1e3 * max(times):.0f}")
    for name, part in ("second", sizes[1000:2000]), ("tenth", sizes[-1000:]):
        row(f"Megabytes, in the {name} thousand random edits", f"{statistics.median(part):.1f}", f"{max(part):.1f}")
