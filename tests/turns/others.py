"""Copilot CLI, Gemini CLI and Qwen Code as the client: their command lines and their tools."""

import json
from collections.abc import Callable
from typing import ClassVar

from client import Client
from sandbox import API_KEY, write
from scenario import Json, Prompt

QUIET = {
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


class Headless(Client):
    """A client whose messages to the user are read from what it prints."""

    # For each of Claude Code's tools, this client's, and what it calls each argument.
    TOOLS: ClassVar[dict[str, tuple[str, dict[str, str]]]] = {}
    RESUME: ClassVar[list[str]] = ["--continue"]
    writes_transcript = False

    def command(self) -> list[str]:
        """Writes the client's settings, and returns its variables and its command line."""
        raise NotImplementedError

    def submit(self, prompt: Prompt, finished: Callable[[], bool]) -> None:
        resume = self.RESUME if self.started else []
        self.started = True
        done = self.sandbox.run([*self.command(), *resume, *prompt.args, "-p", prompt.text])
        write(self.sandbox.root / "screen.txt", done.stdout + done.stderr)

    def translate(self, tool: str, arguments: Json) -> tuple[str, Json]:
        if tool not in self.TOOLS:
            return tool, arguments
        name, keys = self.TOOLS[tool]
        defaults = dict.fromkeys(keys, "work")
        return name, {own: (defaults | arguments)[key] for key, own in keys.items()}

    def configure(self, folder: str, settings: Json) -> None:
        """Adds to the user's settings, which may hold hooks."""
        path = self.sandbox.root / "home" / folder / "settings.json"
        earlier = json.loads(path.read_text()) if path.exists() else {}
        write(path, json.dumps(earlier | QUIET | settings))


def same(*keys: str) -> dict[str, str]:
    return {key: key for key in keys}


class CopilotClient(Headless):
    TOOLS: ClassVar = {
        "Read": ("view", {"file_path": "path"}),
        "Edit": ("edit", {"file_path": "path", "old_string": "old_str", "new_string": "new_str"}),
        "Write": ("create", {"file_path": "path", "content": "file_text"}),
        "Bash": ("bash", same("command", "description")),
        "Agent": ("task", {**same("name", "description", "prompt"), "subagent_type": "agent_type"}),
    }

    def command(self) -> list[str]:
        return [
            "COPILOT_OFFLINE=true",
            "COPILOT_AUTO_UPDATE=false",
            "COPILOT_ALLOW_ALL=true",
            f"COPILOT_PROVIDER_BASE_URL={self.sandbox.model_url}/v1",
            f"COPILOT_PROVIDER_API_KEY={API_KEY}",
            "COPILOT_MODEL=scripted",
            # It unpacks itself there.
            f"XDG_CACHE_HOME={self.sandbox.root / 'tmp'}",
            "copilot",
            "--allow-all-tools",
        ]


class GeminiClient(Headless):
    TOOLS: ClassVar = {
        "Read": ("read_file", same("file_path")),
        "Edit": ("replace", same("file_path", "old_string", "new_string", "instruction")),
        "Write": ("write_file", same("file_path", "content")),
        "Bash": ("run_shell_command", same("command")),
        "Agent": ("invoke_agent", {"prompt": "prompt", "subagent_type": "agent_name"}),
    }
    RESUME: ClassVar = ["--resume", "latest"]

    def translate(self, tool: str, arguments: Json) -> tuple[str, Json]:
        return super().translate(
            tool, arguments | {"subagent_type": "generalist"} if tool == "Agent" else arguments
        )

    def command(self) -> list[str]:
        self.configure(".gemini", {"security": {"auth": {"selectedType": "gemini-api-key"}}})
        return [
            f"GOOGLE_GEMINI_BASE_URL={self.sandbox.model_url}",
            f"GEMINI_API_KEY={API_KEY}",
            "GEMINI_CLI_TRUST_WORKSPACE=true",
            "GEMINI_CLI_NO_RELAUNCH=true",
            *["gemini", "-m", "gemini-2.5-flash", "--yolo"],
        ]


class QwenClient(Headless):
    TOOLS: ClassVar = {
        "Read": ("read_file", same("file_path")),
        "Edit": ("edit", same("file_path", "old_string", "new_string")),
        "Write": ("write_file", same("file_path", "content")),
        "Bash": ("run_shell_command", same("command")),
        "Agent": ("agent", same("description", "prompt", "subagent_type", "run_in_background")),
    }

    def command(self) -> list[str]:
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
        }
        self.configure(".qwen", settings)
        return [
            f"OPENAI_BASE_URL={self.sandbox.model_url}/v1",
            f"OPENAI_API_KEY={API_KEY}",
            "OPENAI_MODEL=scripted",
            *["qwen", "--yolo"],
        ]
