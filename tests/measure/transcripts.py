#!/usr/bin/env -S python3 -B
"""Runs stopgate's turn reader and shell reader over real Claude Code transcripts.

The edit calls that it finds are compared with a plain count made here. Shell commands are sorted
by verdict, so that they can be read.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def blocks(transcript: Path) -> Iterator[dict[str, Any]]:
    for line in transcript.read_text(errors="replace").split("\n"):
        try:
            content = json.loads(line)["message"]["content"]
        except (ValueError, KeyError, TypeError):
            continue
        yield from (block for block in content if isinstance(block, dict))


def series_of(transcript: Path) -> str:
    """From 2.1.98 on, a transcript leaves the text of a long file out."""
    found = re.search(r'"version": ?"(\d+)\.(\d+)\.(\d+)"', transcript.read_text(errors="replace"))
    if not found:
        return "of no stated version"
    return "2.1.98 and later" if tuple(map(int, found.groups())) >= (2, 1, 98) else "before 2.1.98"


def main() -> int:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("folder", type=Path, help="searched for *.jsonl")
    cli.add_argument("--stopgate", required=True, metavar="BIN")
    cli.add_argument("--commands", type=Path, metavar="FILE", help="write each command's verdict")
    cli.add_argument("--repo", metavar="DIR", help="a clone of the project, for its history")
    args = cli.parse_args()
    editing: Counter[str] = Counter()
    rebuilt: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    verdicts: dict[str, list[str]] = {}
    for transcript in sorted(args.folder.resolve().rglob("*.jsonl")):
        found = list(blocks(transcript))
        uses = {it["id"]: it for it in found if it.get("type") == "tool_use"}
        failed = {it.get("tool_use_id") for it in found if it.get("is_error")}
        edits = {
            key
            for key, use in uses.items()
            if use["name"] in EDIT_TOOLS and key not in failed and use["input"]
        }
        with tempfile.TemporaryDirectory() as home:
            replay = ["replay", "--format", "json", "--transcript", str(transcript)]
            done = subprocess.run(
                [os.path.abspath(args.stopgate), *replay],
                cwd=args.repo or home,
                env={"PATH": os.environ["PATH"], "HOME": home},
                capture_output=True,
                text=True,
                check=False,
            )
        if done.returncode:
            is_empty = not uses and "holds no prompt" in done.stderr
            totals["without a Claude Code turn" if is_empty else "failed"] += 1
            if not is_empty:
                print(f"{transcript}: {done.stderr.strip()}")
            continue
        review = json.loads(done.stdout)
        calls = {call["id"]: call for turn in review["turns"] for call in turn["calls"]}
        # A subagent's calls join its parent's turn, and are counted with its own file.
        read = {key for key, call in calls.items() if call["kind"] == "edit" and key in uses}
        if read != edits:
            totals["differing"] += 1
            print(f"{transcript}: missed {edits - read}, added {read - edits}")
        totals.update(transcripts=1, turns=review["reviewed"], edits=len(edits))
        totals.update(blocked=review["blocked"], unchecked=review["unchecked"])
        totals.update(editing=sum(bool(it["files"] or it["unchecked"]) for it in review["turns"]))
        series = series_of(transcript)
        for turn in review["turns"]:
            is_editing = bool(turn["files"] or turn["unchecked"])
            editing[series] += is_editing
            rebuilt[series] += is_editing and not turn["unchecked"]
        for key, use in uses.items():
            if use["name"] == "Bash" and (key in calls or key not in failed):
                verdicts[use["input"].get("command", "")] = calls.get(key, {}).get("paths", [])
    totals.update(commands=len(verdicts), writing=sum(map(bool, verdicts.values())))
    print(", ".join(f"{name}: {count}" for name, count in totals.items()))
    for series, count in editing.items():
        print(f"Claude Code {series}: {rebuilt[series]} of {count} editing turns rebuilt in full")
    if args.commands:
        args.commands.write_text(json.dumps(verdicts, indent=1))
    return 1 if totals["failed"] or totals["differing"] else 0


if __name__ == "__main__":
    sys.exit(main())
