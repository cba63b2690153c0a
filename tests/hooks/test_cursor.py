"""Cursor, played with payloads in the form that its documentation gives."""

import itertools
import json

import pytest
from driver import Project

OWN = ["--agent", "cursor"]
CLAUDES = []
FAULT = "echo 'breakpoint()' >> tax.py"


class Cursor:
    """Sends each event to every installation, and counts follow-ups over the whole conversation."""

    def __init__(self, *installations):
        self.project, self.installations = Project(), installations or [OWN]
        self.ids, self.generation, self.loops = itertools.count(), None, 0

    def fire(self, event, **fields):
        payload = {
            "hook_event_name": event,
            "conversation_id": "conversation",
            "generation_id": self.generation,
            "cursor_version": "3.9.0",
            "workspace_roots": [self.project.root],
            "transcript_path": None,
            **fields,
        }
        self.project.write("../payload.json", json.dumps(payload))
        # The user's hooks do not run in the project.
        calls = [f"cd .. && stopgate hook {' '.join(options)}" for options in self.installations]
        return [json.loads(self.project.sh(f"{call} < payload.json")) for call in calls]

    def prompt(self, text="Go on", is_announced=True):
        self.generation = f"generation-{next(self.ids)}"
        if is_announced:
            assert not any(self.fire("beforeSubmitPrompt", prompt=text))

    def call(self, tool, arguments, effect, end="postToolUse", **more):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(next(self.ids))}
        assert not any(self.fire("preToolUse", cwd="", **call))
        self.project.sh(effect)
        assert not any(self.fire(end, cwd="", **call, **more))

    def shell(self, command, **more):
        self.call("Shell", {"command": command, "cwd": ""}, command, **more)

    def stop(self, status="completed"):
        """The one follow-up, or an empty text."""
        replies = self.fire("stop", status=status, loop_count=self.loops)
        reasons = [reply["followup_message"] for reply in replies if "followup_message" in reply]
        assert len(reasons) <= 1, reasons
        self.loops += len(reasons)
        return "".join(reasons)


@pytest.mark.parametrize("is_announced", [True, False], ids=["as-a-prompt", "with-no-event"])
@pytest.mark.parametrize(
    "installations", [[OWN], [CLAUDES], [OWN, CLAUDES]], ids=["own", "claudes", "both"]
)
def test_each_turn_is_sent_back_up_to_the_limit(installations, is_announced):
    agent = Cursor(*installations)
    for name in ["a.json", "b.json"]:
        agent.prompt()
        agent.shell(f"echo '{{' > {name}")
        for number in [1, 2, 3]:
            reason = agent.stop()
            assert f"{name}:1" in reason and f"rework {number} of 3" in reason
            agent.prompt(reason, is_announced)
        assert agent.stop() == ""
    assert agent.project.sh("stopgate log --summary").startswith("2 turns, 2 sent back")
    assert "still failing after 3 reworks" in agent.project.sh("stopgate log --last")


@pytest.mark.parametrize(
    "arguments",
    [
        {"content": "breakpoint()\nRATE = 20\nbreakpoint(2)\n"},
        {"old_string": "20\n", "new_string": "20\nbreakpoint(2)\n"},
        {},
    ],
    ids=["whole-text", "replacement", "path-only"],
)
def test_an_edit_is_blocked_and_the_users_line_is_not(arguments):
    agent = Cursor()
    agent.prompt()
    agent.project.write("tax.py", "breakpoint()\nRATE = 20\n")
    arguments = {"file_path": agent.project.path("tax.py"), **arguments}
    agent.call("Write", arguments, "echo 'breakpoint(2)' >> tax.py")
    reason = agent.stop()
    assert "tax.py:3" in reason and "tax.py:1" not in reason
    agent.prompt(reason)
    agent.shell("sed -i 3d tax.py")
    assert agent.stop() == ""


def test_a_deleted_file_that_is_still_imported_blocks():
    agent = Cursor()
    agent.project.write("web/main.js", 'import { render } from "./view.js";\nrender([]);\n')
    agent.prompt()
    agent.call("Delete", {"file_path": agent.project.path("web/view.js")}, "rm web/view.js")
    assert "web/main.js:1" in agent.stop()


@pytest.mark.parametrize("status", ["aborted", "error"])
def test_a_turn_that_was_cut_off_is_not_sent_back_or_held_against_the_next(status):
    agent = Cursor()
    agent.prompt()
    agent.shell(FAULT)
    assert agent.stop(status) == ""
    agent.prompt()
    agent.shell("echo 'LIMIT = 1' >> cart.py")
    assert agent.stop() == ""


def test_a_failed_command_counts_and_a_denied_one_does_not():
    agent = Cursor()
    agent.prompt()
    failure = {"end": "postToolUseFailure", "failure_type": "permission_denied"}
    agent.call("Shell", {"command": FAULT}, "true", **failure)
    agent.project.sh(FAULT)
    agent.shell("echo '{' > a.json", end="postToolUseFailure", failure_type="error")
    reason = agent.stop()
    assert "a.json:1" in reason and "tax.py" not in reason


def test_the_loop_ends_when_the_state_is_lost_after_each_block():
    agent = Cursor()
    agent.prompt()
    for number in range(4):
        agent.shell(f"echo '{{' > {number}.json")
        if not (reason := agent.stop()):
            break
        agent.project.sh("stopgate uninstall --purge --yes")
        agent.prompt(reason)
    assert number > 0 and reason == ""
