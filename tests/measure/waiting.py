#!/usr/bin/env -S python3 -B
"""Plays turns with the pauses of real ones, and prints how long stops wait and what checks cost.

Without `--project`, the check only sleeps, so that many turns can play side by side in real
time, and its cost is the time that it ran. With `--project`, turns play one after another in a
clone whose dependencies are installed, and the cost is the processor time of all that the hooks
start. It needs Linux.
"""

import argparse
import contextlib
import ctypes
import datetime
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The 10th, 25th, 50th, 75th and 90th percentiles of 2,242 real editing turns from 13 repositories.
SHARES = [0.1, 0.25, 0.5, 0.75, 0.9]
EDITS = [1.0, 1, 3, 6, 12]
BETWEEN_EDITS = [3.7, 5.9, 11, 21, 47]
LAST_EDIT_TO_STOP = [3.7, 5.3, 9.1, 24, 60]
LAST_COMMAND_TO_STOP = [3.6, 4.9, 7.3, 11, 14]
# How often the agent runs a check after its last edit, and how often that is whole and not piped.
RUNS_A_CHECK, RUNS_IT_PLAINLY = 0.78, 0.22

GEMINI_EVENTS = {
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}
GEMINI_TOOLS = {"Edit": "replace", "Bash": "run_shell_command"}
WATCHED, HEADLESS, GEMINI = "Claude Code, interactive", "claude -p", "Gemini CLI"
SET_CHILD_SUBREAPER = 36


def draw(percentiles: list[float], dice: random.Random) -> float:
    share = min(max(dice.random(), SHARES[0]), SHARES[-1])
    upper = next(index for index in range(1, len(SHARES)) if share <= SHARES[index])
    part = (share - SHARES[upper - 1]) / (SHARES[upper] - SHARES[upper - 1])
    return percentiles[upper - 1] + part * (percentiles[upper] - percentiles[upper - 1])


@dataclass
class Project:
    root: Path
    env: dict[str, str]
    stopgate: Path
    # The file that turns edit, and a harmless line for it with `{}` for a number.
    file: str
    line: str
    # The project's checks, as a plain Stop hook would run them.
    command: str
    # If this is set, the agent's own run of the command is only a pause this long.
    seconds: float | None = None

    def run(self, script: str) -> float:
        started = time.perf_counter()
        subprocess.run(
            script, shell=True, cwd=self.root, env=self.env, capture_output=True, check=True
        )
        return time.perf_counter() - started


class Agent:
    """One session of a client, with its hooks and its transcript."""

    def __init__(self, project: Project, client: str) -> None:
        self.project, self.client, self.session = project, client, uuid.uuid4().hex
        self.transcript = Path(project.env["HOME"], f"{self.session}.jsonl")
        self.env = project.env | {"CLAUDE_CODE_SESSION_ATTENDED": str(int(client == WATCHED))}
        self.prompt_id, self.commands_cpu = "", 0.0

    def start_hook(self, event: str, *options: str, **fields: Any) -> subprocess.Popen[str]:
        fields |= {"session_id": self.session, "cwd": str(self.project.root)}
        if self.client == GEMINI:
            fields |= {"hook_event_name": GEMINI_EVENTS[event], "timestamp": str(time.time())}
            fields |= {"tool_name": GEMINI_TOOLS.get(fields.get("tool_name", ""))}
        else:
            fields |= {"hook_event_name": event, "prompt_id": self.prompt_id}
            fields |= {"transcript_path": str(self.transcript)}
        command = [str(self.project.stopgate), "hook", *options]
        pipe = subprocess.PIPE
        hook = subprocess.Popen(command, env=self.env, stdin=pipe, stdout=pipe, text=True)
        assert hook.stdin
        with hook.stdin:
            hook.stdin.write(json.dumps(fields))
        return hook

    def fire(self, event: str, **fields: Any) -> str:
        with self.start_hook(event, **fields) as hook:
            assert hook.stdout
            return hook.stdout.read()

    def row(self, role: str, content: Any) -> None:
        row = {"type": role, "uuid": uuid.uuid4().hex, "promptId": self.prompt_id}
        row |= {"timestamp": datetime.datetime.now(datetime.UTC).isoformat()}
        row |= {"cwd": str(self.project.root)}
        with self.transcript.open("a") as file:
            print(json.dumps({**row, "message": {"content": content}}), file=file)

    @contextlib.contextmanager
    def call(self, tool: str, **arguments: str) -> Any:
        call_id = uuid.uuid4().hex
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        self.row("assistant", [use])
        self.fire("PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id=call_id)
        yield
        self.fire("PostToolUse", tool_name=tool, tool_input=arguments, tool_use_id=call_id)
        self.row("user", [{"type": "tool_result", "tool_use_id": call_id, "content": "done"}])

    def prompt(self) -> None:
        self.prompt_id = uuid.uuid4().hex
        self.fire("UserPromptSubmit", prompt=self.prompt_id)
        self.row("user", self.prompt_id)

    def edit(self) -> None:
        file = self.project.root / self.project.file
        old = file.read_text()
        new = old + self.project.line.format(random.randrange(10**9)) + "\n"
        with self.call("Edit", file_path=str(file), old_string=old, new_string=new):
            file.write_text(new)

    def run_checks(self, is_piped: bool) -> float:
        command = f"({self.project.command}) | tail" if is_piped else self.project.command
        with self.call("Bash", command=command):
            if self.project.seconds:
                time.sleep(self.project.seconds)
                return self.project.seconds
            before = children_cpu()
            seconds = self.project.run(command)
            self.commands_cpu += children_cpu() - before
            return seconds

    def stop(self) -> float:
        """Returns how long the stop waited, once its checks have ended."""
        self.row("assistant", [{"type": "text", "text": "Done."}])
        waker = self.start_hook("Stop", "--wake")
        started = time.perf_counter()
        reply = self.fire("Stop", prompt=self.prompt_id).strip()
        seconds = time.perf_counter() - started
        assert reply in ("ALLOW", "{}") or "still running" in reply, reply
        assert waker.wait() == 0
        return seconds

    def play(self, seed: int) -> float:
        dice = random.Random(seed)
        self.prompt()
        self.edit()
        for _ in range(round(draw(EDITS, dice)) - 1):
            time.sleep(draw(BETWEEN_EDITS, dice))
            self.edit()
        if dice.random() < RUNS_A_CHECK:
            time.sleep(draw(LAST_COMMAND_TO_STOP, dice))
            self.run_checks(is_piped=dice.random() > RUNS_IT_PLAINLY)
            time.sleep(draw(LAST_COMMAND_TO_STOP, dice))
        else:
            time.sleep(draw(LAST_EDIT_TO_STOP, dice))
        return self.stop()


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def await_workers() -> None:
    """This process adopts the workers, and learns their processor time by waiting for them."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def environment(home: Path) -> dict[str, str]:
    home.mkdir()
    return {**os.environ, "HOME": str(home), "STOPGATE_STATE_DIR": str(home / "state")}


def sleeping_project(root: Path, stopgate: Path, seconds: float) -> Project:
    """Its check is `sleep` under another name, which the decimals of its time identify."""
    (root / "bin").mkdir(parents=True)
    (root / "bin/suite").symlink_to(shutil.which("sleep") or "")
    (root / "Makefile").write_text(f"test:\n\tbin/suite {seconds}\n")
    (root / "shop.py").write_text("RATE = 1\n")
    env = environment(root.with_suffix(".home"))
    project = Project(root, env, stopgate, "shop.py", "RATE = {}", "make test", seconds)
    project.run(f"git init -q; git add -A; {stopgate} install --checks")
    return project


def running_suites() -> list[float]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (process / "cmdline").read_text(errors="replace").split("\0")
            if words[0].endswith("bin/suite"):
                found.append(float(words[1]))
    return found


def summary(waits: list[float]) -> str:
    none = sum(wait < 0.1 for wait in waits) / len(waits)
    return f"{statistics.median(waits):.2f} | {max(waits):.2f} | {none:.0%}"


def with_sleeping_checks(folder: Path, stopgate: Path, turns: int) -> None:
    cases = [(WATCHED, 3), (HEADLESS, 3), (GEMINI, 3), (WATCHED, 10), (WATCHED, 60)]
    agents = []
    for number, (client, seconds) in enumerate(case for case in cases for _ in range(turns)):
        project = sleeping_project(folder / f"p{number}", stopgate, seconds + number / 10**6)
        agents.append(Agent(project, client))

    def play(number: int) -> float:
        time.sleep(number / 3)
        return agents[number].play(seed=number % turns)

    ran: Counter[float | None] = Counter()
    with ThreadPoolExecutor(len(agents)) as pool:
        waits = [pool.submit(play, number) for number in range(len(agents))]
        tenths = time.monotonic_ns() // 10**8
        while not all(wait.done() for wait in waits):
            time.sleep(0.2)
            earlier, tenths = tenths, time.monotonic_ns() // 10**8
            ran.update(dict.fromkeys(running_suites(), tenths - earlier))
    print("| Client | Check, s | Median wait, s | Longest | No wait | Runs a turn | Most |")
    for index, (client, seconds) in enumerate(cases):
        own = slice(index * turns, (index + 1) * turns)
        runs = [ran[agent.project.seconds] / 10 / seconds for agent in agents[own]]
        waited = summary([wait.result() for wait in waits[own]])
        print(
            f"| {client} | {seconds} | {waited} | {statistics.mean(runs):.2f} | {max(runs):.1f} |"
        )


def beside_the_worker(agent: Agent) -> float:
    """How much longer the agent's own checks take when they begin while a worker runs them."""
    times: dict[bool, list[float]] = {False: [], True: []}
    for has_worker in [False, True] * 7:
        agent.prompt()
        agent.edit()
        if has_worker:
            with agent.call("Bash", command="true"):
                pass
        time.sleep(1.2)
        times[has_worker].append(agent.run_checks(is_piped=False))
        agent.stop()
        await_workers()
    return statistics.median(times[True]) / statistics.median(times[False])


def with_real_checks(project: Project, turns: int) -> None:
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)
    project.run(f"{project.stopgate} install --checks; {project.stopgate} doctor --run; true")
    agent = Agent(project, WATCHED)
    waits, plain, plain_cpu, own_cpu = [], [], 0.0, 0.0
    for seed in range(turns):
        before = children_cpu() - agent.commands_cpu
        waits.append(agent.play(seed))
        await_workers()
        own_cpu += children_cpu() - agent.commands_cpu - before
        with (project.root / project.file).open("a") as file:
            print(project.line.format(seed), file=file)
        before = children_cpu()
        plain.append(project.run(project.command))
        plain_cpu += children_cpu() - before
    print("| Plain hook, s | Median wait, s | Longest | No wait | CPU | Agent's own run |")
    ratios = f"{own_cpu / plain_cpu:.2f} | {beside_the_worker(agent):.2f}"
    print(f"| {statistics.median(plain):.2f} | {summary(waits)} | {ratios} |")


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--stopgate", type=Path, required=True)
    cli.add_argument("--turns", type=int, default=40)
    cli.add_argument("--project", type=Path, help="a clone that may be changed")
    cli.add_argument("--file", help="the file that turns add lines to")
    cli.add_argument("--line", help="a harmless line, with {} for a number")
    cli.add_argument("--command", help="the project's checks, as a plain hook would run them")
    args = cli.parse_args()
    stopgate = args.stopgate.resolve()
    with tempfile.TemporaryDirectory() as folder:
        if args.project:
            root, env = args.project.resolve(), environment(Path(folder, "home"))
            project = Project(root, env, stopgate, args.file, args.line, args.command)
            with_real_checks(project, args.turns)
        else:
            with_sleeping_checks(Path(folder), stopgate, args.turns)


if __name__ == "__main__":
    main()
