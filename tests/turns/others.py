"""Copilot CLI, Gemini CLI, Qwen Code, Pi and OpenCode: their command lines and their tools."""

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
    # What comes before the prompt on the command line.
    PROMPT: ClassVar[list[str]] = ["-p"]
    writes_transcript = False

    def command(self) -> list[str]:
        """Writes the client's settings, and returns its variables and its command line."""
        raise NotImplementedError

    def submit(self, prompt: Prompt, finished: Callable[[], bool]) -> None:
        resume = self.RESUME if self.started else []
        self.started = True
        done = self.sandbox.run([*self.command(), *resume, *prompt.args, *self.PROMPT, prompt.text])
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
        write(path, json.dumps(earlier | settings))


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
        self.configure(
            ".gemini", QUIET | {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        )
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
        self.configure(".qwen", QUIET | settings)
        return [
            f"OPENAI_BASE_URL={self.sandbox.model_url}/v1",
            f"OPENAI_API_KEY={API_KEY}",
            "OPENAI_MODEL=scripted",
            *["qwen", "--yolo"],
        ]


class PiClient(Headless):
    TOOLS: ClassVar = {
        "Read": ("read", {"file_path": "path"}),
        "Write": ("write", {"file_path": "path", "content": "content"}),
        "Bash": ("bash", same("command")),
    }

    def translate(self, tool: str, arguments: Json) -> tuple[str, Json]:
        if tool != "Edit":
            return super().translate(tool, arguments)
        edit = {"oldText": arguments["old_string"], "newText": arguments["new_string"]}
        return "edit", {"path": arguments["file_path"], "edits": [edit]}

    def command(self) -> list[str]:
        provider = {
            "baseUrl": f"{self.sandbox.model_url}/v1",
            "api": "openai-completions",
            "apiKey": API_KEY,
            "models": [{"id": "scripted"}],
        }
        models = json.dumps({"providers": {"mock": provider}})
        write(self.sandbox.root / "home/.pi/agent/models.json", models)
        return ["PI_OFFLINE=1", "pi", "--approve", "--provider", "mock", "--model", "scripted"]


class OpenCodeClient(Headless):
    TOOLS: ClassVar = {
        "Read": ("read", {"file_path": "filePath"}),
        "Edit": (
            "edit",
            {"file_path": "filePath", "old_string": "oldString", "new_string": "newString"},
        ),
        "Write": ("write", {"file_path": "filePath", "content": "content"}),
        "Bash": ("bash", same("command", "description")),
        "Agent": ("task", same("description", "prompt", "subagent_type")),
        "apply_patch": ("apply_patch", {"patch": "patchText"}),
    }
    PROMPT: ClassVar = []
    UNWANTED = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")

    def translate(self, tool: str, arguments: Json) -> tuple[str, Json]:
        return super().translate(tool, arguments | {"subagent_type": "general"})

    def command(self) -> list[str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.sandbox.model_url}/v1", "apiKey": API_KEY},
            # It offers `apply_patch` by the model's name.
            "models": {"scripted": {}, "gpt-5-scripted": {}},
        }
        settings = {
            "provider": {"mock": provider},
            "model": "mock/scripted",
            "small_model": "mock/scripted",
            "permission": "allow",
            "share": "disabled",
        }
        write(self.sandbox.root / "home/.config/opencode/opencode.json", json.dumps(settings))
        switches = [f"OPENCODE_DISABLE_{name}=1" for name in self.UNWANTED]
        # It waits for npm to fetch its package for plugins, which stopgate's does not need.
        return [*switches, "npm_config_offline=true", "opencode", "run"]
