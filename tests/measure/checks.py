#!/usr/bin/env -S python3 -B
"""Times stops with detected checks against the same tools run by hand, and prints ratios.

It builds a pnpm-style workspace and a cargo workspace of ten packages each. `--tools` is a folder
that `tests/checks/setup.sh` filled. Under `tests/bin/without-namespaces`, it times the
confined copy.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

PACKAGES = [f"p{number}" for number in range(10)]
TOOLS = ["typescript", "eslint", "typescript-eslint", "prettier", "vitest"]
ESLINT = """import ts from "typescript-eslint";

export default [{ files: ["**/*.ts"], languageOptions: { parser: ts.parser } }];
"""
TS_CODE = "export const version = 0;\n\nexport const rate: number = 1;\n"
TS_TEST = """import { expect, test } from "vitest";
import { rate } from "./index";

test("rate", () => expect(rate).toBe(1));
"""
RUST_CODE = "pub const VERSION: u32 = 0;\npub const RATE: u32 = 1;\n"
TS_FILE, RUST_FILE = "packages/p0/src/index.ts", "p0/src/lib.rs"
SCRIPTS = {"lint": "eslint .", "format:check": "prettier --check ."}
ON_ONE_PACKAGE = "eslint . & prettier --check . & cd packages/p0; tsc --noEmit & vitest run & wait"
ON_ALL = (
    "for p in packages/*; do tsc --noEmit -p $p; done & "
    "vitest run & eslint . & prettier -l . & wait"
)


ONE_COMMAND = "cd packages/p0 && vitest run"
# stopgate depends on these itself, so they are in cargo's cache.
CRATES = 'anyhow = "1"\nregex = "1"\nserde_json = "1"\nshlex = "2"\nstrsim = "0.11"\n'
BUILD = "cargo clippy --all-targets --offline && cargo test --offline"
# Every test fails if the file says so.
REPORT = """import sys
fault = "<failure>assert 1 == 2\\nsuite.py:%d: AssertionError</failure>"
is_broken = "bad" in open("a.txt").read()
print("<testsuite>")
for n in range(int(sys.argv[1])):
    print(f'<testcase classname="c" name="test_{n}">{fault % n * is_broken}</testcase>')
print("</testsuite>")
"""


class Workspace:
    def __init__(self, root: Path, stopgate: Path, files: dict[str, str]) -> None:
        self.root, self.stopgate, self.versions = root, stopgate, itertools.count(1)
        self.home = root.with_suffix(".home")
        self.home.mkdir()
        self.env = {
            "RUSTUP_HOME": os.path.expanduser("~/.rustup"),
            "CARGO_HOME": os.path.expanduser("~/.cargo"),
            **os.environ,
            "HOME": str(self.home),
            "STOPGATE_STATE_DIR": str(self.home / "state"),
            "PATH": f"{root}/node_modules/.bin:{os.environ['PATH']}",
        }
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)

    def run(self, script: str, stdin: str = "") -> tuple[float, str]:
        started = time.perf_counter()
        done = subprocess.run(
            ["sh", "-c", script],
            cwd=self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            check=True,
        )
        return time.perf_counter() - started, done.stdout

    def switch_on(self) -> None:
        self.run(f"git init -q; git add -A; {self.stopgate} install --checks")

    def start(self, file: str, code: str) -> str:
        """Puts the file in a state that nothing has a record of."""
        text = code.replace("= 0", f"= {next(self.versions)}")
        (self.root / file).write_text(text)
        return text

    def turn(self, file: str, code: str, old: str, new: str, verdict: str) -> float:
        (self.root / file).write_text(self.start(file, code).replace(old, new))
        edit = {"file_path": file, "old_string": old, "new_string": new}
        call = {"type": "tool_use", "name": "Edit", "input": edit}
        rows = [
            {"type": "user", "message": {"content": "Edit it"}},
            {"type": "assistant", "message": {"content": [call]}},
        ]
        (self.home / "transcript.json").write_text(json.dumps(rows))
        return self.stop(verdict)

    def stop(self, verdict: str) -> float:
        payload = {
            "hook_event_name": "Stop",
            "session_id": f"s{next(self.versions)}",
            "cwd": str(self.root),
            "transcript_path": str(self.home / "transcript.json"),
        }
        seconds, reply = self.run(f"{self.stopgate} hook", json.dumps(payload))
        assert verdict in reply, reply
        return seconds

    def forget_caches(self) -> None:
        self.run('rm -rf "$STOPGATE_STATE_DIR/v1/copies"')

    def with_config(self, check: str) -> float:
        """Times a review of the last edit by this check alone."""
        (self.home / "only.yml").write_text(f"checks: [{{id: own, {check}}}]")
        options = "--trust --config ~/only.yml --transcript ~/transcript.json"
        command = f"STOPGATE_STATE_DIR=~/only {self.stopgate} check {options}"
        seconds, reply = self.run(command)
        assert reply == "ALLOW\n", reply
        return seconds


def node_workspace(root: Path, stopgate: Path, tools: Path) -> Workspace:
    options = {"strict": True, "module": "preserve", "types": [], "skipLibCheck": True}
    files = {
        ".gitignore": "node_modules/\n",
        "package.json": json.dumps(
            {"type": "module", "scripts": SCRIPTS, "devDependencies": dict.fromkeys(TOOLS, "*")}
        ),
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        "eslint.config.js": ESLINT,
        ".prettierrc": "{}\n",
    }
    for name in PACKAGES:
        scripts = {"test": "vitest run", "typecheck": "tsc --noEmit"}
        manifest = {"name": name, "type": "module", "scripts": scripts}
        files[f"packages/{name}/package.json"] = json.dumps(manifest)
        files[f"packages/{name}/tsconfig.json"] = json.dumps({"compilerOptions": options})
        files[f"packages/{name}/src/index.ts"] = TS_CODE
        files[f"packages/{name}/src/index.test.ts"] = TS_TEST
    workspace = Workspace(root, stopgate, files)
    (root / "node_modules").mkdir()
    for name in [*TOOLS, ".bin"]:
        (root / "node_modules" / name).symlink_to(tools / "js/node_modules" / name)
    workspace.run("prettier --write .")
    workspace.switch_on()
    # A check that has been timed as quick runs whole, and only once.
    workspace.run(f"{stopgate} doctor --run")
    return workspace


def large_project(root: Path, stopgate: Path, count: int) -> Workspace:
    """Its four tools return at once, so a stop takes only stopgate's own share."""
    files = {f"shop/p{n // 50}/m{n}.py": "import shop\n\nRATE = 0\n" for n in range(count)}
    files[".gitignore"] = "node_modules/\n"
    files["Makefile"] = "check:\n\truff check\n\truff format --check\n\tmypy\n\tpytest\n"
    for tool in ("ruff", "mypy", "pytest"):
        files[f"node_modules/.bin/{tool}"] = "#!/bin/sh\necho '<testsuite/>' >$STOPGATE_REPORT\n"
    workspace = Workspace(root, stopgate, files)
    workspace.run("chmod +x node_modules/.bin/*")
    workspace.switch_on()
    workspace.run("git -c user.name=a -c user.email=a@example.invalid commit -qm start")
    workspace.run(f"sleep 1; git status; {stopgate} doctor --run || true")
    return workspace


def own_share(projects: dict[int, Workspace]) -> dict[str, float]:
    samples = defaultdict(list)
    for _ in range(7):
        for count, project in projects.items():
            seconds = project.turn("shop/p0/m0.py", "A = 0\nB = 1\n", "B = 1", "B = 2", "ALLOW")
            samples[f"own share among {count} files"].append(seconds)
            samples[f"git status among {count} files"].append(project.run("git status")[0])
    return {name: statistics.median(times) for name, times in samples.items()}


def cargo_workspace(root: Path, stopgate: Path) -> Workspace:
    files = {".gitignore": "target/\n", "Cargo.toml": '[workspace]\nmembers = ["p*"]\n'}
    for name in PACKAGES:
        manifest = f'[package]\nname = "{name}"\nedition = "2021"\n[dependencies]\n'
        uses = CRATES if name == "p0" else 'p0 = { path = "../p0" }\n'
        files[f"{name}/Cargo.toml"] = manifest + uses
        files[f"{name}/src/lib.rs"] = RUST_CODE
    workspace = Workspace(root, stopgate, files)
    workspace.run(BUILD)
    workspace.switch_on()
    return workspace


def failing_tests(root: Path, stopgate: Path, count: int) -> float:
    run = f"python3 report.py {count} > {{report}}; ! grep -q bad a.txt"
    config = json.dumps({"checks": [{"id": "own", "run": run, "isolate": True}]})
    workspace = Workspace(root, stopgate, {"report.py": REPORT, ".stopgate.yml": config})
    workspace.run(f"git init -q; {stopgate} trust --yes")
    return workspace.turn("a.txt", "good\n", "good", "bad", f"{count} tests fail in all")


def cost_of_isolation(node: Workspace) -> dict[str, float]:
    """Short commands vary most, so each is the median of several runs."""
    checks = {
        "a review with it, isolated": f"isolate: true, run: {ONE_COMMAND}",
        "a review with `true`, isolated": "isolate: true, run: 'true'",
        "a review with `true`, direct": "run: 'true'",
    }
    samples = defaultdict(list)
    for _ in range(7):
        samples["one command by hand"].append(node.run(ONE_COMMAND)[0])
        for name, check in checks.items():
            samples[name].append(node.with_config(check))
    return {name: statistics.median(times) for name, times in samples.items()}


def one_round(node: Workspace, cargo: Workspace) -> dict[str, float]:
    times = {}
    node.start(TS_FILE, TS_CODE)
    times["by hand"] = node.run(ON_ONE_PACKAGE)[0]
    times["the whole check"] = node.run(ON_ALL)[0]
    times["clean turn"] = node.turn(TS_FILE, TS_CODE, "number = 1;", "number = 2 - 1;", "ALLOW")
    times["unchanged stop"] = node.stop("ALLOW")
    times |= cost_of_isolation(node)
    times["compile fault"] = node.turn(TS_FILE, TS_CODE, ": number", ": string", "[tsc]")
    times["broken test"] = node.turn(TS_FILE, TS_CODE, "number = 1;", "number = 2;", "[vitest]")
    for name, new, verdict in [
        ("clean cargo turn", "u64", "ALLOW"),
        ("cargo fault", "bool", "[clippy]"),
    ]:
        cargo.start(RUST_FILE, RUST_CODE)
        cargo.run(BUILD)
        cargo.forget_caches()
        times[f"first {name}"] = cargo.turn(
            RUST_FILE, RUST_CODE, "RATE: u32", f"RATE: {new}", verdict
        )
    times["later clean cargo turn"] = cargo.turn(
        RUST_FILE, RUST_CODE, "RATE: u32", "RATE: u64", "ALLOW"
    )
    for count in (2_000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            times[f"{count} failing tests"] = failing_tests(
                Path(folder, "suite"), node.stopgate, count
            )
    return times


RATIOS = [
    ("clean turn", "by hand"),
    ("clean turn", "the whole check"),
    ("compile fault", "clean turn"),
    ("broken test", "clean turn"),
    ("a review with it, isolated", "one command by hand"),
    ("a review with `true`, isolated", "a review with `true`, direct"),
    ("first cargo fault", "first clean cargo turn"),
    ("first cargo fault", "later clean cargo turn"),
    ("20000 failing tests", "2000 failing tests"),
    ("unchanged stop", "clean turn"),
    ("own share among 10000 files", "git status among 10000 files"),
    ("own share among 10000 files", "own share among 1000 files"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stopgate", type=Path, required=True)
    parser.add_argument("--tools", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    samples = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        stopgate = options.stopgate.resolve()
        node = node_workspace(Path(folder, "node"), stopgate, options.tools.resolve())
        cargo = cargo_workspace(Path(folder, "cargo"), stopgate)
        large = {n: large_project(Path(folder, f"n{n}"), stopgate, n) for n in (1_000, 10_000)}
        for _ in range(options.rounds):
            for name, seconds in (one_round(node, cargo) | own_share(large)).items():
                samples[name].append(seconds)
    print("| Case | s | Against | s | Ratio |\n|---|---|---|---|---|")
    for case, against in RATIOS:
        own, other = statistics.median(samples[case]), statistics.median(samples[against])
        print(f"| {case} | {own:.3f} | {against} | {other:.3f} | {own / other:.2f} |")


if __name__ == "__main__":
    main()
