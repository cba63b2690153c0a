#!/usr/bin/env -S python3 -B
"""Times whole stopgate processes against git, prek and ast-grep, interleaved, and prints ratios.

It needs `pip install prek ast-grep-cli`, and builds the release binary unless it is given one.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SOURCE = Path(__file__).resolve().parents[2]
UNITS = {
    "py": "def step_{n}(items, limit={n}):\n"
    '    """Keeps the items that are under the limit."""\n'
    "    kept = [item for item in items if item.price < limit]\n"
    "    if not kept:\n"
    '        raise ValueError(f"nothing under {{limit}}")\n'
    "    return sorted(kept, key=lambda item: item.name)\n\n\n",
    "ts": "// Keeps the items that are under the limit.\n"
    "export function step{n}(items: {{ name: string; price: number }}[], limit = {n}) {{\n"
    "  const kept = items.filter((item) => item.price < limit);\n"
    "  if (kept.length === 0) {{\n"
    "    throw new Error(`nothing under ${{limit}}`);\n"
    "  }}\n"
    "  return kept.map((item) => item.name).sort();\n}}\n",
    "rs": "/// Keeps the prices that are under the limit.\n"
    "pub fn step_{n}(prices: &[u32]) -> Result<Vec<u32>, String> {{\n"
    "    let kept: Vec<u32> = prices.iter().copied().filter(|price| *price < {n}).collect();\n"
    "    if kept.is_empty() {{\n"
    '        return Err(format!("nothing under {{}}", {n}));\n'
    "    }}\n    Ok(kept)\n}}\n",
}
PREK = """repos:
  - repo: builtin
    hooks:
      - id: check-merge-conflict
      - id: detect-private-key
      - id: check-added-large-files
      - id: mixed-line-ending
"""
AST_GREP = """id: no-debugger
language: typescript
rule: {pattern: debugger}
---
id: no-breakpoint
language: python
rule: {pattern: breakpoint()}
"""


def source(kind: str, numbers: range) -> str:
    return "".join(UNITS[kind].format(n=n) for n in numbers)


@dataclass
class Case:
    command: list[str]
    folder: Path
    stdin: str = ""
    # What stdout has to be, so that a run that skips its work is not timed.
    expected: str | None = None
    times: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.times)


class Bench:
    def __init__(self, stopgate: str, folder: Path) -> None:
        self.stopgate, self.folder = stopgate, folder
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
        (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")

    def run(self, case: Case, wrapper: tuple[str, ...] = ()) -> subprocess.CompletedProcess[str]:
        stdin = case.stdin.replace("NEW-ID", uuid.uuid4().hex)
        started = time.perf_counter()
        done = subprocess.run(
            [*wrapper, *case.command],
            cwd=case.folder,
            env=self.env,
            input=stdin,
            text=True,
            capture_output=True,
            check=True,
        )
        if not wrapper:
            case.times.append(1000 * (time.perf_counter() - started))
        if case.expected not in (None, done.stdout):
            sys.exit(f"{case.command} printed {done.stdout!r}")
        return done

    def megabytes(self, case: Case) -> float:
        return int(self.run(case, ("time", "-f", "%M")).stderr.split()[-1]) / 1024

    def git(self, repo: Path, *args: str) -> None:
        self.run(Case(["git", "-c", "gc.auto=0", *args], repo))

    def repository(self, name: str, files: int, large: dict[str, str]) -> Path:
        repo = self.folder / name
        small = {f"lib/{n // 100}/{n}.py": f"VALUE = {n}\n" for n in range(files - len(large))}
        for path, text in {**small, **large, ".pre-commit-config.yaml": PREK}.items():
            (repo / path).parent.mkdir(parents=True, exist_ok=True)
            (repo / path).write_text(text)
        for command in ("init -q", "add -A", "commit -qm start", "repack -adq"):
            self.git(repo, *command.split())
        return repo

    def hook(self, repo: Path, event: str, session: str, **fields: Any) -> Case:
        transcript = str(self.folder / f"{session}.jsonl")
        common = {"session_id": session, "transcript_path": transcript, "cwd": str(repo)}
        payload = json.dumps({**common, "hook_event_name": event, "prompt_id": "p", **fields})
        return Case([self.stopgate, "hook"], repo, payload, "ALLOW\n" if event == "Stop" else "")

    def turn(self, repo: Path, session: str, calls: list[Json], padding: int = 0) -> Case:
        """Plays the calls through the snapshot hooks, and returns the turn's stop."""

        def row(role: str, content: Any, **more: Any) -> str:
            fields = {"type": role, "uuid": uuid.uuid4().hex, "cwd": str(repo), "promptId": "p"}
            return json.dumps({**fields, "message": {"content": content}, **more}) + "\n"

        earlier = row("user", "Look around", promptId="o") + row("assistant", "word " * 2000) * 9
        rows = [earlier * (padding // len(earlier)), row("user", "Carry on")]
        self.run(self.hook(repo, "UserPromptSubmit", session))
        for number, call in enumerate(calls):
            use = {"tool_use_id": f"call{number}", **call}
            self.run(self.hook(repo, "PreToolUse", session, **use))
            if edit := call["tool_input"].get("file_path") and call["tool_input"]:
                file = Path(edit["file_path"])
                file.write_text(file.read_text().replace(edit["old_string"], edit["new_string"]))
            self.run(self.hook(repo, "PostToolUse", session, **use))
            block = {"id": f"call{number}", "name": call["tool_name"], "input": call["tool_input"]}
            result = {"type": "tool_result", "tool_use_id": f"call{number}", "content": "ok " * 300}
            rows += [row("assistant", [{"type": "tool_use", **block}]), row("user", [result])]
        (self.folder / f"{session}.jsonl").write_text("".join(rows))
        return self.hook(repo, "Stop", session)


def edit(repo: Path, path: str, number: int, added: range) -> Json:
    """Rewrites the function `number`, and adds others after it."""
    kind = path.rpartition(".")[2]
    old = source(kind, range(number, number + 1))
    new = old.replace("kept", "cheap").replace("under", "below") + source(kind, added)
    texts = {"old_string": old, "new_string": new}
    return {"tool_name": "Edit", "tool_input": {"file_path": str(repo / path), **texts}}


def bash(command: str) -> Json:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def cases(bench: Bench) -> dict[str, Case]:
    # Three files of 352 lines. The turn rewrites one function in each and adds two: 52 new lines.
    edited = {f"src/steps.{kind}": source(kind, range(44)) for kind in UNITS}
    reads = [bash("git status --short && grep -rn step_1 src | head -20"), bash("ls -la src")]
    found = {}
    for name, files in (("edit", 1000), ("huge", 100_000)):
        repo = bench.repository(name, files, edited)
        edits = [edit(repo, path, 20, range(100, 102)) for path in edited]
        found[name] = bench.turn(repo, name, reads + edits, 1 << 20)
        bench.git(repo, "add", "-A")
    for name, files in (("tenth", 27), ("large", 270)):
        paths = [f"src/steps{n}.{list(UNITS)[n % 3]}" for n in range(files)]
        repo = bench.repository(name, 1000, {p: source(p[-2:], range(12)) for p in paths})
        edits = [
            edit(repo, path, 11, range(1000 * n + 100, 1000 * n + 132))
            for n, path in enumerate(paths)
        ]
        found[name] = bench.turn(repo, name, edits)
    repo = bench.folder / "edit"
    (bench.folder / "rules.yml").write_text(AST_GREP)
    scan = ["ast-grep", "scan", "--rule", str(bench.folder / "rules.yml"), *edited]
    first = edit(repo, "src/steps.py", 0, range(0))
    # With only a Stop hook and a new session each time, nothing says which turns were reviewed.
    small = bench.repository("first", 1000, edited)
    calls = [edit(small, path, 20, range(100, 102)) for path in edited]
    stop = bench.turn(small, "first", calls, 50 << 20)
    unseen = stop.stdin.replace('"session_id": "first"', '"session_id": "NEW-ID"')
    return found | {
        "first": replace(stop, stdin=unseen, times=[]),
        "git": Case(["git", "rev-parse", "HEAD"], repo),
        "prek": Case(["prek", "run"], repo),
        "ast-grep": Case(scan, repo),
        "idle": bench.turn(repo, "idle", reads, 1 << 20),
        "long": bench.turn(repo, "long", reads, 200 << 20),
        "before-read": bench.hook(repo, "PreToolUse", "other", tool_use_id="r", **reads[0]),
        "after-read": bench.hook(repo, "PostToolUse", "other", tool_use_id="r", **reads[0]),
        "snapshot": bench.hook(repo, "PreToolUse", "other", tool_use_id="NEW-ID", **first),
        "staged": Case([bench.stopgate, "check", "--staged"], repo, expected="ALLOW\n"),
    }


# What is measured, against what, and the highest ratio that is good enough.
BARS = [
    ("Stop after a turn without edits", "idle", "git", 2),
    ("Before a command that writes nothing", "before-read", "git", 2),
    ("After that command", "after-read", "git", 2),
    ("That stop after 200 MB of transcript", "long", "idle", 1.2),
    ("The snapshot before an edit", "snapshot", "git", 3),
    ("Stop after the editing turn", "edit", "git", 3),
    ("The same as a session's first, after 50 MB", "first", "git", 3),
    ("Stop after the editing turn", "edit", "prek", 1 / 3),
    ("Stop after the editing turn", "edit", "ast-grep", 1),
    ("The same among 100,000 files", "huge", "edit", 1.5),
    ("check --staged", "staged", "prek", 1 / 2),
    ("A 270-file, 70,000-line turn", "large", "tenth", 12),
]


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--stopgate", metavar="BIN")
    cli.add_argument("--earlier", metavar="BIN", help="also time the hooks with this binary")
    cli.add_argument("--rounds", type=int, default=100)
    cli.add_argument(
        "--keep", type=Path, metavar="DIR", help="build in this new folder, and keep it"
    )
    args = cli.parse_args()
    if missing := [name for name in ("git", "prek", "ast-grep", "time") if not shutil.which(name)]:
        cli.error(f"install {', '.join(missing)} first")
    if not args.stopgate:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=SOURCE, check=True)
    stopgate = os.path.abspath(args.stopgate or SOURCE / "target/release/stopgate")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        bench = Bench(stopgate, folder)
        timed = cases(bench)
        bars = list(BARS)
        for name in (
            ("idle", "edit", "before-read", "after-read", "snapshot") if args.earlier else ()
        ):
            command = [os.path.abspath(args.earlier), "hook"]
            timed[f"earlier {name}"] = replace(timed[name], command=command, times=[])
            bars.append((f"The hook `{name}`", name, f"earlier {name}", 1))
        os.sync()
        for _ in range(args.rounds):
            for case in timed.values():
                bench.run(case)
        print("| Case | ms | Against | ms | Ratio | Bar |\n|---|---|---|---|---|---|")
        for title, one, other, bar in bars:
            mine, theirs = timed[one].median, timed[other].median
            verdict = "" if mine / theirs <= bar else ", missed"
            print(
                f"| {title} | {mine:.1f} | {other} | {theirs:.1f} | {mine / theirs:.2f} "
                f"| {bar:.2f}{verdict} |"
            )
        for name in ("long", "large"):
            print(f"Peak memory of {name}: {bench.megabytes(timed[name]):.0f} MB")


if __name__ == "__main__":
    main()
