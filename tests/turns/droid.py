"""Factory Droid as the client. Resuming a session needs Factory's service, so one process takes
every prompt of a scenario on its stdin."""

import json
import subprocess
from collections.abc import Callable
from typing import ClassVar

from others import Headless, same
from sandbox import API_KEY, wait_until, write
from scenario import Json, Prompt


class DroidClient(Headless):
    TOOLS: ClassVar = {
        "Read": ("Read", same("file_path")),
        "Edit": ("Edit", {**same("file_path"), "old_string": "old_str", "new_string": "new_str"}),
        "Write": ("Create", same("file_path", "content")),
        "Bash": ("Execute", same("command", "riskLevelReason", "riskLevel")),
    }

    def translate(self, tool: str, arguments: Json) -> tuple[str, Json]:
        return super().translate(tool, arguments | {"riskLevel": "low"})

    def command(self) -> list[str]:
        model = {
            "model": "scripted",
            "displayName": "scripted",
            "baseUrl": f"{self.sandbox.model_url}/v1",
            "apiKey": API_KEY,
            "provider": "generic-chat-completion-api",
        }
        self.configure(".factory", {"customModels": [model], "cloudSessionSync": False})
        return [
            "FACTORY_DROID_AUTO_UPDATE_ENABLED=false",
            *["droid", "exec", "--auto", "high", "-m", "custom:scripted-0"],
            *["--input-format", "stream-json", "--output-format", "stream-json"],
        ]

    def submit(self, prompt: Prompt, finished: Callable[[], bool]) -> None:
        if not self.started:
            self.start(prompt.args)
        earlier = len(self.rows())
        assert self.process.stdin
        print(json.dumps({"role": "user", "content": prompt.text}), file=self.process.stdin)
        self.process.stdin.flush()

        def has_ended() -> bool:
            return any(row["type"] == "agent_turn_outcome" for row in self.rows()[earlier:])

        wait_until(has_ended, "the turn to end")
        write(self.sandbox.root / "screen.txt", messages_of_hooks(self.rows()[earlier:]))

    def start(self, args: list[str]) -> None:
        self.started = True
        with (self.sandbox.root / "output.txt").open("w") as output:
            self.process = subprocess.Popen(
                [*self.sandbox.env, *self.command(), *args],
                cwd=self.sandbox.project,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                text=True,
            )

    def rows(self) -> list[Json]:
        """The complete rows of the session's transcript."""
        files = (self.sandbox.root / "home/.factory/sessions").glob("*/*.jsonl")
        return [json.loads(line) for file in files for line in file.read_text().split("\n")[:-1]]


def messages_of_hooks(rows: list[Json]) -> str:
    """`droid exec` prints none of them, and only records them."""
    told = ""
    for row in rows:
        for result in row.get("message", {}).get("hookResults", []):
            told += json.loads(result["stdout"] or "{}").get("systemMessage", "")
    return told
