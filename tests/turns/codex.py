"""Codex as the client: its command line, its side of the Responses API, and its tools."""

import html
import json
import re
import shlex
import time
import uuid
from collections.abc import Callable, Iterator

from client import SETTLE, Client, InteractiveClient
from sandbox import wait_until, write
from scenario import Json, Prompt

CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "ANTHROPIC_API_KEY"
wire_api = "responses"

[projects."{project}"]
trust_level = "trusted"
"""
# Codex skips hooks that nobody has reviewed.
TRUST_HOOKS = "--dangerously-bypass-hook-trust"
FEEDBACK = re.compile(r"<hook_prompt[^>]*>(.*)</hook_prompt>", re.DOTALL)


class CodexClient(Client):
    writes_transcript = False

    def configure(self) -> None:
        config = CONFIG.format(url=self.sandbox.model_url, project=self.sandbox.project)
        write(self.sandbox.root / "home/.codex/config.toml", config)

    def submit(self, prompt: Prompt, finished: Callable[[], bool]) -> None:
        self.configure()
        resume = ["resume", "--last"] if self.started else []
        self.started = True
        done = self.sandbox.run(["codex", "exec", TRUST_HOOKS, *prompt.args, *resume, prompt.text])
        write(self.sandbox.root / "screen.txt", done.stdout + done.stderr)

    def translate(self, tool: str, arguments: Json) -> tuple[str, Json]:
        path = arguments.get("file_path")
        match tool:
            case "Bash":
                return "exec_command", {"cmd": arguments["command"]}
            case "Read":
                return "exec_command", {"cmd": shlex.join(["cat", str(path)])}
            case "Write":
                body = f"*** Add File: {path}\n{marked('+', arguments['content'])}"
            case "Edit":
                lines = marked("-", arguments["old_string"]) + marked("+", arguments["new_string"])
                body = f"*** Update File: {path}\n@@\n{lines}"
            case "Agent":
                task = {"task_name": "work", "message": arguments["prompt"], "fork_turns": "none"}
                return "spawn_agent", task
            case _:
                return tool, arguments
        return "apply_patch", {"patch": f"*** Begin Patch\n{body}*** End Patch\n"}


class InteractiveCodex(CodexClient, InteractiveClient):
    """For one prompt, whose message to the user `codex exec` would not show."""

    def submit(self, prompt: Prompt, finished: Callable[[], bool]) -> None:
        self.configure()
        command = [*self.sandbox.env, "codex", TRUST_HOOKS, "--no-alt-screen", prompt.text]
        self.tmux("new-session", "-d", "-x", "200", "-y", "50", *command)
        try:
            wait_until(finished, "the turn to end")
            self.wait_for(prompt.told[0])
            time.sleep(SETTLE)
        finally:
            write(self.sandbox.root / "screen.txt", self.tmux("capture-pane", "-p", "-S", "-"))


def marked(mark: str, text: str) -> str:
    return "".join(f"{mark}{line}\n" for line in text.splitlines())


def is_chore(request: Json) -> bool:
    """The client's own requests, such as that for a title, prescribe the form of their answer."""
    return bool((request.get("text") or {}).get("format"))


def messages(request: Json) -> list[Json]:
    """The conversation, in the shape that a script reads."""
    found = []
    for item in request["input"]:
        parts = item.get("content") if item["type"].endswith("message") else None
        text = "".join(
            part.get("text") or part.get("encrypted_content", "") for part in parts or []
        )
        if reason := FEEDBACK.search(text):
            text = f"Stop hook feedback:\n{html.unescape(reason[1])}"
        role = "user" if item["type"] == "agent_message" else item.get("role", "tool")
        if role != "developer":
            found.append({"role": role, "content": text})
    return found


def tool_call(call: Json) -> Json:
    """The default model calls most tools from JavaScript, which one tool runs."""
    if call["name"].endswith("_agent"):
        named = {
            "namespace": "collaboration",
            "name": call["name"],
            "arguments": json.dumps(call["input"]),
        }
        return {"type": "function_call", "call_id": call["id"], **named}
    code = (
        f"text(await tools.{call['name']}({json.dumps(call['input'].get('patch', call['input']))}))"
    )
    return {"type": "custom_tool_call", "call_id": call["id"], "name": "exec", "input": code}


def events(text: str, calls: tuple[Json, ...]) -> Iterator[Json]:
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    said = {
        "type": "message",
        "role": "assistant",
        "id": f"msg_{uuid.uuid4().hex}",
        "content": [{"type": "output_text", "text": text}],
    }
    yield {"type": "response.created", "response": response}
    for item in map(tool_call, calls) if calls else [said]:
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}
